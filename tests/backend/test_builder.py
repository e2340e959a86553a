"""The public interface of the back end, run in this process."""

import ctypes
import gc
import operator
import os
import random
from functools import partial

import numpy as np
import pytest

from hussar import backend as hb
from hussar.backend import BuildError, Module, Signature, Struct, boolean, f32, f64, i8, i32, i64, pointer, u8, u64

NUMBERS = {
    i8: [-128, -3, 1, 5, 127], u8: [1, 5, 128, 255], hb.i16: [-300, 7], hb.u16: [3, 65000], i32: [-(2**31), -7, 3],
    hb.u32: [2, 2**32 - 1], i64: [-(2**62), -7, 3], u64: [5, 2**63 + 2**40], f32: [-2.5, 0.75, 100.0],
    f64: [-2.5, 0.75, 2.0**63 + 2**40], boolean: [False, True],
}  # fmt: skip


def compiled(params, result, body):
    module = Module()
    f = module.function("f", Signature(params, result), export=True)
    f.ret(body(f, *f.params))
    return module.load().function(f)


@pytest.mark.parametrize("type", [i8, u8, i64, u64, f32])
def test_operators_go_by_the_type(type):
    meanings = {"+": operator.add, "*": operator.mul, ">": operator.gt, "<=": operator.le, "/": operator.truediv}
    if type is not f32:
        meanings |= {"/": lambda x, y: abs(x) // abs(y) * (-1 if (x < 0) != (y < 0) else 1), "max": max}
        meanings |= {">>": lambda x, y: x >> y % (8 * type.size), "%": lambda x, y: x - meanings["/"](x, y) * y}
    for name, meaning in meanings.items():
        result = boolean if name in (">", "<=") else type
        function = compiled([type, type], result, lambda f, x, y, name=name: f.binary(name, x, y))
        pairs = [(x, y) for x in NUMBERS[type] for y in NUMBERS[type]]
        assert [function(*pair) for pair in pairs] == [result.ctype(meaning(*pair)).value for pair in pairs], name


@pytest.mark.parametrize("source", NUMBERS)
def test_conversions_are_casts(source):
    def body(f, x, room):
        for number, type in enumerate(NUMBERS):
            f.store(f.convert(x, type), room, 8 * number)

    function, room = compiled([source, pointer], None, body), (ctypes.c_int64 * len(NUMBERS))()
    for x in NUMBERS[source]:
        function(x, room)
        for number, type in enumerate(NUMBERS):
            integral = type.name[0] in "iu"
            expected = type.ctype(int(x) if integral else x).value
            if not (integral and isinstance(x, float) and expected != int(x)):  # which C leaves undefined
                assert type.ctype.from_buffer(room, 8 * number).value == expected, (x, type)


def test_a_bool_from_c_is_only_its_low_byte():
    function = compiled([boolean], i64, lambda f, x: f.select(x, i64(1), 2))
    dirty = ctypes.cast(function, ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64))
    assert (dirty(0x7700), dirty(0x7701)) == (2, 1)


def test_variables_in_a_loop_over_memory():
    def total(f, data, count):
        i, sum = f.variable(i64), f.variable(i32)
        test, body, done = f.label(), f.label(), f.label()
        f.place(test)
        f.branch(f.binary("<", f.get(i), count), body, done)
        f.place(body)
        f.set(sum, f.binary("+", f.get(sum), f.load(i32, data, f.binary("*", f.get(i), 4))))
        f.set(i, f.binary("+", f.get(i), 1))
        f.jump(test)
        f.place(done)
        return f.get(sum)

    numbers = np.arange(101, dtype=np.int32)
    assert compiled([pointer, i64], i32, total)(numbers.ctypes.data, len(numbers)) == 5050


@pytest.mark.parametrize(("type", "lowest"), [(i8, -128), (u8, 0)])
def test_switch(type, lowest):
    keys = range(lowest + 1, lowest + 256, 11)

    def body(f, x):
        cases, default = {key: f.label() for key in keys}, f.label()
        f.switch(x, cases, default)
        for key, label in cases.items():
            f.place(label)
            f.ret(2 * key)
        f.place(default)
        return 999

    function, everything = compiled([type], i32, body), range(lowest, lowest + 256)
    assert [function(x) for x in everything] == [2 * x if x in keys else 999 for x in everything]


