"""Runs an IR module in the interpreter and as machine code, on the same memory, and compares what they leave.

A generated driver reads the arguments from that memory and writes the results to it, and a generated handler
notes exits there. So running machine code takes only a call with one address, on any CPU.
"""

import ctypes
import functools
import math
import random
import struct
from typing import NamedTuple

import numpy as np

from hussar.codegen.assemble import assemble
from hussar.codegen.code import EXIT_CONTEXT, EXIT_HANDLER
from hussar.codegen.lower import lower
from hussar.ir import flow, ops
from hussar.ir.builder import Builder
from hussar.ir.domain import lane_format, normalise, pack
from hussar.ir.function import Access, Block, Callee, Function, Signature
from hussar.ir.interpret import Failure, Interpreter
from hussar.ir.parser import parse_module
from hussar.ir.types import BOOL, F32, F64, I8, I16, I32, I64
from hussar.ir.verify import verify_module
from hussar.link.memory import LoadedCode
from hussar.link.symbols import process_symbol
from hussar.opt.copy import copy_blocks
from hussar.opt.inline import inline
from hussar.opt.pipeline import optimise
from hussar.opt.scalar.clean import clean
from support.machine_interpreter import MachineInterpreter

DRIVER = "driver"
AREA_BYTES = 2048
_EXITS, _ARGUMENTS, _RESULTS, _HEADER = 0, 64, 512, 1024
AREAS = {type: _HEADER + n * AREA_BYTES for n, type in enumerate((I8, I16, I32, I64, F32, F64))}
MEMORY_BYTES = _HEADER + len(AREAS) * AREA_BYTES
LIBM = {"fmod": math.fmod, "atan": math.atan}  # what test programs may call, with tame arguments
_ANYWHERE = Access("driver")


class Address(NamedTuple):
    """An argument that points into the area of that type's numbers."""

    type: object
    offset: int = 0

    def __repr__(self):
        return f"{self.type}s({self.offset})"


ADDRESSES = {f"{type}s": functools.partial(Address, type) for type in AREAS}  # to read that back


def edge_numbers(type):
    if type.kind == "float":
        big = [2.0**31, -(2.0**31), 2.0**53 + 2, 2.0**63, 3e38, 1e300, 1e-40, 5e-324]
        return [
            normalise(type, x)
            for x in (0.0, -0.0, 0.5, -0.5, 1, -1, 1.5, 2.5, -7.25, math.inf, -math.inf, math.nan, *big)
        ]
    near = [
        sign * (1 << power) + step
        for power in (7, 8, 12, 15, 16, 19, 31, 32, 53)
        for sign in (1, -1)
        for step in (-1, 0, 1)
    ]
    numbers = [0, 1, -1, 2, -2, 3, 5, 7, -7, 10, 31, 32, 63, 64, 100, type.lowest, type.lowest + 1, type.highest, *near]
    return list(dict.fromkeys(map(type.wrap, numbers)))


def random_number(rng, type):
    roll = rng.random()
    if roll < 0.35:
        return rng.choice(_EDGES[type])
    if type.kind == "float":
        return normalise(type, rng.randint(-8, 8) if roll < 0.5 else rng.uniform(-300, 300))
    return type.wrap(rng.randint(-20, 20) if roll < 0.7 else rng.getrandbits(rng.randint(1, type.bits)))


_EDGES = {type: edge_numbers(type) for type in (BOOL, *AREAS)}
_FILLED = {}


