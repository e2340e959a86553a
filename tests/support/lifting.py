"""Holds a program against CPython when it is interpreted, and each of its loops is lifted at once."""

import ast
import contextlib
import random
import warnings
from unittest import mock

import hussar
from hussar.runtime.lifting import lifted, paths
from support.execute_programs import compare_outcomes, kernel_of
from support.random_programs import random_ordinary_program


@contextlib.contextmanager
def eager():
    """Makes every loop worth a call of native code."""
    free = mock.patch.object(paths, "work_to_copy", lambda value: 0)
    with mock.patch.multiple(lifted, _WORK_TO_CALL=1, _WORK_TO_COMPILE=1), free:
        yield


def random_interpreted_program(seed):
    """An ordinary program, with an `import` that native code refuses at its top and in some of its branches."""
    source, calls = random_ordinary_program(seed)
    tree, rng = ast.parse(source), random.Random(seed)
    (kernel,) = [node for node in tree.body if getattr(node, "name", "") == "kernel"]
    blocks = [block for node in ast.walk(kernel) if isinstance(node, ast.If) for block in (node.body, node.orelse)]
    for block in [kernel.body, *[block for block in blocks if block and rng.random() < 0.5]]:
        block.insert(rng.randrange(len(block)) * (block is not kernel.body), ast.parse("import os").body[0])
    return ast.unparse(tree) + "\n", calls


def check_interpreted_program(source, calls):
    compiled = hussar.jit(kernel_of(source, "<interpreted>"), strict=False)
    with eager(), warnings.catch_warnings():
        warnings.simplefilter("ignore", hussar.PerformanceWarning)
        for number, call in enumerate(calls):
            compare_outcomes(compiled, number, call, source)
