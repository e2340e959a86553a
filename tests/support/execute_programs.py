"""Runs a program of containers and strings in CPython and compiled, and compares all that the two leave behind."""

import bisect
import contextlib
import dis
import functools
import heapq
import io
import itertools
import random
import signal
import sys
import threading
import warnings
from typing import NamedTuple
from unittest import mock

import numpy as np

import hussar
from support import audit
from support.execute_python import defined
from support.worker import Refused

_MOST_STEPS = 3000  # lines that CPython runs in one call
_LONGEST = 400  # of a container or a string
_LARGEST = 2**28  # of a number, so that a product of two fits in 64 bits
_FILE = "<kernel>"
_ERROR_ARGS = "the exception's args"
_MUTABLE = list, dict, set


class Unsuitable(BaseException):
    """The program runs long, makes large values, or is not well typed. No handler of its own catches this."""


class Failure(Exception):
    """An exception class of a program's own."""


class Pair(NamedTuple):
    left: object
    right: object


class Literal(NamedTuple):
    """An argument. The texts of one call share their names, so `:=` can pass an object twice."""

    text: str


def arguments(call):
    return eval(f"[{', '.join(arg.text for arg in call)}]", {})


def kernel_of(source, file, **names):
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return defined(source, file, random=random, heapq=heapq, bisect=bisect, Failure=Failure, Pair=Pair, **names)


@contextlib.contextmanager
def isolated():
    """Seeds the random streams, and gives what is printed."""
    random.seed(1)
    np.random.seed(1)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        yield printed


def _check_size(value):
    if isinstance(value, int | float) and not abs(value) < _LARGEST:
        raise Unsuitable
    if isinstance(value, (str, *_MUTABLE)) and len(value) > _LONGEST:
        raise Unsuitable


@contextlib.contextmanager
def deadline():
    """Ends a draft that has swallowed what the tracer raised, and so is traced no more."""

    def expire(*_):
        raise Unsuitable

    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, 3, 0.01)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)


def _returns(kernel, call):
    steps = itertools.count()

    def trace(frame, event, arg):
        if frame.f_code.co_filename != kernel.__code__.co_filename:
            return None
        if next(steps) > _MOST_STEPS:
            raise Unsuitable
        if event == "exception" and issubclass(arg[0], TypeError | NameError | AttributeError | OverflowError):
            raise Unsuitable
        for value in frame.f_locals.values():
            _check_size(value)
        return trace

    args, earlier = arguments(call), sys.gettrace()
    with isolated(), mock.patch.object(sys, "unraisablehook", lambda _: None), deadline():
        sys.settrace(trace)
        try:
            kernel(*args)
        except Exception:
            return False
        finally:
            sys.settrace(earlier)
    return True


def count_returns(source, calls):
    """How many of the calls end without an exception in CPython. Raises `Unsuitable`."""
    kernel = kernel_of(source, "<draft>")
    return sum(_returns(kernel, call) for call in calls)


def _has_text(key):
    return isinstance(key, str) or (isinstance(key, tuple) and any(map(_has_text, key)))


def _described(value, numbers):
    """A value's text, with every type and order. `numbers` names the containers, so that sharing shows."""
    if type(value) not in (tuple, *_MUTABLE):
        return repr(value) if type(value) in (int, float, bool, str) else f"{type(value).__name__}({value!r})"
    name = type(value).__name__
    if isinstance(value, _MUTABLE):
        if id(value) in numbers:
            return f"{name}#{numbers[id(value)][0]}"
        numbers[id(value)] = len(numbers), value
        name += f"#{len(numbers) - 1}"
    items = [_described(item, numbers) for item in value]
    if isinstance(value, dict):
        items = [f"{key}: {_described(item, numbers)}" for key, item in zip(items, value.values(), strict=True)]
    elif isinstance(value, set) and any(map(_has_text, value)):
        items.sort()
    return f"{name}({', '.join(items)})"


def _has_own_args(error):
    """Whether the program chose the args of an exception that CPython raised, or CPython's wording did."""
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS" and code.co_filename == _FILE
    return is_raise or isinstance(error, KeyError)


def _outcome(function, call):
    """What the call did, by aspect, and its result or its exception."""
    args, numbers = arguments(call), {}
    _described(tuple(args), numbers)  # an object that was passed in keeps its number wherever it ends up
    before = {key: number for key, (number, _) in numbers.items()}
    with isolated() as printed:
        try:
            ending = function(*args)
        except hussar.CompileError as error:
            if error.problem.startswith("a fault in Hussar"):
                raise
            raise Refused(error.problem) from None
        except Exception as error:
            ending = error
        draws = random.random(), np.random.random()
    after = {}
    if isinstance(ending, Exception):
        outcome = {"the result": type(ending).__name__, _ERROR_ARGS: _described(ending.args, {})}
    else:
        outcome = {"the result": _described(ending, after)}
    outcome["the arguments"] = _described(tuple(args), after)
    outcome["the objects passed in"] = [
        (number, after[key][0] if key in after else _described(numbers[key][1], after))
        for key, number in before.items()
    ]
    return outcome | {"what was printed": printed.getvalue(), "the next draws": draws}, ending


def _leaves(value):
    return [leaf for item in value for leaf in _leaves(item)] if isinstance(value, tuple) else [value]


@functools.cache
def _idle(count):
    """A compiled function that does nothing with its arguments."""
    return hussar.jit(defined(f"def kernel({', '.join(f'a{n}' for n in range(count))}): pass", f"<idle {count}>"))


def _check_references(roots, result, call, source):
    """Beyond what the arguments need, each container or string at the top of the result may have one."""
    audit.roots.value = 0
    if len(getattr(_idle(len(call)), "signatures", ())) > 100:  # well below the limit for one function
        _idle.cache_clear()
    _idle(len(call))(*arguments(call))
    most = audit.roots.value + sum(isinstance(leaf, (str, *_MUTABLE)) for leaf in _leaves(result))
    assert roots <= most, f"references left: got {roots}, expected at most {most}\n{source}"


def compare_outcomes(compiled, number, call, source):
    """Gives the compiled call's result or exception, once it is found to do what the plain one does."""
    expected, ending = _outcome(compiled.py_func, call)
    if isinstance(ending, Exception) and not _has_own_args(ending):
        del expected[_ERROR_ARGS]
    audit.roots.value = 0
    got, ending = _outcome(compiled, call)
    for what, wanted in expected.items():
        assert got[what] == wanted, f"call {number}, {what}: got {got[what]}, expected {wanted}\n{source}"
    return ending


@audit.audited()
def check_program(source, calls):
    """`source` defines `kernel`, and each call is a list of `Literal`."""
    compiled = hussar.jit(kernel_of(source, _FILE))
    for number, call in enumerate(calls):
        ending = compare_outcomes(compiled, number, call, source)
        if not isinstance(ending, Exception):
            _check_references(audit.roots.value, ending, call, source)
