"""Evaluates a pattern and its rule's result in one domain, and lists what must hold for them to be the same.

The pattern is evaluated first, and what it requires is assumed. What the result requires is claimed. Memory is
read as it was before the rule, so stores are compared and never applied. The same code runs on terms and on numbers.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum
from functools import reduce
from operator import add, and_, or_
from typing import Any, NamedTuple, Protocol

from hussar.codegen.machine import GENERAL, Mode, class_of
from hussar.codegen.model import Model, Pointer, RegisterValue
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import BOOL, I8, I64, INTEGERS, VOID, Type, vector_of
from hussar.ir.verify import type_fault
from hussar.prover.book import Book
from hussar.prover.matching import Call, Instruction, Recorder
from hussar.rewrite.syntax import Rule

LOWER, CONDITION = "lower", "condition"  # the groups of a target that lowering itself calls
_IN_LIBM = {"fma": ops.FMA, "floor": ops.FLOOR, "ceil": ops.CEIL, "trunc": ops.FTRUNC, "nearbyint": ops.NEAREST}
_C_FUNCTIONS = {(name + end, bits): op for name, op in _IN_LIBM.items() for end, bits in (("f", 32), ("", 64))}


class OperandKind(Enum):
    """How an operand stands for a value. An immediate counts as a register."""

    REGISTER = "a register"
    MEMORY = "a place in memory"
    ADDRESS = "an address"
    CONDITION = "a condition"


class Claim(NamedTuple):
    fault: str  # what is wrong if it does not hold; `{}` stands for each of `shown`
    holds: Any
    shown: tuple[tuple[Type, Any], ...] = ()


class Wrong(Exception):
    """The rule is false whatever the numbers, or on those that were drawn."""


class Irrelevant(Exception):
    """No correct program gets here."""


class World(Protocol):
    """Where a trial's unknowns come from."""

    domain: Any

    def input(self, name: str, lane: Type) -> Any: ...
    def arbitrary(self, bits: int) -> Any: ...
    def answer(self, question: str, value: Value) -> Any: ...
    def pick(self, count: int) -> int: ...


GroupKinds = Callable[[str, Type], Sequence[OperandKind]]  # that a group can give for a value of that type


