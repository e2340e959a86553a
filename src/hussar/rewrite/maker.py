"""What generated matchers ask of the pass that runs them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.ir.function import Function, Value
from hussar.ir.ops import Op
from hussar.ir.types import BY_NAME, Type


class Maker:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.const = function.const

    def make(self, op: Op, type: Type, args: tuple[Value, ...], aux: Any = None) -> Value:
        raise NotImplementedError


Matcher = Callable[[Value, Any], Any]  # the rule's result, or None where no rule applies


def named_types(names: str) -> frozenset[Type]:
    return frozenset(BY_NAME[name] for name in names.split())
