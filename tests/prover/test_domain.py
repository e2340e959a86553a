"""Terms mean what numbers mean: the ops, the term builder's own rewrites, and Python's arithmetic."""

import itertools
import math
import operator
import random

import pytest

from hussar.ir import ops
from hussar.ir.domain import NUMBERS, Bits, normalise
from hussar.ir.evaluate import evaluate
from hussar.ir.types import BOOL
from hussar.prover import paths, solver, terms
from hussar.prover.domains import Symbols
from hussar.prover.typings import signatures, types_within
from hussar.prover.unbounded import Whole
from hussar.rewrite.arithmetic import FUNCTIONS

D = Symbols()
FLOATS = (0.0, -0.0, 1.0, -1.5, 2.5, 0.1, math.inf, -math.inf, math.nan, 5e-324, 1e-45, 3e38, 1e308)
LIMITS = (127.5, 128.0, -128.5, -129.0, -(2.0**31), -(2.0**31) - 0.5, 2.0**31, -(2.0**63), 2.0**63)


def edges(type):
    if type.kind == "float":
        return [normalise(type, number) for number in (*FLOATS, *LIMITS)]
    return [type.wrap(n) for n in (0, 1, -1, 3, -7, type.bits, type.lowest, type.highest, (1 << 53) + 1)]


def holds(condition, given):
    return not solver.satisfiable(~condition, given=given)


@pytest.mark.parametrize("op", [op for op in ops.BY_NAME.values() if op.meaning and op is not ops.REMASK], ids=str)
def test_op_agrees_with_numbers(op):
    rng = random.Random(op.name)
    typed = [(result, operands) for result in types_within(0) for operands in signatures(op, result, 0)]
    assert typed
    for result, operands in typed:
        rows = list(itertools.product(*map(edges, operands)))
        agreed, given = terms.TRUE, {}
        for numbers in rng.sample(rows, min(len(rows), 22)):
            args = [D.constant(*pair) for pair in zip(operands, numbers, strict=True)]
            for n, arg in enumerate(args):
                if rng.random() < 0.5:  # a constant is folded as the term is built, and a variable by the solver
                    args[n] = terms.variable(f"x{len(given)}", arg.bits)
                    given[args[n]] = arg
            expected = evaluate(op, result, operands, numbers)
            if op.requires:
                agreed &= op.requires(D, result, *args) == D.constant(BOOL, expected is not None)
            if expected is not None:
                same = D.same_float if result.kind == "float" else operator.eq
                agreed &= same(op.meaning(D, result, *args), D.constant(result, expected))
        assert holds(agreed, given), (result, operands)


def test_slices_and_shifts_keep_their_value():
    rng = random.Random(0)
    steps = [
        lambda d, x, y, n: x << n,
        lambda d, x, y, n: x >> n,
        lambda d, x, y, n: d.lshr(x, (x & 0) + n),
        lambda d, x, y, n: x << n | d.zext(d.trunc(y, n or 1), 24),
        lambda d, x, y, n: d.sext(d.trunc(x, min(n + 1, 24)), 24),
        lambda d, x, y, n: d.zext(d.trunc(x, min(n + 1, 24)), 24),
        lambda d, x, y, n: d.trunc(d.sext(x, 40) >> n, 24),
        lambda d, x, y, n: x | y,
        lambda d, x, y, n: ~x,
    ]
    for _ in range(40):
        numbers = [Bits(rng.getrandbits(24), 24) for _ in range(2)]
        symbols = [terms.variable(name, 24) for name in "xy"]
        given = {symbol: terms.constant(number.signed, 24) for symbol, number in zip(symbols, numbers, strict=True)}
        for _ in range(25):
            step, n = rng.choice(steps), rng.choice((0, 4, 8, 12, 23, 24))
            i, j = rng.randrange(len(numbers)), rng.randrange(len(numbers))
            numbers.append(step(NUMBERS, numbers[i], numbers[j], n))
            symbols.append(step(D, symbols[i], symbols[j], n))
        assert holds(terms.every(x == n.signed for x, n in zip(symbols, numbers, strict=True)), given)


@pytest.mark.parametrize(
    "expression",
    [
        "a + b - a * b",
        "(a & b) + (a | 77) * (b ^ -a) - (~a & 255)",
        "a << b",
        "(1 << (b & 7)) - (a >> (b & 15))",
        "a // 7 + a // -3 * (b % 5) + b % -4",
        "abs(a) + min(a, b, 3) * max(a, -b) + (a < b) + (a >= -128)",
        "(10, 20, 30)[(a & 127) % 3] + {0: 5, 1: 7}[b & 1]",
        "log2(a) + is_power_of_two(b) + fits(a * b, 8)",
    ],
)
def test_unbounded_integers_are_pythons(expression):
    a, b = (terms.variable(name, 8) for name in "ab")
    found = list(paths.explore(lambda: eval(expression, {**FUNCTIONS, "a": Whole.of(a), "b": Whole.of(b)})))
    for x, y in itertools.product((-128, -1, 0, 6, 127), (-128, 0, 1, 64, 127)):
        try:
            expected = eval(expression, {**FUNCTIONS, "a": x, "b": y})
        except ValueError:
            expected = None
        agreed = terms.FALSE
        for facts, outcome in found:
            right = isinstance(outcome, ValueError) if expected is None else outcome == expected
            agreed |= terms.every(fact if way else ~fact for fact, way in facts) & right
        assert holds(agreed, {a: terms.constant(x, 8), b: terms.constant(y, 8)}), (x, y)
