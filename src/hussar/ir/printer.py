"""IR as text. `hussar.ir.parser` reads it back; docs/ir.md has the grammar."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from typing import Any

from hussar.ir import ops
from hussar.ir.data import FORMAT_VERSION, Data, Item, Scalar, Unit, Zeros
from hussar.ir.domain import Number
from hussar.ir.function import Callee, Edge, Function, Module, Position, Signature, Value
from hussar.ir.types import BOOL, F64, I64, VOID, Type


def format_unit(unit: Unit) -> str:
    data = "".join(_data(name, each) for name, each in unit.data.items())
    return "\n".join(filter(None, [f"version {FORMAT_VERSION}\n", data, format_module(unit.functions)]))


def format_module(module: Module, positions: bool = False) -> str:
    return "\n".join(format_function(function, positions) for function in module.values())


def format_function(function: Function, positions: bool = False) -> str:
    printer = Printer(function)
    keyword = "export function" if function.exported else "function"
    lines = [f"{keyword} {_symbol(function.name)}{_signature(function.signature)} {{"]
    for block in function.blocks:
        params = ", ".join(f"{printer.names[param]}: {param.type}" for param in block.params)
        lines.append(f"{printer.labels[block]}{f'({params})' if params else ''}{' cold' if block.cold else ''}:")
        for value in (*block.values, block.end):
            line = printer.instruction(value, block.edges if value is block.end else [])
            lines.append(f"    {line}{_position(value.position) if positions else ''}")
    return "\n".join([*lines, "}\n"])


class Printer:
    """Names one function's blocks and values, in the order they stand."""

    def __init__(self, function: Function) -> None:
        self.labels = {block: f"b{n}" for n, block in enumerate(function.blocks)}
        named = (v for block in function.blocks for v in (*block.params, *block.values) if v.type is not VOID)
        self.names = {value: f"v{n}" for n, value in enumerate(named)}

    def instruction(self, value: Value, edges: list[Edge]) -> str:
        operands = [self.operand(arg) for arg in value.args]
        for edge in edges:
            args = ", ".join(map(self.operand, edge.args))
            operands.append(self.labels.get(edge.target, "b?") + (f"({args})" if args else ""))
        words = [value.op.name, ", ".join(operands)]
        if value.aux is not None:
            words.append(f"{{{_AUX.get(value.op.aux, str)(value.aux)}}}")
        text = " ".join(filter(None, words))
        return text if value.type is VOID else f"{self.names[value]}: {value.type} = {text}"

    def operand(self, value: Value) -> str:
        if value.op is ops.SYMBOL:
            return _symbol(value.aux)
        return _constant(value.type, value.aux) if value.op is ops.CONST else self.names.get(value, "v?")


def _constant(type: Type, number: Number) -> str:
    if type is BOOL:
        return "true" if number else "false"
    text = "-nan" if number != number and math.copysign(1, number) < 0 else repr(number)
    return text if type in (I64, F64) else f"{text}:{type}"


def _data(name: str, data: Data) -> str:
    items = ", ".join(map(_item, data.items))
    return f"{'export ' * data.exported}data {_symbol(name)}{' writable' * data.writable} {{{items}}}\n"


def _item(item: Item) -> str:
    if isinstance(item, Scalar):
        return _constant(*item)
    if isinstance(item, Zeros):
        return f"zeros {item.size}"
    if isinstance(item, str):
        return _symbol(item)
    try:
        return json.dumps(item.decode())
    except UnicodeDecodeError:
        return f'hex "{item.hex()}"'


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII) else json.dumps(name)


def _symbol(name: str) -> str:
    return f"@{_name(name)}"


def _signature(signature: Signature) -> str:
    taken, given = list(map(str, signature.params)), list(map(str, signature.results))
    if prototype := signature.prototype:
        taken, given = list(map(str, prototype.params)), [str(prototype.result)] if prototype.result else []
        if prototype.fixed is not None:
            taken.insert(prototype.fixed, "...")
    params, results = ", ".join(taken), ", ".join(given)
    return f"({params}){f' -> ({results})' if results else ''}{' fallible' if signature.fallible else ''}"


def _callee(callee: Callee) -> str:
    name, signature = callee
    return (
        _symbol(name) + _signature(signature) if name else _signature(signature._replace(params=signature.params[1:]))
    )


def _position(position: Position | None) -> str:
    text = ""
    while position:
        file, function, *span, position = position
        text += f" at {json.dumps(file)} {_name(function)} {' '.join(map(str, span))}"
    return text


_AUX: dict[str, Callable[[Any], str]] = {
    "reason": json.dumps,
    "name": _symbol,
    "fast": lambda _: "fast",
    "access": lambda access: _name(access.region) + (" bounded" if access.bounded else ""),
    "places": lambda places: " ".join(map(str, places)),
    "callee": _callee,
}
