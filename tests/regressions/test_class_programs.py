"""Random programs with classes agree with CPython, and each kind of fault in running them would be noticed."""

import ctypes
import os
import re
import subprocess
import sys

import fuzz
import pytest

from support.cases import calls_of
from support.execute_classes import check_class_program
from support.execute_programs import Literal
from support.random_classes import random_class_program

SOURCE = """
class Cell:
    def __init__(self, value):
        self.value = value
    def __del__(self):
        finalised.append('cell')
SHARED = Cell(0)
def kernel(cell, fails):
    log.append(1)
    log.append(2)
    made = Cell(1.0)
    SHARED.value += 1
    try:
        return [made, made, 1 // (not fails)]
    except ZeroDivisionError:
        raise ValueError('bad')
"""
CALLS = [[Literal("Cell(2)"), Literal(fails)] for fails in ("False", "True")]


@pytest.mark.parametrize("seed", [0, 1, *[pytest.param(seed, marks=pytest.mark.everywhere) for seed in range(2, 10)]])
def test_random_programs_agree_with_cpython(seed):
    check_class_program(*random_class_program(seed))


def test_a_seed_decides_its_program():
    assert random_class_program(3) == random_class_program(3) != random_class_program(4)


def miscompile(monkeypatch, old, new):
    """Makes `hussar.jit` give the kernel of `SOURCE` with one edit."""
    assert old in SOURCE
    monkeypatch.setattr("builtins.hoard", [], raising=False)

    def jit(kernel, **options):
        code = compile(SOURCE.replace(old, new), kernel.__code__.co_filename, "exec")
        (edited,) = [each for each in code.co_consts if getattr(each, "co_name", "") == "kernel"]
        return type(kernel)(edited, kernel.__globals__)

    monkeypatch.setattr("hussar.jit", jit)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("Cell(1.0)", "Cell(1)", "value=1\n.*value=1.0"),
        ("[made, made,", "[made, Cell(1.0),", "the result of call 0"),
        ("log.append(1)\n    log.append(2)", "log.append(2)\n    log.append(1)", "effect 0"),
        ("+= 1", "+= 2", "reached from SHARED"),
        ("+= 1", "+= 1; cell.extra = 1", "extra=1"),
        ("'bad'", "'worse'", "ValueError: worse"),
        ("raise ValueError('bad')", "pass\n    raise ValueError('bad')", "expected: .* during .ZeroDivisionError"),
        ("raise ValueError", "\n        raise ValueError", r"\('kernel', 17\)"),
        ("+= 1", "+= 1; hoard.append(cell)", "references: got"),
        ("+= 1", "+= 1; hoard.append(Cell(0))", "alive"),
        ("+= 1", "+= 1; Cell(0)", "finalised"),
        ("+= 1", "+= 1; hoard.extend([SHARED] * 50)", "references to SHARED"),
        ("+= 1", "+= 1; hoard.extend([Cell] * 50)", "references to Cell"),
        ("+= 1", "+= 1; hoard.extend([k / 3 for k in range(500)])", "allocated blocks"),
    ],
)
def test_a_planted_fault_is_noticed(old, new, complaint, monkeypatch):
    miscompile(monkeypatch, old, new)
    with pytest.raises(AssertionError, match=complaint):
        check_class_program(SOURCE, CALLS)


@pytest.mark.linux
def test_a_crash_is_reported_with_its_seed_and_the_run_goes_on(monkeypatch, capsys):
    monkeypatch.setattr("hussar.jit", lambda kernel, **options: lambda *args: ctypes.string_at(8))
    assert fuzz.main(["classes", "--first=3", "--count=2", "--jobs=1", "--reduce=0"]) == 1
    assert re.findall(r"seed (\d+): crash", capsys.readouterr().out) == ["3", "4"]


@pytest.mark.linux
def test_a_failure_is_shrunk(monkeypatch, tmp_path):
    def jit(kernel, **options):
        return lambda *args: kernel(*args) and kernel.__globals__["log"].append(0)

    monkeypatch.setattr("hussar.jit", jit)
    assert fuzz.main(["classes", "--first=4", "--count=1", "--jobs=1", f"--output={tmp_path}"]) == 1
    case = (tmp_path / "seed_4.classes").read_text()
    assert len(case.splitlines()) < 10
    with pytest.raises(AssertionError, match="effect 0"):
        check_class_program(case, calls_of(case))


def test_the_generators_run_under_quarantine():
    script = "import fuzz; from hussar.library.memory import heap; assert heap.QUARANTINE"
    environment = {name: value for name, value in os.environ.items() if name != "HUSSAR_QUARANTINE"}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