class Trial(Model):
    def __init__(self, book: Book, rule: Rule, world: World, kinds: GroupKinds, over_reals: bool = False) -> None:
        super().__init__(world.domain)
        self.book, self.rule, self.world, self.kinds, self.over_reals = book, rule, world, kinds, over_reals
        self.true = self.d.constant(BOOL, 1)
        self.assumptions: list[Any] = []
        self.claims: list[Claim] = []
        self.inputs: dict[str, tuple[Type, list[Any]]] = {}
        self.kind = self._last_kind = OperandKind.REGISTER  # of the result, and of the latest call of a group
        self._in_pattern = True
        self._values: dict[Value, list[Any]] = {}
        self._bytes: dict[tuple[int, int], tuple[Any, int, Any]] = {}  # address, offset and byte
        self._readable: list[tuple[Any, int, Any]] = []  # address, size, and whether the result may read there
        self._stores: list[tuple[Any, Any]] = []  # address and byte
        self._exits: list[tuple[Any, list[Any]]] = []  # the condition for staying, and the payload
        self._places: list[Any] = []
        self._specified: list[Any] = []  # for each lane of the root, if its op can give an unspecified value

    def run(self, root: Value, result: Any, recorder: Recorder) -> None:
        self._root = root
        if self.book.machine_ops and not recorder.fits():
            raise Irrelevant
        self._check_shape(result, recorder)
        expected = self._terms(root)
        stores, exits = self._stores, self._exits
        self._in_pattern, self._stores, self._exits = False, [], []
        if self.book.machine_ops:
            type, expected, actual = self._as_operand(expected, result)
        else:
            type, actual = root.type.lane, self._terms(result)
        stays, still_stays = (reduce(and_, [stay for stay, _ in each], self.true) for each in (exits, self._exits))
        for n, (old, new) in enumerate(zip(expected, actual, strict=True)):
            matters = stays & self._specified[n] if self._specified else stays
            fault = f"{f'in lane {n} ' * (len(expected) > 1)}the pattern gives {{}} and the result {{}}"
            self._claim_same(fault, type, old, new, matters)
        self._claim("the pattern exits and the result does not", stays | self.d.invert(still_stays))
        self._claim("the result exits and the pattern does not", still_stays | self.d.invert(stays))
        for stay, payload in self._exits if exits else ():
            if len(payload) != len(exits[0][1]):
                raise Wrong(f"the exit reports {len(payload)} values, and should report {len(exits[0][1])}")
            for old, new in zip(exits[0][1], payload, strict=True):
                self._claim_same("the exit should report {} and reports {}", I64, old, new, self.d.invert(stay))
        if len(stores) != len(self._stores):
            raise Wrong(f"the pattern stores {len(stores)} bytes and the result {len(self._stores)}")
        for n, ((address, byte), (new_address, new_byte)) in enumerate(zip(stores, self._stores, strict=True)):
            self._claim_same("the pattern stores at {} and the result at {}", I64, address, new_address, self.true)
            self._claim_same(f"in byte {n} the pattern stores {{}} and the result {{}}", I8, byte, new_byte, self.true)

    def check_kind(self) -> None:
        """Check that the group's callers were proved for the kind of operand that this rule gives them."""
        group = self.rule.group
        if self.book.machine_ops and group != LOWER and self.kind not in self.kinds(group, self._root.type):
            raise Wrong(f"the result is {self.kind.value}, which proofs of the group's callers cannot foresee")

    def _check_shape(self, result: Any, recorder: Recorder) -> None:
        for value in recorder.made:
            if isinstance(value, Value) and (fault := type_fault(value)):
                raise Wrong(f"the result is ill-typed: {fault}")
        if any(term.fast for term in self.rule.result.walk()) and not is_fast(self.rule):
            raise Wrong("the result is fast and the pattern is not")
        if isinstance(result, Value) and result.type is not (type := self._root.type):
            if not self.book.machine_ops or (class_of(type) == GENERAL) != (class_of(result.type) == GENERAL):
                raise Wrong(f"the result is {result.type} and the pattern {type}")

    def _as_operand(self, expected: list[Any], result: Any) -> tuple[Type, list[Any], list[Any]]:
        """Return a lane type, and the lanes of pattern and result as the result's kind has them."""
        type, operand = self._root.type, self._operand(result)
        if type is VOID:
            return type, [], []
        is_mode = isinstance(result, Instruction) and isinstance(result.op, Mode)
        if isinstance(operand, Pointer) and self._root.op is ops.LOAD:
            self.kind = OperandKind.MEMORY
        elif isinstance(result, Call):
            self.kind = self._last_kind
        elif isinstance(operand, Pointer):
            self.kind = OperandKind.ADDRESS
        elif is_mode and type is BOOL and not isinstance(operand, RegisterValue):
            self.kind = OperandKind.CONDITION
        wanted = {LOWER: OperandKind.REGISTER, CONDITION: OperandKind.CONDITION}.get(self.rule.group, self.kind)
        if self.kind is not wanted:
            raise Wrong(f"the result is {self.kind.value}, where {wanted.value} is needed")
        if self.kind in (OperandKind.ADDRESS, OperandKind.CONDITION):
            return type, expected, [operand.address if self.kind is OperandKind.ADDRESS else operand]
        held = self.held(type, *expected)
        return held.lane, held.terms, self.lanes(operand, type)

    def _claim(self, fault: str, holds: Any, *shown: tuple[Type, Any]) -> None:
        self.claims.append(Claim(fault, holds, shown))

    def _claim_same(self, fault: str, lane: Type, old: Any, new: Any, matters: Any) -> None:
        same = self.d.same_float(old, new) if lane.kind == "float" else old == new
        self._claim(fault, same | self.d.invert(matters), (lane, old), (lane, new))

    def _operand(self, node: Any) -> Any:
        """Evaluate a node as a machine op's meaning takes it."""
        if isinstance(node, Value):
            return self.held(node.type, *self._terms(node))
        if isinstance(node, Instruction):
            if not self.book.meanings or node.op not in self.book.meanings.MEANINGS:
                raise Wrong("a machine op of the result has no meaning")
            return self.book.meanings.MEANINGS[node.op](self, node.type, *map(self._operand, node.operands))
        return self._stand_in(node) if isinstance(node, Call) else node

    def _stand_in(self, call: Call) -> Any:
        """Make an arbitrary operand that means the call's value, in each kind that the group can give."""
        kinds, terms = self.kinds(call.group, call.type), self._terms(call.value)
        if not kinds:
            raise Wrong(f"no rule of the group {call.group} takes {call.type}")
        kind = self._last_kind = kinds[self.world.pick(len(kinds))]
        if kind is OperandKind.REGISTER:
            return self.held(call.type, *terms)
        if kind is not OperandKind.MEMORY:
            return Pointer(terms[0]) if kind is OperandKind.ADDRESS else terms[0]
        address = self.arbitrary(64)
        for n, byte in enumerate(self._split(call.type.lane, terms)):
            self._bytes[id(address), n] = (address, n, byte)
        self._readable.append((address, call.type.size, self.true))
        return Pointer(address)

    def _terms(self, node: Value | Instruction | Call) -> list[Any]:
        """Evaluate a node lane by lane, as the IR's meanings take it."""
        if isinstance(node, Value):
            if node not in self._values:
                self._values[node] = self._evaluate(node)
            return self._values[node]
        lanes = self.lanes(self._operand(node), node.type)
        if node.type.kind != "bool":
            return lanes
        for lane in lanes:
            self._claim("the result holds a malformed boolean", (lane == 0) | (lane == (1 if len(lanes) == 1 else -1)))
        return [lane != 0 for lane in lanes]

    def _evaluate(self, value: Value) -> list[Any]:
        op, type, d = value.op, value.type, self.d
        if op is ops.PARAM:
            self.inputs[value.aux] = (
                type,
                [self.world.input(f"{value.aux}.{n}", type.lane) for n in range(type.lanes)],
            )
            return self.inputs[value.aux][1]
        if op is ops.CONST and isinstance(value.aux, bytes):
            return self.places(value.aux, type)
        if op is ops.CONST:
            return [d.constant(type.lane, value.aux)] * type.lanes
        if op is ops.IOTA:
            return [d.constant(type.lane, n) for n in range(type.lanes)]
        args = list(map(self._terms, value.args))
        if op is ops.PURE_CALL:
            op = _C_FUNCTIONS.get((value.aux, type.bits), op)
        if op.meaning:
            return [self._lane(value, op, column) for column in zip(*args, strict=True)]
        if op in (ops.LOW, ops.HIGH):
            return args[0][: type.lanes] if op is ops.LOW else args[0][type.lanes :]
        if op in (ops.SPLAT, ops.ALL):
            return [reduce(and_, args[0])] * type.lanes
        if op is ops.JOIN:
            return args[0] + args[1]
        if op is ops.SHUFFLE:
            return self.picked(args[0] + args[1], self.places(value.aux, type))
        if op is ops.COMPRESS:
            return ops.compressed(d, args[0], args[1], d.constant(type.lane, 0))
        if op is ops.COUNT:
            return [reduce(add, [d.zext(lane, 64) for lane in args[0]])]
        if op is ops.LOAD_IF:
            loaded = self._access(value, Pointer(args[0][0]))
            return [d.ite(*pair, d.constant(type.lane, 0)) for pair in zip(args[1], loaded, strict=True)]
        if op in (ops.FENCE, ops.PREFETCH):
            return []
        if op in (ops.LOAD, ops.STORE, ops.STORE_IF, *ops.ATOMICS):
            return self._access(value, Pointer(args[0][0]), *args[1:])
        raise Wrong(f"{op} has no meaning to prove it from")

    def _lane(self, value: Value, op: ops.Op, operands: tuple[Any, ...]) -> Any:
        lane = value.type.lane
        assert op.meaning
        if self.over_reals and op.aux == "fast" and not value.aux:
            return self.arbitrary(lane.bits)  # it must round, so no law of the reals reaches through it
        holds = op.requires(self.d, lane, *operands) if op.requires else None
        is_root = value is self._root
        if op.exits and (is_root or not self._in_pattern):
            self._exits.append((holds, list(operands) if op is ops.INDEX else []))
        elif holds is not None and op.pinned:
            self.traps_unless(holds)
        elif holds is not None and is_root:
            self._specified.append(holds)
        elif holds is not None:
            return self.d.ite(holds, op.meaning(self.d, lane, *operands), self.arbitrary(lane.bits))
        return op.meaning(self.d, lane, *operands)

    def _access(self, value: Value, pointer: Pointer, *args: list[Any]) -> list[Any]:
        type = value.args[1].type if args else value.type
        only_stores = value.op in (ops.STORE, ops.ATOMIC_STORE)
        if not only_stores and self._in_pattern:
            own = value is self._root and (self.rule.group == LOWER or not self.book.machine_ops)
            allowed = self.true if own else self.world.answer("foldable", value)
            self._readable.append((pointer.address, type.size, allowed))
        if only_stores:
            self.store(pointer, type, self.held(type, *args[0]))
            return []
        loaded = self.load(pointer, type).terms
        if self._in_pattern:
            self.inputs[f"memory{len(self._readable)}"] = (type, loaded)
        if update := ops.UPDATES.get(value.op):
            self.store(pointer, type, self.held(type, update(self.d, *loaded, *[lanes[0] for lanes in args])))
        if value.op is not ops.STORE_IF:
            return loaded
        self.store(pointer, type, self.held(type, *map(self.d.ite, args[1], args[0], loaded)))
        return []

    def arbitrary(self, bits: int) -> Any:
        return self.world.arbitrary(bits)

    def places(self, places: bytes, type: Type) -> list[Any]:
        """Make arbitrary places, which stand for those of the rule's one `shuffle`."""
        self._places = self._places or [self.arbitrary(type.bits) for _ in range(type.lanes)]
        return self._places

    def lanes(self, operand: Any, type: Type) -> list[Any]:
        is_vector = isinstance(operand, RegisterValue) and len(operand.terms) > 1
        if is_vector and self.book.byte_order == ">" and operand.lane.bits != type.bits:
            raise Wrong("it reads a vector at another lane width, which has a meaning only on a little-endian CPU")
        return super().lanes(operand, type)

    def load(self, pointer: Pointer, type: Type) -> RegisterValue:
        d, address, size = self.d, pointer.address, type.lane.size
        if self._stores:
            raise Wrong("the result loads after it stores, which proofs do not follow")
        if not self._in_pattern:
            places = [
                allowed & ((address == start) | d.ult(address - start, d.constant(I64, length - type.size + 1)))
                for start, length, allowed in self._readable
                if length >= type.size
            ]
            fault = f"the result reads {type.size} bytes at {{}}, which no load that it may fold reads"
            self._claim(fault, reduce(or_, places, d.invert(self.true)), (I64, address))
        data = [self._byte(address, n) for n in range(type.size)]
        lanes = []
        for start in range(0, type.size, size):
            whole = d.constant(INTEGERS[type.bits], 0)
            for byte in data[start : start + size][:: -1 if self.book.byte_order == "<" else 1]:
                whole = whole << 8 | d.zext(byte, type.bits)
            lanes.append(d.from_bits(whole) if type.kind == "float" else whole)
        return self.held(type, *lanes)

    def _byte(self, address: Any, offset: int) -> Any:
        if (id(address), offset) not in self._bytes:
            byte = self.arbitrary(8)
            for other, other_offset, known in self._bytes.values():
                if other is not address:
                    byte = self.d.ite(address - other == other_offset - offset, known, byte)
            self._bytes[id(address), offset] = (address, offset, byte)
        return self._bytes[id(address), offset][2]

    def store(self, pointer: Pointer, type: Type, source: Any) -> None:
        lanes = self.lanes(source, vector_of(type.lane, type.lanes))
        self._stores += [(pointer.address + n, byte) for n, byte in enumerate(self._split(type.lane, lanes))]

    def _split(self, lane: Type, terms: list[Any]) -> list[Any]:
        """Split lanes into bytes, in the order of their addresses."""
        shifts = range(0, lane.bits, 8)
        if self.book.byte_order == ">":
            shifts = shifts[::-1]
        words = map(self.d.to_bits, terms) if lane.kind == "float" else terms
        return [self.d.trunc(word >> shift, 8) for word in words for shift in shifts]

    def exit_unless(self, condition: Any, *payload: Any) -> None:
        self._exits.append((condition, [self.read(each, I64) for each in payload]))

    def traps_unless(self, condition: Any) -> None:
        fault = "the result traps and the pattern does not"
        if condition is False:  # on numbers, going on could divide by zero
            raise Irrelevant if self._in_pattern else Wrong(fault)
        if self._in_pattern:
            self.assumptions.append(condition)
        else:
            self._claim(fault, condition)


def is_fast(rule: Rule) -> bool:
    return any(term.fast for term in rule.pattern.walk())
