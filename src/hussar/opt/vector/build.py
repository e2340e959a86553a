"""Puts vector loops in front of a scalar one, which stays to do the remaining iterations.

    enough iterations, no overlap?  ->  several vectors an iteration  ->  one vector an iteration  ->  the scalar loop

The lanes are as many as fit for the widest type in the loop. Where that is more than eight, or than 32 bytes, a
loop of so few follows, for short arrays. Each copy of an unrolled body has its own accumulators. When a check fails in
any lane, nothing of that iteration has been stored, and the scalar loop takes over from there.
Nothing is joined to the function until the target has agreed to every instruction.
"""

from __future__ import annotations

from functools import partial, reduce
from itertools import groupby

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import I64, INTEGERS, VOID, vector_of
from hussar.opt.analysis.affine import compute
from hussar.opt.analysis.dependence import independence_tests
from hussar.opt.analysis.induction import all_of, builder_in, innermost
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.machine import Machine
from hussar.opt.obstacles import Unsuitable
from hussar.opt.vector.plan import IDENTITIES, Reduction, VectorPlan, masked_address
from hussar.opt.vector.widen import ValueMap, Widener

_MOST_ITERATIONS = 2**56
_UNROLLED_SIZE = 28  # values in a body after unrolling
_MOST_COPIES = 4
_ITERATION_BYTES = 128  # beyond which more copies pay only by their accumulators
_FEW_LANES, _FEW_BYTES = 8, 32
_CHEAP = (ops.ADD, ops.SUB, ops.AND, ops.OR, ops.XOR, ops.FADD, ops.FSUB, ops.FMUL)


def vectorise(function: Function, machine: Machine) -> bool:
    changed = False
    for info in innermost(function) if machine.vector_bytes else ():
        if info.header.spare:
            continue
        try:
            _Vectoriser(function, VectorPlan(info), machine).run()
            changed = True
        except Unsuitable as refusal:
            function.note("scalar", info, refusal.obstacle, refusal.culprits)
    return changed


def _only_streams(plan: VectorPlan, widest: int) -> bool:
    """Tell whether memory sets the pace. Then 64 bytes lose to 32, as each access is apt to span two cache lines."""
    moving = [stream for stream in plan.streams.values() if stream.stride]
    work = [value for value in plan.values if value not in plan.uniform and value not in plan.streams]
    plain = not plan.reductions and all(value.op in _CHEAP for value in work)
    return plain and len(work) < len(moving) and all(stream.type.bits == widest for stream in moving)


