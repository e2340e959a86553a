"""Where CPython keeps the private fields that dynamic code reads and writes.

`IS_KNOWN` tells whether this CPython is one that is described here, and whether real objects bear that out.
"""

from __future__ import annotations

import functools
import sys
from ctypes import PYFUNCTYPE, c_int64, c_uint8, c_uint32, c_void_p, py_object, pythonapi
from types import CellType, MethodType
from typing import Any

REFERENCES, TYPE, SIZE = 0, 8, 16
DIGITS, DIGIT_BITS = 24, 30
FLOAT_VALUE = CELL_VALUE = 16
MOMENT_UNIT = 24  # of a datetime64 or a timedelta64
TUPLE_ITEMS = LIST_ITEMS = 24
LIST_ROOM = 32
BYTES_ITEMS = 32
BYTEARRAY_ITEMS = 40
ARRAY_ITEMS, ARRAY_DESCRIPTOR = 24, 40  # of `array.array`
TEXT_HASH, TEXT_STATE, ASCII_ITEMS = 24, 32, 48
IS_LITTLE_ENDIAN = sys.byteorder == "little"
INTERNED, COMPACT_ASCII = (0x03, 0x60) if IS_LITTLE_ENDIAN else (0xC0, 0x06)  # in that state's first byte
METHOD_FUNCTION, METHOD_SELF = 16, 24
FUNCTION_GLOBALS, FUNCTION_CODE, FUNCTION_DEFAULTS, FUNCTION_KWDEFAULTS, FUNCTION_CLOSURE = 16, 48, 56, 64, 72
FUNCTION_ANNOTATIONS = 112
DICT_USED, DICT_VERSION, DICT_KEYS, DICT_VALUES = 16, 24, 32, 40
SET_USED, SET_MASK, SET_TABLE = 24, 32, 40
DICT_ITERATOR_USED, DICT_ITERATOR_PLACE, DICT_ITERATOR_LEFT = 24, 32, 48
ITERATOR_INDEX, ITERATOR_SEQUENCE = 16, 24  # of a list or a tuple
RANGE_START, RANGE_STEP, RANGE_LENGTH = 24, 32, 40  # of the iterator, after its index
RANDOM_INDEX, RANDOM_STATE = 16, 20
THREAD_HANDLING = 120
TYPE_COMPARE = 200
KEYS_BITS, KEYS_INDEX_BYTES, KEYS_KIND, KEYS_COUNT, KEYS_INDICES = 8, 9, 10, 24, 32
TYPE_GET_ATTRIBUTE, TYPE_SET_ATTRIBUTE, TYPE_DICT, TYPE_NEW, TYPE_MRO = 144, 152, 264, 312, 344
TYPE_SHARED_KEYS = 872
TYPE_NAME = TYPE_SHARED_KEYS - 24
# An instance has its values, or else a dict, before its header. Before the values lie their count and their order.
INSTANCE_VALUES, INSTANCE_DICT = -32, -24
VALUES_COUNT = -2
DESCRIPTOR_DEFINITION, MEMBER_KIND, MEMBER_OFFSET, MEMBER_FLAGS = 40, 8, 16, 24
BUILTIN_DEFINITION, BUILTIN_SELF = 16, 24
DEFINITION_FUNCTION, DEFINITION_FLAGS = 8, 16
MEMO: Any = type(functools.cache(len))
MEMO_TYPED, MEMO_RESULTS, MEMO_HITS, MEMO_FUNCTION, MEMO_BOUND, MEMO_MISSES = 64, 72, 80, 88, 96, 104
FIRST_HALF = (1 << 32) - 1 if IS_LITTLE_ENDIAN else -(1 << 32)  # of a word, where a C int is
MANAGED_DICT, HEAP_TYPE, ABSTRACT, IMMUTABLE = 1 << 4, 1 << 9, 1 << 20, 1 << 8  # flags of a type
_OBJECT_MEMBER = 16  # T_OBJECT_EX
thread_state = PYFUNCTYPE(c_void_p)(("PyThreadState_Get", pythonapi))


def word(address: int) -> int:
    return c_int64.from_address(address).value


def half_word(address: int) -> int:
    return c_uint32.from_address(address).value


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
    """Return the dict that a class's `__dict__` is a view of."""
    return object_at(id(cls) + TYPE_DICT)  # type: ignore[no-any-return]


