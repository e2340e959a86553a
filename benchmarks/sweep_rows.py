"""The expressions of `sweep.py`, and their operands.

`a` and `b` have one shape, and so have the masks `m`, which is true for half of the elements, and `r`, for one in 100.
`s` is sorted, and `p` is a permutation along the first axis. `u` is as long as that axis and `v` as the last one, and
`w` has at most 20 elements. `k` is 3.
"""

import math
import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

FLOATS = ("float64", "float32")
INTEGERS = ("int64", "uint8", "int16", "int32")
NUMBERS = ("float64", "int64", "float32", "uint8", "int16", "int32")
INEXACT = (*FLOATS, "complex128")
REAL = (*NUMBERS, "bool")
DTYPES = (*REAL, "complex128")
COPIED = ("float64", "uint8", "float32", "complex128")  # for what only moves elements: one dtype of each size
VECTORS = ("vector", "strided")
MATRICES = ("C", "F", "sliced", "tall")
LAYOUTS = ("vector", "C", "strided", "F", "sliced", "tall")
SOME = ("vector", "strided", "sliced")


class Row(NamedTuple):
    text: str
    dtypes: tuple
    layouts: tuple
    largest: int

    @property
    def names(self):
        return sorted(set(re.findall(r"(?<![\w.'])[abmrspuvwk]\b", self.text)))


def rows(texts, dtypes, layouts, largest=10**7):
    return [Row(text.strip(), dtypes, layouts, largest) for text in re.split(r"\n|  ", texts.strip()) if text.strip()]


def calls(names, arguments="a"):
    return "\n".join(f"np.{name}({arguments})" for name in names.split())


ROWS = [
    *rows("a + b  a * b  a == b  a.copy()", DTYPES, LAYOUTS),
    *rows("a - b  a / b  -a  np.abs(a)  a ** 2  a * k + b  np.where(m, a, b)", (*NUMBERS, "complex128"), SOME),
    *rows(
        "a < b  np.maximum(a, b)  np.clip(a, 1, k)  np.sign(a)  a // b  a % b  a // k  a % k  a ** k", NUMBERS, VECTORS
    ),
    *rows("a & b  a << k  a >> k  ~a  np.gcd(a, b)", INTEGERS, VECTORS),
    *rows("m & r  ~m  np.logical_or(m, r)", ("bool",), SOME),
    *rows(calls("sqrt exp log sin tanh isnan isfinite reciprocal conjugate round"), INEXACT, VECTORS),
    *rows(calls("exp2 expm1 log2 log10 log1p cos tan arcsin arccos arctan sinh cosh arcsinh arctanh"), FLOATS, VECTORS),
    *rows(calls("cbrt floor rint trunc signbit isinf radians nan_to_num"), FLOATS, VECTORS),
    *rows(calls("power arctan2 hypot copysign fmod fmax logaddexp nextafter heaviside", "a, b"), FLOATS, VECTORS),
    *rows("np.arccosh(a + 1)  np.round(a, 2)", FLOATS, VECTORS),
    *rows("np.angle(a)  a.real * a.imag", ("complex128",), VECTORS),
    *rows("a.astype(np.float64)  a.astype(np.float32)  a.astype(np.int64)  a.astype(np.uint8)", REAL, VECTORS),
    *rows("a += b; a  a[...] = b; a  a.fill(k); a  np.add(a, b, out=a)", COPIED, SOME),
    *rows("a + v  a * u[:, None]  a.T.copy()  a + b.T.copy().T  a.ravel()  a.flatten()", COPIED, MATRICES),
    *rows("np.zeros_like(a)  np.ones_like(a)  np.full_like(a, k)", COPIED, ("vector", "F")),
    *rows("np.arange(len(a))  np.arange(0.0, len(a), 1.0)  np.linspace(0, 1, len(a))", ("float64",), ("vector",)),
    *rows("np.eye(len(a))", ("float64",), ("C",)),
    *rows(calls("sum mean var any all count_nonzero cumsum"), DTYPES, SOME),
    *rows(calls("prod min argmax ptp cumprod maximum.accumulate"), NUMBERS, SOME),
    *rows(calls("nansum nanmean nanstd nanmax nanargmin nancumsum"), FLOATS, SOME),
    *rows("r.any()  (~r).all()  (a < 0).any()  r.argmax()", ("float64",), SOME),
    *rows(calls("sum mean std max argmin any cumsum", "a, axis=0"), (*NUMBERS[:4], "bool"), MATRICES),
    *rows(calls("sum mean std max argmin any cumsum", "a, axis=1"), (*NUMBERS[:4], "bool"), MATRICES),
    *rows("a[m]  a[r]  a[m] = k; a  a[r] = k; a  a[m] = b[m]; a  a[r] = b[r]; a  a[m] += k; a", COPIED, SOME),
    *rows("a[m].sum()  a[r].sum()  a[m].mean()  a[r].mean()  a[m].max()  (a[m] * b[m]).sum()", NUMBERS[:4], SOME),
    *rows("a[m] = np.exp(-b[m]); a  a[r] = np.exp(-b[r]); a  a[r] = a[r] / b[r]; a", INEXACT, ("vector", "C")),
    *rows("np.flatnonzero(m)  np.flatnonzero(r)  np.nonzero(m)  np.nonzero(r)  np.argwhere(r)", ("bool",), LAYOUTS),
    *rows("np.nonzero(a)", NUMBERS[:4], ("vector", "C")),
    *rows("a[p]  a[p] = b; a  np.take(a, p, 0)  a[u > b.flat[0]]", COPIED[:3], ("vector", "C", "F", "tall")),
    *rows("a[:, v > b[0, 0]]", COPIED[:3], MATRICES),
    *rows("a @ b  np.vdot(a, b)  np.linalg.norm(a)", (*INEXACT, "int64"), VECTORS),
    *rows("a @ v  u @ a  np.outer(u, v)", (*INEXACT, "int64"), MATRICES),
    *rows("a[:, 0] @ a[:, 1:]  a[1:] @ a[0]  (a @ v) @ a  a.T @ (a @ v)", FLOATS, MATRICES),
    *rows("np.dot(u[:, None], v[None])", FLOATS, ("C",)),
    *rows("a.T @ b  a.T @ a", (*INEXACT, "int64"), MATRICES, largest=10**5),
    *rows("np.linalg.solve(a, u)  np.linalg.inv(a)  np.linalg.det(a)", ("float64",), ("C", "F"), largest=10**5),
    *rows("np.linalg.norm(a, axis=0)  np.linalg.norm(a, axis=1)  np.average(a, 0, u)", FLOATS, MATRICES),
    *rows("np.sort(a)  np.sort(a, kind='stable')  np.argsort(a, kind='stable')", REAL, ("vector", "C", "tall")),
    *rows("a[np.argsort(a)]  np.unique(a)  np.partition(a, len(a) // 3)[len(a) // 3]", REAL, VECTORS),
    *rows(
        "a[np.argpartition(a, k)[k]]  np.sort(s)  np.sort(s, kind='stable')  np.argsort(s, stable=True)",
        NUMBERS,
        VECTORS[:1],
    ),
    *rows("np.sort(a, 0)  np.median(a, 0)  np.median(a, 1)", NUMBERS[:4], MATRICES),
    *rows("np.median(a)  np.nanmedian(a)", NUMBERS, VECTORS),
    *rows("np.percentile(a, 90)  np.quantile(a, np.linspace(0, 1, 21))", ("float64", *INTEGERS), VECTORS),
    *rows("np.searchsorted(s, a)  np.searchsorted(s, s)  np.digitize(a, np.sort(w))", NUMBERS[:4], VECTORS),
    *rows("np.isin(a, b)  np.isin(a, w)  np.isin(w, a)  np.isin(a, w[:3])", NUMBERS, VECTORS),
    *rows("np.interp(a, s, b)  np.interp(s, s, b)", FLOATS, VECTORS),
    *rows(
        "np.interp(a, np.sort(w), w)  np.interp(s, np.sort(w), w)",
        FLOATS,
        VECTORS,
    ),
    *rows("np.bincount(a)  np.bincount(a, b)", INTEGERS, VECTORS),
    *rows("np.histogram(a, 50)", ("float64", *INTEGERS), SOME),
    *rows("np.concatenate((a, b))  np.stack((a, b))  np.stack((a, b), -1)  np.hstack((a, b))", COPIED, LAYOUTS),
    *rows("np.append(a, k)  np.delete(a, k)  np.roll(a, k)  np.roll(a, k, -1)  np.flip(a).copy()", COPIED, LAYOUTS[:4]),
    *rows("np.repeat(a, k)  np.repeat(a, k, 0)  np.repeat(a, p % 3, 0)  np.tile(a, k)", COPIED, LAYOUTS[:4]),
    *rows("np.diff(a)  np.diff(a, 2, 0)", NUMBERS[:4], SOME),
    *rows("np.array_equal(a, b)  np.array_equal(a, a)  np.allclose(a, b)", NUMBERS[:4], SOME),
    *rows("np.isclose(a, b)  np.average(a, weights=b)  np.cov(a, b)  np.corrcoef(a, b)", NUMBERS[:3], VECTORS),
    *rows("np.triu(a)  np.trace(a)  np.diag(v)  np.add.outer(u, v)", COPIED, ("C", "F")),
    *rows("np.cross(a[:, :3], b[:, :3])", FLOATS, ("tall",)),
]


