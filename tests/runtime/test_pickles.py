import copy
import os
import pickle
import pickletools
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import hussar

# version1.pickle was made of this text, and of `ALL` in it.
NOTEBOOK = '''
import os.path
K, TABLE = 2, np.arange(3.0)

def even(n):
    return n == 0 or odd(n - 1)

def odd(n):
    return n != 0 and even(n - 1)

def adder(step):
    def größe(x: int, by=1, *, more=0):
        return x + step * by + more
    return größe

STEPS = (adder(1), lambda x: (x
    * K))

@hussar.jit(fastmath=True)
def f(i, scale=1.5):
    """Its text."""
    return TABLE[i] * scale, even(i), STEPS[0](i), STEPS[1](i), factorial(i), len(os.path.curdir)

@hussar.jit("i8(i8)")
def factorial(n):
    return n * factorial(n - 1) if n else 1

class Holder:
    first = hussar.jit("f4(Tuple((f8[:], Optional(i4))), List(i8))")(lambda __pair, items: __pair[0][0] + len(items))

wraps = numba.njit(lambda x: (x + x, x // (x - x)), error_model="numpy")
plus = hussar.vectorize(["f4(f4, f4)", "f8(f8, f8)"], identity=0)(lambda x, y: x + y + K)
lazy = numba.vectorize(lambda x: x * K)

@hussar.guvectorize("(f8[:], f8[:])", "(n)->()")
def last(x, out):
    out[0] = x[-1] * K

ALL = f, factorial, Holder.first, wraps, plus, lazy, last
'''


def check(f, factorial, first, wraps, plus, lazy, last):
    assert (f(2), f.__doc__, f.options.fastmath) == ((3, True, 3, 4, 2, 1), "Its text.", True)
    assert (factorial(np.uint8(5)), factorial.py_func(3)) == (120, 6)
    with pytest.raises(TypeError, match="No matching definition"):
        factorial(0.5)
    assert repr(first((np.ones(1), None), [5])) == repr(np.float32(2))
    assert wraps(np.uint8(200)) == (400, 0)
    assert (plus(1.0, 2.0), plus.types, plus.reduce([])) == (5, ["ff->f", "dd->d"], 0)
    assert (lazy(np.arange(2)).tolist(), last([1.0, 4.0])) == ([0, 2], 8)
    with pytest.raises(IndexError) as caught:
        f(3)
    assert caught.traceback[-1].lineno == 21


def test_copies_of_a_notebooks_functions_work_and_compile_once(cell, compilations):
    main = cell(NOTEBOOK)
    data = pickle.dumps(main.ALL)
    check(*pickle.loads(data))
    compilations.clear()
    check(*pickle.loads(pickle.dumps(pickle.loads(data))))
    assert compilations == []
    assert [copy.deepcopy(each) for each in main.ALL] == list(main.ALL)
    main.K, main.TABLE[2] = 3, 4
    assert pickle.loads(pickle.dumps(main.f))(2) == (6, True, 3, 6, 2, 1)


def test_the_first_format_opens():
    data = Path(__file__).with_name("version1.pickle").read_bytes()
    check(*pickle.loads(data))


def test_a_pickle_names_one_thing_of_hussars_and_has_a_version(cell):
    f = cell("f = numba.njit('f8(f8[:])', locals={'x': numba.f8})(lambda a: a[0])").f
    names = [arg for op, arg, _ in pickletools.genops(pickle.dumps(f, 2)) if op.name == "GLOBAL"]
    assert names == ["hussar _unpickle"]
    with pytest.raises(pickle.UnpicklingError, match="format 2 by a newer Hussar"):
        hussar._unpickle(2, {})


# version1_names.pickle was made of `f`.
NAMING = """
from hussar import carray
from hussar.numba import f4, literal_unroll, types
KINDS = f4[:, ::1], types.DictType(types.i8, types.Tuple((f4, types.UniTuple(types.unicode_type, 2))))

@numba.njit
def f(x, unused=(carray, KINDS)):
    for y in literal_unroll((1, 0.5)):
        x += f4(y)
    for _ in hussar.prange(2):
        x += 1
    return x
"""


