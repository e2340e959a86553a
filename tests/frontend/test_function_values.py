"""Functions that are chosen at run time."""

import math

import numpy as np
import pytest
from frontend.oracle import agree

import hussar


def twice(x):
    return 2 * x


@hussar.jit
def refuses(x):
    raise ValueError(x)


def test_a_variable_a_tuple_and_a_list_of_functions():
    def f(k, x):
        chosen = twice if k else math.sqrt
        for _ in range(k):
            x = chosen(x)
            chosen = (np.negative, twice, abs, refuses)[k] if x > 3 else chosen
        steps = [twice, abs]
        steps.append(chosen)
        for step in steps:
            x = step(x)
        return x, chosen is twice, chosen != abs, chosen in (abs, math.sqrt), bool(chosen)

    agree(f, [(k, x) for k in range(4) for x in (0.5, 2.0)])


def test_the_results_keep_their_classes_and_the_function_is_returned():
    f = hussar.jit(lambda k, x: ((g := round if k else abs), g(x)))
    assert [repr(f(k, -2.25)) for k in (0, 1)] == [repr((abs, 2.25)), repr((round, -2))]


def test_results_that_do_not_join_are_refused():
    with pytest.raises(hussar.CompileError, match="would need to hold both"):
        hussar.jit(lambda k: (twice if k else np.ones)(k))(1)
