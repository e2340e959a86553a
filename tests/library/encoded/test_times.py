"""`datetime64` and `timedelta64`."""

import itertools
import pickle

import numpy as np
import pytest
from frontend.oracle import formula, needs_numpy_2
from library.encoded.beside_numpy import check, check_or_refused, shown

import hussar
import hussar.numba as nb

pytestmark = needs_numpy_2
D, T = np.datetime64, np.timedelta64
COUNTS = np.array([5, -7, -(2**63), 0, 86400 * 365 + 1, -1, 5, -86401, 1, 61])
ARRAYS = {
    "a": COUNTS.astype("M8[s]"),
    "b": COUNTS[::-1].astype("M8[D]"),
    "c": COUNTS[3:].astype("M8[s]"),
    "d": COUNTS.astype("m8[s]"),
    "e": np.roll(COUNTS, 3).astype("m8[ms]"),
    "g": COUNTS.reshape(2, 5).astype("m8[h]").T,
    "n": np.array([3, -2, 0, -1, 7, 1, 0, 2, 5, -9]),
    "r": np.array([1.5, -0.25, np.nan, np.inf, 0.0, 2, 3, -1e3, 1e-3, 7]),
    "x": D("2021-03-04T05:06:07"),
    "y": T(90, "m"),
}
SCALARS = [
    {"x": x, "z": z, "u": u, "v": v}
    for (x, u), (z, v) in itertools.product(
        zip(ARRAYS["a"], ARRAYS["d"], strict=True), zip(ARRAYS["b"], ARRAYS["e"], strict=True)
    )
]


@pytest.mark.parametrize(
    "text",
    [
        "x - z, x + v, v + z, x - v, u + v, u - v, x + 1, 2 + u, -u, +u, abs(u)",
        "x < z, x <= z, x == z, x != z, u > v, u >= v, u == 5, (x, 1) == (z, 1), x in (z, x + u)",
        "u / v, u // v, u % v, divmod(u, v), u * 3, -2.5 * u, u / 2, u // -2, u / 0, u / -1, u / 0.3, u * np.int8(2)",
        "np.isnat(x), np.isnan(u), np.isfinite(u), bool(u), not x, np.maximum(x, z), np.fmin(u, v), min(x, x + u)",
        "np.int64(x), np.float64(u), x.astype('M8[h]'), x.view(np.int64), u.astype(float), x.dtype, u.itemsize",
        "np.datetime64(x, 'D'), np.timedelta64(u, 'ms'), np.datetime64(int(np.int64(u)), 'ns'), "
        "isinstance(x, np.datetime64)",
        "w = x if u else None; w == x, w is None, w, f'{x} {u!r}'",
    ],
)
def test_scalars(text):
    check(text, *SCALARS)


@pytest.mark.parametrize(
    "text",
    [
        "a - b, b + e, a > x, a == b, d / e, d // e, d % e",
        "d * n, r * d, d / n, d / r, -d, np.isnat(g), np.minimum(d, e), np.clip(c, c[2], x)",
        "a[1:7:2], a[n], a[n > 0], g.T, g.copy(), a.reshape(2, 5), a.view(np.int64), n.view('m8[us]'), a",
        "a[0] = x; a[1] = b[0]; a[2] = 7; a[3] = '2001-02-03'; a[n < 0] = x; d[:] = e; d += y; d[4:6] = 'NaT'; a.dtype",
        "np.zeros(2, 'M8[ns]'), np.ones_like(g), np.full(2, x), np.array([x, b[0]]), "
        "np.where(n > 0, a, b), np.where(n, d, 0)",
        "a.min(), c.max(), a.max(), np.nanmin(a), np.nanmax(d), a.argmax(), c.argmin(), g.max(axis=0), np.ptp(c)",
        "d.sum(), d[3:].sum(), g.sum(1), d[3:].mean(), np.any(d), np.count_nonzero(d), np.diff(a)",
        "a.sort(); np.sort(g, 0), np.argsort(d, kind='stable'), np.unique(d)",
        "s = np.sort(a); np.searchsorted(s, b), np.searchsorted(s, a, 'right'), s.searchsorted(x)",
        "np.concatenate((a, b)), np.roll(d, 2), np.repeat(c, 2), np.take(a, n), np.array_equal(c, c), x in a",
        "r.astype('m8[s]'), n.astype('M8[Y]'), d.astype('M8[ms]'), d.astype(np.int32), "
        "d.astype(bool), d.astype(np.float32)",
        "np.median(d[3:]), np.cumsum(d), np.isin(a, c), d.astype('m8[Y]'), a.astype('M8'), np.partition(c, 2)[2]",
        "seen = {}\nfor t in c:\n    seen[t] = seen.get(t, 0) + 1\nseen, b[6] in seen, b[0] in seen",
        "items = [t for t in c]; items.sort(); items, np.array(items), list(set(items)), hash(x), max(items)",
        "total = np.timedelta64(0, 's')\nfor i in range(1, len(c)):\n    total += c[i] - c[i - 1]\ntotal",
    ],
)
def test_arrays(text):
    check(text, ARRAYS)


