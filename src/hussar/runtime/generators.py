"""A compiled generator that Python runs: a Python generator that calls compiled code for each item.

It has memory of its own: an arena that lasts from step to step, the number of the code that has laid out the state, and
the state's words. The state borrows the arguments, which the Python generator holds.
"""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from types import GeneratorType
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import ARENA_BYTES, SHARED, Emitter, Held
from hussar.frontend.errors import CompileError
from hussar.frontend.model.joins import widened
from hussar.frontend.model.types import (
    BOOL,
    INT,
    NONE,
    Compound,
    Container,
    Instance,
    OptionalOf,
    Record,
    SelfTyping,
    TupleOf,
    Type,
    parts,
)
from hussar.frontend.options import Options
from hussar.frontend.program import Reason
from hussar.frontend.site import Generator, Site, pack
from hussar.frontend.syntax.generators import resumption
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.collections.slots import read_slot, write_slot
from hussar.library.objects.calls import PythonCall, call_python, require_boxable
from hussar.runtime.dispatcher import Dispatcher, decorate
from hussar.runtime.symbols import address_of

_LAYOUT, _STATE = ARENA_BYTES, ARENA_BYTES + 8
_BYTES = 8192
_CHANGED = Reason(TypeError, ("an argument of a generator has changed its type",))
_layouts = itertools.count(1)
_items: dict[int, object] = {}  # on their way out of compiled code, by the address of their generator's memory


def for_python(site: Site, generator: Operand) -> Operand:
    assert isinstance(generator.type, Record)
    if any(map(_has_container, generator.type.items)):
        raise CompileError("a generator that Python runs cannot take a list, dict or set", "Pass an array or a tuple.")
    require_boxable([resumption(site, generator).item])
    return call_python(site, _Runner(generator.type.maker).run, site.items(generator), {}, Instance(GeneratorType))


def _has_container(type: Type) -> bool:
    inner = type.items if isinstance(type, Compound) else [type.item] if isinstance(type, OptionalOf) else []
    return isinstance(type, Container) or any(map(_has_container, inner))


class _Runner(SelfTyping):
    def __init__(self, maker: Generator) -> None:
        self.maker = maker

    def run(self, *arguments: object) -> Iterator[object]:
        step, close = self._routines
        memory = np.zeros(_BYTES // 8, np.int64)
        address = memory.ctypes.data
        try:
            more = step(address, arguments)
            resume = step._specialiser().present_entry() or step  # the state is laid out for this code
            while more:
                yield _items.pop(address)
                more = resume(address, arguments)
        finally:
            close(address)

    @cached_property
    def _routines(self) -> tuple[Dispatcher[..., bool], Callable[[int], object]]:
        def step(address: int, arguments: object) -> Any:
            return self(address, arguments)

        close = ctypes.PYFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(address_of(f"{SHARED}blocks.close"))
        return decorate(step, Options()), close

    def typed_call(self, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Operand:
        address, arguments = operands
        site.compute(NONE, lambda e, address: setattr(e, "arena", address), address)
        steps = resumption(site, pack(site.items(arguments), self.maker))
        state, layout = steps.start.type, next(_layouts)
        if _STATE + 8 * len(parts(state)) > _BYTES:
            raise CompileError("this generator keeps too many variables", "Split it into smaller ones.")

        def take_state(e: Emitter, address: Value, start: Held) -> Held:
            def begin() -> None:
                e.set_field(address, _LAYOUT, e.word(layout))
                write_slot(e, e.at(address, _STATE), start, state)

            e.when(e.binary(ops.EQ, e.field(address, _LAYOUT), 0), begin)
            e.require(e.binary(ops.EQ, e.field(address, _LAYOUT), layout), _CHANGED)
            return read_slot(e, e.at(address, _STATE), state)

        item = widened(steps.item, keep_large=False)
        hand_over = PythonCall(_items.__setitem__, TupleOf((INT, self.maker.options.arithmetic.boxed(item))))

        def put_state(e: Emitter, address: Value, pair: Held) -> Value:
            there, (value, following) = pair
            write_slot(e, e.at(address, _STATE), following, state)
            e.when(there, lambda: hand_over.emit(e, (address, value)))
            return there  # type: ignore[no-any-return]

        pair = steps.advance(site, site.compute(state, take_state, address, steps.start, role=Role.KEEPS))
        return site.compute(BOOL, put_state, address, pair, role=Role.KEEPS)
