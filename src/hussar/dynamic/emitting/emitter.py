"""Emits the code of one instruction at a time: guards and exits, references, and the boxing of values.

While an instruction is emitted its operands stay on the stack, and it has no visible effect before its last guard. So
a guard that fails can have the interpreter start the instruction over. An exit also serves all later guards, up to the
next store, call or change of a reference count, since the interpreter may as well repeat what has had no effect.

An instruction is written for one class of each operand. If several were seen, asking for the class *forks*: the code
goes on with the likeliest, and the instruction is emitted again for the rest. Where a guard has failed before, it leads
to the generic form of the instruction and not to an exit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from hussar.dynamic import exits, layout
from hussar.dynamic.assumptions import Assumptions
from hussar.dynamic.bytecode.instructions import NULL, Instruction, Op, Speculation
from hussar.dynamic.bytecode.operations import build_tuple
from hussar.dynamic.emitting import freeing, routines
from hussar.dynamic.emitting.accessors import add_references, short_int, unsigned
from hussar.dynamic.emitting.allocating import new_float, new_int
from hussar.dynamic.emitting.routines import FAILED, is_between, is_of
from hussar.dynamic.emitting.values import INERT, Abstract, Boxed, Const, Contents, Mixed, Number, State, Virtual
from hussar.dynamic.exits import Exit, Reason, Source
from hussar.dynamic.frames import Paused
from hussar.dynamic.kinds import LARGE_INTS, WIDE_INT, Unknown, class_of_kind
from hussar.dynamic.units import Unit
from hussar.frontend.emitting.objects import ObjectBuilder, Objects
from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import BOOL, F64, I8, I64
from hussar.tensor.builder import known
from hussar.tuples import NamedTuple

EXACT = 1 << 53  # ints below this size are floats too
MOST_CASES = 4
FLOATS, INTEGERS, BOOLEANS = (float, np.float64), (int, np.int64), (bool, np.bool_)
IR_TYPES = dict.fromkeys(FLOATS, F64) | dict.fromkeys((*INTEGERS, str), I64) | dict.fromkeys(BOOLEANS, BOOL)
_FROM_WORD: dict[type, Callable[[int], object]] = {
    **{cls: cls for cls in (*INTEGERS, *BOOLEANS)},
    float: exits.as_float,
    np.float64: lambda word: np.float64(exits.as_float(word)),
    str: chr,
}


class Activation(NamedTuple):
    """A frame of the code. Its slots start at `base`, and its caller waits `at` an instruction."""

    unit: Unit
    base: int
    caller: Activation | None = None
    at: Any = None


class Step:
    """One instruction in the making. `height` is that of the slots without its operands."""

    __slots__ = ("activation", "at", "fallbacks", "forks", "height", "is_generic", "operands")

    def __init__(self, activation: Activation, at: Instruction, height: int) -> None:
        self.activation, self.at, self.height = activation, at, height
        self.operands: Sequence[Abstract] = ()
        self.forks: list[State] = []
        self.fallbacks: list[State] = []  # that are to take the generic form
        self.is_generic = False


class Emitter:
    step: Step

    def __init__(self, function: Function, assumptions: Assumptions) -> None:
        self.b = b = ObjectBuilder(function, Objects())
        self.assumptions = assumptions
        self.state = State(b.block, [])
        self.exits: list[Exit] = []
        self.blamed: list[Speculation] = [Speculation()]  # by number; the first takes the blame for nothing
        self.constants: dict[object, Const] = {}  # which the code keeps alive
        self.null, self.none = self.constant(NULL), self.constant(None)
        self.buffer = b.slot(8 * exits.FIRST)
        self.arguments = b.slot(8)
        self.way_out = Block(I64, I64, cold=True)  # takes the numbers of an exit and of what is to blame
        self.out_of_memory = Block(cold=True)

    def enter(self, state: State) -> None:
        self.state, self.b.block = state, state.block

    def suspend(self) -> State:
        self.state.block = self.b.block
        return self.state

    def split(self, condition: Value, cold: bool = False) -> State:
        """Go on where the condition holds, and return the state in which it does not."""
        other = self.state.copy(Block(cold=cold))
        self.b.function.blocks.append(other.block)
        self.b.proceed_if(condition, other.block)
        return other

    @contextmanager
    def aside(self, state: State) -> Iterator[None]:
        present = self.suspend()
        self.enter(state)
        yield
        self.enter(present)

    # Values

    def constant(self, value: object) -> Const:
        key = (type(value), value) if type(value) in (int, str) else id(value)
        if key not in self.constants:
            self.constants[key] = Const(value)
        return self.constants[key]

    def address(self, value: object) -> Value:
        return self.b.word(0 if value is NULL else id(self.constant(value).value))

    def constant_of(self, value: Abstract) -> Any:
        return value.value if type(value) is Const else NULL

    def virtual(self, maker: Any, *parts: Abstract) -> Virtual:
        value = Virtual()
        self.state.heap[value] = maker, tuple([self.current(part) for part in parts])
        return value

    def virtual_tuple(self, *items: Abstract) -> Virtual:
        return self.virtual(build_tuple, *items)

    def current(self, value: Abstract) -> Abstract:
        """Return what stands for the value now, as a virtual one may have been made during this instruction."""
        return self.state.made.get(value, value)  # type: ignore[arg-type]

    def contents(self, value: Abstract) -> Contents:
        """Give a virtual object's maker and parts, or else None and no parts."""
        return self.state.heap.get(value, (None, ()))  # type: ignore[arg-type]

    def boolean(self, word: Value) -> Abstract:
        return self.constant(bool(word.aux)) if word.op is ops.CONST else Number(bool, word)

    def new(self, word: Value, cls: type | None = None) -> Boxed:
        """Stand for a reference that the code has been given."""
        value = Boxed(word, is_new=cls not in INERT)
        self.state.owned[value], self.state.exit = None, None
        return self.with_class(value, cls)

    def with_class(self, value: Boxed, cls: type | None) -> Boxed:
        if cls:
            self.state.classes[value] = self.constant(cls).value
            value.hint = value.hint or (cls,)
        return value

    def cached(self, key: tuple[Any, ...], read: Callable[[], Any]) -> Any:
        """Read or test something, unless that has been done since the last barrier."""
        if key not in self.state.loads:
            self.state.loads[key] = read()
        return self.state.loads[key]

    def forget(self, what: object) -> None:
        """Note a store, which may have changed any load whose key starts with that."""
        self.state.loads = {key: value for key, value in self.state.loads.items() if key[0] != what}
        self.state.exit = None

    # Guards and exits

    def is_cautious(self) -> bool:
        at = self.step.at
        return bool(at.failures or (at.has_raised and at.op is Op.APPLY))

    def guard(self, condition: Value, blame: Speculation | None = None, may_fail: bool = False) -> None:
        """Go on only where the condition holds. If it `may_fail`, it is known to do so at times."""
        if known(condition):
            return
        if (may_fail or self.is_cautious()) and not self.step.is_generic and not blame:
            self.step.fallbacks.append(self.split(condition, cold=not may_fail))
            return
        self.blamed.append(blame or self.step.at)
        self.b.proceed_if(condition, self.checkpoint(), len(self.blamed) - 1)

    def fork(self, condition: Value, value: Abstract, case: object) -> None:
        other = self.split(condition)
        other.excluded |= {(value, case)}
        self.step.forks.append(other)

    def checkpoint(self) -> Block:
        if not self.state.exit:
            self.state.exit = self.exit_block(self.state, Reason.GUARD)
        return self.state.exit

    def exit_block(self, state: State, reason: Reason, where: tuple[Activation, Instruction] | None = None) -> Block:
        """Make a block that leaves to the interpreter. It takes the number of what is to blame."""
        activation: Activation | None
        activation, at = where or (self.step.activation, self.step.at)
        frames = []
        while activation:
            frames.append((activation.unit, at, activation.base))
            at, activation = activation.at, activation.caller
        writer = _ExitWriter(state)
        slots = list(map(writer.source, state.slots))
        owned = [writer.number(value.word) for value in state.owned]
        size = exits.FIRST + len(writer.words)
        self.exits.append(Exit(reason, frames[::-1], slots, writer.virtuals, owned, size))
        self.buffer.aux = max(self.buffer.aux, 8 * size)
        b, present, block = self.b, self.b.block, Block(I64, cold=True)
        b.place(block)
        for word, number in writer.words.items():
            b.set_field(self.buffer, 8 * number, b.convert(ops.ZEXT, I64, word) if word.type is BOOL else word)
        b.jump(self.way_out, len(self.exits) - 1, *block.params)
        b.block = present
        return block

    def ensure_allocated(self, word: Value) -> Value:
        self.b.proceed_if(self.b.op(ops.NE, word, 0), self.out_of_memory)
        return word

    # Classes

    def known_class(self, value: Abstract) -> Any:
        value = self.current(value)
        value = self.state.numbers.get(value, value) if type(value) is Mixed else value
        if type(value) is Const:
            return type(value.value)
        if type(value) is Number:
            return value.cls
        if type(value) is Virtual:
            return class_made_by(self.state.heap[value][0])
        return self.state.classes.get(value)  # type: ignore[arg-type]

    def kinds(self, value: Abstract) -> Counter[Any]:
        """Count the kinds that a boxed value has been seen to have, where the other operands were as they are here."""
        step, counts = self.step, Counter[Any]()
        if value in step.operands:
            place = step.operands.index(value)
            others = [(n, cls) for n, each in enumerate(step.operands) if (cls := self.state.classes.get(each))]  # type: ignore[arg-type]
            seen = list(step.at.seen.items())
            for n, each in enumerate(step.operands[:2]):  # each callee has arguments of its own
                if each is not value and (callee := self.state.loads.get(("callee", each))):
                    seen = [pair for pair in seen if pair[0][n] == callee] or seen
            fitting = [pair for pair in seen if all(class_of_kind(pair[0][n]) in (cls, Unknown) for n, cls in others)]
            for kinds, count in fitting or seen:
                counts[kinds[place]] += count
        if not counts and type(value) is Boxed:
            counts.update(list(value.hint))
        if cls := self.state.classes.get(value):  # type: ignore[arg-type]
            return Counter({kind: n for kind, n in counts.items() if class_of_kind(kind) is cls} or [cls])
        excluded = self.state.excluded
        taken = [kind for kind in counts if (value, kind) in excluded or (value, class_of_kind(kind)) in excluded]
        return Counter({kind: n for kind, n in counts.items() if kind not in taken})

    def class_of(self, value: Abstract, most: int = MOST_CASES) -> Any:
        """Return the class of the value, testing it if need be, or None if too many are likely."""
        if (cls := self.known_class(value)) or self.step.is_generic:
            return cls
        if type(value) is Mixed:
            return self._settle_mixed(value).cls
        if type(value) is not Boxed:
            return None
        counts = Counter[Any]()
        for kind, count in self.kinds(value).items():
            counts[class_of_kind(kind)] += count
        if (
            not counts
            or Unknown in counts
            or len(counts) + sum(isinstance(case, type) for _, case in self.state.excluded) // 2 > most
        ):
            return None
        cls = counts.most_common(1)[0][0]
        self.test_case(self.has_class(value, cls), value, cls, is_last=len(counts) == 1)
        return self.with_class(value, cls) and cls

    def has_class(self, value: Boxed, cls: type) -> Value:
        if cls is type(None):
            return self.b.op(ops.EQ, value.word, id(None))
        return is_of(self.b, value.word, self.constant(cls).value)

    def test_case(self, condition: Value, value: Abstract, case: object, is_last: bool) -> None:
        if is_last:
            self.guard(condition)
        else:
            self.fork(condition, value, case)

    # Numbers

    def _settle_mixed(self, value: Mixed) -> Number:
        b = self.b
        if (value, float) in self.state.excluded:
            number = Number(int, b.convert(ops.FTOSI, I64, value.word))
        else:
            self.fork(b.op(ops.NOT, value.is_int), value, float)
            number = Number(float, value.word)
        self.state.numbers[value] = number
        return number

    def known_number(self, value: Abstract) -> Number | Mixed | None:
        if type(value) is Const:
            cls, number = type(value.value), value.value
            if cls is str:
                return Number(str, self.b.word(ord(number))) if len(number) == 1 and number.isascii() else None
            if not any(cls is each for each in IR_TYPES) or (cls is int and not FAILED < number < -FAILED):
                return None
            return Number(cls, self.b.const(IR_TYPES[cls], (float if cls in FLOATS else int)(number)))
        return self.state.numbers.get(value, value if isinstance(value, Number | Mixed) else None)

    def number_of(self, value: Abstract) -> Number | Mixed | None:
        """Unbox a value that is, or has been seen to be, a number."""
        if (number := self.known_number(value)) or type(value) is not Boxed or self.step.is_generic:
            return number if number and getattr(number, "cls", None) is not str else None
        kinds = self.kinds(value)
        if kinds.keys() == {int, float}:
            return self.unbox_mixed(value)
        if not any(class_of_kind(kind) in IR_TYPES and kind not in LARGE_INTS for kind in kinds):
            return None
        cls = self.class_of(value)
        if cls is str or cls not in IR_TYPES:
            return None
        may_be_large = not LARGE_INTS.isdisjoint(kinds)
        return self.unbox(value, cls, WIDE_INT in kinds or may_be_large, may_be_large)

    def int_of(self, value: Abstract) -> Value | None:
        """Give the value as an index would take it."""
        if type(number := self.number_of(value)) is Mixed:
            self.guard(number.is_int)
            return self.b.convert(ops.FTOSI, I64, number.word)
        if not isinstance(number, Number) or number.cls not in (*INTEGERS, bool):
            return None
        return self.b.convert(ops.ZEXT, I64, number.word) if number.cls is bool else number.word

    def unbox(self, value: Boxed, cls: type, is_wide: bool = False, may_fail: bool = False) -> Number:
        """Read a number whose class is known."""
        b = self.b
        if cls in BOOLEANS:
            word = b.op(ops.EQ, value.word, id(cls(True)))
        elif cls is not int:
            word = b.field(value.word, layout.FLOAT_VALUE, IR_TYPES[cls])
        else:
            is_short, word = short_int(b, value.word)
            if is_wide or self.step.at.failures:
                (word,) = b.either(is_short, lambda: [word], lambda: [routines.wide_int(b, value.word)])
                is_short = b.op(ops.NE, word, FAILED)
            self.guard(is_short, may_fail=may_fail)
        number = self.state.numbers[value] = Number(cls, word)
        return number

    def unbox_mixed(self, value: Boxed) -> Mixed:
        b, is_float = self.b, is_of(self.b, value.word, float)

        def from_int() -> list[Value]:
            self.guard(is_of(b, value.word, int))
            is_short, word = short_int(b, value.word)
            self.guard(is_short)
            return [b.convert(ops.SITOF, F64, word)]

        (word,) = b.either(is_float, lambda: [b.field(value.word, layout.FLOAT_VALUE, F64)], from_int)
        number = self.state.numbers[value] = Mixed(word, b.op(ops.NOT, is_float))
        return number

    def as_float(self, number: Number | Mixed, exact: bool = False) -> Value:
        b, word = self.b, number.word
        if word.type is F64:
            return word
        word = b.convert(ops.ZEXT, I64, word) if word.type is BOOL else word
        if exact:
            self.guard(is_between(b, word, -EXACT, EXACT))
        return b.const(F64, float(word.aux)) if word.op is ops.CONST else b.convert(ops.SITOF, F64, word)

    def box_number(self, number: Number | Mixed) -> Boxed:
        b, word = self.b, number.word
        if isinstance(number, Mixed):
            as_int = lambda: [new_int(b, b.convert(ops.FTOSI, I64, word))]  # noqa: E731
            (made,) = b.either(number.is_int, as_int, lambda: [new_float(b, word)])
            boxed = self.new(self.ensure_allocated(made))
            boxed.is_new = False
        elif number.cls in BOOLEANS:
            boxed = self.with_class(Boxed(b.pick(word, id(number.cls(1)), id(number.cls(0))), (), True), number.cls)
        elif number.cls is str:
            table = b.word(id(self.constant(CHARACTERS).value) + layout.TUPLE_ITEMS)
            boxed = self.with_class(Boxed(b.field(table, b.op(ops.MUL, word, 8)), (), True), str)
        elif number.cls in (int, float):
            made = (new_int if number.cls is int else new_float)(b, word)
            boxed = self.new(self.ensure_allocated(made), number.cls)
        else:
            boxed = self.new(self.ensure_allocated(b.invoke("PyType_GenericAlloc", id(number.cls), 0)), number.cls)
            b.set_field(boxed.word, layout.FLOAT_VALUE, word)
        self.state.numbers[boxed] = number
        return boxed

    # References

    def pointer(self, value: Const | Boxed) -> Value:
        return self.address(value.value) if isinstance(value, Const) else value.word

    def take(self, value: Const | Boxed) -> Value:
        """Give a reference that is about to be stored. An owned value passes on its own, and becomes fragile."""
        self.state.exit = None
        if value in self.state.owned:
            del self.state.owned[value]
        elif isinstance(value, Boxed) and value.optional:
            self.b.perform("Py_IncRef", value.word)
        elif value is not self.null:
            add_references(self.b, self.pointer(value), 1)
        return self.pointer(value)

    def pin(self, value: Boxed) -> None:
        self.take(value)
        self.state.owned[value] = None

    def barrier(self, *operands: Abstract) -> None:
        self.keep_alive(*operands)
        self.state.loads, self.state.exit = {}, None

    def keep_alive(self, *operands: Abstract, only_inert: bool = False) -> None:
        """Pin all that is fragile and still needed. A number that is no operand is kept in its unboxed form.

        An inert object is released without a barrier, so those are pinned whenever an object loses a reference.
        """
        state = self.state
        for value in state.reachable([*state.slots, *operands]):
            if type(value) is Boxed and state.is_fragile(value):
                if only_inert and state.classes.get(value, int) not in INERT:
                    continue
                if value in state.numbers and value not in operands and value not in self.step.operands:
                    state.replace(value, state.numbers[value])
                else:
                    self.pin(value)

    def forget_classes(self) -> None:
        """Note a call that may have assigned to an object's `__class__`."""
        classes = self.state.classes
        self.state.classes = {value: cls for value, cls in classes.items() if cls.__flags__ & layout.IMMUTABLE}

    def sweep(self) -> None:
        """Release what no slot leads to any more."""
        state = self.state
        if state.made or state.excluded:
            state.made, state.excluded = {}, frozenset()
        if not state.owned and not state.heap:
            return None
        needed = state.reachable()
        unneeded_virtuals = [value for value in state.heap if value not in needed]
        if unclosed := [each for each in unneeded_virtuals if _must_be_closed(state.heap[each][0])]:
            self.close(unclosed)
            return self.sweep()
        for virtual in unneeded_virtuals:
            del state.heap[virtual]
        unneeded = [value for value in state.owned if value not in needed]
        if any(state.classes.get(value) not in INERT and value not in state.numbers for value in unneeded):
            self.barrier()
        for value in unneeded:
            self.release(value)
        return None

    def close(self, generators: Sequence[Virtual]) -> None:
        """Make generators real that have been left inside `try`, so that their end runs their handlers."""
        raise NotImplementedError

    def release(self, value: Boxed) -> None:
        b = self.b
        del self.state.owned[value]
        self.state.exit = None
        if value.is_new or value.optional or b.block.cold:
            freeing.release(b, value.word)
        else:
            is_last = b.op(ops.EQ, add_references(b, value.word, -1), 0)
            b.when(is_last, lambda: freeing.free(b, value.word), rare=True)

    def array_of(self, words: Sequence[Value]) -> Value:
        """Put the words in memory that lasts until the next such call."""
        self.arguments.aux = max(self.arguments.aux, 8 * len(words))
        for place, word in enumerate(words):
            self.b.set_field(self.arguments, 8 * place, word)
        return self.arguments

    def byte(self, base: Value, offset: Value | int) -> Value:
        return unsigned(self.b, base, offset, I8)


