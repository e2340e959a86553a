"""The user's source, as it was compiled."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hussar.explain.report import Place
from hussar.frontend.syntax.source import definition_of
from hussar.frontend.typed import Specialisation
from hussar.ir.function import Position

_LONGEST_QUOTE = 48


class Source:
    def __init__(self, functions: Sequence[Specialisation]) -> None:
        """Read the functions' source. The entry is the first of them."""
        self.lines: dict[Place, str] = {}
        for each in functions:
            (node, lines), file = definition_of(each.function), each.function.__code__.co_filename
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                self.lines.setdefault(Place(file, line), lines[line - 1].rstrip("\r"))

    def places(self, position: Position | None) -> tuple[Place, ...]:
        return tuple([Place(each.file, each.line) for each in self._known(position)])

    def site(self, position: Position | None) -> Position | None:
        """Find a position in the user's code, the same for every inlined copy. Hussar's own routines have none."""
        return next((each._replace(caller=None) for each in self._known(position)), None)

    def quote(self, position: Position | None) -> str:
        """Quote the code at a position between backticks, or return an empty string."""
        if not (site := self.site(position)):
            return ""
        whole = site.end_line == site.line
        span = self.lines[Place(site.file, site.line)].encode()[site.column : site.end_column if whole else None]
        text = span.decode(errors="ignore").strip().replace("`", "'")
        return f"`{text}`" if whole and len(text) <= _LONGEST_QUOTE else f"`{text[:_LONGEST_QUOTE]}...`"

    def _known(self, position: Position | None) -> Iterator[Position]:
        while position:
            if (position.file, position.line) in self.lines:
                yield position
            position = position.caller


def place_of(site: Position) -> Place:
    return Place(site.file, site.line)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
