"""`for i in prange(...)` under `parallel=True`.

The loop becomes a function of a range, which the pool's threads call on parts of the whole. A variable that one
iteration leaves to another must be a reduction. The iterations of a loop that has any are cut into a fixed number of
runs, whose results are combined in order, so the total does not depend on which thread does what, or on their number.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

from hussar.errors import CompileError, ParallelWarning
from hussar.frontend import typed
from hussar.frontend.emitting.conversion import converted_constant
from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.representation import Held, as_scalar, as_tuple, coerce
from hussar.frontend.inference.expressions import Expressions
from hussar.frontend.inference.paths import NO_VALUE
from hussar.frontend.parallel.accesses import Access
from hussar.frontend.parallel.dependence import Dependences
from hussar.frontend.parallel.hazards import schedule
from hussar.frontend.registry import COMBINE, COUNT
from hussar.frontend.site import pack
from hussar.frontend.syntax.lifting import lift_loop
from hussar.frontend.syntax.scopes import own_nodes
from hussar.frontend.typed import Operand, Role, Specialisation, constant
from hussar.frontend.warning import warn_once
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import RUNS, State
from hussar.tensor.graph import dense
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import BOOL, INT, NONE, Constant, Number, PyObject, Static, TupleOf, Type
from hussar.types.joins import UNBOUND, MaybeUnbound
from hussar.types.unions import NumberUnion, class_of, union_of

_COMBINED_BY: dict[object, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.add,
    ast.Mult: operator.mul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    "min": min,
    "max": max,
}
_STARTS = {operator.add: 0, operator.mul: 1, operator.xor: 0}  # the others may repeat the value so far


class Unshareable(CompileError):
    """The iterations of the loop depend on each other."""


class _Update(NamedTuple):
    combine: Callable[[Any, Any], Any]
    mentions: int  # of the variable


def _is_named(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _is_builtin(function: FunctionType, name: str) -> bool:
    code, builtin = function.__code__, _COMBINED_BY[name]
    hidden = name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
    return not hidden and function.__globals__.get(name, builtin) is builtin


def _update(function: FunctionType, node: ast.AST, name: str) -> _Update | None:
    """Recognise `x += ...`, `x = x + ...` or `x = max(x, ...)` as an update of the named variable."""
    if isinstance(node, ast.AugAssign) and _is_named(node.target, name) and type(node.op) in _COMBINED_BY:
        return _Update(_COMBINED_BY[type(node.op)], 1)
    if not (isinstance(node, ast.Assign) and len(node.targets) == 1 and _is_named(node.targets[0], name)):
        return None
    value = node.value
    if isinstance(value, ast.Call) and isinstance(value.func, ast.Name) and value.func.id in ("min", "max"):
        plain = len(value.args) > 1 and not value.keywords and _is_builtin(function, value.func.id)
        if plain and any(_is_named(x, name) for x in value.args):
            return _Update(_COMBINED_BY[value.func.id], 2)
        return None
    combine = _COMBINED_BY.get(type(value.op)) if isinstance(value, ast.BinOp) else None
    while combine and isinstance(value, ast.BinOp) and _COMBINED_BY.get(type(value.op)) is combine:
        if _is_named(value.left, name) or (_is_named(value.right, name) and not isinstance(value.op, ast.Sub)):
            return _Update(combine, 2)
        value = value.left
    return None


def _reduction(site: Expressions, node: ast.For, name: str) -> Callable[[Any, Any], Any]:
    nodes = list(ast.walk(node))
    updates = list(filter(None, [_update(site.target.function, each, name) for each in nodes]))
    names = [name, *[inner for inner, read in site.liveness.captures.by_name.items() if name in read]]
    mentions = sum(isinstance(each, ast.Name) and each.id in names for each in nodes)
    if len({update.combine for update in updates}) != 1 or sum(update.mentions for update in updates) != mentions:
        raise Unshareable(
            f"`{name}` is carried from one iteration of a parallel loop to another, or out of it",
            "Only a total may be: one that the loop just adds to or multiplies, or takes the min or max with.",
        )
    return updates[0].combine


def _is_bound(type: Type) -> bool:
    return type != UNBOUND and not isinstance(type, MaybeUnbound)


def _check_exits(body: Sequence[ast.stmt]) -> None:
    nodes = list(own_nodes(body))
    inner = {each for loop in nodes if isinstance(loop, ast.For | ast.While) for each in own_nodes(loop.body)}
    if any(isinstance(each, ast.Return) or (isinstance(each, ast.Break) and each not in inner) for each in nodes):
        raise Unshareable("a parallel loop cannot be left by `break` or `return`", "Use range, or keep a min or max.")


def _may_reshape(piece: Specialisation) -> bool:
    """Whether it may change what a container from outside is made of, which two threads must not do at once."""
    shared = {each for type in piece.types for each in type.walk() if isinstance(each, Container)}
    steps = [step for each in (piece, *typed.reachable_from(piece)) for step in each.steps] if shared else []
    changed = [
        operand.type
        for step in steps
        if isinstance(step, typed.Compute) and step.role.keeps
        for operand in step.operands[:1]
    ]
    return any(isinstance(type, Container) and (type in shared or not type.origins) for type in changed)


def parallel_loop(site: Expressions, node: ast.For, iterable: Operand) -> bool:
    """Record a loop for the threads, and return True. Otherwise record nothing, and return False."""
    facts, env = site.liveness.loops[node], site.env
    _check_exits(node.body)
    private = [name for name in facts.header.merged if name not in facts.after.merged]
    private = [name for name in private if not _is_bound(env.get(name, NO_VALUE).type)]
    totals = {name: _reduction(site, node, name) for name in facts.header.merged if name not in private}
    if others := [name for name in totals if not env.get(name, NO_VALUE).type.members]:
        site.note("serial", node, f"the total `{others[0]}` is not a number")
        return False
    key = (site.target.function, site.target.options, node, *private)
    if key not in site.inferrer.lifted:
        site.inferrer.lifted[key] = lift_loop(site.target.function, node, facts.inputs, list(totals), private)
    function, names = site.inferrer.lifted[key], facts.inputs
    recorded = len(site.steps)
    starts = [_start(site, env[name], combine) for name, combine in totals.items()]
    first, stop, step = site.items(iterable)
    part = pack([Operand(INT), Operand(INT), step], range)
    operands = [*[env.get(name, NO_VALUE) for name in names], *starts, pack([NO_VALUE])]
    types = (part.type, *[x.type for x in operands])
    piece = site.inferrer.specialise(function, types, site.target.options._replace(parallel=False), False)
    results = [type.widened(isinstance(type, NumberUnion)) for type in getattr(piece.result, "items", [NONE])]
    columns = [_columns(type) for type in results if type.members]
    numbers = [number for column in columns for number in column]
    if len(columns) < len(results) or _may_reshape(piece):
        del site.steps[recorded:]
        shared = "an iteration may change the size or keys of a container that the iterations share"
        site.note("serial", node, shared if len(columns) == len(results) else "a total does not stay a number")
        return False
    independent, pivot, splits = constant(True), constant(0), False
    if not site.semantics.allows_races:
        dependences = Dependences(site, piece, [pack([first, stop, step], range), *operands], may_split=not totals)
        if dependences.conflict:
            del site.steps[recorded:]
            _report(site, node, dependences.conflict)
            return False
        independent, pivot = schedule(site, dependences)
        splits = dependences.pivot is not None

    def emit(e: Emitter, bounds: tuple[Value, ...], *held: Held) -> Held:
        count, first, stop, step, independent, pivot = bounds

        def run(low: Value, high: Value) -> Held:
            end = e.select(e.binary(ops.EQ, high, count), stop, e.offset(first, [high], [step]))
            result = e.call_function(piece, (e.offset(first, [low], [step]), end, step), *held)
            return coerce(e, result, piece.result or NONE, TupleOf(tuple(results)))

        def one_phase(phase: Value, state: State) -> State:
            """Run the iterations before the pivot, or the pivot, or those after it."""
            before, after = [e.fold(ops.SMAX, e.fold(ops.SMIN, e.fold(ops.ADD, pivot, n), count), 0) for n in (0, 1)]
            is_first, is_last = e.fold(ops.EQ, phase, 0), e.fold(ops.EQ, phase, 2)
            start = e.pick(is_first, 0, e.pick(is_last, after, before))
            length = e.fold(ops.SUB, e.pick(is_first, before, e.pick(is_last, count, after)), start)
            e.share_out(length, independent, lambda *ends: run(*[e.fold(ops.ADD, start, end) for end in ends]))
            return state

        if splits:
            e.count(e.word(3), (), one_phase)
            return ()
        if not totals:
            e.share_out(count, independent, run)
            return ()
        runs = e.fold(ops.SMIN, count, RUNS)
        arrays = [dense(e, storage(n.dtype), [runs], e.slot(RUNS * n.bits // 8), "C", e.word(0)) for n in numbers]

        def one_run(k: Value, state: State) -> State:
            pairs = zip(as_tuple(run(*e.bounds_of_run(k, runs, count))), results, strict=True)
            items = [x for held, type in pairs for x in (as_tuple(held) if isinstance(type, NumberUnion) else [held])]
            for array, item in zip(arrays, items, strict=True):
                array.element.store(e, e.offset(array.data, [k], array.strides), as_scalar(item))
            return state

        e.share_out(runs, independent, lambda low, high: e.count(high, (), one_run, low))
        return tuple(arrays)

    type = TupleOf(tuple([Array(number.dtype, 1, "C", True, view=True) for number in numbers]))
    bounds = pack([site.apply(COUNT, iterable), first, stop, step, independent, pivot])
    partials = site.compute(type, emit, bounds, *operands, role=Role.KEEPS, clobbers=True, runs=piece)
    arrays = iter(site.items(partials))
    for (name, combine), result, column in zip(totals.items(), results, columns, strict=True):
        each = pack([next(arrays) for _ in column])
        env[name] = site.apply(COMBINE, Operand(Static(combine)), env[name], each, Operand(Static(result)))
    for name in (*facts.header.dead, *private):
        env.pop(name, None)
    site.note("parallel", node, list(totals))
    return True


def _columns(total: Type) -> list[Number]:
    """List the element types of the arrays that keep the runs' totals: a union has one for its tag."""
    if isinstance(total, NumberUnion):
        numbers = [BOOL if len(total.cases) == 2 else INT, *total.carriers]
    else:
        numbers = [class_of(total.members[0])]
    return [Number(number.kind, number.bits) for number in numbers]


