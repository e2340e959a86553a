import gc
import itertools
import os
import shutil
import sys
import sysconfig
import textwrap
from types import ModuleType

import pytest

from hussar.driver import compiler
from hussar.targets import host_cpu
from support import checking  # noqa: F401
from support.machines import LEVELS, OLDER_LEVELS, Machine, can_run

pytest_plugins = ["support.replay"]


def pytest_addoption(parser):
    parser.addoption("--regenerate", action="store_true", help="rewrite the expected output of the IR tests")
    parser.addoption("--everywhere", action="store_true", help="add the slow tests, older CPUs and foreign Pythons")


def pytest_collection_modifyitems(config, items):
    def is_slow(item):
        level = getattr(item, "callspec", None) and item.callspec.params.get("machine")
        if level and item.get_closest_marker("slow_to_emulate") and not level.startswith(host_cpu()[0]):
            return True
        return item.get_closest_marker("everywhere") or level in OLDER_LEVELS

    if not config.getoption("--everywhere"):
        config.hook.pytest_deselected(items=list(filter(is_slow, items)))
        items[:] = [item for item in items if not is_slow(item)]


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("it needs Linux")


@pytest.fixture(scope="module", autouse=True)
def _small_heap():
    """Hides older objects from the cycle collector, which would spend a sixth of the run on them."""
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def tool():
    """The path of an outside program. Without it a test is skipped, unless REQUIRE_TOOLS is set, as in CI."""

    def find(name):
        if path := shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts")):
            return path
        if os.environ.get("REQUIRE_TOOLS"):
            pytest.fail(f"{name} is not installed")
        pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture(scope="session", params=list(filter(can_run, LEVELS)))
def machine(request, tool):
    """Each level of each target that can run here, with a way to run its code."""
    machine = Machine(request.param, tool)
    yield machine
    machine.close()


@pytest.fixture
def compilations(monkeypatch):
    """The names of the functions that are compiled from now on, other than shared routines."""
    names, translate = [], compiler.translate

    def counting(function, *args):
        if not (function.__module__ or "").startswith("hussar.library"):
            names.append(function.__name__)
        return translate(function, *args)

    monkeypatch.setattr(compiler, "translate", counting)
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