def test_a_struct_is_passed_as_a_copy():
    pair, module = Struct(f64, i32), Module()
    bump = module.function("bump", Signature([pair], pair))
    (own,) = bump.params
    bump.store(bump.binary("+", bump.load(i32, own, pair.offsets[1]), 1), own, pair.offsets[1])
    bump.ret(own)
    f = module.function("f", Signature([pair], pair), export=True)
    f.call(bump, *f.params)
    f.ret(f.call(bump, f.call(bump, *f.params)))
    result = module.load().function(f)(pair.ctype(0.5, 40))
    assert (result.m0, result.m1) == (0.5, 42)


def test_data_and_symbols_last_as_long_as_a_function():
    module, unary = Module(), Signature([i32], i32)
    negate = module.function("negate", unary)
    negate.ret(negate.unary("-", *negate.params))
    table = module.data("täble", b"\xff", negate, module.external("given", unary), module.external("abs", unary))
    calls = module.data("calls", zeros=4, writable=True, export=True)
    f = module.function("f", Signature([i64, i32], i32), export=True)
    f.store(f.binary("+", f.load(i32, calls), 1), calls)
    f.ret(f.call(f.load(pointer, table, f.binary("*", f.params[0], 8)), f.params[1], signature=unary))
    loaded = module.load({"given": ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda x: 10 * x)})
    function, count = loaded.function(f), ctypes.c_int.from_address(loaded.address("calls"))
    del loaded
    gc.collect()
    assert ([function(1, 4), function(2, 4), function(3, -5)], count.value) == ([-4, 40, 5], 3)


def off_its_path(f, used_first):
    yes, no, after = f.label(), f.label(), f.label()
    f.branch(f.binary("==", f.params[0], 0), yes, no)
    f.place(yes)
    value = f.unary("-", f.params[0])
    if used_first:
        f.place(after)
        f.ret(value)
        f.place(no)
        return lambda: f.jump(after)
    f.place(no)
    return lambda: f.ret(value)


MISUSES = {
    "expected i32, found f64": lambda m, f: f.binary("+", f.params[0], f64(1)),
    "0.5 is no i32": lambda m, f: f.binary("+", f.params[0], 0.5),
    "256 does not fit u8": lambda m, f: u8(256),
    "does not fit f32": lambda m, f: f32(1e300),
    "1 has no type": lambda m, f: f.binary("+", 1, 2),
    "none of the operators": lambda m, f: f.binary("**", f.params[0], 2),
    "<< does not work on f64": lambda m, f: f.binary("<<", f64(1), 2),
    "read it with get": lambda m, f: f.unary("-", f.variable(i32)),
    "not known until the program runs": lambda m, f: bool(f.params[0]),
    "expected pointer, found i32": lambda m, f: f.load(i32, f.params[0]),
    "expected boolean, found i32": lambda m, f: f.branch(f.params[0], f.label(), f.label()),
    "is given 0 arguments": lambda m, f: f.call(f),
    "needs a Signature": lambda m, f: f.call(m.data("d")),
    "f returns i32": lambda m, f: f.ret(),
    "nothing can follow": lambda m, f: (f.ret(0), f.ret(0)),
    "placed already": lambda m, f: [f.place(label) for label in [f.label()] * 2],
    "another function": lambda m, f: f.ret(m.function("g", f.signature).params[0]),
    "another module": lambda m, f: f.load(i32, Module().data("d")),
    "named 'f' already": lambda m, f: m.data("f"),
    "printable": lambda m, f: m.data("a\0b"),
    "data holds bytes": lambda m, f: m.data("d", "text"),
    "a slot's size": lambda m, f: f.slot(-1),
    "called, but not defined": lambda m, f: m.function("g", Signature([i32], variadic=True)),
    "must be a Scalar or a Struct": lambda m, f: Signature([int]),
    "999 does not fit u8": lambda m, f: hb.Constant(u8, 999),
    'use binary("=="': lambda m, f: f.select(f.params[0] == 0, i32(1), 2),
    "libraries is a list": lambda m, f: (f.ret(0), m.write("unwritten", "shared", libraries=iter(["libz.so.1"]))),
    "the path must be": lambda m, f: (f.ret(0), m.write(None, "shared")),
    "must end with": lambda m, f: m.text(),
    "label that is not placed": lambda m, f: (f.jump(f.label()), m.load()),
    "no symbol 'nowhere'": lambda m, f: (f.ret(f.call(m.external("nowhere", Signature([], i32)))), m.load()),
    "must export a function `main`": lambda m, f: (f.ret(0), m.write("unwritten")),
    "unknown target": lambda m, f: (f.ret(0), m.write("unwritten", "shared", target="arm64-macos")),
}


