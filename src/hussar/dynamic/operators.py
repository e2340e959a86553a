"""The special methods that a binary operator tries, in CPython's order."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.bytecode.operations import bound, lookup
from hussar.dynamic.models import SYMBOLS
from hussar.tuples import NamedTuple

_MIRRORED = {"lt": "gt", "le": "ge", "eq": "eq", "ne": "ne", "gt": "lt", "ge": "le"}
_NAMES = "add + sub - mul * matmul @ truediv / floordiv // mod % pow ** lshift << rshift >> and & or | xor ^".split()  # noqa: SIM905
_SIGNS = dict(zip(_NAMES[::2], _NAMES[1::2], strict=True))
# Each in-place operator, and the plain one that it falls back on
IN_PLACE = {getattr(operator, f"__i{name}__"): getattr(operator, f"__{name}__") for name in _SIGNS}
BINARY = (*IN_PLACE, *IN_PLACE.values(), *SYMBOLS)


def with_in_place(*functions: object) -> list[object]:
    return [*functions, *[each for each, plain in IN_PLACE.items() if plain in functions]]


class Attempt(NamedTuple):
    method: Any
    is_reflected: bool


def attempts(function: Any, left: type, right: type, find: Callable[[type, str], Any] = lookup) -> list[Attempt]:
    name = IN_PLACE.get(function, function).__name__.strip("_")
    own = Attempt(find(left, f"__{name}__"), False)
    is_subclass = right is not left and left in right.__mro__
    if function in SYMBOLS:
        other = Attempt(find(right, f"__{_MIRRORED[name]}__"), True)
    else:
        other = Attempt(NULL if right is left else find(right, f"__r{name}__"), True)
        is_subclass = is_subclass and other.method is not find(left, f"__r{name}__")
    first = [Attempt(find(left, f"__i{name}__"), False)] if function in IN_PLACE else []
    return [each for each in (*first, *([other, own] if is_subclass else [own, other])) if each.method is not NULL]


class Remaining(NamedTuple):
    """What an operator does once its first `skipped` attempts have given NotImplemented."""

    function: Any
    skipped: int

    def __call__(self, a: Any, b: Any) -> Any:
        function = self.function
        for method, is_reflected in attempts(function, type(a), type(b))[self.skipped :]:
            own, other = (b, a) if is_reflected else (a, b)
            # To `__get__`, None means that there is no instance.
            if (result := method(own, other) if own is None else bound(method, own)(other)) is not NotImplemented:
                return result
        if function in (operator.eq, operator.ne):
            return (a is b) == (function is operator.eq)
        classes = f"'{type(a).__name__}' and '{type(b).__name__}'"
        if function in SYMBOLS:
            raise TypeError(f"'{SYMBOLS[function]}' not supported between instances of {classes}")
        sign = _SIGNS[IN_PLACE.get(function, function).__name__.strip("_")]
        sign += "=" if function in IN_PLACE else " or pow()" * (sign == "**")
        raise TypeError(f"unsupported operand type(s) for {sign}: {classes}")
