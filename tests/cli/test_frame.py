"""What every subcommand shares."""

import os
import subprocess
import sys

import pytest

import hussar
from hussar.cli import main

HUSSAR = [sys.executable, "-m", "hussar"]


def exit_of(capsys, *arguments):
    with pytest.raises(SystemExit) as raised:
        main(arguments)
    return raised.value.code, *capsys.readouterr()


def test_version(capsys):
    assert exit_of(capsys, "--version") == (0, f"hussar {hussar.__version__}\n", "")


def test_each_command_has_help_with_examples(capsys):
    _, page, _ = exit_of(capsys, "--help")
    names = [line.split()[1] for line in page.splitlines() if line.startswith("  hussar ")]
    assert "prove" in names
    for name in names:
        status, page, _ = exit_of(capsys, name, "--help")
        assert status == 0
        assert f"examples:\n  hussar {name}" in page


@pytest.mark.parametrize("arguments", [(), ("nonsense",), ("functions", "--nonsense")])
def test_misuse(capsys, arguments):
    status, out, error = exit_of(capsys, *arguments)
    assert (status, out) == (2, "")
    assert error.startswith("usage: hussar")


@pytest.mark.linux
def test_output_that_cannot_be_written():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as closed, open("/dev/full", "w") as full:
        piped = subprocess.run([*HUSSAR, "functions"], stdout=closed, stderr=subprocess.PIPE, text=True)
        filled = subprocess.run([*HUSSAR, "functions"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (piped.returncode, piped.stderr) == (141, "")
    assert (filled.returncode, filled.stderr) == (1, "hussar: [Errno 28] No space left on device\n")
