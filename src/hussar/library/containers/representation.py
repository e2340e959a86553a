"""Lists, dicts and sets on their way to and from Python.

An argument is copied into blocks, once for each object however often it occurs, and a copy of its words is kept. When
the call has ended, in whatever way, `hussar.library.containers.changes` writes back what differs from that copy. Its
block names the object, so wherever it is returned or stored, Python sees the same one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import COUNTED, HOME, LASTING
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.representation import represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.library.containers.changes import Changes, box_at
from hussar.library.containers.routines.reflection import BLOCK, EARLIER, HAS_CLASH, SNAPSHOT
from hussar.library.containers.slots import pattern_of, slot_size
from hussar.library.containers.tables import entry_type, has_key
from hussar.library.memory.heap import LENGTH, LIVE, OBJECT, SLOTS
from hussar.library.python.representation import WordsRepresentation
from hussar.support.symbol_names import SHARED
from hussar.tensor.builder import State
from hussar.tensor.graph import ELEMENTS, Element
from hussar.types import object_layout
from hussar.types.containers import Container, DictOf, ListOf, SetOf
from hussar.types.core import NONE, TupleOf, Type
from hussar.types.guards import Guard
from hussar.types.lasting import any_lasts


def _layout(type: Container) -> tuple[Type | None, Type | None, int]:
    """Return the type of a slot, the type of the item that Python sees, and that item's offset in the slot."""
    if isinstance(type, ListOf):
        return type.items[0], type.items[0], 0
    entry = entry_type(type)
    if entry is None:
        return None, None, 8
    return entry, TupleOf(entry.items[1:]) if isinstance(type, DictOf) else entry.items[1], 8


def _each_slot(b: ObjectBuilder, block: Value, slot: Type, state: State, body: Callable[..., State]) -> State:
    slots, length = b.op(ops.ADD, b.field(block, SLOTS), -1), b.op(ops.LSHR, b.field(block, LENGTH), 3)
    return b.count(length, state, lambda k, state: body(k, b.offset(slots, [k], [b.word(slot_size(slot))]), *state))


def _is_in_use(b: ObjectBuilder, type: Container, slot: Value) -> Value:
    return b.all_of([]) if isinstance(type, ListOf) else has_key(b, type, b.field(slot, 0))


def _filled(boxer: Boxer, block: Value, type: Container, made: Value, enter: Callable[..., object]) -> Value:
    """Call `enter(number, address, failed)` for each slot in use. Return the new object, or NULL on failure."""
    b, (slot, _, skipped) = boxer.b, _layout(type)
    failed, done = Block(cold=True), Block(I64)
    b.proceed_if(b.op(ops.NE, made, 0), failed)

    def visit(k: Value, address: Value, number: Value) -> State:
        def take() -> State:
            enter(number, b.at(address, skipped), failed)
            return [b.op(ops.ADD, number, 1)]

        return take() if isinstance(type, ListOf) else b.either(_is_in_use(b, type, address), take, lambda: [number])

    if slot:
        _each_slot(b, block, slot, [b.word(0)], visit)
    b.jump(done, made)
    b.place(failed)
    b.perform("Py_DecRef", made)
    b.jump(done, 0)
    return b.place(done)[0]


def _contents(boxer: Boxer, block: Value, type: Container) -> Value:
    """Box the items of a list or a set in a new Python list. The result is NULL on failure."""
    b, item = boxer.b, type.items[0] or NONE
    count = b.op(ops.LSHR, b.field(block, LENGTH), 3) if isinstance(type, ListOf) else b.field(block, LIVE)
    made = b.invoke("PyList_New", count)

    def enter(number: Value, address: Value, failed: Block) -> None:
        boxed = box_at(boxer, address, item)
        b.proceed_if(b.op(ops.NE, boxed, 0), failed)
        b.set_field(b.offset(b.field(made, object_layout.LIST_ITEMS), [number], [b.word(8)]), 0, boxed)

    return _filled(boxer, block, type, made, enter)


def _new_dict(boxer: Boxer, block: Value, type: DictOf) -> Value:
    b, (key, value) = boxer.b, [item or NONE for item in type.items]
    made = b.invoke("PyDict_New")

    def enter(number: Value, address: Value, failed: Block) -> None:
        boxed_key = box_at(boxer, address, key)
        b.proceed_if(b.op(ops.NE, boxed_key, 0), failed)
        boxed = box_at(boxer, b.at(address, 8 * len(key.parts)), value)
        (status,) = b.either(
            b.op(ops.NE, boxed, 0), lambda: [b.invoke("PyDict_SetItem", made, boxed_key, boxed)], lambda: [b.word(-1)]
        )
        b.perform("Py_DecRef", boxed_key)
        b.perform("Py_DecRef", boxed)
        b.proceed_if(b.op(ops.EQ, b.op(ops.AND, status, 1), 0), failed)

    return _filled(boxer, block, type, made, enter)


