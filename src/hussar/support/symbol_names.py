"""The symbols through which generated code reaches Hussar's own routines and state."""

SHARED = "hussar."  # starts the symbol of a shared routine
POOL_ROUTINE = f"{SHARED}pool.run"
POLL_ROUTINE = f"{SHARED}pool.poll"
MEASURED = "measured."  # starts the symbol whose address is the number that a module has under a name
DTYPE_NUMBER = "numpy.number."  # starts the symbol whose address is the `num` of a dtype, which differs on Windows
HUGE_PAGES = "hussar_huge_pages"  # Linux's `madvise`, and on other systems a function that has no effect
NOTHING, NOTHING_BYTES = "hussar_nothing", 4096  # zeros: an owner that is not there, but can be read
CHARACTER_HASHES = "hussar_character_hashes"  # Python's hashes of the first 256 characters
RECOVERY = "hussar_recovery"  # the stub that asks whether a failed call is to run again
THREADS = "hussar_threads"  # the state of the pool, whose first word is the flag that polls look at
LEVEL_BYTES = "hussar_level_bytes"  # its address is the stack that one level of its program's recursion takes
THREAD_STREAMS = "hussar_thread_streams_key"
