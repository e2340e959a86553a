"""Closures see the latest values of their variables, wherever they are kept."""

import textwrap

import numpy as np
import pytest
from frontend.oracle import agree, define

import hussar


def register(handlers, handler):
    handlers.append(handler)


def twice(function):
    return lambda x: function(function(x))


def apply(function, x):
    return function(x)


def compiled_from(body):
    body = textwrap.indent(textwrap.dedent(body), " ")
    return define(f"def f(n):\n{body}", register=register, twice=twice, apply=apply, hidden=100)


KEPT = {
    "list": "fs = []\nfor i in range(n): fs.append(lambda x: x + i)\nreturn [g(0) for g in fs]",
    "comprehension": "return [g(10) for g in [lambda x: x * i for i in range(n)]]",
    "through a comprehension": "k = 1\nfs = [lambda: k for _ in range(2)]\nk = n\nreturn fs[0]()",
    "dict": "d = {}\nfor i in range(n): d[i] = lambda: i\nreturn [d[k]() for k in d]",
    "tuple": "t = (lambda: n, 1)\nn += 1\nreturn t[0]()",
    "second name": "def g(): return n\nh = g\nn += 1\nreturn h()",
    "by a callee": "fs = []\nfor i in range(n): register(fs, lambda: i)\nreturn [g() for g in fs]",
    "in a closure": "g = twice(lambda x: x + n)\nn *= 3\nreturn g(1)",
    "returned": "def make(k):\n g = [lambda: k]\n k += 1\n return g[0]\nreturn make(1)(), make(n)()",
    "finally": "def make(k):\n try: return lambda: k\n finally: k += 1\nreturn make(n)()",
    "yielded": "def g():\n for i in range(n): yield lambda: i\nreturn [h() for h in list(g())], [h() for h in g()]",
    "generator expression": "return [g() for g in list(lambda: i for i in range(n))]",
    "loop's iterable": "r = []\nfor y in (x * n for x in range(4)):\n n += 1\n r.append(y)\nreturn r",
    "map": "r = []\nfor y in map(lambda x: x * n, range(4)):\n n += 1\n r.append(y)\nreturn r",
    "inner generator": "def g():\n yield n\n yield n\nr = []\nfor y in g():\n n += 1\n r.append(y)\nreturn r",
    "named expression": "g = (x + n for x in range(n))\nn = 10\nreturn list(g)",
    "walrus in the call": "def g(x): return x + n\nreturn g(n := 7), apply(lambda x: x + n, n := 9)",
    "same statement": "k = [\n lambda: n]\nn, g = 5, lambda: n\nreturn k[0](), g()",
    "defined later": "fs = [lambda: g()]\ndef g(): return n\nreturn fs[0]()",
    "through a name": "def g(): return n\ndef h(): return [g() for _ in range(2)]\nn += 1\nreturn h()",
    "name in a generator": "def g(): return n\nreturn list(g() + x for x in range(3))",
    "no value": "fs = [lambda: k]\nif n: k = n\nreturn fs[0]()",
    "deleted": "fs = [lambda: n]\nif n > 1: del n\nreturn fs[0]()",
    "string and array": "s, a = 'a', np.ones(1)\nfs = [lambda: (s, a)]\nfor _ in range(n): s, a = s + 'b', a * 2\n"
    "return fs[0]()",
    "own cell for each call": "def make(k):\n def up():\n  nonlocal k\n  k += 1\n  return k\n return up\n"
    "a, b = make(0), make(n)\nreturn a(), a(), b()",
    "defaults": "return [g(2) for g in [lambda x, i=i, *, j=n + i: x * i + j for i in range(n)]]",
    "mutable default": "def g(x, seen=[]):\n seen.append(x)\n return len(seen)\nreturn g(1), g(n), g(2, [])",
    "default is taken once": "def g(k=n): return k\nn += 1\nreturn g()",
    "walrus in a comprehension": "t = 0\nr = [[t := t + x for _ in 'ab'] for x in range(n)]\nreturn r, t",
    "walrus in a generator": "return w if any((w := x * x) > 3 for x in range(n)) else -1",
    "global": "hidden = n\ndef g():\n global hidden\n return hidden\nreturn g() + hidden",
    "global of the same name": "return [hidden for hidden in range(n)], hidden",
    "same name": "n = [n, 2]\nreturn [g() for g in [lambda: n for n in n]]",
    "changed test": "x = None\ndef g():\n nonlocal x\n x = n\nif x is None: g()\nif x is None: return -1\nreturn x",
}


@pytest.mark.parametrize("name", KEPT)
def test_latest_values(name):
    agree(compiled_from(KEPT[name]), [(0,), (3,)])


def test_a_closure_that_is_only_passed_needs_no_cell():
    def f(a):
        k = 1
        first = apply(lambda x: x * k, 3) + sum(k for _ in a)
        k = "ab"
        return first, apply(lambda x: x * k, 2)

    agree(f, [(np.ones(2),)])


def test_a_shared_variable_has_one_type():
    with pytest.raises(hussar.CompileError, match="`n`, which an inner function shares, would need to hold both"):
        hussar.jit(compiled_from("fs = [lambda: n]\nn = 'a'\nreturn fs[0]()"))(1)


@pytest.mark.filterwarnings("ignore")
def test_a_parallel_loop_that_shares_a_cell_runs_in_order():
    def f(n):
        def count():
            nonlocal calls
            calls += 1

        calls = 0
        for _ in hussar.prange(n):
            count()
        return calls

    assert hussar.jit(parallel=True)(f)(100_000) == 100_000