def _new_set(boxer: Boxer, block: Value, type: SetOf) -> Value:
    b, done = boxer.b, Block(I64)
    made = b.invoke("PySet_New", 0)
    b.proceed_if(b.op(ops.NE, made, 0), done, 0)
    size = slot_size(entry_type(type) or NONE)
    filled = b.invoke(f"{SHARED}set_objects.refill", made, block, _contents(boxer, block, type), size, 0)
    b.proceed_if(b.op(ops.EQ, filled, 0), done, made)
    b.perform("Py_DecRef", made)
    b.jump(done, 0)
    return b.place(done)[0]


class Reflection:
    """The arguments of one call, for each type of container a chain of the records that `reflection.enter` makes."""

    def __init__(self, b: ObjectBuilder, arena: Value, failed: Block) -> None:
        self.b = b
        self.arena = arena
        self.failed = failed
        self.chains: dict[str, tuple[Container, Value]] = {}
        self.memo = self._new_words(2)

    def _new_words(self, count: int) -> Value:
        """Reserve words in the frame, which are zeroed on entry."""
        b, entry = self.b, self.b.function.blocks[0]
        here, rest = b.block, entry.values
        b.block, entry.values = entry, []
        words = b.slot(8 * count)
        for n in range(count):
            b.set_field(words, 8 * n, b.word(0))
        entry.values += rest
        b.block = here
        return words

    def chain(self, type: Container) -> Value:
        if str(type) not in self.chains:
            self.chains[str(type)] = type, self._new_words(1)
        return self.chains[str(type)][1]

    def has_clash(self) -> Value:
        """Emit whether a container was taken under two types."""
        return self.b.op(ops.NE, self.b.field(self.memo, HAS_CLASH), 0)

    def check_sharing(self, guards: Sequence[Guard], mismatch: Block) -> None:
        """Branch away if a container was taken under two types. All arguments must have matched their guards.

        If the guards differ, another entry may take the call. Otherwise the function itself mixes the items.
        """
        b, clash = self.b, Block(cold=True)
        if len({guard.items for guard in guards if isinstance(guard.type, Container) and guard.items}) > 1:
            b.proceed_if(b.op(ops.EQ, b.field(self.memo, HAS_CLASH), 0), mismatch)
            return
        b.proceed_if(b.op(ops.EQ, b.field(self.memo, HAS_CLASH), 0), clash)
        here = b.block
        b.place(clash)
        b.perform(f"{SHARED}reflection.refuse_clash")
        b.jump(self.failed)
        b.block = here

    def write_back(self, result: Value) -> Value:
        """Write changed containers back to their objects. Return the call's result, or NULL if that fails."""
        b, pending = self.b, self.b.slot(24)
        words = [b.at(pending, 8 * n) for n in range(3)]
        b.perform("PyErr_Fetch", *words)
        failed, done = Block(cold=True), Block(I64)
        for type, chain in self.chains.values():
            self._write_chain(type, b.field(chain, 0), failed)
        b.perform("PyErr_Restore", *[b.field(word, 0) for word in words])
        b.jump(done, result)
        b.place(failed)
        for owned in (result, *[b.field(word, 0) for word in words]):
            b.perform("Py_DecRef", owned)
        b.jump(done, 0)
        return b.place(done)[0]

    def _write_chain(self, type: Container, first: Value, failed: Block) -> None:
        b, test, after = self.b, Block(I64), Block()
        b.jump(test, first)
        (record,) = b.place(test)
        b.proceed_if(b.op(ops.NE, record, 0), after)
        earlier, boxer = b.field(record, EARLIER), Boxer(b, iter(()), final=True)
        if not isinstance(type, ListOf):
            has_changed = b.invoke(f"{SHARED}reflection.{type.name}_has_changed", record)
            b.proceed_if(b.op(ops.NE, has_changed, 0), test, earlier)
        changes = Changes(boxer, record, failed)
        if isinstance(type, SetOf):
            changes.write_set(_contents(boxer, b.field(record, BLOCK), type), entry_type(type) or NONE)
        elif isinstance(type, ListOf):
            changes.write_list(type.items[0] or NONE)
        else:
            changes.write_dict(type.items[0] or NONE, type.items[1] or NONE)
        b.jump(test, earlier)
        b.place(after)


