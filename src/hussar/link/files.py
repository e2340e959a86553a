"""Writes a file so that a reader, or a failure, never meets half of it."""

from __future__ import annotations

import os
from pathlib import Path


def write_whole(path: Path, content: bytes, executable: bool = False) -> None:
    """Write a file whole. A link is followed, and a device such as /dev/null is written to and not replaced."""
    real = Path(os.path.realpath(path))
    if path.exists() and not path.is_file():
        path.write_bytes(content)
        return
    temporary = real.with_name(f".{os.urandom(8).hex()}.tmp")
    mode = 0o777 if executable else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        os.replace(temporary, real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
