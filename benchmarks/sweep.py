"""Time each native array routine beside NumPy, over dtypes, layouts and sizes, and check every result.

Each ratio is Hussar's time over NumPy's, so lower is better. Times are the CPU's, the best of several turns, with BLAS
on one thread. A ratio over the limit is measured again before it counts. The exit status is 1 if any result is wrong.
"""

import argparse
import linecache
import os
import statistics
import sys
import time
import warnings
from itertools import product

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from sweep_rows import DTYPES, LAYOUTS, ROWS, operands

import hussar

SIZES = (10, 1000, 100_000, 10_000_000)
QUICK_SIZES = (10, 1000, 100_000)
LIMIT = 1.1
TURN = 0.0004  # seconds, which short calls are repeated to fill
LONG_CALL = 0.1  # seconds, from which one turn will do
TURNS, MORE_TURNS = 3, 9


def function_of(row):
    *statements, last = row.text.split("; ")
    source = f"def f({', '.join(row.names)}):\n" + "".join(f"    {line}\n" for line in [*statements, f"return {last}"])
    file, scope = f"<{row.text}>", {"np": np}
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), scope)
    return scope["f"]


def agree(x, y):
    if isinstance(x, tuple | list):
        return len(x) == len(y) and all(map(agree, x, y))
    x, y = np.asarray(x), np.asarray(y)
    if (x.shape, x.dtype) != (y.shape, y.dtype) or x.dtype.kind not in "fc":
        return x.dtype == y.dtype and np.array_equal(x, y)
    tolerance = np.finfo(x.dtype).eps ** 0.33  # NumPy's own long sums of float32 are this far off
    return np.allclose(x, y, tolerance, tolerance, equal_nan=True)


def seconds(function, arguments, calls):
    start = time.process_time()
    for _ in range(calls):
        function(*arguments)
    return (time.process_time() - start) / calls


def ratio(functions, arguments):
    calls = max(1, int(TURN / max(1e-6, seconds(functions[1], arguments, 1))))
    best = [np.inf, np.inf]
    for turn in range(TURNS + MORE_TURNS):
        best = [min(old, seconds(function, arguments, calls)) for old, function in zip(best, functions, strict=True)]
        if (turn + 1 >= TURNS or best[1] > LONG_CALL) and not LIMIT < best[0] / best[1] < 2 * LIMIT:
            break
    return best[0] / best[1]


def measure(row, dtype, layout, sizes):
    """The ratio at each size, or None where the result is wrong."""
    function = function_of(row)
    functions, ratios = (hussar.jit(function, strict=True), function), {}
    for size in sizes:
        if size <= row.largest:
            ours, theirs = (operands(row.names, dtype, layout, size) for _ in functions)
            right = agree(functions[0](*ours), function(*theirs))
            ratios[size] = ratio(functions, ours) if right else None
    return ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="measure only the expressions that contain one of these texts")
    parser.add_argument("--quick", action="store_true", help="two dtypes, two layouts, and sizes up to 100,000")
    parser.add_argument("--sizes", nargs="+", type=int, help=f"default: {' '.join(map(str, SIZES))}")
    parser.add_argument("--dtypes", nargs="+", choices=DTYPES, default=DTYPES)
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=LAYOUTS)
    parser.add_argument("--all", action="store_true", help=f"print every case, and not just those over {LIMIT}")
    options = parser.parse_args()
    sizes, few = options.sizes or (QUICK_SIZES if options.quick else SIZES), 2 if options.quick else None
    rows = [row for row in ROWS if any(text in row.text for text in options.only or [""])]
    if not rows:
        parser.error("no expression has that text")
    warnings.simplefilter("ignore")
    print(f"{'':52}{'':11}{'':8}" + "".join(f"{size:>11,}" for size in sizes))
    found, wrong = [], 0
    for row in rows:
        dtypes = [dtype for dtype in row.dtypes if dtype in options.dtypes][:few]
        layouts = [layout for layout in row.layouts if layout in options.layouts][:few]
        for dtype, layout in product(dtypes, layouts):
            ratios = measure(row, dtype, layout, sizes)
            if options.all or any(x is None or x > LIMIT for x in ratios.values()):
                cells = "".join(f"{'WRONG' if x is None else f'{x:.2f}':>11}" for x in ratios.values())
                print(f"{row.text:51} {dtype:11}{layout:8}{cells}", flush=True)
            wrong += sum(x is None for x in ratios.values())
            found += filter(None, ratios.values())
    if found:
        print(f"{len(found):,} timings: geometric mean {statistics.geometric_mean(found):.2f}, worst {max(found):.2f}")
        print(", ".join(f"{sum(x > limit for x in found):,} over {limit}" for limit in (LIMIT, 1.5, 2)))
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
