"""Write a module from each Python file. It holds every function and ufunc that has signatures, and the file's classes,
and imports on CPython 3.11 to 3.15 with only NumPy installed.

On Linux that is an extension module, NAME.abi3.so, and on Windows and macOS a package, NAME/. With --portable it is
one package that has the code for every CPU and system, for a py3-none-any wheel.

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

from hussar.building.jobs import PORTABLE, Job, build_all
from hussar.building.stamps import is_built
from hussar.cli import FAILED, MISUSED, CommandError
from hussar.support.threads import usable_cpus
from hussar.systems import host_system
from hussar.targets import NAMES, host_cpu


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    platforms = parser.add_mutually_exclusive_group()
    platforms.add_argument("--target", choices=NAMES, help="for Linux on that CPU (default: this system and CPU)")
    platforms.add_argument("--portable", action="store_true", help="for every CPU and system")
    parser.add_argument("-o", "--output", type=Path, default=Path(), metavar="DIR", help="where (default: here)")
    parser.add_argument("-j", "--jobs", type=int, default=usable_cpus(), metavar="N", help="how many at once")
    parser.add_argument("--force", action="store_true", help="also build those that are up to date")
    parser.add_argument("--kind", choices=("executable", "shared", "object"), help="for .hir (default: executable)")
    parser.add_argument("--library", action="append", default=[], metavar="NAME", help="for .hir: as in libz.so.1")


def run(options: argparse.Namespace) -> int:
    if options.jobs < 1:
        raise CommandError(f"--jobs must be at least 1, not {options.jobs}", MISUSED)
    if options.kind or options.library or any(file.suffix.lower() == ".hir" for file in options.files):
        if options.portable:
            raise CommandError("--portable is for files of Python source", MISUSED)
        from hussar.cli.hir import build

        return build(options)
    target, jobs = PORTABLE if options.portable else options.target or _this_platform(), dict[str, Job]()
    for file in options.files:
        _check(file)
        job = jobs.setdefault(file.stem, Job(file, options.output, target))
        if not job.source.samefile(file):
            raise CommandError(f"{job.source} and {file} would both become {job.output}", MISUSED)
        _check_place(job)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # so that the workers end too
    status = 0
    with closing(build_all(list(jobs.values()), options.jobs, options.force)) as outcomes:
        for number, (job, succeeded, message) in enumerate(outcomes, 1):
            if succeeded:
                print(f"[{number}/{len(jobs)}] {job.output}: {message}{_hidden_by(job)}", flush=True)
            else:
                print(f"[{number}/{len(jobs)}] {job.source} failed:\n{message}", file=sys.stderr, flush=True)
                status = FAILED
    return status


def _this_platform() -> str:
    cpu, system = host_cpu()[0], host_system().name
    return cpu if system == "linux" else f"{cpu}-{system}"


def _check_place(job: Job) -> None:
    """Refuse to write over a folder of the user's, or to hide the source behind a file that cannot be imported."""
    if not job.is_extension:
        folder = job.output.parent
        if folder.exists() and not is_built(job.output) and {each.name for each in folder.iterdir()} - {"__pycache__"}:
            raise CommandError(f"{folder} exists, and is no module that Hussar built. Choose another place with -o")
    elif sys.platform == "darwin" and job.folder.resolve() == job.source.resolve().parent:
        raise CommandError(f"{job.output} would be for Linux, and hide {job.source}. Choose a folder with -o", MISUSED)


def _hidden_by(job: Job) -> str:
    package = job._replace(target=PORTABLE).output
    hides = job.is_extension and package.exists()
    return f"\n  Python imports the folder {package.parent} instead, for as long as that is there" if hides else ""


def _check(file: Path) -> None:
    if not file.exists():
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), file)
    if file.suffix != ".py" or not file.is_file():
        raise CommandError(f"{file}: this is not a file of Python source, or of IR text", MISUSED)
    if not file.stem.isidentifier() or file.stem in ("__init__", "__main__"):
        raise CommandError(f"{file}: {file.stem!r} cannot be the name of an extension module", MISUSED)
