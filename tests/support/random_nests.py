"""Seeded nests of loops that are close to those whose outer iterations the optimiser does together.

The counter `i` runs over `n`, `k` and `j` over `m`, and `h` over `p`. Each axis of an array has one of these extents,
and a load takes each index from a counter of that extent or from a constant. So a load may vary at any set of levels.
"""

import random

from support.execute_python import Scalar, View

_EXTENTS = {"i": "n", "k": "m", "j": "m", "h": "p"}
_AXES = {"a": "mn", "t": "nm", "w": "mm", "c": "pmn"}
_LENGTHS = {"n": ["len(out)", "a.shape[1]"], "m": ["w.shape[0]", "w.shape[1]", "len(a)"], "p": ["len(c)"]}
_OUTER = ["range({0})"] * 12 + ["range(1, {0})", "range({0} + 1)", "range(-1, {0})", "range(0, {0}, 2)"]
_OUTER += ["range({0} - 1, -1, -1)"]
_INNER = ["range({0})"] * 12 + ["range(1, {0})", "range({0} - 1, -1, -1)", "range(0, {0}, 2)", "range(-1, {0})"]
_INNER += ["range({0} // 2)", "range(2)"]
_TERMS = [
    "{v}",
    "{v} * {u}",
    "{v} * {u}",
    "{v} * {u}",
    "({v} - {u}) ** 2",
    "abs({v} - {w})",
    "max({v}, {u})",
    "{v} * {w} + {u}",
    "{v} * {number}({counters})",
    "{number}(math.sqrt({v} + {u}))",
    "{number}(1.0 / float({v} - {u}))",
    "({v} if {w} > {u} else {u})",
]
_STEPS = ["total += {term}"] * 4 + ["total -= {term}", "total = total * x[1] + {term}"]
_STEPS += ["total, other = other + {term}, total", "if {inner} & 1: total += {term}", "if m > 3: total -= {term}"]
_STEPS += ["if x[{inner}] > 3: total *= x[i]", "other = max(other, {term})"]
_ENDS = [
    ["out[i] = total"],
    ["out[i] = total"],
    ["out[i] = total"],
    ["out[i] += total - other"],
    ["best += total"],
    ["if total < best:", "    best, out[0] = {number}(total), i"],
    ["out[i] = total", "if total > 40:", "    break"],
    ["out[i + 1] = total + {number}(k)"],
    ["x[i + 1] = total"],
    ["t[i, 1] = total"],
    ["out[int(abs(total)) % 5] = total"],
]
_ESCAPE_STEPS = [
    "total = total * other + start",
    "total += start",
    "total, other = total + other, total",
    "if total > other * 3: total -= other",
    "if total > 20 + other: break",
    "v = v // 2 if v % 2 == 0 else 3 * v + 1",
    "v = v * 1000 if k > 3 else v",
    "odd = not odd",
    "if start > 4: total += other",
    "other = {number}(math.sqrt(9 - total))",
    "if k == i - 20: break",
]
_NARROWER = {"float64": ["float32", "int32", "uint8", "int64"], "float32": ["int16", "uint8"]}


def _indented(lines):
    return [f"    {line}" for line in lines]


