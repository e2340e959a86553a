"""Symbolic differentiation and simplification, by pattern matching on immutable trees."""

import math
from dataclasses import dataclass


class Expression:
    __slots__ = ()

    def __add__(self, other):
        return Sum(self, wrap(other))

    def __radd__(self, other):
        return Sum(wrap(other), self)

    def __mul__(self, other):
        return Product(self, wrap(other))

    def __rmul__(self, other):
        return Product(wrap(other), self)

    def __neg__(self):
        return -1 * self

    def __pow__(self, exponent):
        return Power(self, exponent)


@dataclass(frozen=True, slots=True)
class Number(Expression):
    value: int | float


@dataclass(frozen=True, slots=True)
class Symbol(Expression):
    name: str


@dataclass(frozen=True, slots=True)
class Sum(Expression):
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Product(Expression):
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Power(Expression):
    base: Expression
    exponent: int


@dataclass(frozen=True, slots=True)
class Apply(Expression):
    function: str
    argument: Expression


def wrap(value):
    return value if isinstance(value, Expression) else Number(value)


def derivative(expression, name):
    match expression:
        case Symbol(other) if other == name:
            return Number(1)
        case Number() | Symbol():
            return Number(0)
        case Sum(a, b):
            return derivative(a, name) + derivative(b, name)
        case Product(a, b):
            return derivative(a, name) * b + a * derivative(b, name)
        case Power(base, n):
            return n * base ** (n - 1) * derivative(base, name)
        case Apply("sin", x):
            return Apply("cos", x) * derivative(x, name)
        case Apply("cos", x):
            return -Apply("sin", x) * derivative(x, name)
        case Apply(function="exp", argument=x):
            return expression * derivative(x, name)
    raise TypeError(f"cannot differentiate {expression!r}")


def add(a, b):
    match a, b:
        case Number(x), Number(y):
            return Number(x + y)
        case (Number(0), other) | (other, Number(0)):
            return other
        case _ if a == b:
            return multiply(Number(2), a)
    return Sum(a, b)


def multiply(a, b):
    match a, b:
        case Number(x), Number(y):
            return Number(x * y)
        case Number(0), _:
            return a
        case Number(1), _:
            return b
        case _, Number():
            return multiply(b, a)
        case Number(x), Product(Number(y), rest):
            return Product(Number(x * y), rest)
    return Product(a, b)


def simplify(expression):
    match expression:
        case Sum(a, b):
            return add(simplify(a), simplify(b))
        case Product(a, b):
            return multiply(simplify(a), simplify(b))
        case Power(_, 0):
            return Number(1)
        case Power(base, 1):
            return simplify(base)
        case Power(base, n):
            return Power(simplify(base), n)
        case Apply(function, x):
            return Apply(function, simplify(x))
    return expression


def evaluate(expression, values):
    match expression:
        case Number(value):
            return value
        case Symbol(name):
            return values[name]
        case Sum(a, b):
            return evaluate(a, values) + evaluate(b, values)
        case Product(a, b):
            return evaluate(a, values) * evaluate(b, values)
        case Power(base, n):
            return evaluate(base, values) ** n
        case Apply(function, x):
            return getattr(math, function)(evaluate(x, values))


X, Y = Symbol("x"), Symbol("y")
FORMULAS = [
    Apply("sin", X * Y) * Apply("exp", -(X**2)),
    (1 + X**2 + 0.5 * Y) ** -1,
    Apply("cos", Apply("sin", X) + Y),
    (X + 1) * (X + Y) * (2 * X + 3) ** 3,
]


def taylor_series(order, points):
    series = []
    for formula in FORMULAS:
        coefficients = []
        for n in range(order):
            coefficients.append([evaluate(formula, point) / math.factorial(n) for point in points])
            formula = simplify(derivative(formula, "x"))
        series.append(coefficients)
    return series


ENTRY = taylor_series


def arguments():
    return 7, [{"x": x, "y": y} for x in (0.3, 1, -2.0, 0.75, -1) for y in (2, -0.5, 1.5)]
