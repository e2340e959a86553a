"""The thread pool, and the clock that makes long computations look up from their work.

The pool runs one job at a time: a task, which takes its context and a range of units. A job that finds the pool busy
is run by its caller alone. So is one that has been quicker that way, unless its first units prove slow.

Each thread has a seat, with a lock and a range of its own. The caller takes the first and the whole range. A thread
invites the seat in the middle of its party to the upper half of its range, and again with the half that it keeps. So
the job spreads as a binomial tree, and a seat gets the same units each time. A thread then claims shrinking shares of
its range, and steals half of another's when that is empty. At last it joins those that it invited, and takes back the
invitation of any that has not come. No lock or counter is common to all. A worker spins a while before it sleeps.

A thread that lives for one tick sets FLAG. Whoever sees that at a poll clears it, starts the next tick, and does
what the interpreter does between instructions. So nothing wakes while no compiled code is running.

All numbers are np.int64. A CPU may reorder accesses that no lock orders, so a word that is read without its lock is
only a hint. The job's words are written before the first invitation. No thread holds two seats' locks at once.
"""

from __future__ import annotations

import numpy as np

from hussar.library.primitives import Word, call_at, call_c, peek, poke, scratch_word, symbol
from hussar.library.threads.timings import LONG, note_run, threads_for, timing_of
from hussar.support import pool_state as at

TICK_MICROSECONDS = 25_000
_GRACE = 5000  # looks at FLAG, for the main thread to see it too
_SPIN = 100_000  # nanoseconds, for which a thread waits awake


def _state() -> Word:
    return symbol("hussar_threads")


def _seat(number: Word) -> Word:
    return _state() + at.SEATS + at.SEAT_BYTES * number


def _acquire(lock: Word) -> None:
    call_c("PyThread_acquire_lock", peek(lock), 1)


def _release(lock: Word) -> None:
    call_c("PyThread_release_lock", peek(lock))


def _try(lock: Word, microseconds: Word) -> Word:
    return call_c("PyThread_acquire_lock_timed", peek(lock), microseconds, 0) & 1


def _lock(seat: Word) -> None:
    """Take a seat's lock. It is held so briefly that to try again is quicker than to sleep."""
    for _ in range(100):
        if _try(seat + at.LOCK, 0):
            return
    _acquire(seat + at.LOCK)


def _now() -> Word:
    room = scratch_word()
    poke(room, 0)
    returned = call_c("PyTime_PerfCounterRaw", room)
    return peek(room) or returned


def _spin_while(word: Word, value: Word) -> None:
    start = _now()
    while peek(word) == value and _now() - start < _SPIN:
        pass


def _thread_id() -> Word:
    return call_c("PyThread_get_thread_ident") & peek(_state() + at.UNSIGNED_LONG_MAX)


def _start_thread(routine: Word, argument: Word) -> Word:
    """Return whether it has started."""
    failure = peek(_state() + at.UNSIGNED_LONG_MAX)
    return call_c("PyThread_start_new_thread", routine, argument) & failure != failure


def _has_gil() -> Word:
    """Return whether this thread has the GIL.

    PyGILState_Check would say yes to every thread once a subinterpreter has existed, or Python has ended.
    """
    current = call_c("PyThreadState_GetUnchecked")  # before 3.12, that of whichever thread has the GIL
    return current != 0 and current == call_c("PyGILState_GetThisThreadState")


def _leave_gil() -> Word:
    return call_c("PyEval_SaveThread") if _has_gil() else 0


def _take_gil(saved: Word) -> None:
    if saved:
        call_c("PyEval_RestoreThread", saved)


def tick(unused: Word) -> Word:
    _try(_state() + at.TICK, TICK_MICROSECONDS)
    poke(_state() + at.FLAG, 1)
    return 0


