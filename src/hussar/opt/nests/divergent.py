"""Vectorises across the outer loop where the inner one only computes, and takes its own path in each outer iteration.

Each lane is one outer iteration, and all paths are computed under masks. A lane keeps a copy of its variables from the
start of the step in which it would leave the loop, or may fail a check. The scalar inner loop is then entered with that
copy, and does that step itself. So the vector loop only has to get ahead correctly, and may stop at any time: it does
so after very many steps, as an iteration that the program never reaches might not end. The variables themselves run on
unmasked, so that no step waits for a test. Fills that take only a few steps do not pay, and are made ever more seldom.
"""

from __future__ import annotations

from functools import partial, reduce

from hussar.ir import ops
from hussar.ir.function import Block, Edge, Function, Value, substituted
from hussar.ir.types import BOOL, I64, INTEGERS, Type, vector_of
from hussar.opt.analysis.intervals import UNCHECKED, Interval
from hussar.opt.machine import Machine
from hussar.opt.nests.ahead import BUFFER, Ahead, guard_for
from hussar.opt.nests.guard import Guard
from hussar.opt.nests.nest import Nest
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.opt.vector.widen import ValueMap, Widener

_LARGEST = 60  # values in the inner loop
_MOST_ITERATIONS = 16  # at once. More would mostly wait for the slowest
_MOST_STEPS, _FEW_STEPS = 1 << 20, 3
_LONGEST_PAUSE = 4096  # outer iterations


def vectorise_divergent(function: Function, nest: Nest, static: dict[Value, Interval], machine: Machine) -> None:
    inner = nest.inner
    if not inner.loop.innermost or len(nest.values) > _LARGEST or len(nest.outer.exits()) > 1:
        raise Unsuitable(Obstacle.COMPLEX_BODY)
    for value in nest.values:
        if not (value.op is ops.CHECK or value.op in UNCHECKED or (value.op.meaning and not value.op.pinned)):
            raise Unsuitable(Obstacle.NO_VECTOR_FORM, value)
    # A chain of floats leaves a scalar loop waiting. Integers are quick, and take more lanes to beat.
    least = 32 if any(value.type.kind == "float" for value in nest.values) else 64
    if machine.vector_bytes < least or any(block.cold for block in inner.loop.blocks):
        raise Unsuitable(NestObstacle.UNPROFITABLE)
    steps = _Steps(function, nest, guard_for(function, nest, static, nest.feeders), machine)
    steps.run()
    function.note("jammed", nest.outer, inner, steps.iterations, steps.w.lanes)


