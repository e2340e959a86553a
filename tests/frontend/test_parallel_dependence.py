"""Which `prange` loops use threads, and that each gives CPython's result."""

import ctypes
import random
import re
import sys
import warnings

import numpy as np
import pytest
from frontend.oracle import define

import hussar
import hussar.numba as numba
from hussar.frontend.parallel import dependence, sizes
from support.random_parallel import check_parallel_loop, random_parallel_loop
from support.sampling import one_in

N = 24
# A loop that uses threads gives up the GIL, even if no other thread gets any of its work.
holds_gil = ctypes.CFUNCTYPE(ctypes.c_int)(("PyGILState_Check", ctypes.pythonapi))
pytestmark = pytest.mark.skipif(not getattr(sys, "_is_gil_enabled", lambda: True)(), reason="watches the GIL")
TABLE = np.zeros(N)


@pytest.fixture(autouse=True)
def four_threads():
    before = hussar.get_num_threads()
    hussar.set_num_threads(4)
    yield
    hussar.set_num_threads(before)


def bump(array, at):
    array[at] += 1


def fill(row, value):
    for k in range(len(row)):
        row[k] = value + k


def flat(y, x, width):
    return y * width + x


def halve(row, low, high):
    if high - low > 1:
        halve(row, low, (low + high) // 2)
        halve(row, (low + high) // 2, high)
    else:
        row[low] += 1


def arguments():
    rng = np.random.default_rng(1)
    records = np.zeros(N, [("x", "f8"), ("y", "f8")])
    records["x"] = np.arange(N)
    return {
        "a": rng.integers(0, 9, N * N).astype(float),
        "b": rng.integers(0, 9, N * N).astype(float),
        "m": rng.integers(1, 9, (N, N)).astype(float),
        "cube": np.zeros((2, 3, 4)),
        "order": rng.permutation(N),
        "bins": rng.integers(0, 3, N),
        "offsets": np.cumsum(rng.integers(0, 4, N + 1)),
        "records": records,
        "items": [1.0] * N,
        "rows": [np.zeros(3) for _ in range(N)],
        "rng": np.random.default_rng(2),
        "rngs": [np.random.default_rng(k) for k in range(N)],
        "n": N,
        "w": 4,
        "h": 3,
        "k": 5,
    }


def run(body, rounds="n", jit=hussar.jit, **changed):
    """Gives the warnings and whether threads were used, once the effects are found to be CPython's."""
    names = [name for name in arguments() if re.search(rf"\b{name}\b", f"{rounds} {body}")]
    source = f"def f(who, {', '.join(names)}):\n for i in prange({rounds}):\n  who[i] = holds_gil()\n  "
    source += body.replace("\n", "\n  ")
    helpers = {each.__name__: each for each in (bump, fill, flat, halve)}
    function = define(source, prange=hussar.prange, holds_gil=holds_gil, random=random, TABLE=TABLE, **helpers)
    outcomes = []
    for each in (function, jit(parallel=True)(function)):
        given, who = arguments(), np.full(N * N, -1)
        given |= {name: change(given) if callable(change) else change for name, change in changed.items()}
        np.random.seed(3), random.seed(3), TABLE.fill(0)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            each(who, *[given[name] for name in names])
        outcomes.append([TABLE.tolist(), *[np.array(given[name]).tolist() for name in names if "rng" not in name]])
    assert jit is not hussar.jit or outcomes[0] == outcomes[1]
    return [each for each in caught if each.category is hussar.ParallelWarning], bool((who == 0).any())


@pytest.mark.parametrize(
    "body",
    [
        "a[i] += b[i + 1] + b[0]",
        "a[2 * i] += 1\na[2 * i + 1] = a[2 * i]",
        "a[n - 1 - i] *= 2",
        "m[i] += m[i].sum()",
        "m[:, i] = np.cumsum(m[:, i])",
        "m[i].sort()",
        "m.T[i, 0] += 1",
        "m.flat[i] += 1",
        "row = m[i]\nfor j in range(1, len(row)):\n row[j] += row[j - 1]",
        "for j, x in enumerate(m[i]):\n m[i, j] = x + 1",
        "fill(m[i], i)\nbump(a, i)",
        "halve(m[i], 0, n)",
        "np.add(m[i], 1, out=m[i])",
        "for j in range(w):\n a[i * w + j] += j",
        "for j in range(h):\n a[flat(i, j, w)] += j",
        "for j in range(3):\n a[3 * i + j] += j",
        "for j in range(w):\n a[j * n + i] += j",
        "for y in range(h):\n for x in range(w):\n  a[(i * h + y) * w + x] += x",
        "a[i * w : (i + 1) * w] += 1",
        "for j in range(i * k, min(i * k + k, len(a))):\n a[j] += 1",
        "for j in range(i * len(a) // n, (i + 1) * len(a) // n):\n a[j] += 1",
        "stop = len(a) if i == n - 1 else (i + 1) * k\nfor j in range(i * k, stop):\n a[j] += 1",
        "for j in range(i, len(a), n):\n a[j] += 1",
        "j = i * w\nwhile j < i * w + w:\n a[j] += 1\n j += 1",
        "m[i // w, i % w] += 1",
        "y, x = divmod(i, w)\nm[y, x] += 1",
        "cube[i // (h * w), i // w % h, i % w] += 1",
        "rest = i % (h * w)\ncube[i // (h * w), rest // w, rest % w] += 1",
        "m[i >> 2, i & 3] += 1",
        "for j in range(i + 1, n):\n m[i, j] = m[j, i] = i + j",
        "for j in range(n):\n if j >= i:\n  m[i, j] += 1\n  m[j, i] = m[i, j]",
        "for j in range(n):\n m[i, 0] += m[j, 1]",
        "m[k, i] = m[k - 1, i - 1] + m[k - 1, i]",
        "m[w, i] = m[h, i - 1]",
        "a[i] += a[i + n]",
        "if 0 < i < n - 1:\n for j in range(1 + i % 2, n - 1, 2):\n  m[i, j] = m[i - 1, j] + m[i + 1, j] + m[i, j - 1]",
        "for j in range(n):\n m[i, j] = min(m[i, j], m[i, k] + m[k, j] - 9)",
        "a[i] -= a[3]",
        "if i == 0:\n a[0] = 1",
        "a[order[i]] = i",
        "for j in range(offsets[i], offsets[i + 1]):\n a[j] *= i",
        "a[offsets[i] : offsets[i + 1]] += i",
        "own = np.zeros(3)\nfor j in range(n):\n own[bins[j]] += i\na[i] = own[0]",
        "x, y = m[i, :3], m[i, 3:6]\nfor _ in range(3):\n x[0] += y[1]\n x, y = y, x",
        "items[i] += len(items)",
        "rows[i][0] += i",
        "for j in range(n):\n records[i]['y'] += records[j]['x']",
        "a[i] = rngs[i].random()",
        "a[i] = np.random.default_rng(i).random()",
        "TABLE[i] += 1",
        "j = i * w\nfor x in range(w):\n a[j] += x\n j += 1",
        "for j in range(i):\n a[i * (i - 1) // 2 + j] = j",
        "for j in range(i + 1, n):\n a[n * i - i * (i + 1) // 2 + j - i - 1] = j",
        "for j in range(3):\n m[j, (i + bins[j]) % n] = i",
        "np.dot(m.T[0, :3], np.eye(3), rows[i])",
    ],
)
def test_iterations_with_their_own_elements_use_threads(body):
    assert run(body) == ([], True)


@pytest.mark.parametrize(
    "body",
    [
        "a[0] += b[i] + a[1]",
        "a[0] += b[i]\na[0] *= 0.5",
        "order[0] += b[i] / 3 - 1",
        "a[0] = b[i] - a[0]",
        "b[i] = a[0]\na[0] += 1",
        "a[order[i] % 2] = a[bins[i]] + 1",
        "a[-1] = i",
        "a[bins[i]] /= 2",
        "a[i // 2] //= 2",
        "a[i % 4] = i",
        "a[i + 1] = a[i] + 1",
        "a[i] = a[order[i]]",
        "m[i] = m.sum(axis=0) % 5",
        "for j in range(w):\n b[j] = i + j\na[i] = b[:w].sum()",
        "for j in range(w):\n a[i + j] /= 2",
        "for j in range(i + 1, n):\n a[i] += 1\n a[j] *= 2",
        "for j in range(bins[i], order[i]):\n a[j] /= 2",
        "for j in range(n):\n a[order[j]] = i",
        "a[:n] /= m[i]",
        "b[:] = i\na[i] = b[0]",
        "b.fill(i)",
        "b[0] = i\nb.sort()",
        "np.add(b, i, out=b)",
        "np.copyto(m[0], m[i])",
        "a[bins] /= 2",
        "a[b > 3] /= 2",
        "view = m.reshape(-1)\nview[0] += i",
        "bump(a, 0)",
        "fill(m[0], i)",
        "halve(a, 0, i + 1)",
        "(a if i % 2 else b)[0] += 1",
        "pair = (a, b)\npair[0][0] += 1",
        "def add(x):\n a[0] += x\nadd(i)",
        "items[0] += i",
        "rows[0][1] += i",
        "records[0]['x'] += i",
        "TABLE[0] += 1",
        "a[i] = np.random.random()",
        "a[i] = random.random()",
        "a[i] = rng.normal()",
        "a[i] = rngs[i % 2].random()",
        "print(i)",
        "a[int(i * 0.3)] = i",
        "np.clip(b, 1, i + 1, a)",
        "np.dot(m, m[i], b[:n])",
    ],
)
def test_iterations_that_plainly_share_run_on_one_thread_with_a_warning(body):
    (warning,), threads = run(body)
    assert (warning.lineno, threads) == (2, False)


@pytest.mark.parametrize(
    ("body", "changed"),
    [
        ("for j in range(h):\n a[i * w + j] += i", {"h": 5}),
        ("a[i * w : i * w + h] += i", {"h": 5}),
        ("a[i * w] += i", {"w": 0}),
        ("m[w, i] = m[h, i - 1]", {"h": 4}),
        ("a[i] += a[i + k]", {}),
        ("items[i] += items[-i]", {}),
        ("m[i] += m[-i]", {}),
        ("m[i + k] += i", {"k": -N, "n": 2 * N}),
        ("m[i - 1] += i", {"n": N + 1}),
        ("a[i] -= a[k]", {"k": 3 - N * N}),
        ("a[i + 1] = b[i] + 1", {"b": lambda given: given["a"]}),
        ("a[i] = b[i] + 1", {"a": lambda given: given["b"][1:]}),
    ],
)
def test_sizes_or_arguments_that_make_iterations_share_are_noticed_at_run_time(body, changed):
    assert run(body, **changed) == ([], False)


def test_one_array_passed_twice_uses_threads_if_each_iteration_keeps_to_its_element():
    assert run("a[i] = b[i] + 1", b=lambda given: given["a"]) == ([], True)


@pytest.mark.parametrize(
    ("rounds", "body"),
    [
        ("0, len(a), k", "for j in range(i, min(i + k, len(a))):\n a[j] += 1"),
        ("k + 1, n", "m[i, k:] -= m[i, k] * m[k, k:]"),
        ("1, n, 2", "a[i] += a[i - 1] + a[i + 1]"),
        ("n - 1, -1, -1", "a[i] += 1"),
        ("len(a) // 2", "a[i], a[-1 - i] = a[-1 - i], a[i]"),
        ("1, k", "m[i, k - i] = m[i - 1, k - i] + m[i, k - i - 1] + m[i - 1, k - i - 1]"),
    ],
)
def test_the_range_of_the_loop_keeps_iterations_apart(rounds, body):
    assert run(body, rounds) == ([], True)


@pytest.mark.parametrize(
    "body",
    [
        "a[0] += b[i]",
        "a[bins[i]] += 1\nb[i // 2] -= 1",
        "for j in range(i + 1, n):\n a[i] += 1\n a[j] = a[j] - len(a)",
        "a[:n] += m[i]\nb[bins] *= 2",
        "m[:, 0] += i\nm[bins[i]][1] += 1",
        "a += i",
        "a[bins[i]] = max(a[bins[i]], b[i] - 3)\norder[bins[i]] = min(30 - i, order[bins[i]])",
        "order[i % 3] ^= i\nbins[0] |= i\noffsets[-1] &= ~(i & 2)",
    ],
)
def test_updates_of_shared_elements_go_to_private_copies(body, monkeypatch):
    monkeypatch.setattr(sizes, "UPDATES_FOR_A_COPY", 1)
    monkeypatch.setattr(sizes, "UPDATES_FOR_AN_ELEMENT", 0)
    assert run(body) == ([], True)


def test_copies_are_made_only_if_the_work_pays_for_them_and_nothing_else_sees_the_array():
    body = "for j in range(k):\n a[j % 7] += b[i]"
    assert [run(body, k=k) for k in (5, 5000)] == [([], False), ([], True)]
    assert run(body.replace("b[i]", "b[i] % 3"), k=5000, b=lambda given: given["a"]) == ([], False)


def test_the_warning_names_the_array_and_the_line():
    (warning,), _ = run("a[i] = 1\nb[0] /= 2")
    assert "may share an element of `b`, which line 5 of f changes" in str(warning.message)


def test_numbas_decorator_keeps_its_races():
    assert run("a[0] += b[i]", jit=numba.njit) == ([], True)


@pytest.mark.parametrize("seed", one_in(3, range(40)))
def test_random_loops_give_cpythons_results_in_the_worst_order(seed):
    check_parallel_loop(*random_parallel_loop(seed))


def test_random_loops_show_a_dependence_that_is_missed(monkeypatch):
    monkeypatch.setattr(dependence, "solve", lambda *system: [])
    with pytest.raises(AssertionError, match="expected"):
        for seed in range(40):
            check_parallel_loop(*random_parallel_loop(seed))
