"""Iterators over builtin containers. One that a loop consumes is just a position."""

from __future__ import annotations

from ctypes import c_int64
from types import GeneratorType
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.bytecode.instructions import DONE, Op
from hussar.dynamic.emitting.accessors import has_next_in_range, next_in_range
from hussar.dynamic.emitting.buffers import elements_of, read
from hussar.dynamic.emitting.containers import item, size_of
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.emitter import CLASSES_MADE
from hussar.dynamic.emitting.making import Recipe, boxed
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.text import character, is_ascii
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number, Virtual
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.tensor.builder import known
from hussar.tuples import NamedTuple

RANGE_ITERATOR = type(iter(range(0)))
_FAR = 1 << 62  # a counter that starts within this does not overflow


class Counting(NamedTuple):
    """Makes an iterator over a range, from its next number, its stop and its step."""

    is_rising: bool

    @property
    def cls(self) -> Any:
        return RANGE_ITERATOR

    def recipe(self, e: Control, parts: tuple[Abstract, ...]) -> Recipe | None:
        return Recipe(e.virtual(range, *parts), {})

    def __call__(self, start: int, stop: int, step: int) -> object:
        return iter(range(start, stop, step))


class Indexing(NamedTuple):
    """Makes an iterator over a sequence of a class and a kind, from that and its next index."""

    base: Any
    kind: Any = None
    is_reversed: bool = False

    def recipe(self, e: Control, parts: tuple[Abstract, ...]) -> Recipe | None:
        if self.is_reversed or self.base is memoryview:
            return None
        if _is_zero(parts[1]):
            return Recipe(parts[0], {})
        return Recipe(parts[0], {layout.ITERATOR_INDEX: parts[1]}) if self.base in (list, tuple) else None

    def __call__(self, sequence: Any, index: int) -> object:
        if self.is_reversed and index >= len(sequence):
            return iter(())
        if self.base is memoryview:
            return _over_view(sequence, index)
        iterator: Any = reversed(sequence) if self.is_reversed else iter(sequence)
        iterator.__setstate__(index)
        return iterator


class Scanning(NamedTuple):
    """Makes an iterator over a dict's view, or else a set, from the table, its size, a place and the items left."""

    view: Any = None

    @property
    def offsets(self) -> tuple[int, ...]:
        left = layout.DICT_ITERATOR_LEFT if self.view else layout.SET_ITERATOR_LEFT
        return layout.TABLE_ITERATOR_USED, layout.TABLE_ITERATOR_PLACE, left

    def recipe(self, e: Control, parts: tuple[Abstract, ...]) -> Recipe | None:
        iterable = e.virtual(self.view, parts[0]) if self.view else parts[0]
        return Recipe(iterable, dict(zip(self.offsets, parts[1:], strict=True)))

    def __call__(self, table: Any, *words: int) -> object:
        iterator = iter(self.view(table) if self.view else table)
        for offset, word in zip(self.offsets, words, strict=True):
            _set_field(iterator, offset, word)
        return iterator


def _over_view(view: memoryview, index: int) -> object:
    """Make an iterator over a memoryview. One that has been released has none, so a view of its own stands in."""
    try:
        iterator = iter(view)
    except ValueError:
        with memoryview(bytes(layout.word(layout.word_of(view, layout.VIEW_SHAPE)))) as released:
            iterator = iter(released)
    _set_field(iterator, layout.ITERATOR_INDEX, index)
    return iterator


def _set_field(iterator: object, offset: int, word: int) -> None:
    c_int64.from_address(id(iterator) + offset).value = word


_VIEWS = (dict.keys, dict.values, dict.items)
CLASSES_MADE |= {id(view): type(view({})) for view in _VIEWS}
IN_PLACE = {type(iter([])): list, type(iter(())): tuple, RANGE_ITERATOR: range}


def _is_zero(value: Abstract) -> bool:
    return type(value) is Number and known(value.word) == 0


