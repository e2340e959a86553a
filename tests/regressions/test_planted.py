"""The table of `run.py faults` still fits the source."""

import ast

import faults
import pytest

from support.planted import FAULTS


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_each_fault_can_be_planted(fault):
    text = faults.planted_text(fault)
    if fault.file.endswith(".py"):
        ast.parse(text)
    assert all((faults.TESTS / test).exists() for test in fault.tests)


def test_text_that_is_gone_is_an_error():
    with pytest.raises(faults.Unusable, match="stands 0 times"):
        faults.planted_text(FAULTS[0]._replace(right="no such text"))
