"""The verdict on one rule: the weakest of those on its typings."""

from __future__ import annotations

import itertools
from enum import Enum
from typing import NamedTuple

from hussar.ir.domain import Number
from hussar.prover import solver
from hussar.prover.book import Book
from hussar.prover.paths import Unreadable
from hussar.prover.sampling import Sampler
from hussar.prover.survey import survey
from hussar.prover.symbolic import Case, Suspect, Symbolic
from hussar.prover.trial import GroupKinds, Wrong, is_fast
from hussar.rewrite.syntax import Rule

_NARROW = 8  # bits, up to which a tested rule is still checked for every number
_SEEDS = 8


class Status(Enum):
    PROVED = "proved"
    FASTMATH = "fastmath"
    TESTED = "tested"
    FALSE = "false"
    IMPOSSIBLE = "impossible"

    @property
    def passes(self) -> bool:
        return self not in (Status.FALSE, Status.IMPOSSIBLE)


class Verdict(NamedTuple):
    status: Status
    detail: str = ""


def judge(book: Book, rule: Rule) -> Verdict:
    kinds, fast = survey(book).kinds, is_fast(rule)
    cases = sorted(survey(book).cases(rule), key=lambda case: case.typing.widest_lane)
    patient, applied = True, False
    tested: list[tuple[Case, bool]] = []  # with whether any numbers made the rule apply
    for case in cases:
        try:
            try:
                applied |= Symbolic(case, fast).prove(kinds, patient)
            except (Unreadable, solver.GaveUp) as obstacle:
                if isinstance(obstacle, solver.GaveUp):
                    patient = False  # wider lanes would be no easier
                if isinstance(obstacle, Suspect):
                    _prove_for(case, obstacle.constants, kinds)
                tested.append((case, _test(case, kinds)))
        except Wrong as wrong:
            features = f" on a CPU with {', '.join(sorted(case.level.features)) or 'no features'}"
            return Verdict(Status.FALSE, f"as {case.typing}{features * ('has(' in rule.text)}\n{wrong}")
    missed = [case for case, ran in tested if not ran]
    if tested and (applied or len(missed) < len(tested)):
        note = f"; no numbers were found for {len(missed)}, such as {missed[0].typing}" if missed else ""
        return Verdict(Status.TESTED, f"in {len(tested)} of {len(cases)} typings, first {tested[0][0].typing}{note}")
    if applied:
        return Verdict(Status.FASTMATH if fast else Status.PROVED)
    if tested:
        return Verdict(Status.IMPOSSIBLE, "the solver cannot read it, and it applied to none of the numbers tried")
    if not cases:
        return Verdict(Status.IMPOSSIBLE, "no value that its group is given has this shape and these types")
    return Verdict(Status.IMPOSSIBLE, "its guard never holds, or an earlier rule takes every value that it matches")


def _prove_for(case: Case, constants: dict[str, Number], kinds: GroupKinds) -> bool:
    try:
        return Symbolic(case, fixed=constants).prove(kinds)
    except (Unreadable, solver.GaveUp):
        return Sampler(case, [constants]).run(kinds)


def _test(case: Case, kinds: GroupKinds) -> bool:
    """Test a rule on sampled numbers, and return whether it applied."""
    symbolic = Symbolic(case)
    lanes = {name: lane for name, (lane, _) in symbolic.constants.items()}
    if max(case.typing.widest_lane, sum(lane.bits for lane in lanes.values())) <= _NARROW:
        rows = itertools.product(*[range(lane.lowest, lane.highest + 1) for lane in lanes.values()])
        return sum(_prove_for(case, dict(zip(lanes, row, strict=True)), kinds) for row in rows) > 0
    try:
        seeds = symbolic.some_constants(symbolic.applies(), _SEEDS) if lanes else []
    except (Unreadable, solver.GaveUp):
        seeds = []
    return Sampler(case, seeds).run(kinds)
