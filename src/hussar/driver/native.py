"""Code in memory. It keeps what it was linked from, so that it can be stored and linked again."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from hussar.codegen.code import Code
from hussar.driver import symbols
from hussar.link.memory import LoadedCode
from hussar.support.symbol_names import POOL_ROUTINE
from hussar.tuples import NamedTuple
from hussar.types.core import Type

if TYPE_CHECKING:
    from hussar.ir.function import Signature


class Native(NamedTuple):
    """Code that can be called at `address` for as long as this is held."""

    address: int
    pages: LoadedCode
    code: Code
    name: str
    links: Mapping[str, object]


class Absolute(NamedTuple):
    """A number that is known only once the code is assembled, and that the code gets as a symbol's address."""

    address: int


class Kernel(NamedTuple):
    """One specialisation, callable by the C convention on the parts of its arguments."""

    native: Native
    signature: Signature
    result: Type
    level_bytes: int  # the most stack that one level of recursion takes, or 0 if there is no recursion
    takes_arena: bool
    allocates: bool
    parameters: tuple[Type, ...]
    nogil: bool
    departs: bool = False  # whether it may raise a `Departure`


def link(code: Code, name: str, links: Mapping[str, object]) -> Native:
    """Load code into this process. `links` maps symbols to code, numbers and objects; any other is looked up."""

    def resolve(symbol: str) -> int:
        if symbol == POOL_ROUTINE:
            from hussar.support.threads import forget_timings

            forget_timings()
        if symbol not in links:
            return symbols.address_of(symbol)
        target = links[symbol]
        return target.address if isinstance(target, Native | Absolute) else id(target)

    pages = LoadedCode(code, resolve)
    return Native(pages.addresses[name], pages, code, name, links)
