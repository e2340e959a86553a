"""`for i in prange(...)` under `parallel=True`.

The loop becomes a function of a range, which the pool's threads call on parts of the whole. A variable that one
iteration leaves to another must be a reduction. The iterations of a loop that has any are cut into a fixed number of
runs, whose results are combined in order, so the total does not depend on which thread does what, or on their number.
An array that all iterations update in such a way has a private copy for each run.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Sequence

from hussar.errors import CompileError, ParallelWarning
from hussar.frontend import typed
from hussar.frontend.emitting.conversion import converted_constant
from hussar.frontend.inference.expressions import Expressions
from hussar.frontend.inference.paths import NO_VALUE
from hussar.frontend.parallel.accesses import Access
from hussar.frontend.parallel.dependence import Dependences
from hussar.frontend.parallel.hazards import schedule
from hussar.frontend.parallel.sharing import Sharing
from hussar.frontend.parallel.updates import Combine, element_update, total_update
from hussar.frontend.registry import COMBINE, COUNT
from hussar.frontend.site import pack
from hussar.frontend.syntax.lifting import lift_loop
from hussar.frontend.syntax.scopes import own_nodes
from hussar.frontend.typed import Operand, Role, Specialisation, constant
from hussar.frontend.warning import warn_once
from hussar.types.arrays import Array
from hussar.types.containers import ELSEWHERE, Container, ListOf
from hussar.types.core import BOOL, INT, NONE, Constant, Number, PyObject, Static, TupleOf, Type
from hussar.types.joins import UNBOUND, MaybeUnbound
from hussar.types.lasting import Instance, reachable
from hussar.types.unions import NumberUnion, class_of, union_of

_STARTS = {operator.add: 0, operator.mul: 1, operator.xor: 0}  # the others may repeat the value so far


class Unshareable(CompileError):
    """The iterations of the loop depend on each other."""


def _reduction(site: Expressions, node: ast.For, name: str) -> Combine:
    if not (combine := total_update(site, node, name)):
        raise Unshareable(
            f"`{name}` is carried from one iteration of a parallel loop to another, or out of it",
            "Only a total may be: one that the loop just adds to or multiplies, or takes the min or max with.",
        )
    return combine


def _updated_arrays(site: Expressions, node: ast.For, names: Sequence[str]) -> dict[Operand, Combine]:
    """Find the arrays that the loop only updates in place, and has under just one name."""
    operands = typed.flattened([site.env.get(name, NO_VALUE) for name in names])
    arrays = [name for name in names if isinstance(site.env.get(name, NO_VALUE).type, Array)]
    found = {site.env[name]: element_update(site, node, name) for name in arrays}
    return {array: combine for array, combine in found.items() if combine and operands.count(array) == 1}


def _is_bound(type: Type) -> bool:
    return type != UNBOUND and not isinstance(type, MaybeUnbound)


def _check_exits(body: Sequence[ast.stmt]) -> None:
    nodes = list(own_nodes(body))
    inner = {each for loop in nodes if isinstance(loop, ast.For | ast.While) for each in own_nodes(loop.body)}
    if any(isinstance(each, ast.Return) or (isinstance(each, ast.Break) and each not in inner) for each in nodes):
        raise Unshareable("a parallel loop cannot be left by `break` or `return`", "Use range, or keep a min or max.")


def _may_reshape(piece: Specialisation) -> bool:
    """Whether it may change what a container from outside is made of, which two threads must not do at once."""
    steps = [step for each in (piece, *typed.reachable_from(piece)) for step in each.steps]
    keeping = [step for step in steps if isinstance(step, typed.Compute) and step.role.keeps]
    if any(step.role.shares for step in keeping):
        return True
    shared = {each for each in reachable(piece.types) if isinstance(each, Container | Instance)}
    changed = [operand.type for step in keeping for operand in step.operands[:1]]
    return any(type in shared or any(_may_be(type, each) for each in shared) for type in changed)


def _may_be(type: Type, shared: Type) -> bool:
    """Whether a container of this type may be a shared one, or the entries of one."""
    if not (isinstance(type, Container) and isinstance(shared, Container)):
        return False
    if isinstance(type, ListOf) and not isinstance(shared, ListOf):
        return not (type.origins or type.lasts)
    if type.origins and ELSEWHERE not in type.origins:
        return bool(type.origins & shared.origins)
    return [item and item.parts for item in type.items] == [item and item.parts for item in shared.items]


def parallel_loop(site: Expressions, node: ast.For, iterable: Operand) -> bool:
    """Record a loop for the threads, and return True. Otherwise record nothing, and return False."""
    facts, env = site.liveness.loops[node], site.env
    _check_exits(node.body)
    private = [name for name in facts.header.merged if name not in facts.after.merged]
    private = [name for name in private if not _is_bound(env.get(name, NO_VALUE).type)]
    carried = [name for name in facts.header.merged if name not in private]
    arrays = [name for name in carried if isinstance(env.get(name, NO_VALUE).type, Array)]
    in_place = [name for name in arrays if not site.semantics.allows_races and element_update(site, node, name)]
    totals = {name: _reduction(site, node, name) for name in carried if name not in in_place}
    if others := [name for name in totals if not env.get(name, NO_VALUE).type.members]:
        site.note("serial", node, f"the total `{others[0]}` is not a number")
        return False
    names = [*facts.inputs, *in_place]
    key = (site.target.function, site.target.options, node, tuple(names), *private)
    if key not in site.inferrer.lifted:
        site.inferrer.lifted[key] = lift_loop(site.target.function, node, names, list(totals), private)
    function = site.inferrer.lifted[key]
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
    count = site.apply(COUNT, iterable)
    plan: Sequence[Operand] = constant(True), constant(0), constant(0)
    copied: dict[Operand, Combine] = {}
    splits = False
    if not site.semantics.allows_races:
        arguments = [pack([first, stop, step], range), *operands]
        dependences = Dependences(site, piece, arguments, not totals, _updated_arrays(site, node, names))
        if dependences.conflict:
            del site.steps[recorded:]
            _report(site, node, dependences.conflict)
            return False
        plan, copied, splits = schedule(site, dependences, count), dependences.copied, dependences.pivot is not None
    places = {n: (x.type, copied[x]) for n, x in enumerate(operands) if x in copied and isinstance(x.type, Array)}
    emit = Sharing(piece, types[1:], results, numbers, places, splits).emit
    type = TupleOf(tuple([Array(number.dtype, 1, "C", True, view=True) for number in numbers]))
    bounds = pack([count, first, stop, step, *plan])
    partials = site.compute(type, emit, bounds, *operands, role=Role.KEEPS, clobbers=True, runs=piece)
    kept = iter(site.items(partials))
    for (name, combine), result, column in zip(totals.items(), results, columns, strict=True):
        each = pack([next(kept) for _ in column])
        env[name] = site.apply(COMBINE, Operand(Static(combine)), env[name], each, Operand(Static(result)))
    for name in (*facts.header.dead, *private):
        env.pop(name, None)
    site.note("parallel", node, [*totals, *[name for name in names if env.get(name) in copied]])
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


def _start(site: Expressions, total: Operand, combine: Combine) -> Operand:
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