CHARACTERS = tuple(map(chr, range(128)))
CLASSES_MADE: dict[int, type] = {}  # by the id of a maker that is a function


def class_made_by(maker: Any) -> Any:
    return maker if isinstance(maker, type) else getattr(maker, "cls", None) or CLASSES_MADE.get(id(maker))


def _must_be_closed(maker: object) -> bool:
    return type(maker) is Paused and maker.at.handler is not None


def _mixed_value(word: int, is_int: int) -> object:
    return int(exits.as_float(word)) if is_int else exits.as_float(word)


class _ExitWriter:
    def __init__(self, state: State) -> None:
        self._heap = state.heap
        self._numbers: dict[Virtual, int] = {}
        self.words: dict[Value, int] = {}
        self.virtuals: list[Any] = []

    def number(self, word: Value) -> int:
        return self.words.setdefault(word, exits.FIRST + len(self.words))

    def source(self, value: Abstract) -> Source:
        if type(value) is Const:
            return exits.CONSTANT, value.value
        if type(value) is Boxed:
            return exits.OBJECT, self.number(value.word)
        if type(value) is Number:
            return exits.NATIVE, _FROM_WORD[value.cls], self.number(value.word)
        if type(value) is Mixed:
            return exits.NATIVE, _mixed_value, self.number(value.word), self.number(value.is_int)
        assert type(value) is Virtual
        if value not in self._numbers:
            self._numbers[value] = len(self.virtuals)
            self.virtuals.append(None)
            maker, parts = self._heap[value]
            self.virtuals[self._numbers[value]] = maker, list(map(self.source, parts))
        return exits.VIRTUAL, self._numbers[value]
