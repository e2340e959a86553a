"""The description of a C calling convention."""

from __future__ import annotations

from enum import Enum, auto

from hussar.codegen.placement import StructRules
from hussar.tuples import NamedTuple


class Variadic(Enum):
    """What differs in a variadic call. Where arguments are positional, a float is also in its general place."""

    NOTHING = auto()
    COUNTED = auto()  # the register for an integer result says how many floating registers hold arguments
    GENERAL = auto()  # no variadic argument is in a floating register
    STACK = auto()  # nor in any other, and each takes whole words


class Convention(NamedTuple):
    """A C calling convention. Triples are by class of register. Vectors pass only within a module."""

    arguments: tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]
    results: tuple[int, int, int]
    status: int  # a caller-saved register, zero after a fallible function that succeeded
    callee_saved: int  # for scalars: no vector stays in a register across a call
    structs: StructRules
    variadic: Variadic = Variadic.NOTHING
    stack_arguments: int = 0  # bytes between the stack pointer at a call and the first argument in memory
    positional: bool = False  # each argument has its word of that memory, and uses up a general register
    floats_positional: bool = False  # and a floating one too
    shadow: int = 0  # bytes of that memory which any callee may write to
    packs: bool = False  # there an argument takes only its own size, and is aligned to that
    extends: bool = False  # narrow integers travel sign-extended to a word
