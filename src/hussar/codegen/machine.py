"""Machine ops and registers, as every target has them.

Lowering turns a `Value` into a machine instruction in place: its `args` are the values that it needs in
registers, and its `aux` is an `Operation`. Constants, symbols and frame slots stay as they are and belong
to no block: they are made again wherever a register needs them.

Registers are numbered from 0, and a set of them is a bit mask. Each class has one scratch register that
is never allocated, and that any instruction or move may overwrite. A narrow integer's upper bits are
arbitrary, and a boolean is 0 or 1 in the whole register. Flags never outlive a machine op.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.ir.ops import Op
from hussar.ir.types import Type
from hussar.tuples import NamedTuple

GENERAL, FLOATING, VECTOR = range(3)  # the last two have the same registers, or none in common


class Register:
    __slots__ = ("id", "kind", "number")

    def __init__(self, id: int, number: int, kind: str) -> None:
        self.id = id  # the allocator's
        self.number = number  # the encoding's
        self.kind = kind  # the target's letter for its bank


def ids(*registers: Register) -> tuple[int, ...]:
    return tuple(register.id for register in registers)


def class_of(type: Type) -> int:
    if type.lanes > 1:
        return VECTOR
    return FLOATING if type.kind == "float" else GENERAL


def mask(*registers: int) -> int:
    return sum(1 << register for register in set(registers))


def members(registers: int) -> list[int]:
    return [register for register in range(registers.bit_length()) if registers >> register & 1]


class MachineOp(Op):
    """A machine op. `emit(asm, type, out, *operands)` writes its instructions; `out` is None if it has no result.

    The result may get the register of any operand that dies here, unless the op is `early`. `reuses` is the
    register operand that it had best replace. `fixed` gives the register that each of the first operands
    must be in, or None; the other operands avoid those, `result`, and the registers that it `clobbers`.
    """

    def __init__(
        self,
        emit: Callable[..., Any],
        *,
        reuses: int | None = None,
        early: bool = False,
        fixed: tuple[int | None, ...] = (),
        result: int | None = None,
        clobbers: int = 0,
        calls: bool = False,
        stack: int = 0,
    ) -> None:
        super().__init__(emit.__name__.strip("_<>"), "*")
        self.emit = emit
        self.reuses = reuses
        self.early = early
        self.fixed = fixed
        self.result_register = result
        self.clobbers = clobbers | (0 if result is None else 1 << result)
        self.blocked = self.clobbers | mask(*(register for register in fixed if register is not None))
        self.calls = calls
        self.stack = stack  # bytes above the stack pointer that a call's arguments take


class Mode(NamedTuple):
    """An operand with parts of its own, such as an address or a comparison.

    `emit(asm, type, *operands)` runs just before the op that has it, and returns what that op is handed.
    """

    emit: Callable[..., Any]


class Operation:
    """An op's or a mode's operands: immediates, further operations, and `REGISTER` for each next argument."""

    __slots__ = ("op", "operands", "reason", "type")

    def __init__(self, op: MachineOp | Mode, type: Type, operands: list[Any], reason: str | None = None) -> None:
        self.op = op
        self.type = type
        self.operands = operands
        self.reason = reason  # of the exit that it may take


REGISTER = object()
