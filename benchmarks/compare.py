"""Time Hussar beside Numba and CPython in one run, and check every result.

Each ratio is Hussar's time over Numba's, so lower is better. Hussar keeps all its checks; Numba runs with its
defaults, which check no index. The exit status is 1 if any result is wrong.
"""

import argparse
import compileall
import importlib
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numba
import numpy as np
from cases import all_cases, decorated, write_module

import hussar
from hussar import targets

COMPILERS = (hussar.jit, numba.njit)
ROUNDS = 9
COLD_ROUNDS = 5
CALLS = 100_000
COLD_SCRIPT = """
import numpy as np
{define_jit}

@jit
def smooth(x, out, alpha):
    level = x[0]
    for i in range(len(x)):
        level += alpha * (x[i] - level)
        out[i] = level
    return level

assert smooth(np.ones(100), np.empty(100), 0.5) == 1.0
"""


class WrongResult(Exception):
    pass


def timed(function, args):
    """Milliseconds for one call on copies of `args`, and its outcome: the result and the arguments after it."""
    args = [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args]
    start = time.perf_counter()
    result = function(*args)
    return (time.perf_counter() - start) * 1e3, (result, *args)


def agree(a, b):
    if isinstance(a, tuple):
        return isinstance(b, tuple) and len(a) == len(b) and all(map(agree, a, b))
    a, b = np.asarray(a), np.asarray(b)
    if a.shape != b.shape or a.dtype != b.dtype:
        return False
    if a.dtype.kind != "f":
        return np.array_equal(a, b)
    tolerance = 1e-4 if a.dtype == np.float32 else 1e-9
    return np.allclose(a, b, rtol=tolerance, atol=tolerance * 1e-3, equal_nan=True)


def interleaved(measure, subjects, rounds=ROUNDS, summary=min):
    """One figure for each subject. They take turns, so that a busy moment of the machine falls on all."""
    figures = [[measure(subject) for subject in subjects] for _ in range(rounds)]
    return [summary(column) for column in zip(*figures, strict=True)]


def measure_kernel(case, with_cpython):
    """Hussar's and Numba's run times, their compile times, and CPython's run time if it is wanted."""
    small, large = case.arguments(case.small), case.arguments(case.large)
    functions = [decorated(case, hussar.jit, hussar.prange), decorated(case, numba.njit, numba.prange)]
    compile_times, outcomes = zip(*(timed(function, small) for function in functions), strict=True)
    if not agree(outcomes[0], timed(case.function, small)[1]):
        raise WrongResult("differs from CPython at the small size")
    ours, numbas = (timed(function, large)[1] for function in functions)
    if not agree(ours, numbas):
        raise WrongResult("differs from Numba at the large size")
    run_times = interleaved(lambda function: timed(function, large)[0], functions)
    return run_times, compile_times, timed(case.function, large)[0] if with_cpython else None


def add(a, b):
    return a + b


def first(x):
    return x[0]


def compare_kernels(group, cases, with_cpython):
    """Prints a table, and returns whether every result was right."""
    print(f"\n{group:20}{'run, ms':>25}{'compile, ms':>34}")
    print(f"{'':20}{'Hussar':>9}{'Numba':>9}{'ratio':>7}{'CPython':>9}{'Hussar':>9}{'Numba':>9}{'ratio':>7}")
    ratios = []
    for case in cases:
        print(f"{case.function.__name__:20}", end="", flush=True)
        try:
            run, build, cpython = measure_kernel(case, with_cpython)
        except (WrongResult, hussar.CompileError) as error:
            print(f"FAILED: {error}")
            continue
        ratios.append((run[0] / run[1], build[0] / build[1]))
        print(
            f"{run[0]:9.2f}{run[1]:9.2f}{ratios[-1][0]:7.2f}{'-' if cpython is None else f'{cpython:.1f}':>9}", end=""
        )
        print(f"{build[0]:9.1f}{build[1]:9.1f}{ratios[-1][1]:7.2f}")
    if ratios:
        run, build = map(statistics.geometric_mean, zip(*ratios, strict=True))
        print(f"{'geometric mean':20}{run:25.2f}{build:34.2f}")
    return len(ratios) == len(cases)


