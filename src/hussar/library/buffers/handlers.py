"""The items of buffers, which are Python's numbers, and the methods that leave their lengths as they are."""

from __future__ import annotations

import array
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import OUT_OF_MEMORY, Emitter, storage
from hussar.frontend.registry import COUNT, ITEM, REGISTRY, Handler, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.library.buffers.representation import exported
from hussar.library.numbers.representation import as_index
from hussar.library.python.calls import call_python
from hussar.library.python.representation import Words
from hussar.support.error_templates import ErrorTemplate
from hussar.types.arrays import MAX_DIMENSION
from hussar.types.buffers import CODES, Buffer
from hussar.types.core import BOOL, BYTES, FLOAT, INT, STR, PyObject, Static, Type

_ITEMS = Access("array", bounded=True)  # as an array may have the same memory
_READ_ONLY = ErrorTemplate(TypeError, ("cannot modify read-only memory",))
_TOO_LARGE: dict[type, ErrorTemplate] = {
    bytearray: ErrorTemplate(ValueError, ("byte must be in range(0, 256)",)),
    array.array: ErrorTemplate(OverflowError, ("the value does not fit in the array's type",)),
    memoryview: ErrorTemplate(ValueError, ("memoryview: invalid value for its format",)),
}
_IN_PYTHON: dict[Type, str] = {INT: "count find index rfind", STR: "decode hex", BYTES: "tobytes"}


def _on_buffers(*keys: object) -> Callable[[Handler], Handler]:
    return REGISTRY.register(*[(Buffer, key) for key in keys], takes_none=True)


def _type(buffer: Operand) -> Buffer:
    assert isinstance(buffer.type, Buffer)
    return buffer.type


@_on_buffers(len, COUNT)
def _length(site: Site, buffer: Operand, /) -> Operand:
    return site.compute(INT, lambda e, words: e.fold(ops.INSIDE, words[1], MAX_DIMENSION), buffer, role=Role.MEASURES)


@_on_buffers(operator.truth)
def _truth(site: Site, buffer: Operand, /) -> Operand:
    return site.convert(_length(site, buffer), BOOL)


def _place(site: Site, buffer: Operand, index: Operand) -> Operand:
    reason = ErrorTemplate(IndexError, (f"{_type(buffer).cls.__name__} index out of range",))
    bounds = as_index(site, site.present(index)), _length(site, buffer)
    return site.compute(INT, lambda e, k, length: e.checked(ops.INDEX, k, length, reason), *bounds)


def _address(e: Emitter, type: Buffer, words: Words, k: Value) -> Value:
    return e.offset(words[0], [k], [e.word(type.element.dtype.size)])


def _read(site: Site, buffer: Operand, k: Operand) -> Operand:
    type = _type(buffer)

    def emit(e: Emitter, words: Words, k: Value) -> object:
        return storage(type.element.dtype).load(e, _address(e, type, words, k), _ITEMS)

    return site.convert(site.compute(type.element, emit, buffer, k), FLOAT if type.element.kind == "float" else INT)


@_on_buffers(ITEM)
def _item(site: Site, buffer: Operand, k: Operand) -> Operand:
    inside = site.compute(INT, lambda e, k, length: e.binary(ops.INSIDE, k, length), k, _length(site, buffer))
    return _read(site, buffer, inside)


@_on_buffers(operator.getitem)
def _get(site: Site, buffer: Operand, index: Operand, /) -> Operand:
    return _read(site, buffer, _place(site, buffer, index))


@_on_buffers(operator.setitem)
def _set(site: Site, buffer: Operand, index: Operand, value: Operand, /) -> Operand:
    type, element = _type(buffer), _type(buffer).element
    if not type.writable:
        site.fail(_READ_ONLY)
    number = FLOAT if element.kind == "float" else INT
    k, value = _place(site, buffer, index), site.present(value)
    value = site.convert(value, FLOAT) if number is FLOAT else as_index(site, value)

    def emit(e: Emitter, words: Words, k: Value, x: Value) -> None:
        if number is INT and (span := min(element.highest, INT.highest) - element.lowest) <= INT.highest:
            e.require(e.binary(ops.ULE, e.fold(ops.SUB, x, element.lowest), span), _TOO_LARGE[type.cls])
        storage(element.dtype).store(e, _address(e, type, words, k), cast(e, x, number, element), _ITEMS)

    return site.store(emit, buffer, k, value)


def _by_python(function: Any, result: Type, site: Site, /, *operands: Operand) -> Operand:
    return call_python(site, function, operands, {}, result, stores=False)


def _method(name: str, result: Type, site: Site, buffer: Operand, /, *operands: Operand) -> Operand:
    if not hasattr(_type(buffer).cls, name):
        raise NotApplicable
    return _by_python(getattr(_type(buffer).cls, name), result, site, buffer, *operands)


def _new(site: Site, type: Buffer, *operands: Operand) -> Operand:
    def emit(e: Emitter, made: Words) -> Words:
        state = e.enter_python()
        words = exported(e, e.use_arena(), made[0], type)
        e.perform("PyErr_Clear")
        e.leave_python(state)
        e.require(e.binary(ops.LT, 0, words[-1]), OUT_OF_MEMORY, e.word(0))
        return tuple(words)

    return site.compute(type, emit, _by_python(type.cls, PyObject(type.cls), site, *operands), role=Role.KEEPS)


@REGISTRY.register(bytearray)
def _bytearray(site: Site, /, *operands: Operand) -> Operand:
    return _new(site, Buffer(bytearray, "B"), *operands)


@REGISTRY.register(array.array)
def _array(site: Site, code: Operand, /, *operands: Operand) -> Operand:
    if not (isinstance(code.type, Static) and code.type.value in CODES):
        raise NotApplicable("Its type code must be a constant, for integers or floats.")
    return _new(site, Buffer(array.array, code.type.value), code, *operands)


for _key in (operator.contains, operator.eq, operator.ne):
    _on_buffers(_key)(partial(_by_python, _key, BOOL))
for _result, _names in _IN_PYTHON.items():
    for _name in _names.split():
        _on_buffers(f".{_name}()")(partial(_method, _name, _result))
