"""The loops that whole-array code becomes: each is vectorised on every target, and exact at every short length."""

import random

import pytest

from hussar.ir import ops
from hussar.ir.parser import parse_module
from hussar.ir.types import BY_NAME
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.pipeline import optimise
from hussar.targets import target_named
from support.execute import AREA_BYTES, Address, Trial

LENGTHS = (0, 1, 7, 8, 9, 15, 16, 23, 31, 32, 33, 41, 75)


def loop(source, target, carried, body):
    """`body` has `x` and `y` from the two arrays, and the address `q` of y. It makes `new` from `old`."""
    lines = "\n".join(body.split(";"))
    return f"""
        export function @loop(i64, i64, i64, {carried}) -> ({carried}) {{
        entry(a: i64, b: i64, n: i64, start: {carried}):
            jump test(0, start)
        test(i: i64, old: {carried}):
            more: bool = lt i, n
            branch more, body, done
        body:
            j: i64 = mul i, {BY_NAME[source].size}
            k: i64 = mul i, {BY_NAME[target].size}
            p: i64 = add a, j
            q: i64 = add b, k
            x: {source} = load p {{memory}}
            y: {target} = load q {{memory}}
            {lines}
            next: i64 = add i, 1
            jump test(next, new)
        done:
            return old
        }}"""


def storing(source, target, body):
    return source, target, "i64", f"{body}; store q, z {{memory}}; new: i64 = add old, 1"


def extreme(t, operands, either="c, d"):
    tests = f"c: bool = flt {operands}; d: bool = fne x, x; e: bool = or {either}"
    return t, t, t, f"{tests}; new: {t} = select e, x, old"


SHAPES = {
    "greatest or NaN": extreme("f64", "old, x"),
    "least or NaN": extreme("f32", "x, old", "d, c"),
    "compare into bytes": storing("f64", "i8", "c: bool = flt x, 0.5; z: i8 = zext c"),
    "int32 to float64": storing("i32", "f64", "z: f64 = sitof x"),
    "float32 to float64": storing("f32", "f64", "z: f64 = fconvert x"),
    "select by bytes": storing("i8", "f64", "c: bool = ne x, 0:i8; z: f64 = select c, y, 2.0"),
    "bytes and a counter": ("i8", "i8", "i8", "z: i8 = xor x, old; store q, z {memory}; new: i8 = add old, 1:i8"),
    "count bytes": ("i8", "i8", "i64", "c: bool = ne x, 0:i8; w: i64 = zext c; new: i64 = add old, w"),
    "sum of shorts": ("i16", "i16", "i16", "new: i16 = add old, x"),
    "greatest byte": ("i8", "i8", "i8", "new: i8 = smax old, x"),
    "any byte": ("i8", "i8", "bool", "c: bool = eq x, 100:i8; new: bool = or old, c"),
    "all floats": ("f64", "f64", "bool", "c: bool = feq x, x; new: bool = and old, c"),
    "any of two widths": ("i8", "i32", "bool", "c: bool = eq x, 7:i8; d: bool = eq y, 7:i32; e: bool = or c, old;"
                          "new: bool = or e, d"),
}  # fmt: skip


def vector_loops(text, target):
    module = parse_module(text)
    optimise(module, target)
    return [
        each
        for each in module["loop"].loops
        if any(value.op is ops.LOAD and value.type.lanes > 1 for block in each.blocks for value in block.values)
    ]


@pytest.mark.parametrize("name", SHAPES)
def test_shape_is_vectorised_and_exact(name, machine):
    source, target, carried, _ = shape = SHAPES[name]
    if machine.target.vector_bytes and (machine.level != "s390x:z13" or carried != "f32"):
        assert vector_loops(loop(*shape), machine.target)
    rng, source, target = random.Random(name), BY_NAME[source], BY_NAME[target]
    calls = [
        [Address(source, source.size * rng.randrange(40)), Address(target, AREA_BYTES // 2), length, start]
        for length in LENGTHS
        for start in (0, 1)
    ]
    machine.check(Trial(loop(*shape), "loop", calls, machine.target.byte_order), optimised=True)


@pytest.mark.parametrize(
    ("op", "name"), [*((op, "i64") for op in UNCHECKED), *((ops.ADD_SAT, t) for t in ("i8", "i16", "i32"))], ids=str
)
def test_an_overflow_in_any_lane_is_noticed(op, name, machine):
    """The arrays hold their type's limits here and there, and each call starts at another element."""
    type, reason = BY_NAME[name], ' {"overflow"}' if op.exits else ""
    calls = [[Address(type, type.size * n), Address(type, AREA_BYTES // 2), 17, 0] for n in range(0, 100, 5)]
    for operand in (2, -2):
        text = loop(*storing(name, name, f"z: {name} = {op} x, {operand}:{name}{reason}"))
        text = text.replace(") {", ") fallible {", 1)
        machine.check(Trial(text, "loop", calls, machine.target.byte_order), optimised=True)


def test_a_fast_sum_has_several_accumulators():
    text = loop("f64", "f64", "f64", "z: f64 = fmul x, y; new: f64 = fadd old, z {fast}")
    unrolled, _ = vector_loops(text, target_named("amd64:v3"))
    assert sum(param.type.lanes > 1 for param in unrolled.header.params) == 4


def test_eight_bytes_are_enough_for_a_vector():
    loops = vector_loops(loop(*SHAPES["greatest byte"]), target_named("amd64:v3"))
    assert [each.header.params[-1].type.lanes for each in loops] == [32, 32, 8]
