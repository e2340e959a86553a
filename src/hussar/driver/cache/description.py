"""Describes a value by all that the compiler can learn from it, in plain data that is the same in any process.

Each object with an identity is numbered when it is first met, and is its number from then on. So equal descriptions
number corresponding objects alike, and stored code names an object by its number. The attributes of modules, classes,
functions and enums' members are left out: the record of reads has those that mattered.
"""

from __future__ import annotations

import enum
import sys
from _blake2 import blake2b  # as in hashlib, whose import loads OpenSSL
from collections.abc import Callable
from operator import attrgetter
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.declarations import type_mapping, type_objects
from hussar.frontend.packages import is_fixed
from hussar.frontend.reads import IMMUTABLE, MISSING, is_own
from hussar.ir import types as ir
from hussar.types.arrays import Array
from hussar.types.callables import Jitted, SelfTyping, TypeObject
from hussar.types.containers import Container
from hussar.types.core import Number, Type
from hussar.types.lasting import Definition
from hussar.types.semantics import Semantics
from hussar.types.typeof import typeof

PLAIN = frozenset([type(None), type(...), bool, int, float, complex, str, bytes])
# What the `random` modules' functions draw from.
GENERATORS = (("numpy.random.mtrand", "_rand"), ("random", "_inst"))
_CODE_FIELDS = attrgetter(
    *("co_code", "co_exceptiontable", "co_flags", "co_argcount", "co_posonlyargcount", "co_kwonlyargcount"),
    *("co_names", "co_varnames", "co_freevars", "co_cellvars"),
    *("co_name", "co_qualname", "co_filename", "co_firstlineno", "co_linetable"),
)


class Indescribable(Exception):
    pass


def public_name(value: object) -> tuple[str, str] | None:
    """Return the module and the name under which the value is installed, if it is."""
    for module, name in GENERATORS:
        if getattr(sys.modules.get(module), name, MISSING) is value:
            return module, name
    module = getattr(value, "__module__", "")
    if isinstance(value, np.ufunc):
        module = "numpy" if vars(np).get(value.__name__) is value else "scipy.special"
    for label in ("__qualname__", "__name__") if is_fixed(module) else ():
        found, name = sys.modules.get(module), str(getattr(value, label, ""))
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is value:
            return module, name
    return None


class Describer:
    def __init__(self) -> None:
        self.objects: list[object] = []
        self.numbers: dict[int, int] = {}  # by id

    def number(self, value: object) -> int:
        if id(value) not in self.numbers:
            self.numbers[id(value)] = len(self.objects)
            self.objects.append(value)
        return self.numbers[id(value)]

    def describe(self, value: Any, frozen: bool = False) -> object:
        """Return plain data that describes the value. The contents of a `frozen` array count too."""
        cls = type(value)
        if cls is float or cls is complex or (isinstance(value, np.generic) and cls is not np.void):
            return cls.__name__, np.asarray(value).tobytes()
        if cls in PLAIN or cls is ir.Type:
            return hex(value) if cls is int else repr(value)
        if value is MISSING:
            return "missing"
        if isinstance(value, tuple) and value is not sys.float_info:
            return cls is tuple or self.describe(cls), [self.describe(item, frozen) for item in value]
        if isinstance(value, Type):
            return cls.__name__, self.describe(_type_key(value))
        if isinstance(value, Semantics):
            return value.identity()
        if cls is slice:
            return repr(value)
        if cls is frozenset:
            return sorted([repr(self.describe(item)) for item in value])
        if cls is CodeType:
            return _CODE_FIELDS(value), self.describe(value.co_consts)
        contents = blake2b(value.tobytes()).digest() if frozen and isinstance(value, np.ndarray | np.void) else None
        shape = contents and value.shape
        if id(value) in self.numbers:
            return self.numbers[id(value)], contents, shape
        self.number(value)
        return self._object(value), contents, shape

    def _object(self, value: Any) -> object:
        cls = type(value)
        if cls is dict or cls is CellType:
            return cls.__name__
        if isinstance(value, np.dtype):
            return repr(value), value.char, self.describe(value.metadata and tuple(value.metadata.items()))
        if isinstance(value, ModuleType):
            return "module", value.__name__
        if isinstance(value, np.ndarray | np.void):
            return self.describe((cls, value.dtype, _typed(value)))
        if isinstance(value, Jitted):
            facts = value.py_func, value.options, value.declared, value.closed, value.is_inlined
            return "jitted", self.describe(facts)
        if isinstance(value, SelfTyping | Definition):
            if (parts := value.made_of()) is None:
                raise Indescribable
            return self.describe((cls, parts))
        if isinstance(value, TypeObject) and value.in_compiled_code() is not value:
            return "spelled", self.describe(value.in_compiled_code())
        if isinstance(value, type_objects.Type):
            return cls.__name__, self.describe(_typed(value, type_mapping.to_frontend))
        if cls is FunctionType:
            if value.__closure__ and is_own(value):  # whose reads are not recorded
                raise Indescribable
            scopes = (value.__globals__, value.__builtins__, value.__closure__)
            return self.describe((value.__module__, value.__code__, scopes))
        if name := public_name(value):
            return name
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, enum.Enum):
            return self.describe((cls, value._name_, value._value_, value.name, value.value))
        if isinstance(value, np.iinfo | np.finfo) or value is sys.float_info:
            return cls.__name__, str(getattr(value, "dtype", ""))
        if cls.__module__.startswith(("numpy.random", "random")) and not callable(value):
            return self.describe(cls)
        owner = getattr(value, "__self__", None) or getattr(value, "__objclass__", None)
        if owner is not None and getattr(owner, getattr(value, "__name__", ""), None) == value:
            return "method", self.describe(owner), value.__name__
        raise Indescribable

    def _class(self, cls: Any) -> object:
        own = vars(cls)
        names = sorted([(name, type(own[name]).__name__) for name in own if name not in _ON_DEMAND])
        facts: list[object] = [cls.__module__, cls.__qualname__, cls.__bases__, type(cls)]
        if cls.__flags__ & IMMUTABLE:
            return self.describe(tuple(facts))
        if _answers_for_itself(cls):
            raise Indescribable
        if issubclass(cls, enum.Enum):
            facts += [tuple(cls.__members__.items()), str(getattr(cls, "_boundary_", None))]
        if issubclass(cls, tuple) and hasattr(cls, "_fields"):
            facts += [cls._fields, self.number(cls.__new__)]  # whose defaults may be read
        return names, self.describe(tuple(facts))


_ON_DEMAND = ("__slotnames__", "__annotations__", "__annotations_cache__")  # Python adds these to a class when asked


def _answers_for_itself(cls: Any) -> bool:
    """Return whether the compiler may run code of the class, or consult an abstract class's registry."""
    if issubclass(cls, enum.Enum) and cls._missing_.__module__ != "enum":
        return True
    metaclass: Any = type(cls)
    return metaclass.__subclasscheck__ is not type.__subclasscheck__


def _typed(value: object, type_of: Callable[[Any], Type] = typeof) -> Type:
    try:
        return type_of(value)
    except CompileError:
        raise Indescribable from None


def _type_key(type: Any) -> object:
    if isinstance(type, Number | Array):
        return type.__reduce__()[1]
    return type.items if isinstance(type, Container) else type._key
