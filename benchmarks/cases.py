"""Loads the benchmark's kernels, and decorates them for a compiler."""

import importlib.util
import inspect
import sys
from pathlib import Path


def fresh_kernels(file):
    """A new copy of the module, so that no kernel inherits another's compiled helpers."""
    name = f"kernels_{len(sys.modules)}"
    spec = importlib.util.spec_from_file_location(name, Path(__file__).with_name(file))
    kernels = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(kernels)
    return kernels


def all_cases():
    kernels = fresh_kernels("kernels.py")
    files = {"everyday": "everyday_kernels.py", "loops": "loop_kernels.py"}
    rows = [kernels.Case(group, *row) for group, file in files.items() for row in fresh_kernels(file).ROWS]
    return [*kernels.CASES, *rows]


def decorated(case, jit, prange):
    kernels = fresh_kernels(Path(case.function.__code__.co_filename).name)
    kernels.prange = prange
    for name, value in list(vars(kernels).items()):
        if inspect.isfunction(value) and value.__module__ == kernels.__name__ and not name.startswith("_"):
            setattr(kernels, name, jit(fastmath=case.fastmath, parallel=case.parallel)(value))
    return getattr(kernels, case.function.__name__)


def declared(names):
    """The kernels by name, each with the signature that a call would give it: what a module to build must hold."""
    import hussar
    from hussar.types.typeof import typeof

    cases = {case.function.__name__: case for case in all_cases()}
    return {
        name: decorated(case, hussar.jit, hussar.prange).compile(tuple(map(typeof, case.arguments(case.small))))
        for name in names
        if (case := cases[name])
    }


def write_module(path, names):
    search = f"import sys\nsys.path.append({str(Path(__file__).parent)!r})\n"
    path.write_text(f"{search}from cases import declared\nglobals().update(declared({list(names)!r}))\n")
