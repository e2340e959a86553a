"""Emits one iteration of a vector loop, in the order of its plan."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial, reduce

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.evaluate import evaluate
from hussar.ir.function import Access, Block, Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, I32, I64, INTEGERS, VOID, Type, vector_of
from hussar.opt.analysis.affine import Sum, compute
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.vector.accesses import Group, address_of, masked_address
from hussar.opt.vector.body import GUARDS
from hussar.opt.vector.plan import VectorPlan, converts_widely
from hussar.opt.vector.recurrences import Choice
from hussar.opt.vector.widen import ValueMap, Widener

_LANES = Access("lanes")  # the frame's buffers, through which lanes become scalars
_LINE = 64


class Setting:
    """What all iterations of one loop's vector forms share. `before` emits in front of them all."""

    def __init__(self, plan: VectorPlan, widener: Widener, before: Builder) -> None:
        self.plan, self.widener, self.before = plan, widener, before
        # What a checked sum may add or take away without a risk of overflow, and twice that.
        self.largest_term = self.term_span = before.const(I64, 0)
        self.bail_out = Block()  # where a guard that fails leads
        self.hasty = False  # a guard may fail without need, as a more careful loop comes next
        self._untested: list[Value] = []
        self._greatest: dict[Value, Value] = {}  # of the vectors that must be below each scalar
        self._sums: dict[Sum, Value] = {}
        self.moved: dict[tuple[Value, Value], Value] = {}  # by count and access: its address but for a constant

    def fixed(self, sum: Sum) -> Value:
        if sum not in self._sums:
            self._sums[sum] = compute(self.before, sum)
        return self._sums[sum]

    def buffer(self, size: int) -> Value:
        """Make room in the frame, within one cache line: a store that spans two is slow to read back."""
        b = self.before
        return b.op(ops.AND, b.op(ops.ADD, b.slot(size + _LINE), _LINE - 1), -_LINE)

    def require(self, mask: Value) -> None:
        self._untested.append(mask)

    def require_below(self, vector: Value, limit: Value, join: Op) -> None:
        """Require that all lanes are below a scalar, unsigned. Vectors share a comparison, by `umax` or by `or`."""
        earlier = self._greatest.get(limit)
        self._greatest[limit] = self.widener.op(join, earlier, vector) if earlier else vector

    def test(self) -> None:
        """Leave unless all that was required holds. Masks go in pairs, as more would not stay in mask registers."""
        w, masks = self.widener, self._untested
        masks += [w.op(ops.ULT, vector, w.splat(limit)) for limit, vector in self._greatest.items()]
        self._untested, self._greatest = [], {}
        for first, *other in [masks[n : n + 2] for n in range(0, len(masks), 2)]:
            w.leave_unless(
                w.op(ops.AND, first, w.remasked(other[0], first.type.bits)) if other else first, self.bail_out
            )


