"""Builds the small IR functions that stand between CPython and compiled code.

They are assembled without optimisation, since they are built while a caller waits.
"""

from __future__ import annotations

from typing import NamedTuple

from hussar.codegen.assemble import assemble
from hussar.frontend.objects import ObjectBuilder, Objects
from hussar.ir.function import Function, Signature
from hussar.link.memory import LoadedCode
from hussar.runtime import symbols
from hussar.targets import host_target


class Native(NamedTuple):
    """Code that can be called at `address` for as long as this is held."""

    address: int
    needs: object  # its pages, and all that their symbols point at


class Glue(ObjectBuilder):
    def __init__(self, name: str, signature: Signature) -> None:
        super().__init__(Function(name, signature, exported=True), Objects())
        self.params = self.block.params
        self._defined: dict[str, Native] = {}

    def define(self, name: str, target: Native) -> str:
        self._defined[name] = target
        return name

    def load_into_process(self) -> Native:
        name = self.function.name
        code = assemble({name: self.finish()}, host_target())
        known = self._defined | {symbol: Native(id(held), held) for symbol, held in self.objects.by_symbol.items()}
        pages = LoadedCode(code, lambda name: known[name].address if name in known else symbols.address_of(name))
        return Native(pages.addresses[name], (pages, known))
