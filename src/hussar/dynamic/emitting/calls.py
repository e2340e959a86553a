"""Calls of Python functions: inlined, or through a cell that holds the address of the callee's newest code."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.binding import bind, default_of
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL, Marker, Op
from hussar.dynamic.emitting import attributes
from hussar.dynamic.emitting.control import Control, Region
from hussar.dynamic.emitting.emitter import Activation
from hussar.dynamic.emitting.generic import generic_call
from hussar.dynamic.emitting.joins import unbox_as_hinted
from hussar.dynamic.emitting.making import pointers
from hussar.dynamic.emitting.registry import native_form
from hussar.dynamic.emitting.routines import FAILED
from hussar.dynamic.emitting.values import Abstract, Boxed, Number, Virtual
from hussar.dynamic.following import descriptor_of
from hussar.dynamic.frames import LAZY, Call
from hussar.dynamic.kinds import LARGE_INTS, WIDE_INT, Refined, class_of_kind
from hussar.dynamic.plans import call_plan, plan_for
from hussar.dynamic.units import Unit
from hussar.ir import ops
from hussar.ir.function import Signature, Value, indirect
from hussar.ir.types import F64, I64
from hussar.tuples import NamedTuple
from hussar.types.callables import Jitted

ENDED: Any = Marker("ENDED")  # the instruction has been completed
_MOST_CALLEES = 24  # at one call
_DEEPEST = 16  # frames
# Sizes, in instructions that have run
_TINY, _SMALL, _WORTH_AN_OBJECT, _BUDGET = 30, 110, 600, 2500
_FEW_CALLS, _RARELY = 4, 16
_REDUCING = (operator.and_, operator.mod)  # after which a large product may still be native


class Convention(NamedTuple):
    """The class in which a function takes each parameter unboxed, or None, and the same for its result.

    Before those it takes the lowest address that the stack may reach, and after them its closure if it has one. Its
    result is a word, and `failure` if it has set an exception.
    """

    parameters: tuple[type | None, ...]
    result: type | None
    has_closure: bool

    @staticmethod
    def of(unit: Unit) -> Convention:
        return Convention(tuple(map(_unboxed, unit.parameters)), _unboxed(unit.results), bool(unit.code.co_freevars))

    @property
    def signature(self) -> Signature:
        return Signature(
            (I64, *[F64 if cls is float else I64 for cls in self.parameters], *[I64] * self.has_closure), (I64,)
        )

    @property
    def failure(self) -> int:
        return FAILED if self.result is int else _NO_FLOAT if self.result else 0


_NO_FLOAT = -0x5EED  # the bits of a NaN that arithmetic does not give


def _unboxed(kinds: dict[Any, None]) -> type | None:
    return float if kinds.keys() == {float} else int if kinds and kinds.keys() <= {int, WIDE_INT} else None


def _own_size(unit: Unit) -> int:
    """Count the instructions that have run. One that forks is emitted again for each class, with what follows it."""
    forks = sum(len(each.seen) - 1 for each in unit.instructions if each.op is Op.METHOD and each.hits)
    return sum(each.hits > 0 for each in unit.instructions) + _TINY // 2 * forks


def _multiplies_large_ints(unit: Unit) -> bool:
    """Whether CPython's arithmetic takes most of its time. Each inlined copy would then be large, and gain little."""
    products = [at for at in unit.instructions if at.function is operator.mul and not LARGE_INTS.isdisjoint(at.results)]
    return any(all(each.function not in _REDUCING for each in at.rest_of_line()) for at in products)


def _is_value(cls: type) -> bool:
    """Whether instances are likely to be made, used and dropped, as tuples and vectors are."""
    return issubclass(cls, tuple) or (
        not cls.__flags__ & layout.IMMUTABLE and type(do.lookup(cls, "__add__")) is FunctionType
    )


class Target:
    """A function with a convention. `cell` has the address of its code."""

    def __init__(self, unit: Unit, convention: Convention) -> None:
        self.unit, self.convention = unit, convention
        self.cell = ctypes.c_int64()


class _Function(NamedTuple):
    """A callee. `default` is as `bind` takes it."""

    unit: Unit
    value: Abstract
    closure: Callable[[], Abstract]
    default: Callable[[int | str], Any]


