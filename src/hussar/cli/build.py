"""Write an extension module for Linux from each Python file. It holds every function that has signatures, and
imports on CPython 3.11 to 3.15 with only NumPy installed.

From a .hir file of IR text, write an executable, a shared library or an object.
"""

from __future__ import annotations

import argparse
import errno
import os
import signal
import sys
from contextlib import closing
from pathlib import Path

from hussar.building.jobs import SUFFIX, Job, build_all
from hussar.cli import FAILED, MISUSED, CommandError
from hussar.support.threads import usable_cpus
from hussar.targets import NAMES, host_cpu


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--target", choices=NAMES, help="the CPU (default: this one)")
    parser.add_argument("-o", "--output", type=Path, default=Path(), metavar="DIR", help="where (default: here)")
    parser.add_argument("-j", "--jobs", type=int, default=usable_cpus(), metavar="N", help="how many at once")
    parser.add_argument("--force", action="store_true", help="also build those that are up to date")
    parser.add_argument("--kind", choices=("executable", "shared", "object"), help="for .hir (default: executable)")
    parser.add_argument("--library", action="append", default=[], metavar="NAME", help="for .hir: as in libz.so.1")


def run(options: argparse.Namespace) -> int:
    if options.jobs < 1:
        raise CommandError(f"--jobs must be at least 1, not {options.jobs}", MISUSED)
    if options.kind or options.library or any(file.suffix.lower() == ".hir" for file in options.files):
        from hussar.cli.hir import build

        return build(options)
    cpu, jobs = options.target or host_cpu()[0], dict[str, Job]()
    for file in options.files:
        _check(file)
        job = jobs.setdefault(file.stem, Job(file, options.output / f"{file.stem}{SUFFIX}", cpu))
        if not job.source.samefile(file):
            raise CommandError(f"{job.source} and {file} would both become {job.output}", MISUSED)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that the workers end too
    status = 0
    with closing(build_all(list(jobs.values()), options.jobs, options.force)) as outcomes:
        for number, (job, succeeded, message) in enumerate(outcomes, 1):
            if succeeded:
                print(f"[{number}/{len(jobs)}] {job.output}: {message}", flush=True)
            else:
                print(f"[{number}/{len(jobs)}] {job.source} failed:\n{message}", file=sys.stderr, flush=True)
                status = FAILED
    return status


def _check(file: Path) -> None:
    if not file.exists():
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), file)
    if file.suffix != ".py" or not file.is_file():
        raise CommandError(f"{file}: this is not a file of Python source, or of IR text", MISUSED)
    if not file.stem.isidentifier() or file.stem in ("__init__", "__main__"):
        raise CommandError(f"{file}: {file.stem!r} cannot be the name of an extension module", MISUSED)
