"""One typing of a rule, for all numbers at once."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from hussar.ir.domain import NUMBERS, Bits, Number
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.prover import paths, solver, terms
from hussar.prover.book import Book
from hussar.prover.counterexample import describe
from hussar.prover.domains import Reals, Symbols
from hussar.prover.matching import Level, Recorder
from hussar.prover.paths import Path, Unreadable
from hussar.prover.terms import BOOLEAN, FALSE, TRUE, Term
from hussar.prover.trial import Claim, GroupKinds, Irrelevant, Trial, Wrong
from hussar.prover.typings import Typing, instantiate
from hussar.prover.unbounded import unknown
from hussar.rewrite.syntax import Rule

_MOST_SPLITS = 130


class Case(NamedTuple):
    book: Book
    rule: Rule
    level: Level
    typing: Typing


class Suspect(Unreadable):
    """Python raised on symbolic constants, on a path that these take."""

    def __init__(self, constants: dict[str, Number]) -> None:
        self.constants = constants


def _facts(path: Path[Any]) -> Term:
    return terms.every(condition if holds else ~condition for condition, holds in path.facts)


class Symbolic:
    """Proves a case with the solver. `fixed` has numbers for the `$constants`, which are otherwise unknown too."""

    def __init__(self, case: Case, over_reals: bool = False, fixed: Mapping[str, Number] | None = None) -> None:
        self.case, self.over_reals, self.fixed = case, over_reals, fixed
        self.domain = Reals() if over_reals else Symbols()
        self.constants: dict[str, tuple[Type, Term]] = {}
        self.root = instantiate(case.typing, self._constant)
        self._answers: dict[tuple[str, Value], Term] = {}
        self._serial = itertools.count()

    def _constant(self, name: str, type: Type) -> Any:
        term = self.input(name, type.lane) if self.fixed is None else self.domain.constant(type.lane, self.fixed[name])
        self.constants[name] = (type.lane, term)
        return unknown(self.domain, term, type) if self.fixed is None else self.fixed[name]

    def input(self, name: str, lane: Type) -> Term:
        return terms.variable(name, BOOLEAN if lane.kind == "bool" else lane.bits)

    def arbitrary(self, bits: int) -> Term:
        return terms.variable(f"#{next(self._serial):04}", bits)

    def answer(self, question: str, value: Value) -> Term:
        return self._answers.setdefault((question, value), terms.variable(f"?{len(self._answers)}", BOOLEAN))

    def pick(self, count: int) -> int:
        return paths.choose(count)

    def _recorder(self) -> Recorder:
        return Recorder(self.case.level, self.answer)

    def _outcomes(self, test: Callable[[Value, Recorder], Any]) -> tuple[Term, list[Path[Any]]]:
        """Return the condition under which the test passes, and the paths on which it raises."""
        found = list(paths.explore(lambda: test(self.root, self._recorder())))
        passes = ~terms.every(~_facts(path) for path in found if path.outcome is True)
        return passes, [path for path in found if isinstance(path.outcome, Exception)]

    def unshadowed(self) -> Term:
        """Return the condition that no earlier rule applies. A rule that cannot be read is taken never to apply."""
        condition = TRUE
        for rival in self.case.book.rivals(self.case.rule):
            try:
                condition &= ~self._outcomes(self.case.book.matcher(rival).applies)[0]
            except Unreadable:
                continue
        return condition

    def may_apply(self) -> bool:
        """Tell whether the rule may apply. The answer is no only where that is plain without a solver."""
        try:
            passes, raising = self._outcomes(self.case.book.matcher(self.case.rule).applies_as_written)
        except Unreadable:
            return True
        return (passes is not FALSE or bool(raising)) and self.unshadowed() is not FALSE

    def applies(self) -> Term:
        passes, raising = self._outcomes(self.case.book.matcher(self.case.rule).applies_as_written)
        reached = self.unshadowed() if passes is not FALSE or raising else FALSE
        for path in raising:
            self._rule_out(path, reached)
        return passes & reached

    def trials(self, kinds: GroupKinds) -> Iterator[Path[Trial]]:
        def run() -> Trial:
            self._serial = itertools.count()
            recorder = self._recorder()
            trial = Trial(self.case.book, self.case.rule, self, kinds, self.over_reals)
            trial.run(self.root, self.case.book.matcher(self.case.rule).result(self.root, recorder), recorder)
            return trial

        return paths.explore(run)

    def prove(self, kinds: GroupKinds, patient: bool = True) -> bool:
        """Prove the rule, and return whether it can apply. It may raise `Wrong`, `Unreadable` or `solver.GaveUp`."""
        applies, reached = self.applies(), False
        if not solver.satisfiable(applies):
            return False
        for path in self.trials(kinds):
            if isinstance(trial := path.outcome, Exception):
                self._rule_out(path, applies)
                continue
            premise = applies & _facts(path) & terms.every(trial.assumptions)
            if premise is not applies and not solver.satisfiable(premise):
                continue
            reached = True
            trial.check_kind()
            for claim in trial.claims:
                self._settle(trial, claim, premise, patient)
        return reached

    def _settle(self, trial: Trial, claim: Claim, premise: Term, patient: bool) -> None:
        fails = premise & self.domain.invert(claim.holds)
        failing: dict[Term, Term] | None
        try:
            failing = {} if solver.satisfiable(fails, solver.BRIEF if patient else solver.GLANCE) else None
        except solver.GaveUp:
            if not patient:
                raise
            splits = self._splits(fails, premise)
            failing = next((given for given in splits if solver.satisfiable(fails, solver.PATIENT, given)), None)
        if failing is not None:
            raise Wrong(self._counterexample(fails, failing, trial.inputs, claim))

    def _splits(self, fails: Term, premise: Term) -> list[dict[Term, Term]]:
        """Split a proof by a few constants or conditions, for each of which a hard multiplication may be plain."""
        present = terms.nodes(fails)
        constants = {term for type, term in self.constants.values() if type.kind == "int"}
        chosen: list[Term] = []
        found: list[list[int]] = [[]]
        for term in present:
            if term.op == "variable" and (term in constants or (term.bits == BOOLEAN and term.number[0] != "?")):
                more = solver.examples(premise, [*chosen, term], _MOST_SPLITS + 1)
                if len(more) <= _MOST_SPLITS:
                    chosen, found = [*chosen, term], sorted(more)
        return [{term: terms.constant(n, term.bits) for term, n in zip(chosen, row, strict=True)} for row in found]

    def _rule_out(self, path: Path[Any], premise: Term) -> None:
        """Show that no numbers take a path that raises."""
        error, condition = path.outcome, premise & _facts(path)
        if isinstance(error, Irrelevant) or not solver.satisfiable(condition):
            return
        if isinstance(error, Unreadable):
            raise error
        if isinstance(error, Wrong) or self.fixed is not None or not self.constants:
            fault = str(error) if isinstance(error, Wrong) else f"evaluating it raises {error!r}"
            raise Wrong(self._counterexample(condition, {}, {}, Claim(fault, FALSE)))
        # It may be only that symbolic constants were refused, so plain ones get their turn.
        raise Suspect(self.some_constants(condition, 1)[0])

    def some_constants(self, condition: Term, most: int) -> list[dict[str, Number]]:
        rows = self._numbers(condition, list(self.constants.values()), most, {})
        return [dict(zip(self.constants, row, strict=True)) for row in rows]

    def _numbers(
        self, condition: Term, wanted: list[tuple[Type, Term]], most: int, given: dict[Term, Term]
    ) -> list[list[Number]]:
        def plain(lane: Type, number: Any) -> Any:
            if lane.kind != "float":
                return lane.wrap(number)
            return number if self.over_reals else NUMBERS.from_bits(Bits(number, lane.bits)).value

        asked = [self.domain.number(x) if self.over_reals and lane.kind == "float" else x for lane, x in wanted]
        rows = solver.examples(condition, asked, most, given)
        return [[plain(lane, number) for (lane, _), number in zip(wanted, row, strict=True)] for row in rows]

    def _counterexample(
        self, fails: Term, given: dict[Term, Term], variables: Mapping[str, tuple[Type, list[Term]]], claim: Claim
    ) -> str:
        inputs = {**variables, **{name: (lane, [term]) for name, (lane, term) in self.constants.items()}}
        wanted = [(type.lane, term) for type, lanes in inputs.values() for term in lanes]
        numbers = iter(self._numbers(fails, [*wanted, *claim.shown], 1, given)[0])
        numbered = {name: (type, [next(numbers) for _ in lanes]) for name, (type, lanes) in inputs.items()}
        return describe(numbered, claim.fault, [(lane, next(numbers)) for lane, _ in claim.shown])