def key_addresses(keys: int) -> range:
    """Give the address of each entry's key in a table of keys. Its value is in the word after."""
    first = keys + KEYS_INDICES + (1 << c_uint8.from_address(keys + KEYS_INDEX_BYTES).value)
    has_hashes = not c_uint8.from_address(keys + KEYS_KIND).value
    size = 24 if has_hashes else 16
    return range(first + 8 * has_hashes, first + size * word(keys + KEYS_COUNT), size)


def key_address(scope: dict[str, Any], name: str) -> int | None:
    """Find where a dict has the key. A dict that shares its keys has none of its own."""
    if word(id(scope) + DICT_VALUES):
        return None
    addresses = key_addresses(word(id(scope) + DICT_KEYS))
    return next((address for address in addresses if word(address) and _is_name(object_at(address), name)), None)


def _is_name(key: object, name: str) -> bool:
    return type(key) is str and key == name


def shared_keys(cls: type) -> int:
    """Return the address of the keys that the instances of a class share, or 0."""
    return word(id(cls) + TYPE_SHARED_KEYS) if cls.__flags__ & MANAGED_DICT else 0


def shared_names(cls: type) -> list[str]:
    """List the attributes that instances have been given, in the order of their values."""
    return [object_at(address) for address in key_addresses(shared_keys(cls))]


def slot_offset(descriptor: object) -> int | None:
    """Return where an instance has the value of a member descriptor, if that is a name in `__slots__`."""
    definition = word(id(descriptor) + DESCRIPTOR_DEFINITION)
    is_slot = half_word(definition + MEMBER_KIND) == _OBJECT_MEMBER and not half_word(definition + MEMBER_FLAGS)
    return word(definition + MEMBER_OFFSET) if is_slot else None


def _holds() -> bool:
    class Sample:
        __slots__ = ("__dict__", "slot")

    def function(a: int = 1, *, b: int = 2) -> type:
        return Sample

    sample: Any = Sample()
    sample.first, sample.second, sample.slot = function, Sample, _holds
    scope, number, method, cell = {"a": 1, "b": function}, -(5 << DIGIT_BITS | 7), MethodType(function, 1), CellType(1)
    memo = functools.lru_cache(5, typed=True)(function)
    for argument in (1, 1, 1, 2, 3):
        memo(argument)
    words = {
        id(memo) + MEMO_HITS: 2,
        id(memo) + MEMO_MISSES: 3,
        id(memo) + MEMO_BOUND: 5,
        id(memo) + MEMO_FUNCTION: id(function),
        id(number) + SIZE: -2,
        id(cell) + CELL_VALUE: id(1),
        id(method) + METHOD_FUNCTION: id(function),
        id(method) + METHOD_SELF: id(1),
        id(function) + FUNCTION_GLOBALS: id(globals()),
        id(function) + FUNCTION_CODE: id(function.__code__),
        id(function) + FUNCTION_DEFAULTS: id(function.__defaults__),
        id(function) + FUNCTION_KWDEFAULTS: id(function.__kwdefaults__),
        id(function) + FUNCTION_CLOSURE: id(function.__closure__),
        id(function) + FUNCTION_ANNOTATIONS: id(function.__annotations__),
        id(scope) + DICT_USED: 2,
        id(Sample) + TYPE_MRO: id(Sample.__mro__),
        id(Sample) + TYPE_SHARED_KEYS - 8: id(Sample.__qualname__),
        id(sample) + INSTANCE_DICT: 0,
    }
    return (  # pointers are followed last
        all(word(address) == expected for address, expected in words.items())
        and half_word(id(number) + DIGITS) == 7
        and c_uint8.from_address(id("a") + TEXT_STATE).value & COMPACT_ASCII == COMPACT_ASCII
        and c_uint8.from_address(id("a") + ASCII_ITEMS).value == ord("a")
        and object_at((key_address(scope, "b") or 0) + 8) is function
        and half_word(id(memo) + MEMO_TYPED) == 1
        and len(field_of(memo, MEMO_RESULTS)) == 3
        and all(id(n) == id(0) + n * (id(1) - id(0)) for n in range(-5, 257))
        and shared_names(Sample) == ["first", "second"]
        and word(word(id(sample) + INSTANCE_VALUES) + 8) == id(Sample)
        and c_uint8.from_address(word(id(sample) + INSTANCE_VALUES) + VALUES_COUNT).value == 2
        and word(id(sample) + (slot_offset(namespace_of(Sample)["slot"]) or 0)) == id(_holds)
    )


IS_KNOWN = (
    sys.version_info[:2] == (3, 11)
    and object.__basicsize__ == 16
    and sys.int_info.bits_per_digit == DIGIT_BITS
    and not hasattr(sys, "gettotalrefcount")
    and _holds()
)