@pytest.mark.parametrize("message", MISUSES)
def test_misuse(message):
    module = Module()
    with pytest.raises(BuildError) as raised:
        MISUSES[message](module, module.function("f", Signature([i32], i32), export=True))
    assert message in str(raised.value)


@pytest.mark.parametrize("used_first", [False, True])
def test_a_value_off_its_path_raises_at_once_and_building_goes_on(used_first):
    module = Module()
    f = module.function("f", Signature([i32], i32), export=True)
    misuse = off_its_path(f, used_first)
    with pytest.raises(BuildError, match="keep it in a variable"):
        misuse()
    f.ret(7)
    assert module.load().function(f)(1) == 7


def random_graph(rng):
    """Blocks of statements over three variables and a cell of memory, each with the blocks that it may lead to."""
    count = rng.randint(1, 7)

    def statement():
        return rng.randrange(4), rng.choice("+-*^"), rng.randrange(4), rng.randrange(4), rng.randint(-3, 9)

    def block():
        statements = [statement() for _ in range(rng.choice([0, 0, 1, 3]))]
        return statements, rng.randrange(4), rng.choices(range(count + 1), k=rng.choice([1, 1, 2, 2, 6]))

    return [block() for _ in range(count)]


def follow(graph, x):
    """None if it does not end soon."""
    meanings = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": operator.xor}
    state, at = [x, 0, 0, 1], 0
    for _ in range(300):
        if at == len(graph):
            return sum(state) % 2**64
        statements, tested, targets = graph[at]
        for to, name, left, right, number in statements:
            state[to] = i64.ctype(meanings[name](state[left], state[right]) + number).value
        if len(targets) == 2:
            at = targets[state[tested] >= 7]
        else:
            at = targets[state[tested] if 0 <= state[tested] < len(targets) else -1]
    return None


def build_graph(graph, f, x, cell):
    variables, labels = [f.variable(i64) for _ in range(3)], [f.label() for _ in range(len(graph) + 1)]

    def get(number):
        return f.get(variables[number]) if number < 3 else f.load(i64, cell)

    f.set(variables[0], x)
    for label, (statements, tested, targets) in zip(labels, graph, strict=False):
        f.place(label)
        for to, name, left, right, number in statements:
            value = f.binary("+", f.binary(name, get(left), get(right)), number)
            f.set(variables[to], value) if to < 3 else f.store(value, cell)
        *cases, default = [labels[target] for target in targets]
        if len(cases) == 1:
            f.branch(f.binary("<", get(tested), 7), *cases, default)
        else:
            f.switch(get(tested), dict(enumerate(cases)), default)
    f.place(labels[-1])
    return f.convert(f.binary("+", f.binary("+", get(0), get(1)), f.binary("+", get(2), get(3))), u64)


def test_any_graph_of_jumps():
    """Endless loops, empty ones, and those with several entries are among them."""
    for seed in (147, *range(int(os.environ.get("HUSSAR_GRAPHS", "60")))):
        graph = random_graph(random.Random(seed))
        function = compiled([i64, pointer], u64, partial(build_graph, graph))
        for x in (-5, 0, 2, 8):
            if (expected := follow(graph, x)) is not None:
                assert function(x, ctypes.byref(ctypes.c_int64(1))) == expected, seed
