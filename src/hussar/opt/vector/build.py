"""Puts vector loops in front of a scalar one, which stays to do the remaining iterations.

    enough iterations, no overlap?  ->  several vectors an iteration  ->  one vector an iteration  ->  the scalar loop

The lanes are as many as fit for the widest type in the loop. If they are many, and the target can mask any access, the
loop of one vector masks its last iteration. Otherwise a loop of few lanes follows, for short arrays.
Each copy of an unrolled body has its own accumulators. When a guard fails in any lane, nothing of that iteration has
been stored, and the next loop takes over from there.
Nothing is joined to the function until the target has agreed to every instruction.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import BOOL, I8, I64, mask_of, vector_of
from hussar.opt.analysis.affine import compute
from hussar.opt.analysis.dependence import Reordering, accessed_type, base_of
from hussar.opt.analysis.induction import all_of, builder_in
from hussar.opt.machine import Machine
from hussar.opt.obstacles import Unsuitable
from hussar.opt.vector import totals
from hussar.opt.vector.accesses import address_of
from hussar.opt.vector.iteration import Iteration, Setting
from hussar.opt.vector.plan import VectorPlan
from hussar.opt.vector.probe import probe
from hussar.opt.vector.recurrences import IDENTITIES, MOST_TERMS
from hussar.opt.vector.widen import ValueMap, Widener

_MOST_ITERATIONS = 2**56
_UNROLLED_SIZE = 28  # values in a body after unrolling
_MOST_COPIES = 4
_ITERATION_BYTES = 128  # beyond which more copies pay only by their accumulators
_FEW_LANES, _FEW_BYTES = 8, 32
_LEAST_MASKED = 16  # lanes
_LEAST_CHOSEN = 2  # vectors, for the sake of which the lanes of a choice are compared afterwards
_LEAST_GATHERED = 8  # likewise, where each vector saves little
_CHEAP = (ops.ADD, ops.SUB, ops.AND, ops.OR, ops.XOR, ops.FADD, ops.FSUB, ops.FMUL)
_FEW_PAIRS = 8  # of accesses that may overlap
_SAFE_SUM = 2**61  # a checked sum may start so far from zero, and move as far again


class Vectoriser:
    def __init__(self, function: Function, plan: VectorPlan, machine: Machine) -> None:
        self.plan, carried = plan, plan.carried
        self.guard, self.setup = Block(), Block()
        self.b = builder_in(function, self.guard)
        self.w = Widener(self.b, machine, plan.widest)
        self.w.lanes = plan.lanes
        self.setting = Setting(plan, self.w, builder_in(function, self.setup))
        self.calls = {value for value in plan.front + plan.back if value.op is ops.APPROXIMATE}
        self.in_order = bool(plan.serial or plan.gathered or carried.choices or carried.cursors or carried.delays)
        self.masks = not (self.in_order or self.calls) and _masks_its_end(plan, machine)
        if not (self.in_order or self.masks) and _only_streams(plan):
            self.w.lanes = plan.lanes = min(plan.lanes, 8 * _FEW_BYTES // plan.widest)
        self.few = plan.lanes  # the lanes of the last vector loop
        if not self.in_order and not (plan.accesses.groups and plan.lanes <= _FEW_LANES):
            self.few = min(plan.lanes, _FEW_LANES, 8 * _FEW_BYTES // plan.widest)
        self.clock = Value(ops.PARAM, I64)  # stands for the number of the iteration
        self.counters = {p: (plan.info.start[p], step) for p, step in plan.body.steps.items() if p in plan.needed}
        if carried.choices:
            self.counters[self.clock] = self.b.const(I64, 0), self.b.const(I64, 1)
        self.done = self.trip_count = self.b.const(I64, 0)
        self.reached = dict(plan.info.start)  # each parameter's value after the vector loops so far
        self.vectors: ValueMap = {}  # what each reduction and choice has in its lanes, between loops
        self.times = [Value(ops.PARAM, I64) for _ in carried.choices]  # among those, when each lane last chose
        self.partial: dict[Value, list[Value]] = {param: [] for param in carried.reductions}  # all of its accumulators

    def run(self) -> None:
        plan, b, info = self.plan, self.b, self.plan.info
        copies, tests = self._enter()
        self._prepare()
        start = b.block = Block()
        for load in plan.carried.cells:
            if plan.carried.next[load] in plan.carried.terms:
                self._scalar_unless(self._is_moderate(self.reached[load]))
        self._begin()
        self._loops(copies)
        self._fold(1)
        self._finish()
        self.setting.before.jump(start)
        info.entry.target, info.entry.args = self.guard, []
        b.function.note("vectorised", plan, plan.lanes, tests)
        info.header.spare = not plan.accesses.guessed  # after a wrong guess, the scalar loop does all the work
        if self.calls:
            self._share_routines()

    def _loops(self, copies: int) -> None:
        self._loop(copies)
        if copies > 1 or self.masks:
            self._loop(1, self.masks)
        if self.w.lanes > self.few and not self.masks:
            self._fold(self.few)
            self.w.lanes = self.few
            self._begin()
            self._loop(1)

    def _enter(self) -> tuple[int, list[Value]]:
        """Emit the guard. Return the copies in the unrolled loop, and the tests for overlap that allow so many."""
        plan, b, body = self.plan, self.b, self.plan.body
        if body.exits:
            probe(b, body)
        later, tests = body.count.back_edge_count(b), [body.count.runs(b)]
        for first, rises, length in body.limits.values():
            index = compute(b, first)
            tests.append(b.op(ops.ULT, index, length))
            later = b.op(ops.UMIN, later, b.op(ops.SUB, b.op(ops.ADD, length, -1), index) if rises else index)
        self.trip_count = b.op(ops.ADD, later, 1)
        least = self.few * ((_LEAST_GATHERED if plan.gathered else _LEAST_CHOSEN) if plan.carried.choices else 1)
        tests.append(b.op(ops.ULT, b.op(ops.ADD, later, 1 - least), _MOST_ITERATIONS))
        for access, stride in plan.accesses.guessed.items():
            tests.append(b.op(ops.EQ, compute(b, stride), compute(b, plan.accesses.streams[access].stride)))
        for param in plan.carried.reductions:
            if plan.carried.next[param] in plan.carried.terms and param not in plan.carried.cells:
                tests.append(self._is_moderate(plan.info.start[param]))
        reordering = Reordering(plan.ordered_streams(), body.place, plan.serial)
        copies = self._copies()
        if len(reordering.pairs) > _FEW_PAIRS:  # a short loop should not pay for their tests
            self._scalar_unless(all_of(b, tests))
            tests = [b.const(BOOL, 1)]
        try:  # with guards, all copies load before any stores
            apart = reordering.tests(b, plan.lanes * (copies if plan.front else 1), self.trip_count)
        except Unsuitable:
            copies, apart = 1, reordering.tests(b, plan.lanes, self.trip_count)
        b.branch(all_of(b, tests + apart), self.setup, plan.info.header, (), plan.info.entry.args)
        return copies, apart

    def _is_moderate(self, start: Value) -> Value:
        return self.b.op(ops.ULT, self.b.op(ops.ADD, start, _SAFE_SUM), 2 * _SAFE_SUM)

    def _copies(self) -> int:
        plan = self.plan
        if self.calls or plan.serial or plan.gathered or (self.in_order and plan.front):
            return 1
        most = _MOST_COPIES
        if not plan.carried.reductions and not plan.front:
            most = min(most, 8 * _ITERATION_BYTES // (plan.lanes * plan.widest))
        fitting = max(_UNROLLED_SIZE // (len(plan.front + plan.back) + 3 * len(plan.accesses.groups) or 1), 1)
        return min(most, 1 << fitting.bit_length() - 1)

    def _prepare(self) -> None:
        b, plan, scalars = self.setting.before, self.plan, self.w.scalars
        for value in plan.values:
            if value in plan.uniform:
                if value.op is ops.LOAD:
                    args = [self.setting.fixed(plan.accesses.streams[value].first)]
                else:
                    args = [scalars.get(arg, arg) for arg in value.args]
                scalars[value] = b.append(value.op, value.type, tuple(args), value.aux)
        for load in plan.carried.cells:
            self.reached[load] = b.load(load.type, load.args[0], load.aux)
        if plan.carried.terms:
            self.setting.largest_term = b.op(ops.UDIV, _SAFE_SUM // MOST_TERMS, self.trip_count)
            self.setting.term_span = b.op(ops.SHL, self.setting.largest_term, 1)

    def _scalar_unless(self, condition: Value) -> None:
        self.b.branch(condition, passed := Block(), self.plan.info.header, (), self.plan.info.entry.args)
        self.b.block = passed

    def _begin(self) -> None:
        """Give lanes to the reductions and choices that have none."""
        w, carried = self.w, self.plan.carried
        for param in carried.reductions:
            self.vectors[param] = self.vectors.get(param) or self._fresh(param)
        for choice, time in zip(carried.choices, self.times, strict=True):
            self.vectors |= {param: w.splat(self.reached[param]) for param in choice.params}
            self.vectors[time] = w.splat(self.b.const(I64, -1))

    def _fresh(self, param: Value) -> Value:
        identity = IDENTITIES.get(self.plan.carried.reductions[param].op)
        return self.w.splat(self.reached[param] if identity is None else self.b.const(param.type, identity))

    def _counted(self, start: Value, step: Value, iterations: Value) -> Value:
        b = self.b
        steps = iterations if step.type is I64 else b.convert(ops.TRUNC, step.type, iterations)
        return b.op(ops.ADD, start, b.op(ops.MUL, steps, step))

    def _counter_lanes(self, start: Value, step: Value, done: Value) -> Value:
        w = self.w
        places = w.emit(ops.IOTA, vector_of(step.type, w.lanes), ())
        if self.plan.direction < 0:
            places = w.op(ops.SUB, self.b.const(places.type, w.lanes - 1), places)
        if step.aux != 1 or step.op is not ops.CONST:
            places = w.op(ops.MUL, places, w.splat(step))
        return w.op(ops.ADD, places, w.splat(self._counted(start, step, done)))

    def _loop(self, copies: int, masked: bool = False) -> None:
        """Emit a vector loop that goes on while all of its copies fit, or to the very end if it is `masked`."""
        b, w = self.b, self.w
        limit = self.trip_count if masked else b.op(ops.AND, self.trip_count, -copies * w.lanes)
        header, body, after = Block(), Block(), Block()
        header.unbroken = masked  # it is brief
        entering = self._entering(copies)
        held = _parameters(header, entering)
        b.jump(header, *_flat(entering))
        b.block, done = header, held[0][self.clock]
        b.branch(b.op(ops.LT, done, limit), body, after)
        b.block, self.setting.bail_out = body, after
        b.jump(
            header, *_flat(self._iterate(held, b.op(ops.SMIN, b.op(ops.SUB, limit, done), w.lanes) if masked else None))
        )
        b.block = after
        for param in self.partial:
            self.partial[param] += [group[param] for group in held[4:]]
        self._leaving(held)

    def _entering(self, copies: int) -> list[ValueMap]:
        """Emit what a vector loop carries: its count, counters, state, choices, and each copy's accumulators."""
        w, carried = self.w, self.plan.carried
        state = {param: self.reached[param] for param in (*carried.serial, *carried.cursors, *carried.tallies)}
        return [
            {self.clock: self.done},
            {param: self._counter_lanes(*counter, self.done) for param, counter in self.counters.items()},
            state | {param: w.splat(self.reached[param]) for param in carried.delays},
            {param: vector for param, vector in self.vectors.items() if param not in carried.reductions},
            {param: self.vectors[param] for param in carried.reductions},
            *[{param: self._fresh(param) for param in carried.reductions} for _ in range(1, copies)],
        ]

    def _iterate(self, held: list[ValueMap], count: Value | None) -> list[ValueMap]:
        """Emit one iteration of all copies, or of the first `count` lanes of one, and return what is carried on."""
        b, w, plan = self.b, self.w, self.plan
        clock, counting, state, chosen, *groups = held
        done, iterations, results = clock[self.clock], [], []
        self.setting.hasty = len(groups) > 1
        for number, group in enumerate(groups):
            iterations.append(Iteration(self.setting, done, number * w.lanes, counting | chosen | group, count))
            iterations[-1].state = state
            iterations[-1].run(plan.front)
            strides = {param: w.splat(b.op(ops.MUL, step, w.lanes)) for param, (_, step) in self.counters.items()}
            counting = {param: w.op(ops.ADD, vector, strides[param]) for param, vector in counting.items()}
        self.setting.test()
        for iteration, group in zip(iterations, groups, strict=True):
            iteration.state = state
            iteration.lanes |= chosen
            iteration.run(plan.back)
            iteration.finish()
            state, chosen = iteration.state, self._choose(iteration, chosen)
            results.append({param: self._accumulate(iteration, param, vector) for param, vector in group.items()})
        return [{self.clock: b.op(ops.ADD, done, count or len(groups) * w.lanes)}, counting, state, chosen, *results]

    def _leaving(self, held: list[ValueMap]) -> None:
        clock, _, state, chosen, *groups = held
        self.done = clock[self.clock]
        for param, value in state.items():
            while value.type.lanes > 1:
                value = self.w.op(ops.HIGH, value)
            self.reached[param] = value
        self.vectors |= chosen
        for param, reduction in self.plan.carried.reductions.items():
            vectors = [group[param] for group in groups]
            while len(vectors) > 1:
                vectors.append(totals.combined(self.w, reduction, vectors.pop(0), vectors.pop(0)))
            self.vectors[param] = vectors[0]

    def _choose(self, iteration: Iteration, before: ValueMap) -> ValueMap:
        carried, after = self.plan.carried, dict(before)
        for choice, time in zip(carried.choices, self.times, strict=True):
            after |= {param: iteration.vector(carried.next[param]) for param in choice.params}
            after[time] = self.w.op(ops.SELECT, iteration.chosen(choice), iteration.lanes[self.clock], before[time])
        return after

    def _accumulate(self, iteration: Iteration, param: Value, before: Value) -> Value:
        w, after = self.w, iteration.vector(self.plan.carried.next[param], before.type.bits)
        if not iteration.active:
            return after
        active = w.remasked(iteration.active, before.type.bits)
        if before.type.kind == "bool":
            return w.op(ops.XOR, before, w.op(ops.AND, active, w.op(ops.XOR, before, after)))
        return w.op(ops.SELECT, active, after, before)

    def _fold(self, lanes: int) -> None:
        """Narrow the accumulators to so many lanes. What becomes a scalar goes to `reached`."""
        w, carried = self.w, self.plan.carried
        for param, reduction in carried.reductions.items():
            self.vectors[param] = totals.folded(w, reduction, self.vectors[param], lanes)
            if self.vectors[param].type.lanes == 1:
                self.reached[param] = totals.combined(w, reduction, self.reached[param], self.vectors.pop(param))
        for choice, time in zip(carried.choices, self.times, strict=True):
            self.reached |= totals.decided(w, choice, self.vectors, self.vectors[time])

    def _finish(self) -> None:
        b, plan, info, carried = self.b, self.plan, self.plan.info, self.plan.carried
        for param, step in plan.body.steps.items():
            self.reached[param] = self._counted(info.start[param], step, self.done)
        # Which of two zeros comes first takes the scalar loop to tell, from the start.
        extremes = [param for param, reduction in carried.reductions.items() if reduction.op is ops.SELECT]
        tests = [totals.is_unambiguous(self.w, self.reached[param], self.partial[param]) for param in extremes]
        if carried.final and plan.front:
            tests.append(b.op(ops.NE, self.done, 0))
        if tests:
            self._scalar_unless(all_of(b, tests))
        for store, param in carried.final.items():
            b.store(store.args[0], self.reached[param], store.aux)
        b.jump(info.header, *[self.reached[param] for param in info.header.params])

    def _share_routines(self) -> None:
        """Make the scalar loop call the vector routines too, so that equal elements get equal results."""
        b = self.b
        for block in self.plan.info.loop.blocks[1:]:
            b.block = block
            values, block.values = block.values, []
            for value in values:
                if value in self.calls:
                    b.position, type = value.position, vector_of(value.type, self.w.lanes)
                    args = [
                        b.const(type, x.aux) if x.op is ops.CONST else b.convert(ops.SPLAT, type, x) for x in value.args
                    ]
                    vector = b.append(value.op, type, tuple(args), value.aux)
                    while vector.type.lanes > 2:
                        vector = b.op(ops.LOW, vector)
                    value.op, value.args, value.aux = ops.LOW, (vector,), None
                block.values.append(value)


