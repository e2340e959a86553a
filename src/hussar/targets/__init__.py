"""The CPUs that Hussar writes code for. Each is a package, loaded when it is first asked for.

A package offers `LEVELS`, its named sets of features from the oldest CPU to the newest; `describe(features)`,
which gives the `Target`; and `host_features()`, which asks the CPU that it runs on.
"""

from __future__ import annotations

import importlib
import os
import sys
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hussar.codegen.target import Target

# Our names, by what `uname -m` says.
_BY_MACHINE = {
    "x86_64": "amd64",
    "aarch64": "arm64",
    "ppc64le": "ppc64le",
    "s390x": "s390x",
}
NAMES = tuple(dict.fromkeys(_BY_MACHINE.values()))


class UnsupportedTarget(ValueError):
    pass


@cache
def host_target() -> Target:
    machine = os.uname().machine if sys.platform == "linux" else ""
    if machine not in _BY_MACHINE or sys.maxsize < 2**32:
        here = f"{sys.maxsize.bit_length() + 1}-bit Python on {sys.platform} {machine}".strip()
        raise UnsupportedTarget(f"Hussar runs in 64-bit Python on Linux for {', '.join(NAMES)}; this is {here}")
    cpu = package(_BY_MACHINE[machine])
    target: Target = cpu.describe(cpu.host_features())
    return target


@cache
def target_named(name: str) -> Target:
    """`name` is a CPU, meaning its newest level, or `cpu:level`."""
    cpu, _, level = name.partition(":")
    if cpu not in NAMES:
        raise UnsupportedTarget(f"unknown target {name!r}; the supported ones are {', '.join(NAMES)}")
    levels = package(cpu).LEVELS
    if level and level not in levels:
        raise UnsupportedTarget(f"unknown level {level!r}; those of {cpu} are {', '.join(levels)}")
    target: Target = package(cpu).describe(levels[level or list(levels)[-1]])
    return target


def package(name: str) -> ModuleType:
    return importlib.import_module(f"hussar.targets.{name}")
