"""What a program can see of an exception: its context and cause, its class's own code, and the name bound to it."""

import textwrap
import traceback

import numpy as np
import pytest
from frontend.oracle import define

import hussar

MADE = []


class CodedError(ValueError):
    def __init__(self, code=0, *, unit="m"):
        super().__init__(f"code {code} {unit}")
        MADE.append(code)
        if code < 0:
            raise TypeError("no negative codes")


def fallback(n):
    try:
        return int("x")
    except ValueError:
        raise KeyError(n)  # noqa: B904


def function(body):
    return define("def f(a, n):\n" + textwrap.indent(body, "    "), fallback=fallback, CodedError=CodedError)


def described(error):
    if not isinstance(error, BaseException):
        return error
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.name in ("f", "fallback")]
    return repr(error), lines, error.__suppress_context__, described(error.__cause__), described(error.__context__)


def seen(f, n):
    MADE.clear()
    try:
        result = f(np.arange(3), n)
    except Exception as error:
        result = error
    return described(result), list(MADE)


def seen_while_handling(f, n):
    try:
        raise NameError("outer")
    except NameError:
        return seen(f, n)


def agree(body, **options):
    plain = function(body)
    compiled = hussar.jit(plain, **options)
    for n in (-1, 0, 1, 5):
        for run in (seen, seen_while_handling):
            assert run(compiled, n) == run(plain, n)


@pytest.mark.parametrize(
    "body",
    [
        "try:\n return int(a[n])\nexcept IndexError:\n raise KeyError(n)",
        "try:\n raise ValueError(n, n / 2)\nexcept ValueError:\n return fallback(n)",
        "try:\n fallback(n)\nexcept KeyError:\n return a[n]",
        "try:\n a[n]\nfinally:\n a[n + 2]",
        "try:\n a[n]\nexcept IndexError:\n raise KeyError(n) from None",
        "try:\n a[n]\nexcept IndexError as e:\n raise KeyError from (e if n else None)",
        "try:\n a[n]\nexcept IndexError:\n raise KeyError(1) from ValueError(n)",
        "try:\n a[n]\nexcept IndexError:\n try:\n  a[n + 1]\n except IndexError:\n  a[n + 2]",
        "try:\n a[n]\nexcept IndexError:\n try:\n  a[n + 1]\n except IndexError as e:\n  return e",
        "try:\n try:\n  a[n]\n except IndexError:\n  raise KeyError(n)\nexcept KeyError:\n a[n + 1]",
        "try:\n fallback(n)\nexcept KeyError as e:\n if n:\n  raise e\n raise",
        "try:\n a[n]\nexcept IndexError as e:\n try:\n  fallback(n)\n except KeyError:\n  raise e",
        "try:\n a[n]\nexcept IndexError:\n pass\nreturn a[n + 1]",
        "try:\n try:\n  a[n]\n except IndexError:\n  return\nfinally:\n a[n + 1]",
        "try:\n a[n]\nexcept IndexError:\n return int('x' * n)",
    ],
)
def test_contexts_and_causes(body):
    agree(body)


def test_contexts_without_the_gil():
    agree("try:\n a[n]\nexcept IndexError:\n return fallback(n)", nogil=True)


@pytest.mark.parametrize(
    "body",
    [
        "try:\n raise CodedError(n)\nexcept ValueError:\n return 1",
        "try:\n raise CodedError\nexcept TypeError:\n return 1",
        "try:\n raise CodedError(n, unit='s')\nexcept ValueError as e:\n return e",
        "error = CodedError(n)\nif n > 1:\n raise error",
        "try:\n raise OSError(n + 1, f'file {n}')\nexcept FileNotFoundError:\n return 1",
        "try:\n raise UnicodeDecodeError(n)\nexcept ValueError:\n return 1",
    ],
)
def test_an_exception_is_made_where_it_is_written(body):
    agree(body)


@pytest.mark.parametrize(
    "body",
    [
        "for i in range(2):\n try:\n  a[n]\n except IndexError as e:\n  str(e)\n  break\nreturn e",
        "for i in range(2):\n if i:\n  return e\n try:\n  a[n]\n except IndexError as e:\n  str(e)\n  continue",
        "try:\n try:\n  a[n]\n except IndexError as e:\n  raise e\nexcept IndexError:\n return e",
        "try:\n a[n]\nexcept IndexError as e:\n return str(e)\nfinally:\n str(e)",
    ],
)
def test_leaving_a_clause_unbinds_its_name(body):
    agree(body)
