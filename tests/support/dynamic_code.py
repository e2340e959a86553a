"""Runs a program in CPython and as dynamic code, and sees that they agree and that native code did the work."""

import array
import collections
import dataclasses
import enum
import functools
import gc
import heapq
import itertools
import logging
import random
import sys
import textwrap
import typing
import warnings
import weakref
from collections.abc import Collection

import pytest
from frontend.oracle import define

import hussar
from hussar.dynamic import layout
from support.lifting import eager

N = 600  # iterations
needs_dynamic_code = pytest.mark.skipif(not layout.IS_KNOWN, reason="this CPython has no dynamic code")
_MODULES = (
    array,
    collections,
    dataclasses,
    enum,
    functools,
    gc,
    heapq,
    itertools,
    logging,
    random,
    sys,
    typing,
    warnings,
    weakref,
)


def load(source):
    """The function `f` of the source, in a module of its own."""
    return define(textwrap.dedent(source), __name__=__name__, **{module.__name__: module for module in _MODULES})


def described(value, seen=None):
    """A value with its class and all that it holds. A mutable object that was met before is given by its number."""
    seen = {} if seen is None else seen
    name = type(value).__name__
    if isinstance(value, int | float | complex | str | bytes | type | enum.Enum | None):
        return name, repr(value)
    if not isinstance(value, tuple | frozenset):
        if id(value) in seen:
            return "again", seen[id(value)][0]
        seen[id(value)] = len(seen), value
    slots = [slot for cls in type(value).__mro__ for slot in vars(cls).get("__slots__", ()) if hasattr(value, slot)]
    fields = {**getattr(value, "__dict__", {}), **{slot: getattr(value, slot) for slot in slots}}
    is_container = isinstance(value, Collection) and not hasattr(type(value).__len__, "__code__")
    items = value.items() if isinstance(value, dict) else value if is_container else getattr(value, "args", ())
    return name, [described(item, seen) for item in (*items, *fields.items())]


def interpreted_iterations(compiled, refused=()):
    """How often the busiest loop of the program has gone round in the interpreter. It must have been compiled too."""
    forms = compiled._kernel_table().fallback.forms.values()
    units = [unit for form in forms for unit in form.costs.units if unit.scope is compiled.py_func.__globals__]
    assert any(unit.native for unit in units)
    assert {unit.code.co_name for unit in units if unit.refusal} == set(refused)
    return max(at.hits for unit in units for at in unit.instructions if at.heads)


def _first_difference(expected, got):
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple) and len(expected) == len(got):
        return next(_first_difference(*pair) for pair in zip(expected, got, strict=True) if pair[0] != pair[1])
    return f"expected {expected!s:.300}, got {got!s:.300}"


def agree(source, n=N, refused=()):
    """Compare `f(n, given)`, and `given` after it. That is what `make()` returns, if the source defines that."""
    outcomes = []
    for decorator in (lambda function: function, hussar.jit(strict=False)):
        plain = load(source)
        function, given = decorator(plain), plain.__globals__.get("make", object)()
        with eager(), warnings.catch_warnings(action="ignore", category=hussar.PerformanceWarning):
            result = function(n, given)
        outcomes.append(described((result, given)))
    assert outcomes[1] == outcomes[0], _first_difference(*outcomes)
    assert interpreted_iterations(function, refused) < n * 0.7
    return result
