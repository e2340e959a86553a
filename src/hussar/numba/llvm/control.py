"""The builder's blocks, branches and phi nodes.

A `BasicBlock` may become several blocks of the IR, as an instruction can need a loop. Its terminator is only emitted
when the code generator is done, since a phi's incoming values may come at any time. A phi is a `Variable` for each
part, which each predecessor writes at its end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.ir import ops
from hussar.ir.builder import Variable
from hussar.ir.function import Block
from hussar.numba.llvm.types import Constant, Type, Value
from hussar.numba.llvm.values import I1, Refusing, Register, assemble, held_of, ours, parts_of, take_apart
from hussar.support.error_templates import ErrorTemplate

_UNREACHABLE = ErrorTemplate(RuntimeError, ("an intrinsic reached `unreachable` or `llvm.trap`",))


class BasicBlock:
    def __init__(self, first: Block, name: str = "") -> None:
        self.first = self.last = first
        self.name = name
        self.terminator: Callable[[], None] | None = None
        self.moves: list[tuple[list[Variable], Value]] = []  # into the phis of its successors

    @property
    def is_terminated(self) -> bool:
        return self.terminator is not None


class Phi(Register):
    def __init__(self, type: Type, held: Any, variables: list[Variable]) -> None:
        super().__init__(type, held)
        self._variables = variables

    def add_incoming(self, value: Value, block: BasicBlock) -> None:
        require_type(value, self.type)
        block.moves.append((self._variables, value))


class Branch:
    def __init__(self, *targets: BasicBlock) -> None:
        self.targets = list(targets)
        self.cases: list[Any] = []

    def add_case(self, val: Any, block: BasicBlock) -> None:
        self.cases.append(val.constant if isinstance(val, Constant) else val)
        self.targets.append(block)

    def set_weights(self, weights: list[int]) -> None:
        """Ignore a hint."""


def require_type(value: Value, type: Type) -> None:
    """All pointers count as one type, as they do in LLVM."""
    given = ours(value, Value).type
    if given != type and not (given.is_pointer and type.is_pointer):
        raise TypeError(f"an operand is {given}, and should be {type}")


class Control(Refusing):
    known_as = "IRBuilder"

    def __init__(self, e: Emitter) -> None:
        self.e = e
        self.block = BasicBlock(e.block, "entry")
        self._blocks = [self.block]

    @property
    def basic_block(self) -> BasicBlock:
        return self.block

    @property
    def function(self) -> Control:
        """Stand for the function too, which is asked only for new blocks and for its module."""
        return self

    def held(self, value: Value) -> Any:
        return held_of(self.e, value)

    def assign(self, variables: list[Variable], value: Value) -> None:
        for variable, part in zip(variables, take_apart(self.e, value.type, self.held(value)), strict=True):
            self.e.write(variable, part)

    def append_basic_block(self, name: str = "") -> BasicBlock:
        self._blocks.append(BasicBlock(Block(), name))
        self.e.function.blocks.append(self._blocks[-1].first)
        return self._blocks[-1]

    def position_at_end(self, block: BasicBlock) -> None:
        self.block.last = self.e.block
        self.block, self.e.block = block, block.last

    @contextmanager
    def goto_block(self, block: BasicBlock) -> Iterator[None]:
        before = self.block
        self.position_at_end(block)
        yield
        self.position_at_end(before)

    def goto_entry_block(self) -> AbstractContextManager[None]:
        return self.goto_block(self._blocks[0])

    def terminate(self, emit: Callable[[], None]) -> None:
        if self.block.is_terminated:
            raise ValueError(f"the block {self.block.name!r} has two terminators")
        self.block.terminator = emit

    def branch(self, target: BasicBlock) -> Branch:
        self.terminate(lambda: self.e.jump(target.first))
        return Branch(target)

    def cbranch(self, cond: Value, truebr: BasicBlock, falsebr: BasicBlock) -> Branch:
        require_type(cond, I1)
        self.terminate(lambda: self.e.branch(self.held(cond), truebr.first, falsebr.first))
        return Branch(truebr, falsebr)

    def switch(self, value: Value, default: BasicBlock) -> Branch:
        def emit() -> None:
            for case, target in zip(branch.cases, branch.targets, strict=True):
                self.e.proceed_if(self.e.binary(ops.NE, self.held(value), case), target.first)
            self.e.jump(default.first)

        branch = Branch()
        self.terminate(emit)
        return branch

    def unreachable(self) -> None:
        self.terminate(lambda: self.e.fail(self.e.reasons.name(_UNREACHABLE)))

    def trap(self) -> None:
        self.e.always_raise(_UNREACHABLE)

    def phi(self, typ: Type, name: str = "", flags: object = ()) -> Phi:
        variables = list(map(Variable, parts_of(typ)))
        here, self.e.block = self.e.block, self.block.first
        held = assemble(typ, map(self.e.read, variables))
        self.e.block = here
        return Phi(typ, held, variables)

    @contextmanager
    def _arm(self, arm: BasicBlock, after: BasicBlock) -> Iterator[BasicBlock]:
        self.position_at_end(arm)
        yield after
        if not self.block.is_terminated:
            self.branch(after)

    @contextmanager
    def if_then(self, pred: Value, likely: bool | None = None) -> Iterator[BasicBlock]:
        yes, after = self.append_basic_block("if"), self.append_basic_block("endif")
        yes.first.cold = likely is False
        self.cbranch(pred, yes, after)
        with self._arm(yes, after):
            yield after
        self.position_at_end(after)

    @contextmanager
    def if_else(self, pred: Value, likely: bool | None = None) -> Iterator[tuple[Any, Any]]:
        yes, no, after = map(self.append_basic_block, ("if", "else", "endif"))
        yes.first.cold, no.first.cold = likely is False, likely is True
        self.cbranch(pred, yes, no)
        yield self._arm(yes, after), self._arm(no, after)
        self.position_at_end(after)

    def finish(self) -> None:
        """Emit the terminators, and connect the variables."""
        for block in self._blocks:
            self.position_at_end(block)
            for move in block.moves:
                self.assign(*move)
            if not block.terminator:
                self.unreachable()
            assert block.terminator
            block.terminator()
        self.e.finish()
