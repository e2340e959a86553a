"""Generator expressions are lazy, and everything is evaluated in CPython's order."""

import textwrap

import numpy as np
import pytest
from frontend.oracle import agree, define

import hussar


def seen(log, x):
    log.append(x)
    return x


def logged(body):
    """The function returns `r`, with the log of what it has evaluated."""
    body = textwrap.indent(body if "r = " in body else f"r = {body}", " ")
    source = f"def f(n):\n log = [0]\n def s(x): return seen(log, x)\n{body}\n return r, log"
    return define(source, seen=seen, stop=stop)


def stop(x):
    if x == 2:
        raise StopIteration
    return x


CONSUMERS = [
    "sum(G), sum(G, s(5)), math.prod(G), math.fsum(G)",
    "min(G), max(G)",
    "max(G, key=lambda x: s(-x // 2), default=s(7)), min(G, default=None)",
    "any(x > 1 for x in G), all(x < 2 for x in G)",
    "sorted(G, key=lambda x: s(-x)), len(set(G)), dict((x, s(9)) for x in G)",
    "2 in G, 7 not in G",
    "next(G, -1), next(x for x in G if x > 1)",
    "[s(k + x) for k, x in enumerate(G, 10)], [*G, s(8)]",
    "list(zip(G, 'ab')), list(zip('ab', G)), list(enumerate(zip(G, {5: 6, 7: 8}, G)))",
    "list(map(s, filter(lambda x: s(x - 2), G))), sum(map(lambda x, y: x * y, G, range(3)))",
    "'-'.join(str(x) for x in G)",
    "a, b = G\nr = a, b",
    "r = []\nfor x in G:\n r.append(s(10))\n if x == 2: break",
    "def g():\n for x, y in zip('abc', G): yield x * s(y)\nr = list(g())",
]


@pytest.mark.parametrize("body", CONSUMERS)
def test_consumers_take_one_item_at_a_time(body):
    agree(logged(body.replace("G", "(s(i + 1) for i in range(s(n)))")), [(0,), (2,), (4,)])


ORDERS = [
    "{s(i): s(-i) for i in range(n)}",
    "[s(j) for i in range(s(n)) if s(i) for j in range(s(i)) if s(j + 1)]",
    "list(s(j) for i in range(s(n)) if s(i) for j in range(s(i)) if s(j + 1))",
    "{s(1): s(2), **{s(3): s(4)}, s(5): s(6)}, [s(1), *[s(2)], s(3)], dict(b=s(1), a=s(2))",
    "def g(a, b=s(1), *, c=s(2)): return a - b * c\nr = g(c=s(3), a=s(4))",
    "r = [0, 1, 2]\nr[s(0)] = r[s(1)] = s(5)\nr[s(2)] += s(3)\ni, r[i] = s(1), s(9)\ndel r[s(0)], r[s(1)]",
    "f'{s(1)}{s(2):>{s(3)}}', s(1) < s(n) < s(3), s(1) if s(n) else s(2)",
    "g = (x for x in range(s(n)))\nr = s(9), sum(g)",
    "a = [1, 2]\ng = (x for x in a)\na.append(3)\na = [7]\nr = list(g)",
    "log.extend(log[-1] + i for i in range(n))\nr = 0",
    "r = [x for x in log if len(log) < 2 + n and s(x + 1)]",
    "r = [(k, x, y) for k, (x, y) in enumerate(zip(log, log)) if k < n and s(k + 1)]",
    "a = [1, 2, 3, 4, 5]\nr = []\nfor x in reversed(a):\n r.append(x)\n del a[:n]",
    "a = [1, 2, 3, 4, 5]\nr = []\nfor x in zip(a, reversed(a)):\n r.append(x)\n del a[:n]",
    "a = [3, 1]\ndef key(x):\n if len(a) < n: a.append(0)\n return x\nr = min(a, key=key)",
    "try: raise ValueError(f'{log} {s(1)}')\nexcept ValueError as e: r = str(e)",
    "sum(stop(x) for x in range(n))",
    "list(stop(x) for x in range(n))",
    "list(map(stop, range(n))), sum(filter(stop, range(n)))",
    "max((x for x in range(n + 1)), key=stop)",
    "sorted(zip('ba', 'cd')), sorted(zip((2, 1), (n, 4))), sorted(x for x in 'ba'), sorted(x for x in (2, n))",
    "sum(0.1 for _ in range(10 + n)), sum([0.1] * 10), sum((x * 0.1 for x in range(9)), 3)",
]


@pytest.mark.parametrize("body", ORDERS)
def test_order(body):
    agree(logged(body), [(0,), (1,), (3,)])


def test_recursion_through_a_generator_expression():
    def size(n):
        return 1 + sum(size(k) for k in range(n))

    def shown(n):
        return "(" + ",".join(shown(k) for k in range(n)) + ")"

    agree(size, [(0,), (5,)])
    agree(shown, [(0,), (3,)])


def test_a_sum_is_optimised_as_its_loop_is():
    @hussar.jit
    def f(a):
        return sum(x * x for x in a if x > 0)

    @hussar.jit
    def written_out(a):
        total = 0
        for x in a:
            if x > 0:
                total = total + x * x
        return total

    a = np.arange(-9, 99)
    assert f(a) == written_out(a)
    assert f.inspect_asm().count("\n") <= written_out.inspect_asm().count("\n") + 5
