"""Seeded random IR programs that end and have no undefined behaviour.

They have every scalar op at every width, more live values than any CPU has registers, calls with many arguments
and results, cycles with several entries, and counted loops over overlapping arrays, of the kind that get versioned
and vectorised.
"""

import random

from hussar.ir import flow, ops
from hussar.ir.builder import Builder, Variable
from hussar.ir.function import Access, Block, Callee, Function, Signature
from hussar.ir.printer import format_module
from hussar.ir.types import BOOL, F32, F64, I8, I16, I32, I64, INTEGERS
from support.execute import AREA_BYTES, Address, random_number

NUMBERS = (I8, I16, I32, I64, F32, F64)
_ARRAY = Access("array", bounded=True)
_LENGTH = 100  # at most; two such arrays fit in an area, wherever the second starts
_PURE = [op for op in ops.BY_NAME.values() if op.meaning and "T" in op.operands and op is not ops.REMASK]
_CHECKED = (ops.CHECKED_ADD, ops.CHECKED_SUB, ops.CHECKED_MUL)
_OVERFLOWS = (ops.ADD_OVERFLOWS, ops.SUB_OVERFLOWS, ops.MUL_OVERFLOWS)
_FITS = {
    ops.ZEXT: lambda old, new: old.bits < new.bits,
    ops.SEXT: lambda old, new: old.bits < new.bits,
    ops.TRUNC: lambda old, new: old.bits > new.bits,
    ops.FCONVERT: lambda old, new: old is not new,
    ops.TO_BITS: lambda old, new: old.bits == new.bits,
    ops.FROM_BITS: lambda old, new: old.bits == new.bits,
}


def typings(op):
    """Each (T, result type) that the op has on scalars."""
    for main in (BOOL, *NUMBERS):
        if main.kind in op.over and op.result != "U":
            yield main, main if op.result == "T" else BOOL
        elif main.kind in op.over:
            yield from (
                (main, new) for new in NUMBERS if new.kind in op.to and _FITS.get(op, lambda *_: True)(main, new)
            )


OPS_BY_RESULT = {}
for _op in _PURE:
    for _main, _result in typings(_op):
        OPS_BY_RESULT.setdefault(_result, {}).setdefault(_op, []).append(_main)


def defined_op(b, op, type, args):
    """The op, on operands that are first kept away from its undefined and unspecified cases."""
    args = list(args)
    if op in ops.DIVISIONS:
        x, y = args
        if y.op is not ops.CONST or y.aux in (0, -1):
            bad = b.op(ops.OR, b.op(ops.EQ, y, 0), b.op(ops.AND, b.op(ops.EQ, y, -1), b.op(ops.EQ, x, type.lowest)))
            args[1] = b.op(ops.SELECT, bad, 1, y)
    elif op is ops.FTOSI:
        args[0] = b.op(ops.SELECT, b.op(ops.FLT, b.op(ops.FABS, args[0]), 2.0 ** (type.bits - 1)), args[0], 0.0)
    elif op in (ops.TO_BITS, ops.COPYSIGN):  # a NaN's bits are not specified
        args[-1] = b.op(ops.SELECT, b.op(ops.FEQ, args[-1], args[-1]), args[-1], 1.0)
    return b.append(op, type, tuple(args))


def random_program(seed):
    """The module's text, and lists of arguments for its function `main`."""
    rng = random.Random(seed)
    module = {}
    for name in ("leaf", "helper")[: rng.choice((0, 0, 0, 1, 2))]:
        params, results = (tuple(rng.choices((BOOL, *NUMBERS), k=rng.randint(0, most))) for most in (22, 3))
        module[name] = _Writer(rng, name, Signature(params, results, True), module, []).write(rng.randint(1, 3))
    elements = rng.choices(NUMBERS, k=2) * 2
    scalars = tuple(rng.choices((BOOL, I64, *NUMBERS), k=rng.randint(1, 8)))
    signature = Signature((I64,) * 2 * len(elements) + scalars, tuple(rng.choices(NUMBERS, k=rng.randint(1, 4))), True)
    module["main"] = _Writer(rng, "main", signature, module, elements).write(rng.choice((1, 1, 2, 2, 3, 8)))
    if rng.random() < 0.95:
        for function in module.values():
            _drop_needless_parameters(function)
    calls = [[*_arrays(rng, elements), *(random_number(rng, type) for type in scalars)] for _ in range(4)]
    return format_module(module), calls


def _around_a_vector(rng):
    return rng.choice((2, 4, 4, 8, 8, 16, 32)) + rng.choice((-1, 0, 1))


