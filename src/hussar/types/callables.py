"""The base classes by which compiled code knows the objects of the layers above it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import Any


class Jitted:
    """The base class of decorated functions, by which compiled code knows one when it calls it."""

    __slots__ = ()
    py_func: Any
    options: Any  # a `hussar.frontend.options.Options`
    declared: tuple[Any, ...] = ()  # its signatures, each a `hussar.frontend.declarations.signatures.Declared`
    closed = False  # whether it takes no other types than those
    is_inlined = False  # whether Numba writes it out in its callers, where its signatures and options do not count


class TypeObject:
    """The base class of type objects, such as Numba's `float32`."""

    def in_compiled_code(self) -> object:
        return self


class SelfTyping(TypeObject):
    """A callable that types its own calls in compiled code, as a handler of the library does."""

    def made_of(self) -> tuple[object, ...] | None:
        """Return all that shapes its code. Without that, code which calls it is not cached."""
        return None

    def typed_call(self, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def typed_method(self, name: str) -> SelfTyping | None:
        """Return what stands for its method of that name, if that types its own calls too."""
        return None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError


class Step(SelfTyping):
    """A handler as a function that a routine can be given."""

    def __init__(self, handler: Callable[..., Any]) -> None:
        self.handler = handler

    def typed_call(self, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        return self.handler(site, *operands)


class TypedBlock(TypeObject):
    """A context manager that types the `with` statements in which it stands."""

    def type_block(self, site: Any, node: Any) -> None:
        raise NotImplementedError


def _declaration(function: Any) -> tuple[Any, Any, int, Any]:
    params = function.argtypes
    return params if params is None else tuple(params), function.restype, function._flags_, function.errcheck


class CFunction(TypeObject):
    """A ctypes function with the types that it has now, which its owner may change later."""

    def __init__(self, function: Any) -> None:
        self.function = function
        self.__name__ = getattr(function, "__name__", "a ctypes function")
        self.params, self.result = function.argtypes, function.restype
        address = ctypes.cast(function, ctypes.c_void_p).value
        self.key = (address, *_declaration(function))

    @property
    def is_current(self) -> bool:
        """Whether the function is still declared as it was. Code that calls it is compiled again when this changes."""
        return _declaration(self.function) == self.key[1:]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CFunction) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key[0])

    def __call__(self, /, *args: Any) -> Any:
        return self.function(*args)


def object_of(value: object) -> object:
    """Return the object that Python has for a static value."""
    return value.function if isinstance(value, CFunction) else value
