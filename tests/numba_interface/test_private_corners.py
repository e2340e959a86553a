"""The undocumented parts of Numba that popular libraries use."""

import pickle

import numpy as np
import pytest

import hussar.numba as numba
from hussar.numba import types


def test_overloads_are_compile_results_whose_entry_points_convert():
    scaled = numba.njit(lambda a, factor: a[0] * factor)
    signature = (types.float32[::1], types.float32)
    scaled.compile(signature)
    result = scaled.overloads[signature]
    assert result.signature == types.float32(*signature) and not result.objectmode
    ones = np.ones(1, np.float32)
    assert result.entry_point(ones, 0.1) == float(np.float32(0.1)) != scaled(ones, 0.1)
    assert scaled.get_overload(signature) is result.entry_point
    with pytest.raises(TypeError, match="No matching definition"):
        result.entry_point(np.ones(1), 0.1)


def test_a_frozen_ufunc_casts_to_the_loops_that_it_was_given():
    halved = numba.vectorize(lambda x: x // 2)
    with pytest.raises(RuntimeError, match="no loop"):
        halved.disable_compile()
    halved._compile_for_argtys((types.int32,), types.int32)
    halved.add("float64(float64)")
    assert halved.ufunc.types == ["i->i", "d->d"]
    halved._frozen = True
    assert halved.types == ["i->i", "d->d"]
    for ufunc in (halved, pickle.loads(pickle.dumps(halved))):
        assert repr(ufunc(np.array([5], np.int8))) == "array([2], dtype=int32)"
        assert ufunc(np.array([5], np.int64)).dtype == np.float64
    with pytest.raises(RuntimeError, match="compilation disabled"):
        halved.add("int64(int64)")


def test_a_very_long_tuple_of_numbers_can_be_read():
    weights = tuple(np.arange(20_000.0))
    assert numba.njit(lambda k: weights[k] + weights[-1] + len(weights))(7) == 7 + 19_999 + 20_000
