"""The addresses of what generated code names: shared routines, the exit handler, and the rest of the process.

A shared routine is compiled when it is first named, and stays for good: an array may be freed as Python shuts down.
It is the same for every program, so it is kept in the cache on disk even if the function that names it is not.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hussar.codegen.code import EXIT_HANDLER, POLL_HANDLER
from hussar.driver.code_provider import ON_DISK, CodeProvider
from hussar.frontend.options import Options
from hussar.frontend.program import Program
from hussar.library import SHARED_ROUTINES
from hussar.link.symbols import process_symbol
from hussar.support import stack
from hussar.support.addresses import keep_for_good, runtime_address
from hussar.support.symbol_names import POLL_ROUTINE, RECOVERY, SHARED, THREAD_STREAMS
from hussar.systems import host_system
from hussar.types.core import INT64

if TYPE_CHECKING:
    from hussar.driver.backends import Backend

_STUBS = {EXIT_HANDLER: "exit_handler", RECOVERY: "recovery"}  # each is made by the module and function of that name


@cache
def address_of(symbol: str) -> int:
    if symbol in _STUBS:
        return shared_code(symbol, partial(_stub, _STUBS[symbol]))
    if symbol == f"{SHARED}pool.run":
        host_system().prepare_threads()
    if symbol.startswith(SHARED):
        return shared_code(symbol, partial(_routine, symbol), on_disk=True)
    if symbol == POLL_HANDLER:
        return address_of(POLL_ROUTINE)
    if symbol == stack.MEASURE_SYMBOL:
        keep_for_good(measure_thread)
        return id(measure_thread)
    if symbol == THREAD_STREAMS:
        from hussar.library.random.thread_streams import KEY

        return KEY
    if symbol.startswith("numpy.random_"):
        from hussar.library.random.exports import distribution

        return distribution(symbol)
    if symbol.startswith("scipy."):
        from hussar.library.foreign.special_exports import special_function

        return special_function(symbol) or process_symbol(symbol)
    return runtime_address(symbol, address_of) or process_symbol(symbol)


def measure_thread() -> None:
    """Note how far this thread's stack reaches, unless that is known."""
    if stack.is_measured():
        return
    if not host_system().familiar:
        from hussar.driver.assumptions import check_assumptions

        check_assumptions()
    stack.note_stack(host_system().stack())


def shared_code(what: object, build: Callable[[], Any], on_disk: bool = False) -> int:
    """Return the address of the `Native` that `build` makes. It is cached if the code that first needs it is."""
    native = CodeProvider().obtain(what, build, on_disk or ON_DISK.get())
    keep_for_good(native)
    return int(native.address)


def _stub(name: str) -> object:
    return getattr(import_module(f"hussar.driver.{name}"), name)()


def routine_program(symbol: str, backend: Backend) -> Program:
    from hussar.driver.compiler import optimised

    module, name = symbol.removeprefix(SHARED).split(".")
    routine = getattr(import_module(SHARED_ROUTINES[module]), name)
    return optimised(routine, [INT64] * routine.__code__.co_argcount, Options(), backend, library=True)


def _routine(symbol: str) -> object:
    from hussar.driver.backends import host_backend
    from hussar.driver.compiler import load_kernel

    return load_kernel(routine_program(symbol, host_backend()), host_backend()).native
