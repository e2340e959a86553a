"""The clocks of `time`, which compiled code reads by calling them."""

from __future__ import annotations

import time
from functools import partial
from typing import Any

from hussar.frontend.registry import REGISTRY
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.library.python.calls import call_python
from hussar.types.core import FLOAT, INT, Number


def _read(clock: Any, result: Number, site: Site, /) -> Operand:
    return call_python(site, clock, [], {}, result, stores=False)


for _name in ("time", "monotonic", "perf_counter", "process_time"):
    for _clock, _result in ((getattr(time, _name), FLOAT), (getattr(time, f"{_name}_ns"), INT)):
        REGISTRY.register(_clock)(partial(_read, _clock, _result))