def member(unused: Word) -> Word:
    """Return this thread's number in the job, or -1. It needs no lock, as only this thread writes its own id."""
    own = _thread_id()
    for number in range(peek(_state() + at.TEAM)):
        if peek(_seat(number) + at.THREAD_ID) == own:
            return number
    return -1


def _stack_floor() -> Word:
    return call_c("PyThread_tss_get", symbol("hussar_stack_floor_key"))


def stack_levels(top: Word, level_bytes: Word) -> Word:
    """Return how many recursive calls may nest below that address on this thread's stack, or 0 if that is not known."""
    if not _stack_floor():
        held = call_c("PyGILState_Ensure")
        call_c("Py_DecRef", call_c("PyObject_CallNoArgs", symbol("hussar_measure_thread")))
        call_c("PyErr_Clear")
        call_c("PyGILState_Release", held)
    floor = _stack_floor()
    return (top - floor) // level_bytes - 1 if floor else 0


def _serve_interpreter() -> Word:
    """Run signals' handlers, let other threads and the collector have their turn, and return 1 if that raises.

    Only running bytecode does all of it. Without a GIL, to detach and attach again is too brief for a collection to
    start. Signals come first, so that their tracebacks have no frame of the function that is called.
    """
    held = call_c("PyGILState_Ensure")
    failed = call_c("PyErr_CheckSignals") & 1
    if not call_c("PyErr_Occurred"):
        thread = call_c("PyThreadState_Get")
        call_c("PyThreadState_EnterTracing", thread)  # which hides the call from debuggers and profilers
        result = call_c("PyObject_CallNoArgs", peek(_state() + at.NO_OPERATION))
        call_c("PyThreadState_LeaveTracing", thread)
        call_c("Py_DecRef", result)
        failed = np.int64(result == 0)
    call_c("PyGILState_Release", held)
    return failed


def poll() -> Word:
    """Serve a poll. Return 1 with an exception set, or 0."""
    state = _state()
    _acquire(state + at.MUTEX)
    cancelled, main_works = peek(state + at.FAILED) != 0 and member(0) >= 0, peek(state + at.MAIN_WORKS)
    _release(state + at.MUTEX)
    if cancelled:  # FLAG stays, for the job's other threads
        held = call_c("PyGILState_Ensure")
        call_c("PyErr_SetNone", peek(symbol("PyExc_GeneratorExit")))
        call_c("PyGILState_Release", held)
        return 1
    is_main = _thread_id() == peek(state + at.MAIN)
    for _ in range(_GRACE if main_works and not is_main else 0):
        if _thread_id() and not peek(state + at.FLAG):
            break
    _acquire(state + at.MUTEX)
    if peek(state + at.FLAG):
        poke(state + at.FLAG, 0)
        if not _start_thread(symbol("hussar.pool.tick"), 0):
            poke(state + at.FLAG, 1)
    _release(state + at.MUTEX)
    return _serve_interpreter() if is_main or _has_gil() else 0


def _note_failure() -> None:
    """Take this thread's exception. The first is the job's."""
    state, held = _state(), call_c("PyGILState_Ensure")
    _acquire(state + at.MUTEX)
    first = peek(state + at.FAILED) == 0
    poke(state + at.FAILED, 1)
    _release(state + at.MUTEX)
    if first:
        call_c("PyErr_Fetch", state + at.TYPE, state + at.VALUE, state + at.TRACEBACK)
    else:
        call_c("PyErr_Clear")
    call_c("PyGILState_Release", held)


def _invite(number: Word, start: Word, stop: Word, party: Word) -> None:
    seat = _seat(number)
    _lock(seat)
    poke(seat + at.NEXT, start)
    poke(seat + at.STOP, stop)
    poke(seat + at.PARTY, party)
    poke(seat + at.STATUS, at.INVITED)
    asleep = peek(seat + at.ASLEEP)
    poke(seat + at.ASLEEP, 0)
    _release(seat + at.LOCK)
    if asleep:
        _release(seat + at.GATE)
    elif not peek(seat + at.STARTED):
        poke(seat + at.STARTED, int(_start_thread(peek(_state() + at.SERVE), number)))


