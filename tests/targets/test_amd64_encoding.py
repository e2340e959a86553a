"""Every encoding of the table against llvm-mc, over boundary and random operands."""

import random
import re
import subprocess

import pytest

from hussar.codegen.assemble import assemble
from hussar.ir.parser import parse_module
from hussar.opt.pipeline import optimise
from hussar.targets import target_named
from hussar.targets.amd64.encode import MemoryOperand, Only, encode, encoding_for, encodings_of, spell
from hussar.targets.amd64.encodings import ENCODINGS
from hussar.targets.amd64.registers import ALL, OPMASKS, R12, R13, RAX, RBP, RCX, RSP, UPPER_XMM, XMM
from support.random_ir import random_program

SAMPLES = 12
OFFSETS = (0, 0, 1, -1, 127, 128, -128, -129, 2**31 - 1, -(2**31), 64, 127 * 4, 128 * 16, 127 * 64, -128 * 64)
UNDER_OPMASKS = ("vpblendm", "vmovdqu", "vpadd", "vpsub", "vaddp", "vsubp", "vmulp", "vpcompress")


def random_operand(rng, evex, role, kinds, width):
    if role == "C":
        return RCX
    if role == "I":
        low, high = (0, 255) if kinds == "u" else (-(1 << 8 * width - 1), (1 << 8 * width - 1) - 1)
        return rng.choice((low, high, 2, rng.randint(low, high)))
    kind = rng.choice(kinds)
    if kind != "m":
        return rng.choice({"x": XMM + UPPER_XMM * evex, "k": OPMASKS, "r": ALL[:16]}[kind])
    base = rng.choice((RSP, RBP, R12, R13, *ALL[:16]))
    scaled = rng.choice([None] * 8 + [register for register in ALL[:16] if register is not RSP])
    return MemoryOperand(base, scaled, rng.choice((1, 2, 4, 8)) if scaled else 1, rng.choice(OFFSETS))


def has_shorter_twin(name, operands):
    """LLVM knows a few short encodings that the table does without."""
    immediate = bool(operands) and isinstance(operands[-1], int)
    if name == "vmovaps":
        return MemoryOperand not in map(type, operands) and operands[0].number < 8 <= operands[1].number < 16
    if name.startswith("vpcmp") and immediate:
        return operands[-1] == 0
    if name in ("shl", "shr", "sar"):
        return operands[-1] == 1
    return immediate and operands[0] is RAX and name in ("add", "or", "and", "sub", "xor", "cmp", "test")


def samples(rng, name, size, encoding):
    for _ in range(SAMPLES * 20):
        operands = tuple(
            map(random_operand, [rng] * 4, [encoding.evex] * 4, encoding.roles, encoding.classes, encoding.widths)
        )
        if encoding.evex and name.startswith(UNDER_OPMASKS) and rng.random() < 0.5:
            operands += (Only(rng.choice(OPMASKS), operands[0].kind == "x" and rng.random() < 0.5),)
        if encoding_for(name, size, operands) is encoding and not has_shorter_twin(name, operands):
            yield operands


def llvm_mc(tool, text, *options):
    command = [tool("llvm-mc"), "-triple=x86_64", "-x86-asm-syntax=intel", *options]
    result = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()[:2000]
    return result.stdout


def test_every_encoding_has_llvms_bytes(tool):
    rng = random.Random(0)
    instructions = []
    for name, rows in ENCODINGS.items():
        for size in sorted({size for _, _, sizes in rows for size in sizes}):
            for encoding in encodings_of(name, size):
                source = samples(rng, name, size, encoding)
                instructions += [(name, size, next(source)) for _ in range(SAMPLES)]
    lines = [spell(*instruction) for instruction in instructions]
    found = re.findall(r"encoding: \[(.*)\]", llvm_mc(tool, "\n".join(lines), "-show-encoding").decode())
    theirs = [bytes(int(byte, 16) for byte in text.split(",")) for text in found]
    ours = [encode(*instruction) for instruction in instructions]
    assert [(line, a.hex(), b.hex()) for line, a, b in zip(lines, ours, theirs, strict=True) if a != b] == []


def test_an_operand_without_a_encoding_is_refused():
    with pytest.raises(ValueError, match="add of size 8 has no encoding"):
        encode("add", 8, (RAX, 2**31))


@pytest.mark.parametrize("level", ["amd64:v1", "amd64:v3", "amd64:v4"])
def test_listings_are_assembly(level, tool):
    for seed in range(4):
        module, target = parse_module(random_program(seed)[0]), target_named(level)
        optimise(module, target)
        assert b"\x7fELF" in llvm_mc(tool, assemble(module, target, listing=True).listing, "-filetype=obj")
