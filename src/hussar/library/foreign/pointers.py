"""C's pointers: indexing, `carray`, and an array's `.ctypes`. Their reach is unknown, so no access is checked."""

from __future__ import annotations

import builtins
import ctypes
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, Literal

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.representation import Scalar, as_value, represents
from hussar.frontend.lookup import family_of
from hussar.frontend.registry import ANY_KEY, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.operands import check, dtype_of, integers_of, is_given
from hussar.library.numbers.representation import as_element, as_index
from hussar.library.python.representation import CompoundRepresentation
from hussar.library.subscripts import array_type, require_writable
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Strided, dense
from hussar.types.arrays import MAX_DIMENSION, Array, element_of
from hussar.types.callables import SelfTyping
from hussar.types.core import BOOL, COMPLEX, FLOAT, INT, INT64, UINT64, Number, Static, TupleOf, Type
from hussar.types.pointers import Pointer
from hussar.types.semantics import fits

HeldPointer = tuple[Value, Strided | None]  # the address, and any array that it points into

_OWNER = np.empty(0)  # stands for whatever the memory belongs to, should an array over it be passed to Python
_BAD_LENGTH = ErrorTemplate(ValueError, ("a dimension of {0} is negative or too large",), (INT,))
_TOO_LARGE = ErrorTemplate(
    OverflowError, ("C gave an int of 2**63 or more. Declare it signed, or read it through carray()",)
)
_NUMBER_CODES = "?bBhHiIlLqQfd"  # which mean the same to ctypes and to NumPy


def from_ctypes(cls: Any) -> Number | Pointer | None:
    """Return the type for a ctypes class, or None if compiled code has no such type."""
    code = getattr(cls, "_type_", None) if isinstance(cls, type) else None
    if code is None:
        return None
    if issubclass(cls, ctypes._Pointer):
        return Pointer(from_ctypes(code) or Static(code))
    if code in ("P", "z"):
        return Pointer(None)
    plain = cls.__base__ is ctypes._SimpleCData and code in _NUMBER_CODES
    return element_of(np.dtype(cls)) if plain else None


def to_ctypes(type: Type | None) -> Any:
    """Return the ctypes class for a type, or None if there is none."""
    if isinstance(type, Pointer):
        inner = type.element.value if isinstance(type.element, Static) else to_ctypes(type.element)
        return ctypes.POINTER(inner) if isinstance(inner, builtins.type) else ctypes.c_void_p
    real = isinstance(type, Number) and type.kind != "complex"
    return np.ctypeslib.as_ctypes_type(type.name) if real else None  # type: ignore[union-attr]


def as_ctypes_gives(site: Site, x: Operand) -> Operand:
    """Convert a number from C to Python's type for it, unless the semantics keep C's types."""
    if not isinstance(x.type, Number) or site.semantics.casts_wrap:
        return x
    if x.type is UINT64:
        check(site, lambda e, word: e.require(e.binary(ops.LE, 0, word), _TOO_LARGE), x)
    return site.convert(x, {"bool": BOOL, "float": FLOAT, "complex": COMPLEX}.get(x.type.kind, INT))


def _pointer_object(cls: Any, address: int) -> object:
    pointer = ctypes.cast(int(address), cls)
    return pointer.value if cls is ctypes.c_void_p else pointer


@represents(Pointer)
class PointerRepresentation(CompoundRepresentation):
    def box(self, boxer: Boxer, type: Pointer) -> Value:
        """Make the object that ctypes has for such a pointer, which for `void` is an int or None."""
        address, *_ = islice(boxer.values, len(type.parts))
        maker = partial(_pointer_object, to_ctypes(type))
        return call_with(boxer._replace(values=iter([address])), maker, TupleOf((UINT64,)))


