"""Arguments go in and results come out as they would for the plain function, with no Python code on a warm call."""

import gc
import itertools
import pickle
import sys
import tracemalloc

import numpy as np
import pytest

import hussar
from hussar.runtime.dispatch import kernel_table

DTYPES = [np.dtype(code) for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]]


def python_calls(function, *args, **kwargs):
    """The names of the Python functions that run during one call."""
    names = []
    sys.setprofile(lambda frame, event, _: event == "call" and names.append(frame.f_code.co_name))
    try:
        function(*args, **kwargs)
    finally:
        sys.setprofile(None)
    return names


def same(x):
    return x


def corner(x):
    return x[-1, 0]


def total(x):
    result = 0.0
    for item in x:
        result += item
    return result


def mixed(a, b=20, /, c=300, *rest, d=4000, e=(1, 2.5)):
    return a, b, c, rest, d, e


def extremes(dtype):
    if dtype.kind == "b":
        return [np.False_, np.True_]
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    return [dtype.type(limits.min), dtype.type(limits.max)]


def test_every_kind_of_value_comes_back_with_its_class():
    values = [True, False, 0, -1, 2**63 - 1, -(2**63), -0.0, float("inf"), None, (), "text", np.float32, len]
    values += [scalar for dtype in DTYPES for scalar in extremes(dtype)]
    values.append((1, (2.5, None, (np.uint8(200),)), True))
    f = hussar.jit(same)
    for value in values + values[::-1]:
        result = f(value)
        assert (type(result), repr(result)) == (type(value), repr(value))
    assert not [value for value in values if python_calls(f, value)]
    assert f(np.True_) is np.True_


def test_more_arguments_and_results_than_registers():
    values = tuple(kind(n) for n in range(12) for kind in (int, float, np.int8, np.float32))
    assert repr(hussar.jit(same)(values)) == repr(values)


def test_optional_result():
    @hussar.jit
    def find(x, wanted):
        for i in range(len(x)):
            if x[i] == wanted:
                return i, x
        return None

    x = np.arange(5)
    assert find(x, 9) is None
    assert find(x, 3)[0] == 3
    assert find(x, 3)[1] is x


def test_each_dtype_layout_and_rank_gets_its_own_code():
    f = hussar.jit(corner)
    base = np.arange(1, 25).reshape(4, 6)
    frozen = base.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"\0" + base.astype(float).tobytes(), float, offset=1).reshape(4, 6)
    arrays = [base, base.T, base[::2, ::-1], frozen, np.broadcast_to(base[0], (3, 6)), unaligned]
    arrays += [base.astype(dtype) for dtype in DTYPES if dtype != base.dtype]
    for array in arrays + arrays[::-1]:
        assert repr(f(array)) == repr(corner(array))
    assert len(f.signatures) == len(arrays)
    assert not any(python_calls(f, array) for array in arrays)
    assert hussar.jit(lambda x: x[()])(np.array(2.5)) == 2.5


def test_read_only_array_is_not_written_by_the_code_for_a_writable_one():
    @hussar.jit
    def clear(x):
        x[0] = 0

    x = np.ones(2)
    clear(x)
    x[0] = 1
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        clear(x)
    assert x[0] == 1


def test_equal_dtypes_and_harmless_subclasses_share_a_kernel(tmp_path):
    class Tagged(np.ndarray):
        pass

    x = np.arange(4, dtype=np.int64)
    mapped = np.memmap(tmp_path / "data", np.int64, "w+", shape=4)
    mapped[:] = x
    f = hussar.jit(lambda x: (x[3], x))
    for array in (x, x.astype(np.longlong), mapped, x.view(Tagged)):
        assert f(array)[0] == 3
        assert f(array)[1] is array
        assert not python_calls(f, array)
    unpickled = pickle.loads(pickle.dumps(x))
    for dtype in (unpickled.dtype, np.dtype(np.int64, metadata={"unit": "m"}), x.dtype.newbyteorder(sys.byteorder)):
        assert not python_calls(f, x.view(dtype))
    assert len(f.signatures) == 1


