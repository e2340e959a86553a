"""Objects, libraries and executables for each CPU: readelf reads them, gcc links them, and qemu runs them."""

import signal
import subprocess

import pytest

from hussar.codegen.assemble import assemble
from hussar.codegen.code import Data
from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Access, Callee, Function, Position, Signature
from hussar.ir.types import F64, I32, I64
from hussar.link import elf
from hussar.link.symbols import LinkError
from hussar.targets import target_named
from support.elf_files import check_sound, readelf
from support.machines import TRIPLETS, emulator

pytestmark = pytest.mark.linux
each_cpu = pytest.mark.parametrize("level", ["amd64:v1", "arm64:v8", "ppc64le:power8", "s390x:novector"])

MEMORY = Access("memory")
WORD, PUTS = Signature((I64,), (I64,)), Callee("puts", Signature((I64,), (I32,)))
DATA = {
    "text": Data(b"well, hello\0", 12, 1),
    "table": Data(b"", 16, addresses=((0, "text", 6), (8, "puts", 0))),
    "counter": Data(b"", 1 << 17, writable=True, exported=True),
    "cursor": Data(b"", 8, writable=True, addresses=((0, "counter", 0),)),
}
C_MAIN = """
    #include <execinfo.h>
    #include <stdio.h>
    extern long counter, greet(long), through(long (*)(long));
    static long depth(long unused) { void *frames[32]; return backtrace(frames, 32); }
    int main(void) {
        long (*volatile direct)(long) = depth;
        greet(8);
        long total = greet(27);
        printf("%ld %ld %ld\\n", total, counter, through(depth) - direct(0));
    }
"""


def function(name, signature, line):
    b = Builder(Function(name, signature, exported=name != "inner"))
    b.position = Position("größe.src", name, line)
    return b


def program(level, main=None):
    """`greet` adds a cube root to the counter. `through` calls back from two frames, one of several pages."""
    b = greet = function("greet", WORD, 3)
    puts = b.load(I64, b.op(ops.ADD, b.symbol("table"), 8), MEMORY)
    b.call(Callee("", Signature((I64, I64), (I32,))), puts, b.load(I64, b.symbol("table"), MEMORY))
    b.position = b.position._replace(line=4)
    root = b.op(ops.FADD, b.pure_call("cbrt", F64, b.convert(ops.SITOF, F64, b.block.params[0])), 0.25)
    total = b.op(ops.ADD, b.load(I64, b.symbol("counter"), MEMORY), b.convert(ops.FTOSI, I64, root))
    b.store(b.load(I64, b.symbol("cursor"), MEMORY), total, MEMORY)
    b.ret(total)
    b = inner = function("inner", WORD, 7)
    b.ret(b.call(Callee("", Signature((I64, I64), (I64,))), b.block.params[0], b.slot(70_000))[0])
    b = through = function("through", WORD, 9)
    b.ret(b.call(Callee("inner", WORD), b.block.params[0])[0])
    builders = [greet, inner, through]
    if main:
        builders.append(b := function("main", Signature((I32, I64), (I32,)), 12))
        b.ret(b.convert(ops.TRUNC, I32, main(b)))
    target = target_named(level)
    code = assemble({b.function.name: b.finish() for b in builders}, target, for_file=True)
    return code._replace(data=DATA), target


def echo_and_greet(b):
    b.call(PUTS, b.load(I64, b.op(ops.ADD, b.block.params[1], 8), MEMORY))
    return b.call(Callee("greet", WORD), 125)[0]


def written(path, content):
    path.write_bytes(content)
    path.chmod(0o755)
    return path


def run(level, tool, path, *arguments):
    done = subprocess.run([*emulator(level, tool), path, *arguments], capture_output=True, text=True, cwd=path.parent)
    return done.returncode, done.stdout


@each_cpu
def test_an_executable_gets_its_arguments_and_calls_the_c_library(level, tool, tmp_path):
    path = written(tmp_path / "program", elf.executable(*program(level, echo_and_greet)))
    assert path.read_bytes() == elf.executable(*program(level, echo_and_greet))
    check_sound(tool, path)
    assert run(level, tool, path, "first") == (5, "first\nhello\n")


@each_cpu
@pytest.mark.parametrize("name", ["text", "table"])
def test_constant_data_cannot_be_written(level, name, tool, tmp_path):
    def overwrite(b):
        b.store(b.symbol(name), b.const(I64, 0), MEMORY)
        return b.const(I64, 0)

    path = written(tmp_path / "program", elf.executable(*program(level, overwrite)))
    assert run(level, tool, path)[0] == -signal.SIGSEGV


@each_cpu
@pytest.mark.parametrize(
    ("write", "options"),
    [
        (elf.object_file, []),
        (elf.shared_library, []),
        pytest.param(elf.object_file, ["-static"], marks=pytest.mark.everywhere),
        pytest.param(elf.shared_library, ["-no-pie", "-fno-pie"], marks=pytest.mark.everywhere),
    ],
)
def test_c_links_calls_and_unwinds_through_it(level, write, options, tool, tmp_path):
    code, target = program(level)
    ours = written(tmp_path / ("ours.o" if write is elf.object_file else "ours.so"), write(code, target))
    check_sound(tool, ours)
    (tmp_path / "main.c").write_text(C_MAIN)
    command = [tool(f"{TRIPLETS[target.name]}-gcc"), "main.c", ours, "-lm", "-Wl,--fatal-warnings,-z,text", *options]
    subprocess.run([*command, "-fasynchronous-unwind-tables", "-o", "program"], cwd=tmp_path, check=True)
    assert run(level, tool, tmp_path / "program") == (0, "hello\nhello\n5 5 2\n")
    rows = readelf(tool, tmp_path / "program" if write is elf.object_file else ours, "--debug-dump=decodedline")
    lines = {row.split()[1] for row in rows.splitlines() if row.startswith("größe.src ")}
    assert lines == {"3", "4", "7", "9", "-"}


def test_an_executable_needs_main():
    with pytest.raises(LinkError, match="needs a function named 'main'"):
        elf.executable(*program("amd64:v1"))
