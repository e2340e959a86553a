"""Each op's interval holds all that its meaning gives, for operands at and between the ends of theirs."""

import itertools
import random

import pytest

from hussar.ir import ops
from hussar.ir.evaluate import evaluate
from hussar.ir.function import Value
from hussar.ir.types import I64, by_letter
from hussar.opt.analysis.intervals import HAS_RULE, is_tracked, result_interval
from support.execute import random_number
from support.random_ir import typings


@pytest.mark.parametrize("op", HAS_RULE, ids=str)
def test_the_interval_holds_every_result(op):
    rng, compared = random.Random(op.name), 0
    choices = typings(op) if "T" in op.operands else [(I64, by_letter(op.result, I64))]
    for main, result in rng.choices([pair for pair in choices if is_tracked(pair[0])], k=150):
        types = [by_letter(letter, main) for letter in op.operands]
        small = rng.random() < 0.5
        points = [
            sorted(type.wrap(rng.randint(-6, 9)) if small else random_number(rng, type) for _ in range(3))
            for type in types
        ]
        value = Value(op, result, tuple(Value(ops.PARAM, type) for type in types))
        low, high = result_interval(value, [(each[0], each[-1]) for each in points])
        for operands in itertools.product(*points):
            number = evaluate(op, result, types, operands)
            if number is not None and not (op is ops.INDEX and operands[1] < 0):
                assert low <= number <= high, f"{op} of {operands}, as {main} within {points}"
                compared += 1
    assert compared > 100
