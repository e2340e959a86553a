"""Times a new process that imports a module of 50 cached functions and calls each, under Hussar and under Numba."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FUNCTIONS, ROUNDS = 50, 9
DECORATORS = {
    "CPython": "def jit(cache): return lambda function: function",
    "hussar.jit": "from hussar import jit",
    "hussar.numba": "from hussar.numba import njit as jit",
    "Numba": "from numba import njit as jit",
}
BODIES = [
    """
    total = 0.0
    for i in range(len(x)):
        total += x[i] * {n} + SCALE
    return total""",
    """
    out = np.empty(len(x))
    for i in range(len(x)):
        out[i] = math.sqrt(x[i]) + {n}
    return out[-1]""",
    """
    return np.sum(x * x + {n})""",
    """
    best = 0
    for i in range(1, len(x)):
        if abs(x[i] - {n}) < abs(x[best] - {n}):
            best = i
    return best""",
    """
    return f{previous}(x) + {n}""",
]


def module_text(decorator):
    bodies = [BODIES[n % len(BODIES)].format(n=n, previous=n - 1) for n in range(FUNCTIONS)]
    functions = "".join(f"@jit(cache=True)\ndef f{n}(x):{body}\n" for n, body in enumerate(bodies))
    return f"import math\nimport numpy as np\n{decorator}\nSCALE = 0.5\n{functions}"


def run(folder, number):
    """Milliseconds, and the results. Every module has its bytecode, as an installed one does."""
    calls = f"[float(getattr(m, f'f{{n}}')(m.np.arange(9.0))) for n in range({FUNCTIONS})]"
    folders = {name: f"{folder}/{name}" for name in ("HUSSAR_CACHE_DIR", "NUMBA_CACHE_DIR", "PYTHONPYCACHEPREFIX")}
    environment = os.environ | folders | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", f"import module{number} as m; print({calls})"]
    start = time.perf_counter()
    results = subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE).stdout
    return (time.perf_counter() - start) * 1e3, results


def main():
    with tempfile.TemporaryDirectory() as folder:
        for number, decorator in enumerate(DECORATORS.values()):
            Path(folder, f"module{number}.py").write_text(module_text(decorator))
        _, *rounds = [[run(folder, number) for number in range(len(DECORATORS))] for _ in range(1 + ROUNDS)]
    if len({results for each in rounds for _, results in each}) != 1:
        sys.exit("the results differ")
    times = [statistics.median(ms for ms, _ in column) for column in zip(*rounds, strict=True)]
    print(f"{'':14}{'ms':>7}{'ratio':>7}")
    for name, ms in zip(DECORATORS, times, strict=True):
        print(f"{name:14}{ms:7.0f}{ms / times[-1]:7.2f}")


if __name__ == "__main__":
    main()
