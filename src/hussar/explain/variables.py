"""Remarks from typing: the types of variables, and which `prange` loops run on threads.

A loop is typed again until its types settle, and the steps of the earlier attempts are dropped. What was noted
counts only if the step before it has been kept.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from hussar.explain.report import Place, Remark, Tone, Topic
from hussar.explain.source import listed
from hussar.frontend import typed
from hussar.frontend.site import Site
from hussar.frontend.syntax.source import definition_of, parameters
from hussar.frontend.typed import Specialisation
from hussar.tuples import NamedTuple
from hussar.types.core import Type
from hussar.types.joins import UNBOUND


class _Note(NamedTuple):
    site: Site
    after: typed.Step | None
    line: int
    topic: Topic
    text: str
    tone: Tone


class Variables:
    def __init__(self) -> None:
        self._notes: dict[Specialisation, list[_Note]] = {}

    def assigned(self, site: Site, name: ast.Name, type: Type) -> None:
        if name.id.isidentifier() and type is not UNBOUND:
            self._note(site, name, "types", f"`{name.id}: {type}`")

    def parallel(self, site: Site, loop: ast.For, totals: Sequence[str]) -> None:
        own = f"; each has its own {listed([f'`{name}`' for name in totals])}, combined at the end" if totals else ""
        self._note(site, loop, "threads", f"its iterations are shared among threads{own}", "good")

    def serial(self, site: Site, loop: ast.For, why: str) -> None:
        self._note(site, loop, "threads", f"runs on one thread: {why}", "costly")

    def _note(self, site: Site, node: typed.Node, topic: Topic, text: str, tone: Tone = "plain") -> None:
        note = _Note(site, site.steps[-1] if site.steps else None, node.lineno, topic, text, tone)
        self._notes.setdefault(site.target, []).append(note)

    def remarks(self, functions: Sequence[Specialisation]) -> Iterator[Remark]:
        types: dict[Place, dict[str, None]] = {}
        for each in functions:
            code, notes = each.function.__code__, self._notes.get(each, [])
            if each is functions[0] or all(map(str.isidentifier, parameters(code))):  # so not a lifted loop
                yield Remark(Place(code.co_filename, definition_of(each.function).node.lineno), "types", header(each))
            kept = {id(None), *map(id, each.steps)}
            for note in notes:
                if note.site is notes[-1].site and id(note.after) in kept:
                    place = Place(code.co_filename, note.line)
                    if note.topic == "types":
                        types.setdefault(place, {})[note.text] = None
                    else:
                        yield Remark(place, note.topic, note.text, note.tone)
        for place, texts in types.items():
            yield Remark(place, "types", ", ".join(texts))


def header(function: Specialisation) -> str:
    named = zip(parameters(function.function.__code__), function.types, strict=True)
    given = ", ".join(f"`{name}: {type}`" for name, type in named)
    return "; ".join(filter(None, [given, f"returns `{function.result}`" if function.result else "never returns"]))