def _is_native(e: Control, iterator: Abstract) -> bool:
    """Whether it is a virtual iterator that nothing else refers to, and so can be advanced without a call."""
    maker, parts = e.contents(iterator)
    if maker is enumerate or maker is zip:
        inner = parts[:1] if maker is enumerate else parts
        within = [each for part in inner for each in e.state.reachable([part]) if type(each) is Virtual]
        return len({*within}) == len(within) and all(_is_native(e, each) for each in inner)
    return type(maker) in (Counting, Indexing, Scanning)


@handles(range)
def _range(
    e: Control, first: Abstract, second: Abstract | None = None, third: Abstract | None = None
) -> Abstract | None:
    given = (first, second, third or e.constant(1)) if second else (e.constant(0), first, e.constant(1))
    words = [word for each in given if (word := e.int_of(each)) is not None]
    if len(words) < 3:
        return None
    e.guard(e.b.fold(ops.NE, words[2], 0))
    return e.virtual(range, *[Number(int, word) if known(word) is None else e.constant(word.aux) for word in words])


def _words(e: Control, parts: tuple[Abstract, ...]) -> list[Value]:
    return [word for part in parts if (word := e.int_of(part)) is not None]


def _over_range(e: Control, value: Abstract) -> Abstract | None:
    b, held = e.b, e.constant_of(value)
    parts = (*map(e.constant, (held.start, held.stop, held.step)),) if type(held) is range else e.contents(value)[1]
    if len(words := _words(e, parts)) < 3:
        return None
    start, stop, step = words
    is_rising = known(step) > 0 if known(step) else (value, range) not in e.state.excluded
    if not known(step) and is_rising:
        e.fork(b.op(ops.LT, 0, step), value, range)
    if known(step) not in (1, -1):
        e.guard(b.fold(ops.ULT, b.fold(ops.OR, b.op(ops.ABS, stop), b.op(ops.ABS, step)), _FAR))
    return e.virtual(Counting(is_rising), Number(int, start), *parts[1:])


@handles(iter)
def iterator_of(e: Control, value: Abstract) -> Abstract | None:
    if e.is_lazy(value) or _is_native(e, value):
        return value
    cls = e.class_of(value)
    if cls is range:
        return _over_range(e, value)
    if cls in (GeneratorType, enumerate, zip, *IN_PLACE):
        return value
    maker, parts = e.contents(value)
    if maker in _VIEWS or (cls and issubclass(cls, dict) and e.lookup(cls, "__iter__") is dict.__iter__):
        table = parts[0] if parts else value
        assert isinstance(table, Const | Boxed)
        e.guard(e.b.op(ops.EQ, e.b.field(e.pointer(table), layout.DICT_VALUES), 0))
        size = Number(int, size_of(e, table, dict))
        return e.virtual(Scanning(maker or dict.keys), table, size, Number(int, e.b.word(0)), Number(int, size.word))
    if cls in (set, frozenset):
        assert isinstance(value, Const | Boxed)
        size = Number(int, size_of(e, value, set))
        return e.virtual(Scanning(), value, size, Number(int, e.b.word(0)), Number(int, size.word))
    if cls and cls is not list and issubclass(cls, list) and e.lookup(cls, "__iter__") is list.__iter__:
        return e.virtual(Indexing(list), value, Number(int, e.b.word(0)))
    if cls in (list, tuple) or (cls is str and type(value) is not Number and is_ascii(e, value)):
        return e.virtual(Indexing(cls), *boxed(e, value), Number(int, e.b.word(0)))
    if (elements := elements_of(e, value)) and elements.cls and len(elements.shape) == 1:
        return e.virtual(Indexing(cls, next(iter(e.kinds(value)), cls)), value, Number(int, e.b.word(0)))
    return None


@handles(*_VIEWS, named=True)
def _view(e: Control, view: Any, table: Abstract) -> Abstract | None:
    return e.virtual(view, table) if issubclass(e.class_of(table) or object, dict) else None


