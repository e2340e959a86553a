"""Control-flow analysis: block order, predecessors, dominators and the loop tree.

`analyse` drops unreachable blocks and orders the rest so that a block comes after its dominator, every
edge but a cycle's closing one leads forward, and each natural loop is one run of blocks. A cycle with
several entries is no `Loop`: it is compiled correctly, and not optimised as one.

Dominators are Cooper, Harvey and Kennedy's. Loops are found innermost first, by walking back from
their latches and stepping over the loops found already.
"""

from __future__ import annotations

from itertools import chain
from operator import attrgetter

from hussar.ir.function import Block, Edge, Function, Loop, Value

Arrivals = dict[Value, tuple[Value, ...]]
_ARGS, _EDGES, _TARGET = map(attrgetter, ("args", "edges", "target"))


def analyse(function: Function) -> None:
    """Compute order, dominators and loops. It costs little if no block or edge has changed since the last time."""
    if function.analysed and function.analysed == _graph(function):
        return
    order = _reverse_postorder(function.blocks[0])
    for number, block in enumerate(order):
        block.number = number
        block.incoming = []
        block.loop = None
    closing: list[Edge] = []
    for block in order:
        for edge in block.edges:
            edge.target.incoming.append(edge)
            if edge.target.number <= block.number:
                closing.append(edge)
    _find_dominators(order, closing)
    function.loops = _find_loops(closing)
    function.blocks = _keep_loops_together(order) if function.loops else order
    function.analysed = _graph(function)


def dominates(above: Block, block: Block) -> bool:
    return above.first <= block.first <= above.last


def arrivals(function: Function) -> Arrivals:
    """Collect what each parameter is given along each edge into its block. The entry's are left out."""
    passed: Arrivals = {}
    for block in function.blocks[1:]:
        if block.params:
            passed.update(zip(block.params, zip(*map(_ARGS, block.incoming), strict=True), strict=True))
    return passed


def _graph(function: Function) -> object:
    leaving = list(map(_EDGES, function.blocks))
    edges = list(chain.from_iterable(leaving))
    return function.blocks.copy(), list(map(len, leaving)), edges, list(map(_TARGET, edges))


def _reverse_postorder(entry: Block) -> list[Block]:
    """Order the blocks. Of a branch's two targets, the one taken if true comes first."""
    order = []
    seen = {entry}
    stack = [(entry, reversed(entry.edges))]
    while stack:
        block, edges = stack[-1]
        for edge in edges:
            if edge.target not in seen:
                seen.add(edge.target)
                stack.append((edge.target, reversed(edge.target.edges)))
                break
        else:
            order.append(block)
            stack.pop()
    order.reverse()
    return order


def _find_dominators(order: list[Block], closing: list[Edge]) -> None:
    order[0].dominator = order[0]
    _refine_dominators(order, first=True)
    # Forward edges alone give the answer unless some cycle has a second entry.
    if not all(dominates(edge.target, edge.source) for edge in closing):
        while _refine_dominators(order, first=False):
            pass


def _refine_dominators(order: list[Block], first: bool) -> bool:
    changed = False
    climbed_for: dict[Block, Block] = {}  # so that the many edges into one block do not each climb the same chain
    for block in order[1:]:
        common = block.incoming[0].source
        for edge in block.incoming[:0:-1]:
            other = edge.source
            if first and other.number >= block.number:
                continue
            while other is not common and climbed_for.get(other) is not block:
                if other.number > common.number:
                    climbed_for[other] = block
                    other = other.dominator
                else:
                    common = common.dominator
        changed = changed or first or block.dominator is not common
        block.dominator = common
    sizes = [1] * len(order)
    for block in order[:0:-1]:
        sizes[block.dominator.number] += sizes[block.number]
    order[0].first = order[0].last = 0
    for block in order[1:]:  # `last` grows as the children take their places
        block.first = block.last = block.dominator.last + 1
        block.dominator.last += sizes[block.number]
    return changed


def _find_loops(closing: list[Edge]) -> list[Loop]:
    latches: dict[Block, list[Block]] = {}
    for edge in closing:
        if dominates(edge.target, edge.source):
            latches.setdefault(edge.target, []).append(edge.source)
    loops = []
    for header in sorted(latches, key=lambda block: -block.number):
        loop = header.loop = Loop(header)
        loops.append(loop)
        pending = latches[header]
        while pending:
            block = pending.pop()
            inner = block.loop
            if inner is None:
                block.loop = loop
            else:
                while inner.parent:
                    inner = inner.parent
                if inner is loop:
                    continue
                inner.parent, loop.innermost = loop, False
                block = inner.header
            for edge in block.incoming:
                pending.append(edge.source)
    loops.reverse()
    for loop in loops:
        loop.depth = loop.parent.depth + 1 if loop.parent else 1
    return loops


def _keep_loops_together(order: list[Block]) -> list[Block]:
    members: dict[Loop | None, list[Block | Loop]] = {None: []}
    for block in order:
        loop = block.loop
        if loop and loop.header is block:
            members[loop.parent].append(loop)
            members[loop] = []
        members[loop].append(block)
    blocks: list[Block] = []
    pending = members[None][::-1]
    while pending:
        member = pending.pop()
        if isinstance(member, Loop):
            pending += reversed(members[member])
            continue
        member.number = len(blocks)
        blocks.append(member)
        loop = member.loop
        while loop:
            loop.blocks.append(member)
            loop = loop.parent
    return blocks
