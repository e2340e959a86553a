"""If-conversion: a short branch inside a loop becomes straight code that ends in selects.

Both arms then always run, so all that is in them must be harmless when its arm was not the one chosen. A
check is made to pass then, and checked arithmetic gets a zero. Where that may let the loop be vectorised, arms
may be longer and may end in a store. It stays single if both arms store to one place, or if the loop reads that
place anyway and the old value can go back. Otherwise it goes to the sink when it is not wanted, as do all the stores
of an arm that appends to arrays.
Needs: flow, `inside` still in place.
"""

from __future__ import annotations

from hussar.ir import flow, ops
from hussar.ir.builder import Builder
from hussar.ir.function import Block, Edge, Function, Loop, Value
from hussar.ir.types import I64
from hussar.opt.analysis.affine import Affine, leaf
from hussar.opt.analysis.induction import STEP_ADDS, LoopInfo, builder_in, closure, innermost
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.machine import Machine
from hussar.opt.scalar.clean import move_values
from hussar.opt.scalar.load_forwarding import split_offset
from hussar.opt.scalar.simplify import can_run_anywhere, make_alias

SCALAR_BUDGET = 8  # about what half of a mispredicted branch costs
STORE_BUDGET = 20  # where the arms only choose what to store, so that nothing waits for them
VECTOR_BUDGET = 60
_COSTS = {
    **dict.fromkeys((ops.CHECKED_ADD, ops.CHECKED_SUB, ops.CHECKED_MUL, ops.LOAD, ops.FADD, ops.FSUB, ops.FMUL), 2),
    **dict.fromkeys((ops.FDIV, ops.SQRT, ops.CHECK), SCALAR_BUDGET + 1),
    ops.APPROXIMATE: 2 * SCALAR_BUDGET,
    ops.PURE_CALL: VECTOR_BUDGET + 1,
}
_NOT_IN_VECTORS = {ops.CALL, ops.PURE_CALL, ops.INDEX, *UNCHECKED}
_DEEPEST_ADDRESS = 6


def convert_branches(function: Function, machine: Machine) -> bool:
    promising: set[Loop] = set()
    counted: set[Loop] = set()
    for info in innermost(function) if machine.vector_bytes else ():
        count = info.count(info.may_be_invariant)
        if count and not any(value.op in _NOT_IN_VECTORS for value in info.values()):
            counted.add(info.loop)
            if (
                len(info.exits()) == 1
                and all(map(_may_be_flattened, _conditional_blocks(info)))
                and not _is_sweep(info)
            ):
                promising.add(info.loop)
    changed = False
    for block in reversed(function.blocks):
        if block.loop and block.end.op is ops.BRANCH and not block.cold:
            changed |= block.loop.innermost and _merge_tests(function, block, block.loop in promising)
            changed |= _convert(function, block, block.loop in promising) or (
                block.loop in counted and _merge_exit(function, block)
            )
    return changed


def _cost(values: list[Value]) -> int:
    return sum(_COSTS.get(value.op, 1) for value in values)


def _conditional_blocks(info: LoopInfo) -> list[Block]:
    return [block for block in info.loop.blocks if not flow.dominates(block, info.back.source)]


def _may_be_flattened(block: Block) -> bool:
    return _only_store([value for value in block.values if not _can_be_forced(value)], block.values)


def _is_sweep(info: LoopInfo) -> bool:
    """Recognise a loop that branches only on counters, and reads what it has just stored, as a red-black sweep does.

    No vector loop would take it, and the CPU predicts its branches.
    """
    tests = [block.end for block in info.loop.blocks[1:] if block.end.op is ops.BRANCH]
    if not tests or any(v.op is ops.LOAD for v in closure(tests, lambda v: () if info.is_outside(v) else v.args)):
        return False
    values = info.values()
    steps = {param: leaf(step) for param in info.header.params if param.type is I64 and (step := info.step(param))}
    affine = Affine(steps, values, info.is_outside, checks_pass=True)
    read = {affine.of(value.args[0]) for value in values if value.op is ops.LOAD}
    written = [affine.of(value.args[0]) for value in values if value.op is ops.STORE]
    return any(x and affine.stride(x) and x - affine.stride(x) in read for x in written)


