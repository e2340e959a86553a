"""The `intrinsic` decorator's result: it types its calls, by the function that it was made of."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any, NoReturn

from hussar.types.callables import SelfTyping


class Intrinsic(SelfTyping):
    """Defining one costs no more than this module. The builder is loaded when a call is compiled."""

    def __init__(self, definition: FunctionType, prefer_literal: bool = False) -> None:
        if not callable(definition):
            raise TypeError(f"intrinsic takes a function, and not {definition!r}")
        functools.update_wrapper(self, definition)
        self.definition, self.prefers_literal = definition, prefer_literal
        self.recordings: dict[object, Any] = {}

    def __call__(self, /, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(f"{self!r} is only usable in jit context")

    def __repr__(self) -> str:
        return f"<intrinsic {self.definition.__name__}>"

    def __reduce__(self) -> Any:
        module = inspect.getmodule(self.definition)
        is_global = getattr(module, self.definition.__qualname__, None) is self
        if is_global and self.definition.__module__ != "__main__":
            return self.definition.__qualname__
        return Intrinsic, (self.definition, self.prefers_literal)

    def made_of(self) -> tuple[object, ...] | None:
        from hussar.numba.llvm.reach import description

        return description(self.definition, self.prefers_literal)

    def typed_call(self, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        from hussar.numba.llvm.calls import typed_call

        return typed_call(self, site, operands, keywords)


def intrinsic(definition: Any = None, /, prefer_literal: bool = False, **options: object) -> Any:
    """Make a function for compiled code, of one that takes types and gives a signature and a code generator."""
    if definition is None:
        return lambda definition: Intrinsic(definition, prefer_literal)
    return Intrinsic(definition, prefer_literal)
