"""Splits an operation on unions of numbers into cases, so that a handler sees one class of each number.

To fork on each tag, apply the key in each case and join the results is always right. Two things avoid it: some keys
take a union whole, and `hussar.frontend.inference.carriers` finds where one computation serves every case.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from hussar.errors import CompileError
from hussar.frontend.applications import SAME
from hussar.frontend.emitting.unions import case_of, has_tag
from hussar.frontend.inference.carriers import in_one_computation, without_tags
from hussar.frontend.registry import COMBINE, LIST, MAKE_EXCEPTION, SET_EXCEPTION, home_of
from hussar.frontend.site import Diverges, Site, holds_union
from hussar.frontend.typed import Branch, Goto, Label, Operand
from hussar.ir import ops
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import BOOL, Compound, Constant, Type
from hussar.types.functions import FunctionUnion
from hussar.types.unions import Case, NumberUnion

MOST_CASES = 16
_TAKE_WHOLE = {LIST, COMBINE, MAKE_EXCEPTION, SET_EXCEPTION, min, max, sum, math.prod, next, print, dict, dict.fromkeys}
_HOMES_THAT_TAKE_WHOLE = ("heapq", "bisect")
_HOMES_THAT_UNPACK = ("numpy", "math")  # whose functions read the numbers in a tuple

Action = Callable[..., Operand]


def by_cases(
    site: Site, apply: Action, key: object, operands: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand | None:
    """Apply a key to operands that hold unions, or return None if its handler takes them as they are."""
    first = operands[0].type.non_optional if operands else None
    home = None if isinstance(key, tuple) else home_of(key)
    if key in _TAKE_WHOLE or home in _HOMES_THAT_TAKE_WHOLE or isinstance(first, Container):
        return None
    every = [*operands, *keywords.values()]
    unpacks = home in _HOMES_THAT_UNPACK or any(isinstance(x.type.non_optional, Array) for x in every)
    places = [
        place
        for place, x in enumerate(every)
        if isinstance(x.type, NumberUnion)
        or (holds_union(x.type) and (unpacks or (place == 1 and key in (operator.getitem, operator.setitem))))
    ]
    if not places:
        return None
    if not keywords and (result := in_one_computation(site, key, operands)):
        return result
    if plain := without_tags(site, key, operands):
        return apply(key, *plain, **keywords)

    def applied(*chosen: Operand) -> Operand:
        given = [chosen[places.index(place)] if place in places else x for place, x in enumerate(every)]
        return apply(key, *given[: len(operands)], **dict(zip(keywords, given[len(operands) :], strict=True)))

    return in_each_case(site, applied, [every[place] for place in places])


def call_in_each_case(
    site: Site, call: Action, positional: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand:
    """Type a call whose signature is chosen by the classes of its arguments. `call` takes a list and a dict."""

    def action(*given: Operand) -> Operand:
        return call(list(given[: len(positional)]), dict(zip(keywords, given[len(positional) :], strict=True)))

    return in_each_case(site, action, [*positional, *keywords.values()])


def in_each_case(site: Site, action: Action, operands: Sequence[Operand]) -> Operand:
    """Call the action once for each choice of classes for the unions in the operands, and join its results."""
    operands = [_unpacked(site, operand) for operand in operands]
    unions = list(dict.fromkeys(_unions_in(operands)))
    if math.prod([len(_union(union).cases) for union in unions]) > MOST_CASES:
        problem = f"this has too many numbers of more than one type, such as {unions[0].type}"
        raise CompileError(problem, "Give each one type on all paths, or convert it with int() or float().")
    ends: list[tuple[Goto, Operand]] = []

    def branch_out(chosen: dict[Operand, Operand]) -> None:
        if len(chosen) == len(unions):
            with suppress(Diverges):
                result = action(*[_replaced(operand, chosen) for operand in operands])
                ends.append((Goto(node), result))
                site.steps.append(ends[-1][0])
            return
        union = unions[len(chosen)]
        *others, last = enumerate(_union(union).cases)
        for place, case in others:
            yes, no = Goto(node), Goto(node)
            yes.target, no.target = Label(), Label()
            test = site.compute(BOOL, lambda e, held, place=place: has_tag(e, held[0], place), union)
            site.steps += [Branch(node, test, yes, no), yes.target]
            branch_out(chosen | {union: _as_case(site, union, case)})
            site.steps.append(no.target)
        branch_out(chosen | {union: _as_case(site, union, last[1])})

    node = site.node
    branch_out({})
    return _joined(site, ends)


def call_each_function(site: Site, union: Operand, call: Callable[[object], Operand]) -> Operand:
    """Type a call of each function that the operand may be, and join their results."""
    assert isinstance(union.type, FunctionUnion)
    node, functions, ends = site.node, union.type.functions, []
    for place, function in enumerate(functions):
        yes, no = Goto(node), Goto(node)
        yes.target, no.target = Label(), Label()
        if is_tested := place < len(functions) - 1:
            test = site.compute(BOOL, lambda e, held, place=place: e.binary(ops.EQ, held, place), union)
            site.steps += [Branch(node, test, yes, no), yes.target]
        with suppress(Diverges):
            ends.append((Goto(node), call(function)))
            site.steps.append(ends[-1][0])
        if is_tested:
            site.steps.append(no.target)
    return _joined(site, ends)


def _joined(site: Site, ends: Sequence[tuple[Goto, Operand]]) -> Operand:
    if not ends:
        raise Diverges
    joined = Operand(site.join([result.type for _, result in ends], "this result", exactly=True))
    meeting = Label([joined])
    for goto, result in ends:
        goto.target, goto.args = meeting, [result]
    site.steps.append(meeting)
    return joined


def _union(operand: Operand) -> NumberUnion:
    assert isinstance(operand.type, NumberUnion)
    return operand.type


def _as_case(site: Site, union: Operand, case: Case) -> Operand:
    if isinstance(case.type, Constant):
        return Operand(case.type)
    return site.compute_as(SAME, case.type, partial(case_of, type=_union(union), case=case), union)


def _unpacked(site: Site, operand: Operand) -> Operand:
    """Give an operand to each item of the tuples that hold unions."""
    if not (isinstance(operand.type, Compound) and holds_union(operand.type)):
        return operand
    return Operand(operand.type, [_unpacked(site, item) for item in site.items(operand)])


def _unions_in(operands: Sequence[Operand]) -> Iterator[Operand]:
    for operand in operands:
        if isinstance(operand.type, NumberUnion):
            yield operand
        elif operand.items and holds_union(operand.type):
            yield from _unions_in(operand.items)


def _replaced(operand: Operand, chosen: Mapping[Operand, Operand]) -> Operand:
    type: Type = operand.type
    if not (operand.items and isinstance(type, Compound) and holds_union(type)):
        return chosen.get(operand, operand)
    items = [_replaced(item, chosen) for item in operand.items]
    return Operand(type.with_items(tuple([item.type for item in items])), items)
