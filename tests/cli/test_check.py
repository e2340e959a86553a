"""`hussar check`."""

import os
import re

import pytest

from hussar.cli import check, main, self_test


@pytest.mark.everywhere
def test_it_describes_the_machine_and_passes(capsys):
    assert main(["check"]) == 0
    report = capsys.readouterr().out
    assert re.search(r"^Target +\w+:\w+$", report, re.MULTILINE)
    assert report.count(" ok\n") == len(self_test.TESTS)


def test_a_crash_is_named_and_the_next_test_still_runs(tmp_path, monkeypatch, capsys):
    (tmp_path / "sitecustomize.py").write_text("import os, sys\nif 'exceptions' in sys.orig_argv: os._exit(3)")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")]))
    monkeypatch.setattr(check, "TESTS", ["exceptions", "calls"])
    assert main(["check"]) == 1
    report = capsys.readouterr().out
    assert re.search(r"exceptions +FAILED: the process ended with status 3\ncalls +ok\n\n1 of 2 tests failed", report)
