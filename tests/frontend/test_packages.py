"""Whose code a function is, which decides whether calls of it are followed."""

import functools
import json
import sys
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

from hussar.frontend.packages import is_fixed, is_foreign


@pytest.fixture
def function_in(monkeypatch):
    def make(name, file):
        module = ModuleType(name)
        module.__file__ = str(Path(file))
        exec(compile("def function(): pass", module.__file__, "exec"), vars(module))
        monkeypatch.setitem(sys.modules, name, module)
        return module.function

    return make


@pytest.mark.parametrize(
    ("name", "file", "expected"),
    [
        ("helpers", "/project/helpers.py", False),
        ("helpers", "/my-packages/helpers.py", False),
        ("wave", "/project/wave.py", False),
        ("library.part", "/env/lib/site-packages/library/part.py", True),
        ("library", "/usr/lib/python3/dist-packages/library.py", True),
        ("application.part", "/env/lib/site-packages/application/part.py", False),
    ],
)
def test_only_other_installed_packages_are_foreign(name, file, expected, function_in):
    caller = function_in("application.main", "/env/lib/site-packages/application/main.py")
    assert is_foreign(function_in(name, file), caller) == expected
    assert not is_fixed(name)


def test_a_wrapper_belongs_to_who_wrote_it(function_in):
    caller, wrapper = function_in("application", "/project/application.py"), function_in("own", "/project/own.py")
    assert is_foreign(json.dumps, caller)
    assert is_foreign(np.ones, caller)
    assert not is_foreign(functools.wraps(json.dumps)(wrapper), caller)
