"""Runs a library's `box` and `unbox` functions, which were written to emit calls of Python's C API.

Such a function runs once for each type, against a builder that records each call as a step of a small program. Python
then runs that program for each value. Its values are Python's own objects, so the function's counting of references
can be left out, and an error is raised by the step that meets it, so the code that handles errors is never reached.
A value of a registered type is a tuple of its members, and a null pointer is `NULL`.
"""

from __future__ import annotations

import builtins
import importlib
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.declarations import type_objects as nb
from hussar.frontend.declarations.type_objects import Type
from hussar.numba.llvm.types import Constant, Value
from hussar.numba.llvm.values import BYTES, I64
from hussar.numba.registered.members import (
    MemberBuilder,
    MemberContext,
    StandIn,
    blaming,
    held_as,
    is_opaque,
    members_class,
)
from hussar.numba.registered.registries import BOXERS, UNBOXERS, NativeValue, inherited, is_modelled, pyobject
from hussar.types.modelled import Members, Reference

NULL: Any = type("Null", (), {"__bool__": lambda self: False})()
_RELATIONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
_RELATIONS[">="] = operator.ge


def _same(value: object) -> object:
    return value


def _raise(cls: Any, *args: object) -> NoReturn:
    raise (getattr(builtins, cls.removeprefix("PyExc_")) if isinstance(cls, str) else cls)(*args)


class _Slot(Value):
    """A place in the list of a program's values. It is also a variable, which stands for its own address.

    Its type only tells a number from a pointer, as the object `0` is no null pointer.
    """

    def __init__(self, number: int, type: Any = BYTES) -> None:
        self.number, self.type = number, type


class _Block:
    def __init__(self) -> None:
        self.steps: list[tuple[int, Callable[..., Any], list[int]]] = []  # the result, the function and its arguments
        self.condition: int | None = None
        self.successors: tuple[_Block, ...] = ()

    @property
    def is_terminated(self) -> bool:
        return bool(self.successors)


class _Program(MemberBuilder):
    """A builder, and what it has recorded. The first value is the argument."""

    module = None

    def __init__(self) -> None:
        self._start: list[object] = [NULL]
        self.block = self._entry = _Block()
        self.result = 0

    def __call__(self, argument: object) -> Any:
        values, block = [argument, *self._start[1:]], self._entry
        while True:
            for result, function, args in block.steps:
                values[result] = function(*[values[n] for n in args])
            if not block.successors:
                return values[self.result]
            block = block.successors[block.condition is not None and not values[block.condition]]

    def number(self, value: Any) -> int:
        """Return the place of a value. A Python object stands for itself, as the name of an attribute does."""
        if isinstance(value, Constant):
            null = NULL if value.type.is_pointer else 0
            return self.constant(null if value.constant is None else value.constant).number
        return value.number if isinstance(value, _Slot) else self.constant(value).number

    def constant(self, value: object) -> _Slot:
        self._start.append(value)
        return _Slot(len(self._start) - 1, I64 if isinstance(value, int | float | np.generic) else BYTES)

    def apply(self, function: Callable[..., Any], *values: Any, type: Any = I64) -> _Slot:
        result = self.alloca(type)
        self.block.steps.append((result.number, function, list(map(self.number, values))))
        return result

    def gathered(self, spelling: Type, members: list[Any]) -> _Slot:
        return self.apply(lambda *members: members, *members, type=BYTES)

    def extract_value(self, aggregate: Any, index: int, name: str = "") -> _Slot:
        return self.apply(operator.itemgetter(index), aggregate)

    def alloca(self, type: object, size: object = None, name: str = "") -> _Slot:
        if size is not None:
            raise CompileError("an array on the stack is not supported on a registered type")
        return _Slot(self.constant(NULL).number, type)

    def load(self, pointer: _Slot, *hints: object, **more: object) -> _Slot:
        return self.apply(_same, pointer, type=pointer.type)

    def store(self, value: Any, pointer: _Slot, align: object = None) -> None:
        self.block.steps.append((pointer.number, _same, [self.number(value)]))

    def is_not_null(self, value: Any) -> _Slot:
        return self.icmp_signed("!=", value, value.type(None))

    def not_(self, value: Any, name: str = "") -> _Slot:
        return self.apply(operator.not_, value)

    def and_(self, x: Any, y: Any, name: str = "") -> _Slot:
        return self.apply(operator.and_, x, y)

    def or_(self, x: Any, y: Any, name: str = "") -> _Slot:
        return self.apply(operator.or_, x, y)

    def icmp_signed(self, relation: str, x: Any, y: Any, name: str = "") -> _Slot:
        by_identity = {"==": operator.is_, "!=": operator.is_not}
        return self.apply((by_identity if x.type.is_pointer else _RELATIONS)[relation], x, y)

    def icmp_unsigned(self, relation: str, x: Any, y: Any, name: str = "") -> _Slot:
        if relation not in ("==", "!="):
            raise CompileError(f"an unsigned {relation} is not supported on a registered type")
        return self.icmp_signed(relation, x, y)

    def select(self, condition: Any, x: Any, y: Any, name: str = "") -> _Slot:
        return self.apply(lambda condition, x, y: x if condition else y, condition, x, y, type=x.type)

    def append_basic_block(self, name: str = "") -> _Block:
        return _Block()

    def position_at_end(self, block: _Block) -> None:
        self.block = block

    def branch(self, target: _Block) -> None:
        self.block.successors = (target,)

    def cbranch(self, condition: Any, yes: _Block, no: _Block) -> None:
        self.block.condition, self.block.successors = self.number(condition), (yes, no)

    @contextmanager
    def goto_block(self, block: _Block) -> Iterator[None]:
        here, self.block = self.block, block
        yield
        self.block = here

    @contextmanager
    def _arm(self, arm: _Block, after: _Block) -> Iterator[_Block]:
        self.block = arm
        yield after
        if not self.block.is_terminated:
            self.branch(after)
        self.block = after

    def if_then(self, condition: Any, likely: object = None) -> Any:
        self.cbranch(condition, yes := _Block(), after := _Block())
        return self._arm(yes, after)

    @contextmanager
    def if_else(self, condition: Any, likely: object = None) -> Iterator[tuple[Any, Any]]:
        self.cbranch(condition, yes := _Block(), no := _Block())
        yield self._arm(yes, after := _Block()), self._arm(no, after)


