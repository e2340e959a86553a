"""Seeded random Python kernels, held against CPython.

They mix dtypes and Python numbers in nested loops over arrays that overlap, are strided, and end at a guard
page. Each variable keeps one type, so that the only departure left is the width of a Python int.
"""

import ast
import ctypes
import linecache
import math
import mmap
import random
import warnings

import numpy as np

import hussar

DTYPES = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64", "bool_"]
LENGTHS = (0, 1, 3, 4, 7, 8, 16, 31, 32, 33, 70, 131)
_PAGES = 4
_libc = ctypes.CDLL(None)


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        common = rng.choices(DTYPES, k=2)
        self.arrays = {name: (rng.choice(common), rank) for name, rank in (("a", 1), ("b", 1), ("c", 1), ("m", 2))}
        self.scalars = {"k": "int", "x": "float", "s": common[0], "t": common[1], "n": "int"}
        self.counters = []
        self.lines = ["def kernel(a, b, c, m, k, x, s, t):", "    n = 0"]
        self.indent = 1

    def add(self, line):
        self.lines.append("    " * self.indent + line)

    def block(self, line, body):
        self.add(line)
        self.indent += 1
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
            f"{i} + k",
            f"-{i}",
            f"len(a) - 1 - {i}",
            f"{i} // 2",
            f"{i} % 3",
            f"2 * {i}",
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
        return rng.choice(choices)

    def any_type(self):
        return self.rng.choice([*self.scalars.values(), *[dtype for dtype, _ in self.arrays.values()]])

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
        forms += [f"abs({x})", f"(-{x})", f"({x} // {small})", f"({x} % {small})"]
        if "float" in type:
            forms += [f"({x} / {y})", f"({x} * 0.5)", f"({x} / {small})"]
            forms += (
                [f"math.sqrt(abs({x}))", f"math.sqrt({x})"] if type == "float" else [f"np.sqrt({x})", f"np.floor({x})"]
            )
        else:
            forms += [f"({x} {op} {y})" for op in ("&", "|", "^", "//", "%")] + [
                f"({x} >> 3)",
                f"({x} << 2)",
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

    def branch(self):
        arm = self.rng.choice([self.store, self.accumulate, self.statements])
        self.block(f"if {self.condition()}:", arm)
        if self.rng.random() < 0.5:
            self.block("else:", arm)

    def leave(self):
        way = self.rng.choice(["break", "continue", "return k, x, s, t, -n", "raise ValueError('stop')"])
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
        if rng.random() < 0.15:
            name = rng.choice("abc")
            header = f"for {i}, {i}{i} in enumerate({name}):"
            self.scalars[i * 2] = self.arrays[name][0]
        self.counters.append(i)
        self.block(header, self.body if stop != "len(m)" else self.loop)
        self.counters.pop()
        self.scalars.pop(i * 2, None)

    def statements(self):
        kinds = [self.store, self.store, self.accumulate, self.accumulate] * 3 + [self.branch] * 4 * (self.indent < 5)
        self.rng.choice(kinds + [self.leave, self.loop][: 2 if len(self.counters) < 2 else 1])()

    def body(self):
        for _ in range(self.rng.choice((1, 1, 2, 3))):
            self.statements()


def _numbers(rng, dtype, count):
    if dtype == "bool_":
        return [rng.random() < 0.5 for _ in range(count)]
    if "float" in dtype:
        edges = [0.0, -0.0, math.inf, math.nan, 1e30, 0.1]
        usual = [rng.randint(-8, 400) / 4 for _ in range(count)]
    else:
        limits = np.iinfo("int64" if dtype == "int" else dtype)
        edges = [limits.min, limits.max, limits.max // 2, 0]
        usual = [rng.randint(max(limits.min, -2), 100 if count > 1 else 3) for _ in range(count)]
    share = rng.choice((0, 0, 0.02, 0.3))
    return [rng.choice(edges) if rng.random() < share else number for number in usual]


def _guarded():
    """Bytes with a page on either side that must not be touched."""
    pages = mmap.mmap(-1, (_PAGES + 2) * mmap.PAGESIZE)
    whole = np.frombuffer(pages, np.uint8)
    for page in (0, _PAGES + 1):
        assert _libc.mprotect(ctypes.c_void_p(whole.ctypes.data + page * mmap.PAGESIZE), mmap.PAGESIZE, 0) == 0
    return whole[mmap.PAGESIZE : -mmap.PAGESIZE]


def _arguments(writer, seed, layout_seed):
    rng, layout = random.Random(seed), random.Random(layout_seed)
    usual, arrays, buffers = rng.choice(LENGTHS), [], []
    for dtype, rank in writer.arrays.values():
        shared = [buffer for buffer in buffers if buffer.dtype == getattr(np, dtype)]
        buffers.append(rng.choice(shared) if shared and rng.random() < 0.3 else _guarded().view(getattr(np, dtype)))
        length = usual if rng.random() < 0.92 else rng.choice(LENGTHS)
        step, count = layout.choice((1, 1, 1, 1, 1, 2, -1)), length * (3 if rank == 2 else 1)
        gap, span = rng.choice((0, 0, 0, 1, 2, 9)), count * abs(step)
        start = gap if rng.random() < 0.3 else len(buffers[-1]) - span - gap
        array = buffers[-1][start : start + span][::step]
        array[:] = _numbers(rng, dtype, count)
        arrays.append(array if rank == 1 else array.reshape((3, length), order=layout.choice("CCCF")))
    types = [writer.scalars[name] for name in "kxst"]
    scalars = [{"int": int, "float": float}.get(t) or getattr(np, t) for t in types]
    return [*arrays, *(make(_numbers(rng, type, 1)[0]) for make, type in zip(scalars, types, strict=True))]


class _NarrowInts(ast.NodeTransformer):
    """Makes CPython's ints 64 bits wide."""

    def _checked(self, node):
        return ast.Call(ast.Name("fit", ast.Load()), [self.generic_visit(node)], [])

    visit_BinOp = visit_UnaryOp = visit_Call = _checked  # noqa: N815

    def visit_AugAssign(self, node):
        node = self.generic_visit(node)
        if isinstance(node.target, ast.Name):
            return [node, ast.parse(f"fit({node.target.id})").body[0]]
        return node


def _fit(value):
    if type(value) is int and not -(2**63) <= value < 2**63:
        raise OverflowError
    return value


def _outcome(function, args):
    try:
        with warnings.catch_warnings(action="ignore"):
            result = repr(function(*args))
    except (ArithmeticError, IndexError, ValueError) as error:
        result = type(error).__name__
    return [result, *(repr(arg.tolist()) for arg in args[:4])]


def check_random_kernel(seed, calls=6):
    writer = _Writer(random.Random(seed))
    for _ in range(writer.rng.choice((1, 1, 2))):
        writer.loop()
    source = "\n".join([*writer.lines, "    return k, x, s, t, n\n"])
    name = f"<random kernel {seed}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    plain, narrow = ({"np": np, "math": math, "fit": _fit} for _ in range(2))
    exec(compile(source, name, "exec"), plain)
    exec(compile(ast.unparse(_NarrowInts().visit(ast.parse(source))), "<reference>", "exec"), narrow)
    compiled = hussar.jit(plain["kernel"])
    for call in range(calls):
        expected, got = (_outcome(f, _arguments(writer, f"{seed} {call}", seed)) for f in (narrow["kernel"], compiled))
        differences = [(ours, theirs) for ours, theirs in zip(got, expected, strict=True) if ours != theirs]
        assert not differences, f"seed {seed}, call {call}, {writer.arrays}:\n{source}(got, expected) {differences[0]}"
    return compiled
