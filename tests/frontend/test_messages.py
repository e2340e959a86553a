"""What compile errors and run-time errors say."""

import traceback

import numpy as np
import pytest
from frontend.oracle import define, formula

import hussar


def refusal(function, *args):
    with pytest.raises(hussar.CompileError) as caught:
        hussar.jit(function)(*args)
    return str(caught.value)


def test_the_whole_text():
    inner = define("def f(x):\n    é = 1\n    return é + (x << 2.5)")
    outer = formula("1 + inner(x)", "x", inner=inner)
    assert refusal(outer, 3).splitlines() == [
        "int << float is not supported",
        f'  File "{inner.__code__.co_filename}", line 3, in f',
        "    return é + (x << 2.5)",
        "                ^^^^^^^^",
        "It needs integers. Convert with int().",
        "Called from:",
        f'  File "{outer.__code__.co_filename}", line 2, in f',
        "    return 1 + inner(x)",
        "               ^^^^^^^^",
    ]


def one(x, *, k=0):
    return x


# A body for an int x, a vector a and a matrix m; what the carets mark; the problem; the way out.
REFUSED = [
    ("try:\n pass\nexcept* OSError:\n x = 1", "try:", "`except*` is not supported", "plain `except`"),
    ("raise", "raise", "must be in an `except` clause", "Name the error"),
    ("import os", "import os", "`import` inside", "top of the module"),
    ("y = yield x", "yield x", "the value of a `yield` is not supported", "a statement of its own"),
    ("global g\ng = x", "g", "`g` is not local", "Return the new value"),
    ("a.shape = x", "a.shape", "assigning or deleting an attribute", "Return the new value"),
    ("return missing", "missing", "name `missing` is not defined", "Define it before"),
    ("return NAMES[x]", "NAMES", "is a list from outside", "make it a tuple"),
    ("return a[x / 2]", "a[x / 2]", "indexing float64[::1] with float", "divide with //"),
    ("return a[x, x]", "a[x, x]", "with tuple[int, int]", "has 1 dimension."),
    ("for i in x:\n pass", "x", "over int is not supported", "Ranges, tuples, containers"),
    ("for i in range(a[0]):\n pass", "range(a[0])", "range(np.float64)", "Convert with int()"),
    ("z = zip(a, a)", "z", "an iterator cannot be kept", "in the loop that uses it"),
    ("if x:\n x = a\nreturn x", "if x:", "`x` would need to hold both float64[::1] and int", "one type on all paths"),
    ("if x:\n return 1\nreturn 1, 2", "return 1, 2", "both int and tuple[int, int]", "one type on all paths"),
    ("x, *rest = 1, 2\nreturn rest", "return rest", "a list object cannot be returned", "Return a tuple"),
    ("x, *rest = 1, 2\nreturn rest == (2,)", "rest == (2,)", "list == tuple[int]", "docs/language.md"),
    ("return (x, None) < (2, None)", "(x, None) < (2, None)", "tuple[int, None] <", "have no order"),
    ("return math.sine(x)", "math.sine", "math has no attribute `sine`", ""),
    ("return math.sin(x, x)", "math.sin(x, x)", "math.sin(int, int)", "It takes 1 argument."),
    ("return max(x)", "max(x)", "max(int) is not supported", "Ranges, tuples, containers"),
    ("return x is 1.5 * x", "x is 1.5 * x", "int is float", "Compare numbers with =="),
    ("return x(1)", "x(1)", "int cannot be called", ""),
    ("return one()", "one()", "one() is missing its argument `x`", ""),
    ("return one(1, 2)", "one(1, 2)", "takes 1 positional argument, and is given 2", ""),
    ("return one(1, j=2)", "one(1, j=2)", "the unexpected keyword `j`", ""),
    ("return f((x,), a, m)", "f((x,), a, m)", "calls itself with ever new types", "Keep its arguments' types"),
    ("while x:\n a = (a,)", "while x:", "`a` would need to hold both", "one type on all paths"),
    ("return math.ldexp(1, np.int8(x))", "math.ldexp(1, np.int8(x))", "math.ldexp(int, np.int8)", "a Python int"),
    ("return np.dtype(x)", "np.dtype(x)", "np.dtype(int)", "a type or a name"),
    ("raise x", "raise x", "int cannot be raised", 'raise ValueError("message")'),
]