def _take_last(seat: Word, parts: Word, of: Word) -> tuple[Word, Word]:
    """Take so many parts of a seat's range from its end, rounded up."""
    _lock(seat)
    stop = peek(seat + at.STOP)
    left = stop - peek(seat + at.NEXT)
    start = stop - left // of * parts - (left % of * parts + of - 1) // of
    poke(seat + at.STOP, start)
    _release(seat + at.LOCK)
    return start, stop


def _drain(seat: Word, start: Word, stop: Word) -> Word:
    """Work until the seat's range is empty, and return how long that took. It is empty if further units are given."""
    state, began = _state(), _now()
    _lock(seat)
    if start < stop:
        poke(seat + at.NEXT, start)
        poke(seat + at.STOP, stop)
    while (left := peek(seat + at.STOP) - peek(seat + at.NEXT)) > 0:
        first = peek(seat + at.NEXT)
        last = first + (left if (failed := peek(state + at.FAILED)) else left // 4 + 1)
        poke(seat + at.NEXT, last)
        _release(seat + at.LOCK)
        if not failed and not call_at(peek(state + at.TASK), peek(state + at.CONTEXT), first, last):
            _note_failure()
        _lock(seat)
    _release(seat + at.LOCK)
    return _now() - began


def _join(seat: Word, guest: Word) -> Word:
    """See that the party of an invited seat has finished, and return how long it worked."""
    _spin_while(guest + at.STATUS, at.WORKING)
    _lock(guest)
    status, start, stop = peek(guest + at.STATUS), peek(guest + at.NEXT), peek(guest + at.STOP)
    if status == at.INVITED:
        poke(guest + at.STATUS, at.IDLE)
        poke(guest + at.STOP, start)
    poke(guest + at.AWAITED, int(status == at.WORKING))
    _release(guest + at.LOCK)
    if status == at.INVITED:
        return _drain(seat, start, stop)
    while status == at.WORKING and not _try(guest + at.DONE, TICK_MICROSECONDS):
        if _thread_id() == peek(_state() + at.MAIN):
            poke(_state() + at.MAIN_WORKS, 0)
            if _serve_interpreter():
                _note_failure()
    return peek(guest + at.SPENT)


def _work(number: Word, party: Word) -> Word:
    """Do a seat's part of the job, and return how long its party worked."""
    seat, team, left = _seat(number), peek(_state() + at.TEAM), party
    while left > 1:
        start, stop = _take_last(seat, left >> 1, left)
        _invite(number + left - (left >> 1), start, stop, left >> 1)
        left -= left >> 1
    spent, other, misses = _drain(seat, np.int64(0), np.int64(0)), number, 0
    while misses < team:
        other, misses = (other + 1) % team, misses + 1
        if peek(_seat(other) + at.NEXT) < peek(_seat(other) + at.STOP):
            start, stop = _take_last(_seat(other), np.int64(1), np.int64(2))
            spent, misses = spent + _drain(seat, start, stop), 0
    while party > 1:
        party -= party >> 1
        spent += _join(seat, _seat(number + party))
    return spent


def serve(number: Word) -> Word:
    """Run a worker thread. It has a thread state for good, in which its exceptions wait."""
    if not call_c("Py_IsInitialized") & 1:
        return 0
    seat = _seat(number)
    poke(seat + at.THREAD_ID, _thread_id())
    call_c("PyGILState_Ensure")
    call_c("PyEval_SaveThread")
    while seat:
        _spin_while(seat + at.STATUS, at.IDLE)
        _lock(seat)
        if peek(seat + at.STATUS) == at.IDLE:
            poke(seat + at.ASLEEP, 1)
            _release(seat + at.LOCK)
            _acquire(seat + at.GATE)
            continue
        poke(seat + at.STATUS, at.WORKING)
        _release(seat + at.LOCK)
        spent = _work(number, peek(seat + at.PARTY))
        _lock(seat)
        poke(seat + at.SPENT, spent)
        poke(seat + at.STATUS, at.IDLE)
        if peek(seat + at.AWAITED):
            poke(seat + at.AWAITED, 0)
            _release(seat + at.DONE)
        _release(seat + at.LOCK)
    return 0


def _make_seats(team: Word) -> Word:
    """Give that many seats their locks, and return how many of them have."""
    while (number := peek(_state() + at.SEATED)) < team:
        for offset in range(at.LOCK, at.DONE + 8, 8):
            poke(_seat(number) + offset, call_c("PyThread_allocate_lock"))
            if not peek(_seat(number) + offset):
                return number
            if offset != at.LOCK:
                _acquire(_seat(number) + offset)
        poke(_state() + at.SEATED, number + 1)
    return team


def _lead(task: Word, context: Word, start: Word, stop: Word, team: Word) -> Word:
    """Run a job from the first seat. Return how long its threads worked, or -1 with an exception set."""
    state, seat = _state(), _seat(0)
    poke(state + at.SERVE, symbol("hussar.pool.serve"))  # which cannot name itself
    poke(state + at.BUSY, 1)
    poke(state + at.TASK, task)
    poke(state + at.CONTEXT, context)
    poke(state + at.TEAM, team)
    poke(state + at.MAIN_WORKS, int(_thread_id() == peek(state + at.MAIN)))
    poke(seat + at.THREAD_ID, _thread_id())
    poke(seat + at.NEXT, start)
    poke(seat + at.STOP, stop)
    spent = _work(np.int64(0), team)
    poke(seat + at.THREAD_ID, 0)
    poke(state + at.MAIN_WORKS, 0)
    poke(state + at.BUSY, 0)
    if not peek(state + at.FAILED):
        return spent
    _acquire(state + at.MUTEX)
    poke(state + at.FAILED, 0)
    _release(state + at.MUTEX)
    held = call_c("PyGILState_Ensure")
    call_c("PyErr_Restore", peek(state + at.TYPE), peek(state + at.VALUE), peek(state + at.TRACEBACK))
    call_c("PyGILState_Release", held)
    return np.int64(-1)


def _share(task: Word, context: Word, start: Word, stop: Word, team: Word) -> Word:
    """Run units on up to so many threads. Return how long they worked, or -1 with an exception set."""
    state, saved, spent = _state(), _leave_gil(), np.int64(LONG)
    if leads := _try(state + at.LEADER, 0):
        if team := _make_seats(team):
            spent = _lead(task, context, start, stop, team)
        _release(state + at.LEADER)
    if not (leads and team) and not call_at(task, context, start, stop):
        spent = np.int64(-1)
    _take_gil(saved)
    return spent


def run(task: Word, context: Word, units: Word, size: Word) -> Word:
    """Run a task over its units, as a `parallel_for` does. Like the task, return 1, or 0 with an exception set."""
    state = _state()
    team = min(units, peek(state + at.LIMIT))
    if not size or team < 2 or (peek(state + at.BUSY) and not _has_gil()):
        return call_at(task, context, 0, units)
    timing, began, start = timing_of(task, size), _now(), np.int64(0)
    worth = threads_for(timing)
    if worth == 1:
        start = (units >> 4) + 1
        if not call_at(task, context, 0, start):
            return 0
        if (_now() - began) * (units // start) < LONG:
            succeeded = call_at(task, context, start, units)
            ended = _now()
            note_run(timing, began, ended, ended - began)
            return succeeded
    spent = _share(task, context, start, units, team if worth == 1 else min(team, worth))
    note_run(timing, began, _now(), LONG if worth == 1 else spent)
    return np.int64(spent >= 0)
