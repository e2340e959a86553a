"""Makes the vector form of scalar instructions, as long as the target has one."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Block, Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, INTEGERS, Type, by_letter, condition_of, mask_of, vector_of
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.machine import Machine
from hussar.opt.obstacles import Obstacle, Unsuitable

ValueMap = dict[Value, Value]  # the vector that stands for each scalar
Lane = tuple[Value, int]  # a vector, and a place in it
_MOST_BYPASSED = 3  # vectors that one is rather picked from than from the results of earlier shuffles
_LEAST_CHECKED_LANES = 4  # with fewer, a flag is cheaper


class Widener:
    """Emits vector instructions, with as many lanes as fit of `widest` bits."""

    def __init__(self, b: Builder, machine: Machine, widest: int) -> None:
        self.b = b
        self.machine = machine
        self.widest = widest
        self.lanes = 8 * machine.vector_bytes // widest
        self.scalars: dict[Value, Value] = {}  # copies of the values that are the same in every lane
        self.accepted: set[object] = set()
        self._origins: dict[Value, list[Lane]] = {}  # of the lanes of each shuffled vector

    def emit(self, op: Op, type: Type, args: tuple[Value, ...], aux: Any = None) -> Value:
        value = self.b.append(op, type, args, aux)
        key = (op, type, *[arg if arg.op is ops.CONST else arg.type for arg in args])
        if key not in self.accepted and any(each.type.lanes > 1 for each in (value, *args)):
            if not self.machine.supports(value):
                raise Unsuitable(Obstacle.NO_VECTOR_INSTRUCTION, value)
            self.accepted.add(key)
        return value

    def op(self, op: Op, *args: Value, aux: Any = None) -> Value:
        return self.emit(op, by_letter(op.result, args[-1].type), args, aux)

    def leave_unless(self, mask: Value, way_out: Block) -> None:
        self.b.branch(self.emit(ops.ALL, BOOL, (mask,)), passed := Block(), way_out)
        self.b.block = passed

    def splat(self, scalar: Value, mask_bits: int = 0) -> Value:
        """Broadcast a scalar to every lane. The simplifier moves that out of the loop."""
        boolean = scalar.type is BOOL
        if scalar.type.bits * self.lanes > 8 * self.machine.vector_bytes:
            raise Unsuitable(Obstacle.WIDE_OPERAND)
        type = mask_of(mask_bits or self.widest, self.lanes) if boolean else vector_of(scalar.type, self.lanes)
        if scalar.op is ops.CONST:
            return self.b.const(type, scalar.aux)
        return self.emit(ops.SPLAT, type, (self.scalars.get(scalar, scalar),))

    def vector(self, value: Value, lanes: ValueMap, mask_bits: int = 0) -> Value:
        vector = lanes.get(value) or self.splat(value, mask_bits)
        return self.remasked(vector, mask_bits) if value.type is BOOL and mask_bits else vector

    def remasked(self, mask: Value, bits: int) -> Value:
        if mask.type.bits == bits or mask.type is BOOL:
            return mask
        return self.emit(ops.REMASK, mask_of(bits, mask.type.lanes), (mask,))

    def first_lanes(self, count: Value, bits: int) -> Value:
        """Emit the mask of the first `count` lanes. The number must fit their width."""
        narrow = count if bits == 64 else self.b.convert(ops.TRUNC, INTEGERS[bits], count)
        return self.op(ops.LT, self.emit(ops.IOTA, vector_of(narrow.type, self.lanes), ()), self.splat(narrow))

    def joined(self, parts: list[Value]) -> Value:
        """Make one vector of a scalar for each lane."""
        while len(parts) > 1:
            type = vector_of(parts[0].type.lane, 2 * parts[0].type.lanes)
            parts = [self.emit(ops.JOIN, type, pair) for pair in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    def picked(self, lanes: list[Lane]) -> Value:
        """Make a vector of lanes of others, with one shuffle for each vector after the first."""
        origins = [
            self._origins[vector][place] if vector in self._origins else (vector, place) for vector, place in lanes
        ]
        if len(dict(origins)) <= max(len(dict(lanes)), _MOST_BYPASSED):
            lanes = origins
        result, *others = dict(lanes)
        places = [place if vector is result else number for number, (vector, place) in enumerate(lanes)]
        if not others and (places == list(range(len(lanes))) or result.op in (ops.CONST, ops.SPLAT)):
            return result
        for other in others or [result]:
            taken = [
                place + len(lanes) if vector is other and others else places[n]
                for n, (vector, place) in enumerate(lanes)
            ]
            result, places = self.op(ops.SHUFFLE, result, other, aux=bytes(taken)), list(range(len(lanes)))
        self._origins[result] = lanes
        return result

    def lanewise(self, value: Value, lanes: ValueMap) -> Value:
        op = value.op
        if op is ops.APPROXIMATE:
            args = tuple([self.vector(arg, lanes) for arg in value.args])
            self.op(ops.FMA, *args[:1] * 3)  # a target that has this has all that the routines need
            return self.b.append(op, args[0].type, args, value.aux)
        if "T" not in op.operands:
            raise Unsuitable(Obstacle.NO_VECTOR_FORM, value)
        # Masks take the width of the data that they work on, or else that of the first among them.
        bits = value.type.bits if value.type is not BOOL else next(lanes[a].type.bits for a in value.args if a in lanes)
        args = tuple([self.vector(arg, lanes, bits) for arg in value.args])
        type = condition_of(args[-1].type) if value.type is BOOL else vector_of(value.type, self.lanes)
        return self.emit(op, type, args, value.aux)

    def checked(self, value: Value, lanes: ValueMap) -> Value:
        """Emit checked arithmetic, and return a mask that is true only where the result fits."""
        if 8 * self.machine.vector_bytes < _LEAST_CHECKED_LANES * value.type.bits:
            raise Unsuitable(Obstacle.NO_VECTOR_FORM, value)
        x, y = (self.vector(arg, lanes) for arg in value.args)
        result = lanes[value] = self.op(UNCHECKED[value.op], x, y)
        number = partial(self.b.const, x.type)
        if value.op is not ops.CHECKED_MUL:
            other = self.op(ops.XOR, y, result if result.op is ops.ADD else x)
            return self.op(ops.LT, number(-1), self.op(ops.AND, self.op(ops.XOR, x, result), other))
        # Factors are held to 32 bits each, or to what a constant one leaves. Larger ones go to the scalar loop.
        if y.op is ops.CONST and y.aux > -(2**63):
            factors, bits = [x], 63 - abs(y.aux).bit_length()
        else:
            factors, bits = [x, y], 31
        biased = [self.op(ops.ADD, factor, number(1 << bits)) for factor in factors]
        return self.op(ops.ULT, reduce(partial(self.op, ops.OR), biased), number(2 << bits))
