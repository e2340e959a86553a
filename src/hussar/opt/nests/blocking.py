"""Blocks a nest that is shaped like a matrix product, for the registers and the caches:

    for i, j and k, in any order:  total[i, j] = f(total[i, j], something of i and k, something of j and k)

Each total still takes its steps in the order of k, so floats stay exact. The total may be in memory or in variables,
with any code before and after its loop. `j` is the counter along which the stores are adjacent.

    for each strip of columns:
        for each block of rows:
            put the block's first totals into a buffer
            for each stretch of k:
                pack what depends on j and not on i into a panel, which stays in the first cache
                for each few rows:  load their totals into registers, run through the stretch, and store them
            finish each total, and store it

The last strip starts early enough to end with the columns, and the last few rows repeat the very last. What is so
computed twice is dropped.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Access, Block, Function, Value
from hussar.ir.types import BOOL, I64, vector_of
from hussar.opt.analysis.induction import closure
from hussar.opt.analysis.intervals import Interval
from hussar.opt.machine import Machine
from hussar.opt.nests.box import Box, Reordered, counted_loop
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.opt.vector.widen import ValueMap, Widener

_TOTALS, _PANEL = Access("totals"), Access("panel")
_TOTALS_BYTES, _PANEL_BYTES = 24 << 10, 16 << 10
_LINE = 64
_MOST_COLUMNS, _MOST_VECTORS = 32, 4  # in a strip
_MOST_ROWS = 6  # in registers
_LEAST_ROWS = _LEAST_DEPTH = 8
_LARGEST_STEP = 12  # vector operations


def block(function: Function, box: Box, static: dict[Value, Interval], machine: Machine) -> None:
    """Block a box of three loops, of which two move its place."""
    if not machine.vector_bytes:
        raise Unsuitable(NestObstacle.UNPROFITABLE)
    _Blocks(function, _Product(box), static, machine).run()


class _Product:
    """The parts of a box that has the shape."""

    def __init__(self, box: Box) -> None:
        self.box, inner = box, box.inner
        self.i, self.j = sorted(box.moving, key=lambda counter: box.is_adjacent(box.stores[0], counter))
        (self.k,) = [counter for counter in box.counts if counter not in box.moving]
        inside = [value for value in box.values if not inner.is_outside(value)]
        start = box.values.index(inside[0]) if inside else 0
        before, after = (
            [v for v in part if v.op.aux == "access"]
            for part in (box.values[:start], box.values[start + len(inside) :])
        )
        self.firsts = {param: inner.start[param] for param in box.carried}
        self.steps = {param: inner.next[param] for param in box.carried}
        self.cell = [value for value in inside if value in box.stores or value in box.updated]
        self.early = [load for load in before if load in box.updated]
        self.late = [value for value in after if value in box.stores or value in box.updated]
        preset = [value for value in before if value in box.stores]
        if self.cell:
            if [value.op for value in self.cell] != [ops.LOAD, ops.STORE] or (preset and self.early):
                raise Unsuitable(NestObstacle.NO_ROW_UPDATE)
            load, store = self.cell
            self.firsts[load], self.steps[load] = preset[-1].args[1] if preset else load, store.args[1]
        around = [*preset, *self.early, *self.late]
        in_middle = all(value.block and value.block.loop is box.infos[1].loop for value in around)
        if (
            (preset and not self.cell)
            or not in_middle
            or ((around or box.carried) and self.k.block is not inner.header)
        ):
            raise Unsuitable(NestObstacle.NO_ROW_UPDATE)
        self._split()

    def _split(self) -> None:
        """Find the step's vector operations, and the values that they take from the panel and from the rows."""
        box, i, j = self.box, self.i, self.j

        def is_mixed(value: Value) -> bool:
            sources = box.sources_of(value)
            return {i, j} <= sources or not sources.isdisjoint(self.steps)

        needed = closure(self.steps.values(), lambda v: v.args if is_mixed(v) and v not in self.steps else ())
        self.mixed = [value for value in box.values if value in needed and is_mixed(value) and value not in self.steps]
        rest = [value for value in (j, i, self.k, *box.values) if value in needed and not is_mixed(value)]
        self.packed = [value for value in rest if j in box.sources[value]]
        shared = [{j, self.k}, {i, self.k}]
        reused = all(any(counters <= box.sources[value] for value in rest) for counters in shared)
        if not reused or not 0 < len(self.steps) <= 2 or len(self.mixed) > _LARGEST_STEP or len(self.packed) > 4:
            raise Unsuitable(NestObstacle.UNPROFITABLE)
        if any(value.op.pinned or not value.op.meaning for value in self.mixed):
            raise Unsuitable(Obstacle.NO_VECTOR_FORM)
        if any(value.type is BOOL for value in (*self.steps, *self.packed)):
            raise Unsuitable(NestObstacle.UNBUFFERABLE_RESULT)


