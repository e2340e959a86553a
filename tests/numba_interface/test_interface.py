"""What code that was written for Numba expects of `hussar.numba`, besides its arithmetic."""

import heapq
import io
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import hussar.numba as numba
from hussar.numba import extending, types
from hussar.numba.core.errors import TypingError

TABLE = np.array([[1, 2], [3, 4]], np.int16).T
SCALE = 2


@pytest.mark.parametrize(
    "options",
    [
        {"cache": True, "nogil": True, "parallel": True, "inline": "always", "debug": True, "nopython": True},
        {"fastmath": {"nsz", "arcp", "contract", "afn", "reassoc"}, "boundscheck": False, "error_model": "numpy"},
        {"forceobj": True},
    ],
)
def test_options_change_no_result(options):
    @numba.jit(**options)
    def total(a):
        s = 0
        for i in numba.prange(a.shape[0]):
            s += a[i, 0]
        for i, j in numba.pndindex(a.shape):
            s += a[i, j]
        return s

    assert total(np.arange(6).reshape(3, 2)) == total.py_func(np.arange(6).reshape(3, 2)) == 21


@pytest.mark.parametrize(
    ("options", "message"),
    [({"speed": 1}, "speed"), ({"error_model": "c"}, "error_model"), ({"fastmath": {"quick"}}, "quick")],
)
def test_bad_options(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        numba.njit(**options)


def test_indexing_stays_checked():
    with pytest.raises(IndexError):
        numba.njit(lambda a, i: a[i], boundscheck=False)(np.zeros(3), 3)


def test_signatures_and_locals():
    def inner(x):
        s = x + 300
        return s

    @numba.njit(numba.float64(numba.uint8[:], numba.int64), locals={"s": numba.uint8, "n": numba.int8})
    def f(a, n):
        s = 0
        for x in a:
            s += x
        return s + inner(n) + numba.float32(0.5)

    assert f(np.full(2, 200, np.uint8), 257) == 144 + 301 + 0.5
    assert f.signatures == [(numba.uint8[:], numba.int64)]
    assert f.nopython_signatures[0].return_type == numba.float64
    assert f.targetoptions == {"nopython": True}


def test_globals_are_frozen_until_recompiled(monkeypatch):
    f = numba.njit(lambda i: (TABLE[i, 1] * SCALE, TABLE))
    assert f(0)[0] == 6
    monkeypatch.setitem(globals(), "SCALE", 3)
    monkeypatch.setitem(globals(), "TABLE", TABLE.copy())
    TABLE[0, 1] = 5
    assert f(0)[0] == 6
    assert f(0)[1].tolist() == [[1, 3], [2, 4]]
    f.recompile()
    assert f(0)[0] == 15
    with pytest.raises(ValueError, match="read-only"):
        numba.njit(lambda: TABLE.fill(0))()


def test_inspection_and_closing():
    f = numba.njit(lambda x: x // 2)
    assert f(5) == 2
    f.inspect_types(text := io.StringIO())
    assert "(int64,) -> int64" in text.getvalue()
    assert f.inspect_asm(f.signatures[0])
    f.disable_compile()
    assert repr(f(5.5)) == "2"
    assert extending.is_jitted(f) and not extending.is_jitted(f.py_func)


def test_functions_that_the_library_calls_keep_the_arithmetic():
    @numba.njit
    def f(a):
        return sorted(a, key=lambda x: x + x)[0], sum(x for x in a), sum([x * x for x in a]), max(a) + min(a)

    assert f(np.array([130, 127], np.uint8)) == (127, 257, 130**2 + 127**2, 257)


def test_literal_unroll():
    @numba.njit
    def f(items, stop):
        s = 0
        for item in numba.literal_unroll(items):
            if item is None:
                continue
            if s > stop:
                break
            s += np.sum(item)
        else:
            return -s
        return s

    items = (np.ones(3), None, np.ones((2, 2), np.int8), np.ones(1, np.bool_))
    assert [f(items, stop) for stop in (0, 5, 99)] == [3, 7, -8]


def test_overloads():
    def size(x, extra=0):
        raise NotImplementedError

    @extending.overload(size)
    def _(x, extra=0):
        if isinstance(x, types.Array):
            return lambda x, extra=0: x.size + extra
        if isinstance(x, types.Complex):
            raise TypingError("no complex numbers")
        return (lambda x, extra=0: 1) if isinstance(x, types.Integer) else None

    @extending.overload_method(types.Array, "twice_the_size")
    def _(a):
        return lambda a: 2 * size(a)

    @extending.register_jitable(inline="always")
    def add(x, y):
        return x + y

    f = numba.njit(lambda a, x: add(size(a, extra=10), size(x)) + a.twice_the_size())
    assert f(np.zeros(4), np.uint8(7)) == 23
    with pytest.raises(TypingError, match="None of its overloads"):
        f(np.zeros(4), 1.5)
    with pytest.raises(TypingError, match="no complex numbers"):
        f(np.zeros(4), 1j)


def test_stencils():
    a, weights = np.arange(20, dtype=np.float32).reshape(4, 5) ** 2, np.array([1, 10])
    blur = numba.stencil(lambda a: 0.25 * (a[0, 1] + a[1, 0] + a[0, -SCALE] + a[-1, 0]))
    wanted = np.zeros((4, 5))
    wanted[1:-1, 2:-1] = 0.25 * (a[1:-1, 3:] + a[2:, 2:-1] + a[1:-1, :-3] + a[:-2, 2:-1])
    assert repr(blur(a)) == repr(wanted)
    assert repr(numba.njit(lambda a: blur(a) + 1)(a)) == repr(wanted + 1)
    assert blur(a, out=np.full((4, 5), 7.0)).tolist() == np.where(wanted, wanted, 7).tolist()

    @numba.stencil(neighborhood=((-1, 0),), cval=-1, standard_indexing=("w",))
    def weighted(a, w):
        s = 0
        for k in range(-1, 1):
            s += a[k] * w[k + 1]
        return s + a[-1:1].sum()

    assert weighted(np.arange(4), weights).tolist() == [-1, 11, 24, 37]
    with pytest.raises(TypingError, match="neighborhood"):
        numba.stencil(lambda a, k: a[k])(np.arange(4), 1)
    with pytest.raises(IndexError):
        blur(a, out=np.zeros((2, 2)))


def test_ufuncs_have_the_arithmetic():
    mean = numba.vectorize(["uint8(uint8, uint8)"], target="parallel", cache=True)(lambda x, y: (x + y) // 2)
    assert mean(np.full(2, 200, np.uint8), np.uint8(100)).tolist() == [150, 150]
    with np.errstate(all="ignore"):
        assert numba.vectorize(lambda x: 1 / x)(np.zeros(1)).tolist() == [np.inf]

    @numba.guvectorize([(numba.uint8[:], numba.int64[:])], "(n)->()", nopython=True)
    def total(a, out):
        out[0] = sum(a)

    assert total(np.full((2, 3), 200, np.uint8)).tolist() == [600, 600]
    numba.guvectorize(["(u1[:], i8[:])"], "(n), (k)")(total.py_func)(np.ones(3, np.uint8), out := np.zeros(2, np.int64))
    assert out.tolist() == [3, 0]
    with pytest.raises(TypingError, match="cuda"):
        numba.vectorize(target="cuda")(lambda x: x)


def test_a_gufunc_without_outputs_may_write_to_any_argument():
    @numba.guvectorize(["(float64[:], float64[::1], float64)"], "(n),(m),()")
    def fill(values, totals, scale):
        totals[0] += values.sum() * scale

    totals = np.zeros((2, 4))
    assert fill(np.ones((2, 3)), totals[:, ::2], 2.0) == ()
    numba.njit(lambda totals: fill(np.ones(3), totals[1], 1.0))(totals)
    assert totals[:, 0].tolist() == [6, 9]


@pytest.mark.parametrize(("prefer_literal", "expected"), [(False, (-1, 30, 20)), (True, (70, 30, 20))])
def test_overloads_see_integer_literals(prefer_literal, expected):
    def tenfold(k, strict):
        pass

    @extending.overload(tenfold, prefer_literal=prefer_literal)
    def choose(k, strict):
        if isinstance(k, types.IntegerLiteral):
            value = 10 * k.literal_value
            return lambda k, strict: value
        return (lambda k, strict: -1) if strict == types.none else None

    @numba.njit
    def passing(k=2):
        return tenfold(numba.literally(k), "yes")

    assert numba.njit(lambda: (tenfold(7, None), passing(3), passing()))() == expected


def test_a_subclass_of_ndarray_gives_its_data():
    class Doubling(np.ndarray):
        def __getitem__(self, index):
            return 2 * super().__getitem__(index)

    @numba.njit(types.FunctionType(types.float64(types.float64[:])).signature)
    def bump(a):
        a[0] += 1
        return a[0]

    a = np.ones(2).view(Doubling)
    assert (bump(a), bump(a=a), a.tolist()) == (2, 3, [3, 1])
    with pytest.raises(TypeError, match="MaskedArray"):
        bump(np.ma.ones(2))


def test_thread_counts():
    @numba.njit
    def f(n):
        numba.set_num_threads(n)
        return numba.get_num_threads(), numba.get_thread_id()

    assert f(1) == (1, 0)
    assert f(numba.config.NUMBA_NUM_THREADS)[0] == numba.get_num_threads() == numba.config.NUMBA_NUM_THREADS
    with pytest.raises(ValueError, match="between 1 and"):
        f(0)


def test_what_needs_llvm_is_refused_when_it_is_used():
    f = numba.njit(lambda x: x)
    with pytest.raises(TypingError, match=r"cuda\.jit"):
        numba.cuda.jit(device=True)(f.py_func)[1, 1](0)
    assert not numba.cuda.is_available()


def run(tmp_path, text):
    (script := tmp_path / "script.py").write_text(textwrap.dedent(text))
    return subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60, env=os.environ)


def test_install(tmp_path):
    done = run(
        tmp_path,
        """
        import hussar.numba
        hussar.numba.install()
        hussar.numba.install()
        import numba.core.types.misc, numba.np.unsafe.ndarray
        from numba import njit, int32
        from numba.core import cgutils
        from numba.core.errors import TypingError
        from numba.extending import overload
        from numba.typed import List

        @njit("int64(int64)")
        def unused(x):
            return cgutils.printf(x)

        assert numba is hussar.numba and numba.core.types.int32 is int32
        print(njit(lambda x: x * x)(2**32 + 1))
        unused(1)
        """,
    )
    assert done.stdout == f"{2**33 + 1}\n"
    assert "numba.core.cgutils.printf is not supported" in done.stderr


def test_install_finds_the_source_of_generated_functions(tmp_path):
    done = run(
        tmp_path,
        """
        import ast, hussar.numba
        hussar.numba.install()
        from numba import njit

        def made(source):
            exec(source, scope := {})
            return njit(scope["f"])

        functions = [made(f"def f(x):\\n    return x + {n}") for n in (1, 2)]
        tree = ast.parse("def f(x):\\n    return x + 3")
        functions += [made(compile(tree, "<tree>", "exec")), njit(eval("lambda x: x + 4"))]
        print([f(10) for f in functions])
        tree = ast.parse("def f(x):\\n    return x + 5")
        changed = made(compile(tree, "<tree>", "exec"))
        tree.body[0].body[0].value.op = ast.Sub()
        changed(10)
        """,
    )
    assert done.stdout == "[11, 12, 13, 14]\n"
    assert "the source of f cannot be found" in done.stderr


def test_install_after_the_real_numba(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", io)
    with pytest.raises(RuntimeError, match="real Numba is imported already"):
        numba.install()


def test_a_list_takes_floats_from_the_user_and_from_the_library():
    @numba.njit
    def mixed(a):
        heap, ordered = [(0.0, 0)], sorted(a)
        heapq.heappush(heap, (a[0], 1))
        ordered.append(2.0)
        front = [a[0]]
        front.append(3.0)
        front.insert(0, a[1])
        return heap, ordered, front

    assert mixed(np.array([1.0, 0.5])) == ([(0.0, 0), (1.0, 1)], [0.5, 1.0, 2.0], [0.5, 1.0, 3.0])
