"""Control flow, iteration, tuples, calls and names."""

import math
import sys

import numpy as np
import pytest
from frontend.oracle import agree, define, edges, formula, grid, outcome

import hussar

SMALL = [(x, y) for x in range(-2, 6) for y in range(-2, 6)]

# Bodies of `def f(x, y)`, for two ints.
BODIES = {
    "elif": "if x < 0:\n r = 1\nelif x < y:\n r = 2\nelif y:\n return 9\nelse:\n r = 3\nreturn r",
    "match": (
        "match x + y:\n case 0 | 1:\n  r = 1\n case 2 as z if x > y:\n  match y:\n   case -1:\n    return 9\n  r = z\n"
        " case w if w < 0:\n  r = w\n case 3:\n  return -1\nreturn r"
    ),
    "map, filter": "return sum(map(lambda k: k * y, filter(None, range(x)))), max(filter(lambda k: k > y, (x, 2)))",
    "searching a tuple": "return (1, x, y).count(1), (0, 1, y).index(x), range(x, y).stop, slice(x, None).start",
    "while else": (
        "while x < 4:\n x += 1\n if x == y:\n  break\n if x % 2:\n  continue\n y -= 1\nelse:\n x = -x\nreturn x, y"
    ),
    "for else": "for i in range(x):\n if i == y:\n  break\nelse:\n i = 50\nreturn i",
    "break in an inner else": (
        "t = 0\nfor i in range(x):\n for j in range(y):\n  if j > i:\n   break\n  t += j\n else:\n"
        "  if i > 2:\n   break\n  continue\n t += 100\nreturn t"
    ),
    "loop variable afterwards": "for i in range(x, y):\n pass\nreturn i",
    "loop variable assigned": "t = 0\nfor i in range(x):\n t += i\n i += 5\n x -= 1\n t += i\nreturn t, x",
    "while true": "while True:\n x += 2\n if x > y:\n  return x",
    "swap in a loop": "a, b, c = 0, 1, 2\nfor _ in range(x):\n a, b, c = b, c, a + y\nreturn a, b, c",
    "unbound on a path": "if x > y:\n z = x\nreturn z",
    "bound by an earlier round": "t = 0\nfor i in range(x):\n if i > y:\n  t += z\n z = i\nreturn t",
    "del": "z = 1\nif x > y:\n del z\nreturn z",
    "del in a loop": "z = 1\nfor _ in range(x):\n del z\nreturn 0",
    "and or": "return x and y, x or y, x and y or 7, not (x or y), (x or 1 // y) and 3",
    "chained comparison": "return 0 < x < y < 5, x < y < 1 // x, x == y != 3",
    "conditional": "return x if x > y else y if y > 2 else 6 // x",
    "walrus": "z = 9\nif x > 0 and (z := x - y) > 1 or (y := 4) < x:\n return z, y\nreturn -z, y",
    "walrus in while": "t = 0\nwhile (x := x - 1) > y:\n t += x\nreturn t, x",
    "walrus after a read": "return x + (x := y) + x, (x, x := 2, x)",
    "walrus in a skipped assert": "assert x < 9, (y := 7)\nreturn y",
    "walrus in elif": (
        "z = 0\nif x > 3:\n pass\nelif (z := y) > 2:\n z += 1\nelif (x := z + 1) > 1:\n pass\nreturn x, z"
    ),
    "none": "best = None\nfor i in range(x):\n if best is None or i * y > best:\n  best = i * y\nreturn best",
    "none as an operand": "z = x if x > y else None\nreturn z + 1",
    "none compared": "z = x if x > 1 else None\nw = y if y > 1 else None\nreturn z == w, z != 2, not z, z in (None, 3)",
    "none or a NumPy scalar": "z = np.int8(x) if x > -9 else None\nreturn z == y, y != z",
    "none or a default": "z = x if x > 1 else None\nreturn z or y",
    "none in a tuple": "t = (x, None) if x > y else (None, y)\nreturn t, t[0] is None",
    "falls off the end": "if x > y:\n return x, y",
    "annotations": "a: int\nb: float = x\nreturn b",
    "chained assignment": "a = b, c = x, y\nreturn a, b, c",
    "nested unpacking": (
        "(a, b), *c, d = (x, y), 1, x, y\n[e, g] = c\n"
        "return a, b, (*c,), len(c), c[-1], bool(c), sum(c), 1 in c, d, e, g"
    ),
    "wrong count": "if x > y:\n a, b = x, y, 1\nreturn 0",
    "wrong count of an iterator": "if x > y:\n a, b = enumerate((x,))\nreturn 0",
    "unpacked range": "a, b = range(x, y)\nreturn a, b",
    "tuple operators": "t = (x, y) + (1,) * 2\nreturn t, t[1:], t[::-1], len(t), (*t, 4), t[-1], 2 * (x,), bool(())",
    "tuple index": "return (1, y, 3)[x]",
    "long tuple index": "return (3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3)[4 * x + y]",
    "tuple with a huge item": "return (1, 2**70, 3)[x]",
    "tuple order": "return (x, y) < (y, 2), (x, y) >= (x,), (x, (y, 1)) == (y, (x, 1)), max((x, y), (y, x))",
    "membership": "return x in (1, y), x not in [2, 3], x in range(y), x in range(5, y, -2), x in ()",
    "over tuples": "t = 0\nfor a, b in ((1, x), (y, 2)):\n t = t * 10 + a * b\nfor a in ():\n t = 0\nreturn t",
    "over a list display": "t = 0\nfor a in [x, y, 3]:\n t = t * 10 + a\nreturn t",
    "enumerate and zip": (
        "t = 0\nfor i, (a, b) in enumerate(zip(range(x), reversed((4, y, 6))), start=y):\n"
        " t = t * 7 + i * a + b\nreturn t"
    ),
    "reversed range": (
        "t = 0\nfor i in reversed(range(x)):\n t = t * 7 + i\nfor i in reversed(range(x, 9, y)):\n t += t + i\nreturn t"
    ),
    "enumerated reversed range": "t = 0\nfor i, j in enumerate(reversed(range(1, x))):\n t = t * 7 + i * j\nreturn t",
    "range as a value": "r = range(x, 9, y)\nreturn len(r), bool(r), r[1], r[-1]",
    "zip with a huge range": "t = 0\nfor i, j in zip(range(x), range(-2**63, 2**63 - 1)):\n t = j\nreturn t",
    "over a huge range": "for i, j in enumerate(range(-2**63, 2**63 - 1)):\n if i > x:\n  return j",
    "assert": "assert x != y\nassert x, 'zero'\nreturn x",
    "raise": "if x > y:\n raise KeyError\nif x == y:\n raise ArithmeticError(x) from None\nreturn x",
    "order of errors": "return 1 // x + (1, 2)[y] + (1 << x)",
    "constant branches": "if False:\n return [1]\nwhile 0:\n x = {}\nreturn x if True else {}",
    "always raises": "for i in range(x):\n raise OSError\nif y:\n return 1 // 0\nreturn 0",
    "strings": "s = 'a'\nreturn s == 'a', s != 'b', x == 'a', x != s, s in ('a', 'b'), s",
    "objects of different kinds": "return x == (x,), (x, y) != 3, (x, None) == (x, y), x is None",
}