class _Writer:
    def __init__(self, rng, dtypes):
        self.rng, self.dtypes = rng, dtypes

    def loop(self, counter, body):
        rng, extent = self.rng, _EXTENTS[counter]
        stop = extent if rng.random() < 0.6 else rng.choice(_LENGTHS[extent])
        return [f"for {counter} in {rng.choice(_OUTER if counter == 'i' else _INNER).format(stop)}:", *_indented(body)]

    def index(self, extent, counters):
        rng = self.rng
        fitting = [counter for counter in counters if _EXTENTS[counter] == extent]
        if not fitting or rng.random() < 0.1:
            return rng.choice(["0", "0", "1", "-1"])
        counter = rng.choice(fitting)
        return counter if rng.random() < 0.9 else rng.choice([f"{counter} - 1", f"{extent} - 1 - {counter}"])

    def load(self, counters, names):
        """An element of one of the named arrays, which varies with some of the counters."""
        rng = self.rng
        name = rng.choice(names)
        if name == "x":
            sums = [" + ".join(counters[:2]), "0"] if counters else ["0"]
            return f"x[{rng.choice([*counters, *counters, *sums])}]"
        indices = [self.index(extent, counters) for extent in _AXES[name]]
        forms = [f"{name}[{', '.join(indices)}]"] * 8
        forms += [f"{name}.T[{', '.join(reversed(indices))}]", f"{name}[{']['.join(indices)}]"]
        element = rng.choice(forms)
        return element if self.dtypes[name] == self.dtypes["out"] else f"{{number}}({element})"

    def term(self, counters):
        """`v` and `w` mostly vary with `i`, and `u` does not."""
        varying = [self.load(counters, "aaaaccxxt") for _ in range(2)]
        uniform = self.load([counter for counter in counters if counter != "i"], "wwwxxat")
        names = {"v": varying[0], "w": varying[1], "u": uniform, "counters": " + ".join(counters)}
        return self.rng.choice(_TERMS).format(**names, number="{number}")

    def steps(self, counters):
        forms = self.rng.choices(_STEPS, k=self.rng.choice([1, 1, 2]))
        return [form.format(term=self.term(counters), inner=counters[-1]) for form in forms]

    def sums(self, counters, rest):
        """A loop over each of the rest, one in another, with steps in the innermost and at times around it."""
        if not rest:
            return self.steps(counters)
        rng, inside = self.rng, [*counters, rest[0]]
        body = self.sums(inside, rest[1:])
        if rest[1:] and rng.random() < 0.4:
            before = [*self.steps(inside), *body]
            partial = ["other, total = total, {number}(0)", *body, "total += other"]
            body = rng.choice([before, partial, [*body, *self.steps(inside)], body + self.sums(inside, rest[1:])])
        return (
            self.loop(rest[0], body) if rng.random() < 0.95 else [f"for {rest[0]} in range(i % 3):", *_indented(body)]
        )

    def reduction(self):
        rng = self.rng
        around = ["h"] * (rng.random() < 0.15)
        inner = rng.choice(["k", "k", "k", "kj", "kj", "jk", *["hk", "kh", "hkj"] * (not around)])
        starts = ["best * 0", "x[i]", *["{number}(0)"] * 6, *["0.0"] * 3 * (self.dtypes["out"] == "float64")]
        body = [f"total, other, k = {rng.choice(starts)}, {{number}}(1), 0", *self.sums(["i", *around], inner)]
        body += rng.choice(_ENDS)
        if rng.random() < 0.2:
            body = [f"if {rng.choice(['i > 0', 'i % 3', 'x[i] > 2', 'i < len(x) - m'])}:", *_indented(body)]
        return self.loop("h", self.loop("i", body)) if around else self.loop("i", body)

    def escape(self):
        """An inner loop that only computes, and whose path depends on the outer iteration."""
        rng = self.rng
        seed = rng.choice(["x[i]", "x[i] + a[0, i]", "{number}(i)", "t[i, 1] - x[0]", "x[i + 1]"])
        body = rng.choices(_ESCAPE_STEPS, k=rng.choice([1, 2, 2, 3]))
        head = rng.choice(["while k < m * 9 and total < 50:", "while total < start * 9 and k < 30:", "while v > 1:"])
        body += ["k += 1", "v -= 1"] if "v >" in head else ["k += 1"]
        if rng.random() < 0.3:
            head, body = f"for k in range({rng.choice(['m * 3', 'i % 7', '12'])}):", body[:-1]
        if "v >" in head:
            body.append("if k > 40: break")
        lines = [
            f"start = {seed}",
            "total, other, k, v, odd = start, x[0], 0, i * 3 + 1, False",
            head,
            *_indented(body),
        ]
        lines += rng.choice([*_ENDS, *[["out[i] = total + other + {number}(k + v % 99 + odd)"]] * 8])
        return self.loop("i", lines)

    def row_update(self):
        rng = self.rng
        around = rng.choice([[], [], [], ["j"], ["h"]])
        places = ["out[i]"] * 6 + ["out[n - 1 - i]", "out[i // 2]", "out[i + k]", "a[0, i]"]
        place = rng.choice(places + ["a[j, i]"] * 6 * (around == ["j"]))
        step = rng.choice(["{place} += {term}", "{place} = max({place}, {term})", "{place} = {term} - {place} * x[k]"])
        inner = self.loop("i", [step.format(place=place, term=self.term(["i", "k", *around]))])
        nest = self.loop("k", inner + rng.choice([[]] * 5 + [["out[k] += 1"]]))
        return self.loop(*around, nest) if around else nest


def _steps_of(shape, by_columns):
    steps, step = [], 1
    for length in shape if by_columns else reversed(shape):
        steps.append(step)
        step *= length
    return tuple(steps if by_columns else reversed(steps))


def _arguments(rng, dtypes, odd_layout):
    n, m = rng.choice([0, 3, 4, 5, 15, 16, 17, 31, 32, 33, 37, 40]), rng.choice([0, 1, 3, 4, 5, 9])
    extents = {"n": n, "m": m, "p": rng.choice([0, 1, 2, 3, 3])}
    spare = {name: rng.choice([1] * 12 + [0] * 6 + [-1]) for name in [*extents, "x", "out"]}
    shapes = {name: tuple([max(extents[e] + spare[e], 2) for e in axes]) for name, axes in _AXES.items()}
    shapes |= {"x": (max(n + m + spare["x"], 4),), "out": (max(n + min(spare["out"], spare["n"]), 5),)}
    low, views = rng.choice([1, 1, 1, -2]), []
    for name, shape in shapes.items():
        dtype = dtypes[name]
        numbers = [rng.randint(low * 4, 2000) / 271 for _ in range(53)]
        numbers = [round(x) for x in numbers] if "int" in dtype or rng.random() < 0.1 else numbers
        steps = _steps_of(shape, odd_layout == name) if len(shape) > 1 else (-2 if odd_layout == name else 1,)
        buffer, at_end, gap = len(views), rng.random() < 0.5, 0
        if name == "out" and rng.random() < 0.25:
            other = rng.choice([view for view in views if view.dtype == dtype])
            buffer, at_end, gap = other.buffer, other.at_end, 8 * rng.randrange(n + m + 2)
        views.append(View(dtype, shape, steps, buffer, at_end, gap, numbers))
    return [*views, *[Scalar("int", extent) for extent in extents.values()]]


def random_nest(seed):
    """The source of `kernel`, and calls to try."""
    rng = random.Random(seed)
    updates = rng.random() < 0.3
    dtype = rng.choice(["float64", "float64", "float32", *["int32"] * updates])
    dtypes = dict.fromkeys([*_AXES, "x", "out"], dtype)
    if dtype in _NARROWER and rng.random() < 0.3:
        dtypes[rng.choice("awc")] = rng.choice(_NARROWER[dtype])
    writer = _Writer(rng, dtypes)
    kind = writer.row_update if updates else writer.escape if seed % 3 == 2 else writer.reduction
    lines = ["best = {number}(30)", *kind(), "return best"]
    source = "\n".join(["def kernel(a, t, w, c, x, out, n, m, p):", *_indented(lines), ""]).format(number=f"np.{dtype}")
    odd_layout = rng.choice([None] * 10 + list(dtypes))
    return source, [_arguments(rng, dtypes, odd_layout) for _ in range(12)]
