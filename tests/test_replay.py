"""The record of a run of the tests shows a change in machine code or in a message, and nothing else."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
CASE = """
import hussar, pytest

def test_case():
    assert hussar.jit(lambda x: x + {term})(0) == {term}

    async def {name}(): ...

    with pytest.raises((hussar.CompileError, TypeError)):
        hussar.jit({name})()
"""


def record(folder, term, name):
    folder.mkdir()
    (folder / "test_case.py").write_text(CASE.format(term=term, name=name))
    command = [sys.executable, "-m", "pytest", "-p", "support.replay", "--record", "record"]
    path = os.pathsep.join([str(TESTS), *sys.path])
    subprocess.run(command, cwd=folder, env={**os.environ, "PYTHONPATH": path}, check=True, capture_output=True)
    return folder / "record"


def compare(before, after):
    return subprocess.run([sys.executable, TESTS / "replay.py", before, after], capture_output=True, text=True)


@pytest.mark.everywhere
def test_only_changes_are_listed(tmp_path):
    first = record(tmp_path / "first", 1, "waits")
    assert compare(first, record(tmp_path / "same", 1, "waits")).returncode == 0
    changed = compare(first, record(tmp_path / "changed", 2, "sleeps"))
    listed = {(line.split()[0], line.split()[2]) for line in changed.stdout.splitlines()[:-1]}
    assert (changed.returncode, listed) == (1, {("+", "code"), ("-", "code"), ("+", "error"), ("-", "error")})
