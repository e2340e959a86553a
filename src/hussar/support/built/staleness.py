"""Notices that the source beside a built module is not the one that it was built from, and runs that in its place."""

from __future__ import annotations

import builtins
import os
import warnings
import zlib
from collections.abc import Mapping
from typing import Any


def checksum(path: str) -> int | None:
    """Sum a file up, whichever line ends its checkout has. Return None if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return zlib.crc32(file.read().replace(b"\r\n", b"\n"))
    except OSError:
        return None


def runs_newer_source(namespace: dict[str, Any], folder: str, inputs: Mapping[str, int]) -> bool:
    """Run the source in the namespace if an input has changed. `inputs` has checksums by file, the source's first."""
    paths = {os.path.normpath(os.path.join(folder, name)): before for name, before in inputs.items()}
    if not paths or not os.path.isfile(source := next(iter(paths))):
        return False
    changed = next((path for path, before in paths.items() if checksum(path) not in (None, before)), None)
    if not changed:
        return False
    name, built = namespace["__name__"], namespace["__file__"]
    problem = f"{changed} has changed since {built} was built. Build it again as before, or delete it"
    warnings.warn_explicit(f"{problem}. Until then the source is imported.", RuntimeWarning, source, 1, name)
    with open(source, "rb") as file:
        code = compile(file.read(), source, "exec", dont_inherit=True)
    namespace.update(__file__=source, __doc__=None, __builtins__=vars(builtins))
    try:
        exec(code, namespace)
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "hussar":
            raise
        raise ImportError(f"{problem}. The source needs Hussar, which is not installed.", name=name) from None
    return True
