"""Seeded random Python kernels, with arguments for them.

They mix dtypes and Python numbers in nested loops over arrays that overlap, are strided, and lie against a guard
page. The variables `u` and `v` take numbers of several types, and each other one keeps its own.
"""

import math
import random

import numpy as np

from support.execute_python import Scalar, View, class_named

DTYPES = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64", "bool_"]
_LENGTHS = (0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 70, 131)
_LIMITS = (127, 128, 255, 256, -129, 2**31 - 1, 2**31, -(2**31), 2**32, 2**53 + 1, 2**62, 2**63 - 1, -(2**63) + 1)
_STARTS = ("0", "0", "0.0", "1", "-1", "255", "10**9", "math.inf", "-math.inf", "0.1", "False", "k", "x")


def _gives(type, other):
    """Whether arithmetic between the two has the first one's type."""
    return (class_named(type)(1) * class_named(other)(1)).__class__ is class_named(type)


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        common = rng.choices(DTYPES, k=2)
        self.arrays = {name: (rng.choice(common), rank) for name, rank in (("a", 1), ("b", 1), ("c", 1), ("m", 2))}
        self.scalars = {"k": "int", "x": "float", "s": common[0], "t": common[1], "n": "int"}
        self.counters = []
        self.lines = ["def kernel(a, b, c, m, k, x, s, t):", "    n = 0"]
        self.lines += [f"    {name} = {rng.choice(_STARTS)}" for name in "uv"]
        # The types that meet in `u` and `v`. NumPy's bools have too few operators.
        self.mixed = [type for type in (*common, rng.choice(("int", "float"))) if type != "bool_"] * rng.randint(0, 1)
        self.indent = 1

    def add(self, line):
        self.lines.append("    " * self.indent + line)

    def block(self, header, body, *first_lines):
        self.add(header)
        self.indent += 1
        for line in first_lines:
            self.add(line)
        body()
        self.indent -= 1

    def index(self):
        rng = self.rng
        if not self.counters:
            return rng.choice(["0", "-1", "k", "1"])
        i = self.counters[-1]
        unusual = [
            f"{i} + 1",
            f"{i} - 1",
            f"{i} - {rng.choice((2, 3, 7))}",
            f"{i} + k",
            f"-{i}",
            f"len(a) - 1 - {i}",
            f"{i} // 2",
            f"{i} % 3",
            f"2 * {i}",
            f"k * {i}",
            f"{i} - len(a)",
        ]
        return i if rng.random() < 0.75 else rng.choice([*unusual, "0", "n", self.counters[0]])

    def element(self, name):
        if self.arrays[name][1] == 1:
            return f"{name}[{self.index()}]"
        row = self.counters[0] if len(self.counters) > 1 else self.rng.choice(["0", "-1", "1"])
        return f"{name}[{row}, {self.index()}]" if self.rng.random() < 0.85 else f"{name}[{self.index()}, {row}]"

    def operand(self, type):
        """Of exactly that type."""
        rng = self.rng
        choices = [self.element(name) for name, (dtype, _) in self.arrays.items() if dtype == type] * 2
        choices += [name for name, own in self.scalars.items() if own == type]
        if type == "int":
            choices += [*self.counters, "len(b)", str(rng.randint(-3, 9))]
            if rng.random() < 0.04:  # no constant, since arithmetic on constants alone may exceed 64 bits
                return f"({rng.choice(_LIMITS)} | len(b) & 1)"
        return rng.choice(choices)

    def types(self):
        return [*self.scalars.values(), *[dtype for dtype, _ in self.arrays.values()]]

    def any_type(self):
        return self.rng.choice(self.types())

    def expression(self, type, depth):
        rng = self.rng
        if depth == 0:
            return self.operand(type)
        x, y = (self.expression(type, rng.randrange(depth)) for _ in range(2))
        small = rng.choice(["1", "2", "3", "7", "10", "100"])
        forms = [f"({x} if {self.condition()} else {y})", f"min({x}, {y})", f"max({x}, {y})"]
        if type == "bool_":
            return rng.choice([*forms, f"({x} & {y})", f"({x} ^ {y})", f"(~{x})"])
        forms += [f"({x} {op} {other})" for op in "+-*" for other in (y, y, small)]
        other = self.operand(rng.choice([other for other in self.types() if _gives(type, other)]))
        forms += [f"({left} {rng.choice('+-*')} {right})" for left, right in ((x, other), (other, x))] * 2
        if type == "int":
            forms += [f"({rng.choice([*self.counters, 'len(a)'])} {op} {rng.choice(_LIMITS)})" for op in "+-*"]
        forms += [f"abs({x})", f"(-{x})", f"({x} // {small})", f"({x} % {small})"]
        if "float" in type:
            forms += [f"({x} / {y})", f"({x} * 0.5)", f"({x} / {small})"]
            forms += (
                [f"math.sqrt(abs({x}))", f"math.sqrt({x})"] if type == "float" else [f"np.sqrt({x})", f"np.floor({x})"]
            )
        else:
            forms += [f"({x} {op} {y})" for op in ("&", "|", "^", "//", "%")]
            forms += [
                f"({x} >> {rng.choice((3, 3, 16, 32))})",
                f"({x} << 2)",
                f"({x} {rng.choice(['<<', '>>'])} ({y} & 71 | len(b) & 1))",
                f"(~{x})",
            ]
        source = self.any_type()
        # NumPy leaves it to the CPU what a float beyond an integer type's range becomes.
        if "float" in type or "float" not in source or type == "int":
            forms += [f"{'' if type in ('int', 'float') else 'np.'}{type}({self.expression(source, depth - 1)})"] * 3
        return rng.choice(forms)

    def condition(self):
        rng = self.rng
        left = self.any_type()
        right = rng.choice([self.operand(left), self.operand(left), self.operand(self.any_type()), "0", "5"])
        right = right if rng.random() < 0.95 else rng.choice(_LIMITS)
        test = f"{self.operand(left)} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {right}"
        return test if rng.random() < 0.85 else f"{test} {rng.choice(['and', 'or', 'and not'])} {self.condition()}"

    def store(self):
        rng = self.rng
        name = rng.choice(list(self.arrays))
        type = self.arrays[name][0]
        source = type if rng.random() < 0.85 else "int"
        update = rng.choice(["=", "=", "+=", "*="])
        self.add(f"{self.element(name)} {update} {self.expression(source, rng.randint(0, 2))}")

    def accumulate(self):
        rng = self.rng
        name, type = rng.choice(list(self.scalars.items()))
        term = self.expression(type, rng.randint(0, 2))
        forms = [
            f"{name} += {term}",
            f"{name} = max({name}, {term})",
            f"{name} = min({term}, {name})",
            f"{name} = {term}",
        ]
        self.add(rng.choice([*forms, forms[0], "n += 1"]))

    def mix(self):
        """Write a statement that gives `u` or `v` another type, or uses it."""
        rng, (name, other) = self.rng, self.rng.sample("uv", 2)
        term = self.expression(rng.choice(self.mixed), rng.choice((0, 0, 1)))
        small, relation = rng.choice(["0", "1", "2", "-1", "0.5", "100"]), rng.choice(["<", ">", "<=", "==", "!="])
        forms = [f"{name} {op}= {operand}" for op in ("+", "+", "-", "*") for operand in (term, term, small)]
        forms += [
            f"{name} = {pick}({pair})" for pick in ("min", "max") for pair in (f"{name}, {term}", f"{term}, {name}")
        ]
        forms += [f"if {term} {relation} {name}: {name} = {term}", f"if {self.condition()}: {name} += {term}"] * 3
        forms += [f"{name} = {term} if {self.condition()} else {small}", f"{name} = {term} or {other}"]
        forms += [f"{name} = {term} {op} {other}" for op in ("/", "//", "%", "-")]
        forms += [f"{name} = abs({other})", f"{name} = -{other}", f"{name} = {other} / {small}", f"x = float({name})"]
        forms += [f"n += bool({name} {relation} {operand})" for operand in (term, small)]
        forms += [f"{self.element(array)} = {name}" for array, (dtype, _) in self.arrays.items() if "u" not in dtype]
        self.add(rng.choice(forms))

    def branch(self):
        arm = self.rng.choice([self.store, self.accumulate, self.statements])
        self.block(f"if {self.condition()}:", arm)
        if self.rng.random() < 0.5:
            self.block("else:", arm)

    def leave(self):
        way = self.rng.choice(["break", "continue", "return k, x, s, t, -n, u, v", "raise ValueError('stop')"])
        self.block(f"if {self.condition()}:", lambda: self.add(way))

    def loop(self):
        rng = self.rng
        i = "ijl"[len(self.counters)]
        stop = rng.choice(["len(a)", "len(b)", "len(c)", "m.shape[1]", "len(a) - 1"])
        if self.counters == [] and rng.random() < 0.3:
            stop = "len(m)"
        forms = [f"range({stop})"] * 5 + [f"range(1, {stop})", f"range({stop} - 1, -1, -1)", f"reversed(range({stop}))"]
        forms += [f"range(0, {stop}, 2)", f"range(k % 5, {stop}, k % 3 + 1)", f"range(min(3, {stop}))"]
        header = f"for {i} in {rng.choice(forms)}:"
        roll, first = rng.random(), []
        if roll < 0.15:
            name = rng.choice("abc")
            header = f"for {i}, {i}{i} in enumerate({name}):"
            self.scalars[i * 2] = self.arrays[name][0]
        elif roll < 0.22:
            self.add(f"{i} = -1")
            header, first = f"while {i} < {stop} - 1:", [f"{i} += 1"]
        elif roll < 0.29:  # the counter ends beside the limit of an int
            limit, sign = rng.choice(((2**63 - 1, "-"), (-(2**63), "+")))
            start = f"({limit} {sign} len(a))"
            header = f"for far in range({start}, {limit}, {rng.choice((1, 1, 3)) * (1 if sign == '-' else -1)}):"
            first = [f"{i} = far - {start}" if sign == "-" else f"{i} = {start} - far"]
        self.counters.append(i)
        self.block(header, self.body if stop != "len(m)" else self.loop, *first)
        self.counters.pop()
        self.scalars.pop(i * 2, None)

    def statements(self):
        kinds = [self.store, self.store, self.accumulate, self.accumulate] * 3 + [self.branch] * 4 * (self.indent < 5)
        kinds += [self.mix] * 16 * bool(self.mixed)
        self.rng.choice(kinds + [self.leave, self.loop][: 2 if len(self.counters) < 2 else 1])()

    def body(self):
        for _ in range(self.rng.choice((1, 1, 2, 3))):
            self.statements()


