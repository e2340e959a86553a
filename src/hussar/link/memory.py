"""Loads code into this process. Once it is there, no thread can write to it."""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Callable

from hussar.codegen.code import Code
from hussar.link.symbols import process_symbol
from hussar.systems import host_system


class LoadedCode:
    """Executable pages, with the address of each function in `addresses`. Whoever runs them must hold this."""

    __slots__ = ("_pages", "addresses")

    def __init__(self, code: Code, resolve: Callable[[str], int] = process_symbol) -> None:
        image = bytearray(code.image)
        for offset, symbol in code.relocations:
            struct.pack_into("=Q", image, offset, resolve(symbol))
        start, self._pages = host_system().executable(bytes(image), code.flush)
        self.addresses = {name: start + offset for name, offset in code.functions.items()}
        if sys.platform == "linux" and os.environ.get("HUSSAR_PERF_MAP") == "1":
            from hussar.link.perf_map import name_for_perf

            name_for_perf(code, start, self._pages)
