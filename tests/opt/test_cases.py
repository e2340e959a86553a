"""The IR files in cases/. Each names passes, whose output must match the file beside it, and calls to try.

A case has no calls if the interpreter cannot run its output. Other tests run those passes' code.

`pytest --regenerate` rewrites the expected output, for review as a diff.
"""

import re
from pathlib import Path

import pytest

from hussar.ir.parser import parse_module
from hussar.ir.printer import format_module
from hussar.ir.verify import verify_module
from hussar.opt.context import Context
from hussar.opt.pipeline import PASSES, ModulePass
from hussar.opt.polls import Polling
from hussar.opt.scalar.clean import clean
from hussar.targets import target_named
from support.cases import calls_of
from support.execute import Trial

CASES = sorted(Path(__file__).with_name("cases").glob("*.hir"))
BY_NAME = {each.name: each for each in PASSES}


def passes_of(text):
    return re.search(r"^# passes:(.*)", text, re.M)[1].split()


def transformed(text, names):
    """Run the passes without the simplifier that tidies after them, so that each one's own work shows."""
    module, context = parse_module(text), Context(target_named("amd64:v3"), Polling("flag", "interrupted"))
    for function in module.values() if "inline" not in names else ():
        clean(function)
    for each in map(BY_NAME.get, names):
        (each if isinstance(each, ModulePass) else each._replace(tidy=None, repeats=False)).apply(module, context)
    verify_module(module)
    return format_module(module, positions=True)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_passes_give_the_expected_text_and_keep_the_meaning(path, request):
    text, expected = path.read_text(), path.with_suffix(".expected")
    result = transformed(text, passes_of(text))
    if request.config.getoption("--regenerate"):
        expected.write_text(result)
    assert result == expected.read_text()
    if calls := calls_of(text):
        assert Trial(result, "f", calls).expected == Trial(text, "f", calls).expected


@pytest.mark.parametrize("name", [each.name for each in PASSES])
def test_each_pass_has_a_case_that_shows_its_work(name):
    texts = [text for text in map(Path.read_text, CASES) if name in passes_of(text)]
    assert texts, f"no file in tests/opt/cases names {name}"
    if name != "propagate":  # it only computes intervals
        assert any(_depends_on(text, name) for text in texts)


def _depends_on(text, name):
    names = passes_of(text)
    return transformed(text, names) != transformed(text, [other for other in names if other != name])


@pytest.mark.parametrize("path", [path for path in CASES if calls_of(path.read_text())], ids=lambda path: path.stem)
def test_machine_code_agrees_with_the_interpreter(path, machine):
    text = path.read_text()
    trial = Trial(text, "f", calls_of(text), machine.target.byte_order)
    machine.check(trial, optimised=False)
    machine.check(trial, optimised=True)
