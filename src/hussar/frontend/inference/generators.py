"""Generators. A call gives a virtual of its arguments, and the body becomes a function from one state to the next.

A state has a place for the start and one for each `yield`. All are None but one, which holds the locals that are live
there and the counters of the loops around it. The function gives the next item and state, or None at the end. For each
place it is typed from that statement on: the rest of a loop's iteration, and then the whole loop. So no edge enters
the middle of a loop, and a state is an ordinary value, which needs no memory.

A consumer that only combines the items, such as `sum`, *folds* the generator instead. The body is then typed as a plain
function in which each `yield` is one step of the consumer, so its loops are optimised as if they had been written out.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import pairwise, takewhile
from typing import Any

from hussar.errors import CompileError
from hussar.frontend import typed
from hussar.frontend.inference.contents import outline
from hussar.frontend.inference.counting import Counter, counter_of
from hussar.frontend.inference.paths import NO_VALUE, Path
from hussar.frontend.inference.raising import as_object
from hussar.frontend.inference.statements import Statements
from hussar.frontend.registry import SET_CAUSE, NotApplicable
from hussar.frontend.site import Diverges, Generator, Site, pack, stored
from hussar.frontend.syntax.liveness import FOLDED, Meeting, is_yield
from hussar.frontend.syntax.scopes import own_nodes
from hussar.frontend.syntax.source import enclosing_of
from hussar.frontend.typed import Clause, Operand, Specialisation
from hussar.tuples import NamedTuple
from hussar.types.core import NONE, Compound, OptionalOf, Static, TupleOf, Type, Virtual

_ATTEMPTS_PER_PLACE = 16
_Trail = list[tuple[list[ast.stmt], int]]  # from the function's body down to a statement: each block, and where in it


class State(NamedTuple):
    """The maker of a state's virtual. It has the outline of the call's types, so its containers keep their origins."""

    outline: Hashable


class Fold(NamedTuple):
    """The maker of the virtual that a folded generator takes: the first value, the step's context and the arguments."""

    step: Callable[..., Any]  # a routine of the value so far, an item and the context, which gives the next value
    stops: bool  # whether a true value ends the fold


class Resumption(NamedTuple):
    """A generator as a function between states. `start` is the first, and has the type that holds them all."""

    start: Operand
    resume: Specialisation
    item: Type

    def advance(self, site: Site, state: Operand) -> Operand:
        """Run to the next `yield`, and return an optional pair of the item and the state."""
        return site.coerced(site.call(self.resume, [state]), OptionalOf(TupleOf((self.item, self.start.type))))


def _request(target: Specialisation) -> State | Fold | None:
    """Return how a generator's body is to run, or None if the generator is only being called."""
    maker = getattr(target.types[0], "maker", None) if target.types else None
    return maker if isinstance(maker, State | Fold) else None


def _may_stop(steps: Sequence[typed.Step]) -> bool:
    """Whether these steps, or their callees, can raise StopIteration."""
    callees = {step.callee for step in steps if isinstance(step, typed.Call)}
    callees = callees.union(*map(typed.reachable_from, callees))
    every = [*steps, *[step for callee in callees for step in callee.steps]]
    return any(isinstance(step, typed.Fail) and issubclass(step.reason.kind, StopIteration) for step in every)


def _trails(block: list[ast.stmt]) -> Iterator[_Trail]:
    """Yield the trail to each `yield` that is a statement, outside of any `try`."""
    for n, node in enumerate(block):
        if is_yield(node):
            yield [(block, n)]
        elif isinstance(node, ast.If | ast.For | ast.While):
            for inner in (node.body, node.orelse):
                yield from ([(block, n), *trail] for trail in _trails(inner))


def _holds_same(resume: Specialisation, call: Type) -> bool:
    """Tell a generator that runs itself from one that runs another of its kind, as `map` of a `map` does."""
    return _request(resume) == State(outline(call))


def resumption(site: Site, call: Operand) -> Resumption:
    assert isinstance(call.type, Virtual)
    function, options, places, library, _ = call.type.maker
    running = takewhile(lambda each: isinstance(_request(each), State), reversed(site.inferrer.active))
    if any(each.function is function and _holds_same(each, call.type) for each in running):
        raise CompileError("a generator cannot run itself", "Keep a list of the work that is left.")
    start = pack([pack(site.items(call)), *[Operand(NONE)] * places], State(outline(call.type)))
    tried, accumulating = [start.type], False
    while len(tried) <= _ATTEMPTS_PER_PLACE * (places + 1):  # as a loop's header is settled
        resume = site.inferrer.specialise(function, (tried[-1],), options, library)
        pair = resume.result and resume.result.non_optional
        item, following = pair.items if isinstance(pair, TupleOf) else (NONE, start.type)
        joined = [start.type, following, tried[-1]] if accumulating else [start.type, following]
        state = site.join(joined, f"the state of {function.__name__}")
        if state == tried[-1]:
            return Resumption(site.coerced(start, state), resume, item)
        accumulating |= state in tried
        tried.append(state)
    raise CompileError("the types of this generator's variables do not settle", "Convert each to one type.")


def fold(site: Site, call: Operand, how: Fold, first: Operand, context: Sequence[Operand]) -> Operand:
    """Run the generator, and return the last value."""
    assert isinstance(call.type, Virtual)
    generator, request = call.type.maker, pack([first, pack(context), pack(site.items(call))], how)
    folded = site.inferrer.specialise(generator.function, (request.type,), generator.options, generator.library)
    return site.call(folded, [request])


