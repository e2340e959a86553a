"""Rules that are true, false or impossible, each in its own way."""

import re

import pytest

from hussar.prover import solver
from hussar.prover.book import Book, Source
from hussar.prover.judge import Status, judge

ADDRESS = "group address\nb => (BASED b 0)\n"
READABLE = ADDRESS + "group readable\n(load{} a) if foldable(v) => (address a)\nx => x\n"


def verdict(text, cpu="", group="simplify", before=""):
    """On the last rule."""
    book = Book(Source("t.rules", f"{before}group {'lower' if cpu else group}\n{text}", cpu))
    return judge(book, book.rules[-1])


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(solver, "BRIEF", 20_000)
    monkeypatch.setattr(solver, "PATIENT", 100_000)


@pytest.mark.parametrize(
    ("rule", "report"),
    [
        ("(sub x y) => (sub y x)", r"x = -?\d+, y = -?\d+: the pattern gives"),
        ("(lt x (add x 1)) => true", "x = 127: the pattern gives false and the result true"),
        ("(add x $c) if c == 1 << 40 => x", r"i64.*\n.*c = 0x10000000000"),
        ("(shl (shl x $a) $b) => (shl x [a + b])", "the pattern gives"),
        ("(fadd x 0.0) => x", "x = -0.0: the pattern gives 0.0 and the result -0.0"),
        ("(fadd x 0) => x", "x = -0.0"),
        ("(fsub x x) => 0.0", "x = (nan|-?inf): the pattern gives nan"),
        ("(not (flt x y)) => (fle y x)", "nan"),
        ("(fmul x $c) if 1e300 < c < 1e301 => x", r"f64.*\n.*c = [\d.]+e\+300"),
        ("(fadd x y) => (fadd.fast x y)", "the result is fast"),
        ("(fsub.fast x y) => (fsub.fast y x)", "the pattern gives"),
        ("(fsub.fast (fadd x y) y) => x", "the pattern gives"),
        ("(checked_add x y) => (add x y)", "the pattern exits and the result does not"),
        ("(checked_sub x $c) => (checked_add x [-c])", "c = -0x8000000000000000: the (pattern|result) exits"),
        ("(index i 5) => (index (smin i 5) 5)", r"the exit should report \w+ and reports 5"),
        ("(mul x 0) => (mul (udiv x x) 0)", "x = 0: the result traps"),
        ("(zext x:i8) => x", "the result is i8 and the pattern i16"),
        ("(zext x:i8) => (add (zext:i32 x) (zext:i64 x))", "ill-typed"),
        ("(shl x $n) => (mul x [1 << n])", r"n = -\d+: evaluating it raises ValueError"),
        ("(udiv x $d) if 1 << d == 4 => (lshr x 1)", "negative shift count"),
        ('(floor x:f64) => (pure_call "ceil" x)', "the pattern gives"),
        ('(floor x:f32) => (pure_call "floor" x)', "no meaning"),
    ],
)
def test_false_generic_rule_gets_a_counterexample(rule, report):
    status, detail = verdict(rule)
    assert status is Status.FALSE
    assert re.search(report, detail), detail


@pytest.mark.parametrize(
    ("rule", "report"),
    [
        ('(lshr:i8 x $n) => (ARITHMETIC "shr" x [n & 7])', "the pattern gives"),  # of the arbitrary upper bits
        ('(not:bool x) => (UNARY "not" x)', "the pattern gives [01] and"),
        ('(not:bool x) => (xor (UNARY "not" x) false)', "malformed boolean"),
        ("(zext x:i32) => x", "the pattern gives"),
        ("(to_bits x:f64) => x", "the result is f64"),
        ('(lshr:vi8 x 1) => (VECTOR "vpsrlw" x 1)', "in lane 0 the pattern gives"),
        ('(shl:vi32 x n) => (PACKED "vpsllv" x n)', "in lane"),
        ('(select (fle x y) x y) => (FLOAT "min" x y)', r"x = -?0.0, y = -?0.0"),
        ("(load:i64 a) => (LOAD (BASED a 1))", "reads 8 bytes"),
        ("(load:i16 a) => (LOAD:i32 (BASED a 0))", "reads 4 bytes"),
        ("(add:i64 x (load a)) => (ADD x (BASED a 0))", "no load that it may fold"),
        ("(store a x:i32) => (STORE:i16 (BASED a 0) x)", "stores 4 bytes and the result 2"),
        ("(store a x:i32) => (STORE:x (BASED a 4) x)", "stores at"),
        ("(store a x:i32) => (STORE:x (BASED a 0) a)", "in byte 0"),
        ("(index i 5) => (INDEX (smax i -9) [5]:i64)", "and reports -9"),
        ('(udiv:i32 x y) => (QUOTIENT "div" y x)', "traps"),
        ('(lt x:i32 y) => (COMPARE:x "cmp" x y "l")', "a condition, where a register"),
        ('(add:i32 x y) => (ARITHMETIC "plus" x y)', "KeyError"),
        ('(add:i32 x y) if has(v3) => (ARITHMETIC "sub" x y)', "with v3"),
    ],
)
def test_false_lowering_rule_gets_a_counterexample(rule, report):
    status, detail = verdict(rule, "amd64")
    assert status is Status.FALSE
    assert re.search(report, detail), detail


