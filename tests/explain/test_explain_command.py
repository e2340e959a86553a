"""`hussar explain`."""

import os
import py_compile
import sys

import pytest

from hussar.cli import main

KERNELS = """\ufeffimport hussar
print("loading")

@hussar.jit("f8(f8[::1])")
def first(größe):
\treturn größe[0]

@hussar.jit
def scale(x, by=2):
\treturn x * by

def plain(x):
\traise SystemError

def wrong(x):
\treturn open(x)

half = lambda x: x / 2
NUMBER = 3
""".replace("\n", "\r\n")


@pytest.fixture
def explain(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kérnels.py").write_bytes(KERNELS.encode())
    (tmp_path / "raises.py").write_text("import math\nmath.sqrt(None)\n")
    (tmp_path / "stops.py").write_text("raise GeneratorExit\n")
    (tmp_path / "broken.py").write_text("\ndef f(:\n")
    yield lambda *arguments: (main(["explain", *arguments]), *capsys.readouterr())
    for name in ("kérnels", "raises", "stops", "broken", "parcel", "parcel.inner", "parcel.other"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["first"], "kept, outside any loop: `größe[0]` (IndexError)"),
        (["scale", "--args", "np.ones((NUMBER, 2), 'f4')"], "x: float32[:, ::1], by: int"),
        (["scale", "--args", "1, by=0.5", "--times"], "in all"),
        (["scale", "--signature", "(i4, i4)", "--target", "arm64"], "scale(np.int32, np.int32) for arm64"),
        (["plain", "--args", "1"], "never returns"),
        (["half", "--args", "1"], "returns float"),
    ],
)
def test_sources_of_types(explain, arguments, expected):
    status, out, _ = explain(f"kérnels.py:{arguments[0]}", *arguments[1:])
    assert status == 0 and expected in out and "loading" not in out and "\r" not in out


def test_a_file_that_is_named_as_one_of_pythons(explain, tmp_path):
    (tmp_path / "colorsys.py").write_text("from colorsys import ONE_THIRD\ndef f(): return ONE_THIRD\n")
    assert "returns float" in explain("colorsys.py:f", "-a", "")[1]


def test_page_is_written(explain, tmp_path):
    assert explain("kérnels.py:first", "--html", "page.html")[:2] == (0, "")
    assert "gr&#246;&#223;e[0]" in (tmp_path / "page.html").read_text("ascii")


def test_module_of_a_package_as_its_source_is_now(explain, tmp_path, monkeypatch):
    (parcel := tmp_path / "parcel").mkdir()
    (parcel / "__init__.py").touch()
    (parcel / "other.py").write_text("def twice(x):\n    return 3 * x\n")
    os.utime(parcel / "other.py", (9, 9))
    (parcel / "inner.py").write_text("from .other import twice\ndef f(x):\n    return twice(x)\n")
    compiled = py_compile.compile(parcel / "other.py", invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    (parcel / "other.py").write_text("def twice(x):\n    return 2 * x\n")
    os.utime(parcel / "other.py", (9.5, 9.5))  # an edit that Python would miss
    os.utime(compiled, (9.25, 9.25))
    (parcel / "other.abi3.so").touch()
    monkeypatch.setenv("HUSSAR_DISABLE", "1")
    status, out, _ = explain("parcel/inner.py:f", "-a", "1")
    assert status == 0 and "other.py:1" in out and "`2 * x` (OverflowError)" in out


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        (["kérnels.py"], 2, "expected FILE.py:FUNCTION"),
        (["absent.py:f"], 1, "absent.py: No such file"),
        (["raises.py:f"], 1, "raises.py:2: importing it raised TypeError"),
        (["stops.py:f"], 1, "stops.py:1: importing it raised GeneratorExit"),
        (["broken.py:f"], 1, "broken.py:2: SyntaxError"),
        (["kérnels.py:frist"], 2, "its compiled ones are first, scale"),
        (["kérnels.py:NUMBER"], 2, "neither a plain function"),
        (["kérnels.py:scale"], 2, "give --args or --signature"),
        (["kérnels.py:scale", "-a", "ones(3)"], 2, "cannot evaluate --args: NameError"),
        (["kérnels.py:scale", "-a", "1, 2, 3"], 2, "positional arguments"),
        (["kérnels.py:scale", "-s", "(f8, real)"], 2, "`real` is not a type"),
        (["kérnels.py:first", "--target", "z80"], 2, "unknown target"),
        (["kérnels.py:first", "--html", "absent/page.html"], 1, "page.html: No such file"),
        (["kérnels.py:wrong", "-a", "1"], 1, "return open(x)"),
    ],
)
def test_errors_are_short(explain, arguments, status, expected):
    found, out, error = explain(*arguments)
    assert (found, out) == (status, "") and expected in error and error.count("\n") < 10
