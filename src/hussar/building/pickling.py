"""Stores the Python objects that a built module names, for any supported Python, NumPy and CPU to read.

NumPy's own pickles will not do: they name private modules, which moved in NumPy 2, and keep their byte order.
"""

from __future__ import annotations

import ctypes
import dataclasses
import enum
import io
import operator
import pickle
import random
import sys
from functools import partial
from types import CellType, FunctionType, ModuleType
from typing import Any, TypeVar

import numpy as np

from hussar import errors
from hussar.building.definitions import Definitions, is_hussars
from hussar.building.placeholders import MODULE_NAME, AtLoad, Made
from hussar.building.ufuncs import in_plain_python
from hussar.driver.cache.description import GENERATORS
from hussar.errors import CompileError
from hussar.frontend.declarations import type_objects
from hussar.runtime.ufuncs.base import Ufunc
from hussar.support.built import definitions, values
from hussar.types.callables import CFunction, Jitted, SelfTyping
from hussar.types.containers import Container

PROTOCOL = 4
C_FUNCTION: Any = ctypes._CFuncPtr  # type: ignore[attr-defined]
_HOMES = ("numpy", "numpy.linalg", "numpy.fft", "numpy.random", "numpy.lib.stride_tricks", "random")
MOVE_IT = "Move it to a module of its own, which does not import Hussar: the built module will import that."


