"""Typed form to IR: one fallible function for each specialisation that the entry can reach."""

from __future__ import annotations

from hussar.frontend import typed
from hussar.frontend.conversion import coerce, word
from hussar.frontend.emitter import ArrayValue, Emitter, Held, Reasons, take_apart
from hussar.frontend.program import Program, Reason
from hussar.frontend.typed import Operand, Specialisation
from hussar.frontend.types import MAX_DIMENSION, NONE, Constant, Type, parts
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Block, Callee, Function, Position, Signature, Value

_TOO_DEEP = Reason(RecursionError, ("maximum recursion depth exceeded",))


def emit_program(entry: Specialisation, recursive: bool) -> Program:
    """`recursive` may be true of a program whose recursive calls have all been pruned."""
    return _ProgramEmission(entry, recursive).program()


def _reachable_from(start: Specialisation) -> set[Specialisation]:
    """Through at least one call."""
    reached: set[Specialisation] = set()
    pending = [start]
    while pending:
        callees = {step.callee for step in pending.pop().steps if isinstance(step, typed.Call)}
        pending += callees - reached
        reached |= callees
    return reached


class _ProgramEmission:
    def __init__(self, entry: Specialisation, recursive: bool) -> None:
        self.entry = entry
        self.reaches = {each: _reachable_from(each) for each in _reachable_from(entry)} if recursive else {}
        self.recursive = any(each in reached for each, reached in self.reaches.items())
        self.reasons = Reasons()
        self._callees: dict[Specialisation, Callee] = {}
        self._pending: list[Specialisation] = []

    def callee(self, source: Specialisation) -> Callee:
        if source not in self._callees:
            name = source.function.__code__.co_name.strip("<>")
            # The number keeps specialisations apart from each other, and from the C library's names.
            name += f".{len(self._callees)}" if self._callees else ".entry"
            params = [part for type in source.types for part in parts(type)] + [ir.I64] * self.recursive
            self._callees[source] = Callee(name, Signature(tuple(params), parts(source.result or NONE), True))
            self._pending.append(source)
        return self._callees[source]

    def program(self) -> Program:
        name = self.callee(self.entry).name
        functions = [_FunctionEmission(self, source).function() for source in self._pending]  # grows as it goes
        module = {function.name: function for function in functions}
        return Program(module, name, self.entry.result or NONE, self.recursive, self.reasons.by_name)


class _FunctionEmission:
    def __init__(self, program: _ProgramEmission, source: Specialisation) -> None:
        self.program = program
        self.source = source
        function = Function(*program.callee(source), exported=source is program.entry)
        self.e = Emitter(function, program.reasons, source.options.fastmath, self.call)
        self.budget = function.blocks[0].params[-1:] if program.recursive else []
        self.held: dict[Operand, Held] = {}
        self.blocks: dict[typed.Label, Block] = {}
        self.node: typed.Node | None = None

    def function(self) -> Function:
        e, held = self.e, self.held
        given = iter(e.block.params)
        for param in self.source.params:
            held[param] = self.bounded(e.assemble(param.type, given))
        reached = True
        for step in self.source.steps:
            if isinstance(step, typed.Label):
                reached = self.label(step)
            elif reached:
                self.locate(step.node)
                self.step(step)
        return e.function

    def step(self, step: typed.Step) -> None:
        e = self.e
        if isinstance(step, typed.Compute):
            self.held[step.result] = step.emit(e, *map(self.read, step.operands))
        elif isinstance(step, typed.Goto):
            e.jump(self.block(step.target), *self.arguments(step))
        elif isinstance(step, typed.Branch):
            self.branch(step)
        elif isinstance(step, typed.Call):
            pairs = zip(step.operands, step.callee.types, strict=True)
            self.held[step.result] = self.call(step.callee, *[self.coerced(*pair) for pair in pairs])
        elif isinstance(step, typed.Return):
            result = self.source.result or NONE
            e.ret(*take_apart(self.coerced(step.operand, result), result))
        elif isinstance(step, typed.Fail):
            e.fail(e.reasons.name(step.reason), *self.payload(step))

    def bounded(self, held: Held) -> Held:
        """Tell the optimiser that dimensions are small enough for arithmetic on them not to overflow."""
        if isinstance(held, ArrayValue):
            return held._replace(shape=tuple([self.e.binary(ops.INSIDE, n, MAX_DIMENSION) for n in held.shape]))
        return tuple(map(self.bounded, held)) if isinstance(held, tuple) else held

    def locate(self, node: typed.Node) -> None:
        if node is not self.node and not self.source.library:
            self.node = node
            code = self.source.function.__code__
            span = (node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)
            self.e.position = Position(code.co_filename, code.co_name, *span)

    def read(self, operand: Operand) -> Held:
        if operand in self.held:
            return self.held[operand]
        if operand.items is not None:
            return tuple(map(self.read, operand.items))
        return self.e.assemble(operand.type, iter(()))

    def coerced(self, operand: Operand, type: Type) -> Held:
        return coerce(self.e, self.read(operand), operand.type, type)

    def payload(self, step: typed.Fail) -> list[Value]:
        return [word(self.e, self.read(x), type) for x, type in zip(step.payload, step.reason.payload, strict=True)]

    def block(self, label: typed.Label) -> Block:
        if label not in self.blocks:
            self.blocks[label] = Block(*[part for param in label.params for part in parts(param.type)])
        return self.blocks[label]

    def label(self, label: typed.Label) -> bool:
        """Whether any edge leads there. None does if all have become checks."""
        if label in self.blocks:
            given = iter(self.e.place(self.blocks[label]))
            for param in label.params:
                self.held[param] = self.e.assemble(param.type, given)
        return label in self.blocks

    def arguments(self, goto: typed.Goto) -> list[Value]:
        pairs = zip(goto.args, goto.target.params, strict=True)
        return [part for arg, param in pairs for part in take_apart(self.coerced(arg, param.type), param.type)]

    def branch(self, step: typed.Branch) -> None:
        e, condition = self.e, self.read(step.condition)
        for failing, other, demand in ((step.no, step.yes, e.require), (step.yes, step.no, e.forbid)):
            if failure := failing.target.failure:
                self.locate(failure.node)
                demand(condition, failure.reason, *self.payload(failure))
                self.step(other)
                return
        # A conversion may raise, so it must run on its own edge only.
        detours = {goto: Block() for goto in (step.yes, step.no) if _converts(goto)}
        (yes, yes_args), (no, no_args) = [
            (detours[goto], []) if goto in detours else (self.block(goto.target), self.arguments(goto))
            for goto in (step.yes, step.no)
        ]
        e.branch(condition, yes, no, yes_args, no_args)
        for goto, block in detours.items():
            e.place(block)
            self.step(goto)

    def call(self, callee: Specialisation, *held: Held) -> Held:
        e, budget = self.e, self.budget
        if self.source in self.program.reaches.get(callee, ()):
            e.require(e.binary(ops.LT, 0, budget[0]), _TOO_DEEP)
            budget = [e.binary(ops.SUB, budget[0], 1)]
        args = [part for pair in zip(held, callee.types, strict=True) for part in take_apart(*pair)]
        return e.assemble(callee.result or NONE, iter(e.call(self.program.callee(callee), *args, *budget)))


def _converts(goto: typed.Goto) -> bool:
    return any(
        arg.type != param.type and not (isinstance(arg.type, Constant) and abs(arg.type.value.real) < 1 << 63)
        for arg, param in zip(goto.args, goto.target.params, strict=True)
    )
