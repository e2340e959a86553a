"""Builds the small IR functions that stand between CPython and compiled code.

They are assembled without optimisation, since they are built while a caller waits. A stub names its objects and its
callees by symbols, so the entries of functions with like signatures are the same code, which is assembled once.
"""

from __future__ import annotations

from itertools import count

from hussar.codegen.assemble import assemble
from hussar.codegen.code import Code
from hussar.driver.native import Native, link
from hussar.frontend.emitting.objects import ObjectBuilder, Objects
from hussar.ir.function import Function, Signature
from hussar.targets import host_target

_MOST_KEPT = 128
_ASSEMBLED: dict[object, Code] = {}  # by target and structure, the least recently used first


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
        key = host_target(), _structure(function := self.finish())
        code = _ASSEMBLED.pop(key, None) or assemble({name: function}, host_target())
        _ASSEMBLED[key] = code
        function.discard()
        if len(_ASSEMBLED) > _MOST_KEPT:
            del _ASSEMBLED[next(iter(_ASSEMBLED))]
        return link(code, name, {**self.defined, **self.objects.by_symbol})


def _structure(function: Function) -> object:
    """Return a key that is equal for functions with the same IR."""
    leaves, blocks = function.leaves(), function.blocks
    values = [value for block in blocks for value in (*block.params, *block.values, block.end)]
    number = dict(zip([*leaves, *values, *blocks], count(), strict=False)).__getitem__
    return (
        function.name,
        function.signature,
        tuple([(leaf.type, repr(leaf.aux)) for leaf in leaves]),
        tuple([(value.op, value.type, value.aux, *map(number, value.args)) for value in values]),
        tuple([(block.cold, *[(number(e.target), *map(number, e.args)) for e in block.edges]) for block in blocks]),
    )