def test_hussars_own_objects_go_by_their_public_names(cell):
    main = cell(NAMING)
    data = pickle.dumps(main.f, 2)
    names = {arg for _, arg, _ in pickletools.genops(data) if str(arg).startswith("hussar")}
    homes = {name.replace(" ", ":").partition(":")[0] for name in names}
    assert homes == {"hussar", "hussar.numba", "hussar.numba.types"} and "hussar.numba:int64" in names
    for each in (data, Path(__file__).with_name("version1_names.pickle").read_bytes()):
        f = pickle.loads(each)
        assert (f.py_func.__defaults__, f(1.0, None)) == (((hussar.carray, main.KINDS),), 4.5)


# Each script runs as `python -c`, which like a notebook is nothing that a worker can import.
WORK = """
import os, sys, time, numpy as np, hussar

def cube(x):
    return x * x * x

f, u = hussar.jit(lambda x: cube(x) + K), hussar.vectorize(lambda x: cube(x) + K)
K = 1
COUNT = '''
import hussar.driver.compiler as kernel
def counting(function, *args, plain=kernel.translate):
    kernel.names.append(function.__name__)
    return plain(function, *args)
kernel.names, kernel.translate = [], counting
'''
ONCE = "__import__('hussar.driver.compiler').driver.compiler.names.count('<lambda>')"
expected = [n**3 + 1 for n in range(20)]
"""
POOL = """
import multiprocessing
with multiprocessing.get_context(sys.argv[1]).Pool(1, exec, (COUNT, {})) as pool:
    assert pool.map(f, range(20), 1) == pool.map(u, range(20), 1) == expected
    assert pool.apply(eval, (ONCE,)) == 1
    K = 2
    assert pool.apply(f, (1,)) == 3
"""
JOBLIB = """
from joblib import Parallel, delayed
assert Parallel(2)(delayed(g)(n) for g in (f, u) for n in range(20)) == expected * 2
"""
DASK = """
import dask.array
from distributed import Client, LocalCluster, Event

def task(n):
    if n == 10 and not Event("killed").is_set():
        Event("killed").set()
        os.kill(os.getpid(), 9)
    return f(n)

cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50)
with cluster, Client(cluster) as client:
    before = set(client.run(os.getpid).values())
    client.run(exec, COUNT, {})
    assert client.gather([client.submit(f, n) for n in range(20)]) == expected
    assert max(client.run(eval, ONCE).values()) == 1
    assert client.gather(client.map(task, range(20))) == expected
    assert len(before - set(client.run(os.getpid).values())) == 1
    assert u(dask.array.arange(20, chunks=5)).compute().tolist() == expected
"""
SCRIPT = """
import multiprocessing, hussar
K = 0

def start():
    global K
    K = 5

@hussar.jit
def f(x):
    return x + K

if __name__ == "__main__":
    @hussar.jit
    def guarded(x):
        return x - 1

    with multiprocessing.get_context("spawn").Pool(1, start) as pool:
        assert (pool.apply(f, (1,)), pool.apply(guarded, (1,))) == (6, 0)
"""


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "method", [pytest.param("fork", marks=pytest.mark.linux), pytest.param("spawn", marks=pytest.mark.everywhere)]
)
def test_multiprocessing(method):
    python("-c", WORK + POOL, method)


@pytest.mark.everywhere
def test_a_scripts_function_sees_the_workers_globals(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    python(tmp_path / "script.py")


@pytest.mark.everywhere
def test_joblib():
    python("-c", WORK + JOBLIB)


@pytest.mark.everywhere
@pytest.mark.linux
def test_a_dask_cluster_that_loses_a_worker(tmp_path):
    python("-c", WORK + DASK, env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)})
