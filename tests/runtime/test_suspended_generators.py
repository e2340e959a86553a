"""What Python may do between two steps of a compiled generator."""

import copy

import numpy as np
import pytest
from frontend.oracle import define

import hussar

CHANGES = {
    "resized": lambda a: a.resize(1 << 20, refcheck=False),
    "reshaped": lambda a: a.resize((2, 3), refcheck=False),
    "frozen": lambda a: a.setflags(write=False),
}
HOLDERS = {
    "argument": "def f(a):\n for i in range(6): yield a[i]",
    "view": "def f(a):\n b = a[1:]\n for x in b: yield x",
    "global": "def f(_):\n for x in G: yield x",
    "in a list": "def f(_):\n kept = [G]\n for i in range(6): yield kept[0][i]",
    "typed call": "def f(_):\n for x in np.trim_zeros(G): yield x",
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_change_to_a_held_array_raises(holder):
    for change in CHANGES.values():
        a = np.arange(1.0, 7.0)
        generator = hussar.jit(define(HOLDERS[holder], G=a))(a)
        next(generator)
        change(a)
        with pytest.raises(RuntimeError, match="has changed its size, shape"):
            next(generator)


def test_the_base_of_an_argument_is_watched():
    a = np.arange(6.0)
    generator = hussar.jit(define(HOLDERS["argument"]))(a[:])
    next(generator)
    CHANGES["resized"](a)
    with pytest.raises(RuntimeError, match="has changed its size, shape"):
        next(generator)


def test_a_global_array_that_is_not_held_is_read_live():
    a = np.ones(2)
    generator = hussar.jit(define("def f():\n while True: yield len(G)", G=a))()
    next(generator)
    a.resize(9, refcheck=False)
    assert next(generator) == 9


@pytest.mark.parametrize("body", ["a = np.ones(4)\n while True: yield a", "a = [np.ones(4)]\n while True: yield a[0]"])
def test_a_yielded_array_cannot_move_while_it_is_held(body):
    generator = hussar.jit(define(f"def f():\n {body}"))()
    a = next(generator)
    with pytest.raises(ValueError, match="cannot resize"):
        a.resize(1 << 20, refcheck=False)
    assert next(generator) is a
    generator.close()
    a.resize(8, refcheck=False)


def test_a_yielded_array_that_is_not_held_can_be_resized():
    generator = hussar.jit(define("def f():\n own = np.ones(4)\n while True: yield own * 2"))()
    next(generator).resize(8, refcheck=False)
    assert next(generator).tolist() == [2] * 4


@pytest.mark.parametrize("values", [list(range(7)), ["a", "bc", "d"], [np.full(1, k) for k in range(3)]])
def test_a_rebound_global_is_seen(values):
    function = define("def f():\n for k in range(9): yield G * 2", G=values[0])
    generator = hussar.jit(function)()
    for value in values:
        function.__globals__["G"] = value
        assert next(generator) == value * 2


def test_a_rebound_global_array_outlives_its_name():
    function = define("def f():\n for x in G: yield x + G[0]", G=np.arange(99999.0))
    generator = hussar.jit(function)()
    next(generator)
    function.__globals__["G"] = np.full(1, 0.5)
    assert [next(generator), next(generator)] == [1.5, 2.5]


def test_a_rebound_global_that_changes_the_state_raises():
    function = define("def f():\n total = 0\n for k in range(9):\n  total += G\n  yield total", G=1)
    generator = hussar.jit(function)()
    next(generator)
    function.__globals__["G"] = 0.5
    with pytest.raises(RuntimeError, match="Make a new generator"):
        next(generator)


SHARING = [
    "path = []\n for k in range(3):\n  path.append(k)\n  yield path\n path.pop()",
    "row = [1]\n for k in range(4):\n  yield k, row\n  row = [x + y for x, y in zip([0] + row, row + [0])]",
    "a, b = {0: 0}, {1: 1}\n for k in range(4):\n  yield a\n  a, b = b, a\n  a[k] = -k",
    "grid = [[0]]\n for k in range(3):\n  yield grid\n  grid = [[k], [k, k]]",
]


@pytest.mark.parametrize("body", SHARING)
def test_a_container_that_is_yielded_and_kept_is_one_object(body):
    def history(generator):
        items = []
        return [copy.deepcopy(items) for item in generator if not items.append(item)], items

    function = define(f"def f():\n {body}")
    assert history(hussar.jit(function)()) == history(function())


def test_sharing_that_cannot_be_followed_is_loud():
    generator = hussar.jit(define(f"def f():\n {SHARING[0]}"))()
    next(generator).clear()
    with pytest.raises(RuntimeError, match="still uses has been changed"):
        next(generator)
    with pytest.raises(RuntimeError, match="changed nested containers"):
        list(hussar.jit(define("def f():\n grid = [[0]]\n yield grid\n grid[0][0] = 1"))())
    with pytest.raises(hussar.CompileError, match="keeps in another"):
        hussar.jit(define("def f():\n rows = [[0]]\n yield rows[0]\n rows[0][0] = 1"))()


def test_a_generator_expression_can_be_returned():
    def f(a, k):
        return (x * k for x in a if x)

    a = np.arange(4)
    assert list(hussar.jit(f)(a, 2)) == list(f(a, 2))
