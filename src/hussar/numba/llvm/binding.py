"""What an intrinsic may ask of `llvmlite.binding`. No feature of the CPU is named, so libraries write portable code."""

from __future__ import annotations

import ctypes

from hussar.systems import host_system

SYMBOLS: dict[str, int] = {}  # that `add_symbol` was given


class FeatureMap(dict[str, bool]):
    def flatten(self, sort: bool = True) -> str:
        return ""


def add_symbol(name: str, address: int) -> None:
    SYMBOLS[name] = address


def address_of_symbol(name: str) -> int | None:
    return SYMBOLS.get(name) or host_system().symbol(name) or None


def load_library_permanently(filename: str) -> None:
    try:
        ctypes.CDLL(filename, ctypes.RTLD_GLOBAL)
    except OSError as error:
        raise RuntimeError(str(error)) from None


def get_host_cpu_name() -> str:
    return "generic"


get_host_cpu_features = FeatureMap
