"""`numba.extending`: functions that are written for compiled code, and chosen by the types of their arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from hussar.numba.annotations import as_numba_type as as_numba_type
from hussar.numba.decorators import options_of
from hussar.numba.llvm.intrinsics import intrinsic as intrinsic
from hussar.numba.overload_table import OVERLOADS, Overload
from hussar.numba.refused import Refused, ignoring
from hussar.numba.registered import models as models
from hussar.numba.registered.registries import NativeValue as NativeValue
from hussar.numba.registered.registries import box as box
from hussar.numba.registered.registries import lower_builtin as lower_builtin
from hussar.numba.registered.registries import make_attribute_wrapper as make_attribute_wrapper
from hussar.numba.registered.registries import register_model as register_model
from hussar.numba.registered.registries import typeof_impl as typeof_impl
from hussar.numba.registered.registries import unbox as unbox
from hussar.types.callables import Jitted

_F = TypeVar("_F", bound=Callable[..., Any])


def _registrar(
    key: object, owner: object, jit_options: Mapping[str, Any], prefer_literal: object = False, **hints: object
) -> Callable[[_F], _F]:
    def register(chooser: _F) -> _F:
        OVERLOADS.setdefault(key, []).append(Overload(chooser, options_of(**jit_options), owner, bool(prefer_literal)))
        return chooser

    return register


def overload(func: object, jit_options: Mapping[str, Any] = {}, *flags: object, **hints: object) -> Callable[[_F], _F]:
    return _registrar(func, None, jit_options, **hints)


def overload_method(typ: object, attr: str, jit_options: Mapping[str, Any] = {}, **hints: object) -> Callable[[_F], _F]:
    return _registrar(f".{attr}()", typ, jit_options, **hints)


def overload_attribute(
    typ: object, attr: str, jit_options: Mapping[str, Any] = {}, **hints: object
) -> Callable[[_F], _F]:
    return _registrar(f".{attr}", typ, jit_options, **hints)


def register_jitable(function: Any = None, /, **options: Any) -> Any:
    """Only check the options. Compiled code may call any plain function, which takes its caller's options."""
    options_of(**options)
    return function or (lambda function: function)


def is_jitted(function: object) -> bool:
    return isinstance(function, Jitted)


def type_callable(func: object) -> Callable[[_F], _F]:
    """Give a function a typer. Its calls are then what `lower_builtin` registers for their types."""

    def register(typer_of: _F) -> _F:
        def chooser(*types: Any, **named: Any) -> object:
            from hussar.numba.registered.lowering import lowered

            return lowered(func, typer_of, types, named)

        overload(func)(chooser)
        return typer_of

    return register


lower_cast = lower_getattr = lower_setattr = overload_classmethod = ignoring
get_cython_function_address = Refused("numba.extending.get_cython_function_address")
