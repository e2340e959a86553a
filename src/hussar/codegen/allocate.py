"""Register allocation: one greedy scan over the blocks in order.  Needs: flow, lowered code.

The scan keeps track of which value each register holds. An operand that is in none is loaded; when no
register is free, the value whose next use is farthest away gives its up. Such a value is stored once, right
after its definition, so its slot is good wherever it is live. Constants are made again instead. A value that
only a cold call displaces is stored at that call, so the usual way pays nothing.

A block starts with the registers that its best predecessor ended with. A loop header starts with the values
that the loop uses most, weighted by depth, so reloads happen before the loop and not in it. Afterwards each
edge gets the parallel move from its source's last state to its target's first. Hints make most of these
empty: a value prefers the register of the parameter that it is passed to.

Invariant: a live value is in at most one register, and if it is in none, its slot is good.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hussar.codegen.calls import argument_places
from hussar.codegen.liveness import Liveness
from hussar.codegen.lower import POLL
from hussar.codegen.machine import MachineOp, class_of
from hussar.codegen.moves import Move, in_order
from hussar.codegen.placement import OnStack
from hussar.codegen.target import Target
from hussar.ir.function import Block, Edge, Function, Loop, Value
from hussar.ir.types import VOID
from hussar.tuples import NamedTuple

State = dict[Value, int]
_HINT_REACH = 5
_KEPT_FOR_TEMPORARIES = 3
_BIT = [1 << register for register in range(128)].__getitem__


class Step:
    __slots__ = ("out", "registers", "value")

    def __init__(self, value: Value, out: int | None, registers: Sequence[int]) -> None:
        self.value = value
        self.out = out
        self.registers = registers  # of its arguments


class Allocation(NamedTuple):
    steps: dict[Block, list[Step | Move]]  # the last is the block's end
    moves: dict[Edge, list[Move]]
    parameters: dict[Value, int | OnStack]  # where the function's arrive; one on the stack has its home there
    used: int  # the registers that are written anywhere


def allocate(function: Function, target: Target) -> Allocation:
    return _Allocator(function, target).run()


class _Allocator:
    def __init__(self, function: Function, target: Target) -> None:
        self.function = function
        self.target = target
        self.callee_saved = target.convention.callee_saved
        self.allocatable = target.all_allocatable
        self.liveness = Liveness(function)
        self.first: dict[Block, State] = {}
        self.last: dict[Block, State] = {}
        self.spilled: set[Value] = set()
        self.parked: set[Value] = set()  # stored at a cold call
        self.used = 0
        # The state of the scan.
        self.block = function.blocks[0]
        self.position = 0
        self.where: State = {}
        self.free = 0
        self.steps: list[Step | Move] = []
        self.resident: State = {}  # what the loop around this block expects in registers, at its back edge
        self.reserved = 0

    def run(self) -> Allocation:
        blocks = self.function.blocks
        entry = blocks[0]
        places = argument_places(self.target.convention, [param.type for param in entry.params])
        parameters = dict(zip(entry.params, places, strict=True))
        self._enter({p: r for p, r in parameters.items() if isinstance(r, int) and p in self.liveness.uses})
        steps = {}
        for block in blocks:
            self.block, self.position = block, self.liveness.start[block]
            if block is not entry:
                self._begin(block)
            self.first[block] = dict(self.where)
            if block.loop and block.loop.header is block:
                self._expect(block.loop)
            steps[block] = self.steps = []
            self._scan(block)
            self.last[block] = self.where
        moves = {edge: self._edge_moves(edge) for block in blocks for edge in block.edges}
        for block in {value.block for value in self.spilled if value.block}:
            steps[block] = self._with_stores(block, steps[block])
        return Allocation(steps, moves, parameters, self.used)

    # Inside a block

    def _scan(self, block: Block) -> None:
        last_use = self.liveness.last_use[block]
        where, steps, resident = self.where, self.steps, self.resident
        register_of = where.__getitem__
        for value in (*block.values, block.end):
            op: Any = value.op
            position = self.position
            if op.blocked:
                registers = self._fixed_operands(value, op, last_use)
            else:
                try:
                    registers = list(map(register_of, value.args))
                except KeyError:
                    registers = self._loaded_operands(value.args)
            for arg in value.args:
                if last_use.get(arg) == position and arg in where and (arg.block or arg not in resident):
                    self.free |= 1 << where.pop(arg)
            out = None
            if op is POLL:
                lost = [(n, v.type) for v, n in where.items() if v.type.lanes > 1 or not self.callee_saved >> n & 1]
                value.aux.operands[-1][:] = lost
            if value.type is not VOID:
                out = op.result_register
                if out is None:
                    out = self._result_register(value, op, registers)
                self.used |= 1 << out
                if last_use.get(value) != position:
                    where[value] = out
                    self.free &= ~(1 << out)
            steps.append(Step(value, out, registers))
            self.position += 1

    def _loaded_operands(self, args: Sequence[Value]) -> list[int]:
        where = self.where
        busy = 0
        for arg in args:
            if arg in where:
                busy |= 1 << where[arg]
        for arg in args:
            if arg not in where:
                register = self._choose(arg, busy, self.resident.get(arg))
                self._hold(arg, register)
                self.steps.append(Move(register, arg, arg.type))
                busy |= 1 << register
        return list(map(where.__getitem__, args))

    def _result_register(self, value: Value, op: MachineOp, registers: list[int]) -> int:
        busy = op.blocked
        if op.early:
            for register in registers:
                busy |= 1 << register
        return self._choose(value, busy, None if op.reuses is None else registers[op.reuses])

    def _fixed_operands(self, value: Value, op: MachineOp, last_use: dict[Value, int]) -> list[int]:
        """Clear the registers that the op needs, and fill them, in one parallel move."""
        where, before = self.where, dict(self.where)
        fixed = [*op.fixed, *[None] * (len(value.args) - len(op.fixed))]
        moves = []
        for held, register in before.items():
            lost = op.calls and held.type.lanes > 1
            if lost or op.blocked >> register & 1:
                self.free |= 1 << where.pop(held)
                room = self.free & ~op.blocked & self.target.allocatable[class_of(held.type)]
                if held.block and last_use.get(held) != self.position:
                    if room and not lost:
                        self._hold(held, self._choose(held, op.blocked))
                    elif self.block.cold and held not in self.spilled and not held.block.cold:
                        self.parked.add(held)
                        moves.append(Move(held, register, held.type))
                    else:
                        self.spilled.add(held)
        busy = op.blocked
        for arg in value.args:
            busy |= 1 << where[arg] if arg in where else 0
        for arg, wanted in zip(value.args, fixed, strict=True):
            if wanted is not None:
                moves.append(Move(wanted, before.get(arg, arg), arg.type))
            elif arg not in where:
                self._hold(arg, self._choose(arg, busy))
                busy |= 1 << where[arg]
        moves += [
            Move(now, before.get(held, held), held.type) for held, now in where.items() if before.get(held) != now
        ]
        self.steps += in_order(moves, self.target.scratch)
        self.used |= op.blocked
        return [where[arg] if register is None else register for arg, register in zip(value.args, fixed, strict=True)]

    def _choose(self, value: Value, busy: int, suggestion: int | None = None) -> int:
        """Find a free register for the value, by evicting another if need be."""
        allowed = self.target.allocatable[class_of(value.type)] & ~busy
        free = self.free & allowed or self._evict(allowed)
        if value in self.liveness.crosses_call:
            free = free & self.callee_saved or free
        if value in self.liveness.hints and (hint := self._hint(value)) is not None and free >> hint & 1:
            return hint
        if suggestion is not None and free >> suggestion & 1:
            return suggestion
        free = free & ~self.reserved or free
        free = free & (self.used | ~self.callee_saved) or free
        free = free & ~self.callee_saved or free
        return (free & -free).bit_length() - 1

    def _hint(self, value: Value) -> int | None:
        hints = self.liveness.hints
        for _ in range(_HINT_REACH):
            hint = hints.get(value)
            if not isinstance(hint, Value):
                return hint
            if hint.block in self.first and hint in self.first[hint.block]:
                return self.first[hint.block][hint]
            value = hint
        return None

    def _evict(self, allowed: int) -> int:
        def worthlessness(value: Value) -> int:
            distance = self.liveness.distance(value, self.position, self.block.loop) + 1
            return 2 * distance if not value.block or value in self.spilled else distance

        victim = max((value for value, register in self.where.items() if allowed >> register & 1), key=worthlessness)
        self.spilled.add(victim)
        freed = 1 << self.where.pop(victim)
        self.free |= freed
        return freed

    def _hold(self, value: Value, register: int) -> None:
        self.where[value] = register
        self.free &= ~(1 << register)
        self.used |= 1 << register

    # Between blocks

    def _enter(self, state: State) -> None:
        self.where = state
        self.free = self.allocatable & ~sum(map(_BIT, state.values()))

    def _expect(self, loop: Loop | None) -> None:
        resident = self.first[loop.header] if loop else {}
        if resident is not self.resident:
            self.resident = resident
            self.reserved = sum(map(_BIT, resident.values()))

    def _begin(self, block: Block) -> None:
        edge = block.incoming[0]
        if len(block.incoming) > 1:
            done = [edge for edge in block.incoming if edge.source in self.last]
            edge = max(done, key=lambda edge: (not edge.source.cold, len(self.last[edge.source])))
        before = self.last[edge.source]
        loop = block.loop
        is_header = loop is not None and loop.header is block
        self._expect(loop.parent if loop and is_header else loop)
        state = before.copy()
        for value in self.liveness.live.dead_at_start(block, before):
            if value.block or value not in self.resident:
                del state[value]
        arrivals = {}
        if edge.args:
            passed = zip(block.params, edge.args, strict=True)
            arrivals = {param: before.get(arg) for param, arg in passed if param in self.liveness.uses}
        if loop and is_header and not all(inner.cold for inner in loop.blocks[1:2] or loop.blocks):
            self._begin_loop(loop, state, arrivals)
            return
        self._enter(state)
        for param, register in arrivals.items():
            self._hold(param, self._choose(param, 0, register))

    def _begin_loop(self, loop: Loop, state: State, arrivals: dict[Value, int | None]) -> None:
        liveness = self.liveness
        use = liveness.loops[loop]
        weights = use.weights.copy()
        for value in liveness.live.dead_at_start(loop.header, use.weights):
            if value.block or use.calls:
                del weights[value]
        # A parameter that is not in a register costs a store as well as a load.
        weights.update({param: 2 * use.weights.get(param, 0) + 1 for param in arrivals})
        weights.update({value: 0 for value in state if value not in weights and (value.block or not use.calls)})
        pools = self.target.allocatable
        room = {pool: pool.bit_count() for pool in pools}
        safe = {pool: (pool & self.callee_saved).bit_count() for pool in pools}
        chosen: dict[Value, int] = {}  # and the registers that each must not have
        for value in sorted(weights, key=weights.__getitem__, reverse=True):
            kind = class_of(value.type)
            pool, spare = pools[kind], use.temporaries[kind]
            crosses = use.calls and value in liveness.crosses_call
            fits = room[pool] > (min(spare, _KEPT_FOR_TEMPORARIES) if weights[value] else spare + 1)
            if not fits or (crosses and (not safe[pool] or value.type.lanes > 1)):
                self.spilled.add(value)
                continue
            room[pool] -= 1
            safe[pool] -= crosses
            chosen[value] = ~self.callee_saved if crosses else 0
        taken_first = use.calls * self.callee_saved  # so that values which cross no call leave them alone
        self._enter({})
        for value, register in [*state.items(), *arrivals.items()]:
            if (
                value in chosen
                and register is not None
                and (self.free & ~(chosen[value] or taken_first)) >> register & 1
            ):
                self._hold(value, register)
        for value in [*filter(chosen.get, chosen), *chosen]:  # those that have less choice first
            if value not in self.where:
                self._hold(value, self._choose(value, chosen[value]))

    def _edge_moves(self, edge: Edge) -> list[Move]:
        before, after = self.last[edge.source], self.first[edge.target]
        if self.parked and (dropped := self.parked.intersection(before).difference(after)):
            self.spilled |= dropped.difference(self.liveness.live.dead_at_start(edge.target, dropped))
        if not edge.args and (len(edge.target.incoming) == 1 or after.items() <= before.items()):
            return []
        passed = dict(zip(edge.target.params, edge.args, strict=True))
        moves = [
            Move(register, before.get(value, value), value.type)
            for value, register in after.items()
            if before.get(value) != register and value not in passed
        ]
        for param, arg in passed.items():
            if param in self.liveness.uses and (to := after.get(param, param)) != (source := before.get(arg, arg)):
                moves.append(Move(to, source, param.type))
        return in_order(moves, self.target.scratch) if moves else moves

    def _with_stores(self, block: Block, steps: list[Step | Move]) -> list[Step | Move]:
        spilled, first = self.spilled, self.first[block]
        result: list[Step | Move] = [Move(p, first[p], p.type) for p in block.params if p in spilled and p in first]
        for step in steps:
            result.append(step)
            if isinstance(step, Step) and step.value in spilled and step.out is not None:
                result.append(Move(step.value, step.out, step.value.type))
        return result
