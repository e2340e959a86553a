"""The typed form: a function as a flat list of steps, already in SSA, whose operands have Python's types.

A definition stands before all of its uses. The arguments of an edge and the operand of a return may have
narrower types than they are going to; emission converts them.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NamedTuple

from hussar.frontend.options import Options
from hussar.frontend.program import Reason
from hussar.frontend.types import PYTHON_NUMBERS, Constant, Type

Node = ast.expr | ast.stmt
Emit = Callable[..., Any]  # takes an Emitter and what holds each operand, and gives what holds the result


class Operand:
    """A value. One that was packed from `items` needs no step, and neither does one whose type has no parts."""

    __slots__ = ("items", "type")

    def __init__(self, type: Type, items: Sequence[Operand] | None = None) -> None:
        self.type = type
        self.items = items


def constant(value: complex) -> Operand:
    return Operand(Constant(PYTHON_NUMBERS[type(value)], value))


class Label:
    """The start of a block. `failure` is set if all that the block does is raise."""

    __slots__ = ("failure", "params")

    def __init__(self, params: Sequence[Operand] = ()) -> None:
        self.params = params
        self.failure: Fail | None = None


class Goto:
    """A step of its own, or one side of a branch. It is aimed when typing reaches its target."""

    __slots__ = ("args", "node", "target")
    target: Label

    def __init__(self, node: Node) -> None:
        self.node = node
        self.args: Sequence[Operand] = ()


class Compute(NamedTuple):
    node: Node
    result: Operand
    emit: Emit
    operands: Sequence[Operand]


class Call(NamedTuple):
    node: Node
    result: Operand
    callee: Specialisation
    operands: Sequence[Operand]


class Branch(NamedTuple):
    node: Node
    condition: Operand
    yes: Goto
    no: Goto


class Return(NamedTuple):
    node: Node
    operand: Operand


class Fail(NamedTuple):
    node: Node
    reason: Reason
    payload: Sequence[Operand]


Step = Compute | Call | Label | Goto | Branch | Return | Fail


class Specialisation:
    """One function, typed for one list of argument types. A `result` of None says that it never returns."""

    def __init__(self, function: FunctionType, types: tuple[Type, ...], options: Options, library: bool) -> None:
        self.function = function
        self.types = types
        self.options = options
        self.library = library  # Hussar's own, so left out of messages and tracebacks
        self.params = [Operand(type) for type in types]
        self.steps: list[Step] = []
        self.result: Type | None = None
