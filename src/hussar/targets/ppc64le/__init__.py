"""Little-endian 64-bit POWER, at two levels: POWER8, and POWER9 (ISA 3.0)."""

from __future__ import annotations

from importlib import import_module

from hussar.codegen.convention import Convention
from hussar.codegen.machine import ids
from hussar.codegen.target import Target
from hussar.targets.capabilities import HWCAP2, capabilities
from hussar.targets.ppc64le import registers

CONVENTIONS = {"linux": registers.ELF_V2}
LEVELS: dict[str, frozenset[str]] = {"power8": frozenset(), "power9": frozenset({"power9"})}
_ARCH_3_00 = 0x800000


def host_features() -> frozenset[str]:
    return LEVELS["power9" if capabilities(HWCAP2) & _ARCH_3_00 else "power8"]


def describe(features: frozenset[str], convention: Convention) -> Target:
    from hussar.targets.ppc64le import lower_rules
    from hussar.targets.ppc64le.assembler import PowerAssembler, flush_routine

    general, floating, vector = ids(registers.SCRATCH, registers.FLOAT_SCRATCH, registers.VECTOR_SCRATCH)
    return Target(
        name="ppc64le",
        features=features,
        byte_order="<",
        vector_bytes=16,
        scales_index=lambda scale, type: scale == 1,
        offsets_index=False,
        registers=registers.ALL,
        allocatable=registers.ALLOCATABLE,
        scratch=(general, floating, vector),
        convention=convention,
        lower=lower_rules.lower,
        condition=lower_rules.condition,
        assembler=PowerAssembler,
        elf=lambda: import_module(f"{__name__}.elf").ABI,
        flush=flush_routine(),
    )
