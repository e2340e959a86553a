"""Types the calls that `type_callable` and `lower_builtin` define, and intrinsics that take or give a registered type.

Where a registered type takes part, the code generator runs on the operands themselves, and may only put members
together and take them apart. Any other is recorded as an intrinsic's is.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations import type_objects as nb
from hussar.frontend.declarations.signatures import conformed
from hussar.frontend.declarations.type_objects import Signature, Type
from hussar.frontend.reads import note_unknown_reads
from hussar.frontend.site import Site, pack, stored
from hussar.frontend.typed import Operand, constant
from hussar.numba.casts import call
from hussar.numba.llvm.calls import TypingContext
from hussar.numba.llvm.intrinsics import Intrinsic
from hussar.numba.llvm.types import Constant
from hussar.numba.registered.members import (
    REFERENCE,
    MemberBuilder,
    MemberContext,
    blaming,
    declared_type,
    is_opaque,
    members_class,
)
from hussar.numba.registered.registries import ANY, LOWERINGS, VarArg, is_modelled, pyobject, taken
from hussar.support.matching import cost_of
from hussar.types.arrays import Array
from hussar.types.callables import SelfTyping
from hussar.types.core import NONE, TupleOf
from hussar.types.modelled import Members, Modelled


class _Cell:
    value: Any = None


class _Builder(MemberBuilder):
    """Its values are operands."""

    def __init__(self, site: Site) -> None:
        self.site = site

    def operand(self, value: Any) -> Operand:
        if isinstance(value, Constant) and isinstance(value.constant, int | float | None):
            return Operand(NONE) if value.constant is None else constant(value.constant)
        if not isinstance(value, Operand):
            raise CompileError(f"{value!r} cannot be a member of a registered type")
        return value

    def constant(self, value: object) -> Operand:
        return self.site.outside(value, "this constant")

    def apply(self, function: Callable[..., Any], *values: Any) -> Operand:
        return self.site.apply(function, *map(self.operand, values))

    def gathered(self, spelling: Any, members: list[Any]) -> Operand:
        cls = members_class(spelling) if is_modelled(spelling) else None
        pairs = zip(members, cls.declared.values() if cls else spelling, strict=True)
        items = [self.fitted(*pair) for pair in pairs]
        return Operand(Modelled(cls, tuple([item.type for item in items])), items) if cls else pack(items)

    def extract_value(self, aggregate: Any, index: int, name: str = "") -> Operand:
        return self.site.items(self.operand(aggregate))[index]

    def alloca(self, type: object, size: None = None, name: str = "") -> _Cell:
        return _Cell()

    def load(self, cell: _Cell, *hints: object, **more: object) -> Any:
        return cell.value

    def store(self, value: Any, cell: _Cell, align: object = None) -> None:
        cell.value = value

    def fitted(self, value: Any, spelling: Type) -> Operand:
        """Give a value a member's type. An array keeps its own layout, whatever the library says that it has."""
        site, operand = self.site, stored(self.operand(value))
        if isinstance(spelling, nb.Number | nb.Boolean) and operand.type == NONE:
            operand = constant(0)
        type = operand.type
        if (
            isinstance(spelling, nb.BaseAnonymousTuple)
            and isinstance(type, TupleOf)
            and len(spelling) == len(type.items)
        ):
            return self.gathered(spelling, list(site.items(operand)))
        if is_opaque(spelling) and not isinstance(type, Modelled):
            return self.gathered(spelling, [operand])
        declared = declared_type(spelling)
        if spelling == pyobject:
            fits = type.non_optional in (NONE, REFERENCE)
        elif isinstance(declared, Array):
            fits = isinstance(type, Array) and (type.dtype, type.ndim) == (declared.dtype, declared.ndim)
        elif isinstance(declared, Modelled):
            fits = type.python_class is declared.python_class
        elif fits := cost_of(type, declared, any_real=True) is not None:
            operand = conformed(site, operand, declared, site.semantics)
        if not fits:
            raise CompileError(f"a value of type {type} is given where the type is {spelling}")
        return operand


