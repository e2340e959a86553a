"""Runs `hussar build` with nothing on PATH, and its modules in Pythons that cannot import Hussar.

BUILT_PYTHONS lists further interpreters that have NumPy, as PATH lists folders. With BUILD_ALL_KERNELS=1 each
Python gets every kernel of the benchmark.
"""

import functools
import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from test_conformance import KERNELS, expected_numbers

ROOT = Path(__file__).parents[2]
HERE = ROOT / "tests/building"
FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
NEEDS_GIL = pytest.mark.skipif(FREE_THREADED, reason="built modules need the GIL")
PYTHONS = [sys.executable, *filter(None, os.environ.get("BUILT_PYTHONS", "").split(os.pathsep))]
WITHOUT_HUSSAR = "import sys; sys.modules['hussar'] = None\n"
_SOME = ["nbody", "jacobi", "softmax_rows", "integrate_pi"]
_KERNELS = list(KERNELS) if os.environ.get("BUILD_ALL_KERNELS") else _SOME
TOTAL = """\
import hussar

@hussar.jit("(float64[::1], float64)")
def total(a, by):
    sum = 0.0
    for i in range(len(a)):
        a[i] *= by
    for x in a:
        sum += x
    return sum
"""


def build(*arguments, cwd):
    command = [sys.executable, "-m", "hussar", "build", *arguments]
    environment = os.environ | {"PATH": "", "PYTHONUTF8": "1"}
    return subprocess.run(command, cwd=cwd, env=environment, input="", capture_output=True, encoding="utf-8")


def built(*arguments, cwd):
    done = build(*arguments, cwd=cwd)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def finished(*command, paths):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths)), "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(command, env=environment, input="", capture_output=True, text=True, check=False)


def output_of(*command, paths):
    done = finished(*command, paths=paths)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def exercised(folder, name, *python, first=""):
    """What the calls of a built module do. The code `first` runs before the import, and there may be no warning."""
    script = f"{WITHOUT_HUSSAR}import warnings; warnings.filterwarnings('error', '.*plain Python')\n{first}\n"
    script += "import runpy; runpy.run_path(sys.argv[1])"
    return _comparable(output_of(*python, "-c", script, HERE / "exercise.py", name, paths=[folder]))


@functools.cache
def by_the_jit(name):
    lines = _comparable(output_of(sys.executable, HERE / "exercise.py", name, paths=[ROOT / "src"]))
    assert not [line for line in lines if re.search("NameError|AttributeError|CompileError", line)]
    assert {"'m.fibonacci(20)': int64 6765", "'m.Square(3).area()': 9"} & set(lines)
    return lines


def write_kernels(folder):
    runpy.run_path(ROOT / "benchmarks/cases.py")["write_module"](folder / "built_kernels.py", _KERNELS)


def check_kernels(folder, *python):
    numbers = output_of(
        *python, "-Werror::RuntimeWarning", HERE / "kernel_numbers.py", paths=[folder, ROOT / "benchmarks"]
    )
    assert json.loads(numbers) == {name: expected_numbers(KERNELS[name]) for name in _KERNELS}


def _comparable(lines):
    """Leave out what the versions of Python and NumPy and the byte order change in a text."""
    return re.sub(r"np\.\w+\((.*?)\)|[<>](f8)|integer |or modulo ", r"\1\2", lines).splitlines()
