"""Builds the small IR functions that stand between CPython and compiled code.

They are assembled without optimisation, since they are built while a caller waits. Like all generated code they
hold no addresses: each Python object that they use is a named symbol.
"""

from __future__ import annotations

from typing import NamedTuple

from hussar.codegen.assemble import assemble
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Access, Block, Callee, Function, Signature, Value
from hussar.ir.types import I64, Type
from hussar.link.memory import LoadedCode
from hussar.runtime import symbols
from hussar.targets import host_target
from hussar.tensor.builder import TensorBuilder

_OBJECTS = Access("objects")


class Native(NamedTuple):
    """Code that can be called at `address` for as long as this is held."""

    address: int
    needs: object  # its pages, and all that their symbols point at


class Glue(TensorBuilder):
    def __init__(self, name: str, signature: Signature) -> None:
        super().__init__(Function(name, signature, exported=True))
        self.params = self.block.params
        self._addresses: dict[str, int] = {}
        self._needs: list[object] = []

    def define(self, name: str, target: Native) -> str:
        self._addresses[name] = target.address
        self._needs.append(target)
        return name

    def address_of(self, held: object) -> Value:
        """A borrowed reference to the object, which lives as long as the code does."""
        return self.symbol(self.define(f"object.{len(self._addresses)}", Native(id(held), held)))

    def at(self, base: Value, offset: int) -> Value:
        return self.op(ops.ADD, base, offset) if offset else base

    def field(self, base: Value, offset: int, type: Type = I64) -> Value:
        return self.load(type, self.at(base, offset), _OBJECTS)

    def set_field(self, base: Value, offset: int, value: Value) -> None:
        self.store(self.at(base, offset), value, _OBJECTS)

    def invoke(self, name: str, *args: Operand) -> Value:
        """Call a C function that returns a word."""
        return self.call(Callee(name, Signature(_types(args), (I64,))), *args)[0]

    def perform(self, name: str, *args: Operand) -> None:
        """Call a C function for its effect."""
        self.call(Callee(name, Signature(_types(args), ())), *args)

    def require(self, condition: Value, otherwise: Block, *args: Operand) -> None:
        onward = Block()
        self.branch(condition, onward, otherwise, no_args=args)
        self.place(onward)

    def load_into_process(self) -> Native:
        name = self.function.name
        code = assemble({name: self.finish()}, host_target())
        pages = LoadedCode(code, lambda symbol: self._addresses.get(symbol) or symbols.address_of(symbol))
        return Native(pages.addresses[name], (pages, self._needs))


def _types(args: tuple[Operand, ...]) -> tuple[Type, ...]:
    return tuple([arg.type if isinstance(arg, Value) else I64 for arg in args])
