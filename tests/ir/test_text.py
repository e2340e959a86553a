import random
import re
from collections import Counter

import pytest

from hussar.ir import ops, types
from hussar.ir.parser import ParseError, parse_module
from hussar.ir.printer import format_module
from hussar.ir.verify import VerifyError, verify_module
from hussar.opt.pipeline import optimise
from hussar.targets import target_named
from support.damage import damaged
from support.random_ir import random_program

AWKWARD = r"""export function @"a name\" \u00e9"(f32) -> (f32) fallible {
b0(v0: f32):
    v1: f32 = fadd v0, -0.0:f32 {fast} at "C:\\my file.py" "<lambda>" 1 2 3 4 at "b.py" g 5 0 0 0
    v2: f64 = copysign -inf, -nan
    v3: i64 = load @"x # y" {"my region" bounded}
    branch true, b1, b2(1e-07)
b1 cold:
    fail v3, v2 {"50% {of} \"it\""}
b2(v4: f64):
    return v1
}
"""
RARE_OPS = """function @g(i64) -> (i64, f64) {
b0(x: i64):
    s: i64 = slot {16}
    a: i64 = call x {@g(i64) -> (i64, f64)}
    b: f64 = result a {1}
    c: f64 = pure_call b {@atan}
    i: i32x4 = iota
    p: f64x2 = splat c
    m: m32x4 = lt i, 2:i32x4
    l: f64 = low p
    store_if s, i, m {frame}
    return a, l
}"""


def function(*lines, signature="(i64) -> (i64)"):
    return "\n".join([f"function @f{signature} {{", "entry(x: i64):", *lines, "}"])


def test_text_round_trips():
    assert format_module(parse_module(AWKWARD), positions=True) == AWKWARD
    for seed in range(12):
        module = parse_module(random_program(seed)[0])
        optimise(module, target_named("amd64:v3"))
        text = format_module(module)
        assert format_module(parse_module(text)) == text


@pytest.mark.parametrize("ending", [" \r\n", "\r"])
def test_a_file_as_other_systems_save_it_reads_the_same(ending):
    saved = f"\ufeff# a comment\n{AWKWARD}".replace("\n", ending).replace("    ", "\t").replace("v1", "größe")
    assert format_module(parse_module(saved), positions=True) == AWKWARD


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("y: i64 = plus x, 1", "3: expected an op, found 'plus'"),
        ("y: i65 = add x, 1", "3: expected a type, found 'i65'"),
        ("y: i64 = add x, z", "3: value z is never defined"),
        ("x: i64 = add x, 1", "3: value x is defined twice"),
        ("y: i64 = add x, 256:i8", "3: 256 does not fit i8"),
        ("y: f64 = fneg -1e999", "3: -1e999 does not fit f64"),
        ("y: f32 = fneg 1e39:f32", "3: 1e39 does not fit f32"),
        ("y: i64 = return x", "3: return has no value to name"),
        ("y: i64 = add x 1", "3: unexpected '1'"),
        ("y: i64 = load x", "3: expected '{', found the end of the line"),
        ("next:", "3: the block before must end"),
        ("jump nowhere", "4: an instruction must follow a label"),
    ],
)
def test_bad_text_gives_file_line_and_cause(line, cause):
    with pytest.raises(ParseError, match=re.escape(f"a.hir:{cause}")):
        parse_module(function(line, "return x"), "a.hir")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["y: i64 = add x, 1:i8", "return y"], "expected i64, found i8"),
        (["y: i64 = fadd x, x", "return y"], "fadd does not work on i64"),
        (["y: i64 = add x", "return y"], "add takes 2 operands"),
        (["y: i8 = sext x", "return x"], "sext cannot turn i64 into i8"),
        (["y: i64 = add y, 1", "return y"], "not defined on every path"),
        (["branch true, a, b", "a:", "y: i64 = neg x", "jump b", "b:", "return y"], "not defined on every path"),
        (["jump a(1.0)", "a(y: i64):", "return y"], "arguments do not match"),
        (["jump entry(x)"], "be no edge's target"),
        (["return"], "the function returns"),
        (['fail {"why"}'], "only a fallible function"),
        (["call {@f()}", "return x"], "with another signature"),
    ],
)
def test_the_verifier_names_the_fault(lines, cause):
    with pytest.raises(VerifyError, match=cause):
        verify_module(parse_module(function(*lines)))


def test_results_must_follow_their_own_call():
    call = "i64 = call {@g() -> (i64, i64)}"
    for between in (["jump next", "next:"], ["z: i64 = neg y"], ["z: i64 = call y {@h(i64) -> (i64)}"]):
        with pytest.raises(VerifyError, match="must follow its call directly"):
            verify_module(parse_module(function(f"y: {call}", *between, "second: i64 = result y {1}", "return x")))


def test_damaged_text_is_accepted_or_refused_but_never_crashes():
    rng, vocabulary, outcomes = random.Random(0), [*ops.BY_NAME, *types.BY_NAME], Counter()
    for text in [AWKWARD, RARE_OPS] * 750:
        try:
            module = parse_module(damaged(rng, text, vocabulary), "a.hir")
            verify_module(module)
        except (ParseError, VerifyError) as error:
            assert re.match(r"a\.hir:\d+: " if isinstance(error, ParseError) else "@", str(error))
            outcomes[type(error)] += 1
        else:
            printed = format_module(module, positions=True)
            assert format_module(parse_module(printed), positions=True) == printed
            outcomes[None] += 1
    assert all(outcomes[outcome] > 20 for outcome in (ParseError, VerifyError, None))
