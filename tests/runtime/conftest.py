import itertools
import textwrap
from types import ModuleType

import pytest

from hussar.runtime import kernel


@pytest.fixture
def compilations(monkeypatch):
    """The names of the functions that are compiled from now on, other than shared routines."""
    names, translate = [], kernel.translate

    def counting(function, *args):
        if not function.__module__.startswith("hussar.library"):
            names.append(function.__name__)
        return translate(function, *args)

    monkeypatch.setattr(kernel, "translate", counting)
    return names


@pytest.fixture
def cell(tmp_path):
    """Runs text as a notebook does: in a new `__main__`, or in the one that is given, which it returns."""
    numbers = itertools.count()

    def run(text, module=None):
        path = tmp_path / f"cell{next(numbers) if module else ''}.py"
        if not module:
            module = ModuleType("__main__")
            exec("import math, hussar, hussar.numba as numba, numpy as np", vars(module))
        path.write_text(textwrap.dedent(text), "utf-8")
        exec(compile(path.read_text("utf-8"), str(path), "exec"), vars(module))
        return module

    return run
