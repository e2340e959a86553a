"""Seeded random Python kernels of whole-array code, with arguments for them.

They put stores between an expression and its use, alias arrays, and carry them through loops, branches, tuples,
optionals and calls. All arrays of a kernel have one dtype, and each name one kind of shape, so the arrays mostly
broadcast. Floats are never summed, so every result is exact.
"""

import random

from support.execute_python import Scalar
from support.random_python import random_layout, random_numbers, random_view

# Kinds of shape, where n is the length of the arguments.
LONG, SHORT, TABLE, SQUARE = KINDS = "n", "3", "3, n", "3, 3"
_NAMES = {LONG: "abuv", SHORT: "pq", TABLE: "mw", SQUARE: "z"}
_ROWS = {TABLE: LONG, SQUARE: SHORT}
_TABLES = {row: table for table, row in _ROWS.items()}
_LENGTHS = (0, 1, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7, 8, 9, 17, 33, 70, 90)

# Each takes two arrays of one kind and an int, and gives such an array. Those with one return are spliced.
_HELPERS = {
    "blend": ["return x * 2 + y"],
    "flip": ["return x[::-1]"],
    "nested": ["t = blend(y, x, k)", "return flip(t, x, k) - t"],
    "bump": ["t = y + 1", "x += 1", "return t"],
    "pick": ["if k & 1:", "    return x", "return y[::-1]"],
    "maybe_new": ["if k > 0:", "    return x - y", "return y"],
    "overwrite": ["if k < 0:", "    return y", "x[...] = y", "return x"],
    "descend": ["if k & 3 == 0:", "    return x", "return descend(x + y, x, k - 1)[::-1]"],
    "repeat": ["for _ in range(k & 3):", "    x, y = x + y, x", "return y"],
    "risky": ["t = x + y", "if k == 2:", "    raise ValueError('stop')", "return t"],
    "pair": ["if k == 1:", "    return x, x + y", "t = y * 3", "return t, t"],
}


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.dtype = rng.choice(("int64", "int64", "float64", "float64", "int32", "uint8", "float32"))
        self.type = f"np.{self.dtype}"
        self.names = {LONG: ["a", "b"], SHORT: [], TABLE: ["m"], SQUARE: []}
        self.lines = ["def kernel(a, b, m, k, s):", "    n, o, g = len(a), a if k > 5 else None, (a, m)"]
        self.counters = []
        self.indent = 1

    def add(self, line):
        self.lines.append("    " * self.indent + line)

    def one(self, *forms):
        """Each form is text, or a function that writes it."""
        form = self.rng.choice(forms)
        return form() if callable(form) else form

    def kind(self):
        return self.rng.choices(KINDS, (6, 3, 2, 1))[0]

    def integer(self):
        return self.one("0", "1", "-1", "2", "k", *self.counters * 2)

    def row(self):
        return self.one("0", "1", "-1", f"{self.integer()} % 3", self.integer)

    def number(self, depth=1):
        if depth <= 0 or self.rng.random() < 0.4:
            return self.one("s", "s", f"{self.type}(2)", f"{self.type}(7)")
        x, exact = self.array(self.kind(), depth - 1), "int" in self.dtype
        return self.one(
            lambda: f"{self.array(self.one(LONG, SHORT), depth - 1)}[{self.row()}]",
            lambda: f"{self.array(TABLE, depth - 1)}[{self.row()}, {self.integer()}]",
            f"{self.type}({x}.sum())" if exact else f"{self.type}(({x} > s).sum())",
            f"{x}.max()" if exact else f"{self.type}({x}.argmin())",
            f"{self.type}({x}.size & 7)",
            lambda: f"{self.type}(({self.array(LONG, depth - 1)}[{self.mask(LONG, 0)}] > s).sum())",
        )

    def mask(self, kind, depth):
        other = self.one(self.number, lambda: self.array(kind, 0))
        return f"({self.array(kind, depth)} {self.one('<', '>', '!=')} {other})"

    def indices(self, kind):
        if kind != LONG:
            return self.one("[2, 0, 0]", f"np.array([1, {self.row()}, 0])")
        return self.one("np.arange(n)[::-1]", "np.arange(n) // 2", f"np.arange(n) - {self.integer()}")

    def view(self, kind, inner):
        """`inner` writes an array of a given kind."""
        forms = [lambda: f"{inner(kind)}[{self.one('::-1', ':', '..., ::-1')}]"]
        if kind in _TABLES:
            forms.append(lambda: f"{inner(_TABLES[kind])}[{self.row()}]")
        if kind == SHORT:
            forms.append(lambda: f"{inner(LONG)}[{self.one(':3', '-3:', '2::-1')}]")
            forms.append(lambda: f"{inner(self.one(TABLE, SQUARE))}[:, {self.row()}]")
        if kind == SQUARE:
            forms += [lambda: f"{inner(SQUARE)}.T", lambda: f"{inner(TABLE)}[:, :3]"]
        return self.one(*forms)

    def fresh(self, kind):
        forms = [f"np.zeros(({kind},), {self.type})", f"np.full(({kind},), {self.number(0)})"]
        if kind == SHORT:
            forms += [f"np.array([{self.number(0)}, s, {self.number(0)}])"] * 3
        if kind in _ROWS:
            return self.one(*forms, f"np.arange({kind.replace(',', ' *')}).astype({self.type}).reshape({kind})")
        return self.one(*forms, f"np.arange({kind}).astype({self.type})")

    def place(self, kind):
        """A name, or a view of one."""
        if self.names[kind] and self.rng.random() < 0.75:
            return self.rng.choice(self.names[kind])
        if kind == SQUARE and not self.names[kind]:
            return f"{self.place(TABLE)}[:, :3]"
        return self.view(kind, self.place)

    def call(self, kind, depth, name=None):
        name = name or self.rng.choice(list(_HELPERS))
        return f"{name}({self.array(kind, depth)}, {self.array(kind, 0)}, {self.integer()})"

    def array(self, kind, depth):
        if depth <= 0:
            carried = {LONG: ["g[0]", "(a if o is None else o)"], TABLE: ["g[1]"]}.get(kind, [])
            return self.one(*[lambda: self.place(kind)] * 12, lambda: self.fresh(kind), *carried)

        def inner(kind=kind):
            return self.array(kind, self.rng.randrange(depth))

        def operand():
            stretched = [lambda: inner(_ROWS[kind]), lambda: f"{inner(SHORT)}[:, None]"] if kind in _ROWS else []
            return self.one(inner, inner, inner, self.number, lambda: f"{inner()}[:1]", "3", *stretched)

        forms = [lambda: f"({inner()} {self.one('+', '-', '*')} {operand()})"] * 6
        forms += [lambda: self.view(kind, inner)] * 2
        forms += [lambda: self.call(kind, depth - 1, self.one(*list(_HELPERS)[:-1]))] * 3
        forms += [
            lambda: f"({operand()} {self.one('-', '//')} {inner()})",
            lambda: self.one("(-{})", "abs({})", "{}.copy()", "np.ascontiguousarray({})").format(inner()),
            lambda: f"np.where({self.mask(kind, depth - 1)}, {inner()}, {operand()})",
            lambda: f"({inner()} if {self.condition()} else {inner()})",
            lambda: f"{inner()}[{self.indices(kind)}]",
            lambda: f"np.fmax({inner()}, {operand()})" if "int" in self.dtype else f"({inner()} / {operand()})",
            lambda: f"{inner()}.cumsum(axis={self.one('0', '-1')}, dtype={self.type})",
            lambda: f"{inner()}.flatten().reshape({kind})",
        ]
        if kind in _TABLES and "int" in self.dtype:
            table, axis = self.one((_TABLES[kind], 0), (TABLE, 1) if kind == SHORT else (TABLE, 0))
            forms += [lambda: f"{inner(table)}.{self.one('sum', 'max')}(axis={axis}).astype({self.type})"] * 2
        return self.one(*forms)

    def condition(self):
        return self.one(
            f"{self.integer()} < k",
            f"(k + {self.integer()}) & 1",
            "n > 3",
            lambda: f"{self.mask(self.kind(), 0)}.{self.one('any', 'all')}()",
        )

    def define(self):
        kind = self.kind()
        value, name = self.array(kind, self.rng.choice((0, 1, 1, 2, 2))), self.rng.choice(_NAMES[kind])
        self.add(f"{name} = {value}")
        if name not in self.names[kind]:
            self.names[kind].append(name)

    def store(self):
        kind = self.kind()
        target, value, update = self.place(kind), self.array(kind, self.rng.randrange(3)), self.one("=", "+=", "*=")
        self.add(
            self.one(
                f"{target}[{self.row()}] {update} {self.number()}",
                f"{target}[{self.row()}] {update} s",
                f"{target}[...] {update} {value}",
                f"{target}[1:] {update} {value}[:-1]",
                f"{target}[{self.mask(kind, 0)}] {update} {self.number(0)}",
                f"c = {self.mask(kind, 0)}; {target}[c] {update} {value}[c] - {self.place(kind)}[c]",
                f"c = {self.mask(kind, 0)}; {target}[c] = {value}[c][::-1]",
                f"{target}[{self.indices(kind)}] {update} {value}",
                f"np.subtract({value}, {self.place(kind)}, out={target})",
                f"{target.removesuffix('.T')} += {value}",
                self.call(kind, 0, self.one("bump", "overwrite")),
            )
        )

    def carry(self):
        x, y = self.rng.sample(self.names[LONG], 2)
        self.add(
            self.one(
                f"{x}, {y} = {y}, {x}",
                f"{x}, {y} = {self.call(LONG, 1, 'pair')}",
                f"g = ({self.array(LONG, 1)}, {self.array(TABLE, self.rng.randrange(2))})",
                f"{x}, m = g",
                f"o = {self.array(LONG, 1)}" + self.one("", f" if {self.condition()} else None"),
                f"s = {self.number(2)}",
                f"s = {self.type}(len({self.array(LONG, 1)}[{self.mask(LONG, 1)}]))",
            )
        )

    def block(self, header):
        """What is first defined in it is not used after it."""
        self.add(header)
        outside = {kind: list(names) for kind, names in self.names.items()}
        self.indent += 1
        self.statements(self.rng.randint(1, 3))
        self.indent -= 1
        self.names = outside

    def branch(self):
        self.block(f"if {self.condition()}:")
        if self.rng.random() < 0.5:
            self.block("else:")

    def loop(self):
        counter = "ij"[len(self.counters)]
        self.counters.append(counter)
        self.block(f"for {counter} in range({self.one('2', '3', 'k', 'min(n, 4)')}):")
        self.counters.pop()

    def leave(self):
        ways = ["raise ValueError('stop')", "return s, a, b, m", *["break", "continue"] * 2 * bool(self.counters)]
        self.add(f"if {self.condition()}:")
        self.add(f"    {self.one(*ways)}")

    def statements(self, count):
        for _ in range(count):
            nested = [self.branch, self.loop] * 2 if self.indent < 3 else []
            self.one(*[self.define] * 7, *[self.store] * 4, *[self.carry] * 2, self.leave, *nested)


