"""Strength reduction: addresses in innermost loops become a base, an index and a constant.

The base is computed before the loop. The index is an induction variable that the target can scale for
free, or else a new one that steps by the stride in bytes, shared by all addresses with that stride.
Where nothing but the loop's test then needs the old counter, the new one is tested instead.
Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Function, Value
from hussar.ir.types import I64, Type
from hussar.opt.analysis.affine import LoopAffine, Sum, compute
from hussar.opt.analysis.dependence import accessed_type
from hussar.opt.analysis.induction import LoopInfo, builder_in, innermost
from hussar.opt.machine import Machine
from hussar.opt.scalar.load_forwarding import split_offset

MOST_NEW_VARIABLES = 6  # each takes a register
MOST_BASES = 10


def reduce_strength(function: Function, machine: Machine) -> bool:
    reductions = [_Reduction(function, info, machine) for info in innermost(function)]
    for reduction in reductions:
        reduction.run()
    if counted := [reduction for reduction in reductions if reduction.steps]:
        used_after = _used_outside_their_loops(function)
        for reduction in counted:
            reduction.replace_test(used_after)
    # The vectoriser's loops are simplified here too.
    return any(each.changed or any(v.type.lanes > 1 for v in each.info.values()) for each in reductions)


def _used_outside_their_loops(function: Function) -> set[Value]:
    used: set[Value] = set()
    for block in function.blocks:
        users = [(block, value.args) for value in (*block.values, block.end)]
        for place, args in (*users, *((edge.target, edge.args) for edge in block.edges)):
            used.update([arg for arg in args if arg.op is ops.PARAM and arg.block and arg.block.loop is not place.loop])
    return used


class _Reduction:
    def __init__(self, function: Function, info: LoopInfo, machine: Machine) -> None:
        self.function = function
        self.info = info
        self.machine = machine
        self.changed = False
        self.offsets: dict[Sum, Value] = {}
        self.steps: list[Value] = []  # of the offsets
        self.strides: list[int | None] = []  # the same, where they are known
        self.bases: dict[Sum, list[int]] = {}
        self.indexed: dict[object, Value] = {}  # a base plus an index, in each block

    def run(self) -> None:
        accesses = {v for v in self.info.values() if v.op.aux == "access" and not self._is_reduced(v)}
        if not accesses:
            return
        self.affine = LoopAffine(self.info)
        for block in self.info.loop.blocks:
            values, block.values = block.values, []
            b = builder_in(self.function, block)
            for value in values:
                if value in accesses and (address := self._address(b, value)):
                    value.args, self.changed = (address, *value.args[1:]), True
                block.values.append(value)
        latch = builder_in(self.function, self.info.back.source)
        pairs = zip(self.offsets.values(), self.steps, strict=True)
        self.info.back.args += [latch.op(ops.ADD, *pair) for pair in pairs]

    def replace_test(self, used_after: set[Value]) -> None:
        """Test the offset in place of the counter.

        Every iteration that starts accesses memory at the offset and ends, so the offset cannot come full circle.
        """
        info, header, body = self.info, self.info.header, self.info.back.source
        count = info.count(info.is_outside)
        simple = len(info.loop.blocks) == 2 and len(header.values) == 1 and body.end.op is ops.JUMP
        if not (simple and count and count.step.op is ops.CONST and self.strides[0]) or count.param in used_after:
            return
        needed = {arg for param, arg in zip(header.params, info.back.args, strict=True) if param is not count.param}
        for value in reversed(body.values):
            if value.op.exits or value.op is ops.CALL:
                return
            if value.op.effect or value in needed:
                needed.update(value.args)
        offset, before = next(iter(self.offsets.values())), builder_in(self.function, info.entry.source)
        if count.param in needed or header.values[0] in needed or offset not in needed:
            return
        trip_count = before.op(ops.SELECT, count.runs(before), before.op(ops.ADD, count.back_edge_count(before), 1), 0)
        end = before.op(
            ops.ADD, info.entry.args[header.params.index(offset)], before.op(ops.MUL, trip_count, self.steps[0])
        )
        test = ops.NE if header.edges[0].target is body else ops.EQ
        header.end.args = (builder_in(self.function, header).op(test, offset, end),)

    def _is_reduced(self, access: Value) -> bool:
        """Tell whether the address has its final form already, which is quicker to see than to derive."""
        address, _ = split_offset(access.args[0])
        if address.op is not ops.ADD or not self.machine.offsets_index:
            return False
        (base, index), scale = address.args, 1
        if index.op is ops.SHL and index.args[1].op is ops.CONST:
            index, scale = index.args[0], 1 << (index.args[1].aux & 63)
        is_plain = index.op is ops.PARAM and self.info.is_outside(base) and not split_offset(base)[1]
        return is_plain and self.machine.scales_index(scale, accessed_type(access))

    def _address(self, b: Builder, access: Value) -> Value | None:
        whole = self.affine.of(access.args[0])
        varying = self.affine.varying(whole) if whole else None
        if not whole or not varying:
            return None
        type = accessed_type(access)
        (term, scale), *others = varying.items()
        is_scaled = not others and len(term) == 1 and self.machine.scales_index(scale, type)
        index = term[0] if is_scaled else self._offset(varying)
        if not index:
            return None
        constant = whole.get((), 0)
        fixed = Sum([each for each in whole.items() if each[0] and each[0] not in varying])
        if not self.machine.offsets_index:
            fixed, constant = self._rebased(fixed, constant, type)
        key = (b.block, fixed, index, scale)
        if key not in self.indexed:
            scaled = b.op(ops.MUL, index, scale) if is_scaled else index
            # The simplifier moves the base out of the loop.
            self.indexed[key] = b.op(ops.ADD, compute(b, fixed), scaled)
        return b.op(ops.ADD, self.indexed[key], constant) if constant else self.indexed[key]

    def _rebased(self, fixed: Sum, constant: int, type: Type) -> tuple[Sum, int]:
        """Move the constant into a base of its own. Vectors, which come unrolled, share that of the first."""
        known = self.bases.setdefault(fixed, [])
        crowded = type.lanes > 1 or sum(map(len, self.bases.values())) >= MOST_BASES
        if not known or not (crowded or constant in known):
            known.append(constant)
        moved = constant if constant in known else known[0]
        return fixed + moved, constant - moved

    def _offset(self, varying: Sum) -> Value | None:
        if varying not in self.offsets and len(self.offsets) < MOST_NEW_VARIABLES:
            before = builder_in(self.function, self.info.entry.source)
            stride = self.affine.stride(varying)
            self.offsets[varying] = self.info.header.add_param(I64)
            self.info.entry.args.append(compute(before, self.affine.first(varying)))
            self.steps.append(compute(before, stride))
            self.strides.append(stride.constant)
        return self.offsets.get(varying)
