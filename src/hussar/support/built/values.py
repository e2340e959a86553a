"""Makes again the objects that `hussar.building.pickling` stores by value or by a public name."""

from __future__ import annotations

from collections import namedtuple
from importlib import import_module
from operator import attrgetter
from typing import Any

import numpy as np

from hussar import errors
from hussar.tuples import NamedTuple


class Position(NamedTuple):
    """A copy of the IR's `Position`, whose module is not carried."""

    file: str
    function: str
    line: int
    column: int
    end_line: int
    end_column: int
    caller: Position | None


def named(module: str, name: str) -> object:
    return attrgetter(name)(import_module(module)) if name else import_module(module)


def same(value: object) -> object:
    return value


def scalar(dtype: np.dtype[Any], number: complex) -> object:
    return dtype.type(number)


def array(little_endian: bytes, dtype: np.dtype[Any], shape: tuple[int, ...], order: Any, writable: bool) -> object:
    made = np.frombuffer(little_endian, dtype.newbyteorder("<")).reshape(shape, order=order).astype(dtype, order)
    made.flags.writeable = writable
    return made


def generator(cls: Any, source: Any, state: dict[str, object]) -> object:
    made = cls(bits := source())
    if cls is np.random.RandomState:
        made.set_state(state)
    else:
        bits.state = state
    return made


def error_class(name: str) -> object:
    return getattr(errors, name)


def exception_class(module: str, name: str, bases: tuple[type, ...], attributes: dict[str, object]) -> type:
    return type(name, bases, attributes | {"__module__": module})


def enum_class(module: str, name: str, base: Any, members: list[tuple[str, object]]) -> object:
    return base(name, members, module=module)


def tuple_class(module: str, name: str, fields: tuple[str, ...], defaults: tuple[object, ...]) -> type:
    return namedtuple(name, fields, rename=True, defaults=defaults, module=module)
