"""Each form of whole-array code against NumPy. `array_grid.py` says what the names stand for."""

import random

import numpy as np
import pytest
from frontend.oracle import agree, formula, needs_numpy_2
from library.arrays.array_grid import ALL, INEXACT, REAL, Guard, check_form, compiled_outcomes, forms

import hussar

pytestmark = needs_numpy_2
SOME_AXIS, TWO_AXES = (1, 1, 2, 3), (2, 2, 3)

VIEWS = [
    *forms("""
        a, a[...], a[()], a[None], a[..., None], a.T, np.transpose(a), a.view()
        a.ravel(), a.flatten(), np.ravel(a, "F"), a.flatten("F")
        a.reshape(-1), a.reshape(1, -1, 1)
        a.reshape(j, k)
        np.reshape(a, (2, -1), "F")
        a.reshape(a.shape[::-1])
        np.atleast_1d(a), np.atleast_2d(a), np.atleast_3d(a)
        np.expand_dims(a, 0), np.expand_dims(a, (0, -1))
        np.broadcast_to(b, a.shape)
        np.broadcast_to(a + a, (j, *a.shape)) * 2
        a.real, a.imag, np.real(a), np.imag(a)
        np.shape(a), np.ndim(a), np.size(a), a.nbytes, a.itemsize
        np.asarray(a), np.asanyarray(a), np.array(a), np.copy(a), a.copy(), a.copy("F")
        np.ascontiguousarray(a), np.asfortranarray(a), np.asarray(a, order="F"), np.asarray(a, t, "C").shape
        (a + b).T * 2
    """),
    *forms("""
        a[j:], a[:k], a[j:k], a[::-1], a[1:-1], a[::2], a[-2::-3]
        a[j::k]
        a[:j:k]
        a[j : k : -1], a[k:j:2], a[-(2**70) : 2**70], a[:: 2**63 - 1], a[:: -(2**63)]
        a[j if j > 0 else None : k if k else None : -1 if j & 1 else None]
        a[k], a[..., k], a[k, ...], a[None, k, None]
        a[1:][::-1][j:][::2]
        (a + b)[j::k] * 2
        (a + b)[k]
        (a * b)[..., None][::-1, ..., 0] + a
        np.squeeze(a, 0)
        a[:1].squeeze(axis=0), np.swapaxes(a, 0, -1), np.moveaxis(a, 0, -1)
        a[::2].reshape(-1, 2)
        a[::-1].reshape(2, -1, 1)
    """, ranks=SOME_AXIS),
    *forms("""
        a[:, k], a[j:, ::-1], a[k, j:], a[:, None, j:k], a[1:, 1:].T
        a[:, :2].reshape(-1), a[:, ::2].ravel()
        (a + b)[k, j:] + a[0, j:]
        (a[:, :1] * a[:1])[j:, k]
    """, ranks=TWO_AXES),
    *forms("a.transpose(1, 2, 0), a.transpose((0, 2, 1)), np.moveaxis(a, (0, 1), (2, 0)) + 1", ranks=(3,)),
    *forms("a.view(t)", dtypes=REAL[1:], tame=True),
]  # fmt: skip

CREATION = [
    *forms("""
        np.zeros(j, t), np.ones((j, 2), dtype=t), np.empty((2, j), t).shape
        np.zeros((j, k), order="F"), np.ones(()), np.zeros([2, 3], t)
        np.full((j, 2), x), np.full(3, j), np.full(j, 1.5), np.full(2, True)
        np.full(a.shape, b)
        np.zeros_like(a), np.ones_like(a, t), np.empty_like(a).shape, np.zeros_like(a, shape=(2, 2))
        np.eye(j), np.eye(3, j, k, t), np.identity(j, t)
        np.array([x, x]), np.array([[j, k], [1, 2]]), np.array((1.5, j)), np.array(x), np.array([])
        np.array([j, k, 300], t)
        np.array([x, j]), np.array([x, 0.5]), np.array([True, x])
        np.array([1, 2, 3])[k], np.array([[j, 2], [3, k]]).T[1], np.array([1.0, j, 3.0])[::-1] * x
        np.array(range(j, 9)), np.arange(j), np.arange(k, j)
        np.arange(j, -j, k)
        np.arange(k, j, 0.3), np.arange(j / 2), np.arange(1, j, dtype=np.float32)
        np.linspace(k, j), np.linspace(0, 1, j), np.linspace(k, 2.5, j, endpoint=False)
        np.linspace(k, 7, j, dtype=np.int32), np.linspace(1, 1, j)
    """),
    *forms("""
        a.astype(t), a.astype(t, copy=False), np.asarray(a, t), np.array(a, dtype=t)
        np.full_like(a, x), np.full_like(a, 2.5), np.full(j, x, a.dtype)
        np.arange(j, dtype=t)
        np.arange(x), np.arange(1, x + 1, 2)
        np.linspace(0, x, j)
        np.float32(a), np.int16(a), np.bool_(a)
    """, dtypes=REAL[1:], tame=True),
    *forms("a.astype(t)", tame=True),
    *forms("np.full(2, j * 100, t), np.full_like(a, k)", dtypes=REAL),
]  # fmt: skip