@REGISTRY.register((Pointer, ANY_KEY))
def _operate(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    if key in (operator.is_, operator.is_not) and any(x.type == Pointer(None) for x in operands):
        raise NotApplicable("Test for a null pointer with `not pointer`.")
    if not operands or family_of(operands[0].type) is not Pointer or keywords or key not in _OPERATIONS:
        return None
    handler, count = _OPERATIONS[key]
    return handler(site, site.present(operands[0]), *operands[1:]) if len(operands) == count else None


@REGISTRY.register(".ctypes")
def _into(site: Site, array: Operand) -> Operand:
    type = array_type(array)
    return site.compute(Pointer(type.element, type), lambda e, held: (held.data, held), array)


def _data(site: Site, pointer: Operand) -> Operand:
    """Return a pointer's address as an int.

    An int keeps nothing alive, so the array gets a reference that only the end of the whole call gives up.
    """

    def emit(e: Emitter, held: HeldPointer) -> Value:
        address, array = held
        if array:
            e.retain(array.owner)
        return address

    return site.compute(INT, emit, pointer, role=Role.KEEPS)


def _data_as(site: Site, pointer: Operand, cls: Operand) -> Operand:
    target = from_ctypes(cls.type.value) if isinstance(cls.type, Static) else None
    if not isinstance(target, Pointer):
        raise NotApplicable(
            "Name a class such as ctypes.c_void_p, or a global that is ctypes.POINTER(ctypes.c_double)."
        )
    return site.compute(target.with_items(_type(pointer).items), lambda e, held: held, pointer)


def _type(pointer: Operand) -> Pointer:
    if not isinstance(pointer.type, Pointer):
        raise NotApplicable(f"It takes a pointer, and not {pointer.type}.")
    return pointer.type


def _element(pointer: Operand) -> tuple[Type, Number]:
    """Return the type that a pointer points to, and the type of number that memory holds for it."""
    if not (element := _type(pointer).element) or _type(pointer).is_opaque:
        raise NotApplicable("It has no items that compiled code can read. Use carray(pointer, shape, dtype).")
    return element, element if isinstance(element, Number) else UINT64


def _get(site: Site, pointer: Operand, index: Operand) -> Operand:
    element, number = _element(pointer)

    def emit(e: Emitter, held: HeldPointer, at: Value) -> Scalar | HeldPointer:
        item: Scalar = storage(number.dtype).load(e, e.offset(held[0], [at], [e.word(number.bits // 8)]))
        return item if element is number else (as_value(item), None)

    return as_ctypes_gives(site, site.compute(element, emit, pointer, as_index(site, index)))


def _set(site: Site, pointer: Operand, index: Operand, value: Operand) -> Operand:
    element, number = _element(pointer)
    if element is not number:
        raise NotApplicable("Only numbers can be stored through a pointer.")
    value = site.present(value)
    if number_of(value).kind == "float" and number.kind in ("int", "uint") and not site.semantics.casts_wrap:
        raise NotApplicable("ctypes takes no float for an integer. Convert it with int().")
    if number_of(value) is INT and fits(value_of(value) or 0, INT):  # ctypes wraps it, as NumPy does its own
        value = site.convert(value, INT64)
    if isinstance(holder := _type(pointer).items[1], Array):
        require_writable(site, holder)

    def emit(e: Emitter, held: HeldPointer, at: Value, item: Scalar) -> None:
        storage(number.dtype).store(e, e.offset(held[0], [at], [e.word(number.bits // 8)]), item)

    return site.store(emit, pointer, as_index(site, index), as_element(site, value, number, True))


def _truth(site: Site, pointer: Operand) -> Operand:
    return site.compute(BOOL, lambda e, held: e.binary(ops.NE, held[0], 0), pointer)


_OPERATIONS: dict[object, tuple[Callable[..., Operand], int]] = {
    ".data": (_data, 1),
    ".data_as()": (_data_as, 2),
    operator.getitem: (_get, 2),
    operator.setitem: (_set, 3),
    operator.truth: (_truth, 1),
    bool: (_truth, 1),
}


class _ArrayOver(SelfTyping):
    """A function (pointer, shape, dtype=None) that views memory as an array. A `voidptr` or an int needs the dtype."""

    def __init__(self, name: str, order: Literal["C", "F"]) -> None:
        self.__name__, self._order = name, order

    def made_of(self) -> tuple[object, ...]:
        return (self._order,)

    def __call__(self, pointer: Any, shape: Any, dtype: Any = None) -> Any:
        typed = isinstance(pointer, ctypes._Pointer)
        if dtype is None and not typed:
            raise TypeError(f"{self.__name__}() needs a dtype for {pointer!r}")
        element = np.dtype(pointer._type_ if dtype is None else dtype)
        memory = ctypes.c_char * (int(np.prod(shape)) * element.itemsize)
        return np.ndarray(shape, element, ctypes.cast(pointer, ctypes.POINTER(memory)).contents, order=self._order)

    def typed_call(self, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Operand:
        given = dict(zip(("pointer", "shape", "dtype"), operands, strict=False)) | dict(keywords)
        try:
            if len(given) < len(operands) + len(keywords) or given.keys() - {"dtype"} != {"pointer", "shape"}:
                raise NotApplicable("It takes a pointer, a shape and perhaps a dtype.")
            return self._view(site, **given)
        except NotApplicable as reason:
            raise CompileError(f"this call of {self.__name__}() is not supported", str(reason)) from None

    def _view(self, site: Site, pointer: Operand, shape: Operand, dtype: Operand | None = None) -> Operand:
        if not isinstance((pointer := site.present(pointer)).type, Pointer):
            pointer = site.compute(Pointer(None), lambda e, address: (address, None), as_index(site, pointer))
        own, holder = _type(pointer).element, _type(pointer).items[1]
        if not (isinstance(own, Number) or is_given(dtype)):
            raise NotApplicable("Give the dtype, as the pointer's type names no number.")
        element = dtype_of(dtype, own if isinstance(own, Number) else UINT64)
        if isinstance(own, Number) and own is not element:
            raise NotApplicable(f"The pointer is to {own.name}, and the dtype is {element.name}.")
        lengths = integers_of(site, shape)
        layout = self._order if len(lengths) > 1 else "C"

        def emit(e: Emitter, held: HeldPointer, *given: Value) -> Strided:
            for length in given:
                e.require(e.binary(ops.ULT, length, MAX_DIMENSION), _BAD_LENGTH, length)
            axes = [e.binary(ops.INSIDE, length, MAX_DIMENSION) for length in given]
            address, array = held
            owner = array.owner if array else e.address_of(_OWNER)
            return dense(e, storage(element.dtype), axes, address, layout, owner)

        writable = holder.writable if isinstance(holder, Array) else True
        return site.compute(Array(element.dtype, len(lengths), layout, writable, view=True), emit, pointer, *lengths)


carray, farray = _ArrayOver("carray", "C"), _ArrayOver("farray", "F")
