"""Parallel loops, the GIL and Ctrl-C, with real threads, forks and signals."""

import math
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from frontend.oracle import define, outcome

import hussar
import hussar.numba as numba

parallel = hussar.jit(parallel=True)
needs_posix = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and POSIX signals")


@pytest.fixture(autouse=True)
def four_threads():
    before = hussar.get_num_threads()
    hussar.set_num_threads(4)
    yield
    hussar.set_num_threads(before)


def function(body, parameters="a, n", **names):
    return define(f"def f({parameters}):\n " + body.replace("\n", "\n "), prange=hussar.prange, **names)


@parallel
def row_totals(m):
    out = np.zeros(len(m))
    for i in hussar.prange(len(m)):
        out[i] = np.sort(m[i] * 2).sum()
    return out


@pytest.mark.parametrize(
    "body",
    [
        "for i in prange(n):\n a[i] = a[i] * 2 + i\nreturn a",
        "for i in prange(n - 1, 2, -3):\n if i % 2:\n  continue\n a[i] = -1\nelse:\n a[0] = 7\nreturn a",
        "t = 5\nfor i in prange(n):\n t += i\n t = t - 1\nreturn t",
        "t, p = 0.5, 1\nfor i in prange(n):\n t -= a[i]\n p *= 1 + (i % 100 == 0)\nreturn t, p",
        "lo, hi = 1e9, -1\nfor i in prange(n):\n lo = min(lo, a[i])\n hi = max(i * 7 % 11, hi)\nreturn lo, hi",
        "seen = False\nfor i in prange(n):\n seen |= i == 3\nreturn seen",
        "t = 0\nfor i in prange(n):\n for j in prange(i):\n  u = j\n  t += u\nreturn t",
        "b = a * 2\nfor i in prange(n):\n c = b if i % 2 else b[::-1] + 1\n a[i] = c[i]\nreturn a + b",
        "rows = [a[:k] + 1 for k in range(n)]\nt = 0.0\nfor i in prange(n):\n t += sum([*rows[i]], 0.0)\nreturn t",
        "r = [0] * n\nfor i in prange(n):\n r[i] = len({i, 1})\nreturn r",
        "r = []\nfor i in prange(n):\n r.append(i)\nreturn r",
        "b = np.zeros(3)\nfor i in prange(n):\n b += i\nreturn b",
        "for i in prange(n):\n a[i] = row_totals(np.ones((3, i % 5)))[1] + np.percentile(np.arange(3), 50)\nreturn a",
        "try:\n for i in prange(n):\n  a[i] = 1 // (i - 200)\nexcept ZeroDivisionError:\n return -1\nreturn 0",
        "s = 'ab' * n\ns += 'c'\nfor i in prange(n):\n t = s + str(i)\n a[i] = int(t[len(s) :])\nreturn a",
        "for i in prange(n):\n a[i] = 1 // (i - 200)",
    ],
)
def test_a_parallel_loop_gives_what_a_plain_one_does(body):
    plain = function(body, row_totals=row_totals)
    compiled = parallel(plain)
    for n in (0, 1, 5, 700):
        np.testing.assert_equal(outcome(compiled, np.arange(n + 1.0), n), outcome(plain, np.arange(n + 1.0), n))


@pytest.mark.parametrize("layout", ["C", "F"])
def test_updates_of_one_array_are_the_same_with_any_number_of_threads(layout):
    plain = function("for i in prange(len(n)):\n a[int(n[i] * 5), i % 2] += n[i]\nreturn a")
    compiled, samples, totals = parallel(plain), np.random.default_rng(0).random(50_000), set()
    for count in (1, 2, 7, 7):
        hussar.set_num_threads(count)
        totals.add((result := compiled(np.full((6, 2), -0.0, order=layout), samples)).tobytes())
    np.testing.assert_allclose(result, plain(np.zeros((6, 2)), samples), 1e-12)
    assert len(totals) == 1 and np.signbit(result[5]).all()


def test_each_iteration_runs_once_in_many_jobs_of_changing_length():
    uneven = "  for k in range(1 + 50_000 * (i * m % 97 == 5)):\n   a[i] += k == 0"
    compiled = parallel(function(f"for m in range(n):\n for i in prange(m):\n{uneven}"))
    for count in (2, 5, 64):
        hussar.set_num_threads(count)
        compiled(a := np.zeros(300), 300)
        assert a.tolist() == list(range(299, -1, -1))


