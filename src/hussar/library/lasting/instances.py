"""Attributes, methods and operators of instances. An operator is looked up as Python does, but by the types."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.inference.binding import bind, call_bound
from hussar.frontend.inference.operators import IN_PLACE, NOT_IN_PLACE
from hussar.frontend.registry import ANY_KEY, REGISTRY
from hussar.frontend.site import Site, stored
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.library.lasting.fields import get_field, set_field
from hussar.library.numbers.comparisons import negation
from hussar.types.callables import Jitted
from hussar.types.core import BOOL, NONE, OptionalOf, Static
from hussar.types.functions import FunctionOf
from hussar.types.lasting import Instance


def _special(key: Any, prefix: str = "") -> str:
    return f"__{prefix}{key.__name__.rstrip('_')}__"


# The methods that stand for a function of the instance, in order, and what is then applied to their result.
_FUNCTIONS: dict[object, tuple[tuple[str, ...], object]] = {
    **{key: ((_special(key),), None) for key in (len, abs, hash, str, repr, operator.index)},
    **{key: ((_special(key),), None) for key in (operator.neg, operator.pos, operator.invert)},
    **{key: ((_special(key),), None) for key in (operator.getitem, operator.setitem, operator.delitem)},
    **dict.fromkeys((bool, operator.truth), (("__bool__", "__len__"), bool)),
    operator.contains: (("__contains__",), bool),
    int: (("__int__", "__index__"), int),
    float: (("__float__", "__index__"), float),
    complex: (("__complex__", "__float__", "__index__"), complex),
}
_MIRRORS = {operator.lt: operator.gt, operator.le: operator.ge, operator.eq: operator.eq, operator.ne: operator.ne}
_MIRRORS |= {right: left for left, right in _MIRRORS.items()}
# The right operand's method for each binary operator.
_REFLECTED = {key: _special(key, "r") for key in IN_PLACE} | {key: _special(each) for key, each in _MIRRORS.items()}


def call_compiled(site: Site, callee: Jitted, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Operand:
    function = callee.py_func
    return call_bound(site, function, list(map(stored, bind(function, operands, keywords, site))), callee.options)


def _member(x: Operand, name: str) -> Any:
    type = x.type.non_optional
    return type.definition.member(name) if isinstance(type, Instance) else None


def _call_method(site: Site, name: str, x: Operand, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    method = _member(x, name)
    if isinstance(method, staticmethod):
        return call_compiled(site, method.__func__, operands, keywords)  # type: ignore[arg-type]
    return call_compiled(site, method, [site.present(x), *operands], keywords) if isinstance(method, Jitted) else None


def _mangled(site: Site, name: str) -> str:
    """Return the name that Python's compiler gave an attribute, which differs for a private one in a class."""
    if not name.startswith("__") or name.endswith("__"):
        return name
    classes = site.target.function.__code__.co_qualname.split(".")[-2::-1]
    names = [f"_{each.lstrip('_')}{name}" for each in classes]
    return next((each for each in names if each in site.target.function.__code__.co_names), name)


def _attribute(site: Site, x: Operand, name: str, value: Operand | None = None) -> Operand:
    """Read an attribute, or assign it."""
    x = site.present(x)
    assert isinstance(x.type, Instance)
    if name in x.type.definition.field_types:
        return set_field(site, x, name, value) if value else get_field(site, x, name)
    member = _member(x, name)
    if isinstance(member, property) and (function := member.fset if value else member.fget):
        return call_compiled(site, function, [x, value] if value else [x], {})  # type: ignore[arg-type]
    if name == "__class__" and not value and x.type.python_class:
        return Operand(Static(x.type.python_class))
    if member:
        raise CompileError(f"`{name}` of {x.type} cannot be {'assigned' if value else 'read'}")
    fields = ", ".join(x.type.definition.field_types) or "none"
    raise CompileError(f"{x.type} has no attribute `{name}`", f"Each field needs a type. Those with one are: {fields}.")


def _identical(site: Site, x: Operand, y: Operand) -> Operand:
    if x.type.non_optional != y.type.non_optional:
        both_none = [site.apply(operator.is_, each, Operand(NONE)) for each in (x, y)]
        return site.apply(operator.and_, *both_none)
    x, y = [site.item_of(each) if isinstance(each.type, OptionalOf) else each for each in (x, y)]  # all None are alike
    return site.compute(BOOL, lambda e, x, y: e.binary(ops.EQ, x[0], y[0]), x, y)


def _binary(site: Site, key: Callable[..., Any], x: Operand, y: Operand) -> Operand | None:
    if result := _call_method(site, _special(key), x, y):
        return result
    if key in NOT_IN_PLACE:
        return site.apply(NOT_IN_PLACE[key], x, y)
    if key is operator.ne and not _member(y, "__ne__"):
        return negation(site, site.convert(site.truth(site.apply(operator.eq, x, y)), BOOL))
    if result := _call_method(site, _REFLECTED[key], y, x):
        return result
    return _identical(site, x, y) if key is operator.eq else None


@REGISTRY.register((Instance, ANY_KEY), takes_none=True)
def _operation(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    types = [x.type for x in operands]
    if key in (operator.is_, operator.is_not) and NONE not in types:
        same = _identical(site, *operands)
        return same if key is operator.is_ else negation(site, same)
    may_be_none = any(type == NONE or isinstance(type, OptionalOf) for type in types)
    if may_be_none and key in (operator.eq, operator.ne, operator.truth, bool):
        return None  # which comes back with the instance, if it is there
    if (key in _REFLECTED or key in NOT_IN_PLACE) and len(operands) == 2:
        return _binary(site, key, *operands)
    if not (operands and isinstance(own := types[0].non_optional, Instance)):
        return None
    if key in _FUNCTIONS:
        names, finish = _FUNCTIONS[key]
        if name := next((name for name in names if _member(operands[0], name)), None):
            result = _call_method(site, name, *operands, **keywords)
            return site.apply(finish, result) if finish and result else result
        return constant(True) if finish is bool and key is not operator.contains else None
    if key in (getattr, setattr) and len(operands) == 2 + (key is setattr) and isinstance(types[1], Static):
        return _attribute(site, operands[0], _mangled(site, types[1].value), *operands[2:])
    if isinstance(key, str) and key.startswith("."):
        name = _mangled(site, key[1:].removesuffix("()"))
        if key.endswith("()") and isinstance(own.definition.field_types.get(name), FunctionOf):
            return site.apply(
                (FunctionOf, operator.call), _attribute(site, operands[0], name), *operands[1:], **keywords
            )
        if key.endswith("()"):
            return _call_method(site, name, *operands, **keywords)
        return _attribute(site, operands[0], name)
    return None
