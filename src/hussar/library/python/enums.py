"""Members of enums. One that is an int counts as that int wherever a number is computed from it."""

from __future__ import annotations

import enum
import operator
from collections.abc import Sequence
from typing import Any

from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.representation import represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.frontend.inference.namespace import frozen_type
from hussar.frontend.inference.operators import goes_by_element
from hussar.frontend.reads import Place
from hussar.frontend.registry import ANY_KEY, ITEM, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers.comparisons import combined
from hussar.library.python.representation import CompoundRepresentation
from hussar.support.error_templates import ErrorTemplate
from hussar.types.arrays import Array
from hussar.types.core import INT, INT64, NONE, Constant, Number, OptionalOf, Static
from hussar.types.declared import EnumOf, declared_by, member_type
from hussar.types.guards import Guard

_IDENTITIES = {operator.is_: operator.eq, operator.is_not: operator.ne}
_EQUALITIES = (operator.eq, operator.ne)
_TRUTHS = (operator.truth, operator.not_, bool)
_ON_FLAGS = (operator.or_, operator.and_, operator.xor, operator.invert)


@REGISTRY.register((EnumOf, ANY_KEY))
def _operate(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    if declared_by(key) is EnumOf and len(operands) == 1 and not keywords:
        return _by_value(site, key, site.present(operands[0]))
    if key in _IDENTITIES:
        return _identical(site, key, *operands)
    if key in (*_EQUALITIES, *_TRUTHS) and any(x.type == NONE or isinstance(x.type, OptionalOf) for x in operands):
        return None
    first = operands[0].type if operands else None
    if isinstance(first, EnumOf) and isinstance(key, str):
        return _attribute(site, operands[0], first, key[1:])
    if key is operator.setitem and isinstance(first, Array) and isinstance(_kind(operands[2]), EnumOf):
        return site.apply(key, *operands[:2], _number(site, operands[2], INT))
    if key is operator.contains and _is_flag(operands[0]):
        return site.apply(operator.eq, _on_flags(site, operator.and_, operands), operands[1])
    if key in _ON_FLAGS and any(map(_is_flag, operands)):
        return _on_flags(site, key, operands)
    if key in (*_EQUALITIES, *_TRUTHS) and any(isinstance(x.type, EnumOf) and not x.type.is_int for x in operands):
        return _on_plain(site, key, operands)
    module = str(getattr(key, "__module__", "")).partition(".")[0]
    if goes_by_element(key) or module in ("math", "numpy") or key in (*_TRUTHS, int, float, round, operator.index):
        if any(isinstance(_kind(x), EnumOf) for x in operands):
            # NumPy takes only an exact int as weakly typed.
            number = INT64 if any(map(_is_numpy, operands)) else INT
            return site.apply(key, *[_number(site, x, number) for x in operands], **keywords)
    return None


def _kind(operand: Operand) -> Any:
    return operand.type.non_optional


def _is_flag(operand: Operand) -> bool:
    return isinstance(kind := _kind(operand), EnumOf) and issubclass(kind.python_class, enum.Flag)


def _is_numpy(operand: Operand) -> bool:
    kind = _kind(operand)
    return isinstance(kind, Array) or (isinstance(kind, Number | Constant) and not number_of(Operand(kind)).python)


def _code(site: Site, member: Operand) -> Operand:
    return site.items(site.present(member))[0]


def _member(cls: type, code: Operand) -> Operand:
    return Operand(EnumOf(cls, code.type), [code])


def _known(kind: EnumOf) -> Any:
    """Return the member if the type says which it is, and otherwise None."""
    if not isinstance(code := kind.items[0], Constant):
        return None
    return kind.python_class(code.value) if kind.is_int else list(kind.python_class)[code.value]


def _number(site: Site, operand: Operand, number: Number) -> Operand:
    if not isinstance(kind := _kind(operand), EnumOf):
        return operand
    if not kind.is_int:
        raise NotApplicable("Take the member's .value, or derive its class from IntEnum.")
    return _code(site, operand) if number is INT else site.convert(_code(site, operand), number)


def _identical(site: Site, key: Any, x: Operand, y: Operand) -> Operand | None:
    if NONE in (x.type, y.type) or all(isinstance(v.type, OptionalOf) for v in (x, y)):
        return None
    if _kind(x).python_class is _kind(y).python_class:
        return site.apply(_IDENTITIES[key], x, y)
    return constant(key is operator.is_not)


def _on_plain(site: Site, key: Any, operands: Sequence[Operand]) -> Operand:
    if key in _TRUTHS:
        return constant(key(True))
    if any(map(_is_numpy, operands)):
        raise NotApplicable("Compare with the member's .value.")
    if len({x.type.python_class for x in operands}) > 1:
        return constant(key is operator.ne)
    return site.apply(key, *[_code(site, x) for x in operands])


def _on_flags(site: Site, key: Any, operands: Sequence[Operand]) -> Operand:
    cls = _kind(next(filter(_is_flag, operands))).python_class
    if key is operator.invert:
        if (member := _known(_kind(operands[0]))) is None:
            raise NotApplicable("Only a constant flag can be inverted. Use ^ with all flags.")
        site.present(operands[0])
        return Operand(member_type(~member))
    for x in operands:  # a class changes a negative value, and may change or refuse one that it does not know
        plain = cls._boundary_ is enum.KEEP and _kind(x).python_class is int
        if _kind(x).python_class is not cls and not (plain and (key is operator.and_ or (value_of(x) or -1) > 0)):
            raise NotApplicable("Combine flags of one class, or take their .value.")
    return _member(cls, site.apply(key, *[_number(site, x, INT) for x in operands]))


def _attribute(site: Site, operand: Operand, kind: EnumOf, name: str) -> Operand | None:
    cls, member = kind.python_class, _known(kind)
    if member is not None:
        return site.outside(_read(site, member, name), f"`{name}`") if hasattr(member, name) else None
    members = list(cls)
    if kind.is_int and not (name == "value" and all(each.value == int(each) for each in members)):
        raise NotApplicable("Only .value is known of a member that varies.")
    if kind.is_int:
        return _code(site, operand)
    if not all(hasattr(each, name) for each in members):
        return None
    column = site.outside(tuple([_read(site, each, name) for each in members]), f"`{name}`")
    return site.apply(ITEM, column, _code(site, operand))


def _read(site: Site, member: enum.Enum, name: str) -> object:
    """Read an attribute of a member. Its name and value cannot be rebound, so they need no guard."""
    return getattr(member, name) if name in ("name", "value") else site.read(Place(member, name)).value


def by_name(site: Site, cls: Any, name: Operand) -> Operand:
    if not (isinstance(name.type, Static) and name.type.value in cls.__members__):
        raise NotApplicable("A constant must name one of its members.")
    return Operand(member_type(cls[name.type.value]))


def _by_value(site: Site, cls: Any, value: Operand) -> Operand:
    if value.type.python_class is cls:
        return value
    if isinstance(value.type, Constant | Static):
        try:
            return Operand(member_type(cls(value.type.value)))
        except ValueError as error:
            site.fail(ErrorTemplate(ValueError, ((str(error),),)))
    members = list(cls)
    if cls._missing_.__func__ is not vars(enum.Enum)["_missing_"].__func__:
        raise NotApplicable("Its class makes members for other values, so the value must be a constant.")
    matches = [site.apply(operator.eq, value, Operand(frozen_type(each.value, f"{each}"))) for each in members]
    invalid = ErrorTemplate(ValueError, (f"the value is not a valid {cls.__name__}",))
    site.compute(INT, lambda e, found: e.require(found, invalid) or e.word(0), combined(site, operator.or_, matches))
    code = constant(0)
    for each, match in zip(members, matches, strict=True):
        code = site.compute(INT, lambda e, *xs: e.select(*xs), match, Operand(member_type(each).items[0]), code)
    return _member(cls, code)


@represents(EnumOf)
class EnumRepresentation(CompoundRepresentation):
    def box(self, boxer: Boxer, type: EnumOf) -> Value:
        return call_with(boxer, type.python_class if type.is_int else tuple(type.python_class).__getitem__, type)

    def unbox(self, unboxer: Unboxer, boxed: Value, type: EnumOf, guard: Guard) -> list[Value]:
        if type.is_int:
            return unboxer.parts(boxed, Guard(INT, None))
        b, place = unboxer.b, unboxer.b.word(-1)
        for number, member in enumerate(type.python_class):
            place = b.pick(b.op(ops.EQ, boxed, b.address_of(member)), number, place)
        b.proceed_if(b.op(ops.LE, 0, place), unboxer.mismatch)
        return [place]