def test_a_loop_that_was_brief_is_shared_once_it_proves_long():
    source = "for i in prange(len(a)):\n a[i] = thread()\n t = 0.0\n while t < n:\n  t += 1\n a[i] += t < n"
    compiled, ids = numba.njit(parallel=True)(function(source, thread=numba.get_thread_id)), np.zeros(32)
    for _ in range(9):
        compiled(ids, 0.0)
    compiled(ids, 3e6)
    assert len(set(ids)) > 1


def test_the_work_is_shared():
    source = (
        "for i in prange(n):\n a[i] = thread()\n t = 1.0\n for k in range(200_000):\n  t = t / 3 + 1\n a[i] += t > 9"
    )
    compiled, ids = numba.njit(parallel=True)(function(source, thread=numba.get_thread_id)), np.zeros(64)
    compiled(ids, 64)
    assert 1 < len(set(ids)) <= 4 and set(ids) <= {0, 1, 2, 3}


@pytest.mark.parametrize("body", ["t = 0.0\nfor i in prange(n):\n t += a[i]\nreturn t", "return np.sin(a).sum()"])
def test_a_total_is_the_same_with_any_number_of_threads(body):
    plain, a = function(body), np.random.default_rng(0).normal(size=400_000) * 1e9
    compiled, totals = parallel(plain), set()
    for count in (1, 2, 3, 4, 4, 4):
        hussar.set_num_threads(count)
        totals.add(compiled(a, len(a)))
    assert len(totals) == 1 and math.isclose(totals.pop(), plain(a, len(a)))


@pytest.mark.parametrize("body", ["return a * 2 + a[:, :1]", "a[1:] += a[:-1]\nreturn a", "return a.T.max(), a.sum()"])
def test_large_array_expressions(body):
    plain = function(body, "a")
    compiled = parallel(plain)
    for shape in ((1, 3), (600, 500), (1, 200_000)):
        np.testing.assert_equal(*[f(np.arange(math.prod(shape)).reshape(shape)) for f in (compiled, plain)])
    assert "pool.run" in compiled.inspect_ir()


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("t = 0\nfor i in prange(n):\n t = t // 2 + i\nreturn t", "`t` is carried"),
        ("t = 0\nfor i in prange(n):\n t += 1\n a[i] = t", "`t` is carried"),
        ("t = 1\nfor i in prange(n):\n t += 1\n t *= 2\nreturn t", "`t` is carried"),
        ("for i in prange(n):\n t = i\nreturn t", "`t` is carried"),
        ("max = lambda x, y: x + y\nt = 1.0\nfor i in prange(n):\n t = max(t, a[i])\nreturn t", "`t` is carried"),
        ("t = 0\nseen = lambda: t\nfor i in prange(n):\n t += 1\n a[i] = seen()\nreturn a.sum()", "`t` is carried"),
        ("for i in prange(n):\n if a[i]:\n  break", "cannot be left"),
    ],
)
def test_rounds_that_depend_on_each_other(body, problem):
    plain = function(body)
    with pytest.raises(hussar.CompileError, match=problem):
        parallel(plain)(np.ones(9), 9)
    assert numba.njit(parallel=True)(plain)(np.ones(9), 9) == plain(np.ones(9), 9)


def test_a_max_with_a_key_is_no_reduction():
    with pytest.raises(hussar.CompileError, match="`t` is carried"):
        parallel(function("t = 0.0\nfor i in prange(n):\n t = max(t, -a[i], key=abs)\nreturn t"))(np.ones(9), 9)


def test_an_exception_stops_the_other_rounds():
    compiled = parallel(function("for i in prange(n):\n if i == n - 1:\n  a[n] = 1\n while a[i] == 0:\n  a[i] *= 2"))
    with pytest.raises(IndexError, match="index 3 is out of bounds") as caught:
        compiled(np.zeros(3), 3)
    assert traceback.extract_tb(caught.value.__traceback__)[-1].line == "a[n] = 1"
    compiled(np.ones(9), 3)


def test_concurrent_callers():
    m = np.random.default_rng(0).random((200, 50))
    with ThreadPoolExecutor(6) as pool:
        for result in pool.map(row_totals, [m] * 60):
            np.testing.assert_allclose(result, 2 * m.sum(axis=1))


