"""Keeps native code from starting the cycle collector far more often, in time, than CPython's own code would.

CPython collects after every few hundred new objects. Native code makes those so quickly that it would spend most of its
time on that. So a poll that finds collections to be that frequent puts the next one off, by lowering the count of new
objects. The credit is taken back when objects come more slowly, and when the call ends. No setting changes.
"""

from __future__ import annotations

import gc
from ctypes import PYFUNCTYPE, c_int, c_int64, c_void_p, pythonapi
from time import perf_counter

_CREDIT = 50_000  # objects
_SOON, _LONGEST = 0.002, 0.02  # seconds between two polls, and for which a collection may be put off
_SHORTEST_PERIOD, _LONGEST_PERIOD = 16, 1 << 15
_SEARCHED, _GENERATION = 2048, 6  # ints: of the interpreter's state, and of each generation in it


def _find_count() -> c_int:
    """Find the count beside the youngest generation's threshold, or else give one that nothing reads."""
    state = PYFUNCTYPE(c_void_p)(("PyInterpreterState_Get", pythonapi))()
    ints, thresholds = (c_int * _SEARCHED).from_address(state), gc.get_threshold()
    for place in range(0, _SEARCHED - 3 * _GENERATION, 2) if all(thresholds) else ():
        if tuple(ints[place : place + 3 * _GENERATION : _GENERATION]) == thresholds:
            if ints[place + _GENERATION + 1] == gc.get_count()[1]:
                return c_int.from_address(state + 4 * (place + 1))
    return c_int()


COUNT = _find_count()


class Pacer:
    """Native code calls this at each poll, which also lets CPython handle signals and switch threads.

    It sets the `countdown` of iterations to the next poll, so that polls come about a thousand times a second.
    """

    def __init__(self, countdown: c_int64) -> None:
        self._countdown, self._period = countdown, _SHORTEST_PERIOD
        self._counts, self._polled, self._granted = gc.get_count()[1:], 0.0, 0.0

    def __call__(self) -> None:
        now, counts = perf_counter(), gc.get_count()[1:]
        if counts != self._counts and now - self._polled < 2 * _SOON:
            COUNT.value, self._granted = -_CREDIT, now
        elif COUNT.value < 0 and now - self._granted > _LONGEST:
            COUNT.value = 0
        period = self._period * min(_SOON / 2 / (now - self._polled or _SOON), 4)
        self._countdown.value = self._period = int(min(max(period, _SHORTEST_PERIOD), _LONGEST_PERIOD))
        self._counts, self._polled = counts, now
