"""The decorator, and the object that it makes."""

import copy
import gc
import inspect
import os
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hussar
from hussar.driver import backends
from hussar.targets import NAMES, UnsupportedTarget, host_cpu


@hussar.jit
def scale(x: float, factor=2.0, *, offset=0):
    """Scale a number."""
    return x * factor + offset


def double(x):
    return 2 * x


def test_it_looks_like_the_function():
    assert (scale.__name__, scale.__doc__, scale.__module__) == ("scale", "Scale a number.", __name__)
    assert str(inspect.signature(scale)) == "(x: float, factor=2.0, *, offset=0)"
    assert inspect.isfunction(scale.py_func)
    assert scale.__wrapped__ is scale.py_func
    assert "scale" in repr(scale)


def test_ways_to_decorate():
    for f in (hussar.jit()(double), hussar.jit(double, fastmath=True), hussar.jit(hussar.jit(double))):
        assert f.py_func is double
        assert f(4) == f.__call__(4) == 8


def test_fastmath_reaches_the_compiler():
    def product(a, b):
        return a * b

    exact, fast = hussar.jit(product), hussar.jit(fastmath=True)(product)
    assert exact(2.0, 3.0) == fast(2.0, 3.0) == 6
    assert ["{fast}" in f.inspect_ir() for f in (exact, fast)] == [False, True]


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: hussar.jit("f8")(double), "not a signature"),
        (lambda: hussar.jit(len), "def or lambda"),
        (lambda: hussar.jit()(None), "def or lambda"),
        (lambda: hussar.jit(staticmethod(double)), "Put @staticmethod above"),
        (lambda: hussar.jit(fastmath="no"), "True or False"),
        (lambda: hussar.jit(nopython=True), "nopython"),
    ],
)
def test_misuse(misuse, message):
    with pytest.raises(TypeError, match=message):
        misuse()


def test_binds_as_a_method():
    class Holder:
        plain = hussar.jit(double)
        static = staticmethod(hussar.jit(double))
        of_class = classmethod(hussar.jit(lambda cls, x: x + 1))

    holder = Holder()
    assert (holder.plain.__self__, holder.plain.__func__) == (holder, Holder.plain)
    assert (holder.static(2), holder.of_class(2)) == (4, 3)


def test_pickles_by_name():
    assert pickle.loads(pickle.dumps(scale)) is scale
    assert copy.deepcopy(scale) is scale
    again = pickle.loads(pickle.dumps(hussar.jit(double, fastmath=True)))
    assert (again.py_func, again.options.fastmath, again(4)) == (double, True, 8)


def test_inspection():
    f = hussar.jit(double)
    assert f.signatures == []
    with pytest.raises(ValueError, match="call it once"):
        f.inspect_asm()
    f(1), f(np.float32(1))
    assert str(f.signatures) == "[(int,), (np.float32,)]"
    assert "f32" in f.inspect_ir()
    assert "f32" not in f.inspect_ir(f.signatures[0])
    assert f.inspect_asm().count("double.entry:") == 2
    for name in NAMES:
        assert f.inspect_asm(f.signatures[1], target=name).count("double.entry:") == 1
    with pytest.raises(UnsupportedTarget, match="vax"):
        f.inspect_asm(target="vax")
    with pytest.raises(ValueError, match="not one of"):
        f.inspect_ir("int")


def test_threads_compile_once(monkeypatch):
    compiled = []
    monkeypatch.setattr(backends, "optimise", lambda module, *_: compiled.append(module))
    f, barrier = hussar.jit(double), threading.Barrier(6)

    def call(x):
        barrier.wait()
        return f(x)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(call, [1, 2.0] * 3)) == [2, 4.0] * 3
    assert len(compiled) == 2


@pytest.mark.linux
def test_an_unknown_cpu_is_refused_with_the_supported_ones(monkeypatch):
    monkeypatch.setattr(os, "uname", lambda: os.uname_result(("Linux", "", "", "", "riscv64")))
    host_cpu.cache_clear()
    with pytest.raises(UnsupportedTarget, match="amd64, arm64, ppc64le, s390x; this is linux on riscv64"):
        hussar.jit(double)(1)


@pytest.mark.parametrize(
    "broken", ["frontend.translate.emit_program", "opt.scalar.simplify.MemoryState", "codegen.allocate.Liveness"]
)
def test_fault_in_the_compiler_names_its_pass(monkeypatch, broken):
    f = hussar.jit(double)
    message = rf"(?s)fault in Hussar.*pass {broken.rpartition('.')[0]}: KeyError.*report.*double\(int\)"
    with monkeypatch.context() as patch:
        patch.setattr(f"hussar.{broken}", lambda *_: {}["key"])
        with pytest.raises(hussar.CompileError, match=message) as caught:
            f(1)
    assert isinstance(caught.value.__cause__, KeyError)
    assert gc.isenabled()
    assert f(1) == 2


def test_code_outlives_its_dict_and_the_finalisers_of_its_cycle():
    results = []

    class Last:
        def __del__(self):
            results.append(self.f(21))

    last = Last()
    last.f, last.cycle = hussar.jit(double), last
    last.f(1), last.f(1.0)
    last.f.__dict__.clear()
    gone = weakref.ref(last.f)
    del last
    gc.collect()
    assert results == [42]
    assert gone() is None