STORES = [
    *forms("""
        a[...] = b; a
        a[...] = x; a
        a.fill(x); a
    """, tame=True),
    *forms("""
        a += b; a
        a *= a; a
        a -= x; a
        a /= 2; a
        a += 1.5; a
        a += j * 100; a
        a += a.T; a
        a[...] = a.T; a
        a[...] = j * 100; a
        c = a + b; a[...] = 0; c
        c = a.copy(); c += c; a, c
        np.add(a, b, out=a)
        np.multiply(b, 2, a)
        np.negative(b, out=(a,))
        np.less(a, b, out=m)
        np.add(a, b, dtype=np.float64)
    """),
    *forms("""
        a[1:] = a[:-1]; a
        a[:-1] = a[1:] * 2; a
        a[::-1] = a; a
        a[j:] += a[:-j]; a
        a[j::k] = 1; a
        a[k] = a[0]; a
        a[k] = b; a
        a[k, ...] = b[None]; a
        a -= a[0]; a
        a *= a[k : k + 1]; a
        a[:2] = (1, 0); a
        a[..., :2] = [j, k]; a
        a[:3] = a[2::-1]; a
        np.add(a[:-1], a[1:], out=a[1:])
        a[m] = x; a
        a[m] = a[m][::-1]; a
        a[m] += 1; a
        a[m[:0]] = x; a
        a[m] = b.ravel()[:1]; a
        a[i] = x; a
        a[i] = a[i[::-1]]; a
        a[i] += 1; a
        a[i] = a[: len(i)]; a
        a[..., i] = b[..., None]; a
        a[...] = a[np.arange(len(a))[::-1]]; a
        i[i] = i[::-1]; i
    """, ranks=SOME_AXIS, tame=True),
    *forms("""
        a[:, k] = a[:, 0] + a[:, -1]; a
        a[1:, 1:] = a[:-1, :-1]; a
        a[i, i] = a[0, 0]; a
        a[i[:, None], i] = 1; a
        a[a.any(axis=-1)] = 0; a
        a[m] = a; a
    """, ranks=TWO_AXES, tame=True),
    *forms("a.imag[...] = a.real; a", dtypes=INEXACT[2:]),
]  # fmt: skip

SELECTION = [
    *forms("""
        np.where(m, a, b), np.where(a, x, 1), np.where(m, 1, 2.5), np.where(j, a, 0)
        np.where(m, a, j * 100)
        np.flatnonzero(a)
        np.nonzero(a), np.where(m)
    """, rounded=True),
    *forms("""
        a[i], a[..., i], a[i[:, None]], a[[0, -1]], a[[]]
        a[i][::-1] + a[i]
        a[m], a[a > b]
        a[m[:0]], (a + a)[m[..., :0]], a[m[:0], None]
        (a + b)[m].size
        (a + b)[i]
        a[np.array(k)]
        a[m, None], a[None, m], a[..., m]
    """, ranks=SOME_AXIS),
    *forms("""
        a[i, i], a[i[:, None], i], a[:, i], a[i, 1:], a[i, None, i]
        a[k, i], a[i, ..., k]
        a[i, i[1:]]
        a[a.any(axis=-1)]
        a[:, (a > 0)[0]]
    """, ranks=TWO_AXES),
    *forms("a[i, :, i], a[:, i, i], a[0, :, i], a[a.any(axis=2), 1:]", ranks=(3,)),
]  # fmt: skip

_EXACT_UNARY = "negative positive absolute sign square isnan isinf isfinite logical_not invert conjugate"
_ON_REALS = "floor ceil trunc rint signbit fabs sqrt"
_EXACT_BINARY = "logical_and logical_or logical_xor left_shift right_shift copysign fmod divmod"
_ROUNDED = "exp expm1 exp2 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh cosh tanh cbrt degrees radians"
ELEMENTWISE = [
    *[Guard(f"a {op} b, x {op} a") for op in ("+", "-", "*", "/", "//", "%", "&", "|", "^", "<", ">=", "==", "!=")],
    *[Guard(f"a {op} j * 100, 2.5 {op} a") for op in ("+", "*", "/", "//", "<", "==")],
    *[Guard(f"np.{name}(a)") for name in _EXACT_UNARY.split()],
    *[Guard(f"np.{name}(a)", dtypes=REAL) for name in _ON_REALS.split()],
    *[Guard(f"np.{name}(a, b)") for name in _EXACT_BINARY.split()],
    *[Guard(f"np.{name}(a)", dtypes=REAL[3:], rounded=True) for name in _ROUNDED.split()],
    *[Guard(f"np.{name}(a, b)", rounded=True) for name in ("minimum", "maximum", "fmin", "fmax", "hypot", "arctan2")],
    *[Guard(f"a ** {n}", rounded=True) for n in (0, 1, 2, 3, 0.5, -1, 2.0, "k", "b", "x")],
    *forms("""
        -a, +a, abs(a)
        a.conj()
        2 ** a
        np.exp(b) + a, np.sqrt(a)
        np.clip(a, 1, 3), a.clip(b, None)
        np.round(a), a.round(1)
        a + (1, 2), [j, k] * a
        a * 1j + b
    """, rounded=True),
]  # fmt: skip

