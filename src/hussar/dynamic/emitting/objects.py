"""What any object can do: identity, truth, its class, patterns, and the functions and exceptions that code makes."""

from __future__ import annotations

import operator
from abc import ABCMeta
from enum import EnumMeta
from types import FunctionType
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.accessors import short_int
from hussar.dynamic.emitting.attributes import get_attribute
from hussar.dynamic.emitting.containers import length
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.generic import likely_classes
from hussar.dynamic.emitting.making import boxed, pointers
from hussar.dynamic.emitting.numbers import compared, numbers_of
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.text import order_of_texts
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Mixed, Number, Virtual
from hussar.dynamic.kinds import Unknown
from hussar.dynamic.models import SYMBOLS
from hussar.ir import ops
from hussar.ir.types import BOOL, F64, I64

_MOST_CLASSES = 20  # that one test of a class tells apart
_MATCHING_THEMSELVES = (bool, bytearray, bytes, dict, float, frozenset, int, list, set, str, tuple)
_COMPARING = [f"__{each.__name__}__" for each in SYMBOLS]
_NEVER_EQUAL = (int, float, str, bool, bytes, type(None), tuple, list)


@handles(operator.is_)
def is_same(e: Control, x: Abstract, y: Abstract) -> Abstract | None:
    b, classes = e.b, (e.known_class(x), e.known_class(y))
    if x is y or (all(classes) and classes[0] is not classes[1]) or Virtual in (type(x), type(y)):
        return e.constant(x is y)
    if isinstance(x, Const | Boxed) and isinstance(y, Const | Boxed):
        return e.boolean(b.fold(ops.EQ, e.pointer(x), e.pointer(y)))
    if any(type(one) is Const and type(other) is Mixed and not e.known_number(one) for one, other in ((x, y), (y, x))):
        return e.constant(False)
    first, second = e.known_number(x), e.known_number(y)
    if isinstance(first, Number) and isinstance(second, Number) and first.word.type is not F64:
        if first.word.type is BOOL:
            return e.boolean(b.op(ops.NOT, b.op(ops.XOR, first.word, second.word)))
        return e.boolean(b.fold(ops.EQ, first.word, second.word))
    if isinstance(first, Number) and isinstance(second, Number):
        return Number(bool, b.op(ops.EQ, *[b.convert(ops.TO_BITS, I64, each.word) for each in (first, second)]))
    # A number has no identity, and is taken to be any other of its class and value.
    if not all(classes) and e.class_of(x) and e.class_of(y):
        numbers = numbers_of(e, x, y) if e.known_class(x) is e.known_class(y) else []
        return is_same(e, *numbers) if numbers else is_same(e, x, y)
    numbers = numbers_of(e, x, y) if all(classes) else []
    return is_same(e, *numbers) if numbers else e.boolean(b.fold(ops.EQ, *map(e.pointer, boxed(e, x, y))))


@handles(operator.eq, operator.ne, named=True)
def _equal_if_same(e: Control, function: Any, x: Abstract, y: Abstract) -> Abstract | None:
    if not (left := e.class_of(x)) or not (right := e.class_of(y)):
        return _compare_identities(e, function, x, y)
    are_plain = [
        all(e.lookup(cls, name) is vars(object)[name] for name in ("__eq__", "__ne__")) for cls in (left, right)
    ]
    are_numbers = {left, right} <= {int, float, bool}
    are_apart = left is not right and not are_numbers and {left, right} != {str, bytes}
    if not (
        all(are_plain)
        or (are_apart and all(a or cls in _NEVER_EQUAL for a, cls in zip(are_plain, (left, right), strict=True)))
    ):
        return None
    result = is_same(e, x, y)
    return result and (result if function is operator.eq else _not(e, result))


