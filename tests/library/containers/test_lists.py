"""Lists, comprehensions, inner functions, sorting and heaps, against CPython."""

import bisect
import heapq

import pytest
from frontend.oracle import agree, define

import hussar
from support.sampling import one_in


def check(body, *cases, parameters="n"):
    """The body makes `r`, a list of numbers."""
    lines = "\n    ".join(body.strip("\n").split("\n"))
    source = f"def f({parameters}):\n    {lines}\n    return np.array(r, np.float64)\n"
    agree(define(source, heapq=heapq, bisect=bisect), cases or [(n,) for n in (0, 1, 2, 5, 40)])


NUMBERS = "r = [(7 * k) % 11 for k in range(n)]\n"
ROWS = "rows = [[k] * (k % 3 + 1) for k in range(n)]\n"
FLAT = "\nr = [x for row in rows for x in row]"
CHANGES = [
    "{}.append({})",
    "{}.insert(2, {})",
    "{}.insert(-30, {})",
    "{}.extend([{}] * 3)",
    "{0}.extend({0})",
    "{} += ({},)",
    "{0} *= 2",
    "{0} *= 0",
    "{0} = {0} + {0}[::-2]",
    "{0} = [{1}, *{0}, {1}]",
    "{0}[-2] = {1}",
    "{0}[1:4] = [{1}]",
    "{0}[1:1] = {0}",
    "{0}[::2] = {0}[::-2]",
    "{0}[::2] = [{1}]",
    "del {0}[1]",
    "del {0}[1:3]",
    "del {0}[::3]",
    "del {0}[-2::-2]",
    "{0}.append({0}.pop())",
    "{0}.append({0}.pop(1))",
    "{0}.remove({0}[-1])",
    "{0}.remove({1})",
    "{0}.reverse()",
    "{0}.clear()",
    "{0}.sort(reverse=True)",
    "{0} = sorted({0})",
    "{0}.copy().clear()",
    "{0} = list(reversed({0}))",
    "{0}[0], {0}[-1] = {0}[-1], {0}[0]",
    "{0} = [{0}[{0}.index({0}[-1])]] * {0}.count({0}[0])",
    "{0} = [min({0}), max({0})] * ({1} in {0})",
    "{0} = {0} * ({0} == {0}[:]) * ({0} < {0}[::-1])",
    "heapq.heapify({0}); heapq.heappush({0}, {1}); {0}.append(heapq.heappop({0}))",
    "{0}.sort(); bisect.insort({0}, {1})",
]


@pytest.mark.parametrize("change", CHANGES)
def test_a_list_of_numbers(change):
    check(NUMBERS + change.format("r", "3"))


@pytest.mark.parametrize("change", one_in(2, CHANGES))
def test_a_list_of_lists(change):
    check(ROWS + change.format("rows", "[3]") + FLAT)


@pytest.mark.parametrize(
    "body",
    [
        "r = []",
        "r = []\nfor k in range(n):\n if r:\n  r.append(r[-1] / 2)\n else:\n  r.append(1)",
        "r = [0] * n\nfor k in range(n):\n r[k] += k / 4",
        "r = [1]\nfor x in r:\n if x < n:\n  r.append(x + 3)",
        NUMBERS + "for x in r:\n r.remove(x)",
        NUMBERS + "for x in reversed(r):\n if x % 2:\n  r.remove(x)",
        NUMBERS + "s = r\ns.append(0.5)\nr.append(s is r)",
        "r = [] if n < 2 else [1.5]\nr.append(2)",
        "a = [[] for _ in range(3)]\nfor k in range(n):\n a[k % 3].append(k / 2)\nr = a[1] + a[0]",
        "a = [[0]] * 2\na[0][0] = n\nr = a[1]",
        "a = [np.arange(k) for k in range(n)]\nb = a.pop()\na[0] = b[::2]\nr = [x.sum() for x in a]",
        "a = [(k % 3, np.zeros(3) + k) for k in range(n)]\na.sort(key=lambda p: p[0])\nr = [p[1][0] for p in a]",
        "a = [None if k % 2 else [k] for k in range(n)]\nr = [x[0] for x in a if x is not None]",
        "r = np.array([[k, 2 * k] for k in range(n + 1)]).ravel()",
        "r = np.array([(k, 0.5) for k in range(n + 1)]).ravel()",
        "r = np.array([[0] * k for k in range(n + 1)]).ravel()",
        NUMBERS + "r = np.arange(11)[r] + r",
        NUMBERS + "r = [sum(r), sum(x / 2 for x in r), any(9 // x for x in r[1:]), all(x for x in r), not r]",
        NUMBERS + "r = [max(r, key=lambda x: x % 4, default=-1), min(n, 3, key=abs)]",
        NUMBERS + "r = [k * x + y for k, (x, y) in enumerate(zip(r, r[1:]))]",
        NUMBERS + "r = heapq.nlargest(3, r) + heapq.nsmallest(2, r, key=lambda x: -x)",
        NUMBERS + "a, b = r\nr = [b, a]",
        "k = 9\nr = [k for k in range(k)]\nr.append(k)",
        "h = []\nfor k in range(n):\n heapq.heappush(h, (k * 7 % 5 / 2, k))\nr = [p[1] for p in h]",
        "def g(x, y=2):\n return x * y + n\na = g(1)\nn += 10\nr = [a, g(1, y=3)]",
        "def g(k):\n return 1 if k < 2 else g(k - 1) * k % (n + 7)\nh = lambda: g(6)\nr = [h()]",
        "r = []\ndef add(x):\n r.append(x / 2)\nfor k in range(n):\n add(k)",
        "def twice(g, x):\n return g(g(x))\nr = []\nfor k in range(n):\n r.append(twice(lambda x: x * k + 1, 2))",
        "def adder(k):\n return lambda x: x + k\ng = adder(n)\nr = [g(1), g(2.5)]",
    ],
)
def test_program(body):
    check(body)


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("a = [1]\n a.append((1, 2))", "would need to hold both|cannot hold"),
        pytest.param("a = []\n a.append(a)", "do not settle|hold both", marks=pytest.mark.everywhere),
    ],
)
def test_refusal(body, problem):
    with pytest.raises(hussar.CompileError, match=problem):
        hussar.jit(define(f"def f(n):\n {body}"))(1)


def test_a_loop_over_a_list_is_vectorised():
    compiled = hussar.jit(define("def f(n):\n a = list(range(n))\n t = 0\n for x in a:\n  t ^= x\n return t"))
    assert compiled(101) == 100
    assert "i64x" in compiled.inspect_ir()
