"""Numba's thread counts. They are kept and checked, but every loop runs on the thread that calls it."""

from __future__ import annotations

from _thread import _local
from operator import index

from hussar.numba import config

__all__ = ["get_num_threads", "get_thread_id", "set_num_threads", "threading_layer"]

_chosen = _local()


def get_num_threads() -> int:
    return getattr(_chosen, "count", config.NUMBA_NUM_THREADS)


def set_num_threads(n: int) -> None:
    if not 1 <= index(n) <= config.NUMBA_NUM_THREADS:
        raise ValueError(f"The number of threads must be between 1 and {config.NUMBA_NUM_THREADS}")
    _chosen.count = index(n)


def get_thread_id() -> int:
    return 0


def threading_layer() -> str:
    """The name of the layer that Numba always has."""
    return "workqueue"
