"""Runs IR by the meanings in the op table. It is the reference that compiled code is held against."""

from __future__ import annotations

import struct
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any

from hussar.ir import ops
from hussar.ir.domain import NUMBERS, Number, lane_format, normalise, plain
from hussar.ir.evaluate import evaluate
from hussar.ir.function import Function, Module, Position, Value, catches
from hussar.ir.types import Type

Datum = Any  # a number, or a tuple of them for a vector
_SEGMENT_BITS = 40


class Failure(Exception):
    """The program left through an exit. `trail` has its position, then those of the calls that led there."""

    def __init__(self, reason: str, payload: Sequence[Number], position: Position | None) -> None:
        super().__init__(reason, *payload)
        self.reason = reason
        self.payload = list(payload)
        self.trail = [position]


class UndefinedBehaviour(Exception):
    """The program did what no correct program does."""


class Memory:
    """Separate buffers, far apart, so that an access outside of them is noticed."""

    def __init__(self) -> None:
        self._segments: dict[int, memoryview] = {}

    def map(self, buffer: Any) -> int:
        """Give a contiguous buffer an address. Stores go to the buffer itself."""
        number = len(self._segments) + 1
        view = memoryview(buffer)
        self._segments[number] = view.cast("B") if view.nbytes else memoryview(b"")
        return number << _SEGMENT_BITS

    def at(self, address: int, size: int) -> memoryview:
        number, offset = divmod(address, 1 << _SEGMENT_BITS)
        segment = self._segments.get(number)
        if segment is None or offset + size > len(segment):
            raise UndefinedBehaviour(f"access to {size} bytes at {address:#x}, outside of every buffer")
        return segment[offset : offset + size]


class Interpreter:
    """Runs IR. `outside` gives each symbol that the module lacks: a callable for a function, an address for data."""

    def __init__(self, module: Module, outside: Mapping[str, Any] | None = None, byte_order: str = "=") -> None:
        self.module = module
        self.outside = outside if outside is not None else {}
        self.memory = Memory()
        self.byte_order = byte_order

    def run(self, name: str, *args: Number) -> list[Number]:
        function = self.module[name]
        given = [normalise(type, arg) for type, arg in zip(function.signature.params, args, strict=True)]
        frames = [self._frame(function, given)]
        calls: list[Value] = []
        results: Any = None
        while frames:
            try:
                call, given = frames[-1].send(results)
            except StopIteration as stop:
                results = stop.value
                del frames[-1], calls[-1:]
            except Failure as failure:
                depth = next((n for n in reversed(range(len(calls))) if catches(calls[n], self.module)), None)
                if depth is None:
                    failure.trail += [call.position for call in reversed(calls)]
                    raise
                results = [normalise(type, 0) for type in calls[depth].aux.signature.results]
                del frames[depth + 1 :], calls[depth:]
            else:
                frames.append(self._frame(self.module[call.aux.name], given))
                calls.append(call)
                results = None
        return list(results)

    def _parallel_for(self, task: str, context: Number, count: Number) -> Number:
        """Run the whole range as one call, which is one of the schedules that the op allows."""
        return self.run(task, context, 0, count)[0]

    def _frame(self, function: Function, args: list[Datum]) -> Generator[tuple[Value, list[Datum]], Any, list[Datum]]:
        """Run a function, yielding each call of another, so that deep recursion needs no Python stack."""
        known: dict[Value, Datum] = {}
        returned: list[Datum] = []

        def read(value: Value) -> Datum:
            if value.op is ops.CONST:
                return (value.aux,) * value.type.lanes if value.type.lanes > 1 else value.aux
            return self.outside[value.aux] if value.op is ops.SYMBOL else known[value]

        block = function.blocks[0]
        while True:
            known.update(zip(block.params, args, strict=True))
            for value in block.values:
                if value.op is ops.PARALLEL_FOR:
                    known[value] = self._parallel_for(value.args[0].aux, *map(read, value.args[1:3]))
                    continue
                operands = [read(arg) for arg in value.args]
                if value.op is ops.CALL:
                    name = value.aux.name
                    returned = (yield value, operands) if name in self.module else [self.outside[name](*operands)]
                    known[value] = returned[0] if returned else None
                elif value.op is ops.RESULT:
                    known[value] = returned[value.aux]
                elif value.op is not ops.SLOT or value not in known:
                    known[value] = _SPECIAL.get(value.op, _lanewise)(self, value, *operands)
            operands = [read(arg) for arg in block.end.args]
            if block.end.op is ops.RETURN:
                return operands
            if block.end.op is ops.FAIL:
                raise Failure(block.end.aux, operands, block.end.position)
            edge = block.edges[1 if operands and not operands[0] else 0]
            block, args = edge.target, [read(arg) for arg in edge.args]


def _lanewise(interpreter: Interpreter, value: Value, *operands: Datum) -> Datum:
    if value.type.lanes > 1:
        return tuple(_lane(value, lane) for lane in zip(*operands, strict=True))
    return _lane(value, operands)