def _compare_identities(e: Control, function: Any, x: Abstract, y: Abstract) -> Abstract | None:
    """Compare instances of many classes, none of which has been seen to define a comparison."""
    plain, b = layout.word_of(object, layout.TYPE_COMPARE), e.b
    classes = [cls for each in (x, y) for cls in likely_classes(e, each)]
    if not isinstance(x, Const | Boxed) or not isinstance(y, Const | Boxed) or Unknown in classes:
        return None
    if not all(cls and layout.word_of(cls, layout.TYPE_COMPARE) == plain for cls in classes):
        return None
    for each in (x, y):
        e.guard(b.op(ops.EQ, b.field(b.field(e.pointer(each), layout.TYPE), layout.TYPE_COMPARE), plain))
    return Number(bool, b.op(ops.EQ if function is operator.eq else ops.NE, e.pointer(x), e.pointer(y)))


@handles(*SYMBOLS, named=True)
def _compare_as_builtins(e: Control, function: Any, x: Abstract, y: Abstract) -> Abstract | None:
    """Compare members of enums that are ints or strings, and the like."""
    classes = [cls for each in (x, y) for cls in likely_classes(e, each) if cls]
    base = next((each for each in (int, str) if all(issubclass(cls, each) for cls in classes)), None)
    if not base or all(cls.__flags__ & layout.IMMUTABLE for cls in classes):
        return None
    for each in (x, y):
        if not (cls := e.class_of(each)) or cls is bool or not issubclass(cls, base):
            return None
        if any(e.lookup(cls, name) is not vars(base)[name] for name in _COMPARING):
            return None
    b, words = e.b, [*map(e.pointer, boxed(e, x, y))]
    if base is str:
        order = b.either(b.fold(ops.EQ, *words), lambda: [b.word(0)], lambda: [order_of_texts(b, *words)])[0]
        return e.boolean(compared(e, function, Number(int, order), Number(int, b.word(0))))
    (is_short, first), (is_also_short, second) = (short_int(b, word) for word in words)
    e.guard(b.op(ops.AND, is_short, is_also_short))
    return e.boolean(compared(e, function, Number(int, first), Number(int, second)))


@handles(operator.not_)
def _not(e: Control, value: Abstract) -> Abstract | None:
    result = truth(e, value)
    if type(result) is Number:
        return Number(bool, e.b.op(ops.NOT, result.word))
    return result and e.constant(not e.constant_of(result))


@handles(operator.truth, bool)
def truth(e: Control, value: Abstract) -> Abstract | None:
    b = e.b
    if type(value) is Const and type(value.value) in (bool, int, float, str, bytes, tuple, type(None)):
        return e.constant(bool(value.value))
    if numbers := numbers_of(e, value):
        word = numbers[0].word
        return e.boolean(
            word if word.type is BOOL else b.op(ops.FNE, word, 0.0) if word.type is F64 else b.fold(ops.NE, word, 0)
        )
    if type(value) is Number:
        return e.constant(True)
    cls = e.class_of(value, _MOST_CLASSES)
    if cls is type(None):
        return e.constant(False)
    if not cls or e.lookup(cls, "__bool__") is not NULL:
        return None
    if e.lookup(cls, "__len__") is NULL:
        return e.constant(True)
    size = length(e, value)
    return size and truth(e, size)


@handles(type)
def _type(e: Control, value: Abstract) -> Abstract | None:
    if cls := e.class_of(value, _MOST_CLASSES):
        return e.constant(cls)
    return Boxed(e.b.field(value.word, layout.TYPE)) if type(value) is Boxed else None


def _classes_in(e: Control, value: Abstract) -> list[Any] | None:
    maker, parts = e.contents(value)
    held = e.constant_of(value)
    classes = [*map(e.constant_of, parts)] if maker is do.build_tuple else [*held] if type(held) is tuple else [held]
    return classes if all(isinstance(each, type) for each in classes) else None


def _is_instance_of(e: Control, cls: type, classes: list[Any]) -> bool | None:
    if not e.assumptions.owner_of(cls, "__class__"):
        return None
    if any(each in cls.__mro__ and type(each) in (type, ABCMeta, EnumMeta) for each in classes):
        return True
    # Any class may be registered with an abstract one, and an instance may claim to be of another class.
    is_honest = e.lookup(cls, "__class__") is vars(object)["__class__"] and cls.__module__ != "weakref"
    is_honest &= type(e.lookup(cls, "__getattribute__")) is not FunctionType
    abstract = [each for each in classes if type(each) not in (type, EnumMeta)]
    is_settled = all(type(each) is ABCMeta and e.assumptions.is_no_subclass(cls, each) for each in abstract)
    return False if is_honest and is_settled else None


