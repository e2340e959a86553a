"""What an entry knows of an argument: its type, and the exact classes that the type leaves open.

`np.longlong` and `np.int64` have one type, and so have an `np.memmap` and an `ndarray`. They share a kernel, and
each has its own entry. An exact `Unboxer` accepts exactly the values for which `guard_of` gives an equal guard,
except that it knows a static value by identity: `as_expected` makes up for that.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import repeat
from typing import Any, TypeGuard

from hussar.errors import CompileError
from hussar.types.arrays import MAX_DIMENSION, Array
from hussar.types.buffers import Buffer
from hussar.types.containers import Container, DictOf
from hussar.types.core import INT, STR, UINT64, OptionalOf, Static, TupleOf, Type, Virtual
from hussar.types.functions import FunctionUnion
from hussar.types.guards import Guard, usual_guard
from hussar.types.modelled import Modelled
from hussar.types.string_layout import compact
from hussar.types.typeof import bounds_of, typeof
from hussar.types.unions import NumberUnion

MAX_PARTS = 1000  # tuple items in one argument, at any depth
MAX_NESTING = 32  # tuples within tuples, which the compiler walks by recursion
_PASS_ITSELF = "Pass the number, array or function that it stands for."


def guard_of(value: object, name: str, large: Type | None = None) -> Guard:
    """Return the argument's guard, or raise if compiled code cannot take it.

    `name` is for the message, and `large` is the type of an int that only an unsigned word holds.
    """
    pending = [(value, 1)]
    for item, depth in pending:  # grows as it goes
        if not _is_what_it_seems(item):
            raise CompileError(f"{name}: values of type {type(item).__name__} are not supported", _PASS_ITSELF)
        if isinstance(item, tuple):
            if depth > MAX_NESTING:
                raise CompileError(f"{name} has tuples nested more than {MAX_NESTING} deep", "Pass a flatter one.")
            pending += [(inner, depth + 1) for inner in item[: MAX_PARTS + 1]]
            if len(pending) > MAX_PARTS + 1:
                raise CompileError(f"{name} is a tuple of more than {MAX_PARTS} items", "Pass an array instead.")
    try:
        return _guard(value, typeof(value), name)
    except CompileError as error:
        raise CompileError(f"{name}: {error.problem}", error.advice) from None
    except OverflowError:
        if not large:
            raise
    return _guard(value, _with_unsigned([value], typeof(value), large), name)


def _with_unsigned(values: Sequence[Any], kind: Any, large: Type) -> Type:
    """Return the joined type of these values, with `large` for each `int` of which they need and allow that."""
    if isinstance(kind, OptionalOf):
        return OptionalOf(_with_unsigned([x for x in values if x is not None], kind.item, large))
    if isinstance(kind, TupleOf) and values:
        return kind.with_items(tuple(map(_with_unsigned, zip(*values, strict=True), kind.items, repeat(large))))
    if _is_copied(kind) and any(kind.items):
        keys = [item for x in values for item in x]
        columns = [keys, [item for x in values for item in x.values()]] if isinstance(kind, DictOf) else [keys]
        return kind.__class__(tuple(map(_with_unsigned, columns, kind.items, repeat(large))))
    if kind is INT and {type(x) for x in values} == {int} and min(values) >= 0:
        return large if INT.highest < max(values) <= UINT64.highest else INT
    return kind  # type: ignore[no-any-return]


def _is_copied(type: Type) -> TypeGuard[Container]:
    return isinstance(type, Container) and not type.lasts


def _is_what_it_seems(value: object) -> bool:
    """Return False for a proxy or a metaclass that fools `isinstance` or `==`. Entries test the true class."""
    classes = (type(value), value) if issubclass(type(value), type) else (type(value),)
    comparisons: list[object] = [type(cls).__eq__ for cls in classes]
    return value.__class__ is type(value) and all(comparison is object.__eq__ for comparison in comparisons)


def _guard(value: Any, kind: Type, name: str) -> Guard:
    if _is_copied(kind):
        return _common_guard([value], kind, name)
    if isinstance(kind, TupleOf | Modelled):
        return Guard(
            kind, type(value), items=tuple([_guard(*pair, name) for pair in zip(value, kind.items, strict=True)])
        )
    if isinstance(kind, Virtual):
        return Guard(kind, slice, items=tuple(map(_guard, bounds_of(value), kind.items, repeat(name))))
    if isinstance(kind, Array):
        if max(value.shape, default=0) >= MAX_DIMENSION:
            limit = f"2**{MAX_DIMENSION.bit_length() - 1}"
            raise ValueError(f"{name} has shape {value.shape}, and compiled code needs every dimension below {limit}")
        return Guard(kind, type(value), type(value.dtype))
    if isinstance(kind, Static) and not isinstance(kind.value, Hashable):
        raise CompileError(f"values of type {type(value).__name__} are not supported", _PASS_ITSELF)
    if kind is INT and not INT.lowest <= value <= INT.highest:
        raise OverflowError(f"{name}: Python int too large to fit in 64 bits")
    return Guard(kind, type(value))


def _common_guard(values: Sequence[Any], kind: Type, name: str) -> Guard:
    """Return one guard that accepts all these items of a container, whose joined type is `kind`."""
    if isinstance(kind, OptionalOf):
        return Guard(kind, None, items=(_common_guard([x for x in values if x is not None], kind.item, name),))
    if not values:
        return usual_guard(kind)
    classes = dict(zip(map(type, values), values, strict=True))
    if kind.members and not (kind is UINT64 and classes.keys() == {int}):
        extremes = [f(x for x in values if type(x) is int) for f in (min, max) if int in classes]
        guards = tuple(dict.fromkeys(_guard(x, typeof(x), name) for x in (*classes.values(), *extremes)))
        return guards[0] if [guard.type for guard in guards] == [kind] else Guard(kind, None, items=guards)
    if isinstance(kind, FunctionUnion):
        return Guard(kind, None)
    if len(classes) == 1 and isinstance(kind, TupleOf):
        columns = zip(zip(*values, strict=True), kind.items, strict=True)
        return Guard(kind, type(values[0]), items=tuple([_common_guard(*pair, name) for pair in columns]))
    if kind.lasts and any(typeof(x) != kind for x in values):
        raise CompileError(f"the items of a container are not all of the type {kind}", "Give them one type.")
    if len(classes) == 1 and _is_copied(kind):
        items = [item for x in values for item in (x.items() if isinstance(x, dict) else x)]
        item = kind.items[0] and (TupleOf(kind.items) if isinstance(kind, DictOf) else kind.items[0])  # type: ignore[arg-type]
        return Guard(kind, type(values[0]), items=(_common_guard(items, item, name),) if item and items else ())
    guard, *others = dict.fromkeys(_guard(x, kind, name) for x in values)
    if others:
        raise CompileError("the items of a container have several classes", "Convert them to one.")
    return (
        guard._replace(items=(guard,)) if isinstance(kind, Array) and any(typeof(x) != kind for x in values) else guard
    )


def with_type(guard: Guard, type: Type) -> Guard:
    """Give the guard's containers the types that they have in the kernel, where their numbers may be unions."""
    if isinstance(type, Container) and _is_copied(guard.type):
        item = TupleOf(type.items) if isinstance(type, DictOf) and guard.items else type.items[0]  # type: ignore[arg-type]
        return guard._replace(type=type, items=tuple([with_type(each, item) for each in guard.items if item]))
    if isinstance(type, TupleOf | Modelled) and isinstance(guard.type, TupleOf | Modelled):
        items = tuple(map(with_type, guard.items, type.items))
        return guard._replace(type=guard.type.with_items(tuple([item.type for item in items])), items=items)
    if isinstance(type, NumberUnion) and guard.type.members:
        return Guard(type, None, items=guard.items if isinstance(guard.type, NumberUnion) else (guard,))
    if isinstance(type, OptionalOf) and isinstance(guard.type, OptionalOf):
        items = (with_type(guard.items[0], type.item),)
        return guard._replace(type=OptionalOf(items[0].type), items=items)
    return with_type(guard, type.item) if isinstance(type, OptionalOf) and _is_copied(guard.type) else guard


def has_containers(guard: Guard) -> bool:
    """Whether the entry needs an arena to take the argument."""
    return _is_copied(guard.type) or isinstance(guard.type, Buffer) or any(map(has_containers, guard.items))


def as_expected(value: Any, guard: Guard) -> object:
    """Replace each string or dtype in the value by the equal object that the guard tests for."""
    if isinstance(guard.type, TupleOf | Modelled):
        return tuple.__new__(type(value), map(as_expected, value, guard.items))
    if guard.type == STR:
        return compact(value)
    return guard.type.value if isinstance(guard.type, Static) else value
