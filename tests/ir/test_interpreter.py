"""The meanings of the ops against NumPy, and the builder's variables."""

import itertools

import numpy as np
import pytest

from hussar.ir import ops
from hussar.ir.builder import Builder, Variable
from hussar.ir.evaluate import evaluate
from hussar.ir.function import Block, Callee, Function, Signature
from hussar.ir.interpret import Failure, Interpreter, UndefinedBehaviour
from hussar.ir.parser import parse_module
from hussar.ir.types import BOOL, F32, F64, I8, I32, I64
from hussar.ir.verify import verify, verify_module
from support.execute import edge_numbers

SIGNED = (
    "add add sub subtract mul multiply neg negative abs abs floordiv floor_divide floormod mod srem fmod smin minimum"
)
UNSIGNED = "udiv floor_divide urem mod umin minimum umax maximum ult less ule less_equal"
FLOATS = """fadd add fsub subtract fmul multiply fdiv divide sqrt sqrt copysign copysign floor floor ceil ceil
            ftrunc trunc nearest rint feq equal fne not_equal flt less fle less_equal"""
TABLE = [
    (ours, theirs, type, f"{letter}{type.size}")
    for names, letter, types in ((SIGNED, "i", (I8, I64)), (UNSIGNED, "u", (I8, I64)), (FLOATS, "f", (F32, F64)))
    for ours, theirs in zip(names.split()[::2], names.split()[1::2], strict=True)
    for type in types
]


@pytest.mark.parametrize(("ours", "theirs", "type", "dtype"), TABLE)
def test_meanings_are_numpys(ours, theirs, type, dtype):
    op = ops.BY_NAME[ours]
    for operands in itertools.product(edge_numbers(type)[:24], repeat=len(op.operands)):
        result = evaluate(op, BOOL if op.result == "C" else type, [type] * len(operands), operands)
        if result is None:
            assert operands[1] == 0 or operands == (type.lowest, -1)
            continue
        with np.errstate(all="ignore"):
            expected = getattr(np, theirs)(*[np.array(x).astype(dtype) for x in operands]).item()
        assert repr(result) == repr(expected if isinstance(expected, float) else type.wrap(expected)), operands


@pytest.mark.parametrize("type", [I8, I32, I64], ids=str)
def test_bit_counts_are_those_of_the_digits(type):
    for number in edge_numbers(type):
        digits = f"{number % (1 << type.bits):0{type.bits}b}"
        expected = [digits.count("1"), *[type.bits - len(rest) for rest in (digits.lstrip("0"), digits.rstrip("0"))]]
        assert [evaluate(op, type, [type], [number]) for op in (ops.POPCOUNT, ops.CLZ, ops.CTZ)] == expected


def test_integers_round_once_to_single_precision():
    for number in (2**53 + 2**29 + 1, -(2**62) - 2**38 - 1, 2**24 + 1):
        assert evaluate(ops.SITOF, F32, [I64], [number]) == np.int64(number).astype(np.float32)


def test_variables_become_parameters():
    b = Builder(Function("fibonacci", Signature((I32,), (I64,))))
    left, low, high = Variable(I32), Variable(I64), Variable(I64)
    b.write(left, b.block.params[0])
    b.write(high, 1)
    header, body, done = Block(), Block(), Block()
    b.jump(header)
    b.place(header)
    b.branch(b.op(ops.LT, 0, b.read(left)), body, done)
    b.place(body)
    total = b.op(ops.ADD, b.read(low), b.read(high))
    b.write(low, b.read(high))
    b.write(high, total)
    b.write(left, b.op(ops.SUB, b.read(left), 1))
    b.jump(header)
    b.place(done)
    b.ret(b.read(low))
    verify(function := b.finish())
    assert [Interpreter({"fibonacci": function}).run("fibonacci", n) for n in (0, 1, 50)] == [[0], [1], [12586269025]]


def test_a_call_may_catch():
    inner = Builder(Function("inner", Signature((I64,), (I64,), fallible=True)))
    inner.ret(inner.op(ops.CHECKED_ADD, inner.block.params[0], 1, aux="overflow"))
    outer = Builder(Function("outer", Signature((I64,), (I64,))))
    outer.ret(outer.op(ops.ADD, outer.call(Callee("inner", outer.function.signature), *outer.block.params)[0], 100))
    module = {b.function.name: b.function for b in (inner, outer)}
    verify_module(module)
    assert [Interpreter(module).run("outer", x) for x in (5, I64.highest)] == [[106], [100]]


def test_exits_and_stray_accesses_are_reported():
    interpreter = Interpreter(
        parse_module("""
        function @get(i64, i64) -> (i8) fallible {
        b(p: i64, i: i64):
            j: i64 = index i, 3 {"outside"} at "a.py" get 2 0 2 1
            q: i64 = add p, j
            x: i8 = load q {m}
            return x
        }
        function @f(i64, i64) -> (i8) fallible {
        b(p: i64, i: i64):
            x: i8 = call p, i {@get(i64, i64) -> (i8) fallible} at "a.py" f 5 0 5 1
            return x
        }""")
    )
    address = interpreter.memory.map(bytearray([7, 255]))
    assert interpreter.run("f", address, -2) == [-1]
    with pytest.raises(Failure) as failure:
        interpreter.run("f", address, -4)
    assert (failure.value.reason, failure.value.payload) == ("outside", [-4, 3])
    assert [position.line for position in failure.value.trail] == [2, 5]
    with pytest.raises(UndefinedBehaviour, match="outside of every buffer"):
        interpreter.run("f", address, 2)
