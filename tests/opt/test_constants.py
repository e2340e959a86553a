"""Ops with a constant operand at the edge of a type or of an instruction's field, where rules have their guards."""

import pytest

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Function, Signature
from hussar.ir.printer import format_function
from hussar.ir.types import BOOL, I64
from support.execute import Address, Trial, edge_numbers
from support.op_loops import ARRAY


@pytest.mark.parametrize("op", [ops.ADD, ops.SUB, ops.MUL, ops.AND, ops.OR, ops.XOR, ops.EQ, ops.LT, ops.ULT], ids=str)
def test_every_edge_constant(op, machine):
    b = Builder(Function("f", Signature((I64, I64), ())))
    out, x = b.block.params
    for n, constant in enumerate(edge_numbers(I64)):
        result = b.op(op, x, constant)
        b.store(b.op(ops.ADD, out, 8 * n), b.convert(ops.ZEXT, I64, result) if result.type is BOOL else result, ARRAY)
    b.ret()
    calls = [[Address(I64), number] for number in (-1, 2**31, 0x123456789ABCDEF)]
    machine.check(Trial(format_function(b.finish()), "f", calls, machine.target.byte_order), optimised=False)
