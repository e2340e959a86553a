"""Decides whether a system of polynomial inequalities may have a solution in integers, and for which parameters.

The method is Fourier-Motzkin elimination. Each product of variables counts as one variable of its own, and each row is
divided by the gcd of its coefficients and rounded down, which finds contradictions of parity. What that loses of
`stride * i` is given back in two ways: rows over `i` are multiplied by the stride, and two variables that share a
stride are compared case by case. A stride is taken not to be negative.

The answer errs one way only: a system that is said to have no solution has none.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from math import gcd, prod

from hussar.ir.polynomial import BasePolynomial

Monomial = tuple[int, ...]  # the numbers of its variables, sorted
_MAX_ROWS = 150  # further ones are dropped, which only weakens a system
_MAX_ELIMINATIONS = 100  # for one system


class Polynomial(BasePolynomial[int]):
    """A polynomial over the integers, whose variables are numbered."""

    __slots__ = ()

    @staticmethod
    def normal_monomial(monomial: Monomial) -> Monomial:
        return tuple(sorted(monomial))

    @property
    def variables(self) -> set[int]:
        return {number for monomial in self for number in monomial}

    def renamed(self, rename: Callable[[int], int]) -> Polynomial:
        result = Polynomial()
        for monomial, coefficient in self.items():
            result._accumulate(self.normal_monomial(tuple(map(rename, monomial))), coefficient)
        return result

    def at(self, values: Mapping[int, int]) -> int:
        return sum(factor * prod(values[number] for number in monomial) for monomial, factor in self.items())


Rows = Sequence[Polynomial]  # each is at least zero
Cases = Sequence[Rows]  # one of them holds


def polynomial(x: Polynomial | int) -> Polynomial:
    return Polynomial.of(x)


def variable(number: int) -> Polynomial:
    return Polynomial({(number,): 1})


def equal(x: Polynomial, y: Polynomial) -> list[Polynomial]:
    return [x - y, y - x]


def solve(rows: Rows, choices: Sequence[Cases], invariants: Collection[int], parameters: Collection[int]) -> Cases:
    """Find conditions on the parameters, one of which holds if the rows and a case of each choice can all be met.

    Strides are made of `invariants`, and the parameters are among those.
    """
    every_row = [*rows, *[row for cases in choices for case in cases for row in case]]
    strides = _strides(every_row, invariants)
    choices = [*choices, *_comparisons(strides)]
    budget = _MAX_ELIMINATIONS

    def search(rows: Rows, depth: int) -> list[Rows]:
        nonlocal budget
        budget -= 1
        left = _eliminate([*rows, *_products(rows, strides, invariants), *_squares(rows, invariants)], parameters)
        if left is None:
            return []
        if depth == len(choices) or budget <= 0:
            return [left]
        return [found for case in choices[depth] for found in search([*rows, *case], depth + 1)]

    return list({frozenset(found): found for found in search(rows, 0)}.values())


def _split(monomial: Monomial, invariants: Collection[int]) -> tuple[Monomial, Monomial]:
    """Separate the invariant factors from the others."""
    return tuple([n for n in monomial if n in invariants]), tuple([n for n in monomial if n not in invariants])


def _strides(rows: Rows, invariants: Collection[int]) -> dict[Monomial, set[Monomial]]:
    """Map each product of invariants to what the rows multiply it by."""
    strides: dict[Monomial, set[Monomial]] = {}
    for monomial in {monomial for row in rows for monomial in row}:
        stride, varying = _split(monomial, invariants)
        if stride and varying:
            strides.setdefault(stride, set()).add(varying)
    return dict(sorted(strides.items()))


def _comparisons(strides: Mapping[Monomial, set[Monomial]]) -> list[Cases]:
    pairs = sorted({pair for multiplied in strides.values() for pair in combinations(sorted(multiplied), 2)})
    sides = [(Polynomial({x: 1}), Polynomial({y: 1})) for x, y in pairs]
    return [[[y - x - 1], [x - y - 1], equal(x, y)] for x, y in sides]


def _products(rows: Rows, strides: Mapping[Monomial, set[Monomial]], invariants: Collection[int]) -> list[Polynomial]:
    products = []
    for row in rows:
        varying = {_split(monomial, invariants)[1] for monomial in row} - {()}
        products += [row * Polynomial({stride: 1}) for stride, known in strides.items() if varying and varying <= known]
    return products


def _squares(rows: Rows, invariants: Collection[int]) -> list[Polynomial]:
    """Multiply in pairs the linear bounds of the variables that are squared, as in the index of a triangle."""
    monomials = {monomial for row in rows for monomial in row}
    squared = {x[0] for x in monomials if len(x) == 2 and x[0] == x[1] and x[0] not in invariants}
    linear = [row for row in rows if all(len(monomial) < 2 for monomial in row)] if squared else []
    bounds = _eliminate_where(linear, lambda x: any(n not in squared and n not in invariants for n in x)) or []
    products = [x * y for x, y in combinations([row for row in bounds if row.variables & squared], 2)]
    return products + [variable(n) * (variable(n) - 1) for n in sorted(squared)]  # as no integer is between 0 and 1


def _eliminate(rows: Rows, parameters: Collection[int]) -> Rows | None:
    """Project the system onto the parameters. None says that it has no solution whatever they are."""
    projected = _eliminate_where(rows, lambda monomial: not all(number in parameters for number in monomial))
    return None if projected is None or _eliminate_where(projected, bool) is None else projected


def _eliminate_where(rows: Rows, is_wanted: Callable[[Monomial], bool]) -> Rows | None:
    while (tightened := _tightened(rows)) is not None:
        rows = tightened
        wanted = sorted(filter(is_wanted, {monomial for row in rows for monomial in row}))
        if not wanted:
            return rows
        rows = _substituted(rows, wanted) or _combined(rows, wanted)
    return None


def _tightened(rows: Rows) -> list[Polynomial] | None:
    """Put the rows in lowest terms, and keep the strongest of those that differ only in their constant."""
    least: dict[Polynomial, int] = {}
    for row in rows:
        divisor, constant = gcd(*[factor for monomial, factor in row.items() if monomial]), row.get((), 0)
        if divisor:
            form = Polynomial({monomial: factor // divisor for monomial, factor in row.items() if monomial})
            least[form] = min(least.get(form, constant // divisor), constant // divisor)
        elif constant < 0:
            return None
    return [form + constant for form, constant in least.items()][:_MAX_ROWS]


def _substituted(rows: Rows, wanted: Sequence[Monomial]) -> list[Polynomial] | None:
    """Remove a variable by an equation that gives it exactly, if there is one."""
    present = set(rows)
    for row in rows:
        for monomial in wanted:
            if row.get(monomial) == 1 and -row in present:
                return [other - row * other[monomial] if monomial in other else other for other in rows]
    return None


def _combined(rows: Rows, wanted: Sequence[Monomial]) -> list[Polynomial]:
    """Remove the variable that makes the fewest new rows, by setting each lower bound against each upper one."""

    def bounds(monomial: Monomial) -> tuple[Monomial, Rows, Rows]:
        lower = [row for row in rows if row.get(monomial, 0) > 0]
        return monomial, lower, [row for row in rows if row.get(monomial, 0) < 0]

    monomial, lower, upper = min(map(bounds, wanted), key=lambda found: len(found[1]) * len(found[2]))
    others = [row for row in rows if monomial not in row]
    return others + [low * -high[monomial] + high * low[monomial] for low in lower for high in upper]
