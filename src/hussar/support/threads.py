"""Makes the state that `hussar.library.threads.pool` works on, and makes it anew in the child of a fork."""

from __future__ import annotations

import ctypes
import operator
import os
import threading
import time
from functools import cache

from hussar.support import pool_state as words

_new_lock = ctypes.PYFUNCTYPE(ctypes.c_int64)(("PyThread_allocate_lock", ctypes.pythonapi))
_acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int64, ctypes.c_int)(("PyThread_acquire_lock", ctypes.pythonapi))
_release = ctypes.PYFUNCTYPE(None, ctypes.c_int64)(("PyThread_release_lock", ctypes.pythonapi))
_allocate = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_size_t, ctypes.c_size_t)(("PyMem_RawCalloc", ctypes.pythonapi))
_chosen: list[int] = []  # the number of threads, if it was set


def _word(offset: int) -> ctypes.c_int64:
    return ctypes.c_int64.from_address(state_address() + offset)


@cache
def state_address() -> int:
    """Return the address of the pool's state. It is never freed, as a thread may be using it when Python ends."""
    address = int(_allocate(1, words.STATE_BYTES))
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_no_operation))
    _reset(address)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_end_tick, after_in_child=lambda: _reset(address))
    return address


def _no_operation() -> None:
    """Do nothing. On entry, the interpreter does the work that signals and other threads have left for it."""


def _reset(address: int) -> None:
    seated = ctypes.c_int64.from_address(address + words.SEATED).value
    ctypes.memset(address, 0, words.SEATS + words.SEAT_BYTES * seated)
    start = {
        words.FLAG: 1,
        words.MAIN: threading.main_thread().ident or 0,
        words.UNSIGNED_LONG_MAX: ctypes.c_ulong(-1).value,  # of 32 bits on Windows
        words.NO_OPERATION: id(_no_operation),
        words.LIMIT: get_num_threads(),
    }
    for offset in (words.MUTEX, words.LEADER, words.TICK):
        start[offset] = _new_lock()
    _acquire(start[words.TICK], 1)
    for offset, value in start.items():
        ctypes.c_int64.from_address(address + offset).value = value


def _end_tick() -> None:
    """Stop the clock's thread, because Python warns of a fork while a second thread exists."""
    if not _word(words.FLAG).value:
        _release(_word(words.TICK).value)
        time.sleep(0.002)
        _acquire(_word(words.TICK).value, 0)


def forget_timings() -> None:
    """Forget how long tasks took, as new code may now lie where they did."""
    ctypes.memset(state_address() + words.TIMINGS, 0, words.TIMED_JOBS * words.TIMING_BYTES)


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def get_num_threads() -> int:
    return _chosen[-1] if _chosen else min(usable_cpus(), words.MOST_THREADS)


def set_num_threads(count: int) -> None:
    if not 1 <= operator.index(count) <= words.MOST_THREADS:
        raise ValueError(f"the number of threads must be between 1 and {words.MOST_THREADS}, not {count}")
    count = operator.index(count)
    _chosen[:] = [count]
    _word(words.LIMIT).value = count
