"""Constants, offsets, frames and branches beyond what one instruction can hold."""

import pytest

from hussar.ir.types import F32, F64, I8, I16, I32, I64
from support.execute import Address, Trial, edge_numbers

OFFSETS = [sign * (1 << power) + step for power in (8, 12, 15, 19, 31) for sign in (1, -1) for step in (-8, -1, 0, 2)]


def check(machine, lines, calls, signature="(i64) -> (i64) fallible", params="p: i64"):
    text = "\n".join([f"function @f{signature} {{", f"entry({params}):", *lines, "}"])
    machine.check(Trial(text, "f", calls, machine.target.byte_order), optimised=False)


def test_constants(machine):
    patterns = [0x00FF00FF00FF00FF, 0x7FFF0000FFFF, 0x123456789ABCDEF0, -0x123456780000, 0xFFFF0000, 0x80008000 << 16]
    lines = []
    for n, number in enumerate([*edge_numbers(I64), *patterns]):
        lines += [f"a{n}: i64 = add p, {16 * n}", f"store a{n}, {number} {{m}}"]
        lines += [f"b{n}: i64 = add p, {16 * n + 8}", f"x{n}: i64 = load b{n} {{m}}"]
        lines += [f"y{n}: i64 = {('add', 'and', 'or', 'xor', 'mul')[n % 5]} x{n}, {number}", f"store b{n}, y{n} {{m}}"]
    check(machine, [*lines, "return 0"], [[Address(I64)]])


@pytest.mark.parametrize("type", [I8, I16, I32, I64, F32, F64], ids=str)
def test_displacements(type, machine):
    lines = ["z: i64 = and i, 0", "w: i64 = add z, 8"]
    for n, offset in enumerate(OFFSETS):
        lines += [f"b{n}: i64 = sub p, {offset - 8 * n}", f"a{n}: i64 = add b{n}, {offset}"]
        lines += [f"c{n}: i64 = add b{n}, w", f"d{n}: i64 = add c{n}, {offset}"]
        source, sink = (f"a{n}", f"d{n}") if n % 3 else (f"d{n}", f"a{n}")
        lines += [f"x{n}: {type} = load {source} {{m}}", f"store {sink}, x{n} {{m}}"]
    check(machine, [*lines, "return 0"], [[Address(type), 5]], "(i64, i64) -> (i64)", "p: i64, i: i64")


@pytest.mark.parametrize("size", [4000, 40_000, 70_000, 1_100_000])
def test_frames(size, machine):
    lines = [f"s: i64 = slot {{{size}}}", "t: i64 = slot {8}", f"e: i64 = add s, {size - 8}"]
    lines += ["store s, p {m}", "store e, 2 {m}", "store t, a11 {m}", "r: f64 = pure_call 7.0, 2.0 {@fmod}"]
    lines += [f"{name}1: i64 = load {name} {{m}}" for name in "set"]
    lines += ["u: i64 = add s1, e1", "v: i64 = mul u, t1", "w: i64 = ftosi r", "x: i64 = add v, w", "return x"]
    params = ", ".join(["p: i64", *(f"a{n}: i64" for n in range(1, 12))])
    check(machine, lines, [list(range(3, 15))], f"({', '.join(['i64'] * 12)}) -> (i64)", params)


@pytest.mark.everywhere
def test_more_spill_slots_than_a_displacement_reaches(machine):
    count = 4200
    lines = [
        f"x{n}: i64 = add p, {n}" if n % 8 else f"x{n}: f64 = sitof x{n + 1 if n == 0 else n - 1}"
        for n in range(1, count)
    ]
    lines += ["s0: i64 = add p, 1"]
    for n in range(1, count):
        lines += [] if n % 8 else [f"y{n}: i64 = ftosi x{n}"]
        lines += [f"s{n}: i64 = {'add' if n % 3 else 'xor'} s{n - 1}, {'x' if n % 8 else 'y'}{n}"]
    check(machine, [*lines, f"return s{count - 1}"], [[9]])


@pytest.mark.everywhere
def test_branches_and_constants_far_away(machine):
    """Conditional branches reach 32 KiB on some CPUs."""
    count = 9000
    lines = ["jump loop(p, 0)", "loop(x0: i64, n: i64):", 'i: i64 = index n, 9 {"index"}', "low: i64 = and p, 4"]
    lines += [
        "f: f64 = sitof p",
        "g: f64 = fmul f, 1.37",
        "big: bool = flt 99.0, g",
        'y: i64 = checked_add p, p {"sum"}',
    ]
    lines += ["bit: bool = ne low, 0", "branch bit, skip(x0), test", "test:", "branch big, skip(y), long", "long:"]
    lines += [f"x{n + 1}: i64 = {('xor', 'add', 'mul')[n % 3]} x{n}, {'i' if n % 3 else 'p'}" for n in range(count)]
    lines += [f"jump skip(x{count})", "skip(z: i64):", "m: i64 = add n, 1", "more: bool = lt m, 2"]
    check(machine, [*lines, "branch more, loop(z, m), out", "out:", "return z"], [[3], [4], [1000], [2**62]])
