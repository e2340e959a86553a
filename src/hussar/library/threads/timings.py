"""Decides whether a job is worth threads, by how long its task took before at about that size.

A new job, and one with a millisecond of work, is shared. For a shorter one the two ways compete. Each has a trial of a
few runs, and the quicker stays for 50 times as long as the trial took, before the other has its next. So the choice
follows the machine and its load, and trials cost little. The table has no lock: a wrong word only costs time.
"""

from __future__ import annotations

from hussar.library.primitives import Word, peek, poke, symbol
from hussar.support import pool_state as at

# In nanoseconds:
LONG = 1_000_000  # work that is always shared
_WORTH_A_THREAD = 2_500  # of work
_TRIAL = 200_000  # at least, which gives a sleeping thread time to wake
_RUNS = 3  # in a phase, at least


def timing_of(task: Word, size: Word) -> Word:
    """Return the address of a job's record, which may take the place of another's."""
    key = task + int(size).bit_length()
    timing = symbol("hussar_threads") + at.TIMINGS + at.TIMING_BYTES * (key % at.TIMED_JOBS)
    if peek(timing + at.KEY) != key:
        for offset in range(0, at.TIMING_BYTES, 8):
            poke(timing + offset, 0)
        poke(timing + at.KEY, key)
        poke(timing + at.COST, LONG)
    return timing


def threads_for(timing: Word) -> Word:
    cost = peek(timing + at.COST)
    return at.MOST_THREADS if cost >= LONG else 1 if peek(timing + at.ALONE) else cost // _WORTH_A_THREAD + 2


def note_run(timing: Word, start: Word, end: Word, cost: Word) -> None:
    """Record a run, and perhaps end its phase. `cost` is the time of all its threads together."""
    alone, runs = peek(timing + at.ALONE), peek(timing + at.RUNS) + 1
    poke(timing + at.COST, cost)
    if cost >= LONG:
        alone, runs = 0, 0
        poke(timing + at.TRIAL_START, 0)
        poke(timing + at.UNTIL, end)
    best = timing + at.BEST + 8 * alone
    poke(best, end - start if runs <= 1 else min(peek(best), end - start))
    if runs >= _RUNS and end >= peek(timing + at.UNTIL):
        runs, began = 0, peek(timing + at.TRIAL_START)
        if began or (alone and cost < _WORTH_A_THREAD):
            alone = int(not began or peek(timing + at.BEST + 8) <= peek(timing + at.BEST))
            poke(timing + at.UNTIL, end + 50 * min(end - began, 4 * LONG))
            poke(timing + at.TRIAL_START, 0)
        else:
            alone = 1 - alone
            poke(timing + at.UNTIL, end + _TRIAL)
            poke(timing + at.TRIAL_START, end)
    poke(timing + at.ALONE, alone)
    poke(timing + at.RUNS, runs)
