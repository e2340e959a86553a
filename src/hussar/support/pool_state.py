"""The words of the thread pool's state, for the routines that work on it and for the runtime that makes it."""

MOST_THREADS = 1024
_APART = 256  # bytes, so that what different threads write is on different cache lines

# Polls look at the first word. Those after it, up to LIMIT, are constant until a fork.
FLAG = 0
MAIN = 8  # the id of Python's main thread
UNSIGNED_LONG_MAX = 16
NO_OPERATION = 24  # a Python function
MUTEX = 32  # a lock for FLAG and FAILED
LEADER = 40  # a lock, which the caller whose job is running holds
TICK = 48  # a lock, on which the clock's thread sleeps
LIMIT = 56  # of threads in a job

# The job.
BUSY, MAIN_WORKS, TASK, CONTEXT, TEAM, FAILED = range(_APART, _APART + 48, 8)
TYPE, VALUE, TRACEBACK = range(FAILED + 8, FAILED + 32, 8)  # the first exception
SEATED = TRACEBACK + 8  # how many seats have their locks
SERVE = SEATED + 8  # the address of the workers' routine

# How long jobs took, in nanoseconds, in a table by task and size. See `hussar.library.threads.timings`.
TIMINGS, TIMING_BYTES, TIMED_JOBS = 2 * _APART, 64, 251
KEY, COST, ALONE, RUNS, UNTIL, TRIAL_START = range(0, 48, 8)
BEST = 48  # the quickest run of the last phase that was shared, and then that of the last that ran alone

# Each thread has a seat. The caller's is the first.
SEATS, SEAT_BYTES = TIMINGS + TIMED_JOBS * TIMING_BYTES + _APART, _APART
LOCK = 0  # for the seat's words from STATUS on
GATE = 8  # a lock, on which its thread sleeps
DONE = 16  # a lock, on which the thread that invited it waits
STARTED = 24  # whether it has a thread
THREAD_ID = 32
STATUS = 40  # one of IDLE, INVITED and WORKING
NEXT, STOP = 48, 56  # its range of units that no thread has claimed
PARTY = 64  # how many seats, from this one on, the range is for
SPENT = 72  # nanoseconds that the party has worked
ASLEEP = 80  # on GATE
AWAITED = 88  # on DONE
IDLE, INVITED, WORKING = range(3)

STATE_BYTES = SEATS + SEAT_BYTES * MOST_THREADS
