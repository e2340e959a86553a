"""The bytecodes that no builtin stands for, as functions.

Where an operation can fail, the statement itself is run, so the error is CPython's own.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from types import CellType, CodeType, FunctionType
from typing import Any

from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.layout import handled_exception

SEQUENCE, MAPPING = 1 << 5, 1 << 6  # flags of a type, for `match`
_set_handled = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("PyErr_SetHandledException", ctypes.pythonapi))


def lookup(cls: type, name: str, after: type | None = None) -> Any:
    """Find an attribute in a class and its bases, or only in those `after` one of them. Return NULL if it is absent."""
    bases = cls.__mro__
    for base in bases[bases.index(after) + 1 :] if after else bases:
        if name in base.__dict__:
            return base.__dict__[name]
    return NULL


def bound(attribute: Any, instance: object) -> Any:
    getter = lookup(type(attribute), "__get__")
    return attribute if getter is NULL else getter(attribute, instance, type(instance))


def as_special(function: Callable[[Any], Any], name: str, result: object) -> Any:
    """Have a builtin such as `len` judge what its special method has returned."""
    return function(type("object", (), {name: lambda self: result})())


def is_iterator(value: object) -> bool:
    return lookup(type(value), "__next__") is not NULL


def build_tuple(*items: object) -> tuple[object, ...]:
    return items


def build_list(*items: object) -> list[object]:
    return list(items)


def build_set(*items: object) -> set[object]:
    return set(items)


def build_dict(*keys_and_values: object) -> dict[object, object]:
    return dict(zip(keys_and_values[::2], keys_and_values[1::2], strict=True))


def build_string(*pieces: str) -> str:
    return "".join(pieces)


def extend_list(target: list[object], items: Any) -> None:
    target += [*items]


def update_dict(target: dict[object, object], items: Any) -> None:
    target.update({**items})


def merge_keywords(target: dict[str, object], items: Any, callee: Any) -> None:
    """Add `**items` to the keywords of a call. Each call of the callee here fails before it is made."""
    if not hasattr(items, "keys"):
        callee(**items)
    for key in items.keys():  # noqa: SIM118 - a mapping need not be iterable
        if key in target:
            callee(**{key: None}, **{key: None})
        target[key] = items[key]


def refuse_keywords(merged: dict[str, object], count: int, items: Any, callee: Any) -> None:
    """Fail for a keyword that was given twice. The first `count` of those `merged` were there before the items."""
    merge_keywords(dict(list(merged.items())[:count]), items, callee)


def call_starred(callee: Any, args: Any, kwargs: Any = None) -> object:
    return callee(*args) if kwargs is None else callee(*args, **kwargs)


def make_function(
    code: CodeType, scope: dict[str, Any], closure: Any, defaults: Any, annotations: Any, kwdefaults: Any
) -> FunctionType:
    function = FunctionType(code, scope, None, defaults, closure)
    function.__kwdefaults__ = kwdefaults
    if type(annotations) is FunctionType:  # from Python 3.14 on
        setattr(function, "__annotate__", annotations)  # noqa: B010
    elif annotations:
        function.__annotations__ = build_dict(*annotations)  # type: ignore[assignment]
    return function


def unpack(iterable: object, before: int, after: int | None) -> object:
    """Give the values of that many targets. If there is a count `after`, a starred target comes between."""
    return unpacker(before, after)(iterable)


@cache
def unpacker(before: int, after: int | None) -> Any:
    names = [f"v{n}," for n in range(before if after is None else before + 1 + after)]
    targets = [("*" if n == before else "") + name for n, name in enumerate(names)]
    return define(f"def f(iterable):\n ({''.join(targets)}) = iterable\n return ({''.join(names)})")


def define(source: str, scope: dict[str, Any] | None = None) -> Any:
    """Make the function `f` from its source. Like this module's own, its frames are left out of tracebacks."""
    made: dict[str, Any] = {}
    exec(compile(source, __file__, "exec"), {} if scope is None else scope, made)
    return made["f"]