def function_of(body, parameters="x, y", **names):
    return define(f"def f({parameters}):\n " + body.replace("\n", "\n "), **names)


@pytest.mark.parametrize("name", BODIES)
def test_body(name):
    agree(function_of(BODIES[name]), SMALL)


@pytest.mark.parametrize(
    "iterable", ["range(x, y, z)", "reversed(range(x, y, z))", "reversed(range(0, y))", "range(x, y)"]
)
def test_ranges_at_the_limits(iterable):
    body = f"n = last = 0\nfor i in {iterable}:\n n, last = n + 1, i\n if n == 3:\n  break\nreturn n, last"
    ends = [-(2**63), 1 - 2**63, -1, 0, 2, 2**62, 2**63 - 2, 2**63 - 1]
    agree(function_of(body, "x, y, z"), [(x, y, z) for x in ends for y in ends for z in ends])


def test_membership_of_a_range_at_the_limits():
    ends = [-(2**63), -3, 0, 2, 2**63 - 1]
    function = formula("w in range(x, y, z)", "w, x, y, z")
    agree(function, [(w, x, y, z) for w in edges(int) for x in ends for y in ends for z in ends])
    agree(function, [(np.uint64(w), -4, 9, 2) for w in (2, 3, 2**64 - 2)])


def test_a_loop_widens_its_variables_until_they_settle():
    body = "a = b = c = 0\nfor _ in range(x):\n a, b, c = b, c, c + y\nreturn a, b, c"
    agree(function_of(body), [(n, step) for n in range(5) for step in (1, 0.5, np.int16(3))])


