"""Writes the polynomials of the vector maths functions. It needs mpmath, which nothing else does.

    python tools/coefficients.py

Each is a weighted least-squares fit at Chebyshev nodes, which comes within a small factor of the best. Its
coefficients are rounded from the constant term up, and the rest are fitted again after each, so that they make up
for it. A polynomial gets the fewest terms that keep its weighted error within its tolerance.
"""

from pathlib import Path
from typing import NamedTuple

import mpmath as mp

mp.mp.dps = 120
OUTPUT = Path(__file__).parents[1] / "src/hussar/opt/maths/coefficients.py"
PRECISION = {32: 24, 64: 53}
NODES = 160
HALF_LN2 = mp.log(2) / 2 * 1.001
LOG_SQUARE = (2 * (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)) ** 2 * 1.001
QUARTER_SQUARE = (mp.pi / 4 * 1.02) ** 2


class Fit(NamedTuple):
    meaning: str
    function: object
    weight: object  # turns an error of the polynomial into a relative error of the final result
    low: object
    high: object
    tolerance: float  # in units of 2 ** -precision


def of_root(function):
    return lambda z: function(mp.sqrt(z))


def fits(bits):
    exp_tail = lambda r: (mp.expm1(r) - r) / r**2  # noqa: E731
    atanh_tail = lambda u: 2 * mp.atanh(u / 2) - u  # noqa: E731
    negligible = mp.mpf(2) ** -PRECISION[bits]
    return {
        "EXP": Fit("(exp(r) - 1 - r) / r**2", exp_tail, lambda r: r * r / mp.exp(r), -HALF_LN2, HALF_LN2, 0.15),
        "EXPM1": Fit("The same, more closely", exp_tail, abs, -HALF_LN2, HALF_LN2, 0.05),
        "LOG": Fit(
            "(2 atanh(s) - 2s) / s**3, in s**2",
            of_root(lambda s: atanh_tail(2 * s) / s**3),
            lambda z: z / 2,
            0,
            LOG_SQUARE / 4,
            0.1,
        ),
        "LONG_LOG": Fit(
            "(2 atanh(u / 2) - u - u**3 / 12) / u**5, in u**2",
            of_root(lambda u: (atanh_tail(u) - u**3 / 12) / u**5),
            lambda z: z * z * (709 if bits == 64 else 88),
            0,
            LOG_SQUARE,
            0.1,
        ),
        "SIN": Fit(
            "(sin(r) - r) / r**3, in r**2",
            of_root(lambda r: (mp.sin(r) - r) / r**3),
            lambda z: z,
            0,
            QUARTER_SQUARE,
            0.2,
        ),
        "COS": Fit(
            "(cos(r) - 1) / r**2, in r**2",
            of_root(lambda r: (mp.cos(r) - 1) / r**2),
            lambda z: z,
            0,
            QUARTER_SQUARE,
            0.2,
        ),
        "ATAN": Fit(
            "(atan(q) - q) / q**3, in q**2", of_root(lambda q: (mp.atan(q) - q) / q**3), lambda z: z, 0, 0.25, 0.2
        ),
        "ERF": Fit("erf(x) / x - 1, in x**2", of_root(lambda x: mp.erf(x) / x - 1), lambda z: 1, 0, 1, 0.2),
        "LOG_ERFC": Fit(
            "log(erfc(1 + t))",
            lambda t: mp.log(mp.erfc(1 + t)),
            lambda t: mp.erfc(1 + t) + negligible,
            0,
            5 if bits == 64 else 3,
            0.2,
        ),
        "LGAMMA": Fit(
            "lgamma(x) / ((x - 1) (x - 2)), in x - 1.75",
            lambda t: mp.loggamma(t + 1.75) / ((t + 0.75) * (t - 0.25)),
            lambda t: 2,
            -1,
            1.25,
            0.5,
        ),
        "STIRLING": Fit(
            "x (lgamma(x) - (x - 1/2) (log(x) - 1) - (log(2 pi) - 1) / 2), in 1 / x**2",
            of_root(lambda w: (mp.loggamma(1 / w) + (1 / w - 0.5) * (mp.log(w) + 1) - (mp.log(2 * mp.pi) - 1) / 2) / w),
            lambda z: z,
            0,
            1 / 64,
            0.1,
        ),
    }


def rounded(x, precision):
    with mp.workprec(precision):
        return +x


def polynomial(fit, precision):
    middle, radius = (mp.mpf(fit.high) + fit.low) / 2, (mp.mpf(fit.high) - fit.low) / 2
    nodes = [middle + radius * mp.cospi(mp.mpf(2 * n + 1) / (2 * NODES)) for n in range(NODES)]
    points = [(x, fit.function(x), fit.weight(x)) for x in nodes]
    moments = [mp.fsum(w * w * x**n for x, _, w in points) for n in range(80)]
    targets = [mp.fsum(w * w * y * x**n for x, y, w in points) for n in range(40)]
    for count in range(1, 40):
        found = []
        while len(found) < count:
            free = range(len(found), count)
            rest = [targets[i] - mp.fsum(c * moments[i + j] for j, c in enumerate(found)) for i in free]
            found.append(rounded(mp.lu_solve([[moments[i + j] for j in free] for i in free], rest)[0], precision))
        if max(abs(w * (mp.polyval(found[::-1], x) - y)) for x, y, w in points) * 2**precision <= fit.tolerance:
            return found
    raise SystemExit(f"no polynomial is close enough to {fit.meaning}")


def parts(x, *precisions):
    found = []
    for precision in precisions:
        found.append(rounded(x - mp.fsum(found), precision))
    return found


def sums(bits):
    full, exponent = PRECISION[bits], bits - PRECISION[bits]
    return {
        "LN2": ("log(2), whose first part times any exponent is exact", parts(mp.log(2), full - exponent, full)),
        "LOG10_2": ("log10(2), likewise", parts(mp.log10(2), full - exponent, full)),
        "LOG2_E": ("1 / log(2)", parts(1 / mp.log(2), full, full)),
        "LOG10_E": ("1 / log(10)", parts(1 / mp.log(10), full, full)),
        "HALF_PI": ("pi / 2", parts(mp.pi / 2, full, full, full)),
        "TWELFTH": ("1 / 12", parts(mp.mpf(1) / 12, full, full)),
    }


def main():
    tables = {}
    for bits, precision in PRECISION.items():
        rows = sums(bits) | {name: (fit.meaning, polynomial(fit, precision)) for name, fit in fits(bits).items()}
        for name, (meaning, numbers) in rows.items():
            tables.setdefault(f"# {meaning}\n{name}", {})[bits] = [repr(float(number)) for number in numbers]
    lines = [
        '"""Made by tools/coefficients.py. By width: constants as sums, and polynomials from the constant up."""',
        "\n# ruff: noqa: ERA001\n# fmt: off",
    ]
    for head, by_bits in tables.items():
        lines.append(f"{head} = {{")
        for bits, numbers in by_bits.items():
            rows = [", ".join(numbers[n : n + 4]) for n in range(0, len(numbers), 4)]
            lines.append(f"    {bits}: [" + ",\n         ".join(rows) + "],")
        lines.append("}")
    OUTPUT.write_text("\n".join([*lines, ""]))


if __name__ == "__main__":
    main()
