"""Each generic rule against the ops' meanings, on random typings of its pattern, with boundary and random numbers."""

import ast
import itertools
import random
from pathlib import Path

import pytest

import hussar.opt
from hussar.ir import ops
from hussar.ir.evaluate import evaluate
from hussar.ir.function import Function, Signature, Value
from hussar.ir.types import BOOL, F32, F64, I8, I16, I32, I64, by_letter
from hussar.opt import generic_rules
from hussar.rewrite.check import TYPE_CLASSES
from hussar.rewrite.generate import load_rules
from hussar.rewrite.maker import Maker
from hussar.rewrite.translate import translate
from support.execute import random_number
from support.random_ir import typings

RULES = load_rules(Path(hussar.opt.__file__).with_name("generic.rules"))
SCALARS = (BOOL, I8, I16, I32, I64, F32, F64)
ATTEMPTS, ENOUGH = 600, 40


class PlainMaker(Maker):
    def make(self, op, type, args, aux=None):
        assert all(arg.type is by_letter(letter, args[-1].type) for letter, arg in zip(op.operands, args, strict=True))
        return Value(op, type, args, aux)


def instance(term, type, rng, m, bound):
    """A random value of that type that the pattern matches. Raises LookupError where there is none."""
    if term.types and not any(type in TYPE_CLASSES[name] for name in term.types):
        raise LookupError
    if term.name in bound:
        return {type: bound[term.name]}[bound[term.name].type]
    if term.kind == "op":
        op = ops.BY_NAME[term.op]
        choices = typings(op) if "T" in op.operands else [(I64, by_letter(op.result, I64))]
        main = rng.choice([main for main, result in choices if result is type])
        args = [instance(arg, by_letter(t, main), rng, m, bound) for t, arg in zip(op.operands, term.args, strict=True)]
        value = Value(op, type, tuple(args), True if term.fast else None)
    elif term.kind == "variable":
        value = Value(ops.PARAM, type)
    else:
        power = 1 << rng.randrange(type.bits)
        special = rng.choice([power, power - 1, rng.randrange(type.bits), type.bits - 1, 255, type.lowest])
        number = special if rng.random() < 0.5 else random_number(rng, type)
        value = m.const(type, number if term.kind == "constant" else ast.literal_eval(term.expression))
    if term.name not in ("", "_"):
        bound[term.name] = value
    return value


def number_of(value, variables, rng):
    """None where it is undefined, or takes an exit."""
    if value.op is ops.CONST:
        return value.aux
    if value.op is ops.PARAM:
        return variables.setdefault(value, random_number(rng, value.type))
    if value.op is ops.INSIDE and value.args[1].op is ops.CONST and value.args[1].aux > 0:
        top = value.args[1].aux - 1
        variables.setdefault(value.args[0], rng.choice((top, rng.randint(0, top))))
    operands = [number_of(arg, variables, rng) for arg in value.args]
    return None if None in operands else evaluate(value.op, value.type, [arg.type for arg in value.args], operands)


def matcher_of(rule):
    steps, body = next(translate(rule, set()))
    lines, indent = ["def match(v, m):"], "    "
    for step in steps:
        lines.append(indent + step)
        indent += "    " * step.startswith("if ")
    namespace = dict(vars(generic_rules))
    exec("\n".join([*lines, *(indent + line for line in body)]), namespace)
    return namespace["match"]


@pytest.mark.parametrize("part", range(2))
def test_generic_rules_keep_the_meaning(part):
    for rule in RULES[part::2]:
        rng, match, compared = random.Random(rule.text), matcher_of(rule), 0
        for type in itertools.islice(itertools.cycle(SCALARS), ATTEMPTS * len(SCALARS)):
            m = PlainMaker(Function("", Signature((), ())))
            try:
                value = instance(rule.pattern, type, rng, m, {})
            except LookupError:
                continue
            if (result := match(value, m)) is None:
                continue
            assert result.type is type, rule.text
            for _ in range(5):
                variables = {}
                before, after = number_of(value, variables, rng), number_of(result, variables, rng)
                if before is not None or value.op.exits:
                    loose = rule.pattern.fast and after == pytest.approx(before, rel=1e-6, abs=1e-37)
                    assert loose or repr(after) == repr(before), f"line {rule.line}: {rule.text}: {type}, {variables}"
            compared += 1
            if compared == ENOUGH:
                break
        assert compared, f"line {rule.line}: {rule.text} never applied"
