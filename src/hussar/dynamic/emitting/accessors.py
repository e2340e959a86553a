"""Reads and writes the fields whose form differs between versions of CPython. See `hussar.dynamic.layout`."""

from __future__ import annotations

from hussar.dynamic import layout
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Value
from hussar.ir.types import BOOL, I8, I32, I64, Type
from hussar.tensor.builder import known


def unsigned(b: ObjectBuilder, base: Value, offset: Value | int, type: Type) -> Value:
    return b.convert(ops.ZEXT, I64, b.field(base, offset, type))


def add_references(b: ObjectBuilder, word: Value, count: int) -> Value:
    """Change the count of an object's references, unless it is immortal, and give the new count."""
    if (address := known(word)) and layout.is_immortal(address):
        return b.word(layout.word(address + layout.REFERENCES))
    before = b.field(word, layout.REFERENCES)
    references = b.op(ops.ADD, before, count)
    if layout.HAS_IMMORTALS:
        references = b.pick(b.op(ops.LT, b.convert(ops.TRUNC, I32, before), 0), before, references)
    b.set_field(word, layout.REFERENCES, references)
    return references


# Ints


def _sign(b: ObjectBuilder, tag: Value) -> Value:
    return b.op(ops.SUB, 1, b.op(ops.AND, tag, 3))


def signed_size(b: ObjectBuilder, word: Value) -> Value:
    """Give the count of an int's digits, with the int's sign."""
    size = b.field(word, layout.SIZE)
    return b.op(ops.MUL, _sign(b, size), b.op(ops.LSHR, size, layout.INT_TAG_BITS)) if layout.INT_TAG_BITS else size


def short_int(b: ObjectBuilder, word: Value) -> tuple[Value, Value]:
    """Test whether an int has at most one digit, and give its value if so."""
    size, digit = b.field(word, layout.SIZE), unsigned(b, word, layout.DIGITS, I32)
    if layout.INT_TAG_BITS:
        return b.op(ops.ULT, size, 2 << layout.INT_TAG_BITS), b.op(ops.MUL, _sign(b, size), digit)
    return b.op(ops.ULE, b.op(ops.ADD, size, 1), 2), b.op(ops.MUL, size, digit)


def set_digits(b: ObjectBuilder, word: Value, number: Value, count: int) -> None:
    """Overwrite an int with a number that takes just that many digits."""
    sign, size = b.op(ops.OR, b.op(ops.ASHR, number, 63), 1), b.op(ops.ABS, number)
    if layout.INT_TAG_BITS:
        b.set_field(word, layout.SIZE, b.op(ops.SUB, (count << layout.INT_TAG_BITS) + 1, sign))
    else:
        b.set_field(word, layout.SIZE, b.fold(ops.MUL, sign, count))
    for place in range(count):
        digit = b.op(ops.LSHR, size, layout.DIGIT_BITS * place) if place else size
        digit = b.op(ops.AND, digit, (1 << layout.DIGIT_BITS) - 1) if place < count - 1 else digit
        b.set_field(word, layout.DIGITS + 4 * place, b.convert(ops.TRUNC, I32, digit))


# Strings


def is_compact_ascii(b: ObjectBuilder, text: Value) -> Value:
    state = b.op(ops.AND, unsigned(b, text, layout.TEXT_STATE, I8), layout.COMPACT_ASCII)
    return b.op(ops.EQ, state, layout.COMPACT_ASCII)


# The values of instances


def values_of(b: ObjectBuilder, word: Value, size: int) -> Value:
    """Give the address of the values of an instance of that basic size, if it holds them itself."""
    if layout.VALUES_ARE_INLINE:
        return b.at(word, size + layout.VALUES_HEAD)
    return b.fold(ops.ADD, b.field(word, layout.INSTANCE_VALUES), layout.VALUES_TAG)


def own_values(b: ObjectBuilder, word: Value, size: int) -> tuple[Value, Value]:
    """Test whether an instance holds its values itself, and has no dict. Give their address if so."""
    values = values_of(b, word, size)
    if layout.VALUES_ARE_INLINE:
        is_invalid = b.op(ops.XOR, unsigned(b, values, layout.VALUES_VALID, I8), 1)
        return b.op(ops.EQ, b.op(ops.OR, b.field(word, layout.INSTANCE_DICT), is_invalid), 0), values
    if layout.VALUES_TAG:
        return b.op(ops.EQ, b.op(ops.AND, values, layout.VALUES_TAG), 0), values
    return b.op(ops.NE, values, 0), values


def set_order(b: ObjectBuilder, values: Value, place: Operand, index: Value) -> None:
    """Note the index of the attribute that was given at that place in the order, counted from 0."""
    if layout.VALUES_ARE_INLINE:
        offset = b.fold(ops.ADD, b.op(ops.MUL, unsigned(b, values, layout.VALUES_ROOM, I8), 8), place)
    else:
        offset = b.fold(ops.SUB, layout.VALUES_COUNT - 1, place)
    b.set_field(values, offset, index)


# Dicts and ranges


def is_unwatched(b: ObjectBuilder, table: Value) -> Value:
    """Test that a dict's value may be changed without telling anyone."""
    if not layout.DICT_WATCHERS:
        return b.const(BOOL, 1)
    return b.op(ops.EQ, b.op(ops.AND, b.field(table, layout.DICT_VERSION), layout.DICT_WATCHERS), 0)


def change_version(b: ObjectBuilder, table: Value) -> None:
    if layout.DICTS_HAVE_VERSIONS:
        b.set_field(table, layout.DICT_VERSION, b.op(ops.ADD, b.field(table, layout.DICT_VERSION), 1 << 40))


def has_next_in_range(b: ObjectBuilder, iterator: Value) -> Value:
    taken = b.field(iterator, layout.ITERATOR_INDEX) if layout.RANGE_HAS_INDEX else 0
    return b.op(ops.LT, taken, b.field(iterator, layout.RANGE_LENGTH))


def next_in_range(b: ObjectBuilder, iterator: Value) -> Value:
    """Advance an iterator over a range that has not ended."""
    start, step = b.field(iterator, layout.RANGE_START), b.field(iterator, layout.RANGE_STEP)
    if layout.RANGE_HAS_INDEX:
        index = b.field(iterator, layout.ITERATOR_INDEX)
        b.set_field(iterator, layout.ITERATOR_INDEX, b.op(ops.ADD, index, 1))
        return b.op(ops.ADD, start, b.op(ops.MUL, index, step))
    b.set_field(iterator, layout.RANGE_START, b.op(ops.ADD, start, step))
    b.set_field(iterator, layout.RANGE_LENGTH, b.op(ops.SUB, b.field(iterator, layout.RANGE_LENGTH), 1))
    return start