def _lane(value: Value, operands: Sequence[Number]) -> Number:
    op = value.op
    result = evaluate(op, value.type, [arg.type for arg in value.args], operands)
    if result is not None:
        return result
    if op.exits:
        payload = operands[1:] if op is ops.CHECK else operands if op is ops.INDEX else ()
        raise Failure(value.aux, payload, value.position)
    if op.pinned:
        raise UndefinedBehaviour(f"{op} of {list(operands)}")
    return 0


def _poll(interpreter: Interpreter, value: Value, due: int) -> Datum:
    if due and interpreter.outside["hussar_poll"]():
        raise Failure(value.aux, (), value.position)
    return 0


def _format(interpreter: Interpreter, type: Type) -> str:
    return f"{interpreter.byte_order}{type.lanes}{lane_format(type)}"


def _load(interpreter: Interpreter, value: Value, address: int) -> Datum:
    type = value.type
    lanes = struct.unpack(_format(interpreter, type), interpreter.memory.at(address, type.size))
    return lanes if type.lanes > 1 else lanes[0]


def _load_if(interpreter: Interpreter, value: Value, address: int, chosen: Datum) -> Datum:
    lane = value.type.lane
    places = [
        interpreter.memory.at(address + n * lane.size, lane.size) if each else None for n, each in enumerate(chosen)
    ]
    return tuple(struct.unpack(_format(interpreter, lane), place or bytes(lane.size))[0] for place in places)


def _store(interpreter: Interpreter, value: Value, address: int, stored: Datum) -> None:
    type = value.args[1].type
    lanes = stored if type.lanes > 1 else (stored,)
    _fill(interpreter, address, struct.pack(_format(interpreter, type), *lanes))


def _store_if(interpreter: Interpreter, value: Value, address: int, lanes: Datum, chosen: Datum) -> None:
    lane = value.args[1].type.lane
    for number in range(len(lanes)):
        if chosen[number]:
            _fill(interpreter, address + number * lane.size, struct.pack(_format(interpreter, lane), lanes[number]))


def _atomic(interpreter: Interpreter, value: Value, address: int, *operands: int) -> Datum:
    type = value.args[1].type if operands else value.type
    if address % type.size:
        raise UndefinedBehaviour(f"{value.op} at {address:#x}, which is not aligned")
    if value.op is ops.ATOMIC_STORE:
        return _store(interpreter, value, address, *operands)
    old = _load(interpreter, value, address)
    if operands:
        new = ops.UPDATES[value.op](NUMBERS, *[NUMBERS.constant(type, x) for x in (old, *operands)])
        _store(interpreter, value, address, plain(new))
    return old


def _fill(interpreter: Interpreter, address: int, data: bytes) -> None:
    interpreter.memory.at(address, len(data))[:] = data


def _pure_call(interpreter: Interpreter, value: Value, *args: Datum) -> Datum:
    function = interpreter.outside[value.aux]
    if value.type.lanes > 1:
        return tuple(normalise(value.type, function(*lane)) for lane in zip(*args, strict=True))
    return normalise(value.type, function(*args))


def _half(lanes: Datum) -> Datum:
    return lanes if len(lanes) > 1 else lanes[0]


def _compress(interpreter: Interpreter, value: Value, lanes: Datum, chosen: Datum) -> Datum:
    return tuple(ops.compressed(NUMBERS, lanes, chosen, normalise(value.type, 0)))


_SPECIAL: dict[ops.Op, Callable[..., Datum]] = {
    ops.LOAD: _load,
    ops.LOAD_IF: _load_if,
    ops.STORE: _store,
    ops.STORE_IF: _store_if,
    **dict.fromkeys(ops.ATOMICS, _atomic),
    **dict.fromkeys((ops.FENCE, ops.PREFETCH), lambda interpreter, value, *address: None),
    ops.COPY_BLOCK: lambda interpreter, value, to, at, n: _fill(interpreter, to, bytes(interpreter.memory.at(at, n))),
    ops.ZERO_BLOCK: lambda interpreter, value, at, n: _fill(interpreter, at, bytes(n)),
    ops.LOW: lambda interpreter, value, lanes: _half(lanes[: len(lanes) // 2]),
    ops.HIGH: lambda interpreter, value, lanes: _half(lanes[len(lanes) // 2 :]),
    ops.ALL: lambda interpreter, value, lanes: int(all(lanes)),
    ops.COUNT: lambda interpreter, value, lanes: sum(lanes),
    ops.JOIN: lambda interpreter, value, x, y: x + y if value.type.lanes > 2 else (x, y),
    ops.SHUFFLE: lambda interpreter, value, x, y: tuple(map((x + y).__getitem__, value.aux)),
    ops.COMPRESS: _compress,
    ops.SLOT: lambda interpreter, value: interpreter.memory.map(bytearray(value.aux)),
    ops.SINK: lambda interpreter, value: interpreter.memory.map(bytearray(8)),
    ops.SPLAT: lambda interpreter, value, lane: (lane,) * value.type.lanes,
    ops.IOTA: lambda interpreter, value: tuple(range(value.type.lanes)),
    ops.POLL: _poll,
    ops.PURE_CALL: _pure_call,
    ops.APPROXIMATE: _pure_call,
}
