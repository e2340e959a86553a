"""Every way to give a pattern types that the verifier accepts."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from hussar.ir import ops, types
from hussar.ir.domain import Number, normalise
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.ir.verify import type_fault
from hussar.rewrite.check import TYPE_CLASSES
from hussar.rewrite.syntax import Term


class Typing(NamedTuple):
    term: Term
    type: Type
    args: tuple[Typing, ...] = ()
    literal: Number | None = None

    def walk(self) -> Iterator[Typing]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def widest_lane(self) -> int:
        return max(each.type.bits for each in self.walk())

    def __str__(self) -> str:
        if self.term.kind == "op":
            return f"({' '.join([f'{self.term.op}:{self.type}', *map(str, self.args)])})"
        return f"{self.term.name}:{self.type}" if self.literal is None else str(self.literal)


@cache
def types_within(vector_bytes: int) -> tuple[Type, ...]:
    return tuple(type for type in types.BY_NAME.values() if type.lanes == 1 or type.size <= vector_bytes)


def typings(pattern: Term, type: Type, vector_bytes: int) -> Iterator[Typing]:
    for typing in _typings(pattern, type, vector_bytes):
        named = {(each.term.name, each.type) for each in typing.walk() if each.term.name not in ("", "_")}
        if len(named) == len(dict(named)):
            yield typing


def _typings(term: Term, type: Type, vector_bytes: int) -> Iterator[Typing]:
    if term.types and not any(type in TYPE_CLASSES[name] for name in term.types):
        return
    if term.kind == "op":
        for operands in signatures(ops.BY_NAME[term.op], type, vector_bytes):
            choices = [list(_typings(*pair, vector_bytes)) for pair in zip(term.args, operands, strict=True)]
            yield from (Typing(term, type, args) for args in itertools.product(*choices))
    elif type is types.VOID:
        return
    elif term.expression:
        number = ast.literal_eval(term.expression)
        yield Typing(term, type, (), normalise(type, number))
        if type.kind == "float" and isinstance(number, int) and not number:
            yield Typing(term, type, (), -0.0)  # which equals 0 as well
    else:
        yield Typing(term, type)


@cache
def signatures(op: ops.Op, result: Type, vector_bytes: int) -> list[tuple[Type, ...]]:
    if op in (ops.SPLAT, ops.IOTA):
        return [(result.lane,) * len(op.operands)] if result.lanes > 1 and result.kind in op.over else []
    found = []
    for main in types_within(vector_bytes) if "T" in op.operands else (result,):
        if op not in ops.ONLY_ON_VECTORS or (main.lanes > 1 and main.kind in op.over):
            operands = tuple(types.by_letter(letter.replace("*", "i64"), main) for letter in op.operands)
            if not type_fault(Value(op, result, tuple(Value(ops.PARAM, type) for type in operands))):
                found.append(operands)
    return found


def instantiate(typing: Typing, constant: Callable[[str, Type], Any]) -> Value:
    """Make a value that the pattern matches. `constant` gives the number in each `$name`.

    A variable becomes a parameter, with its name for `aux`.
    """
    names: dict[str, Value] = {}

    def build(typing: Typing) -> Value:
        term, type = typing.term, typing.type
        name = f"_{len(names)}" if term.name == "_" else term.name
        if name in names:
            return names[name]
        if term.kind == "op":
            op = ops.BY_NAME[term.op]
            value = Value(
                op, type, tuple(map(build, typing.args)), bytes(type.lanes) if op is ops.SHUFFLE else term.fast
            )
        elif term.kind == "variable":
            value = Value(ops.PARAM, type, (), name)
        else:
            value = Value(ops.CONST, type, (), constant(name, type) if typing.literal is None else typing.literal)
        if name:
            names[name] = value
        return value

    return build(typing)
