"""The instructions that bytecode is decoded into. They keep CPython's stack and variables, slot for slot."""

from __future__ import annotations

from enum import IntEnum, auto
from typing import Any

from hussar.tuples import NamedTuple


class Marker:
    """A value that no program can hold."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name


NULL = Marker("NULL")  # in an unbound variable, an empty cell, or the unused slot beside a callee
DONE = Marker("DONE")  # what an iterator gives at its end


class Op(IntEnum):
    LOAD = auto()  # pushes variable `arg`
    STORE = auto()
    SAVE = auto()  # moves variable `arg`, bound or not, to the stack while a comprehension uses its slot
    CONST = auto()
    POP = auto()
    COPY = auto()  # pushes the value at depth `arg`, counted from 1
    SWAP = auto()
    SPREAD = auto()  # replaces a tuple of `arg` items by those, the first on top
    MAKE_CELL = auto()
    LOAD_CELL = auto()
    STORE_CELL = auto()
    LOAD_GLOBAL = auto()
    STORE_GLOBAL = auto()
    METHOD = auto()  # replaces an object by the two slots of a callee, for its attribute `arg`
    APPLY = auto()  # pops `count` values, and calls `function` on the `operands`
    CALL = auto()  # pops `count` values: the two slots of a callee, and arguments of which the last have names `arg`
    CALL_STARRED = (
        auto()
    )  # pops the two slots of a callee, an iterable and, if `count` is 4, a dict. `arg` is its model or NULL
    JUMP = auto()
    BRANCH = auto()  # pops a bool, and goes to `target` if it is `arg`
    NEXT = auto()  # pushes the next item of the iterator on top, or pops that and goes to `target`
    RAISE = auto()  # pops an exception, and adds this frame to its traceback if `arg`
    RETURN = auto()
    YIELD = auto()  # replaces a value by the one that is sent. It is part of `yield from` if `arg`


class Fixed(NamedTuple):
    """An operand that is part of the instruction, and not on the stack."""

    value: Any


class Handler(NamedTuple):
    """Where an exception goes. The stack is cut to `depth`, and gets an offset if `has_offset`, then the exception."""

    target: Instruction
    depth: int
    has_offset: bool


class Speculation:
    """Something that code may assume behind a guard. `failures` counts the versions in which that guard has failed."""

    __slots__ = ("failures",)

    def __init__(self) -> None:
        self.failures = 0


class Instruction(Speculation):
    """One step, with what the interpreter has seen at it.

    `seen` counts the kinds of the values that it pops, and `results` has the kinds of what it pushes.
    """

    __slots__ = (
        "arg",
        "count",
        "entered",
        "function",
        "handler",
        "has_raised",
        "heads",
        "hits",
        "is_first",
        "keeps_result",
        "keys",
        "line",
        "live",
        "loop",
        "next",
        "offset",
        "op",
        "operands",
        "order",
        "results",
        "seen",
        "start",
        "target",
    )
    next: Instruction
    target: Instruction
    order: int  # its place in reverse postorder
    live: int  # a bit for each variable that may be read from here on

    def __init__(self, op: Op, arg: Any = None, count: int = 0) -> None:
        super().__init__()
        self.op, self.arg, self.count = op, arg, count
        self.function: Any = None
        self.operands: tuple[int | Fixed, ...] = ()
        self.keeps_result = True
        self.offset = self.start = self.line = 0  # `start` is where CPython would begin the same work
        self.is_first = False  # of the steps of its opcode
        self.handler: Handler | None = None
        self.loop: Loop | None = None  # the innermost that holds it
        self.heads: Loop | None = None
        self.hits = 0
        self.seen: dict[tuple[Any, ...], int] = {}
        self.results: dict[Any, None] = {}
        self.keys: dict[tuple[Any, ...], None] = {}  # the kinds of the items of tuples that may have been looked up
        self.entered: dict[Any, None] = {}  # the units that it has called
        self.has_raised = False

    def successors(self) -> list[Instruction]:
        """List what may run next, but for a handler."""
        if self.op in (Op.RETURN, Op.RAISE):
            return []
        if self.op is Op.JUMP:
            return [self.target]
        return [self.target, self.next] if self.op in (Op.BRANCH, Op.NEXT) else [self.next]

    def rest_of_line(self) -> list[Instruction]:
        """List this step, and those that follow it on its line without a jump."""
        steps = [self]
        while steps[-1].op not in (Op.RETURN, Op.RAISE, Op.JUMP) and steps[-1].next.line == self.line:
            steps.append(steps[-1].next)
        return steps

    def after_callee(self) -> Instruction:
        """Give the first step of a call's arguments, if this one loads the callee. The unused slot may come next."""
        step = self.next
        is_unused = step.op is Op.SWAP if self.op is Op.METHOD else step.op is Op.CONST and step.arg is NULL
        return step.next if is_unused else step

    def __repr__(self) -> str:
        return f"<{self.op.name} {getattr(self.function, '__name__', self.arg)} at line {self.line}>"


class Loop:
    """A natural loop. `stores` has a bit for each variable that is assigned in it."""

    __slots__ = ("depth", "header", "last", "parent", "stores", "yields")

    def __init__(self, header: Instruction) -> None:
        self.header = header
        self.parent: Loop | None = None
        self.depth = 1
        self.last = header.order  # the highest order in it
        self.stores = 0
        self.yields = False

    def holds(self, instruction: Instruction) -> bool:
        loop = instruction.loop
        while loop and loop is not self:
            loop = loop.parent
        return loop is self


class Undecodable(Exception):
    """The function does something that only CPython's own frames can do."""
