"""Turns linked code, with all that it names, into bytes and back.

An object that the description has numbered is stored as that number. Any other must be installed under a name, or
be a value that a copy can stand for. Code that names anything else is not stored.
"""

from __future__ import annotations

import enum
import io
import pickle
import sys
from functools import partial
from operator import attrgetter
from types import BuiltinFunctionType, MethodDescriptorType, MethodType, ModuleType, WrapperDescriptorType
from typing import Any

import numpy as np

from hussar.driver.cache.description import PLAIN, Describer, Indescribable, public_name
from hussar.driver.native import Native, link
from hussar.frontend.packages import is_fixed
from hussar.ir import types as ir
from hussar.types.containers import Container
from hussar.types.core import Static

_BY_PICKLE = PLAIN | {tuple, list, dict, set, frozenset, bytearray, range, slice, partial}
_METHODS = BuiltinFunctionType | MethodType | MethodDescriptorType | WrapperDescriptorType  # as an owner and a name


class _Packer(pickle.Pickler):
    numbers: dict[int, int]

    def persistent_id(self, value: Any) -> object:
        cls = type(value)
        if cls in PLAIN or cls is tuple:
            return None
        if id(value) in self.numbers:
            return self.numbers[id(value)]
        return value.name if cls is ir.Type else None

    def reducer_override(self, value: Any) -> Any:
        cls = type(value)
        if cls is Native:
            return _linked, (value.code, value.name, value.links)
        if cls is Static:
            return _static, (value.value,)
        if isinstance(value, Container):
            return cls, (value.items,)
        if cls in _BY_PICKLE or value is _installed or isinstance(value, np.generic | enum.Enum):
            return NotImplemented
        if cls.__module__.startswith("hussar."):
            if hasattr(value, "py_func"):
                raise Indescribable
            return NotImplemented
        if isinstance(value, np.dtype):
            return (np.dtype, (value.char,)) if value.isbuiltin == 1 else NotImplemented
        if isinstance(value, np.ndarray) and not (value.flags.writeable and value.size):
            return _constant_array, (value.tobytes("A"), value.dtype, value.shape, "F" if np.isfortran(value) else "C")
        if isinstance(value, ModuleType) and is_fixed(value.__name__):
            return _installed, (value.__name__, "")
        if name := public_name(value):
            return NotImplemented if isinstance(value, type) else (_installed, name)
        if isinstance(value, _METHODS):
            return NotImplemented
        if isinstance(value, type) and value.__module__ == "builtins":
            return NotImplemented  # pickle knows the classes of None and ..., and refuses others without a name
        if owner := getattr(value, "__self__", None) or getattr(np.random, value.__qualname__.split(".")[0], None):
            if getattr(owner, value.__name__) == value:  # one of Cython's methods
                return getattr, (owner, value.__name__)
        raise Indescribable


class _Unpacker(pickle.Unpickler):
    objects: list[object]

    def persistent_load(self, key: Any) -> object:
        return self.objects[key] if isinstance(key, int) else ir.BY_NAME[key]


def pack(product: object, describer: Describer) -> bytes:
    packer = _Packer(stream := io.BytesIO(), 4)
    packer.numbers = describer.numbers
    try:
        packer.dump(product)
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise Indescribable from error
    return stream.getvalue()


def unpack(data: bytes, describer: Describer) -> Any:
    unpacker = _Unpacker(io.BytesIO(data))
    unpacker.objects = describer.objects
    return unpacker.load()


def _interned(value: object) -> object:
    """Intern a string, because entries recognise keywords and constant strings by identity."""
    return sys.intern(value) if type(value) is str else value


def _static(value: object) -> Static:
    return Static(_interned(value))


def _linked(code: Any, name: str, links: dict[str, object]) -> Native:
    return link(code, name, {symbol: _interned(target) for symbol, target in links.items()})


def _installed(module: str, name: str) -> object:
    __import__(module)
    return attrgetter(name)(sys.modules[module]) if name else sys.modules[module]


def _constant_array(data: bytes, dtype: Any, shape: tuple[int, ...], order: Any) -> object:
    array = np.frombuffer(data, dtype).reshape(shape, order=order).copy(order)
    array.flags.writeable = False
    return array
