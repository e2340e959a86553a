"""`scipy.special`, called directly."""

import numpy as np
import pytest

import hussar

special = pytest.importorskip("scipy.special")


def mixed(x, n):
    return special.gammaln(x + 1) - special.ndtr(x), special.eval_legendre(n, x), special.xlogy(n, x), special.psi(x)


@pytest.mark.parametrize("x", [0.25, np.float64(-1), np.linspace(-2, 9, 12).reshape(3, 4).T, np.arange(5)])
def test_doubles_need_no_python(x):
    compiled = hussar.jit(mixed)
    assert repr(compiled(x, 3)) == repr(mixed(x, 3))
    np.testing.assert_array_equal(compiled(x, 3), mixed(x, 3))
    assert "scipy.gammaln.d" in compiled.inspect_ir() and "PyObject_Vectorcall" not in compiled.inspect_ir()


@pytest.mark.parametrize("x", [np.float32(0.25), np.ones(2, np.complex128)])
def test_other_types_have_scipys_results(x):
    def others(x):
        return special.erf(x), special.sici(x)

    assert repr(hussar.jit(others)(x)) == repr(others(x))


def test_starred_targets_feed_a_model():
    def likelihood(theta, x):
        *beta, scale = theta
        first, *_ = beta
        return np.sum(special.expit(x @ np.array(beta)) * scale) + first

    theta, x = np.array([0.5, -1, 2]), np.arange(6.0).reshape(3, 2)
    assert hussar.jit(likelihood)(theta, x) == pytest.approx(likelihood(theta, x), rel=1e-14)
    with pytest.raises(ValueError, match=r"expected at least 1, got 0"):
        hussar.jit(likelihood)(theta[:1], x)


def test_expit_of_a_number_is_exact():
    compiled = hussar.jit(lambda x: special.expit(x))
    for x in (*np.linspace(-800, 800, 999), np.inf, -np.inf, np.nan, 0.1, -3):
        assert repr(compiled(x)) == repr(special.expit(x))