@handles(isinstance)
def _isinstance(e: Control, value: Abstract, classes: Abstract) -> Abstract | None:
    listed = _classes_in(e, classes)
    cls = listed is not None and e.class_of(value, _MOST_CLASSES)
    answer = _is_instance_of(e, cls, listed) if cls and listed is not None else None
    return None if answer is None else e.constant(answer)


@handles(do.match_class)
def _match_class(e: Control, subject: Abstract, pattern: Abstract, names: Const, count: Const) -> Abstract | None:
    cls, wanted = e.class_of(subject, _MOST_CLASSES), e.constant_of(pattern)
    answer = _is_instance_of(e, cls, [wanted]) if cls and isinstance(wanted, type) else None
    if not answer:
        return None if answer is None else e.none
    if wanted in _MATCHING_THEMSELVES and (count.value, names.value) == (1, ()):
        return e.virtual_tuple(subject)
    positional = e.lookup(wanted, "__match_args__") if count.value else ()
    if type(positional) is not tuple or len(positional) < count.value:
        return None
    attributes = (*positional[: count.value], *names.value)
    values = [get_attribute(e, subject, e.constant(name)) for name in attributes]
    return None if None in values or len({*attributes}) < len(attributes) else e.virtual_tuple(*values)  # type: ignore[arg-type]


@handles(do.is_sequence, do.is_mapping, do.is_iterator, named=True)
def _has_trait(e: Control, function: Any, value: Abstract) -> Abstract | None:
    if not (cls := e.class_of(value, _MOST_CLASSES)):
        return None
    if function is do.is_iterator:
        return e.constant(e.lookup(cls, "__next__") is not NULL)
    return e.constant(bool(cls.__flags__ & (do.SEQUENCE if function is do.is_sequence else do.MAPPING)))


@handles(callable)
def _callable(e: Control, value: Abstract) -> Abstract | None:
    return e.constant(e.lookup(cls, "__call__") is not NULL) if (cls := e.class_of(value, _MOST_CLASSES)) else None


@handles(do.make_function)
def _make_function(e: Control, *parts: Abstract) -> Abstract:
    return e.virtual(do.make_function, *parts)


# Exceptions


@handles(do.raised)
def _raised(e: Control, error: Abstract) -> Abstract | None:
    cls = e.class_of(error)
    if cls and issubclass(cls, type) and isinstance(held := e.constant_of(error), type):
        cls = held if held.__flags__ & layout.IMMUTABLE else None
        value = [0]
    else:
        value = pointers(e, error)  # type: ignore[assignment]
    if not cls or not issubclass(cls, BaseException):
        return None
    e.barrier()
    e.b.perform("PyErr_SetObject", e.address(cls), *value)
    return e.new(routines.catch_error(e.b))


@handles(do.swap_handled)
def _swap_handled(e: Control, error: Abstract) -> Abstract:
    b, (stored,) = e.b, boxed(e, error)
    place = b.field(b.invoke("PyThreadState_Get"), layout.THREAD_HANDLING)
    held = b.field(place, 0)
    (previous,) = b.either(b.op(ops.EQ, held, 0), lambda: [e.take(e.none)], lambda: [held])
    b.set_field(place, 0, e.take(stored))
    return e.new(previous)


@handles(do.matches)
def _matches(e: Control, error: Abstract, classes: Abstract) -> Abstract | None:
    listed = _classes_in(e, classes)
    if listed is None or type(error) is not Boxed or not all(issubclass(each, BaseException) for each in listed):
        return None
    b = e.b
    answers = [b.invoke("PyErr_GivenExceptionMatches", error.word, e.address(each)) for each in listed]
    return e.boolean(b.any_of([b.op(ops.NE, b.op(ops.AND, answer, 1), 0) for answer in answers]))
