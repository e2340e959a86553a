"""The words of the thread pool's state, for the routines that work on it and for the runtime that makes it."""

MOST_THREADS = 1024

# Polls look at the first word. Those after it, up to LIMIT, are constant until a fork.
FLAG = 0
MAIN = 8  # the id of Python's main thread
UNSIGNED_LONG_MAX = 16
NO_OPERATION = 24  # a Python function
MUTEX = 32
DONE = 40  # a lock, which the last worker to leave a job releases
TICK = 48  # a lock, on which the clock's thread sleeps
LIMIT = 56  # of threads in a job

STARTED = 64  # workers
IDLE = 72  # workers
SERVE = 80  # the address of their routine

# The job.
BUSY = 88
OPEN = 96  # whether threads may still join
JOINED = 104
ACTIVE = 112  # workers that have joined and not left
WAITING = 120  # whether the caller waits on DONE
MAIN_WORKS = 128
TASK = 136
CONTEXT = 144
NEXT = 152  # the first unit that no thread has claimed
UNITS = 160
FAILED = 168
TYPE, VALUE, TRACEBACK = 176, 184, 192  # the first exception
MEMBERS = 200  # the ids of its threads

GATES = MEMBERS + 8 * MOST_THREADS  # the locks of the idle workers
STATE_BYTES = GATES + 8 * MOST_THREADS
