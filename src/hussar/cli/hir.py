"""What `run` and `build` do with a file of IR text."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hussar.backend import BuildError, Module
from hussar.backend.modules import Kind
from hussar.cli import MISUSED, CommandError

_SUFFIXES = {"executable": "", "shared": ".so", "object": ".o"}


@contextmanager
def opened(path: Path) -> Iterator[Module]:
    """Open a file of IR text as a module. An error about that module inside the block ends the command."""
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise CommandError(f"{path}: this is not UTF-8 text") from None
    try:
        yield Module.parse(text, str(path))
    except BuildError as error:
        raise CommandError(error if str(error).startswith(f"{path}:") else f"{path}: {error}") from None


def build(options: argparse.Namespace) -> int:
    kind: Kind = options.kind or "executable"
    sources: dict[Path, Path] = {}
    if kind == "object" and options.library:
        raise CommandError("an object needs no --library: name it when you link", MISUSED)
    for file in options.files:
        if file.suffix.lower() != ".hir":
            raise CommandError(f"{file}: only .hir files go with other .hir files, --kind and --library", MISUSED)
        output = options.output / f"{file.stem}{_SUFFIXES[kind]}"
        if sources.setdefault(output, file) != file:
            raise CommandError(f"{sources[output]} and {file} would both become {output}", MISUSED)
    for number, (output, file) in enumerate(sources.items(), 1):
        with opened(file) as module:
            options.output.mkdir(parents=True, exist_ok=True)
            module.write(output, kind, target=options.target, libraries=options.library)
        print(f"[{number}/{len(sources)}] {output}: built", flush=True)
    return 0