def _initial_memory(order):
    if order not in _FILLED:
        rng = random.Random(1)
        areas = (pack(t, random_number(rng, t), order) for t in AREAS for _ in range(AREA_BYTES // t.size))
        _FILLED[order] = bytes(_HEADER) + b"".join(areas)
    return bytearray(_FILLED[order])


def copied(module):
    twins = {}
    for name, function in module.items():
        flow.analyse(function)
        twin = twins[name] = Function(name, function.signature, function.exported)
        leaves = {v: twin.const(v.type, v.aux) if v.op is ops.CONST else twin.symbol(v.aux) for v in function.leaves()}
        twin.blocks = list(copy_blocks(function.blocks, leaves, lambda value, copy: copy).values())
        flow.analyse(twin)
    return twins


def _slot_type(type):
    return I8 if type is BOOL else type


def _add_driver(module, name, addresses):
    signature = module[name].signature
    b = Builder(Function(DRIVER, Signature((I64,), (), fallible=True), exported=True))
    (memory,) = b.block.params
    args = []
    for n, type in enumerate(signature.params):
        value = b.load(_slot_type(type), b.op(ops.ADD, memory, _ARGUMENTS + 8 * n), _ANYWHERE)
        args.append(
            b.op(ops.NE, value, 0) if type is BOOL else b.op(ops.ADD, memory, value) if n in addresses else value
        )
    for n, result in enumerate(b.call(Callee(name, signature), *args)):
        stored = b.convert(ops.ZEXT, I8, result) if result.type is BOOL else result
        b.store(b.op(ops.ADD, memory, _RESULTS + 8 * n), stored, _ANYWHERE)
    b.ret()
    module[DRIVER] = b.finish()


def _add_handler(module):
    """Keeps the first exit's number, plus one, and its payload."""
    b = Builder(Function(EXIT_HANDLER, Signature((I64, I64, I64), ()), exported=True))
    memory, number, payload = b.block.params
    first, done = Block(), Block()
    b.branch(b.op(ops.EQ, b.load(I64, memory, _ANYWHERE), 0), first, done)
    b.place(first)
    b.store(memory, b.op(ops.ADD, number, 1), _ANYWHERE)
    for n in range(ops.MAX_PAYLOAD):
        b.store(b.op(ops.ADD, memory, 8 + 8 * n), b.load(I64, b.op(ops.ADD, payload, 8 * n), _ANYWHERE), _ANYWHERE)
    b.jump(done)
    b.place(done)
    b.ret()
    module[EXIT_HANDLER] = b.finish()


def run_here(code, memories):
    """Runs the driver on each memory, in this process."""
    buffer = ctypes.create_string_buffer(MEMORY_BYTES)
    address = ctypes.addressof(buffer)
    loaded = LoadedCode(code, lambda name: address if name == EXIT_CONTEXT else process_symbol(name))
    for memory in memories:
        buffer[:] = bytes(memory)
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(loaded.addresses[DRIVER])(address)
        yield buffer.raw


def _readable(memory, results, order):
    """Any NaN equals any other."""
    outcome = {f"result {n}": repr(struct.unpack_from(order + lane_format(t), memory, _RESULTS + 8 * n)[0])
               for n, t in enumerate(results)}  # fmt: skip
    initial = _FILLED[order]
    for type, start in AREAS.items():
        if memory[start : start + AREA_BYTES] != initial[start : start + AREA_BYTES]:
            layout, count = order + lane_format(type), AREA_BYTES // type.size
            now, before = (np.frombuffer(m, f"u{type.size}", count, start) for m in (memory, initial))
            for n in np.flatnonzero(now != before).tolist():
                new, old = (repr(struct.unpack_from(layout, m, start + n * type.size)[0]) for m in (memory, initial))
                if new != old:
                    outcome[f"{type}[{n}]"] = new
    return outcome


class Trial:
    """Calls of one function of a module, with what the interpreter makes of them."""

    def __init__(self, text, name, calls, byte_order="<"):
        self.text, self.name, self.calls, self.order = text, name, calls, byte_order
        self.addresses = {n for n, arg in enumerate(calls[0]) if isinstance(arg, Address)}
        self._plain = parse_module(text)
        verify_module(self._plain)
        self._plain[name].exported = True
        self._optimised_for = self._optimised = None
        self.signature = self._plain[name].signature

    @functools.cached_property
    def expected(self):
        return self._interpreted(self._module())

    def rehearse(self, instrument, outside):
        """Interprets the module as `instrument` changes it, for the sake of its calls of `outside`."""
        module = self._module()
        instrument(module)
        self._outcomes(lambda: Interpreter(module, LIBM | outside, self.order), DRIVER)

    def check_optimised(self, target):
        """The optimised IR, in the interpreter."""
        self._compare(self._interpreted(self._module(target)), "the optimised IR")

    def check_code(self, target, optimised, run=run_here):
        module = self._module(target if optimised else None)
        _add_handler(module)
        code = assemble(module, target)
        outcomes = []
        for memory, expected in zip(run(code, list(map(self._memory, self.calls))), self.expected, strict=True):
            outcome = _readable(memory, self.signature.results, self.order)
            if number := struct.unpack_from(f"{self.order}q", memory, _EXITS)[0]:
                payload = struct.unpack_from(self.order + expected.get("format", ""), memory, _EXITS + 8)
                outcome |= _failure(code.exits[number - 1].reason, payload)
            outcomes.append(outcome)
        self._compare(outcomes, f"{'optimised' if optimised else 'plain'} {target.name} code")

    def check_meanings(self, target, optimised, used):
        outcomes = self.meant(target, optimised, used)
        self._compare(outcomes, f"the meaning of {'optimised' if optimised else 'plain'} {target.name} code")

    def meant(self, target, optimised, used):
        """The outcomes of the selected instructions, by their meanings."""
        module = self._module(target if optimised else None)
        module[self.name].exported = False
        inline(module)
        clean(module[DRIVER])
        lower(module[DRIVER], target)
        return self._outcomes(lambda: MachineInterpreter(target, used), module[DRIVER])

    def _module(self, optimise_for=None):
        if optimise_for and optimise_for is not self._optimised_for:
            module = copied(self._plain)
            optimise(module, optimise_for)
            self._optimised_for, self._optimised = optimise_for, module
        module = copied(self._optimised if optimise_for else self._plain)
        _add_driver(module, self.name, self.addresses)
        return module

    def _memory(self, args):
        memory = _initial_memory(self.order)
        for n, (type, arg) in enumerate(zip(self.signature.params, args, strict=True)):
            number = AREAS[arg.type] + arg.offset if isinstance(arg, Address) else normalise(type, arg)
            memory[_ARGUMENTS + 8 * n : _ARGUMENTS + 8 * n + type.size] = pack(type, number, self.order)
        return memory

    def _interpreted(self, module):
        return self._outcomes(lambda: Interpreter(module, LIBM, self.order), DRIVER)

    def _outcomes(self, new_interpreter, driver):
        outcomes = []
        for args in self.calls:
            memory, failure = self._memory(args), {}
            interpreter = new_interpreter()
            try:
                interpreter.run(driver, interpreter.memory.map(memory))
            except Failure as error:
                failure = _failure(error.reason, error.payload)
            outcomes.append(_readable(memory, self.signature.results, self.order) | failure)
        return outcomes

    def _compare(self, outcomes, what):
        for args, got, expected in zip(self.calls, outcomes, self.expected, strict=True):
            wrong = {k: (got.get(k), expected.get(k)) for k in {**got, **expected} if got.get(k) != expected.get(k)}
            assert not wrong, f"{what} of @{self.name}{tuple(args)}: (got, expected) {dict(list(wrong.items())[:6])}"


def _failure(reason, payload):
    letters = "".join("d" if isinstance(number, float) else "q" for number in payload)
    return {"exit": reason, "payload": repr(list(payload)), "format": letters}
