"""Paths such as `self.grid` and `params["dt"]`, which a lifted loop takes as variables of its own.

Native code cannot change an object's attribute, or a dict that it is not given, so a path that is followed when the
loop starts stays true until it ends. A path is followed only through steps that run no code of the user's.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from hussar.frontend.reads import MISSING
from hussar.tuples import NamedTuple
from hussar.types.callables import Jitted

CONTAINERS = (list, dict, set)
_WORK_FOR_CONTAINER = 20
_WORK_FOR_ITEM: dict[type, float] = {list: 0.25, set: 3, dict: 4}
_NATIVE = (int, float, complex, str, bytes, tuple, list, set, np.ndarray, np.generic, np.dtype, np.ufunc, Enum, type)
_NATIVE_TOO = (ModuleType, FunctionType, BuiltinFunctionType, Jitted, np.random.Generator, np.random.RandomState)
_PLAIN_ACCESS = (object.__getattribute__, SimpleNamespace.__getattribute__)
_PLAIN_STORE = (object.__setattr__, SimpleNamespace.__setattr__)


class Step(NamedTuple):
    key: Any
    is_attribute: bool


class Path(NamedTuple):
    root: str
    steps: tuple[Step, ...]

    def __str__(self) -> str:
        """Spell it as the source does, which is also the name of its variable."""
        return self.root + "".join(f".{key}" if is_attribute else f"[{key!r}]" for key, is_attribute in self.steps)


def path_of(node: ast.AST) -> Path | None:
    steps: list[Step] = []
    while not isinstance(node, ast.Name):
        if isinstance(node, ast.Attribute):
            steps.append(Step(node.attr, True))
        elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant) and type(node.slice.value) is str:
            steps.append(Step(node.slice.value, False))
        else:
            return None
        node = node.value
    return Path(node.id, tuple(reversed(steps)))


def paths_in(nodes: Sequence[ast.AST]) -> Iterator[tuple[Path, Any]]:
    """Yield each longest path, with its node. A bare name is a path with no step."""
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if path := path_of(node):
            yield path, node
        else:
            pending += ast.iter_child_nodes(node)


def is_holder(value: object) -> bool:
    """Whether paths lead through the value, as opposed to native code taking it as it is."""
    return value is not None and not isinstance(value, (*_NATIVE, *_NATIVE_TOO))


def follow(holder: Any, step: Step) -> object:
    """Take one step, or return MISSING if that would fail or run code."""
    key, is_attribute = step
    cls: Any = type(holder)
    if not is_attribute:
        return holder.get(key, MISSING) if cls is dict else MISSING
    if cls.__getattribute__ not in _PLAIN_ACCESS:
        return MISSING
    inherited = next((vars(base)[key] for base in cls.__mro__ if key in vars(base)), MISSING)
    if type(inherited) is MemberDescriptorType:
        try:
            return inherited.__get__(holder)
        except AttributeError:
            return MISSING
    return MISSING if hasattr(type(inherited), "__get__") else getattr(holder, "__dict__", {}).get(key, inherited)


def can_store(holder: object, step: Step) -> bool:
    """Whether a store runs no code, given that the step can be followed."""
    return not step.is_attribute or type(holder).__setattr__ in _PLAIN_STORE


def store(holder: Any, step: Step, value: object) -> None:
    if step.is_attribute:
        setattr(holder, step.key, value)
    else:
        holder[step.key] = value


def work_to_copy(value: Any) -> float:
    """Estimate what it costs to copy a value for native code and back, in simple interpreted statements.

    It goes by the first item of each container.
    """
    if type(value) is tuple:
        return sum(map(work_to_copy, value[:8])) + _WORK_FOR_ITEM[list] * len(value)
    if type(value) not in CONTAINERS:
        return 0
    first = next(iter(value.values() if type(value) is dict else value), None)
    return _WORK_FOR_CONTAINER + len(value) * (_WORK_FOR_ITEM[type(value)] + work_to_copy(first))


def holds_dicts(value: Any) -> bool:
    """Whether a value that native code can take is a dict, or has any among its items."""
    if type(value) is tuple:
        return any(map(holds_dicts, value))
    return type(value) is dict or (type(value) is list and bool(value) and holds_dicts(value[0]))
