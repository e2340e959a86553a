"""Put stand-ins for Numba and llvmlite into this Python's environment, remove them, or show what is there.

With them, `import numba` gives hussar.numba in every program, and pip and uv take both packages as installed.
A real Numba or llvmlite is never changed.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import shlex
import shutil
import sys
import sysconfig
from importlib.machinery import PathFinder
from importlib.metadata import Distribution, distributions
from pathlib import Path

import hussar
from hussar.cli import CommandError
from hussar.link.files import write_whole

_SOURCE = Path(hussar.__file__).with_name("numba") / "stand_in"
_NAMES = ("numba", "llvmlite")
_MARK = "Hussar's stand-in"  # in the summary of each, and in the docstring of its module
_WHEEL = b"Wheel-Version: 1.0\nGenerator: hussar\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "install", "remove"), default="show")


def run(options: argparse.Namespace) -> int:
    site = Path(sysconfig.get_path("purelib"))
    real = {name: place for name in _NAMES if (place := _real(name))}
    if options.action == "install":
        _check(site, real)
    if options.action != "show":
        for name in _NAMES:
            _remove(site, name)
            if options.action == "install":
                _install(site, name)
    for name in _NAMES:
        ours = f"{_MARK}, in {site}" if _is_ours(site / f"{name}.py") else "not installed"
        print(f"{name}: {f'the real one, in {real[name]}' if name in real else ours}")
    return 0


def _check(site: Path, real: dict[str, Path]) -> None:
    if real:
        found = " and ".join(f"{name} in {place}" for name, place in real.items())
        names, python = " ".join(real), shlex.quote(sys.executable)
        raise CommandError(
            f"found the real {found}, and changed nothing.\n"
            f"Remove it with `{python} -m pip uninstall {names}`, or with whatever installed it, and try again.\n"
            "Or keep it, and run a program with `python -m hussar.numba script.py`."
        )
    if sys.prefix == sys.base_prefix and Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists():
        raise CommandError(f"{site} belongs to the system's package manager. Use a virtual environment.")


def _real(name: str) -> Path | None:
    """Return a folder on the path with a module or a distribution of that name that is not ours."""
    for entry in sys.path:
        spec = PathFinder.find_spec(name, [entry])
        has_module = spec and spec.origin and not _is_ours(Path(spec.origin))
        if has_module or not all(map(_is_stand_in, distributions(name=name, path=[entry]))):
            return Path(entry).absolute()
    return None


def _is_ours(module: Path) -> bool:
    return module.is_file() and module.read_bytes().startswith(f'"""{_MARK}'.encode())


def _is_stand_in(distribution: Distribution) -> bool:
    return f"\nSummary: {_MARK}" in (distribution.read_text("METADATA") or "")


def _install(site: Path, name: str) -> None:
    """Write what a wheel's installer would, so that pip and uv can also remove it, or put the real one in its place."""
    (metadata,) = _SOURCE.glob(f"{name}-*.dist-info/METADATA")
    info = metadata.parent.name
    files = {
        f"{info}/METADATA": metadata.read_bytes(),
        f"{info}/INSTALLER": b"hussar\n",
        f"{info}/WHEEL": _WHEEL,
        f"{name}.py": (_SOURCE / f"{name}.py").read_bytes(),
    }
    rows = [f"{path},sha256={_digest(content)},{len(content)}\n" for path, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    (site / info).mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        write_whole(site / path, content)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def _remove(site: Path, name: str) -> None:
    if _is_ours(module := site / f"{name}.py"):
        for path in (module, *site.glob(f"__pycache__/{name}.*.pyc")):
            path.unlink()
    for info in list(site.glob(f"{name}-*.dist-info")):
        if _is_stand_in(Distribution.at(info)):
            shutil.rmtree(info)
