"""Print what Hussar knows of this machine, and test it here. Put the output in a bug report.

Each test compiles something small and compares it with plain Python. They run in a process of their own, so that one
which crashes is named, and the others still run.
"""

from __future__ import annotations

import argparse
import mmap
import os
import platform
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata

import hussar
from hussar.cli import FAILED
from hussar.cli.self_test import PASSED, TESTS
from hussar.support.threads import usable_cpus
from hussar.systems import UnsupportedTarget
from hussar.targets import host_cpu, package

_PATIENCE = 300  # seconds, for an emulator on a busy machine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has no options."""


def run(options: argparse.Namespace) -> int:
    for name, fact in _facts().items():
        print(f"{name:<10} {fact}", flush=True)
    print()
    waiting, failures = list(TESTS), 0
    while waiting:
        for outcome in _outcomes(waiting):
            failures += outcome != PASSED
            print(f"{waiting.pop(0):<24} {outcome}", flush=True)
    print(f"\n{failures} of {len(TESTS)} tests failed" if failures else f"\nAll {len(TESTS)} tests passed")
    return FAILED if failures else 0


def _facts() -> dict[str, str]:
    try:
        cpu, features = host_cpu()
        target = next(f"{cpu}:{level}" for level, each in package(cpu).LEVELS.items() if each == features)
    except (UnsupportedTarget, OSError) as error:
        target = f"none: {error}"
    build = ", free-threaded" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
    settings = [f"{name}={value}" for name, value in sorted(os.environ.items()) if name.startswith("HUSSAR_")]
    return {
        "Hussar": hussar.__version__,
        "Python": f"{platform.python_implementation()} {platform.python_version()}{build}",
        "NumPy": metadata.version("numpy"),
        "System": platform.platform(),
        "CPU": f"{platform.machine()}, {usable_cpus()} usable, pages of {mmap.PAGESIZE >> 10} KiB",
        "Target": target,
        "Settings": " ".join(settings) or "none",
    }


def _outcomes(names: list[str]) -> list[str]:
    """Run the tests in one process, and return the outcome of each up to the one that ends it, if any does."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        command = [sys.executable, "-P", "-X", "faulthandler", "-m", "hussar.cli.self_test", *names]
        environment = os.environ | {"HUSSAR_CACHE_DIR": cache}
        try:
            done = subprocess.run(command, env=environment, input=b"", capture_output=True, timeout=_PATIENCE)
            output, errors, end = done.stdout, done.stderr, f"the process ended with status {done.returncode}"
        except subprocess.TimeoutExpired as late:
            output, errors, end = late.stdout or b"", late.stderr or b"", f"it did not end in {_PATIENCE} s"
    outcomes = output.decode(errors="replace").splitlines()[: len(names)]
    if len(outcomes) < len(names):
        outcomes.append("\n    ".join([f"FAILED: {end}", *errors.decode(errors="replace").splitlines()[:20]]))
    return outcomes
