"""Random C signatures, with structs and `...`, called in both directions between Hussar's code and gcc's or clang's.

Each side checks every scalar that it is given, and spoils its result if one is wrong. HUSSAR_SIGNATURES sets how many.
"""

import os
import random
import subprocess
from contextlib import closing

import pytest

from hussar import backend as hb
from hussar.backend.compiling import compiled, read
from hussar.codegen.code import EXIT_CONTEXT
from hussar.targets import target_named
from support.execute import DRIVER, MEMORY_BYTES
from support.machines import Machine

COUNT = int(os.environ.get("HUSSAR_SIGNATURES", "12"))
BATCH = 50
C_NAMES = {
    hb.boolean: "_Bool", hb.i8: "signed char", hb.u8: "unsigned char", hb.i16: "short", hb.u16: "unsigned short",
    hb.i32: "int", hb.u32: "unsigned", hb.i64: "long", hb.f32: "float", hb.f64: "double",
}  # fmt: skip
MIXES = [list(C_NAMES), [hb.f32], [hb.f64], [hb.f32, hb.f64, hb.i32], [hb.i8, hb.u8, hb.i16], [hb.i64, hb.f64]]
PROMOTED = {type: "double" if type is hb.f32 else "int" for type in C_NAMES if type.size < 4 or type is hb.f32}
LINUX = """
    #define ABI
    #define LIST __builtin_va_list
    #define START __builtin_va_start
    #define SCRIBBLE
"""
WINDOWS = """
    #define ABI __attribute__((ms_abi))
    #define LIST __builtin_ms_va_list
    #define START __builtin_ms_va_start
    #define SCRIBBLE for (int k = 0; k < 4; k++) ((volatile long *)__builtin_dwarf_cfa())[k] = -1
"""


def random_struct(rng, mix, depth=0):
    def member():
        type = random_struct(rng, mix, depth + 1) if depth < 2 and rng.random() < 0.15 else rng.choice(mix)
        return hb.Array(type, rng.choice([1, 2, 3, 3, 5, 9])) if rng.random() < 0.2 else type

    return hb.Struct(*[member() for _ in range(rng.choice([1, 1, 2, 2, 3, 4, 6]))])


def leaves(type, path="", offset=0):
    if isinstance(type, hb.Struct):
        for n, (member, start) in enumerate(zip(type.members, type.offsets, strict=True)):
            yield from leaves(member, f"{path}.m{n}", offset + start)
    elif isinstance(type, hb.Array):
        for n in range(type.length):
            yield from leaves(type.element, f"{path}[{n}]", offset + n * type.element.size)
    else:
        yield type, path, offset


class Datum:
    """An argument or a result, with a number for each scalar in it. `zero` hides the numbers from both compilers."""

    def __init__(self, rng, name, mix, share, largest):
        self.name, self.type = name, rng.choice(mix)
        if rng.random() < share:
            candidates = iter(lambda: random_struct(rng, rng.choice([mix, *MIXES])), None)
            self.type = next(struct for struct in candidates if struct.size <= largest)
        self.is_struct = isinstance(self.type, hb.Struct)
        self.leaves = [(*leaf, self._number(rng, leaf[0])) for leaf in leaves(self.type)]
        self.declaration = f"typedef {self._c_type(self.type)} {name}_t;"

    def _number(self, rng, type):
        bits = {hb.boolean: 1, hb.f32: 20, hb.f64: 50}.get(type, 8 * type.size)
        return rng.getrandbits(bits) - (type.name[0] in "if") * 2 ** (bits - 1)

    def _c_type(self, type):
        if isinstance(type, hb.Struct):
            return f"struct {{ {''.join(f'{self._c_type(m)} m{n}; ' for n, m in enumerate(type.members))}}}"
        return (
            f"__typeof__({self._c_type(type.element)}[{type.length}])" if isinstance(type, hb.Array) else C_NAMES[type]
        )

    def c_made(self):
        filled = "".join(f"{self.name}{path} = zero ^ {number}L; " for _, path, _, number in self.leaves)
        return f"{self.name}_t {self.name}; {filled}"

    def c_checked(self):
        return "".join(f"wrong |= (long){self.name}{path} != {number}L; " for _, path, _, number in self.leaves)

    def made(self, f, zero):
        """A narrow integer comes out of a wider value, so that its upper bits are not clean already."""
        slot = f.slot(self.type)
        for type, _, offset, number in self.leaves:
            dirt = 0x5A5A5A5A << 32 if type.name[0] in "iu" and type.size < 8 else 0
            value = f.convert(f.binary("^", zero, number ^ dirt), type)
            f.store(value, slot, offset)
        return slot if self.is_struct else value

    def check(self, f, given, wrong):
        for type, _, offset, number in self.leaves:
            value = f.convert(f.load(type, given, offset) if self.is_struct else given, hb.i64)
            f.set(wrong, f.binary("|", f.get(wrong), f.convert(f.binary("!=", value, number), hb.i64)))


