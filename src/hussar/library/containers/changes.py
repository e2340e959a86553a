"""Emits the code that writes back what a call has changed in a container, and leaves the rest of its object alone.

A record has a copy of the slots as they were passed in. Equal words mean the same item, as the record keeps alive all
that they refer to. A list gets the slots that differ, and its tail is appended or cut.

A dict's entries are those of its old ones that remain, in their order and with the serial 0, and then the new ones. So
one walk beside the copy finds the keys that were deleted, the values that differ and the keys that were added. A key
that was deleted and added again is a new entry, and goes to the end, as it does in CPython.
"""

from __future__ import annotations

from hussar.frontend.emitting.box import Boxer, tuple_item
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.library.containers.routines.reflection import BLOCK, COPY, OLD_LENGTH
from hussar.library.containers.slots import slot_size
from hussar.library.containers.tables import SERIAL
from hussar.library.memory.heap import LENGTH, OBJECT, SLOTS
from hussar.support.symbol_names import SHARED
from hussar.tensor.builder import State
from hussar.tensor.graph import ELEMENTS, Element
from hussar.types import object_layout
from hussar.types.core import Type


def box_at(boxer: Boxer, address: Value, item: Type) -> Value:
    """Box the item whose words start at the address."""
    b = boxer.b
    words = [Element("", part).load(b, b.at(address, 8 * n), ELEMENTS) for n, part in enumerate(item.parts)]
    return boxer._replace(values=iter(words), allocates=True).box(item)


class Changes:
    """The write-back of one record's container. It goes to `failed` with an exception set."""

    def __init__(self, boxer: Boxer, record: Value, failed: Block) -> None:
        b = self.b = boxer.b
        self.boxer = boxer
        self.record = record
        self.failed = failed
        self.block = b.field(record, BLOCK)
        self.target = b.field(self.block, OBJECT)
        self.slots = b.op(ops.ADD, b.field(self.block, SLOTS), -1)
        self.length = b.op(ops.LSHR, b.field(self.block, LENGTH), 3)
        self.old_length = b.op(ops.LSHR, b.field(record, OLD_LENGTH), 3)

    def write_list(self, item: Type) -> None:
        b, size = self.b, slot_size(item)
        common = b.op(ops.SMIN, self.length, self.old_length)

        def replace(k: Value, state: State) -> State:
            def put() -> None:
                self._require(b.invoke(f"{SHARED}reflection.put_item", self.target, k, self._boxed(slot, item)))

            slot = self._slot(k, size)
            b.when(self._differs(slot, self._old_slot(k, size), item), put)
            return ()

        def append(k: Value, state: State) -> State:
            boxed = self._boxed(self._slot(k, size), item)
            self._finish(b.invoke("PyList_Append", self.target, boxed), boxed)
            return ()

        def cut() -> None:
            self._finish(b.invoke("PyList_SetSlice", self.target, common, self.old_length, 0))

        b.count(common, (), replace)
        b.count(self.length, (), append, start=common)
        b.when(b.op(ops.LT, common, self.old_length), cut)

    def write_dict(self, key: Type, value: Type) -> None:
        b, value_at = self.b, 8 + 8 * len(key.parts)
        size = value_at + 8 * len(value.parts)

        def remove_keys(entry: Value, start: Value) -> State:
            sizes = size, value_at - 8
            found = b.invoke(
                f"{SHARED}reflection.remove_keys", self.record, entry, start, *sizes, b.address_of(KeyError)
            )
            b.proceed_if(b.op(ops.LE, 0, found), self.failed)
            return [found]

        def put(boxed_key: Value, entry: Value) -> None:
            boxed, made = box_at(self.boxer, b.at(entry, value_at), value), [b.word(-1)]
            status = b.either(
                b.op(ops.NE, boxed, 0),
                lambda: [b.invoke("PyDict_SetItem", self.target, boxed_key, boxed)],
                lambda: made,
            )
            self._finish(status[0], boxed_key, boxed)

        def keep(entry: Value, old: Value) -> State:
            def replace() -> None:
                pairs = b.field(b.field(self.record, OBJECT), object_layout.LIST_ITEMS)
                pair = b.field(b.offset(pairs, [old], [b.word(8)]), 0)
                put(self.boxer.new_reference(b.field(*tuple_item(b, pair, 0))), entry)

            b.when(self._differs(b.at(entry, value_at), b.at(self._old_slot(old, size), value_at), value), replace)
            return [b.op(ops.ADD, old, 1)]

        def add(entry: Value) -> State:
            put(self._boxed(b.at(entry, 8), key), entry)
            return [self.old_length]

        def live(entry: Value, start: Value) -> State:
            is_old = b.op(ops.EQ, b.op(ops.AND, b.field(entry, 0), SERIAL), 0)
            (old,) = remove_keys(b.pick(is_old, entry, 0), start)
            return b.either(b.op(ops.LT, old, self.old_length), lambda: keep(entry, old), lambda: add(entry))

        def visit(k: Value, state: State) -> State:
            entry = self._slot(k, size)
            return b.either(b.op(ops.LE, 0, b.field(entry, 0)), lambda: live(entry, state[0]), lambda: state)

        remove_keys(b.word(0), b.count(self.length, [b.word(0)], visit)[0])

    def write_set(self, keys: Value, entry: Type) -> None:
        """Write back a set, given a new list of its keys. Only a whole table can give CPython's order."""
        b, old_keys = self.b, self.b.field(self.record, OBJECT)
        self._require(
            b.invoke(f"{SHARED}set_objects.refill", self.target, self.block, keys, slot_size(entry), old_keys)
        )

    def _slot(self, k: Value, size: int) -> Value:
        return self.b.offset(self.slots, [k], [self.b.word(size)])

    def _old_slot(self, k: Value, size: int) -> Value:
        return self.b.offset(self.b.at(self.record, COPY), [k], [self.b.word(size)])

    def _differs(self, new: Value, old: Value, item: Type) -> Value:
        b = self.b
        return b.any_of([b.op(ops.NE, b.field(new, 8 * n), b.field(old, 8 * n)) for n in range(len(item.parts))])

    def _boxed(self, address: Value, item: Type) -> Value:
        self._require(boxed := box_at(self.boxer, address, item))
        return boxed

    def _require(self, result: Value) -> None:
        self.b.proceed_if(self.b.op(ops.NE, result, 0), self.failed)

    def _finish(self, status: Value, *owned: Value) -> None:
        """Release the references, and fail if C's status is -1."""
        for reference in owned:
            self.b.perform("Py_DecRef", reference)
        self.b.proceed_if(self.b.op(ops.EQ, self.b.op(ops.AND, status, 1), 0), self.failed)
