"""`hussar build --portable`, and what a built module does beside a source that has changed."""

import os
import shutil
import sys

import pytest

from hussar.targets import NAMES, host_cpu
from support.building import (
    HERE,
    NEEDS_GIL,
    PYTHONS,
    ROOT,
    TOTAL,
    WITHOUT_HUSSAR,
    built,
    by_the_jit,
    check_kernels,
    exercised,
    finished,
    output_of,
    write_kernels,
)

pytestmark = NEEDS_GIL
WINDOWS = ROOT / "tools/windows-python"
MODULES = ("samples", "shapes")
UNKNOWN_CPU = """
import os, sysconfig, types, numpy
os.uname = lambda: types.SimpleNamespace(machine="riscv64")
sysconfig.get_platform = lambda: "win-riscv64"
"""
CALL = "import numpy as np, kernels; print(kernels.total(np.ones(3), 2))"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A portable module beside its source."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "kernels.py").write_text(TOTAL)
    assert built("kernels.py", "--portable", cwd=folder) == f"[1/1] kernels{os.sep}__init__.py: 1 function\n"
    return folder


def test_it_is_native_here_and_plain_python_on_an_unknown_cpu(small):
    script = f"{CALL}; print(type(kernels.total).__name__)"
    here = finished(sys.executable, "-c", WITHOUT_HUSSAR + script, paths=[small])
    assert (here.stdout.split(), here.stderr) == (["6.0", "builtin_function_or_method"], "")
    elsewhere = finished(sys.executable, "-c", WITHOUT_HUSSAR + UNKNOWN_CPU + script, paths=[small])
    assert elsewhere.stdout.split() == ["6.0", "function"]
    assert "RuntimeWarning: kernels runs as plain Python" in elsewhere.stderr
    assert "riscv64" in elsewhere.stderr


@pytest.mark.everywhere
def test_constants_and_functions_without_signatures_are_kept(tmp_path):
    source = "import hussar\nUNITS, BANDS = 'mm', (1.0, None)\n@hussar.jit('(int64,)')\ndef up(n):\n    return n + 1\n"
    (tmp_path / "kernels.py").write_text(source + "@hussar.jit\ndef twice(n):\n    return up(up(n))\n")
    built("kernels.py", "-o", "out", cwd=tmp_path)
    script = f"{WITHOUT_HUSSAR}from kernels import *; print(UNITS, BANDS, twice(1))"
    assert finished(sys.executable, "-c", script, paths=[tmp_path / "out"]).stdout == "mm (1.0, None) 3\n"


@pytest.mark.everywhere
@pytest.mark.parametrize("options", [[], ["--portable"]])
def test_a_changed_source_is_never_passed_over_in_silence(options, tmp_path):
    (folder := tmp_path / "pkg").mkdir()
    (folder / "__init__.py").touch()
    (folder / "settings.py").write_text("import hussar\nSTEP = 1\n")
    source = "import hussar\nfrom .settings import STEP\n@hussar.jit('(int64,)')\ndef up(n):\n    return n + STEP\n"
    (folder / "kernels.py").write_text(source)
    built("kernels.py", *options, cwd=folder)

    def run(first=""):
        script = f"{first}from pkg.kernels import *; print(up(1))"
        done = finished(sys.executable, "-c", script, paths=[tmp_path, ROOT / "src"])
        return done.stdout.strip(), done.stderr

    (folder / "kernels.py").write_bytes(source.replace("\n", "\r\n").encode())
    (folder / "__init__.py").write_text("VERSION = 2")
    assert run(WITHOUT_HUSSAR) == ("2", "")
    (folder / "settings.py").write_text("import hussar\nSTEP = 5\n")
    result, warning = run()
    assert result == "6"
    assert "settings.py has changed since" in warning
    (folder / "kernels.py").write_text(source.replace("n + STEP", "n - STEP"))
    result, error = run(WITHOUT_HUSSAR)
    assert result == ""
    assert "kernels.py has changed since" in error.partition("ImportError")[2] and len(error) < 5000
    built("kernels.py", *options, cwd=folder)
    assert run(WITHOUT_HUSSAR) == ("-4", "")


@pytest.mark.everywhere
def test_a_build_imports_a_neighbour_s_source_and_gives_the_same_bytes_anywhere(small, tmp_path):
    folder = shutil.copytree(small, tmp_path / "copy")
    (folder / "user.py").write_text(
        "import hussar\nfrom kernels import total as _total\n"
        "@hussar.jit('(float64[::1],)')\ndef doubled(a): return _total(a, 2.0)"
    )
    built("user.py", "kernels.py", "--portable", "--force", "-o", "out", cwd=folder)
    assert (folder / "out/kernels/__init__.py").read_bytes() == (small / "kernels/__init__.py").read_bytes()
    shutil.rmtree(folder / "out/kernels")
    for platform in ("", UNKNOWN_CPU):
        script = f"{WITHOUT_HUSSAR}{platform}import numpy as np, user; print(user.doubled(np.ones(2)))"
        assert output_of(sys.executable, "-c", script, paths=[folder / "out"]) == "4.0\n"


@pytest.mark.everywhere
@pytest.mark.linux
def test_one_build_does_what_the_jit_does_on_every_platform(tool, tmp_path):
    tool("wine")
    write_kernels(tmp_path)
    report = built(
        *[HERE / f"{name}.py" for name in MODULES], "built_kernels.py", "--portable", "-o", "out", cwd=tmp_path
    )
    assert "described is left out: described uses hussar.__version__" in report
    foreign = [[ROOT / "tools/foreign-python", cpu] for cpu in NAMES if cpu != host_cpu()[0]]
    for python in [*[[each] for each in PYTHONS], *foreign, [WINDOWS]]:
        check_kernels(tmp_path / "out", *python)
        for name in MODULES:
            assert exercised(tmp_path / "out", name, *python) == by_the_jit(name), python

    def settled(lines):
        """CPython words a RecursionError otherwise, and has no frames for a parallel loop."""
        return [line for line in lines if "RecursionError" not in line and "'negative'" not in line]

    for name in MODULES:
        plain = exercised(tmp_path / "out", name, sys.executable, first=f"{UNKNOWN_CPU}warnings.simplefilter('ignore')")
        assert settled(plain) == settled(by_the_jit(name))


@pytest.mark.everywhere
@pytest.mark.linux
def test_what_windows_builds_runs_there_and_here(tool, tmp_path):
    tool("wine")
    (tmp_path / "kernels.py").write_text(TOTAL)
    command = [WINDOWS, "-m", "hussar", "build"]
    output_of(*command, tmp_path / "kernels.py", "-o", tmp_path, paths=[ROOT / "src"])
    assert sorted(os.listdir(tmp_path)) == ["kernels", "kernels.py"]
    assert output_of(WINDOWS, "-Werror", "-c", WITHOUT_HUSSAR + CALL, paths=[tmp_path]) == "6.0\n"
    output_of(*command, HERE / "shapes.py", "--portable", "-o", tmp_path, paths=[ROOT / "src"])
    assert exercised(tmp_path, "shapes", sys.executable) == by_the_jit("shapes")
