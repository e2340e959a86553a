"""Lets CPython go on from the middle of a function, with variables and a stack that are given.

The function's code gets a prologue that takes each value from a free variable of its own, and jumps to the place.
The new free variables come last, so no slot moves. Jumps are relative, so only the two tables of offsets change.
"""

from __future__ import annotations

import dis
from collections.abc import Iterator, Sequence
from functools import lru_cache
from inspect import CO_GENERATOR, CO_VARARGS, CO_VARKEYWORDS
from types import CellType, CodeType, FunctionType
from typing import Any

from hussar.dynamic.bytecode.decoding import variable_names
from hussar.dynamic.bytecode.instructions import NULL

_NO_PLACE, _LINE_ONLY = 15, 13  # kinds of entry in the table of locations, see CPython's Objects/locations.md


def resumption(code: CodeType, scope: dict[str, Any], offset: int, slots: Sequence[object]) -> FunctionType:
    """Make a function without parameters that goes on at the offset. `slots` has the variables, then the stack."""
    # A debugger takes each such slot to hold a cell, even one that is dead.
    have_cells = code.co_freevars + (code.co_cellvars if dis.opname[code.co_code[offset]] != "MAKE_CELL" else ())
    names = variable_names(code)
    slots = [CellType() if x is NULL and {*names[n : n + 1]} & {*have_cells} else x for n, x in enumerate(slots)]
    resumed = _resumed(code, id(code), offset, tuple([value is NULL for value in slots]))
    cells = [CellType() for _ in code.co_freevars] + [CellType(value) for value in slots if value is not NULL]
    return FunctionType(resumed, scope, closure=tuple(cells))


def on_one_line(code: CodeType, model: CodeType, line: int) -> CodeType:
    """Give the code the model's file and name, and put all of it on that line."""
    table = b"".join([bytes([entry, 0]) for entry in _entries(_LINE_ONLY, len(code.co_code) // 2)])
    names: dict[str, Any] = {name: getattr(model, name) for name in ("co_filename", "co_name", "co_qualname")}
    return code.replace(co_firstlineno=line, co_linetable=table, **names)


@lru_cache(maxsize=256)
def _resumed(code: CodeType, identity: int, offset: int, absent: tuple[bool, ...]) -> CodeType:
    """Make the code. The `identity` keeps apart code objects that compare equal, as those of two files can."""
    variables, given = len(variable_names(code)), absent.count(False)
    steps = [("COPY_FREE_VARS", len(code.co_freevars) + given)]
    steps += [("RETURN_GENERATOR", 0), ("POP_TOP", 0)] if code.co_flags & CO_GENERATOR else []
    steps.append(("RESUME", 0))
    sources = iter(range(variables, variables + given))
    for slot, is_absent in enumerate(absent):
        if not is_absent:
            source = next(sources)
            steps += [("LOAD_DEREF", source), ("DELETE_DEREF", source)]
            steps += [("STORE_FAST", slot)] if slot < variables else []
        elif slot >= variables:
            steps.append(("PUSH_NULL", 0))
    # A generator that has not started makes its cells, and then itself, by its own first instructions.
    if dis.opname[code.co_code[offset]] in ("MAKE_CELL", "RETURN_GENERATOR"):
        steps = [step for step in steps if step[0] not in ("RETURN_GENERATOR", "POP_TOP", "RESUME")]
    prologue = b"".join([_encoded(*step) for step in (*steps, ("JUMP_FORWARD", offset // 2))])
    shift = len(prologue) // 2
    handlers = [
        _varint(number, is_first=not place)
        for entry in dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]
        for place, number in enumerate(
            (
                entry.start // 2 + shift,
                (entry.end - entry.start) // 2,
                entry.target // 2 + shift,
                entry.depth << 1 | entry.lasti,
            )
        )
    ]
    return code.replace(
        co_code=prologue + code.co_code,
        co_argcount=0,
        co_posonlyargcount=0,
        co_kwonlyargcount=0,
        co_flags=code.co_flags & ~(CO_VARARGS | CO_VARKEYWORDS),
        co_freevars=(*code.co_freevars, *[f".given{n}" for n in range(given)]),
        co_stacksize=code.co_stacksize + 1,
        co_linetable=bytes(_entries(_NO_PLACE, shift)) + code.co_linetable,
        co_exceptiontable=b"".join(handlers),
    )


def _encoded(name: str, arg: int) -> bytes:
    return (_encoded("EXTENDED_ARG", arg >> 8) if arg > 255 else b"") + bytes([dis.opmap[name], arg & 255])


def _entries(kind: int, units: int) -> Iterator[int]:
    for start in range(0, units, 8):
        yield 128 | kind << 3 | min(8, units - start) - 1


def _varint(number: int, is_first: bool) -> bytes:
    """Write a number of the table of handlers: six bits to a byte, the highest first."""
    shifts = range(max(number.bit_length() - 1, 0) // 6 * 6, -1, -6)
    encoded = bytearray([number >> shift & 63 | (64 if shift else 0) for shift in shifts])
    encoded[0] |= 128 * is_first
    return bytes(encoded)
