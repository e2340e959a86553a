"""Decides which functions are followed into, and keeps their units."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from hussar.dynamic import iterator_models, layout, models
from hussar.dynamic.bytecode import operations
from hussar.dynamic.bytecode.instructions import Instruction
from hussar.dynamic.kinds import Refined, kind_of
from hussar.dynamic.units import SHARED, Unit, is_own
from hussar.frontend.packages import is_foreign, is_standard, package_of
from hussar.tuples import NamedTuple
from hussar.types.callables import Jitted

# Those of the standard library
_SMALL_MODULES = {"random", "collections", "heapq", "bisect", "colorsys", "enum", "fractions", "functools"}
_MOST_UNITS = 5000

# Given a function or a dispatcher, and the arguments of its first call, gives what is to be called in its place
Chooser = Callable[[Any, Sequence[object]], Any]


class _StandIn(NamedTuple):
    original: Any
    code: object
    callee: Any


class Following:
    """The functions that one decorated function reaches. Those of installed packages other than its own are called."""

    def __init__(self, root: FunctionType, choose: Chooser, on_unit: Callable[[Unit], None]) -> None:
        self.root, self._on_unit = root, on_unit
        self.units: dict[object, Unit] = {}
        # By the id of a class whose instances have been seen with a real dict: names in those, and where they were
        self.have_dicts: dict[int, dict[str, tuple[int, int] | None]] = {}
        self._choose = choose
        self._stand_ins: dict[int, _StandIn] = {}

    def follows(self, function: Any) -> bool:
        if type(function) is not FunctionType:
            return False
        if is_own(function.__code__):
            is_made = "__name__" not in function.__globals__  # from text, as many models are
            return is_made or any(function.__globals__ is vars(each) for each in (models, iterator_models))
        package = package_of(function)
        return not is_foreign(function, self.root) or (package in _SMALL_MODULES and is_standard(package))

    def is_pure(self, function: Any) -> bool:
        unit = self.unit_of(function)
        return bool(unit and unit.is_pure)

    def unit_of(self, function: Any, caller: Unit | None = None, at: Instruction | None = None) -> Unit | None:
        """Return the function's unit, if it is followed. A model has one for each instruction that calls it."""
        code = function.__code__
        key = id(code), id(function.__globals__), at if is_own(code) and SHARED not in function.__globals__ else None
        if key not in self.units and self.follows(function) and len(self.units) < _MOST_UNITS:
            unit = self.units[key] = Unit(code, function.__globals__, function.__builtins__)
            unit.place = (caller, at) if unit.is_hidden and caller and at else None
            self._on_unit(unit)
            unit.is_driven &= (function.__name__, function.__qualname__) == (code.co_name, code.co_qualname)
        return self.units.get(key)

    def stand_in(self, callee: Any, args: Sequence[object] | None = None) -> Any:
        """Return what is called in place of a function or a dispatcher. The first `args` that are given settle that."""
        code = getattr(callee, "py_func", callee).__code__
        if args is not None and id(callee) not in self._stand_ins and self._lasts(callee):
            self._stand_ins[id(callee)] = _StandIn(callee, code, self._choose(callee, args))
        found = self._stand_ins.get(id(callee))
        return found.callee if found and found.code is code else callee

    def _lasts(self, callee: Any) -> bool:
        """Whether it may be kept. A closure may not, nor a lambda, as these often belong to one call."""
        if callee is self.root or len(self._stand_ins) >= _MOST_UNITS:
            return callee is self.root
        if isinstance(callee, Jitted):
            return True
        return "<" not in callee.__code__.co_qualname and self.follows(callee) and not is_own(callee.__code__)

    def note_instance(self, value: object, name: str) -> None:
        cls = type(value)
        is_managed = bool(cls.__flags__ & layout.MANAGED_DICT)
        if not layout.own_values(value) if is_managed else cls.__dictoffset__ > 0:
            names = self.have_dicts.setdefault(id(cls), {})
            offset = layout.INSTANCE_DICT if is_managed else cls.__dictoffset__
            if layout.word_of(value, offset) and dict.__contains__(own := layout.field_of(value, offset), name):
                names[name] = names.get(name) or layout.hint_for(own, name)

    def kind_of_callee(self, callee: Any, unit: Unit, at: Instruction) -> object:
        """Describe a callee by its code, or by its identity where it is sure to last. The `unit` then keeps it."""
        cls = type(callee)
        function = callee.__func__ if cls is MethodType else callee
        if type(function) is FunctionType:
            if self.stand_in(function) is function:
                found = self.unit_of(function, unit, at)
                return Refined(cls, found) if found else cls
            lasts = cls is FunctionType
        elif descriptor := descriptor_of(callee):
            return Refined(cls, descriptor)
        else:
            is_plain = cls is BuiltinFunctionType and isinstance(callee.__self__, ModuleType)
            lasts = is_plain or cls is MethodDescriptorType or issubclass(cls, type | Jitted)
        if not lasts or len(unit.callees) >= _MOST_UNITS:
            return kind_of(callee)
        unit.callees[id(callee)] = callee
        return Refined(cls, id(callee))


def descriptor_of(callee: Any) -> Any:
    """Return the method of a builtin class that the callee is bound from, or None."""
    if type(callee) is not BuiltinFunctionType:
        return None
    found = operations.lookup(type(callee.__self__), callee.__name__)
    if type(found) is not MethodDescriptorType:
        return None
    is_same = layout.word_of(found, layout.DESCRIPTOR_DEFINITION) == layout.word_of(callee, layout.BUILTIN_DEFINITION)
    return found if is_same else None
