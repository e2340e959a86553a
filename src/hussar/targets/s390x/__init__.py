"""IBM Z from the z13 on, at three levels: with its vector facility turned off, with it, and the z14."""

from __future__ import annotations

from importlib import import_module

from hussar.codegen.convention import Convention
from hussar.codegen.machine import ids
from hussar.codegen.target import Target
from hussar.targets.capabilities import HWCAP, capabilities
from hussar.targets.s390x import registers

CONVENTIONS = {"linux": registers.ELF}
LEVELS: dict[str, frozenset[str]] = {
    "novector": frozenset(),
    "z13": frozenset({"vector"}),
    "z14": frozenset({"vector", "z14"}),
}
_VECTORS, _VECTOR_ENHANCEMENTS = 0x800, 0x2000


def host_features() -> frozenset[str]:
    offered = capabilities(HWCAP)
    if offered & _VECTOR_ENHANCEMENTS:
        return LEVELS["z14"]
    return LEVELS["z13" if offered & _VECTORS else "novector"]


def describe(features: frozenset[str], convention: Convention) -> Target:
    from hussar.targets.s390x import lower_rules
    from hussar.targets.s390x.assembler import ZAssembler

    general, floating, vector = ids(registers.SCRATCH, registers.FLOAT_SCRATCH, registers.VECTOR_SCRATCH)
    return Target(
        name="s390x",
        features=features,
        byte_order=">",
        vector_bytes=16 if "vector" in features else 0,
        scales_index=lambda scale, type: scale == 1,
        offsets_index=True,
        registers=registers.ALL,
        allocatable=registers.ALLOCATABLE,
        scratch=(general, floating, vector),
        convention=convention,
        lower=lower_rules.lower,
        condition=lower_rules.condition,
        assembler=ZAssembler,
        elf=lambda: import_module(f"{__name__}.elf").ABI,
    )
