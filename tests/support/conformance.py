"""What the edge cases and the benchmark's kernels give, as text that another process or CPU can compare.

Run as a script, it prints what they give when compiled for the level that its argument names, such as `s390x:z13`.
"""

import importlib.util
import json
import sys
import warnings
from pathlib import Path

import numpy as np

import hussar
from hussar import targets
from support import semantics


def describe(value):
    """Scalars by kind and exact value, and arrays by dtype too."""
    if isinstance(value, tuple | list):
        return f"{type(value).__name__}({', '.join(describe(item) for item in value)})"
    if isinstance(value, np.ndarray):
        return f"{value.dtype}{value.shape}{describe(value.ravel().tolist())}"
    if isinstance(value, np.generic):
        value = value.item()
    return repr(value)


def outcome(function, args):
    """What the call returned or raised, and what it left in its arrays."""
    with warnings.catch_warnings(action="ignore"):
        try:
            result = describe(function(*args))
        except Exception as error:
            result = f"raises {type(error).__name__}"
    return [result, describe([arg for arg in args if isinstance(arg, np.ndarray)])]


def edge_cases():
    return {function.__name__: (function, make) for function, make, _ in semantics.CASES}


def allowed_outcomes(name):
    """Needs NumPy 2."""
    function, make = edge_cases()[name]
    result, arrays = outcome(function, make())
    results = ["raises OverflowError" if name in semantics.OVERFLOWS else result]
    return [[each, arrays] for each in results + ["raises ValueError"] * (name in semantics.MAY_RAISE)]


def compiled_outcome(name):
    function, make = edge_cases()[name]
    return outcome(hussar.jit(function), make())


def kernel_cases():
    spec = importlib.util.spec_from_file_location("kernels", Path(__file__).parents[2] / "benchmarks/kernels.py")
    kernels = sys.modules["kernels"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(kernels)
    return {case.function.__name__: case for case in kernels.CASES}


def kernel_numbers(case, compiled):
    """Its result and the arrays that it leaves, at the small size."""
    args = case.arguments(case.small)
    result = (hussar.jit(fastmath=case.fastmath)(case.function) if compiled else case.function)(*args)
    parts = [*(result if isinstance(result, tuple) else () if result is None else [result]), *args]
    return np.concatenate([np.asarray(part, np.float64).ravel() for part in parts]).tolist()


if __name__ == "__main__":
    cpu, level = sys.argv[1].split(":")
    targets.package(cpu).host_features = lambda: targets.package(cpu).LEVELS[level]
    edges = {name: compiled_outcome(name) for name in edge_cases()}
    print(json.dumps([edges, {name: kernel_numbers(case, True) for name, case in kernel_cases().items()}]))
