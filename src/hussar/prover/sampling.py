"""One typing of a rule, on boundary and random numbers: for what the solver cannot settle."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from typing import Any

from hussar.ir.domain import Bits, Float, Number, Numbers, normalise, plain
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.prover.counterexample import describe
from hussar.prover.matching import Recorder
from hussar.prover.symbolic import Case
from hussar.prover.trial import GroupKinds, Irrelevant, Trial, Wrong
from hussar.prover.typings import instantiate

LANES_TRIED = 2000  # for each typing
_DRAWS_PER_TRIAL = 10  # most constants may fail the guard
_FLOATS = (0.0, 0.5, 1.0, 1.5, 2.5, math.inf, math.nan, 5e-324, 1.4e-45, 3.4028234663852886e38, 1.7976931348623157e308)


class _Numbers(Numbers):
    def same_float(self, x: Float, y: Float) -> bool:
        return repr(x.value) == repr(y.value)


class Sampler:
    """Tests a case on numbers, the same on every run. `seeds` are constants that are known to pass the guard."""

    def __init__(self, case: Case, seeds: Sequence[Mapping[str, Number]]) -> None:
        self.case, self.seeds = case, seeds
        self.domain = _Numbers()
        self.rng = random.Random(f"{case.rule.text} {case.typing}")
        self.constants: dict[str, tuple[Type, list[Number]]] = {}
        self._answers: dict[tuple[str, Value], bool] = {}

    def input(self, name: str, lane: Type) -> Any:
        number = self._draw(lane)
        known = [int(numbers[0]) for type, numbers in self.constants.values() if type.kind == "int" and numbers[0]]
        if lane.kind == "int" and known and self.rng.random() < 0.7:
            # Division goes wrong first beside the multiples of its divisor, and near the largest dividend.
            bound, divisor = self.rng.choice(known), self.rng.choice(known)
            number = self.rng.choice((int(number), int(number) % (1 << lane.bits), int(number) % bound, bound - 1))
            number += self.rng.randint(-1, 1) - number % divisor
        return self.domain.constant(lane, number)

    def arbitrary(self, bits: int) -> Bits:
        return Bits(self.rng.getrandbits(bits), bits)

    def answer(self, question: str, value: Value) -> bool:
        return self._answers.setdefault((question, value), self.rng.random() < 0.7)

    def pick(self, count: int) -> int:
        return self.rng.randrange(count)

    def _draw(self, lane: Type) -> Number:
        rng = self.rng
        if lane.kind == "float":
            power = 2.0 ** rng.choice((rng.randint(-4, 65), rng.randint(-150, 128), rng.randint(-1074, 1022)))
            beside = power * (1 + rng.choice((-2, -1, 1, 2)) * 2.0 ** -rng.choice((24, 53)))
            number = rng.choice((rng.choice(_FLOATS), power, beside, power * rng.random()))
            return normalise(lane, rng.choice((number, -number)))
        near = rng.randint(-2, 2)
        edge, power = rng.choice((0, lane.lowest)) + near, (1 << rng.randrange(lane.bits)) + near
        whole = rng.choice((edge, power, rng.randrange(70), rng.getrandbits(rng.randint(1, lane.bits))))
        return lane.wrap(rng.choice((whole, whole, -whole, rng.getrandbits(lane.bits))))

    def run(self, kinds: GroupKinds) -> bool:
        """Try the samples, and return whether the rule ever applied. Raise `Wrong` if one refutes it."""
        wanted, done = LANES_TRIED // max(each.type.lanes for each in self.case.typing.walk()), 0
        for attempt in range(wanted * _DRAWS_PER_TRIAL):
            seeded = self.seeds and attempt % _DRAWS_PER_TRIAL == 0
            done += self._try(kinds, self.rng.choice(self.seeds) if seeded else {})
            if done == wanted:
                break
        return done > 0

    def _try(self, kinds: GroupKinds, seed: Mapping[str, Number]) -> bool:
        def constant(name: str, type: Type) -> Number:
            self.constants[name] = (type.lane, [seed[name] if seed else self._draw(type.lane)])
            return self.constants[name][1][0]

        book, rule, level, typing = self.case
        self._answers.clear()
        root, recorder = instantiate(typing, constant), Recorder(level, self.answer)
        trial, matcher = Trial(book, rule, self, kinds), book.matcher(rule)
        try:
            if any(book.matcher(rival).applies(root, recorder) for rival in book.rivals(rule)):
                return False
            if not matcher.applies_as_written(root, recorder):
                return False
            trial.run(root, matcher.result(root, recorder), recorder)
            trial.check_kind()
        except Irrelevant:
            return False
        except Exception as error:
            fault = str(error) if isinstance(error, Wrong) else f"evaluating it raises {error!r}"
            raise Wrong(self._describe(trial, fault)) from None
        for claim in trial.claims:
            if not claim.holds:
                raise Wrong(self._describe(trial, claim.fault, *claim.shown))
        return True

    def _describe(self, trial: Trial, fault: str, *shown: tuple[Type, Any]) -> str:
        variables = {name: (type, list(map(plain, lanes))) for name, (type, lanes) in trial.inputs.items()}
        return describe({**variables, **self.constants}, fault, [(lane, plain(term)) for lane, term in shown])
