"""The compiler leaves the cycle collector as it found it, and loads no more than it needs."""

import gc
import subprocess
import sys

import pytest

from hussar.driver import collector

FIRST_COMPILE = """
import gc, sys, weakref
import numpy as np
import hussar

class Cycle:
    def __init__(self):
        self.own = self

def total(x):
    result = 0.0
    for i in range(len(x)):
        result += x[i] * x[i]
    return result

compiled = hussar.jit(total)
gc.collect()
frozen, garbage = gc.get_freeze_count(), weakref.ref(Cycle())
assert compiled(np.ones(3)) == 3
gc.collect(1)
assert garbage() is None and gc.isenabled() and gc.get_freeze_count() == frozen
print(*sys.modules)
"""


def test_the_first_compile_keeps_no_garbage_and_loads_only_numbers_and_arrays(tmp_path):
    (script := tmp_path / "first.py").write_text(FIRST_COMPILE)
    loaded = set(subprocess.check_output([sys.executable, script], text=True).split())
    unneeded = ["dynamic", "numba", "explain", "runtime.lifting", "opt.nests"]
    unneeded += [f"library.{name}" for name in ("containers", "encoded", "lasting", "text", "numpy")]
    assert "hussar.opt.pipeline" in loaded
    assert loaded.isdisjoint(f"hussar.{name}" for name in unneeded)


@pytest.mark.parametrize("was_on", [True, False])
def test_a_pause_restores_the_collector(was_on):
    (gc.enable if was_on else gc.disable)()
    try:
        with pytest.raises(KeyError), collector.paused(), collector.paused():
            raise KeyError(gc.isenabled())
        assert gc.isenabled() == was_on
    finally:
        gc.enable()
