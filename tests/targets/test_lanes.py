"""The ops that move values between lanes, at every shape that a target has them for, against the interpreter."""

import random

import pytest

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Access, Function, Signature, Value
from hussar.ir.printer import format_function
from hussar.ir.types import BY_NAME, I8, I64, INTEGERS, by_letter, vector_of
from support.execute import AREA_BYTES, AREAS, Address, Trial
from support.rule_programs import random_places

MEMORY = Access("memory")


def program(op, type, target, rng):
    """Applies the op to several operands from memory, and stores its results. None if the target lacks something."""
    b = Builder(Function("f", Signature((I64,), ())))

    def at(type, offset):
        return b.op(ops.ADD, b.block.params[0], AREAS[type.lane] - AREAS[I8] + offset)

    def operand(letter):
        wanted = vector_of(INTEGERS[type.bits], type.lanes) if letter == "C" else by_letter(letter, type)
        loaded = b.load(wanted, at(wanted, 8 * rng.randrange(100)), MEMORY)
        return b.op(ops.LT, loaded, 1) if letter == "C" else loaded

    for number in range(12 if op is ops.SHUFFLE else 3):
        if op is ops.COUNT:
            result = b.op(op, operand("C"))
        elif op is ops.LOAD_IF:
            result = b.append(op, type, (at(type, 8 * number), operand("C")), MEMORY)
        else:
            places = random_places(rng, type.lanes) if op is ops.SHUFFLE else None
            result = b.append(op, type, tuple(map(operand, op.operands)), places)
        b.store(at(result.type, AREA_BYTES // 2 + 64 * number), result, MEMORY)
    b.ret()
    vectors = [value for value in b.block.values if any(each.type.lanes > 1 for each in (value, *value.args))]
    return format_function(b.finish()) if all(map(target.supports, vectors)) else None


@pytest.mark.parametrize("op", [ops.SHUFFLE, ops.JOIN, ops.COMPRESS, ops.COUNT, ops.LOAD_IF], ids=str)
def test_op_matches_the_interpreter(op, machine):
    target, rng = machine.target, random.Random(op.name)
    for type in BY_NAME.values():
        if type.lanes > 1 and type.kind != "bool" and (text := program(op, type, target, rng)):
            machine.check(Trial(text, "f", [[Address(I8)]], target.byte_order), optimised=False)
    if target.name in ("amd64", "arm64") and target.vector_bytes and op in (ops.SHUFFLE, ops.JOIN):
        type = vector_of(I8, target.vector_bytes)
        operands = tuple(Value(ops.PARAM, by_letter(letter, type)) for letter in op.operands)
        assert target.supports(Value(op, type, operands))
