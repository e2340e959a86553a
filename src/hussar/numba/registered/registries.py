"""The decorators of Numba's low-level extension interface, and the tables that they fill."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from functools import cache, singledispatch
from types import SimpleNamespace
from typing import Any, TypeVar

from hussar.errors import CompileError
from hussar.frontend.declarations import type_mapping, type_objects
from hussar.frontend.declarations.type_objects import Type
from hussar.numba.refused import Refused, is_installed, needing_numba

_F = TypeVar("_F", bound=Callable[..., Any])

# By class of type.
MODELS: dict[type, Any] = {}
BOXERS: dict[type, Callable[..., Any]] = {}
UNBOXERS: dict[type, Callable[..., Any]] = {}
ATTRIBUTES: dict[type, dict[str, str]] = {}
# By function or by ".attribute", the patterns of the argument types and the code generator.
LOWERINGS: dict[object, list[tuple[tuple[Any, ...], Callable[..., Any]]]] = {}

ANY = Type("any")
pyobject = type_objects.RawPointer("pyobject")
_CONTEXT = SimpleNamespace(purpose=SimpleNamespace(name="argument"))


def inherited(table: dict[type, Any], spelling: Type) -> Any:
    """Return the entry of the type's class, or of the nearest of its bases that has one, or None."""
    return next((table[cls] for cls in type(spelling).__mro__ if cls in table), None)


def is_modelled(spelling: object) -> bool:
    return isinstance(spelling, Type) and inherited(MODELS, spelling) is not None


def involves_models(*spellings: Type | None) -> bool:
    return any(involves_models(*x) if isinstance(x, type_objects.BaseTuple) else is_modelled(x) for x in spellings)


def _entering(table: dict[type, Any]) -> Callable[[type], Callable[[_F], _F]]:
    def decorator(typeclass: type) -> Callable[[_F], _F]:
        if not (isinstance(typeclass, type) and issubclass(typeclass, Type)) and not isinstance(typeclass, Refused):
            raise TypeError(f"{typeclass!r} is not a subclass of numba.types.Type")

        def enter(subject: _F) -> _F:
            table[typeclass] = subject
            return subject

        return enter

    return decorator


box, unbox = _entering(BOXERS), _entering(UNBOXERS)


def register_model(typeclass: type) -> Callable[[_F], _F]:
    def declared_type(spelling: Type) -> Any:
        from hussar.numba.registered.members import declared_type

        return declared_type(spelling)

    decorator = _entering(MODELS)(typeclass)
    if isinstance(typeclass, type):
        type_mapping.to_frontend.register(typeclass, declared_type)
    return decorator


class VarArg(Type):
    """Stands in a pattern for any number of arguments."""

    def __init__(self, dtype: Any) -> None:
        super().__init__(f"*{dtype}")
        self.dtype = dtype


def make_attribute_wrapper(typeclass: type, struct_attr: str, python_attr: str) -> None:
    ATTRIBUTES.setdefault(typeclass, {})[python_attr] = struct_attr


def lower_builtin(func: object, *argtys: Any) -> Callable[[_F], _F]:
    def enter(codegen: _F) -> _F:
        LOWERINGS.setdefault(func, []).append((argtys, codegen))
        return codegen

    return enter


class NativeValue:
    def __init__(self, value: Any, is_error: Any = None, cleanup: Any = None) -> None:
        from hussar.numba.llvm.cgutils import false_bit

        self.value, self.is_error, self.cleanup = value, false_bit if is_error is None else is_error, cleanup


@singledispatch
def typeof_impl(val: object, c: object) -> Type | None:
    """Return the type of a value. A library registers a function for each of its classes."""
    if isinstance(own := getattr(type(val), "_numba_type_", None) and val._numba_type_, Type):  # type: ignore[attr-defined]
        return own
    return type_mapping.typeof(taken(val))


def typeof(val: object) -> Type:
    if (found := typeof_impl(val, _CONTEXT)) is None:
        raise ValueError(f"Cannot determine Numba type of {type(val)}")
    return found


def is_registered(value: object) -> bool:
    """Whether a library has registered the value's class. One that Hussar does not know wakes the extensions."""
    cls = type(value)
    package = str(cls.__module__).partition(".")[0]
    is_known = package in ("builtins", "numpy", "hussar") or issubclass(cls, tuple | Enum) or has_typeof(cls)
    if not is_known and is_installed():
        try:
            type_mapping.typeof(value)
        except ValueError:
            if package in (failures := _started_extensions()):
                raise needing_numba(failures[package]) from None
    return has_typeof(cls)


def has_typeof(cls: type) -> bool:
    return len(typeof_impl.registry) > 1 and typeof_impl.dispatch(cls) is not typeof_impl.registry[object]


@cache
def _started_extensions() -> dict[str, Exception]:
    """Run each package's entry point for Numba, as Numba does before it compiles. Return the errors, by package."""
    from importlib.metadata import entry_points

    failures = {}
    for entry in entry_points(group="numba_extensions", name="init"):
        try:
            entry.load()()
        except Exception as error:
            failures[entry.module.partition(".")[0]] = error
    return failures


def taken(value: Any) -> object:
    """Return what compiled code takes for a value: its members if its class is registered, and also in a tuple."""
    if is_registered(value):
        from hussar.numba.registered.boxing import unboxed

        if (spelling := typeof_impl(value, _CONTEXT)) is None:
            raise CompileError(f"the library that registered {type(value).__name__} gives this one no type")
        return unboxed(spelling, value)
    if type(value) is tuple and MODELS:
        items = tuple(map(taken, value))
        return value if all(new is old for new, old in zip(items, value, strict=True)) else items
    return value