def test_a_variable_keeps_its_own_type_between_joins():
    agree(function_of("x = x // 2\nx = x / 4\nx = x > y\nx = x, y\nreturn x"), SMALL)


def scaled(x, /, factor=2, *rest, offset=0.5):
    return x * factor + offset + len(rest)


@hussar.jit
def halves(x):
    return x // 2, x % 2


def apply_twice(function, x):
    return function(function(x))


def refuse(x):
    raise ValueError(x)


def is_even(n):
    return True if n == 0 else is_odd(n - 1)


def is_odd(n):
    return False if n == 0 else is_even(n - 1)


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def harmonic(n):
    return 0 if n <= 0 else harmonic(n - 1) + 1 / n


def euclid(a, b):
    if b == 0:
        return a, 1, 0
    divisor, x, y = euclid(b, a % b)
    return divisor, y, x - a // b * y


def search(n, wanted):
    if n > 0:
        return n if n == wanted else search(n - 1, wanted)
    return None


@pytest.mark.parametrize(
    "text",
    [
        "scaled(x), scaled(x, y), scaled(x, offset=y, factor=3), scaled(*(x, y), 1, 2)",
        "halves(x) + halves(x=y)",
        "apply_twice(scaled, x), apply_twice(abs, y), apply_twice(math.atan, x)",
        "x if x > y else refuse(y)",
        "is_even(abs(x)), fibonacci(x + y), harmonic(x + 3), euclid(x, y), search(x, y)",
    ],
)
def test_calls(text):
    agree(formula(text, **globals()), SMALL)


def test_the_entry_takes_keywords_and_defaults():
    compiled = hussar.jit(scaled)
    assert (compiled(1), compiled(1, factor=3), compiled(1, 2, 3, 4, offset=0)) == (2.5, 3.5, 4)


def test_runaway_recursion():
    assert outcome(hussar.jit(is_even), -1) is RecursionError
    assert outcome(hussar.jit(define("def f(x):\n return f(x)")), 0) is RecursionError


def test_globals_and_closures():
    table, narrow = ((1, 2.5), (3, 4.5)), np.float32(0.1)

    def outer(step):
        return lambda x: (table[x][1] + step, narrow * narrow, math.e, sys.maxsize, sys.float_info.epsilon)

    for step in (1, 2.5):
        agree(outer(step), [(0,), (1,), (2,)])
    agree(formula("abs(x) + LIMIT", "x", abs=scaled, LIMIT=7), grid(float))


def test_long_chains_need_no_recursion():
    agree(formula(" + ".join(["x", "y"] * 200)), SMALL)
    agree(function_of("if x == 0:\n return 0\n" + "".join(f"elif x == {n}:\n return y\n" for n in range(150))), SMALL)
