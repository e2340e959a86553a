"""Runs a lowered function by the meanings of its machine ops."""

import importlib
import math
import random
import struct

from hussar.codegen import lower
from hussar.codegen.machine import REGISTER, Operation
from hussar.codegen.model import Model
from hussar.ir import ops
from hussar.ir.domain import NUMBERS, Bits, lane_format, pack, plain
from hussar.ir.interpret import Failure, Memory, UndefinedBehaviour
from hussar.ir.types import F64, I64

_IN_LIBM = {"fma": ops.FMA, "floor": ops.FLOOR, "ceil": ops.CEIL, "trunc": ops.FTRUNC, "nearbyint": ops.NEAREST}


def meanings_of(target):
    return importlib.import_module(f"hussar.targets.{target.name}.meanings").MEANINGS


class MachineInterpreter(Model):
    """For functions that return nothing and call only the C library. `used` gathers the meanings that ran."""

    def __init__(self, target, used):
        super().__init__(NUMBERS)
        self.order, self.used = target.byte_order, used
        self.meanings = meanings_of(target)
        self.memory = Memory()
        self.rng = random.Random(0)
        self.current = None

    def arbitrary(self, bits):
        return Bits(self.rng.getrandbits(bits), bits)

    def load(self, pointer, type):
        data = self.memory.at(pointer.address.signed, type.size)
        return self._constant(type, *struct.unpack(f"{self.order}{type.lanes}{lane_format(type)}", data))

    def store(self, pointer, type, source):
        data = b"".join(pack(type, plain(term), self.order) for term in self.lanes(source, type))
        self.memory.at(pointer.address.signed, type.size)[:] = data

    def exit_unless(self, condition, *payload):
        if not condition:
            numbers = [plain(self.read(each, F64 if each.lane is F64 else I64)) for each in payload]
            raise Failure(self.current.aux.reason, numbers, None)

    def traps_unless(self, condition):
        if not condition:
            raise UndefinedBehaviour(self.current)

    def run(self, function, *args):
        known = {}

        def read(value):
            if value.op is ops.SLOT and value not in known:
                known[value] = self._constant(I64, self.memory.map(bytearray(value.aux)))
            if value.op is not ops.CONST:
                return known[value]
            return self._constant(
                value.type, *value.aux if isinstance(value.aux, bytes) else [value.aux] * value.type.lanes
            )

        block = function.blocks[0]
        given = [self._constant(param.type, arg) for param, arg in zip(block.params, args, strict=True)]
        while True:
            known.update(zip(block.params, given, strict=True))
            for value in (*block.values, block.end):
                self.current = value
                operands = self._operands(value.aux, iter(map(read, value.args)))
                if value.op is lower.CHECK:
                    self.exit_unless(*operands)
                elif value.op is lower.FAIL:
                    self.exit_unless(False, *operands)
                elif value.op.calls:
                    known[value] = self._call(value.type, *operands)
                elif value is not block.end:
                    known[value] = self._mean(value.aux, operands)
            if not block.edges:
                return
            edge = block.edges[1 if operands and not operands[0] else 0]
            block, given = edge.target, list(map(read, edge.args))

    def _constant(self, type, *numbers):
        return self.held(type, *[NUMBERS.constant(type, number) for number in numbers])

    def _call(self, type, name, fallible, *args):
        if op := _IN_LIBM.get(name.removesuffix("f")):
            return self.apply(op, type, *args)
        return self._constant(type, getattr(math, name)(*[plain(self.read(arg, type)) for arg in args]))

    def _mean(self, operation, operands):
        self.used.add(operation.op)
        return self.meanings[operation.op](self, operation.type, *operands)

    def _operands(self, operation, registers):
        return [
            next(registers)
            if operand is REGISTER
            else self._mean(operand, self._operands(operand, registers))
            if isinstance(operand, Operation)
            else operand
            for operand in operation.operands
        ]
