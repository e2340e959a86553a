"""Sorts a loop's loads and stores by how their addresses move.

| Adjacent | `a[i]` | One vector access. A store that if-conversion sends to the sink becomes a masked one |
| Grouped | `a[2 * i]`, `p[i, 0]` to `p[i, 2]`, `a[n - i]` | Vector accesses of the whole stretch, and shuffles |
| Compacted | `out[n]`, at a cursor | `compress`, and a masked store |
| Any other | `table[k]`, a column | One scalar access for each lane |

A stride that is not constant is guessed, and tested before the loop. A plain variable is taken to be the element's
size, and so is a choice between that and another stride. Rows of which the first few columns are used are taken to have
no others.
"""

from __future__ import annotations

from collections.abc import Iterable

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.opt.analysis.affine import Affine, Sum, leaf
from hussar.opt.analysis.dependence import Stream, accessed_type, stream_of
from hussar.opt.analysis.intervals import Interval, local_interval
from hussar.opt.scalar.load_forwarding import split_offset
from hussar.opt.vector.body import Body
from hussar.tuples import NamedTuple

LONGEST_STEP = 8  # elements
ADDRESSING = (ops.ADD, ops.SUB, ops.MUL, ops.SHL)
_LARGEST_TABLE = 1 << 16  # elements, of one whose index is known to fit by its type alone
_OPPOSITES = {ops.EQ: ops.NE, ops.NE: ops.EQ, ops.FEQ: ops.FNE, ops.FNE: ops.FEQ}
_MIRRORS = {ops.LT: ops.LE, ops.LE: ops.LT, ops.ULT: ops.ULE, ops.ULE: ops.ULT}


class Masked(NamedTuple):
    address: Value
    condition: Value
    when: bool


class Group(NamedTuple):
    """Accesses that move together by `step` elements, each with its offset from the lowest, in the order of those."""

    offsets: dict[Value, int]
    step: int


def masked_address(access: Value) -> Masked | None:
    """Take apart the address of a store that goes to the sink unless a condition holds."""
    if access.op is ops.STORE and access.args[0].op is ops.SELECT:
        condition, yes, no = access.args[0].args
        if ops.SINK in (yes.op, no.op):
            return Masked(yes, condition, True) if no.op is ops.SINK else Masked(no, condition, False)
    return None


def address_of(access: Value) -> Value:
    masked = masked_address(access)
    return masked.address if masked else access.args[0]