_read_free, _read_deleted = define("def f(x): return lambda: x"), define("def f(x): del x; return x")


def read_unbound(name: str, is_free: bool) -> None:
    """Fail as CPython does on reading a variable without a value."""
    code = (_read_free(0) if is_free else _read_deleted).__code__
    renamed = code.replace(co_freevars=(name,)) if is_free else code.replace(co_varnames=(name,))
    FunctionType(renamed, {}, None, (None,), (CellType(),) if is_free else None)()


def global_value(scope: dict[str, Any], builtins: dict[str, Any], name: str) -> object:
    if name not in scope and name not in builtins:
        raise NameError(f"name '{name}' is not defined", name=name)
    return scope[name] if name in scope else builtins[name]


def store_global(scope: dict[str, Any], name: str, value: object) -> None:
    scope[name] = value


def import_name(name: str, scope: dict[str, Any], builtins: dict[str, Any], level: int, names: object) -> object:
    return builtins["__import__"](name, scope, None, names, level)


def import_from(module: Any, name: str) -> object:
    if (found := getattr(module, name, NULL)) is NULL:
        found = define(f"def f():\n from {module.__name__} import {name}\n return {name}")()
    return found


def exit_method(manager: Any) -> object:
    if lookup(type(manager), "__enter__") is NULL or (method := lookup(type(manager), "__exit__")) is NULL:
        with manager:
            raise AssertionError("it lacks a method, so this is not reached")
    return bound(method, manager)


def enter(manager: object) -> object:
    return bound(lookup(type(manager), "__enter__"), manager)()


def exit_with(method: Any, error: BaseException) -> object:
    return method(type(error), error, error.__traceback__)


def swap_handled(error: BaseException | None) -> BaseException | None:
    """Make this the exception that is being handled, and return the one that was."""
    previous: BaseException | None = handled_exception()
    _set_handled(error)
    return previous


def handled() -> BaseException:
    """Return the exception for a bare `raise`."""
    if (error := sys.exception()) is None:
        raise RuntimeError("No active exception to reraise")
    return error


def raised(error: Any, cause: Any = NULL) -> BaseException:
    """Return the exception as `raise` leaves it, with its context and its cause."""
    try:
        if cause is NULL:
            raise error
        raise error from cause
    except BaseException as result:
        return BaseException.with_traceback(result, result.__traceback__ and result.__traceback__.tb_next)


def escaped(error: StopIteration) -> RuntimeError:
    """Return the error that a generator ends with when this leaves it."""
    result = RuntimeError("generator raised StopIteration")
    result.__cause__ = result.__context__ = error
    return result


def matches(error: BaseException, classes: Any) -> bool:
    listed = classes if isinstance(classes, tuple) else (classes,)
    if not all(isinstance(each, type) and issubclass(each, BaseException) for each in listed):
        raise TypeError("catching classes that do not inherit from BaseException is not allowed")
    return any(each in type(error).__mro__ for each in listed)


def is_sequence(subject: object) -> bool:
    return bool(type(subject).__flags__ & SEQUENCE)


def is_mapping(subject: object) -> bool:
    return bool(type(subject).__flags__ & MAPPING)


def match_keys(subject: Any, keys: tuple[object, ...]) -> tuple[object, ...] | None:
    values, absent = [], object()
    for n, key in enumerate(keys):
        if key in keys[:n]:
            raise ValueError(f"mapping pattern checks duplicate key ({key!r})")
        values.append(subject.get(key, absent))
        if values[-1] is absent:
            return None
    return tuple(values)


def match_class(subject: object, cls: object, names: tuple[str, ...], positional: int) -> object:
    return _class_matcher(names, positional)(subject, cls)


@cache
def _class_matcher(names: tuple[str, ...], positional: int) -> Any:
    values = [f"v{n}," for n in range(positional + len(names))]
    patterns = values[:positional] + [f"{name}={value}" for name, value in zip(names, values[positional:], strict=True)]
    case = f"case cls({''.join(patterns)}): return ({''.join(values)})"
    return define(f"def f(subject, cls):\n match subject:\n  {case}")
