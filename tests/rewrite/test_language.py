import re

import pytest

from hussar.ir import ops
from hussar.ir.function import Function, Signature, Value
from hussar.ir.types import F64, I8, I64
from hussar.rewrite import generate
from hussar.rewrite.maker import Maker
from hussar.rewrite.syntax import RuleError


class PlainMaker(Maker):
    def make(self, op, type, args, aux=None):
        return Value(op, type, args, aux)


def compiled(tmp_path, text):
    path = tmp_path / "règles.rules"
    path.write_bytes(text.encode())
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
    ],
)
def test_a_bad_rule_gives_file_line_and_cause(tmp_path, rule, cause):
    with pytest.raises(RuleError, match=re.escape(f"règles.rules:4: {cause}")):
        compiled(tmp_path, f"# a comment\ngroup g\n(neg (neg x)) => x\n{rule}\n")


def test_the_command_keeps_the_old_matcher_when_a_rule_is_bad(tmp_path, capsys):
    path = tmp_path / "my.rules"
    path.write_text("group g\n(neg (neg x)) => x\n")
    assert generate.main([str(path)]) == 0
    good = (tmp_path / "my_rules.py").read_text()
    path.write_text("(neg x) => x\n")
    assert generate.main([str(path)]) == 1
    assert "my.rules:1: a rule needs a 'group NAME' line" in capsys.readouterr().err
    assert (tmp_path / "my_rules.py").read_text() == good