@lru_cache(maxsize=12)
def _elements(dtype, count, seed):
    """Floats lie between 0 and 1. Integers are positive, and below the count or their dtype's limit."""
    random = np.random.default_rng(seed)
    if dtype == "bool":
        return random.random(count) < (0.5, 0.5, 0.01)[seed % 3]
    if dtype in INTEGERS:
        return random.integers(1, min(count + 1, np.iinfo(dtype).max), count, dtype)
    return (random.random(count) + (1j * random.random(count) if dtype == "complex128" else 0)).astype(dtype)


def _laid_out(elements, layout):
    """A new array with those elements. One that is strided or sliced is a view."""
    if layout == "strided":
        return np.repeat(elements, 2)[::2]
    if layout == "sliced":
        return np.pad(elements, 1)[1:-1, 1:-1]
    return elements.copy("F" if layout == "F" else "C")


def operands(names, dtype, layout, size):
    side = math.isqrt(size)
    shape = (size,) if layout in VECTORS else (size // 4, 4) if layout == "tall" else (side, side)

    def whole(dtype, seed):
        return _laid_out(_elements(dtype, math.prod(shape), seed).reshape(shape), layout)

    makers = {
        "a": lambda: whole(dtype, 0),
        "b": lambda: whole(dtype, 1),
        "m": lambda: whole("bool", 4),
        "r": lambda: whole("bool", 5),
        "s": lambda: np.sort(_elements(dtype, size, 3)),
        "p": lambda: np.random.default_rng(0).permutation(shape[0]),
        "u": lambda: _elements(dtype, shape[0], 6).copy(),
        "v": lambda: _elements(dtype, shape[-1], 7).copy(),
        "w": lambda: _elements(dtype, size, 9)[:20].copy(),
        "k": lambda: 3,
    }
    return [makers[name]() for name in names]
