import random
import re

import pytest

from hussar.ir.parser import ParseError, parse_module
from hussar.ir.printer import format_module
from hussar.ir.verify import VerifyError, verify_module
from hussar.opt.pipeline import optimise
from hussar.targets import target_named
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


def function(*lines, signature="(i64) -> (i64)"):
    return "\n".join([f"function @f{signature} {{", "entry(x: i64):", *lines, "}"])


def test_text_round_trips():
    assert format_module(parse_module(AWKWARD), positions=True) == AWKWARD
    for seed in range(12):
        module = parse_module(random_program(seed)[0])
        optimise(module, target_named("amd64:v3"))
        text = format_module(module)
        assert format_module(parse_module(text)) == text


def test_a_file_as_windows_saves_it_reads_the_same():
    saved = "\ufeff" + AWKWARD.replace("\n", " \r\n").replace("    ", "\t").replace("v1", "größe")
    assert format_module(parse_module(saved), positions=True) == AWKWARD


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("y: i64 = plus x, 1", "3: expected an op, found 'plus'"),
        ("y: i65 = add x, 1", "3: expected a type, found 'i65'"),
        ("y: i64 = add x, z", "3: value z is never defined"),
        ("x: i64 = add x, 1", "3: value x is defined twice"),
        ("y: i64 = add x, 256:i8", "3: 256 does not fit i8"),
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


def test_damaged_text_is_accepted_or_refused_but_never_crashes():
    rng = random.Random(0)
    words = re.findall(r"\w+|\s+|.", AWKWARD)
    refused = 0
    for _ in range(1500):
        damaged = list(words)
        damaged[rng.randrange(len(words))] = rng.choice(["", "9" * 30, "low", "result", "splat", *words])
        try:
            verify_module(parse_module("".join(damaged)))
        except (ParseError, VerifyError):
            refused += 1
    assert refused > 700
