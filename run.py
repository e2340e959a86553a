#!/usr/bin/env python3
"""Run Hussar from a clone. Each command first installs what it needs into .venv, at the locked versions.

python3 run.py demo             time a compiled kernel beside CPython
python3 run.py test [ARGS]      run the tests; ARGS go to pytest
python3 run.py prove [FILES]    prove the rewrite and lowering rules
python3 run.py fuzz GENERATOR   test random programs, and shrink those that fail; see `fuzz --help`
python3 run.py faults [NAMES]   plant faults in a copy of the compiler, and see that the tests catch each
python3 run.py bench [ARGS]     run the benchmarks beside Numba and CPython; see `bench --help`
python3 run.py check            lint, and check formatting, types and layers
python3 run.py lock [ARGS]      renew requirements.lock; ARGS go to `uv pip compile`, such as --upgrade
"""

import os
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 - this script is what tells the user so
    sys.exit(f"Hussar needs Python 3.11 or later, and this is {sys.version.split()[0]}.")

import tomllib

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
PROJECT = ROOT / "pyproject.toml"
LOCK = ROOT / "requirements.lock"


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(status)


def install(group: str, requirements: list[str]) -> None:
    """Bring the environment up to date. A stamp in it records what the group was last installed from."""
    stamp = ENVIRONMENT / f"{group}.stamp"
    wanted = bytes(ROOT) + PROJECT.read_bytes() + LOCK.read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing what `{group}` needs into {ENVIRONMENT}", file=sys.stderr, flush=True)
    if not any(ENVIRONMENT.glob("*.stamp")):
        run(sys.executable, "-m", "venv", ENVIRONMENT)
    pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run(PYTHON, *pip, "--constraint", LOCK.name, "--editable", ".", *requirements)
    stamp.write_bytes(wanted)


def main(name: str = "", *args: str) -> None:
    groups = tomllib.loads(PROJECT.read_text(encoding="utf-8"))["dependency-groups"]
    lock = ["pip", "compile", PROJECT.name, *(f"--group={group}" for group in groups), "--output-file", LOCK.name]
    commands = {
        "demo": [["python", "examples/demo.py"]],
        "test": [["python", "-m", "pytest", "--numprocesses=auto", "--maxprocesses=8", *args]],
        "prove": [["python", "-m", "hussar", "prove", *args]],
        "fuzz": [["python", "tests/fuzz.py", *args]],
        "faults": [["python", "tests/faults.py", *args]],
        "bench": [["python", "benchmarks/compare.py", *args]],
        "check": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports", "--no-cache"]],
        "lock": [["uv", *lock, "--universal", "--python-version=3.11", "--no-header", "--no-annotate", "-q", *args]],
    }
    if name not in commands:
        print(__doc__)
        sys.exit(0 if name in ("-h", "--help") else 2)
    install(name, groups[name])
    for program, *arguments in commands[name]:
        run(PROGRAMS / program, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