def _arguments(rng, dtype, layouts):
    shortest = 0 if set(layouts) == {(1, False)} else 2  # or else the layouts change, and it is compiled again
    usual, views = max(rng.choice(_LENGTHS), shortest), []
    for rank, layout in zip((1, 1, 2), layouts, strict=True):
        views.append(random_view(rng, dtype, rank, layout, usual if rng.random() < 0.97 else max(shortest, 1), views))
    return [*views, Scalar("int", rng.randint(-1, 3)), Scalar(dtype, *random_numbers(rng, dtype, 1))]


def random_array_kernel(seed):
    """The source of a function `kernel` and its helpers, and lists of arguments for it."""
    rng = random.Random(seed)
    writer = _Writer(rng)
    writer.statements(rng.randint(2, 5))
    for kind in KINDS:  # the last uses, long after the definitions
        for name in writer.names[kind]:
            if name not in "abm" and rng.random() < 0.8:
                writer.add(f"s += {name}[{'0, ' * (kind in _ROWS)}-1]" if kind != LONG else f"b = b - {name}")
    writer.add(f"return s, {writer.array(LONG, rng.randrange(2))}, b, {writer.array(TABLE, 0)}")
    source = "\n".join(writer.lines) + "\n"
    for name, body in reversed(_HELPERS.items()):
        if f"{name}(" in source:
            source += f"\n\ndef {name}(x, y, k):\n" + "".join(f"    {line}\n" for line in body)
    layouts = [random_layout(rng, rank) for rank in (1, 1, 2)]
    return source, [_arguments(rng, writer.dtype, layouts) for _ in range(6)]