class Accesses:
    def __init__(self, body: Body, accesses: list[Value], cursors: dict[Value, Value]) -> None:
        self.body = body
        found = [stream_of(access, body.affine, address_of(access)) for access in accesses]
        self.streams = {stream.access: stream for stream in found if stream}
        self.guessed: dict[Value, Sum] = {}  # the true strides of the streams that have a guess in their place
        self._guess_strides()
        self.compacted: dict[Value, Value] = {}  # each store's cursor
        for access in accesses if cursors else ():
            self._compact(access, cursors)
        self.looked_up = [access for access in accesses if access not in self.streams]
        self.groups: dict[Value, Group] = {}

    def step(self, access: Value) -> int | None:
        """Return the elements by which an access moves in each iteration, if that is a small constant."""
        stream = self.streams.get(access)
        if stream is None or stream.trails or (stride := stream.stride.constant) is None:
            return None
        step, rest = divmod(stride, stream.type.size)
        return step if not rest and abs(step) <= LONGEST_STEP else None

    def group(self, accesses: Iterable[Value], stretch: dict[Value, int]) -> None:
        """Group loads that lie in one stretch between guards, and stores that leave no gap."""
        alike: dict[tuple[object, ...], list[tuple[int, Value]]] = {}
        for access in accesses:
            step, (_, type, first, *_) = self.step(access), self.streams[access]
            if step and not masked_address(access):
                offset = first.get((), 0)
                key = (
                    step,
                    access.op,
                    access.aux.region,
                    type,
                    first - offset,
                    offset % type.size,
                    stretch.get(access),
                )
                alike.setdefault(key, []).append((offset // type.size, access))
        for members in alike.values():
            members.sort(key=lambda member: member[0])
            step, op = self.step(members[0][1]) or 0, members[0][1].op
            while members:
                lowest = members[0][0]
                near = {access: offset - lowest for offset, access in members if offset - lowest < abs(step)}
                del members[: len(near)]
                if op is ops.LOAD or list(near.values()) == list(range(abs(step))):
                    self.groups |= dict.fromkeys(near, Group(near, step))

    def extent(self, access: Value) -> Stream | None:
        """Describe all that an access with a looked-up index may touch, by the checks and types of its indices."""
        body, known = self.body, self._checked_indices()
        intervals: dict[Value, Interval] = {}
        indices: dict[Value, tuple[Sum, Sum]] = {}  # the least that each may be, and how many values it may have
        parts = [address_of(access)]
        for part in parts:  # grows
            if body.affine.of(part) is not None:
                continue
            low, high = local_interval(part, intervals)
            if part in known:
                indices[part] = known[part]
            elif part.op in ADDRESSING:
                parts += [arg for arg in part.args if arg not in parts]
            elif high - low < _LARGEST_TABLE:
                indices[part] = Sum.of(low), Sum.of(high - low + 1)
            else:
                return None
        affine = self._affine_in(indices)
        if (address := affine.of(parts[0])) is None:
            return None
        first, reaches = address, []
        for index, (least, count) in indices.items():
            terms = Sum({term: number for term, number in address.items() if index in term})
            scale = Sum({tuple(factor for factor in term if factor is not index): n for term, n in terms.items()})
            first += scale * least - terms
            reaches.append((scale, count))
        return Stream(
            access, accessed_type(access), body.affine.first(first), body.affine.stride(first), tuple(reaches)
        )

    def _checked_indices(self) -> dict[Value, tuple[Sum, Sum]]:
        known = {}
        for guard in self.body.guards:
            test = guard.args[0] if guard.op is ops.CHECK else guard
            if (guard.op, test.op) in ((ops.INDEX, ops.INDEX), (ops.CHECK, ops.ULT)) and test.args[0].type is I64:
                if self.body.info.is_outside(length := test.args[1]):
                    index, offset = (test, 0) if test is guard else split_offset(test.args[0])
                    known[index] = Sum.of(-offset), leaf(length)
        return known

    def _affine_in(self, variables: Iterable[Value]) -> Affine:
        """Make the sums of the body's values, in its induction variables and some others."""
        body = self.body
        steps = dict.fromkeys([*variables, *[param for param in body.steps if param.type is I64]], Sum())
        return Affine(steps, [value for value in body.values if value not in steps], body.info.is_outside)

    def _guess_strides(self) -> None:
        columns: dict[tuple[Sum, int], set[int]] = {}
        for stream in self.streams.values():
            if stream.stride.constant is None:
                columns.setdefault((stream.stride, stream.type.size), set()).add(stream.first.get((), 0))
        for access, stream in self.streams.items():
            size = stream.type.size
            if len(stream.stride) != 1 or not (used := columns.get((stream.stride, size))):
                continue
            (((factor, *others), number),) = stream.stride.items()
            if len(used) > 1 and min(used) == 0 and max(used) < LONGEST_STEP * size:
                guess = max(used) + size
            elif abs(number) == 1 and not others and not _is_row_length(factor):
                guess = size
            else:
                continue
            self.guessed[access] = stream.stride
            self.streams[access] = stream._replace(stride=Sum.of(guess if number > 0 else -guess))

    def _compact(self, store: Value, cursors: dict[Value, Value]) -> None:
        masked = masked_address(store)
        for cursor, moves in cursors.items() if masked else ():
            assert masked
            type, affine = accessed_type(store), self._affine_in([cursor])
            address = affine.of(masked.address)
            same = masked.condition is moves if masked.when else _are_opposite(masked.condition, moves)
            if same and address and affine.varying(address) == {(cursor,): type.size}:
                first = address - affine.varying(address) + leaf(self.body.info.start[cursor]) * type.size
                self.streams[store] = Stream(store, type, first, Sum.of(type.size), trails=True)
                self.compacted[store] = cursor


def _is_row_length(stride: Value) -> bool:
    """Recognise a product, unless it is of a choice that may be 1, as in an array whose order is chosen at run time."""
    if stride.op not in (ops.MUL, ops.SHL):
        return False
    count, size = stride.args
    choices = count.args[1:] if count.op is ops.SELECT and size.op is ops.CONST else ()
    return not any(x.op is ops.CONST and x.aux == 1 for x in choices)


def _are_opposite(x: Value, y: Value) -> bool:
    if y.op is ops.NOT:
        return y.args[0] is x
    return (y.op, y.args) in ((_OPPOSITES.get(x.op), x.args), (_MIRRORS.get(x.op), x.args[::-1]))
