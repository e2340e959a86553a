"""Decides whether and how a loop can be vectorised.

It must be counted, and branch only to leave. One vector iteration then has three parts:

    front     all up to the last guard, except the stores. If a guard fails in any lane, nothing has happened yet
    back      those stores, and the rest
    serial    what has to keep its order, in scalars, one lane after another

The serial part starts from the recurrences and the stores that have no vector form, and takes in all that depends on
them. Where there is any, or lanes must be moved about, `cost` says whether it pays.  Needs: flow, preheaders.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import F64, I64, mask_of, vector_of
from hussar.opt.analysis.dependence import Stream, base_of
from hussar.opt.analysis.induction import LoopInfo, closure
from hussar.opt.machine import Machine
from hussar.opt.obstacles import Obstacle, Unsuitable
from hussar.opt.vector import cost
from hussar.opt.vector.accesses import ADDRESSING, Accesses, address_of, masked_address
from hussar.opt.vector.body import GUARDS, Body
from hussar.opt.vector.recurrences import Recurrences

_MOST_SINGLE_LANES = 8  # where some work is done for each lane, and so written out that many times


class VectorPlan:
    def __init__(self, info: LoopInfo, machine: Machine, widest: int = 0) -> None:
        """`widest` stands in for the bits of the widest lanes, for one who means to narrow them."""
        self.info = info
        body = self.body = Body(info)
        carried = self.carried = Recurrences(body)
        self.values = [value for value in body.values if value not in carried.cells and value not in carried.final]
        loads_and_stores = [value for value in body.values if value.op in (ops.LOAD, ops.STORE)]
        self.accesses = Accesses(body, [v for v in loads_and_stores if v not in carried.cells], carried.cursors)
        self.rooms = self._find_rooms()  # the checks of cursors, each with its cursor and the length
        self.hindrances: list[tuple[Obstacle, Value]] = []  # what is done lane by lane, to be blamed if that fails
        self.serial = self._find_serial()
        self.uniform: set[Value] = set()  # in the loop, but the same in every iteration
        for value in self.values:
            if value not in self.serial and self._is_invariant(value):
                self.uniform.add(value)
            elif value.op is ops.FTOSI and value.type is I64:
                body.narrow_conversion(value, always=not converts_widely(machine))
        self.direction = 1  # of the lanes: -1 puts the first iteration in the last lane
        self.gathered: set[Value] = set()  # the loads, and the calls of C, that are done lane by lane
        self._arrange_accesses()
        self.needed = self._find_needed()
        self._choose_tallies(machine)
        self.values = [value for value in self.values if value in self.needed]
        calls = [value for value in self.values if value.op is ops.PURE_CALL and not self.is_uniform(value)]
        self.hindrances[:0] = [(Obstacle.NO_VECTOR_FORM, call) for call in calls]
        self._check()
        self.gathered.update(calls)
        self.front, self.back = self._schedule()
        self.widest = max([32 if carried.cursors else 8, *(value.type.bits for value in self.vectors())])
        if carried.choices:
            self.widest = 64  # for the numbers of the iterations
        self.lanes = 8 * machine.vector_bytes // min(self.widest, widest or self.widest)
        if self.serial or self.gathered:
            self.lanes = min(self.lanes, _MOST_SINGLE_LANES)
        if self.lanes < 2 or (self.hindrances and not cost.pays(self)):
            raise Unsuitable(*self.hindrances[0]) if self.hindrances else Unsuitable(Obstacle.NO_RESULT)

    def is_uniform(self, value: Value) -> bool:
        return value in self.uniform or self.info.is_outside(value)

    def vectors(self) -> list[Value]:
        """List the scalars that get a vector."""
        stored = [value.args[1] for value in self.values if value.op is ops.STORE and value not in self.serial]
        varying = [value for value in self.needed if not self.is_uniform(value) and value not in self.serial]
        return stored + varying

    def ordered_streams(self) -> list[Stream]:
        """List the accesses in the order of a vector iteration. Each that may meet a store must have bounds."""
        accesses, order = self.accesses, []
        for value in (*self.uniform, *self.front, *self.back):
            if (group := accesses.groups.get(value)) is None:
                order.append(value)
            elif value is self.leader(value):
                order += group.offsets
        order += [value for value in self.values if value in self.serial] + list(self.carried.final)
        order = [value for value in order if value.op.aux == "access" and value in self.needed]
        order[: len(self.uniform & set(order))] = [value for value in self.values if value in self.uniform & set(order)]
        streams = []
        for access in order:
            rivals = [other for other in order if other is not access and self._may_swap(access, other)]
            if rivals and (stream := accesses.streams.get(access) or accesses.extent(access)):
                streams.append(stream)
            elif rivals:
                raise Unsuitable(Obstacle.NON_AFFINE_ADDRESS, access)
        return streams

    def leader(self, member: Value) -> Value:
        """Find the access at whose place a group's work is done: its first load, or its last store."""
        members = [each for each in self.accesses.groups[member].offsets if each in self.needed]
        return (min if member.op is ops.LOAD else max)(members, key=self.body.place.__getitem__)

    def operands(self, value: Value) -> list[Value]:
        """List the values whose lanes a value is computed from."""
        body, op = self.body, value.op
        if value in body.ranges:
            return [body.ranges[value].value]
        if value in body.implied or value in self.rooms:
            return []
        if op is ops.TRUNC and value.args[0] in body.conversions:
            return list(value.args[0].args)
        if op is not ops.LOAD and op is not ops.STORE:
            args = value.args[:1] if op is ops.CHECK else value.args
            return self._leaves(args) if value in self.serial else list(args)
        masked = masked_address(value)
        data = [*value.args[1:], *([masked.condition] if masked else [])]
        address = [] if value in self.accesses.streams else self._leaves((address_of(value),))
        return address + (self._leaves(tuple(data)) if value in self.serial else data)

    def is_recomputed(self, value: Value) -> bool:
        """Tell whether a single lane of a value is computed in scalars, and not taken from its vector."""
        return value.type is I64 and (value.op in ADDRESSING or value in self.body.steps) and value not in self.serial

    def _leaves(self, values: tuple[Value, ...]) -> list[Value]:
        def parts(value: Value) -> tuple[Value, ...]:
            return value.args if self.is_recomputed(value) and not self.is_uniform(value) else ()

        return [value for value in closure(values, parts) if self.is_uniform(value) or not self.is_recomputed(value)]

    def _may_swap(self, x: Value, y: Value) -> bool:
        return ops.STORE in (x.op, y.op) and x.aux.region == y.aux.region and not {x, y} <= self.serial

    def _find_rooms(self) -> dict[Value, tuple[Value, Value]]:
        rooms = {}
        for check in self.body.guards if self.carried.cursors else ():
            condition = check.args[0]
            for test in condition.args if check.op is ops.CHECK and condition.op is ops.OR else ():
                if test.op is ops.ULT and test.args[0] in self.carried.cursors and self.info.is_outside(test.args[1]):
                    rooms[check] = test.args[0], test.args[1]
        return rooms

    def _find_serial(self) -> set[Value]:
        carried, accesses = self.carried, self.accesses
        roots = [*carried.serial, *[param for param in carried.cursors if param not in accesses.compacted.values()]]
        self.hindrances += [(Obstacle.CARRIED_VALUE, carried.next[param]) for param in roots]
        loads = [value for value in self.values if value.op is ops.LOAD]
        for store in [value for value in self.values if value.op is ops.STORE]:
            if store in accesses.looked_up or accesses.step(store) == 0:
                # The loads from the same table may read what any earlier lane stores.
                base, step = base_of(address_of(store)), accesses.step(store)
                roots += [store, *[v for v in loads if base_of(v.args[0]) is base and accesses.step(v) == step]]
                obstacle = Obstacle.INVARIANT_STORE if step == 0 else Obstacle.NON_AFFINE_ADDRESS
                self.hindrances.append((obstacle, store))
        serial = closure(roots, carried.successors)
        for param in [*accesses.compacted, *[param for choice in carried.choices for param in choice.params]]:
            if param in serial:
                raise Unsuitable(*self.hindrances[0])
        carried.make_serial(serial)
        carried.cursors = {param: moves for param, moves in carried.cursors.items() if param not in serial}
        return serial

    def _is_invariant(self, value: Value) -> bool:
        if value.op is ops.LOAD:
            return self.accesses.step(value) == 0 and self.body.may_load_first(value)
        return not value.op.pinned and value.op not in GUARDS and all(map(self.is_uniform, value.args))

    def _arrange_accesses(self) -> None:
        accesses, carried = self.accesses, self.carried
        moving = [
            value
            for value in self.values
            if value.op.aux == "access" and value not in self.serial and value not in accesses.compacted
            if accesses.step(value) != 0
        ]
        in_order = self.serial or carried.choices or carried.cursors or carried.delays
        if moving and not in_order and all(accesses.step(access) == -1 for access in moving):
            self.direction = -1
        others = [access for access in moving if accesses.step(access) != self.direction]
        stretch, guards = {}, 0
        for value in self.values:
            guards += value.op in GUARDS
            if value.op is ops.LOAD:
                stretch[value] = (
                    guards if self.body.place[value] > self.body.first_proof or not value.aux.bounded else -1
                )
        accesses.group([access for access in others if access in accesses.streams], stretch)
        for access in others:
            stream = accesses.streams.get(access)
            constant = stream and stream.stride.constant is not None and access not in accesses.guessed
            obstacle = Obstacle.NON_UNIT_STRIDE if constant else Obstacle.ROW_STRIDE
            self.hindrances.append((obstacle if stream else Obstacle.NON_AFFINE_ADDRESS, access))
            if access not in accesses.groups:
                (self.gathered if access.op is ops.LOAD else self.serial).add(access)

    def _choose_tallies(self, machine: Machine) -> None:
        """Count the masks of narrow elements, which a vector of 64-bit totals would take eight at a time."""
        carried = self.carried
        counts = {param: test for param, test in carried.counts().items() if not self.is_uniform(test)}
        if not counts or self.serial or self.gathered or carried.cursors:
            return
        own = {x for param in counts for x in (carried.next[param], *carried.next[param].args)}
        bits = max([8, *[value.type.bits for value in self.vectors() if value not in own]])
        mask = Value(ops.PARAM, mask_of(bits, max(8 * machine.vector_bytes // bits, 2)))
        if bits < 64 and machine.supports(Value(ops.COUNT, I64, (mask,))):
            carried.make_tallies(counts)
            self.needed = self._find_needed()

    def _find_needed(self) -> set[Value]:
        carried = self.carried
        counts = carried.cursors | carried.tallies
        results = [following for param, following in carried.next.items() if param not in counts]
        results += [*counts.values(), *[test for choice in carried.choices for test in choice.conditions]]
        effects = [value for value in self.values if value.op.effect]
        inside = set(self.values)
        needed = closure([*results, *effects], lambda value: self.operands(value) if value in inside else ())
        return needed | carried.final.keys() | (carried.next.keys() - counts.keys())

    def _check(self) -> None:
        carried, body = self.carried, self.body
        if self.info.header.values[0] in self.needed:
            raise Unsuitable(Obstacle.USES_LOOP_TEST)
        for cursor in carried.cursors:
            if cursor in self.needed:
                raise Unsuitable(Obstacle.CARRIED_VALUE, carried.next[cursor])
        for value in self.values:
            op = value.op
            if value in self.serial and (op in GUARDS or op in ops.PURE_CALLS):
                raise Unsuitable(*self.hindrances[0])
            if op is ops.LOAD or op is ops.STORE:
                if any(each.type.lanes > 1 for each in (value, *value.args)):
                    raise Unsuitable(Obstacle.NO_VECTOR_FORM, value)
            elif op not in GUARDS and (op.pinned or not (op.meaning or op in ops.PURE_CALLS) or value.type.lanes > 1):
                raise Unsuitable(Obstacle.NO_VECTOR_FORM, value)
            # A lane after one that fails may have any index, unless a check of its own iteration comes first.
            if value in self.gathered and body.guards and (carried.delays or not value.aux.bounded):
                raise Unsuitable(Obstacle.NON_AFFINE_ADDRESS, value)
        if not (carried.next or body.exits or any(value.op is ops.STORE for value in self.values)):
            raise Unsuitable(Obstacle.NO_RESULT)

    def _schedule(self) -> tuple[list[Value], list[Value]]:
        body = self.body
        values = [value for value in self.values if value not in self.serial and value not in self.uniform]
        values = [value for value in values if value not in body.implied or value in body.ranges]
        end = max([number + 1 for number, value in enumerate(values) if value.op in GUARDS], default=0)
        stores = [value for value in values[:end] if value.op is ops.STORE]
        return [value for value in values[:end] if value.op is not ops.STORE], stores + values[end:]


def converts_widely(machine: Machine) -> bool:
    """Tell whether the target converts vectors of floats to 64-bit integers."""
    lanes = machine.vector_bytes // 8
    return machine.supports(Value(ops.FTOSI, vector_of(I64, lanes), (Value(ops.PARAM, vector_of(F64, lanes)),)))
