"""The typed form: a function as a flat list of steps, already in SSA, whose operands have Python's types.

A definition stands before all of its uses. The arguments of an edge and the operand of a return may have
narrower types than they are going to; emission converts them.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from enum import Enum
from types import FunctionType
from typing import Any

from hussar.frontend.options import Options
from hussar.ir.ops import MAX_PAYLOAD
from hussar.support.error_templates import ErrorTemplate
from hussar.tuples import NamedTuple
from hussar.types.core import INT, PYTHON_NUMBERS, Constant, TupleOf, Type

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
    """The start of a block. `failure` is set if all that the block does is raise, and `loop` if it heads one."""

    __slots__ = ("failure", "loop", "params")

    def __init__(self, params: Sequence[Operand] = ()) -> None:
        self.params = params
        self.failure: Fail | None = None
        self.loop: Node | None = None


class Goto:
    """A step of its own, or one side of a branch. It is aimed when typing reaches its target."""

    __slots__ = ("args", "node", "target")
    target: Label

    def __init__(self, node: Node) -> None:
        self.node = node
        self.args: Sequence[Operand] = ()


class Needs(Enum):
    """How a step needs the arrays among its operands. All but the first may be any node of the tensor graph."""

    MEMORY = "as elements at an address"
    SHAPE = "for their shapes alone"
    ELEMENTS = "for their elements, which it computes if they were deferred"


class Gives(Enum):
    """Who owns the references in a step's result."""

    BORROWED = "its operands do"
    VIEW = "its operands do, and it is in memory only if its users need that"
    ITEM = "a container does. It is borrowed from that unless an item may be dropped while it is in use"
    NEW = "the result does"
    DEFERRED = "it is a node of the tensor graph, and the plan decides where that is evaluated"


class Role(Enum):
    """The combinations of needs and results that steps have.

    A step that `keeps` may hold on to an operand. One that `drops` may give up a reference that a container held.
    One that `shares` may also pass a lasting value to Python, or take one.
    """

    PLAIN = Needs.MEMORY, Gives.BORROWED
    MEASURES = Needs.SHAPE, Gives.BORROWED
    PICKS = Needs.ELEMENTS, Gives.BORROWED
    VIEWS = Needs.ELEMENTS, Gives.VIEW
    READS = Needs.ELEMENTS, Gives.NEW
    DEFERS = Needs.ELEMENTS, Gives.DEFERRED
    TAKES = Needs.ELEMENTS, Gives.ITEM
    KEEPS = Needs.MEMORY, Gives.NEW, True
    DROPS = Needs.MEMORY, Gives.NEW, True, True
    SHARES = Needs.MEMORY, Gives.NEW, True, True, True

    def __init__(
        self, needs: Needs, gives: Gives, keeps: bool = False, drops: bool = False, shares: bool = False
    ) -> None:
        self.needs = needs
        self.gives = gives
        self.keeps = keeps
        self.drops = drops
        self.shares = shares
        self.allocates = gives in (Gives.NEW, Gives.DEFERRED)


class Compute(NamedTuple):
    """A step that `emit` turns into IR. It changes no element of any array or container but as it declares."""

    node: Node
    result: Operand
    emit: Emit
    operands: Sequence[Operand]
    role: Role = Role.PLAIN
    cost: int = 0  # of one element, if it defers
    writes: Sequence[Operand] = ()  # whose elements it may change
    clobbers: bool = False  # whether it may also change memory that it cannot name, as a call of C may
    runs: Specialisation | None = None  # what it calls on other threads

    @property
    def stores(self) -> bool:
        return self.clobbers or bool(self.writes)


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
    reason: ErrorTemplate
    payload: Sequence[Operand]


class Clause(NamedTuple):
    classes: tuple[type[BaseException], ...]
    needs_object: bool
    raises: bool = True  # whether it has a `raise`, which would show the exception as its context


class Catcher(NamedTuple):
    """The `except` clauses of a `try`, and those around it in its function."""

    clauses: tuple[Clause, ...]
    outer: Catcher | None
    depth: int  # how many exceptions its function is handling where the `try` stands


DEFERRED = TupleOf((INT,) * (1 + MAX_PAYLOAD))  # an exception that is not made yet: its exit's number, and the payload


class Attempt(NamedTuple):
    """The next step is in a `try` body, or in a clause, or in both.

    The edge is taken if the step raises. Its last arguments stand for the number of the clause that catches, and for
    the deferred exception. `handled` has an object and a deferred exception for each clause around, from the inside.
    """

    node: Node
    goto: Goto | None = None
    catcher: Catcher | None = None
    handled: Sequence[Operand] = ()


class Enter(NamedTuple):
    """The steps up to the matching `Leave` were written out from a callee."""

    node: Node
    callee: Specialisation


class Leave(NamedTuple):
    node: Node


Step = Compute | Call | Label | Goto | Branch | Return | Fail | Attempt | Enter | Leave


def flattened(operands: Sequence[Operand]) -> list[Operand]:
    """Flatten tuple operands into their leaves."""
    leaves = []
    for operand in operands:
        if operand.items is None:
            leaves.append(operand)
        else:
            leaves += flattened(operand.items)
    return leaves


def edges_of(step: Step) -> Sequence[Goto]:
    if isinstance(step, Attempt):
        return (step.goto,) if step.goto else ()
    if isinstance(step, Branch):
        return step.yes, step.no
    return (step,) if isinstance(step, Goto) else ()


def operands_of(step: Step) -> Sequence[Operand]:
    """List the operands of a step that may hold an array."""
    if isinstance(step, Compute | Call):
        return step.operands
    if isinstance(step, Return):
        return [step.operand]
    return [arg for goto in edges_of(step) for arg in goto.args]


class Specialisation:
    """One function, typed for one list of argument types. A `result` of None says that it never returns."""

    def __init__(self, function: FunctionType, types: tuple[Type, ...], options: Options, library: bool) -> None:
        self.function = function
        self.types = types
        self.name = repr(types)  # which does not depend on the origins of containers
        self.options = options
        self.library = library  # Hussar's own, so left out of messages and tracebacks
        self.params = [Operand(type) for type in types]
        self.steps: list[Step] = []
        self.result: Type | None = None
        self.declared: Type | None = None  # what a signature has each result converted to
        self.low_bits: dict[int, int] = {}  # by the number of an int parameter, how many bits are used if not all
        self.has_unsigned = False  # whether `int` of an np.uint64 is unsigned, as other ints in it are


def reachable_from(start: Specialisation) -> set[Specialisation]:
    """Find the specialisations that can be reached through at least one call."""
    reached: set[Specialisation] = set()
    pending = [start]
    while pending:
        steps = pending.pop().steps
        callees = {step.callee for step in steps if isinstance(step, Call)}
        callees |= {step.runs for step in steps if isinstance(step, Compute) and step.runs}
        pending += callees - reached
        reached |= callees
    return reached
