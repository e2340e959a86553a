"""Strength reduction: addresses in innermost loops become a base, an index and a constant.

The base is computed before the loop. The index is an induction variable that the target can scale for
free, or else a new one that steps by the stride in bytes, shared by all addresses with that stride.
Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Function, Value
from hussar.ir.types import I64, Type
from hussar.opt.affine import Affine, Sum, add, compute
from hussar.opt.loops import Shape, builder_in, innermost
from hussar.opt.machine import Machine

MOST_NEW_VARIABLES = 6  # each takes a register
MOST_BASES = 10


def reduce_strength(function: Function, machine: Machine) -> bool:
    for shape in innermost(function):
        _Reduction(function, shape, machine).run()
    return bool(function.loops)


class _Reduction:
    def __init__(self, function: Function, shape: Shape, machine: Machine) -> None:
        self.function = function
        self.shape = shape
        self.machine = machine
        self.affine = Affine(shape)
        self.offsets: dict[frozenset[tuple[tuple[Value, ...], int]], Value] = {}
        self.bases: dict[frozenset[tuple[tuple[Value, ...], int]], list[int]] = {}

    def run(self) -> None:
        steps: list[Value] = []
        for block in self.shape.loop.blocks:
            values, block.values = block.values, []
            b = builder_in(self.function, block)
            for value in values:
                if value.op.aux == "access":
                    value.args = (self._address(b, value, steps), *value.args[1:])
                block.values.append(value)
        latch = builder_in(self.function, self.shape.back.source)
        self.shape.back.args += [latch.op(ops.ADD, *pair) for pair in zip(self.offsets.values(), steps, strict=True)]

    def _address(self, b: Builder, access: Value, steps: list[Value]) -> Value:
        whole = self.affine.of(access.args[0])
        varying = self.affine.varying(whole) if whole else None
        if not whole or not varying:
            return access.args[0]
        type = access.type if access.op is ops.LOAD else access.args[1].type
        (term, scale), *others = varying.items()
        if not others and len(term) == 1 and self.machine.scales_index(scale, type):
            index = b.op(ops.MUL, term[0], scale)
        elif offset := self._offset(varying, steps):
            index = offset
        else:
            return access.args[0]
        fixed = add(whole, varying, -1)
        constant = fixed.pop((), 0)
        if not self.machine.offsets_index:
            fixed, constant = self._rebased(fixed, constant, type)
        # The simplifier moves the base out of the loop.
        return b.op(ops.ADD, b.op(ops.ADD, compute(b, fixed), index), constant)

    def _rebased(self, fixed: Sum, constant: int, type: Type) -> tuple[Sum, int]:
        """Moves the constant into a base of its own. Vectors, which come unrolled, share that of the first."""
        known = self.bases.setdefault(frozenset(fixed.items()), [])
        crowded = type.lanes > 1 or sum(map(len, self.bases.values())) >= MOST_BASES
        if not known or not (crowded or constant in known):
            known.append(constant)
        moved = constant if constant in known else known[0]
        return add(fixed, {(): moved}), constant - moved

    def _offset(self, varying: Sum, steps: list[Value]) -> Value | None:
        key = frozenset(varying.items())
        if key not in self.offsets and len(self.offsets) < MOST_NEW_VARIABLES:
            before = builder_in(self.function, self.shape.entry.source)
            self.offsets[key] = self.shape.header.add_param(I64)
            self.shape.entry.args.append(compute(before, self.affine.first(varying)))
            steps.append(compute(before, self.affine.stride(varying)))
        return self.offsets.get(key)
