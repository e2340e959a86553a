"""Registers `heapq` and `bisect`."""

import bisect
import heapq

from hussar.frontend.registry import REGISTRY
from hussar.library.containers.lists import by_routine
from hussar.library.containers.routines import heaps

for _module in (heapq, bisect):
    for _name, _routine in vars(heaps).items():
        if hasattr(_module, _name) and not _name.startswith("_"):
            REGISTRY.register(getattr(_module, _name), takes_none=True)(by_routine(_routine))