class Pickler(pickle.Pickler):
    def __init__(
        self, definitions: Definitions, blobs: dict[bytes, int], after: Pickler | None = None, for_code: bool = False
    ) -> None:
        """Start a pickle, which may name the objects of the one that it comes `after`. Arrays' bytes go to `blobs`.

        A pickler `for_code` only tries what compiled code names. It passes over the source of classes and functions.
        """
        self.stream = io.BytesIO()
        super().__init__(self.stream, PROTOCOL)
        self.needs: set[str] = set()  # the modules of Hussar that the objects come from
        self.copied: dict[int, object] = {}  # objects that have an identity, and of which the module gets its own
        self.passed_over: list[Any] = []
        self._definitions, self._module = definitions, definitions.module
        self._blobs, self._for_code = blobs, for_code
        self._earlier: dict[int, tuple[int, object]] = dict(after.memo.copy()) if after else {}
        self._arrays: list[np.ndarray[Any, Any]] = list(after._arrays) if after else []

    def persistent_id(self, value: object, /) -> object:
        if type(value) is AtLoad:
            return value.key
        if isinstance(value, Jitted | Ufunc) and id(value) in self._definitions.built and not self._for_code:
            return "member", self._definitions.built[id(value)], False
        return None if id(value) not in self._earlier or type(value) in (str, tuple) else self._earlier[id(value)][0]

    def reducer_override(self, value: Any, /) -> Any:
        if isinstance(value, Made):
            return tuple(value)
        if self._definitions.holds(value) and not self._is_simple_class(value):
            return self._by_source(value)
        if not self._for_code and (reduced := self._in_plain_python(value)):
            return reduced
        if isinstance(value, Jitted | SelfTyping | CFunction):
            problem = "a built module cannot hand a generator or a compiled function to Python"
            raise CompileError(problem, "Use it only within compiled code, and return a list or an array.")
        if isinstance(value, C_FUNCTION):
            raise CompileError("a built module cannot hold a ctypes function or a cfunc", "Call it from Python.")
        if isinstance(value, Container):
            return type(value), (value.items,)
        if isinstance(value, ModuleType):
            return values.named, (value.__name__, "")
        if reduced := self._of_numpy(value):
            return reduced
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        return NotImplemented

    def _by_source(self, value: object) -> object:
        if self._for_code:
            self.passed_over.append(value)
            return tuple, ()
        if isinstance(value, type):
            self.copied[id(value)] = value
        return self._definitions.reduce(value)

    def _in_plain_python(self, value: Any) -> object:
        """Reduce what only plain Python names, and what of Hussar has a stand-in there."""
        if isinstance(value, Jitted) or (isinstance(value, Ufunc) and value._declared):
            self._definitions.adopt(value.py_func)
            return (values.same, (value.py_func,)) if isinstance(value, Jitted) else tuple(in_plain_python(value))
        if isinstance(value, SelfTyping):
            raise CompileError(f"it uses {getattr(value, '__name__', 'a function')}, which needs Hussar")
        if isinstance(value, CellType):
            return definitions.new_cell, (), (value.cell_contents,), None, None, definitions.fill_cell
        if isinstance(value, TypeVar):
            return partial(TypeVar, bound=value.__bound__), (value.__name__, *value.__constraints__)
        if isinstance(value, type_objects.Number | type_objects.Boolean):
            return getattr, (np.dtype(value.name.removesuffix("ean")), "type")
        if is_hussars(value) and isinstance(value, ModuleType):
            return definitions.stand_in, ("",)
        if is_hussars(value) and getattr(value, "__name__", None) in vars(definitions.STAND_IN):
            return definitions.stand_in, (value.__name__,)
        return None

    def _of_numpy(self, value: Any) -> object:
        if isinstance(value, np.dtype) and value.kind in "mMU" and value.isnative:
            return np.dtype, (value.str[1:],)
        if isinstance(value, np.datetime64 | np.timedelta64 | np.void):
            return operator.getitem, (np.array(value), ())
        if isinstance(value, np.str_ | np.bytes_):
            return type(value), (value.item(),)
        if isinstance(value, np.dtype):
            plain = value.kind in "biufc" and value.isnative
            usual = plain and type(value) is type(np.dtype(value.name))
            return plain and (np.dtype, (value.name if usual else value.char,))
        if isinstance(value, np.number | np.bool_):
            return values.scalar, (value.dtype, value.item())
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, type) and issubclass(value, np.number | np.bool_ | np.dtype) and value is not np.dtype:
            for dtype in map(np.dtype, np.typecodes["All"]):
                if value in (dtype.type, type(dtype)):
                    return (getattr, (dtype, "type")) if value is dtype.type else (type, (dtype,))
        for module, shared in GENERATORS:
            if value is getattr(sys.modules.get(module), shared, self):
                return values.named, (module, shared)
        if type(value) is random.Random:
            self.copied[id(value)] = value
        if type(value).__module__.startswith("numpy.random") and type(value).__name__ in ("Generator", "RandomState"):
            self.copied[id(value)] = value
            state = value.get_state(False) if isinstance(value, np.random.RandomState) else value.bit_generator.state
            return values.generator, (type(value), getattr(np.random, state["bit_generator"]), state)
        if callable(value) and value is not np.dtype and isinstance(name := getattr(value, "__name__", 0), str):
            for path in (name, getattr(value, "__qualname__", name)):
                for home in filter(sys.modules.__contains__, _HOMES):
                    if _member(sys.modules[home], path) is value:
                        return values.named, (home, path)
            if getattr(value, "__self__", None) is getattr(random.seed, "__self__", self):
                return values.named, ("random", name)
        return None

    def _array(self, array: np.ndarray[Any, Any]) -> object:
        if array.dtype.hasobject:
            raise CompileError("a built module cannot hold an array of objects", "Use a list.")
        if type(array) is not np.ndarray:
            raise CompileError(f"a built module cannot hold a {type(array).__name__}", "Pass it as an argument.")
        for other in self._arrays:
            if (other.flags.writeable or array.flags.writeable) and np.shares_memory(array, other):
                problem = "two global arrays share writable memory, and their copies in a built module would not"
                raise CompileError(problem, "Take the view inside the function.")
        self.copied[id(array)] = array
        self._arrays.append(array)
        order: Any = "F" if np.isfortran(array) else "C"
        content = array.astype(array.dtype.newbyteorder("<")).tobytes(order)
        blob = AtLoad("blob", self._blobs.setdefault(content, len(self._blobs)))
        return values.array, (blob, array.dtype, array.shape, order, array.flags.writeable)

    def _definition(self, value: Any) -> object:
        """Reduce a class or a function: by name, unless there will be nothing under that name."""
        home, name = value.__module__, value.__name__
        if vars(errors).get(name) is value:  # its module is the public one, which is not carried
            return values.error_class, (name,)
        if home.partition(".")[0] == "hussar":
            self.needs.add(home)
            return NotImplemented
        if home != self._module.__name__ and not (_is_named_tuple(value) and home.startswith("numpy.")):
            return NotImplemented
        if not self._is_simple_class(value):
            problem = f"a built module cannot hold {name}, as no one statement at the top of the file defines it"
            raise CompileError(problem, MOVE_IT)
        self.copied[id(value)] = cls = value
        if issubclass(cls, BaseException):
            attributes = {key: item for key, item in vars(cls).items() if key == "__doc__" or key[:2] != "__"}
            return values.exception_class, (MODULE_NAME, name, cls.__bases__, attributes)
        if issubclass(cls, enum.Enum):
            members = [(key, member.value) for key, member in cls.__members__.items()]
            return values.enum_class, (MODULE_NAME, name, cls.__bases__[0], members)
        return values.tuple_class, (MODULE_NAME, name, cls._fields, (*cls._field_defaults.values(),))

    def _is_simple_class(self, cls: object) -> bool:
        """Return whether this is an exception, an enum or a named tuple that can be made again without its source."""
        if not isinstance(cls, type) or any(map(self._is_own_method, vars(cls).items())):
            return False
        if issubclass(cls, BaseException):
            return not dataclasses.is_dataclass(cls)
        return len(cls.__bases__) == 1 if issubclass(cls, enum.Enum) else _is_named_tuple(cls)

    def _is_own_method(self, attribute: tuple[str, Any]) -> bool:
        name, value = attribute
        function = value.fget if isinstance(value, property) else getattr(value, "__func__", value)
        function = getattr(function, "__wrapped__", getattr(function, "func", function))
        own = isinstance(function, FunctionType) and function.__code__.co_filename == self._module.__file__
        return own and not name.startswith("__annotate")


def _is_named_tuple(cls: object) -> bool:
    return isinstance(cls, type) and cls.__bases__ == (tuple,) and hasattr(cls, "_fields")


def _member(owner: object, path: str) -> object:
    """Look a dotted path up without `getattr`, for which NumPy warns of names that it has dropped."""
    for name in path.split("."):
        owner = getattr(owner, "__dict__", {}).get(name)
    return owner
