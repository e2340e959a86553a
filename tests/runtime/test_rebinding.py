import builtins
import gc
import math
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hussar
from hussar.runtime.globals import watch

PROGRAM = """
import types
K, TABLE, NAME = 2, np.arange(3), "ab"
settings = types.ModuleType("settings")
settings.rate = 1

class Base:
    size = 1

class Derived(Base):
    pass

class Heir(Base):
    pass

class Other:
    size = 4

def helper(x, by=1, *, more=0):
    return x + by + more + K

def make():
    inner = 1
    def change(value):
        nonlocal inner
        inner = value
    return lambda: inner, change

peek, change = make()

@hussar.jit
def f(x, y=1, *, z=2):
    inherited, total = (Derived.size, Heir.size), sum([K for _ in range(2)])
    return abs(x), helper(x), TABLE[1], len(NAME), settings.rate, inherited, peek(), total, y, z
"""
CHANGES = [
    "K = 3",
    "K = 0.5",
    "TABLE[1] = 7",
    "TABLE = np.ones(2)",
    "NAME = 'abc'",
    "settings.rate = 2",
    "Base.size = 2",
    "Derived.size = 3",
    "Heir.__bases__ = (Other,)",
    "f.__defaults__ = (5,)",
    "f.py_func.__defaults__ = (0.5,)",
    "f.__kwdefaults__['z'] = 3",
    "f.__kwdefaults__ = {'z': 'text'}",
    "change(5)",
    "helper.__defaults__ = (4,)",
    "helper.__kwdefaults__['more'] = 9",
    "helper.__code__ = (lambda x, by, *, more: x * by).__code__",
    "def helper(x): return -x",
    "@hussar.jit\ndef helper(x): return 8 * x",
    "def abs(x): return 0",
    "del abs",
    "globals().update({f'name{n}': n for n in range(500)}); K = 6",
    "del K; other = 6; K = 7",
]


@pytest.fixture(params=[True, False], ids=["in place", "by calls"])
def both_ways(request, monkeypatch):
    """Free-threaded Python's dicts are not read in place."""
    if not request.param:
        monkeypatch.setattr(watch, "_knows_dicts", lambda: False)


def python_calls(function, *args):
    seen = []
    sys.setprofile(lambda frame, event, _: event == "call" and seen.append(frame.f_code.co_name))
    try:
        function(*args)
    finally:
        sys.setprofile(None)
    return seen


def test_each_change_is_noticed_at_the_next_call(cell, both_ways):
    main = cell(PROGRAM)
    for change in ["", *CHANGES]:
        cell(change, main)
        assert repr(main.f(-3)) == repr(main.f.py_func(-3)), change
        assert not python_calls(main.f, -3), change


@pytest.mark.parametrize(
    ("expression", "holder", "name"),
    [("math.cos(x)", math, "cos"), ("np.sinh(x)", np, "sinh"), ("round(x)", builtins, "round")],
)
def test_a_patched_library_function_is_noticed(cell, both_ways, monkeypatch, expression, holder, name):
    main = cell(f"import math\nf = hussar.jit(lambda x: {expression})\ndef stand_in(x): return 42")
    before = main.f(0.0)
    with monkeypatch.context() as patch:
        patch.setattr(holder, name, main.stand_in)
        assert main.f(0.0) == 42
    assert main.f(0.0) == before != 42


INDIRECT = """
import collections, enum, types
K = 1
lazy = types.ModuleType("lazy")
lazy.__getattr__ = lambda name: K if name == "rate" else object.__getattribute__(lazy, name)
Point = collections.namedtuple("Point", "x y", defaults=[np.ones(1)])

class Sized(type):
    size = 1

class Mixin(metaclass=Sized):
    pass

class Colour(enum.Enum):
    RED, BLUE = 1, 2
    shade = property(lambda self: K * self.value)

Colour.RED.weight = 1
"""


@pytest.mark.parametrize(
    ("expression", "change"),
    [
        ("lazy.rate", "K += 1"),
        ("Mixin.size", "Sized.size += 1"),
        ("Colour(x).shade", "K += 1"),
        ("Colour.RED.weight", "Colour.RED.weight += 1"),
        ("Point(x).y", "Point.__new__.__defaults__ = (Point(0).y + 1,)"),
    ],
)
def test_what_is_read_indirectly_is_noticed_too(cell, expression, change):
    main = cell(f"{INDIRECT}f = hussar.jit(lambda x: {expression})")
    for _ in range(6):
        assert repr(main.f(2)) == repr(main.f.py_func(2))
        assert "prepare" not in python_calls(main.f, 2)
        cell(change, main)


