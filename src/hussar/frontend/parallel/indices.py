"""The integers of a parallel loop's body, as polynomials over unknowns that carry what is known of them.

A loop's counter is its start plus its step times an unknown count. A quotient is an unknown between its two bounds,
and a divisor is taken to be positive. A minimum, or a value that depends on a branch, is an unknown with cases. So is
an index that may count from the end. To keep those few, a number from before the loop is taken not to be negative
where that settles an index's sign, and is tested when the loop starts.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import Any

from hussar.frontend import typed
from hussar.frontend.parallel.definitions import Condition, Definition, Frame, Tracer, Use
from hussar.frontend.registry import LIVE
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.ir.inequalities import Cases, Polynomial, Rows, equal, polynomial, variable
from hussar.types.core import INT, Constant, Number, Type
from hussar.types.unions import class_of

_ARITHMETIC: dict[object, Callable[..., Polynomial]] = {
    operator.add: operator.add,
    operator.sub: operator.sub,
    operator.mul: operator.mul,
    operator.neg: operator.neg,
    **dict.fromkeys([int, operator.index, operator.pos], lambda x: x),
}
# What is at least zero if a comparison is true, and if it is false.
_COMPARISONS: dict[object, Callable[[Polynomial, Polynomial], tuple[Rows, Rows]]] = {
    operator.lt: lambda x, y: ([y - x - 1], [x - y]),
    operator.le: lambda x, y: ([y - x], [x - y - 1]),
    operator.gt: lambda x, y: ([x - y - 1], [y - x]),
    operator.ge: lambda x, y: ([x - y], [y - x - 1]),
    operator.eq: lambda x, y: (equal(x, y), []),
    operator.ne: lambda x, y: ([], equal(x, y)),
}
_MAX_TERMS = 24


class Variance(IntEnum):
    """How a value differs between the iterations of the parallel loop."""

    INVARIANT = 0
    INNER = 1  # it changes within an iteration, alike in all of them
    COUNTED = 2  # it follows from the loop's counter by arithmetic that is understood, or by floats
    DATA = 3


@dataclass
class Unknown:
    variance: Variance
    rows: Rows = ()
    cases: Cases = ()
    is_natural: bool = True  # whether it is known, or taken, not to be negative
    source: Operand | None = None  # holds its value before the loop
    quotient_of: tuple[Polynomial, Polynomial] | None = None
    element_of: tuple[Hashable, Polynomial] | None = None  # the vector that it was loaded from, and the index


def is_integer(type: Type) -> bool:
    return bool(type.members) and all(class_of(member).kind in ("int", "uint") for member in type.members)


class Indices:
    """Describes integers as polynomials. An unknown's number in one is its place in `unknowns`."""

    def __init__(self, site: Site, tracer: Tracer) -> None:
        self.site = site
        self.tracer = tracer
        self.unknowns: list[Unknown] = []
        self.iteration = self.fresh(Variance.COUNTED, counts=True)  # how many iterations come before this one
        self.assumed: set[int] = set()  # the unknowns that an index was taken not to be negative in
        self._remainders: set[Polynomial] = set()
        self._numbers: dict[Use, Polynomial] = {}
        self._named: dict[Hashable, Polynomial] = {}

    def fresh(self, variance: Variance, counts: bool = False, **known: Any) -> Polynomial:
        """Make an unknown. One that `counts` is not negative."""
        made = variable(len(self.unknowns))
        self.unknowns.append(Unknown(variance, [made] if counts else [], **known))
        return made

    def named(self, name: Hashable, make: Callable[[], Polynomial]) -> Polynomial:
        """Give equal values one unknown."""
        if name not in self._named:
            self._named[name] = make()
        return self._named[name]

    def unknown(self, x: Polynomial) -> Unknown | None:
        """Find the unknown that is the whole of a polynomial."""
        numbers = x.variables
        return self.unknowns[min(numbers)] if numbers and x == variable(min(numbers)) else None

    def variance(self, values: Iterable[Polynomial]) -> Variance:
        return max([self.unknowns[n].variance for x in values for n in x.variables], default=Variance.INVARIANT)

    def is_natural(self, x: Polynomial) -> bool:
        """Whether a value is plainly not negative."""
        rest = min([x, *[x - each for each in self._remainders]], key=lambda y: sum(n < 0 for n in y.values()))
        if min(rest.values(), default=0) < 0 or not all(self.unknowns[n].is_natural for n in rest.variables):
            return False
        self.assumed |= rest.variables
        return True

    def wrapped(self, index: Polynomial, length: Polynomial) -> Polynomial:
        """Give the position that an index stands for, which counts from the end if it is negative."""
        if index.get((), 0) < 0 and self.is_natural(-index):
            return index + length

        def make() -> Polynomial:
            made = self.fresh(self.variance([index]), counts=True)
            self.unknowns[-1].cases = [[index, *equal(made, index)], [-index - 1, *equal(made, index + length)]]
            return made

        return self.named((index, length, "wrapped"), make)

    def computed_from(self, values: Sequence[Polynomial]) -> Variance:
        """Return the variance of a function of these values that is not understood."""
        variance = self.variance(values)
        return Variance.DATA if variance == Variance.COUNTED else variance

    def number(self, use: Use) -> Polynomial:
        """Describe a value as a polynomial. A non-integer is an unknown of which only the variance is known."""
        use = self.tracer.trace(use)
        if use not in self._numbers:
            found = self._derive(use)
            self._numbers[use] = found if len(found) <= _MAX_TERMS else self.fresh(self.computed_from([found]))
        return self._numbers[use]

    def known_after(self, frame: Frame, branches: Sequence[Condition]) -> list[Polynomial]:
        """List what is at least zero after these branches."""
        return [row for condition, truth in branches for row in self._implied(Use(frame, condition), truth)]

    def from_memory(self, definition: Definition) -> Polynomial | None:
        """Describe an element or a length of an array or list from outside, if that is what the definition gives."""
        raise NotImplementedError

    def _implied(self, condition: Use, truth: bool) -> Rows:
        for key, operands, _ in self.tracer.definitions(self.tracer.trace(condition)):
            if operands and all(is_integer(x.type) for x in operands):
                if key in _COMPARISONS:
                    return _COMPARISONS[key](*map(self.number, operands))[not truth]
                if key in (operator.truth, operator.not_) and truth == (key is operator.not_):
                    return equal(self.number(operands[0]), polynomial(0))
        return []

    def _derive(self, use: Use) -> Polynomial:
        frame, operand, _ = use
        if isinstance(use.type, Constant):
            return polynomial(int(use.type.value.real)) if is_integer(use.type) else self.fresh(Variance.INVARIANT)
        if frame is None:
            return self.fresh(Variance.INVARIANT, source=operand if is_integer(operand.type) else None)
        if frame.opaque:
            return self.fresh(Variance.DATA)
        if operand in frame.flow.labels:
            return self._merged(frame, use)
        for definition in self.tracer.definitions(use):
            if (found := self._applied(definition, use.type)) is not None:
                return found
        step = frame.flow.steps.get(operand)
        if not step or not isinstance(use.type, Number) or not step.operands:
            return self.fresh(Variance.DATA)
        operands = typed.flattened(step.operands)
        values = [self.number(Use(frame, x)) for x in operands]
        has_floats = not all(is_integer(type) for type in (use.type, *[x.type for x in operands]))
        return self.fresh(self.variance(values) if has_floats else self.computed_from(values))

    def _applied(self, definition: Definition, type: Type) -> Polynomial | None:
        key, operands, path = definition
        if isinstance(key, tuple) and key[0] == LIVE:
            return self.named((key, path), lambda: self.fresh(Variance.INVARIANT))
        if not operands or not all(is_integer(x.type) for x in operands):
            return self.from_memory(definition) if operands else None
        if not isinstance(type, Number) or not is_integer(type) or type.bits < 32:  # which may well wrap
            return None
        x, *others = numbers = list(map(self.number, operands))
        if key in _ARITHMETIC or key is type.scalar_class:
            return _ARITHMETIC.get(key, _ARITHMETIC[int])(*numbers)
        if key in (min, max):
            return self._extreme(numbers, 1 if key is min else -1)
        return self._divided(key, x, others[0], path) if len(others) == 1 else None

    def _divided(self, key: object, x: Polynomial, y: Polynomial, path: tuple[int, ...]) -> Polynomial | None:
        known = y.constant
        if known is not None and 0 <= known < 63 and key in (operator.lshift, operator.rshift):
            return x * (1 << known) if key is operator.lshift else self._quotient(x, polynomial(1 << known))
        if known is not None and key is operator.and_ and known & (known + 1) == 0:
            key, y, known = operator.mod, y + 1, known + 1
        if key not in (operator.floordiv, operator.mod, divmod) or (known is not None and known <= 0):
            return None
        quotient = self._quotient(x, y)
        if key is not operator.mod and path != (1,):
            return quotient
        self._remainders.add(x - quotient * y)
        return x - quotient * y

    def _quotient(self, x: Polynomial, divisor: Polynomial) -> Polynomial:
        if (inner := self.unknown(x)) and inner.quotient_of:
            x, divisor = inner.quotient_of[0], inner.quotient_of[1] * divisor

        def make() -> Polynomial:
            made = self.fresh(self.variance([x, divisor]), quotient_of=(x, divisor), is_natural=self.is_natural(x))
            self.unknowns[-1].rows = [x - made * divisor, made * divisor + divisor - 1 - x]
            return made

        return self.named((x, divisor), make)

    def _extreme(self, values: Sequence[Polynomial], sign: int) -> Polynomial:
        made = self.fresh(self.variance(values), is_natural=(all if sign > 0 else any)(map(self.is_natural, values)))
        self.unknowns[-1].rows = [(value - made) * sign for value in values]
        self.unknowns[-1].cases = [[(made - value) * sign] for value in values]
        return made

    def _merged(self, frame: Frame, use: Use) -> Polynomial:
        """Describe a block's parameter."""
        label, incoming = frame.flow.labels[use.operand], self.tracer.incoming(use)
        entries = frame.flow.entries[label]
        if entries < len(incoming):
            step = self._step(frame, use, {self.tracer.trace(x) for x, _ in incoming[entries:]})
            if step is None or entries != 1:
                return self.fresh(Variance.DATA)
            is_parallel = len(frame.stack) == 1 and label is next(each for each in frame.flow.entries if each.loop)
            if is_parallel:
                count = self.iteration
            else:
                count = self.named((frame, label), partial(self.fresh, Variance.INNER, True))
            return self.number(incoming[0][0]) + step * count
        if not is_integer(use.type):
            return self.fresh(Variance.DATA)
        values = [self.number(x) for x, _ in incoming]
        common = set.intersection(*[set(branches) for _, branches in incoming])
        own = [[branch for branch in branches if branch not in common] for _, branches in incoming]
        conditions = [self.number(Use(frame, condition)) for branches in own for condition, _ in branches]
        implied = [self.known_after(frame, branches) for branches in own]
        chosen_by = Variance.COUNTED if self.variance(conditions) > Variance.INNER else self.variance(conditions)
        made = self.fresh(max(self.variance(values), chosen_by), is_natural=all(map(self.is_natural, values)))
        self.unknowns[-1].cases = [[*rows, *equal(made, value)] for rows, value in zip(implied, values, strict=True)]
        return made

    def _step(self, frame: Frame, counter: Use, successors: set[Use]) -> Polynomial | None:
        """Find what every iteration of its loop adds to a counter, if that is one amount."""
        if successors == {counter}:
            return polynomial(0)
        if len(successors) > 1 or counter.type != INT:
            return None
        for key, operands, _ in self.tracer.definitions(*successors):
            if key in (operator.add, operator.sub) and self.tracer.trace(operands[0]) == counter:
                amount, places = self.tracer.trace(operands[1]), frame.flow.places
                from_caller = amount.frame is None or len(amount.frame.stack) < len(frame.stack)
                earlier = amount.frame is frame and places.get(amount.operand, -1) < places[counter.operand]
                if is_integer(amount.type) and (from_caller or earlier):
                    return self.number(amount) * (1 if key is operator.add else -1)
        return None
