"""Where CPython keeps the private fields that dynamic code reads and writes.

What differs between versions is given by `_since`. `IS_KNOWN` tells whether this CPython is one that is described here,
and whether real objects bear that out.
"""

from __future__ import annotations

import _random
import array
import functools
import gc
import sys
from collections import deque
from collections.abc import Iterator
from ctypes import (
    PYFUNCTYPE,
    addressof,
    c_char,
    c_double,
    c_int,
    c_int64,
    c_long,
    c_uint8,
    c_uint32,
    c_void_p,
    py_object,
    pythonapi,
    sizeof,
    string_at,
)
from types import CellType, GeneratorType, MethodType, TracebackType
from typing import Any

import numpy as np

_VERSIONS = (11, 12, 13, 14)  # of Python 3


def _since(values: dict[int, Any]) -> Any:
    """Choose a value by the version of Python 3 from which it holds."""
    return values[max(version for version in values if version <= sys.version_info.minor)]


REFERENCES, TYPE, SIZE = 0, 8, 16
HAS_IMMORTALS: bool = _since({11: False, 12: True})  # the low half of their count of references is negative, and stays
DIGITS, DIGIT_BITS = 24, 30
# The size of an int is its signed count of digits, or else that count above these bits. The lowest two are 1 - sign.
INT_TAG_BITS: int = _since({11: 0, 12: 3})
COLLECTOR_LINK = -16  # is 0 while the collector does not watch the object
# A link has the next link, then the previous one with flags. A generation has a link, its threshold and its count.
LINK_PREVIOUS, LINK_FLAGS, YOUNG_THRESHOLD, YOUNG_COUNT = 8, 3, 16, 20
COLLECTOR_IS_PLAIN: bool = _since({11: True, 14: False})  # to track an object is only to link it and count it
FLOAT_VALUE = CELL_VALUE = 16
MOMENT_UNIT = 24  # of a datetime64 or a timedelta64
TUPLE_HASH: int | None = _since({11: None, 14: 24})
TUPLE_ITEMS: int = _since({11: 24, 14: 32})
LIST_ITEMS = 24
LIST_ROOM = 32
BYTES_ITEMS = 32
BYTEARRAY_ROOM, BYTEARRAY_BLOCK, BYTEARRAY_ITEMS, BYTEARRAY_EXPORTS = 24, 32, 40, 48
VIEW_MANAGER, VIEW_FLAGS, MANAGER_FLAGS, VIEW_RELEASED = 24, 40, 16, 1  # of a memoryview, and the owner of its buffer
VIEW_ITEMS, VIEW_READ_ONLY, VIEW_RANK, VIEW_FORMAT = 56, 88, 92, 96
VIEW_SHAPE, VIEW_STRIDES, VIEW_INDIRECTIONS = 104, 112, 120
DEQUE_LEFT_BLOCK, DEQUE_RIGHT_BLOCK, DEQUE_LEFT_INDEX, DEQUE_RIGHT_INDEX, DEQUE_STATE, DEQUE_BOUND = range(24, 72, 8)
DEQUE_BLOCK_ITEMS, DEQUE_BLOCK_LENGTH = 8, 64
ARRAY_ITEMS, ARRAY_DESCRIPTOR = 24, 40  # of `array.array`
TEXT_HASH, TEXT_STATE = 24, 32
ASCII_ITEMS: int = _since({11: 48, 12: 40})
IS_LITTLE_ENDIAN = sys.byteorder == "little"
INTERNED, COMPACT_ASCII = (0x03, 0x60) if IS_LITTLE_ENDIAN else (0xC0, 0x06)  # in that state's first byte
METHOD_FUNCTION, METHOD_SELF = 16, 24
FUNCTION_GLOBALS, FUNCTION_CODE, FUNCTION_DEFAULTS, FUNCTION_KWDEFAULTS, FUNCTION_CLOSURE = 16, 48, 56, 64, 72
FUNCTION_ANNOTATIONS: int = _since({11: 112, 14: 120})  # or the function that computes them
DICT_USED, DICT_VERSION, DICT_KEYS, DICT_VALUES = 16, 24, 32, 40
DICT_WATCHERS: int = _since({11: 0, 12: 0xFF})  # the bits in the word of that version for those who are told of changes
DICTS_HAVE_VERSIONS: bool = _since({11: True, 14: False})
SET_FILLED, SET_USED, SET_MASK, SET_TABLE = 16, 24, 32, 40
TABLE_ITERATOR_USED, TABLE_ITERATOR_PLACE, SET_ITERATOR_LEFT, DICT_ITERATOR_LEFT = 24, 32, 40, 48
ITERATOR_INDEX, ITERATOR_SEQUENCE = 16, 24  # of a list or a tuple
# An iterator over a range counts an index up, or else moves its start and counts its length down. Its fields are longs.
RANGE_HAS_INDEX: bool = _since({11: True, 12: False})
RANGE_HAS_WORDS = sizeof(c_long) == 8
RANGE_START, RANGE_STEP, RANGE_LENGTH = (24, 32, 40) if RANGE_HAS_INDEX else (16, 24, 32)
RANDOM_INDEX, RANDOM_STATE = 16, 20
THREAD_HANDLING: int = _since({11: 120, 12: 104, 13: 120})
TYPE_DEALLOCATE, TYPE_TRAVERSE, TYPE_COMPARE, TYPE_NEXT, TYPE_DELETE, TYPE_FINALISE = 48, 184, 200, 224, 376, 392
KEYS_BITS, KEYS_INDEX_BYTES, KEYS_KIND, KEYS_USABLE, KEYS_COUNT, KEYS_INDICES = 8, 9, 10, 16, 24, 32
KEYS_FORM = 0xFFFFFF if IS_LITTLE_ENDIAN else -(1 << 40)  # the first three bytes of a word
TYPE_GET_ATTRIBUTE, TYPE_SET_ATTRIBUTE, TYPE_DICT, TYPE_NEW, TYPE_MRO = 144, 152, 264, 312, 344
TYPE_SHARED_KEYS: int = _since({11: 872, 12: 880})
TYPE_NAME = TYPE_SHARED_KEYS - 24
# An instance has its values, or else a dict. A word before its header points to either; `VALUES_TAG` is taken from a
# pointer to values that shares its word. Before the values lie their count, and before that their order, backwards.
INSTANCE_VALUES: int = _since({11: -32, 12: -24})
INSTANCE_DICT = -24
VALUES_TAG: int = _since({11: 0, 12: 1})
# Inline values follow the instance's fields, and its dict may use them too. Their order comes after them, forwards.
VALUES_ARE_INLINE: bool = _since({11: False, 13: True})
VALUES_HEAD = 8 * VALUES_ARE_INLINE  # from the start of their block
VALUES_COUNT: int = _since({11: -2, 13: -7})
VALUES_ROOM, VALUES_EMBEDDED, VALUES_VALID = -8, -6, -5  # if they are inline
VALUES_PREFIX = -1  # if they are not: the bytes of their block that come before them
DESCRIPTOR_DEFINITION, MEMBER_KIND, MEMBER_OFFSET, MEMBER_FLAGS = 40, 8, 16, 24
BUILTIN_DEFINITION, BUILTIN_SELF = 16, 24
DEFINITION_FUNCTION, DEFINITION_FLAGS = 8, 16
MEMO: Any = type(functools.cache(len))
MEMO_TYPED, MEMO_RESULTS, MEMO_HITS, MEMO_FUNCTION, MEMO_BOUND, MEMO_MISSES = 64, 72, 80, 88, 96, 104
PARTIAL_FIELDS = {"func": 16, "args": 24, "keywords": 32}
TRACE_NEXT, TRACE_FRAME, TRACE_OFFSET, TRACE_LINE = 16, 24, 32, 36
FIRST_HALF = (1 << 32) - 1 if IS_LITTLE_ENDIAN else -(1 << 32)  # of a word, where a C int is
MANAGED_DICT, ABSTRACT, IMMUTABLE = 1 << 4, 1 << 20, 1 << 8  # flags of a type
_SEARCHED, _GENERATION = 1 << 14, 24  # bytes: of the interpreter's state, and of each generation in it
_INLINE_VALUES = 1 << 2
_OBJECT_MEMBER = 16  # T_OBJECT_EX
thread_state = PYFUNCTYPE(c_void_p)(("PyThreadState_Get", pythonapi))