def test_the_pool_does_not_spin():
    row_totals(np.ones((200, 50)))
    start = time.process_time()
    time.sleep(0.2)
    assert time.process_time() - start < 0.1


@needs_posix
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_the_child_of_a_fork_has_a_pool_of_its_own():
    m = np.ones((200, 50))
    row_totals(m)
    if not (child := os.fork()):
        signal.alarm(20)
        os._exit(int(row_totals(m).sum() != 20_000))
    assert os.waitpid(child, 0)[1] == 0 and row_totals(m).sum() == 20_000


def test_nogil_lets_python_run():
    """A kernel that walks through memory takes no poll, so nothing else would let this thread in."""
    body = "a[0] = 1\nfor i in range(len(n)):\n n[i] += 1\na[0] = 2\nreturn np.cumsum(n[:3]), a[1] // int(a[2])"
    compiled, big = hussar.jit(nogil=True)(function(body)), np.zeros(20_000_000, np.int8)[::2]
    assert outcome(compiled, np.array([0, 1, 1]), big)[0].tolist() == [1, 2, 3]
    assert outcome(hussar.jit(nogil=True)(lambda a: a[5]), big[:2]) is IndexError
    seen = set()
    for _ in range(50):
        state = np.array([0, 1, 1])
        worker = threading.Thread(target=compiled, args=(state, big))
        worker.start()
        while worker.is_alive():
            seen.add(state[0])
        if 1 in seen:
            break
    assert 1 in seen


ENDLESS = {
    "while": ("while n:\n n = n * 5 % 1001 + 1", ""),
    "counted": ("t = 0.0\nfor i in range(n << 50):\n t += i\nreturn t", ""),
    "vector loops in a loop": ("for _ in range(n << 50):\n a += np.sin(a)", ""),
    "recursion": ("return 1 if n > 90 else f(a, n + 1) + f(a, n + 2)", ""),
    "past finally": ("try:\n while n:\n  a[0] += 1\nfinally:\n if n:\n  raise SystemExit(4)", ""),
    "without the GIL": ("while n:\n n = n * 5 % 1001 + 1", "nogil=True"),
    "in parallel": ("for i in prange(9 * n):\n while i * n:\n  a[i] += 1", "parallel=True"),
}
SCRIPT = """
import os, signal, sys, threading, time
import numpy as np, hussar
from hussar import prange

@hussar.jit({options})
def f(a, n):
 {body}

signal.signal(signal.SIGINT, signal.default_int_handler)
f(np.ones(999), 99 * ("f(a" in {body!r}))
print(flush=True)
try:
    f(np.ones(999), 1)
except KeyboardInterrupt:
    sys.exit(3)
"""


@needs_posix
@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c(name, tmp_path):
    body, options = ENDLESS[name]
    (script := tmp_path / "endless.py").write_text(SCRIPT.format(body=body.replace("\n", "\n "), options=options))
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(0.15)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 3 + ("finally" in body)
        finally:
            process.kill()


DAEMONS = """
import ctypes, threading, time
import numpy as np, hussar

@hussar.jit(parallel=True, nogil=True)
def f(a, n):
    for _ in range(n):
        for i in hussar.prange(len(a)):
            for _ in range(len(a) * 1000):
                a[i] += 1

hussar.set_num_threads(2)
f(np.ones(9), 1)
threading.Thread(target=f, args=(np.ones(9), 1 << 60), daemon=True).start()
time.sleep(0.05)
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(200_000), None)  # the process outlives Python by so much
"""


@pytest.mark.linux
def test_a_daemon_thread_may_outlive_python(tmp_path):
    (script := tmp_path / "daemons.py").write_text(DAEMONS)
    assert subprocess.run([sys.executable, script], timeout=60, check=False).returncode == 0


@needs_posix
def test_a_handler_that_returns_leaves_the_computation_as_it_was():
    plain = function("t, k = 0.5, 1\nwhile a[0] < n:\n t, k = t * 0.5 + 0.25, k * 1\n a[1] += 1\nreturn t, k, n")
    a = np.zeros(2)

    def count(*_):
        a[0] += 1

    compiled = hussar.jit(plain)
    compiled(a, 0)
    before = signal.signal(signal.SIGVTALRM, count)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.01, 0.01)
    try:
        assert compiled(a, 3) == (0.5, 1, 3)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