def _parameters(block: Block, like: list[ValueMap]) -> list[ValueMap]:
    return [{key: block.add_param(value.type) for key, value in each.items()} for each in like]


def _flat(held: list[ValueMap]) -> list[Value]:
    return [value for each in held for value in each.values()]


def _only_streams(plan: VectorPlan) -> bool:
    """Tell whether memory sets the pace. Then 64 bytes lose to 32, as each access is apt to span two cache lines."""
    values = plan.front + plan.back
    moving = [value for value in values if value.op.aux == "access"]
    work = [value for value in values if value.op.aux != "access"]
    plain = not (plan.carried.reductions or plan.carried.tallies or plan.accesses.groups)
    plain &= all(value.op in _CHEAP for value in work)
    return plain and 2 * len(work) < len(moving) and all(accessed_type(value).bits == plan.widest for value in moving)


def _masks_its_end(plan: VectorPlan, machine: Machine) -> bool:
    """Tell whether one masked iteration is better than the many that a loop of narrow elements would leave.

    It is not where the loop stores to what it loads: a load from the next row would wait for the masked store.
    """
    rising = plan.direction > 0 and all(group.step > 0 for group in plan.accesses.groups.values())
    if plan.lanes < _LEAST_MASKED or plan.body.exits or not rising:
        return False
    loaded = {base_of(value.args[0]) for value in plan.values if value.op is ops.LOAD}
    if any(base_of(address_of(value)) in loaded for value in plan.values if value.op is ops.STORE):
        return False
    operands = (Value(ops.PARAM, I64), Value(ops.PARAM, mask_of(8, plan.lanes)))
    return machine.supports(Value(ops.LOAD_IF, vector_of(I8, plan.lanes), operands))
