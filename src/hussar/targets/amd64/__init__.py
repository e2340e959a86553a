"""x86-64, at two levels: SSE2, which every such CPU has, and AVX2 with BMI2 and FMA."""

from __future__ import annotations

from hussar.codegen.target import Target
from hussar.targets.amd64 import lower_rules, registers
from hussar.targets.amd64.assembler import Amd64Assembler
from hussar.targets.amd64.features import LEVELS, host_features

__all__ = ["LEVELS", "describe", "host_features"]


def describe(features: frozenset[str]) -> Target:
    return Target(
        name="amd64",
        features=features,
        byte_order="<",
        vector_bytes=32 if "v3" in features else 0,
        scales_index=lambda scale, type: scale in (1, 2, 4, 8),
        offsets_index=True,
        registers=registers.ALL,
        allocatable=registers.ALLOCATABLE,
        scratch=(registers.SCRATCH.id, registers.FLOAT_SCRATCH.id, registers.FLOAT_SCRATCH.id),
        convention=registers.SYSTEM_V,
        lower=lower_rules.lower,
        condition=lower_rules.condition,
        assembler=Amd64Assembler,
    )
