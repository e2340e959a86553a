"""Print a digest of each benchmark kernel's machine code, for each target.

A change to the compiler that leaves this output as it was has left these kernels' code as it was.
"""

import argparse
import hashlib
import runpy
from pathlib import Path

import hussar
from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.systems import UnsupportedTarget
from hussar.targets import NAMES, target_named
from hussar.types.typeof import typeof

BENCHMARK = runpy.run_path(str(Path(__file__).resolve().parents[1] / "benchmarks" / "cases.py"))


def digest(case, target):
    kernel = BENCHMARK["decorated"](case, hussar.jit, hussar.prange)
    types = [typeof(argument) for argument in case.arguments(case.small)]
    backend = CpuBackend(target)
    code = backend.compile(optimised(kernel.py_func, types, kernel.options, backend).module)
    symbols = " ".join(relocation.symbol for relocation in code.relocations)
    return hashlib.sha256(code.image + symbols.encode()).hexdigest()[:16]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="kernels or groups, as for `bench` (default: all)")
    parser.add_argument("--target", nargs="+", default=NAMES, help="such as amd64:v1 (default: each CPU's newest)")
    options = parser.parse_args()
    cases = {case.function.__name__: case for case in BENCHMARK["all_cases"]()}
    if unknown := set(options.only).difference(cases, [case.group for case in cases.values()]):
        parser.error(f"no kernel or group is called {', '.join(sorted(unknown))}")
    try:
        targets = {name: target_named(name) for name in options.target}
    except UnsupportedTarget as error:
        parser.error(str(error))
    for name, case in cases.items():
        if not options.only or name in options.only or case.group in options.only:
            for level, target in targets.items():
                print(f"{name:20} {level:16} {digest(case, target)}", flush=True)


if __name__ == "__main__":
    main()
