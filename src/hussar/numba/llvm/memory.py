"""The builder's stack slots, addresses, loads, stores and atomics.

An `alloca` that is only loaded and stored whole is a `Variable` for each part. Whether that is so, and whether the
intrinsic writes any memory, is known only once it has run. So a run notes these `Findings`, and the code generator runs
again if they are not those that the run began with.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import byte_order
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.builder import Variable
from hussar.ir.function import Block
from hussar.ir.function import Value as IrValue
from hussar.numba.llvm import scalars, values, vectors
from hussar.numba.llvm.control import Control, require_type
from hussar.numba.llvm.types import Aggregate, IntType, LiteralStructType, PointerType, Type, Value
from hussar.numba.llvm.values import I1, Register, assemble, offsets_of, ours, parts_of, refuse, scalar_type, size_of
from hussar.tensor.builder import known
from hussar.tensor.graph import ELEMENTS

_SLOT_ALIGNMENT = 8
_LARGEST_ALLOCA = 1 << 20  # bytes
_MOST_PROMOTED = 512  # bytes
_COMBINERS: dict[str, Callable[[Emitter, IrValue, IrValue], IrValue]] = {
    "xchg": lambda e, old, x: x,
    "nand": lambda e, old, x: e.unary(ops.NOT, e.binary(ops.AND, old, x)),
    "fmin": lambda e, old, x: scalars.extreme(e, True, old, x),
    "fmax": lambda e, old, x: scalars.extreme(e, False, old, x),
}
_UPDATES = {name: ops.BY_NAME[name] for name in ("add", "sub", "and", "or", "xor", "umin", "umax", "fadd", "fsub")}
_UPDATES |= {"min": ops.SMIN, "max": ops.SMAX}


@dataclass
class Findings:
    escaped: set[int] = field(default_factory=set)  # the numbers of the allocas whose addresses are used
    writes: bool = False
    lasts: bool = True  # whether the code is right in another process too


class _Promoted(Register):
    """The pointer to an `alloca` that has no address."""

    def __init__(self, builder: Memory, type: Type, number: int) -> None:
        self.type, self.content = type.as_pointer(), type
        self.variables = list(map(Variable, parts_of(type)))
        self._builder, self._number = builder, number

    @property
    def held(self) -> IrValue:
        self._builder.findings.escaped.add(self._number)
        return self._builder.e.word(0)


def pointee(pointer: Value, given: Type | None = None) -> Type:
    if not isinstance(type := ours(pointer, Value).type, PointerType):
        raise TypeError(f"an operand is {type}, and should be a pointer")
    if (found := type.pointee if given is None else given) is None:
        raise ValueError("an opaque pointer needs the type of what it points to")
    return found


class Memory(Control):
    def __init__(self, e: Emitter, findings: Findings) -> None:
        super().__init__(e)
        self.findings = findings
        self._allocas = 0

    def word(self, value: Value, signed: bool = True) -> IrValue:
        if not isinstance(ours(value, Value).type, IntType):
            raise TypeError(f"an operand is {value.type}, and should be an integer")
        return scalars.resize(self.e, self.held(value), ir.I64, signed)

    def alloca(self, typ: Type, size: Value | int | None = None, name: str = "") -> Register:
        self._allocas += 1
        count = known(self.word(size)) if isinstance(size, Value) else 1 if size is None else size
        if count is None:
            refuse("an alloca whose size is not a constant")
        is_small = not isinstance(typ, Aggregate) or len(typ) <= _MOST_PROMOTED
        if count == 1 and is_small and self._allocas not in self.findings.escaped:
            return _Promoted(self, typ, self._allocas)
        if not 0 <= (length := count * size_of(typ)) <= _LARGEST_ALLOCA:
            refuse(f"an alloca of {length} bytes")
        with self.goto_entry_block():
            here, self.e.block = self.e.block, self.block.first
            slot, self.e.block = self.e.slot(length + -length % _SLOT_ALIGNMENT), here
        return Register(typ.as_pointer(), slot)

    def gep(
        self, ptr: Value, indices: Sequence[Value], inbounds: bool = False, name: str = "", source_etype: Any = None
    ) -> Register:
        e, type, (first, *inner) = self.e, pointee(ptr, source_etype), map(self.word, indices)
        address = e.offset(self.held(ptr), [first], [e.word(size_of(type))])
        for index in inner:
            if not isinstance(type, Aggregate):
                raise TypeError(f"a gep cannot go into {type}")
            if isinstance(type, LiteralStructType):
                address, type = e.at(address, offsets_of(type)[:-1][known(index)]), type.elements[known(index)]
            else:
                address, type = e.offset(address, [index], [e.word(size_of(type.elements[0]))]), type.elements[0]
        return Register(type.as_pointer(), address)

    def load(self, ptr: Value, name: str = "", align: int | None = None, typ: Type | None = None) -> Register:
        type = pointee(ptr, typ)
        if isinstance(ptr, _Promoted) and type == ptr.content:
            return Register(type, assemble(type, map(self.e.read, ptr.variables)))
        return Register(type, vectors.loaded(self.e, type, self.held(ptr), ELEMENTS, self.findings.writes))

    def store(self, value: Value, ptr: Value, align: int | None = None) -> Register:
        if not getattr(ours(ptr, Value).type, "is_opaque", False):
            require_type(value, pointee(ptr))
        if isinstance(ptr, _Promoted):
            self.assign(ptr.variables, value)
        else:
            self.findings.writes = True
            values.store(self.e, value.type, self.held(ptr), self.held(value), ELEMENTS)
        return Register(I1, None)

    def fence(self, ordering: str, targetscope: object = None, name: str = "") -> None:
        self.findings.writes = True
        self.e.op(ops.FENCE)

    def load_atomic(self, ptr: Value, ordering: str, align: int, name: str = "", typ: Type | None = None) -> Register:
        type = pointee(ptr, typ)
        place = self._place(ptr, type)
        return Register(type, place.read(place.load()))

    def store_atomic(self, value: Value, ptr: Value, ordering: str, align: int) -> None:
        place, x = self._place(ptr, value.type), self.held(value)
        if place.shift:
            place.update(lambda old: x)
        else:
            self.e.op(ops.ATOMIC_STORE, place.address, place.written(x, x))
            if ordering == "seq_cst":
                self.fence(ordering)

    def atomic_rmw(self, op: str, ptr: Value, val: Value, ordering: str, name: str = "") -> Register:
        require_type(val, pointee(ptr, val.type if getattr(ptr.type, "is_opaque", False) else None))
        e, place, x = self.e, self._place(ptr, val.type), self.held(val)
        if op not in _UPDATES | _COMBINERS or (op != "xchg" and op.startswith("f") != (x.type.kind == "float")):
            refuse(f"atomicrmw {op} of {val.type}")
        if op in ("add", "sub") and not place.shift:
            return Register(val.type, e.op(ops.ATOMIC_ADD, place.address, x if op == "add" else e.unary(ops.NEG, x)))
        combine = _COMBINERS.get(op) or (lambda e, old, x: e.binary(_UPDATES[op], old, x))
        return Register(val.type, place.update(lambda old: combine(e, old, x)))

    def cmpxchg(
        self, ptr: Value, cmp: Value, val: Value, ordering: str, failordering: object = None, name: str = ""
    ) -> Register:
        require_type(val, cmp.type)
        e, place, expected, new = self.e, self._place(ptr, val.type), self.held(cmp), self.held(val)
        if new.type.kind != "int":
            raise TypeError(f"cmpxchg takes integers or pointers, and not {val.type}")
        if place.shift:
            old = place.update(lambda old: e.select(e.binary(ops.EQ, old, expected), new, old))
        else:
            old = e.op(ops.COMPARE_EXCHANGE, place.address, expected, new)
        return Register(LiteralStructType([val.type, I1]), (old, e.binary(ops.EQ, old, expected)))

    def _place(self, pointer: Value, type: Type) -> _AtomicPlace:
        pointee(pointer, type)
        if type.text in ("i1", "half"):
            refuse(f"an atomic {type}")
        self.findings.writes = True
        return _AtomicPlace(self.e, self.held(pointer), scalar_type(type))


class _AtomicPlace:
    """A number within the aligned word that the IR's atomic ops work on. A narrow one lies `shift` bits up in it."""

    def __init__(self, e: Emitter, address: IrValue, type: ir.Type) -> None:
        self.e, self.address, self.type = e, address, type
        self.word = ir.INTEGERS[max(32, type.bits)]
        self.shift: IrValue | None = None
        if type.bits < 32:
            byte = e.binary(ops.XOR, e.binary(ops.AND, address, 3), 0 if byte_order() == "<" else 4 - type.size)
            self.address = e.binary(ops.AND, address, -4)
            self.shift = e.convert(ops.TRUNC, ir.I32, e.binary(ops.MUL, byte, 8))

    def load(self) -> IrValue:
        return self.e.append(ops.ATOMIC_LOAD, self.word, (self.address,))

    def read(self, word: IrValue) -> IrValue:
        if self.shift:
            return self.e.convert(ops.TRUNC, self.type, self.e.binary(ops.LSHR, word, self.shift))
        return word if self.type is self.word else self.e.convert(ops.FROM_BITS, self.type, word)

    def written(self, word: IrValue, x: IrValue) -> IrValue:
        """Emit the word with the number replaced."""
        e = self.e
        if self.shift:
            changes = e.convert(ops.ZEXT, ir.I32, e.binary(ops.XOR, self.read(word), x))
            return e.binary(ops.XOR, word, e.binary(ops.SHL, changes, self.shift))
        return x if self.type is self.word else e.convert(ops.TO_BITS, self.word, x)

    def update(self, following: Callable[[IrValue], IrValue]) -> IrValue:
        """Replace the number, trying again while other threads get in between. Give the old one."""
        e, again, done = self.e, Block(self.word), Block()
        e.jump(again, self.load())
        (word,) = e.place(again)
        old = self.read(word)
        found = e.op(ops.COMPARE_EXCHANGE, self.address, word, self.written(word, following(old)))
        e.branch(e.binary(ops.EQ, found, word), done, again, no_args=[found])
        e.place(done)
        return old
