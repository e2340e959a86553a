"""The first Python that a built module runs. It gives the carried parts of Hussar imports of their own.

They never enter `sys.modules`, so they meet neither an installed Hussar nor those of another built module.
"""

from __future__ import annotations

import builtins
import pickle
from _thread import RLock
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

EXTENSION, PORTABLE = "hussar.support.built.extension", "hussar.support.built.portable"


class Importer:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = sources
        self._modules: dict[str, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._lock = RLock()

    def module(self, name: str) -> ModuleType:
        with self._lock:
            if name not in self._modules:
                module = self._modules[name] = ModuleType(name)
                vars(module)["__builtins__"] = self._builtins
                try:
                    exec(compile(self._sources.get(name, ""), f"<{name}>", "exec"), vars(module))
                except BaseException:
                    del self._modules[name]
                    raise
            return self._modules[name]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] | None = (), level: int = 0
    ) -> ModuleType:
        if name.partition(".")[0] != "hussar":
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        module = self.module(name)
        for member in fromlist or ():
            if f"{name}.{member}" in self._sources:
                setattr(module, member, self.module(f"{name}.{member}"))
        return module


def start_extension(directory: int) -> object:
    """Return a function that fills an extension module.

    The words of the `directory` are the address and the size of the cargo, the address of the table, and then those
    of the pieces of code.
    """
    import ctypes

    words = ctypes.cast(directory, ctypes.POINTER(ctypes.c_size_t))
    sources, pieces, *rest = pickle.loads(ctypes.string_at(words[0], words[1]))
    return Importer(sources).module(EXTENSION).Filler(words[2], words[3 : 3 + pieces], *rest)


def start_portable(namespace: dict[str, Any], cargo: bytes, forms: Mapping[str, bytes]) -> None:
    """Fill a portable module. It has a form for each group of platforms, whose names are separated by commas."""
    sources, *rest = unpacked(cargo)
    Importer(sources).module(PORTABLE).fill(namespace, forms, unpacked, *rest)


def unpacked(text: bytes) -> Any:
    import binascii
    import zlib

    return pickle.loads(zlib.decompress(binascii.a2b_base64(text)))
