"""Lowers block copies and zeroing by size: a few of the widest moves that fit, or else a call of the C library."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hussar.ir import ops
from hussar.ir.function import Access, Callee, Signature, Value
from hussar.ir.types import I32, I64, INTEGERS, VOID, Type, vector_of

if TYPE_CHECKING:
    from hussar.codegen.lower import Lowering

MOST_MOVES = 8
_WIDEST_MOVE = 32  # one instruction on 64 bytes slows some CPUs' clocks
_MEMMOVE = Callee("memmove", Signature((I64, I64, I64), ()))
_MEMSET = Callee("memset", Signature((I64, I32, I64), ()))
_ANYWHERE = Access("block")


def lower_memcpy(value: Value, m: Lowering) -> Value:
    to, *sources, size = value.args
    if size.op is ops.CONST and size.aux == 0:
        return size
    unit = _widest_unit(size.aux, m.target.vector_bytes) if size.op is ops.CONST and size.aux > 0 else None
    if unit is None or size.aux > MOST_MOVES * unit.size:
        return m.make(ops.CALL, VOID, (to, *(sources or [m.const(I32, 0)]), size), _MEMMOVE if sources else _MEMSET)

    def at(base: Value, offset: int) -> tuple[Value]:
        return (m.make(ops.ADD, I64, (base, m.const(I64, offset))) if offset else base,)

    # The last move may overlap the one before. All loads come first, as the blocks may overlap too.
    offsets = [*range(0, size.aux - unit.size, unit.size), size.aux - unit.size]
    pieces = [m.make(ops.LOAD, unit, at(sources[0], n), _ANYWHERE) if sources else m.const(unit, 0) for n in offsets]
    stores = [m.make(ops.STORE, VOID, (*at(to, n), piece), _ANYWHERE) for n, piece in zip(offsets, pieces, strict=True)]
    return stores[-1]


def _widest_unit(size: int, vector_bytes: int) -> Type:
    width = min(1 << size.bit_length() - 1, max(vector_bytes, 8), _WIDEST_MOVE)
    return INTEGERS[8 * width] if width <= 8 else vector_of(I64, width // 8)