def _arm(edge: Edge) -> tuple[list[Value], Edge]:
    """Return the values that only this edge runs, and the edge that comes after them."""
    block = edge.target
    if len(block.incoming) == 1 and block.end.op is ops.JUMP and not block.params and not block.cold:
        return list(block.values), block.edges[0]
    return [], edge


def _convert(function: Function, head: Block, for_vectors: bool) -> bool:
    (yes, yes_edge), (no, no_edge) = map(_arm, head.edges)
    join = yes_edge.target
    if join is not no_edge.target or join.loop is not head.loop:
        return False
    choices = [pair for pair in zip(yes_edge.args, no_edge.args, strict=True) if pair[0] is not pair[1]]
    for_vectors = for_vectors and not _are_tangled(head, choices)
    appends = for_vectors and any(_appends(arm, choices) for arm in (yes, no))
    stores = [arm.pop() if arm and arm[-1].op is ops.STORE and not appends else None for arm in (yes, no)]
    if any(x.type.lanes > 1 for x in [*[pair[0] for pair in choices], *[each.args[1] for each in stores if each]]):
        return False  # a select of vectors takes a mask, and the sink has no room for one
    cost = len(choices) + _cost(yes + no)
    unforced = [value for value in (*yes, *no) if not _can_be_forced(value)]
    first, second = stores
    one_store = bool(first and second and not choices and _is_same_place(first, second))
    budget = STORE_BUDGET if one_store else SCALAR_BUDGET
    if for_vectors:  # arms that at most double the work still leave a vector loop ahead
        budget = max(VECTOR_BUDGET, _cost(head.values))
    if cost > budget or (unforced and not (appends and _only_store(unforced, yes + no))):
        return False
    if (any(stores) and not (for_vectors or one_store)) or _tracks_best(head, choices) or _sets_record(head, choices):
        return False
    condition = head.end.args[0]
    # Missing values are few, or come in runs. So the CPU predicts a test for NaN, which is cheaper than many selects.
    is_nan_test = condition.op in (ops.FEQ, ops.FNE) and condition.args[0] is condition.args[1]
    if is_nan_test and not for_vectors and len(choices) > 2:
        return False
    b = builder_in(function, head)
    _force(b, yes, condition, True)
    _force(b, no, condition, False)
    _force_stores(b, stores, condition)
    pairs = zip(yes_edge.args, no_edge.args, strict=True)
    args = [x if x is y else b.op(ops.SELECT, condition, x, y) for x, y in pairs]
    join.incoming.remove(no_edge)
    head.jump(join, args)
    join.incoming[join.incoming.index(yes_edge)] = head.edges[0]
    if len(join.incoming) == 1 and len(join.values) <= VECTOR_BUDGET:
        _absorb(function, head, join)
    return True


def _merge_tests(function: Function, head: Block, for_vectors: bool) -> bool:
    """Make one branch of the two in `if a or b`, or in `if a and b` with an `else`. Both lead to one of the arms."""
    for when, (inward, short) in ((True, head.edges), (False, head.edges[::-1])):
        second, arm = inward.target, short.target
        if second.end.op is not ops.BRANCH or len(second.incoming) > 1 or second.params or second.cold:
            continue
        shared = next((edge for edge in second.edges if (edge.target, edge.args) == (arm, short.args)), None)
        if not shared or arm.cold or any(edge.target.loop is not head.loop for edge in (inward, *second.edges)):
            continue
        cost = _cost(second.values)
        waits = not for_vectors and any(value.op is ops.LOAD for value in second.values)
        if cost > (VECTOR_BUDGET if for_vectors else SCALAR_BUDGET) or waits:
            continue
        if head is (head.loop and head.loop.header) or not all(map(_can_be_forced, second.values)):
            continue
        b, first, holds = builder_in(function, head), head.end.args[0], shared is second.edges[0]
        _force(b, second.values, first, when)
        tests = [x if wanted else b.op(ops.NOT, x) for x, wanted in ((first, not when), (second.end.args[0], holds))]
        head.end.args = (b.op(ops.OR, *tests),)
        head.edges = [short, second.edges[holds]]
        head.edges[1].source = head
        arm.incoming.remove(shared)
        return True
    return False


