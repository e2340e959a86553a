"""Builds several modules at once, each in a process of its own, so that none sees what importing another did."""

from __future__ import annotations

import errno
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Sequence
from contextlib import ExitStack
from pathlib import Path

from hussar.building.stamps import is_up_to_date
from hussar.targets import NAMES
from hussar.tuples import NamedTuple

PORTABLE = "portable"


class Job(NamedTuple):
    source: Path
    folder: Path
    target: str  # a CPU for an extension module; `PORTABLE` or one `cpu-system` for a portable module

    @property
    def is_extension(self) -> bool:
        return self.target in NAMES

    @property
    def output(self) -> Path:
        """The module's file. A portable one is a package, so that it can lie beside its source."""
        return self.folder / (f"{self.source.stem}.abi3.so" if self.is_extension else f"{self.source.stem}/__init__.py")


class Outcome(NamedTuple):
    job: Job
    succeeded: bool
    message: str


def build_all(jobs: Sequence[Job], most: int, force: bool) -> Generator[Outcome, None, None]:
    """Run the jobs, and yield each outcome as it comes. However this ends, outputs are whole and no process is left."""
    waiting, running = list(jobs), list[_Running]()
    with ExitStack() as stack:
        while waiting or running:
            for each in [each for each in running if each.process.poll() is not None]:
                running.remove(each)
                yield each.finish()
            if not waiting or len(running) >= most:
                time.sleep(0.01)
            elif not force and is_up_to_date(waiting[0].output, waiting[0].source, waiting[0].target):
                yield Outcome(waiting.pop(0), True, "up to date")
            else:
                running.append(_Running(waiting.pop(0), stack))


class _Running:
    def __init__(self, job: Job, stack: ExitStack) -> None:
        if job.output.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), job.output)
        job.folder.mkdir(parents=True, exist_ok=True)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix=".hussar-", dir=job.folder)))
        self._job, self._module, self._report = job, folder.absolute() / "module", folder.absolute() / "report"
        arguments = [os.path.abspath(job.source), self._module, job.target, self._report]
        # The quarantine's page size is this machine's. `-P` keeps the user's files from shadowing Python's own.
        environment = {name: value for name, value in os.environ.items() if name != "HUSSAR_QUARANTINE"}
        command = [sys.executable, "-P", "-m", "hussar.building.worker", *map(str, arguments)]
        self.process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment))
        stack.callback(self.process.kill)

    def finish(self) -> Outcome:
        if not self._report.exists():
            return Outcome(self._job, False, f"its process ended early, with status {self.process.returncode}")
        if succeeded := self.process.returncode == 0:
            if self._job.is_extension:
                self._module.chmod(self._module.stat().st_mode | self._module.stat().st_mode >> 2 & 0o111)
            else:
                self._job.output.parent.mkdir(exist_ok=True)
                # Python dates bytecode to the second, and would miss a quick rebuild.
                shutil.rmtree(self._job.output.with_name("__pycache__"), ignore_errors=True)
            self._module.replace(self._job.output)
        return Outcome(self._job, succeeded, self._report.read_text(encoding="utf-8"))
