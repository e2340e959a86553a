"""The words of the thread pool's state, for the routines that work on it and for the runtime that makes it."""

MOST_THREADS = 1024
# TYPE, VALUE and TRACEBACK are the job's first exception.
FLAG, MAIN, MUTEX, DONE, TICK, LIMIT, STARTED, IDLE, BUSY, OPEN, JOINED, ACTIVE, WAITING = range(0, 104, 8)
TASK, CONTEXT, NEXT, UNITS, FAILED, TYPE, VALUE, TRACEBACK, MAIN_WORKS, SERVE, MEMBERS = range(104, 192, 8)
GATES = MEMBERS + 8 * MOST_THREADS  # the locks of the idle threads; MEMBERS has the ids of the job's
STATE_BYTES = GATES + 8 * MOST_THREADS
