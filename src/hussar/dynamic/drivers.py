"""Real generators whose frames are dynamic code.

Such a generator runs `_drive`, which calls a *step* for each item. Between steps, a cell holds the frame as a tuple: a
`Point`, and the values of the slots that are not empty. The step is an ordinary unit, which thaws the frame into a lazy
generator, takes one item of that, and freezes it again. So it is interpreted and compiled like any other loop.

Whatever is rare is left to CPython, by a real frame in the same state: `throw`, `close`, and a value sent to a
generator that delegates. So is a generator that does too little for each item to pay for the step.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Generator, Sequence
from functools import partial
from types import CellType, FunctionType
from typing import Any

from hussar.dynamic.bytecode.instructions import DONE, NULL, Fixed, Instruction, Marker, Op
from hussar.dynamic.bytecode.operations import define
from hussar.dynamic.frames import Lazy, Paused, real
from hussar.dynamic.kinds import Refined, refine
from hussar.dynamic.units import Unit, standing_in, strip_own_frames

LEFT = Marker("LEFT")  # what a step gives if CPython is to take it


class Point:
    """A place at which a generator goes on, with the slots that are not empty there."""

    def __init__(self, paused: Paused, present: tuple[bool, ...]) -> None:
        self.paused, self.present = paused, present

    def spread(self, values: Sequence[Any], absent: Any) -> list[Any]:
        given = iter(values)
        return [next(given) if is_present else absent for is_present in self.present]


def point_of(paused: Paused, present: Sequence[bool]) -> Point:
    key = paused.at, tuple(present)
    if key not in paused.unit.points:
        paused.unit.points[key] = Point(paused, key[1])
    return paused.unit.points[key]  # type: ignore[no-any-return]


def frozen(paused: Paused, slots: Sequence[Any]) -> tuple[Any, ...]:
    return point_of(paused, [each is not NULL for each in slots]), *[each for each in slots if each is not NULL]


def point_in(state: CellType, sent: object) -> Point | None:
    """Return where the frame goes on, or None if CPython is to go on with it."""
    point = state.cell_contents[0] if type(state.cell_contents) is tuple else None
    return point if point and point.paused.unit.is_driven and (sent is None or not point.paused.is_delegating) else None


refine(Point, lambda point: Refined(Point, point))


def thaw(state: CellType, point: Point, sent: object) -> Lazy:
    slots, state.cell_contents = point.spread(state.cell_contents[1:], NULL), None
    return Lazy(point.paused, [*slots, sent] if point.paused.has_started else slots)


def freeze(generator: Any, item: object, state: CellType) -> object:
    if type(generator) is Lazy and type(generator.maker) is Paused and generator.made is NULL:
        state.cell_contents = frozen(generator.maker, [*map(real, generator.parts[:-1])])
        generator.parts, generator.maker = (), None
    else:
        state.cell_contents = real(generator)
    return real(item)


def step_function() -> tuple[FunctionType, list[Instruction]]:
    """Make a function that stands for a step, and the instructions that are run in its place."""
    function = define("def f(state, sent): pass")

    def applying(callee: Callable[..., object], count: int) -> Instruction:
        step = Instruction(Op.APPLY, None, count)
        step.function, step.operands = callee, tuple[int | Fixed, ...](range(count))
        return step

    state, sent = (partial(Instruction, Op.LOAD, number) for number in range(2))
    steps = [state(), state(), sent(), applying(point_in, 2), Instruction(Op.COPY, 1), applying(operator.truth, 1)]
    steps += [test := Instruction(Op.BRANCH, False), sent(), applying(thaw, 3), advance := Instruction(Op.NEXT)]
    steps += [state(), applying(freeze, 3), Instruction(Op.RETURN)]
    for source, marker in ((advance, DONE), (test, LEFT)):
        source.target = Instruction(Op.CONST, marker)
        steps += [source.target, Instruction(Op.RETURN)]
    for step, following in zip(steps, steps[1:], strict=False):  # noqa: RUF007
        step.next = following
    return function, steps


def _as_real(state: CellType) -> Any:
    if type(held := state.cell_contents) is tuple:
        slots = held[0].spread(held[1:], NULL)
        held = state.cell_contents = held[0].paused.in_cpython([*slots, None] if held[0].paused.has_started else slots)
    return held


def _has_nothing_to_close(state: CellType) -> bool:
    paused = state.cell_contents[0].paused if type(state.cell_contents) is tuple else None
    return bool(paused and not paused.at.handler and not paused.is_delegating)


def _drive(step: Any, state: CellType, item: Any) -> Generator[Any, Any, Any]:
    """Unless the `item` is LEFT, the generator has started, and that is yielded first."""
    sent = thrown = None
    while True:
        try:
            if item is not LEFT:
                sent = yield (item, item := LEFT)[0]  # so that the frame does not keep it
        except BaseException as error:
            strip_own_frames(error)
            thrown = error
        try:
            if type(thrown) is GeneratorExit and _has_nothing_to_close(state):
                raise (thrown, thrown := None)[0]
            if thrown is not None:
                item = _as_real(state).throw((thrown, thrown := None)[0])
            elif (item := step(state, sent)) is DONE:
                return None
            elif item is LEFT:
                if sent is None:
                    return (yield from _as_real(state))
                item = _as_real(state).send(sent)
            sent = None
        except StopIteration:
            return None
        except BaseException as error:
            strip_own_frames(error)
            raise


def driver_of(unit: Unit) -> FunctionType:
    """Make the function that gives the unit's generators their names. It takes the step, the state and an item."""
    return FunctionType(standing_in(_drive.__code__, unit.code, unit.code.co_firstlineno), globals())


def driven(paused: Paused, slots: Sequence[Any]) -> Any:
    """Make the generator from the slots of its frame."""
    state = CellType(frozen(paused, slots[: -1 if paused.has_started else None]))
    generator = paused.unit.driver(paused.unit.step(), state, None if paused.has_started else LEFT)
    if paused.has_started:
        next(generator)
    return generator
