"""`getattr` and `hasattr` with a constant name. A value's type decides what it has."""

from __future__ import annotations

from types import ModuleType

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.inference.expressions import BoundMethod
from hussar.frontend.reads import MISSING, Place
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.support.error_templates import ErrorTemplate
from hussar.types.arrays import Array
from hussar.types.core import Static, Type

_BUILT_IN = (type(None), bool, int, float, complex, str, bytes, tuple, list, dict, set)


def _name(name: Operand) -> str:
    if not (isinstance(name.type, Static) and isinstance(name.type.value, str)):
        raise NotApplicable("The name must be a constant string.")
    return name.type.value


def _found(site: Site, type: Type, name: str) -> object:
    """Return the attribute of some value of the type, or MISSING. Refuse a type whose values may differ in that."""
    cls = type.python_class
    if isinstance(type, Static) and isinstance(type.value, ModuleType):
        return site.read(Place(type.value, name)).value
    if cls in _BUILT_IN or (cls and type.members):
        return getattr(cls(), name, MISSING)
    # NumPy keeps some names that it has removed, to raise. A subclass may have more, which Numba pays no heed to.
    if isinstance(type, Array) and (site.semantics.casts_wrap or hasattr(np.ndarray, name)):
        return getattr(np.zeros((1, 1), type.dtype.name), name, MISSING)
    raise NotApplicable("Compiled code does not know all the attributes of this.")


@REGISTRY.register(getattr, takes_none=True)
def _getattr(site: Site, x: Operand, name: Operand, default: Operand | None = None, /) -> Operand:
    text = _name(name)
    if isinstance(x.type, Static) and isinstance(x.type.value, ModuleType):
        if (read := site.read(Place(x.type.value, text))).value is not MISSING:
            return site.value_read(read, f"`{x.type}.{text}`")
    elif _is_native(site, x, text):
        return site.apply(f".{text}", x)
    if (found := _found(site, x.type, text)) is not MISSING:
        if not callable(found):
            raise NotApplicable
        return pack([x], BoundMethod(f".{text}()"))
    if default is None:
        owner = getattr(x.type.python_class, "__name__", x.type)
        site.fail(ErrorTemplate(AttributeError, ((f"'{owner}' object has no attribute '{text}'",),)))
    return default


@REGISTRY.register(hasattr, takes_none=True)
def _hasattr(site: Site, x: Operand, name: Operand, /) -> Operand:
    return constant(_is_native(site, x, _name(name)) or _found(site, x.type, _name(name)) is not MISSING)


def _is_native(site: Site, x: Operand, name: str) -> bool:
    """Return whether the library reads that attribute of the operand."""
    if x.type is not x.type.non_optional:
        raise NotApplicable("Test first whether it is None.")
    start = len(site.steps)
    try:
        return not isinstance(x.type, Static) and bool(site.apply(f".{name}", x))
    except CompileError:
        return False
    finally:
        del site.steps[start:]


for _function in (hash, len, repr):
    REGISTRY.register(f".__{_function.__name__}__()")(lambda site, x, key=_function: site.apply(key, x))
