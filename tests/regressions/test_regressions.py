"""The files beside this one, as `run.py fuzz` writes them: `.hir` for IR, and the others for Python."""

from pathlib import Path

import pytest

from support.cases import calls_of
from support.execute import Trial
from support.fuzzers import FUZZERS, check_ir, check_python, native_levels

HERE = Path(__file__).parent
BY_SUFFIX = {FUZZERS[name].suffix: FUZZERS[name] for name in ("programs", "parallel", "lifted", "classes")}


@pytest.mark.parametrize("path", sorted(HERE.glob("*.hir")), ids=lambda path: path.stem)
def test_ir_agrees_with_the_interpreter(path, machine):
    text = path.read_text(encoding="utf-8")
    check_ir(Trial(text, "main", calls_of(text), machine.target.byte_order), machine)


@pytest.mark.parametrize("level", native_levels())
@pytest.mark.parametrize("path", sorted(HERE.glob("*.kernel")), ids=lambda path: path.stem)
def test_python_agrees_with_cpython(path, level):
    text = path.read_text(encoding="utf-8")
    check_python(text, calls_of(text), level)


@pytest.mark.parametrize(
    "path", sorted(each for each in HERE.iterdir() if each.suffix in BY_SUFFIX), ids=lambda path: path.stem
)
def test_a_program_agrees_with_cpython(path):
    BY_SUFFIX[path.suffix].try_case(path.read_text(encoding="utf-8"), native_levels()[-1])
