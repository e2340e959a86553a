"""Typed form to IR: one fallible function for each specialisation that the entry can reach."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from hussar.frontend import typed
from hussar.frontend.emitting.conversion import coerce, word
from hussar.frontend.emitting.emitter import Emitter, Held, Reasons, owners_in, take_apart
from hussar.frontend.emitting.objects import Objects
from hussar.frontend.model.types import NONE, Constant, Container, Type, parts
from hussar.frontend.program import Program, Reason
from hussar.frontend.typed import Operand, Role, Specialisation
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import ROUTINE, Block, Callee, Function, Position, Signature, Value

if TYPE_CHECKING:
    from hussar.frontend.emitting.catching import Kinds
    from hussar.frontend.planning.plans import Plans

_TOO_DEEP = Reason(RecursionError, ("maximum recursion depth exceeded",))


def emit_program(entry: Specialisation, recursive: bool) -> Program:
    """`recursive` may be true of a program whose recursive calls have all been pruned."""
    return _ProgramEmission(entry, recursive).program()


class _ProgramEmission:
    def __init__(self, entry: Specialisation, recursive: bool) -> None:
        self.entry = entry
        reached = typed.reachable_from(entry)
        self.reaches = {each: typed.reachable_from(each) for each in reached} if recursive else {}
        self.recursive = any(map(self.is_recursive, self.reaches))
        self.plans: Plans | None = None  # only if there is memory to count
        roles = {step.role for each in (entry, *reached) for step in each.steps if isinstance(step, typed.Compute)}
        if roles & {Role.READS, Role.DEFERS, Role.KEEPS, Role.DROPS}:
            from hussar.frontend.planning import plans

            self.plans = plans.Plans(self.is_recursive, Role.DROPS in roles)
        self.threaded = any(each.options.parallel for each in (entry, *reached))
        self.reasons = Reasons()
        self.objects = Objects()
        self._callees: dict[Specialisation, Callee] = {}
        self._pending: list[Specialisation] = []
        self._emitters: dict[str, Emitter | None] = {}  # None while it is at work
        self._sources: dict[str, Specialisation] = {}
        self._raised: dict[str, Kinds] = {}

    def is_recursive(self, source: Specialisation) -> bool:
        return source in self.reaches.get(source, ())

    def callee(self, source: Specialisation) -> Callee:
        if source not in self._callees:
            name = source.function.__code__.co_name.strip("<>")
            # The number keeps specialisations apart from each other, and from the C library's names.
            name += f".{len(self._callees)}" if self._callees else ".entry"
            params = [part for type in source.types for part in parts(type)]
            params += [ir.I64] * (self.recursive + bool(self.plans))
            self._callees[source] = Callee(name, Signature(tuple(params), parts(source.result or NONE), True))
            self._pending.append(source)
            self._sources[name] = source
        return self._callees[source]

    def _emitted(self, name: str) -> Emitter | None:
        if name not in self._emitters:
            self._emitters[name] = None
            self._emitters[name] = _FunctionEmission(self, self._sources[name]).run()
        return self._emitters[name]

    def raised_by(self, name: str) -> Kinds:
        from hussar.frontend.emitting.catching import kinds_of

        if name not in self._raised:
            self._raised[name] = None
            if name in self._sources and (e := self._emitted(name)):
                values = list(e.function.values())
                calls = [v.aux for v in values if v.op is ops.CALL and v.aux.signature.fallible]
                found = [kinds_of(self.reasons.by_name[v.aux]) for v in values if v.op.exits]
                found += [{KeyboardInterrupt}] * (len(e.function.blocks) > 1)  # in case there is a loop
                found += [self.raised_by(callee.name) for callee in calls]
                self._raised[name] = None if None in found else {kind for kinds in found for kind in kinds or ()}
        return self._raised[name]

    def program(self) -> Program:
        name = self.callee(self.entry).name
        emitters = [e for source in self._pending if (e := self._emitted(self.callee(source).name))]  # grows as it goes
        return Program(
            module={function.name: function for e in emitters for function in (e.function, *e.helpers)},
            entry=name,
            nogil=self.entry.options.nogil,
            parameters=self.entry.types,
            result=self.entry.result or NONE,
            recursive=self.recursive,
            reasons=self.reasons.by_name,
            objects=self.objects.by_symbol,
            takes_arena=bool(self.plans),
            allocates=any(e.allocates for e in emitters),
            graphs=[graph for e in emitters for graph in e.graphs],
        )


class _FunctionEmission:
    def __init__(self, program: _ProgramEmission, source: Specialisation) -> None:
        self.program = program
        self.source = source
        self.plan = program.plans.of(source) if program.plans else None
        function = Function(*program.callee(source), exported=source is program.entry)
        self.steps = self.plan.steps if self.plan else source.steps
        emitter = Emitter
        if any(isinstance(step, typed.Attempt) for step in self.steps):
            from hussar.frontend.emitting.catching import CatchingEmitter as emitter  # noqa: N813
        self.e = emitter(function, program.reasons, program.objects, source.options.fastmath, self.call)
        self.e.threaded, self.e.parallel = program.threaded, source.options.parallel
        self.e.holds_gil = not (program.threaded or program.entry.options.nogil or program.entry.library)
        hidden = list(function.blocks[0].params)
        self.e.arena = hidden.pop() if program.plans else None
        self.e.budget = hidden.pop() if program.recursive else None
        if self.plan:
            from hussar.frontend.planning.placement import Placement

            self.placement = Placement(self.e, self.plan)
        self.held: dict[Operand, Held] = {}
        self.blocks: dict[typed.Label, Block] = {}
        self.node: typed.Node | None = None
        self.frames: list[tuple[Specialisation, Position | None]] = [(source, None)]  # each with its call

    def run(self) -> Emitter:
        e, plan = self.e, self.plan
        given = iter(e.block.params)
        for param in self.source.params:
            self.held[param] = e.assemble(param.type, given, bounded=True)
        reached = True
        for number, step in enumerate(self.steps):
            dying = plan.ownership.after.get(number, ()) if plan else ()
            if isinstance(step, typed.Label):
                reached = self.label(step)
            elif isinstance(step, typed.Enter | typed.Leave):
                self.change_frame(step)
            elif reached and not isinstance(step, typed.Attempt):
                self.locate(step.node)
                if isinstance(step, typed.Return):
                    self.leave(step, dying)
                    continue
                if number and isinstance(attempt := self.steps[number - 1], typed.Attempt):
                    self.attempt(attempt, step)
                else:
                    self.step(step)
            if dying and reached and not isinstance(step, typed.Fail):
                self.count([], dying)
        return e

    def step(self, step: typed.Step) -> None:
        e = self.e
        if isinstance(step, typed.Compute):
            held = step.emit(e, *map(self.read, step.operands))
            self.held[step.result] = self.placement.settled(held, step.result) if step.role is Role.DEFERS else held
            if step.role is Role.TAKES and self.plan and step.result in self.plan.ownership.owners:
                self.count(owners_in(held, step.result.type), ())
        elif isinstance(step, typed.Goto):
            e.jump(self.block(step.target), *self.arguments(step))
        elif isinstance(step, typed.Branch):
            self.branch(step)
        elif isinstance(step, typed.Call):
            pairs = zip(step.operands, step.callee.types, strict=True)
            self.held[step.result] = self.call(step.callee, *[self.coerced(*pair) for pair in pairs])
        elif isinstance(step, typed.Fail):
            e.fail(e.reasons.name(step.reason), *self.payload(step))

    def attempt(self, attempt: typed.Attempt, step: typed.Step) -> None:
        from hussar.frontend.emitting.catching import CatchingEmitter

        def onward(clause: Value) -> None:
            self.held[attempt.goto.args[-1]] = clause
            self.step(attempt.goto)

        assert isinstance(self.e, CatchingEmitter)
        self.e.attempt(attempt.catcher, self.program.raised_by, partial(self.step, step), onward)

    def leave(self, step: typed.Return, dying: Sequence[Operand]) -> None:
        result, plans = self.source.result or NONE, self.program.plans
        held = self.coerced(step.operand, result)
        if plans and not plans.lends(self.source):
            self.count(owners_in(held, result), dying)
            held = self.placement.moved_out(held)
        else:
            self.count([], dying)
        self.e.ret(*take_apart(held, result))

    def count(self, gained: list[Value], dying: Sequence[Operand]) -> None:
        """A reference that is both gained and given up just moves."""
        lost = []
        for owner in [owner for operand in dying for owner in owners_in(self.read(operand), operand.type)]:
            gained.remove(owner) if owner in gained else lost.append(owner)
        for owner in gained:
            self.e.retain(owner)
        for owner in lost:
            self.e.release(owner)

    def change_frame(self, step: typed.Enter | typed.Leave) -> None:
        e = self.e
        if isinstance(step, typed.Enter):
            self.locate(step.node)
            self.frames.append((step.callee, e.position))
        else:
            e.position = self.frames.pop()[1]
        e.approximate = self.frames[-1][0].options.fastmath
        e.parallel = self.source.options.parallel or self.frames[-1][0].options.parallel
        e.fast, self.node = e.approximate or None, None

    def locate(self, node: typed.Node) -> None:
        source, call = self.frames[-1]
        if node is not self.node and not source.library:
            self.node = node
            code = source.function.__code__
            span = (node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)
            self.e.position = Position(code.co_filename, code.co_name, *span, call)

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
            source = self.frames[-1][0]  # a container is not whole while one of its methods runs
            self.blocks[label].unbroken = source.library and any(isinstance(t, Container) for t in source.types)
            if label.loop:
                self.locate(label.loop)
                self.blocks[label].origin = ROUTINE if source.library else self.e.position
            given = iter(self.e.place(self.blocks[label]))
            for param in label.params:
                self.held[param] = self.e.assemble(param.type, given)
        return label in self.blocks

    def arguments(self, goto: typed.Goto) -> list[Value]:
        passed = {
            param: self.coerced(arg, param.type) for arg, param in zip(goto.args, goto.target.params, strict=True)
        }
        if self.plan:
            owning = self.plan.ownership.owners
            gained = [owner for param, x in passed.items() if param in owning for owner in owners_in(x, param.type)]
            self.count(gained, self.plan.ownership.along.get(goto, ()))
        return [part for param, held in passed.items() for part in take_apart(held, param.type)]

    def has_effects(self, goto: typed.Goto) -> bool:
        """Whether the edge counts references, or converts in a way that may raise."""
        ownership = self.plan and self.plan.ownership
        if ownership and (ownership.along.get(goto) or any(x in ownership.owners for x in goto.target.params)):
            return True
        return any(
            arg.type != param.type and not (isinstance(arg.type, Constant) and abs(arg.type.value.real) < 1 << 63)
            for arg, param in zip(goto.args, goto.target.params, strict=True)
        )

    def branch(self, step: typed.Branch) -> None:
        e, condition = self.e, self.read(step.condition)
        for failing, other, demand in ((step.no, step.yes, e.require), (step.yes, step.no, e.forbid)):
            if failure := failing.target.failure:
                self.locate(failure.node)
                demand(condition, failure.reason, *self.payload(failure))
                self.step(other)
                return
        detours = {goto: Block() for goto in (step.yes, step.no) if self.has_effects(goto)}
        (yes, yes_args), (no, no_args) = [
            (detours[goto], []) if goto in detours else (self.block(goto.target), self.arguments(goto))
            for goto in (step.yes, step.no)
        ]
        e.branch(condition, yes, no, yes_args, no_args)
        for goto, block in detours.items():
            e.place(block)
            self.step(goto)

    def call(self, callee: Specialisation, *held: Held) -> Held:
        e, budget = self.e, self.e.budget
        if budget and self.source in self.program.reaches.get(callee, ()):
            e.require(e.binary(ops.LT, 0, budget), _TOO_DEEP)
            budget = e.binary(ops.SUB, budget, 1)
        args = [part for pair in zip(held, callee.types, strict=True) for part in take_apart(*pair)]
        results = e.call(self.program.callee(callee), *args, *filter(None, [budget, e.arena]))
        return e.assemble(callee.result or NONE, iter(results), bounded=True)