def _new_reference(b: ObjectBuilder, boxed: Value) -> Value:
    b.perform("Py_IncRef", boxed)  # which passes over NULL
    return boxed


def _slots_of_set(b: ObjectBuilder, boxed: Value) -> Value:
    from hussar.library.containers.set_layout import SET_MASK

    return b.op(ops.ADD, b.field(boxed, SET_MASK), 1)


@represents(Container)
class ContainerRepresentation(WordsRepresentation):
    def box(self, boxer: Boxer, type: Container) -> Value:
        b, done = boxer.b, Block(I64)
        block = b.op(ops.AND, next(boxer.values), -2)
        if boxer.final:
            is_own = b.op(ops.NE, b.field(block, HOME), LASTING)  # one that lasts may change again
            b.proceed_if(b.op(ops.EQ, existing := b.pick(is_own, b.field(block, OBJECT), 0), 0), known := Block())
        if isinstance(type, DictOf):
            made = _new_dict(boxer, block, type)
        else:
            made = _new_set(boxer, block, type) if isinstance(type, SetOf) else _contents(boxer, block, type)
        if boxer.final:
            b.when(is_own, lambda: b.set_field(block, OBJECT, _new_reference(b, made)))
            b.jump(done, made)
            b.place(known)
            made = boxer.new_reference(existing)
        b.jump(done, made)
        return b.place(done)[0]

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Container, guard: Guard) -> list[Value]:
        """Unbox a container.

        A guard without items takes only an empty one. Otherwise only a nested one may be empty.
        """
        b, reflection = unboxer.b, unboxer.reflection
        slot, _, skipped = _layout(type)
        length = b.invoke("PyObject_Size", boxed)
        if not (guard.items and unboxer.within_container):
            b.proceed_if(b.op(ops.NE if guard.items else ops.EQ, length, 0), unboxer.mismatch)
        snapshot = b.invoke("PyDict_Items" if isinstance(type, DictOf) else "PySequence_List", boxed)
        b.proceed_if(b.op(ops.NE, snapshot, 0), reflection.failed)
        is_hashed = isinstance(type, SetOf) and slot is not None
        length = _slots_of_set(b, boxed) if is_hashed else b.field(snapshot, object_layout.TUPLE_SIZE)
        size, pattern = (slot_size(slot), pattern_of(slot)) if slot else (8, 0)
        if any_lasts([type]):
            b.set_field(reflection.arena, COUNTED, b.word(LASTING))
        places = [reflection.arena, reflection.memo, reflection.chain(type)]
        record = b.invoke(f"{SHARED}reflection.enter", *places, boxed, snapshot, length, size, pattern)
        b.proceed_if(b.op(ops.NE, record, 0), reflection.failed)
        block, items = b.field(record, BLOCK), b.field(record, SNAPSHOT)

        def store(address: Value, taken: Value) -> list[Value]:
            boxed_item = b.field(b.offset(b.field(items, object_layout.LIST_ITEMS), [taken], [b.word(8)]), 0)
            words = unboxer._replace(within_container=True).parts(boxed_item, guard.items[0])
            for n, word in enumerate(words):
                Element("", word.type).store(b, b.at(address, skipped + 8 * n), word, ELEMENTS)
            if slot and any(each.lasts or isinstance(each, Container) for each in slot.walk()):
                b.perform(f"{SHARED}slot_words.retain", reflection.arena, address, 1, size, pattern)
            return [b.op(ops.ADD, taken, 1)]

        def fill(k: Value, address: Value, taken: Value) -> State:
            if is_hashed:
                return b.either(_is_in_use(b, type, address), lambda: store(address, taken), lambda: [taken])
            return store(address, taken)

        def fill_all() -> None:
            if is_hashed:
                marked = b.invoke(f"{SHARED}set_objects.read_marks", block, boxed, items, size)
                b.proceed_if(b.op(ops.NE, marked, 0), reflection.failed)
            if slot and guard.items:
                _each_slot(b, block, slot, [b.word(0)], fill)
            b.perform(f"{SHARED}reflection.remember", record)

        b.when(b.op(ops.NE, items, 0), fill_all)
        return [b.op(ops.ADD, block, 1)]
