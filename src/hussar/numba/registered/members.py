"""The members of a registered type, and the struct proxy, context and builder by which a library reaches them."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations.type_mapping import from_frontend, to_frontend
from hussar.frontend.declarations.type_objects import Boolean, Number, Type
from hussar.numba.llvm.context import value_type
from hussar.numba.llvm.values import BYTES
from hussar.numba.refused import Refused, needing_numba
from hussar.numba.registered.models import OpaqueModel
from hussar.numba.registered.registries import ATTRIBUTES, MODELS, inherited, is_modelled, pyobject
from hussar.types import core
from hussar.types.modelled import Members, Modelled, Reference

_ARITHMETIC = {f"{kind}{name}": getattr(operator, name) for kind in ("", "f") for name in ("add", "sub", "mul")}
REFERENCE = core.PyObject(Reference)


def is_opaque(spelling: Type) -> bool:
    return is_modelled(spelling) and issubclass(inherited(MODELS, spelling), OpaqueModel)


@cache
def members_class(spelling: Type) -> type[Members]:
    """Make the class that carries the members of a type's values."""
    model = inherited(MODELS, spelling)
    with blaming():
        members = getattr(model(Refused("the manager of data models"), spelling), "members", None)
        if members is None:
            raise CompileError(f"the model of {spelling} is neither a StructModel nor an OpaqueModel")
    attributes: dict[str, str] = {}
    for cls in reversed(type(spelling).__mro__):
        attributes |= ATTRIBUTES.get(cls, {})

    def boxed(cls: type[Members], members: tuple[Any, ...]) -> object:
        from hussar.numba.registered.boxing import boxed

        return boxed(spelling, members)

    names = {"spelling": spelling, "declared": dict(members), "attributes": attributes, "boxed": classmethod(boxed)}
    # The cache on disk knows a class by this name.
    title = f"{type(spelling).__module__}.{type(spelling).__qualname__}({spelling}, {members}, {attributes})"
    return type(str(spelling), (Members,), {**names, "__slots__": (), "__qualname__": title})


def declared_type(spelling: Type) -> core.Type:
    """Return the front end's type of a member, or of a registered type in a signature."""
    if spelling == pyobject:
        return core.OptionalOf(REFERENCE)
    if not is_modelled(spelling):
        return to_frontend(spelling)
    cls = members_class(spelling)
    return Modelled(cls, tuple(map(declared_type, cls.declared.values())))


def held_as(spelling: Type) -> Any:
    """Return a number's LLVM type. Any other value passes for a pointer."""
    return value_type(to_frontend(spelling)) if isinstance(spelling, Number | Boolean) else BYTES


@contextmanager
def blaming() -> Iterator[None]:
    """Turn whatever stops a library's code generator into one error."""
    try:
        yield
    except Exception as error:
        if isinstance(error, CompileError) and error.excerpts:  # in a function that it has had compiled
            raise
        raise needing_numba(error) from None


class StandIn:
    """Refuses by name each attribute that its class lacks."""

    known_as: str

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        raise CompileError(f"{self.known_as}.{name} is not supported on a registered type")


class MemberBuilder(StandIn):
    """A builder whose values are whole members. A subclass says what a value is."""

    known_as = "builder"

    def apply(self, function: Callable[..., Any], *values: Any) -> Any:
        raise NotImplementedError

    def constant(self, value: object) -> Any:
        raise NotImplementedError

    def gathered(self, spelling: Type, members: list[Any]) -> Any:
        """Make a value of a registered type, or of a type of tuple."""
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        if name not in _ARITHMETIC:
            return super().__getattr__(name)
        return lambda x, y, *hints, **more: self.apply(_ARITHMETIC[name], x, y)


class MemberProxy:
    """The members of a value, as attributes. One that is not assigned is None, or zero if it is a number."""

    def __init__(self, spelling: Type, builder: Any, value: Any) -> None:
        cells = {name: builder.alloca(held_as(x)) for name, x in members_class(spelling).declared.items()}
        vars(self).update(_fe_type=spelling, _builder=builder, _cells=cells)
        for n, cell in enumerate(cells.values()):
            builder.store(BYTES(None) if value is None else builder.extract_value(value, n), cell)

    def _getvalue(self) -> Any:
        return self._builder.gathered(self._fe_type, list(map(self._builder.load, self._cells.values())))

    def _cell(self, name: str) -> Any:
        if name not in self._cells:
            raise AttributeError(f"{self._fe_type} has no member `{name}`")
        return self._cells[name]

    def __getattr__(self, name: str) -> Any:
        return self._builder.load(self._cell(name))

    def __setattr__(self, name: str, value: Any) -> None:
        self._builder.store(value, self._cell(name))


class _Counting(StandIn):
    """Hussar counts the references of members itself."""

    known_as = "context.nrt"

    def incref(self, *args: object) -> None:
        pass

    decref = incref


class MemberContext(StandIn):
    known_as = "context"
    nrt, enable_nrt = _Counting(), True

    def __init__(self, builder: MemberBuilder) -> None:
        self._builder = builder

    def make_helper(self, builder: Any, typ: Type, value: Any = None, ref: Any = None) -> MemberProxy:
        if ref is not None or not is_modelled(typ):
            raise CompileError(f"a struct proxy of {'a pointer' if ref else typ} is not supported on a registered type")
        return MemberProxy(typ, builder, value)

    def make_tuple(self, builder: MemberBuilder, typ: Type, values: Any) -> Any:
        return builder.gathered(typ, list(values))

    def get_constant(self, ty: Type, val: Any) -> Any:
        return self._builder.constant(ty.cast_python_value(val))

    def get_constant_generic(self, builder: MemberBuilder, ty: Type, val: Any) -> Any:
        return builder.constant(val)

    def get_value_type(self, ty: Type) -> Any:
        return held_as(ty)

    def get_constant_null(self, ty: Type) -> Any:
        return BYTES(None)

    def get_dummy_value(self) -> Any:
        return BYTES(None)

    def insert_const_string(self, module: object, text: str) -> Any:
        return self._builder.constant(text)


from_frontend.register(Modelled, lambda type: type.python_class.spelling)
