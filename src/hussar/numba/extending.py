"""`numba.extending`: functions that are written for compiled code, and chosen by the types of their arguments."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from hussar.numba.annotations import as_numba_type as as_numba_type
from hussar.numba.decorators import options_of
from hussar.numba.llvm.intrinsics import intrinsic as intrinsic
from hussar.numba.overload_table import OVERLOADS, Overload
from hussar.numba.refused import Refused, ignoring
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


box = unbox = lower_builtin = lower_cast = lower_getattr = type_callable = register_model = ignoring
make_attribute_wrapper = overload_classmethod = ignoring
models, NativeValue, get_cython_function_address = (
    Refused(f"numba.extending.{name}") for name in ("models", "NativeValue", "get_cython_function_address")
)


class typeof_impl:  # noqa: N801 - Numba's name
    register = ignoring