def generator_counter(site: Site, call: Operand, previous: Operand | None) -> Counter:
    steps = resumption(site, call)

    def following(pair: Operand) -> Operand:
        return steps.advance(site, site.items(site.item_of(pair))[1])

    first = following(previous) if previous else steps.advance(site, steps.start)
    test = site.is_there if steps.resume.result != NONE else lambda pair: typed.constant(False)
    return Counter(call, first, test, lambda pair: site.items(site.item_of(pair))[0], following, first.type)


class GeneratorStatements(Statements):
    def run(self, body: list[ast.stmt], arguments: Sequence[Operand]) -> None:
        self._request = _request(target := self.target)
        self._trails = {trail[-1][0][trail[-1][1]]: trail for trail in _trails(body)}
        if not self._request:
            unsteady = enclosing_of(target.function).unsteady
            maker = Generator(target.function, target.options, len(self._trails), target.library, unsteady)
            with suppress(Diverges):
                self.give(body[0], pack(arguments, maker))
            return
        run = partial(self._fold if isinstance(self._request, Fold) else self._advance, body, arguments[0])
        run()
        if _may_stop(self.steps):
            self.steps.clear()
            self._without_stop_iteration(run)

    def _without_stop_iteration(self, run: Callable[[], list[Path]]) -> None:
        """Type the body so that a StopIteration which leaves it becomes a RuntimeError."""
        _, raised = self._in_try([Clause((StopIteration,), needs_object=True)], [], run)
        self.node = raised[0].goto.node
        _, cause, _ = self._land(raised, Meeting(()))
        with suppress(Diverges):
            error = as_object(self, pack([Operand(Static("generator raised StopIteration"))], RuntimeError))
            self.apply(SET_CAUSE, error, cause)
            self._pass_on(error)

    def _fold(self, body: list[ast.stmt], request: Operand) -> list[Path]:
        first, context, arguments = self.items(request)
        self._step_context = self.items(context)
        self.bind_parameters(self.items(arguments))
        self.env[FOLDED] = first
        return self.block(body)

    def _advance(self, body: list[ast.stmt], state: Operand) -> list[Path]:
        places = zip([None, *self._trails], self.items(state), strict=True)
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
        return []

    def _resume(self, body: list[ast.stmt], node: ast.stmt | None, saved: Sequence[Operand]) -> None:
        if node is None:
            super().run(body, saved)
            return
        self.env = dict(zip(self.liveness.after_yield[node], saved, strict=False))
        for loop, iteration in zip(self._loops_around(node), saved[len(self.env) :], strict=True):
            self.iterations[loop] = self.items(iteration)
        self._after(self._trails[node])

    def _loops_around(self, node: ast.stmt) -> list[ast.For]:
        trail = self._trails[node]
        around = [(block[n], inner) for (block, n), (inner, _) in pairwise(trail)]
        return [loop for loop, inner in around if isinstance(loop, ast.For) and inner is loop.body]

    def _after(self, trail: _Trail) -> list[Path]:
        """Type what follows the statement that the trail leads to, as `block` does."""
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
        facts, iteration = self.liveness.loops[node], self.iterations.get(node)
        enclosing = self._breaks, self._continues
        self._breaks, self._continues = [], []
        ends, breaks = self._after(trail) + self._continues, self._breaks
        self.node = node
        going_on, ends = self.enter(ends, facts.header), []
        if going_on:
            with suppress(Diverges):
                counter = counter_of(self, *iteration) if iteration else None
                ends = self._settle(node, facts, counter)
                breaks += self._breaks
        self._breaks, self._continues = enclosing
        self.end_loop(node, ends, breaks)

    def suspend(self, node: ast.Expr) -> None:
        assert isinstance(node.value, ast.Yield)
        if node not in self._trails:
            raise CompileError("`yield` in a `try` is not supported", "Put it after that.")
        item = stored(self.expression(node.value.value)) if node.value.value else Operand(NONE)
        self.node = node
        self.outlast(item, self.liveness.bits)
        if isinstance(self._request, Fold):
            self._step(node, self._request, item)
            return
        if not all(loop in self.iterations for loop in self._loops_around(node)):
            raise CompileError("`yield` in an unrolled loop is not supported", "Put it after that.")
        saved = [self.env.get(name, NO_VALUE) for name in self.liveness.after_yield[node]]
        saved += [pack(self.iterations[loop]) for loop in self._loops_around(node)]
        places = [pack(saved) if place is node else Operand(NONE) for place in (None, *self._trails)]
        self.steps.append(typed.Return(node, pack([item, pack(places, self._request)])))
        raise Diverges

    def _step(self, node: ast.stmt, how: Fold, item: Operand) -> None:
        operands = self.env[FOLDED], item, *self._step_context
        step = partial(self.call_library, how.step, *operands)
        self.env[FOLDED] = self._as_consumer(step)  # what the consumer raises is not raised in the generator
        if how.stops:
            yes, no = self.fork(self.env[FOLDED])
            if self.enter(yes):
                self.steps.append(typed.Return(node, self.env[FOLDED]))
            if not self.enter(no):
                raise Diverges

    def _as_consumer(self, step: Callable[[], Operand]) -> Operand:
        context, self._context = self._context, self._context._replace(try_body=None)
        try:
            return step()
        except NotApplicable as refusal:
            raise CompileError("the items of this generator cannot be used in this way", str(refusal)) from None
        finally:
            self._context = context

    def give(self, node: ast.stmt, operand: Operand) -> None:
        if self._request and operand.type != NONE:
            raise CompileError("a generator cannot return a value", "Yield it.")
        if isinstance(self._request, Fold):
            operand = self.env[FOLDED]
        super().give(node, operand)

    def _in_parallel(self, node: ast.For, iterable: Operand) -> bool:
        return not any(map(is_yield, own_nodes(node.body))) and super()._in_parallel(node, iterable)
