"""Emits a piece of a function as the task of a `parallel_for`.

The piece is emitted into a function of its own, but freely uses the values around it. Afterwards those are passed in
a context on the caller's stack, except for constants, which the task makes again. It has an arena of its own,
and no more of the caller's recursion budget than the stack of its own thread holds.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from hussar.frontend.emitting.emitter import ARENA_BYTES, Emitter
from hussar.ir import ops
from hussar.ir.function import TASK, Access, Callee, Function, Signature, Value
from hussar.ir.types import I64
from hussar.support.error_templates import ALREADY_SET
from hussar.support.symbol_names import LEVEL_BYTES
from hussar.tensor.graph import Element

_CONTEXT = Access("context")
_PIECE = Signature((I64,) * 4, (I64,), fallible=True)


class PerThread(ABC):
    """The emitter of a step that gives state of which each thread of a parallel loop has its own."""

    @abstractmethod
    def at_border(self, e: Emitter) -> None:
        """Emit what the loop's caller does before the loop, and again after it."""

    @abstractmethod
    def enter_task(self, e: Emitter) -> Value:
        """Emit what a thread does before a range of the loop, and return what `leave_task` takes. It cannot raise."""

    @abstractmethod
    def leave_task(self, e: Emitter, before: Value) -> None:
        """Emit what the thread does after that range, even if it has raised."""


def share_out(
    e: Emitter, units: Value, size: Value, piece: Callable[[Value, Value], object], states: Sequence[PerThread]
) -> None:
    """Emit a `parallel_for` over `units`. `piece(start, stop)` emits the work on one range of them."""
    name = f"{e.function.name}.task{len(e.helpers)}"
    function, task = Function(f"{name}.piece", _PIECE), Function(name, TASK)
    e.helpers += [function, task]
    context, start, stop, arena = function.blocks[0].params
    outer = e.function, e.block, e.arena, e.parallel, e.allocates
    e.move_to(function, function.blocks[0])
    e.arena, e.parallel = arena, False
    piece(start, stop)
    e.ret(1)
    captured = _capture(e, function, context)
    _emit_task(e, task, function, states)
    e.move_to(*outer[:2])
    e.arena, e.parallel, e.allocates = outer[2:]
    room = e.slot(8 * len(captured) + 8)
    for number, value in enumerate(captured):
        Element("", value.type).store(e, e.fold(ops.ADD, room, 8 * number), value, _CONTEXT)
    for state in states:
        state.at_border(e)
    succeeded = e.op(ops.PARALLEL_FOR, e.symbol(name), room, units, size)
    e.require(e.binary(ops.NE, succeeded, 0), ALREADY_SET)
    for state in states:
        state.at_border(e)


def _capture(e: Emitter, function: Function, context: Value) -> list[Value]:
    """Make the function load the outer values that it uses from the context, and return them in that order."""
    entry, own = function.blocks[0], set(function.blocks)
    twins: dict[Value, Value] = {}
    captured: list[Value] = []
    values = list(function.values())
    e.block, rest, entry.values = entry, entry.values, []

    def local(value: Value) -> Value:
        if value.block is None:
            return e.const(value.type, value.aux) if value.op is ops.CONST else e.symbol(value.aux)
        if value.block not in own and value not in twins:
            twin = Element("", value.type).load(e, e.fold(ops.ADD, context, 8 * len(captured)), _CONTEXT)
            if value is e.budget:
                twin = e.binary(ops.SMIN, twin, e.call_shared("pool.stack_levels", e.slot(8), e.symbol(LEVEL_BYTES)))
            bounded = value.op is ops.INSIDE and value.args[1].op is ops.CONST
            twins[value] = e.binary(ops.INSIDE, twin, value.args[1].aux) if bounded else twin
            captured.append(value)
        return twins.get(value, value)

    for value in values:
        value.args = tuple(map(local, value.args))
    for edge in [edge for block in function.blocks for edge in block.edges]:
        edge.args = list(map(local, edge.args))
    entry.values += rest
    return captured


def _emit_task(e: Emitter, task: Function, piece: Function, states: Sequence[PerThread]) -> None:
    """Emit the task, which runs the piece in an arena of its own, and returns 0 if that fails."""
    position, e.position = e.position, None
    e.move_to(task, task.blocks[0])
    e.op(ops.ZERO_BLOCK, arena := e.slot(ARENA_BYTES), ARENA_BYTES)
    entered = [(state, state.enter_task(e)) for state in states]
    (succeeded,) = e.call(Callee(piece.name, _PIECE._replace(fallible=False)), *task.blocks[0].params, arena)
    for state, before in reversed(entered):
        state.leave_task(e, before)
    e.when(e.binary(ops.NE, e.field(arena, 0), 0), lambda: e.call_shared("heap.close", arena))
    e.ret(succeeded)
    e.position = position
