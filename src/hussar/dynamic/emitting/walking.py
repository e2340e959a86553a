"""Walks a function's instructions with abstract values, and emits the code of those that have been seen to run.

States that meet are joined, unless a few instructions apart would spare a box or tell a method. A loop is walked with
the shape of state that it is entered with. If a state of another shape comes round, that code is thrown away, and the
loop is walked again with a shape that fits both.

A loop over a generator that nothing else can see is turned inside out: the generator is inlined, and the loop's body
is emitted at each of its `yield`s. In between, the generator is a virtual object whose parts are its slots.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import CellType
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.assumptions import COUNTDOWN
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import DONE, Fixed, Instruction, Loop, Op
from hussar.dynamic.emitting import attributes, namespaces, routines
from hussar.dynamic.emitting.calls import Calls
from hussar.dynamic.emitting.containers import size_of
from hussar.dynamic.emitting.control import Region
from hussar.dynamic.emitting.emitter import Activation, Step
from hussar.dynamic.emitting.generic import generic_call
from hussar.dynamic.emitting.joins import Join, conflicts, hinted_number, unbox_as_hinted
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.storing import load, store
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number, State, Virtual
from hussar.dynamic.exits import Reason
from hussar.dynamic.frames import Closing, Paused
from hussar.dynamic.kinds import Unknown, class_of_kind
from hussar.dynamic.models import sender, spread, spread_items
from hussar.dynamic.plans import spreads_alike
from hussar.ir import ops
from hussar.ir.function import Block
from hussar.tensor.builder import known

_MOST_APART, _LONGEST_APART = 3, 24  # states, and instructions
_MOST_WALKED = 40_000  # blocks and instructions, counting those of loops that were thrown away
_MOST_YIELDS = 4
_HOPEFUL_WALKS = 6  # of a loop, after which its header assumes nothing more


class TooLarge(Exception):
    """The code has taken too long to emit."""


class Walker(Calls):
    _walked = 0
    shapes: dict[object, State]  # that each loop has needed so far

    def run(self, region: Region) -> None:
        while taken := region.take():
            at, states = taken
            self.region = region
            if at.heads and at.heads is not region.loop:
                self.enter_loop(at.heads, self._join(at, states))
            else:
                for state in self._grouped(at, states) if len(states) > 1 else states:
                    state.age *= len(states) > 1
                    self._execute(region, at, state)

    def _begin(self, at: Instruction, state: State, is_generic: bool = False) -> None:
        self.enter(state)
        self.step = Step(self.region.activation, at, len(state.slots) - at.count)
        self.step.operands, self.step.is_generic = state.slots[self.step.height :], is_generic

    def _execute(self, region: Region, at: Instruction, state: State) -> None:
        """Emit an instruction for a state, for each of its forks, and then in its generic form if that is needed."""
        forks, fallbacks = [state], list[State]()
        region.activation.unit.native.add(at)
        for each in forks:  # grows as it goes
            self.region = region
            self._begin(at, each)
            self.step.forks, self.step.fallbacks = forks, fallbacks
            self.emitted, self._walked = self.emitted + 1, self._walked + 1
            if self._walked + len(self.b.function.blocks) > _MOST_WALKED:
                raise TooLarge("its native code would be too large")
            _STEPS[at.op](self, at)
        if fallbacks:
            self.region = region
            for each in fallbacks:
                self.enter(each)
                self.sweep()
                self.suspend()
            self._begin(at, self._join(at, fallbacks, speculates=False), is_generic=True)
            _STEPS[at.op](self, at)

    # Joins

    def _grouped(self, at: Instruction, states: list[State]) -> list[State]:
        activation = self.region.activation
        marks = [conflicts(self, state, activation) for state in states]
        may_stay_apart = len({*marks}) <= _MOST_APART and max(state.age for state in states) < _LONGEST_APART
        groups: dict[object, list[State]] = {}
        for state, (methods, forms) in zip(states, marks, strict=True):
            groups.setdefault((methods, forms if may_stay_apart else ()), []).append(state)
        joined = [self._join(at, group) for group in groups.values()]
        for state, group in zip(joined, groups.values(), strict=True):
            state.age = max(each.age for each in group) + (8 if at.op is Op.CALL else 1) if len(groups) > 1 else 0
        return joined

    def _join(self, at: Instruction, states: list[State], speculates: bool = True) -> State:
        if len(states) == 1:
            return states[0]
        join = Join(self, states, speculates and not at.failures)
        self._arrive(join, at, states)
        shared = {state.exit for state in states}
        join.state.exit = shared.pop() if len(shared) == 1 else None
        self.b.place(join.state.block)
        return join.state

    def _arrive(self, join: Join, at: Instruction, states: list[State]) -> None:
        for state in states:
            self._begin(at, state, is_generic=True)
            join.arrive(state)

    # Loops

    def enter_loop(self, loop: Loop, state: State) -> None:
        outer, header, blocks = self.region, loop.header, self.b.function.blocks
        self._begin(header, state, is_generic=True)
        if header.op is Op.NEXT and self._run_generator(header):
            return
        self._prepare(loop)
        entry, path = self.suspend(), (*outer.path, header)
        marks = len(blocks), len(self.exits), self.emitted
        for walks in range(1, 100):
            speculates = not header.failures and walks < _HOPEFUL_WALKS
            earlier = self.shapes.get(path)
            join = Join(self, [entry, earlier] if earlier else [entry], speculates, is_loop=True)
            first = entry.copy(Block())
            first.exit = None
            blocks.append(first.block)
            entry.block.jump(first.block, [])
            self._arrive(join, header, [first])
            self.b.place(join.state.block)
            self.region = region = Region(outer.activation, loop, path)
            self._begin(header, join.state.copy(join.state.block), is_generic=True)
            self.poll()
            region.wait(header, self.suspend())
            self.run(region)
            self.region = outer
            wider = Join(self, [join.state, *region.backs], speculates, is_loop=True)
            if wider.shape() == join.shape():
                self._arrive(join, header, region.backs)
                for escape in region.escapes:
                    outer.add(*escape)
                return
            self.shapes[path] = wider.state
            del blocks[marks[0] :], self.exits[marks[1] :]
            self.emitted = marks[2]
        raise AssertionError("the shape of a loop does not settle")

    def _prepare(self, loop: Loop) -> None:
        """Test before the loop what it is likely to test in each iteration, and give up constants that it assigns."""
        activation, slots = self.step.activation, self.state.slots
        for number in range(activation.unit.size):
            value, place = slots[activation.base + number], activation.base + number
            if not loop.header.live >> number & 1:
                continue
            if type(value) is Boxed and not value.optional and not loop.header.failures:
                classes = {*map(class_of_kind, value.hint)}
                if value in self.state.numbers or hinted_number(value):
                    slots[place] = self.known_number(value) or unbox_as_hinted(self, value)
                elif len(classes) == 1 and Unknown not in classes and not self.known_class(value):
                    self.guard(self.has_class(value, cls := classes.pop()))
                    self.with_class(value, cls)
            elif loop.stores >> number & 1 and isinstance(unboxed := self.known_number(value), Number):
                slots[place] = Number(unboxed.cls, unboxed.word) if unboxed.cls is not str else value
        self.sweep()

    def poll(self) -> None:
        b, table = self.b, self.b.word(self.assumptions.address)
        left = b.op(ops.SUB, b.field(table, COUNTDOWN), 1)
        b.set_field(table, COUNTDOWN, left)

        def pause() -> None:
            state = self.state.copy(b.block)
            fragile = [value for value in state.reachable() if type(value) is Boxed and state.is_fragile(value)]
            state.owned |= dict.fromkeys(fragile)
            may_go_on = routines.poll(b, table, self.array_of([each.word for each in fragile]), len(fragile))
            b.proceed_if(b.op(ops.NE, may_go_on, 0), self.exit_block(state, Reason.POLL), 0)

        b.when(b.op(ops.LT, left, 0), pause, rare=True)

    # Generators

    def close(self, generators: Sequence[Virtual]) -> None:
        for generator in generators:
            if generator in self.state.heap:
                maker, parts = self.state.heap[generator]
                self.state.heap[generator] = Closing(maker), parts
                boxed(self, generator)

    def _run_generator(self, at: Instruction) -> bool:
        """Emit the loop over the generator on top of the stack, unless CPython is to run that."""
        slots, outer, consumer = self.state.slots, self.region, self.step.activation
        generator = slots[-1]
        if not self.is_lazy(generator) or generator in self.state.reachable(slots[:-1]):
            return False
        maker, parts = self.contents(generator)
        if type(maker) is Paused:
            unit, start, frame = maker.unit, maker.following, list(parts)
        else:
            callee, args = (self.constant(maker.model), parts) if maker.model else (parts[0], parts[1:])
            function = self.function_of(callee)
            parameters = function and self.parameters(function, args, maker.names)
            if not function or parameters is None:
                return False
            unit, start, frame = (
                function.unit,
                function.unit.entry,
                self.frame_of(function.unit, parameters, function.closure()),
            )
        activation: Activation | None = consumer
        while activation and activation.unit is not unit:
            activation = activation.caller
        is_frozen = consumer.caller and consumer.caller.unit.is_step and at.heads and at.heads.yields
        yields = sum(each.op is Op.YIELD and each.hits > 0 for each in unit.instructions)
        if not consumer.unit.is_step and (activation or is_frozen or yields > _MOST_YIELDS or not unit.entry.hits):
            return False
        del self.state.heap[generator]  # type: ignore[arg-type]
        slots[-1] = self.null
        inner = Activation(unit, len(slots), consumer, at)
        slots += frame
        self.region = region = Region(inner, None, (*outer.path, at, unit))
        self.go_to(start, inner)
        self.run(region)
        self.region = outer
        for activation, target, state in region.escapes:
            if activation is inner:
                del state.slots[inner.base - 1 :]
                self._begin(at, state)
                self.go_to(at.target)
            else:
                outer.add(activation, target, state)
        return True

    def _yield(self, at: Instruction) -> None:
        generator, region, slots = self.step.activation, self.region, self.state.slots
        consumer, header = generator.caller, generator.at
        if not consumer:  # the interpreter has the generator's consumer
            return self.b.jump(self.exit_block(self.state, Reason.LEFT), 0)
        value = slots.pop()
        self.drop_dead(generator, at.live)
        slots[generator.base - 1 :] = [self.virtual(Paused(generator.unit, at), *slots[generator.base :], self.none)]
        if not header.heads:
            self.step = Step(consumer, header, len(slots))
            return self.complete(value)
        self.region = body = Region(consumer, header.heads, (*region.path, at))
        self.step = Step(consumer, header, len(slots))
        self.complete(value)
        self.run(body)
        if body.backs:
            self.region = body
            self.enter(self._join(header, body.backs))
            paused = self.state.slots[-1]
            self.state.slots[-1:] = [self.null, *self.state.heap.pop(paused)[1]]  # type: ignore[arg-type]
            self.region = region
            self.go_to(at.next, generator)
        for escape in body.escapes:
            region.add(*escape)
        return None

    # Steps

    def _variable(self, at: Instruction) -> int:
        return int(self.step.activation.base + at.arg)

    def _bound(self, value: Abstract) -> Abstract | None:
        """Make sure that a variable or a cell has a value. If it has none, leave that to the interpreter."""
        if value is self.null:
            self.b.jump(self.checkpoint(), 0)
            return None
        if type(value) is not Boxed or not value.optional:
            return value
        self.guard(self.b.op(ops.NE, value.word, 0))
        present = Boxed(value.word, value.hint, value.is_stable, value.is_new)
        if value in self.state.owned:
            del self.state.owned[value]
            self.state.owned[present] = None
        self.state.replace(value, present)
        return present

    def _push(self, at: Instruction, value: Abstract | None) -> None:
        if value:
            self.state.slots.append(value)
            self.go_to(at.next, has_dropped=False)

    def _load(self, at: Instruction) -> None:
        self._push(at, self._bound(self.state.slots[self._variable(at)]))

    def _store(self, at: Instruction) -> None:
        self.state.slots[self._variable(at)] = self.state.slots.pop()
        self.go_to(at.next)

    def _save(self, at: Instruction) -> None:
        slots, variable = self.state.slots, self._variable(at)
        value, slots[variable] = slots[variable], self.null
        self._push(at, value)

    def _const(self, at: Instruction) -> None:
        self._push(at, self.constant(at.arg))

    def _pop(self, at: Instruction) -> None:
        self.state.slots.pop()
        self.go_to(at.next)

    def _copy(self, at: Instruction) -> None:
        self._push(at, self.state.slots[-at.arg])

    def _swap(self, at: Instruction) -> None:
        slots = self.state.slots
        slots[-1], slots[-at.arg] = slots[-at.arg], slots[-1]
        self.go_to(at.next, has_dropped=False)

    def _spread(self, at: Instruction) -> None:
        items = self.state.slots.pop()
        values = [attributes.tuple_item(self, items, place) for place in range(at.arg)]
        for place, value in enumerate(values):
            if type(value) is Boxed and not value.hint:
                value.hint = {kinds[place] for kinds in list(at.seen)}
        self.state.slots += values[::-1]
        self.go_to(at.next)

    def _make_cell(self, at: Instruction) -> None:
        self.state.slots[self._variable(at)] = self.virtual(CellType, self.state.slots[self._variable(at)])
        self.go_to(at.next, has_dropped=False)

    def _load_cell(self, at: Instruction) -> None:
        cell = self.state.slots[self._variable(at)]
        if type(cell) is Virtual:
            value = self._bound(self.contents(cell)[1][0])
        elif type(cell) is Const and self.assumptions.is_constant_cell(
            cell.value, self.step.activation.unit.names[at.arg]
        ):
            value = self.constant(cell.value.cell_contents)
        else:
            assert isinstance(cell, Const | Boxed)
            self.step.is_generic = True  # it has no other form
            value = load(
                self, ("cell", cell), lambda: self.b.at(self.pointer(cell), layout.CELL_VALUE), may_be_empty=True
            )
        if value:
            self.complete(value)

    def _store_cell(self, at: Instruction) -> None:
        cell, value = self.state.slots[self._variable(at)], self.state.slots[-1]
        if type(cell) is Virtual:
            self.state.heap[cell] = CellType, (value,)
        else:
            assert isinstance(cell, Const | Boxed)
            self.step.is_generic = True
            address = lambda: self.b.at(self.pointer(cell), layout.CELL_VALUE)  # noqa: E731
            store(self, ("cell", cell), address, value, lambda: self.take(self.none))
        self._pop(at)

    def _load_global(self, at: Instruction) -> None:
        unit = self.step.activation.unit
        if unit.is_hidden:
            return self._push(at, self.constant(unit.scope.get(at.arg, unit.builtins.get(at.arg))))
        value = namespaces.global_value(self, unit.scope, unit.builtins, at.arg)
        if value:
            return self.complete(value)
        return self.call(self.constant(do.global_value), [*map(self.constant, (unit.scope, unit.builtins, at.arg))])

    def _store_global(self, at: Instruction) -> None:
        scope, value = self.step.activation.unit.scope, self.state.slots[-1]
        if self.step.is_generic or not namespaces.store_global(self, scope, at.arg, value):
            generic_call(self, self.constant(do.store_global), [self.constant(scope), self.constant(at.arg), value])
        self._pop(at)

    def _method(self, at: Instruction) -> None:
        args = [*self.step.operands, self.constant(at.arg)]
        if self.step.activation.unit.sends(at) and not self.known_class(args[0]):
            return self.complete(self.virtual(getattr, *args))
        return self.call(self.constant(getattr), args)

    def _apply(self, at: Instruction) -> None:
        values = self.step.operands
        args = [self.constant(each.value) if type(each) is Fixed else values[each] for each in at.operands]  # type: ignore[index]
        self.call(self.constant(at.function), args)

    def _call(self, at: Instruction) -> None:
        callee, *args = [value for value in self.step.operands if value is not self.null]
        maker, parts = self.contents(callee)
        if maker is getattr:
            callee, args = self.constant(sender(self.constant_of(parts[1]), len(args), at.arg)), [parts[0], *args]
        self.call(callee, args, at.arg)

    def _call_starred(self, at: Instruction) -> None:
        callee, args, *named = [value for value in self.step.operands if value is not self.null]
        if at.arg and not self.step.is_generic and self.class_of(args) in (tuple, list):
            return self.call(self.constant(at.arg), [callee, args, *named])
        cls = None if self.step.is_generic or (named and at.failures) else self.class_of(args)
        if cls not in (tuple, list) and not (cls and self.is_lazy(args)):
            keywords = named[0] if named else self.constant(_NO_KEYWORDS)
            return self.complete(generic_call(self, callee, [args, keywords], None))
        for keywords in boxed(self, *named):
            self.guard(self.b.op(ops.EQ, size_of(self, keywords, dict), 0))
        if cls is not tuple or not spreads_alike(at) or (length := self.length_of(args)) is None:
            return self.call(self.constant(spread_items if self.is_lazy(args) else spread), [callee, args])
        return self.call(callee, [attributes.tuple_item(self, args, place) for place in range(length)])

    def _jump(self, at: Instruction) -> None:
        self.go_to(at.target, has_dropped=False)

    def _branch(self, at: Instruction) -> None:
        value = self.state.slots.pop()
        number = self.known_number(value)
        holds = number.word if number else self.b.op(ops.EQ, value.word, id(True))  # type: ignore[union-attr]
        yes, no = (at.target, at.next) if at.arg else (at.next, at.target)
        if known(holds) is not None:
            return self.go_to(yes if holds.aux else no)
        with self.aside(self.split(holds)):
            self.go_to(no)
        return self.go_to(yes)

    def _next(self, at: Instruction) -> None:
        self.step.operands = self.state.slots[-1:]
        if at.heads or not self._run_generator(at):
            self.call(self.constant(next), [*self.step.operands, self.constant(DONE)])

    def _raise(self, at: Instruction) -> None:
        error = self.state.slots[-1]
        if type(error) is not Boxed or not self.can_throw():
            return self.b.jump(self.checkpoint(), 0)
        return self.throw(error, at.arg)

    def _return(self, at: Instruction) -> None:
        if self.step.activation.caller:
            self.region.add(self.step.activation, None, self.suspend())
        else:
            self.leave_function()

    def leave_function(self) -> None:
        """Return the value on top of the stack from the outermost frame."""
        raise NotImplementedError


_NO_KEYWORDS: dict[str, Any] = {}
_STEPS: dict[Op, Callable[[Walker, Instruction], None]] = {op: getattr(Walker, f"_{op.name.lower()}") for op in Op}
