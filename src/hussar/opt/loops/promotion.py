"""Keeps in registers what a scalar loop loads from fixed addresses, in a copy of the loop behind a test for overlap.

The test shows that no other store of the loop reaches such an element. A store to the element itself stays where it is,
so memory is right at any exit, and only hands its value on to the next load. The copy ends by going to the old header,
which then leaves at once.  Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Variable
from hussar.ir.function import Block, Function, Value
from hussar.opt.analysis.affine import LoopAffine
from hussar.opt.analysis.dependence import Reordering, accessed_type, stream_of
from hussar.opt.analysis.induction import Count, LoopInfo, all_of, builder_in, innermost
from hussar.opt.copy import copy_blocks
from hussar.opt.obstacles import Unsuitable
from hussar.opt.scalar.simplify import make_alias

_LARGEST = 150  # values
_LEAST_ITERATIONS, _MOST_ITERATIONS = 8, 2**56
_LEAST_UPDATES = 2  # as each would wait for the store of the one before
_TESTS_FOR_EACH = 3  # that an element is worth, or four times as many if it is stored to


def promote_loads(function: Function) -> bool:
    changed = False
    for info in innermost(function):
        loads = [] if info.header.spare else _fixed_loads(info)
        count = loads and info.count(info.is_outside)
        if count and count.step.op is ops.CONST and info.only_tests() and len(info.exits()) == 1:
            changed |= _promote(function, info, count, loads)
    return changed


def _fixed_loads(info: LoopInfo) -> list[Value]:
    """List the loads from fixed addresses that the first iteration is sure to reach."""
    loads: dict[Value, Value] = {}
    for value in info.loop.blocks[1].values if len(info.loop.blocks) > 1 else ():
        if value.op.effect and value.op is not ops.STORE:
            break
        if value.op is ops.LOAD and info.is_outside(value.args[0]) and value.type.lanes == 1:
            loads.setdefault(value.args[0], value)
    return list(loads.values())


def _promote(function: Function, info: LoopInfo, count: Count, loads: list[Value]) -> bool:
    values, affine = info.values(), LoopAffine(info)
    if len(values) > _LARGEST or any(value.op.writes and value.op is not ops.STORE for value in values):
        return False
    kept = {load.args[0]: load for load in loads}
    own = [v for v in values if v.op in (ops.LOAD, ops.STORE) and (load := kept.get(v.args[0])) and _is_alike(v, load)]
    others = [v for v in values if v.op is ops.STORE and v not in own]
    updated = {value.args[0]: value for value in own if value.op is ops.STORE}
    if not updated and len(loads) < 2:
        return False
    # An element's store stands for its loads too.
    streams = [stream_of(access, affine) for access in (*(kept | updated).values(), *others)]
    known = [stream for stream in streams if stream]
    if len(known) < len(streams):
        return False
    b = builder_in(function, guard := Block())
    later, header, start = count.back_edge_count(b), info.header, info.entry.args
    least = _LEAST_UPDATES if updated else _LEAST_ITERATIONS
    enough = b.op(ops.ULT, b.op(ops.ADD, later, 1 - least), _MOST_ITERATIONS - least)
    b.branch(b.op(ops.AND, count.runs(b), enough), test := Block(), header, (), start)
    b.block = test
    try:
        place = {value: number for number, value in enumerate(values)}
        tests = Reordering(known, place, set(others)).tests(b, 2, b.op(ops.ADD, later, 1))
    except Unsuitable:
        return False
    if len(tests) > _TESTS_FOR_EACH * (len(loads) + 3 * len(updated)):
        return False
    b.branch(all_of(b, [b.const(enough.type, 1), *tests]), fetch := Block(), header, (), start)
    b.block = fetch
    variables = {address: Variable(load.type) for address, load in kept.items()}
    for address, load in kept.items():
        b.write(variables[address], b.load(load.type, address, load.aux))
    copies: dict[Value, Value] = {}
    twins = copy_blocks(info.loop.blocks, copies, lambda value, copy: copy)
    b.jump(twins[header], *start)
    for access in own:
        copy, variable = copies[access], variables[access.args[0]]
        b.block = twins[access.block or header]
        if access.op is ops.STORE:
            b.write(variable, copy.args[1])
        else:
            make_alias(function, copy, b.read(variable))
    (exit,) = info.exits()
    leaving = twins[header].edges[header.edges.index(exit)]
    leaving.target, leaving.args = header, twins[header].params[: len(start)]
    info.entry.target, info.entry.args = guard, []
    function.blocks += [guard, test, fetch, *twins.values()]
    b.finish()
    header.spare = True
    return True


def _is_alike(access: Value, load: Value) -> bool:
    return accessed_type(access) is load.type and access.aux.region == load.aux.region
