"""The `parallel_for` op: its meaning, what the verifier asks of it, and its lowering."""

import struct

import pytest

import hussar
from hussar.frontend.options import Options
from hussar.frontend.translate import translate
from hussar.ir import ops
from hussar.ir.interpret import Interpreter
from hussar.ir.parser import parse_module
from hussar.ir.printer import format_module
from hussar.ir.verify import VerifyError, verify_module
from hussar.opt.pipeline import optimise
from hussar.targets import target_named
from hussar.types.arrays import Array
from hussar.types.core import FLOAT64

SQUARES = """
export function @f(i64, i64) -> (i64) {
entry(array: i64, count: i64):
    succeeded: i64 = parallel_for @task, array, count, 1
    return succeeded
}

function @task(i64, i64, i64) -> (i64) {
entry(array: i64, start: i64, stop: i64):
    jump header(start)
header(i: i64):
    more: bool = lt i, stop
    branch more, body, done
body:
    offset: i64 = mul i, 8
    address: i64 = add array, offset
    square: i64 = mul i, i
    store address, square {array}
    following: i64 = add i, 1
    jump header(following)
done:
    return 1
}
"""


@pytest.mark.parametrize("lowered", [False, True])
def test_it_covers_the_range(lowered):
    module, array = parse_module(format_module(parse_module(SQUARES))), bytearray(40)
    if lowered:
        optimise(module, target_named("amd64:v1"))
    verify_module(module)
    assert ("parallel_for" in format_module(module)) != lowered
    interpreter = Interpreter(module)
    assert interpreter.run("f", interpreter.memory.map(array), 4) == [1]
    assert struct.unpack("=5q", array) == (0, 1, 4, 9, 0)


def test_with_a_pool_it_becomes_a_call_of_that():
    optimise(module := parse_module(SQUARES), target_named("amd64:v1"), pool="pool")
    assert "call @task, v0, v1, 1 {@pool(i64, i64, i64, i64) -> (i64)}" in format_module(module)
    assert "task" in module


@pytest.mark.parametrize(
    ("task", "problem"),
    [("count", "must name the task"), ("@outside", "a function of the module"), ("@f", "a function of the module")],
)
def test_its_task_is_verified(task, problem):
    with pytest.raises(VerifyError, match=problem):
        verify_module(parse_module(SQUARES.replace("parallel_for @task", f"parallel_for {task}")))


def test_the_front_end_emits_it_for_prange():
    def double(a):
        for i in hussar.prange(len(a)):
            a[i] *= 2

    module = translate(double, [Array(FLOAT64.dtype, 1, "C", True)], Options(parallel=True)).module
    verify_module(module)
    assert sum(value.op is ops.PARALLEL_FOR for function in module.values() for value in function.values()) == 1
