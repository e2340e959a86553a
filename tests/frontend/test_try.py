"""`try` and `raise`, against CPython."""

import gc
import random
import textwrap
import traceback
import weakref

import numpy as np
import pytest
from frontend.oracle import agree, define, formula, grid

import hussar
from support.sampling import one_in

ALIVE = weakref.WeakSet()


class OwnError(ValueError):
    def __init__(self, *args):
        super().__init__(*args)
        ALIVE.add(self)


def risky(n):
    if n == 1:
        raise OwnError(f"bad {n}")
    if n == 2:
        raise KeyError(n)
    return 12 // n


def function(body, parameters="a, n"):
    return define(f"def f({parameters}):\n" + textwrap.indent(body, "    "), risky=risky, OwnError=OwnError)


CASES = [lambda n=n: (np.arange(40), n) for n in (-41, -1, 0, 1, 2, 3, 40)]


@pytest.mark.parametrize(
    "body",
    [
        "try:\n return int(a[n])\nexcept IndexError:\n return -1",
        "try:\n a[0] = 7\n a[n] = 12 // n\nexcept (KeyError, ArithmeticError):\n a[1] = 8\nelse:\n a[2] = risky(n)",
        "x = 0\ntry:\n x = 1\n a[n]\n x = 2\n risky(n)\n x = 3\nexcept Exception:\n x += 10\nreturn x",
        "try:\n x = risky(n)\n y = a[n]\nexcept LookupError:\n return x\nreturn x + 1",
        "try:\n risky(n)\nexcept OwnError:\n return 1\nexcept ValueError:\n return 2\nexcept:\n return 3",
        "try:\n risky(n)\nexcept (OwnError, KeyError) as e:\n if isinstance(e, KeyError):\n  raise e\n return 5",
        "try:\n risky(n)\nexcept Exception as e:\n pass\nreturn e is None",
        "try:\n a[n] = risky(n)\nexcept Exception:\n a[5] = 0\n raise\nfinally:\n a[6] = 0",
        "try:\n return risky(n)\nfinally:\n n = 3\n if a[0] == 0:\n  a[0] = 9",
        "try:\n return risky(n)\nfinally:\n if n:\n  return n",
        "try:\n try:\n  a[n]\n  risky(n)\n except KeyError:\n  return 1\nexcept (IndexError, OwnError):\n return 2",
        "try:\n raise OSError(2, 'gone')\nexcept FileNotFoundError:\n return 1",
        "try:\n assert n > 0\n return int(math.inf * (n - 1))\nexcept (AssertionError, ValueError):\n return -1",
        "last = None\nfor i in range(n):\n try:\n  risky(i)\n except Exception as e:\n  last = e\nraise last",
        "b = a + 1\ntry:\n b = b * 2\n b = b[:n] + a\n b = b - risky(n)\nexcept ValueError:\n b += 1\nreturn b",
        "b = a * 1\nfor i in range(4):\n try:\n  b = b + 1\n  b = b + risky(i)\n except:\n  b[0] = i\nreturn b",
        "b = np.zeros(2)\nfor i in range(4):\n try:\n  b = b + 1\n  b = b + 6 // i\n except:\n  b[0] = i\nreturn b",
        "b = [1]\ntry:\n b.append(risky(n))\n b.pop()\n b.pop()\n b.pop()\nexcept LookupError:\n return len(b)",
        "try:\n return {1: 2}[n] + int(('3', 'x')[n - 1])\nexcept KeyError:\n raise OwnError(str(n))",
        "try:\n return float(np.linalg.inv(np.eye(2) * n)[0, 0])\nexcept np.linalg.LinAlgError:\n return -1.0",
        "try:\n risky(n)\nexcept (OwnError, KeyError) as e:\n return str(e), f'{e!r}'",
        "x = n if n > 0 else None\ntry:\n if x is not None:\n  risky(x)\n x + 1\nexcept Exception:\n return x",
        "try:\n return f(a, n - 1) if n > 0 else risky(n)\nexcept ZeroDivisionError:\n if n < 2:\n  raise\n return n",
    ],
)
def test_against_cpython(body):
    agree(function(body), CASES)


@pytest.mark.parametrize("sign", "+-*")
def test_overflow_is_caught_exactly(sign):
    def reference(x, y):
        result = formula(f"x {sign} y")(x, y)
        return result if -(2**63) <= result < 2**63 else None

    agree(
        function(f"try:\n return x {sign} y\nexcept OverflowError:\n pass", "x, y"), grid(int, int), reference=reference
    )


