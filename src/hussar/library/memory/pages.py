"""Pages straight from the system, for the quarantine. Sizes are whole pages.

`guarded(size)` gives the address of zeroed pages that are followed by one that faults, or 0. After
`retire(start, size)` they fault too, and take no memory, and their addresses are never used again.
"""

from __future__ import annotations

import mmap

from hussar.library.primitives import Word, call_c
from hussar.systems import host_system

PAGE = mmap.PAGESIZE

_PROT_READ_WRITE, _MAP_FIXED = 3, 0x10
_MAP_PRIVATE_ANONYMOUS = 2 | getattr(mmap, "MAP_ANONYMOUS", 0)
_MEM_COMMIT, _MEM_RESERVE, _MEM_DECOMMIT, _PAGE_READWRITE = 0x1000, 0x2000, 0x4000, 4
_GRANULE = 1 << 16  # Windows reserves addresses in these


def _mapped(size: Word) -> Word:
    """Map pages with a guard page after them.

    The guard is mapped as retired pages are, so that Linux merges them: a process may have only 65,530 mappings.
    """
    start = call_c("mmap", 0, size + PAGE, 0, _MAP_PRIVATE_ANONYMOUS, -1, 0)
    return 0 if start == -1 or call_c("mprotect", start, size, _PROT_READ_WRITE) & 1 else start


def _map_over(start: Word, size: Word) -> None:
    call_c("mmap", start, size, 0, _MAP_PRIVATE_ANONYMOUS | _MAP_FIXED, -1, 0)


def _committed(size: Word) -> Word:
    start = call_c("VirtualAlloc", 0, (size + _GRANULE) & -_GRANULE, _MEM_RESERVE, _PAGE_READWRITE)
    return call_c("VirtualAlloc", start, size, _MEM_COMMIT, _PAGE_READWRITE) if start else start


def _decommit(start: Word, size: Word) -> None:
    call_c("VirtualFree", start, size, _MEM_DECOMMIT)


guarded, retire = (_committed, _decommit) if host_system().name == "windows" else (_mapped, _map_over)