@handles(reversed)
def _reversed(e: Control, value: Abstract) -> Abstract | None:
    cls, b = e.class_of(value), e.b
    if cls is list and isinstance(value, Const | Boxed):
        return e.virtual(Indexing(list, None, True), value, Number(int, b.op(ops.SUB, size_of(e, value, list), 1)))
    if cls is not range or len(words := _words(e, e.contents(value)[1])) < 3 or known(words[2]) != 1:
        return None
    e.guard(b.fold(ops.LT, -_FAR, b.fold(ops.SMIN, *words[:2])))
    start, stop = (Number(int, b.fold(ops.SUB, word, 1)) for word in words[1::-1])
    return e.virtual(Counting(False), start, stop, e.constant(-1))


@handles(enumerate)
def _enumerate(e: Control, value: Abstract, start: Abstract | None = None) -> Abstract | None:
    count = e.int_of(start) if start else e.b.word(0)
    if count is None or e.is_lazy(value) or not (inner := iterator_of(e, value)) or not _is_native(e, inner):
        return None
    e.guard(e.b.fold(ops.LT, count, _FAR))
    return e.virtual(enumerate, inner, Number(int, count))


@handles(zip)
def _zip(e: Control, first: Abstract, *others: Abstract) -> Abstract | None:
    iterators = [iterator_of(e, e.current(each)) for each in (first, *others)]
    return e.virtual(zip, *iterators) if all(each and _is_native(e, each) for each in iterators) else None  # type: ignore[arg-type]


@handles(next)
def _next(e: Control, iterator: Abstract, default: Abstract) -> Abstract | None:
    """An iterator that has ended must stay so, though its list may grow. So only a loop's own iterator is native."""
    if e.step.at.op is not Op.NEXT:
        return None
    if not _is_native(e, iterator):
        return _advance_in_place(e, iterator) if type(iterator) is Boxed else None
    inner = {each for each in e.state.reachable([iterator]) if _is_native(e, each)}
    if not inner.isdisjoint(e.state.reachable(e.state.slots[:-1])):
        return None
    moves: dict[Any, Any] = {}
    value = _advance(e, iterator, moves)
    e.state.heap |= moves
    return value


def _advance_in_place(e: Control, iterator: Boxed) -> Abstract | None:
    """Advance a real iterator. CPython ends it, as that may free its sequence."""
    b, word, base = e.b, iterator.word, IN_PLACE.get(e.class_of(iterator))
    if not base or (base is range and not layout.RANGE_HAS_WORDS):
        return None
    if base is range:
        e.complete_unless(has_next_in_range(b, word), e.constant(DONE))
        value: Abstract = Number(int, next_in_range(b, word))
    else:
        index, sequence = b.field(word, layout.ITERATOR_INDEX), Boxed(b.field(word, layout.ITERATOR_SEQUENCE))
        e.guard(b.op(ops.NE, sequence.word, 0), may_fail=True)
        e.guard(b.op(ops.ULT, index, b.field(sequence.word, layout.SIZE)), may_fail=True)
        value = item(e, sequence, base, index)
        b.set_field(word, layout.ITERATOR_INDEX, b.op(ops.ADD, index, 1))
    e.state.exit = None
    return value


def _scan(e: Control, iterator: Abstract, moves: dict[Any, Any]) -> Abstract | None:
    """See `dictiter_iternextitem` and `setiter_iternext` in CPython."""
    b, (maker, (table, *counts)) = e.b, e.contents(iterator)
    if len(words := _words(e, tuple(counts))) < 3 or not isinstance(table, Const | Boxed):
        return None
    size, place, left = words
    e.guard(b.op(ops.EQ, size_of(e, table, dict if maker.view else set), size))
    first, stride, count = (_dict_entries if maker.view else _set_entries)(e, e.pointer(table))
    skipping, found = Block(I64), Block(I64)
    b.jump(skipping, place)
    (place,) = b.place(skipping)
    b.proceed_if(b.op(ops.LT, place, count), found, place)
    entry = b.op(ops.ADD, first, b.op(ops.MUL, place, stride))
    second = b.field(entry, 8)  # a dict's value, or a set's hash
    is_gone = b.op(ops.EQ, second, 0 if maker.view else -1)
    is_gone = is_gone if maker.view else b.op(ops.OR, is_gone, b.op(ops.EQ, b.field(entry, 0), 0))
    b.branch(is_gone, skipping, found, [b.op(ops.ADD, place, 1)], [place])
    (place,) = b.place(found)
    e.complete_unless(b.op(ops.LT, place, count), e.constant(DONE))
    if maker.view:
        e.guard(b.op(ops.NE, left, 0))
    entry = b.op(ops.ADD, first, b.op(ops.MUL, place, stride))
    key, value = Boxed(b.field(entry, 0)), Boxed(b.field(entry, 8))
    moved = Number(int, b.op(ops.ADD, place, 1)), Number(int, b.op(ops.SUB, left, 1))
    moves[iterator] = maker, (table, counts[0], *moved)
    return e.virtual_tuple(key, value) if maker.view is dict.items else value if maker.view is dict.values else key


