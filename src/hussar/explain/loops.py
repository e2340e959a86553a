"""Remarks on loops: the user's own, and those that an array expression stands for. Either may have several copies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hussar.explain.report import Remark, Tone
from hussar.explain.source import Source, listed, place_of
from hussar.explain.words import describe
from hussar.frontend.program import Program
from hussar.ir.function import Block, Function, Position, Value
from hussar.opt.analysis.induction import LoopInfo
from hussar.opt.obstacles import Obstacle
from hussar.opt.vector.plan import VectorPlan


class Loops:
    def __init__(self, source: Source, fallbacks: set[Block]) -> None:
        self._source = source
        self._fallbacks = fallbacks
        self._written: dict[Position, dict[str, Tone]] = {}  # the outcomes, by site
        self._jammed: set[Position | None] = set()
        self._implied: dict[Position, dict[str, Tone]] = {}

    def vectorised(self, function: Function, plan: VectorPlan, lanes: int, tests: Sequence[Value]) -> None:
        header, words = plan.info.header, f"vectorised, {lanes} elements at a time"
        strided = list(plan.accesses.guessed)
        if not header.origin:
            self._add(header, f"{words}, where they are adjacent in memory" if strided else words, "good")
            return
        if tests:
            words += ", unless its arrays overlap"
        if single := [each for each in plan.values if each in plan.serial or each in plan.gathered]:
            words += f", with {self._quotes(single[-1:])} done lane by lane"
        if rows := [each for each in strided if each in plan.accesses.groups]:
            words += f", if the rows of {self._quotes(rows)} have no other columns"
        if strided := [each for each in strided if each not in rows]:
            quotes = self._quotes(strided)
            words += f", but only if the elements of {quotes} are adjacent in memory"
            words += ". Those of a column in C order, or of a slice with a step, are not"
        self._add(header, words, "plain" if strided else "good")

    def _quotes(self, values: list[Value]) -> str:
        return listed(list(dict.fromkeys(self._source.quote(each.position) or "an array" for each in values)))

    def scalar(self, function: Function, info: LoopInfo, obstacle: Obstacle, culprits: Sequence[Value]) -> None:
        # A loop over an array's elements is counted, so an uncounted one is no part of an array expression.
        if info.header.origin or obstacle is not Obstacle.UNKNOWN_TRIP_COUNT:
            self._add(info.header, f"not vectorised: {describe(self._source, info, obstacle, culprits)}", "costly")

    def unrolled(self, function: Function, info: LoopInfo, trip_count: int) -> None:
        iterations = "1 iteration is" if trip_count == 1 else f"{trip_count} iterations are"
        self._add(info.header, f"unrolled: its {iterations} written out", "good")

    def jammed(self, function: Function, outer: LoopInfo, inner: LoopInfo, iterations: int, lanes: int) -> None:
        how = f"in vectors of {lanes}" if lanes > 1 else "in one pass"
        self._add(outer.header, f"{iterations} of its iterations go through the inner loop together, {how}", "good")
        self._jammed.add(self._source.site(outer.header.origin))

    def bordered(self, function: Function, info: LoopInfo, iterations: int) -> None:
        self._add(info.header, f"split from its borders, which take {iterations} of its iterations", "good")
        self._jammed.add(self._source.site(info.header.origin))

    def blocked(self, function: Function, outer: LoopInfo, rows: int, columns: int) -> None:
        how = f"with {rows} by {columns} results in registers"
        self._add(outer.header, f"the nest is blocked for the caches, {how}, unless it is small", "good")
        self._jammed.add(self._source.site(outer.header.origin))

    def reordered(self, function: Function, outer: LoopInfo, strips: bool) -> None:
        how = (
            "a long nest runs in strips that fit the cache"
            if strips
            else "the loops change places, to run along memory"
        )
        self._add(outer.header, f"{how}, unless its arrays overlap", "good")
        self._jammed.add(self._source.site(outer.header.origin))

    def _add(self, header: Block, outcome: str, tone: Tone) -> None:
        if header not in self._fallbacks and (site := self._source.site(header.origin or header.end.position)):
            (self._written if header.origin else self._implied).setdefault(site, {})[outcome] = tone

    def remarks(self, program: Program, has_vectors: bool) -> Iterator[Remark]:
        for loop in [loop for function in program.module.values() for loop in function.loops if not loop.header.cold]:
            if loop.header.origin and not loop.innermost and self._source.site(loop.header.origin) not in self._jammed:
                self._add(loop.header, "contains other loops, and its iterations run one by one", "plain")
            elif loop.innermost and not has_vectors:
                self._add(loop.header, "not vectorised: Hussar uses no vector instructions on this CPU", "costly")
        for site, outcomes in self._written.items():
            for number, (outcome, tone) in enumerate(outcomes.items()):
                text = f"another copy of it: {outcome}" if number else outcome
                yield Remark(place_of(site), "loop", text, tone)
        arrays = {self._source.site(position) for _, _, position in program.graphs}
        for site, outcomes in self._implied.items():
            if site in arrays:
                best = sorted([outcome for outcome, tone in outcomes.items() if tone == "good"], key=len)[:1]
                for number, outcome in enumerate(best + [each for each in outcomes if outcomes[each] != "good"]):
                    text = f"{'another' if number else 'a'} loop of {self._source.quote(site)} is {outcome}"
                    yield Remark(place_of(site), "loop", text, outcomes[outcome])
