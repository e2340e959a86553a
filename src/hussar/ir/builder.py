"""Appends instructions to a function, and turns mutable variables into SSA.

Variables follow Braun et al., "Simple and Efficient Construction of Static Single Assignment Form",
with every block left unsealed until `finish`: a read that its own block cannot answer becomes a block
parameter, and `finish` supplies the arguments. The optimiser removes the parameters that prove needless.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hussar.ir import ops
from hussar.ir.function import Access, Block, Callee, Edge, Function, Position, Value
from hussar.ir.ops import Op
from hussar.ir.types import I64, VOID, Type, by_letter

Operand = Value | int | float  # a number becomes a constant of the type that the op needs


class Variable:
    """A variable that may be assigned any number of times. It is zero until its first assignment."""

    def __init__(self, type: Type) -> None:
        self.type = type
        self.latest: dict[Block, Value] = {}


class Builder:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.block = function.blocks[0]
        self.position: Position | None = None  # given to every new instruction
        self.const = function.const
        self.symbol = function.symbol
        self._unanswered: list[tuple[Variable, Block]] = []

    def append(self, op: Op, type: Type, args: tuple[Value, ...], aux: Any = None) -> Value:
        value = Value(op, type, args, aux, self.position, self.block)
        self.block.values.append(value)
        return value

    def op(self, op: Op, *operands: Operand, aux: Any = None) -> Value:
        """Append an op whose type follows from its operands."""
        main, letters = I64, op.operands
        if len(operands) != len(letters):
            raise ValueError(f"{op} takes {len(letters)} operands, not {len(operands)}")
        args: Any = operands
        place, has_numbers = 0, False
        for operand in operands:
            if type(operand) is not Value:
                has_numbers = True
            elif letters[place] == "T":
                main = operand.type
            place += 1  # noqa: SIM113 - `enumerate` is slower
        if has_numbers:
            args = list(operands)
            for place in range(len(args)):
                if type(args[place]) is not Value:
                    args[place] = self.const(by_letter(letters[place], main), args[place])
        return self.append(op, main if op.result == "T" else by_letter(op.result, main), tuple(args), aux)

    def convert(self, op: Op, type: Type, value: Value) -> Value:
        return self.append(op, type, (value,))

    def check(self, condition: Value, reason: str, *payload: Value) -> None:
        self.append(ops.CHECK, VOID, (condition, *payload), reason)

    def slot(self, size: int) -> Value:
        return self.append(ops.SLOT, I64, (), size)

    def load(self, type: Type, address: Value, access: Access) -> Value:
        return self.append(ops.LOAD, type, (address,), access)

    def store(self, address: Value, value: Value, access: Access) -> None:
        self.append(ops.STORE, VOID, (address, value), access)

    def call(self, callee: Callee, *operands: Operand) -> list[Value]:
        params, results = callee.signature[:2]
        call = self.append(ops.CALL, results[0] if results else VOID, self._typed(params, operands), callee)
        further = [self.append(ops.RESULT, results[n], (call,), n) for n in range(1, len(results))]
        return [call, *further] if results else []

    def pure_call(self, name: str, type: Type, *args: Value) -> Value:
        return self.append(ops.PURE_CALL, type, args, name)

    def place(self, block: Block) -> list[Value]:
        """Continue in a new block, and return its parameters."""
        self.function.blocks.append(block)
        self.block = block
        return list(block.params)

    def jump(self, target: Block, *args: Operand) -> None:
        self._end(ops.JUMP, (), [self._edge(target, args)])

    def branch(
        self, condition: Value, yes: Block, no: Block, yes_args: Sequence[Operand] = (), no_args: Sequence[Operand] = ()
    ) -> None:
        self._end(ops.BRANCH, (condition,), [self._edge(yes, yes_args), self._edge(no, no_args)])

    def ret(self, *results: Operand) -> None:
        self._end(ops.RETURN, self._typed(self.function.signature.results, results), [])

    def fail(self, reason: str, *payload: Value) -> None:
        self._end(ops.FAIL, payload, [], reason)

    def write(self, variable: Variable, value: Operand) -> None:
        variable.latest[self.block] = self._typed([variable.type], [value])[0]

    def read(self, variable: Variable) -> Value:
        return self._latest(variable, self.block)

    def finish(self) -> Function:
        """Connect the reads of variables, once every block has its end."""
        incoming: dict[Block, list[Edge]] = {}
        for block in self.function.blocks:
            for edge in block.edges:
                incoming.setdefault(edge.target, []).append(edge)
        for variable, block in self._unanswered:  # grows as it goes
            for edge in incoming.get(block, ()):
                edge.args.append(self._latest(variable, edge.source))
        self._unanswered.clear()
        return self.function

    def _latest(self, variable: Variable, block: Block) -> Value:
        if block not in variable.latest:
            if block is self.function.blocks[0]:
                return self.const(variable.type, 0)
            variable.latest[block] = block.add_param(variable.type)
            self._unanswered.append((variable, block))
        return variable.latest[block]

    def _typed(self, types: Sequence[Type], operands: Sequence[Operand]) -> tuple[Value, ...]:
        return tuple([x if isinstance(x, Value) else self.const(t, x) for t, x in zip(types, operands, strict=True)])

    def _edge(self, target: Block, args: Sequence[Operand]) -> Edge:
        if not args:
            return Edge(self.block, target, [])
        types = [param.type for param in target.params[: len(args)]]  # any others are variables'
        return Edge(self.block, target, list(self._typed(types, args)))

    def _end(self, op: Op, args: tuple[Value, ...], edges: list[Edge], aux: Any = None) -> None:
        self.block.end = Value(op, VOID, args, aux, self.position, self.block)
        self.block.edges = edges
