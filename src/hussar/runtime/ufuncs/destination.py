"""Where a ufunc's loops go: into this process, or into a built module."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hussar.driver.backends import Backend, host_backend
from hussar.driver.compiler import load_kernel
from hussar.driver.native import Kernel
from hussar.driver.stub_builder import StubBuilder
from hussar.frontend.program import Program
from hussar.ir.function import Signature
from hussar.tuples import NamedTuple


class Destination(NamedTuple):
    backend: Backend
    load: Callable[[Program], Kernel]
    new_stub: Callable[[str, Signature], StubBuilder]


def this_process() -> Destination:
    return Destination(backend := host_backend(), partial(load_kernel, backend=backend), StubBuilder)