@pytest.mark.parametrize(
    "make", [int, float, complex, np.float32, np.uint8, lambda n: (n, (n % 2 == 0, n / 2)), lambda n: np.full(2, n)]
)
def test_a_global_that_keeps_changing_stops_costing_compilations(cell, compilations, make):
    main = cell("f = hussar.jit(lambda: K)")
    for n in range(30):
        main.K = make(n)
        assert repr(main.f()) == repr(main.K)
    assert len(compilations) <= 4


def test_a_live_number_may_change_its_class_or_be_needed_as_a_constant(cell, both_ways):
    main = cell("f, g, h = map(hussar.jit, [lambda: K + 1, lambda: (1, 2.0, None)[K % 3], lambda: 10**-K])")
    for main.K in range(1, 7):
        assert (main.f(), main.g(), main.h()) == (main.K + 1, main.g.py_func(), 10**-main.K)
    main.K = 5
    assert not python_calls(main.f)
    main.K = 2.5
    assert main.f() == 3.5
    main.K = 2**70
    with pytest.raises(OverflowError):
        main.f()


def test_a_deleted_global_is_an_error_until_it_is_back(cell):
    main = cell("K = 1\nf = hussar.jit(lambda: K)")
    assert main.f() == 1
    del main.K
    with pytest.raises(hussar.CompileError, match="`K` is not defined"):
        main.f()
    main.K = 2
    assert main.f() == 2


def test_signatures_and_ufuncs_follow_and_numba_does_not(cell, compilations):
    main = cell("""
        K = 1
        @hussar.jit("i8(i8)")
        def f(n):
            return f(n - 1) + K if n else 0
        declared, lazy = hussar.vectorize("f8(f8)")(lambda x: x * K), hussar.vectorize(lambda x: x * K)
        @hussar.guvectorize("(i8, i8[:])", "()->()")
        def general(x, out):
            out[0] = x * K
        frozen = numba.njit(lambda x: x * K)
        """)
    functions = main.f, main.declared, main.lazy, main.general, main.frozen
    assert [each(3) for each in functions] == [3] * 5
    assert compilations.count("f") == 1
    main.K = 2
    assert [each(3) for each in functions] == [6, 6, 6, 6, 3]


def test_outdated_code_is_freed_but_not_under_a_running_call(cell):
    main = cell("""
        FLAGS = np.zeros(2, np.int64)
        @hussar.jit(nogil=True)
        def f(wait):
            FLAGS[0] = wait
            while wait and not np.median(FLAGS[1:]):
                pass
            return len(FLAGS)
        """)
    old = weakref.ref(main.FLAGS)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(main.f, 1)
        while not main.FLAGS[0] and not waiting.done():
            pass
        main.FLAGS = np.zeros(3, np.int64)
        assert main.f(0) == 3
        gc.collect()
        old()[1] = 1
        assert waiting.result() == 2
    gc.collect()
    assert old() is None


def test_threads_make_the_first_calls_while_a_global_changes(cell):
    main = cell("K = 0\nf, u = hussar.jit(lambda x: x + K), hussar.vectorize(lambda x: x + K)")
    barrier = threading.Barrier(8)

    def call(number):
        barrier.wait()
        function = main.f if number % 2 else main.u
        for n in range(1, 200):
            if number == 0:
                main.K = n
            before = main.K
            assert before <= function(0.0 if number % 4 > 1 else 0) <= main.K

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(call, range(8)))


def test_a_thread_that_waits_for_a_ufunc_s_loop_does_not_take_an_outdated_one(cell, monkeypatch):
    main = cell("K = 0\nu = hussar.vectorize(lambda x: x + K)")
    cls, is_waiting, later = type(main.u), threading.Event(), []
    loop, lazily = cls.loop, cls._lazily

    def loop_and_rebind(*args):
        compiled = loop(*args)
        if not later:
            main.K = 1
            is_waiting.clear()
            later.append(pool.submit(main.u, 0))
            is_waiting.wait()
        return compiled

    monkeypatch.setattr(cls, "loop", loop_and_rebind)
    monkeypatch.setattr(cls, "_lazily", lambda *args: is_waiting.set() or lazily(*args))
    with ThreadPoolExecutor(1) as pool:
        main.u(0)
        assert later[0].result() == 1


def test_a_running_generator_and_the_next_are_up_to_date(cell):
    main = cell("""
        K = 1
        @hussar.jit
        def numbers():
            yield 0
            yield K
        """)
    running = main.numbers()
    next(running)
    for main.K in range(2, 8):
        assert list(main.numbers()) == [0, main.K]
    assert list(running) == [7]
