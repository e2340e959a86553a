"""What compiled code and the thread pool rely on in CPython: thread states, the eval breaker, and starting threads."""

import ctypes
import gc
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hussar

PRELUDE = """
import ctypes, sys, threading
import numpy as np
import hussar

hussar.set_num_threads(4)
"""


@pytest.fixture
def output_of(tmp_path):
    def run(script):
        (path := tmp_path / "script.py").write_text(PRELUDE + textwrap.dedent(script))
        done = subprocess.run([sys.executable, path], capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()

    return run


def test_the_gil_is_released_and_taken_after_a_subinterpreter(output_of):
    script = """
        interpreters = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
        interpreters.destroy(interpreters.create())

        def total(n):
            t = 0
            for i in hussar.prange(n):
                t += 600 // (i - 100)
            return t

        released, held = hussar.jit(nogil=True, parallel=True)(total), hussar.jit(parallel=True)(total)
        print(released(99) == held(99) == total(99))
        try:
            held(200)
        except ZeroDivisionError:
            print("raised")
        callback = hussar.cfunc("int64(int64)")(lambda n: held(n))
        thread = threading.Thread(target=lambda: print(callback(99) == total(99)))
        thread.start()
        thread.join()
    """
    assert output_of(script) == ["True", "raised", "True"]


@hussar.jit
def spin(flags, limit):
    """Returns whether another thread set the second flag in time."""
    for _ in range(limit):
        flags[0] += 1
        if flags[1]:
            return True
    return False


def while_spinning(action):
    flags, ids = np.zeros(2, np.int64), []
    with ThreadPoolExecutor(1, initializer=lambda: ids.append(threading.get_ident())) as pool:
        spinning = pool.submit(spin, flags, 1 << 34)
        while not (flags[0] or spinning.done()):
            threading.Event().wait(0.001)
        action(flags, ids[0])
        return spinning.result()


def test_a_collection_can_start_during_a_long_call():
    def collect(flags, thread):
        gc.collect()
        flags[1] = 1

    assert while_spinning(collect)


def test_another_thread_can_raise_in_a_long_call():
    def interrupt(flags, thread):
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeoutError))

    with pytest.raises(TimeoutError):
        while_spinning(interrupt)


def test_a_worker_recurses_only_as_deep_as_its_own_stack_allows(output_of):
    script = """
        import hussar.numba as numba

        @hussar.jit
        def depth(n):
            return 1 + depth(n - 1) % (1 << 40) if n else 0

        @numba.njit(parallel=True)  # which keeps a loop parallel though its iterations meet
        def depths(n, started):
            for i in hussar.prange(2):
                started[i] = 1
                while not started[1 - i]:  # so that a worker has one of the two
                    pass
                started[i] = 1 + depth(n)
            return started.min() - 1

        threading.stack_size(256 << 10)
        sys.setrecursionlimit(1 << 30)
        print(depths(100, np.zeros(2, np.int64)), depth(5_000))
        try:
            depths(5_000, np.zeros(2, np.int64))
        except RecursionError:
            print("raised")
    """
    assert output_of(script) == ["100", "5000", "raised"]


def test_a_32_bit_failure_to_start_a_thread_is_noticed(output_of):
    """As on Windows, where the upper half of a register that returns an `unsigned long` may hold anything."""
    script = """
        from hussar.support import pool_state
        from hussar.driver import symbols
        from hussar.support import threads

        refuse = hussar.cfunc("int64(int64, int64)")(lambda routine, argument: 0x1234_FFFF_FFFF)
        real = symbols.process_symbol
        symbols.process_symbol = lambda name: refuse.address if name == "PyThread_start_new_thread" else real(name)
        threads._word(pool_state.UNSIGNED_LONG_MAX).value = 0xFFFF_FFFF

        @hussar.jit(parallel=True)
        def total(n):
            t = 0
            for i in hussar.prange(n):
                for _ in range(i < n):
                    t += 600 // (i + 1)
            return t

        hussar.set_num_threads(2)
        started = pool_state.SEATS + pool_state.SEAT_BYTES + pool_state.STARTED
        print(total(3), threads._word(started).value, threads._word(pool_state.FLAG).value)
    """
    assert output_of(script) == ["1100", "0", "1"]
