"""`hussar prove`: its report, its exit status and its cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hussar
from hussar.cli import main
from hussar.prover.book import Book, Source, shipped_files
from hussar.prover.cache import key_of

TRUE = "group simplify\n(sub x x) => 0\n({add,sub} x 0) => x\n"
LOWERING = "group address\nb => (BASED b 0)\ngroup lower\n(load:i64 a) => (LOAD (address a))\n"


@pytest.fixture
def prove(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        Path("my.rules").write_bytes(text.encode("latin-1"))
        status = main(["prove", "my.rules", "-j1", *options])
        return status, "".join(capsys.readouterr())

    return run


def test_report_names_the_line_and_ends_with_the_counts(prove):
    status, report = prove(TRUE + "(fadd x 0.0) => x\n(neg x:f32) => x\n(fmul.fast _ 0.0) => 0.0\n", "-j2")
    assert status == 1
    assert report.splitlines() == [
        "my.rules:4: false: (fadd x 0.0) => x",
        "    as (fadd:f32 x:f32 0.0)",
        "    with x = -0.0: the pattern gives 0.0 and the result -0.0",
        "my.rules:5: impossible: (neg x:f32) => x",
        "    no value that its group is given has this shape and these types",
        "my.rules:6: fastmath: (fmul.fast _ 0.0) => 0.0",
        "6 rules: 3 proved, 1 fastmath, 0 tested, 1 false, 1 impossible (0 from the cache)",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("group g\n(plus x y) => x", "my.rules:2: unknown op 'plus'"),
        (LOWERING, "unknown op 'BASED'"),
        ("# nothing", "my.rules: there are no rules in it"),
        ("\xff", "my.rules: this is not UTF-8 text"),
    ],
)
def test_bad_file_is_refused(prove, text, message):
    status, report = prove(text)
    assert status == 2
    assert message in report


def test_missing_file_is_refused(capsys):
    assert main(["prove", "absent.rules"]) == 2
    assert capsys.readouterr().err == "absent.rules: No such file or directory\n"


def test_missing_solver_is_explained(prove, monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    status, report = prove(TRUE)
    assert status == 2
    assert "pip install z3-solver" in report


def test_every_rules_file_is_proved_by_default():
    assert set(shipped_files()) == set(Path(hussar.__file__).parent.rglob("*.rules"))


def test_cache_keeps_only_unchanged_rules_that_passed(prove):
    assert prove(TRUE) == (0, "3 rules: 3 proved, 0 fastmath, 0 tested, 0 false, 0 impossible (0 from the cache)\n")
    assert "(3 from" in prove(TRUE)[1]
    assert "(0 from" in prove(TRUE, "--no-cache")[1]
    for _ in range(2):
        status, report = prove(TRUE.replace("{add,sub}", "{mul,sub}"))
        assert (status, "(2 from" in report) == (1, True)


def test_damaged_entry_is_a_miss(prove, tmp_path):
    prove(TRUE)
    first, second, third = (tmp_path / "cache/hussar/proofs").iterdir()
    first.write_bytes(third.read_bytes())
    second.write_bytes(b"\xff")
    third.write_text(third.read_text().replace("proved", "tested"))
    assert "3 proved, 0 fastmath, 0 tested, 0 false, 0 impossible (0 from" in prove(TRUE)[1]
    assert "(3 from" in prove(TRUE)[1]


def test_cache_that_cannot_be_written_is_done_without(prove, tmp_path):
    (tmp_path / "cache").write_text("not a folder")
    assert prove(TRUE)[0] == 0


def test_key_covers_the_other_rules_that_a_proof_rests_on():
    def key(text, n):
        book = Book(Source("t.rules", text, "amd64"))
        return key_of(book, book.rules[n])

    assert key(LOWERING, -1) == key(LOWERING + "(neg x) => x", -2)
    assert key(LOWERING, -1) != key(LOWERING.replace("(BASED b 0)", "b"), -1)
    assert key(LOWERING, -1) != key(LOWERING.replace("lower\n", "lower\n(load a) => a\n"), -1)
    assert key(LOWERING, 0) != key(LOWERING.replace("(address a)", "(address (trunc:i32 a))"), 0)


def test_changed_meaning_is_proved_again(tmp_path):
    shutil.copytree(Path(hussar.__file__).parent, tmp_path / "hussar")
    (tmp_path / "my.rules").write_text('group lower\n(neg:i64 x) => (UNARY "neg" x)')
    command = [sys.executable, "-m", "hussar", "prove", "--target=amd64", "my.rules"]

    def status():
        environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache"), "HOME": str(tmp_path)}
        return subprocess.run(command, cwd=tmp_path, env=environment, check=False).returncode

    assert status() == 0
    for file, line in [
        ("targets/amd64/meanings.py", "MEANINGS[ops.UNARY] = lambda m, t, name, x: x\n"),
        ("ir/ops.py", "NEG.requires, NEG.exits = lambda d, t, x: x != 0, True\n"),
    ]:
        path = tmp_path / "hussar" / file
        original = path.read_text()
        path.write_text(original + line)
        assert status() == 1
        path.write_text(original)


def test_importing_hussar_loads_no_prover():
    script = "import sys, hussar, hussar.cli; sys.exit('hussar.prover' in sys.modules or 'z3' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
