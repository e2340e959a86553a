"""`bytearray`, `array.array` and `memoryview`, used in place."""

import array
import sys

import numpy as np
import pytest

import hussar


def rework(items, k, value):
    total = 0
    for n, item in enumerate(reversed(items)):
        total += n * item
    items[k] = value
    return total, items[-1], len(items), bool(items), list(items), 3 in items, items


def outcome(function, *arguments):
    try:
        return repr(function(*arguments)[:-1]), list(arguments[0])
    except Exception as error:
        return type(error), list(arguments[0])


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytearray(b"\1\2\xff"),
        lambda: array.array("h", [1, -2, 3]),
        lambda: array.array("Q", [1, 2, 3]),
        lambda: array.array("f", [1, 0.1, 3]),
        lambda: memoryview(np.arange(3.0)),
        lambda: memoryview(array.array("b", [1, 2, 3]))[1:],
    ],
)
def test_items_are_pythons_numbers(make):
    compiled = hussar.jit(rework)
    for k, value in [(0, 7), (-1, 255), (1, 256), (1, -1), (1, 40000), (3, 0), (-4, 0)]:
        assert outcome(compiled, make(), k, value) == outcome(rework, make(), k, value), (k, value)
    given = make()
    before = sys.getrefcount(given)
    assert compiled(given, 0, 1)[-1] is given
    assert sys.getrefcount(given) == before


def test_one_function_tells_formats_and_writability_apart():
    @hussar.jit
    def first(view, writes):
        if writes:
            view[0] = 5
        return view[0]

    assert [first(memoryview(b"\xff\xff").cast(code), False) for code in "bBH"] == [-1, 255, 65535]
    assert first(memoryview(bytearray(1)), True) == 5
    with pytest.raises(TypeError, match="read-only"):
        first(memoryview(b"a"), True)
    (released := memoryview(bytearray(1))).release()
    for unfit in (memoryview(bytearray(4))[::2], memoryview(np.ones((2, 2), np.uint8)), released):
        with pytest.raises(hussar.CompileError, match="contiguous row"):
            first(unfit, False)


def test_memory_is_shared_and_is_pinned_only_during_the_call(monkeypatch):
    @hussar.jit
    def shift(target, source, rows):
        for k in range(1, len(target)):
            target[k] = source[k - 1]
        rows[1][0] += 1
        print()

    class Resizes:
        def write(self, text):
            with pytest.raises(BufferError):
                data.append(0)

    data, rows = bytearray(range(7, 200)), [array.array("d", [0]), array.array("d", [2])]
    monkeypatch.setattr(sys, "stdout", Resizes())
    shift(data, np.frombuffer(data, np.uint8), rows)
    data.append(7)
    rows[1].append(4)
    assert set(data) == {7} and list(rows[1]) == [3, 4]


def test_new_ones():
    def sieve(n):
        marks, counts = bytearray(n), array.array("i", [0, 0])
        for i in range(2, n):
            for j in range(2 * i, n if not marks[i] else 0, i):
                marks[j] = 1
            counts[marks[i]] += 1
        return marks, counts, marks.count(0), marks == bytes(n), bytes(marks)

    assert repr(hussar.jit(sieve)(30)) == repr(sieve(30))


def test_a_call_that_has_written_is_not_run_again():
    @hussar.jit(strict=False)
    def bump(counts, n):
        counts[0] += 1
        return n * n

    with pytest.raises(OverflowError):
        bump(counts := bytearray(1), 2**40)
    assert counts[0] == 1
