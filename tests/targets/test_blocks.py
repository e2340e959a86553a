import pytest

from hussar.codegen.assemble import assemble
from hussar.ir.parser import parse_module
from hussar.ir.types import I8
from support.execute import Address, Trial

SIZES = [*range(18), 24, 31, 32, 33, 63, 64, 65, 100, 128, 129, 255, 256, 257, 700, "n"]


def program(op, size):
    operands = f"to, from, {size}" if op == "copy_block" else f"to, {size}"
    return f"export function @f(i64, i64, i64) {{\nb(to: i64, from: i64, n: i64):\n{op} {operands}\nreturn\n}}"


@pytest.mark.parametrize("op", ["copy_block", "zero_block"])
def test_blocks_of_every_size_and_overlap(op, machine):
    calls = [[Address(I8, 20), Address(I8, source), 77] for source in (1000, 23, 17, 20)]
    for size in SIZES:
        machine.check(Trial(program(op, size), "f", calls, machine.target.byte_order), optimised=True)


def test_the_size_chooses_the_method(machine):
    def code(size):
        return assemble(parse_module(program("copy_block", size)), machine.target)

    assert code(64).relocations == []
    assert [symbol for _, symbol in code(257).relocations] == ["memmove"]
    assert bool(code(128).relocations) == (not machine.target.vector_bytes)
