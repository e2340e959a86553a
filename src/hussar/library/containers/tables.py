"""How dicts and sets are laid out, and the steps that their methods are written in.

Both are tables: lists of entries, each a word for the hash, a key and a value, which for a set is None. A set's
entries are placed by their hashes, as `hussar.library.containers.routines.set_tables` says.

A dict's entries are in the order of their insertion. The first word of each has the hash in its low half and a serial
in its high half, or is -1 if the entry was removed. The last entry is never such a gap. Further words of the list's
block lead to an index, which is probed linearly, and in which each place has an entry's number plus 1, 0 if it is
free, or -1 if its entry was removed. A dict with no index may have entries whose hashes are still to be worked out.
The low half of FILLED counts the insertions since the index was made, and its high half is the latest serial.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import OUT_OF_MEMORY, Emitter
from hussar.frontend.emitting.representation import coerce
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Access, Value
from hussar.ir.types import F64, I32, I64
from hussar.library.containers import slots
from hussar.library.containers.hashing import unhashable
from hussar.library.keys import PLAIN_KEY
from hussar.library.memory.heap import INDEX, LENGTH
from hussar.library.primitives import primitive
from hussar.support.error_templates import ErrorTemplate
from hussar.types.containers import Container, DictOf, ListOf, SetOf
from hussar.types.core import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    UINT64,
    Constant,
    Number,
    OptionalOf,
    TupleOf,
    is_complex,
    text_type,
)
from hussar.types.declared import EnumOf
from hussar.types.encoded import Encoded
from hussar.types.lasting import Instance
from hussar.types.semantics import CPYTHON
from hussar.types.unions import NumberUnion
from hussar.types.unsigned import UINT, is_unsigned

_PLACES = Access("index")
HASH, SERIAL = (1 << 32) - 1, (1 << 63) - (1 << 32)  # masks of the two halves
FREE, VACATED = -1, -2  # what `entry_at` gives for a place with no entry
_SPREAD = 0x9E3779B97F4A7C15 - (1 << 64)  # 2**64 over the golden ratio


def table_type(table: Operand) -> DictOf | SetOf:
    if not isinstance(table.type, DictOf | SetOf):
        raise NotApplicable
    return table.type


def entry_type(type: Container) -> TupleOf | None:
    key, value = (*type.items, NONE)[:2]
    return TupleOf((INT, key, value)) if key and value else None


@primitive
def entries(site: Site, table: Operand) -> Operand:
    return site.compute(ListOf((entry_type(table_type(table)),)), lambda e, table: table, table)


@primitive
def is_typed(site: Site, table: Operand) -> Operand:
    """Return whether the table's entries have a type. A table without one is empty."""
    return constant(entry_type(table_type(table)) is not None)


@primitive
def lasts(site: Site, table: Operand) -> Operand:
    return constant(table_type(table).lasts)


@primitive
def word(site: Site, table: Operand, offset: Operand) -> Operand:
    return site.compute(INT, lambda e, table: slots.load_word(e, table, value_of(offset)), table)


@primitive
def set_word(site: Site, table: Operand, offset: Operand, x: Operand) -> Operand:
    """Store a word of the table's header. The step's role tells a parallel loop that the table changes."""

    def emit(e: Emitter, table: slots.List, x: Value) -> None:
        slots.store_word(e, table, value_of(offset), x)

    return site.store(emit, table, x, role=Role.KEEPS)


def _place(e: Emitter, table: slots.List, at: Value) -> Value:
    return e.offset(e.binary(ops.ADD, slots.load_word(e, table, INDEX), -1), [at], [e.word(4)])


@primitive
def entry_at(site: Site, table: Operand, at: Operand) -> Operand:
    """Return the number of the entry at a place of the index, or FREE or VACATED."""

    def emit(e: Emitter, table: slots.List, at: Value) -> Value:
        return e.binary(ops.ADD, e.convert(ops.SEXT, I64, e.load(I32, _place(e, table, at), _PLACES)), -1)

    return site.compute(INT, emit, table, at)


@primitive
def set_entry_at(site: Site, table: Operand, at: Operand, k: Operand) -> Operand:
    def emit(e: Emitter, table: slots.List, at: Value, k: Value) -> None:
        e.store(_place(e, table, at), e.convert(ops.TRUNC, I32, e.binary(ops.ADD, k, 1)), _PLACES)

    return site.store(emit, table, at, k)


def _part(site: Site, table: Operand, k: Operand, n: int) -> Operand:
    entry = entry_type(table_type(table)) or site.fail(ErrorTemplate(KeyError))
    return slots.take_part(site, table, entry, k, n)


hash_at, key_at, value_at = (primitive(lambda site, table, k, n=n: _part(site, table, k, n)) for n in range(3))


def has_key(b: Builder, type: Container, code: Value) -> Value:
    """Return whether the entry with that first word has a key."""
    return b.op(ops.NE, b.op(ops.SHL, code, 1), 0) if isinstance(type, SetOf) else b.op(ops.LE, 0, code)


