"""Gives a built module the same dtype on every system for the draws that NumPy's legacy generator makes as C longs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np


class AsInt64:
    def __init__(self, draw: Callable[..., Any]) -> None:
        self.draw, self.__name__ = draw, draw.__name__

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        drawn = self.draw(*arguments, **keywords)
        return drawn.astype(np.int64, copy=False) if isinstance(drawn, np.ndarray | np.integer) else drawn
