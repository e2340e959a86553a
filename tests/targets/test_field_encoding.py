"""Every encoding of the targets that encode by fields against llvm-mc, over boundary and random operands."""

import importlib
import random
import subprocess
from functools import cache

import pytest

from hussar import targets
from hussar.codegen.assemble import assemble
from hussar.codegen.fields import from_here
from hussar.ir.parser import parse_module
from hussar.opt.pipeline import optimise
from support.machines import TRIPLETS
from support.random_ir import random_program

SAMPLES = 12
# With these options the assembler refuses what a level lacks.
CPUS = {
    "arm64:v8": ["-mcpu=generic"],
    "ppc64le:power8": ["-mcpu=pwr8"],
    "ppc64le:power9": ["-mcpu=pwr9"],
    "s390x:novector": ["-mcpu=z13", "-mattr=-vector"],
    "s390x:z13": ["-mcpu=z13"],
    "s390x:z14": ["-mcpu=z14"],
}
NEWEST = {level.partition(":")[0]: level for level in CPUS}


@cache
def candidates():
    rng = random.Random(0)
    numbers = {*range(-70, 300), *(rng.getrandbits(bits) * sign for bits in range(9, 33) for sign in (1, -1, 4, 16))}
    numbers |= {sign * (1 << power) + step for power in range(8, 34) for sign in (1, -1) for step in range(-16, 17)}
    numbers |= {n << shift for n in (1, 77, 4095, 32767, -32768, 65535) for shift in (1, 2, 3, 4, 12, 16)}
    for size in (2, 4, 8, 16, 32, 64):  # runs of ones, rotated and repeated
        for length in range(1, size + 1):
            for start in range(size):
                run = (1 << length) - 1 << start
                group = (run | run >> size) & (1 << size) - 1
                numbers |= {group * ((1 << bits) - 1) // ((1 << size) - 1) for bits in (size, 32, 64) if bits >= size}
    return sorted(numbers)


def assembled(tool, level, text, folder):
    source, made = folder / "code.s", folder / "code.o"
    source.write_text(text)
    command = [
        tool("llvm-mc"),
        f"-triple={TRIPLETS[level.partition(':')[0]]}",
        *CPUS[level],
        "-filetype=obj",
        source,
        "-o",
        made,
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr[:3000]
    subprocess.run([tool("llvm-objcopy"), "-O", "binary", "--only-section=.text", made], check=True)
    return made.read_bytes()


@pytest.mark.parametrize("name", NEWEST)
def test_every_encoding_has_llvms_bytes(name, tool, tmp_path):
    encoder, rng = importlib.import_module(f"hussar.targets.{name}.encodings").ENCODER, random.Random(0)
    held = cache(lambda code: [number for number in candidates() if code(number) is not None])
    instructions = []
    for encoding in encoder.table:
        # llvm-mc refuses the very farthest branch backward on IBM Z.
        choices = [held(field.code)[field.spell is from_here :] for field in encoder.fields_of(encoding)]
        for _ in range(SAMPLES):
            operands = [rng.choice((numbers[0], numbers[-1], *rng.choices(numbers, k=3))) for numbers in choices]
            if not (encoding.startswith("ldp") and operands[0] == operands[1]):  # which is unpredictable
                instructions.append((encoding, *operands))
    theirs = assembled(tool, NEWEST[name], "\n".join(encoder.spell(*each) for each in instructions) + "\n", tmp_path)
    wrong, start = {}, 0
    for instruction in instructions:
        ours = encoder.encode(*instruction)
        if ours != theirs[start : start + len(ours)]:
            wrong[instruction[0]] = (
                f"{encoder.spell(*instruction)}: {ours.hex()} {theirs[start : start + len(ours)].hex()}"
            )
        start += len(ours)
    assert not wrong, "\n".join(wrong.values())
    assert start == len(theirs)


@pytest.mark.parametrize("name", NEWEST)
def test_an_operand_out_of_range_is_refused(name):
    assembler = targets.target_named(name).assembler
    with pytest.raises(ValueError, match="cannot hold 1099511627776"):
        assembler.encoder.encode(assembler.jumps[-1], 1 << 40)


@pytest.mark.parametrize("level", CPUS)
def test_listings_assemble_to_the_same_bytes(level, tool, tmp_path):
    target = targets.target_named(level)
    for seed in range(6):
        module = parse_module(random_program(seed)[0])
        optimise(module, target)
        code = assemble(module, target, listing=True)
        assert assembled(tool, level, code.listing, tmp_path) == code.image
