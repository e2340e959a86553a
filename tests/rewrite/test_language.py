import builtins
import dis
import random
import re

import pytest

from hussar.ir import ops
from hussar.ir.function import Function, Signature, Value
from hussar.ir.types import F64, I8, I64
from hussar.rewrite import generate
from hussar.rewrite.arithmetic import FUNCTIONS
from hussar.rewrite.check import QUERIES, TYPE_CLASSES
from hussar.rewrite.maker import Maker
from hussar.rewrite.syntax import RuleError, parse_rules
from support.damage import damaged


class PlainMaker(Maker):
    def make(self, op, type, args, aux=None):
        return Value(op, type, args, aux)


def compiled(tmp_path, text):
    path = tmp_path / "règles.rules"
    path.write_bytes(text.encode(errors="replace"))
    namespace = {}
    exec(generate.generate(path), namespace)
    return namespace["g"]


@pytest.mark.parametrize("path", sorted(generate.PACKAGE.rglob("*.rules")), ids=lambda path: path.parent.name)
def test_committed_matchers_are_up_to_date(path):
    assert generate.matcher_path(path).read_text() == generate.generate(path), "run python -m hussar.rewrite.generate"


def test_rules_match_in_order_either_way_round_and_by_type(tmp_path):
    rules = ["\ufeffgroup g", "(add:i8 x (neg y)) => y  # é", "({add,sub} x (neg y)) =>", "\t({sub,add} x y)"]
    rules += ["(mul x $c) if is_power_of_two(c) => (shl x [log2(c)])", "(fadd x -0.0) => x"]
    match = compiled(tmp_path, "\r\n".join(rules))
    m = PlainMaker(Function("f", Signature((), ())))
    x, y, byte, real = (Value(ops.PARAM, type) for type in (I64, I64, I8, F64))
    result = match(Value(ops.ADD, I64, (Value(ops.NEG, I64, (y,)), x)), m)
    assert (result.op, result.args) == (ops.SUB, (x, y))
    assert match(Value(ops.ADD, I8, (byte, Value(ops.NEG, I8, (byte,)))), m) is byte
    assert match(Value(ops.MUL, I64, (x, m.const(I64, 8))), m).args == (x, m.const(I64, 3))
    assert match(Value(ops.MUL, I64, (x, m.const(I64, 6))), m) is None
    assert match(Value(ops.FADD, F64, (real, m.const(F64, -0.0))), m) is real
    assert match(Value(ops.FADD, F64, (real, m.const(F64, 0.0))), m) is None


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("(add x 0) x", "a rule reads 'pattern => result'"),
        ("(add x 0 => x", "a term or a ')' is missing"),
        ("(plus x 0) => x", "unknown op 'plus'"),
        ("(add x) => x", "add takes 2 operands, not 1"),
        ("(add x 0) => y", "'y' is not bound"),
        ("(add:i7 x 0) => x", "unknown type 'i7'"),
        ("(add.fast x 0) => x", "add has no fast form"),
        ("(add x $c) if x > 0 => x", "'x' is not a $constant"),
        ("(add x $c) if open(c) => x", "unknown function 'open'"),
        ("(add x $c) if c.real => x", "Attribute is outside of the arithmetic"),
        ("(add x $c) if c > => x", "cannot read 'c >'"),
        ("({add,sub} x 0) => ({neg} x)", "all braces of a rule must hold the same number"),
        ("(add x y) => (trunc (sext x))", "cannot tell the type of sext"),
        ("(add x y) => (checked_add x y)", "checked_add needs a reason"),
        ("(add x y) => (LEA x y)", "unknown op 'LEA'"),
        ("(fadd x 1e999) => x", "a number must be finite"),
        (f"(add x y) => 0x{'f' * 5000}", "a number must be finite, and fit in 128 bits"),
        (f"(add x y) => {'(neg ' * 400}x{')' * 400}", "the rule is nested more than 32 levels deep"),
        (f"(add x $c) if c{' + c' * 400} => x", "the rule is nested more than 32 levels deep"),
        (f"(add x $c) if {'-' * 10000}c => x", "the rule is nested more than 32 levels deep"),
        (f"{'(add x ' * 30}y{')' * 30} => x", "a pattern has at most 24 terms"),
        ('(floor x) => (pure_call "flo\u200bor" x)', "unexpected character '\\u200b'"),
        ("(add x $c) => [c, 1]", "Tuple is outside of the arithmetic"),
        ("(add x $c) if c in 3 => x", "'in' takes numbers between parentheses"),
        ("(add x $c) if c is 3 => x", "numbers are compared with == or !="),
        ("(add x $c) if min(c) => x", "min takes two numbers or more"),
        ("(add x y) => (zext:s s=(trunc:i8 x))", "'s' is neither one type nor a variable"),
    ],
    ids=lambda text: text[:40],
)
def test_a_bad_rule_gives_file_line_and_cause(tmp_path, rule, cause):
    with pytest.raises(RuleError, match=re.escape(f"règles.rules:4: {cause}")):
        compiled(tmp_path, f"# a comment\ngroup g\n(neg (neg x)) => x\n{rule}\n")


@pytest.mark.parametrize("name", ["class", "neg", "fits", "m"])
def test_a_group_cannot_take_a_name_that_is_in_use(tmp_path, name):
    with pytest.raises(RuleError, match=f"rules:2: '{name}' cannot name this rule's group"):
        compiled(tmp_path, f"group {name}\n(add x 0) => x")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_line_ending_ends_a_comment(ending):
    assert [rule.line for rule in parse_rules(ending.join(["# c", "group g", "(add x 0) => x"]), "a.rules")] == [3]


@pytest.mark.filterwarnings("ignore:invalid .* literal")  # Python still reads `1if`
def test_a_damaged_rule_is_refused_or_gives_a_matcher_whose_names_all_exist(tmp_path):
    rules = [rule.text for rule in generate.load_rules(generate.PACKAGE / "opt/generic.rules")]
    rng, vocabulary, accepted = random.Random(0), [*ops.BY_NAME, *TYPE_CLASSES, *QUERIES, *FUNCTIONS], 0
    for _ in range(1000):
        try:
            names = compiled(
                tmp_path, f"group g\n(neg x) => x\n{damaged(rng, rng.choice(rules), vocabulary)}"
            ).__globals__
        except RuleError as error:
            assert re.match(r"règles\.rules:\d+: ", str(error))
            continue
        accepted += 1
        for matcher in names["G_RULES"].values():
            used = {step.argval for step in dis.get_instructions(matcher) if step.opname == "LOAD_GLOBAL"}
            assert used <= {*names, *dir(builtins)}
    assert accepted > 30


def test_the_command_keeps_the_old_matcher_when_a_rule_is_bad(tmp_path, capsys):
    path = tmp_path / "my.rules"
    path.write_text("group g\n(neg (neg x)) => x\n")
    assert generate.main([str(path)]) == 0
    good = (tmp_path / "my_rules.py").read_text()
    path.write_text("(neg x) => x\n")
    assert generate.main([str(path)]) == 1
    assert "my.rules:1: a rule needs a 'group NAME' line" in capsys.readouterr().err
    assert (tmp_path / "my_rules.py").read_text() == good


def test_the_command_names_a_file_that_is_not_utf_8(tmp_path, capsys):
    path = tmp_path / "my.rules"
    path.write_text("# Größe\ngroup g\n", encoding="latin-1")
    assert generate.main([str(path)]) == 1
    assert "my.rules: this is not UTF-8 text" in capsys.readouterr().err
