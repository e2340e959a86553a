"""Reads the text that `hussar.ir.printer` writes. Values and blocks may have any name."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from hussar.ir import ops, types
from hussar.ir.domain import normalise
from hussar.ir.function import Access, Block, Callee, Edge, Function, Module, Position, Signature, Value
from hussar.ir.types import BOOL, F64, I64, VOID, Type

T = TypeVar("T")
_TOKEN = re.compile(r'\s*(?:#.*|("(?:[^"\\]|\\.)*"|->|[-+]?\d[\d.]*(?:e[-+]?\d+)?|-?[\w.]+|\S))')
_NUMBER = re.compile(r"-?(\d[\d.]*(e[-+]?\d+)?|inf|nan)", re.ASCII)
_WORD = re.compile(r"[^\W\d][\w.]*")


class ParseError(Exception):
    """Its message starts with the file and the line."""


def parse_module(text: str, file: str = "<text>") -> Module:
    module: Module = {}
    reader: _FunctionReader | None = None
    for number, source in enumerate(re.split("\r\n?|\n", text.removeprefix("\ufeff")), 1):
        line = _Line(source, f"{file}:{number}")
        if not line.tokens:
            continue
        if reader is None:
            reader = _FunctionReader(line)
            if module.setdefault(reader.function.name, reader.function) is not reader.function:
                line.refuse(f"function @{reader.function.name} is defined twice")
        elif line.accept("}"):
            reader.finish(line)
            reader = None
        else:
            reader.read(line)
        if line.tokens:
            line.refuse(f"unexpected {line.peek()!r}")
    if reader:
        reader.opening.refuse("this function has no closing '}'")
    return module


class _Line:
    def __init__(self, source: str, place: str) -> None:
        self.tokens: list[str] = [token for token in _TOKEN.findall(source.rstrip()) if token][::-1]
        self.place = place

    def refuse(self, cause: str) -> NoReturn:
        raise ParseError(f"{self.place}: {cause}")

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.tokens.pop())

    def take(self, wanted: str, valid: Callable[[str], object]) -> str:
        if not self.tokens or not valid(self.peek()):
            self.refuse(f"expected {wanted}, found {repr(self.peek()) if self.tokens else 'the end of the line'}")
        return self.tokens.pop()

    def expect(self, token: str) -> None:
        self.take(repr(token), token.__eq__)

    def word(self) -> str:
        return self.take("a name", _WORD.fullmatch)

    def name(self) -> str:
        if not self.peek().startswith('"'):
            return self.word()
        try:
            return str(json.loads(self.tokens.pop()))
        except ValueError:
            self.refuse("a string is not closed, or has a bad escape")

    def symbol(self) -> str:
        self.expect("@")
        return self.name()

    def count(self) -> int:
        return int(self.take("a count", re.compile(r"[0-9]{1,18}").fullmatch))

    def type(self) -> Type:
        return types.BY_NAME[self.take("a type", lambda name: name in types.BY_NAME and name != "void")]

    def op(self) -> ops.Op:
        return ops.BY_NAME[self.take("an op", ops.BY_NAME.__contains__)]

    def bracketed(self, item: Callable[[], T]) -> list[T]:
        """The items between parentheses, if there are any parentheses."""
        items: list[T] = []
        if self.accept("("):
            while not self.accept(")"):
                if items:
                    self.expect(",")
                items.append(item())
        return items

    def signature(self) -> Signature:
        params = self.bracketed(self.type)
        results = self.bracketed(self.type) if self.accept("->") else []
        return Signature(tuple(params), tuple(results), self.accept("fallible"))

    def position(self) -> Position | None:
        spans = []
        while self.accept("at"):
            spans.append((self.name(), self.name(), self.count(), self.count(), self.count(), self.count()))
        position = None
        for span in reversed(spans):
            position = Position(*span, position)
        return position


_AUX: dict[str, Callable[[_Line], Any]] = {
    "reason": _Line.name,
    "name": _Line.symbol,
    "count": _Line.count,
    "fast": lambda line: bool(line.take("'fast'", "fast".__eq__)),
    "access": lambda line: Access(line.name(), line.accept("bounded")),
    "callee": lambda line: Callee(line.symbol(), line.signature()),
}


class _FunctionReader:
    def __init__(self, line: _Line) -> None:
        exported = line.accept("export")
        line.expect("function")
        self.function = Function(line.symbol(), line.signature(), exported)
        line.expect("{")
        self.function.blocks = []
        self.opening = line
        self.block: Block | None = None  # the one that has no end yet
        self.values: dict[str, Value] = {}
        self.blocks: dict[str, Block] = {}
        self.defined: set[tuple[str, str]] = set()
        self.first_use: dict[tuple[str, str], _Line] = {}

    def read(self, line: _Line) -> None:
        if line.tokens[0] == ":":
            self._label(line)
        elif self.block:
            self._instruction(line, self.block)
        else:
            line.refuse("an instruction must follow a label, and come before its block's end")

    def finish(self, line: _Line) -> None:
        if self.block or not self.function.blocks:
            line.refuse("the last block must end with jump, branch, return or fail")
        for (kind, name), use in self.first_use.items():
            if (kind, name) not in self.defined:
                use.refuse(f"{kind} {name} is never defined")

    def _label(self, line: _Line) -> None:
        if self.block:
            line.refuse("the block before must end with jump, branch, return or fail")
        name = self._defining(line, "block")
        block = self.block = self.blocks.setdefault(name, Block())
        block.params = line.bracketed(lambda: self._definition(line))
        for param in block.params:
            param.block = block
        block.cold = line.accept("cold")
        line.expect(":")
        self.function.blocks.append(block)

    def _instruction(self, line: _Line, block: Block) -> None:
        value = self._definition(line) if line.tokens[-2:-1] == [":"] else Value(ops.PARAM, VOID)
        if value.type is not VOID:
            line.expect("=")
        op = value.op = line.op()
        if op in (ops.CONST, ops.SYMBOL, ops.PARAM):
            line.refuse(f"{op} is not an instruction")
        if op.ends and value.type is not VOID:
            line.refuse(f"{op} has no value to name")
        args: list[Value] = []
        if op is ops.BRANCH:
            args.append(self._operand(line))
            for _ in range(2):
                line.expect(",")
                block.edges.append(self._edge(line, block))
        elif op is ops.JUMP:
            block.edges.append(self._edge(line, block))
        elif line.peek() not in ("", "{", "at"):
            args.append(self._operand(line))
            while line.accept(","):
                args.append(self._operand(line))
        if op.aux and (op.aux != "fast" or line.peek() == "{"):
            line.expect("{")
            value.aux = _AUX[op.aux](line)
            line.expect("}")
        value.args, value.position, value.block = tuple(args), line.position(), block
        if op.ends:
            block.end, self.block = value, None
        else:
            block.values.append(value)

    def _defining(self, line: _Line, kind: str) -> str:
        name = line.word()
        if kind == "value" and (name in ("true", "false", "at") or _NUMBER.fullmatch(name)):
            line.refuse(f"{name} cannot name a value")
        if (kind, name) in self.defined:
            line.refuse(f"{kind} {name} is defined twice")
        self.defined.add((kind, name))
        return name

    def _definition(self, line: _Line) -> Value:
        value = self.values.setdefault(self._defining(line, "value"), Value(ops.PARAM, VOID))
        line.expect(":")
        value.type = line.type()
        return value

    def _edge(self, line: _Line, source: Block) -> Edge:
        name = line.word()
        self.first_use.setdefault(("block", name), line)
        return Edge(source, self.blocks.setdefault(name, Block()), line.bracketed(lambda: self._operand(line)))

    def _operand(self, line: _Line) -> Value:
        if line.peek() == "@":
            return self.function.symbol(line.symbol())
        if line.peek() in ("true", "false"):
            return self.function.const(BOOL, line.tokens.pop() == "true")
        if _NUMBER.fullmatch(line.peek()):
            return self._constant(line)
        name = line.take("an operand", _WORD.fullmatch)
        self.first_use.setdefault(("value", name), line)
        return self.values.setdefault(name, Value(ops.PARAM, VOID))

    def _constant(self, line: _Line) -> Value:
        text = line.tokens.pop()
        type = line.type() if line.accept(":") else I64 if text.lstrip("-").isdigit() else F64
        try:
            number = float(text) if type.kind == "float" else int(text)
        except ValueError:
            line.refuse(f"{text} is no {type}")
        if type.kind == "float":
            fits = text.endswith("inf") or not math.isinf(normalise(type, number))
        else:
            fits = type.lowest <= number <= type.highest - type.lowest
        if not fits:
            line.refuse(f"{text} does not fit {type}")
        return self.function.const(type, number)
