"""Holds a program against CPython when it is interpreted, and each of its loops is lifted at once."""

import ast
import contextlib
import gc
import random
import sys
import warnings
from unittest import mock

import hussar
from hussar.dynamic import world
from hussar.frontend.syntax.scopes import own_nodes
from hussar.runtime.dispatch.dynamic_form import DynamicForm
from hussar.runtime.lifting import lifted, paths
from support.execute_programs import arguments, compare_outcomes, isolated, kernel_of
from support.random_programs import random_ordinary_program


@contextlib.contextmanager
def eager(hot=300):
    """Makes every loop worth a call of typed code, and has dynamic code compiled after a few iterations."""
    free = mock.patch.object(paths, "work_to_copy", lambda value: 0)
    faults = []
    reporting = mock.patch.object(DynamicForm, "_report", lambda form, unit, error: faults.append(error))
    soon = mock.patch.object(world, "HOT", hot)
    with mock.patch.multiple(lifted, _WORK_TO_CALL=1, _WORK_TO_COMPILE=1), free, soon, reporting:
        yield
    if faults:
        raise faults[0]


_PRELUDE = """
class Observer:
    def __call__(self, log, huge):
        log.append(len(log) + huge % 7)
observe = Observer()
"""
_IN_BRANCHES = ["import os", "observe(log, huge)", "alias.append(len(log))"]
_IN_LOOPS = ["huge = huge * 1000003 + 1", "alias.append(len(log))"]


def random_interpreted_program(seed):
    """An ordinary program that native code refuses, with a callback, an alias and a big int in some of its blocks."""
    source, calls = random_ordinary_program(seed)
    tree, rng = ast.parse(source), random.Random(seed)
    (kernel,) = [node for node in tree.body if getattr(node, "name", "") == "kernel"]
    own = [node for node in own_nodes(kernel.body) if isinstance(node, ast.If | ast.For | ast.While)]
    for node in own:
        choices, share = (_IN_BRANCHES, 0.5) if isinstance(node, ast.If) else (_IN_LOOPS, 0.3)
        for block in [block for block in (node.body, node.orelse) if block and rng.random() < share]:
            block.insert(rng.randrange(len(block)), ast.parse(rng.choice(choices)).body[0])
    kernel.body.insert(-1, ast.parse("observe(log, huge)").body[0])
    kernel.body[:0] = ast.parse("import os; huge, alias = 10**12, log").body
    return _PRELUDE + ast.unparse(tree) + "\n", calls


def _references_left(function, call):
    """The reference counts of the containers in the arguments, once the call's result has gone."""
    args = arguments(call)
    containers = [each for each in args if isinstance(each, list | dict | set)]
    containers += [item for each in containers for item in each if isinstance(item, list | dict | set)]
    with isolated(), contextlib.suppress(Exception):
        function(*args)
    gc.collect(1)
    return [sys.getrefcount(each) for each in containers]


def check_interpreted_program(source, calls):
    compiled = hussar.jit(kernel_of(source, "<interpreted>"), strict=False, bigints=True)
    with eager(), warnings.catch_warnings():
        warnings.simplefilter("ignore", hussar.PerformanceWarning)
        for number, call in enumerate(calls):
            compare_outcomes(compiled, number, call, source)
        got, expected = [_references_left(function, calls[0]) for function in (compiled, compiled.py_func)]
        assert got == expected, f"references: got {got}, expected {expected}\n{source}"
