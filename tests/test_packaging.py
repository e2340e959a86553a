"""What is shipped, and what importing it costs."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def python(*args, cwd):
    return subprocess.run([sys.executable, *args], cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_wheel_is_pure_complete_and_runs_on_its_own(tmp_path):
    pytest.importorskip("hatchling")
    python("-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("hussar-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if name.startswith("hussar/")}
        archive.extractall(tmp_path / "site")
    source = ROOT / "src"
    files = [
        path
        for pattern in ("*.py", "*.rules", "*.css", "*.js", "py.typed", "METADATA")
        for path in source.rglob(pattern)
    ]
    assert shipped == {path.relative_to(source).as_posix() for path in files}
    script = "import hussar\nprint(hussar.jit(lambda x: x * 7)(6), hussar.__file__)"
    assert python("-c", script, cwd=tmp_path / "site").split() == ["42", str(tmp_path / "site/hussar/__init__.py")]


def test_compiler_is_loaded_only_by_a_call(tmp_path):
    script = """
import sys
import hussar
print("numpy" in sys.modules)
f = hussar.jit(lambda x: x)
print("hussar.codegen" in sys.modules)
f(1)
print("hussar.codegen" in sys.modules, "hussar.rewrite.generate" in sys.modules)
"""
    assert python("-c", script, cwd=tmp_path).split() == ["False", "False", "True", "False"]


def test_lock_pins_every_requirement_and_names_no_place():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    assert all(re.fullmatch(r"[\w-]+==[\w.]+( ; [^/]+)?", line) for line in lines)
    groups = [project["project"]["dependencies"], *project["dependency-groups"].values()]
    wanted = {re.match(r"[\w-]+", requirement)[0] for group in groups for requirement in group}
    assert wanted <= {line.partition("==")[0] for line in lines}


@pytest.mark.everywhere
def test_the_workflows_are_well_formed(tool):
    workflows = sorted(ROOT.glob(".github/workflows/*.yml"))
    done = subprocess.run([tool("actionlint"), *workflows], capture_output=True, text=True, check=False)
    assert workflows
    assert done.returncode == 0, done.stdout + done.stderr
