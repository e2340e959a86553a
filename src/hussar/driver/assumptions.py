"""Tries what the runtime assumes of a system that its tests have not met, before any user's code runs on it.

A small function is compiled and called through ctypes, whose calling convention is the system's own. The layouts of
objects are tried on every system, by `types/object_layout.py` and `types/string_layout.py`.
"""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

from hussar.codegen.assemble import assemble
from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Function, Signature
from hussar.ir.types import F32, F64, I8, I32, I64, Type
from hussar.link.memory import LoadedCode
from hussar.systems import UnsupportedTarget, host_system
from hussar.targets import host_target

_C_TYPES: dict[Type, Any] = {
    I8: ctypes.c_int8,
    I32: ctypes.c_int32,
    I64: ctypes.c_int64,
    F32: ctypes.c_float,
    F64: ctypes.c_double,
}
_PARAMETERS = (I64, F64, I32, F32, I8) * 5  # more of each class than any convention has registers for


@cache
def check_assumptions() -> None:
    system, target = host_system(), host_target()
    loaded = LoadedCode(assemble({function.name: function for function in (_weigh(), _frame())}, target))
    weigh = ctypes.CFUNCTYPE(ctypes.c_double, *[_C_TYPES[type] for type in _PARAMETERS])(loaded.addresses["weigh"])
    frame = ctypes.CFUNCTYPE(ctypes.c_size_t)(loaded.addresses["frame"])
    numbers = range(1, len(_PARAMETERS) + 1)
    assumptions = {
        "arguments arrive where its calling convention puts them": weigh(*numbers) == sum(n << n for n in numbers),
        "a thread's stack is where the system says": frame() in system.stack(),
    }
    if broken := [assumption for assumption, holds in assumptions.items() if not holds]:
        raise UnsupportedTarget(
            f"Hussar cannot run on this {target.name} {system.name} system: it assumes that {' and that '.join(broken)}"
        )


def _weigh() -> Function:
    """Build a function that doubles each argument as often as its position says, by `ldexp`, and adds them up."""
    b = Builder(Function("weigh", Signature(_PARAMETERS, (F64,)), exported=True))
    total = b.const(F64, 0)
    for position, x in enumerate(b.block.params, 1):
        wide = x if x.type is F64 else b.convert(ops.FCONVERT if x.type is F32 else ops.SITOF, F64, x)
        total = b.op(ops.FADD, total, b.pure_call("ldexp", F64, wide, b.const(I32, position)))
    b.ret(total)
    return b.finish()


def _frame() -> Function:
    b = Builder(Function("frame", Signature((), (I64,)), exported=True))
    b.ret(b.slot(8))
    return b.finish()
