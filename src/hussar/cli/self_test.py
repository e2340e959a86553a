"""The tests of `hussar check`, one for each thing that depends on the machine. Run, this prints a line for each."""

from __future__ import annotations

import ctypes
import math
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

import hussar

PASSED = "ok"
TESTS: dict[str, Callable[[], None]] = {}


def _test(function: Callable[[], None]) -> Callable[[], None]:
    return TESTS.setdefault(function.__name__.replace("_", " "), function)


def _expect(found: Any, wanted: Any) -> None:
    if type(found) is not type(wanted) or not np.array_equal(found, wanted):
        raise AssertionError(f"got {found!r} where Python gives {wanted!r}")


def _compare(function: Callable[..., Any], *args: object, strict: bool = True, **options: bool) -> None:
    _expect(hussar.jit(function, strict=strict, **options)(*args), function(*args))


def _raises(kind: type[BaseException], function: Callable[..., object], *args: object) -> BaseException:
    try:
        found = function(*args)
    except kind as error:
        return error
    raise AssertionError(f"got {found!r} where Python raises {kind.__name__}")


@_test
def calls() -> None:
    def weigh(a: int, b: float, c: int, d: float, e: int, f: int, g: int, h: int, i: int, j: int, k: int) -> float:
        return a + 2 * b - c // 3 + d / 4 + e % 5 + (f << 6) + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k

    _compare(weigh, 1, 2.5, -7, 4.5, -5, 6, 7, 8, 9, 10, 11)


@_test
def vector_loops() -> None:
    def blend(x: Any, y: Any) -> Any:
        out = np.empty_like(x)
        for i in range(len(x)):
            out[i] = x[i] * y[i] if x[i] > y[i] else x[i] - y[i]
        return out

    for dtype in (np.float64, np.int32):
        _compare(blend, np.arange(203, dtype=dtype), np.arange(203, dtype=dtype)[::-1].copy())


@_test
def new_arrays() -> None:
    def table(n: int) -> Any:
        return np.sort(-np.arange(n * n)).reshape(n, n).T[1:]

    _compare(table, 800)  # large enough for huge pages


@_test
def the_c_library() -> None:
    def wave(x: float, n: int) -> float:
        return math.ldexp(math.atan2(math.sin(x), math.exp(x)), n)

    _compare(wave, 0.75, 3)


@_test
def text_and_containers() -> None:
    def count(text: str) -> int:
        seen = {}
        for word in text.split():
            seen[word] = len(word)
        return len(seen) + seen["λβ"]

    _compare(count, "one λβ one two")


@_test
def exceptions() -> None:
    def item(x: Any, i: int) -> Any:
        return x[i]

    error = _raises(IndexError, hussar.jit(item, strict=True), np.ones(3), 3)
    _expect(traceback.extract_tb(error.__traceback__)[-1].lineno, item.__code__.co_firstlineno + 1)


def _depth(n: int) -> int:
    return 1 + _depth(n - 1) if n else 0


@_test
def deep_recursion() -> None:
    depth, limit = hussar.jit(_depth, strict=True), sys.getrecursionlimit()
    _expect(depth(100), 100)
    sys.setrecursionlimit(2**31 - 1)  # so that only the size of the stack stops it
    try:
        errors: list[BaseException] = []
        thread = threading.Thread(target=lambda: errors.append(_raises(RecursionError, depth, -1)))
        thread.start()
        thread.join()
        _expect(len(errors), 1)
    finally:
        sys.setrecursionlimit(limit)


@_test
def threads() -> None:
    def residues(n: int) -> int:
        total = 0
        for i in hussar.prange(n):
            total += i * i % 7
        return total

    hussar.set_num_threads(4)
    _compare(residues, 300_000, parallel=True)


@_test
def ufuncs_and_callbacks() -> None:
    def gap(x: float, y: float) -> float:
        return abs(x - y)

    _expect(hussar.vectorize(["f8(f8, f8)"])(gap)(np.arange(40.0), 7.0), abs(np.arange(40.0) - 7))
    address = ctypes.cast(hussar.cfunc("f8(f8, f8)")(gap), ctypes.c_void_p).value
    _expect(ctypes.CFUNCTYPE(*[ctypes.c_double] * 3)(address or 0)(1.0, 3.5), 2.5)


class _Link:
    def __init__(self, value: int, rest: _Link | None) -> None:
        self.value, self.rest = value, rest


@_test
def objects() -> None:
    def chain(n: int) -> int:
        total, last = 0, None
        for i in range(n):
            last = _Link(i, last if i % 8 else None)
            total += last.rest.value if last.rest else 1
        return total

    _compare(chain, 100_000, strict=False)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        try:
            TESTS[name]()
            print(PASSED, flush=True)
        except Exception as failure:
            print(f"FAILED: {type(failure).__name__}: {' '.join(str(failure).split())!a}", flush=True)
