"""x86-64, at three levels: SSE2, which every such CPU has; AVX2 with BMI2 and FMA; and AVX-512."""

from __future__ import annotations

from importlib import import_module

from hussar.codegen.convention import Convention
from hussar.codegen.machine import ids, mask
from hussar.codegen.target import Target
from hussar.targets.amd64 import registers
from hussar.targets.amd64.features import LEVELS, host_features
from hussar.targets.amd64.registers import CONVENTIONS

__all__ = ["CONVENTIONS", "LEVELS", "describe", "host_features"]


def describe(features: frozenset[str], convention: Convention) -> Target:
    from hussar.targets.amd64 import lower_rules
    from hussar.targets.amd64.assembler import Amd64Assembler

    floating = mask(*ids(*registers.XMM, *registers.UPPER_XMM * ("v4" in features)))
    scratch = (floating & ~convention.callee_saved).bit_length() - 1  # the last that need not be saved
    floating &= ~mask(scratch)
    return Target(
        name="amd64",
        features=features,
        byte_order="<",
        vector_bytes=64 if "v4" in features else 32 if "v3" in features else 0,
        scales_index=lambda scale, type: scale in (1, 2, 4, 8),
        offsets_index=True,
        converts_any_float=True,
        registers=registers.ALL,
        allocatable=(0xFFFF & ~mask(*ids(registers.RSP, registers.SCRATCH)), floating, floating),
        scratch=(registers.SCRATCH.id, scratch, scratch),
        convention=convention,
        lower=lower_rules.lower,
        condition=lower_rules.condition,
        assembler=Amd64Assembler,
        elf=lambda: import_module(f"{__name__}.elf").ABI,
    )
