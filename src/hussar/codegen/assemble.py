"""The back end from top to bottom."""

from __future__ import annotations

from collections.abc import Callable

from hussar.codegen.allocate import Allocation, allocate
from hussar.codegen.assembler import quoted
from hussar.codegen.buffer import Label
from hussar.codegen.code import Code
from hussar.codegen.emit import emit, mark_cold_blocks
from hussar.codegen.lower import lower
from hussar.codegen.target import Target
from hussar.ir import flow
from hussar.ir.function import Function, Module

# Each is shown every allocation. The tests add the checker here.
OBSERVERS: list[Callable[[Function, Target, Allocation], None]] = []


def assemble(module: Module, target: Target, listing: bool = False, for_file: bool = False) -> Code:
    """Make machine code for memory, or `for_file`. The functions are lowered in place, and are no IR afterwards."""
    asm = target.assembler(target, listing)
    if for_file:
        from hussar.codegen.notes import Notes

        asm.notes = Notes({name for name, function in module.items() if function.exported})
    asm.functions = {name: Label(quoted(name)) for name in module}
    for function in module.values():
        flow.analyse(function)
        mark_cold_blocks(function)
        lower(function, target)
        function.note("timed", "lower")
        allocation = allocate(function, target)
        function.note("timed", "allocate")
        for observe in OBSERVERS:
            observe(function, target, allocation)
        emit(function, allocation, asm)
    return asm.finish()
