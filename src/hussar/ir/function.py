"""Values, blocks, functions and modules: plain data, checked by the verifier and not on construction."""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from hussar.ir.c_types import CType, Prototype, Struct, held_as
from hussar.ir.domain import Number, normalise
from hussar.ir.ops import CONST, JUMP, PARAM, SYMBOL, Op
from hussar.ir.types import I64, VOID, Type
from hussar.tuples import NamedTuple

# Is told the name of an event and its details, as the compiler works. `hussar.explain.recorder` has the events.
Watcher = Callable[..., None]


class Position(NamedTuple):
    """A span of source. Lines count from 1 and columns, in bytes, from 0."""

    file: str
    function: str
    line: int
    column: int = 0
    end_line: int = 0
    end_column: int = 0
    caller: Position | None = None  # the call that this was inlined at


ROUTINE = Position("", "", 0)  # stands for a place in Hussar's own library


class Access(NamedTuple):
    """What a load or store touches. Different regions never overlap.

    A `bounded` address is valid wherever the `index` and `inside` values that it is computed from are, so
    the access may be moved to any place that has its operands.
    """

    region: str
    bounded: bool = False


class Signature(NamedTuple):
    """A function's types.

    A `fallible` one may leave through an exit, and its callers then do too, unless they catch.
    """

    params: tuple[Type, ...]
    results: tuple[Type, ...]
    fallible: bool = False
    prototype: Prototype | None = None  # only where the types alone do not say how C passes the values


def c_signature(params: Sequence[CType], result: CType | None, fixed: int | None = None) -> Signature:
    held = tuple(map(held_as, params))
    plain = fixed is None and all(isinstance(type, Type | None) for type in (*params, result))
    prototype = None if plain else Prototype(tuple(params), result, fixed)
    if isinstance(result, Struct):
        return Signature((I64, *held), (), False, prototype)
    return Signature(held, (held_as(result),) if result else (), False, prototype)


class Callee(NamedTuple):
    """A function of the module, or else an outside symbol. If it has no name, the first operand is its address."""

    name: str
    signature: Signature


def indirect(signature: Signature) -> Callee:
    """Make the callee of a call whose first operand is the function's address."""
    return Callee("", signature._replace(params=(I64, *signature.params)))


class Value:
    __slots__ = ("args", "aux", "block", "op", "position", "type")

    def __init__(
        self,
        op: Op,
        type: Type,
        args: tuple[Value, ...] = (),
        aux: Any = None,
        position: Position | None = None,
        block: Block | None = None,
    ) -> None:
        self.op = op
        self.type = type
        self.args = args
        self.aux = aux
        self.position = position
        self.block = block

    def __repr__(self) -> str:
        return f"<{self.op} {self.type}{'' if self.aux is None else f' {self.aux}'}>"


def substituted(values: Sequence[Value], by: Mapping[Value, Value]) -> tuple[Value, ...]:
    return tuple(map(by.get, values, values))


class Edge:
    __slots__ = ("args", "source", "target")

    def __init__(self, source: Block, target: Block, args: list[Value]) -> None:
        self.source = source
        self.target = target
        self.args = args


class Block:
    """Parameters, ordered values, and an `end` whose edges are (taken if true, taken if false).

    `incoming` and the fields after it are filled by `hussar.ir.flow`, and go stale when edges change.
    """

    __slots__ = (
        "cold",
        "dominator",
        "edges",
        "end",
        "first",
        "incoming",
        "last",
        "loop",
        "number",
        "origin",
        "params",
        "spare",
        "unbroken",
        "values",
    )
    end: Value
    incoming: list[Edge]
    number: int
    dominator: Block
    first: int  # its place in a preorder walk of the dominator tree
    last: int  # that of the last block it dominates
    loop: Loop | None

    def __init__(self, *params: Type, cold: bool = False) -> None:
        self.params = [Value(PARAM, type, (), None, None, self) for type in params] if params else []
        self.values: list[Value] = []
        self.edges: list[Edge] = []
        self.cold = cold  # seldom run
        self.spare = False  # a loop that starts here only does what a faster copy of it has left
        self.unbroken = False  # a loop that starts here must not be left at a poll
        self.origin: Position | None = None  # of the loop statement that starts here

    def add_param(self, type: Type) -> Value:
        self.params.append(Value(PARAM, type, block=self))
        return self.params[-1]

    def jump(self, target: Block, args: list[Value]) -> None:
        self.end = Value(JUMP, VOID, block=self)
        self.edges = [Edge(self, target, args)]

    def take_end_of(self, other: Block) -> None:
        self.end, self.edges = other.end, other.edges
        self.end.block = self
        for edge in self.edges:
            edge.source = self


class Loop:
    """A natural loop. `blocks` includes those of inner loops, header first, in the function's order."""

    __slots__ = ("blocks", "depth", "header", "innermost", "parent")

    def __init__(self, header: Block) -> None:
        self.header = header
        self.parent: Loop | None = None
        self.blocks: list[Block] = []
        self.depth = 1
        self.innermost = True

    def holds(self, block: Block | None) -> bool:
        """Tell whether the block is in this loop. A value's `block` is None for constants, which no loop holds."""
        return block is not None and 0 <= block.number - self.header.number < len(self.blocks)


class Function:
    """A function in SSA form.

    The first block is the entry: it has the function's parameters, and no edge leads to it.
    """

    def __init__(self, name: str, signature: Signature, exported: bool = False) -> None:
        self.name = name
        self.signature = signature
        self.exported = exported  # kept even if nothing in the module calls it
        self.blocks = [Block(*signature.params)]
        self.loops: list[Loop] = []  # outer before inner; filled by `hussar.ir.flow`
        self.watcher: Watcher | None = None
        self.analysed: object = None  # the graph as `hussar.ir.flow` last left it
        self._leaves: dict[object, Value] = {}

    def note(self, event: str, *details: object) -> None:
        if self.watcher:
            self.watcher(event, self, *details)

    def const(self, type: Type, number: Number) -> Value:
        key = (type, struct.pack("d", number) if type.kind == "float" else number)
        value = self._leaves.get(key)
        if value is None:
            held = normalise(type, number)
            same = held == number or held != held
            value = self._leaves[key] = Value(CONST, type, (), held) if same else self.const(type, held)
        return value

    def symbol(self, name: str) -> Value:
        """Return the address that linking gives the name."""
        if name not in self._leaves:
            self._leaves[name] = Value(SYMBOL, I64, (), name)
        return self._leaves[name]

    def leaves(self) -> list[Value]:
        """Return the constants and symbols that were ever asked for."""
        return list(self._leaves.values())

    def values(self) -> Iterator[Value]:
        """Yield every instruction, block ends included."""
        for block in self.blocks:
            yield from block.values
            yield block.end

    def discard(self) -> None:
        """Break the code's cycles of references. Freeing it then takes a fraction of the cycle collector's time."""
        nothing: Any = None
        for block in self.blocks:
            block.params = block.values = block.edges = block.incoming = nothing
            block.end = block.dominator = block.loop = nothing


Module = dict[str, Function]


TASK = Signature((I64, I64, I64), (I64,))  # of the function that a `parallel_for` calls


def catches(call: Value, module: Module) -> bool:
    """Tell whether a call treats a fallible function as if it were not. If that fails, the first result is 0."""
    return module[call.aux.name].signature.fallible and not call.aux.signature.fallible
