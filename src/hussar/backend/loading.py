"""A module in this process."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Mapping
from typing import Any

from hussar.backend.compiling import ALIGNMENT, compiled
from hussar.backend.functions import Function
from hussar.backend.types import BuildError, expect
from hussar.ir.data import Unit
from hussar.link.memory import LoadedCode
from hussar.link.symbols import LinkError, process_symbol
from hussar.targets import host_target


class Loaded:
    """A loaded module. Its memory lasts until it and each ctypes function that it has given are dropped."""

    def __init__(self, unit: Unit, symbols: Mapping[str, object], owner: object) -> None:
        self._owner, self._symbols = owner, dict(symbols)
        known = {name: _address(name, given) for name, given in symbols.items()}
        code = compiled(unit, host_target(), for_file=False)
        self._buffers = {name: ctypes.create_string_buffer(data.size + ALIGNMENT) for name, data in code.data.items()}
        padding = {name: -ctypes.addressof(buffer) % ALIGNMENT for name, buffer in self._buffers.items()}
        known |= {name: ctypes.addressof(buffer) + padding[name] for name, buffer in self._buffers.items()}

        def resolve(name: str) -> int:
            try:
                return known[name] if name in known else process_symbol(name)
            except LinkError as error:
                raise BuildError(str(error)) from None

        self._code = LoadedCode(code, resolve)
        known |= self._code.addresses
        for name, data in code.data.items():
            ctypes.memmove(known[name], data.content, len(data.content))
            for offset, symbol, _ in data.addresses:
                struct.pack_into("=Q", self._buffers[name], padding[name] + offset, resolve(symbol))
        self._exported = {name: known[name] for table in unit for name in table if table[name].exported}

    def address(self, name: str) -> int:
        """Return the address of an exported function or data."""
        if expect(name, str, "the name") not in self._exported:
            raise BuildError(f"the module exports nothing named {name!r}")
        return self._exported[name]

    def function(self, function: Function) -> Any:
        """Return an exported function as a ctypes function."""
        if expect(function, Function, "the function")._owner is not self._owner:
            raise BuildError(f"{function!r} belongs to another module")
        params, result = function.signature.params, function.signature.result
        prototype = ctypes.CFUNCTYPE(result.ctype if result else None, *[type.ctype for type in params])
        made: Any = prototype(self.address(function.name))
        made._loaded = self
        return made


def _address(name: str, given: Any) -> int:
    if isinstance(given, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return ctypes.cast(given, ctypes.c_void_p).value or 0
    if type(given) is not int or not 0 <= given < 1 << 64:
        raise BuildError(f"the symbol {name!r} must be an address or a ctypes function, not {given!r}")
    return given
