"""The thread pool, and the clock that makes long computations look up from their work.

The pool runs one job at a time: a task, which takes its context and a range of units. The caller works too. Each
thread claims a share of what is left, so shares shrink and uneven work evens out, and wakes one more while there is
any. Idle threads wait on locks. A job that finds the pool busy is run by its caller alone.

A thread that lives for one tick sets FLAG. Whoever sees that at a poll clears it, starts the next tick, lets other
Python threads run, and runs the handlers of signals. So nothing wakes while no compiled code is running.

All numbers are np.int64. Every word but FLAG and FAILED is written only under the mutex.
"""

from __future__ import annotations

from typing import Any

from hussar.frontend.pool_state import (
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
    OPEN,
    SERVE,
    STARTED,
    TASK,
    TICK,
    TRACEBACK,
    TYPE,
    UNITS,
    VALUE,
    WAITING,
)
from hussar.library.routines.primitives import call_at, call_c, peek, poke, symbol

TICK_MICROSECONDS = 25_000
_GRACE = 5000  # looks at FLAG, for the main thread to see it too


def _state() -> Any:
    return symbol("hussar_threads")


def _lock() -> None:
    call_c("PyThread_acquire_lock", peek(_state() + MUTEX), 1)


def _unlock() -> None:
    call_c("PyThread_release_lock", peek(_state() + MUTEX))


def _has_gil() -> Any:
    """A daemon thread may outlive Python, and then the first test says yes to all."""
    return call_c("PyGILState_Check") & 1 and call_c("Py_IsInitialized") & 1


def _leave_gil() -> Any:
    return call_c("PyEval_SaveThread") if _has_gil() else 0


def _take_gil(saved: Any) -> None:
    if saved:
        call_c("PyEval_RestoreThread", saved)


def tick(unused: Any) -> Any:
    call_c("PyThread_acquire_lock_timed", peek(_state() + TICK), TICK_MICROSECONDS, 0)
    poke(_state() + FLAG, 1)
    return 0


def member(unused: Any) -> Any:
    """This thread's number in the job, or -1."""
    state, own = _state(), call_c("PyThread_get_thread_ident")
    for number in range(peek(state + JOINED)):
        if peek(state + MEMBERS + 8 * number) == own:
            return number
    return -1


def _check_signals() -> Any:
    """1 with an exception set, or 0."""
    _take_gil(_leave_gil())
    held = call_c("PyGILState_Ensure")
    failed = call_c("PyErr_CheckSignals") & 1
    call_c("PyGILState_Release", held)
    return failed


def poll() -> Any:
    """1 with an exception set, or 0."""
    state = _state()
    if peek(state + FAILED) and member(0) >= 0:  # FLAG stays, for the job's other threads
        held = call_c("PyGILState_Ensure")
        call_c("PyErr_SetNone", peek(symbol("PyExc_GeneratorExit")))
        call_c("PyGILState_Release", held)
        return 1
    is_main = call_c("PyThread_get_thread_ident") == peek(state + MAIN)
    for _ in range(_GRACE if peek(state + MAIN_WORKS) and not is_main else 0):
        if call_c("PyThread_get_thread_ident") and not peek(state + FLAG):
            break
    _lock()
    if peek(state + FLAG):
        poke(state + FLAG, 0)
        if call_c("PyThread_start_new_thread", symbol("hussar.threads.tick"), 0) == -1:
            poke(state + FLAG, 1)
    _unlock()
    return _check_signals() if is_main or _has_gil() else 0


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
        if call_c("PyThread_start_new_thread", peek(state + SERVE), 0) != -1:
            poke(state + STARTED, peek(state + STARTED) + 1)


def _work() -> None:
    """Join the job, and work until nothing is left. The mutex is held before and after."""
    state = _state()
    number, limit = peek(state + JOINED), peek(state + LIMIT)
    poke(state + MEMBERS + 8 * number, call_c("PyThread_get_thread_ident"))
    poke(state + JOINED, number + 1)
    for _ in range(min(2, limit - 1 - 2 * number, peek(state + UNITS) - peek(state + NEXT) - 1)):
        _wake_one()
    while not peek(state + FAILED) and (left := peek(state + UNITS) - peek(state + NEXT)):
        start, share = peek(state + NEXT), left // (4 * limit) + 1
        poke(state + NEXT, start + share)
        _unlock()
        if not call_at(peek(state + TASK), peek(state + CONTEXT), start, start + share):
            _note_failure()
        _lock()


def serve(unused: Any) -> Any:
    """A worker has a thread state for good, in which its exceptions wait."""
    if not call_c("Py_IsInitialized") & 1:
        return 0
    state, gate = _state(), call_c("PyThread_allocate_lock")
    call_c("PyGILState_Ensure")
    call_c("PyEval_SaveThread")
    while gate:
        call_c("PyThread_acquire_lock", gate, 1)
        _lock()
        if peek(state + OPEN) and peek(state + JOINED) < peek(state + LIMIT) and member(0) < 0:
            poke(state + ACTIVE, peek(state + ACTIVE) + 1)
            _work()
            poke(state + ACTIVE, peek(state + ACTIVE) - 1)
            if peek(state + WAITING) and not peek(state + ACTIVE):
                poke(state + WAITING, 0)
                call_c("PyThread_release_lock", peek(state + DONE))
        poke(state + GATES + 8 * peek(state + IDLE), gate)
        poke(state + IDLE, peek(state + IDLE) + 1)
        _unlock()
    return 0


def _lead(task: Any, context: Any, units: Any) -> Any:
    """The mutex is held before, and not after."""
    state = _state()
    is_main = call_c("PyThread_get_thread_ident") == peek(state + MAIN)
    poke(state + SERVE, symbol("hussar.threads.serve"))  # which cannot name itself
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
        if is_main and _check_signals():
            _note_failure()
    failed = peek(state + FAILED)
    if failed:
        held = call_c("PyGILState_Ensure")
        call_c("PyErr_Restore", peek(state + TYPE), peek(state + VALUE), peek(state + TRACEBACK))
        call_c("PyGILState_Release", held)
    _lock()
    poke(state + FAILED, 0)
    poke(state + JOINED, 0)
    poke(state + BUSY, 0)
    _unlock()
    return 1 - failed


def run(task: Any, context: Any, units: Any, worth_sharing: Any) -> Any:
    """1, or 0 with an exception set. So does the task return."""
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
