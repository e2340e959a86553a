"""Runs instructions one by one, and notes what they meet. It is where dynamic code starts, and where a guard leads.

It is some twenty times slower than CPython, so it runs a loop or a function only until that has been seen enough.
Frames are linked in a chain, and a call takes no Python frame. Each step returns the frame that is to go on, or None
once the first frame has ended.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, CellType, FunctionType, MethodType
from typing import Any, Protocol

from hussar.dynamic import models
from hussar.dynamic.bytecode import operations
from hussar.dynamic.bytecode.instructions import DONE, NULL, Fixed, Instruction, Op
from hussar.dynamic.bytecode.resuming import resumption
from hussar.dynamic.following import Following, descriptor_of
from hussar.dynamic.frames import Call, Frame, Lazy, Paused, Raised, new_frame, parameters_of, real
from hussar.dynamic.kinds import CHARACTER, LONGEST_TUPLE, MOST_SEEN, WIDE_INT, Unknown, kind_of
from hussar.dynamic.plans import call_plan, plan_for, spreads_alike
from hussar.dynamic.units import Unit, is_name, strip_own_frames
from hussar.frontend.packages import is_standard
from hussar.types.callables import Jitted

_PLAIN = frozenset({int, WIDE_INT, float, bool, type(None), str, CHARACTER, list, dict, set, slice, range})
_CALLED_DIRECTLY = (FunctionType, BuiltinFunctionType, type)
_LOOKUPS = {operator.getitem, operator.contains, operator.setitem, set.add}
_DEEPEST = 300  # calls and loops, beyond which CPython makes the calls


class Tiers(Protocol):
    """What the interpreter needs of the code that is compiled. `clock` counts the instructions that have been run."""

    following: Following
    clock: int

    def run_function(self, frame: Frame) -> object:
        """Run a frame that has not started, and return its outcome, or else NULL."""

    def run_loop(self, frame: Frame) -> tuple[Frame, object] | None:
        """Run the loop that the frame is at. Return the frame that is to go on, and any outcome that it waits for."""

    def note_return(self, frame: Frame) -> None: ...

    def note_resumption(self, frame: Frame) -> None: ...

    def note_yield(self, frame: Frame) -> None: ...


class Interpreter:
    """Unless it `may_nest`, it leaves all calls to CPython and enters no compiled code."""

    def __init__(self, tiers: Tiers, may_nest: bool = True) -> None:
        self.tiers, self.following, self.may_nest = tiers, tiers.following, may_nest
        self.follows, self.lookup = self.following.follows, operations.lookup
        self.is_pure = self.following.is_pure
        self.outcome: object = NULL

    def run(self, frame: Frame | None, outcome: object = NULL, is_fresh: bool = True) -> object:
        """Run a chain of frames to its end, and return a value or `Raised`. The innermost may wait for `outcome`."""
        tiers = self.tiers
        while frame:
            try:
                if outcome is not NULL:
                    frame, outcome = self.deliver(frame, outcome), NULL
                while frame:
                    at = frame.at
                    if at.heads and at.is_first and (frame.unit.refusal or not self._may_loop(frame.unit)):
                        frame = self.hand_over(frame)
                        continue
                    if at.heads and is_fresh and self.may_nest and (left := tiers.run_loop(frame)):
                        (frame, outcome), left, is_fresh = left, None, False
                        break
                    is_fresh = True
                    at.hits += 1
                    tiers.clock += 1
                    frame = _STEPS[at.op](self, frame, at)
            except BaseException as error:
                outcome = Raised(error)
        outcome, self.outcome = self.outcome, NULL
        return outcome

    def _may_loop(self, unit: Unit) -> bool:
        return self.may_nest or unit.is_generator or any(map(_is_jitted, list(unit.callees.values())))

    # The view for plans

    def class_of(self, value: Any) -> Any:
        return None if kind_of(value) is Unknown else type(value)

    def constant_of(self, value: Any) -> Any:
        return value

    constant = constant_of

    def length_of(self, value: Any) -> int | None:
        return length if (length := tuple.__len__(value)) <= LONGEST_TUPLE else None

    def is_lazy(self, value: Any) -> bool:
        return type(value) is Lazy and value.made is NULL

    def is_size(self, value: int) -> bool:
        return 0 <= value <= sys.maxsize

    # Outcomes

    def deliver(self, frame: Frame, outcome: Any) -> Frame | None:
        """End the instruction that a frame waits at."""
        at = frame.at
        if type(outcome) is Raised:
            frame.unit.add_frame(at, outcome.error)
            return self.throw(frame, outcome.error)
        if outcome is DONE and at.op is Op.NEXT:
            frame.slots.pop()
            frame.at = at.target
            return frame
        if at.keeps_result:
            if len(at.results) < MOST_SEEN:
                at.results[kind_of(outcome)] = None
            frame.slots.append(outcome)
        frame.at = at.next
        return frame

    def throw(self, frame: Frame, error: BaseException) -> Frame | None:
        while not (handler := frame.at.handler):
            frame.at.has_raised = True
            frame.slots.clear()
            if frame.unit.is_generator and isinstance(error, StopIteration):
                error = operations.escaped(error)
            if not frame.parent:
                self.outcome = Raised(error)
                return None
            self.tiers.note_return(frame)
            frame = frame.parent
            frame.unit.add_frame(frame.at, error)
        frame.at.has_raised = True
        del frame.slots[frame.unit.size + handler.depth :]
        frame.slots += [0, error] if handler.has_offset else [error]
        frame.at = handler.target
        return frame

    def finish(self, frame: Frame, outcome: object) -> Frame | None:
        self.tiers.note_return(frame)
        frame.slots.reverse()  # a list releases its last item first, and a frame its first variable
        frame.slots.clear()
        if frame.parent:
            return self.deliver(frame.parent, outcome)
        self.outcome = real(outcome)
        return None

    def hand_over(self, frame: Frame) -> Frame | None:
        """Let CPython run the rest of the frame, from the start of its instruction."""
        unit, parent = frame.unit, frame.parent
        function = resumption(unit.code, unit.scope, frame.at.start, [*map(real, frame.slots)])
        frame.slots.clear()
        if unit.is_generator:
            assert parent
            parent.slots[-1] = function()
            return parent
        try:
            outcome = function()
        except BaseException as error:
            strip_own_frames(error)
            outcome = Raised(error)
        return self.finish(frame, outcome)

    # Calls

    def call(self, frame: Frame, callee: Any, args: list[Any], names: tuple[str, ...] = ()) -> Frame | None:
        if frame.unit.is_step and callee is not next:
            return self.deliver(frame, callee(*args))
        # Python would reach a dispatcher through C, and so take its stack.
        if (self.may_nest and frame.depth < _DEEPEST) or _is_jitted(callee):
            if frame.depth > _DEEPEST + 2 * sys.getrecursionlimit():
                raise RecursionError("maximum recursion depth exceeded")
            if (entered := self._follow(frame, real(callee), args, names)) is not NULL:
                return entered  # type: ignore[no-any-return]
        trampoline = frame.unit.trampoline(frame.at, len(args), names)
        return self.deliver(frame, trampoline(real(callee), *map(real, args)))

    def _follow(self, frame: Frame, callee: Any, args: list[Any], names: tuple[str, ...]) -> Any:
        """Make the call, if it leads to Python code that is followed. Otherwise return NULL."""
        if type(callee) is MethodType:
            return self._follow(frame, callee.__func__, [callee.__self__, *args], names)
        if type(callee) is BuiltinFunctionType and (descriptor := descriptor_of(callee)):
            return self._follow(frame, descriptor, [callee.__self__, *args], names)
        if callee is iter and len(args) == 1 and type(args[0]) is Lazy:
            return self.deliver(frame, args[0])
        plan = plan_for(self, callee, args, names)
        if not plan and type(callee) not in _CALLED_DIRECTLY:
            plan = call_plan(self, callee, args, names)
        if plan:
            if not plan.is_iterator:
                return self._follow(frame, plan.function, [*plan.args], plan.names)
            is_sound = parameters_of(plan.function, args, names) is not None
            return self.deliver(frame, Lazy(Call(names, None, callee, plan.function), args)) if is_sound else NULL
        if type(callee) is not FunctionType and not isinstance(callee, Jitted):
            return NULL
        function = self.following.stand_in(callee, args)
        if type(function) is not FunctionType or not (unit := self._unit_of(function, frame)):
            if function is callee:
                return NULL
            return self.deliver(frame, frame.unit.trampoline(frame.at, len(args), names)(function, *map(real, args)))
        parameters = parameters_of(getattr(callee, "py_func", callee), args, names)
        if parameters is None:
            return NULL
        if unit.is_generator:
            return self.deliver(frame, Lazy(Call(names, unit), [function, *args]))
        inner = new_frame(unit, function, parameters).call_from(frame)
        frame.at.entered[unit] = None
        del parameters, args[:]
        outcome = self.tiers.run_function(inner) if self.may_nest else NULL
        return inner if outcome is NULL else self.deliver(frame, outcome)

    def _unit_of(self, function: FunctionType, frame: Frame) -> Unit | None:
        unit = self.following.unit_of(function, frame.unit, frame.at)
        return None if not unit or unit.refusal else unit

    def _resume(self, frame: Frame, generator: Lazy) -> Frame | None:
        """Give the frame in which a generator goes on, or None if CPython is to run it."""
        maker, parts = generator.maker, generator.parts
        if isinstance(maker, Paused):
            inner = Frame(maker.unit, maker.following, list(parts))
        else:
            assert maker
            function, args = (maker.model, parts) if maker.model else (parts[0], parts[1:])
            unit, parameters = self._unit_of(function, frame), parameters_of(function, args, maker.names)
            if not unit or parameters is None:
                return None
            inner = new_frame(unit, function, parameters)
        generator.maker, generator.parts = None, ()
        self.tiers.note_resumption(inner)
        return inner.call_from(frame)

    # Steps

    def _operands(self, frame: Frame, at: Instruction) -> tuple[list[Any], list[Any]]:
        """Pop the operands, and note their kinds."""
        slots = frame.slots
        first = len(slots) - at.count
        values = slots[first:]
        del slots[first:]
        kinds = list(map(kind_of, values))
        if at.op is Op.CALL or at.op is Op.CALL_STARRED:
            place = values[0] is NULL
            kinds[place] = self.following.kind_of_callee(values[place], frame.unit, at)
        elif at.op is Op.METHOD or at.function is getattr or at.function is setattr:
            self.following.note_instance(values[-1], at.arg or at.operands[1].value)  # type: ignore[union-attr]
        _note(at, tuple(kinds))
        if at.function in _LOOKUPS or at.op is Op.CALL:
            _note_key(at, values)
        return values, kinds

    def _load(self, frame: Frame, at: Instruction) -> Frame | None:
        slots = frame.slots
        if slots[at.arg] is NULL:
            operations.read_unbound(frame.unit.names[at.arg], is_free=False)
        slots.append(slots[at.arg])
        if type(slots[-1]) is Lazy:
            if slots[-1].made is not NULL:
                slots[-1] = slots[at.arg] = slots[-1].made
            elif not at.next.live >> at.arg & 1:
                slots[at.arg] = NULL
        frame.at = at.next
        return frame

    def _store(self, frame: Frame, at: Instruction) -> Frame:
        frame.slots[at.arg] = frame.slots.pop()
        frame.at = at.next
        return frame

    def _save(self, frame: Frame, at: Instruction) -> Frame:
        frame.slots.append(frame.slots[at.arg])
        frame.slots[at.arg] = NULL
        frame.at = at.next
        return frame

    def _const(self, frame: Frame, at: Instruction) -> Frame:
        frame.slots.append(at.arg)
        frame.at = at.next
        return frame

    def _pop(self, frame: Frame, at: Instruction) -> Frame:
        frame.slots.pop()
        frame.at = at.next
        return frame

    def _copy(self, frame: Frame, at: Instruction) -> Frame:
        frame.slots.append(frame.slots[-at.arg])
        frame.at = at.next
        return frame

    def _swap(self, frame: Frame, at: Instruction) -> Frame:
        slots = frame.slots
        slots[-1], slots[-at.arg] = slots[-at.arg], slots[-1]
        frame.at = at.next
        return frame

    def _spread(self, frame: Frame, at: Instruction) -> Frame:
        items = frame.slots.pop()
        _note(at, tuple(map(kind_of, items)))
        frame.slots += items[::-1]
        frame.at = at.next
        return frame

    def _make_cell(self, frame: Frame, at: Instruction) -> Frame:
        value = real(frame.slots[at.arg])
        frame.slots[at.arg] = CellType() if value is NULL else CellType(value)
        frame.at = at.next
        return frame

    def _load_cell(self, frame: Frame, at: Instruction) -> Frame | None:
        if frame.slots[at.arg] == CellType():  # an empty cell is compared with nothing
            name = frame.unit.names[at.arg]
            operations.read_unbound(name, is_free=name in frame.unit.code.co_freevars)
        return self.deliver(frame, frame.slots[at.arg].cell_contents)

    def _store_cell(self, frame: Frame, at: Instruction) -> Frame:
        frame.slots[at.arg].cell_contents = real(frame.slots.pop())
        frame.at = at.next
        return frame

    def _load_global(self, frame: Frame, at: Instruction) -> Frame | None:
        return self.deliver(frame, operations.global_value(frame.unit.scope, frame.unit.builtins, at.arg))

    def _store_global(self, frame: Frame, at: Instruction) -> Frame:
        frame.unit.scope[at.arg] = real(self._operands(frame, at)[0][0])
        frame.at = at.next
        return frame

    def _method(self, frame: Frame, at: Instruction) -> Frame | None:
        (instance,) = self._operands(frame, at)[0]
        frame.slots.append(NULL)
        if frame.unit.sends(at):
            return self.deliver(frame, Lazy(getattr, [instance, at.arg]))
        return self.call(frame, getattr, [instance, at.arg])

    def _apply(self, frame: Frame, at: Instruction) -> Frame | None:
        values, kinds = self._operands(frame, at)
        args = [each.value if type(each) is Fixed else values[each] for each in at.operands]  # type: ignore[index]
        del values
        if _PLAIN.issuperset(kinds) and not frame.unit.is_step:  # no plan is for these
            return self.deliver(frame, frame.unit.trampoline(at, len(args), ())(at.function, *args))
        return self.call(frame, at.function, args)

    def _call(self, frame: Frame, at: Instruction) -> Frame | None:
        if frame.unit.expressions and _may_read_variables(frame, frame.slots[-at.count :]):
            frame.unit.refusal = f"line {at.line} passes a library an expression that names its variables"
            return self.hand_over(frame)
        args = [value for value in self._operands(frame, at)[0] if value is not NULL]
        if type(args[0]) is Lazy and args[0].maker is getattr:
            instance, name = args[0].parts
            args[:1] = models.sender(name, len(args) - 1, at.arg), instance
            del instance
        return self.call(frame, args.pop(0), args, at.arg)

    def _call_starred(self, frame: Frame, at: Instruction) -> Frame | None:
        callee, args, *named = [value for value in self._operands(frame, at)[0] if value is not NULL]
        if any(named) and not at.arg and type(args) in (tuple, list) and all(map(is_name, named[0])):
            at.arg = models.keyword_spreader(len(args), tuple(named[0]))
        if at.arg and type(args) in (tuple, list):
            return self.call(frame, at.arg, [real(callee), args, *named])
        if type(args) is tuple and spreads_alike(at) and not any(named):
            return self.call(frame, callee, [*args])
        if (type(args) in (tuple, list) or self.is_lazy(args)) and not any(named):
            operands = [real(callee), args]
            del args
            return self.call(frame, models.spread_items if type(operands[1]) is Lazy else models.spread, operands)
        trampoline = frame.unit.trampoline(at, 2, None)
        return self.deliver(frame, trampoline(real(callee), real(args), named[0] if named else {}))

    def _jump(self, frame: Frame, at: Instruction) -> Frame:
        frame.at = at.target
        return frame

    def _branch(self, frame: Frame, at: Instruction) -> Frame:
        frame.at = at.target if frame.slots.pop() is at.arg else at.next
        return frame

    def _next(self, frame: Frame, at: Instruction) -> Frame | None:
        slots = frame.slots
        if type(slots[-1]) is Lazy:
            is_alone = slots[-1].made is NULL and sys.getrefcount(slots[-1]) == 2
            has_room = frame.unit.is_step or (self.may_nest and frame.depth < _DEEPEST and not _is_frozen_in(frame))
            if is_alone and has_room and (inner := self._resume(frame, slots[-1])):
                return inner
            slots[-1] = real(slots[-1])
        _note(at, (kind_of(slots[-1]),))
        return self.call(frame, next, [slots[-1], DONE])

    def _raise(self, frame: Frame, at: Instruction) -> Frame | None:
        error = frame.slots.pop()
        return self.deliver(frame, Raised(error)) if at.arg else self.throw(frame, error)

    def _return(self, frame: Frame, at: Instruction) -> Frame | None:
        if frame.unit.is_generator:
            return self.finish(frame, DONE)
        if len(frame.unit.results) < MOST_SEEN:
            frame.unit.results[kind_of(frame.slots[-1])] = None
        return self.finish(frame, frame.slots.pop())

    def _yield(self, frame: Frame, at: Instruction) -> Frame | None:
        assert frame.parent
        self.tiers.note_yield(frame)
        value, generator = frame.slots.pop(), frame.parent.slots[-1]
        generator.maker, generator.parts, frame.slots = Paused(frame.unit, at), [*frame.slots, None], []
        return self.deliver(frame.parent, value)


def _note(at: Instruction, kinds: tuple[Any, ...]) -> None:
    if kinds not in at.seen and len(at.seen) >= MOST_SEEN:
        kinds = (Unknown,) * len(kinds)
    at.seen[kinds] = at.seen.get(kinds, 0) + 1


def _is_jitted(callee: Any) -> bool:
    return issubclass(type(callee.__func__ if type(callee) is MethodType else callee), Jitted)


def _note_key(at: Instruction, values: Sequence[Any]) -> None:
    for value in values:
        if issubclass(type(value), tuple) and tuple.__len__(value) <= LONGEST_TUPLE and len(at.keys) < MOST_SEEN:
            at.keys[tuple(map(kind_of, tuple.__iter__(value)))] = None


def _is_frozen_in(frame: Frame) -> bool:
    """Whether the frame is that of a step's generator, and yields in the loop that it is at."""
    return bool(frame.parent and frame.parent.unit.is_step and frame.at.heads and frame.at.heads.yields)


def _may_read_variables(frame: Frame, values: Sequence[Any]) -> bool:
    """Whether a call is like pandas' `query("x > @limit")`, which finds variables in its caller's frame."""
    if not any(type(value) is str and value in frame.unit.expressions for value in values):
        return False
    callee = values[values[0] is NULL]
    function = callee.__func__ if type(callee) is MethodType else callee
    if type(function) is not FunctionType:
        return False
    return not is_standard(function.__module__) and function.__globals__ is not frame.unit.scope


_Step = Callable[[Interpreter, Frame, Instruction], Frame | None]
_STEPS: dict[Op, _Step] = {op: getattr(Interpreter, f"_{op.name.lower()}") for op in Op}
