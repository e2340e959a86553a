"""Whole programs: IR text, the commands that take it, and the example of a small language."""

import ctypes
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from hussar.backend import BuildError, Module, Signature, f32, f64, i32, pointer
from hussar.cli import main
from hussar.ir.parser import parse_unit
from hussar.ir.printer import format_unit
from support.elf_files import check_sound, readelf
from support.machines import QEMU, QEMU_CPUS, TRIPLETS, emulator

SAMPLE = Path(__file__).with_name("version1.hir")
TEXT, OUTPUT = SAMPLE.read_text("utf-8"), "ok: 400 2.5 10 é\n".encode()
EXAMPLES = Path(__file__).parents[2] / "examples"


def run_on(tool, cpu, program, *arguments):
    """On the oldest CPU of its kind."""
    oldest = next(level for level in QEMU_CPUS if level.startswith(cpu))
    done = subprocess.run([*emulator(oldest, tool), program, *arguments], capture_output=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.linux
def test_run_gives_the_programs_output_and_status():
    done = subprocess.run([sys.executable, "-m", "hussar", "run", SAMPLE, "a", "--help"], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (3, OUTPUT, b"")


@pytest.mark.parametrize("cpu", QEMU)
def test_version_1_on_each_cpu(tool, tmp_path, cpu):
    assert main(["build", str(SAMPLE), "--target", cpu, "-o", str(tmp_path / "new")]) == 0
    program = tmp_path / "new" / "version1"
    assert "version1.hir" in check_sound(tool, program)
    assert run_on(tool, cpu, program, "a") == (2, OUTPUT, b"")


@pytest.mark.parametrize("cpu", QEMU)
def test_variadic_arguments_that_are_declared_fixed(tool, tmp_path, cpu):
    """As in a call of a ctypes function."""
    module = Module()
    printf = module.external("printf", Signature([pointer, *[f64] * 15], i32, variadic=True))
    f = module.function("main", Signature([], i32), export=True)
    f.ret(f.call(printf, module.data("format", b"%.0f" * 15 + b"\0"), *range(15)))
    module.write(program := tmp_path / "program", target=cpu)
    assert run_on(tool, cpu, program) == (20, b"01234567891011121314", b"")


def naming_versioned_functions():
    """Its `main` prints the root folder's path, by a `realpath` that allocates, and returns 8."""
    module = Module()
    realpath = module.external("realpath", Signature([pointer, pointer], pointer))
    fmemopen = module.external("fmemopen", Signature([pointer, pointer, pointer], pointer))
    puts, exp2f = module.external("puts", Signature([pointer], i32)), module.external("exp2f", Signature([f32], f32))
    f = module.function("main", Signature([], i32), export=True)
    f.call(fmemopen, 0, 8, module.data("mode", b"w\0"))
    f.call(puts, f.call(realpath, module.data("path", b"/.\0"), 0))
    f.ret(f.convert(f.call(exp2f, 3), i32))
    return module


@pytest.mark.parametrize("cpu", QEMU)
def test_an_executable_asks_for_the_versions_that_c_would_get(tool, tmp_path, cpu):
    naming_versioned_functions().write(program := tmp_path / "program", target=cpu)
    check_sound(tool, program)
    versions = dict(re.findall(r"UND (\w+)@GLIBC_(\S+)", readelf(tool, program, "--dyn-syms")))
    assert versions == {"fmemopen": "2.22", "exp2f": "2.27"} | (
        {"realpath": "2.3"} if cpu in ("amd64", "s390x") else {}
    )
    assert run_on(tool, cpu, program) == (8, b"/\n", b"")


@pytest.mark.linux
def test_a_library_asks_for_them_too(tool, tmp_path):
    naming_versioned_functions().write(library := tmp_path / "library.so", kind="shared")
    check_sound(tool, library)
    script = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).main())"
    done = subprocess.run([sys.executable, "-c", script, library], capture_output=True)
    assert (done.returncode, done.stdout) == (8, b"/\n")


@pytest.mark.everywhere
@pytest.mark.parametrize("cpu", QEMU)
def test_the_table_of_versions_is_that_of_the_c_library(tool, cpu):
    tool(f"{TRIPLETS[cpu]}-gcc")
    script = runpy.run_path(EXAMPLES.parent / "tools/glibc_versions.py")
    assert (script["TARGETS"] / cpu / "glibc.py").read_text() == script["table"](cpu)


@pytest.mark.linux
def test_a_library_and_an_object(tool, tmp_path):
    for kind in ("shared", "object"):
        assert main(["build", str(SAMPLE), "--kind", kind, "-o", str(tmp_path)]) == 0
    library = ctypes.CDLL(tmp_path / "version1.so")
    assert (ctypes.c_int64.in_dll(library, "counter").value, hasattr(library, "twice")) == (0, False)
    subprocess.run([tool("gcc"), tmp_path / "version1.o", "-o", tmp_path / "linked"], check=True)
    assert subprocess.run([tmp_path / "linked"], capture_output=True).stdout == OUTPUT


def test_a_failed_build_leaves_the_old_file(tmp_path, capsys):
    (tmp_path / "a.hir").write_text(TEXT.replace("@main", "@other"), "utf-8")
    (tmp_path / "a").write_text("old")
    assert main(["build", str(tmp_path / "a.hir"), "-o", str(tmp_path)]) == 1
    assert "must export a function `main`" in capsys.readouterr().err
    assert ((tmp_path / "a").read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)


def test_text_is_the_same_with_no_version_and_when_printed_again():
    printed = format_unit(parse_unit(TEXT))
    assert printed.startswith("version 1\n")
    for text in (printed, TEXT.replace("version 1", ""), "\ufeff" + TEXT.replace("\n", "\r\n").replace("    ", "\t")):
        assert format_unit(parse_unit(text)) == printed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version 1", "version 2", "2: the text has version 2, and this Hussar reads only up to 1"),
        ("6f6b00", "6f6", "5: expected pairs of hexadecimal digits"),
        ("data @name", "data @format", "5: data @format is defined twice"),
        ("zeros 8", "zeros 99999999999", "10: data has at most"),
        ("add wide, wide", "add wide, x", "15: @twice, b0: v2: i32 = add v1, v0: expected i32, found i8"),
        ("i32, f64, i64) ->", "i32, f32, i64) ->", "58: C passes no f32 after '...'"),
        ("{@printf", "{@name", "58: @name is data, and cannot be called"),
        ("@main(i32, i64) -> (i32)", "@main(i32, i64) -> (i32) fallible", "32: @main is fallible"),
    ],
)
def test_faults_in_text_name_their_line(old, new, message):
    with pytest.raises(BuildError) as raised:
        Module.parse(TEXT.replace(old, new), "a.hir")
    assert str(raised.value).startswith(f"a.hir:{message}")


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"\xff", "not UTF-8"), (b"", "must export a function `main`"), (b"\nfn", ":2: expected")],
)
def test_run_reports_in_one_line(tmp_path, capsys, content, message):
    path = tmp_path / "a.hir"
    if content is not None:
        path.write_bytes(content)
    assert main(["run", str(path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"hussar: {path}")
    assert message in line


@pytest.mark.everywhere
def test_the_small_language_on_each_cpu(tool, tmp_path):
    command = [sys.executable, EXAMPLES / "tiny.py", EXAMPLES / "primes.tiny", "-o", tmp_path / "primes"]
    subprocess.run(command, check=True)
    for cpu in QEMU:
        assert run_on(tool, cpu, tmp_path / f"primes-{cpu}") == (0, b"1229 primes below 10000\nfib(25) = 75025\n", b"")
