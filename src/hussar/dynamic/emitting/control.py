"""How an instruction ends: with a value, with a jump, or with an exception."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import Any

from hussar.dynamic.assumptions import is_code
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import DONE, NULL, Instruction, Loop, Marker, Op
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.emitter import Activation, Emitter
from hussar.dynamic.emitting.values import INERT, Abstract, Boxed, Const, State, Virtual
from hussar.dynamic.exits import Reason
from hussar.dynamic.following import Following
from hussar.dynamic.frames import Call, Paused
from hussar.dynamic.kinds import LONGEST_TUPLE, Refined, class_of_kind
from hussar.dynamic.layout import IMMUTABLE, SIZE, namespace_of
from hussar.dynamic.units import strip_own_frames
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import known

UNSURE = Marker("UNSURE")  # for an attribute of a class that keeps changing
DATA = Marker("DATA")  # for one that is no function or descriptor, and whose value is not assumed


class Region:
    """The part of one frame's code that is being emitted: all of it, or one loop.

    States wait at instructions, and are taken in reverse postorder. Those that come round to the loop's header are its
    `backs`. Those that go anywhere else are its `escapes`, in which no instruction stands for a return.
    """

    def __init__(self, activation: Activation, loop: Loop | None, path: tuple[object, ...]) -> None:
        self.activation, self.loop, self.path = activation, loop, path
        self.order = -1  # of the instruction that was last taken
        self.backs: list[State] = []
        self.escapes: list[tuple[Activation, Instruction | None, State]] = []
        self._waiting: dict[Instruction, list[State]] = {}
        self._queue: list[tuple[float, int, Instruction]] = []

    def add(self, activation: Activation, at: Instruction | None, state: State) -> None:
        if activation is not self.activation or not at or (self.loop and not self.loop.holds(at)):
            self.escapes.append((activation, at, state))
        elif self.loop and at is self.loop.header:
            self.backs.append(state)
        else:
            self.wait(at, state)

    def wait(self, at: Instruction, state: State) -> None:
        if at not in self._waiting:
            # A generator that goes on in the middle of a loop first ends that iteration.
            rank = at.heads.last + 1 / (1 + at.heads.depth) if at.heads and at.order <= self.order else at.order
            heapq.heappush(self._queue, (rank, at.order, at))
        self._waiting.setdefault(at, []).append(state)

    def take(self) -> tuple[Instruction, list[State]] | None:
        if not self._queue:
            return None
        _, self.order, at = heapq.heappop(self._queue)
        return at, self._waiting.pop(at)


class Control(Emitter):
    """`bounds` is the loop that is compiled, if not the whole function is. `failure` is what the code returns then."""

    region: Region
    following: Following
    bounds: Loop | None = None
    failure = 0

    # The view for plans

    def lookup(self, cls: type, name: str, after: type | None = None) -> Any:
        owner = self.assumptions.owner_of(cls, name, after)
        if owner is None or owner is NULL:
            return UNSURE if owner is None else NULL
        value = vars(owner)[name]
        if owner.__flags__ & IMMUTABLE:
            return value
        if not is_code(value) and not name.startswith("__"):
            return DATA
        return value if self.assumptions.entry(namespace_of(owner), name) else UNSURE

    def follows(self, function: object) -> bool:
        return self.following.follows(function)

    def is_pure(self, function: Any) -> bool:
        return self.following.is_pure(function)

    def is_lazy(self, value: Abstract) -> bool:
        return type(self.contents(value)[0]) in (Call, Paused)

    def is_size(self, value: Abstract) -> bool:
        """Make sure that an int is not negative, and fits a word."""
        if (word := self.int_of(value)) is not None:
            self.guard(self.b.fold(ops.LE, 0, word))
        return word is not None

    def length_of(self, value: Abstract, most: int = LONGEST_TUPLE) -> int | None:
        """Give the length of a tuple, if it is short and always the same."""
        if type(value) is Boxed:
            cls, kinds = self.known_class(value), list(self.kinds(value))
            fields = do.lookup(cls, "_fields")
            if type(fields) is tuple:
                length = len(fields)
            elif len(kinds) == 1 and type(kinds[0]) is Refined:
                length = kinds[0].detail
            else:
                return None
            self.expect_length(value, length)
        else:
            length = tuple.__len__(value.value) if type(value) is Const else len(self.contents(value)[1])
        return length if length <= most else None

    def expect_length(self, value: Boxed, length: int) -> None:
        if ("length", value, length) not in self.state.loads:
            self.guard(self.b.op(ops.EQ, self.b.field(value.word, SIZE), length))
            self.state.loads["length", value, length] = True

    # Ends

    def drop_operands(self) -> None:
        slots = self.state.slots
        del slots[self.step.height :]
        slots += [self.null] if self.step.at.op is Op.METHOD else []

    def complete(self, value: Abstract) -> None:
        at, value = self.step.at, self.current(value)
        self.drop_operands()
        if at.op is Op.NEXT and self.constant_of(value) is DONE:
            self.state.slots.pop()
            return self.go_to(at.target)
        if type(value) is Boxed and not value.hint:
            value.hint = at.results
        self.state.slots += [value] if at.keeps_result else []
        return self.go_to(at.next)

    def complete_unless(self, condition: Value, value: Abstract) -> None:
        """End the instruction with the value where the condition is false, and go on where it holds."""
        if not known(condition):
            with self.aside(self.split(condition)):
                self.complete(value)

    def go_to(self, target: Instruction, activation: Activation | None = None, has_dropped: bool = True) -> None:
        activation, state = activation or self.step.activation, self.state
        if self.bounds and not activation.caller and not self.bounds.holds(target):
            return self.b.jump(self.exit_block(state, Reason.LEFT, (activation, target)), 0)
        if not target.hits:
            # From an earlier exit the interpreter might call native code, and so never run a model's branch.
            earlier = None if activation.unit.is_hidden else state.exit
            return self.b.jump(earlier or self.exit_block(state, Reason.GUARD, (activation, target)), 0)
        if self.drop_dead(activation, target.live) or has_dropped:
            self.sweep()
        return self.region.add(activation, target, self.suspend())

    def drop_dead(self, activation: Activation, live: int) -> bool:
        """Empty the variables that will not be read, but for those whose objects might be noticed to end sooner."""
        slots, base, has_dropped = self.state.slots, activation.base, False
        for number, value in enumerate(slots[base : base + activation.unit.size]):
            if value is not self.null and not live >> number & 1 and not self._keeps_alive(value):
                slots[base + number], has_dropped = self.null, True
        return has_dropped

    def _keeps_alive(self, value: Abstract) -> bool:
        state = self.state
        if type(value) is Virtual and not self.is_lazy(value):
            return any(type(part) is Boxed and self._keeps_alive(part) for part in state.reachable([value]))
        if type(value) is not Boxed or not value.is_new or value not in state.owned:
            return False
        classes = [state.classes[value]] if value in state.classes else [*map(class_of_kind, value.hint)]
        return not classes or not INERT.issuperset(classes)

    def check(self, succeeded: Value, has_own_frames: bool = False) -> None:
        """Go on only where a call has succeeded. If it `has_own_frames`, those are not to show in a traceback."""
        self.state.exit = None
        with self.aside(self.split(succeeded, cold=True)):
            self.drop_operands()
            waiting = self.exit_block(self.state, Reason.WAITING)
            if not self.step.at.has_raised or not self.can_throw():
                return self.b.jump(waiting, 0)
            word = routines.catch_error(self.b)
            self.b.proceed_if(self.b.op(ops.NE, word, 0), waiting, 0)
            error = self.new(word)
            if has_own_frames:
                self.strip_own_frames(error)
            return self.throw(error, adds_frame=True)

    def strip_own_frames(self, error: Boxed) -> None:
        self.barrier(error)
        self.b.perform("Py_DecRef", routines.call_object(self.b, self.address(strip_own_frames), error.word))
        self.b.perform("PyErr_Clear")

    def _frames(self) -> Sequence[tuple[Activation, Instruction]]:
        """List the frames that an exception passes, up to the one that catches it."""
        frames = [(self.step.activation, self.step.at)]
        while not frames[-1][1].handler and (inner := frames[-1][0]).caller:
            frames.append((inner.caller, inner.at))
        return frames

    def can_throw(self) -> bool:
        """Whether an exception leaves no generator, and no frame that the interpreter owns."""
        left = [activation for activation, at in self._frames() if not at.handler]
        return not any(each.unit.is_generator or (self.bounds and not each.caller) for each in left)

    def throw(self, error: Boxed, adds_frame: bool) -> None:
        frames, slots = self._frames(), self.state.slots
        self.barrier(error)
        for activation, at in frames[not adds_frame :]:
            if not activation.unit.is_hidden:
                routines.add_frame(self.b, error.word, self.address(activation.unit.frame), at.offset, at.line)
        activation, at = frames[-1]
        if handler := at.handler:
            del slots[activation.base + activation.unit.size + handler.depth :]
            slots += [self.constant(0), error] if handler.has_offset else [error]
            return self.go_to(handler.target, activation)
        word = self.take(error)
        slots.clear()
        self.sweep()
        routines.reraise(self.b, word)
        return self.b.ret(self.failure)
