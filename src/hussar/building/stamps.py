"""What a built module was made from. That is noted at the module's end, so the two cannot part."""

from __future__ import annotations

import hashlib
import json
import os
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import hussar

_MARK = b"\n# built by Hussar from "


def stamped(content: bytes, source: Path, target: str, inputs: Iterable[str]) -> bytes:
    """Append the stamp to a module. `inputs` are the files that it depends on, relative to the source's folder."""
    names = sorted({*inputs, source.name})
    digests = {name: _digest_of(source.parent / name) for name in names}
    return content + _MARK + json.dumps([hussar.__version__, target, _tools(), _digest(content), digests]).encode()


def is_up_to_date(output: Path, source: Path, target: str) -> bool:
    try:
        whole = output.read_bytes()
        content, _, stamp = whole.rpartition(_MARK)
        return stamped(content, source, target, json.loads(stamp)[-1]) == whole
    except (OSError, ValueError, TypeError, LookupError):
        return False


def is_built(module: Path) -> bool:
    try:
        return _MARK in module.read_bytes()
    except OSError:
        return False


def relative(file: str, source: Path) -> str:
    try:
        return Path(os.path.relpath(file, source.parent)).as_posix()
    except ValueError:  # on another drive
        return file


@cache
def _tools() -> str:
    """Digest Hussar's source and the versions of Python and NumPy, whose behaviour some functions follow."""
    sources = sorted(Path(hussar.__file__).parent.rglob("*.py"))
    return _digest(repr((sys.version_info[:2], version("numpy"), list(map(_digest_of, sources)))).encode())


def _digest_of(path: Path) -> str:
    return _digest(path.read_bytes())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
