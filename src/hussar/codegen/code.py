"""What the back end produces, and all that a linker needs to know of it.

Code is position-independent. It reaches outside only through `relocations`: 8-byte words that the linker
fills with the addresses of named symbols.

A fallible function that takes an exit calls the C function `EXIT_HANDLER(context, number, payload)`.
`context` is the address of the symbol `EXIT_CONTEXT`, `number` indexes `Code.exits`, and `payload` points
at the exit's operands, 8 bytes each. It then returns with zero as its integer result and a failed status.
Each call on the way out that has a position is an exit too, with no reason and no payload.
"""

from __future__ import annotations

from typing import NamedTuple

from hussar.ir.function import Position

POLL_HANDLER = "hussar_poll"
EXIT_HANDLER = "hussar.exit_handler"
EXIT_CONTEXT = "hussar.exit_context"


class Exit(NamedTuple):
    reason: str | None
    position: Position | None


class Relocation(NamedTuple):
    offset: int
    symbol: str


class Code(NamedTuple):
    image: bytes  # instructions, then constants and the words to relocate; to be aligned to 64
    functions: dict[str, int]  # offsets into the image
    relocations: list[Relocation]
    exits: list[Exit]
    stack_bytes: dict[str, int]  # what one call of each function takes, without its callees
    listing: str  # assembly text, if it was asked for
    flush: bytes  # `Target.flush`