def test_equal_strings_share_an_entry(monkeypatch):
    monkeypatch.setattr(kernel_table, "MAX_ENTRIES", 1)
    f = hussar.jit(lambda mode, *rest: (mode, rest))
    for _ in range(3):
        assert f("".join("abc"), (1, "".join("de"))) == ("abc", ((1, "de"),))


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (np.ones(3, np.dtype(float).newbyteorder()), hussar.CompileError, "byte order"),
        (np.ones(3, object), hussar.CompileError, "object"),
        (np.ma.array([1.0, 2.0], mask=[0, 1]), hussar.CompileError, "MaskedArray"),
        (frozenset(), hussar.CompileError, "frozenset"),
        ((1.0,) * 1001, hussar.CompileError, "more than 1000 items"),
        (np.broadcast_to(1.0, 2**56), ValueError, r"below 2\*\*56"),
        ((2**64,), OverflowError, "64 bits"),
        ((-(2**63) - 1,), OverflowError, "64 bits"),
    ],
    ids=lambda parameter: parameter if isinstance(parameter, str) else "",
)
def test_unfit_argument_is_refused_even_beside_a_similar_entry(value, error, message):
    f = hussar.jit(total)
    assert [f(np.ones(3)), f(np.broadcast_to(1.0, 2)), f((7,))] == [3, 2, 7]
    with pytest.raises(error, match=f"argument `x` of total.*{message}"):
        f(value)


def test_keywords_defaults_and_rest():
    f = hussar.jit(mixed)
    calls = [((1,), {}), ((1, 2), {}), ((1, 2, 3, 4, 5.0), {}), ((1,), {"c": 3}), ((1,), {"d": 3})]
    calls += [((1,), dict(pairs)) for pairs in itertools.permutations([("c", 5), ("d", 6), ("e", 7)])]
    for args, kwargs in calls + calls[::-1]:
        assert f(*args, **kwargs) == mixed(*args, **kwargs)
    assert not any(python_calls(f, *args, **kwargs) for args, kwargs in calls)


def test_keyword_that_is_not_interned(monkeypatch):
    class Name(str):
        pass

    monkeypatch.setattr(kernel_table, "MAX_ENTRIES", 1)
    f = hussar.jit(lambda self, right: self - right)
    for name in ("".join("right"), Name("right"), "right"):
        assert f(self=5, **{name: 3}) == 2


def test_array_default_is_live():
    table = np.zeros(4)
    f = hussar.jit(lambda x=table: x[0])
    assert f() == 0
    table[0] = 5
    assert f() == 5


@pytest.mark.parametrize(("args", "kwargs"), [((), {}), ((1, 2, 3), {}), ((1,), {"z": 2}), ((1, 2), {"b": 2})])
def test_wrong_call_raises_cpythons_type_error(args, kwargs):
    def pair(a, /, b=1, *, c=2):
        return a + b + c

    f = hussar.jit(pair)
    assert f(1) == f(1, 1) == 4
    with pytest.raises(TypeError) as expected:
        pair(*args, **kwargs)
    with pytest.raises(TypeError) as raised:
        f(*args, **kwargs)
    assert str(raised.value) == str(expected.value)


def test_limit_on_specialisations(monkeypatch):
    monkeypatch.setattr(kernel_table, "MAX_ENTRIES", 2)
    f = hussar.jit(same)
    assert (f(1), f(2.0)) == (1, 2.0)
    with pytest.raises(hussar.CompileError, match="limit of 2 specialisations"):
        f(True)
    assert f(3) == 3


def test_calls_leak_nothing():
    @hussar.jit
    def f(x, i):
        return x, (x[i], i * 1000, i / 2, None, i > 0, x[i] > 0), "text"

    x = np.ones(3, np.float32)

    def churn():
        for _ in range(2000):
            f(x, 1)
            try:
                f(x, 5)
            except IndexError:
                continue
        gc.collect()
        return tracemalloc.get_traced_memory()[0], [sys.getrefcount(held) for held in (x, np.True_, IndexError)]

    f(x, 1)
    tracemalloc.start()
    try:
        (before, counts), (after, later_counts) = churn(), churn()
    finally:
        tracemalloc.stop()
    assert after - before < 2000
    assert later_counts == counts


def test_failed_allocation_is_a_memory_error():
    testcapi = pytest.importorskip("_testcapi")
    f = hussar.jit(lambda x: (x, (x[0], len(x) * 1000, (x,) * 25)))
    x = np.ones(3)
    f(x)
    count, failures = sys.getrefcount(x), 0
    for allocation in range(8):
        testcapi.set_nomemory(allocation, allocation + 1)
        try:
            f(x)
        except MemoryError:
            failures += 1
        finally:
            testcapi.remove_mem_hooks()
    assert failures >= 2  # the others come from free lists
    assert sys.getrefcount(x) == count
