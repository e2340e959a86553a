"""Calls a function without its warnings. `warnings.catch_warnings` is slow, and would act on all threads."""

from __future__ import annotations

import warnings
from _thread import get_ident
from collections.abc import Callable
from typing import Any

# From Python 3.14 they may belong to the context, and do in a free-threaded build.
_filters = getattr(warnings, "_get_filters", lambda: warnings.filters)


class _Thread(int):
    """A thread's id, which stands in a filter in place of the pattern for modules, and matches only that thread."""

    def match(self, module: str) -> bool:
        return self == get_ident()


class Quiet:
    def __init__(self, function: Callable[..., Any], category: type[Warning] = RuntimeWarning) -> None:
        self.function = function
        self.category = category

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        filters: Any = _filters()
        filters.insert(0, ignore := ("ignore", None, self.category, _Thread(get_ident()), 0))
        try:
            return self.function(*arguments, **keywords)
        finally:
            del arguments  # or a traceback would keep arrays that were only lent
            if ignore in filters:
                filters.remove(ignore)
