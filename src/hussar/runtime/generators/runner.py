"""A compiled generator that Python runs: a Python generator that calls compiled code for each item.

It has memory of its own: an arena that lasts from step to step, the number of the state's layout, and the state's
words. The state borrows the arguments, which the Python generator holds. Each step is an ordinary call, so it sees the
globals as they are then. Code that is compiled anew for them goes on from the same state if it has the same layout.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from types import GeneratorType
from typing import Any

import numpy as np

from hussar.driver.symbols import address_of
from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import ARENA_BYTES, COUNTED, LASTING, Emitter
from hussar.frontend.emitting.representation import Held, as_tuple
from hussar.frontend.inference.generators import resumption
from hussar.frontend.options import Options
from hussar.frontend.reads import RECORD, Read
from hussar.frontend.site import Generator, Site, pack
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.library.containers.slots import read_slot, write_slot
from hussar.library.python.calls import PythonCall, call_python, require_boxable
from hussar.runtime.dispatch.dispatcher import Dispatcher, decorate
from hussar.runtime.generators.held_arrays import HeldArrays, array_owners, hides_arrays
from hussar.runtime.generators.shared_containers import SharedContainers, each_container, shared_origins
from hussar.support.error_templates import ErrorTemplate
from hussar.support.symbol_names import SHARED
from hussar.tuples import NamedTuple
from hussar.types.buffers import Buffer
from hussar.types.callables import SelfTyping
from hussar.types.containers import Container
from hussar.types.core import BOOL, INT, NONE, Compound, OptionalOf, PyObject, TupleOf, Type, Virtual
from hussar.types.lasting import any_lasts

_LAYOUT, _STATE = ARENA_BYTES, ARENA_BYTES + 8
_BYTES = 8192
_WORDS = Access("slots")  # as `write_slot` stores them
_CHANGED = ErrorTemplate(
    RuntimeError, ("a global or an argument that this compiled generator has used has changed. Make a new generator",)
)
# What compiled code hands to Python during a step, by the address of its generator's memory.
_items: dict[int, object] = {}
_containers: dict[int, SharedContainers] = {}


class _StateLayout(NamedTuple):
    number: int
    array_owners: list[int]  # the words of the memory that are the owners of arrays
    owners: list[int]  # those that are any owners
    hides_arrays: bool
    shares: bool  # whether the generator may keep a container that it yields


def for_python(site: Site, generator: Operand) -> Operand:
    assert isinstance(generator.type, Virtual)
    if any(map(_has_container, generator.type.items)):
        raise CompileError("a generator that Python runs cannot take a list, dict or set", "Pass an array or a tuple.")
    steps = resumption(site, generator)
    require_boxable([steps.item])
    shared_origins(steps.item, steps.start.type)
    return call_python(site, _Runner(generator.type.maker).run, site.items(generator), {}, PyObject(GeneratorType))


def _has_container(type: Type) -> bool:
    inner = type.items if isinstance(type, Compound) else [type.item] if isinstance(type, OptionalOf) else []
    return (isinstance(type, Container | Buffer) and not type.lasts) or any(map(_has_container, inner))


@cache
def _heap_routine(name: str, words: int) -> Callable[..., object]:
    return ctypes.PYFUNCTYPE(*[ctypes.c_int64] * (1 + words))(address_of(f"{SHARED}heap.{name}"))


def _owners_in(state: Type) -> list[int]:
    mask = state.owner_mask
    return [_STATE // 8 + n for n in range(mask.bit_length()) if mask >> n & 1]


class _Runner(SelfTyping):
    def __init__(self, maker: Generator) -> None:
        self.maker = maker
        self._layouts: list[_StateLayout] = []
        self._by_type: dict[Type, _StateLayout] = {}
        self._global_arrays: dict[object, Read] = {}  # the reads of globals that hold arrays

    def run(self, *arguments: object) -> Iterator[object]:
        step, close = self._step, _heap_routine("close", 1)
        memory = (ctypes.c_int64 * (_BYTES // 8))()
        address, arrays, table = ctypes.addressof(memory), HeldArrays(), step._kernel_table()
        containers = _containers[address] = SharedContainers()
        versions: dict[int, object] = {}  # of the code, whose constants and globals the state may borrow
        reachable = [arguments]  # what may be in the state's containers
        try:
            while step(address, arguments):
                item, layout = _items.pop(address), self._layouts[memory[_LAYOUT // 8] - 1]
                if id(code := table._newest) not in versions:
                    versions[id(code)] = code
                    reachable += [
                        read.place.value() if read.seen else read.value for read in self._global_arrays.values()
                    ]
                if layout.shares:
                    item = containers.update(item)
                if layout.hides_arrays:
                    arrays.pin(item)
                arrays.hold([memory[n] for n in layout.array_owners], reachable if layout.hides_arrays else ())
                yield item
                arrays.check()
                if layout.shares:
                    containers.check()
            containers.update(None)
        finally:
            del _containers[address]
            if memory[COUNTED // 8] and (number := memory[_LAYOUT // 8]):
                for n in self._layouts[number - 1].owners:
                    _heap_routine("release", 2)(address, memory[n])
            close(address)

    @cached_property
    def _step(self) -> Dispatcher[..., bool]:
        def step(address: int, arguments: object) -> Any:
            return self(address, arguments)

        return decorate(step, Options())

    def typed_call(self, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Operand:
        address, arguments = operands
        site.compute(NONE, lambda e, address: setattr(e, "arena", address), address)
        steps = resumption(site, pack(site.items(arguments), self.maker))
        state, shared = steps.start.type, shared_origins(steps.item, steps.start.type)
        if _STATE + 8 * len(state.parts) > _BYTES:
            raise CompileError("this generator keeps too many variables", "Split it into smaller ones.")
        layout = self._layout_of(state, bool(shared)).number
        if record := RECORD.get():
            for key, read in record.all.items():
                if isinstance(read.value, np.ndarray | tuple):
                    self._global_arrays[key] = read

        def take_state(e: Emitter, address: Value, start: Held) -> Held:
            def begin() -> None:
                e.set_field(address, _LAYOUT, e.word(layout))
                write_slot(e, e.at(address, _STATE), start, state)

            if e.lasting:
                e.set_field(address, COUNTED, e.word(LASTING))
            e.when(e.binary(ops.EQ, e.field(address, _LAYOUT), 0), begin)
            e.require(e.binary(ops.EQ, e.field(address, _LAYOUT), layout), _CHANGED)
            held = read_slot(e, e.at(address, _STATE), state, _WORDS)
            for n in _owners_in(state) if e.lasting else ():  # which the step owns now, and releases if it raises
                e.store(e.at(address, 8 * n), e.word(0), _WORDS)
            return held

        item = self.maker.options.semantics.at_run_time(steps.item)
        hand_over = PythonCall(_items.__setitem__, TupleOf((INT, self.maker.options.semantics.boxed(item))))

        def put_state(e: Emitter, address: Value, before: Held, pair: tuple[Value, tuple[Held, Held]]) -> Value:
            there, (value, following) = pair
            write_slot(e, e.at(address, _STATE), following, state)
            if shared:
                each_container(e, before, state, partial(_report, e, address, _kept_before, shared))
                each_container(e, following, state, partial(_report, e, address, _kept, shared))
                e.when(there, lambda: each_container(e, value, item, partial(_report, e, address, _yielded, None)))
            e.when(there, lambda: hand_over.emit(e, (address, value)))
            return there

        before = site.compute(state, take_state, address, steps.start, role=Role.KEEPS)
        pair = steps.advance(site, before)
        role = Role.SHARES if any_lasts([item]) else Role.KEEPS
        return site.compute(BOOL, put_state, address, before if shared else Operand(NONE), pair, role=role)

    def _layout_of(self, state: Type, shares: bool) -> _StateLayout:
        if state not in self._by_type:
            owners = list(array_owners(state, _STATE // 8))
            self._layouts.append(
                _StateLayout(len(self._layouts) + 1, owners, _owners_in(state), hides_arrays(state), shares)
            )
            self._by_type[state] = self._layouts[-1]
        return self._by_type[state]


def _report(
    e: Emitter,
    address: Value,
    receiver: Callable[..., None],
    origins: frozenset[Hashable] | None,
    container: Held,
    type: Container,
) -> None:
    """Emit a call that tells Python of a container, if it has one of the origins. Only `_kept_before` gets a copy."""
    if origins is None or type.origins & origins:
        types = (INT, INT, type) if receiver is _kept_before else (INT, INT)
        PythonCall(receiver, TupleOf(types)).emit(e, (address, as_tuple(container)[-1], container)[: len(types)])


def _kept_before(address: int, owner: int, copy: object) -> None:
    _containers[address].kept_before[owner] = copy


def _kept(address: int, owner: int) -> None:
    _containers[address].kept.append(owner)


def _yielded(address: int, owner: int) -> None:
    _containers[address].yielded.append(owner)