def _dict_entries(e: Control, table: Value) -> tuple[Value, Value, Value]:
    """Give the address of the first key, the stride and the count of entries."""
    b = e.b
    keys = b.field(table, layout.DICT_KEYS)
    has_hashes = b.op(ops.EQ, e.byte(keys, layout.KEYS_KIND), 0)
    first = b.op(ops.ADD, keys, b.op(ops.SHL, 1, e.byte(keys, layout.KEYS_INDEX_BYTES)))
    first = b.op(ops.ADD, first, b.pick(has_hashes, layout.KEYS_INDICES + 8, layout.KEYS_INDICES))
    return first, b.pick(has_hashes, 24, 16), b.field(keys, layout.KEYS_COUNT)


def _set_entries(e: Control, table: Value) -> tuple[Value, Value, Value]:
    return e.b.field(table, layout.SET_TABLE), e.b.word(16), e.b.op(ops.ADD, e.b.field(table, layout.SET_MASK), 1)


def _advance(e: Control, iterator: Abstract, moves: dict[Any, Any]) -> Abstract | None:
    """Give the next item. The new positions go in `moves`, since a guard may yet fail."""
    b, (maker, parts), done = e.b, e.contents(iterator), e.constant(DONE)
    if maker is zip:
        items = [each for part in parts if (each := _advance(e, part, moves))]
        return e.virtual_tuple(*items) if len(items) == len(parts) else None
    if type(maker) is Scanning:
        return _scan(e, iterator, moves)
    if type(maker) is Counting:
        if len(words := _words(e, parts)) < 3:
            return None
        at, stop, step = words
        e.complete_unless(b.fold(ops.LT, *((at, stop) if maker.is_rising else (stop, at))), done)
        moves[iterator] = maker, (Number(int, b.fold(ops.ADD, at, step)), *parts[1:])
        return Number(int, at)
    if (index := e.int_of(parts[1])) is None:
        return None
    if maker is enumerate:
        value = _advance(e, parts[0], moves)
        moves[iterator] = maker, (parts[0], Number(int, b.fold(ops.ADD, index, 1)))
        return value and e.virtual_tuple(Number(int, index), value)
    moves[iterator] = maker, (parts[0], Number(int, b.fold(ops.ADD, index, -1 if maker.is_reversed else 1)))
    return _item_at(e, maker, parts[0], index)


def _item_at(e: Control, maker: Indexing, sequence: Abstract, index: Value) -> Abstract | None:
    assert isinstance(sequence, Const | Boxed)
    b, done = e.b, e.constant(DONE)
    if not maker.kind:
        size = size_of(e, sequence, maker.base)
        e.complete_unless(b.op(ops.ULT, index, size), done)
        if maker.base is str:
            return character(e, sequence, index)
        return item(e, sequence, maker.base, b.op(ops.ADD, index, 0) if known(index) is not None else index)
    elements = elements_of(e, e.with_class(sequence, maker.base) if type(sequence) is Boxed else sequence, maker.kind)
    if not elements or not elements.cls or len(elements.shape) != 1:
        return None
    e.complete_unless(b.op(ops.ULT, index, elements.shape[0]), done)
    return read(e, elements, b.offset(elements.data, [index], elements.strides))
