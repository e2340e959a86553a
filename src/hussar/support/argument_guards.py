"""What an entry knows of an argument: its type, and the exact classes that the type leaves open.

`np.longlong` and `np.int64` have one type, and so have an `np.memmap` and an `ndarray`. They share a kernel, and
each has its own entry. An exact `Unboxer` accepts exactly the values for which `form_of` gives an equal form,
except that it knows a static value by identity: `as_expected` makes up for that.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from hussar.errors import CompileError
from hussar.types.core import (
    INT,
    MAX_DIMENSION,
    STR,
    Array,
    Container,
    DictOf,
    Number,
    OptionalOf,
    Static,
    TupleOf,
    Type,
)
from hussar.types.guards import Guard, usual_guard
from hussar.types.string_layout import compact
from hussar.types.typeof import typeof

MAX_PARTS = 1000  # tuple items in one argument, at any depth
MAX_NESTING = 32  # tuples within tuples, which the compiler walks by recursion
_PASS_ITSELF = "Pass the number, array or function that it stands for."


def form_of(value: object, name: str) -> Guard:
    """Raises if compiled code cannot take the value. `name` describes the argument, for the message."""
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
        return _form(value, typeof(value), name)
    except CompileError as error:
        raise CompileError(f"{name}: {error.problem}", error.advice) from None


def _is_what_it_seems(value: object) -> bool:
    """Entries go by an object's true class, where `isinstance` and `==` would believe a proxy or a metaclass."""
    classes = (type(value), value) if issubclass(type(value), type) else (type(value),)
    comparisons: list[object] = [type(cls).__eq__ for cls in classes]
    return value.__class__ is type(value) and all(comparison is object.__eq__ for comparison in comparisons)


def _form(value: Any, kind: Type, name: str) -> Guard:
    if isinstance(kind, Container):
        return _common_form([value], kind, name)
    if isinstance(kind, TupleOf):
        return Guard(
            kind, type(value), items=tuple([_form(*pair, name) for pair in zip(value, kind.items, strict=True)])
        )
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


def _common_form(values: Sequence[Any], kind: Type, name: str) -> Guard:
    """That all these items of a container fit. They have joined in the type."""
    if isinstance(kind, OptionalOf):
        return Guard(kind, None, items=(_common_form([x for x in values if x is not None], kind.item, name),))
    if not values:
        return usual_guard(kind)
    classes = dict(zip(map(type, values), values, strict=True))
    if isinstance(kind, Number):
        extremes = [f(x for x in values if type(x) is int) for f in (min, max) if int in classes]
        forms = tuple(dict.fromkeys(_form(x, typeof(x), name) for x in (*classes.values(), *extremes)))
        return forms[0] if [form.type for form in forms] == [kind] else Guard(kind, None, items=forms)
    if len(classes) == 1 and isinstance(kind, TupleOf):
        columns = zip(zip(*values, strict=True), kind.items, strict=True)
        return Guard(kind, type(values[0]), items=tuple([_common_form(*pair, name) for pair in columns]))
    if len(classes) == 1 and isinstance(kind, Container):
        items = [item for x in values for item in (x.items() if isinstance(x, dict) else x)]
        item = kind.items[0] and (TupleOf(kind.items) if isinstance(kind, DictOf) else kind.items[0])  # type: ignore[arg-type]
        return Guard(kind, type(values[0]), items=(_common_form(items, item, name),) if item and items else ())
    form, *others = dict.fromkeys(_form(x, kind, name) for x in values)
    if others:
        raise CompileError("the items of a container have several classes", "Convert them to one.")
    return form._replace(items=(form,)) if isinstance(kind, Array) and any(typeof(x) != kind for x in values) else form


def with_type(form: Guard, type: Type) -> Guard:
    """With the types that its containers have in the kernel. Of a number it says what the object is, and stays."""
    if isinstance(type, Container) and isinstance(form.type, Container):
        item = TupleOf(type.items) if isinstance(type, DictOf) and form.items else type.items[0]  # type: ignore[arg-type]
        return form._replace(type=type, items=tuple([with_type(each, item) for each in form.items if item]))
    if isinstance(type, TupleOf) and isinstance(form.type, TupleOf):
        return form._replace(items=tuple(map(with_type, form.items, type.items)))
    return with_type(form, type.item) if isinstance(type, OptionalOf) and isinstance(form.type, Container) else form


def has_containers(form: Guard) -> bool:
    return isinstance(form.type, Container) or any(map(has_containers, form.items))


def as_expected(value: Any, form: Guard) -> object:
    """The value, with each string or dtype in it replaced by the equal one that the form holds."""
    if isinstance(form.type, TupleOf):
        return tuple.__new__(type(value), map(as_expected, value, form.items))
    if form.type == STR:
        return compact(value)
    return form.type.value if isinstance(form.type, Static) else value
