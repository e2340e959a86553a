"""Issues a warning about a line of the function that is being compiled."""

from __future__ import annotations

import warnings
from types import CodeType
from weakref import WeakKeyDictionary

from hussar.frontend.typed import Specialisation

_warned: WeakKeyDictionary[CodeType, set[tuple[str, int, str]]] = WeakKeyDictionary()  # equal code may be of two files


def warn_once(target: Specialisation, line: int, subject: str, warning: Warning) -> None:
    """Warn once for each line and subject, whatever the types."""
    code = target.function.__code__
    seen = _warned.setdefault(code, set())
    if not target.library and (code.co_filename, line, subject) not in seen:
        warnings.warn_explicit(warning, type(warning), code.co_filename, line, target.function.__module__ or "")
        seen.add((code.co_filename, line, subject))
