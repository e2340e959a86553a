"""Seeded single loops that are close to those that the vectoriser takes apart: with strides, records, tables, searches,
choices, cursors, tallies, delays, conversions, borders and sums in order. The arrays may overlap, and may be too short.
"""

import random

from support.execute_python import Scalar, View

_DTYPES = ["float64"] * 4 + ["float32"] * 2 + ["int64", "int32", "int16", "uint8", "uint8", "complex128", "complex64"]
_RANGES = ["range(n)"] * 8 + ["range(1, n)", "range(n - 1, -1, -1)", "range(0, n, 2)", "range(len(x))"]
_RANGES += ["range(n - 1)", "range(n // 3, n)", "range(-2, n)"]


class _Writer:
    def __init__(self, rng, dtype):
        self.rng, self.dtype = rng, dtype
        self.floats, self.complex = "int" not in dtype, "complex" in dtype
        self.width = rng.choice([2, 2, 3, 3, 4, 5, 8])
        self.number = f"np.{dtype}"
        self.starts, self.results = [], []

    def variable(self, start):
        name = f"s{len(self.starts)}"
        self.starts.append(f"{name} = {start}")
        self.results.append(name)
        return name

    def load(self, odd=0.3):
        rng, width = self.rng, self.width
        if rng.random() > odd:
            return rng.choice(["x[i]", "x[i]", "y[i]", "y[i + 1]"])
        column = rng.randrange(width)
        strided = [f"w[{width} * i + {column}]", f"p[i, {column}]", f"w[{width} * (n - i) + {column}]", "y[n - i]"]
        return rng.choice([*strided, *strided, "t[k[i]]", "t[k[i] & 7]", "t[k[i] + 1]", "t[3]", "out[i]", "out[0]"])

    def value(self, odd=0.3):
        forms = ["{0}", "{0}", "{0} + {1}", "{0} * {1}", "{0} * t[1] - {1}"]
        forms += ["{0} / {1}", "{0} / ({1} * {0} + t[2])"] * (self.floats and not self.complex)
        forms += ["{number}(math.sqrt({0}))"] * (self.floats and not self.complex)
        forms += ["{number}((int({0}) * 3 + int({1})) // 5)"] * (not self.floats)
        forms += ["{0}.conjugate() * {1}"] if self.complex else ["max({0}, {1})"]
        return self.rng.choice(forms).format(self.load(odd), self.load(odd), number=self.number)

    def real(self, text):
        return f"({text}).real" if self.complex else text

    def test(self, rare=False):
        rng, load = self.rng, self.real(self.load(0.15))
        forms = [
            "{0} > 97",
            "{0} == 7",
            "not {0} < 98",
            "{0} > 90 and {1} > 80",
            "90 < {0} < 92",
            "not ({0} < 95 or {1} < 50)",
            "{0} == 7 or {1} > 95",
            "{0} > 98 or {0} < 1 or {1} == 3",
            "{0} > i + 70",
            "i > 40",
        ]
        forms += [] if rare else ["{0} > 50", "{0} < {1}", "{0} != {1}", "not {0} > 20"] * 3
        return rng.choice(forms).format(load, self.real(self.load(0.15)))

    def plain(self):
        place = self.rng.choice(["out[i]"] * 5 + ["out[n - i]", "x[i]", "y[i + 2]", "out[2 * i]", "q[i, 1]"])
        line = f"{place} {self.rng.choice(['=', '=', '+='])} {self.value(0.5)}"
        return [line] if self.rng.random() < 0.8 else [f"if {self.test()}:", f"    {line}"]

    def records(self):
        rng, width = self.rng, self.width
        place = rng.choice(
            ["q[i, {}]", "q[i, {}]", "p[i, {}]", f"out[{width} * i + {{}}]", f"out[{width} * (n - i) + {{}}]"]
        )
        source = rng.choice(["p[i, {}]", f"w[{width} * i + {{}}]"])
        if rng.random() < 0.5:
            forms = ["{0}", "{0} * x[i]", "{0} * t[c] + {1}", "({0} - {1}) * t[2]"]
            value = rng.choice(forms).format(source.format("c"), source.format(rng.choice(["c", f"{width - 1} - c"])))
            return [f"for c in range({width}):", f"    {place.format('c')} {rng.choice(['=', '+='])} {value}"]
        columns = rng.sample(range(width), width - (rng.random() < 0.2))
        values = [source.format(rng.randrange(width)) if rng.random() < 0.6 else self.value() for _ in columns]
        return [f"{place.format(column)} = {value}" for column, value in zip(columns, values, strict=True)]

    def search(self):
        found = self.variable("-1")
        leaving = self.rng.choice(
            [[f"{found} = i", "break"]] * 3 + [["break"], ["r[1] = i", "break"], ["raise ValueError"]]
        )
        return [f"if {self.test(rare=self.rng.random() < 0.8)}:", *[f"    {line}" for line in leaving]]

    def choice(self):
        rng = self.rng
        key = self.real(self.value(0.1))
        at, other = self.variable("-1"), self.variable("x[0]")
        best = self.variable(self.real(rng.choice(["x[0]", "y[2]", "t[0]"])))
        tests = [f"v {rng.choice(['<', '<=', '>', '>='])} {best}"] * (rng.random() < 0.85)
        tests += [self.test()] * (not tests or rng.random() < 0.25)
        updates = [f"{best} = v", f"{at} = i", f"{other} = y[i]"][: rng.choice([1, 2, 2, 2, 3])]
        seen = [f"out[i] = {best}"] * (rng.random() < 0.1)
        return [
            f"v = {key}",
            f"if {' and '.join(rng.sample(tests, len(tests)))}:",
            *[f"    {u}" for u in updates],
            *seen,
        ]

    def compaction(self):
        rng = self.rng
        count = self.variable(rng.choice(["0", "0", "0", "3", "n // 2", "-2"]))
        stores = [f"{rng.choice(['out', 'out', 'x'])}[{count}] = {self.value(0.1)}", f"r[{count}] = k[i]"]
        lines = [*rng.sample(stores, rng.choice([1, 1, 2])), f"{count} += 1"]
        test = self.test()
        return (
            [f"if {test}:", *[f"    {line}" for line in lines]]
            if rng.random() < 0.8
            else [f"if not ({test}):", *[f"    {line}" for line in lines]]
        )

    def delay(self):
        first, second = self.variable("t[0]"), self.variable("t[1]")
        used = self.rng.choice([first, f"{first} * {second}", f"t[int({self.real(first)}) & 7]"])
        return [f"v = {self.value(0.1)}", f"out[i] = v - {used}", f"{second}, {first} = {first}, v"]

    def total(self):
        rng = self.rng
        total = rng.choice(["out[1]", "q[0, 1]", *[self.variable("t[0]")] * 4])
        forms = ["{0} += {1}"] * 4 + ["{0} = {0} * t[2] + {1}", "if {2}: {0} -= {1}", "{0} += {1}; out[i] = {0}"]
        return [rng.choice(forms).format(total, self.value(), self.test())]

    def checked_total(self):
        total = self.variable(self.rng.choice(["0", "0", str(2**63 - 2000), str(-(2**61))]))
        term = f"int({self.real(self.load(0.1))})" + self.rng.choice(["", "", " * 2**50", " * 2**55"])
        return [f"{total} {self.rng.choice(['+=', '-='])} {term}"]

    def conversion(self):
        rng = self.rng
        scale = rng.choice([1.0, 1.28, 2.56, 2.6, -1.29, 327.68, -330.0, 21474836.48, 1e17])
        number = f"{rng.choice(['int', 'int', 'round', 'math.floor'])}(float({self.real(self.load(0.1))}) * {scale})"
        return [
            rng.choice(
                [f"r[i] = {number}"] * 3
                + [f"out[i] = t[{number}] * x[i] / y[i]" if self.floats else f"r[i] = {number}"]
            )
        ]

    def tally(self):
        count = self.variable(self.rng.choice(["0", "0", "n", str(2**63 - 20)]))
        forms = ["if {1}: {0} += 1"] * 3 + ["{0} += int({1})", "if {1} and {2}: {0} += 1\nelse: out[i] = x[i]"]
        return self.rng.choice(forms).format(count, self.test(), self.test()).splitlines()

    def border(self):
        rng = self.rng
        near, end = f"i + {rng.randint(-3, 3)}", f"{rng.choice(['n', 'n', 'len(x)'])} + {rng.choice([0, 0, -1, -2, 1])}"
        low, order = rng.choice([0, 0, 1, 2]), rng.choice(["<", "<=", ">", ">=", "==", "!="])
        indices = [near, f"({near}) % ({end})", f"({near} + n) % n", f"min({near}, {end})", f"max({low}, {near})"]
        indices += [f"min(max({near}, 0), n - 1)", f"min({near}, {low})", f"max({near}, n - 2)"]
        tests = [f"{near} {order} {bound}" for bound in (low, end)] + [f"{end} {order} {near}", f"0 <= {near} < {end}"]
        value = " - ".join(f"{rng.choice('xy')}[{index}]" for index in rng.sample(indices, rng.choice([1, 2])))
        line = f"{rng.choice(['out[i]', 'out[i]', 'x[i]', self.variable('t[0]')])} += {value}"
        return [line] if rng.random() < 0.5 else [f"if {' or '.join(rng.sample(tests, rng.choice([1, 2])))}: {line}"]

    def ratio(self):
        scale = self.rng.choice([1, 3, 2**46 + 1, -(2**50) - 1])
        return [f"{self.variable('0.0')} += (i * {scale} + 1) / {self.rng.choice(['n', '(n - 8)', '(i + 1)'])}"]

    def scatter(self):
        return [f"{self.rng.choice(['out[k[i]] +=', 'out[k[i] & 15] =', 't[k[i]] +='])} {self.value()}"]


