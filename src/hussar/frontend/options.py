"""What a decorator may choose."""

from __future__ import annotations

from typing import NamedTuple

from hussar.frontend.model.arithmetic import CPYTHON, Arithmetic
from hussar.frontend.model.types import Type


class Options(NamedTuple):
    fastmath: bool = False
    arithmetic: Arithmetic = CPYTHON
    locals: tuple[tuple[str, Type], ...] = ()  # variables whose every value is cast to a type
    cache: bool = False
    nogil: bool = False
    parallel: bool = False
