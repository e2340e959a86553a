"""What the steps of the typed form stand for, which their emitters do not tell. The analysis of `prange` reads it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hussar.frontend.typed import Operand

SAME = "the same value"  # a key: the result is the operand, in another type
ADVANCES = "advancing a stream"  # a key: see `Site.advance`
PART = "a part"  # (PART, n) is a key: the result is that item of a compound


class Application:
    """A key of the registry applied to operands. `outer` is the application whose handler made this one."""

    __slots__ = ("key", "keywords", "operands", "outer", "result")

    def __init__(
        self,
        key: object,
        operands: Sequence[Operand],
        keywords: Mapping[str, Operand],
        outer: Application | None,
        result: Operand | None = None,  # which stays None if the handler never returns
    ) -> None:
        self.key = key
        self.operands = operands
        self.keywords = keywords
        self.outer = outer
        self.result = result
