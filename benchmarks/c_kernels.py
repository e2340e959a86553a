"""Compiles kernels.c with gcc, into functions that are called like those of kernels.py."""

import ctypes
import functools
import re
import subprocess
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).with_name("kernels.c")
FLAGS = ("-O3", "-march=native", "-ffp-contract=off")  # a fused multiply-add would change the last digits
RESULTS = {"void": None, "i64": ctypes.c_int64}


def compiled(folder):
    """Each function that is not static, by name."""
    path = Path(folder, "kernels.so")
    subprocess.run(["gcc", *FLAGS, "-shared", "-fPIC", SOURCE, "-o", path, "-lm"], check=True)
    library, functions = ctypes.CDLL(str(path)), {}
    for result, name in re.findall(r"^(\w+) (\w+)\(", SOURCE.read_text(), re.MULTILINE):
        function = library[name]
        function.restype = RESULTS[result]
        functions[name] = functools.partial(_call, function)
    return functions


def _call(function, *args):
    return function(*(part for arg in args for part in _parts(arg)))


def _parts(arg):
    if isinstance(arg, np.ndarray):
        return ctypes.c_void_p(arg.ctypes.data), *map(ctypes.c_int64, arg.shape)
    return (ctypes.c_int64(arg),)
