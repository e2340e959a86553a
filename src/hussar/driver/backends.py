"""The seam between the front end and whatever turns its IR into code."""

from __future__ import annotations

from hussar.codegen.assemble import assemble
from hussar.codegen.code import Code
from hussar.codegen.target import Target
from hussar.ir.function import Module
from hussar.opt.pipeline import optimise
from hussar.opt.polls import Polling
from hussar.support.symbol_names import POOL_ROUTINE
from hussar.targets import host_target


class Backend:
    """A back end gets IR as the front end wrote it, `parallel_for` and all, and chooses its own passes."""

    def optimise(self, module: Module, polling: Polling | None) -> None:
        """Improve the module in place, and lower what `compile` cannot take. `polling` lets Ctrl-C interrupt it."""
        raise NotImplementedError

    def compile(self, module: Module) -> Code:
        """Turn an optimised module into code whose symbols are unresolved. This uses the module up."""
        raise NotImplementedError


class CpuBackend(Backend):
    """The back end for register machines. Its parallel loops run on the thread pool."""

    def __init__(self, target: Target, for_file: bool = False) -> None:
        self.target = target
        self.for_file = for_file

    def optimise(self, module: Module, polling: Polling | None) -> None:
        optimise(module, self.target, polling, POOL_ROUTINE)

    def compile(self, module: Module) -> Code:
        code = assemble(module, self.target, for_file=self.for_file)
        for function in module.values():
            function.discard()
        return code


def host_backend() -> Backend:
    """Return the back end whose code runs in this process."""
    return CpuBackend(host_target())