_API: dict[str, Callable[..., Any]] = {
    "object_getattr": getattr,
    "object_getattr_string": getattr,
    "object_getitem": operator.getitem,
    "object_str": str,
    "object_type": type,
    "call": lambda function, args=NULL, kws=NULL: function(*(args or ()), **(kws or {})),
    "import_module": importlib.import_module,
    "import_module_noblock": importlib.import_module,
    "get_null_object": lambda: NULL,
    "err_occurred": lambda: NULL,
    **dict.fromkeys(("err_set_string", "err_set_object", "err_set_none"), _raise),
    **dict.fromkeys(("make_none", "borrow_none"), lambda: None),
    **dict.fromkeys(("serialize_object", "unserialize", "string_from_constant_string"), _same),
    **dict.fromkeys(("tuple_getitem", "list_getitem"), operator.getitem),
    **dict.fromkeys(("number_float", "float_from_double"), float),
    **dict.fromkeys(("bool_from_bool", "bool_from_long"), bool),
    "number_long": int,
    **{f"long_from_{name}": int for name in ("long", "ulong", "longlong", "ulonglong", "ssize_t", "signed_int")},
}
_GIVING_NUMBERS: dict[str, Callable[..., Any]] = {
    "object_istrue": bool,
    "float_as_double": lambda number: float(number * 1.0),  # which refuses a string
    **dict.fromkeys(("tuple_size", "list_size"), len),
    **dict.fromkeys(("long_as_longlong", "long_as_ulonglong", "number_as_ssize_t"), operator.index),
    **dict.fromkeys(("object_setattr", "object_setattr_string"), lambda *args: setattr(*args) or 0),  # type: ignore[func-returns-value]
    "object_setitem": lambda *args: operator.setitem(*args) or 0,
}


class _Api(StandIn):
    known_as, pyobj = "pyapi", BYTES

    def __init__(self, program: _Program) -> None:
        self._apply = partial(program.apply, type=BYTES)

    def __getattr__(self, name: str) -> Any:
        if name in _GIVING_NUMBERS:
            return partial(self._apply, _GIVING_NUMBERS[name], type=I64)
        return partial(self._apply, _API[name]) if name in _API else super().__getattr__(name)

    def incref(self, value: object) -> None:
        pass

    decref = incref

    def call_function_objargs(self, function: Any, args: Iterable[Any]) -> _Slot:
        return self._apply(operator.call, function, *args)

    def call_method(self, owner: Any, name: str, objargs: Iterable[Any] = ()) -> _Slot:
        return self.call_function_objargs(self._apply(getattr, owner, name), objargs)

    def tuple_pack(self, items: Iterable[Any]) -> _Slot:
        return self._apply(lambda *items: items, *items)

    def list_pack(self, items: Iterable[Any]) -> _Slot:
        return self._apply(list, self.tuple_pack(items))

    def dict_pack(self, pairs: Iterable[tuple[str, Any]]) -> _Slot:
        return self._apply(dict, self.tuple_pack(map(self.tuple_pack, pairs)))


