"""tracemalloc sees the arrays that compiled code returns as it sees NumPy's."""

import tracemalloc

import numpy as np
import pytest
from frontend.oracle import formula

import hussar


def traced_sizes():
    snapshot = tracemalloc.take_snapshot().filter_traces([tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)])
    return sorted(trace.size for trace in snapshot.traces)


@pytest.fixture
def tracing():
    yield tracemalloc.start
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("text", "nogil"),
    [("np.ones(n)", False), ("np.ones(n)", True), ("np.zeros((n, 3), np.int16), np.arange(n * 9)[::2]", False)],
)
def test_a_result_is_traced_until_it_is_freed(tracing, text, nogil):
    function = formula(text, "n")
    compiled = hussar.jit(function, nogil=nogil)
    compiled(1)
    tracing()
    kept = function(3000)
    expected = traced_sizes()
    del kept
    kept = compiled(3000)
    assert traced_sizes() == expected != []
    del kept
    assert traced_sizes() == []


def test_a_resized_result_is_traced_at_its_new_size(tracing):
    ones = hussar.jit(formula("np.ones(n)", "n"))
    ones(1)
    tracing()
    kept = ones(100)
    assert traced_sizes() == [800]
    kept.resize(5000, refcheck=False)
    assert traced_sizes() == [40000]
    del kept
    assert traced_sizes() == []