def random_block(rng, depth, in_loop=False, handling=False):
    def nested(head, **changes):
        inner = random_block(rng, depth - 1, **{"in_loop": in_loop, "handling": handling, **changes})
        return f"{head}\n{textwrap.indent(inner, ' ')}"

    def statement():
        v, w, k = rng.choice("xyz"), rng.choice("xyzn"), rng.randrange(2, 5)
        choice = rng.random() if depth else 1
        if choice < 0.45:
            names = rng.sample(["IndexError", "ArithmeticError", "OwnError", "LookupError", "Exception"], k - 2)
            parts = [nested("try:"), *[nested(f"except {name}:", handling=True) for name in names]]
            parts += [nested("else:")] if names and rng.random() < 0.3 else []
            return "\n".join(parts + ([nested("finally:")] if not names or rng.random() < 0.3 else []))
        if choice < 0.7:
            return nested(f"if {w} % {k}:") if choice < 0.55 else nested(f"for i in range({k}):", in_loop=True)
        jumps = [
            f"return {v}, int(b.sum())",
            "raise OwnError",
            *["break", "continue"] * 2 * in_loop,
            *["raise"] * handling,
        ]
        return rng.choice(
            [
                f"{v} = {w} + {k}",
                f"{v} = risky({w} % 7)",
                f"{v} = {k} // ({w} % {k})",
                f"a[{w} % 6] += {v}",
                f"b = b + {w}",
                f"b = b * a[{w} % 5] % 11",
                f"if {w} % {k} == 1:\n {rng.choice(jumps)}",
                f"if {w} % {k} == 1:\n {rng.choice(jumps)}",
            ]
        )

    return "\n".join(statement() for _ in range(rng.randrange(1, 4)))


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", one_in(30, range(150)))
def test_random_programs(seed):
    block = textwrap.indent(random_block(random.Random(seed), 2), "  ")
    start = "x, y, z, b = n, n + 1, n * 2, np.arange(n + 17)\nfor j in range(3):\n try:\n"
    body = f"{start}{block}\n except (KeyError, IndexError):\n  z += 1\nreturn x + 3 * y + 7 * z, int(b.sum())"
    agree(function(body), [lambda n=n: (np.arange(4), n) for n in range(14)])


def lines_of(f, *args):
    with pytest.raises(Exception) as caught:
        f(*args)
    return [(frame.name, frame.lineno) for frame in traceback.extract_tb(caught.tb)[1:]], repr(caught.value)


@pytest.mark.parametrize("clause", ["finally:\n n = 0", "except KeyError:\n pass", "except OwnError:\n raise"])
def test_an_exception_that_passes_through_keeps_its_traceback(clause):
    f = function(f"try:\n risky(n)\n{clause}", "n")
    assert lines_of(hussar.jit(f), 1) == lines_of(f, 1)


@pytest.mark.parametrize(("cause", "shown"), [("e", "KeyError(2)"), ("OwnError(n)", "OwnError(2)"), ("None", "None")])
def test_causes(cause, shown):
    f = function(f"try:\n risky(n)\nexcept KeyError as e:\n raise RuntimeError(n + 1) from {cause}", "n")
    with pytest.raises(RuntimeError, match="3") as caught:
        hussar.jit(f)(2)
    assert repr(caught.value.__cause__) == shown


def test_a_caught_exception_can_be_returned():
    f = hussar.jit(function("try:\n risky(n)\nexcept OwnError as e:\n return e", "n"))
    assert (repr(f(1)), f(3)) == ("OwnError('bad 1')", None)


def test_catching_in_a_loop_keeps_memory_flat():
    counts = []

    class CountingError(OwnError):
        def __init__(self):
            super().__init__()
            counts.append(len(ALIVE))

    source = """
        def f(n):
            t = 0.0
            for i in range(n):
                try:
                    b = np.ones(100_000)
                    b[i] = 2
                    try:
                        raise CountingError
                    finally:
                        t += b[i]
                except CountingError as e:
                    t += isinstance(e, ValueError)
            return t
    """
    f = hussar.jit(define(source, CountingError=CountingError))
    f(1)
    gc.collect()
    resource = pytest.importorskip("resource")
    before, peak = len(ALIVE), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    assert f(1000) == 3000
    assert (max(counts[1:]), len(ALIVE)) == (before + 1, before)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < 1.5 * peak


def test_a_known_exception_is_a_plain_branch():
    f = hussar.jit(function("try:\n return a[n]\nexcept IndexError:\n return 1.0"))
    assert f(np.ones(2), 2) == 1
    assert "call" not in f.inspect_ir()
