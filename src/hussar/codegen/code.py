"""What the back end produces, and all that a linker needs to know of it.

Code is position-independent. It reaches outside only through `relocations`: 8-byte words that the linker
fills with the addresses of named symbols.

A fallible function that takes an exit calls the C function `EXIT_HANDLER(context, number, payload)`.
`context` is the address of the symbol `EXIT_CONTEXT`, `number` indexes `Code.exits`, and `payload` points
at the exit's operands, 8 bytes each. It then returns with zero as its integer result and a failed status.
Each call on the way out that has a position is an exit too, with no reason and no payload.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from hussar.ir.function import Position as Position
from hussar.tuples import NamedTuple

if TYPE_CHECKING:
    from hussar.codegen.notes import Linkage

POLL_HANDLER = "hussar_poll"
EXIT_HANDLER = "hussar.exit_handler"
EXIT_CONTEXT = "hussar.exit_context"
RETURN_ADDRESS = -1  # as a register's number, where the allocator has none for it


class Exit(NamedTuple):
    reason: str | None
    position: Position | None


class Relocation(NamedTuple):
    offset: int
    symbol: str


class Data(NamedTuple):
    """Named memory, which code reaches as it does any symbol."""

    content: bytes  # what it starts with; the rest is zero
    size: int
    alignment: int = 8
    writable: bool = False
    exported: bool = False
    addresses: tuple[tuple[int, str, int], ...] = ()  # 8-byte words: an offset, a symbol, and what is added to it


class Code(NamedTuple):
    image: bytes  # instructions, then constants and the words to relocate; to be aligned to 64
    functions: dict[str, int]  # offsets into the image
    relocations: list[Relocation]
    exits: list[Exit]
    stack_bytes: dict[str, int]  # what one call of each function takes, without its callees
    listing: str  # assembly text, if it was asked for
    flush: bytes  # `Target.flush`
    data: Mapping[str, Data] = {}
    linkage: Linkage | None = None  # in place of `relocations`, if it was assembled for a file