@primitive
def is_live(site: Site, table: Operand, k: Operand) -> Operand:
    type = table_type(table)
    return site.compute(BOOL, lambda e, code: has_key(e, type, code), hash_at(site, table, k))


@primitive
def set_hash_at(site: Site, table: Operand, k: Operand, code: Operand) -> Operand:
    return slots.put_part(site, table, entry_type(table_type(table)), k, 0, code)


@primitive
def set_value_at(site: Site, table: Operand, k: Operand, value: Operand) -> Operand:
    return slots.put_part(site, table, entry_type(table_type(table)), k, 2, value)


@primitive
def reindex(site: Site, table: Operand) -> Operand:
    """Rebuild a dict's index. Every hash must have been computed."""
    size = slots.slot_size(entry_type(table_type(table)) or NONE)

    def emit(e: Emitter, table: slots.List) -> None:
        index = e.call_shared("tables.rebuild", e.use_arena(), _block(e, table), e.word(size))
        e.require(e.binary(ops.NE, index, 0), OUT_OF_MEMORY, e.word(size))
        slots.keep_blocks(e, table)

    return site.store(emit, table, role=Role.KEEPS)


def _block(e: Emitter, table: slots.List) -> Value:
    return e.binary(ops.AND, table[0], -2)


@primitive
def resize_set(site: Site, table: Operand, least: Operand) -> Operand:
    """Give it a table with more slots than that, and no dummies."""
    entry = entry_type(table_type(table))
    if entry is None:
        return Operand(NONE)
    size, pattern = slots.slot_size(entry), slots.pattern_of(entry)

    def emit(e: Emitter, table: slots.List, least: Value) -> None:
        block = e.call_shared(
            "set_tables.resize", e.use_arena(), _block(e, table), least, e.word(size), e.word(pattern)
        )
        e.require(e.binary(ops.NE, block, 0), OUT_OF_MEMORY, e.binary(ops.MUL, least, size))
        slots.keep_blocks(e, table)

    return site.store(emit, table, least, role=Role.KEEPS)


def _dropping_keys(routine: str, site: Site, *sets: Operand) -> Operand:
    def emit(e: Emitter, *sets: slots.List) -> None:
        e.call_shared(routine, e.use_arena(), *[_block(e, each) for each in sets])
        slots.keep_blocks(e, sets[0])

    entry = entry_type(table_type(sets[0]))
    return site.compute(
        NONE, emit, *sets, writes=sets, role=Role.DROPS if entry and entry.holds_references else Role.KEEPS
    )


clear_set = primitive(lambda site, table: _dropping_keys("set_tables.clear", site, table))
move_set = primitive(lambda site, table, source: _dropping_keys("set_tables.move", site, table, source))


@primitive
def has_keys_like(site: Site, first: Operand, second: Operand) -> Operand:
    """Return whether their keys have one type, so that an entry can go from one to the other as it is."""
    return constant(table_type(first).items[0] == table_type(second).items[0])


@primitive
def has_items_like(site: Site, first: Operand, second: Operand) -> Operand:
    """Return whether their entries have a type, and the same one."""
    entry = entry_type(table_type(first))
    return constant(entry is not None and entry == entry_type(table_type(second)))


def _copying(copy: Callable[..., Value], site: Site, table: Operand, source: Operand) -> Operand:
    """Record a copy of a table's entries, and count their references."""
    entry = entry_type(table_type(table)) or NONE

    def emit(e: Emitter, table: slots.List, source: slots.List) -> None:
        first = copy(e, _block(e, table), _block(e, source), e.word(slots.slot_size(entry)))
        count = e.binary(ops.LSHR, slots.load_word(e, table, LENGTH), 3)
        slots.retain_slots(e, first, count, entry)
        slots.keep_slots(e, table, first, count, entry)
        slots.keep_blocks(e, table)

    return site.store(emit, table, source, role=Role.KEEPS)


@primitive
def fill_set(site: Site, table: Operand, source: Operand) -> Operand:
    """Give a set whose slots are all empty, and are enough, the keys of one with items like its own."""
    return _copying(lambda e, *words: e.call_shared("set_tables.fill", *words), site, table, source)


@primitive
def duplicate_dict(site: Site, table: Operand, source: Operand) -> Operand:
    """Make a dict that is new a copy of one that is not empty, and that has items like its own."""

    def copy(e: Emitter, *words: Value) -> Value:
        pattern = slots.pattern_of(entry_type(table_type(table)) or NONE)
        first = e.call_shared("tables.duplicate", e.use_arena(), *words, e.word(pattern))
        e.require(e.binary(ops.NE, first, 0), OUT_OF_MEMORY, words[-1])
        return first

    return _copying(copy, site, table, source)


@primitive
def require_like_numbers(site: Site, first: Operand, second: Operand) -> Operand:
    """Refuse to let one table's key stand for an equal one of the other's, if that may be a number of another class."""
    keys = [table_type(table).items[0] for table in (first, second)]
    ours, theirs = ([x for x in key.walk() if isinstance(x, Number | NumberUnion)] if key else [] for key in keys)
    if ours and theirs and ours != theirs and site.inferrer.active[0].options.semantics is CPYTHON:
        raise NotApplicable("The result would take its numbers from either set. Give both the same class of number.")
    return Operand(NONE)


