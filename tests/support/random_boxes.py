"""Seeded nests that are close to those whose loops the optimiser blocks, interchanges or cuts into strips.

The counters `i`, `j` and `k` run over `n`, `m` and `p`. The arrays have either order, and may overlap or be too short.
"""

import random

from support.execute_python import Scalar, View

_EXTENTS = {"i": "n", "j": "m", "k": "p"}
_AXES = {"a": "ik", "b": "kj", "c": "ij", "d": "ij", "x": "k"}
_RANGES = ["range({0})"] * 14 + ["range(1, {0})", "range(2, {0} - 1)", "range(-1, {0})", "range({0} + 1)"]
_TERMS = ["{a} * {b}"] * 4 + [
    "({a} - {b}) ** 2",
    "abs({a} - {b}) * x[k]",
    "{a} * ({b} * x[k] + {b})",
    "{a} * {b} * x[0]",
]
_TERMS += ["({a} if {a} > {b} else {b})", "{a} * {b} + {number}(j)", "{a} * {b} - d[i, j]", "{a} * c[k, j]"]
_STEPS = ["{total} += {term}"] * 4 + ["{total} = min({total}, {term})", "{total} = {term} - {total}"]
_FIRSTS = ["{number}(0)"] * 3 + ["c[i, j]", "d[i, j] * x[1]", "b[0, j]", "a[i, 0]"]
_LASTS = ["c[i, j] = s"] * 3 + ["c[i, j] += s", "c[i, j] = c[i, j] * x[0] + s * t", "c[i, j] = max(s, d[i, j])"]
_LASTS += ["c[i, j] = math.sqrt(abs(s))", "c[i, j] = s + {number}(k)", "c[i, 0] = s", "c[i, j] = s; d[i, j] = t"]
_PLAIN = ["c[i, j] = d[i, j] + {a}", "c[i, j] += d[i, j] * x[1]", "c[0, j] += d[i, j]", "c[i, 1] -= d[i, j]"]
_PLAIN += [
    "c[i, j] = c[i - 1, j] + d[i, j]",
    "c[i, j] = d[i, j - 1] - d[i - 1, j]",
    "c[i, j] = d[i, j]; c[i, j] *= x[2]",
]


def _loop(rng, counter, body):
    return [f"for {counter} in {rng.choice(_RANGES).format(_EXTENTS[counter])}:", *[f"    {line}" for line in body]]


def _nest(rng):
    a, b = (
        rng.choice(["a[i, k]"] * 6 + ["a[i, k - 1]"]),
        rng.choice(["b[k, j]"] * 6 + ["b[k, m - 1 - j]", "b[p - 1 - k, j]"]),
    )
    term, kind = rng.choice(_TERMS).format(a=a, b=b, number="{number}"), rng.random()
    if kind < 0.25:
        body, order = [rng.choice(_PLAIN).format(a="a[i, 0]")], rng.sample("ij", 2)
    elif kind < 0.55:
        body, order = [rng.choice(_STEPS).format(total="c[i, j]", term=term)], rng.sample("ijk", 3)
    elif kind < 0.7:
        inner = _loop(rng, "k", [rng.choice(_STEPS).format(total="c[i, j]", term=term)])
        body = [rng.choice([f"c[i, j] = {rng.choice(_FIRSTS)}", "s = c[i, j]"]), *inner]
        body, order = body + rng.choice([[], [], ["c[i, j] *= x[1]"], ["c[i, j] -= s"]]), rng.sample("ij", 2)
    else:
        steps = [rng.choice(_STEPS).format(total="s", term=term), *["t += a[i, k] - b[k, j]"] * (rng.random() < 0.3)]
        body = [f"s, t = {rng.choice(_FIRSTS)}, x[2]", *_loop(rng, "k", steps), rng.choice(_LASTS)]
        order = rng.sample("ij", 2)
    for counter in order:
        body = _loop(rng, counter, body)
    return body


def _arguments(rng, dtypes, by_columns):
    extents = {
        "i": rng.choice([7, 8, 13, 14, 27]),
        "j": rng.choice([7, 8, 9, 32, 33, 37, 45]),
        "k": rng.choice([0, 8, 9, 11, 19]),
    }
    views = {}
    for name, axes in _AXES.items():
        shape = tuple([max(extents[axis] + rng.choice([0] * 12 + [1] * 7 + [-1]), 3) for axis in axes])
        steps = (1,) if len(shape) == 1 else (1, shape[0]) if name in by_columns else (shape[1], 1)
        if name == "c" and "broadcast" in by_columns:
            steps = rng.choice([(3, 1), (1, 1), (-shape[1], 1), (shape[1] - 1, 1)])
        numbers = [rng.randint(-300, 2000) / 271 for _ in range(53)]
        numbers = [round(number) for number in numbers] if "int" in dtypes[name] else numbers
        buffer, at_end, gap = len(views), rng.random() < 0.5, 0
        if name == "c" and rng.random() < 0.15 and len(set(dtypes.values())) == 1:  # else a NaN's bits would show
            other = views[rng.choice("ab")]
            buffer, at_end, gap = other.buffer, other.at_end, 8 * rng.randrange(200)
        views[name] = View(dtypes[name], shape, steps, buffer, at_end, gap, numbers)
    return [*views.values(), *[Scalar("int", extent) for extent in extents.values()]]


def random_box(seed):
    """The source of `kernel`, and calls to try."""
    rng = random.Random(seed)
    dtype = rng.choice(["float64", "float64", "float64", "float32", "int32", "int64"])
    dtypes = dict.fromkeys(_AXES, dtype)
    if dtype == "float64" and rng.random() < 0.2:
        dtypes[rng.choice("ab")] = rng.choice(["float32", "int16"])
    lines = ["s, k = x[0], 0", *_nest(rng)]
    source = "\n".join(["def kernel(a, b, c, d, x, n, m, p):", *[f"    {line}" for line in lines], ""])
    by_columns = rng.sample([*"abcd", "broadcast"], rng.choice([0, 0, 0, 1, 1, 2]))
    return source.format(number=f"np.{dtype}"), [_arguments(rng, dtypes, by_columns) for _ in range(4)]