def c_source(n, params, fixed, result):
    def declared(some):
        return ", ".join(f"{param.name}_t {param.name}" for param in some) or "void"

    heading, fetched = declared(params), ""
    if fixed:
        heading, fetched = f"{declared(params[:fixed])}, ...", f"LIST list; START(list, {params[fixed - 1].name});"
        for param in params[fixed:]:
            type = f"{param.name}_t"
            fetched += f"{type} {param.name} = __builtin_va_arg(list, {PROMOTED.get(param.type, type)});"
    return f"""
        {" ".join(datum.declaration for datum in (*params, result))}
        ABI {result.name}_t theirs{n}({heading}) {{
            long wrong = 0; {fetched} {" ".join(param.c_checked() for param in params)}
            volatile long zero = wrong; SCRIBBLE; {result.c_made()} return {result.name};
        }}
        ABI long back{n}({result.name}_t (ABI *ours)({declared(params)})) {{
            volatile long zero = 0; long wrong = 0; {" ".join(param.c_made() for param in params)}
            {result.name}_t {result.name} = ours({", ".join(param.name for param in params)});
            {result.c_checked()} return wrong;
        }}"""


def add_signature(module, driver, memory, n, place, largest, variadic_structs):
    rng = random.Random(n)
    mix, share, count = rng.choice(MIXES), rng.choice([0.2, 0.5, 0.9]), rng.randrange(rng.choice([6, 18]))
    fixed = rng.randint(1, count) if count and n % 3 == 0 else 0
    params = [
        Datum(rng, f"a{n}_{k}", mix, share * (variadic_structs or not 0 < fixed <= k), largest) for k in range(count)
    ]
    if fixed and params[fixed - 1].type in PROMOTED:  # which C does not allow before `...`
        params[fixed - 1] = Datum(rng, "last" + str(n), [hb.i64, hb.f64], 0, 0)
    result = Datum(rng, f"r{n}", mix, 0.7, largest)
    types = [param.type for param in params]

    f = module.function(f"ours{n}", hb.Signature(types, result.type))
    wrong = f.variable(hb.i64)
    for param, given in zip(params, f.params, strict=True):
        param.check(f, given, wrong)
    f.ret(result.made(f, f.get(wrong)))

    signature = hb.Signature(types[: fixed or count], result.type, variadic=bool(fixed))
    zero, wrong = driver.load(hb.i64, memory, MEMORY_BYTES - 8), driver.variable(hb.i64)
    args = [param.made(driver, zero) for param in params]
    args = [
        (p.type, x) if p.is_struct and 0 < fixed <= k else x for k, (p, x) in enumerate(zip(params, args, strict=True))
    ]
    theirs = module.external(f"theirs{n}", signature)
    result.check(driver, driver.call(theirs, *args, signature=signature if n % 2 else None), wrong)
    back = driver.call(module.external(f"back{n}", hb.Signature([hb.pointer], hb.i64)), f)
    for k, outcome in enumerate((driver.get(wrong), back)):
        driver.store(driver.convert(driver.binary("+", outcome, ord("y")), hb.u8), memory, 2 * place + k)
    return c_source(n, params, fixed, result)


def check_signatures(machine, target, build, largest=64, variadic_structs=True):
    """A struct above `largest` bytes could be copied by memmove, which here has Linux's convention."""
    for first in range(0, COUNT, BATCH):
        numbers, module = range(first, min(first + BATCH, COUNT)), hb.Module()
        driver, memory = module.function(DRIVER, hb.Signature([]), export=True), module.external(EXIT_CONTEXT)
        source = [add_signature(module, driver, memory, n, n - first, largest, variadic_structs) for n in numbers]
        driver.ret()
        code = compiled(read(module.text(), None), target, for_file=False)
        (left,) = machine.run(code, [bytes(MEMORY_BYTES)], build("\n".join(source), f"signatures{first}.so"))
        assert {n: left[2 * k : 2 * k + 2] for k, n in enumerate(numbers)} == dict.fromkeys(numbers, b"yy")


def with_gcc(machine, prelude):
    return lambda source, name: machine.compile_c(prelude + source, name, "-O1", "-shared", "-fPIC", "-Wno-psabi")


@pytest.mark.parametrize("level", ["amd64:v3", "arm64:v8", "ppc64le:power9", "s390x:z14"])
def test_linux_agrees_with_gcc(tool, level):
    with closing(Machine(level, tool)) as machine:
        check_signatures(machine, target_named(level), with_gcc(machine, LINUX), largest=300)


@pytest.mark.everywhere
@pytest.mark.parametrize("level", ["amd64:v1", "ppc64le:power8", "s390x:novector"])
def test_the_oldest_cpus_agree_with_gcc(tool, level):
    test_linux_agrees_with_gcc(tool, level)


@pytest.mark.everywhere
def test_win64_agrees_with_gcc(tool):
    """On Linux, gcc's `va_arg` does not know that Windows passes a large struct by its address."""
    with closing(Machine("amd64:v3", tool)) as machine:
        check_signatures(machine, target_named("amd64-windows:v3"), with_gcc(machine, WINDOWS), variadic_structs=False)


@pytest.mark.everywhere
def test_apple_agrees_with_clang(tool, tmp_path):
    """Code for macOS in an ELF file runs on Linux, as long as it names no data."""

    def build(source, name):
        options = ["-O1", "-fPIC", "-fno-slp-vectorize", "-fno-stack-protector", "-c", "-x", "c", "-"]
        clang = [tool("clang"), "--target=arm64-apple-macos11-elf", *options, "-o", tmp_path / "calls.o"]
        subprocess.run(clang, input=LINUX + source, text=True, check=True)
        return machine.compile_c("", name, "-shared", "-x", "none", tmp_path / "calls.o")

    with closing(Machine("arm64:v8", tool)) as machine:
        check_signatures(machine, target_named("arm64-macos"), build)
