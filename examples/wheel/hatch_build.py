"""Adds the built kernels to the wheel. SMOOTHING_TARGET chooses another CPU than this one."""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MACHINES = {"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "ppc64le", "s390x": "s390x"}


class BuildKernels(BuildHookInterface):
    def dependencies(self):
        """The Hussar that this example comes with. A package of your own names Hussar in `requires` instead."""
        return [f"hussar @ {Path(self.root).resolve().parents[1].as_uri()}"]

    def initialize(self, version, build_data):
        here = platform.machine().lower()
        target = os.environ.get("SMOOTHING_TARGET") or {name: cpu for cpu, name in MACHINES.items()}.get(here, here)
        self.folder = tempfile.TemporaryDirectory()
        command = ["hussar", "build", "smoothing/kernels.py", "--target", target, "-o", self.folder.name]
        subprocess.run([sys.executable, "-m", *command], cwd=self.root, check=True)
        build_data["force_include"][os.path.join(self.folder.name, "kernels.abi3.so")] = "smoothing/kernels.abi3.so"
        build_data["pure_python"], build_data["tag"] = False, f"cp311-abi3-linux_{MACHINES[target]}"

    def finalize(self, version, build_data, artifact_path):
        self.folder.cleanup()
