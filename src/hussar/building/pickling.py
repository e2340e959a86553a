"""Stores the Python objects that a built module names, for any supported Python, NumPy and CPU to read.

NumPy's own pickles will not do: they name private modules, which moved in NumPy 2, and keep their byte order.
"""

from __future__ import annotations

import ctypes
import enum
import io
import pickle
import random
import sys
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar import errors
from hussar.driver.cache.description import GENERATORS
from hussar.errors import CompileError
from hussar.support.built import values
from hussar.tuples import NamedTuple
from hussar.types.callables import CFunction, Jitted, SelfTyping
from hussar.types.containers import Container

PROTOCOL = 4
C_FUNCTION: Any = ctypes._CFuncPtr  # type: ignore[attr-defined]
_HOMES = ("numpy", "numpy.linalg", "numpy.fft", "numpy.random", "numpy.lib.stride_tricks", "random")
_MOVE_IT = "Move it to a module of its own, which does not import Hussar: the built module will import that."


class AtLoad:
    """A placeholder for the result of a method of the loader's unpickler."""

    def __init__(self, method: str, *arguments: object) -> None:
        self.key = (method, *arguments)


class Made(NamedTuple):
    """A placeholder for the result of a call that is made as the module is loaded."""

    function: Callable[..., object]
    arguments: tuple[object, ...]


MODULE_NAME = AtLoad("module_name")


class Pickler(pickle.Pickler):
    def __init__(self, module: ModuleType) -> None:
        self.stream = io.BytesIO()
        super().__init__(self.stream, PROTOCOL)
        self.needs: set[str] = set()  # the modules of Hussar that the objects come from
        self.copied: dict[int, object] = {}  # objects that have an identity, and of which the module gets its own
        self._module = module

    def persistent_id(self, value: object, /) -> object:
        return value.key if type(value) is AtLoad else None

    def reducer_override(self, value: Any, /) -> Any:
        if isinstance(value, Made):
            return tuple(value)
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

    def _of_numpy(self, value: Any) -> object:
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
        if type(array) is not np.ndarray:
            raise CompileError(f"a built module cannot hold a {type(array).__name__}", "Pass it as an argument.")
        for other in self.copied.values():
            writable = isinstance(other, np.ndarray) and (other.flags.writeable or array.flags.writeable)
            if writable and np.shares_memory(array, other):
                problem = "two global arrays share writable memory, and their copies in a built module would not"
                raise CompileError(problem, "Take the view inside the function.")
        self.copied[id(array)] = array
        order: Any = "F" if np.isfortran(array) else "C"
        content = array.astype(array.dtype.newbyteorder("<")).tobytes(order)
        return values.array, (content, array.dtype, array.shape, order, array.flags.writeable)

    def _definition(self, value: Any) -> object:
        """Reduce a class or a function: by name, unless there will be nothing under that name."""
        home, name = value.__module__, value.__name__
        if vars(errors).get(name) is value:  # its module is the public one, which is not carried
            return values.error_class, (name,)
        if home.partition(".")[0] == "hussar":
            self.needs.add(home)
            return NotImplemented
        is_tuple = isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields")
        if home != self._module.__name__ and not (is_tuple and home.startswith("numpy.")):
            return NotImplemented
        if not isinstance(value, type) or any(map(self._is_own_method, vars(value).items())):
            what = "has methods, which are" if isinstance(value, type) else "is called as"
            raise CompileError(f"{name} {what} Python that a built module does not hold", _MOVE_IT)
        self.copied[id(value)] = cls = value
        if issubclass(cls, BaseException):
            attributes = {key: item for key, item in vars(cls).items() if key == "__doc__" or key[:2] != "__"}
            return values.exception_class, (MODULE_NAME, name, cls.__bases__, attributes)
        if issubclass(cls, enum.Enum) and len(cls.__bases__) == 1:
            members = [(key, member.value) for key, member in cls.__members__.items()]
            return values.enum_class, (MODULE_NAME, name, cls.__bases__[0], members)
        if is_tuple and value.__bases__ == (tuple,):
            fields = vars(value)
            return values.tuple_class, (MODULE_NAME, name, fields["_fields"], (*fields["_field_defaults"].values(),))
        raise CompileError(f"a built module cannot hold the class {name}", _MOVE_IT)

    def _is_own_method(self, attribute: tuple[str, Any]) -> bool:
        name, value = attribute
        function = value.fget if isinstance(value, property) else getattr(value, "__func__", value)
        own = isinstance(function, FunctionType) and function.__code__.co_filename == self._module.__file__
        return own and not name.startswith("__annotate")


def _member(owner: object, path: str) -> object:
    """Look a dotted path up without `getattr`, for which NumPy warns of names that it has dropped."""
    for name in path.split("."):
        owner = getattr(owner, "__dict__", {}).get(name)
    return owner