def _report(site: Expressions, loop: ast.For, write: Access) -> None:
    """Say that the loop runs on one thread because of this write."""
    origin, line = write.view.origin, write.node.lineno
    names = [name for name, operand in site.env.items() if operand is origin]
    if isinstance(origin, str):
        shared = origin
    elif isinstance(origin, Operand) and isinstance(origin.type, PyObject):
        shared = f"the generator `{names[0]}`" if names else "a generator"
    else:
        shared = f"an element of `{names[0]}`" if names else "an element"
    why = f"its iterations may share {shared}, which line {line} of {write.body.function.__name__} changes"
    site.note("serial", loop, why)
    message = f"this prange loop runs on one thread: {why}. Give each iteration its own, or write range()."
    warn_once(site.target, loop.lineno, "prange", ParallelWarning(message))


def _start(site: Expressions, total: Operand, combine: Callable[[Any, Any], Any]) -> Operand:
    """Return what each run's own total starts from."""
    if combine not in _STARTS:
        return total
    if isinstance(union := total.type, NumberUnion):
        cases = [converted_constant(Constant(INT, _STARTS[combine]), case.number) for case in union.cases]
        starts = union_of(filter(None, cases))
        carried = [site.convert(constant(_STARTS[combine]), carrier) for carrier in getattr(starts, "carriers", ())]
        return site.compute(starts, lambda e, total, *payloads: (total[0], *payloads), total, *carried)
    number = total.type.number if isinstance(total.type, Constant) else total.type
    assert isinstance(number, Number)
    start = site.convert(constant(_STARTS[combine]), number)
    return start if isinstance(total.type, Constant) else site.compute(number, lambda e, x: x, start)
