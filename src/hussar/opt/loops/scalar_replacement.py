"""Takes loads out of counted loops: those that cannot change, and those that read the last iteration's last store.

Such a load is done once before the loop, under a copy of the loop's test, so it must be one that the first
iteration reaches for certain.  Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

from itertools import takewhile

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.opt.analysis.affine import LoopAffine, Sum, compute
from hussar.opt.analysis.induction import Count, LoopInfo, builder_in, innermost
from hussar.opt.scalar.load_forwarding import ANY_REGION, written_regions
from hussar.opt.scalar.simplify import make_alias


def replace_loads(function: Function) -> bool:
    changed = False
    written = written_regions(function)
    for info in innermost(function):
        count = info.count(info.is_outside)
        if count and ANY_REGION not in written[info.loop] and len(info.header.values) == 1:
            changed |= _replace(function, info, count, written[info.loop])
    return changed


def _replace(function: Function, info: LoopInfo, count: Count, written: set[str]) -> bool:
    first_values = takewhile(lambda value: not value.op.effect, info.loop.blocks[1].values)
    if not (loads := [value for value in first_values if value.op is ops.LOAD]):
        return False
    affine = LoopAffine(info)
    last = next((value for value in reversed(info.back.source.values) if value.op is ops.STORE), None)
    stored_at = affine.of(last.args[0]) if last else None
    found: dict[Value, tuple[Sum, Value | None]] = {}  # each load's first address, and what later iterations would read
    for value in loads:
        if (address := affine.of(value.args[0])) is not None:
            stride = affine.stride(address)
            if not stride and value.aux.region not in written:
                found[value] = (affine.first(address), None)
            elif last and last.args[1].type is value.type and address + stride == stored_at:
                found[value] = (affine.first(address), last.args[1])
    if not found:
        return False
    fetch, ready = Block(), Block(*[load.type for load in found])
    ready.jump(info.header, info.entry.args)
    b = builder_in(function, info.entry.source)
    b.branch(count.runs(b), fetch, ready, (), [0] * len(found))
    b.block = fetch
    b.jump(ready, *[b.load(load.type, compute(b, address), load.aux) for load, (address, _) in found.items()])
    for first, (load, (_, later)) in zip(ready.params, found.items(), strict=True):
        source = info.header.add_param(load.type) if later else first
        if later:
            ready.edges[0].args.append(first)
            info.back.args.append(later)
        make_alias(function, load, source)
    return True
