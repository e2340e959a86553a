"""Windows 10 and later, with the Universal C Runtime."""

from __future__ import annotations

import ctypes
import sys
import sysconfig
from collections.abc import Callable
from ctypes import byref, c_size_t, c_uint32, c_void_p

from hussar.systems import Pages, System

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.VirtualAlloc.restype = _KERNEL.GetCurrentProcess.restype = c_void_p
_LIBRARIES = (ctypes.pythonapi, ctypes.CDLL("ucrtbase"), _KERNEL)
_EXPORTED_AS = {"hypotf": "_hypotf", "ldexpf": "scalbnf"}  # math.h has the first names as inline functions
_COMMIT_AND_RESERVE = 0x3000
_READ_WRITE, _EXECUTE_READ = 0x04, 0x20


class _Allocation(c_void_p):
    def __del__(self, free: Callable[..., int] = _KERNEL.VirtualFree, nothing: c_size_t = c_size_t()) -> None:  # noqa: B008
        free(self, nothing, 0x8000)  # MEM_RELEASE. The module's names may be gone by now.


def _map_code(count: int, image_at: Callable[[int], bytes], flush: bytes) -> Pages:
    size = c_size_t(count or 1)
    pages = _Allocation(start := _KERNEL.VirtualAlloc(None, size, _COMMIT_AND_RESERVE, _READ_WRITE))
    if not start:
        raise MemoryError(f"no room for compiled code: {ctypes.FormatError(ctypes.get_last_error())}")
    ctypes.pythonapi.PyObject_GC_UnTrack(ctypes.py_object(pages))
    ctypes.memmove(start, image_at(start), count)
    if not _KERNEL.VirtualProtect(pages, size, _EXECUTE_READ, byref(c_uint32())):
        number = ctypes.get_last_error()
        raise ctypes.WinError(
            number, f"the system refuses to make compiled code executable: {ctypes.FormatError(number)}"
        )
    _KERNEL.FlushInstructionCache(c_void_p(_KERNEL.GetCurrentProcess()), pages, size)
    return Pages(start, pages)


def _symbol(name: str) -> int | None:
    for library in _LIBRARIES:
        try:
            return ctypes.addressof(ctypes.c_char.in_dll(library, _EXPORTED_AS.get(name, name)))
        except ValueError:
            continue
    return None


def _stack() -> range:
    lowest, highest = c_size_t(), c_size_t()
    _KERNEL.GetCurrentThreadStackLimits(byref(lowest), byref(highest))
    return range(lowest.value, highest.value)


def _machine() -> str:
    """Name the CPU that this Python was built for. Under emulation `platform.machine` names the real one."""
    return sysconfig.get_platform().removeprefix("win-")


SYSTEM = System("windows", _machine, _map_code, _symbol, _stack)
