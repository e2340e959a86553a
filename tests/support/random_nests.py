"""Seeded nests of loops that are close to those whose outer rounds the optimiser does together."""

import random

from support.execute_python import Scalar, View

_OUTER = ["range(n)"] * 9 + ["range(1, n)", "range(n + 1)", "range(-1, n)", "range(0, n, 2)", "range(n - 1, -1, -1)"]
_INNER = ["range(m)"] * 9 + ["range(1, m)", "range(m - 1, -1, -1)", "range(0, m, 2)", "range(-1, m)", "range(i % 3)"]
_VARYING = ["a[k, i]"] * 5 + ["x[i + k]", "x[i]", "x[i]", "a[0, i]", "a[k, i - 1]", "t[i, k]", "t[i, 0]", "x[n - i]"]
_UNIFORM = ["x[k]", "a[k, 0]", "t[k, 1]", "x[0]"]
_TERMS = [
    "{v} * {u}",
    "{v} * {u}",
    "({v} - {u}) ** 2",
    "abs({v} - {w})",
    "max({v}, {u})",
    "{v} * {w} + {u}",
    "{v} * {number}(i + k)",
    "{number}(math.sqrt({v} + {u}))",
    "{number}(1.0 / float({v} - {u}))",
    "({v} if {w} > {u} else {u})",
]
_STEPS = ["total += {term}", "total -= {term}", "total = total * x[1] + {term}", "total, other = other + {term}, total"]
_STEPS += ["if k & 1: total += {term}", "if x[k] > 3: total *= x[i]", "if m > 3: total -= {term}"]
_ENDS = [
    ["out[i] = total"],
    ["out[i] = total"],
    ["out[i] += total - other"],
    ["best += total"],
    ["if total < best:", "    best, out[0] = total, i"],
    ["out[i] = total", "if total > 40:", "    break"],
    ["out[i + 1] = total + {number}(k)"],
    ["x[i + 1] = total"],
    ["out[int(abs(total)) % 5] = total"],
]


def _indented(lines):
    return [f"    {line}" for line in lines]


def _term(rng):
    names = {"v": rng.choice(_VARYING), "w": rng.choice(_VARYING), "u": rng.choice(_UNIFORM), "number": "{number}"}
    return rng.choice(_TERMS).format(**names)


def _reduction(rng):
    steps = [rng.choice(_STEPS).format(term=_term(rng)) for _ in range(rng.choice([1, 1, 2]))]
    inner = [f"for k in {rng.choice(_INNER)}:", *_indented(steps)]
    if rng.random() < 0.2:
        inner = ["for j in range(m // 2):", *_indented([*inner, "total += a[j, i]"])]
    body = [f"total, other, k = {rng.choice(['best * 0', 'x[i]', *['{number}(0)'] * 6])}, {{number}}(1), 0", *inner]
    body += rng.choice(_ENDS)
    if rng.random() < 0.2:
        body = [f"if {rng.choice(['i > 0', 'i % 3', 'x[i] > 2', 'i < len(x) - m'])}:", *_indented(body)]
    return [f"for i in {rng.choice(_OUTER)}:", *_indented(body)]


def _row_update(rng):
    place = rng.choice(["out[i]"] * 6 + ["out[n - 1 - i]", "out[i // 2]", "out[i + k]", "a[0, i]"])
    step = rng.choice(["{place} += {term}", "{place} = max({place}, {term})", "{place} = {term} - {place} * x[k]"])
    inner = [f"for i in {rng.choice(_OUTER)}:", "    " + step.format(place=place, term=_term(rng))]
    return [f"for k in {rng.choice(_INNER[:-1])}:", *_indented([*inner, *rng.choice([[]] * 5 + [["out[k] += 1"]])])]


def _arguments(rng, dtype, strided):
    n, m = rng.choice([0, 3, 4, 5, 15, 16, 17, 31, 32, 33, 37, 40]), rng.choice([0, 1, 3, 4, 5, 9])
    spare = [rng.choice([1] * 8 + [0, -1]) for _ in range(4)]
    width, height, length = max(n + spare[0], 1), max(m + spare[1], 2), max(n + m + spare[2], 2)
    shapes = [(height, width), (max(width, height), height), (length,), (max(n + spare[3], 5),)]
    low, views = rng.choice([1, 1, 1, -2]), []
    for number, shape in enumerate(shapes):
        numbers = [rng.randint(low * 4, 2000) / 271 for _ in range(53)]
        numbers = [round(x) for x in numbers] if dtype.startswith("int") or rng.random() < 0.1 else numbers
        steps = (shape[1], 1) if len(shape) == 2 else (-2 if strided == number else 1,)
        shared = number == 3 and rng.random() < 0.25
        buffer, gap = (rng.randrange(3), 8 * rng.randrange(n + m + 2)) if shared else (number, 0)
        at_end = views[buffer].at_end if shared else rng.random() < 0.5
        views.append(View(dtype, shape, steps, buffer, at_end, gap, numbers))
    return [*views, Scalar("int", n), Scalar("int", m)]


def random_nest(seed):
    """The source of `kernel`, and calls to try."""
    rng = random.Random(seed)
    updates = rng.random() < 0.3
    dtype = rng.choice(["float64", "float64", "float32", *["int32"] * updates])
    lines = ["best = {number}(30)", *(_row_update if updates else _reduction)(rng), "return best"]
    source = "\n".join(["def kernel(a, t, x, out, n, m):", *_indented(lines), ""]).format(number=f"np.{dtype}")
    strided = rng.choice([None] * 6 + [2, 3])
    return source, [_arguments(rng, dtype, strided) for _ in range(12)]
