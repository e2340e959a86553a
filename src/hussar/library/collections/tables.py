"""How dicts and sets are laid out, and the steps that their methods are written in.

Both are tables: a list of entries in the order of their insertion, each a hash, a key and a value, which for a set is
None. An entry that was removed has the hash -1. Further words of the list's block lead to an index, in which each
place has 0 or an entry's number plus 1, and which is probed linearly. A table with no index may have entries whose
hashes are still to be worked out.
"""

from __future__ import annotations

import operator
from typing import Any

from hussar.frontend.emitting.conversion import cast, coerce
from hussar.frontend.emitting.emitter import OUT_OF_MEMORY, Emitter
from hussar.frontend.model.joins import join
from hussar.frontend.model.types import (
    FLOAT,
    INT,
    NONE,
    UINT64,
    Array,
    Constant,
    Container,
    DictOf,
    ListOf,
    Number,
    OptionalOf,
    SetOf,
    TupleOf,
    Type,
    is_complex,
)
from hussar.frontend.program import Reason
from hussar.frontend.registry import Refusal
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import F64, I32, I64
from hussar.library.collections import slots
from hussar.library.routines.blocks import INDEX
from hussar.library.routines.primitives import primitive

_PLACES = Access("index")
_SPREAD = 0x9E3779B97F4A7C15 - (1 << 64)  # 2**64 over the golden ratio


def table_type(table: Operand) -> DictOf | SetOf:
    if not isinstance(table.type, DictOf | SetOf):
        raise Refusal
    return table.type


def entry_type(type: Container) -> TupleOf | None:
    key, value = (*type.items, NONE)[:2]
    return TupleOf((INT, key, value)) if key and value else None


@primitive
def entries(site: Site, table: Operand) -> Operand:
    return site.compute(ListOf((entry_type(table_type(table)),)), lambda e, table: table, table)


@primitive
def is_typed(site: Site, table: Operand) -> Operand:
    """If it is not, it is empty."""
    return constant(entry_type(table_type(table)) is not None)


@primitive
def word(site: Site, table: Operand, offset: Operand) -> Operand:
    return site.compute(INT, lambda e, table: slots.load_word(e, table, value_of(offset)), table)


@primitive
def set_word(site: Site, table: Operand, offset: Operand, x: Operand) -> Operand:
    return site.compute(NONE, lambda e, table, x: slots.store_word(e, table, value_of(offset), x), table, x)


def _place(e: Emitter, table: slots.List, at: Value) -> Value:
    return e.offset(e.binary(ops.ADD, slots.load_word(e, table, INDEX), -1), [at], [e.word(4)])


@primitive
def entry_at(site: Site, table: Operand, at: Operand) -> Operand:
    """The number of the entry at a place of the index, or -1."""

    def emit(e: Emitter, table: slots.List, at: Value) -> Value:
        return e.binary(ops.ADD, e.convert(ops.ZEXT, I64, e.load(I32, _place(e, table, at), _PLACES)), -1)

    return site.compute(INT, emit, table, at)


@primitive
def set_entry_at(site: Site, table: Operand, at: Operand, k: Operand) -> Operand:
    def emit(e: Emitter, table: slots.List, at: Value, k: Value) -> None:
        e.store(_place(e, table, at), e.convert(ops.TRUNC, I32, e.binary(ops.ADD, k, 1)), _PLACES)

    return site.compute(NONE, emit, table, at, k)


def _part(site: Site, table: Operand, k: Operand, n: int) -> Operand:
    entry = entry_type(table_type(table)) or site.fail(Reason(KeyError))
    return slots.take_part(site, table, entry, k, n)


hash_at, key_at, value_at = (primitive(lambda site, table, k, n=n: _part(site, table, k, n)) for n in range(3))


@primitive
def set_hash_at(site: Site, table: Operand, k: Operand, code: Operand) -> Operand:
    return slots.put_part(site, table, entry_type(table_type(table)), k, 0, code)


@primitive
def set_value_at(site: Site, table: Operand, k: Operand, value: Operand) -> Operand:
    return slots.put_part(site, table, entry_type(table_type(table)), k, 2, value)


