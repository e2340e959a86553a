"""What `run` and `build` do with a file of IR text."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hussar.backend import BuildError, Module
from hussar.cli import CommandError


@contextmanager
def opened(path: Path) -> Iterator[Module]:
    """What goes wrong with the module inside the block ends the command."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise CommandError(f"{path}: this is not UTF-8 text") from None
    try:
        yield Module.parse(text, str(path))
    except BuildError as error:
        raise CommandError(error if str(error).startswith(f"{path}:") else f"{path}: {error}") from None
