"""Joins the states that meet at an instruction.

The values that the states have in one place form a *column*. A column of numbers stays unboxed, and one of virtual
objects with one maker stays virtual, if each of them is in no other column. Whatever else differs is boxed. The joined
state's values are parameters of a new block, and `arrive` converts a state to them.

At the header of a loop all but constants become parameters, as the states that will come back are not known yet.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from types import MethodType
from typing import Any

from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.emitting.emitter import EXACT, IR_TYPES, Activation, Emitter
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Mixed, Number, State, Virtual
from hussar.dynamic.frames import Paused
from hussar.dynamic.kinds import LARGE_INTS, WIDE_INT, Unknown, class_of_kind
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import BOOL, F64, I64

Column = tuple[Abstract, ...]


def hinted_number(value: Boxed) -> Any:
    """Return the class of number that a value is likely to be, or `Mixed`, or None."""
    classes = {class_of_kind(kind) for kind in value.hint}
    if value.optional or not LARGE_INTS.isdisjoint(value.hint) or str in classes:
        return None
    if classes == {int, float} and WIDE_INT not in value.hint:
        return Mixed
    return classes.pop() if len(classes) == 1 and classes <= IR_TYPES.keys() else None


def unbox_as_hinted(e: Emitter, value: Boxed) -> Number | Mixed:
    cls = e.state.classes.get(value) or hinted_number(value)
    if cls is Mixed:
        return e.unbox_mixed(value)
    if value not in e.state.classes:
        e.guard(e.has_class(value, cls))
    return e.unbox(value, cls, WIDE_INT in value.hint)


class Join:
    """Unless it `speculates`, arriving needs no guard."""

    def __init__(self, e: Emitter, states: Sequence[State], speculates: bool, is_loop: bool = False) -> None:
        self.e, self._states, self._speculates, self._is_loop = e, states, speculates, is_loop
        self._escaping: list[set[Abstract]] = [set() for _ in states]
        present, count = e.state, -1
        while count != (count := sum(map(len, self._escaping))):
            self._joined: dict[Column, Abstract] = {}
            self._claimed: list[set[Abstract]] = [set() for _ in states]
            self._has_barrier = count > 0
            self.state = State(Block(), [])
            self.state.slots = [self._join(column) for column in zip(*[each.slots for each in states], strict=True)]
        e.state = present
        if not is_loop:
            self._keep_facts()

    def _join(self, column: Column) -> Abstract:
        if column not in self._joined:
            first = column[0]
            is_same = column.count(first) == len(column)
            if type(first) is Const and is_same:
                return first
            if not self._join_virtuals(column):
                if is_same and not self._is_loop and isinstance(first, Number | Mixed):
                    return first
                self._joined[column] = self._join_numbers(column) or self._join_boxed(column, is_same)
        return self._joined[column]

    def _join_virtuals(self, column: Column) -> bool:
        if not any(type(value) is Virtual for value in column):
            return False
        contents = [state.heap.get(value, (None, ())) for state, value in zip(self._states, column, strict=True)]  # type: ignore[arg-type]
        shapes = {(type(maker), maker, len(parts)) for maker, parts in contents}
        marks = zip(column, self._escaping, self._claimed, strict=True)
        if len(shapes) > 1 or any(value in escaping or value in claimed for value, escaping, claimed in marks):
            for value, state, escaping in zip(column, self._states, self._escaping, strict=True):
                escaping.update([each for each in state.reachable([value]) if type(each) is Virtual])
            return False
        for value, claimed in zip(column, self._claimed, strict=True):
            claimed.add(value)
        joined = self._joined[column] = Virtual()
        parts = [self._join(each) for each in zip(*[parts for _, parts in contents], strict=True)]
        self.state.heap[joined] = contents[0][0], tuple(parts)
        return True

    def _join_numbers(self, column: Column) -> Abstract | None:
        if all(type(value) is Boxed for value in column):
            return None
        classes, fits = set[Any](), True
        for state, value in zip(self._states, column, strict=True):
            self.e.state = state
            number = self.e.known_number(value)
            if number:
                classes.add(number.cls if isinstance(number, Number) else Mixed)
                if isinstance(number, Number) and number.cls is int:
                    fits &= abs(number.word.aux) < EXACT if number.word.op is ops.CONST else self._speculates
            elif type(value) is Boxed and self._speculates and (cls := hinted_number(value)):
                classes.add(self.e.state.classes.get(value, cls))
                fits &= WIDE_INT not in value.hint
            else:
                return None
        block = self.state.block
        if len(classes) == 1 and Mixed not in classes:
            return Number(cls := classes.pop(), block.add_param(IR_TYPES[cls]))
        return Mixed(block.add_param(F64), block.add_param(BOOL)) if fits and classes <= {int, float, Mixed} else None

    def _join_boxed(self, column: Column, is_same: bool) -> Boxed:
        e, first = self.e, column[0]
        hint: dict[Any, None] = {}
        classes, is_owned, is_stable = [], False, True
        for e.state, value in zip(self._states, column, strict=True):
            classes.append(None if value is e.null else e.known_class(value))
            if type(value) is Boxed:
                hint |= dict.fromkeys(value.hint or [classes[-1] or Unknown])
                is_owned |= value in e.state.owned
                is_stable &= value.is_stable
            elif value is not e.null:
                hint |= dict.fromkeys([classes[-1] or Unknown] if type(value) is not Mixed else [int, float])
                is_owned |= type(value) is Virtual or (type(value) is not Const and classes[-1] not in (bool, str))
        if is_same and type(first) is Boxed and not self._is_loop:
            joined = first
        else:
            joined = Boxed(self.state.block.add_param(I64), hint, is_stable and not is_owned)
            joined.optional = any(value is e.null or getattr(value, "optional", False) for value in column)
            joined.is_new = any(type(value) is Virtual or getattr(value, "is_new", False) for value in column)
        if is_owned or (self._has_barrier and not is_stable):
            self.state.owned[joined] = None
        is_likely = self._is_loop and self._speculates and {*map(class_of_kind, hint)} == {classes[0]}
        if classes[0] and not joined.optional and all(cls is classes[0] or (is_likely and not cls) for cls in classes):
            self.state.classes[joined] = classes[0]
        return joined

    def _keep_facts(self) -> None:
        first, *others = self._states
        for name in ("classes", "numbers", *(() if self._has_barrier else ("loads",))):
            common = getattr(first, name).items()
            for other in others:
                common = [(key, value) for key, value in common if getattr(other, name).get(key) is value]
            getattr(self.state, name).update(common)

    def shape(self) -> list[object]:
        """Describe the joined state. Code for one state serves any other of its shape."""
        state, numbers = self.state, dict[Abstract, int]()
        shape: list[object] = []
        values = state.slots.copy()
        for value in values:  # grows as it goes
            if type(value) is Const or value in numbers:
                shape.append(numbers.get(value, value))
                continue
            numbers[value] = len(numbers)
            if type(value) is Boxed:
                shape.append(
                    (value in state.owned, value.is_stable, value.optional, value.is_new, state.classes.get(value))
                )
            elif type(value) is Virtual:
                shape.append(state.heap[value][0])
                values += state.heap[value][1]
            else:
                shape.append(getattr(value, "cls", Mixed))
        return shape

    def _pairs(self, state: State) -> dict[Abstract, Abstract]:
        """Find what the state has in the place of each joined value."""
        pairs: dict[Abstract, Abstract] = {}
        pending = list(zip(self.state.slots, state.slots, strict=True))
        for joined, value in pending:  # grows as it goes
            if type(joined) is not Const and joined not in pairs:
                pairs[joined] = value
                if type(joined) is Virtual:
                    pending += zip(self.state.heap[joined][1], state.heap[value][1], strict=True)  # type: ignore[index]
        return pairs

    def arrive(self, state: State) -> None:
        """End the state's block with a jump to the joined state. Guards come first, while it can still be left."""
        e, joined_state = self.e, self.state
        e.enter(state)
        pairs, args = self._pairs(state), dict[Value, Value]()
        for joined, value in pairs.items():
            if isinstance(joined, Number | Mixed) and (self._is_loop or joined is not value):
                args |= self._converted(joined, e.known_number(value) or unbox_as_hinted(e, value))  # type: ignore[arg-type]
            elif type(value) is Boxed and (cls := joined_state.classes.get(joined)) and value not in state.classes:  # type: ignore[arg-type]
                e.guard(e.has_class(value, cls))
        objects = [joined for joined in pairs if type(joined) is Boxed]
        references = Counter[Any]()
        for joined, value in zip(objects, boxed(e, *[pairs[each] for each in objects]), strict=True):
            references[value] += joined in joined_state.owned
            args[joined.word] = e.pointer(value)
        for value, count in references.items():
            for _ in range(count):
                e.take(value)
        for value in list(state.owned):  # numbers that have been unboxed, and what a new object also refers to
            e.release(value)
        e.b.jump(joined_state.block, *[args[param] for param in joined_state.block.params])

    def _converted(self, joined: Number | Mixed, number: Number | Mixed) -> dict[Value, Value]:
        if isinstance(joined, Number):
            return {joined.word: number.word}
        is_int = number.is_int if isinstance(number, Mixed) else self.e.b.const(BOOL, number.cls is int)
        return {joined.word: self.e.as_float(number, exact=True), joined.is_int: is_int}


def conflicts(e: Emitter, state: State, activation: Activation) -> tuple[tuple[object, ...], tuple[object, ...]]:
    """Tell what a join with unlike states would lose: the methods about to be called, and what would be boxed."""
    e.state, base, size = state, activation.base, activation.unit.size
    methods: list[object] = []
    forms: list[object] = []
    for place, value in enumerate(state.slots[base:]):
        if type(value) is Virtual:
            maker, parts = state.heap[value]
            forms.append((type(maker), maker))
            methods += parts[:1] if place >= size and (maker is MethodType or maker is do.bound) else ()
            methods += [maker] if type(maker) is Paused and activation.unit.is_step else []
        elif type(value) is Boxed:
            forms.append(Number if hinted_number(value) or value in state.numbers else None)
        else:
            forms.append(Number if (number := e.known_number(value)) and getattr(number, "cls", 0) is not str else None)
    methods += [each for each in state.slots[base:] if type(each) is Const] if activation.unit.is_step else []
    top = state.slots[-1] if len(forms) > size else None
    forms.append(top if type(top) is Const and (top is e.none or type(top.value) is bool) else None)
    return tuple(methods), tuple(forms)
