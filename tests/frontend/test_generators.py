"""Generators give what CPython's do, to a compiled loop and to Python."""

import gc
import weakref

import numpy as np
import pytest
from frontend.oracle import agree, define, equal

import hussar
import hussar.numba as numba


def count_down(n):
    while n > 0:
        yield n
        n -= 1


def branching(n):
    yield -1
    for i in range(n):
        for j, x in enumerate((5, 6, 7)):
            if j == i:
                continue
            elif i + j == 4:
                yield 100 * x
                break
            yield i + x
            if i == 5:
                return
        else:
            yield -i
            if i == 6:
                break
    yield n


def nested(n):
    for k, x in enumerate(count_down(n), 3):
        for y in count_down(x):
            yield k * y
        if x == 2:
            late = x
    yield late


def with_containers(n):
    queue, seen = [1], {}
    for x in queue:
        if x < n:
            queue += [2 * x, 2 * x + 1]
        seen[x] = np.full(2, x)
        yield len(queue)
    for key, row in seen.items():
        yield key + int(row.sum())


def failing(n):
    for i in range(n, -2, -1):
        yield 12 // i


def never(n):
    return
    yield n


def collected(generator):
    items = []
    try:
        for item in generator:
            items.append(item)
    except (ZeroDivisionError, UnboundLocalError) as error:
        items.append(type(error))
    return items


@pytest.mark.parametrize("generator", [branching, nested, with_containers, failing, never])
def test_items(generator):
    def loop(n):
        total = 0
        for item in generator(n):
            total = (total * 31 + item) % 1_000_003
        return total

    agree(loop, [(n,) for n in range(9)])
    compiled = hussar.jit(generator)
    for n in range(9):
        assert collected(compiled(n)) == collected(generator(n))


def watching(a):
    total, buffer = 0, np.zeros(2)
    while True:
        total += a[0]
        buffer[1] = total
        yield total, buffer, a * 2


def test_it_runs_only_when_asked_and_keeps_its_arrays():
    def loop(a):
        kept = []
        for k, (total, buffer, doubled) in enumerate(watching(a)):
            a[0] += buffer[0]
            buffer[0] += 1
            kept.append(doubled)
            if k == 3:
                return total, buffer[1], kept[0][0], kept[2][0]
        return None

    agree(loop, [lambda: (np.ones(1, np.float32),)])
    a = np.ones(1, np.float32)
    generator = hussar.jit(watching)(a)
    first, a[0] = next(generator), 5
    second, argument = next(generator), weakref.ref(a)
    del generator, a
    gc.collect()
    assert argument() is None and first[1] is second[1]
    assert (type(second[0]), second[0], second[1][1], first[2][0], second[2][0]) == (np.float32, 6, 6, 2, 10)


def test_builtins_take_one():
    def use(n):
        return sum(count_down(n)), list(count_down(n)), sorted(count_down(n)), [x * x for x in count_down(n)]

    agree(use, [(0,), (3,)], equal)


def test_with_numba_s_arithmetic():
    @numba.njit("(uint8[:],)", parallel=True)
    def doubled(a):
        for i in numba.prange(len(a)):
            yield a[i] + a[i], np.float32(0.5)

    assert repr(list(doubled(np.array([200, 1], np.uint8)))) == "[(400, 0.5), (2, 0.5)]"


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("def f(x):\n y = yield x", "the value of a `yield`"),
        ("def f(x):\n yield from x", "`yield from`"),
        ("def f(x):\n try:\n  yield 1\n finally:\n  pass", "`yield` in a `try`"),
        ("def f(x):\n yield 1\n return 2", "cannot return a value"),
        ("def f(x):\n yield 1\n yield 'a'", "the yielded value would need"),
        ("def g(x):\n for y in g(x):\n  yield y\ndef f(x):\n return sum(g(x))", "cannot run itself"),
        ("def f(x):\n g = count_down(x)\n return sum(g), sum(g)", "cannot be kept"),
        ("def f(x):\n return len(count_down(x))", "not supported"),
        ("def f(x):\n return nested([x])", "cannot take a list"),
    ],
)
def test_refusals(source, problem):
    with pytest.raises(hussar.CompileError, match=problem):
        hussar.jit(define(source, count_down=count_down, nested=nested))(3)


def test_an_iterator_that_is_read_once_may_have_a_name():
    def f(a, n):
        total = 0.0
        for k in range(n):
            counts, pairs = 0, 0
            rounds = count_down(k)
            both = zip(a * 2, a)  # noqa: B905
            a[0] += 1
            for count in rounds:
                counts += count
            for x, y in both:
                pairs += x * y
            total += counts + pairs
        return total

    agree(f, [lambda: (np.arange(3.0), 4)])


@pytest.mark.parametrize(
    "rest", ["return list(z), list(z)", "for _ in a: list(z)", "while list(z): pass", "return [list(z) for _ in a]"]
)
def test_an_iterator_that_may_be_read_twice_is_refused(rest):
    with pytest.raises(hussar.CompileError, match="an iterator cannot be kept"):
        hussar.jit(define(f"def f(a):\n z = zip(a, a)\n {rest}"))(np.ones(2))


def noted(log, x):
    log.append(x)
    return x


@pytest.mark.parametrize(
    "test", ["x in count_down(n)", "x not in (noted(log, k) for k in range(n))", "(x, 2) in zip(range(n), range(n))"]
)
def test_membership_stops_at_the_first_match(test):
    f = define(f"def f(x, n):\n log = [0]\n return {test}, log", count_down=count_down, noted=noted)
    agree(f, [(2, 5), (7, 5), (0, 0)])
