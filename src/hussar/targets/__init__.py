"""The CPUs that Hussar writes code for. Each is a package, loaded when it is first asked for.

A package offers `LEVELS`, its named sets of features from the oldest CPU to the newest; `CONVENTIONS`, by the name of
each system that it runs on; `describe(features, convention)`, which gives the `Target`; and `host_features()`, which
asks the CPU that it runs on.
"""

from __future__ import annotations

import importlib
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING

from hussar.systems import UnsupportedTarget, host_system

if TYPE_CHECKING:
    from hussar.codegen.target import Target

# Our names, by what the systems say.
_BY_MACHINE = {
    "x86_64": "amd64",
    "amd64": "amd64",
    "aarch64": "arm64",
    "arm64": "arm64",
    "ppc64le": "ppc64le",
    "s390x": "s390x",
}
NAMES = tuple(dict.fromkeys(_BY_MACHINE.values()))


def machines_of(cpu: str) -> list[str]:
    """List the names that systems have for a CPU."""
    return [machine for machine, name in _BY_MACHINE.items() if name == cpu]


@cache
def host_cpu() -> tuple[str, frozenset[str]]:
    """Return this CPU's name and features. This loads neither rules nor assembler, which cached code does without."""
    system = host_system()
    if (machine := system.machine()) not in _BY_MACHINE:
        raise UnsupportedTarget(f"Hussar runs on {', '.join(NAMES)}; this is {system.name} on {machine}")
    return _BY_MACHINE[machine], _package_for(_BY_MACHINE[machine], system.name).host_features()


@cache
def host_target() -> Target:
    name, features = host_cpu()
    return _described(name, host_system().name, features)


@cache
def target_named(name: str) -> Target:
    """Find a target by `cpu-system:level`. The system may be left out for Linux, and the level for the newest."""
    platform, _, level = name.partition(":")
    cpu, _, system = platform.partition("-")
    if cpu not in NAMES:
        raise UnsupportedTarget(f"unknown target {name!r}; the supported ones are {', '.join(NAMES)}")
    levels = package(cpu).LEVELS
    if level and level not in levels:
        raise UnsupportedTarget(f"unknown level {level!r}; those of {cpu} are {', '.join(levels)}")
    return _described(cpu, system or "linux", levels[level or list(levels)[-1]])


def _described(name: str, system: str, features: frozenset[str]) -> Target:
    cpu = _package_for(name, system)
    target: Target = cpu.describe(features, cpu.CONVENTIONS[system])
    return target


def _package_for(name: str, system: str) -> ModuleType:
    cpu = package(name)
    if system not in cpu.CONVENTIONS:
        raise UnsupportedTarget(f"Hussar supports {name} on {', '.join(cpu.CONVENTIONS)}, and not on {system}")
    return cpu


def package(name: str) -> ModuleType:
    return importlib.import_module(f"hussar.targets.{name}")
