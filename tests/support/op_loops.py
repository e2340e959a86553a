"""For each op, small loops that apply it to arrays: at every width, and with constants for operands."""

import random

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Access, Block, Function, Signature
from hussar.ir.printer import format_function
from hussar.ir.types import BOOL, I8, I64, INTEGERS
from support.execute import AREA_BYTES, Address, Trial, edge_numbers
from support.random_ir import OPS_BY_RESULT, defined_op

ARRAY = Access("array", bounded=True)
OPS = list(dict.fromkeys(op for by_op in OPS_BY_RESULT.values() for op in by_op))


def loop_of(op, main, result, constant, place, rounds):
    """out[i] = op(a[i], b[i], ...). Booleans are stored as bytes, and made by comparing integers."""
    read = I8 if main is BOOL else main
    written = INTEGERS[read.bits] if result is BOOL else result
    b = Builder(Function("loop", Signature((I64, I64, I64), ())))
    source, out, count = b.block.params
    header, body, done = Block(I64), Block(), Block()
    b.jump(header, 0)
    (i,) = b.place(header)
    b.branch(b.op(ops.LT, i, count), body, done)
    b.place(body)
    args = []
    for n, letter in enumerate(op.operands):
        type = INTEGERS[read.bits] if letter == "C" else read
        address = b.op(ops.ADD, source, b.op(ops.MUL, b.op(ops.ADD, i, 5 * n), type.size))
        value = b.load(type, address, ARRAY)
        args.append(b.op(ops.LT, value, 1) if letter == "C" or main is BOOL else value)
    if constant is not None:
        args[place] = b.const(main, constant)
    value = defined_op(b, op, result, args)
    stored = b.convert(ops.ZEXT, written, value) if result is BOOL else value
    b.store(b.op(ops.ADD, out, b.op(ops.MUL, i, written.size)), stored, ARRAY)
    b.jump(header, b.op(ops.ADD, i, 1))
    b.place(done)
    b.ret()
    return format_function(b.finish()), [[Address(read), Address(written, AREA_BYTES // 2), rounds]]


def trials(op, target, constants=2):
    rounds = 79 if target.vector_bytes > 32 else 37  # a vector of bytes, and a remainder
    rng = random.Random(op.name)
    for result, by_op in OPS_BY_RESULT.items():
        for main in by_op.get(op, ()):
            choices = [(None, -1)]
            if len(op.operands) > 1:
                numbers = edge_numbers(main)
                choices += [(rng.choice(numbers), 0)] * (op is not ops.SELECT)
                choices += [(number, -1) for number in rng.sample(numbers, constants)]
                choices += [(7, -1)] * (main.kind == "int")
            for constant, place in choices:
                text, calls = loop_of(op, main, result, constant, place, rounds)
                yield Trial(text, "loop", calls, target.byte_order)
