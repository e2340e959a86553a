"""Runs neighbouring assignments of a stencil band by band, so that large arrays cross the memory bus once for all.

An assignment is not emitted at once: a gap is left for it. If only arithmetic and checks come before the next, the two
become a group, whose gap is at the later one. Those checks then only decide whether the later one runs, and raise after
the group. So an exception finds the same stores done.

A band is some rows of the first axis. In round `t`, statement `k` does band `t - k`. That is right if, wherever two
statements share memory that one of them writes, the later reaches less than a band ahead of the earlier. Otherwise,
and for arrays that the cache holds anyway, one band has all the rows, and the statements run in turn.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from itertools import combinations

from hussar.ir import ops
from hussar.ir.function import Block, Position, Value
from hussar.tensor.assign import are_apart, assign, extent, overlaps, overlaps_itself, store_assigned
from hussar.tensor.builder import State, TensorBuilder, known
from hussar.tensor.graph import Fill, Map, Node, Ramp, Strided, inputs_first, is_small
from hussar.tensor.views import stretched_strides
from hussar.tuples import NamedTuple

LEAST_BANDED = 4 << 20  # bytes, that the first target's rows span
BAND = 64 << 10  # bytes of each array
LEAST_ROWS = 2
_MOST_STATEMENTS = 4


class _Statement(NamedTuple):
    target: Strided
    node: Node
    distinct: bool
    position: Position | None
    reached: Value  # whether all checks before it hold

    @property
    def leaves(self) -> list[Strided]:
        return [each for each in inputs_first([self.node]) if isinstance(each, Strided)]


def assign_in_bands(b: TensorBuilder, target: Strided, node: Node, order: Sequence[int], distinct: bool) -> None:
    """Assign as `assign` does, but perhaps later. Unless `b.unfinished` is None, it must be called in the end."""
    if not (b.may_postpone and _can_be_cut(target, node, order)):
        assign(b, target, node, order, distinct)
        return
    b.add_graph("assignment", node)
    statement = _Statement(target, node, distinct, b.position, b.all_of([]))
    if isinstance(group := b.unfinished, _Group) and group.admits(statement):
        group.add(statement)
        return
    if group:
        group()
    b.unfinished = _Group(b, statement)


def _can_be_cut(target: Strided, node: Node, order: Sequence[int]) -> bool:
    def is_plain(each: Node) -> bool:
        if isinstance(each, Map):
            return not (each.reads or each.at_once or (each.costly and len(each.shape) < len(target.shape)))
        return type(each) in (Strided, Ramp, Fill)

    in_c_order = bool(order) and list(order) == sorted(order)
    return in_c_order and not is_small(target.shape) and all(map(is_plain, inputs_first([node])))


class _Group:
    def __init__(self, b: TensorBuilder, first: _Statement) -> None:
        self.b = b
        self.statements = [first]
        self.checks: list[Value] = []
        self._leave_gap()

    def _leave_gap(self) -> None:
        self.gap, self.after = self.b.block, Block()
        self.b.place(self.after)

    def admits(self, new: _Statement) -> bool:
        """Whether nothing that could see the difference lies between, and the statements are those of one stencil."""
        statements = [*self.statements, new]
        if self.b.block is not self.after or len(statements) > _MOST_STATEMENTS:
            return False
        if any(value.op.pinned and value.op not in (ops.CHECK, *ops.UNCHECKED) for value in self.after.values):
            return False
        earlier = {array.owner for each in self.statements for array in (each.target, *each.leaves)}
        shares = any(array.owner in earlier for array in (new.target, *new.leaves))
        pairs = [pair for each in statements for pair in combinations(each.leaves, 2)]
        shifts = any(x.owner is y.owner and x.data is not y.data for x, y in pairs)
        return shares and shifts and len(new.target.shape) == len(statements[0].target.shape)

    def add(self, new: _Statement) -> None:
        b, conditions = self.b, [self.statements[-1].reached]
        b.block = self.gap
        b.jump(self.after)
        b.block, between, self.after.values = self.after, self.after.values, []
        for value in between:
            if value.op.exits:
                self.checks.append(Value(value.op, value.type, value.args, value.aux, value.position))
            if value.op is ops.CHECK:
                conditions.append(value.args[0])
                continue
            if value.op in ops.UNCHECKED:
                value.op, value.aux = ops.UNCHECKED[value.op], None
                test = ops.OVERFLOW_TESTS[value.op]
                conditions.append(b.op(ops.NOT, b.op(test, *value.args)))
            self.after.values.append(value)
        self.statements.append(new._replace(reached=b.all_of(conditions)))
        self._leave_gap()

    def __call__(self) -> None:
        """Fill the gap."""
        b = self.b
        elsewhere = b.block, b.position, b.parallel
        b.block, b.position, b.parallel, b.unfinished = self.gap, self.statements[0].position, False, None
        if len(self.statements) == 1:
            _store(b, self.statements[0])
        else:
            self._in_rounds()
        for check in self.checks:
            check.block = b.block
            b.block.values.append(check)
        b.jump(self.after)
        b.block, b.position, b.parallel = elsewhere

    def _in_rounds(self) -> None:
        b, statements, first = self.b, self.statements, self.statements[0].target
        lengths = [b.pick(each.reached, each.target.shape[0], 0) for each in statements]
        longest = reduce(partial(b.fold, ops.SMAX), lengths)

        def banded() -> State:
            rows = b.fold(ops.SMAX, b.fold(ops.UDIV, BAND, b.fold(ops.SMAX, first.strides[0], 1)), LEAST_ROWS)
            return [b.pick(self._is_safe(rows), rows, longest)]

        is_large = b.fold(ops.LE, LEAST_BANDED, b.fold(ops.MUL, first.shape[0], first.strides[0]))
        (rows,) = b.either(b.all_of([is_large, statements[-1].reached]), banded, lambda: [longest], rare=True)

        def one_round(state: State) -> State:
            for k, (statement, length) in enumerate(zip(statements, lengths, strict=True)):
                start = b.fold(ops.SUB, state[0], b.fold(ops.MUL, rows, k))
                count = b.fold(ops.SMIN, b.fold(ops.SUB, length, start), rows)
                b.when(b.fold(ops.ULT, start, length), partial(_store_band, b, statement, start, count))
            return [b.fold(ops.ADD, state[0], rows)]

        end = b.fold(ops.ADD, longest, b.fold(ops.MUL, rows, len(statements) - 1))
        b.repeat([b.word(0)], lambda state: b.fold(ops.LT, state[0], end), one_round)

    def _is_safe(self, rows: Value) -> Value:
        b, faults = self.b, []
        reaches: dict[tuple[int, Strided], list[Value]] = {}

        def reach(k: int, array: Strided) -> list[Value]:
            """Give the stride between an array's rows in a statement, the ends of its first row, and its own ends."""
            if (k, array) not in reaches:
                shape = self.statements[k].target.shape
                is_cut = len(array.shape) == len(shape)
                row = array.moved(array.shape[is_cut:], array.data, array.strides[is_cut:], "A")
                reaches[k, array] = [stretched_strides(b, array, shape)[0], *extent(b, row), *extent(b, array)]
            return reaches[k, array]

        for each in self.statements:
            faults.append(overlaps(b, each.target, each.node, in_step=True))
            faults += [] if each.distinct else [overlaps_itself(b, each.target)]
        for (j, earlier), (k, later) in combinations(enumerate(self.statements), 2):
            pairs = [(earlier.target, y) for y in (later.target, *later.leaves)]
            for x, y in dict.fromkeys([*pairs, *[(x, later.target) for x in earlier.leaves]]):
                if not are_apart(b, x, y):
                    (stride, x_row, _, x_low, x_high), (y_stride, _, y_row, y_low, y_high) = reach(j, x), reach(k, y)
                    ahead = b.offset(x_row, [b.fold(ops.ADD, rows, 1)], [stride])
                    in_step = b.all_of([b.fold(ops.EQ, stride, y_stride), b.fold(ops.LT, 0, stride)])
                    stays_behind = b.all_of([in_step, b.fold(ops.LE, y_row, ahead)])
                    meet = [b.fold(ops.LT, x_low, y_high), b.fold(ops.LT, y_low, x_high)]
                    faults.append(b.all_of([*meet, b.op(ops.NOT, stays_behind)]))
        return b.op(ops.NOT, b.any_of(faults))


