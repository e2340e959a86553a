"""The thread pool, and the clock that makes long computations look up from their work.

The pool runs one job at a time: a task, which takes its context and a range of units. The caller works too. Each
thread claims a share of what is left, so shares shrink and uneven work evens out, and wakes one more while there is
any. Idle threads wait on locks. A job that finds the pool busy is run by its caller alone.

A thread that lives for one tick sets FLAG. Whoever sees that at a poll clears it, starts the next tick, and does
what the interpreter does between instructions. So nothing wakes while no compiled code is running.

All numbers are np.int64. A word that changes is read and written under the mutex, since a CPU may reorder other
accesses. FLAG and LIMIT are exempt, as a stale value only delays a poll or changes the number of threads. So are the
words of the first exception, which one thread has at a time, and see `member`.
"""

from __future__ import annotations

import numpy as np

from hussar.library.primitives import Word, call_at, call_c, peek, poke, symbol
from hussar.support.pool_state import (
    ACTIVE,
    BUSY,
    CONTEXT,
    DONE,
    FAILED,
    FLAG,
    GATES,
    IDLE,
    JOINED,
    LIMIT,
    MAIN,
    MAIN_WORKS,
    MEMBERS,
    MUTEX,
    NEXT,
    NO_OPERATION,
    OPEN,
    SERVE,
    STARTED,
    TASK,
    TICK,
    TRACEBACK,
    TYPE,
    UNITS,
    UNSIGNED_LONG_MAX,
    VALUE,
    WAITING,
)

TICK_MICROSECONDS = 25_000
_GRACE = 5000  # looks at FLAG, for the main thread to see it too


def _state() -> Word:
    return symbol("hussar_threads")


def _lock() -> None:
    call_c("PyThread_acquire_lock", peek(_state() + MUTEX), 1)


def _unlock() -> None:
    call_c("PyThread_release_lock", peek(_state() + MUTEX))


def _thread_id() -> Word:
    return call_c("PyThread_get_thread_ident") & peek(_state() + UNSIGNED_LONG_MAX)


def _start_thread(routine: Word) -> Word:
    """Return whether it has started."""
    failure = peek(_state() + UNSIGNED_LONG_MAX)
    return call_c("PyThread_start_new_thread", routine, 0) & failure != failure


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
    call_c("PyThread_acquire_lock_timed", peek(_state() + TICK), TICK_MICROSECONDS, 0)
    poke(_state() + FLAG, 1)
    return 0


def member(unused: Word) -> Word:
    """Return this thread's number in the job, or -1.

    It needs no mutex: a thread writes its own id when it joins, and all ids are erased when the job ends.
    """
    state, own = _state(), _thread_id()
    for number in range(peek(state + JOINED)):
        if peek(state + MEMBERS + 8 * number) == own:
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
        result = call_c("PyObject_CallNoArgs", peek(_state() + NO_OPERATION))
        call_c("PyThreadState_LeaveTracing", thread)
        call_c("Py_DecRef", result)
        failed = np.int64(result == 0)
    call_c("PyGILState_Release", held)
    return failed


def poll() -> Word:
    """Serve a poll. Return 1 with an exception set, or 0."""
    state = _state()
    _lock()
    cancelled, main_works = peek(state + FAILED) != 0 and member(0) >= 0, peek(state + MAIN_WORKS)
    _unlock()
    if cancelled:  # FLAG stays, for the job's other threads
        held = call_c("PyGILState_Ensure")
        call_c("PyErr_SetNone", peek(symbol("PyExc_GeneratorExit")))
        call_c("PyGILState_Release", held)
        return 1
    is_main = _thread_id() == peek(state + MAIN)
    for _ in range(_GRACE if main_works and not is_main else 0):
        if _thread_id() and not peek(state + FLAG):
            break
    _lock()
    if peek(state + FLAG):
        poke(state + FLAG, 0)
        if not _start_thread(symbol("hussar.pool.tick")):
            poke(state + FLAG, 1)
    _unlock()
    return _serve_interpreter() if is_main or _has_gil() else 0


def _note_failure() -> None:
    """Take this thread's exception. The first is the job's."""
    state, held = _state(), call_c("PyGILState_Ensure")
    _lock()
    first = peek(state + FAILED) == 0
    poke(state + FAILED, 1)
    _unlock()
    if first:
        call_c("PyErr_Fetch", state + TYPE, state + VALUE, state + TRACEBACK)
    else:
        call_c("PyErr_Clear")
    call_c("PyGILState_Release", held)


