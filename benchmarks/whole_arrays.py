"""Time whole NumPy programs beside NumPy itself, and beside JAX's `jit` on the CPU if JAX is installed.

Each ratio is Hussar's time over its peer's, so lower is better. Times are the CPU's, summed over threads, the best of
9 calls in which all take turns. BLAS and XLA are given one thread. The exit status is 1 if any result is wrong.
"""

import argparse
import importlib.util
import os
import statistics
import sys
import time
from functools import partial
from types import SimpleNamespace

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

import numpy as np
from cases import decorated
from numpy_programs import ROWS
from sweep import agree
from tables import MarkdownTable, TextTable

import hussar

ROUNDS = 9


def on_copies(function, arguments):
    """A function that makes a call ready. Programs may change their arguments."""
    return lambda: partial(function, *[x.copy() if isinstance(x, np.ndarray) else x for x in arguments])


def timed(call):
    start = time.process_time()
    result = call()
    return (time.process_time() - start) * 1e3, result


def measure(function, arguments_of, small, large, jax_programs):
    """The time to compile, and the run times of Hussar, NumPy and perhaps JAX. None if a result is wrong."""
    case = SimpleNamespace(function=function, fastmath=False, parallel=False)
    compiled, arguments = decorated(case, partial(hussar.jit, strict=True), range), arguments_of(large)
    compile_time = timed(on_copies(compiled, arguments_of(small))())[0]
    subjects = [on_copies(compiled, arguments), on_copies(function, arguments)]
    if call := jax_programs and jax_programs.prepared(function.__name__, arguments):
        subjects.append(lambda: call)
    results = [subject()() for subject in subjects]
    if not all(agree(result, results[1]) for result in results):
        return None
    rounds = [[timed(subject())[0] for subject in subjects] for _ in range(ROUNDS)]
    return compile_time, *map(min, zip(*rounds, strict=True))


def main():
    rows = {row[0].__name__: row for row in ROWS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"what to measure (default: all): {', '.join(rows)}")
    parser.add_argument("--markdown", action="store_true", help="print the table as in docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.only).difference(rows):
        parser.error(f"no program is called {', '.join(sorted(unknown))}; see --help")
    jax_programs = importlib.util.find_spec("jax") and importlib.import_module("jax_programs")
    version = f"JAX {jax_programs.jax.__version__}" if jax_programs else "without JAX"
    print(f"Hussar {hussar.__version__}, NumPy {np.__version__}, {version}")
    headings = ["Program", "Compile, ms", "Run, ms", "NumPy", "Ratio", *(["JAX", "Ratio"] if jax_programs else [])]
    table = (MarkdownTable if options.markdown else TextTable)("NumPy programs", *headings)
    ratios, right = ([], []), True
    hussar.jit(lambda x: x + 1)(np.ones(3))  # so that the compiler's own start is not the first program's
    for name in options.only or rows:
        if not (times := measure(*rows[name], jax_programs)):
            table.kernel(name, "WRONG")
            right = False
            continue
        compile_time, ours, *peers = times
        cells = [cell for theirs in peers for cell in (f"{theirs:.2f}", f"{ours / theirs:.2f}")]
        table.kernel(name, f"{compile_time:.0f}", f"{ours:.2f}", *cells)
        for column, theirs in zip(ratios, peers, strict=False):
            column.append(ours / theirs)
    for label, summary in {"Geometric mean": statistics.geometric_mean, "Worst": max}.items():
        table.summary(label, "", "", *[cell for column in ratios if column for cell in ("", f"{summary(column):.2f}")])
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