@pytest.mark.parametrize(
    "text",
    [
        "a + a",
        "d + d.astype('m8[M]')",
        "x * 2",
        "int(x)",
        "a[2].item()",
        "a[2:3].item()",
        "a.sum()",
        "n[0] = y; 0",
        "a[0] = 1.5; 0",
        "x == 5",
        "x if n[2] else b[0]",
        "np.datetime64(n[0], 's')",
        "np.datetime64('today') > x",
        "b.astype('M8[as]')",
        "np.array([x, y])",
        "a.astype(str).astype('M8')",
        "np.arange(x, x + y, y // 9)",
        "x == 'a'",
        "np.sign(d)",
        "np.nansum(d)",
        "np.nanargmax(d)",
        "np.concatenate((a, d))",
        "np.timedelta64(y, 'Y')",
        "g.mean(0)",
    ],
)
def test_what_has_no_native_form_is_not_guessed(text):
    check_or_refused(text, ARRAYS)


@pytest.mark.parametrize(
    "source", ["Y", "M", "D", "s", *[pytest.param(x, marks=pytest.mark.everywhere) for x in ("W", "3M", "25h", "ns")]]
)
def test_units_of_dates(source):
    counts = np.concatenate(
        [np.arange(-4900, 4900, 7), np.random.default_rng(0).integers(-(10**6), 10**6, 500), COUNTS[2:3]]
    )
    units = ["Y", "M", "W", "D", "2Y", "7m", "ms"]
    check(", ".join(f"a.astype('M8[{unit}]')" for unit in units), {"a": counts.astype(f"M8[{source}]")})


def test_each_unit_has_its_own_code():
    f = hussar.jit(formula("x + x"))
    for unit in ("s", "ms", "10s", "Y", "s"):
        for x in (T(3, unit), np.ones(2, f"m8[{unit}]")):
            assert shown(f(x, None)) == shown(x + x)
    with pytest.raises(hussar.CompileError, match="not supported"):
        f(np.ones(2, np.dtype("m8[s]").newbyteorder()), None)


def test_an_int_is_made_only_of_what_has_one():
    check("int(x), float(x)", {"x": D(5, "ns")}, {"x": D("NaT", "ns")}, {"x": T(-3, "Y")})


def test_globals_constants_fields_and_lists():
    records = np.array([(3, 1.5), (9, 2.5)], [("when", "M8[D]"), ("v", "f8")])
    text = "r[0]['when'] += DAY; r['when'] - START, r[1]['when'] < np.datetime64('1970-02'), DAYS[1], items[1], START"
    check(text, {"r": records, "items": [T(1, "s"), T(2, "s")]}, START=D("2020-01-01"), DAY=T(1, "D"), DAYS=ARRAYS["b"])


def test_an_array_comes_back_as_itself_or_as_a_view():
    a = ARRAYS["a"]
    same, counts, _ = hussar.jit(formula("x, x.view('m8[s]'), x + 1"))(a, None)
    assert same is a and counts.base is a and counts.dtype == "m8[s]"


def add(x, y):
    return x + y


def test_signatures_and_pickles():
    f = pickle.loads(pickle.dumps(nb.njit("NPDatetime('us')(NPDatetime('ms'), NPTimedelta('us'))")(formula("x + y"))))
    assert shown(f(D(1, "s"), T(2, "us"))) == shown(D(1000002, "us"))
    with pytest.raises(TypeError, match="No matching definition"):
        f(D(1, "ns"), T(2, "us"))
    assert nb.typeof(ARRAYS["a"]) == nb.types.NPDatetime("s")[::1] and nb.typeof(T(1)) == nb.types.NPTimedelta("")


def test_numba_gives_counts_for_int_and_hash():
    assert nb.njit(formula("int(x), hash(y)"))(D(7, "ns"), T(-1, "s")) == (7, -2)


def test_ufuncs_keep_their_units():
    a, d, e = ARRAYS["a"], ARRAYS["d"], ARRAYS["e"]
    lazy, declared = (
        hussar.vectorize(add),
        nb.vectorize(["NPTimedelta('ms')(NPTimedelta('ms'), NPTimedelta('ms'))"])(add),
    )
    assert shown((lazy(a, e), lazy(a, d), lazy.reduce(d[3:]))) == shown((a + e, a + d, d[3:].sum()))
    out = np.empty_like(e)
    assert declared(d, e, out=out) is out and shown(out) == shown(d + e)
    assert shown(hussar.jit(formula("g(x, y)", g=declared))(d, e)) == shown(d + e)
    with pytest.raises(TypeError, match="no loop"):
        declared(d.astype("m8[ns]"), e)

    @nb.guvectorize(["void(NPDatetime('s')[:], NPTimedelta('s')[:])"], "(n)->()")
    def span(x, out):
        out[0] = x[-1] - x[0]

    assert shown(span(a.reshape(2, 5))) == shown(a[4::5] - a[::5])