class _Vectoriser(Widener):
    def __init__(self, function: Function, plan: VectorPlan, machine: Machine) -> None:
        self.plan = plan
        varying = [value for value in plan.needed if not plan.is_uniform(value)]
        stored = [stream.type for stream in plan.streams.values() if stream.stride]
        widest = max([8, *(value.type.bits for value in varying), *(type.bits for type in stored)])
        self.guard, self.setup = Block(), Block()
        super().__init__(builder_in(function, self.guard), machine, widest)
        if _only_streams(plan, widest):
            self.lanes = min(self.lanes, 8 * _FEW_BYTES // widest)
        self.few = min(self.lanes, _FEW_LANES, 8 * _FEW_BYTES // widest)  # the lanes of the last vector loop
        self.before = builder_in(function, self.setup)
        self.bases: dict[Value, Value] = {}
        self.inductions = [param for param in plan.steps if param in plan.needed]
        self.reached = dict(plan.info.start)  # each parameter's value after the vector loops so far
        self.partial: dict[Value, list[Value]] = {param: [] for param in plan.reductions}  # all of its accumulators
        self.carried: dict[Value, Value] = {}  # accumulators that the loop of few lanes goes on with
        self.calls = {value for value in varying if value.op is ops.APPROXIMATE}

    def run(self) -> None:
        plan, b, info = self.plan, self.b, self.plan.info
        later = plan.count.back_edge_count(b)
        trip_count = b.op(ops.ADD, later, 1)
        enough = b.op(ops.ULT, b.op(ops.ADD, later, 1 - self.few), _MOST_ITERATIONS)
        runs = plan.count.runs(b)
        tests = independence_tests(b, plan.streams.values(), plan.direction, self.lanes, trip_count)
        b.branch(all_of(b, [runs, enough, *tests]), self.setup, info.header, (), info.entry.args)

        self._prepare()
        start = b.block = Block()
        fitting = 1 if plan.checks or self.calls else max(_UNROLLED_SIZE // len(plan.values), 1)
        most = _MOST_COPIES
        if not plan.reductions:
            most = min(most, 8 * _ITERATION_BYTES // (self.lanes * self.widest))
        done = self._stage(min(most, 1 << fitting.bit_length() - 1), trip_count, b.const(I64, 0))
        lanes = self.lanes
        if self.lanes > self.few:
            self.lanes = self.few
            self._stage(1, trip_count, done)
        self._finish()
        self.before.jump(start)
        info.entry.target, info.entry.args = self.guard, []
        b.function.note("vectorised", plan, lanes, tests)
        info.header.spare = True
        if self.calls:
            self._share_routines()

    def _share_routines(self) -> None:
        """Make the scalar loop call the vector routines too, so that equal elements get equal results."""
        b = self.b
        b.block = body = self.plan.info.back.source
        values, body.values = body.values, []
        for value in values:
            if value in self.calls:
                b.position, type = value.position, vector_of(value.type, self.lanes)
                args = [
                    b.const(type, x.aux) if x.op is ops.CONST else b.convert(ops.SPLAT, type, x) for x in value.args
                ]
                vector = b.append(value.op, type, tuple(args), value.aux)
                while vector.type.lanes > 2:
                    vector = b.op(ops.LOW, vector)
                value.op, value.args, value.aux = ops.LOW, (vector,), None
            body.values.append(value)

    def _prepare(self) -> None:
        b, plan = self.before, self.plan
        for access, stream in plan.streams.items():
            self.bases[access] = compute(b, stream.first)
        for value in plan.values:
            if value in plan.uniform:
                args = [self.bases[value]] if value.op is ops.LOAD else [self.scalars.get(a, a) for a in value.args]
                self.scalars[value] = b.append(value.op, value.type, tuple(args), value.aux)

    def _fresh(self, param: Value) -> Value:
        identity = IDENTITIES.get(self.plan.reductions[param].op)
        return self.splat(self.reached[param] if identity is None else self.b.const(param.type, identity))

    def _first_lanes(self, param: Value) -> Value:
        places = self.emit(ops.IOTA, vector_of(param.type, self.lanes), ())
        if self.plan.direction < 0:
            places = self.op(ops.SUB, self.b.const(places.type, self.lanes - 1), places)
        step = self.plan.steps[param]
        if step.aux != 1 or step.op is not ops.CONST:
            places = self.op(ops.MUL, places, self.splat(step))
        return self.op(ops.ADD, places, self.splat(self.reached[param]))

    def _stage(self, copies: int, trip_count: Value, done: Value) -> Value:
        """Emit the loops of the current number of lanes, which go on from `reached` and bring it up to date."""
        b, plan = self.b, self.plan
        inductions = [self._first_lanes(param) for param in self.inductions]
        accumulators = [self.carried.get(param) or self._fresh(param) for param in plan.reductions]
        for count in dict.fromkeys((copies, 1)):
            done, inductions, accumulators = self._loop(count, trip_count, done, inductions, accumulators)
        for param, step in plan.steps.items():
            steps = done if param.type is I64 else b.convert(ops.TRUNC, param.type, done)
            self.reached[param] = b.op(ops.ADD, plan.info.start[param], b.op(ops.MUL, steps, step))
        for (param, reduction), vector in zip(plan.reductions.items(), accumulators, strict=True):
            if self.lanes > self.few and vector.type.kind != "bool":
                self.carried[param] = self._folded(reduction, vector, self.few)
            else:
                self.reached[param] = self._combine(reduction, self.reached[param], self._across(reduction, vector))
        return done

    def _loop(
        self, copies: int, trip_count: Value, done: Value, inductions: list[Value], accumulators: list[Value]
    ) -> tuple[Value, list[Value], list[Value]]:
        """Emit one vector loop, and return `done`, `inductions` and `accumulators` as they are after it."""
        b, plan = self.b, self.plan
        state = [done, *inductions, *accumulators]
        state += [self._fresh(param) for _ in range(1, copies) for param in plan.reductions]
        limit = b.op(ops.AND, trip_count, -copies * self.lanes)
        strides = [self.splat(b.op(ops.MUL, plan.steps[param], self.lanes)) for param in self.inductions]
        header, body, after = Block(*[value.type for value in state]), Block(), Block()
        b.jump(header, *state)
        b.block = header
        done, *rest = header.params
        b.branch(b.op(ops.LT, done, limit), body, after)
        b.block = body
        width = len(plan.reductions)
        current, rest = rest[: len(inductions)], rest[len(inductions) :]
        groups = [rest[n * width : (n + 1) * width] for n in range(copies)]
        inductions, results = current, []
        for number, group in enumerate(groups):
            lanes = dict(zip([*self.inductions, *plan.reductions], [*current, *group], strict=True))
            self._iteration(lanes, done, number * self.lanes, after)
            results += [self.vector(plan.info.next[p], lanes, lanes[p].type.bits) for p in plan.reductions]
            current = [self.op(ops.ADD, *pair) for pair in zip(current, strides, strict=True)]
        b.jump(header, b.op(ops.ADD, done, copies * self.lanes), *current, *results)
        b.block = after
        for param, *vectors in zip(plan.reductions, *groups, strict=True):
            self.partial[param] += vectors
        while len(groups) > 1:
            pairs = zip(plan.reductions.values(), groups.pop(0), groups.pop(0), strict=True)
            groups.append([self._combine(*each) for each in pairs])
        return done, inductions, groups[0]

    def _iteration(self, lanes: ValueMap, done: Value, ahead: int, bail_out: Block) -> None:
        b, plan = self.b, self.plan
        passed: Value | None = None  # the checks since the last access, which are tested together
        for value in plan.values:
            if value in plan.uniform or value in plan.final:
                continue
            b.position = value.position
            op = value.op
            if passed and op in (ops.LOAD, ops.STORE):
                self.leave_unless(passed, bail_out)
                passed = None
            if op is ops.LOAD:
                address = self._address(value, done, ahead)
                lanes[value] = self.emit(op, vector_of(value.type, self.lanes), (address,), value.aux)
            elif op is ops.STORE:
                self._store(value, self._address(value, done, ahead), lanes)
            elif op is ops.CHECK or op in UNCHECKED:
                mask = self.vector(value.args[0], lanes) if op is ops.CHECK else self.checked(value, lanes)
                passed = self.op(ops.AND, passed, self.remasked(mask, passed.type.bits)) if passed else mask
            else:
                lanes[value] = self.lanewise(value, lanes)
        if passed:
            self.leave_unless(passed, bail_out)

    def _store(self, store: Value, address: Value, lanes: ValueMap) -> None:
        stored = self.vector(store.args[1], lanes)
        if masked := masked_address(store):
            mask = self.vector(masked.condition, lanes, stored.type.bits)
            self.emit(ops.STORE_IF, VOID, (address, stored, mask if masked.when else self.op(ops.NOT, mask)), store.aux)
        else:
            self.emit(ops.STORE, VOID, (address, stored), store.aux)

    def _address(self, access: Value, done: Value, ahead: int) -> Value:
        b, stride = self.b, self.plan.direction * self.plan.streams[access].type.size
        lowest = ahead if stride > 0 else ahead + self.lanes - 1
        return b.op(ops.ADD, b.op(ops.ADD, self.bases[access], b.op(ops.MUL, done, stride)), lowest * stride)

    def _combine(self, reduction: Reduction, x: Value, y: Value) -> Value:
        if reduction.op is not ops.SELECT:
            return self.op(reduction.op, x, y, aux=True if reduction.op.aux else None)
        better = self.op(ops.FLT, *((y, x) if reduction.least else (x, y)))
        if reduction.nan_wins:
            better = self.op(ops.OR, better, self.op(ops.FNE, y, y))
        return self.op(ops.SELECT, better, y, x)

    def _across(self, reduction: Reduction, vector: Value) -> Value:
        if vector.type.kind == "bool":
            if reduction.op is ops.AND:
                return self.op(ops.ALL, vector)
            return self.op(ops.NOT, self.op(ops.ALL, self.op(ops.NOT, vector)))
        return self._folded(reduction, vector, 1)

    def _folded(self, reduction: Reduction, vector: Value, lanes: int) -> Value:
        while vector.type.lanes > lanes:
            vector = self._combine(reduction, self.op(ops.LOW, vector), self.op(ops.HIGH, vector))
        return vector

    def _is_unambiguous(self, param: Value) -> Value:
        """Emit the test that a least or greatest float is not a zero of which some lane has the opposite."""
        b, result = self.b, self.reached[param]
        opposite = b.convert(ops.TO_BITS, INTEGERS[param.type.bits], b.op(ops.FNEG, result))
        tests = []
        for lanes, vectors in groupby(self.partial[param], key=lambda vector: vector.type.lanes):
            integers = vector_of(opposite.type, lanes)
            opposites = self.emit(ops.SPLAT, integers, (opposite,))
            differing = [self.op(ops.NE, self.emit(ops.TO_BITS, integers, (x,)), opposites) for x in vectors]
            tests.append(self.op(ops.ALL, reduce(partial(self.op, ops.AND), differing)))
        return b.op(ops.OR, b.op(ops.FNE, result, 0.0), all_of(b, tests))

    def _finish(self) -> None:
        b, plan, info = self.b, self.plan, self.plan.info
        totals = {info.next[param]: self.reached[param] for param in plan.reductions}
        for store in plan.final:
            b.store(store.args[0], totals[store.args[1]], store.aux)
        args = [self.reached[param] for param in info.header.params]
        # Which of two zeros comes first takes the scalar loop to tell, from the start.
        if exact := [self._is_unambiguous(p) for p, reduction in plan.reductions.items() if reduction.op is ops.SELECT]:
            b.branch(all_of(b, exact), info.header, info.header, args, info.entry.args)
        else:
            b.jump(info.header, *args)
