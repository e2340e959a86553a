"""Reads the text that `hussar.ir.printer` writes. Values and blocks may have any name."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from hussar.ir import ops, types
from hussar.ir.c_types import MAX_BYTES, MAX_NESTING, UNSIGNED, Array, CType, Member, Struct, held_as, promoted
from hussar.ir.data import FORMAT_VERSION, Data, Item, Scalar, Unit, Zeros
from hussar.ir.domain import normalise
from hussar.ir.function import (
    Access,
    Block,
    Callee,
    Edge,
    Function,
    Module,
    Position,
    Signature,
    Value,
    c_signature,
    indirect,
)
from hussar.ir.types import BOOL, F64, I64, VOID, Type

T = TypeVar("T")
_TOKEN = re.compile(r'\s*(?:#.*|("(?:[^"\\]|\\.)*"|->|[-+]?\d[\d.]*(?:e[-+]?\d+)?|-?[\w.]+|\S))')
_NUMBER = re.compile(r"-?(\d[\d.]*(e[-+]?\d+)?|inf|nan)", re.ASCII)
_WORD = re.compile(r"[^\W\d][\w.]*")


class ParseError(Exception):
    """A mistake in IR text. Its message starts with the file and the line."""


def parse_module(text: str, file: str = "<text>") -> Module:
    return parse_unit(text, file).functions


def parse_unit(text: str, file: str = "<text>", locate: bool = False) -> Unit:
    """Parse IR text. With `locate`, an instruction that names no position has that of its line."""
    unit = Unit({}, {})
    reader: _FunctionReader | _DataReader | None = None
    for number, source in enumerate(re.split("\r\n?|\n", text.removeprefix("\ufeff")), 1):
        line = _Line(source, file, number)
        if not line.tokens:
            continue
        if reader is None and not any(unit) and line.accept("version"):
            if not 1 <= (version := line.count()) <= FORMAT_VERSION:
                line.refuse(f"the text has version {version}, and this Hussar reads only up to {FORMAT_VERSION}")
        else:
            reader = reader or _open(line, unit, locate)
            if isinstance(reader, _DataReader):
                reader.read(line)
            if line.accept("}"):
                reader.finish(line)
                reader = None
            elif line is not reader.opening and line.tokens:
                reader.read(line)
        if line.tokens:
            line.refuse(f"unexpected {line.peek()!r}")
    if reader:
        reader.opening.refuse(f"this {'data' if isinstance(reader, _DataReader) else 'function'} has no closing '}}'")
    return unit


def _open(line: _Line, unit: Unit, locate: bool) -> _FunctionReader | _DataReader:
    exported = line.accept("export")
    kind, name = line.take("'function' or 'data'", ("function", "data").__contains__), line.symbol()
    if name in unit.functions or name in unit.data:
        line.refuse(f"{kind} @{name} is defined twice")
    if kind == "data":
        return _DataReader(line, unit, name, exported)
    unit.functions[name] = Function(name, line.signature(), exported)
    return _FunctionReader(line, unit.functions[name], locate)


class _Line:
    def __init__(self, source: str, file: str, number: int) -> None:
        self.tokens: list[str] = [token for token in _TOKEN.findall(source.rstrip()) if token][::-1]
        self.file, self.number = file, number

    def refuse(self, cause: str) -> NoReturn:
        raise ParseError(f"{self.file}:{self.number}: {cause}")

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
        """Parse the items between parentheses, if there are any parentheses."""
        items: list[T] = []
        if self.accept("("):
            while not self.accept(")"):
                if items:
                    self.expect(",")
                items.append(item())
        return items

    def signature(self) -> Signature:
        listed = self.bracketed(lambda: None if self.accept("...") else self.c_type())
        results = self.bracketed(self.c_type) if self.accept("->") else []
        fallible, params = self.accept("fallible"), [type for type in listed if type]
        if all(isinstance(type, Type) for type in (*listed, *results)):
            return Signature(tuple(map(held_as, params)), tuple(map(held_as, results)), fallible)
        if (
            fallible
            or len(results) > 1
            or listed.count(None) > 1
            or any(held_as(t).lanes > 1 for t in params + results)
        ):
            self.refuse("a C signature has at most one result and one '...', no vectors, and is not fallible")
        fixed = listed.index(None) if None in listed else None
        for type in () if fixed is None else params[fixed:]:
            if promoted(type) != type:
                self.refuse(f"C passes no {type} after '...': convert it to {promoted(type)}")
        return c_signature(params, results[0] if results else None, fixed)

    def callee(self) -> Callee:
        return Callee(self.symbol(), self.signature()) if self.peek() == "@" else indirect(self.signature())

    def c_type(self, depth: int = 0) -> CType:
        if not self.accept("{"):
            return UNSIGNED[self.tokens.pop()] if self.peek() in UNSIGNED else self.type()
        members = [self.member(depth + 1)]
        while not self.accept("}"):
            self.expect(",")
            members.append(self.member(depth + 1))
        if (struct := Struct(members)).size > MAX_BYTES:
            self.refuse(f"a struct has at most {MAX_BYTES} bytes")
        return struct

    def member(self, depth: int) -> Member:
        if depth > MAX_NESTING:
            self.refuse(f"structs nest at most {MAX_NESTING} deep")
        type = self.c_type(depth)
        member: Member = type if isinstance(type, Struct) else held_as(type)
        if isinstance(member, Type) and member.lanes > 1:
            self.refuse("a struct cannot hold vectors")
        if self.accept("["):
            member = Array(member, self.count() or self.refuse("an array has at least one element"))
            self.expect("]")
        return member

    def at_constant(self) -> bool:
        return self.peek() in ("true", "false") or bool(_NUMBER.fullmatch(self.peek()))

    def constant(self) -> Scalar:
        if self.peek() in ("true", "false"):
            return Scalar(BOOL, int(self.tokens.pop() == "true"))
        text = self.tokens.pop()
        default = I64 if text.lstrip("-").isdigit() else F64
        type = self.type() if self.accept(":") else default
        try:
            number = float(text) if type.kind == "float" else int(text)
        except ValueError:
            self.refuse(f"{text} is no {type}")
        if type.kind == "float":
            fits = text.endswith("inf") or not math.isinf(normalise(type, number))
        else:
            fits = type.lowest <= number <= type.highest - type.lowest
        if not fits:
            self.refuse(f"{text} does not fit {type}")
        return Scalar(type, normalise(type, number))

    def position(self) -> Position | None:
        spans = []
        while self.accept("at"):
            spans.append((self.name(), self.name(), self.count(), self.count(), self.count(), self.count()))
        position = None
        for span in reversed(spans):
            position = Position(*span, position)
        return position


def _places(line: _Line) -> bytes:
    places = []
    while line.peek() != "}":
        places.append(int(line.take("a lane's place", lambda word: word.isdecimal() and int(word) < 128)))
    return bytes(places)


_AUX: dict[str, Callable[[_Line], Any]] = {
    "reason": _Line.name,
    "name": _Line.symbol,
    "count": _Line.count,
    "fast": lambda line: bool(line.take("'fast'", "fast".__eq__)),
    "access": lambda line: Access(line.name(), line.accept("bounded")),
    "places": _places,
    "callee": _Line.callee,
}


class _DataReader:
    def __init__(self, line: _Line, unit: Unit, name: str, exported: bool) -> None:
        self.opening, self.unit, self.name = line, unit, name
        self.empty = Data((), line.accept("writable"), exported)
        self.items: list[Item] = []
        line.expect("{")

    def read(self, line: _Line) -> None:
        while line.peek() not in ("", "}"):
            self.items.append(self._item(line))
            if line.peek() not in ("", "}"):
                line.expect(",")

    def finish(self, line: _Line) -> None:
        data = self.unit.data[self.name] = self.empty._replace(items=tuple(self.items))
        if data.layout()[1] > MAX_BYTES:
            self.opening.refuse(f"data has at most {MAX_BYTES} bytes")

    def _item(self, line: _Line) -> Item:
        if line.peek() == "@":
            return line.symbol()
        if line.accept("zeros"):
            return Zeros(line.count())
        if line.at_constant():
            scalar = line.constant()
            return scalar if scalar.type.lanes == 1 else line.refuse("write a vector in data lane by lane")
        is_hex = line.accept("hex")
        if not line.peek().startswith('"'):
            line.refuse("expected a constant, a symbol, a string, 'hex' or 'zeros'")
        try:
            return bytes.fromhex(line.name()) if is_hex else line.name().encode()
        except ValueError:
            line.refuse("expected pairs of hexadecimal digits" if is_hex else "the string has half a surrogate pair")


class _FunctionReader:
    def __init__(self, line: _Line, function: Function, locate: bool) -> None:
        self.function, self.locate = function, locate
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
        if self.locate and not value.position:
            value.position = Position(line.file, self.function.name, line.number)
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
        if line.at_constant():
            return self.function.const(*line.constant())
        name = line.take("an operand", _WORD.fullmatch)
        self.first_use.setdefault(("value", name), line)
        return self.values.setdefault(name, Value(ops.PARAM, VOID))