def _merge_exit(function: Function, head: Block) -> bool:
    """Make one branch of the two in `if a and b: break`, which lets a search be vectorised."""
    loop = head.loop
    for when, (inward, onward) in ((True, head.edges), (False, head.edges[::-1])):
        second = inward.target
        if not loop or head is loop.header or second.loop is not loop or second.end.op is not ops.BRANCH:
            continue
        leaves = not loop.holds(second.edges[0].target)  # if its condition is true
        leaving, staying = second.edges if leaves else second.edges[::-1]
        alone = len(second.incoming) == 1 and not second.params and not second.cold
        if not alone or loop.holds(leaving.target) or (staying.target, staying.args) != (onward.target, onward.args):
            continue
        if _cost(second.values) > SCALAR_BUDGET or not all(map(_can_be_forced, second.values)):
            continue
        b, first = builder_in(function, head), head.end.args[0]
        _force(b, second.values, first, when)
        tests = [
            test if wanted else b.op(ops.NOT, test) for test, wanted in ((first, when), (second.end.args[0], leaves))
        ]
        head.end.args = (b.op(ops.AND, *tests),)
        head.edges, leaving.source = [leaving, onward], head
        onward.target.incoming.remove(staying)
        return True
    return False


def _are_tangled(head: Block, choices: list[tuple[Value, Value]]) -> bool:
    """Recognise carried floats whose updates read each other, as in Kahan's sum. No vector loop would take them."""
    carried = head.loop.header.params if head.loop else ()
    updates = {x: y for pair in choices for x, y in (pair, pair[::-1]) if x in carried and x.type.kind == "float"}
    return any(_is_computed_from(updates[x], other, 0) for x in updates for other in updates if other is not x)


def _appends(arm: list[Value], choices: list[tuple[Value, Value]]) -> bool:
    """Recognise `out[n] = x; n += 1`. Whatever picks the elements is seldom a test that the CPU can predict."""
    counts = [x for pair in choices for x, y in (pair, pair[::-1]) if split_offset(y) == (x, 1) and x.op is ops.PARAM]
    return any(v.op is ops.STORE and _is_computed_from(v.args[0], count, 0) for v in arm for count in counts)


def _only_store(unforced: list[Value], arms: list[Value]) -> bool:
    """Tell whether the values are only scalar stores, and promises on which no load of the arms rests."""
    promises = [value for value in unforced if value.op is ops.INSIDE]
    dependent = set(promises)
    for value in arms:
        if not dependent.isdisjoint(value.args):
            dependent.add(value)
    stores = [value for value in unforced if value.op is ops.STORE and value.args[1].type.lanes == 1]
    return len(promises) + len(stores) == len(unforced) and all(value.op is not ops.LOAD for value in dependent)


def _tracks_best(head: Block, choices: list[tuple[Value, Value]]) -> bool:
    """Recognise `if a[j] > a[best]: best = j`. That is seldom true, and a select would make each load wait."""
    loop = head.loop
    loads = [arg for arg in head.end.args[0].args if arg.op is ops.LOAD]
    if not loop or not loads:
        return False
    info = LoopInfo(loop)
    kept = [x for pair in choices for x, y in (pair, pair[::-1]) if x in info.next and info.step(y, STEP_ADDS)]
    return any(_is_computed_from(load.args[0], x, 0) for x in kept for load in loads)


def _sets_record(head: Block, choices: list[tuple[Value, Value]]) -> bool:
    """Recognise `if is_first or x > best: best, is_first = x, False`.

    That is seldom true, no vector loop would take it, and selects would make each test wait for the last.
    """
    if not (loop := head.loop):
        return False
    carried = {x for pair in choices for x in pair if x in loop.header.params}
    floats = {x for x in carried if x.type.kind == "float"}
    tests = closure([head.end.args[0]], lambda test: test.args if test.op in (ops.OR, ops.AND, ops.NOT) else ())
    asks_if_first = any(x is test or x in test.args for test in tests for x in carried - floats)
    comparisons = (v for block in loop.blocks for v in block.values if v.op in (ops.FLT, ops.FLE))
    return asks_if_first and any(not floats.isdisjoint(v.args) for v in comparisons)