KINDS = (
    "plain",
    "records",
    "search",
    "choice",
    "compaction",
    "delay",
    "total",
    "checked_total",
    "conversion",
    "scatter",
    "tally",
    "border",
    "ratio",
)


def _numbers(rng, dtype, high):
    if "int" in dtype:
        return [rng.randrange(high) for _ in range(131)]
    numbers = [rng.randint(1, 4 * high) / rng.choice([4, 4.1]) for _ in range(131)]
    for _ in range(rng.choice([0, 0, 0, 1, 3])):
        numbers[rng.randrange(131)] = rng.choice([0.0, -0.0, -0.0, -0.5, -3.0, 100.0, "nan", "inf"])
    if "complex" in dtype:
        return [
            complex(float(x), float(y))
            for x, y in zip(numbers, numbers[7:], strict=False)
            if str not in (type(x), type(y))
        ]
    return numbers


def _arguments(rng, dtypes, width, odd_layout):
    dtype = dtypes["x"]
    n = rng.choice([0, 3, 8, 15, 16, 17, 33, 63, 64, 70, 131, 200, 270, 300, 530, 1100])
    n = min(n, 1000 // width // {"complex128": 2, "uint8": 0.125}.get(dtype, 1) - 2)
    n = int(n)
    columns = width + (rng.random() < 0.1)
    shapes = {"x": (n,), "y": (n + 2,), "w": (width * (n + 1),), "p": (n, columns), "q": (n, width), "t": (32,)}
    shapes |= {"k": (n,), "r": (n,), "out": (rng.choice([width, width, 1]) * (n + 1),)}
    if rng.random() < 0.2:
        name = rng.choice(["y", "w", "p", "out", "r"])
        shapes[name] = (max(shapes[name][0] - rng.choice([1, 2, 3, n // 2]), 0), *shapes[name][1:])
    views, high = {}, rng.choice([8, 99, 100, 100])
    for name, shape in shapes.items():
        shape = (max(shape[0], 3), *shape[1:])
        numbers = _numbers(rng, dtypes[name], 31 if name == "k" else high)
        if name == "k" and dtypes[name] != "uint8" and rng.random() < 0.3:
            numbers[rng.randrange(131)] = rng.choice([-1, -32, -33, 31, 32])
        steps = (shape[1], 1) if len(shape) > 1 else (-1 if name == odd_layout else 1,)
        buffer, at_end, gap = len(views), rng.random() < 0.6, rng.choice([0, 0, 0, 16, 48])
        if name in ("out", "q") and rng.random() < 0.25:
            other = views[rng.choice("xywp" + "t" * (name == "out"))]
            buffer, at_end, gap = other.buffer, other.at_end, other.gap + rng.choice([0, 0, 16, 32, 64, 128])
        views[name] = View(dtypes[name], shape, steps, buffer, at_end, gap, numbers)
    return [*views.values(), Scalar("int", n)]


def random_loop(seed):
    """The source of `kernel`, and calls to try. Successive seeds take the kinds of statement in turn."""
    rng = random.Random(seed)
    dtype = rng.choice(_DTYPES)
    writer = _Writer(rng, dtype)
    kinds = [KINDS[seed % len(KINDS)], *rng.choices(KINDS, k=rng.choice([0, 0, 0, 1, 1, 2]))]
    body = [line for kind in rng.sample(kinds, len(kinds)) for line in getattr(writer, kind)()]
    # After a write, an overflow is raised and not left to CPython.
    lines = ["r[0] = 0", *writer.starts, f"for i in {rng.choice(_RANGES)}:", *[f"    {line}" for line in body]]
    if seed % 7 == 0:
        lines = [
            *lines[: len(writer.starts) + 1],
            "for _ in range(n % 3):",
            *[f"    {x}" for x in lines[len(writer.starts) + 1 :]],
        ]
    if seed % 3 == 0:
        lines.append(
            f"for i in range(len(x)):\n        if {writer.test(rare=True)}: break\n    else: i = -1\n    n += i"
        )
    lines.append(f"return ({''.join(f'{name}, ' for name in writer.results)}n)")
    source = "\n".join(["def kernel(x, y, w, p, q, t, k, r, out, n):", *[f"    {line}" for line in lines], ""])
    dtypes = dict.fromkeys(["x", "y", "w", "p", "q", "t", "out"], dtype)
    dtypes |= {
        "k": rng.choice(["int64", "int32", "uint8"]),
        "r": rng.choice(["uint8", "int8", "int16", "int32", "int64"]),
    }
    odd_layout = rng.choice([None] * 12 + ["x", "y", "out"])
    return source, [_arguments(rng, dtypes, writer.width, odd_layout) for _ in range(10)]
