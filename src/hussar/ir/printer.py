"""IR as text. `hussar.ir.parser` reads it back; docs/ir.md has the grammar."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable
from typing import Any

from hussar.ir import ops
from hussar.ir.function import Edge, Function, Module, Position, Signature, Value
from hussar.ir.types import BOOL, F64, I64, VOID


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
        if value.op is not ops.CONST:
            return self.names.get(value, "v?")
        if value.type is BOOL:
            return "true" if value.aux else "false"
        negative_nan = value.aux != value.aux and math.copysign(1, value.aux) < 0
        number = "-nan" if negative_nan else repr(value.aux)
        return number if value.type in (I64, F64) else f"{number}:{value.type}"


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII) else json.dumps(name)


def _symbol(name: str) -> str:
    return f"@{_name(name)}"


def _signature(signature: Signature) -> str:
    params, results = (", ".join(t.name for t in types) for types in (signature.params, signature.results))
    return f"({params}){f' -> ({results})' if results else ''}{' fallible' if signature.fallible else ''}"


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
    "callee": lambda callee: _symbol(callee.name) + _signature(callee.signature),
}