class Iteration:
    """The iterations from `done + ahead` on, one in each lane, or only in the first `count` lanes.

    `lanes` has the vectors so far. `state` has the serial recurrences, cursors and tallies, and for each delay a
    vector whose last lane it is. `finish` brings that up to date.
    """

    def __init__(self, setting: Setting, done: Value, ahead: int, lanes: ValueMap, count: Value | None) -> None:
        self.setting, self.plan, self.w, self.b = setting, setting.plan, setting.widener, setting.widener.b
        self.done, self.ahead, self.lanes, self.count = done, ahead, lanes, count
        self.active = count and self.w.first_lanes(count, self.plan.widest)
        self.state: ValueMap = {}
        self._guarded = False
        self._buffers: ValueMap = {}
        self._whole: ValueMap = {}  # the vectors of floats that a guard has converted
        self._scalars: list[ValueMap] = [{} for _ in range(self.w.lanes)]

    def vector(self, value: Value, mask_bits: int = 0) -> Value:
        self._delay(value)
        return self.w.vector(value, self.lanes, mask_bits)

    def chosen(self, choice: Choice) -> Value:
        """Emit the mask of the lanes whose choice changes."""
        masks = [self._mask(test, outcome, 64) for test, outcome in choice.conditions.items()]
        return reduce(partial(self.w.op, ops.AND), masks)

    def run(self, values: Iterable[Value]) -> None:
        plan, w = self.plan, self.w
        for value in values:
            self.b.position = value.position
            for arg in value.args if plan.carried.delays else ():
                self._delay(arg)
            if self._guarded and (value.op is ops.LOAD or value.op is ops.PURE_CALL):
                self.setting.test()
            if value.op is ops.LOAD:
                self._load(value)
            elif value.op is ops.PURE_CALL:
                self.lanes[value] = w.joined([self._called(value, lane) for lane in range(w.lanes)])
            elif value.op is ops.STORE:
                self._store(value)
            elif value.op in GUARDS:
                self._guard(value)
            elif value in plan.body.conversions:
                self.lanes[value] = self._converted(value, I64)
            elif value.op is ops.TRUNC and value.args[0] in plan.body.conversions:
                self.lanes[value] = self._converted(value.args[0], value.type)
            else:
                self.lanes[value] = w.lanewise(value, self.lanes)

    def finish(self) -> None:
        """Emit the serial part, and move the scalar recurrences on."""
        plan, w, b, carried = self.plan, self.w, self.b, self.plan.carried
        serial = [value for value in plan.values if value in plan.serial]
        state = dict(self.state)
        for lane, scalars in enumerate(self._scalars if plan.serial else ()):
            scalars.update({param: state[param] for param in carried.serial})
            for value in serial:
                b.position = value.position
                if value.op.aux == "access":
                    args = (self._lane_address(value, lane), *[self._scalar(arg, lane) for arg in value.args[1:]])
                    scalars[value] = b.append(value.op, value.type, args, value.aux._replace(bounded=False))
                else:
                    args = tuple([self._scalar(arg, lane) for arg in value.args])
                    scalars[value] = b.append(value.op, value.type, args, value.aux)
            state.update({param: self._scalar(carried.next[param], lane) for param in carried.serial})
        state |= {param: self.vector(carried.next[param]) for param in carried.delays}
        for param, moves in (carried.cursors | carried.tallies).items():
            mask = self.vector(moves)
            if self.active:
                mask = w.op(ops.AND, mask, w.remasked(self.active, mask.type.bits))
            state[param] = b.op(ops.ADD, state[param], w.op(ops.COUNT, mask))
        self.state = state

    def _delay(self, param: Value) -> None:
        if param not in self.lanes and param in self.plan.carried.delays:
            source, last = self.vector(self.plan.carried.next[param]), self.w.lanes - 1
            self.lanes[param] = self.w.picked([(self.state[param], last), *[(source, n) for n in range(last)]])

    def _mask(self, condition: Value, outcome: bool, bits: int = 0) -> Value:
        mask = self.vector(condition, bits)
        if not outcome and mask.op in (ops.NE, ops.FNE):
            return self.w.op(ops.EQ if mask.op is ops.NE else ops.FEQ, *mask.args)
        return mask if outcome else self.w.op(ops.NOT, mask)

    def _called(self, call: Value, lane: int) -> Value:
        args = [self._scalar(x, lane) if self.plan.is_uniform(x) else self._extracted(x, lane) for x in call.args]
        return self.b.append(call.op, call.type, tuple(args), call.aux)

    def _converted(self, conversion: Value, type: Type) -> Value:
        """Convert a float that fits 32 bits. That is quickest to an integer of its own width."""
        w, x = self.w, self.vector(conversion.args[0])
        own = I64 if x.type.bits == 64 and converts_widely(w.machine) else I32
        whole = self._whole.get(x) or w.emit(ops.FTOSI, vector_of(own, w.lanes), (x,))
        return (
            whole if type is own else w.emit(ops.SEXT if type is I64 else ops.TRUNC, vector_of(type, w.lanes), (whole,))
        )

    def _any_converted(self, x: Value) -> Value | None:
        """Convert doubles before they are checked, if the target can. Integers take fewer instructions to test."""
        type = vector_of(I64, self.w.lanes)
        if x.type.bits == 64 and self.w.machine.supports(Value(ops.FTOSI_OR_LOWEST, type, (x,))):
            self._whole[x] = self.w.emit(ops.FTOSI_OR_LOWEST, type, (x,))
        return self._whole.get(x)

    # Guards

    def _guard(self, guard: Value) -> None:
        plan, w, b = self.plan, self.w, self.b
        self._guarded = True
        if guard in plan.rooms:
            cursor, length = plan.rooms[guard]
            ends = (self.state[cursor], b.op(ops.ADD, self.state[cursor], w.lanes - 1))
            self._leave_unless(b.op(ops.ULT, b.op(ops.UMAX, *ends), length))
        elif guard.op in (ops.CHECK, ops.BRANCH) and guard not in plan.body.ranges and plan.is_uniform(guard.args[0]):
            condition = w.scalars.get(guard.args[0], guard.args[0])
            self._leave_unless(condition if plan.body.exits.get(guard, True) else b.op(ops.NOT, condition))
        else:
            for mask in self._passing(guard):
                idle = self.active and w.op(ops.NOT, w.remasked(self.active, mask.type.bits))
                self.setting.require(w.op(ops.OR, mask, idle) if idle else mask)

    def _leave_unless(self, condition: Value) -> None:
        self.b.branch(condition, passed := Block(), self.setting.bail_out)
        self.b.block = passed

    def _passing(self, guard: Value) -> list[Value]:
        """Emit a guard's result, if it has one, and masks that are true only where it passes."""
        plan, w, b = self.plan, self.w, self.b
        if guard in plan.body.ranges:
            value, low, high = plan.body.ranges[guard]
            x = self.vector(value)
            if self.setting.hasty and low == -1 and high.bit_count() == 1 and (whole := self._any_converted(x)):
                return self._below(whole, b.const(I64, high), ops.OR)
            if self.setting.hasty and low < 0 < high:  # floats of one sign are ordered as their bits are
                signed, integers = low < -1, INTEGERS[value.type.bits]
                limit = evaluate(
                    ops.TO_BITS, integers, [value.type], [b.const(value.type, min(-low, high) if signed else high).aux]
                )
                bits = w.emit(ops.TO_BITS, vector_of(integers, w.lanes), (w.op(ops.FABS, x) if signed else x,))
                return self._below(bits, b.const(integers, limit or 0), ops.UMAX)
            return [w.op(ops.FLT, b.const(x.type, low), x), w.op(ops.FLT, x, b.const(x.type, high))]
        if guard in plan.carried.terms:
            self.lanes[guard] = w.op(UNCHECKED[guard.op], *map(self.vector, guard.args))
            largest = self.setting.largest_term
            biased = w.op(ops.ADD, self.vector(plan.carried.terms[guard]), w.splat(largest))
            return self._below(biased, self.setting.term_span, ops.OR)
        if guard.op is ops.INDEX:
            index, length = map(self.vector, guard.args)
            zero = b.const(index.type, 0)
            self.lanes[guard] = w.op(ops.ADD, index, w.op(ops.SELECT, w.op(ops.LT, index, zero), length, zero))
            return [w.op(ops.ULT, self.lanes[guard], length)]
        if guard.op in UNCHECKED:
            return [w.checked(guard, self.lanes)]
        return [self._mask(guard.args[0], plan.body.exits.get(guard, True))]

    def _below(self, vector: Value, limit: Value, join: Op) -> list[Value]:
        if not self.setting.hasty:
            return [self.w.op(ops.ULT, vector, self.w.splat(limit))]
        self.setting.require_below(vector, limit, join)
        return []

    # Memory

    def _address(self, access: Value, lane: int, elements: int = 0) -> Value:
        """Emit a stream's address in the iteration of one lane, moved by some elements."""
        b, fixed, (_, type, first, stride, *_) = self.b, self.setting.fixed, self.plan.accesses.streams[access]
        moved, key = self.setting.moved, (self.done, access)
        if key not in moved:
            moved[key] = b.op(ops.ADD, fixed(first - first.get((), 0)), b.op(ops.MUL, self.done, fixed(stride)))
        later = stride * (self.ahead + lane) + (first.get((), 0) + elements * type.size)
        return b.op(ops.ADD, moved[key], fixed(later)) if later else moved[key]

    def _lowest_address(self, access: Value, step: int, elements: int = 0) -> Value:
        return self._address(access, 0 if step > 0 else self.w.lanes - 1, elements)

    def _lane_address(self, access: Value, lane: int) -> Value:
        b, masked = self.b, masked_address(access)
        if access in self.plan.accesses.streams:
            address = self._address(access, lane)
        else:
            address = self._scalar(address_of(access), lane)
        if not masked:
            return address
        choices = (address, b.op(ops.SINK))
        return b.op(ops.SELECT, self._scalar(masked.condition, lane), *choices[:: 1 if masked.when else -1])

    def _load(self, load: Value) -> None:
        plan, w, b = self.plan, self.w, self.b
        type, access = vector_of(load.type, w.lanes), load.aux._replace(bounded=False)
        if load in plan.gathered:
            self.lanes[load] = w.joined(
                [b.load(load.type, self._lane_address(load, n), access) for n in range(w.lanes)]
            )
        elif group := plan.accesses.groups.get(load):
            if load not in self.lanes:
                self._load_group(group, type, access)
        elif plan.accesses.step(load) == 0:
            self.lanes[load] = w.splat(b.load(load.type, self._address(load, 0), access))
        elif self.active:
            operands = (self._lowest_address(load, 1), w.remasked(self.active, type.bits))
            self.lanes[load] = w.emit(ops.LOAD_IF, type, operands, access)
        else:
            self.lanes[load] = w.emit(ops.LOAD, type, (self._lowest_address(load, plan.direction),), load.aux)

    def _load_group(self, group: Group, type: Type, access: Access) -> None:
        """Load the stretch from the lowest element to the highest. The last vector steps back so as to end there."""
        w, (offsets, step) = self.w, group
        lowest, count = next(iter(offsets)), w.lanes
        last_start = max(offsets.values()) + (count - 1) * abs(step) - (count - 1)
        loaded: dict[int, Value] = {}
        for member, offset in offsets.items():
            places = []
            for element in range(offset, offset + count * abs(step), abs(step)):
                start = min(element - element % count, last_start)
                if start not in loaded:
                    address = self._lowest_address(lowest, step, start)
                    mask = self._within(group, start, type.bits)
                    loaded[start] = w.emit(ops.LOAD_IF if mask else ops.LOAD, type, (address, *mask), access)
                places.append((loaded[start], element - start))
            self.lanes[member] = w.picked(places if step > 0 else places[::-1])

    def _within(self, group: Group, start: int, bits: int) -> list[Value]:
        """Emit the mask, if one is needed, of a group's elements from `start` on that lie within the active stretch."""
        if not self.count:
            return []
        b, unused = self.b, group.step - 1 - max(group.offsets.values())
        left = b.op(ops.ADD, b.op(ops.MUL, self.count, group.step), -unused - start)
        return [self.w.first_lanes(left if bits > 8 else b.op(ops.SMAX, b.op(ops.SMIN, left, self.w.lanes), 0), bits)]

    def _store(self, store: Value) -> None:
        plan, w = self.plan, self.w
        if group := plan.accesses.groups.get(store):
            if store is plan.leader(store):
                members = list(group.offsets)
                vectors = self._interleaved([member.args[1] for member in members], group.step)
                for number, vector in enumerate(vectors):
                    address = self._lowest_address(members[0], group.step, number * w.lanes)
                    mask = self._within(group, number * w.lanes, vector.type.bits)
                    w.emit(ops.STORE_IF if mask else ops.STORE, VOID, (address, vector, *mask), store.aux)
            return
        stored, masked = self.vector(store.args[1]), masked_address(store)
        masks = [self._mask(masked.condition, masked.when, stored.type.bits)] if masked else []
        if store in plan.accesses.compacted:
            self._compact(store, stored, masks[0])
            return
        masks += [w.remasked(self.active, stored.type.bits)] if self.active else []
        operands = (self._lowest_address(store, plan.direction), stored)
        if masks:
            w.emit(ops.STORE_IF, VOID, (*operands, reduce(partial(w.op, ops.AND), masks)), store.aux)
        else:
            w.emit(ops.STORE, VOID, operands, store.aux)

    def _interleaved(self, members: list[Value], step: int) -> list[Value]:
        """Emit the vectors that hold the members of each iteration side by side, as memory does.

        Where all members are computed alike, that is done in this arrangement, which spares most shuffles.
        """
        w, count, first = self.w, self.w.lanes, members[0]
        if self._are_alike(members) and self._arrangements(members) <= 1:
            columns = [self._interleaved(list(args), step) for args in zip(*[m.args for m in members], strict=True)]
            return [
                w.emit(first.op, vector_of(first.type, count), args, first.aux) for args in zip(*columns, strict=True)
            ]
        return self._zipped(list(map(self.vector, members)), step)

    def _zipped(self, vectors: list[Value], step: int) -> list[Value]:
        """Interleave vectors. Many go by halves, so that each result takes one shuffle for each halving."""
        count = self.w.lanes
        if step > 0 and len(set(vectors)) == len(vectors) > 2 and len(vectors) % 2 == 0:
            even, odd = self._zipped(vectors[::2], step), self._zipped(vectors[1::2], step)
            places = [
                (vector, lane) for pair in zip(even, odd, strict=True) for lane in range(count) for vector in pair
            ]
        else:
            places = [(vector, lane) for lane in range(count)[:: 1 if step > 0 else -1] for vector in vectors]
        return [self.w.picked(places[start : start + count]) for start in range(0, len(places), count)]

    def _are_alike(self, members: list[Value]) -> bool:
        plan, first = self.plan, members[0]
        types = [each.type for each in (first, *first.args)]
        if not first.op.meaning or first.op in GUARDS or BOOL in types or len(set(members)) < len(members):
            return False
        return all(
            (member.op, member.aux, [each.type for each in (member, *member.args)]) == (first.op, first.aux, types)
            and not plan.is_uniform(member)
            and len(plan.body.users_of(member)) == 1
            and plan.body.conversions.isdisjoint((member, *member.args))
            for member in members
        )

    def _arrangements(self, members: list[Value]) -> int:
        """Count the lists of values that would have to be shuffled into place, if all that is alike is not."""
        group = self.plan.accesses.groups.get(members[0])
        if all(map(self.plan.is_uniform, members)) or (group and list(group.offsets) == members):
            return 0
        if not self._are_alike(members):
            return 1
        return sum(self._arrangements(list(args)) for args in zip(*[member.args for member in members], strict=True))

    def _compact(self, store: Value, stored: Value, mask: Value) -> None:
        w, b, type = self.w, self.b, stored.type
        cursor = self.plan.accesses.compacted[store]
        if type.bits >= 32:
            packed = w.emit(ops.COMPRESS, type, (stored, mask))
        else:
            wide = w.emit(ops.ZEXT, vector_of(I32, w.lanes), (stored,))
            packed = w.emit(ops.TRUNC, type, (w.emit(ops.COMPRESS, wide.type, (wide, w.remasked(mask, 32))),))
        count = w.op(ops.COUNT, mask)
        moved = b.op(ops.MUL, b.op(ops.SUB, self.state[cursor], self.plan.info.start[cursor]), type.lane.size)
        address = b.op(ops.ADD, self.setting.fixed(self.plan.accesses.streams[store].first), moved)
        w.emit(ops.STORE_IF, VOID, (address, packed, w.first_lanes(count, type.bits)), store.aux)

    # Single lanes

    def _scalar(self, value: Value, lane: int) -> Value:
        plan, b, known = self.plan, self.b, self._scalars[lane]
        if plan.is_uniform(value):
            return self.w.scalars.get(value, value)
        if value not in known:
            if not plan.is_recomputed(value):
                known[value] = self._extracted(value, lane)
            elif value.op is ops.PARAM:
                moved = b.op(ops.MUL, b.op(ops.ADD, self.done, self.ahead + lane), plan.body.steps[value])
                known[value] = b.op(ops.ADD, plan.info.start[value], moved)
            else:
                known[value] = b.op(value.op, *[self._scalar(arg, lane) for arg in value.args])
        return known[value]

    def _extracted(self, value: Value, lane: int) -> Value:
        w, b, vector = self.w, self.b, self.vector(value)
        type = INTEGERS[vector.type.bits] if value.type is BOOL else value.type
        if value not in self._buffers:
            held = w.emit(ops.ZEXT, vector_of(type, w.lanes), (vector,)) if value.type is BOOL else vector
            self._buffers[value] = self.setting.buffer(held.type.size)
            w.emit(ops.STORE, VOID, (self._buffers[value], held), _LANES)
        loaded = b.load(type, b.op(ops.ADD, self._buffers[value], lane * type.size), _LANES)
        return b.op(ops.NE, loaded, 0) if value.type is BOOL else loaded
