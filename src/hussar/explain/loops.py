"""Remarks on loops: the user's own, and those that an array expression stands for. Either may have several copies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hussar.explain.report import Remark, Tone
from hussar.explain.source import Source, listed, place_of
from hussar.explain.words import obstacle
from hussar.frontend.program import Program
from hussar.ir import ops
from hussar.ir.function import Block, Function, Position, Value
from hussar.opt.analysis.affine import constant
from hussar.opt.analysis.induction import Shape
from hussar.opt.vector.plan import Plan


class Loops:
    def __init__(self, source: Source, fallbacks: set[Block]) -> None:
        self._source = source
        self._fallbacks = fallbacks
        self._written: dict[Position, dict[str, Tone]] = {}  # the outcomes, by site
        self._jammed: set[Position | None] = set()
        self._implied: dict[Position, dict[str, Tone]] = {}

    def vectorised(self, function: Function, plan: Plan, lanes: int, tests: Sequence[Value]) -> None:
        header, words = plan.shape.header, f"vectorised, {lanes} elements at a time"
        strided = [each.access for each in plan.streams.values() if constant(each.stride) is None]
        if not header.origin:
            self._add(header, words + ", where they are adjacent in memory" * bool(strided), "good")
            return
        if any(test.op is not ops.EQ for test in tests):
            words += ", unless its arrays overlap"
        if strided:
            quotes = listed(list(dict.fromkeys(self._source.quote(each.position) or "an array" for each in strided)))
            words += f", but only if the elements of {quotes} are adjacent in memory"
            words += ". Those of a column in C order, or of a slice with a step, are not"
        self._add(header, words, "plain" if strided else "good")

    def scalar(self, function: Function, shape: Shape, message: str, *culprits: Value) -> None:
        if shape.header.origin or "number of rounds" not in message:  # a loop over an array's elements is counted
            self._add(shape.header, f"not vectorised: {obstacle(self._source, shape, message, culprits)}", "costly")

    def unrolled(self, function: Function, shape: Shape, rounds: int) -> None:
        self._add(shape.header, f"unrolled: its {rounds} round{'s are' if rounds != 1 else ' is'} written out", "good")

    def jammed(self, function: Function, outer: Shape, inner: Shape, rounds: int, lanes: int) -> None:
        how = f"in vectors of {lanes}" if lanes > 1 else "in one pass"
        self._add(outer.header, f"{rounds} of its rounds go through the inner loop together, {how}", "good")
        self._jammed.add(self._source.site(outer.header.origin))

    def _add(self, header: Block, outcome: str, tone: Tone) -> None:
        if header not in self._fallbacks and (site := self._source.site(header.origin or header.end.position)):
            (self._written if header.origin else self._implied).setdefault(site, {})[outcome] = tone

    def remarks(self, program: Program, has_vectors: bool) -> Iterator[Remark]:
        for loop in [loop for function in program.module.values() for loop in function.loops if not loop.header.cold]:
            if loop.header.origin and not loop.innermost and self._source.site(loop.header.origin) not in self._jammed:
                self._add(loop.header, "holds other loops, and its rounds run one by one", "plain")
            elif loop.innermost and not has_vectors:
                self._add(loop.header, "not vectorised: Hussar uses no vector instructions on this CPU", "costly")
        for site, outcomes in self._written.items():
            for number, (outcome, tone) in enumerate(outcomes.items()):
                yield Remark(place_of(site), "loop", "another copy of it: " * bool(number) + outcome, tone)
        arrays = {self._source.site(position) for _, _, position in program.graphs}
        for site, outcomes in self._implied.items():
            if site in arrays:
                best = sorted([outcome for outcome, tone in outcomes.items() if tone == "good"], key=len)[:1]
                for number, outcome in enumerate(best + [each for each in outcomes if outcomes[each] != "good"]):
                    text = f"{'another' if number else 'a'} loop of {self._source.quote(site)} is {outcome}"
                    yield Remark(place_of(site), "loop", text, outcomes[outcome])
