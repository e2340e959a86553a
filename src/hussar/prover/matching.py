"""Runs one rule's matcher: the very lines that `hussar.rewrite.generate` writes for it."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from hussar.ir import ops, types
from hussar.ir.domain import normalise
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.rewrite.arithmetic import FUNCTIONS
from hussar.rewrite.check import TYPE_CLASSES
from hussar.rewrite.syntax import Rule, Term
from hussar.rewrite.translate import Translation, translate, type_set_name


class Level(NamedTuple):
    features: frozenset[str]
    vector_bytes: int


class Instruction(NamedTuple):
    """A machine op or a mode in a result."""

    op: object
    type: Type
    operands: tuple[Any, ...]


class Call(NamedTuple):
    """What an operand group makes of a value."""

    group: str
    type: Type
    value: Any


class Recorder:
    """The `m` of a matcher. It simplifies nothing, and `answer` says whether a value is `once` or `foldable`."""

    def __init__(self, level: Level, answer: Callable[[str, Value], Any]) -> None:
        self.features, self.vector_bytes = level
        self.once = partial(answer, "once")
        self.foldable = partial(answer, "foldable")
        self.made: list[Value | Instruction | Call] = []

    def fits(self) -> bool:
        """Tell whether the target's vectors can hold all that was made.

        The vectoriser uses no value that needs more.
        """
        return all(value.type.lanes == 1 or value.type.size <= self.vector_bytes for value in self.made)

    def const(self, type: Type, number: Any) -> Value:
        if isinstance(number, int | float):
            number = normalise(type, number)
        return Value(ops.CONST, type, (), number & 1 if type.kind == "bool" else number)

    def make(self, op: ops.Op, type: Type, args: tuple[Value, ...], aux: Any = None) -> Any:
        self.made.append(Value(op, type, args, aux))
        return self.made[-1]

    def machine(self, op: object, type: Type, operands: tuple[Any, ...]) -> Any:
        self.made.append(Instruction(op, type, operands))
        return self.made[-1]


def _call(group: str, value: Any, m: Recorder) -> Any:
    m.made.append(Call(group, value.type, value))
    return m.made[-1]


class Matcher:
    """A compiled rule. `applies` tries every order of commuting operands; the others take the pattern's order.

    `outline` builds the result with zero for each number, which shows its types and needs no arithmetic.
    """

    def __init__(self, rule: Rule, groups: set[str], machine_ops: ModuleType | None) -> None:
        namespace: dict[str, Any] = {**vars(types), **vars(ops), **FUNCTIONS, "machine": machine_ops}
        namespace.update({group: partial(_call, group) for group in groups})
        for term in rule.pattern.walk():
            namespace[type_set_name(term.types)] = {type for name in term.types for type in TYPE_CLASSES[name]}
        translations = list(translate(rule, groups))
        tests = [_nested([*steps, "return True"]) for steps, _ in translations]
        outline = next(translate(replace(rule, result=_without_numbers(rule.result)), groups))
        self.applies = _function([line for test in tests for line in test], namespace)
        self.applies_as_written = _function(tests[0], namespace)
        self.result = _function(_unconditional(translations[0]), namespace)
        self.outline = _function(_unconditional(outline), namespace)


def _without_numbers(term: Term) -> Term:
    return replace(term, args=tuple(map(_without_numbers, term.args)), expression=term.expression and ast.Constant(0))


def _function(body: list[str], namespace: dict[str, Any]) -> Callable[[Value, Recorder], Any]:
    defined: dict[str, Callable[[Value, Recorder], Any]] = {}
    exec("\n".join(["def run(v, m):", *body]), namespace, defined)
    return defined["run"]


def _unconditional(translation: Translation) -> list[str]:
    return _nested([*(step for step in translation.steps if not step.startswith("if ")), *translation.body])


def _nested(steps: list[str]) -> list[str]:
    lines, indent = [], "    "
    for step in steps:
        lines.append(indent + step)
        indent += "    " * step.startswith("if ")
    return lines