@cache
def _recorded(spelling: Type, boxes: bool) -> _Program:
    function, kind = inherited(BOXERS if boxes else UNBOXERS, spelling), "box" if boxes else "unbox"
    if function is None:
        raise CompileError(f"the type {spelling} has no `{kind}` function", "Register one with numba.extending.")
    program = _Program()
    c = SimpleNamespace(
        builder=program,
        context=MemberContext(program),
        pyapi=_Api(program),
        env_manager=None,
        box=lambda spelling, value: program.apply(partial(boxed, spelling), value, type=BYTES),
        unbox=lambda spelling, value: NativeValue(
            program.apply(partial(unboxed, spelling), value, type=held_as(spelling))
        ),
    )
    with blaming():
        if boxes:
            program.result = program.number(function(spelling, _Slot(0), c))
        else:
            native = function(spelling, _Slot(0), c)
            with program.if_then(native.is_error):
                program.apply(_raise, TypeError, f"{function.__name__}() cannot take this value as {spelling}")
            program.result = program.number(native.value)
    return program


def unboxed(spelling: Type, value: object) -> Any:
    """Convert a Python object to what stands for a value of the type."""
    return _converter(spelling)(value)


@cache
def _converter(spelling: Type) -> Callable[[Any], Any]:
    if is_modelled(spelling):
        program, fit = _recorded(spelling, False), _fitter(spelling)
        return lambda value: fit(program(value))
    if isinstance(spelling, nb.BaseAnonymousTuple):
        return partial(_each, spelling, list(map(_converter, spelling)))
    return _same if spelling == pyobject else _fitter(spelling)


@cache
def _fitter(spelling: Type) -> Callable[[Any], Any]:
    """Return what checks a value against a member's type, and gives it the class that compiled code takes."""
    if is_modelled(spelling):
        cls = members_class(spelling)
        fit = partial(_each, spelling, list(map(_fitter, cls.declared.values())))
        wraps = is_opaque(spelling)
        return lambda value: value if type(value) is cls else cls(fit((value,) if wraps else value))
    if isinstance(spelling, nb.BaseAnonymousTuple):
        return partial(_each, spelling, list(map(_fitter, spelling)))
    if isinstance(spelling, nb.Number | nb.Boolean):
        return partial(_number, nb.as_dtype(spelling).type)
    if isinstance(spelling, nb.Array):
        return partial(_array, spelling, nb.as_dtype(spelling.dtype))
    if spelling == pyobject:
        return lambda value: None if value is NULL else Reference(value)
    return lambda value: None if value is NULL else value


def _each(spelling: Type, functions: list[Callable[[Any], Any]], items: Any) -> tuple[Any, ...]:
    if not isinstance(items, tuple) or len(items) != len(functions):
        raise TypeError(f"{items!r:.100} cannot be taken as {spelling}")
    return tuple(map(operator.call, functions, items))


def _number(cls: type, value: Any) -> object:
    if not (value is NULL or isinstance(value, int | float | complex | np.number | np.bool_)):
        raise TypeError(f"{value!r:.100} cannot be taken as {cls.__name__}")
    return cls(0 if value is NULL else value)


def _array(spelling: nb.Array, dtype: np.dtype[Any], value: Any) -> object:
    if not isinstance(value, np.ndarray) or (value.dtype, value.ndim) != (dtype, spelling.ndim):
        found = f"{value.ndim}-dimensional array of {value.dtype}" if isinstance(value, np.ndarray) else type(value)
        raise TypeError(f"a {found} cannot be taken as {spelling}")
    return np.asarray(value)


def boxed(spelling: Type, value: Any) -> object:
    """Make the Python object of a value. That of a registered type is the tuple of its members."""
    return _boxer(spelling)(value)


@cache
def _boxer(spelling: Type) -> Callable[[Any], Any]:
    if isinstance(spelling, nb.BaseAnonymousTuple):
        return partial(_each, spelling, list(map(_boxer, spelling)))
    if not is_modelled(spelling):
        return lambda value: value.item() if isinstance(value, np.number | np.bool_) else value
    program, declared = _recorded(spelling, True), members_class(spelling).declared.values()
    places = [n for n, member in enumerate(declared) if member == pyobject]

    def box(value: Members) -> object:
        members = list(value)
        for n in places:
            members[n] = NULL if members[n] is None else members[n].target
        if (made := program(members[0] if is_opaque(spelling) else tuple(members))) is NULL:
            raise SystemError(f"the `box` function of {spelling} gave no object")
        return made

    return box