class _Context(MemberContext):
    def cast(self, builder: _Builder, val: Any, fromty: Type, toty: Type) -> Operand:
        return builder.fitted(val, toty)

    def compile_internal(self, builder: _Builder, impl: Any, sig: Signature, args: Sequence[Any]) -> Operand:
        options = builder.site.target.options._replace(locals=(), parallel=False)
        result = call(builder.site, impl, options, list(map(builder.operand, args)), {})
        return builder.fitted(result, sig.return_type or nb.none)


def assembled(site: Site, codegen: Callable[..., Any], signature: Signature, operands: Sequence[Operand]) -> Operand:
    """Run a code generator on operands."""
    builder = _Builder(site)
    with blaming():
        args = tuple(map(builder.fitted, operands, signature.args))
        result = codegen(_Context(builder), builder, signature, args)
        return (
            Operand(NONE) if signature.return_type in (None, nb.none) else builder.fitted(result, signature.return_type)
        )


def member(attribute: str, site: Site, owner: Operand, /) -> Operand:
    """Read an attribute that `make_attribute_wrapper` has defined."""
    cls = (owner := site.present(owner)).type.python_class
    assert cls and issubclass(cls, Members)
    if cls.attributes[attribute] not in cls.declared:
        raise CompileError(f"{owner.type} has no member `{cls.attributes[attribute]}`")
    return site.items(owner)[list(cls.declared).index(cls.attributes[attribute])]


def frozen(value: object, site: Site) -> Operand:
    """Return the operand of a global, which goes through its `unbox` function."""
    note_unknown_reads()
    try:
        members = taken(value)
    except CompileError:
        raise
    except Exception as error:
        raise CompileError(f"this {type(value).__name__} cannot be unboxed: {error!r}") from None
    return _outside(members, site)


def _outside(value: object, site: Site) -> Operand:
    if not isinstance(value, Members):
        return site.outside(value, "a member of this global")
    cls = type(value)
    items = [_outside(item, site) for item in value]
    return Operand(Modelled(cls, tuple([item.type for item in items])), items)


class Lowered(SelfTyping):
    """The implementation of a call that a function of `type_callable` has typed."""

    def __init__(self, typer: Callable[..., Any], signature: Signature, codegen: Callable[..., Any]) -> None:
        def definition(context: object, *types: Type) -> object:
            return signature, codegen

        definition.__name__ = codegen.__name__
        self._parameters = inspect.signature(typer)
        self._intrinsic = Intrinsic(definition)  # type: ignore[arg-type]

    def typed_call(self, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Any:
        return self._intrinsic.typed_call(site, self._parameters.bind(*operands, **keywords).args, {})


def lowered(key: object, typer_of: Any, types: Sequence[Type], named: Mapping[str, Type]) -> Lowered | None:
    """Return the implementation for these types, if the typer takes them."""
    typer = typer_of(TypingContext())
    try:
        given = inspect.signature(typer).bind(*types, **named).args
    except TypeError:
        return None
    given = tuple([nb.unicode_type if isinstance(each, nb.StringLiteral) else each for each in given])
    if (result := typer(*given)) is None:
        return None
    signature = result if isinstance(result, Signature) else Signature(result, given)
    fitting = [each for each in LOWERINGS.get(key, ()) if _matches(each[0], signature.args)]
    if not fitting:
        raise CompileError(f"No `lower_builtin` is registered for {signature}.")
    return Lowered(typer, signature, max(fitting, key=lambda each: sum(map(_narrowness, each[0])))[1])


def _matches(patterns: Sequence[Any], types: Sequence[Type]) -> bool:
    if patterns and isinstance(patterns[-1], VarArg):
        patterns = [*patterns[:-1], *[patterns[-1].dtype] * (len(types) + 1 - len(patterns))]
    pairs = zip(patterns, types, strict=False)
    fits = all(x is ANY or (isinstance(given, x) if isinstance(x, type) else given == x) for x, given in pairs)
    return fits and len(patterns) == len(types)


def _narrowness(pattern: Any) -> int:
    if pattern is ANY or isinstance(pattern, VarArg):
        return 0
    return len(pattern.__mro__) if isinstance(pattern, type) else len(type(pattern).__mro__) + 1
