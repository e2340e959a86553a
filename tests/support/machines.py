"""The places where the tests run machine code: this process, or the oldest emulated CPU that a level is for."""

import contextlib
import subprocess
import tempfile
from pathlib import Path

from hussar import targets
from hussar.systems import host_system
from support.execute import DRIVER, MEMORY_BYTES, run_here

LEVELS = [f"{name}:{level}" for name in targets.NAMES for level in targets.package(name).LEVELS]
TRIPLETS = {
    "amd64": "x86_64-linux-gnu",
    "arm64": "aarch64-linux-gnu",
    "ppc64le": "powerpc64le-linux-gnu",
    "s390x": "s390x-linux-gnu",
}
QEMU = {"amd64": "qemu-x86_64", "arm64": "qemu-aarch64", "ppc64le": "qemu-ppc64le", "s390x": "qemu-s390x"}
QEMU_CPUS = {
    "amd64:v1": "Opteron_G1",
    "amd64:v3": "Haswell",
    "arm64:v8": "cortex-a53",
    "ppc64le:power8": "power8",
    "ppc64le:power9": "power9",
    "s390x:novector": "qemu,vx=off,vxeh=off,vxeh2=off",
    "s390x:z13": "qemu,vxeh=off,vxeh2=off",
    "s390x:z14": "qemu,vxeh2=off",
}


def can_run(level):
    """qemu has no AVX-512, so that takes a CPU with it."""
    return level in QEMU_CPUS or targets.target_named(level).features <= targets.host_target().features


OLDER_LEVELS = ("ppc64le:power8", "s390x:novector", "s390x:z13", *["amd64:v3"] * can_run("amd64:v4"))


class Machine:
    def __init__(self, level, tool):
        self.level, self.tool = level, tool
        host, system = targets.host_target(), host_system().name
        self.target = targets.target_named(level.replace(f"{host.name}:", f"{host.name}-{system}:"))
        self.native = self.target.name == host.name and self.target.features <= host.features
        self._folder = tempfile.TemporaryDirectory()
        self._runner = None
        self._processes = {}

    def check(self, trial, optimised):
        trial.check_code(self.target, optimised, run_here if self.native else self.run)

    def compile_c(self, source, output, *options):
        gcc = self.tool(f"{TRIPLETS[self.target.name]}-gcc")
        path = Path(self._folder.name, output)
        subprocess.run([gcc, "-O2", "-x", "c", "-", "-o", path, *options], input=source, text=True, check=True)
        return path

    def run(self, code, memories, library=None):
        """Runs the driver on each memory, under the emulator. `library` adds symbols."""
        process = self._process(library)
        lines = [f"{len(code.image)} {code.functions[DRIVER]} {len(code.relocations)} {len(memories)} {MEMORY_BYTES}"]
        lines += [f"{offset} {symbol}" for offset, symbol in code.relocations]
        process.stdin.write("\n".join([*lines, ""]).encode() + code.image)
        for memory in memories:
            process.stdin.write(memory)
            process.stdin.flush()
            left = process.stdout.read(MEMORY_BYTES)
            assert len(left) == MEMORY_BYTES, f"{self.level} died with status {process.wait()}: {process.stderr.read()}"
            yield left

    def close(self):
        for process in self._processes.values():
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()
        self._folder.cleanup()

    def _process(self, library):
        if library not in self._processes or self._processes[library].poll() is not None:
            self._runner = self._runner or self.compile_c(Path(__file__).with_name("runner.c").read_text(), "runner")
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            self._processes[library] = subprocess.Popen(
                [*emulator(self.level, self.tool), self._runner, *[library] * bool(library)], **pipes
            )
        return self._processes[library]


def emulator(level, tool):
    """The start of a command that runs a program of the level, with the cross compiler's libraries."""
    if level not in QEMU_CPUS:  # then this CPU runs it
        return []
    name = level.partition(":")[0]
    root = f"/usr/{TRIPLETS[name]}"
    if name != targets.host_target().name:
        tool(root + targets.target_named(level).elf().interpreter)  # the C library's loader, which qemu does not bring
    # The host's ld.so.cache would mislead the loader of another CPU.
    return [tool(QEMU[name]), "-cpu", QEMU_CPUS[level], "-L", root, "-E", f"LD_LIBRARY_PATH={root}/lib"]