def word(address: int) -> int:
    return c_int64.from_address(address).value


def half_word(address: int) -> int:
    return c_uint32.from_address(address).value


def byte(address: int) -> int:
    return c_uint8.from_address(address).value


def object_at(address: int) -> Any:
    """Return the object that the word at this address points to."""
    return py_object.from_address(address).value


def word_of(holder: object, offset: int) -> int:
    return word(id(holder) + offset)


def field_of(holder: object, offset: int) -> Any:
    return object_at(id(holder) + offset)


def increment(holder: object, offset: int) -> None:
    c_int64.from_address(id(holder) + offset).value += 1


def handled_exception() -> Any:
    """Return the exception that the running generator, or else the thread, is handling. Outer ones do not count."""
    place = word(thread_state() + THREAD_HANDLING)
    return object_at(place) if word(place) else None


def namespace_of(cls: type) -> dict[str, Any]:
    """Return the dict that a mutable class's `__dict__` is a view of."""
    return object_at(id(cls) + TYPE_DICT)  # type: ignore[no-any-return]


def key_addresses(keys: int) -> range:
    """Give the address of each entry's key in a table of keys. Its value is in the word after."""
    first = keys + KEYS_INDICES + (1 << byte(keys + KEYS_INDEX_BYTES))
    has_hashes = not byte(keys + KEYS_KIND)
    size = 24 if has_hashes else 16
    return range(first + 8 * has_hashes, first + size * word(keys + KEYS_COUNT), size)


