"""Makes a virtual object real, when something needs its address."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import CellType, FunctionType, MemberDescriptorType, MethodType
from typing import Any, cast

import numpy as np

from hussar.dynamic import drivers, layout
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.emitting import freeing
from hussar.dynamic.emitting.accessors import set_order, values_of
from hussar.dynamic.emitting.allocating import new_instance, new_tuple
from hussar.dynamic.emitting.emitter import CLASSES_MADE, Emitter, class_made_by
from hussar.dynamic.emitting.shapes import is_bare_tuple, shape_of
from hussar.dynamic.emitting.values import INERT, Abstract, Boxed, Const, Mixed, Number, Virtual
from hussar.dynamic.exits import Instance
from hussar.dynamic.frames import Call, Paused
from hussar.ir import ops
from hussar.ir.function import Signature, Value, indirect
from hussar.ir.types import I8, I64
from hussar.tuples import NamedTuple

Real = Const | Boxed
CLASSES_MADE |= {id(do.build_tuple): tuple, id(do.make_function): FunctionType}


def from_unsigned(word: int) -> int:
    return word % (1 << 64)


CLASSES_MADE[id(from_unsigned)] = int


class Moment(NamedTuple):
    """Makes a `datetime64` or a `timedelta64` from its count of units."""

    dtype: Any

    @property
    def cls(self) -> Any:
        return self.dtype.type

    @property
    def unit(self) -> int:
        return layout.word_of(self(0), layout.MOMENT_UNIT)

    def __call__(self, count: int) -> object:
        return np.int64(count).view(self.dtype)


class Record(NamedTuple):
    """Makes an instance of a subclass of tuple."""

    cls: Any

    def __call__(self, *items: object) -> object:
        return tuple.__new__(self.cls, items)


class Recipe(NamedTuple):
    """How native code makes an iterator: as a new one over the iterable, whose `fields` it then sets to those ints."""

    iterable: Abstract
    fields: dict[int, Abstract]


def boxed(e: Emitter, *values: Abstract) -> list[Real]:
    """Give each value as an object. If CPython has to make any, that is a barrier, as it may collect."""
    if not is_quiet(e, *values):
        e.barrier(*map(e.current, values))
    maker = _Maker(e)
    made = list(map(maker.make, values))
    maker.fill()
    return made


def is_quiet(e: Emitter, *values: Abstract) -> bool:
    """Whether the values are boxed without running any code."""
    virtuals = [each for each in map(e.current, values) if type(each) is Virtual]
    reached = e.state.reachable(virtuals) if virtuals else ()
    return all(_is_made_natively(*e.state.heap[each]) for each in reached if type(each) is Virtual)


def _is_made_natively(maker: Any, parts: Sequence[Abstract]) -> bool:
    if type(maker) is Instance:
        return shape_of(maker.cls) is not None
    return (maker is do.build_tuple or type(maker) is Record) and bool(parts) and is_bare_tuple(class_made_by(maker))


def pointers(e: Emitter, *values: Abstract) -> list[Value]:
    """Give the addresses of the values, which are kept alive for a call."""
    made = boxed(e, *values)
    e.barrier(*made)
    return list(map(e.pointer, made))


def call_address(e: Emitter, address: int, *args: Value | int) -> Value:
    return e.b.call(indirect(Signature((I64,) * len(args), (I64,))), address, *args)[0]


class _Maker:
    """Instances and cells are filled last, as only they can close a cycle."""

    def __init__(self, e: Emitter) -> None:
        self.e = e
        self._unfilled: list[tuple[Boxed, Any, Sequence[Abstract]]] = []

    def make(self, value: Abstract) -> Real:
        e = self.e
        value = e.current(value)
        if isinstance(value, Number | Mixed):
            return e.box_number(e.known_number(value) or value)
        if not isinstance(value, Virtual):
            return value
        maker, parts = e.state.heap[value]
        if maker is CellType:
            made = self._new(e.b.invoke("PyCell_New", 0), maker)
        elif recipe := _recipe_of(e, maker, parts):
            made = self._new(e.b.invoke("PyObject_GetIter", e.pointer(self.make(recipe.iterable))), maker)
            for offset, part in recipe.fields.items():
                e.b.set_field(made.word, offset, cast(Number, e.known_number(part)).word)
        elif type(maker) is Call and maker.model and not maker.names:
            made = self._call(maker.callee, list(map(self.make, parts)))
        elif maker is from_unsigned and (number := e.known_number(parts[0])):
            made = self._new(e.b.invoke("PyLong_FromUnsignedLongLong", number.word), maker)
        elif type(maker) is Moment and (number := e.known_number(parts[0])):
            made = self._new(e.b.invoke("PyType_GenericAlloc", id(maker.cls), 0), maker)
            e.b.set_field(made.word, layout.FLOAT_VALUE, number.word)
            e.b.set_field(made.word, layout.MOMENT_UNIT, e.b.word(maker.unit))
        elif type(maker) is Call and maker.unit and maker.unit.stays_driven() and _binds_plainly(maker, len(parts) - 1):
            made = self._driven(maker, list(map(self.make, parts)))
        elif type(maker) is Call and maker.unit and not maker.unit.is_driven and not maker.names:
            callee, *args = map(e.pointer, list(map(self.make, parts)))
            made = self._new(e.b.invoke("PyObject_Vectorcall", callee, e.array_of(args), len(args), 0), maker)
        elif type(maker) is Instance:
            made = self._instance(maker)
        else:
            made = _MAKERS.get(id(type(maker) if type(maker) is Record else maker), _Maker._call)(
                self, maker, list(map(self.make, parts))
            )
        if maker is CellType or type(maker) is Instance:
            self._unfilled.append((made, maker, parts))
        del e.state.heap[value]
        e.state.made[value] = made
        e.state.replace(value, made)
        return made

    def _new(self, word: Value, maker: Any) -> Boxed:
        return self.e.new(self.e.ensure_allocated(word), class_made_by(maker))

    def _instance(self, maker: Instance) -> Boxed:
        e, cls = self.e, self.e.address(maker.cls)
        if not (shape := shape_of(maker.cls)):
            return self._new(call_address(e, layout.word_of(object, layout.TYPE_NEW), cls, e.address(()), 0), maker)
        freeing.register(maker.cls, freeing.free_instance(shape))
        return self._new(new_instance(shape)(e.b, cls), maker)

    def fill(self) -> None:
        e = self.e
        filled = [(made, maker, list(map(self.make, parts))) for made, maker, parts in self._unfilled]  # it grows
        for made, maker, parts in filled:
            if maker is CellType:
                e.b.set_field(made.word, layout.CELL_VALUE, e.take(parts[0]))
            else:
                self._fill_instance(made, maker, parts)

    def _fill_instance(self, made: Boxed, maker: Instance, parts: Sequence[Real]) -> None:
        e, b = self.e, self.e.b
        shared = layout.shared_names(maker.cls) if layout.shared_keys(maker.cls) else []
        values, count = values_of(b, made.word, maker.cls.__basicsize__) if shared else made.word, 0
        for name, part in zip(maker.names, parts, strict=True):
            if (descriptor := do.lookup(maker.cls, name)) is not NULL and (offset := slot_of(descriptor)):
                b.set_field(made.word, offset, e.take(part))
            else:
                b.set_field(values, 8 * shared.index(name), e.take(part))
                set_order(b, values, count, b.const(I8, shared.index(name)))
                count += 1
        if count:
            b.set_field(values, layout.VALUES_COUNT, b.const(I8, count))

    def _tuple(self, maker: Any, items: list[Real]) -> Boxed:
        e, cls = self.e, class_made_by(maker)
        if items and is_bare_tuple(cls):
            # The collector would stop watching a tuple of such items when it first met it.
            is_tracked = cls is not tuple or not INERT.issuperset(map(e.known_class, items))
            freeing.register(cls, freeing.free_tuple(cls is tuple))
            made = self._new(new_tuple(len(items), cls is tuple, is_tracked)(e.b, e.address(cls)), maker)
        elif type(maker) is Record:
            made = self._new(e.b.invoke("PyType_GenericAlloc", e.address(maker.cls), len(items)), maker)
            if layout.TUPLE_HASH:
                e.b.set_field(made.word, layout.TUPLE_HASH, e.b.word(-1))  # it has not been computed
        else:
            made = self._new(e.b.invoke("PyTuple_New", len(items)), maker)
        for place, item in enumerate(items):
            e.b.set_field(made.word, layout.TUPLE_ITEMS + 8 * place, e.take(item))
        return made

    def _driven(self, maker: Call, parts: list[Real]) -> Boxed:
        e, unit, (function, *args) = self.e, maker.unit, parts
        free = len(unit.code.co_freevars)
        closure = e.b.field(e.pointer(function), layout.FUNCTION_CLOSURE)
        cells = [Boxed(e.b.field(closure, layout.TUPLE_ITEMS + 8 * place)) for place in range(free)]
        present = [place < len(args) or place >= unit.size - free for place in range(unit.size)]
        point = e.constant(drivers.point_of(Paused(unit, unit.entry), present))
        state = self._new(e.b.invoke("PyCell_New", self._tuple(do.build_tuple, [point, *args, *cells]).word), CellType)
        words = [e.address(unit.step()), state.word, e.address(drivers.LEFT)]
        return self._new(e.b.invoke("PyObject_Vectorcall", e.address(unit.driver), e.array_of(words), 3, 0), maker)

    def _function(self, maker: Any, parts: list[Real]) -> Boxed:
        e = self.e
        made = self._new(e.b.invoke("PyFunction_New", *map(e.pointer, parts[:2])), maker)
        for name, part in zip(("Closure", "Defaults", "Annotations", "KwDefaults"), parts[2:], strict=True):
            if name == "Annotations" and part is not e.none:
                e.b.set_field(made.word, layout.FUNCTION_ANNOTATIONS, e.take(part))
            elif part is not e.none:
                e.b.perform(f"PyFunction_Set{name}", made.word, e.pointer(part))
        return made

    def _call(self, maker: Any, parts: list[Real]) -> Boxed:
        e = self.e
        marker = id(e.constant(NULL).value)
        words = [e.pointer(part) for part in parts]
        words = [
            e.b.pick(e.b.fold(ops.EQ, word, 0), marker, word)
            if part is e.null or getattr(part, "optional", False)
            else word
            for part, word in zip(parts, words, strict=True)
        ]
        if name := _C_MAKERS.get(id(maker)):
            return self._new(e.b.invoke(name, *words, *[0] * (maker is slice and len(words) == 2)), maker)
        return self._new(e.b.invoke("PyObject_Vectorcall", e.address(maker), e.array_of(words), len(words), 0), maker)


def _recipe_of(e: Emitter, maker: Any, parts: Sequence[Abstract]) -> Recipe | None:
    recipe: Recipe | None = None if isinstance(maker, type) or not hasattr(maker, "recipe") else maker.recipe(e, parts)
    return recipe if recipe and all(type(e.known_number(each)) is Number for each in recipe.fields.values()) else None


def _binds_plainly(maker: Call, count: int) -> bool:
    return not maker.names and count == maker.unit.code.co_argcount == len(maker.unit.parameters)


def slot_of(descriptor: object) -> int | None:
    return layout.slot_offset(descriptor) if type(descriptor) is MemberDescriptorType else None


_C_MAKERS = {id(MethodType): "PyMethod_New", id(slice): "PySlice_New"}
_MAKERS: dict[int, Callable[[_Maker, Any, list[Real]], Boxed]] = {
    id(do.build_tuple): _Maker._tuple,
    id(Record): _Maker._tuple,
    id(do.make_function): _Maker._function,
}
