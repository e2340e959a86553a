"""Typed form to IR: one fallible function for each specialisation that the entry can reach."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from hussar.frontend import typed
from hussar.frontend.emitting.conversion import word
from hussar.frontend.emitting.emitter import Emitter, Reasons
from hussar.frontend.emitting.objects import Objects
from hussar.frontend.emitting.representation import Held, as_value, coerce, owners_in, take_apart
from hussar.frontend.messages import TOO_DEEP
from hussar.frontend.program import Program
from hussar.frontend.typed import Gives, Operand, Role, Specialisation
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import ROUTINE, Block, Callee, Function, Position, Signature, Value
from hussar.tuples import NamedTuple
from hussar.types.containers import Container
from hussar.types.core import NONE, Constant, Type
from hussar.types.lasting import Instance, any_lasts

if TYPE_CHECKING:
    from hussar.frontend.emitting.catching import CatchingEmitter, Handled, Kinds
    from hussar.frontend.emitting.ledger import Ledger
    from hussar.frontend.planning.plans import ArrayPlans


class _Variant(NamedTuple):
    """A specialisation as it is emitted. One that a `try` reaches `has_ledger`, if it may come to own memory."""

    source: Specialisation
    has_ledger: bool = False


def emit_program(entry: Specialisation, recursive: bool) -> Program:
    """Emit the entry and its callees. `recursive` may be true even if all recursive calls have been pruned."""
    return _ProgramEmission(entry, recursive).program()


class _ProgramEmission:
    def __init__(self, entry: Specialisation, recursive: bool) -> None:
        self.entry = entry
        reached = typed.reachable_from(entry)
        self.reaches = {each: typed.reachable_from(each) for each in reached} if recursive else {}
        self.recursive = any(map(self.is_recursive, self.reaches))
        self.plans: ArrayPlans | None = None  # only if there is memory to count
        computes = [step for each in (entry, *reached) for step in each.steps if isinstance(step, typed.Compute)]
        roles = {step.role for step in computes}
        self.lasting = Role.SHARES in roles or any_lasts([*entry.types, entry.result or NONE])
        self.nested = hasattr(entry.function, "is_nested")  # whether other programs call it, with their own blocks
        self.lasting |= self.nested and any(type.holds_references for type in (*entry.types, entry.result or NONE))
        drops = any(role.drops for role in roles) or (self.lasting and any(step.clobbers for step in computes))
        if drops or any(role.allocates for role in roles):
            from hussar.frontend.planning import plans

            self.plans = plans.ArrayPlans(self.is_recursive, drops, self.lasting)
        self.threaded = any(each.options.parallel for each in (entry, *reached))
        self.exported: _Variant | None = None
        self.reasons = Reasons(entry.options.strict)
        self.objects = Objects()
        self._callees: dict[_Variant, Callee] = {}
        self._pending: list[_Variant] = []
        self._emissions: dict[str, _FunctionEmission | None] = {}  # None while it is at work
        self._variants: dict[str, _Variant] = {}
        self._raised: dict[str, Kinds] = {}
        self._owning: dict[Specialisation, bool] = {}
        self._ledger_words: dict[str, int] = {}

    def is_recursive(self, source: Specialisation) -> bool:
        return source in self.reaches.get(source, ())

    def may_own(self, source: Specialisation) -> bool:
        """Whether it, or a function that it calls, may hold a reference of its own."""
        if source not in self._owning:
            reached = (source, *typed.reachable_from(source))
            self._owning[source] = any(_may_give_owner(step) for each in reached for step in each.steps)
        return self._owning[source]

    def callee(self, variant: _Variant) -> Callee:
        if variant not in self._callees:
            source = variant.source
            name = source.function.__code__.co_name.strip("<>")
            # The number keeps specialisations apart from each other, and from the C library's names.
            name += f".{len(self._callees)}" if self._callees else ".entry"
            params = [part for type in source.types for part in type.parts]
            hidden = (self.recursive, self.plans, variant.has_ledger)  # the recursion budget, the arena, the ledger
            params += [ir.I64 for wanted in hidden if wanted]
            self._callees[variant] = Callee(name, Signature(tuple(params), (source.result or NONE).parts, True))
            self._pending.append(variant)
            self._variants[name] = variant
        return self._callees[variant]

    def _emitted(self, name: str) -> _FunctionEmission | None:
        if name not in self._emissions:
            self._emissions[name] = None
            emission = _FunctionEmission(self, self._variants[name])
            emission.run()
            self._emissions[name] = emission
        return self._emissions[name]

    def _ledger_needed_by(self, name: str) -> int:
        if name not in self._ledger_words:
            emission = self._emissions[name]
            assert emission and emission.ledger
            self._ledger_words[name] = emission.ledger.needed(self._ledger_needed_by)
        return self._ledger_words[name]

    def raised_by(self, name: str) -> Kinds:
        from hussar.frontend.emitting.catching import kinds_of

        if name not in self._raised:
            self._raised[name] = None
            if name in self._variants and (emission := self._emitted(name)):
                e = emission.e
                values = list(e.function.values())
                calls = [v.aux for v in values if v.op is ops.CALL and v.aux.signature.fallible]
                found = [kinds_of(self.reasons.by_name[v.aux]) for v in values if v.op.exits]
                if len(e.function.blocks) > 1:  # in case there is a loop
                    found.append({KeyboardInterrupt})
                found += [self.raised_by(callee.name) for callee in calls]
                self._raised[name] = None if None in found else {kind for kinds in found for kind in kinds or ()}
        return self._raised[name]

    def program(self) -> Program:
        is_wrapped = self.lasting and self.plans
        first = _Variant(self.entry, bool(is_wrapped) and self.may_own(self.entry))
        entry, self.exported = self.callee(first), None if is_wrapped else first
        names = (self.callee(variant).name for variant in self._pending)  # which grows as it goes
        emissions = [emission for each in names if (emission := self._emitted(each))]
        for emission in emissions:
            if emission.ledger:
                emission.ledger.make_own(self._ledger_needed_by)
        emitters = [emission.e for emission in emissions]
        if self.plans and is_wrapped:
            from hussar.frontend.emitting.lasting import outermost

            owned = 0 if self.plans.lends(self.entry) else (self.entry.result or NONE).owner_mask
            words = self._ledger_needed_by if first.has_ledger else None
            emitters.insert(0, outermost(entry, words, None if self.nested else owned, self.reasons, self.objects))
        for emission in emissions:
            vars(emission).clear()  # its cycles of references would leave the typed form to the cycle collector
        return Program(
            module={function.name: function for e in emitters for function in (e.function, *e.helpers)},
            entry=emitters[0].function.name,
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


def _may_give_owner(step: typed.Step) -> bool:
    if isinstance(step, typed.Call):
        return step.result.type.holds_references
    return isinstance(step, typed.Compute) and step.role.gives not in (Gives.BORROWED, Gives.VIEW)


class _FunctionEmission:
    def __init__(self, program: _ProgramEmission, variant: _Variant) -> None:
        self.program = program
        self.source = source = variant.source
        self.plan = program.plans.of(source) if program.plans else None
        function = Function(*program.callee(variant), exported=variant == program.exported)
        self.steps = self.plan.steps if self.plan else source.steps
        setting = function, program.reasons, program.objects, source.options.fastmath, self.call
        self.catching: CatchingEmitter | None = None
        recurses_with_ledger = variant.has_ledger and program.is_recursive(source)
        if recurses_with_ledger or any(isinstance(step, typed.Attempt) for step in self.steps):
            from hussar.frontend.emitting import catching

            self.catching = catching.CatchingEmitter(*setting)
            self.catching.raised_by = program.raised_by
        self.e = self.catching or Emitter(*setting)
        self.e.threaded, self.e.parallel = program.threaded or program.lasting, source.options.parallel
        self.e.lasting = program.lasting
        self.e.holds_gil = not (program.threaded or program.entry.options.nogil or program.entry.library)
        hidden = list(function.blocks[0].params)
        self.ledger: Ledger | None = None
        if variant.has_ledger or self.catching:
            from hussar.frontend.emitting import ledger

            self.ledger = ledger.Ledger(self.e, hidden.pop() if variant.has_ledger else None)
        self.owned = self.ledger if variant.has_ledger else None  # where this function writes what it owns
        self.e.arena = hidden.pop() if program.plans else None
        self.e.budget = hidden.pop() if program.recursive else None
        if self.plan:
            from hussar.frontend.planning.placement import Placement

            self.placement = Placement(self.e, self.plan)
        self.held: dict[Operand, Held] = {}
        self.blocks: dict[typed.Label, Block] = {}
        self.node: typed.Node | None = None
        self.frames: list[tuple[Specialisation, Position | None]] = [(source, None)]  # each with its call

    def run(self) -> None:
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
                attempt = self.steps[number - 1] if number else None
                if isinstance(attempt, typed.Attempt):
                    self.attempt(attempt, step, number)
                else:
                    self.tracked_step(step, number, self.owned)
            if dying and reached and not isinstance(step, typed.Fail):
                self.count([], dying)
        if e.unfinished:
            e.unfinished()
        if self.catching:
            self.catching.add_helpers()

    def tracked_step(self, step: typed.Step, number: int, ledger: Ledger | None) -> None:
        """Emit a step, with what it allocates and calls written in the ledger, if there is one."""
        if not (ledger and self.plan):
            self.step(step)
            return
        ownership = self.plan.ownership
        ledger.begin_step(partial(ownership.alive_before, number))
        self.e.ledger = ledger
        self.step(step)
        self.e.ledger = None
        ledger.end_step()
        if self.owned and isinstance(step, typed.Compute | typed.Call) and step.result in ownership.owners:
            owners = owners_in(self.held[step.result], step.result.type)
            self.owned.hold(step.result, owners, ownership.alive_before(number))

    def step(self, step: typed.Step) -> None:
        e = self.e
        if isinstance(step, typed.Compute):
            held = step.emit(e, *map(self.read, step.operands))
            self.held[step.result] = self.placement.settled(held, step.result) if step.role is Role.DEFERS else held
            if step.role.gives is Gives.ITEM and self.plan and step.result in self.plan.ownership.owners:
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

    def attempt(self, attempt: typed.Attempt, step: typed.Step, number: int) -> None:
        def onward(clause: Value, deferred: tuple[Value, ...]) -> None:
            assert attempt.goto and self.ledger
            self.ledger.sweep_step()
            self.held.update(zip(attempt.goto.args[-2:], (clause, deferred), strict=True))
            self.step(attempt.goto)

        assert self.catching
        emit = partial(self.tracked_step, step, number, self.ledger if attempt.goto else self.owned)
        handled = [cast("Handled", self.read(pair)) for pair in attempt.handled]
        self.catching.attempt(attempt.catcher, handled, emit, onward)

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
        """Retain the gained owners and release those of the dying. A reference that is in both just moves."""
        lost = []
        for operand in dying:
            if self.owned:
                self.owned.give_up(operand)
            for owner in owners_in(self.read(operand), operand.type):
                if owner in gained:
                    gained.remove(owner)
                else:
                    lost.append((owner, isinstance(operand.type.non_optional, Instance)))
        for owner in gained:
            self.e.retain(owner)
        for owner, is_instance in lost:
            self.e.release(owner, often_shared=is_instance)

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
        pairs = zip(step.payload, step.reason.payload, strict=True)
        return [word(self.e, as_value(self.read(operand)), type) for operand, type in pairs]

    def block(self, label: typed.Label) -> Block:
        if label not in self.blocks:
            self.blocks[label] = Block(*[part for param in label.params for part in param.type.parts])
        return self.blocks[label]

    def label(self, label: typed.Label) -> bool:
        """Start a label's block, and return whether any edge leads there. None does if all have become checks."""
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
            ownership = self.plan.ownership
            owning = {param: owners_in(x, param.type) for param, x in passed.items() if param in ownership.owners}
            self.count([owner for owners in owning.values() for owner in owners], ownership.along.get(goto, ()))
            if self.owned:
                for param, owners in owning.items():
                    self.owned.hold(param, owners, ownership.alive_at(goto.target))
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
        e, condition = self.e, as_value(self.read(step.condition))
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
        recursive = self.source in self.program.reaches.get(callee, ())
        if budget and recursive:
            e.require(e.binary(ops.LT, 0, budget), TOO_DEEP)
            budget = e.binary(ops.SUB, budget, 1)
        args = [part for pair in zip(held, callee.types, strict=True) for part in take_apart(*pair)]
        args += filter(None, [budget, e.arena])
        ledger = e.ledger if e.ledger and self.program.may_own(callee) else None
        target = self.program.callee(_Variant(callee, bool(ledger)))
        if not ledger:
            results = e.call(target, *args)
        elif recursive and ledger.given:
            assert self.catching
            own = ledger.for_recursion(target.name)
            results = self.catching.call_then_clean_up(target, [*args, own], partial(ledger.sweep, own))
        else:
            results = e.call(target, *args, ledger.for_callee(target.name))
        return e.assemble(callee.result or NONE, iter(results), bounded=True)
