"""Narrowing of optional values, and `isinstance` and `type`."""

import numbers
import textwrap

import numpy as np
import pytest
from frontend.oracle import TYPES, agree, define, formula

import hussar

CASES = [(a, b) for a in (-1.0, 0.0, 2.5) for b in (-1.0, 0.0, 4.0)]


def with_optionals(body):
    start = "def f(a, b):\n    x = a if a >= 0 else None\n    y = b if b >= 0 else None\n"
    return define(start + textwrap.indent(body, "    "))


@pytest.mark.parametrize(
    "body",  # `type` compiles only for what has been narrowed
    [
        "if x is not None:\n    return type(x)(x), x\nreturn a, x",
        "if x is None:\n    x = 7.0\nreturn type(x), x",
        "if x is None:\n    return type(x) is type(None)\nreturn type(x) is int",
        "assert x is not None\nreturn type(x), x",
        "if x is None or y is None:\n    return x, y\nreturn type(x)(y), type(y)(x)",
        "if not (x is not None and type(x)(x) > 1):\n    return x\nreturn type(x)(3)",
        "return (type(x)(x) if x is not None else b), x",
        "return x is not None and type(x)(x) > 1, x",
        "z = x or 3.0\nreturn type(z), z, x",
        "return x and y, x or y, x, y",
        "if x:\n    return type(x)(1)\nreturn x",
        "absent = x is None\nif not absent:\n    return type(x)(x)\nreturn x",
        "absent = x is None\nx = y\nif absent:\n    return x, a\nreturn x, y",
        "if (z := x) != None:\n    return type(z)(x)\nreturn z",
        "if isinstance(x, float):\n    return type(x)(x)\nreturn x",
        "if isinstance(x, (int, type(None))):\n    return x\nreturn type(x)(x)",
        "if b > 1:\n    assert x is not None\nelif x is None:\n    return 0.5\nreturn type(x)(x)",
        "if a < 9:\n    if b > 1:\n        assert x is not None\n    elif x is None:\n        return None\nreturn x",
        "(x := x)\nif b > 1:\n    b = 1.0 if x is None else x\nreturn x, b",
        "if x is None:\n    b += 1\nreturn x, b",
        "for i in 1, 2:\n  if x is None:\n    continue\n  if y is None:\n    break\n  b += x\nreturn x, y, b",
        "while x is not None:\n    b += type(x)(x)\n    x = x - 1 if x > 0 else None\nreturn x, b",
        "for i in range(3):\n    if x is None or x < i:\n        x = b + i\n    a += type(x)(x)\nreturn a, x",
    ],
)
def test_narrowing(body):
    agree(with_optionals(body), CASES)


def test_an_optional_array_is_narrowed():
    f = define("""
        def f(a, n):
            best = None
            for i in range(n):
                row = a * i
                if best is None or row.sum() > best.sum():
                    best = row
            if best is None:
                best = np.zeros(2)
            return best + 1
    """)
    agree(f, [(np.arange(40.0) * sign, n) for sign in (1, -1) for n in (0, 1, 4)])


def test_isinstance_and_type():
    classes = [
        "int",
        "float",
        "bool",
        "complex",
        "tuple",
        "str",
        "object",
        "np.ndarray",
        "np.integer",
        "np.floating",
        "np.generic",
        "np.float64",
    ]
    classes += ["numbers.Integral", "numbers.Real", "numbers.Number", "(np.uint8, (float, tuple))", "()"]
    f = formula(", ".join(f"isinstance(x, {name})" for name in classes), "x", numbers=numbers)
    scalars = [(cls(1),) for cls in [*TYPES, complex]] + [((1, 2),), (None,), ("a",), (int,)]
    agree(f, [*scalars, (np.zeros(2),)])
    agree(formula("type(x), type(x) is float, type(x) in (int, bool), issubclass(type(x), np.number)", "x"), scalars)


def test_a_branch_for_another_class_is_not_compiled():
    agree(formula("x[0] if isinstance(x, (tuple, np.ndarray)) else x << 1", "x"), [(3,), ((1.5,),), (np.ones(1),)])


@pytest.mark.parametrize("text", ["isinstance(x, np.memmap)", "type(x)", "isinstance(x, 3)"])
def test_what_the_type_does_not_tell_is_refused(text):
    with pytest.raises(hussar.CompileError, match="not supported"):
        hussar.jit(formula(text, "x"))(np.zeros(1))
