"""Shares a table of cases between the usual tests and those of `--everywhere`."""

import pytest


def one_in(step, cases):
    """All the cases, of which the usual tests run the first of each `step`."""
    return [pytest.param(case, marks=[pytest.mark.everywhere] * (n % step > 0)) for n, case in enumerate(cases)]