def _store(b: TensorBuilder, statement: _Statement) -> None:
    b.position = statement.position
    store_assigned(b, statement.target, statement.node, range(len(statement.target.shape)), statement.distinct)


def _store_band(b: TensorBuilder, statement: _Statement, start: Value, count: Value) -> None:
    whole = statement.target.shape
    lengths, twins = {whole[0]: count}, dict[Node, Node]()
    for node in inputs_first([statement.target, statement.node]):
        if len(node.shape) < len(whole) or (known(own := node.shape[0]) == 1 and own is not whole[0]):
            twins[node] = node
            continue
        if own not in lengths:
            lengths[own] = b.pick(b.fold(ops.EQ, own, whole[0]), count, own)
        shape = lengths[own], *node.shape[1:]
        if isinstance(node, Ramp):
            data = b.offset(node.data, [start], stretched_strides(b, node, whole)[:1])
            twins[node] = node.moved(shape, data, node.strides, "C" if node.layout == "C" else "A")
        elif isinstance(node, Map):
            twins[node] = node.over(shape, [twins[each] for each in node.inputs])
        elif isinstance(node, Fill):
            twins[node] = Fill(node.element, shape, node.item)
    target = twins[statement.target]
    assert isinstance(target, Strided)
    _store(b, statement._replace(target=target, node=twins[statement.node]))
