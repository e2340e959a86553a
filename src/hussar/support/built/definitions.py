"""Makes classes and functions again from the source that `hussar.building.definitions` has cut out for them."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from types import CellType, CodeType, FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from hussar import errors
from hussar.tuples import NamedTuple

_NUMBERS = "int8 int16 int32 int64 uint8 uint16 uint32 uint64 intp uintp float32 float64 complex64 complex128 bool_"


def _undecorated(function: object = None, /, *args: object, **options: object) -> object:
    return function if isinstance(function, FunctionType) else _undecorated


class _List(list[object]):
    @classmethod
    def empty_list(cls, item_type: object, allocated: int = 0) -> _List:
        return cls()


class _Dict(dict[object, object]):
    @classmethod
    def empty(cls, key_type: object, value_type: object, n_keys: int = 0) -> _Dict:
        return cls()


# What plain Python finds in place of any module of Hussar.
STAND_IN = SimpleNamespace(
    prange=range,
    jit=_undecorated,
    njit=_undecorated,
    get_num_threads=lambda: 1,
    literal_unroll=lambda items: items,
    List=_List,
    Dict=_Dict,
    unicode_type=str,
    boolean=np.bool_,
    CompileError=errors.CompileError,
    **{name: getattr(np, name) for name in _NUMBERS.split()},
)
STAND_IN.types = STAND_IN.typed = STAND_IN


class Text(NamedTuple):
    """Source that has its own line numbers, and the flags of its file's `__future__` imports."""

    source: str
    file: str
    flags: int

    def compiled(self) -> CodeType:
        code: CodeType = compile(self.source, self.file, "exec", self.flags, dont_inherit=True)
        return code


def stand_in(name: str) -> object:
    return getattr(STAND_IN, name) if name else STAND_IN


def new_namespace(name: str, package: str | None) -> dict[str, object]:
    return {"__name__": name, "__package__": package}


def function(text: Text, name: str, namespace: dict[str, Any], cells: Mapping[str, CellType]) -> FunctionType:
    """Make the function that the text defines, without running its decorators, annotations or defaults."""
    code = text.compiled()
    while code.co_name != name:
        inner = [each for each in code.co_consts if isinstance(each, CodeType) and each.co_name != "__annotate__"]
        code = inner[-1]
    namespace.setdefault("__builtins__", vars(builtins))
    return FunctionType(code, namespace, closure=tuple([cells[free] for free in code.co_freevars]))


def statement(
    text: Text, name: str, namespace: dict[str, Any], needs: Mapping[str, object], holders: Mapping[str, type]
) -> object:
    """Run a statement that defines the name, once the globals that it reads are there.

    What it does to the globals and to the classes that it names, such as adding itself to a registry, is undone: they
    have been stored with that in them. `holders` has the types of the registries that may be waiting for it.
    """
    for key, value in {**needs, "__builtins__": vars(builtins)}.items():
        namespace.setdefault(key, value)
    before = dict(namespace)
    related = [cls for each in needs.values() if isinstance(each, type) for cls in (*each.__mro__, type(each))]
    classes = {cls: dict(vars(cls)) for cls in related if cls.__module__ == namespace["__name__"]}
    values = [value for scope in (before, *classes.values()) for key, value in scope.items() if key[:2] != "__"]
    contents = [(value, value.copy()) for value in values if isinstance(value, list | dict | set)]
    namespace |= {key: cls() for key, cls in holders.items() if key not in namespace}
    try:
        exec(text.compiled(), namespace)
        return namespace[name]
    finally:
        for key in {name, *holders} - before.keys():
            namespace.pop(key, None)
        namespace |= before
        for cls, attributes in classes.items():
            for key in [key for key, value in attributes.items() if vars(cls).get(key) is not value]:
                setattr(cls, key, attributes[key])
        for container, old in contents:
            _refill(container, old)


def _refill(container: Any, old: Any) -> None:
    if len(container) != len(old):
        container.clear()
        (container.extend if isinstance(container, list) else container.update)(old)


def bind(namespace: dict[str, Any], name: str, value: object) -> None:
    namespace.setdefault(name, value)


def complete(made: object, state: tuple[object, Mapping[str, object]]) -> None:
    """Give a definition its attributes. To unpickle the first part of the state has bound the globals that it reads."""
    for name, value in state[1].items():
        setattr(made, name, value)


def new_cell() -> CellType:
    return CellType()


def fill_cell(cell: CellType, contents: tuple[object]) -> None:
    (cell.cell_contents,) = contents
