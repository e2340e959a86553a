"""Polynomial arithmetic with integer coefficients, shared by the analyses of indices and of addresses."""

from __future__ import annotations

from typing import Generic, Self, TypeVar

V = TypeVar("V")


class BasePolynomial(dict[tuple[V, ...], int], Generic[V]):
    """A map from each monomial, a tuple of variables, to its coefficient, which is not zero.

    It is never changed once it is made. Terms keep the order in which they first appeared.
    """

    __slots__ = ()

    @staticmethod
    def normal_monomial(monomial: tuple[V, ...]) -> tuple[V, ...]:
        """Put a product's factors in order, if the variables have one."""
        return monomial

    @staticmethod
    def normal_coefficient(number: int) -> int:
        """Reduce a coefficient, if the arithmetic is modular."""
        return number

    @classmethod
    def of(cls, x: Self | int) -> Self:
        """Make a polynomial of a number, and return a polynomial as it is."""
        if isinstance(x, int):
            return cls({(): x} if x else {})
        return x

    @property
    def constant(self) -> int | None:
        """The polynomial's value, or None if it has a variable."""
        return self.get((), 0) if self.keys() <= {()} else None

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __add__(self, other: Self | int) -> Self:
        return self._plus(other, 1)

    def __sub__(self, other: Self | int) -> Self:
        return self._plus(other, -1)

    def __neg__(self) -> Self:
        return self * -1

    def __mul__(self, other: Self | int) -> Self:
        product: Self = type(self)()
        for right, factor in self.of(other).items():
            for left, coefficient in self.items():
                product._accumulate(self.normal_monomial(left + right), coefficient * factor)
        return product

    def _plus(self, other: Self | int, factor: int) -> Self:
        if not other:
            return self
        total = type(self)(self)
        if isinstance(other, int):
            total._accumulate((), other * factor)
        elif factor == 1 and total.keys().isdisjoint(other):
            total.update(other)
        else:
            for monomial, coefficient in other.items():
                total._accumulate(monomial, coefficient * factor)
        return total

    def _accumulate(self, monomial: tuple[V, ...], amount: int) -> None:
        if coefficient := self.normal_coefficient(self.get(monomial, 0) + amount):
            self[monomial] = coefficient
        else:
            self.pop(monomial, None)
