"""The parts of the benchmark that need no clock."""

import copy
import inspect
import itertools
import runpy
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

BENCHMARKS = Path(__file__).resolve().parents[1] / "benchmarks"


def load(name):
    return runpy.run_path(str(BENCHMARKS / name))


@pytest.mark.linux
def test_c_kernels_give_the_same_bits_as_cpython(tool, tmp_path):
    tool("gcc")
    cases = {case.function.__name__: case for case in load("kernels.py")["CASES"]}
    in_c = load("c_kernels.py")["compiled"](tmp_path)
    assert len(in_c) == 9
    for name, function in in_c.items():
        ours = cases[name].arguments(cases[name].small)
        theirs = copy.deepcopy(ours)
        assert function(*theirs) == cases[name].function(*ours), name
        np.testing.assert_equal(theirs, ours, name)


def test_chart_is_to_scale_and_holds_a_ratio_above_one():
    svg = ElementTree.fromstring(load("chart.py")["draw"]({"Run": {"a < b": 0.5, "slow": 2.5}}, "R&D"))
    short, long = svg.findall("{*}rect[@class='bar']")
    left = float(short.get("x"))
    unit = float(svg.find("{*}line").get("x1")) - left
    assert [float(bar.get("width")) / unit for bar in (short, long)] == pytest.approx([0.5, 2.5], abs=0.01)
    assert left + float(long.get("width")) < float(svg.get("width"))
    assert {"a < b", "0.50", "2.50", "R&D"} <= {text.text for text in svg.findall("{*}text")}


def test_markdown_table_renders(capsys):
    table = load("tables.py")["MarkdownTable"]("Title", "Kernel", "Run", "Ratio")
    table.kernel("axpy", "FAILED")
    table.summary("Mean", "", "0.50")
    tokens = MarkdownIt().enable("table").parse(capsys.readouterr().out)
    cells = [token.content for token in tokens if token.type == "inline"]
    assert cells == ["Title", "Kernel", "Run", "Ratio", "`axpy`", "FAILED", "", "**Mean**", "", "**0.50**"]


def test_results_of_programs_are_compared_by_value_and_type():
    described = load("whole_programs.py")["described"]
    values = [1, 1.0, True, 0.0, -0.0, "1", [1], [1.0], (1,), {1: 2}, {1: 2.0}, {1: 2, 3: 4}, {3: 4, 1: 2}, None]
    for a, b in itertools.product(values, repeat=2):
        assert (described([a]) == described([copy.deepcopy(b)])) == (a is b)


def test_each_program_has_an_entry_that_takes_its_arguments():
    paths = sorted((BENCHMARKS / "programs").glob("*.py"))
    assert len(paths) >= 16
    for path in paths:
        program = runpy.run_path(str(path))
        inspect.signature(program["ENTRY"]).bind(*program["arguments"]())
