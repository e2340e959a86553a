"""Time Cython: with types on the kernels of kernels.pyx, beside Hussar, and on unchanged programs, beside CPython.

It needs gcc and Python's headers. Times are the CPU's. The exit status is 1 if any result is wrong.
"""

import argparse
import importlib.util
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import c_kernels
import whole_programs
from cases import all_cases, decorated
from compare import compare_pairs, interleaved
from tables import TextTable

import hussar

KERNELS = Path(__file__).with_name("kernels.pyx")
DIRECTIVES = {"checked": [], "unchecked": ["boundscheck=False", "wraparound=False", "cdivision=True"]}
NAMES = [*DIRECTIVES, *whole_programs.NAMES]


def build(source, name, flags, directives=()):
    """Compile a file with Cython and gcc, and import it under a new name."""
    with tempfile.TemporaryDirectory() as folder:
        in_c, library = Path(folder, f"{name}.c"), Path(folder, f"{name}.so")
        options = ["-3", f"--module-name={name}", *(f"--directive={each}" for each in directives)]
        subprocess.run([sys.executable, "-m", "cython", *options, source, "-o", in_c], check=True)
        headers = sysconfig.get_path("include")
        subprocess.run(["gcc", *flags, "-DNDEBUG", "-shared", "-fPIC", "-I", headers, in_c, "-o", library], check=True)
        spec = importlib.util.spec_from_file_location(name, library)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return module


def compare_kernels(mode):
    module = build(KERNELS, f"kernels_{mode}", c_kernels.FLAGS, DIRECTIVES[mode])
    pairs = [
        (case, decorated(case, hussar.jit, hussar.prange), function)
        for case in all_cases()
        if (function := getattr(module, case.function.__name__, None))
    ]
    table = TextTable(f"Beside {mode} Cython", "Kernel", "Run, ms", "Cython", "Ratio")
    return compare_pairs(table, pairs, time.process_time)


def compare_programs(names):
    table, ratios = TextTable("Cython / CPython", "Program", "Cython, ms", "CPython", "Ratio", "Build, s"), []
    for name in names:
        start = time.perf_counter()
        built = build(whole_programs.FOLDER / f"{name}.py", f"{name}_cython", ["-O2"])
        building = time.perf_counter() - start
        programs = [built, whole_programs.load(name, "cpython")]
        ours, theirs = (whole_programs.timed(each, each.ENTRY)[1] for each in programs)
        if ours != theirs:
            table.kernel(name, "WRONG")
            continue
        cython, cpython = interleaved(lambda each: whole_programs.timed(each, each.ENTRY)[0], programs, rounds=2)
        ratios.append(cython / cpython)
        table.kernel(name, f"{1000 * cython:.0f}", f"{1000 * cpython:.0f}", f"{ratios[-1]:.2f}", f"{building:.1f}")
    if ratios:
        table.summary("Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}")
        table.summary("Worst", "", "", f"{max(ratios):.2f}")
    return len(ratios) == len(names)


def main():
    parser = argparse.ArgumentParser("python3 run.py cython", description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)} (default: all)")
    names = parser.parse_args().names or NAMES
    if unknown := [name for name in names if name not in NAMES]:
        parser.error(f"there is no {unknown[0]}; there are {', '.join(NAMES)}")
    if not shutil.which("gcc"):
        parser.error("gcc is not installed")
    right = [compare_kernels(mode) for mode in DIRECTIVES if mode in names]
    if programs := [name for name in names if name not in DIRECTIVES]:
        right.append(compare_programs(programs))
    return 0 if all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
