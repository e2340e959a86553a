"""Decides when to compile, and goes between the interpreter and native code.

Time is counted in interpreted instructions. A function or a loop is compiled once it has taken `HOT` of them, its
callees included, and the outermost goes first. Leaving native code has a price too. When a version's exits have cost
about a tenth of what compiling it did, it is compiled again, with what has been learnt.
"""

from __future__ import annotations

import ctypes
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from time import perf_counter
from types import FunctionType
from typing import Any

from hussar.driver.code_provider import compiling_alone
from hussar.driver.symbols import measure_thread
from hussar.dynamic import exits
from hussar.dynamic.assumptions import Assumptions, History, Unwind
from hussar.dynamic.bytecode.instructions import NULL, Instruction, Loop, Op, Speculation
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.calls import Convention, Target
from hussar.dynamic.emitting.compiling import Compiled, Surroundings, compile_function, compile_loop
from hussar.dynamic.emitting.outlines import empty, outline
from hussar.dynamic.emitting.walking import TooLarge
from hussar.dynamic.exits import Reason
from hussar.dynamic.following import Chooser, Following
from hussar.dynamic.frames import LAZY, Frame, Lazy, Raised
from hussar.dynamic.interpreter import Interpreter
from hussar.dynamic.kinds import LARGE_INTS, kind_of
from hussar.dynamic.operators import BINARY
from hussar.dynamic.units import Unit, strip_own_frames
from hussar.support import stack

HOT = 12_000
_ENTRY_PRICE, _STEP_PRICE, _EXIT_PRICE = 10, 13, 60
_MOST_VERSIONS = 24  # of one function or loop, after which CPython runs it
_HOPEFUL_VERSIONS = 4  # after which an operator's guard that fails is given up, news or not
_HASTE, _SECONDS_PER_STEP, _NOTICEABLE = 8, 3e-6, 0.03
_MOST_NESTED = 20  # interpreters on one thread's stack
_LOOP = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.py_object)
_C_TYPES: dict[object, Any] = {int: ctypes.c_int64, float: ctypes.c_double, None: ctypes.py_object}
_retain = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))
_threads = threading.local()


class _Hotspot:
    """A function or a loop, with its code for each convention or shape of state."""

    def __init__(self) -> None:
        self.heat = self.generation = self.compiles = 0
        self.versions: dict[object, Version] = {}


class Version:
    """One compilation. Native code calls it at an exit. It has a `target` unless it is of a loop."""

    compiled: Compiled
    run: Callable[..., int]

    def __init__(self, world: World, spot: _Hotspot, key: object, target: Target | None) -> None:
        self.world, self.spot, self.key, self.target = world, spot, key, target
        self.assumptions = world.assumptions
        self.cost = 0
        self.failed: Counter[Speculation] = Counter()
        self.knew: dict[Speculation, object] = {}

    def __call__(self, buffer: int, error: BaseException | None) -> BaseException | None:
        """Leave the result in the buffer, or return the exception that the code is to end with."""
        words = (ctypes.c_int64 * exits.FIRST).from_address(buffer)
        exit = self.compiled.exits[words[exits.NUMBER]]
        frames = exits.rebuild(exit, buffer)
        outcome = error.outcome if type(error) is Unwind else Raised(error) if error else NULL
        outcome = NULL if exit.reason is Reason.POLL and type(outcome) is not Raised else outcome
        del error
        if exit.reason is Reason.GUARD or exit.reason is Reason.WAITING:
            self.cost += _EXIT_PRICE
            self.failed[self.compiled.blamed[words[exits.BLAME]]] += 1
            try:
                self.world.review(self)
            except BaseException as interruption:
                outcome = Raised(interruption)
        if not self.target:
            result: Any = (frames, outcome)
        else:
            started, frame = self.world.clock, frames[-1]
            del frames
            result = self.world.interpret(frame, outcome, exit.reason)
            self.cost += min(self.world.clock - max(started, self.world.compiled_at), 5 * _EXIT_PRICE)
            _refresh(self.assumptions)
            convention = self.target.convention
            if not self.assumptions.is_valid or (type(result) is not Raised and not _fits(result, convention.result)):
                return Unwind(result)
            if type(result) is Raised:
                return result.error
            if convention.result:
                _C_TYPES[convention.result].from_address(buffer).value = result
                return Unwind(result) if words[exits.RESULT] == convention.failure else None
        _retain(result)
        words[exits.RESULT] = id(result)
        return None


