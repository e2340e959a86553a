"""The IR files in cases/. Each names passes, whose output must match the file beside it, and calls to try.

`pytest --regenerate` rewrites the expected output, for review as a diff.
"""

import re
from pathlib import Path

import pytest

from hussar.ir.parser import parse_module
from hussar.ir.printer import format_module
from hussar.ir.verify import verify_module
from hussar.opt.inline import inline
from hussar.opt.pipeline import PASSES
from hussar.opt.scalar.check_elimination import prove
from hussar.opt.scalar.clean import clean
from hussar.targets import target_named
from support.cases import calls_of
from support.execute import Trial

CASES = sorted(Path(__file__).with_name("cases").glob("*.hir"))
BY_NAME = {each.name: each.run for each in PASSES} | {"prove": lambda function, machine: prove(function)}


def transformed(text):
    module = parse_module(text)
    names = re.search(r"^# passes:(.*)", text, re.M)[1].split()
    if "inline" in names:
        inline(module)
    for function in module.values():
        clean(function)
        for name in names:
            if name != "inline":
                BY_NAME[name](function, target_named("amd64:v3"))
                clean(function)
    verify_module(module)
    return format_module(module, positions=True)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_passes_give_the_expected_text_and_keep_the_meaning(path, request):
    text, expected = path.read_text(), path.with_suffix(".expected")
    result = transformed(text)
    if request.config.getoption("--regenerate"):
        expected.write_text(result)
    assert result == expected.read_text()
    assert Trial(result, "f", calls_of(text)).expected == Trial(text, "f", calls_of(text)).expected


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_machine_code_agrees_with_the_interpreter(path, machine):
    text = path.read_text()
    trial = Trial(text, "f", calls_of(text), machine.target.byte_order)
    machine.check(trial, optimised=False)
    machine.check(trial, optimised=True)
