"""Fills the table through which a built module's code reaches all that is outside it."""

from __future__ import annotations

import ctypes
import io
import os
import pickle
from collections.abc import Callable, Sequence
from ctypes import PYFUNCTYPE, c_char_p, c_int, c_size_t, c_void_p, py_object, pythonapi
from types import ModuleType
from typing import Any

from hussar.support.addresses import keep_for_good, runtime_address
from hussar.support.built.calling import measure_thread
from hussar.support.stack import MEASURE_SYMBOL
from hussar.support.symbol_names import MEASURED
from hussar.systems import posix
from hussar.tuples import NamedTuple

_FASTCALL_WITH_KEYWORDS = 0x82


class LinkPlan(NamedTuple):
    """The contents of each word of the table, by its index. Pieces of code go by their numbers."""

    objects: dict[int, object]
    numbers: dict[int, int]
    symbols: dict[int, str]
    code: dict[int, tuple[int, ...]]  # for the baseline CPU, and perhaps for a better one
    routines: dict[str, int]
    is_better: int | None  # the piece that asks the CPU


class _Method(ctypes.Structure):
    """CPython's PyMethodDef."""

    _fields_ = (("name", c_char_p), ("function", c_void_p), ("flags", c_int), ("doc", c_char_p))


class _Unpickler(pickle.Unpickler):
    """Unpickles objects that exist only at load time. Each is stored as a method's name and its arguments."""

    def __init__(self, content: bytes, pieces: Sequence[int], module: ModuleType) -> None:
        super().__init__(io.BytesIO(content))
        self._pieces, self._module = pieces, module
        self._made: dict[object, object] = {}

    def find_class(self, module: str, name: str, /) -> Any:
        if module.partition(".")[0] == "hussar":
            return getattr(__import__(module, fromlist=[name]), name)
        return super().find_class(module, name)

    def persistent_load(self, key: Any, /) -> object:
        if key not in self._made:
            self._made[key] = getattr(self, key[0])(*key[1:])
        return self._made[key]

    def module_name(self) -> str:
        return self._module.__name__

    def source_file(self, name: str) -> str:
        return os.path.join(os.path.dirname(self._module.__file__ or ""), name)

    def builtin(self, piece: int, name: str, doc: str) -> object:
        texts = [text.encode(errors="replace") for text in (name, doc)]
        keep_for_good(method := _Method(texts[0], self._pieces[piece], _FASTCALL_WITH_KEYWORDS, texts[1]))
        make = PYFUNCTYPE(py_object, c_void_p, py_object, py_object)(("PyCFunction_NewEx", pythonapi))
        return make(ctypes.addressof(method), self._module, self._module.__name__)


def load(content: bytes, table: int, pieces: Sequence[int], module: ModuleType) -> Callable[[ModuleType], None]:
    unpickler = _Unpickler(content, pieces, module)
    plan, members = unpickler.load(), unpickler.load()
    keep_for_good(plan)
    level = -1 if plan.is_better is not None and PYFUNCTYPE(c_int)(pieces[plan.is_better])() else 0

    def address_of(symbol: str) -> int:
        if symbol in plan.routines:
            return int(pieces[plan.routines[symbol]])
        if symbol == MEASURE_SYMBOL:
            keep_for_good(measure_thread)
            return id(measure_thread)
        if symbol.startswith(MEASURED):
            home, _, name = symbol.removeprefix(MEASURED).rpartition(".")
            return int(getattr(__import__(home, fromlist=[name]), name))
        # Found by name, a function of glibc is its newest version. The dynamic loader would bind the oldest.
        if address := runtime_address(symbol, address_of) or posix.symbol(symbol):
            return address
        raise ImportError(f"{module.__name__} needs the symbol {symbol}, which this process lacks")

    words = ctypes.cast(table, ctypes.POINTER(c_size_t))
    for place, held in plan.objects.items():
        words[place] = id(held)
    for place, number in plan.numbers.items():
        words[place] = number
    for place, symbol in plan.symbols.items():
        words[place] = address_of(symbol)
    for place, versions in plan.code.items():
        words[place] = pieces[versions[level]]
    return lambda module: vars(module).update(members)