class _Blocks(Reordered):
    def __init__(self, function: Function, product: _Product, static: dict[Value, Interval], machine: Machine) -> None:
        super().__init__(function, product.box, static)
        self.product = product
        widest = max(value.type.bits for value in (*product.steps, *product.mixed, *product.packed))
        self.w = Widener(self.b, machine, widest)
        # Half of the registers, or a few more, hold totals.
        room = (machine.vector_registers + 1) // 2 // len(product.steps)
        self.vectors = max(min(_MOST_VECTORS, _MOST_COLUMNS // self.w.lanes, room // 4), 1)
        self.rows, self.columns = min(room // self.vectors, _MOST_ROWS), self.vectors * self.w.lanes
        self.totals, self.totals_bytes = self._layout(list(product.steps))
        self.panel, self.panel_bytes = self._layout(product.packed)

    def _layout(self, values: list[Value]) -> tuple[dict[Value, int], int]:
        """Give each value the offset of its columns in one row of a buffer. Return those, and the row's size."""
        offsets, size = {}, 0
        for value in values:
            offsets[value], size = size, size + self.columns * value.type.size
        return offsets, size

    def run(self) -> None:
        b, (i, j, k) = self.b, (self.product.i, self.product.j, self.product.k)
        height = _TOTALS_BYTES // self.totals_bytes // self.rows * self.rows
        depth = _PANEL_BYTES // self.panel_bytes
        self.enter({i: _LEAST_ROWS, j: self.columns, k: _LEAST_DEPTH})
        totals = b.op(ops.AND, b.op(ops.ADD, b.slot(_TOTALS_BYTES + _PANEL_BYTES + _LINE), _LINE - 1), -_LINE)
        panel = b.op(ops.ADD, totals, _TOTALS_BYTES)
        deep = b.op(ops.LT, depth, b.op(ops.SUB, self.stops[k], self.starts[k]))
        with self.loop(self.starts[j], self.stops[j], self.columns) as fresh:
            left = b.op(ops.SMIN, fresh, b.op(ops.ADD, self.stops[j], -self.columns))
            with self.loop(self.starts[i], self.stops[i], height) as top:
                bottom = self._end(top, height, i)
                padded = b.op(ops.ADD, top, b.op(ops.MUL, self._groups(top, bottom), self.rows))
                with self.loop(top, padded) as row:
                    firsts = {self.totals[total]: first for total, first in self.product.firsts.items()}
                    point = {i: self._clamped(row), k: self.starts[k]}
                    self._fill(firsts, self._row(totals, row, top, self.totals_bytes), point, left, _TOTALS)
                with self.loop(self.starts[k], self.stops[k], depth) as front:
                    back = self._end(front, depth, k)
                    stale = b.op(ops.OR, deep, b.op(ops.EQ, top, self.starts[i]))
                    with self.loop(front, b.op(ops.SELECT, stale, back, front)) as step:
                        packed = {offset: value for value, offset in self.panel.items()}
                        self._fill(packed, self._row(panel, step, front, self.panel_bytes), {k: step}, left, _PANEL)
                    with self.loop(top, bottom, self.rows) as row:
                        self._tile(self._row(totals, row, top, self.totals_bytes), panel, row, front, back)
                with self.loop(top, bottom) as row:
                    self._finish(self._row(totals, row, top, self.totals_bytes), row, left, fresh)
        b.function.note("blocked", self.box.outer, self.rows, self.columns)
        self.join()

    def _end(self, start: Value, length: int, counter: Value) -> Value:
        b = self.b
        return b.op(ops.ADD, start, b.op(ops.SMIN, b.op(ops.SUB, self.stops[counter], start), length))

    def _groups(self, top: Value, bottom: Value) -> Value:
        b = self.b
        return b.op(ops.UDIV, b.op(ops.ADD, b.op(ops.SUB, bottom, top), self.rows - 1), self.rows)

    def _clamped(self, row: Value) -> Value:
        return self.b.op(ops.SMIN, row, self.b.op(ops.ADD, self.stops[self.product.i], -1))

    def _row(self, buffer: Value, number: Value, first: Value, size: int) -> Value:
        b = self.b
        return b.op(ops.ADD, buffer, b.op(ops.MUL, b.op(ops.SUB, number, first), size))

    def _element(self, row: Value, offset: int, column: Operand, like: Value) -> Value:
        b = self.b
        if isinstance(column, Value):
            return b.op(ops.ADD, b.op(ops.ADD, row, b.op(ops.MUL, column, like.type.size)), offset)
        return b.op(ops.ADD, row, offset + int(column) * like.type.size)

    def _fill(self, values: dict[int, Value], row: Value, point: ValueMap, left: Value, access: Access) -> None:
        """Store the values of a strip's columns at their offsets in a row of a buffer."""
        b, w, box, j = self.b, self.w, self.box, self.product.j
        for offset, value in values.items():
            if j in box.sources_of(value) and not (value.op is ops.LOAD and box.is_adjacent(value, j)):
                with self.loop(0, b.const(I64, self.columns)) as number:
                    element = self.at(value, point | {j: b.op(ops.ADD, left, number)})
                    b.store(self._element(row, offset, number, value), element, access)
                continue
            for column in range(0, self.columns, w.lanes):
                if j in box.sources_of(value):
                    address = self._element(self.at(value.args[0], point | {j: left}), 0, column, value)
                    vector = w.emit(
                        ops.LOAD, vector_of(value.type, w.lanes), (address,), value.aux._replace(bounded=False)
                    )
                else:
                    vector = w.splat(self.at(value, point))
                b.store(self._element(row, offset, column, value), vector, access)

    def _tile(self, totals: Value, panel: Value, top: Value, front: Value, back: Value) -> None:
        b, w, product = self.b, self.w, self.product
        rows = [self._clamped(b.op(ops.ADD, top, n)) for n in range(self.rows)]
        columns = range(0, self.columns, w.lanes)
        places = [
            (self._element(totals, n * self.totals_bytes + offset, column, total), total)
            for n in range(self.rows)
            for column in columns
            for total, offset in self.totals.items()
        ]
        held = [w.emit(ops.LOAD, vector_of(total.type, w.lanes), (address,), _TOTALS) for address, total in places]
        with counted_loop(b, front, back, 1, held) as (header, following):
            header.spare = header.unbroken = True
            step, *held = header.params
            packed, params = self._row(panel, step, front, self.panel_bytes), iter(held)
            loaded = [
                {
                    value: w.emit(
                        ops.LOAD, vector_of(value.type, w.lanes), (self._element(packed, at, column, value),), _PANEL
                    )
                    for value, at in self.panel.items()
                }
                for column in columns
            ]
            for row in rows:
                point = {product.i: row, product.k: step}
                for vectors in loaded:
                    following += self._step(vectors | {total: next(params) for total in product.steps}, point)
        for (address, _), vector in zip(places, held, strict=True):
            b.store(address, vector, _TOTALS)

    def _step(self, vectors: ValueMap, point: ValueMap) -> list[Value]:
        """Emit one step of one vector of totals, and return those after it."""
        w, product = self.w, self.product
        for value in (*product.mixed, None):
            for arg in value.args if value else product.steps.values():
                if arg not in vectors and arg.op is not ops.CONST:
                    w.scalars[arg] = self.at(arg, point)
            if value:
                self.b.position = value.position
                vectors[value] = w.lanewise(value, vectors)
        return [w.vector(following, vectors) for following in product.steps.values()]

    def _finish(self, totals: Value, row: Value, left: Value, fresh: Value) -> None:
        """Store the results of one row, in the columns from `fresh` on."""
        b, product = self.b, self.product
        with self.loop(fresh, b.op(ops.ADD, left, self.columns), like=Block()) as column:
            point = {product.i: row, product.j: column}
            for load in product.early:
                self.at(load, point)
            for total, offset in self.totals.items():
                address = self._element(totals, offset, b.op(ops.SUB, column, left), total)
                point[total] = b.load(total.type, address, _TOTALS)
            if product.cell:
                load, store = product.cell
                address = self.at(store.args[0], point | {product.k: self.starts[product.k]})
                b.store(address, point[load], store.aux._replace(bounded=False))
            for access in product.late:
                self.at(access, point)