@primitive
def held_as(site: Site, table: Operand, slot: Operand, x: Operand) -> Operand:
    """Convert a key or a value to the type in which the table stores it."""
    type, source = table_type(table), x.type
    site.admit(type, value_of(slot), x)
    target = type.items[value_of(slot)] or NONE
    return x if source == target else site.compute(target, lambda e, x: coerce(e, x, source, target), x)


@primitive
def new_like(site: Site, table: Operand) -> Operand:
    table_type(table)
    return slots.empty_like(site, table)


@primitive
def new_twin(site: Site, table: Operand) -> Operand:
    """Make an empty table of the very same type."""
    return slots.new_list(site, table_type(table))


@primitive
def holds_nan(site: Site, key: Operand) -> Operand:
    """Test whether a key holds a NaN. Such a key equals no other, so it needs its own hash, or all would collide."""
    return site.truth(site.apply(operator.ne, key, key)) if slots.has_floats(key.type) else constant(False)


@primitive
def missing(site: Site, key: Operand) -> Operand:
    if isinstance(key.type, Number | Constant) and not is_complex(key.type):
        site.fail(ErrorTemplate(KeyError, (0,), (number_of(key),)), key)
    from hussar.library.python.calls import call_python

    site.compute(NONE, lambda e: e.raise_if_unseen(ErrorTemplate(KeyError)))
    call_python(site, operator.getitem, [site.apply(dict), key], {}, NONE)
    site.fail(ErrorTemplate(KeyError))


@primitive
def scatter(site: Site, x: Operand) -> Operand:
    """Return a hash of 32 bits, which depend on all those of the int."""

    def emit(e: Emitter, x: Value) -> Value:
        x = e.binary(ops.MUL, x, _SPREAD)
        return e.binary(ops.AND, e.binary(ops.LSHR, e.binary(ops.XOR, x, e.binary(ops.LSHR, x, 31)), 1), HASH)

    return site.compute(INT, emit, x)


@primitive
def hash_of(site: Site, key: Operand) -> Operand:
    """Return the hash that a dict uses. The order does not show it, so it is a quicker one than Python's."""
    return scatter(site, digest(site, key))  # type: ignore[no-any-return]


@primitive
def digest(site: Site, key: Operand) -> Operand:
    """Return an int that is equal for keys that are equal."""
    type = key.type
    if type == NONE:
        return constant(0)
    if isinstance(type, OptionalOf):
        from hussar.library.containers.routines.dicts import digest_of_optional

        return site.call_library(digest_of_optional, key)
    if isinstance(type, TupleOf):
        total = constant(len(type.items))
        for item in site.items(key):
            total = site.compute(INT, _mixed, total, digest(site, item))
        return total
    if is_unsigned(type):
        return site.compute(INT, lambda e, x: coerce(e, x, type, UINT), key)
    if isinstance(type, Number | Constant):
        if is_complex(type):
            return digest(site, site.apply(".real", key))  # type: ignore[no-any-return]
        if number_of(key).kind == "float":
            return site.compute(INT, _of_float, site.convert(key, FLOAT))
        return site.compute(INT, lambda e, x: cast(e, x, number_of(key), UINT64), key)
    if type.members:
        return site.apply(digest, key)
    if isinstance(type, Instance):
        return digest(site, site.apply(hash, key))  # type: ignore[no-any-return]
    if isinstance(type, Encoded):
        return digest(site, site.apply(PLAIN_KEY, key))  # type: ignore[no-any-return]
    if isinstance(type, EnumOf):
        return digest(site, site.items(key)[0])  # type: ignore[no-any-return]
    if text_type(type):
        from hussar.library.text.characters import any_text
        from hussar.library.text.routines.strings import hashed

        return site.call_library(hashed, any_text(site, key))
    raise unhashable(type)


def _mixed(e: Emitter, total: Value, x: Value) -> Value:
    total = e.binary(ops.MUL, total, _SPREAD)
    return e.binary(ops.ADD, e.binary(ops.XOR, total, e.binary(ops.LSHR, total, 29)), x)


def _of_float(e: Emitter, x: Value) -> Value:
    """Digest a float, giving the digest of the equal integer if there is one."""
    whole = e.convert(ops.FTOSI, I64, e.select(e.binary(ops.FLT, e.unary(ops.FABS, x), 2.0**63), x, 0))
    bits = e.convert(ops.TO_BITS, I64, x)
    unsigned = e.binary(ops.OR, e.binary(ops.SHL, bits, 11), INT.lowest)  # its value, from 2**63 to 2**64
    is_word = e.binary(ops.EQ, e.binary(ops.LSHR, bits, 52), 1023 + 63)
    other = e.select(is_word, unsigned, e.binary(ops.XOR, bits, e.binary(ops.LSHR, bits, 32)))
    return e.select(e.binary(ops.FEQ, e.convert(ops.SITOF, F64, whole), x), whole, other)
