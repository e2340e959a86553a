#!/usr/bin/env python3
"""Run Hussar from a clone. Each command first installs what it needs into .venv, at the locked versions.

python3 run.py demo             time two small programs beside CPython
python3 run.py test [ARGS]      run the tests; ARGS go to pytest
python3 run.py pythons [ARGS]   run them on each CPython; leading ARGS such as 3.15 or 3.14t choose among those
python3 run.py prove [FILES]    prove the rewrite and lowering rules
python3 run.py fuzz GENERATOR   test random programs, and shrink those that fail; see `fuzz --help`
python3 run.py faults [NAMES]   plant faults in a copy of the compiler, and see that the tests catch each
python3 run.py bench [ARGS]     run the benchmarks beside Numba, gcc and CPython; see `bench --help`
python3 run.py programs [NAMES] time object-heavy programs beside CPython and PyPy; see `programs --help`
python3 run.py arrays [NAMES]   time whole NumPy programs beside NumPy, and JAX if it is installed
python3 run.py cython [NAMES]   time kernels and object-heavy programs under Cython; see `cython --help`
python3 run.py sweep [ARGS]     time each native array routine beside NumPy; see `sweep --help`
python3 run.py cached           time the start of a module of cached functions beside Numba
python3 run.py operations       time each native operation of containers and strings beside CPython
python3 run.py digest [ARGS]    print a digest of each benchmark kernel's machine code; see `digest --help`
python3 run.py replay OLD NEW   compare the code and messages of two runs of `test --record DIR`
python3 run.py packages [NAMES] compare and time the uses of packages from PyPI under Hussar and under Numba
python3 run.py site [ARGS]      build the manual into build/site; ARGS go to sphinx-build
python3 run.py check            lint, and check formatting, types and layers
python3 run.py lock [ARGS]      renew requirements.lock; ARGS go to `uv pip compile`, such as --upgrade
"""

import os
import shutil
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 - this script is what tells the user so
    sys.exit(f"Hussar needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

import tomllib

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
VERSIONS = ("3.11", "3.12", "3.13", "3.14", "3.14t", "3.15")  # a `t` is free-threaded
PYTEST = ("-m", "pytest", "--numprocesses=auto", "--maxprocesses=8", "--dist=worksteal")
PROJECT = ROOT / "pyproject.toml"
LOCK = ROOT / "requirements.lock"


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(status)


def install(group: str, requirements: list[str], environment: Path = ENVIRONMENT, python: str = sys.executable) -> None:
    """Bring the environment up to date. A stamp in it records what the group was last installed from."""
    stamp = environment / f"{group}.stamp"
    wanted = bytes(ROOT) + PROJECT.read_bytes() + LOCK.read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing what `{group}` needs into {environment}", file=sys.stderr, flush=True)
    if not any(environment.glob("*.stamp")):
        run(python, "-m", "venv", environment)
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run(environment / PROGRAMS / "python", *pip, "--constraint", LOCK.name, "--editable", ".", *requirements)
    stamp.write_bytes(wanted)


def interpreter(version: str, folder: Path) -> str:
    """One from PATH, or else from conda-forge."""
    fetched = folder / ("python.exe" if os.name == "nt" else "bin/python")
    for path in filter(None, (shutil.which(f"python{version}"), shutil.which(fetched))):
        if subprocess.run([path, "-c", "import ensurepip"], capture_output=True, check=False).returncode == 0:
            return path
    if not shutil.which("micromamba"):
        sys.exit(f"Python {version} is missing. Put python{version} on PATH, or install micromamba, which fetches it.")
    packages = [f"python={version.rstrip('t')}", "pip", *["python-freethreading"] * version.endswith("t")]
    run("micromamba", "create", "-y", "--prefix", folder, "--override-channels", "--channel=conda-forge", *packages)
    return str(fetched)


def test_pythons(requirements: list[str], args: tuple[str, ...]) -> None:
    chosen = list(takewhile(lambda arg: arg.startswith("3."), args))
    if unknown := [version for version in chosen if version not in VERSIONS]:
        sys.exit(f"Python {unknown[0]} is not among those that Hussar supports: {', '.join(VERSIONS)}")
    statuses = {}
    for version in chosen or VERSIONS:
        folder = ROOT / "build/pythons" / version
        install("test", requirements, folder / "venv", interpreter(version, folder / "python"))
        command = [str(folder / "venv" / PROGRAMS / "python"), *PYTEST, *args[len(chosen) :]]
        statuses[version] = subprocess.run(command, cwd=ROOT, check=False).returncode
    print(", ".join(f"{version} {'FAILED' if status else 'passed'}" for version, status in statuses.items()))
    sys.exit(any(statuses.values()))


def main(name: str = "", *args: str) -> None:
    groups = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["dependency-groups"]
    lock = ["pip", "compile", PROJECT.name, *(f"--group={group}" for group in groups), "--output-file", LOCK.name]
    commands = {
        "demo": [["python", "examples/demo.py"]],
        "test": [["python", "-m", "compileall", "-q", "src"], ["python", *PYTEST, *args]],  # many tests start a Python
        "prove": [["python", "-m", "hussar", "prove", *args]],
        "fuzz": [["python", "tests/fuzz.py", *args]],
        "faults": [["python", "tests/faults.py", *args]],
        "bench": [["python", "benchmarks/compare.py", *args]],
        "programs": [["python", "benchmarks/whole_programs.py", *args]],
        "arrays": [["python", "benchmarks/whole_arrays.py", *args]],
        "cython": [["python", "benchmarks/beside_cython.py", *args]],
        "sweep": [["python", "benchmarks/sweep.py", *args]],
        "cached": [["python", "benchmarks/cached.py", *args]],
        "operations": [["python", "benchmarks/operations.py", *args]],
        "digest": [["python", "checks/digest.py", *args]],
        "replay": [["python", "tests/replay.py", *args]],
        "packages": [["python", "checks/packages.py", *args]],
        "site": [["sphinx-build", "--conf-dir=site", "--fail-on-warning", "--quiet", *args, ".", "build/site"]],
        "check": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports", "--no-cache"]],
        "lock": [["uv", *lock, "--universal", "--python-version=3.11", "--no-header", "--no-annotate", "-q", *args]],
    }
    if name == "pythons":
        test_pythons(groups["test"], args)
        return
    if name not in commands:
        print(__doc__)
        sys.exit(0 if name in ("-h", "--help") else 2)
    install(name, groups[name])
    for program, *arguments in commands[name]:
        run(ENVIRONMENT / PROGRAMS / program, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
