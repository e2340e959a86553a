"""Compile generated functions of 1,000 and 10,000 lines, and show how time and memory grow.

Time is the CPU's, the best of a few rounds. Memory is the peak that tracemalloc sees, in a round of its own.
The exit status is 1 if either grows more than 13 times.
"""

import argparse
import itertools
import linecache
import sys
import time
import tracemalloc

import numpy as np

import hussar

MOST_GROWTH = 13
_file_numbers = itertools.count()


def straight(lines):
    for k in range(lines // 2):
        yield f"s = s * 0.5 + x[{k % 64}]"
        yield f"n = (n * 3 + {k}) & 1023"


def branchy(lines):
    for k in range(lines // 4):
        yield f"if x[{k % 64}] > s:"
        yield f"    s += {k}.5"
        yield "else:"
        yield f"    n += {k}"


def elif_chain(lines):
    for k in range(lines // 4):
        yield f"{'elif' if k else 'if'} n == {k}:"
        yield f"    s += x[{k % 64}]"
        yield f"    s *= {k}.5"
        yield f"    n = {k + 7}"


def loops(lines):
    for k in range(lines // 4):
        yield "for i in range(n):"
        yield f"    x[i] = x[i] * 0.5 + {k}"
        yield "for i in range(len(x)):"
        yield "    s += x[i]"


def in_one_loop(lines):
    yield "for j in range(n):"
    for k in range(lines // 5):
        yield f"    s = s * 0.5 + x[j] * x[{k % 64}]"
        yield f"    if s > {k}:"
        yield f"        x[j] = s - {k}"
        yield "    for i in range(j):"
        yield "        s += x[i]"


def expression(lines):
    yield "s = (s"
    for k in range(lines):
        yield f"    {'+-'[k % 2]} x[{k % 64}] * {k}.5"
    yield ")"


def live_values(lines):
    count = lines // 4
    for k in range(count):
        yield f"v{k} = x[{k % 64}] * {k}.5"
    for k in range(count):
        yield f"if s > {k}:"
        yield f"    x[{k % 64}] = s"
    for k in range(count):
        yield f"s += v{k}"


def live_in_loops(lines):
    count = lines // 4
    for k in range(count):
        yield f"v{k} = x[{k % 64}] * {k}.5"
    for k in range(count):
        yield "for i in range(len(x)):"
        yield f"    s += x[i] * v{k}"
    for k in range(count):
        yield f"s += v{k}"


def calls(lines):
    for k in range(lines // 2):
        yield f"s = clipped(s + x[{k % 64}], {k}.5)"
        yield "s += total(x, n)"


KINDS = (straight, branchy, elif_chain, loops, in_one_loop, expression, live_values, live_in_loops, calls)
CALLEES = """
def clipped(value, bound):
    return bound if value > bound else value

def total(x, n):
    s = 0.0
    for i in range(n):
        s += x[i]
    return s
"""


def generated(kind, lines):
    """A function that Hussar has not seen yet."""
    number = next(_file_numbers)  # also in the text, as equal code objects would share one parsed definition
    text = "\n    ".join([f"{CALLEES}\ndef f(x, n, s):", f"'{number}'", *kind(lines), "return s + n\n"])
    file = f"<generated {number}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    scope = {}
    exec(compile(text, file, "exec"), scope)
    return scope["f"]


def run(function):
    return function(np.linspace(0, 1, 64), 3, 0.25)


def seconds(kind, lines):
    function = hussar.jit(generated(kind, lines))
    start = time.process_time()
    result = run(function)
    taken = time.process_time() - start
    if result != run(function.py_func):
        sys.exit(f"{kind.__name__} of {lines} lines gives a wrong result")
    return taken


def megabytes(kind, lines):
    function = hussar.jit(generated(kind, lines))
    tracemalloc.start()
    run(function)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    kinds = {kind.__name__: kind for kind in KINDS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="kind", help=f"any of {', '.join(kinds)}; by default all")
    parser.add_argument("--lines", type=int, default=1000, help="of the smaller function")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=("time", "memory"))
    options = parser.parse_args()
    if unknown := set(options.kinds) - set(kinds):
        parser.error(f"no such kind: {', '.join(sorted(unknown))}")
    sizes = (options.lines, 10 * options.lines)
    sys.setrecursionlimit(max(sizes[1], sys.getrecursionlimit()))  # CPython's own compiler recurses along a chain
    measures = {
        "time": ("s", lambda kind, lines: min(seconds(kind, lines) for _ in range(options.rounds))),
        "memory": ("MB", megabytes),
    }
    measures = {name: measure for name, measure in measures.items() if options.only in (None, name)}
    print(f"{'lines':14}" + f"{sizes[0]:>12,}{sizes[1]:>12,}  growth" * len(measures))
    worst = 0
    for name in options.kinds or kinds:
        seconds(kinds[name], 20)  # imports the compiler and fills its tables
        row = f"{name:14}"
        for unit, measure in measures.values():
            small, large = (measure(kinds[name], lines) for lines in sizes)
            row += f"{small:9.2f} {unit:2}{large:9.2f} {unit:2}{large / small:7.1f}x"
            worst = max(worst, large / small)
        print(row, flush=True)
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
