"""Compiles a function, or one loop of a frame that is being interpreted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hussar.codegen.assemble import assemble
from hussar.driver.native import Native, link
from hussar.dynamic import exits, layout
from hussar.dynamic.assumptions import Assumptions
from hussar.dynamic.bytecode.instructions import Loop, Speculation
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.calls import Convention, Target
from hussar.dynamic.emitting.control import Region
from hussar.dynamic.emitting.emitter import Activation, Step
from hussar.dynamic.emitting.iteration import Counting
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.values import Abstract, Boxed, Number
from hussar.dynamic.emitting.walking import Walker
from hussar.dynamic.exits import Exit, Reason
from hussar.dynamic.following import Following
from hussar.dynamic.frames import Paused
from hussar.dynamic.kinds import kind_of
from hussar.dynamic.units import Unit
from hussar.ir import ops
from hussar.ir.function import Function, Signature
from hussar.ir.types import I64
from hussar.opt.pipeline import optimise_lightly
from hussar.targets import host_target
from hussar.tuples import NamedTuple

LOOP = Signature((I64, I64), (I64,))  # takes the floor of the stack, and a list that it empties


class Surroundings(NamedTuple):
    """What all the code of one decorated function shares."""

    following: Following
    assumptions: Assumptions
    target_for: Callable[[Unit, Convention], Target]


class Compiled(NamedTuple):
    native: Native
    exits: Sequence[Exit]
    blamed: Sequence[Speculation]
    size: int  # in instructions


class _Compiler(Walker):
    def __init__(self, unit: Unit, signature: Signature, surroundings: Surroundings) -> None:
        function = Function(unit.code.co_qualname, signature, exported=True)
        super().__init__(function, surroundings.assumptions)
        self.following, _, self.target_for = surroundings
        self.floor, *self.params = self.b.block.params
        self.shapes, self.sizes = {}, {}
        self.result: type | None = None
        self.region = Region(Activation(unit, 0), None, ())

    def leave_function(self) -> None:
        b, value = self.b, self.state.slots[-1]
        if self.result:
            self.step.is_generic = True
            if type(value) is Boxed and not self.known_number(value) and self.known_class(value) in (None, self.result):
                value.hint = self.step.activation.unit.results if not self.step.at.failures else (self.result,)
                if not self.known_class(value):
                    self.guard(self.has_class(value, self.result))
                self.unbox(self.with_class(value, self.result), self.result, is_wide=True)
            number = self.known_number(value)
            if not isinstance(number, Number) or number.cls is not self.result:
                return self._leave_with_mixed(value)
            word = number.word if self.result is int else b.convert(ops.TO_BITS, I64, number.word)
            self.guard(b.fold(ops.NE, word, self.failure))
        else:
            word = self.take(boxed(self, value)[0])
        self.state.slots.clear()
        self.sweep()
        return b.ret(word)

    def _leave_with_mixed(self, value: Abstract) -> None:
        if self.known_class(value):
            return self.b.jump(self.checkpoint(), 0)
        self.step.is_generic = False
        self.class_of(mixed := self.known_number(value) or value)
        self.state.slots[-1] = self.state.numbers[mixed]
        return self.leave_function()

    def finish(self, handler: object) -> Compiled:
        b = self.b
        self.run(self.region)
        number, blame = b.place(self.way_out)
        for place, word in ((exits.RESULT, b.word(self.failure)), (exits.NUMBER, number), (exits.BLAME, blame)):
            b.set_field(self.buffer, 8 * place, word)
        b.ret(routines.leave(b, id(handler), self.buffer))
        b.place(self.out_of_memory)
        b.ret(self.failure)
        module = {b.function.name: b.function}
        optimise_lightly(module, host_target())
        held = {f"constant.{n}": each.value for n, each in enumerate(self.constants.values())}
        code = assemble(module, host_target())
        b.function.discard()
        return Compiled(link(code, b.function.name, held), self.exits, self.blamed, self.emitted)


def compile_function(target: Target, surroundings: Surroundings, handler: object) -> Compiled:
    """Compile a function. The `handler` is called at exits, and whoever holds the code must hold it too."""
    unit, convention = target.unit, target.convention
    e = _Compiler(unit, convention.signature, surroundings)
    e.result, e.failure = convention.result, convention.failure
    values: list[Abstract] = [
        Number(cls, word) if cls else Boxed(word, is_stable=True)
        for word, cls in zip(e.params, (*convention.parameters, None), strict=False)
    ]
    closure = values.pop() if convention.has_closure else e.none
    e.state.slots = e.frame_of(unit, values, closure)
    e.step = Step(e.region.activation, unit.entry, unit.size)
    e.b.proceed_if(e.b.op(ops.ULT, e.floor, e.buffer), e.exit_block(e.state, Reason.TOO_DEEP), 0)
    e.poll()
    e.go_to(unit.entry)
    return e.finish(handler)


def compile_loop(
    unit: Unit,
    loop: Loop,
    shape: tuple[Any, ...],
    leaves: Sequence[object],
    surroundings: Surroundings,
    handler: object,
) -> Compiled:
    """Compile a loop, to be entered with slots of that shape. `leaves` are like the values that it will be given."""
    e = _Compiler(unit, LOOP, surroundings)
    e.bounds, b = loop, e.b
    first = b.field(e.params[0], layout.LIST_ITEMS)
    kinds = enumerate([*map(kind_of, leaves)])  # `value_for` is in a cycle, and must keep no leaf alive

    def value_for(part: Any) -> Abstract:
        if type(part) is tuple:
            return e.virtual(part[0], *map(value_for, part[1]))
        if not part:
            return e.null
        place, kind = next(kinds)
        value = e.new(b.field(first, 8 * place))
        value.hint = (kind,)
        return value

    e.state.slots = list(map(value_for, shape))
    b.set_field(e.params[0], layout.SIZE, b.word(0))
    e.step = Step(e.region.activation, loop.header, len(shape))
    e.step.is_generic = True
    for maker, parts in list(e.state.heap.values()):
        for part in parts[type(maker) is not Counting :] if type(maker) is not Paused and maker is not zip else ():
            assert type(part) is Boxed
            e.state.replace(part, e.unbox(e.with_class(part, int), int, is_wide=True))
    e.go_to(loop.header)
    return e.finish(handler)
