"""AArch64. Every such CPU that runs Linux or macOS has NEON, so there is one level."""

from __future__ import annotations

from importlib import import_module

from hussar.codegen.convention import Convention
from hussar.codegen.machine import ids
from hussar.codegen.target import Target
from hussar.targets.arm64 import registers

CONVENTIONS = {"linux": registers.AAPCS64, "macos": registers.APPLE}
LEVELS: dict[str, frozenset[str]] = {"v8": frozenset()}


def host_features() -> frozenset[str]:
    return LEVELS["v8"]


def describe(features: frozenset[str], convention: Convention) -> Target:
    from hussar.targets.arm64 import lower_rules
    from hussar.targets.arm64.assembler import Arm64Assembler, flush_routine

    general, floating = ids(registers.SCRATCH, registers.FLOAT_SCRATCH)
    return Target(
        name="arm64",
        features=features,
        byte_order="<",
        vector_bytes=16,
        scales_index=lambda scale, type: scale in (1, type.size),
        offsets_index=False,
        registers=registers.ALL,
        allocatable=registers.ALLOCATABLE,
        scratch=(general, floating, floating),
        convention=convention,
        lower=lower_rules.lower,
        condition=lower_rules.condition,
        assembler=Arm64Assembler,
        elf=lambda: import_module(f"{__name__}.elf").ABI,
        flush=flush_routine(),
    )
