"""Copies a nest so that it does several iterations of its outer loop, without the checks that a guard has covered.

There is one path through the copy. What is the same in every iteration is computed once, and the rest once for each of
`copies`. A copy is one iteration, or a vector of neighbouring ones: then the values in `wide` are vectors, and those in
`narrow`, the addresses, are the first lane's.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Block, Value
from hussar.ir.types import BOOL, Type, vector_of
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.nests.nest import Nest
from hussar.opt.vector.widen import ValueMap, Widener


class Copier:
    def __init__(self, b: Builder, nest: Nest, covered: set[Value], copies: int) -> None:
        self.b, self.nest, self.covered = b, nest, covered
        self.same: ValueMap = {}
        self.scalars: list[ValueMap] = [{} for _ in range(copies)]
        self.vectors: list[ValueMap] = [{} for _ in range(copies)]
        self.narrow, self.wide = nest.varying, set[Value]()
        self.widener: Widener | None = None
        self.lanes = 1
        self.failed = Block(cold=True)  # where a check that is not covered leads

    def widen(self, widener: Widener, narrow: set[Value], wide: set[Value]) -> None:
        self.widener, self.narrow, self.wide, self.lanes = widener, narrow, wide, widener.lanes
        widener.scalars = self.same

    def copy_early(self, first: Value) -> None:
        """Copy the values that depend only on the outer counter.

        `first` is the outer counter in the first of the iterations.
        """
        nest = self.nest
        for number, scalars in enumerate(self.scalars):
            scalars[nest.count.param] = self.b.op(ops.ADD, first, number * self.lanes)
        self.copy_values([value for value in (*nest.feeders, *nest.values) if value in nest.early])

    def copy_loops(self, spare: bool) -> None:
        """Copy the inner loops, and leave the builder after them.

        `spare` keeps later passes from copying them again.
        """
        b, nest, after = self.b, self.nest, Block()
        blocks = nest.inner.loop.blocks
        twins = {block: Block(cold=block.cold) for block in blocks}
        for block, twin in twins.items():
            twin.unbroken, twin.origin, twin.spare = block.unbroken, block.origin, spare
            for param in block.params:
                for held, type in self._forms(param):
                    held[param] = twin.add_param(type)
        b.jump(twins[blocks[0]], *self._arguments(blocks[0], nest.inner.entry.args))
        for block, twin in twins.items():
            b.block = twin
            self.copy_values([value for value in block.values if value not in nest.early])
            targets = [twins.get(edge.target, after) for edge in block.edges]
            args = [self._arguments(edge.target, edge.args) if edge.target in twins else [] for edge in block.edges]
            b.position = block.end.position
            if block.end.op is ops.JUMP:
                b.jump(targets[0], *args[0])
            else:
                b.branch(self.scalar(block.end.args[0], 0), targets[0], targets[1], *args)
        b.block = after

    def copy_values(self, values: list[Value]) -> None:
        for number in range(len(self.scalars)):
            for value in values:
                self.b.position = value.position
                if value not in self.nest.varying:
                    if not number:
                        self.same[value] = self.copy_scalar(value, number)
                    continue
                if value in self.narrow:
                    self.scalars[number][value] = self.copy_scalar(value, number)
                if value in self.wide and value not in self.vectors[number]:
                    self.vectors[number][value] = self._copy_vector(value, number)

    def scalar(self, value: Value, number: int) -> Value:
        return self.scalars[number].get(value) or self.same.get(value, value)

    def result(self, value: Value, number: int) -> Value:
        return self.widener.vector(value, self.vectors[number]) if self.widener else self.scalar(value, number)

    def copy_scalar(self, value: Value, number: int) -> Value:
        args = tuple([self.scalar(arg, number) for arg in value.args])
        if value.op in UNCHECKED:
            return self.b.append(UNCHECKED[value.op], value.type, args)
        if value in self.covered:
            return args[0]
        if value.op is ops.CHECK:
            return self._leave_unless(args[0])
        aux = value.aux._replace(bounded=False) if value.op.aux == "access" else value.aux
        return self.b.append(value.op, value.type, args, aux)

    def _copy_vector(self, value: Value, number: int) -> Value:
        widener, vectors = self.widener, self.vectors[number]
        assert widener
        if value.op is ops.LOAD:
            address, type = self.scalar(value.args[0], number), vector_of(value.type, self.lanes)
            return widener.emit(ops.LOAD, type, (address,), value.aux._replace(bounded=False))
        if value.op is ops.CHECK:
            return self._leave_unless(widener.emit(ops.ALL, BOOL, (widener.vector(value.args[0], vectors),)))
        return widener.lanewise(value, vectors)

    def _leave_unless(self, condition: Value) -> Value:
        self.b.branch(condition, passed := Block(), self.failed)
        self.b.block = passed
        return condition

    def _forms(self, param: Value) -> list[tuple[ValueMap, Type]]:
        if param not in self.nest.varying:
            return [(self.same, param.type)]
        if param in self.wide:
            return [(vectors, vector_of(param.type, self.lanes)) for vectors in self.vectors]
        return [(scalars, param.type) for scalars in self.scalars] if param in self.narrow else []

    def _arguments(self, target: Block, args: list[Value]) -> list[Value]:
        return [
            self.result(arg, number) if param in self.nest.varying else self.scalar(arg, 0)
            for param, arg in zip(target.params, args, strict=True)
            for number in range(len(self._forms(param)))
        ]
