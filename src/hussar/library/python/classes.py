"""`isinstance` and `type`. A value's type decides them, except for whether an optional is None."""

from __future__ import annotations

import numpy as np

from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.numbers.comparisons import negation
from hussar.types.core import CAUGHT, NONE, OptionalOf, Static, TupleOf, Type


def _class_of(kind: Type) -> type:
    if kind.python_class is None:
        raise NotApplicable
    return kind.python_class


def _classes(named: Type) -> tuple[type, ...]:
    if isinstance(named, TupleOf):
        return tuple([cls for item in named.items for cls in _classes(item)])
    if not (isinstance(named, Static) and isinstance(named.value, type)):
        raise NotApplicable("It takes a class, or a tuple of classes.")
    return (named.value,)


def _is_instance(kind: Type, classes: tuple[type, ...]) -> bool:
    if isinstance(kind, Static):
        return isinstance(kind.value, classes)
    own = _class_of(kind)
    if issubclass(own, classes):
        return True
    if own is np.ndarray and any(issubclass(cls, own) for cls in classes):
        raise NotApplicable("Compiled code does not know an array's subclass.")
    return False


@REGISTRY.register(isinstance, takes_none=True)
def _isinstance(site: Site, x: Operand, named: Operand, /) -> Operand:
    classes = _classes(named.type)
    if x.type == CAUGHT:
        from hussar.library.python.exceptions import is_instance

        return is_instance(site, x, classes)
    if not isinstance(x.type, OptionalOf):
        return constant(_is_instance(x.type, classes))
    if_there = _is_instance(x.type.item, classes)
    if if_there == _is_instance(NONE, classes):
        return constant(if_there)
    return site.is_there(x) if if_there else negation(site, site.is_there(x))


@REGISTRY.register(issubclass)
def _issubclass(site: Site, cls: Operand, named: Operand, /) -> Operand:
    if not isinstance(cls.type, Static):
        raise NotApplicable
    return constant(issubclass(_classes(cls.type)[0], _classes(named.type)))


@REGISTRY.register(type, takes_none=True)
def _type(site: Site, x: Operand, /) -> Operand:
    if isinstance(x.type, OptionalOf) or x.type.python_class is np.ndarray:
        raise NotApplicable("Its class is not known when the function is compiled. Use isinstance().")
    return Operand(Static(_class_of(x.type)))
