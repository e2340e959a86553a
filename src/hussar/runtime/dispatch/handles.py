"""What a call must decide about the typed lists and dicts among its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from types import FunctionType

from hussar.errors import CompileError
from hussar.frontend.options import Options
from hussar.support.matching import Declared
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import Number, OptionalOf, TupleOf, Type
from hussar.types.lasting import Handle, TypedContainer, any_lasts, is_untyped, rebuilt


def as_given(declared: Type, given: Type) -> Type:
    """Return a declared type, with each container typed or plain as the argument's is. Either fits a signature."""
    if isinstance(declared, OptionalOf):
        return OptionalOf(as_given(declared.item, given.non_optional))
    if isinstance(declared, TupleOf) and isinstance(given, TupleOf):
        return declared.with_items(tuple(map(as_given, declared.items, given.items)))
    if isinstance(given, Container) and any_lasts([declared, given]):
        return given if given.lasts or all(given.items) else without_handles(declared)
    return declared


def without_handles(declared: Type, within: bool = False) -> Type:
    """Return the type that a signature names where `ListType` and `DictType` mean plain containers."""
    if isinstance(declared, Container):
        within |= isinstance(declared, TypedContainer)
        return declared.family(tuple([item and without_handles(item, within) for item in declared.items]))
    if isinstance(declared, OptionalOf):
        return OptionalOf(without_handles(declared.item, within))
    if isinstance(declared, TupleOf):
        return declared.with_items(tuple([without_handles(item, within) for item in declared.items]))
    if within and isinstance(declared, Array):
        return Array(declared.dtype, declared.ndim, declared.layout, declared.writable)
    return Number(declared.kind, declared.bits) if within and isinstance(declared, Number) else declared


def plain_signature(signature: Declared) -> Declared:
    parameters, result = signature
    return Declared(tuple(map(without_handles, parameters)), result and without_handles(result))


def filled_in(function: FunctionType, types: Sequence[Type], options: Options) -> Sequence[Type]:
    """Return the arguments' types, with what the function stores in those containers that have no item type yet."""
    from hussar.frontend.translate import infer

    with suppress(CompileError):  # which compiling it will report
        return infer(function, [rebuilt(x, copied=True) if is_untyped(x) else x for x in types], options)[1].types
    return types


def settle(value: object, type: Type) -> None:
    """Give each container in the value that has no item type the one that it has in the type."""
    if isinstance(value, Handle):
        value._settle(type)
    elif isinstance(value, tuple) and isinstance(type := type.non_optional, TupleOf):
        for pair in zip(value, type.items, strict=False):
            settle(*pair)
