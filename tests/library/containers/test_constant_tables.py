"""Long tuples of constants."""

import numpy as np

import hussar

INTS, HALVES = tuple(k * 7919 % 10007 - 5000 for k in range(5000)), tuple(np.float32(k / 2) for k in range(40))
WORDS, FLAGS = tuple(f"w{k}" for k in range(500)), (True, False, False) * 20


def last(items):
    return items[len(items) - 1]


def looked_up(i):
    found = i in INTS, i / 2 in HALVES, np.uint8(i & 127) in INTS, f"w{i}" in WORDS
    return found, INTS[i], HALVES[i % 40], FLAGS[i % 60], last(INTS), sum(HALVES), INTS.count(i), max(INTS)


def test_they_are_searched_and_indexed_as_tables():
    compiled = hussar.jit(looked_up)
    for i in (-5000, -4999, -1, 0, 1, 39, 40, 499, 500, 2919, 4999):
        assert repr(compiled(i)) == repr(looked_up(i))
    assert len(compiled.inspect_ir().splitlines()) < 2000
