"""`iter`, `getattr`, slices as values, and the functions of `operator` that work in place."""

import enum
import math
import operator

import numpy as np
import pytest
from frontend.oracle import agree, formula

import hussar


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 4


def test_an_iterator_keeps_its_place():
    def skip(items):
        return next(items, -1)

    def f(a, n):
        items = iter(a)
        first, total = next(items), 0
        for x in items:
            total += x * skip(items)
            if total > n:
                break
        return first, total, [(k, x) for k, x in zip(range(2), items)], list(items), skip(items)  # noqa: B905

    agree(f, [(np.arange(size), n) for size in (0, 1, 9) for n in (0, 99)])


def test_an_iterator_sees_its_list_grow_until_it_has_ended():
    def f(n):
        items = [1]
        rest = iter(items)
        items.append(n)
        total = sum(rest)
        items.append(5)
        return total, next(rest, None), next(iter({n: 1})), next(iter("xy"))

    agree(f, [(2,)])
    with pytest.raises(hussar.CompileError, match="cannot be returned"):
        hussar.jit(lambda n: iter(range(n)))(1)


def test_operators_in_place():
    def f(x, a):
        items = [x]
        operator.iadd(items, [x])
        operator.imul(a, x)
        return operator.iadd(x, 1), operator.ipow(x, 2), operator.ifloordiv(a[0], x), operator.ior(x, 8), len(items)

    agree(f, [lambda: (3, np.arange(1, 4))])


def test_attributes_by_name():
    def f(x):
        found = hasattr(x, "real"), hasattr(x, "shape"), hasattr(x, "nothing"), hasattr(math, "tau")
        return *found, getattr(x, "imag", None), getattr(math, "pi"), getattr(x, "__hash__")()  # noqa: B009

    agree(f, [(2,), (np.float32(1.5),), ((1, 2),)])
    agree(formula("getattr(x, 'nothing')", "x"), [(1,)])
    with pytest.raises(hussar.CompileError, match="does not know all the attributes"):
        hussar.jit(lambda a: hasattr(a, "filename"))(np.ones(1))


def test_slices_are_arguments_results_and_globals():
    f = formula("x[y], x[OUTER], y, y.indices(len(x)), (1, 2, 3)[OUTER]", OUTER=slice(1, None))
    a, bounds = np.arange(5), [-7, -2, 0, 3, 9]
    agree(f, [(a, slice(None, stop, step)) for stop in bounds for step in (-2, 0, 1)])
    agree(f, [(a, slice(start, None)) for start in bounds])


def test_small_forms():
    f = formula("x in range(-2, 9, 3), tuple(), tuple((x, 1)), Colour['BLUE'] + 0", "x", Colour=Colour)
    agree(f, [(x,) for x in (4.0, 4.5, 5.0, math.inf, 2.0**63)])


def test_an_array_of_a_comprehension_in_a_comprehension():
    agree(formula("np.array([np.array([i * k for i in range(x)]) for k in range(x)])", "x"), [(3,)])


def test_the_titles_of_fields():
    agree(formula("x[1]['title'] + x['name'][0]", "x"), [(np.arange(2).astype([(("title", "name"), "i4")]),)])
