"""The sources that a program gives to `compile` and `exec`, which Python does not keep.

Numba reads bytecode, so libraries that were written for it make functions from strings and trees. Listening costs a
little at each audited event and cannot be stopped, so only `hussar.numba.install` asks for it.
"""

from __future__ import annotations

import ast
import sys
from collections import deque
from functools import cache
from typing import Any

TEXTS: deque[tuple[str, bytes]] = deque(maxlen=1000)  # each with its file's name
TREES: deque[ast.AST] = deque(maxlen=1000)
_UNNAMED = ("", "<unknown>")  # Hussar's own checks, and `ast.parse`


@cache
def listen() -> None:
    def hear(event: str, args: tuple[Any, ...]) -> None:
        if event == "compile":
            source, file = args
            if isinstance(source, ast.Module | ast.Expression):
                TREES.append(source)
            elif isinstance(source, bytes) and file not in _UNNAMED and (b"def" in source or b"lambda" in source):
                TEXTS.append((file, source))

    sys.addaudithook(hear)