def _wake_one() -> None:
    state = _state()
    idle = peek(state + IDLE)
    if idle:
        poke(state + IDLE, idle - 1)
        call_c("PyThread_release_lock", peek(state + GATES + 8 * (idle - 1)))
    elif peek(state + STARTED) < peek(state + LIMIT) - 1:
        poke(state + STARTED, peek(state + STARTED) + _start_thread(peek(state + SERVE)))


def _work() -> None:
    """Join the job, and work until nothing is left. The mutex is held before and after."""
    state = _state()
    number, limit = peek(state + JOINED), peek(state + LIMIT)
    task, context = peek(state + TASK), peek(state + CONTEXT)
    poke(state + MEMBERS + 8 * number, _thread_id())
    poke(state + JOINED, number + 1)
    for _ in range(min(2, limit - 1 - 2 * number, peek(state + UNITS) - peek(state + NEXT) - 1)):
        _wake_one()
    while not peek(state + FAILED) and (left := peek(state + UNITS) - peek(state + NEXT)):
        start, share = peek(state + NEXT), left // (4 * limit) + 1
        poke(state + NEXT, start + share)
        _unlock()
        if not call_at(task, context, start, start + share):
            _note_failure()
        _lock()


def serve(unused: Word) -> Word:
    """Run a worker thread. It has a thread state for good, in which its exceptions wait."""
    if not call_c("Py_IsInitialized") & 1:
        return 0
    state, wake_lock = _state(), call_c("PyThread_allocate_lock")
    call_c("PyGILState_Ensure")
    call_c("PyEval_SaveThread")
    while wake_lock:
        call_c("PyThread_acquire_lock", wake_lock, 1)
        _lock()
        if peek(state + OPEN) and peek(state + JOINED) < peek(state + LIMIT) and member(0) < 0:
            poke(state + ACTIVE, peek(state + ACTIVE) + 1)
            _work()
            poke(state + ACTIVE, peek(state + ACTIVE) - 1)
            if peek(state + WAITING) and not peek(state + ACTIVE):
                poke(state + WAITING, 0)
                call_c("PyThread_release_lock", peek(state + DONE))
        poke(state + GATES + 8 * peek(state + IDLE), wake_lock)
        poke(state + IDLE, peek(state + IDLE) + 1)
        _unlock()
    return 0


def _lead(task: Word, context: Word, units: Word) -> Word:
    """Open a job, work on it, and wait for its end. The mutex is held before, and not after."""
    state = _state()
    is_main = _thread_id() == peek(state + MAIN)
    poke(state + SERVE, symbol("hussar.pool.serve"))  # which cannot name itself
    poke(state + TASK, task)
    poke(state + CONTEXT, context)
    poke(state + NEXT, 0)
    poke(state + UNITS, units)
    poke(state + BUSY, 1)
    poke(state + OPEN, 1)
    poke(state + MAIN_WORKS, int(is_main))
    _work()
    poke(state + MAIN_WORKS, 0)
    poke(state + OPEN, 0)
    waits = peek(state + ACTIVE)
    poke(state + WAITING, waits)
    _unlock()
    while waits and not call_c("PyThread_acquire_lock_timed", peek(state + DONE), TICK_MICROSECONDS, 0) & 1:
        if is_main and _serve_interpreter():
            _note_failure()
    _lock()
    failed = peek(state + FAILED)
    kind, value, traceback = peek(state + TYPE), peek(state + VALUE), peek(state + TRACEBACK)
    call_c("memset", state + MEMBERS, 0, 8 * peek(state + JOINED))
    poke(state + FAILED, 0)
    poke(state + JOINED, 0)
    poke(state + BUSY, 0)
    _unlock()
    if failed:
        held = call_c("PyGILState_Ensure")
        call_c("PyErr_Restore", kind, value, traceback)
        call_c("PyGILState_Release", held)
    return 1 - failed


def run(task: Word, context: Word, units: Word, worth_sharing: Word) -> Word:
    """Run a task over its units. Like the task, return 1, or 0 with an exception set."""
    state = _state()
    if not worth_sharing or units < 2 or peek(state + LIMIT) < 2:
        return call_at(task, context, 0, units)
    saved = _leave_gil()
    _lock()
    if peek(state + BUSY):
        _unlock()
        succeeded = call_at(task, context, 0, units)
    else:
        succeeded = _lead(task, context, units)
    _take_gil(saved)
    return succeeded
