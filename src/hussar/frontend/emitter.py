"""The IR builder as the library's emitters see it, and how values are held while IR is built.

A real number or constant is held as one IR value, a complex one as a pair, an array as an `ArrayValue`, a compound as
a tuple of what holds its items, an optional as a pair of its flag and its item, and anything static as None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from hussar.frontend.arithmetic import fits
from hussar.frontend.program import Reason
from hussar.frontend.types import Array, Compound, Constant, Number, OptionalOf, Type
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.builder import Builder
from hussar.ir.function import Block, Function, Value
from hussar.ir.ops import Op

Held = Any


class ArrayValue(NamedTuple):
    data: Value
    shape: tuple[Value, ...]
    strides: tuple[Value, ...]  # only for layout "A"
    owner: tuple[Value, ...]  # the address of the array object, unless it is a view


def known(value: Value) -> Any:
    """The number that a constant holds, or None."""
    return value.aux if value.op is ops.CONST else None


class Reasons:
    """Gives each reason of a program a readable name of its own."""

    def __init__(self) -> None:
        self.by_name: dict[str, Reason] = {}

    def name(self, reason: Reason) -> str:
        name = stem = f"{reason.kind.__name__}: {', '.join(map(str, reason.arguments))}".removesuffix(": ")
        count = 1
        while self.by_name.setdefault(name, reason) != reason:
            count += 1
            name = f"{stem} #{count}"
        return name


class Emitter(Builder):
    """`call_function(specialisation, *held)` calls a typed function, and returns what holds its result."""

    def __init__(self, function: Function, reasons: Reasons, fast: bool, call_function: Callable[..., Held]) -> None:
        super().__init__(function)
        self.reasons = reasons
        self.fast = fast or None  # the auxiliary field of the user's float arithmetic
        self.approximate = fast  # whether a maths function may err by a few units in the last place
        self.call_function = call_function

    def pure_call(self, name: str, type: ir.Type, *args: Value) -> Value:
        loose = self.approximate and name in ops.APPROXIMABLE
        return self.append(ops.APPROXIMATE if loose else ops.PURE_CALL, type, args, name)

    def unary(self, op: Op, x: Value) -> Value:
        return self.append(op, x.type, (x,))

    def binary(self, op: Op, x: Value | float, y: Value | float, aux: Any = None) -> Value:
        """An operator or a comparison. At most one operand is a plain number."""
        if not isinstance(x, Value):
            x = self.const(y.type, x)  # type: ignore[union-attr]
        elif not isinstance(y, Value):
            y = self.const(x.type, y)
        return self.append(op, ir.BOOL if op.result == "C" else x.type, (x, y), aux)  # type: ignore[arg-type]

    def select(self, condition: Value, yes: Value | float, no: Value | float) -> Value:
        return self.op(ops.SELECT, condition, yes, no)

    def checked(self, op: Op, x: Value | int, y: Value | int, reason: Reason) -> Value:
        return self.binary(op, x, y, self.reasons.name(reason))

    def require(self, condition: Value, reason: Reason, *payload: Value) -> None:
        self.check(condition, self.reasons.name(reason), *payload)

    def forbid(self, condition: Value, reason: Reason, *payload: Value) -> None:
        self.require(self.unary(ops.NOT, condition), reason, *payload)

    def always_raise(self, reason: Reason) -> None:
        """Unlike `fail`, this leaves the block open."""
        self.require(self.const(ir.BOOL, 0), reason)

    def usually(self, conditions: Sequence[Value], usual: Value, rare: Callable[[], Value]) -> Value:
        """`usual` if all conditions hold, and otherwise what `rare` emits into a cold block."""
        cold, after = Block(cold=True), Block(usual.type)
        for condition in conditions[:-1]:
            self.branch(condition, further := Block(), cold)
            self.place(further)
        self.branch(conditions[-1], after, cold, [usual])
        self.place(cold)
        self.jump(after, rare())
        return self.place(after)[0]

    def strides(self, array: ArrayValue, type: Array) -> tuple[Value, ...]:
        """In bytes, for any layout."""
        if type.layout == "A" or not type.ndim:
            return array.strides
        strides = [self.const(ir.I64, type.element.bits // 8)]
        for dimension in array.shape[:0:-1] if type.layout == "C" else array.shape[:-1]:
            strides.append(self.binary(ops.MUL, dimension, strides[-1]))
        return tuple(reversed(strides) if type.layout == "C" else strides)

    def assemble(self, type: Type, parts: Iterator[Value]) -> Held:
        """Takes the parts that the type has."""
        if isinstance(type, Number):
            return (next(parts), next(parts)) if type.kind == "complex" else next(parts)
        if isinstance(type, Constant):
            if type.number.kind == "complex":
                return self.const(type.number.ir, type.value.real), self.const(type.number.ir, type.value.imag)
            return self.const(type.number.ir, type.value if fits(type.value, type.number) else 0)
        if isinstance(type, Array):
            counts = (type.ndim, type.ndim if type.layout == "A" else 0, not type.view)
            return ArrayValue(next(parts), *[tuple([next(parts) for _ in range(count)]) for count in counts])
        if isinstance(type, Compound):
            return tuple([self.assemble(item, parts) for item in type.items])
        if isinstance(type, OptionalOf):
            return next(parts), self.assemble(type.item, parts)
        return None


def take_apart(held: Held, type: Type) -> list[Value]:
    if isinstance(type, Number):
        return [*held] if type.kind == "complex" else [held]
    if isinstance(type, Array):
        return [held.data, *held.shape, *held.strides, *held.owner]
    if isinstance(type, Compound):
        return [part for pair in zip(held, type.items, strict=True) for part in take_apart(*pair)]
    if isinstance(type, OptionalOf):
        return [held[0], *take_apart(held[1], type.item)]
    return []
