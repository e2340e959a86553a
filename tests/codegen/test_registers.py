"""Parallel moves, and evidence that the allocation checker can fail. It checks every other test's code too."""

import random

import pytest

from hussar.codegen.allocate import Step, allocate
from hussar.codegen.assemble import assemble
from hussar.codegen.check_allocation import AllocationError, check_allocation
from hussar.codegen.lower import lower
from hussar.codegen.moves import Move, in_order
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.parser import parse_module
from hussar.ir.types import I64
from hussar.opt.pipeline import optimise
from hussar.opt.scalar.clean import clean
from hussar.targets import target_named
from support.random_ir import random_program

TARGET = target_named("amd64:v3")
SCRATCH = 99
SWAPPING = """
function @f(i64, i64, i64) -> (i64) {
entry(a: i64, b: i64, n: i64):
    jump head(a, b, n, 1.5)
head(x: i64, y: i64, left: i64, real: f64):
    twice: f64 = fadd real, real
    rest: f64 = pure_call twice, 7.0 {@fmod}
    sum: f64 = fadd rest, twice
    fewer: i64 = add left, -1
    more: bool = lt 0, fewer
    branch more, head(y, x, fewer, sum), out
out:
    quotient: i64 = udiv x, y
    whole: i64 = ftosi sum
    both: i64 = xor quotient, whole
    return both
}"""


def test_parallel_moves_happen_as_if_at_once():
    rng = random.Random(0)
    places = [*range(5), *(Value(ops.PARAM, I64, block=Block()) for _ in range(3))]
    for _ in range(3000):
        targets = rng.sample(places, rng.randint(0, len(places)))
        sources = rng.sample(targets, len(targets)) if rng.random() < 0.5 else rng.choices(places, k=len(targets))
        contents = {place: place for place in places}
        for to, source, _ in in_order([Move(*pair, I64) for pair in zip(targets, sources, strict=True)], (SCRATCH,)):
            held = contents[source]
            if isinstance(to, Value) or isinstance(source, Value):
                contents[SCRATCH] = None
            contents[to] = held
        wanted = dict(zip(targets, sources, strict=True))
        assert [contents[place] for place in places] == [wanted.get(place, place) for place in places]


def allocated():
    function = parse_module(SWAPPING)["f"]
    clean(function)
    lower(function, TARGET)
    allocation = allocate(function, TARGET)
    check_allocation(function, TARGET, allocation)
    return function, allocation


def test_the_checker_misses_no_lost_move_and_no_wrong_register():
    function, allocation = allocated()
    faults = 0
    for steps in (*allocation.steps.values(), *allocation.moves.values()):
        intact = list(steps)
        for n, step in enumerate(intact):
            if isinstance(step, Step) and not step.registers:
                continue
            wrong = [Step(step.value, step.out, [r ^ 1 for r in step.registers])] if isinstance(step, Step) else []
            steps[n : n + 1] = wrong
            with pytest.raises(AllocationError):
                check_allocation(function, TARGET, allocation)
            steps[:] = intact
            faults += 1
    assert faults > 12


def test_the_checker_notices_a_callee_saved_register_that_is_not_saved():
    function, allocation = allocated()
    with pytest.raises(AllocationError, match="not saved"):
        check_allocation(function, TARGET, allocation._replace(used=0))


def test_the_same_input_gives_the_same_bytes():
    def image(seed):
        module = parse_module(random_program(seed)[0])
        optimise(module, TARGET)
        return assemble(module, TARGET).image

    assert [image(seed) for seed in range(10)] == [image(seed) for seed in range(10)]