class _Steps(Ahead):
    def __init__(self, function: Function, nest: Nest, guard: Guard, machine: Machine) -> None:
        super().__init__(function, nest, guard)
        blocks, self.params = nest.inner.loop.blocks, nest.inner.header.params
        read = {arg for block in blocks for value in (*block.values, block.end) for arg in value.args}
        read.update(nest.inner.entry.args, *[edge.args for block in blocks for edge in block.edges])
        self.inputs = [value for value in (nest.count.param, *nest.feeders) if value in read]
        widest = max(32, *(value.type.bits for value in (*self.inputs, *self.params, *nest.values)))
        self.w = Widener(self.b, machine, widest)
        fitting = machine.vector_registers // (2 * len(self.params) + 1)
        self.copies = max(min(_MOST_ITERATIONS // self.w.lanes, fitting), 1)
        self.begin(self.copies * self.w.lanes)

    def run(self) -> None:
        steps, kept = self._loop()
        b, counter = self.b, self.nest.count.param
        buffers = {param: self._keep([each[param] for each in kept]) for param in self.params}
        # The iteration from which on the buffers are filled again, and how long the last pause was.
        resumes, paused = (self.before.op(ops.ADD, self.room, self.reserve(I64.size)) for _ in range(2))
        self.before.store(resumes, self.nest.count.start, BUFFER)
        self.before.store(paused, b.const(I64, 0), BUFFER)
        longer = b.op(ops.ADD, b.op(ops.MUL, b.load(I64, paused, BUFFER), 2), self.iterations)
        pause = b.op(ops.SELECT, b.op(ops.LT, steps, _FEW_STEPS), b.op(ops.SMIN, longer, _LONGEST_PAUSE), 0)
        b.store(paused, pause, BUFFER)
        b.store(resumes, b.op(ops.ADD_SAT, counter, pause), BUFFER)
        place = self.join(refill := Block())
        fetched = [b.load(type, self.element(buffer, place, type.size), BUFFER) for buffer, type in buffers.values()]
        args = [b.op(ops.NE, x, 0) if param.type is BOOL else x for param, x in zip(buffers, fetched, strict=True)]
        b.jump(self.nest.inner.header, *args)
        b.block = refill
        b.branch(b.op(ops.LT, counter, b.load(I64, resumes, BUFFER)), self.unaided, self.start)
        self._skip_if_empty()

    def _skip_if_empty(self) -> None:
        """Make the loop's first test before all else. Loops such as `while angle > pi` seldom have any step."""
        b, inner, copies = self.b, self.nest.inner, dict(self.nest.inner.start)
        header, onward = inner.header, inner.entry.target
        stays = [inner.loop.holds(edge.target) for edge in header.edges]
        if stays.count(False) == 1 and not any(value.op.pinned for value in header.values):
            b.block = inner.entry.target = Block()
            for value in header.values:
                copies[value] = b.append(value.op, value.type, substituted(value.args, copies), value.aux)
            yes, no = (onward, self.unaided) if stays[0] else (self.unaided, onward)
            b.branch(substituted(header.end.args, copies)[0], yes, no)

    def _loop(self) -> tuple[Value, list[ValueMap]]:
        """Emit the vector loop. Return the number of its steps, and what each copy has kept."""
        b, w, inner = self.b, self.w, self.nest.inner
        inputs: list[ValueMap] = [{} for _ in range(self.copies)]
        self.gather(self.inputs, w, inputs)
        header, after = Block(I64), Block()
        header.spare, header.unbroken = True, inner.header.unbroken or self.nest.outer.header.unbroken
        entering, held = [], []
        for vectors in inputs:
            starts = [w.vector(inner.start[param], vectors, w.widest) for param in self.params]
            entering += (values := [w.splat(b.const(BOOL, True)), *starts, *starts])
            held.append([header.add_param(value.type) for value in values])
        b.jump(header, 0, *entering)
        b.block, steps, count = header, header.params[0], len(self.params)
        going, following, kept = [], [], []
        for vectors, (active, *variables) in zip(inputs, held, strict=True):
            pairs = zip(self.params, variables[:count], variables[count:], strict=True)
            kept.append({param: self._chosen(active, now, before) for param, now, before in pairs})
            stays, ahead = self._step(vectors | dict(zip(self.params, variables, strict=False)))
            going.append(w.op(ops.AND, active, stays))
            following += [going[-1], *ahead, *kept[-1].values()]
        b.branch(b.op(ops.LT, steps, _MOST_STEPS), further := Block(), after)
        b.block = further
        ended = w.op(ops.ALL, w.op(ops.NOT, reduce(partial(w.op, ops.OR), going)))
        b.branch(ended, after, header, (), [b.op(ops.ADD, steps, 1), *following])
        b.block = after
        return steps, kept

    def _keep(self, vectors: list[Value]) -> tuple[int, Type]:
        """Store one variable's vectors, and return their buffer and the type of its elements."""
        w, type = self.w, vectors[0].type
        if type.kind == "bool":
            type = vector_of(INTEGERS[type.bits], type.lanes)
            vectors = [w.emit(ops.ZEXT, type, (mask,)) for mask in vectors]
        buffer = self.reserve(len(vectors) * type.size)
        for number, vector in enumerate(vectors):
            self.b.store(self.element(buffer, number, type.size), vector, BUFFER)
        return buffer, type.lane

    def _step(self, vectors: ValueMap) -> tuple[Value, list[Value]]:
        """Emit one step. Return the mask of the lanes that safely come to its end, and the variables there."""
        w, inner = self.w, self.nest.inner
        taken: dict[Edge, Value | None] = {}  # the lanes that go along each edge. None stands for all
        for block in inner.loop.blocks:
            incoming = [] if block is inner.header else block.incoming
            masks = [taken[edge] for edge in incoming]
            live = reduce(partial(w.op, ops.OR), filter(None, masks)) if masks and all(masks) else None
            for number, param in enumerate(block.params if incoming else ()):
                *others, vectors[param] = [w.vector(edge.args[number], vectors, w.widest) for edge in incoming]
                for mask, other in zip(masks, others, strict=False):
                    vectors[param] = self._chosen(mask, other, vectors[param]) if mask else other
            for value in block.values:
                self.b.position = value.position
                if value.op is ops.CHECK:
                    live = self._both(live, w.vector(value.args[0], vectors, w.widest))
                elif value.op in UNCHECKED:
                    live = self._both(live, w.checked(value, vectors))
                elif any(arg in vectors for arg in value.args):
                    vectors[value] = w.lanewise(value, vectors)
                else:
                    args = tuple([w.scalars.get(arg, arg) for arg in value.args])
                    w.scalars[value] = self.b.append(value.op, value.type, args, value.aux)
            if block.end.op is ops.BRANCH:
                condition = w.vector(block.end.args[0], vectors, w.widest)
                taken[block.edges[0]] = self._both(live, condition)
                taken[block.edges[1]] = self._both(live, w.op(ops.NOT, condition))
            else:
                taken[block.edges[0]] = live
        stays = taken[inner.back]
        if stays is None:
            raise Unsuitable(Obstacle.UNKNOWN_TRIP_COUNT)
        return stays, [w.vector(arg, vectors, w.widest) for arg in inner.back.args]

    def _both(self, live: Value | None, mask: Value) -> Value:
        mask = self.w.remasked(mask, self.w.widest)
        return self.w.op(ops.AND, live, mask) if live else mask

    def _chosen(self, mask: Value, yes: Value, no: Value) -> Value:
        return self.w.op(ops.SELECT, self.w.remasked(mask, yes.type.bits), yes, no)
