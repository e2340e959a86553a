"""Numba's thread counts. There is one for the whole process."""

from __future__ import annotations

from operator import index

import hussar
from hussar.numba import config

__all__ = ["get_num_threads", "get_thread_id", "set_num_threads", "threading_layer"]


def get_num_threads() -> int:
    return hussar.get_num_threads()


def set_num_threads(n: int) -> None:
    if not 1 <= index(n) <= config.NUMBA_NUM_THREADS:
        raise ValueError(f"The number of threads must be between 1 and {config.NUMBA_NUM_THREADS}")
    hussar.set_num_threads(n)


def get_thread_id() -> int:
    """Return 0. In compiled code, return the thread's number in the parallel loop that is running."""
    return 0


def threading_layer() -> str:
    """Return the name of the layer that Numba always has."""
    return "workqueue"


if config.NUMBA_NUM_THREADS != config.NUMBA_DEFAULT_NUM_THREADS:
    hussar.set_num_threads(config.NUMBA_NUM_THREADS)
