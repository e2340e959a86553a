"""What a decorator may choose."""

from __future__ import annotations

from hussar.tuples import NamedTuple
from hussar.types.core import Type
from hussar.types.semantics import CPYTHON, Semantics


class Options(NamedTuple):
    fastmath: bool = False
    semantics: Semantics = CPYTHON
    locals: tuple[tuple[str, Type], ...] = ()  # variables whose every value is cast to a type
    cache: bool = False
    nogil: bool = False
    parallel: bool = False
    strict: bool = True  # whether what native code cannot do is an error, or is left to CPython
    bigints: bool = False

    @property
    def is_usual(self) -> bool:
        """Whether dynamic code does all that these options ask for."""
        return self._replace(cache=False, bigints=False) == Options(strict=False)
