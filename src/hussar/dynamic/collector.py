"""Starts the cycle collector for native code, and keeps it from taking most of that code's time.

CPython collects after every few hundred new containers. Native code only counts those that it makes, and a poll lets
CPython collect if that is due. A poll that finds collections to be frequent puts the next one off, by lowering the
count. It waits longer each time that a collection finds little garbage, up to a bound. The credit is taken back when
the call ends. No setting changes.
"""

from __future__ import annotations

import gc
from ctypes import c_int, c_int64
from time import perf_counter

from hussar.dynamic import layout

_CREDIT = 50_000  # objects, which is all that code without polls can be given
_SOON, _WAIT, _LONGEST_WAIT = 0.004, 0.02, 0.3  # seconds between two polls, and for which a collection is put off
_MOST_PATIENCE = 32  # times those objects, and that wait
_LITTLE_GARBAGE = 1 / 8
_PERIOD, _SHORTEST_PERIOD, _LONGEST_PERIOD = 0.001, 16, 1 << 15  # in seconds, and in iterations

YOUNG = layout.youngest_generation()
COUNT, _THRESHOLD = (c_int.from_address(YOUNG + at) for at in (layout.YOUNG_COUNT, layout.YOUNG_THRESHOLD))


def _collected() -> int:
    return sum(generation["collected"] for generation in gc.get_stats())


def _generation_counts() -> tuple[int, int]:
    """Let CPython collect if that is due, as it does on making a container, and tell whether it has by the counts."""
    set[int]()
    return gc.get_count()[1:]


class Pacer:
    """Native code calls this at each poll, which also lets CPython handle signals and switch threads.

    It sets the `countdown` of iterations to the next poll, so that polls come about a thousand times a second.
    """

    def __init__(self, countdown: c_int64) -> None:
        self._countdown, self._period = countdown, _SHORTEST_PERIOD
        self._counts, self._polled = gc.get_count()[1:], 0.0
        self._patience, self._made, self._due = 1, 0, 0.0

    def __call__(self) -> None:
        now = perf_counter()
        if COUNT.value < 0:
            self._made += _CREDIT + COUNT.value
            COUNT.value = -_CREDIT
            if now > self._due or self._made > _CREDIT * self._patience:
                self._collect()
        elif (counts := _generation_counts()) != self._counts:
            self._counts = counts
            if now - self._polled < _SOON:
                self._put_off()
        period = self._period * min(_PERIOD / (now - self._polled or _PERIOD), 4)
        self._countdown.value = self._period = int(min(max(period, _SHORTEST_PERIOD), _LONGEST_PERIOD))
        self._polled = perf_counter()

    def _put_off(self) -> None:
        COUNT.value, self._made = -_CREDIT, 0
        self._due = perf_counter() + min(_WAIT * self._patience, _LONGEST_WAIT)

    def _collect(self) -> None:
        before, COUNT.value = _collected(), _THRESHOLD.value + 1
        self._counts = _generation_counts()
        is_wasted = _collected() - before < self._made * _LITTLE_GARBAGE
        self._patience = min(4 * self._patience, _MOST_PATIENCE) if is_wasted else 1
        if self._made > _CREDIT:
            self._put_off()