def _arrays(rng, elements):
    """An address and a length for each."""
    usual = rng.choice((rng.randint(0, 5), _around_a_vector(rng), _around_a_vector(rng), 19, 35, rng.randint(64, 70)))
    shared = rng.random() < 0.15  # integers of all widths then overlap, at any byte
    for type in elements:
        offset = rng.choice((0, 0, 1, _around_a_vector(rng), usual - 1, AREA_BYTES // 16, AREA_BYTES // 16 + 2))
        offset = max(offset, 0) * type.size
        yield Address(I64, offset + rng.randint(0, 1)) if shared and type.kind == "int" else Address(type, offset)
        yield usual if rng.random() < 0.9 else rng.randint(0, _LENGTH)


def _drop_needless_parameters(function):
    """The builder passes every variable through every block, which would be most of a program's cost."""
    flow.analyse(function)
    same = {}

    def resolved(value):
        while value in same:
            value = same[value]
        return value

    count = None
    while count != len(same):
        count = len(same)
        for block in function.blocks[1:]:
            for param, *args in zip(block.params, *(edge.args for edge in block.incoming), strict=True):
                if param not in same and len(sources := set(map(resolved, args)) - {param}) == 1:
                    same[param] = sources.pop()
    for block in function.blocks:
        for value in (*block.values, block.end):
            value.args = tuple(map(resolved, value.args))
        for edge in block.edges:
            edge.args = [resolved(arg) for p, arg in zip(edge.target.params, edge.args, strict=True) if p not in same]
    for block in function.blocks:
        block.params = [param for param in block.params if param not in same]


class _Writer:
    def __init__(self, rng, name, signature, callees, elements):
        self.rng, self.callees = rng, list(callees.values())
        self.b = b = Builder(Function(name, signature, exported=name == "main" or rng.random() < 0.5))
        params = b.block.params
        self.arrays = [(t, params[2 * n], b.op(ops.INSIDE, params[2 * n + 1], 2**56)) for n, t in enumerate(elements)]
        self.variables = {type: [Variable(type) for _ in range(rng.choice((1, 2, 3, 9)))] for type in (BOOL, *NUMBERS)}
        self.counters = []
        self.depth = 0
        self.kept = set()  # variables that the loop being written only accumulates into, or leaves alone
        self.shown = []  # variables that the results depend on, whatever their types
        self.types = NUMBERS
        given = params[2 * len(elements) :]
        for type, variables in self.variables.items():
            for variable in variables:
                b.write(variable, rng.choice([p for p in given if p.type is type] * 2 + [self.constant(type)]))

    def write(self, statements):
        self.statements(statements)
        b, results = self.b, []
        for type in b.function.signature.results:
            total = self.expression(type, 1)
            for variable in self.variables[type]:
                total = b.op(ops.FADD if type.kind == "float" else ops.XOR, total, b.read(variable))
            while self.shown and type is not BOOL:
                total = b.op(ops.FADD if type.kind == "float" else ops.XOR, total, self.cast(self.shown.pop(), type))
            results.append(total)
        b.ret(*results)
        return b.finish()

    def cast(self, variable, type):
        b, value = self.b, self.b.read(variable)
        if value.type.kind == "float" and type.kind == "int":
            value = defined_op(b, ops.TO_BITS, INTEGERS[value.type.bits], [value])
        if value.type is type:
            return value
        if type.kind == "float":
            return b.convert(ops.FCONVERT if value.type.kind == "float" else ops.SITOF, type, value)
        return b.convert(ops.SEXT if value.type.bits < type.bits else ops.TRUNC, type, value)

    def constant(self, type):
        return self.b.const(type, random_number(self.rng, type))

    def expression(self, type, depth):
        rng, b = self.rng, self.b
        if depth == 0 or rng.random() < 0.1:
            return self.operand(type)
        if type is I64 and rng.random() < 0.08:
            return b.op(rng.choice(_CHECKED), self.small(), self.expression(I64, 0), aux="overflow")
        if type is BOOL and rng.random() < 0.05:
            return b.op(rng.choice(_OVERFLOWS), self.expression(I64, depth - 1), self.expression(I64, 0))
        op, mains = rng.choice(list(OPS_BY_RESULT[type].items()))
        main = rng.choice([t for t in mains if t in self.types] or mains)
        args = [self.expression(BOOL if letter == "C" else main, rng.randrange(depth)) for letter in op.operands]
        if op is ops.SELECT and rng.random() < 0.7:
            args[0] = self.condition()
            if main is not BOOL and rng.random() < 0.4:  # the lesser or the greater
                tests = (ops.FLT, ops.FLT, ops.FLE) if main.kind == "float" else (ops.LT, ops.ULE)
                args[0] = b.op(rng.choice(tests), *rng.sample(args[1:], 2))
        return defined_op(b, op, type, args)

    def operand(self, type):
        rng = self.rng
        arrays = [array for array in self.arrays if array[0] is type]
        if arrays and rng.random() < (0.6 if self.counters else 0.02):
            return self.b.load(type, self.element(rng.choice(arrays)), _ARRAY)
        if type is I64 and self.counters and rng.random() < 0.3:
            return rng.choice(self.counters)
        variable = rng.choice(self.variables[type])
        return self.constant(type) if rng.random() < 0.25 or variable in self.kept else self.b.read(variable)

    def small(self):
        type = self.rng.choice([t for t in self.types if t.kind == "int" and t is not I64] or [I8])
        return self.b.convert(self.rng.choice((ops.SEXT, ops.ZEXT)), I64, self.operand(type))

    def condition(self):
        rng, type = self.rng, self.rng.choice(self.types)
        if self.counters and rng.random() < 0.25:
            sides = [self.index(), rng.choice([self.b.const(I64, rng.randint(-2, 40)), *[a[2] for a in self.arrays]])]
            return self.b.op(rng.choice((ops.LT, ops.LE, ops.ULT, ops.NE, ops.EQ)), *rng.sample(sides, 2))
        tests = (ops.FLT, ops.FLE, ops.FEQ, ops.FNE) if type.kind == "float" else (ops.LT, ops.LE, ops.ULT, ops.EQ)
        return self.b.op(rng.choice(tests), self.operand(type), self.operand(type))

    def index(self):
        rng, b = self.rng, self.b
        roll = rng.random()
        if not self.counters or roll < 0.02:
            return b.const(I64, rng.randint(-3, 2))
        i = self.counters[-1] if roll < 0.93 else rng.choice(self.counters)
        if roll < 0.75:
            return i
        if roll < 0.95:
            return b.op(ops.CHECKED_ADD, i, rng.choice((-3, -2, -1, -1, 1, 1, 3, self.counters[0])), aux="overflow")
        if roll < 0.96:  # any number, so often near a limit
            return b.op(rng.choice(_CHECKED), i, self.b.read(rng.choice(self.variables[I64])), aux="overflow")
        if roll < 0.98:
            return b.op(ops.CHECKED_SUB, b.op(ops.ADD, rng.choice(self.arrays)[2], -1), i, aux="overflow")
        return b.op(ops.FLOORMOD, self.expression(I64, 1), rng.choice((3, 4, 30)))

    def element(self, array, index=None):
        type, data, length = array
        b = self.b
        checked = b.op(ops.INDEX, index or self.index(), length, aux="index")
        return b.op(ops.ADD, data, b.op(ops.MUL, checked, type.size))

    def statements(self, count):
        kinds = [self.assign] * 5 + [self.check, self.call, self.shuffle, self.probe, self.probe]
        if self.depth < 2:
            kinds += [self.crowd]
        if self.depth < 3:
            kinds += [self.branch] * 2 + [self.tangle] * (not self.counters)
        if self.arrays:
            kinds += (
                [self.pun]
                + [self.store] * 3 * len(self.counters[:1])
                + [self.loop] * (7, 1, 0)[min(len(self.counters), 2)]
            )
        self.depth += 1
        for _ in range(count):
            self.rng.choice(kinds)()
        self.depth -= 1

    def assign(self):
        type = self.rng.choice((BOOL, *NUMBERS))
        self.b.write(variable := self.rng.choice(self.variables[type]), self.expression(type, 3))
        if type is not BOOL and variable not in self.shown:
            self.shown.append(variable)

    def probe(self):
        """Comparisons that only just can or cannot be decided beforehand, each giving a bit of a result."""
        rng, b = self.rng, self.b
        type = rng.choice((I64, I64, I64, I32, I8))
        x = self.operand(type)
        near = [x, *(b.op(ops.ADD, x, rng.choice((-1, 1, 2, type.highest, type.lowest + 1))) for _ in range(2))]
        small = [b.op(ops.FLOORMOD, rng.choice((x, self.operand(type))), rng.choice((2, 3, -3))) for _ in range(2)]
        for _ in range(3):
            op = rng.choice((ops.ADD, ops.SUB, ops.MUL, ops.MUL, ops.SMIN, ops.SMAX, ops.AND, ops.XOR))
            small.append(b.op(op, rng.choice(small), rng.choice((*small, -1, 2))))
        near.append(b.op(rng.choice((ops.ADD, ops.SUB)), x, rng.choice(small)))
        variable = rng.choice(self.variables[type])
        bits = b.read(variable)
        for pair in (rng.sample(near, 2), rng.sample(near, 2), *((each, rng.randint(-3, 3)) for each in small[1:])):
            test = b.op(rng.choice((ops.LT, ops.LE)), *rng.sample(pair, 2))
            bits = b.op(ops.ADD, b.op(ops.SHL, bits, 1), b.convert(ops.ZEXT, type, test))
        b.write(variable, bits)
        self.shown.append(variable)

    def shuffle(self):
        """In a loop, this makes cycles of moves."""
        variables = self.variables[self.rng.choice(NUMBERS)]
        values = [self.b.read(variable) for variable in variables]
        for variable, value in zip(variables, self.rng.sample(values, len(values)), strict=True):
            self.b.write(variable, value)

    def crowd(self):
        """Up to 40 values of one class stay live across other statements."""
        rng, b = self.rng, self.b
        type = rng.choice(NUMBERS)
        mix = (ops.FADD, ops.FSUB) if type.kind == "float" else (ops.ADD, ops.SUB, ops.XOR)
        held = [self.operand(type)]
        for _ in range(rng.choice((8, 16, 40))):
            held.append(b.op(rng.choice(mix), rng.choice(held), self.operand(type)))
        self.statements(rng.randint(1, 2))
        total, *others = rng.sample(held, len(held))
        for value in others:
            total = b.op(rng.choice(mix), total, value)
        b.write(variable := rng.choice(self.variables[type]), total)
        self.shown.append(variable)

    def store(self):
        array = self.rng.choice(self.arrays)
        value = self.expression(array[0], 2)
        self.b.store(self.element(array), value, _ARRAY)

    def pun(self):
        """Accesses of other widths to the bytes of one integer."""
        rng, b = self.rng, self.b
        array = rng.choice(self.arrays)
        if array[0].kind != "int":
            return
        start = self.element(array, b.const(I64, rng.choice((0, -1))) if not self.counters else None)
        types = rng.choices([type for type in INTEGERS.values() if type.size <= array[0].size], k=2)
        parts = [(type, b.op(ops.ADD, start, rng.randint(0, array[0].size - type.size))) for type in types]
        for step, (type, address) in enumerate(parts * 2):
            if step == 1:
                b.store(address, self.operand(type), _ARRAY)
            else:
                variable = rng.choice(self.variables[type])
                b.write(variable, b.op(ops.ADD, b.read(variable), b.load(type, address, _ARRAY)))
                self.shown.append(variable)

    def accumulate_in_memory(self):
        array = self.rng.choice([array for array in self.arrays if array[0].kind == "int"] or self.arrays)
        (type, _, _), b = array, self.b
        place = self.element(array, b.const(I64, self.rng.choice((0, 2, -1))))
        total = b.op(ops.ADD if type.kind == "int" else ops.FADD, b.load(type, place, _ARRAY), self.expression(type, 1))
        b.store(place, total, _ARRAY)

    def store_small_sum(self):
        """Computed in more bits than it needs."""
        rng, b, value = self.rng, self.b, self.small()
        for _ in range(rng.randint(1, 3)):
            op = rng.choice((ops.ADD, ops.SUB, ops.MUL, ops.SMIN, ops.XOR, ops.SHL, ops.ASHR, ops.LSHR))
            value = b.op(op, value, rng.choice((self.small(), self.small(), 1, 7, 15, 16, 17, 32)))
        array = rng.choice(self.arrays)
        conversion = ops.SITOF if array[0].kind == "float" else ops.TRUNC
        b.store(self.element(array), value if array[0] is I64 else b.convert(conversion, array[0], value), _ARRAY)

    def accumulate(self):
        rng, b = self.rng, self.b
        type = rng.choice((I64, *self.types))
        variable = rng.choice(self.variables[type])
        self.kept.add(variable)
        self.shown.append(variable)
        total, term = b.read(variable), self.expression(type, 1)
        if type.kind == "float":
            b.write(variable, b.op(ops.SELECT, b.op(ops.FLT, *rng.sample([total, term], 2)), term, total))
        elif type is I64 and rng.random() < 0.5:
            b.write(variable, b.op(rng.choice(_CHECKED[:2]), total, rng.choice((1, 2, self.small())), aux="overflow"))
        else:
            op = rng.choice((ops.ADD, ops.SUB, ops.MUL, ops.XOR, ops.AND, ops.OR, ops.SMIN, ops.UMAX))
            b.write(variable, b.op(op, total, term))

    def check(self):
        b = self.b
        rare = b.op(ops.AND, self.condition(), b.op(ops.EQ, self.operand(self.rng.choice((I8, I32))), 7))
        payload = [self.operand(type) for type in self.rng.choices((I64, F64), k=self.rng.randint(0, 3))]
        if self.rng.random() < 0.5:
            b.check(b.op(ops.NOT, rare), "check", *payload)
            return
        failing, onward = Block(), Block()
        b.branch(rare, failing, onward)
        b.place(failing)
        b.fail("fail", *payload)
        b.place(onward)

    def call(self):
        rng, b = self.rng, self.b
        if not self.callees or rng.random() < 0.2:
            tame = b.convert(ops.SITOF, F64, self.operand(I16))
            results = [b.pure_call("fmod", F64, tame, b.const(F64, 2.5))]
        else:
            callee = rng.choice(self.callees)
            results = b.call(Callee(callee.name, callee.signature), *map(self.operand, callee.signature.params))
        for result in results:
            b.write(rng.choice(self.variables[result.type]), result)

    def branch(self, arm=None):
        b, join = self.b, Block()
        arms = [Block(cold=self.rng.random() < 0.05), Block()]
        b.branch(self.condition() if self.rng.random() < 0.7 else self.expression(BOOL, 2), *arms)
        for block in arms:
            b.place(block)
            if arm is None:
                self.statements(self.rng.randint(0, 2))
            elif self.rng.random() < 0.7:
                arm()
            b.jump(join)
        b.place(join)

    def tangle(self):
        """Blocks that branch to each other at random, until their fuel is used up."""
        rng, b = self.rng, self.b
        blocks, out, fuel = [Block() for _ in range(rng.randint(1, 4))], Block(), Variable(I32)
        b.write(fuel, rng.randint(1, 6))
        b.branch(self.condition(), blocks[0], rng.choice(blocks))
        for block in blocks:
            b.place(block)
            self.statements(rng.randint(0, 2))
            b.write(fuel, b.op(ops.SUB, b.read(fuel), 1))
            b.branch(b.op(ops.LT, 0, b.read(fuel)), onward := Block(), out)
            b.place(onward)
            b.branch(self.condition(), rng.choice(blocks), rng.choice(blocks))
        b.place(out)

    def loop(self):
        rng, b = self.rng, self.b
        low = b.const(I64, rng.choice((0, 0, 1, 2))) if not self.counters or rng.random() < 0.6 else self.counters[0]
        high = b.op(ops.CHECKED_SUB, rng.choice(self.arrays)[2], rng.choice((0, 1, 1, 2)), aux="overflow")
        plain = rng.random() < 0.6
        if rng.random() < 0.12:
            high = b.const(I64, rng.randint(0, 5))
        if not plain or self.counters:
            high = b.op(ops.SMIN, high, rng.choice((5, 11, 19)))
        step = rng.choice((1, 1, 1, 1, 1, -1, -1, 2, -3, None))
        rises = step is None or step > 0
        step = step or b.op(ops.ADD, b.op(ops.AND, self.operand(I64), 3), 1)
        bias = None
        if rng.random() < 0.1:  # the counter ends beside the limit of its type
            high = b.op(ops.SMAX, high, 0)
            bias = b.op(ops.SUB, I64.highest - 1, high) if rises else b.const(I64, I64.lowest + 3)
            low, high = b.op(ops.ADD_SAT, bias, b.op(ops.SMAX, low, 0)), b.op(ops.ADD, bias, high)
        header, body, out = Block(I64), Block(), Block()
        b.jump(header, low if rises else b.op(ops.ADD, high, -1))
        (i,) = b.place(header)[:1]
        test = rng.choice((ops.LT, ops.LT, ops.LT, ops.LE))
        b.branch(b.op(test, i, high) if rises else b.op(test, low, i), body, out)
        b.place(body)
        self.counters.append(b.op(ops.CHECKED_SUB, i, bias, aux="overflow") if bias else i)
        self._plain_body() if plain else self.statements(rng.randint(1, 3))
        if rng.random() < 0.1:
            b.branch(self.condition(), onward := Block(), out)
            b.place(onward)
        self.counters.pop()
        b.jump(header, b.op(ops.ADD_SAT, i, step))
        b.place(out)

    def _plain_body(self):
        rng = self.rng
        self.types = [array[0] for array in self.arrays] + [INTEGERS[self.arrays[0][0].bits]]
        for _ in range(rng.randint(1, 3)):
            rarer = (self.check, self.accumulate_in_memory, self.store_small_sum)
            statement = rng.choice((self.store, self.store, self.store, self.accumulate, self.accumulate, *rarer))
            self.branch(statement) if rng.random() < 0.25 else statement()
        self.types, self.kept = NUMBERS, set()