@primitive
def reindex(site: Site, table: Operand) -> Operand:
    """Every hash must have been worked out."""
    size = slots.slot_size(entry_type(table_type(table)) or NONE)

    def emit(e: Emitter, table: slots.List) -> None:
        index = e.call_shared("tables.rebuild", e.use_arena(), e.binary(ops.AND, table[0], -2), e.word(size))
        e.require(e.binary(ops.NE, index, 0), OUT_OF_MEMORY, e.word(size))

    return site.compute(NONE, emit, table, role=Role.KEEPS)


@primitive
def held_as(site: Site, table: Operand, slot: Operand, x: Operand) -> Operand:
    """A key or a value that is to be stored, in the table's type for it."""
    type, source = table_type(table), x.type
    if value_of(slot) == len(type.items):
        return x
    site.admit(type, value_of(slot), x)
    target = type.items[value_of(slot)] or NONE
    return x if source == target else site.compute(target, lambda e, x: coerce(e, x, source, target), x)


@primitive
def new_like(site: Site, table: Operand) -> Operand:
    type = table_type(table)
    return slots.new_list(site, site.container(type.__class__, [[item] if item else [] for item in type.items]))


@primitive
def missing(site: Site, key: Operand) -> Operand:
    if isinstance(key.type, Number | Constant) and not is_complex(key.type):
        site.fail(Reason(KeyError, (0,), (number_of(key),)), key)
    from hussar.library.objects.calls import call_python

    call_python(site, operator.getitem, [site.apply(dict), key], {}, NONE)
    site.fail(Reason(KeyError))


@primitive
def hash_of(site: Site, table: Operand, key: Operand) -> Operand:
    """Not negative, and equal for keys that are equal."""

    def finish(e: Emitter, x: Value) -> Value:
        x = e.binary(ops.MUL, x, _SPREAD)
        return e.binary(ops.LSHR, e.binary(ops.XOR, x, e.binary(ops.LSHR, x, 31)), 1)

    return site.compute(INT, finish, _digest(site, key, table_type(table).items[0]))


def _digest(site: Site, key: Operand, stored: Type | None) -> Operand:
    """`stored` is the type of the keys that it will be compared with."""
    type = key.type
    stored = stored.item if isinstance(stored, OptionalOf) else stored
    if isinstance(type, Array | Container):
        raise Refusal(f"A {type} cannot be a key. Use numbers, strings or tuples of them.")
    if type == NONE:
        return constant(0)
    if isinstance(type, OptionalOf):
        from hussar.library.routines.dicts import digest_of_optional

        return site.call_library(digest_of_optional, key)
    if isinstance(type, TupleOf):
        others: Any = stored.items if isinstance(stored, TupleOf) else ()
        total = constant(len(type.items))
        for n, item in enumerate(site.items(key)):
            total = site.compute(INT, _mixed, total, _digest(site, item, others[n] if n < len(others) else None))
        return total
    if isinstance(type, Number | Constant):
        if is_complex(type):
            return _digest(site, site.apply(".real", key), None)
        if number_of(key).kind == "float":
            return site.compute(INT, _of_float, site.convert(key, FLOAT))
        return site.compute(INT, lambda e, x: cast(e, x, number_of(key), UINT64), key)
    if stored and stored != type and join([stored, type], site.arithmetic) == stored:
        key = site.compute(stored, lambda e, x: coerce(e, x, type, stored), key)
    return site.convert(site.apply(hash, key), INT)


digest = primitive(lambda site, key: _digest(site, key, None))


def _mixed(e: Emitter, total: Value, x: Value) -> Value:
    total = e.binary(ops.MUL, total, _SPREAD)
    return e.binary(ops.ADD, e.binary(ops.XOR, total, e.binary(ops.LSHR, total, 29)), x)


def _of_float(e: Emitter, x: Value) -> Value:
    """That of the equal integer, if there is one."""
    whole = e.convert(ops.FTOSI, I64, e.select(e.binary(ops.FLT, e.unary(ops.FABS, x), 2.0**63), x, 0))
    bits = e.convert(ops.TO_BITS, I64, x)
    other = e.binary(ops.XOR, bits, e.binary(ops.LSHR, bits, 32))
    return e.select(e.binary(ops.FEQ, e.convert(ops.SITOF, F64, whole), x), whole, other)
