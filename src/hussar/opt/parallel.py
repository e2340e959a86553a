"""Lowers each `parallel_for` to a call: of the thread pool, or without one, of its task on the whole range."""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import TASK, Callee, Function, Signature, Value
from hussar.ir.types import I64

_POOL = Signature((I64,) * 4, (I64,))  # it takes the op's operands, and gives its result


def lower_parallel_for(function: Function, loop: Value, pool: str | None) -> None:
    """Turn the op into a call, in place. `pool` is the symbol of the routine that runs a task on several threads."""
    task, context, count, _ = loop.args
    loop.op = ops.CALL
    if pool is None:
        loop.aux, loop.args = Callee(task.aux, TASK), (context, function.const(I64, 0), count)
    else:
        loop.aux = Callee(pool, _POOL)
