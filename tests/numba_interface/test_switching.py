"""Switching from Numba without an edit: `python -m hussar.numba`, workers, and `hussar stand-in`."""

import os
import subprocess
import sys
import sysconfig
import textwrap
from importlib.metadata import distributions

import pytest

import hussar.numba
from hussar.cli import main
from hussar.numba.modules import STAND_IN

SHOW = """
import sys, importlib.metadata
print(__name__, sys.argv, sys.path[0], getattr(__spec__, "name", None), sys.modules["__main__"].__dict__ is globals())
if "hussar" in sys.modules:
    import numba, llvmlite.ir
    assert numba.__name__ == "hussar.numba" and llvmlite.ir.IntType.__module__.startswith("hussar")
    assert importlib.metadata.metadata("numba")["Summary"].startswith("Hussar")
sys.exit(3)
"""


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    "arguments",
    [["inner/show.py", "-m"]]
    + [
        pytest.param(each, marks=pytest.mark.everywhere)
        for each in (["-m", "inner.show", "-x"], ["-c", SHOW, "1"], ["inner"])
    ],
    ids=["script", "module", "code", "folder"],
)
def test_a_program_runs_as_under_python(tmp_path, arguments):
    (tmp_path / "inner").mkdir()
    for name in ("show", "__main__"):
        (tmp_path / f"inner/{name}.py").write_text(SHOW)
    ours, theirs = python(tmp_path, "-m", "hussar.numba", *arguments), python(tmp_path, *arguments)
    assert (ours.returncode, ours.stdout, ours.stderr) == (3, theirs.stdout, "")


@pytest.mark.parametrize(("arguments", "message"), [([], "usage"), (["-m"], "usage"), (["no.py"], "no.py: No such")])
def test_misuse(capsys, arguments, message):
    from hussar.numba.__main__ import _main

    assert _main(arguments) == 2
    assert message in capsys.readouterr().err


WORKERS = {
    "spawn": "multiprocessing.get_context('spawn').Pool(1).apply(which)",
    "forkserver": "multiprocessing.get_context('forkserver').Pool(1).apply(which)",
    "joblib": "__import__('joblib').Parallel(2)([(which, (), {})])[0]",
    "dask": "__import__('dask').delayed(which)().compute(scheduler='processes', num_workers=1)",
}


@pytest.mark.parametrize(
    "kind", ["spawn", *[pytest.param(kind, marks=pytest.mark.everywhere) for kind in ("forkserver", "joblib", "dask")]]
)
def test_install_holds_in_workers(tmp_path, kind):
    if kind == "forkserver" and os.name != "posix":
        pytest.skip("there is no fork")
    if kind in ("joblib", "dask"):
        pytest.importorskip(kind)
    text = f"""
        import multiprocessing

        def which():
            from llvmlite import ir
            from numba.core.types import int32
            return type(int32).__module__[:6], ir.IntType.__module__[:6]

        if __name__ == "__main__":
            import hussar.numba
            hussar.numba.install()
            print(*{WORKERS[kind]})
    """
    (tmp_path / "script.py").write_text(textwrap.dedent(text))
    done = python(tmp_path, "script.py")
    assert done.stdout == "hussar hussar\n", done.stderr


@pytest.mark.everywhere
def test_the_runner_holds_in_any_python_that_is_started(tmp_path):
    inner = "import numba.typed; print(numba.__name__)"
    outer = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {inner!r}])"
    assert python(tmp_path, "-m", "hussar.numba", "-c", outer).stdout == "hussar.numba\n"


def test_the_metadata_has_the_versions_of_the_modules():
    versions = {each.name: each.version for each in distributions(path=[STAND_IN])}
    assert versions == {"numba": hussar.numba.__version__, "llvmlite": hussar.numba.llvmlite.__version__}


@pytest.fixture
def site(tmp_path, monkeypatch):
    """An empty environment."""
    import hussar.cli.stand_in  # noqa: F401 - while the path is whole

    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    monkeypatch.setattr(sys, "path", [STAND_IN, str(tmp_path), os.path.dirname(os.__file__)])
    return tmp_path


def test_the_stand_in_is_installed_and_removed(site, capsys):
    assert main(["stand-in", "install"]) == main(["stand-in", "install"]) == 0
    assert f"llvmlite: Hussar's stand-in, in {site}" in capsys.readouterr().out
    recorded = {file.locate() for each in distributions(path=[str(site)]) for file in each.files}
    assert recorded == {path for path in site.rglob("*") if path.is_file()}
    assert python(site, "-Bc", "import numba.core.types; print(numba.__name__)").stdout == "hussar.numba\n"
    assert main(["stand-in", "remove"]) == 0
    assert "numba: not installed" in capsys.readouterr().out
    assert list(site.iterdir()) == []


@pytest.mark.parametrize("file", ["numba/__init__.py", "numba.py", "llvmlite-0.50.0.dist-info/METADATA"])
def test_a_real_one_is_never_changed(site, capsys, file):
    (site / file).parent.mkdir(exist_ok=True)
    (site / file).write_text("Name: llvmlite\n")
    before = sorted(site.rglob("*"))
    assert main(["stand-in", "install"]) == 1
    assert "pip uninstall" in capsys.readouterr().err
    assert main(["stand-in", "remove"]) == 0
    assert f"the real one, in {site}" in capsys.readouterr().out
    assert (sorted(site.rglob("*")), (site / file).read_text()) == (before, "Name: llvmlite\n")