def key_address(scope: dict[str, Any], name: str) -> int | None:
    """Find where a dict has the key. A dict that shares its keys has none of its own."""
    if word(id(scope) + DICT_VALUES):
        return None
    addresses = key_addresses(word(id(scope) + DICT_KEYS))
    if addresses.step == 16 and len(addresses) == len(scope):  # all keys are strings, and none has been deleted
        return addresses[list(scope).index(name)] if name in scope else None
    return next((address for address in addresses if word(address) and _is_name(object_at(address), name)), None)


def hint_for(scope: dict[str, Any], name: str) -> tuple[int, int] | None:
    """Describe where a dict has the key: by the size and the kind of its keys, and the key's offset in those."""
    keys, address = word_of(scope, DICT_KEYS), key_address(scope, name)
    return (word(keys + KEYS_BITS) & KEYS_FORM, address - keys) if address else None


def _is_name(key: object, name: str) -> bool:
    return type(key) is str and key == name


def shared_keys(cls: type) -> int:
    """Return the address of the keys that the instances of a class share, or 0."""
    return word(id(cls) + TYPE_SHARED_KEYS) if cls.__flags__ & MANAGED_DICT else 0


def shared_names(cls: type) -> list[str]:
    """List the attributes that instances have been given, in the order of their values."""
    return [object_at(address) for address in key_addresses(shared_keys(cls))]


def holds_values(cls: type) -> bool:
    """Whether an instance that `object.__new__` makes has values, and no dict."""
    return bool(cls.__flags__ & (_INLINE_VALUES if VALUES_ARE_INLINE else MANAGED_DICT))


def own_values(instance: object) -> int:
    """Return the address of an instance's values, or 0 if it has a dict or nothing."""
    if not holds_values(type(instance)):
        return 0
    if VALUES_ARE_INLINE:
        values = id(instance) + type(instance).__basicsize__ + VALUES_HEAD
        return values if byte(values + VALUES_VALID) and not word_of(instance, INSTANCE_DICT) else 0
    pointer = word_of(instance, INSTANCE_VALUES)
    return pointer + VALUES_TAG if pointer & VALUES_TAG == VALUES_TAG else 0


