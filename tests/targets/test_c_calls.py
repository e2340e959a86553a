"""Calls to and from code that gcc or clang compiled, with random signatures, on the oldest CPU of each level."""

import random
import struct
import subprocess
from contextlib import closing

import pytest

from hussar.codegen.assemble import assemble
from hussar.codegen.code import EXIT_CONTEXT
from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Access, Callee, Function, Signature
from hussar.ir.types import F32, F64, I8, I16, I32, I64
from hussar.targets import target_named
from support.execute import DRIVER, MEMORY_BYTES
from support.machines import Machine
from support.sampling import one_in

C_TYPES = {I8: "signed char", I16: "short", I32: "int", I64: "long", F32: "float", F64: "double"}
SIGNATURES = 40
HELD = 12  # values of each class that C keeps across the call, in whatever registers it trusts us to save


def weighted_sum(b, values, result):
    """Each argument counts differently, so that any mix-up shows."""
    total = b.const(F64, 0)
    terms = [v if v.type is F64 else b.convert(ops.FCONVERT if v.type is F32 else ops.SITOF, F64, v) for v in values]
    terms = [b.op(ops.FMUL, term, n + 1.0) for n, term in enumerate(terms)]
    integers = [b.convert(ops.FTOSI, I64, term) for term in terms]  # all live at once, to use up the registers
    for term, integer in zip(terms, integers, strict=True):
        total = b.op(ops.FADD, total, b.op(ops.FMUL, b.op(ops.FADD, term, b.convert(ops.SITOF, F64, integer)), 0.5))
    if result.kind == "float":
        return total if result is F64 else b.convert(ops.FCONVERT, F32, total)
    whole = b.convert(ops.FTOSI, I64, total)
    return whole if result is I64 else b.convert(ops.TRUNC, result, whole)


def c_source(n, params, result, args):
    declared = ", ".join(f"{C_TYPES[type]} a{k}" for k, type in enumerate(params)) or "void"
    total = " + ".join(["0.0", *(f"{k + 1}.0 * a{k}" for k in range(len(params)))])
    loads = " ".join(f"long i{k} = seed + {k}; double d{k} = seed + {k}.5;" for k in range(HELD))
    intact = " && ".join(f"i{k} == seed + {k} && d{k} == seed + {k}.5" for k in range(HELD))
    return f"""
        ABI {C_TYPES[result]} theirs{n}({declared}) {{ SCRIBBLE; return (long)({total}); }}
        ABI double back{n}({C_TYPES[result]} (ABI *ours)({declared})) {{
            volatile long seed = 1000;
            {loads}
            double result = ours({", ".join(map(str, args))});
            return {intact} ? result : 0.25;
        }}"""


@pytest.mark.slow_to_emulate
def test_calls_agree_with_gcc(machine):
    def build(source):
        return machine.compile_c(f"#define ABI\n#define SCRIBBLE\n{source}", "calls.so", "-shared", "-fPIC")

    check_calls(machine, machine.target, build)


@pytest.mark.parametrize("level", one_in(2, ["v3", "v1"]))
def test_win64_calls_agree_with_gcc(tool, level):
    """A callee may write over the 32 bytes above its return address."""
    prelude = """
        #define ABI __attribute__((ms_abi))
        #define SCRIBBLE for (int k = 0; k < 4; k++) ((volatile long *)__builtin_dwarf_cfa())[k] = -1
    """
    with closing(Machine(f"amd64:{level}", tool)) as machine:
        check_calls(
            machine,
            target_named(f"amd64-windows:{level}"),
            lambda source: machine.compile_c(prelude + source, "calls.so", "-shared", "-fPIC"),
        )


@pytest.mark.parametrize(("cpu", "triple"), [("arm64", "arm64-apple-macos11-elf"), ("amd64", "x86_64-linux-gnu")])
def test_apple_calls_agree_with_clang(tool, tmp_path, cpu, triple):
    """Code for macOS in an ELF file runs on Linux, as long as it names no data.

    On amd64 clang cannot write that, but it counts on extended arguments for Linux just as it does for macOS.
    """

    def build(source):
        options = ["-O2", "-DABI=", "-DSCRIBBLE=", "-fPIC", "-fno-slp-vectorize", "-fno-stack-protector", "-c"]
        clang = [tool("clang"), f"--target={triple}", *options, "-x", "c", "-"]
        subprocess.run([*clang, "-o", tmp_path / "calls.o"], input=source, text=True, check=True)
        return machine.compile_c("", "calls.so", "-shared", "-x", "none", tmp_path / "calls.o")

    with closing(Machine({"arm64": "arm64:v8", "amd64": "amd64:v3"}[cpu], tool)) as machine:
        check_calls(machine, target_named(machine.level.replace(":", "-macos:")), build)


def check_calls(machine, target, build):
    rng = random.Random(0)
    module, source, expected = {}, [], []
    driver = Builder(Function(DRIVER, Signature((), ()), exported=True))
    # The runner calls by Linux's convention. It also gives its memory as this symbol.
    memory = driver.symbol(EXIT_CONTEXT)
    for n in range(SIGNATURES):
        kinds = rng.choice([list(C_TYPES), [I8, I32, I64, F64], [F32, F64, F64, I16]])
        params, result = tuple(rng.choices(kinds, k=n)), rng.choice(list(C_TYPES))
        args = [rng.randint(-128, 127) for _ in params]
        total = sum((k + 1) * arg for k, arg in enumerate(args))
        expected += [float(result.wrap(total) if result.kind == "int" else total)] * 2
        source.append(c_source(n, params, result, args))

        b = Builder(Function(f"ours{n}", Signature(params, (result,)), exported=True))
        b.ret(weighted_sum(b, b.block.params, result))
        module[f"ours{n}"] = b.finish()

        # Narrow arguments come out of wider values, so that their upper bits are not clean already.
        wide = [driver.op(ops.ADD, driver.op(ops.SHL, memory, 32), arg) for arg in args]
        passed = [
            driver.convert(ops.TRUNC, t, w) if t in (I8, I16, I32) else a
            for t, w, a in zip(params, wide, args, strict=True)
        ]
        forth = driver.call(Callee(f"theirs{n}", Signature(params, (result,))), *passed)
        forth = weighted_sum(driver, forth, F64)
        (back,) = driver.call(Callee(f"back{n}", Signature((I64,), (F64,))), driver.symbol(f"ours{n}"))
        for k, value in enumerate((forth, back)):
            driver.store(driver.op(ops.ADD, memory, 16 * n + 8 * k), value, Access("results"))
    driver.ret()
    module[DRIVER] = driver.finish()
    (left,) = machine.run(assemble(module, target), [bytes(MEMORY_BYTES)], build("\n".join(source)))
    assert list(struct.unpack_from(f"{machine.target.byte_order}{2 * SIGNATURES}d", left)) == expected