class Calls(Control):
    """`emitted` counts instructions. `target_for` gives a target, and sees that it is compiled."""

    floor: Value
    target_for: Callable[[Unit, Convention], Target]
    sizes: dict[Unit, int]
    emitted = 0

    def run(self, region: Region) -> None:
        """Emit the region's instructions, as long as states wait at any."""
        raise NotImplementedError

    def call(self, callee: Abstract, args: Sequence[Abstract], names: tuple[str, ...] = ()) -> None:
        """Emit a call, and complete the instruction with it."""
        callee, args = self._unwrapped(callee, args)
        result = None if self.step.is_generic else self._follow(callee, args, names)
        if result is not ENDED:
            self.complete(result or generic_call(self, callee, args, names))

    def _unwrapped(self, callee: Abstract, args: Sequence[Abstract]) -> tuple[Abstract, Sequence[Abstract]]:
        """Take a bound method apart, and make a constant of a callee that is always the same."""
        maker, parts = self.contents(callee)
        if maker is MethodType or maker is do.bound:
            return parts[0], [parts[1], *args]
        held = self.constant_of(callee)
        if inner := held.__func__ if type(held) is MethodType else descriptor_of(held):
            return self.constant(inner), [self.constant(held.__self__), *args]
        if type(callee) is not Boxed or not (kind := self._settle_callee(callee)):
            return callee, args
        if type(kind.detail) is int:
            return self._unwrapped(self.constant(self.step.activation.unit.callees[kind.detail]), args)
        if kind.cls is FunctionType:
            return callee, args
        offset = layout.METHOD_SELF if kind.cls is MethodType else layout.BUILTIN_SELF
        instance = Boxed(self.b.field(callee.word, offset), (), callee.is_stable)
        if kind.cls is BuiltinFunctionType:
            instance.hint = (kind.detail.__objclass__,)
            return self.constant(kind.detail), [instance, *args]
        function = Boxed(self.b.field(callee.word, layout.METHOD_FUNCTION), (), callee.is_stable)
        self.state.loads["callee", function] = Refined(FunctionType, kind.detail)
        return function, [instance, *args]

    def _settle_callee(self, callee: Boxed) -> Refined | None:
        """Test which of the callees that have been seen this one is."""
        if self.step.is_generic or callee not in self.step.operands:
            return None
        b, excluded = self.b, self.state.excluded
        kinds = [kind for kind, _ in self.kinds(callee).most_common() if (callee, kind) not in excluded]
        described = [kind for kind in kinds if type(kind) is Refined and "__call__" in dir(kind.cls)]
        if not described or len(kinds) + len(excluded) > _MOST_CALLEES:
            return None
        kind = described[0]
        if type(kind.detail) is int:
            is_it = b.op(ops.EQ, callee.word, self.address(self.step.activation.unit.callees[kind.detail]))
        else:
            (is_it,) = b.either(self.has_class(callee, kind.cls), lambda: [self._runs(callee.word, kind)], self._false)
        self.test_case(is_it, callee, kind, is_last=len(kinds) == 1)
        self.state.loads["callee", callee] = kind
        return kind

    def _false(self) -> list[Value]:
        return [self.b.fold(ops.EQ, 0, 1)]

    def _runs(self, word: Value, kind: Refined) -> Value:
        b = self.b
        if kind.cls is BuiltinFunctionType:
            definition = layout.word_of(kind.detail, layout.DESCRIPTOR_DEFINITION)
            return b.op(ops.EQ, b.field(word, layout.BUILTIN_DEFINITION), definition)
        if kind.cls is MethodType:
            function = Boxed(b.field(word, layout.METHOD_FUNCTION))
            inner = lambda: [self._runs(function.word, Refined(FunctionType, kind.detail))]  # noqa: E731
            return b.either(self.has_class(function, FunctionType), inner, self._false)[0]
        fields = {layout.FUNCTION_CODE: kind.detail.code, layout.FUNCTION_GLOBALS: kind.detail.scope}
        return b.all_of([b.op(ops.EQ, b.field(word, at), self.address(held)) for at, held in fields.items()])

    def _follow(self, callee: Abstract, args: Sequence[Abstract], names: tuple[str, ...]) -> Abstract | None:
        held = self.constant_of(callee)
        plan = None
        if held is not NULL:
            is_named = held is enumerate and names == ("start",)
            if (not names or is_named) and (result := native_form(self, held, args)):
                return result
            args = [*map(self.current, args)]
            plan = plan_for(self, held, args, names)
        elif type(callee) is Boxed and ("callee", callee) not in self.state.loads:
            self.class_of(callee, _MOST_CALLEES)
        plan = plan or call_plan(self, callee, args, names)
        if plan and not plan.is_iterator:
            return self._follow(self.constant(plan.function), plan.args, plan.names)
        if plan:
            function = self.function_of(self.constant(plan.function))
            is_sound = function and self.parameters(function, args, names) is not None
            return self.virtual(Call(names, None, held, plan.function), *args) if is_sound else None
        if type(held) is FunctionType or isinstance(held, Jitted):
            stand_in = self.following.stand_in(held)
            if stand_in is not held and type(stand_in) is not FunctionType:
                is_current = self.assumptions.field(getattr(held, "py_func", held), layout.FUNCTION_CODE)
                return generic_call(self, self.constant(stand_in), args, names) if is_current else None
        function = self.function_of(callee)
        parameters = function and self.parameters(function, args, names)
        if not function or parameters is None:
            return None
        if not function.unit.entry.hits and not function.unit.is_generator:
            if self.step.at.failures:
                return None
            self.state.exit = None
            self.guard(self.b.fold(ops.EQ, 0, 1))  # so that it is seen to run
            self.b.jump(self.checkpoint(), 0)
            return ENDED  # type: ignore[no-any-return]
        if function.unit.is_generator:
            return self.virtual(Call(names, function.unit), function.value, *args)
        if self._is_worth_inlining(function, parameters):
            return self._inline(function, parameters)
        return self._call_natively(function, parameters)

    def function_of(self, callee: Abstract) -> _Function | None:
        """Describe a callee that is a function."""
        maker, parts = self.contents(callee)
        step, held = self.step, self.constant_of(callee)
        function: _Function | None = None
        if maker is do.make_function:
            code, scope = map(self.constant_of, parts[:2])
            unit = self.following.units.get((id(code), id(scope), None)) if type(code) is CodeType else None
            if unit:
                function = _Function(unit, callee, lambda: parts[2], lambda which: self._default(parts[3], which))
        elif type(callee) is Boxed and (kind := self.state.loads.get(("callee", callee))) and type(kind.detail) is Unit:
            closure = lambda: Boxed(self.b.field(callee.word, layout.FUNCTION_CLOSURE), (), callee.is_stable)  # noqa: E731
            function = _Function(kind.detail, callee, closure, lambda which: self._loaded_default(callee, which))
        elif type(held) is FunctionType or isinstance(held, Jitted):
            runs, original = self.following.stand_in(held), getattr(held, "py_func", held)
            unit = self.following.unit_of(runs, step.activation.unit, step.at) if type(runs) is FunctionType else None
            if unit and (unit.is_hidden or self.assumptions.field(original, layout.FUNCTION_CODE)):
                cells = lambda: self.constant(runs.__closure__)  # noqa: E731
                function = _Function(unit, self.constant(runs), cells, lambda which: self._own_default(original, which))
        return function if function and not function.unit.refusal else None

    def _default(self, defaults: Abstract, which: int | str) -> Any:
        items = (
            self.contents(defaults)[1] or [*map(self.constant, self.constant_of(defaults) or ())]
            if type(defaults) is not Boxed
            else ()
        )
        return items[which] if isinstance(which, int) and -which <= len(items) else NULL

    def _loaded_default(self, function: Boxed, which: int | str) -> Any:
        if isinstance(which, str):
            return NULL
        b = self.b
        defaults = b.field(function.word, layout.FUNCTION_DEFAULTS)
        self.guard(b.op(ops.NE, defaults, 0))
        place = b.op(ops.ADD, b.field(defaults, layout.SIZE), which)
        self.guard(b.op(ops.LE, 0, place))
        return Boxed(b.field(b.at(defaults, layout.TUPLE_ITEMS), b.op(ops.MUL, place, 8)))

    def _own_default(self, function: Any, which: int | str) -> Any:
        value, assumptions = default_of(function, which), self.assumptions
        if isinstance(which, str):
            holds = value is not NULL and assumptions.field(function, layout.FUNCTION_KWDEFAULTS)
            holds = holds and assumptions.entry(function.__kwdefaults__, which)
        else:
            holds = assumptions.field(function, layout.FUNCTION_DEFAULTS)
        return self.constant(value) if holds and value is not NULL else NULL

    def parameters(self, function: _Function, args: Sequence[Abstract], names: Sequence[str]) -> list[Abstract] | None:
        def pack(builder: Callable[..., object], items: Sequence[Any]) -> Abstract | None:
            return native_form(self, builder, [self.constant(each) if type(each) is str else each for each in items])

        values = bind(function.unit.code, args, names, function.default, pack)
        return values and [*map(self.current, values)]

    def frame_of(self, unit: Unit, parameters: Sequence[Abstract], closure: Abstract) -> list[Abstract]:
        for value, kinds in zip(parameters, unit.parameters, strict=True):
            if type(value) is Boxed and not value.hint:
                value.hint = kinds
        cells = [attributes.tuple_item(self, self.current(closure), n) for n in range(len(unit.code.co_freevars))]
        return [*parameters, *[self.null] * (unit.size - len(parameters) - len(cells)), *cells]

    def _is_worth_inlining(self, function: _Function, parameters: Sequence[Abstract]) -> bool:
        unit, depth = function.unit, 0
        activation: Activation | None = self.step.activation
        while activation:
            if activation.unit is unit or unit.is_shared:
                return False
            activation, depth = activation.caller, depth + 1
        at, size = self.step.at, self._size(unit)
        if at.op is Op.NEXT or size <= _TINY or (unit.is_hidden and _own_size(unit) <= _TINY):
            return True
        if depth >= _DEEPEST:
            return False
        if LAZY in unit.results or any(map(self.is_lazy, parameters)) or type(function.value) is Virtual:
            return _own_size(unit) <= _WORTH_AN_OBJECT or self.emitted < _BUDGET
        caller, place = self.step.activation.unit.users_place(at)
        if (
            self.emitted > _BUDGET
            or self.step.activation.unit.is_shared
            or at.hits < _FEW_CALLS
            or place.hits * _RARELY < caller.entry.hits
            or _multiplies_large_ints(unit)
        ):
            return False
        made = [maker for each in parameters if (maker := self.contents(each)[0])]
        saves_objects = made or any(map(_is_value, map(class_of_kind, unit.results)))
        return size <= (_WORTH_AN_OBJECT if saves_objects else _SMALL)

    def _size(self, unit: Unit) -> int:
        """Count the instructions that have run, in a unit and in the small callees that it would inline."""
        if unit not in self.sizes:
            self.sizes[unit] = _BUDGET  # for a call of itself
            inner = [self._size(callee) for at in unit.instructions for callee in list(at.entered)]
            self.sizes[unit] = _own_size(unit) + sum(size for size in inner if size <= _SMALL)
        return self.sizes[unit]

    def _inline(self, function: _Function, parameters: Sequence[Abstract]) -> Abstract:
        step, outer, unit = self.step, self.region, function.unit
        frame = self.frame_of(unit, parameters, function.closure())
        self.drop_operands()
        inner = Activation(unit, len(self.state.slots), step.activation, step.at)
        self.state.slots += frame
        self.region = region = Region(inner, None, (*outer.path, step.at, unit))
        self.go_to(unit.entry, inner)
        self.run(region)
        self.step, self.region = step, outer
        for activation, at, state in region.escapes:
            if activation is inner:
                self.enter(state)
                self.complete(state.slots.pop())
            else:
                outer.add(activation, at, state)
        return ENDED  # type: ignore[no-any-return]

    def _call_natively(self, function: _Function, parameters: Sequence[Abstract]) -> Abstract:
        b, unit = self.b, function.unit
        usual = Convention.of(unit)
        unboxed = [
            self._as_parameter(*each) for each in zip(parameters, usual.parameters, unit.parameters, strict=True)
        ]
        convention = usual._replace(parameters=tuple([each.cls if each else None for each in unboxed]))
        objects = [value for value, number in zip(parameters, unboxed, strict=True) if not number]
        words = iter(pointers(self, *objects, *[function.closure() for _ in range(usual.has_closure)]))
        args = [number.word if number else next(words) for number in unboxed]
        address = b.field(b.word(ctypes.addressof(self.target_for(unit, convention).cell)), 0)
        (word,) = b.call(indirect(convention.signature), address, self.floor, *args, *words)
        self.forget_classes()
        self.check(b.op(ops.NE, word, convention.failure))
        if convention.result:
            return Number(
                convention.result, b.convert(ops.FROM_BITS, F64, word) if convention.result is float else word
            )
        return self.new(word)

    def _as_parameter(self, value: Abstract, cls: type | None, kinds: dict[Any, None]) -> Number | None:
        if cls and type(value) is Boxed and not self.known_number(value) and self.known_class(value) in (None, cls):
            value.hint = kinds
            unbox_as_hinted(self, value)
        number = self.known_number(value)
        return number if isinstance(number, Number) and number.cls is cls else None
