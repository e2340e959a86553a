"""Takes the calls that a built function's native entries pass over.

Where the JIT would compile another entry, this chooses the signature by the same rules, and converts the arguments.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.support.argument_guards import guard_of
from hussar.support.built.binding import Parameters
from hussar.support.matching import Declared, cheapest_signature, no_match
from hussar.support.string_constants import at_run_time
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import STR, Number, OptionalOf, Static, TupleOf, Type
from hussar.types.encoded import Encoded
from hussar.types.string_layout import compact

_MOST_CHOICES = 256  # that are remembered


class Fallback:
    """Chooses a signature and converts the arguments for its entry.

    `first` is the head of the chain of entries, and `prepare` is called before an entry is.
    """

    def __init__(
        self,
        parameters: Parameters,
        entries: list[tuple[Declared, Callable[..., object]]],
        first: Callable[..., object],
        casts_wrap: bool,
        prepare: Callable[[], None] | None,
    ) -> None:
        self._bind, self._entries, self._first = parameters.binder(), dict(entries), first
        self._casts_wrap, self._before = casts_wrap, prepare
        self._subjects = [f"argument `{name}` of {parameters.function}()" for name in parameters.names]
        self._choices: dict[tuple[Type, ...], Declared] = {}
        self._name, self._declared = parameters.function, tuple(self._entries)

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        try:
            if kwargs or len(args) != len(self._subjects):
                return self._first(*self._bind(*args, **kwargs))
            entry, values = self._prepare(args)
            return entry(*values)
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next  # as a native call leaves it
            raise

    def _prepare(self, values: Sequence[object]) -> tuple[Callable[..., object], list[object]]:
        try:
            guards = at_run_time(list(map(guard_of, values, self._subjects)))
        except CompileError as error:
            raise no_match(self._name, self._declared, f": {error.problem}") from None
        types = tuple([guard.type for guard in guards])
        chosen = self._choices.get(types) or cheapest_signature(self._name, self._declared, types, self._casts_wrap)
        if len(self._choices) < _MOST_CHOICES:
            self._choices[types] = chosen
        if self._before:
            self._before()
        return self._entries[chosen], list(map(self.converted, values, chosen.parameters))

    def converted(self, value: Any, type: Type) -> object:
        """Convert a value to the class that is usual for the type."""
        if isinstance(type, Number):
            if value.__class__ is type.scalar_class:
                return value
            if type.kind in ("int", "uint") and not self._casts_wrap and not type.lowest <= int(value) <= type.highest:
                raise OverflowError(f"Python integer {int(value)} out of bounds for {type.name}")
            with np.errstate(all="ignore"):
                wide = float(value) if value.__class__ is int and type.kind in ("float", "complex") else value
                return type.scalar_class(np.array(wide).astype(type.name))
        if isinstance(type, Encoded):
            return np.array(value).astype(type.name)[()]
        if isinstance(type, Array):
            cls = np.dtype(type.dtype.name).__class__
            usual = value.__class__ is np.ndarray and value.dtype.__class__ is cls
            return value if usual else np.asarray(value).view(type.dtype.name)
        if isinstance(type, OptionalOf):
            return None if value is None else self.converted(value, type.item)
        if isinstance(type, TupleOf):
            return tuple.__new__(type.python_class, map(self.converted, value, type.items))
        if isinstance(type, Static):
            return type.value
        if isinstance(value, np.memmap):  # of records
            return np.asarray(value)
        return compact(value) if type == STR else value


class Refuser(NamedTuple):
    """Raises for arguments that fit a signature, but that no conversion would leave shared with the caller."""

    function: str

    def __call__(self, *args: object) -> None:
        raise TypeError(f"{self.function}() was built for plain lists, dicts and sets, whose items have no subclasses")
