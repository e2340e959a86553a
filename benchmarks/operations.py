"""Time each native operation of lists, dicts, sets and strings, and formatting, calls and exceptions, beside CPython.

Each ratio is Hussar's CPU time over CPython's, for one repetition in a loop, with the setup taken off. The last group
is of whole calls from Python, which build and return containers. The exit status is 1 if any ratio is above 1.
"""

import argparse
import bisect
import heapq
import itertools
import linecache
import math
import random
import statistics
import sys
import textwrap
import time
import warnings
from functools import partial

from operation_tables import CALLED, SIZED, UNSIZED

import hussar

SIZES = (10, 500, 16000)
ROUNDS = 3
LEAST_SECONDS = 0.002
_file_numbers = itertools.count()


def first(iterable):
    for item in iterable:
        return item
    return 0


def last(sequence):
    for item in reversed(sequence):
        return item
    return 0


def same(item):
    return item


def depth(n):
    return depth(n - 1) + 1 if n else 0


def counted(n):
    for k in range(n):  # noqa: UP028
        yield k


def fail(n):
    if n >= 0:
        raise ValueError("no")


def operations(text):
    """They are separated by bars, but for one between two names of containers."""
    pieces = [piece for line in text.strip().splitlines() for piece in line.strip().split(" | ")]
    for piece in (rest := iter(pieces)):
        yield piece if piece.count("(") == piece.count(")") else f"{piece} | {next(rest)}"


def define(parameters, body):
    source, file = f"def f({parameters}):\n{textwrap.indent(body, '    ')}\n", f"<operation {next(_file_numbers)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    scope = {each.__name__: each for each in (bisect, heapq, math, random, time)}
    scope |= {each.__name__: each for each in (first, last, same, depth, counted, fail)}
    exec(compile(source, file, "exec"), scope)
    return scope["f"]


def looped(setup, operation):
    """Functions of the size and the number of repetitions, under CPython and under Hussar."""
    step = f"total += int({operation[1:].strip()})" if operation.startswith("=") else operation.replace("\\n", "\n")
    loop = f"total = 0\nfor i in range(times):\n{textwrap.indent(step, '    ')}\nreturn total"
    function = define("n, times, i0", f"{setup}\n{loop}")
    return [lambda n, times, each=each: each(n, times, 0) for each in (function, hussar.jit(function, strict=True))]


def called(body):
    """The same, for a body that is called from Python once for each repetition."""
    function = define("n", body)
    names = [name for name in "awd" if name in function.__code__.co_names]
    function = define(", ".join(["n", *names]), body)

    def repeat(function, n, times):
        words = [f"w{k * 7919 % n}" for k in range(n)]
        given = {"a": list(range(n)), "w": words, "d": dict(zip(words, range(n), strict=True))}
        arguments = n, *[given[name] for name in names]
        for _ in range(times):
            try:  # noqa: SIM105 - which costs nothing
                function(*arguments)
            except ValueError:
                pass

    return [partial(repeat, each) for each in (function, hussar.jit(function))]


def seconds(function, n, times):
    start = time.process_time()
    function(n, times)
    return time.process_time() - start


def costs(functions, n):
    """The nanoseconds of one repetition of each function. They take turns, so that a busy moment falls on both."""
    plans = []
    for function in functions:
        function(n, 2)
        setup, times = min(seconds(function, n, 0) for _ in range(ROUNDS)), 1
        while min(seconds(function, n, times) for _ in range(2)) < 4 * setup + LEAST_SECONDS and times < 1 << 20:
            times *= 4
        plans.append((function, setup, times))
    rounds = [[(seconds(each, n, times) - setup) / times for each, setup, times in plans] for _ in range(ROUNDS)]
    return [max(min(column) * 1e9, 1.0) for column in zip(*rounds, strict=True)]


def groups():
    """Yield each title, its sizes, its operations, and what makes the two functions of one."""
    for table, sizes in ((SIZED, SIZES), (UNSIZED, SIZES[:1])):
        for setup, text in table.items():
            yield setup.replace("\n", "; "), sizes, operations(text), partial(looped, setup)
    yield "Called from Python", SIZES, operations(CALLED), called


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="time only the operations that contain one, or whose setup starts so")
    words = parser.parse_args().words
    warnings.simplefilter("ignore", hussar.PerformanceWarning)
    print(f"{'':66}" + "".join(f"{f'n = {n}: ns':>16}{'ratio':>7}" for n in SIZES))
    worst = {}
    for title, sizes, listed, make in groups():
        chosen = [each for each in listed if not words or any(w in each or title.startswith(w) for w in words)]
        if chosen:
            print(title)
        for operation in chosen:
            functions = make(operation)
            pairs = [costs(functions, n) for n in sizes]
            worst[title, operation] = ratio = max(ours / theirs for theirs, ours in pairs)
            cells = "".join(f"{ours:16,.0f}{ours / theirs:7.2f}" for theirs, ours in pairs)
            print(f"  {operation[:63]:64}{cells}{'  SLOWER' * (ratio > 1)}", flush=True)
    if not worst:
        parser.error("no operation contains any of these words")
    slower = sum(ratio > 1 for ratio in worst.values())
    mean, most = statistics.geometric_mean(worst.values()), max(worst.values())
    print(f"{slower} of {len(worst)} are slower. At the worst size of each: geometric mean {mean:.2f}, most {most:.2f}")
    return bool(slower)


if __name__ == "__main__":
    sys.exit(main())
