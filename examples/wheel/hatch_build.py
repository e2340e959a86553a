"""Adds the built kernels to the wheel, which stays `py3-none-any`."""

import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildKernels(BuildHookInterface):
    def dependencies(self):
        """The Hussar that this example comes with. A package of your own names Hussar in `requires` instead."""
        return [f"hussar @ {Path(self.root).resolve().parents[1].as_uri()}"]

    def initialize(self, version, build_data):
        self.folder = tempfile.TemporaryDirectory()
        command = ["hussar", "build", "smoothing/kernels.py", "--portable", "-o", self.folder.name]
        subprocess.run([sys.executable, "-m", *command], cwd=self.root, check=True)
        build_data["force_include"][str(Path(self.folder.name, "kernels"))] = "smoothing/kernels"

    def finalize(self, version, build_data, artifact_path):
        self.folder.cleanup()
