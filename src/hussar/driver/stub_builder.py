"""Builds the small IR functions that stand between CPython and compiled code.

They are assembled without optimisation, since they are built while a caller waits.
"""

from __future__ import annotations

from hussar.codegen.assemble import assemble
from hussar.driver.native import Native, link
from hussar.frontend.emitting.objects import ObjectBuilder, Objects
from hussar.ir.function import Function, Signature
from hussar.targets import host_target


class StubBuilder(ObjectBuilder):
    def __init__(self, name: str, signature: Signature) -> None:
        super().__init__(Function(name, signature, exported=True), Objects())
        self.params = self.block.params
        self.defined: dict[str, Native] = {}

    def define(self, name: str, target: Native) -> str:
        self.defined[name] = target
        return name

    def load_into_process(self) -> Native:
        name = self.function.name
        code = assemble({name: self.finish()}, host_target())
        return link(code, name, {**self.defined, **self.objects.by_symbol})
