"""The arrays that compiled code returns, and the memory that it makes."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import weakref

import numpy as np
import pytest
from frontend.oracle import define, formula

import hussar

_PRELUDE = """
import ctypes, sys
import numpy as np
import hussar
"""


@pytest.fixture
def script(tmp_path):
    def run(text, quarantine=False):
        (path := tmp_path / "script.py").write_text(_PRELUDE + textwrap.dedent(text))
        environment = os.environ | {"HUSSAR_QUARANTINE": str(int(quarantine))}
        return subprocess.run([sys.executable, path], env=environment, capture_output=True, text=True, check=False)

    return run


@pytest.mark.parametrize("text", ["x * 2", "x[x > 2]", "x.reshape(2, -1).sum(axis=0)", "np.zeros(0)", "x.flatten()"])
def test_a_new_array_is_an_ordinary_one(text):
    function, x = formula(text, "x"), np.arange(6.0)
    result, expected = hussar.jit(function)(x), function(x)
    gc.collect()  # the compiled function is gone
    assert type(result) is np.ndarray and result.base is None
    assert result.flags.owndata and result.flags.writeable and result.flags.aligned
    assert pickle.loads(pickle.dumps(result)).tolist() == expected.tolist()
    for length in (5000, 2, 0, 1):
        result.resize(length, refcheck=False)
        expected.resize(length, refcheck=False)
        assert result.tolist() == expected.tolist()
    result.__setstate__(x.__reduce__()[2])
    assert result.tolist() == x.tolist()


def test_a_view_keeps_its_base_alive():
    x = np.arange(6.0)
    of_argument, of_new = hussar.jit(formula("x[1::2], (x * 2)[::-1]", "x"))(x)
    assert of_argument.base is x
    bases = [weakref.ref(view.base) for view in (of_argument, of_new)]
    del x
    assert (of_argument.tolist(), of_new.tolist()) == ([1, 3, 5], [10, 8, 6, 4, 2, 0])
    del of_argument, of_new
    assert [base() for base in bases] == [None, None]


def test_an_array_keeps_its_identity():
    function = define("""
        def f(x, fresh):
            y = x + 1
            return x if not fresh else y, y, y, y[1:], np.asarray(x)
    """)
    x, compiled = np.arange(3), hussar.jit(function)
    compiled(x, False)
    references = sys.getrefcount(x)
    for fresh in (False, True):
        either, y, again, tail, same = compiled(x, fresh)
        assert either is (y if fresh else x) and again is y and tail.base is y and same is x
    del either, same
    assert sys.getrefcount(x) == references


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("np.ones(n << 48)", MemoryError),
        ("np.zeros(n << 48)[0]", MemoryError),
        ("np.arange(n << 48).sum()", MemoryError),
        ("np.broadcast_to(n, (n << 25, n << 25)) + 1", MemoryError),
        ("np.empty(n << 62)", ValueError),
        ("np.empty((n << 32, n << 32), bool)", ValueError),
        ("np.zeros((0, n << 40, n << 40)).size", ValueError),
        ("np.ones((2, -n))", ValueError),
        ("np.arange(0, n * 1e300)", ValueError),
    ],
)
def test_an_impossible_allocation_raises(text, error):
    function = formula(text, "n")
    for each in (function, hussar.jit(function)):
        with pytest.raises(error):
            each(1)


def test_arrays_outlive_the_start_of_shutdown(script):
    result = script(
        """
        class Holder:
            def __del__(self):
                print(self.array.tolist())

        holder = Holder()
        holder.cycle, holder.array = holder, hussar.jit(lambda n: np.arange(n)[::-1])(3)
        np.kept = hussar.jit(lambda n: np.ones(n))(1000)
        """,
        quarantine=True,
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, "[2, 1, 0]\n", "")


@pytest.mark.parametrize("misuse", ["del array; ctypes.string_at(address, 1)", "ctypes.string_at(address + 32, 1)"])
def test_a_freed_block_and_the_end_of_a_block_fault_in_quarantine(script, misuse):
    result = script(
        f"""
        if sys.platform != "win32":
            import resource
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        array = hussar.jit(lambda n: np.ones(n))(4)
        address = array.ctypes.data
        print(len(ctypes.string_at(address, 32)), flush=True)
        {misuse}
        """,
        quarantine=True,
    )
    assert result.stdout == "32\n"
    assert result.returncode == -signal.SIGSEGV or "OSError: exception: access violation" in result.stderr  # on Windows


@pytest.mark.linux
@pytest.mark.parametrize("calls", [50_000, pytest.param(1_000_000, marks=pytest.mark.everywhere)])
def test_memory_stays_flat(script, calls):
    """A block that leaked in each call or round would take over 10 MB."""
    result = script(f"""
        @hussar.jit
        def attempt(n, k):
            x, y = np.zeros(n), np.ones(n)
            x[0] = y[0] = 2
            return x[k:], y[k]

        def grown(x, i):
            if i % 3:
                return x[::-1]
            return x + 1

        @hussar.jit
        def churn(n, rounds):
            x, old = np.zeros(n), None
            for i in range(rounds):
                pair = (np.ones(n + i % 7), grown(x, i))
                if i % 5 == 0:
                    continue
                old, x = x if i & 1 else None, pair[1] + pair[0][:n]
            return x, old

        def calls(count, k):
            for _ in range(count):
                try:
                    attempt(16, k)
                except IndexError:
                    assert k == 99

        def peak():
            with open("/proc/self/status") as status:
                return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))

        calls(1, 99), churn(1, 1)
        before = peak()
        calls({calls}, 99), calls({calls}, 1), churn(16, 1_000_000), churn(9000, 5000)
        print(peak() - before)
    """)
    assert result.returncode == 0, result.stderr
    assert int(result.stdout) < 3000  # KB
