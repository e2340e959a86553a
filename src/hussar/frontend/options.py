"""What a decorator may choose."""

from __future__ import annotations

from typing import NamedTuple

from hussar.frontend.arithmetic import CPYTHON, Arithmetic


class Options(NamedTuple):
    fastmath: bool = False
    arithmetic: Arithmetic = CPYTHON