def _refresh(assumptions: Assumptions) -> None:
    if not _words_hold()(assumptions.address):
        assumptions.publish()


@cache
def _words_hold() -> Callable[[int], int]:
    return ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(routines.all_hold.address())


def _fits(value: object, cls: type | None) -> bool:
    return not cls or (type(value) is cls and kind_of(value) not in LARGE_INTS)


def _knowledge(blamed: Speculation) -> object:
    return (len(blamed.seen), len(blamed.results), blamed.has_raised) if isinstance(blamed, Instruction) else None


def _expect_large_ints(at: Instruction) -> None:
    """Make ready the arithmetic that follows on the line, which would else overflow one operation after another."""
    for each in at.rest_of_line():
        each.failures += each.function in BINARY and not each.failures


class World:
    """All the dynamic code of one decorated function. `on_fault` is told if the compiler itself fails."""

    def __init__(self, root: FunctionType, choose: Chooser, on_fault: Callable[[Unit, Exception], None]) -> None:
        self.following = Following(root, choose, self._note_unit)
        self.on_unit: Callable[[Unit], None] = lambda unit: None
        self._haste, self.compile_seconds = 1, 0.0
        self.clock = self.compiled_at = self._generating = 0
        self.history = History()
        self.assumptions = Assumptions(self.history, self._invalidate)
        self.spots: dict[Unit | Loop, _Hotspot] = {}
        self.on_change: list[Callable[[], None]] = []  # each is called when the code has changed
        self._on_fault = on_fault
        self._targets: dict[tuple[Unit, Convention], Target] = {}
        self._uncompiled: list[Target] = []
        self._finished: list[Version] = []
        self._kept: list[object] = []  # versions that may still be running
        self._generation, self._is_compiling = 0, False

    def _note_unit(self, unit: Unit) -> None:
        self.history.note_code(unit.scope, unit.code)
        unit.on_refusal = lambda: self.assumptions.give_up()
        self.on_unit(unit)

    def interpret(self, frame: Frame, outcome: object = NULL, reason: Reason | None = None) -> object:
        depth = _threads.depth = getattr(_threads, "depth", 0) + 1
        try:
            may_nest = depth < _MOST_NESTED and reason is not Reason.TOO_DEEP
            return Interpreter(self, may_nest).run(frame, outcome, is_fresh=False)
        finally:
            _threads.depth = depth - 1

    # Heat

    def note_call(self, work: int, seconds: float) -> None:
        """Compile sooner after a call of which the interpreter has taken a share, as the next is likely to be alike."""
        self._haste = _HASTE if work * _SECONDS_PER_STEP > seconds * _NOTICEABLE else 1

    def _spot(self, key: Unit | Loop) -> _Hotspot:
        if key not in self.spots:
            self.spots[key] = _Hotspot()
        spot = self.spots[key]
        if spot.generation != self._generation:  # what made it warm may have been compiled since
            spot.heat, spot.generation = spot.heat // 2, self._generation
        return spot

    def _is_hot(self, spot: _Hotspot, depth: int) -> bool:
        least = HOT * min(1 + depth / 4, 3) * (1 + spot.compiles)
        return spot.heat * self._haste > least and not self._is_compiling

    def note_return(self, frame: Frame) -> None:
        if frame.unit.is_generator:
            self._note_item(frame)
        elif frame.started is not None:
            self._spot(frame.unit).heat += self.clock - max(frame.started, self.compiled_at)

    def note_yield(self, frame: Frame) -> None:
        self._note_item(frame)
        loop = frame.at.loop
        while loop:
            self._spot(loop).heat, loop = 0, loop.parent

    def note_resumption(self, frame: Frame) -> None:
        frame.started = self.clock - self._generating

    def _note_item(self, frame: Frame) -> None:
        """Count a generator's work since it was resumed, but for that of the generators which it has resumed."""
        if frame.started is not None:
            work = self.clock - self._generating - frame.started
            frame.unit.note_item(work, is_last=frame.at.op is not Op.YIELD)
            self._generating += work + _STEP_PRICE * bool(frame.parent and frame.parent.unit.is_step)

    # Entering native code

    def run_function(self, frame: Frame) -> object:
        unit, spot = frame.unit, self._spot(frame.unit)
        spot.heat += _ENTRY_PRICE
        frame.started = self.clock
        if not (spot.versions or self._is_hot(spot, frame.depth)) or (LAZY in unit.results and frame.parent):
            return NULL
        parameters = frame.slots[: len(unit.parameters)]
        convention = Convention.of(unit)
        if (unit.place and not unit.is_shared) or any(type(each) is Lazy for each in parameters):
            return NULL
        if not all(map(_fits, parameters, convention.parameters)):
            return NULL
        _refresh(self.assumptions)
        if convention not in spot.versions and self._is_hot(spot, frame.depth):
            with self._compiling():
                self._target_for(unit, convention)
        if not (version := spot.versions.get(convention)):
            return NULL
        parameters += [tuple(frame.slots[-len(unit.code.co_freevars) :])] if convention.has_closure else []
        frame.slots.clear()
        self.clock += 4 * _ENTRY_PRICE
        word = self._enter(frame, version, *parameters)
        if type(word) is not _Word:
            return word
        return (
            _taken(word.value)
            if not convention.result
            else word.value
            if convention.result is int
            else exits.as_float(word.value)
        )

    def _enter(self, frame: Frame, version: Version, *args: object) -> object:
        """Run native code, from a frame like the user's. Return its word, or else its outcome."""
        measure_thread()
        self.clock += _ENTRY_PRICE
        floor = stack.floor(stack.DYNAMIC_FLOOR_KEY)
        try:
            return _Word(frame.unit.trampoline(frame.at, 1 + len(args), ())(version.run, floor, *args))
        except Unwind as unwind:
            return unwind.outcome
        except BaseException as error:
            strip_own_frames(error)
            return Raised(error)

    def run_loop(self, frame: Frame) -> tuple[Frame, object] | None:
        loop = frame.at.heads
        assert loop
        spot, mark = self._spot(loop), frame.marks.get(loop)
        spot.heat += 0 if mark is None else self.clock - max(mark, self.compiled_at)
        frame.marks = {each: time for each, time in frame.marks.items() if each.depth < loop.depth} | {loop: self.clock}
        is_hot = self._is_hot(spot, frame.depth + loop.depth) and mark is not None
        if not (is_hot or spot.versions):
            return None
        if spot.compiles >= _MOST_VERSIONS or frame.unit.refusal:
            return None
        _refresh(self.assumptions)
        leaves: list[object] = []
        shape = outline(frame.slots, leaves)
        if shape not in spot.versions and is_hot:
            with self._compiling():
                self._compile(frame.unit, Version(self, spot, shape, None), loop, leaves)
        if not (version := spot.versions.get(shape)):
            return None
        empty(frame.slots)
        word = self._enter(frame, version, leaves)
        if type(word) is not _Word:  # there was no memory, or no stack, to rebuild the frame
            frame.slots += [NULL] * len(shape)
            return frame, word
        (first, *others), outcome = _taken(word.value)
        frame.at, frame.slots = first.at, first.slots
        self.clock += _EXIT_PRICE
        for inner in others:
            frame = inner.call_from(frame)
        return frame, outcome

    # Compiling

    @contextmanager
    def _compiling(self) -> Iterator[None]:
        """Compile, and then compile each function that the new code calls."""
        with compiling_alone():
            started = perf_counter()
            self._is_compiling = True  # a signal's handler may call the function meanwhile
            try:
                yield
                while self._uncompiled:
                    target = self._uncompiled.pop()
                    self._compile(target.unit, Version(self, self._spot(target.unit), target.convention, target))
            except BaseException:  # some code may call what has no code yet
                self.assumptions.give_up()
                raise
            finally:
                self._is_compiling = False
                self.compile_seconds += perf_counter() - started
                self._install()
                self.compiled_at, self._generation = self.clock, self._generation + 1
            for listener in self.on_change:
                listener()

    def _target_for(self, unit: Unit, convention: Convention) -> Target:
        if (unit, convention) not in self._targets:
            self._targets[unit, convention] = Target(unit, convention)
            self._uncompiled.append(self._targets[unit, convention])
        return self._targets[unit, convention]

    def _compile(self, unit: Unit, version: Version, loop: Loop | None = None, leaves: Sequence[object] = ()) -> None:
        spot, target = version.spot, version.target
        spot.compiles, spot.heat = spot.compiles + 1, 0
        if spot.compiles >= _MOST_VERSIONS:
            (unit.drives or unit).refuse("what it meets keeps changing")
        surroundings = Surroundings(self.following, self.assumptions, self._target_for)
        try:
            if target:
                version.compiled = compile_function(target, surroundings, version)
                prototype: list[Any] = [
                    *map(_C_TYPES.get, target.convention.parameters),
                    *[ctypes.py_object] * target.convention.has_closure,
                ]
                version.run = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64, *prototype)(
                    version.compiled.native.address
                )
            else:
                assert loop
                version.compiled = compile_loop(unit, loop, version.key, leaves, surroundings, version)  # type: ignore[arg-type]
                version.run = _LOOP(version.compiled.native.address)
        except Exception as error:
            self.assumptions.give_up()
            unit = unit.drives or unit
            if not isinstance(error, RecursionError):
                unit.refuse(str(error) if isinstance(error, TooLarge) else "the compiler has failed on it")
            if not isinstance(error, RecursionError | TooLarge):
                self._on_fault(unit, error)
            return
        version.knew = {blamed: _knowledge(blamed) for blamed in version.compiled.blamed}
        self._finished.append(version)

    def _install(self) -> None:
        """Let the new versions be entered, now that all which they call has code."""
        finished, self._finished = self._finished, []
        self._kept += finished
        self.assumptions.publish()
        current = [version for version in finished if version.assumptions is self.assumptions]
        for version in sorted(current, key=lambda each: bool(each.target and each.target.cell.value)):
            if version.target:
                version.target.cell.value = version.compiled.native.address
        for version in current:
            version.spot.versions[version.key] = version

    def review(self, version: Version) -> None:
        """Replace a version whose exits have cost too much. A guard is given up if it has failed without news."""
        spot = version.spot
        price = (HOT / 20 + version.compiled.size * 4) * spot.compiles
        if version.cost < price or self._is_compiling or spot.versions.get(version.key) is not version:
            return
        total = version.failed.total()
        for blamed, count in version.failed.items():
            is_no_news = _knowledge(blamed) == version.knew.get(blamed) or (
                spot.compiles > _HOPEFUL_VERSIONS and getattr(blamed, "op", None) is Op.APPLY
            )
            blamed.failures += is_no_news and count * 20 >= total
            if spot.compiles > 1 and isinstance(blamed, Instruction) and not LARGE_INTS.isdisjoint(blamed.results):
                _expect_large_ints(blamed)
        del spot.versions[version.key]
        spot.heat = 100 * HOT * _MOST_VERSIONS
        if target := version.target:
            with self._compiling():
                self._uncompiled.append(target)

    def _invalidate(self) -> None:
        self._kept += self._targets.values()
        self._targets, self._uncompiled = {}, []
        self.assumptions = Assumptions(self.history, self._invalidate)
        for spot in self.spots.values():
            spot.heat += HOT * bool(spot.versions)
            spot.versions = {}
        for listener in self.on_change:
            listener()


class _Word:
    def __init__(self, value: int) -> None:
        self.value = value


def _taken(address: int) -> Any:
    """Take over the reference that native code has returned."""
    value = ctypes.cast(address, ctypes.py_object).value
    exits.release(address)
    return value
