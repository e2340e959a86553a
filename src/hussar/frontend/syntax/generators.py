"""Generators. A call gives a record of its arguments, and the body becomes a function from one state to the next.

A state has a place for the start and one for each `yield`. All are None but one, which holds the locals that are live
there and the counters of the loops around it. The function gives the next item and state, or None at the end. For each
place it is typed from that statement on: the rest of a loop's round, and then the whole loop. So no edge enters the
middle of a loop, and a state is an ordinary value, which needs no memory.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from hussar.frontend import typed
from hussar.frontend.emitting.conversion import coerce
from hussar.frontend.emitting.counting import Counter, counter_of
from hussar.frontend.errors import CompileError
from hussar.frontend.inference.paths import NO_VALUE, Path
from hussar.frontend.inference.statements import Statements
from hussar.frontend.model.types import NONE, Compound, OptionalOf, Record, TupleOf, Type
from hussar.frontend.site import Diverges, Generator, Site, pack
from hussar.frontend.syntax.liveness import is_yield
from hussar.frontend.syntax.scopes import own_nodes
from hussar.frontend.typed import Operand, Specialisation

_ATTEMPTS_PER_PLACE = 16
_Trail = list[tuple[list[ast.stmt], int]]  # from the function's body down to a statement: each block, and where in it


class State(NamedTuple):
    """The maker of a state's record. `name` is that of the call's types, so its containers keep their origins."""

    name: str


class Resumption(NamedTuple):
    """`start` is the first state, and has the type that holds them all."""

    start: Operand
    resume: Specialisation
    item: Type

    def advance(self, site: Site, state: Operand) -> Operand:
        """An optional pair of the item and the state."""
        return _coerced(site, site.call(self.resume, [state]), OptionalOf(TupleOf((self.item, self.start.type))))


def _is_resumed(target: Specialisation) -> bool:
    return any(isinstance(type, Record) and isinstance(type.maker, State) for type in target.types)


def _coerced(site: Site, operand: Operand, type: Type) -> Operand:
    return site.compute(type, lambda e, x: coerce(e, x, operand.type, type), operand)


def _trails(block: list[ast.stmt]) -> Iterator[_Trail]:
    """To each `yield` that is a statement, outside of any `try`."""
    for n, node in enumerate(block):
        if is_yield(node):
            yield [(block, n)]
        elif isinstance(node, ast.If | ast.For | ast.While):
            for inner in (node.body, node.orelse):
                yield from ([(block, n), *trail] for trail in _trails(inner))


def resumption(site: Site, call: Operand) -> Resumption:
    assert isinstance(call.type, Record)
    function, options, places = call.type.maker
    if any(each.function is function and _is_resumed(each) for each in site.specialiser.active):
        raise CompileError("a generator cannot run itself", "Keep a list of the work that is left.")
    start = pack([pack(site.items(call)), *[Operand(NONE)] * places], State(repr(call.type.items)))
    tried, accumulating = [start.type], False
    while len(tried) <= _ATTEMPTS_PER_PLACE * (places + 1):  # as a loop's header is settled
        resume = site.specialiser.specialise(function, (tried[-1],), options, False)
        pair = resume.result.item if isinstance(resume.result, OptionalOf) else resume.result
        item, following = pair.items if isinstance(pair, TupleOf) else (NONE, start.type)
        state = site.join([start.type, following, *tried[-1:] * accumulating], f"the state of {function.__name__}")
        if state == tried[-1]:
            return Resumption(_coerced(site, start, state), resume, item)
        accumulating |= state in tried
        tried.append(state)
    raise CompileError("the types of this generator's variables do not settle", "Convert each to one type.")


def generator_counter(site: Site, call: Operand, previous: Operand | None) -> Counter:
    steps = resumption(site, call)

    def following(pair: Operand) -> Operand:
        return steps.advance(site, site.items(site.item_of(pair))[1])

    first = following(previous) if previous else steps.advance(site, steps.start)
    test = site.is_there if steps.resume.result != NONE else lambda pair: typed.constant(False)
    return Counter(call, first, test, lambda pair: site.items(site.item_of(pair))[0], following, first.type)


class GeneratorStatements(Statements):
    def run(self, body: list[ast.stmt], arguments: Sequence[Operand]) -> None:
        self._maker: State | None = None
        self._trails = {trail[-1][0][trail[-1][1]]: trail for trail in _trails(body)}
        target = self.target
        if not _is_resumed(target):
            with suppress(Diverges):
                self.give(body[0], pack(arguments, Generator(target.function, target.options, len(self._trails))))
            return
        self._maker = arguments[0].type.maker  # type: ignore[attr-defined]
        places = zip([None, *self._trails], self.items(arguments[0]), strict=True)
        reached = [(node, saved) for node, saved in places if saved.type != NONE]
        for node, saved in reached:
            others: list[Path] = []
            if node is not reached[-1][0]:
                here, others = self.fork(self.is_there(saved))
                self.enter(here)
            self._resume(body, node, self.items(self.item_of(saved) if isinstance(saved.type, OptionalOf) else saved))
            self.enter(others)
        pairs = [step.operand.type for step in self.steps if isinstance(step, typed.Return)]
        if items := [pair.items[0] for pair in pairs if isinstance(pair, Compound)]:
            self.join(items, "the yielded value")

    def _resume(self, body: list[ast.stmt], node: ast.stmt | None, saved: Sequence[Operand]) -> None:
        if node is None:
            super().run(body, saved)
            return
        self.env = dict(zip(self.liveness.after_yield[node], saved, strict=False))
        for loop, round in zip(self._loops_around(node), saved[len(self.env) :], strict=True):
            self.rounds[loop] = self.items(round)
        self._after(self._trails[node])

    def _loops_around(self, node: ast.stmt) -> list[ast.For]:
        trail = self._trails[node]
        around = [(block[n], inner) for (block, n), (inner, _) in pairwise(trail)]
        return [loop for loop, inner in around if isinstance(loop, ast.For) and inner is loop.body]

    def _after(self, trail: _Trail) -> list[Path]:
        """Like `block`, for what follows the statement that the trail leads to."""
        (block, n), *inner = trail
        node = block[n]
        with suppress(Diverges):
            if isinstance(node, ast.For | ast.While) and inner[0][0] is node.body:
                self._rest_of_loop(node, inner)
            elif inner and not self.enter(self._after(inner)):  # by at most one path
                return []
            return self.block(block[n + 1 :])
        return []

    def _rest_of_loop(self, node: ast.For | ast.While, trail: _Trail) -> None:
        facts, enclosing, round = self.liveness.loops[node], (self._breaks, self._continues), self.rounds.get(node)
        self._breaks, self._continues = [], []
        ends, breaks = self._after(trail) + self._continues, self._breaks
        self.node = node
        going_on, ends = self.enter(ends, facts.header), []
        if going_on:
            with suppress(Diverges):
                counter = counter_of(self, *round) if round else None
                ends = self._settle(node, facts, counter)
                breaks += self._breaks
        self._breaks, self._continues = enclosing
        self.end_loop(node, ends, breaks)

    def suspend(self, node: ast.Expr) -> None:
        assert isinstance(node.value, ast.Yield)
        if node not in self._trails or not all(loop in self.rounds for loop in self._loops_around(node)):
            raise CompileError("`yield` in a `try` or an unrolled loop is not supported", "Put it after that.")
        item = self.kept(self.expression(node.value.value)) if node.value.value else Operand(NONE)
        saved = [self.env.get(name, NO_VALUE) for name in self.liveness.after_yield[node]]
        saved += [pack(self.rounds[loop]) for loop in self._loops_around(node)]
        places = [pack(saved) if place is node else Operand(NONE) for place in (None, *self._trails)]
        self.steps.append(typed.Return(node, pack([item, pack(places, self._maker)])))
        raise Diverges

    def give(self, node: ast.stmt, operand: Operand) -> None:
        if self._maker and operand.type != NONE:
            raise CompileError("a generator cannot return a value", "Yield it.")
        super().give(node, operand)

    def _in_parallel(self, node: ast.For, rounds: Operand) -> bool:
        return not any(map(is_yield, own_nodes(node.body))) and super()._in_parallel(node, rounds)