_TOTALS = "sum prod mean var std min max argmin argmax"
_REDUCTIONS = [*_TOTALS.split(), *[f"nan{name}" for name in _TOTALS.split()], "any", "all", "ptp", "count_nonzero"]
REDUCTIONS = [
    *[
        Guard(f"np.{name}(a{rest})", (*SOME_AXIS, int("axis" in rest)), REAL if "prod" in name else ALL, rounded=True)
        for name in _REDUCTIONS
        for rest in ("", ", axis=0", ", axis=-1, keepdims=True", ", axis=k", ", keepdims=True")
    ],
    *[
        Guard(f"np.{name}(a{rest})", rounded=True)
        for name in ("cumsum", "cumprod", "nancumsum", "nancumprod")
        for rest in ("", ", 0", ", axis=k")
    ],
    *forms("""
        (a * b).sum(), (a + b).max(), (a > b).any(), (a + b).argmin()
        (a + b).sum(axis=k, keepdims=True)
        a.sum(axis=(0, -1)), a.max(axis=(-1, 0), keepdims=True)
        a.sum(initial=2), a.max(initial=1), a.min(axis=k, initial=1)
        np.nanmax(a, initial=1), np.nansum(a, keepdims=True, initial=j & 3), np.prod(a > 0, initial=3)
        a.sum(axis=()), a.mean(axis=None)
        a.var(ddof=1), a.std(axis=0, ddof=j), np.nanvar(a, ddof=j)
        a - a.mean(axis=-1, keepdims=True)
        a[:3].cumsum(), np.array([j, k, 2]).prod(), np.array([[j, k], [2, x]]).sum(axis=0)
        np.sum(x), np.max((j, k)), np.mean([j, x])
    """, rounded=True),
    *forms("""
        a.sum(dtype=t), a.cumsum(dtype=t), a.prod(0, t)
        a.mean(dtype=np.float32), a.var(dtype=np.float64)
        c = np.zeros(a.shape[1:]); np.sum(a, axis=0, out=c)
        np.sum(a, axis=0, out=b)
        np.max(a, axis=0, out=b)
        np.cumsum(a, axis=0, out=a)
    """, dtypes=REAL[5:], tame=True, rounded=True),
    *forms("a.prod(), a[:2].prod(axis=0)", ranks=(1,), dtypes=ALL[-1:], tame=True),
]  # fmt: skip

FORMS = [*VIEWS, *CREATION, *STORES, *SELECTION, *ELEMENTWISE, *REDUCTIONS]
SAMPLE = random.Random(0).sample(FORMS, 60)


def sample_outcomes():
    """Without what depends on the order of bytes."""
    return {form.text: compiled_outcomes(form, 0) for form in SAMPLE if "view(t)" not in form.text}


@pytest.mark.parametrize("form", SAMPLE, ids=str)
def test_a_sample(form):
    check_form(form, 0)


@pytest.mark.everywhere
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_every_form(form):
    for seed in range(1, 4):
        check_form(form, seed)


def test_as_strided_stays_within_its_array():
    f = formula("np.lib.stride_tricks.as_strided(a, (n, 2), (step, a.strides[0])) * 2", "a, n, step")
    compiled, a = hussar.jit(f), np.arange(6.0)[::-1]
    for n, step in [(5, -8), (3, -16), (9, 0), (0, 800)]:
        assert np.array_equal(compiled(a, n, step), f(a, n, step))
    for n, step in [(6, -8), (2, 8), (2, -4), (-1, 0), (5, -(2**62)), (2**62, 0)]:
        with pytest.raises(ValueError, match=r"as_strided|bad length|too big"):
            compiled(a, n, step)


def test_a_scalar_is_viewed_as_another_of_its_size():
    f = formula("x.view(np.int32), x.view(np.uint32).view(np.int32), np.int64(x).view(np.float64)", "x")
    agree(f, [(np.float32(-2.5),), (np.float32(3),)])
