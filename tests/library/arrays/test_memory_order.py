"""New arrays lie in memory as NumPy's do, so `ravel` and `reshape` give a view or a copy where NumPy's would."""

import pytest
from frontend.oracle import needs_numpy_2
from library.arrays.array_grid import ORDERS, check_form, forms

from support.sampling import one_in

pytestmark = needs_numpy_2

FORMS = forms(
    """
    a * 2, a + b, b - a, np.where(m, a, b), np.clip(a, b, 5), a ** 0, np.add(a, b, dtype=np.float32)
    a.T + b.T, a.T * 2 + a.T, a[..., None] + a[..., None, :], a + a[..., :1], a + a[0]
    c = a * 2; d = c + b; d[..., ::2] + 1, d.T - 1, c.strides == (c + 1).strides or min(c.shape) < 2
    (a + b)[1:].T * 2, (a * b)[None, ::-1] + m, (a - b)[0] + 1
    np.broadcast_to(a + 1, (2, *a.shape)) * 2, np.array(np.broadcast_to(b, a.shape)), np.broadcast_to(b, a.shape) + a
    a.astype(np.float32), np.copy(a), np.array(a), a.copy(), a.copy("K"), a.copy("A"), np.float32(a)
    np.array(a, order="A"), np.array(a, "f4", order="A"), np.asarray(a, order="A")
    np.asarray(a, "f4"), a.astype("f4", copy=False)
    np.zeros_like(a), np.ones_like(a + b), np.full_like(a, 2, order="A"), a.imag, a == None
    np.zeros_like(a, shape=(2, 3)), np.zeros_like(a, shape=(2, 3, 4)), np.ones_like(a, order="A", shape=(3, 2))
    a.round(), a.round(1), np.round(a, k)
    a.sum(0), a.max(-1), (a + b).mean(1), a.argmin(0), a.any(0), a.sum(1, keepdims=True), a.std(0), np.ptp(a, 1)
    a.sum(k), a.cumsum(k), a.prod(k, keepdims=True)
    a.cumsum(0), np.cumprod(a + b, -1), a.cumsum(), np.add.reduce(a), np.maximum.accumulate(a, 1)
    a[i], a[:, i], a[..., i], a[i, i], a[i, ..., i], a[:, i] + 1, a[1:, None, i]
    a[m.astype(np.int64) * 0], a[:, m.astype(np.int64) * 0], a[..., m[(0,) * (m.ndim - 1)]], np.nonzero(m)
    np.take(a, i, 0), np.take(a, i, -1), np.repeat(a, 2, 1), np.tile(a, 2), np.delete(a, 0, 1), np.roll(a, 1, 0)
    np.concatenate((a, a)), np.concatenate((a, m), -1), np.concatenate((a[:1], a[:1])), np.append(a, a + 1, 1)
    np.stack((a, a)), np.stack((a, m), 1), np.stack([a, a], -1), np.array([a, a]), np.dstack((a, a)), np.hstack((m, a))
    np.concatenate([a * n for n in range(3)]), np.stack([a[:, ::n] for n in (1, 1)]), np.concatenate(a)
    np.sort(a), np.argsort(a, 0, stable=True), np.median(a, 0), np.diff(a), np.flip(a) + 1, np.triu(a), np.nan_to_num(a)
    np.nansum(a, 0), np.nancumsum(a, 1), np.nanmean(a, -1), np.nanmax(a, 0), np.count_nonzero(a, 0), np.average(a, 0)
    np.isclose(a, b), np.linalg.norm(a, axis=0), np.isin(a, b), np.searchsorted(i * 0, a), np.subtract.outer(a, i)
    c = a * 1.0; c.ravel()[:1] = 99; d = c + b; d.reshape(-1)[:1] = 77; c, d
    c = a + b if j > 0 else b.T.T + a.copy(); c * 2, c.flags.c_contiguous, c.flags.f_contiguous
    c = np.broadcast_to(b, a.shape).ravel(); c[:1] = 7; c
    c = np.broadcast_to(a + 1, a.shape).reshape(-1); c += 1; c
    np.broadcast_to(b, a.shape).ravel(), np.ascontiguousarray(np.broadcast_to(b, a.shape)).shape
    """,
    ranks=(2, 2, 3, 3, 4),
    dtypes=("float64",),
    rounded=True,
    tame=True,
    layouts=ORDERS,
)


@pytest.mark.parametrize("form", one_in(3, FORMS), ids=str)
def test_a_sample(form):
    check_form(form, 0)


@pytest.mark.everywhere
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_every_form(form):
    for seed in range(1, 9):
        check_form(form, seed)
