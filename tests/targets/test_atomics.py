"""Atomic ops as one thread sees them, on each target. tests/numba_interface/test_intrinsics.py has threads contend."""

import pytest

from hussar.ir.interpret import Interpreter, UndefinedBehaviour
from hussar.ir.parser import parse_module
from hussar.ir.types import I32, I64
from hussar.ir.verify import VerifyError, verify_module
from support.execute import Address, Trial

PROGRAM = """
export function @f(i64, T, T) -> (T, T, T, T, T, T) {
b(p: i64, x: T, y: T):
    beside: i64 = add p, 8
    far: i64 = add p, 1000000
    prefetch far
    first: T = load p {array}
    atomic_store p, x
    fence
    old: T = atomic_add p, y
    missed: T = compare_exchange p, x, first
    seen: T = atomic_load p
    swapped: T = compare_exchange p, seen, y
    same: T = compare_exchange p, y, y
    unused: T = atomic_add beside, same
    last: T = load p {array}
    return first, old, missed, seen, swapped, last
}
"""


def test_the_meanings():
    interpreter, memory = Interpreter(parse_module(PROGRAM.replace("T", "i32"))), bytearray(16)
    at = interpreter.memory.map(memory)
    assert interpreter.run("f", at, 5, 2) == [0, 5, 7, 7, 7, 2]
    assert interpreter.run("f", at, 5, 0) == [2, 5, 5, 2, 2, 0]
    assert memoryview(memory).cast("i").tolist() == [0, 0, 2, 0]
    with pytest.raises(UndefinedBehaviour, match="not aligned"):
        interpreter.run("f", at + 1, 5, 2)
    with pytest.raises(VerifyError, match="atomic_store does not work on i8"):
        verify_module(parse_module(PROGRAM.replace("T", "i8")))


@pytest.mark.parametrize("type", [I32, I64], ids=str)
def test_the_instructions(type, machine):
    calls = [[Address(type), x, y] for x, y in ((5, 2), (5, 0), (type.highest, 1), (-1, type.lowest), (-7, 0))]
    for optimised in (False, True):
        machine.check(Trial(PROGRAM.replace("T", type.name), "f", calls, machine.target.byte_order), optimised)
