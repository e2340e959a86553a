"""Finds the words through which a built module's code reaches all that is outside it."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object, pythonapi
from types import SimpleNamespace

from hussar.support.addresses import keep_for_good, runtime_address
from hussar.support.built.reading import Reader
from hussar.support.stack import MEASURE_SYMBOL, is_measured, note_stack
from hussar.support.symbol_names import MEASURED, POOL_ROUTINE
from hussar.systems import host_system
from hussar.tuples import NamedTuple

_FASTCALL_WITH_KEYWORDS = 0x82
_new_builtin = PYFUNCTYPE(py_object, c_void_p, c_void_p, py_object)(("PyCFunction_NewEx", pythonapi))


class LinkPlan(NamedTuple):
    """The contents of each word, by its number. Pieces of code go by their numbers too."""

    objects: dict[int, object]
    numbers: dict[int, int]
    symbols: dict[int, str]
    code: dict[int, tuple[int, ...]]  # for the baseline CPU, and perhaps for a better one
    routines: dict[str, int]


class _Method(ctypes.Structure):
    """CPython's PyMethodDef."""

    _fields_ = (("name", c_char_p), ("function", c_void_p), ("flags", c_int), ("doc", c_char_p))


class Linker(Reader):
    def link(self, pieces: Sequence[int], probe: int | None) -> list[int]:
        """Return the words, given the pieces' addresses. `probe` is a function that says whether the CPU is better."""
        self._pieces, self._level = pieces, -1 if probe and PYFUNCTYPE(c_int)(probe)() else 0
        self._plan: LinkPlan = self.read_first()
        keep_for_good(self)
        words = self._plan.numbers | {number: id(held) for number, held in self._plan.objects.items()}
        words |= {number: self._address_of(symbol) for number, symbol in self._plan.symbols.items()}
        words |= {number: pieces[versions[self._level]] for number, versions in self._plan.code.items()}
        return [words[number] for number in range(len(words))]

    def _address_of(self, symbol: str) -> int:
        if symbol == POOL_ROUTINE:
            host_system().prepare_threads()
        if symbol in self._plan.routines:
            return self._pieces[self._plan.routines[symbol]]
        if symbol == MEASURE_SYMBOL:
            keep_for_good(measure_thread)
            return id(measure_thread)
        if symbol.startswith(MEASURED):
            home, _, name = symbol.removeprefix(MEASURED).rpartition(".")
            return int(getattr(__import__(home, fromlist=[name]), name))
        # Found by name, a function of glibc is its newest version. The dynamic loader would bind the oldest.
        if address := runtime_address(symbol, self._address_of) or host_system().symbol(symbol):
            return address
        raise ImportError(f"{self.module_name()} needs the symbol {symbol}, which this process lacks")

    def builtin(self, piece: int, name: str, doc: str) -> object:
        texts = [text.encode(errors="replace") for text in (name, doc)]
        keep_for_good(method := _Method(texts[0], self._pieces[piece], _FASTCALL_WITH_KEYWORDS, texts[1]))
        return _new_builtin(ctypes.addressof(method), None, self.module_name())

    def code(self, *versions: int) -> object:
        return SimpleNamespace(address=self._pieces[versions[self._level]])


def measure_thread() -> None:
    if not is_measured():
        note_stack(host_system().stack())
