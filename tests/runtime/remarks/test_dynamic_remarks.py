"""What `explain` and `PerformanceWarning` say of dynamic code."""

import datetime
import logging
import random
import warnings
from collections import deque

import numpy as np
import pytest
from frontend.oracle import define

import hussar
from hussar.dynamic import layout
from support.lifting import eager

pytestmark = pytest.mark.skipif(not layout.IS_KNOWN, reason="this CPython has no dynamic code")
HELPERS = """
def f(): pass
def stamp(n):
    return datetime.timedelta(n)
def seldom(n):
    return datetime.timedelta(n) if n % 2 else n
def double(n):
    return 2 * n
def count(n):
    for _ in range(n):
        n += 1
    return n
def peek(n):
    for _ in range(n):
        n += 1
    return len(locals())
def total(x):
    t = 0.0
    for value in x:
        t += value
    return t
"""


def told(body):
    """Runs the body, and gives the warnings by line, and the remarks by the text of their line."""
    scope = define(HELPERS.lstrip(), datetime=datetime, logging=logging, random=random).__globals__
    compiled = hussar.jit(define("def f(n, seen, x):\n " + body.replace("\n", "\n "), **scope), strict=False)
    with eager(), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            compiled(200, deque(), np.ones(9))
    assert all(each.category is hussar.PerformanceWarning for each in caught)
    report = compiled.explain().reports[0]
    remarks = {report.source[place].strip(): " | ".join(x.text for x in each) for place, each in report.remarks.items()}
    return [(each.lineno, str(each.message)) for each in caught], remarks


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("seen.append(datetime.timedelta(i))", "`datetime.timedelta()` (line 3)"),
        ("logging.getLogger('quiet').debug('%d', i)", "`logging.getLogger('quiet').debug()` (line 3)"),
        ("seen.append(stamp(i))", "`datetime.timedelta()` (line 3, in stamp())"),
        ("seen.append(datetime.date.min + datetime.timedelta.resolution * i)", "`datetime.date.min + datetime"),
        ("seen.append(datetime.time(1) if i % 2 else datetime.time(2))", "`datetime.time()`"),
    ],
)
def test_a_loop_that_always_calls_cpython_warns_once_and_names_the_call(line, named):
    (warning,), _ = told(f"for i in range(n):\n {line}")
    assert warning[0] == 2 and named in warning[1] and "out of the loop" in warning[1]


@pytest.mark.parametrize(
    "line",
    [
        "seen.append(str(i).zfill(3))",
        "seen.append(seldom(i))",
        "seen.append(stamp(count(3)))",
        "seen.append(stamp(total(x)))",
        "seen.append(random.randrange(9))",
        "stamp(i)\n for j in range(3):\n  n += j",
    ],
)
def test_a_loop_does_not_warn_of_what_is_cheap_or_rare_or_beside_other_work(line):
    assert told(f"for i in range(n):\n {line}")[0] == []


def test_each_line_is_told_with_those_of_its_callees():
    lines = ["while n:", " n -= 1", " seen.append(double(n))", " text = str(n).zfill(3)", " seldom(n)", " total(x)"]
    _, remarks = told("\n".join(lines))
    assert "makes the function dynamic code: argument `seen`" in remarks["def f(n, seen, x):"]
    assert "the loop is native" in remarks["while n:"] and "n -= 1" not in remarks
    assert remarks["def double(n):"] == "`double()` is native"
    assert "own routine for" in remarks["text = str(n).zfill(3)"] and "`str(n).zfill()`" in remarks[lines[3].strip()]
    assert "may run any code, for `datetime.timedelta()`" in remarks["return datetime.timedelta(n) if n % 2 else n"]
    assert remarks["total(x)"] == "`total()` is typed code"


def test_a_hot_function_with_a_loop_that_is_left_to_cpython_warns_once():
    caught, remarks = told("for i in range(n):\n if i % 2:\n  peek(3)")
    assert [message.partition(". ")[0] for _, message in caught] == [
        "peek() runs in CPython: it looks at its frame, with `locals`"
    ]
    assert "is left to CPython: it looks at its frame" in remarks["def peek(n):"]
    assert told("peek(3)")[0] == []


def test_the_decorated_function_warns_if_it_is_left_to_cpython_and_has_a_loop():
    assert [line for line, _ in told("for i in range(n):\n seen.append(i)\nreturn locals()")[0]] == [1]
    assert told("return locals()")[0] == []


def test_a_loop_that_calls_only_builtins_and_numpy_does_not_warn():
    assert told("for i in range(n):\n a, b = map(int, f'{i} {i}'.split())\n seen.append(x.sum())")[0] == []
