"""Arithmetic on large ints: rationals, the digits of pi, partitions, primes and points on an elliptic curve."""

import math
import random
from functools import cache, total_ordering
from itertools import count, islice
from typing import NamedTuple


@total_ordering
class Rational:
    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator, denominator=1):
        common = math.gcd(numerator, denominator)
        self.numerator = numerator // common
        self.denominator = denominator // common

    def __add__(self, other):
        if isinstance(other, int):
            other = Rational(other)
        numerator = self.numerator * other.denominator + other.numerator * self.denominator
        return Rational(numerator, self.denominator * other.denominator)

    __radd__ = __add__

    def __sub__(self, other):
        return self + other * -1

    def __mul__(self, factor):
        return Rational(self.numerator * factor, self.denominator)

    def __eq__(self, other):
        return (self.numerator, self.denominator) == (other.numerator, other.denominator)

    def __lt__(self, other):
        return self.numerator * other.denominator < other.numerator * self.denominator

    def __repr__(self):
        return f"{self.numerator}/{self.denominator}"


def bernoulli_numbers(n):
    row = []
    for m in range(n):
        row.append(Rational(1, m + 1))
        for j in range(m, 0, -1):
            row[j - 1] = (row[j - 1] - row[j]) * j
        yield row[0]


class Mobius(NamedTuple):
    """The function (ax + b) / (cx + d)."""

    a: int
    b: int
    c: int
    d: int

    def after(self, other):
        a, b, c, d = other
        return Mobius(
            self.a * a + self.b * c, self.a * b + self.b * d, self.c * a + self.d * c, self.c * b + self.d * d
        )

    def floor_at(self, x):
        return (self.a * x + self.b) // (self.c * x + self.d)


def pi_digits():
    state = Mobius(1, 0, 0, 1)
    for k in count(1):
        state = state.after(Mobius(k, 4 * k + 2, 0, 2 * k + 1))
        while (digit := state.floor_at(3)) == state.floor_at(4):
            yield digit
            state = Mobius(10, -10 * digit, 0, 1).after(state)


@cache
def partitions(n):
    if n <= 0:
        return int(n == 0)
    total = 0
    for k in count(1):
        pentagonal = k * (3 * k - 1) // 2
        if pentagonal > n:
            break
        total += (-1) ** (k + 1) * (partitions(n - pentagonal) + partitions(n - pentagonal - k))
    return total


def is_probable_prime(n, rng):
    if any(n % p == 0 for p in (2, 3, 5, 7, 11, 13)):
        return False
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    for _ in range(5):
        x = pow(rng.randrange(2, n - 1), (n - 1) >> twos, n)
        if x != 1 and all(pow(x, 1 << i, n) != n - 1 for i in range(twos)):
            return False
    return True


class Curve:
    """The points with y² = x³ + ax + b modulo a prime, where `None` is the point at infinity."""

    def __init__(self, a, prime):
        self.a = a
        self.prime = prime

    def add(self, p, q):
        if p is None or q is None:
            return p or q
        (x1, y1), (x2, y2) = p, q
        if x1 == x2 and (y1 + y2) % self.prime == 0:
            return None
        rise, run = (3 * x1 * x1 + self.a, 2 * y1) if p == q else (y2 - y1, x2 - x1)
        slope = rise * pow(run, -1, self.prime) % self.prime
        x = (slope * slope - x1 - x2) % self.prime
        return x, (slope * (x1 - x) - y1) % self.prime

    def multiply(self, point, times):
        result = None
        for bit in bin(times)[2:]:
            result = self.add(result, result)
            if bit == "1":
                result = self.add(result, point)
        return result


def calculate(size):
    rng = random.Random(17)
    numbers = list(bernoulli_numbers(size))
    digits = "".join(map(str, islice(pi_digits(), 3 * size)))
    ways = [partitions(n) for n in range(15 * size)]
    prime = next(n for n in count(1 << 89) if is_probable_prime(n, rng))
    points = [Curve(-3, prime).multiply((5, 7), rng.getrandbits(80)) for _ in range(size // 8)]
    return repr(max(numbers)), repr(sum(numbers[:30])), digits, ways[-1], prime, points


ENTRY = calculate


def arguments():
    partitions.cache_clear()
    return (280,)
