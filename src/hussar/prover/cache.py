"""Keeps the verdicts of rules that passed, each in a file of its own.

A key covers all that a verdict rests on: the rule, the earlier rules that may shadow it, what its file says of operand
groups, the source of the meanings and of the prover, and the solver's version. So nothing is ever invalidated.
"""

from __future__ import annotations

import contextlib
import hashlib
import inspect
import os
from functools import cache
from pathlib import Path

from hussar.prover import solver
from hussar.prover.book import Book
from hussar.prover.judge import Status, Verdict
from hussar.prover.trial import LOWER
from hussar.rewrite.generate import PACKAGE
from hussar.rewrite.syntax import Rule

_SOURCES = (
    *("ir/ops.py", "ir/types.py", "ir/domain.py", "ir/verify.py", "codegen/machine.py", "codegen/model.py"),
    *("rewrite/*.py", "prover/*.py"),
)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _foundation(book: Book) -> str:
    files = {path for pattern in _SOURCES for path in PACKAGE.glob(pattern)}
    if book.meanings:
        used = map(inspect.getmodule, [book.meanings, book.machine_ops, *vars(book.meanings).values()])
        files.update(
            Path(inspect.getfile(module)) for module in used if module and module.__name__.startswith("hussar")
        )
    levels = [(sorted(level.features), level.vector_bytes) for level in book.levels]
    return _digest(solver.VERSION, book.byte_order, levels, sorted(path.read_bytes() for path in files))


def key_of(book: Book, rule: Rule) -> str:
    related = book.rivals(rule)
    if book.machine_ops and rule.group != LOWER:
        related = book.rules  # any of them may pass it a type
    elif book.calls(rule):
        related += [other for other in book.rules if other.group != LOWER]
    place = len(book.rivals(rule))  # tells apart two rules that read the same
    return _digest(_foundation(book), rule.group, rule.text, place, [(other.group, other.text) for other in related])


class Cache:
    """Stored verdicts. An entry starts with a digest of its key and text, so a damaged or misplaced one is a miss."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> Verdict | None:
        try:
            seal, status, detail = (self.folder / key).read_text(encoding="utf-8").split("\n")
        except (OSError, ValueError):
            return None
        return Verdict(Status(status), detail) if seal == _digest(key, status, detail) else None

    def put(self, key: str, verdict: Verdict) -> None:
        status, partial = verdict.status.value, self.folder / f"{key}.{os.getpid()}"
        with contextlib.suppress(OSError):  # a folder that cannot be written costs only time
            self.folder.mkdir(parents=True, exist_ok=True)
            partial.write_text(f"{_digest(key, status, verdict.detail)}\n{status}\n{verdict.detail}", encoding="utf-8")
            partial.replace(self.folder / key)
