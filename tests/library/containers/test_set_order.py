"""Sets iterate and pop in CPython's order, after any sequence of operations, and on their way to and from Python."""

import enum
import math
import random
from collections import namedtuple

import numpy as np
import pytest
from frontend.oracle import define, outcome

import hussar


class Level(enum.IntEnum):
    LOW = -1
    MIDDLE = 8
    HIGH = 16


class Colour(enum.Enum):
    RED = 1
    GREEN = 2
    BLUE = 3


Point = namedtuple("Point", "x y")

SIMPLE = ["s.add(keys[0])", "s.discard(keys[0])", "s.update(keys)", "if s: s.add(s.pop())", "if s: s.pop()", "s |= t"]
OPERATIONS = [
    *SIMPLE,
    *[f"s = s {sign} t" for sign in "|&-^"],
    *[f"s {sign}= t" for sign in "&-^"],
    *[
        f"s{assignment}.{method}({operand})"
        for assignment, methods in [
            (" = s", ["union", "intersection", "difference", "symmetric_difference"]),
            ("", ["update", "intersection_update", "difference_update", "symmetric_difference_update"]),
        ]
        for method in methods
        for operand in ("keys", "dict.fromkeys(keys)")
    ],
    "s = s.copy()",
    "s.clear()",
    "s = set(keys)",
    "s = {key for key in t}",
    "s = s.union(t, keys).difference(keys[:1], t)",
    "s.intersection_update(t, keys)",
    "for key in keys: s.discard(key)",
    "t = s",
    "s, t = t, s",
    "s, t = t, s",
]


def interpreter(operations):
    arms = "".join(f"        if code == {n}:\n            {text}\n" for n, text in enumerate(operations))
    return define(
        "def f(s, t, program):\n    seen = []\n    for code, keys in program:\n"
        f"{arms}        seen.append((code, list(s), s <= t, s.isdisjoint(t), s.issubset(keys)))\n"
        "    return seen, s, t\n"
    )


def future(result):
    """What a set shows from now on, which also depends on its dummies and on where `pop` stopped."""
    shown = repr(result)
    for key in list(result)[::2]:
        result.remove(key)
        result.add(key)
    return shown, result.__sizeof__(), [result.pop() for _ in range(len(result))]


def run(function, operations, make_key, seed):
    rng = random.Random(seed)
    spread = rng.choice([6, 30, 200])

    def keys():
        return [make_key(rng.randrange(-spread, spread)) for _ in range(rng.choice([1, 2, 5, 12, 80]))]

    s, t = set(keys()), set(keys())
    s.pop()
    s.update(keys()[:1])
    program = [(rng.randrange(len(operations)), keys()) for _ in range(rng.choice([1, 5, 40]))]
    seen, *results = function(s, t, program)
    return [*[(operations[code], repr(rest)) for code, *rest in seen], *map(future, [*results, s, t])]


def compare(operations, make_key, seeds):
    function = interpreter(operations)
    compiled = hussar.jit(function)
    for seed in range(seeds):
        assert run(compiled, operations, make_key, seed) == run(function, operations, make_key, seed), seed


@pytest.mark.everywhere
def test_every_operation_on_ints():
    compare(OPERATIONS, lambda n: n * 8 ** (n % 3), 300)


KEYS = {
    "tuple": lambda n: (n % 7, n / 4 if n % 3 else None, n % 2 == 0),
    "str": lambda n: "aé€😀"[n % 4] * (n % 70) + str(n),
    "float": lambda n: n / 8 * 10.0 ** (n % 5 * 9) if n else -math.inf,
    "large int": lambda n: n * (2**55 + 1),
    "complex": lambda n: complex(n % 5, n / 2),
    "np.uint64": lambda n: np.uint64(n % 2**64),
    "np.float32": lambda n: np.float32(n / 10),
    "bytes": lambda n: str(n).encode(),
    "enums": lambda n: (list(Level)[n % 3], list(Colour)[n // 3 % 3]),
    "named tuple": lambda n: Point(n % 3, np.int8(n // 3)),
}


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=pytest.mark.everywhere) if n > 1 else k for n, k in enumerate(KEYS)]
)
def test_kinds_of_keys(kind):
    compare(SIMPLE, KEYS[kind], 40)


@pytest.mark.everywhere
def test_every_operation_on_keys_that_hold_references():
    compare(OPERATIONS, KEYS["str"], 300)


def agree(body, *arguments, **names):
    function = define("def f(n):\n    " + body.replace("\n", "\n    "), **names)
    compiled = hussar.jit(function)
    for n in arguments:
        assert repr(outcome(compiled, n)) == repr(outcome(function, n))


def test_a_large_set_grows_as_in_cpython():
    agree("s = {k * 7919 % 1000003 * 4 for k in range(n)}\nreturn list(s)[::997]", 90000)


def test_text_shows_the_order():
    agree("s = {8 * k for k in range(n)}\ns.discard(8)\nreturn str(s), f'{s}', repr([s])", 0, 4, 12)


def test_which_of_two_equal_keys_is_kept():
    body = "s, t = {n}, {-n, 1.5}\ns.add(-n)\nd = {n: 1}\nd[-n] = 2\n"
    agree(body + "return s, d, s | t, t | s, s & t, t & s, s & {-n}, s.intersection([-n]), s & s", 0.0)


def test_keys_of_two_types():
    agree("s = set(range(n))\ns.intersection_update(range(29, -1, -9))\nreturn list(s - {2.0})", 3, 40)
    agree("return set(range(n)).intersection(np.arange(3)), {n} & {'a'}, {n}.isdisjoint({n / 1})", 2)


def test_nans_are_all_kept_and_can_be_returned():
    result = hussar.jit(lambda a: set(a))(np.array([np.nan, 1.0, np.nan]))
    assert len(result) == 3 and all(key in result for key in result)


def test_a_generator_is_read_as_far_as_cpython_reads_it():
    def counting(s, log, n):
        for k in range(n):
            log.append(len(s))
            yield k

    calls = "update difference_update intersection intersection_update isdisjoint issubset issuperset"
    steps = "".join(f"s = {{1, n // 4}}\ns.{call}(counting(s, log, n))\n" for call in calls.split())
    agree(f"log = []\n{steps}return log", 9, counting=counting)


def test_the_hash_of_text_is_pythons():
    text = "abc" * 30 + "é€😀"
    hashes = lambda s, b: ([hash(s[:k] + "") for k in range(len(s) + 1)], hash(s), hash(s[1:]), hash(b), hash(b[1:]))  # noqa: E731
    assert hussar.jit(hashes)(text, text.encode()) == hashes(text, text.encode())
    agree("s, seen = '', []\nfor k in range(n):\n s += str(k)\n seen += [hash(s), hash(s)]\nreturn seen", 40)
