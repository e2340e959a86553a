"""Puts the arrays of one function where its plan says: in their readers' loops, in registers, the frame or a block."""

from __future__ import annotations

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held
from hussar.frontend.planning.fusion import Fate
from hussar.frontend.planning.plans import ArrayPlan
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.tensor.graph import Node, Strided, is_small, known_size
from hussar.tensor.loops import in_registers, laid_out, materialise, store_all
from hussar.tensor.order import ranks_in
from hussar.types.arrays import Array


class Placement:
    def __init__(self, e: Emitter, plan: ArrayPlan) -> None:
        self.e = e
        self.plan = plan
        self.overwritten: list[Value] = []  # the slots that may hold a result

    def settled(self, node: Node, result: Operand) -> Node:
        """Evaluate an array expression as far as the plan says."""
        assert isinstance(result.type, Array)
        e, fate, ownership = self.e, self.plan.fates[result], self.plan.ownership
        if fate is not Fate.STORED and is_small(node.shape):
            return in_registers(e, node)
        if fate is Fate.FUSED:
            return node
        confined = ownership.is_confined(result)
        likely = result.type.order.axes
        ranks = node.ranks or ranks_in(e, likely)
        if confined or not is_small(node.shape) or not ownership.can_overwrite(result):
            return materialise(e, node, ranks, likely, on_stack=confined)
        e.add_graph("an array on the stack", node)
        entry = e.function.blocks[0]
        slot = Value(ops.SLOT, I64, (), (known_size(node.shape) or 0) * node.element.size, block=entry)
        entry.values.insert(0, slot)
        self.overwritten.append(slot)
        array = laid_out(e, node.element, node.shape, slot, e.word(0), ranks)
        store_all(e, array.addresses(), node.element, in_registers(e, node))
        return array

    def moved_out(self, result: Held) -> Held:
        """Return a function's result, with any array that is in its frame copied to a block."""
        e = self.e
        if isinstance(result, tuple):
            return tuple(map(self.moved_out, result))
        if not (isinstance(result, Strided) and self.overwritten):
            return result

        def copied() -> list[Value]:
            data, owner = e.allocate(result.shape, result.element.size)
            e.op(ops.COPY_BLOCK, data, result.data, e.product([*result.shape, result.element.size]))
            return [data, owner]

        in_frame = e.any_of(e.fold(ops.EQ, result.data, slot) for slot in self.overwritten)
        data, owner = e.either(in_frame, copied, lambda: [result.data, result.owner])
        return Strided(result.element, result.shape, data, result.strides, result.layout, owner, result.writable)