def test_caller_is_proved_for_each_form_of_its_operand():
    rule = "(add:int x y) => (ADD x (readable y))"
    assert verdict(rule, "amd64", before=READABLE.format(":i32|i64")).status is Status.PROVED
    assert "reads 4 bytes" in verdict(rule, "amd64", before=READABLE.format("")).detail


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("(add b $c) => (BASED b [c])", Status.PROVED),  # false for narrower types, which nothing passes
        ("(sub b $c) => (BASED b [c])", Status.FALSE),
        ("(add:i32 b $c) => (BASED b [c])", Status.IMPOSSIBLE),
    ],
)
def test_operand_group_is_proved_for_the_types_that_it_is_given(rule, status):
    text = f"group address\n{rule}\nb => (BASED b 0)\ngroup lower\n(load:i64 a) => (LOAD (address a))"
    book = Book(Source("t.rules", text, "amd64"))
    assert judge(book, book.rules[0]).status is status


@pytest.mark.parametrize(("order", "status"), [("<", Status.PROVED), (">", Status.FALSE)])
def test_memory_has_the_byte_order_of_the_target(order, status):
    book = Book(Source("t.rules", "group lower\n(trunc:int l=(load a)) if foldable(l) => (LOAD (BASED a 0))", "amd64"))
    book.byte_order = order
    assert judge(book, book.rules[0]).status is status


def test_big_endian_vector_is_read_only_at_its_own_lane_width():
    book = Book(Source("t.rules", 'group lower\n(and:vi8 x y) => (VECTOR:vi16 "vpand" x y)', "amd64"))
    book.byte_order = ">"
    assert "another lane width" in judge(book, book.rules[0]).detail


@pytest.mark.parametrize(
    "rule",
    [
        "(udiv:i64 x $d) if d > 2 and magic_shift(d, 64, 64) > 99 => x",
        "(add x:f32 y) => x",
        "(sext:i8 x) => x",
        "(and:i32 x 0xFFFFFFFF) => x",
        "(add x $c) if c > 5 and c < 3 => x",
        "(add:i8 x $c) if c == 200 => x",
        "(udiv x 0) => x",
        "(add x y) => (add y x)\n(add x 0) => x",
        "(mul x $c) if c < 9 => (mul c x)\n(mul x $c) if 0 < c < 2 => x",
    ],
)
def test_rule_that_can_never_apply_fails(rule):
    assert verdict(rule).status is Status.IMPOSSIBLE


def test_rule_may_rely_on_an_earlier_one():
    rule = "(smax x $c) if c >= -128 => (smax c x)\n(smax:i16 (sext x) $c) => (sext x)"
    assert verdict(rule).status is Status.PROVED
    assert verdict(rule.splitlines()[1]).status is Status.FALSE


@pytest.mark.parametrize(
    ("rule", "status"),
    [
        ("(fmul x 1.0) => x", Status.PROVED),
        ("(urem:i16 x $d) if is_power_of_two(d) => (and x [d - 1])", Status.PROVED),
        ("(ftosi:i8 x:f32) => (trunc (ftosi:i16 x))", Status.PROVED),
        ("(fsub.fast (fadd.fast x y) y) => x", Status.FASTMATH),
    ],
)
def test_true_rule(rule, status):
    assert verdict(rule).status is status


def test_only_the_expand_group_sees_vectors():
    assert verdict("(neg:vi8 x) => (sub 0 x)", group="expand").status is Status.PROVED
    assert verdict("(neg:vi8 x) => (sub 0 x)").status is Status.IMPOSSIBLE


MAGIC = (
    "(udiv:{type} x $d) if 2 < d < {top} and magic_factor(d, bits(x), bits(x)) < 1 << bits(x) => "
    "(lshr (umulh x [magic_factor(d, bits(x), bits(x) - {lost})]) [magic_shift(d, bits(x), bits(x) - {lost})])"
)


@pytest.mark.parametrize(("type", "top"), [("i8", 20), ("i64", 1 << 63)])
def test_division_by_a_magic_number_is_tested_and_never_proved(type, top):
    assert verdict(MAGIC.format(type=type, top=top, lost=0)).status is Status.TESTED
    assert verdict(MAGIC.format(type=type, top=top, lost=1)).status is Status.FALSE


def test_typing_that_neither_the_solver_nor_a_test_reaches_is_not_counted_as_proved():
    status, detail = verdict("(or:i8|i64 x $c) if c == 0 if bits(x) == 8 else c > 0 and 12345 / c == 0.001 => x")
    assert status is Status.TESTED
    assert "no numbers were found for 1" in detail


def test_rule_that_the_solver_gives_up_on_is_tested(impatient):
    rule = "(urem:i64 x y) => (select (ult x y) x (urem (sub x y) y))"
    assert verdict(rule).status is Status.TESTED
    assert verdict(rule.replace("ult", "ule")).status is Status.FALSE