def random_numbers(rng, dtype, count):
    if dtype == "bool_":
        return [rng.random() < 0.5 for _ in range(count)]
    if "float" in dtype:
        edges = [0.0, -0.0, math.inf, math.nan, 1e30, 0.1]
        usual = [rng.randint(-8, 400) / 4 for _ in range(count)]
    else:
        limits = np.iinfo("int64" if dtype == "int" else dtype)
        edges = [limits.min, limits.min + 1, limits.max, limits.max - 1, limits.max // 2, limits.max // 2 + 1, 0]
        usual = [rng.randint(max(limits.min, -2), 100 if count > 1 else 3) for _ in range(count)]
    share = rng.choice((0, 0, 0.02, 0.3))
    return [rng.choice(edges) if rng.random() < share else number for number in usual]


def random_layout(rng, rank):
    """Steps and order are fixed for a kernel, since each new layout is compiled again."""
    return rng.choice((1, 1, 1, 1, 1, 1, 1, 2, -1)), rank == 2 and rng.random() < 0.25


def random_view(rng, dtype, rank, layout, length, earlier):
    (step, by_columns), size = layout, np.dtype(class_named(dtype)).itemsize
    shape, count = ((length,), length) if rank == 1 else ((3, length), 3 * length)
    steps = (step,) if rank == 1 else (step, 3 * step) if by_columns else (length * step, step)
    # The bytes of an integer would be no valid bool, and a NaN's are not specified.
    alike = [view for view in earlier if view.dtype == dtype or ("int" in view.dtype and "int" in dtype)]
    gap = rng.choice((0, 0, 0, 0, 1, 2, 9))
    buffer, at_end = len(earlier), rng.random() < 0.6
    if alike and rng.random() < 0.3:
        other = rng.choice(alike)
        buffer, at_end = other.buffer, other.at_end
        gap = rng.choice((0, 1, rng.choice(_LENGTHS), max(length - 1, 0), length))
    return View(dtype, shape, steps, buffer, at_end, gap * size, random_numbers(rng, dtype, count))


def _arguments(rng, writer, layouts):
    usual, views = rng.choice(_LENGTHS), []
    for (dtype, rank), layout in zip(writer.arrays.values(), layouts, strict=True):
        length = usual if rng.random() < 0.92 else rng.choice((max(usual - 1, 0), rng.choice(_LENGTHS)))
        views.append(random_view(rng, dtype, rank, layout, length, views))
    scalars = [Scalar(writer.scalars[name], *random_numbers(rng, writer.scalars[name], 1)) for name in "kxst"]
    if rng.random() < 0.15:
        scalars[0] = Scalar("int", rng.choice((usual, -usual, 2**63 - 2 - usual, -(2**63) + 1)) + rng.randint(-1, 1))
    return [*views, *scalars]


def random_kernel(seed):
    """The source of a function `kernel`, and lists of arguments for it."""
    rng = random.Random(seed)
    writer = _Writer(rng)
    for _ in range(rng.choice((1, 1, 2))):
        writer.loop()
    layouts = [random_layout(rng, rank) for _, rank in writer.arrays.values()]
    return "\n".join([*writer.lines, "    return k, x, s, t, n, u, v\n"]), [
        _arguments(rng, writer, layouts) for _ in range(6)
    ]