def compare_built(cases):
    """Prints a built module's times beside the JIT's, and returns whether every result was the same."""
    name, features = targets.host_cpu()
    cpu, better = targets.package(name), targets.target_named(name).elf().better
    usable = features & cpu.LEVELS[better.level] if better else frozenset()
    cpu.host_features = lambda: usable  # so the JIT has the same vectors
    targets.host_cpu.cache_clear()
    with tempfile.TemporaryDirectory() as folder:
        write_module(Path(folder, "built_kernels.py"), [case.function.__name__ for case in cases])
        subprocess.run(
            [sys.executable, "-m", "hussar", "build", f"{folder}/built_kernels.py", "-o", folder], check=True
        )
        sys.path.insert(0, folder)
        module = importlib.import_module("built_kernels")
    print(f"\n{'run, ms':20}{'built':>9}{'JIT':>9}{'ratio':>7}")
    ratios, right = [], True
    for case in cases:
        name, large = case.function.__name__, case.arguments(case.large)
        functions = [getattr(module, name), decorated(case, hussar.jit, hussar.prange)]
        right &= (same := agree(*(timed(function, large)[1] for function in functions)))
        built, jit = interleaved(lambda function, large=large: timed(function, large)[0], functions)
        ratios.append(built / jit)
        print(f"{name:20}{built:9.2f}{jit:9.2f}{ratios[-1]:7.2f}{'' if same else '  WRONG'}", flush=True)
    print(f"{'geometric mean':20}{statistics.geometric_mean(ratios):25.2f}\n{'worst':20}{max(ratios):25.2f}")
    return right


def cold_start():
    """Milliseconds for a new process to import, compile and call: under Hussar, under Numba and uncompiled."""
    definitions = ["from hussar import jit", "from numba import njit as jit", "jit = lambda function: function"]
    compileall.compile_dir(Path(hussar.__file__).parent, quiet=2)  # as pip does when it installs a package
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "cold.py")

        def measure(define_jit):
            script.write_text(COLD_SCRIPT.format(define_jit=define_jit))
            return timeit.timeit(lambda: subprocess.run([sys.executable, script], check=True), number=1) * 1e3

        return interleaved(measure, definitions, COLD_ROUNDS, statistics.median)


def call_overhead(function, arguments):
    """Nanoseconds for one call: under Hussar, under Numba and uncompiled."""
    subjects = [*(jit(function) for jit in COMPILERS), function]
    timers = [timeit.Timer(f"f({arguments})", globals={"f": f, "array": np.ones(4)}) for f in subjects]
    return interleaved(lambda timer: timer.timeit(CALLS) / CALLS * 1e9, timers)


def compare_latency():
    print(f"\n{'latency':20}{'Hussar':>9}{'Numba':>9}{'ratio':>7}{'CPython':>9}")
    for label, (ours, numbas, cpython) in {
        "cold start, ms": cold_start(),
        "f(3, 4), ns": call_overhead(add, "3, 4"),
        "f(3, b=4), ns": call_overhead(add, "3, b=4"),
        "f(array), ns": call_overhead(first, "array"),
    }.items():
        print(f"{label:20}{ours:9.0f}{numbas:9.0f}{ours / numbas:7.2f}{cpython:9.0f}")


def main():
    cases = all_cases()
    groups = list(dict.fromkeys(case.group for case in cases))
    known = [*groups, "latency", *(case.function.__name__ for case in cases)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"what to measure (default: all): {', '.join(known)}")
    parser.add_argument("--quick", action="store_true", help="leave out CPython's run times, which take minutes")
    parser.add_argument("--built", action="store_true", help="time a module from `hussar build` beside the JIT")
    options = parser.parse_args()
    chosen = set(options.only or known)
    if unknown := chosen.difference(known):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}; see --help")

    print(f"Hussar {hussar.__version__}, Numba {numba.__version__}, NumPy {np.__version__}, ", end="")
    print(f"CPython {platform.python_version()} on {platform.machine()}")
    if options.built:
        return 0 if compare_built([case for case in cases if {case.group, case.function.__name__} & chosen]) else 1
    for jit in COMPILERS:  # one-off start-up belongs to the cold start, not to the first kernel
        jit(first)(np.ones(1))
    right = True
    for group in groups:
        if members := [case for case in cases if case.group == group and {group, case.function.__name__} & chosen]:
            right &= compare_kernels(group, members, not options.quick)
    if "latency" in chosen:
        compare_latency()
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
