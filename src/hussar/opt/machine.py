"""What the optimiser asks about the target."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from hussar.ir.function import Value
from hussar.ir.types import Type


class Machine(Protocol):
    @property
    def vector_bytes(self) -> int: ...

    @property
    def vector_registers(self) -> int: ...

    @property
    def scales_index(self) -> Callable[[int, Type], bool]: ...

    @property
    def offsets_index(self) -> bool: ...

    @property
    def converts_any_float(self) -> bool: ...

    def supports(self, value: Value) -> bool: ...