def youngest_generation() -> int:
    """Find the collector's list of new objects in the interpreter's state, by the thresholds, or else return 0."""
    state, thresholds = PYFUNCTYPE(c_void_p)(("PyInterpreterState_Get", pythonapi))(), gc.get_threshold()[:2]
    for young in range(state, state + _SEARCHED, 8):
        generations = (young, young + _GENERATION)
        if tuple([half_word(each + YOUNG_THRESHOLD) for each in generations]) == thresholds:
            has_links = all(word(each) and word(each + LINK_PREVIOUS) for each in generations)
            if has_links and (word(young + 3 * _GENERATION) == young or not COLLECTOR_IS_PLAIN):
                return young
    return 0


def is_immortal(address: int) -> bool:
    return HAS_IMMORTALS and bool(word(address + REFERENCES) >> 31 & 1)


def slot_offset(descriptor: object) -> int | None:
    """Return where an instance has the value of a member descriptor, if that is a name in `__slots__`."""
    definition = word(id(descriptor) + DESCRIPTOR_DEFINITION)
    is_slot = half_word(definition + MEMBER_KIND) == _OBJECT_MEMBER and not half_word(definition + MEMBER_FLAGS)
    return word(definition + MEMBER_OFFSET) if is_slot else None


# Each probe yields whether something holds, and is not resumed if it does not. It follows a pointer only once that has
# been found equal to a known address, or once the fields around it have been found in their places.


def _has(holder: object, words: dict[int, int]) -> bool:
    """Whether the object is large enough for these offsets, and has those words there."""
    return max(words) + 8 <= object.__sizeof__(holder) and all(word_of(holder, at) == x for at, x in words.items())


def _probe_scalars() -> Iterator[bool]:
    fresh, half = object(), 0.5
    address = id(fresh)
    yield word(address + REFERENCES) == 1 and word(address + TYPE) == id(object)
    yield is_immortal(id(None)) == HAS_IMMORTALS and not is_immortal(id(fresh))
    for number, count in ((0, 0), (1000, 1), (-1000, 1), (-(5 << DIGIT_BITS | 1000), 2)):
        sign = (number > 0) - (number < 0)
        size = count << INT_TAG_BITS | 1 - sign if INT_TAG_BITS else sign * count
        yield word_of(number, SIZE) | 4 * (not number) == size | 4 * (not number)  # a bit may mark a shared one
        yield not number or half_word(id(number) + DIGITS) == 1000
    yield all(id(n) == id(0) + n * (id(1) - id(0)) for n in range(-5, 257))
    yield c_double.from_address(id(half) + FLOAT_VALUE).value == half
    yield _has(np.float64(half), {FLOAT_VALUE: word_of(half, FLOAT_VALUE)}) and _has(np.int64(5), {FLOAT_VALUE: 5})
    for moment in (np.int64(5).view("M8[7s]"), np.int64(5).view("m8[7s]")):
        yield _has(moment, {FLOAT_VALUE: 5}) and half_word(id(moment) + MOMENT_UNIT + 4) == 7
    text, name, wide = "-".join("abc"), sys.intern("_".join("abc")), "é".join("abc")
    yield _has(text, {SIZE: 5, TEXT_HASH: -1}) and _has(text, {TEXT_HASH: hash(text)})
    states = [byte(id(each) + TEXT_STATE) for each in (text, name, wide)]
    yield [state & COMPACT_ASCII == COMPACT_ASCII for state in states] == [True, True, False]
    yield [bool(state & INTERNED) for state in states] == [False, True, False]
    yield string_at(id(text) + ASCII_ITEMS, 5) == b"a-b-c"