def _is_computed_from(value: Value, source: Value, depth: int) -> bool:
    return value is source or (
        depth < _DEEPEST_ADDRESS and any(_is_computed_from(arg, source, depth + 1) for arg in value.args)
    )


def _absorb(function: Function, head: Block, join: Block) -> None:
    """Merge the join into the head, so that the branch around this one sees a single block as its arm."""
    for param, arg in zip(join.params, head.edges[0].args, strict=True):
        make_alias(function, param, arg)
    join.values[:0] = join.params
    move_values(join, head)
    head.take_end_of(join)


def _can_be_forced(value: Value) -> bool:
    op = value.op
    return can_run_anywhere(value) or op in UNCHECKED or op is ops.CHECK or (op is ops.LOAD and value.aux.bounded)


def _force(b: Builder, arm: list[Value], condition: Value, when: bool) -> None:
    products: dict[Value, Value] = {}  # checked twins that are zero when the arm was not chosen
    for value in arm:
        b.position = value.position
        if value.op is ops.CHECK:
            skipped = b.op(ops.NOT, condition) if when else condition
            value.args = (b.op(ops.OR, skipped, value.args[0]), *value.args[1:])
        elif value.op is ops.INSIDE:
            make_alias(b.function, value, value.args[0])
        elif value.op is ops.STORE:
            _divert(b, value, condition, when)
            continue
        elif value.op.exits:
            # The check goes to a twin, which keeps the select off the path to the result.
            args, side = list(value.args), value.op is ops.CHECKED_SUB
            choice = (args[side], 0) if when else (0, args[side])
            args[side] = products.get(args[side]) or b.op(ops.SELECT, condition, *choice)
            twin = b.op(value.op, *args, aux=value.aux)
            if value.op is ops.CHECKED_MUL:
                products[value] = twin
            value.op, value.aux = UNCHECKED[value.op], None
        value.block = b.block
        b.block.values.append(value)


def _force_stores(b: Builder, stores: list[Value | None], condition: Value) -> None:
    store = stores[0] or stores[1]
    if store and _can_join(b.block, *stores):
        address, type = store.args[0], store.args[1].type
        stored = [each.args[1] if each else b.load(type, address, store.aux) for each in stores]
        b.store(address, b.op(ops.SELECT, condition, *stored), store.aux)
        return
    for store, when in zip(stores, (True, False), strict=True):
        if store:
            _divert(b, store, condition, when)


def _divert(b: Builder, store: Value, condition: Value, when: bool) -> None:
    sink = b.op(ops.SINK)
    yes, no = (store.args[0], sink) if when else (sink, store.args[0])
    b.store(b.op(ops.SELECT, condition, yes, no), store.args[1], store.aux._replace(bounded=False))


def _can_join(head: Block, first: Value | None, second: Value | None) -> bool:
    if first and second:
        return _is_same_place(first, second)
    store = first or second
    block = head
    for _ in range(_DEEPEST_ADDRESS):
        if store and store.aux.bounded and any(v.op is ops.LOAD and _is_same_place(v, store) for v in block.values):
            return True
        block = block.dominator
        if block.loop is not head.loop:
            break
    return False


def _is_same_place(access: Value, store: Value) -> bool:
    type = access.type if access.op is ops.LOAD else access.args[1].type
    return type is store.args[1].type and access.aux == store.aux and _is_equal(access.args[0], store.args[0], 0)


def _is_equal(x: Value, y: Value, depth: int) -> bool:
    x, y = (value.args[0] if value.op is ops.INSIDE else value for value in (x, y))
    if x is y:
        return True
    if x.op is not y.op or x.op not in (ops.ADD, ops.SUB, ops.MUL, ops.SHL) or depth == _DEEPEST_ADDRESS:
        return False
    return all(_is_equal(a, b, depth + 1) for a, b in zip(x.args, y.args, strict=True))
