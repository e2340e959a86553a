"""Runs one rule's matcher: the very lines that `hussar.rewrite.generate` writes for it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

from hussar.ir import ops, types
from hussar.ir.domain import normalise
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.rewrite.arithmetic import FUNCTIONS
from hussar.rewrite.check import TYPE_CLASSES
from hussar.rewrite.syntax import Rule
from hussar.rewrite.translate import translate, type_set_name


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

    def __init__(self, features: frozenset[str], answer: Callable[[str, Value], Any]) -> None:
        self.features = features
        self.once = partial(answer, "once")
        self.foldable = partial(answer, "foldable")
        self.made: list[Value | Instruction | Call] = []

    def fits(self, vector_bytes: int) -> bool:
        """The vectoriser uses no value whose instructions need longer vectors than the target has."""
        return all(value.type.lanes == 1 or value.type.size <= vector_bytes for value in self.made)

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
    """`applies` tries every order of operands that commute. `result` takes them as the pattern has them."""

    def __init__(self, rule: Rule, groups: set[str], machine_ops: ModuleType | None) -> None:
        namespace: dict[str, Any] = {**vars(types), **vars(ops), **FUNCTIONS, "machine": machine_ops}
        namespace.update({group: partial(_call, group) for group in groups})
        for term in rule.pattern.walk():
            namespace[type_set_name(term.types)] = {type for name in term.types for type in TYPE_CLASSES[name]}
        translations = list(translate(rule, groups))
        lines = ["def _applies(v, m):"]
        for steps, _ in translations:
            lines += _nested([*steps, "return True"])
        lines += ["    return False", "def _result(v, m):"]
        steps, body = translations[0]
        lines += _nested([*(step for step in steps if not step.startswith("if ")), *body])
        lines += ["def _as_written(v, m):", *_nested([*steps, "return True"])]
        exec("\n".join(lines), namespace)
        self.applies: Callable[[Value, Recorder], bool] = namespace["_applies"]
        self.result: Callable[[Value, Recorder], Any] = namespace["_result"]
        self.applies_as_written: Callable[[Value, Recorder], bool | None] = namespace["_as_written"]


def _nested(steps: list[str]) -> list[str]:
    lines, indent = [], "    "
    for step in steps:
        lines.append(indent + step)
        indent += "    " * step.startswith("if ")
    return lines