def _probe_sequences() -> Iterator[bool]:
    pair, items = (probe := object(), None), [None, probe, None]
    yield _has(pair, {SIZE: 2, TUPLE_ITEMS: id(probe)})
    yield TUPLE_HASH is None or _has(pair, {TUPLE_HASH: -1})
    items.append(None)
    yield list.__basicsize__ == 40 and _has(items, {SIZE: 4, LIST_ROOM: (items.__sizeof__() - 40) // 8})
    yield word(word_of(items, LIST_ITEMS) + 8) == id(probe)
    queue = deque(items, 9)
    yield _has(queue, {SIZE: 4, DEQUE_LEFT_INDEX: 1, DEQUE_RIGHT_INDEX: 4, DEQUE_STATE: 4, DEQUE_BOUND: 9})
    yield (block := word_of(queue, DEQUE_LEFT_BLOCK)) == word_of(queue, DEQUE_RIGHT_BLOCK)
    yield word(block + DEQUE_BLOCK_ITEMS + 16) == id(probe)
    yield _has(deque(), {DEQUE_LEFT_INDEX: DEQUE_BLOCK_LENGTH // 2})
    data, buffer = b"12345678", bytearray(b"0123")
    yield _has(data, {SIZE: 8}) and string_at(id(data) + BYTES_ITEMS, 8) == data
    del buffer[0]  # which moves its start
    yield _has(buffer, {SIZE: 3, BYTEARRAY_ITEMS: addressof(c_char.from_buffer(buffer))})
    yield _has(buffer, {BYTEARRAY_ROOM: buffer.__alloc__(), BYTEARRAY_BLOCK: word_of(buffer, BYTEARRAY_ITEMS) - 1})
    with memoryview(buffer)[::2] as view:
        yield _has(buffer, {BYTEARRAY_EXPORTS: 1}) and _has(view, {VIEW_ITEMS: word_of(buffer, BYTEARRAY_ITEMS)})
        yield [half_word(id(view) + at) for at in (VIEW_READ_ONLY, VIEW_RANK)] == [0, 1]
        yield _has(view, {VIEW_INDIRECTIONS: 0}) and string_at(word_of(view, VIEW_FORMAT)) == b"B"
        yield [word(word_of(view, at)) for at in (VIEW_SHAPE, VIEW_STRIDES)] == [2, 2]
        next(elements := iter(view))
        yield _has(elements, {ITERATOR_INDEX: 1, ITERATOR_SEQUENCE: id(view)})
    flags = id(view) + VIEW_FLAGS, word_of(view, VIEW_MANAGER) + MANAGER_FLAGS
    yield all(half_word(at) & VIEW_RELEASED for at in flags)
    first, same, other = array.array("d", [1, 2]), array.array("d", [1] * 9), array.array("q", [1, 2])
    yield _has(first, {SIZE: 2, ARRAY_ITEMS: first.buffer_info()[0], ARRAY_DESCRIPTOR: word_of(same, ARRAY_DESCRIPTOR)})
    yield word_of(first, ARRAY_DESCRIPTOR) != word_of(other, ARRAY_DESCRIPTOR)
    for sequence in (pair, items):
        next(iterator := iter(sequence))
        yield _has(iterator, {ITERATOR_INDEX: 1, ITERATOR_SEQUENCE: id(sequence)})
    next(counter := iter(range(5, 50, 7)))
    fields = (
        {ITERATOR_INDEX: 1, RANGE_START: 5, RANGE_LENGTH: 7} if RANGE_HAS_INDEX else {RANGE_START: 12, RANGE_LENGTH: 6}
    )
    yield not RANGE_HAS_WORDS or _has(counter, fields | {RANGE_STEP: 7})


def _probe_tables() -> Iterator[bool]:
    members = {3, 4, 5}
    members.remove(4)
    yield (
        _has(members, {SET_FILLED: 3, SET_USED: 2, SET_MASK: 7}) and 0 < word_of(members, SET_TABLE) - id(members) <= 72
    )
    yield object_at(entry := word_of(members, SET_TABLE) + 16 * 5) == 5 and word(entry + 8) == 5
    yield word(entry - 16 + 8) == -1  # where the 4 was
    names, numbers = {"a": 1, "b": members}, {7: 1, 8: 2, 9: members, 10: 4, 11: 5}
    yield _has(names, {DICT_USED: 2, DICT_VALUES: 0}) and _has({}, {DICT_KEYS: word_of({}, DICT_KEYS)})
    yield dict.__basicsize__ == 48 and word_of(names, DICT_KEYS) != word_of({}, DICT_KEYS) != 0
    version, names["a"] = word_of(names, DICT_VERSION), 2
    yield (word_of(names, DICT_VERSION) != version) == DICTS_HAVE_VERSIONS and not version & DICT_WATCHERS
    keys = word_of(numbers, DICT_KEYS)
    yield [byte(keys + at) for at in (KEYS_BITS, KEYS_INDEX_BYTES, KEYS_KIND)] == [3, 3, 0]
    yield word(keys + KEYS_COUNT) == 5 and byte(keys + KEYS_INDICES + 9 % 8) == 2
    yield [word(key_addresses(keys)[2] + at) for at in (-8, 0, 8)] == [9, id(9), id(members)]
    yield byte(word_of(names, DICT_KEYS) + KEYS_KIND) == 1 and word((key_address(names, "b") or 0) + 8) == id(members)
    yield all(bool(word_of(each, COLLECTOR_LINK)) == gc.is_tracked(each) for each in (names, {"a": 1}))
    del numbers[7]
    next(iterator := iter(numbers))
    yield _has(iterator, {TABLE_ITERATOR_USED: 4, TABLE_ITERATOR_PLACE: 2, DICT_ITERATOR_LEFT: 3})
    next(iterator := iter(members))
    yield _has(iterator, {TABLE_ITERATOR_USED: 2, TABLE_ITERATOR_PLACE: 4, SET_ITERATOR_LEFT: 1})


def _probe_callables() -> Iterator[bool]:
    def function(a: int = 1, *, b: int = 2) -> object:
        return cell

    cell, method, append = CellType(function), MethodType(function, 1), (items := [1]).append
    if hasattr(function, "__annotate__"):
        setattr(function, "__annotate__", _probe_callables)  # noqa: B010
    annotations = getattr(function, "__annotate__", None) or function.__annotations__
    yield _has(cell, {CELL_VALUE: id(function)}) and _has(method, {METHOD_FUNCTION: id(function), METHOD_SELF: id(1)})
    yield _has(
        function,
        {
            FUNCTION_GLOBALS: id(globals()),
            FUNCTION_CODE: id(function.__code__),
            FUNCTION_DEFAULTS: id(function.__defaults__),
            FUNCTION_KWDEFAULTS: id(function.__kwdefaults__),
            FUNCTION_CLOSURE: id(function.__closure__),
            FUNCTION_ANNOTATIONS: id(annotations),
        },
    )
    definition = word_of(list.append, DESCRIPTOR_DEFINITION)
    yield _has(append, {BUILTIN_DEFINITION: definition, BUILTIN_SELF: id(items)})
    yield word(definition + DEFINITION_FUNCTION) == _ask("PyCFunction_GetFunction", c_void_p, append)
    yield half_word(definition + DEFINITION_FLAGS) == _ask("PyCFunction_GetFlags", c_int, append)
    bound = functools.partial(function, 1, b=2)
    yield _has(bound, {at: id(getattr(bound, name)) for name, at in PARTIAL_FIELDS.items()})
    memo = functools.lru_cache(5, typed=True)(function)
    for argument in (1, 1, 1, 2, 3):
        memo(argument)
    yield _has(memo, {MEMO_HITS: 2, MEMO_MISSES: 3, MEMO_BOUND: 5, MEMO_FUNCTION: id(function)})
    yield half_word(id(memo) + MEMO_TYPED) == 1
    memo = functools.cache(function)
    memo(1), memo(2.0)
    yield word_of(memo, MEMO_RESULTS) in map(id, gc.get_referents(memo)) and word_of(memo, MEMO_BOUND) < 0
    yield list(field_of(memo, MEMO_RESULTS)) == [1, (2.0,)]


def _ask(name: str, result: Any, holder: object) -> Any:
    return PYFUNCTYPE(result, py_object)((name, pythonapi))(holder)


def _probe_instances() -> Iterator[bool]:
    class Plain:
        pass

    class Slotted:
        __slots__ = ("slot",)

    slot_in = PYFUNCTYPE(c_void_p, py_object, c_int)(("PyType_GetSlot", pythonapi))
    slots = {TYPE_GET_ATTRIBUTE: 58, TYPE_SET_ATTRIBUTE: 69, TYPE_NEW: 65, TYPE_COMPARE: 67}  # see typeslots.h
    slots |= {TYPE_DEALLOCATE: 52, TYPE_TRAVERSE: 71, TYPE_NEXT: 63, TYPE_DELETE: 53, TYPE_FINALISE: 80}
    classes = (object, tuple, GeneratorType)
    yield all(word_of(cls, at) == (slot_in(cls, number) or 0) for at, number in slots.items() for cls in classes)
    yield word_of(Plain, TYPE_MRO) == id(Plain.__mro__) and word_of(Plain, TYPE_DICT) in map(
        id, gc.get_referents(Plain)
    )
    yield word_of(Plain, TYPE_SHARED_KEYS - 8) == id(Plain.__qualname__) and holds_values(Plain)
    yield word_of(Plain, TYPE_NAME) == id(Plain.__name__)
    slotted: Any = Slotted()
    slotted.slot, descriptor = Plain, vars(Slotted)["slot"]
    yield word_of(descriptor, DESCRIPTOR_DEFINITION) == id(Slotted) + type.__basicsize__
    yield slot_offset(descriptor) == 16 and _has(slotted, {16: id(Plain)})
    other: Any = Plain()
    plain: Any = Plain()
    other.first, plain.second, plain.first = None, Slotted, Plain
    values, own = own_values(plain), vars(plain)
    yield bool(values) and _has(own, {DICT_KEYS: shared_keys(Plain), DICT_VALUES: values - VALUES_HEAD})
    yield word_of(plain, INSTANCE_DICT) == id(own) and not own_values(plain)
    yield shared_names(Plain) == ["first", "second"] and [word(values), word(values + 8)] == [id(Plain), id(Slotted)]
    first, step = (8 * byte(values + VALUES_ROOM), 1) if VALUES_ARE_INLINE else (VALUES_COUNT - 1, -1)
    yield [byte(values + at) for at in (VALUES_COUNT, first, first + step)] == [2, 1, 0]
    room = word(shared_keys(Plain) + KEYS_COUNT) + word(shared_keys(Plain) + KEYS_USABLE)
    sizes = {VALUES_ROOM: room, VALUES_EMBEDDED: 1} if VALUES_ARE_INLINE else {VALUES_PREFIX: (room + 9) // 8 * 8}
    yield all(byte(values + at) == size for at, size in sizes.items())
    del other.__dict__
    yield not own_values(other)


def _probe_states() -> Iterator[bool]:
    generator: Any = _random.Random(1)
    generator.random()
    *words, index = generator.getstate()
    yield type(generator).__basicsize__ >= RANDOM_STATE + 4 * len(words)
    yield [half_word(id(generator) + at) for at in (RANDOM_INDEX, RANDOM_STATE + 4)] == [index, words[1]]

    def handle() -> Iterator[bool]:
        try:
            raise KeyError
        except KeyError as error:  # a generator keeps that in itself
            older: Any = error.__traceback__
            trace = TracebackType(older, older.tb_frame, 2, 3)
            yield _has(trace, {TRACE_NEXT: id(older), TRACE_FRAME: id(older.tb_frame)})
            yield [half_word(id(trace) + at) for at in (TRACE_OFFSET, TRACE_LINE)] == [2, 3]
            place = word(thread_state() + THREAD_HANDLING)
            yield 0 < place - id(handling) < type(handling).__basicsize__ and word(place) == id(error)

    yield from (handling := handle())
    yield all(hasattr(pythonapi, name) for name in ("_Py_Dealloc", "_PyUnicode_JoinArray"))


def _holds() -> bool:
    probes = (_probe_scalars, _probe_sequences, _probe_tables, _probe_callables, _probe_instances, _probe_states)
    return all(all(probe()) for probe in probes) and bool(youngest_generation())


IS_KNOWN = (
    sys.implementation.name == "cpython"
    and sys.version_info.minor in _VERSIONS
    and object.__basicsize__ == 16  # it has 64 bits and the GIL
    and sys.int_info.bits_per_digit == DIGIT_BITS
    and not hasattr(sys, "gettotalrefcount")
    and not hasattr(sys, "getobjects")
    and _holds()
)