@pytest.mark.parametrize(("body", "marked", "problem", "advice"), REFUSED, ids=[row[0] for row in REFUSED])
def test_refusal(body, marked, problem, advice):
    source = "import random\ndef f(x, a, m):\n " + body.replace("\n", "\n ")
    text = refusal(define(source, NAMES=[1], one=one), 1, np.ones(2), np.ones((2, 2)))
    first, _, line, carets, *rest = text.splitlines()
    assert problem in first
    assert line[carets.index("^") : len(carets)] == marked
    assert advice in "".join(rest[:1])
    assert len(rest) < 15


@pytest.mark.parametrize(
    ("argument", "problem"),
    [
        (frozenset(), "values of type frozenset"),
        (np.poly1d([1, 2]), "values of type poly1d"),
        (np.ones(1, object), "dtype object"),
        (np.ones(1, np.dtype(float).newbyteorder()), "foreign byte order"),
        (np.ma.ones(1), "MaskedArray is a subclass of ndarray"),
    ],
)
def test_unsupported_argument(argument, problem):
    assert problem in refusal(formula("x", "x"), argument)


class CustomError(Exception):
    pass


@pytest.mark.parametrize(
    ("statement", "kind", "message"),
    [
        ("m[0, x]", IndexError, "index 7 is out of bounds for axis 1 with size 5"),
        ("m[-x]", IndexError, "index -7 is out of bounds for axis 0 with size 2"),
        ("(1, 2)[x]", IndexError, "index 7 is out of range for a sequence of length 2"),
        ("m[0, 0] = x * 100", OverflowError, "Python integer 700 out of bounds for uint8"),
        ("x ** 30", OverflowError, "int does not fit in 64 bits"),
        ("x ** -x", ValueError, "an int to a negative power would be a float: convert the base with float()"),
        ("x / (x - 7)", ZeroDivisionError, "division by zero"),
        ("math.sqrt(-x)", ValueError, "math domain error"),
        ("int(x * math.nan)", ValueError, "cannot convert float NaN to integer"),
        ("a, b = m[0]", ValueError, "too many values to unpack (expected 2)"),
        ("assert x < 0, 'a {brace}'", AssertionError, "a {brace}"),
        ("raise CustomError(f'{x:03d} {x / 2!r} {m.shape} {{}} {x > 1}')", CustomError, "007 3.5 (2, 5) {} True"),
        ("raise CustomError('at', x, None, 0.5)", CustomError, "('at', 7, None, 0.5)"),
        ("raise CustomError(2**70)", CustomError, str(2**70)),
        ("raise CustomError(f'{x} {x} {x} {x} {x} {x} {x}')", CustomError, "7 7 7 7 7 7 7"),
    ],
)
def test_run_time_message(statement, kind, message):
    with pytest.raises(kind) as caught:
        hussar.jit(define(f"def f(x, m):\n {statement}", CustomError=CustomError))(7, np.zeros((2, 5), np.uint8))
    assert str(caught.value) == message


def test_a_traceback_shows_the_users_lines_and_not_the_librarys():
    function = define("def g(x):\n    return math.factorial(x)\ndef f(x):\n    return g(x) + 1")
    with pytest.raises(ValueError, match="negative") as caught:
        hussar.jit(function)(-1)
    frames = traceback.extract_tb(caught.value.__traceback__)[1:]
    assert [(frame.name, frame.lineno, frame.line) for frame in frames] == [
        ("f", 4, "return g(x) + 1"),
        ("g", 2, "return math.factorial(x)"),
    ]


@pytest.mark.parametrize(
    ("body", "x"),
    [(f"return 4 {sign} x", zero) for sign in ("/", "//", "%") for zero in (0, 0.0)]
    + [("return x ** -1.0", 0.0), ("return x ** 2", 1e200), ("return x ** x", 1e200), ("return math.pow(x, 2)", 1e200)],
)
def test_errors_of_arithmetic_have_cpythons_arguments(body, x):
    plain = define(f"def f(x): {body}")
    with pytest.raises(ArithmeticError) as expected:
        plain(x)
    with pytest.raises(ArithmeticError) as got:
        hussar.jit(plain)(x)
    assert repr(got.value) == repr(expected.value)
