"""`sorted` and `list.sort` beside CPython, on the shapes of data that take each path."""

import math
import random

import numpy as np
import pytest

import hussar
from support import audit


def first(pair):
    return pair[0]


def sort(keys, reverse):
    pairs = [(key, -n) for n, key in enumerate(keys)]
    pairs.sort(key=first, reverse=reverse)
    return pairs


KEYS = {
    "ints": lambda rng: rng.choice([rng.randint(-(2**63), 2**63 - 1), rng.randint(-9, 9), 1 << rng.randint(0, 62)]),
    "unsigned": lambda rng: np.uint64(rng.getrandbits(rng.choice([3, 64]))),
    "floats": lambda rng: rng.choice([0.0, -0.0, -math.inf, rng.gauss(0, 1), 1 + rng.randint(0, 9) * 2**-52]),
    "mixed": lambda rng: rng.choice([2**53 + rng.randint(-2, 2), 2.0**53, rng.randint(0, 3), rng.randint(0, 6) / 2]),
    "classes": lambda rng: rng.choice([int, np.uint8, bool])(rng.randint(0, 9)),
    "strings": lambda rng: rng.choice(["", "a shared start"]) + "".join(rng.choices("\0aÿĀ€", k=rng.randint(0, 9))),
    "tuples": lambda rng: (rng.randint(0, 2), rng.choice([0.5, 1.5, 2.5] * 99 + [math.nan])),
}


@pytest.mark.parametrize("kind", KEYS)
def test_it_is_stable_and_in_cpythons_order(kind):
    compiled, rng = hussar.jit(sort), random.Random(0)
    for length in (12, 13, 14, 18, 40, 300, 3000):
        keys = [KEYS[kind](rng) for _ in range(length)]
        if kind == "tuples":  # NaNs that are one object would be equal in CPython
            keys = [(a, b + 0) for a, b in keys]
        ordered = sorted(keys)
        for given in (keys, ordered, ordered[::-1], ordered + keys[:3], ordered + keys[: length // 3]):
            for reverse in (False, True) if kind != "tuples" or given is keys else ():
                assert repr(compiled(given, reverse)) == repr(sort(given, reverse))


def test_it_frees_its_room():
    def sorts(times):
        return sum([sorted([k % 7 for k in range(n, n + 40)])[0] for n in range(times)])

    with audit.audited():
        hussar.jit(sorts)(5)
    assert audit.references.value == 0
