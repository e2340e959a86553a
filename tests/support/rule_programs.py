"""For each lowering rule, programs that its pattern matches, with hard numbers and dirty upper bits."""

import importlib
import random
from pathlib import Path

import hussar.codegen
from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.domain import normalise
from hussar.ir.function import Access, Block, Function, Signature, Value
from hussar.ir.printer import format_function
from hussar.ir.types import BOOL, F32, F64, I8, I64, INTEGERS, VOID, condition_of, vector_of
from hussar.prover.matching import Matcher, Recorder
from hussar.prover.typings import instantiate, types_within, typings
from hussar.rewrite.generate import load_rules
from support.execute import AREA_BYTES, AREAS, Address, Trial, edge_numbers, random_number
from support.random_ir import defined_op

INSTANCES, ATTEMPTS, CALLS = 4, 400, 8
RESULT_BYTES = 768  # in the second half of each area
PARAMS = [type for type in AREAS for _ in range(3)]
_MEMORY = Access("memory")
_USERS = (ops.ADD, ops.SUB, ops.AND, ops.LT, ops.ULT)  # which take their last operand from a group


def trials(target):
    """Each with whether it has fastmath ops."""
    rng = random.Random(0)
    writer = _Writer(target, rng)
    for rule, value in _instances(target, rng):
        if rule.pattern.fast or value.op.exits:
            yield _Writer(target, rng).add(rule, value).finish(), rule.pattern.fast
            continue
        if writer.add(rule, value).is_full():
            yield writer.finish(), False
            writer = _Writer(target, rng)
    yield writer.finish(), False


def _instances(target, rng):
    table = importlib.import_module(f"hussar.targets.{target.name}.ops")
    recorder = Recorder((target.features, target.vector_bytes), lambda *_: True)
    for path in (
        Path(table.__file__).with_name("lower.rules"),
        Path(hussar.codegen.__file__).with_name("expand.rules"),
    ):
        rules = load_rules(path)
        groups = {rule.group for rule in rules}
        for rule in rules:
            # Addresses must be valid, and have their own tests.
            if rule.group in ("address", "indexed") or rule.pattern.op == ops.INSIDE.name:
                continue
            types = types_within(target.vector_bytes)
            choices = [each for type in types for each in typings(rule.pattern, type, target.vector_bytes)]
            matcher, found = Matcher(rule, groups, table), 0
            for _ in range(ATTEMPTS if choices else 0):
                earlier = []
                value = instantiate(rng.choice(choices), lambda _, type, seen=earlier: _constant(rng, type, seen))
                if _is_supported(target, value) and matcher.applies(value, recorder):
                    yield rule, value
                    if (found := found + 1) == INSTANCES:
                        break


def _is_supported(target, value):
    type = value.type
    if 1 < type.lanes < min(target.vector_bytes, 32) // 8:  # shorter than the vectoriser makes
        return False
    if type.kind == "float" and type.lanes > 1:
        if not target.supports(Value(ops.FEQ, condition_of(type), (value, value))):
            return False
    vectors = any(each.type.lanes > 1 for each in (value, *value.args))
    whole = not vectors or value.op in (ops.CONST, ops.PARAM) or target.supports(value)
    return whole and all(_is_supported(target, arg) for arg in value.args)


def _constant(rng, type, earlier):
    if type.kind == "float":
        return random_number(rng, type.lane)
    count, other = rng.randrange(type.bits), rng.choice(earlier or [1])
    shift = other % type.bits
    related = [type.bits - other, ~other, (1 << shift) - 1, other.bit_length()]
    masks = [1 << count, (1 << count) + 1, (1 << count) - 1, -1 << count, (1 << count) - 1 << shift, 0x0F0F0F0F0F0F0F0F]
    plain = [count, rng.randrange(5), rng.randint(-128, 127) << rng.choice((0, 12, 16)), random_number(rng, type.lane)]
    earlier.append(normalise(type, rng.choice(rng.choice([masks, plain, related if earlier else plain]))))
    return earlier[-1]


def random_places(rng, lanes):
    """The places of a `shuffle`: from either operand or both, or the patterns that have instructions of their own."""
    half = rng.randrange(2)
    one = [half * lanes + rng.randrange(lanes) for _ in range(lanes)]
    both = [rng.randrange(2 * lanes) for _ in range(lanes)]
    zipped = [(half * lanes + n) // 2 + n % 2 * lanes for n in range(lanes)]
    alike = rng.choices(rng.choice([zipped, range(half, 2 * lanes, 2)]), k=lanes)
    return bytes(rng.choice([one, both, both, zipped, range(half, 2 * lanes, 2), alike]))


class _Writer:
    def __init__(self, target, rng):
        self.target, self.rng = target, rng
        self.b = Builder(Function("rules", Signature((I64, *PARAMS), (), fallible=True)))
        self.memory, *self.params = self.b.block.params
        self.slots = dict.fromkeys(AREAS, 0)
        self.slot_bytes = max(target.vector_bytes, 32)

    def is_full(self):
        return max(self.slots.values()) > RESULT_BYTES // self.slot_bytes - len(_USERS)

    def add(self, rule, pattern):
        b, type = self.b, pattern.type
        if type is VOID:
            self._copy(pattern, {pattern.args[0]: self._slot(pattern.args[:2][-1].type)} if pattern.args else {})
        elif pattern.op in ops.ATOMICS:
            self._keep(self._copy(pattern, {pattern.args[0]: self._slot(type)}))
        elif type is BOOL and rule.group not in ("lower", "expand"):
            self._keep(b.op(ops.SELECT, self._copy(pattern, {}), self._variable(I64), self._variable(I64)))
            join = Block(I64)
            b.branch(self._copy(pattern, {}), join, join, [1], [2])
            self._keep(*b.place(join))
        elif type.kind == "int" and type.lanes == 1 and rule.group not in ("lower", "expand"):
            for user in _USERS:
                self._keep(b.op(user, self._variable(type), self._copy(pattern, {})))
        else:
            self._keep(self._copy(pattern, {}))
        return self

    def finish(self):
        self.b.ret()
        calls = [[Address(I8), *self._arguments()] for _ in range(CALLS)]
        return Trial(format_function(self.b.finish()), "rules", calls, self.target.byte_order)

    def _arguments(self):
        """In some calls all floats are zeros or NaN, and all integers near a limit."""
        rng, hard = self.rng, self.rng.random() < 0.4
        few = {t: (t.lowest, t.highest, -1, 0) if t.kind == "int" else (0.0, -0.0, float("nan")) for t in AREAS}
        return [rng.choice(few[t] if hard else [random_number(rng, t), rng.choice(edge_numbers(t))]) for t in PARAMS]

    def _copy(self, value, made):
        b = self.b
        if value in made:
            return made[value]
        if value.op in (ops.LOAD, ops.LOAD_IF):
            made.setdefault(value.args[0], self._source(value.type))
        if value.op is ops.CONST:
            return b.const(value.type, value.aux)
        if value.op is ops.PARAM:
            made[value] = self._variable(value.type)
            return made[value]
        args = [self._copy(arg, made) for arg in value.args]
        if value.op is ops.INDEX:
            args[1] = b.op(ops.AND, args[1], I64.highest)
        if value.op is ops.SHUFFLE:
            made[value] = b.append(value.op, value.type, tuple(args), random_places(self.rng, value.type.lanes))
        elif value.op.aux:
            aux = {"access": _MEMORY, "reason": "exit"}.get(value.op.aux, value.aux or None)
            made[value] = b.append(value.op, value.type, tuple(args), aux)
        else:
            made[value] = defined_op(b, value.op, value.type, args)
        return made[value]

    def _variable(self, type):
        b, rng = self.b, self.rng
        if type.kind == "bool":
            compared = vector_of(INTEGERS.get(type.bits, I64), type.lanes)
            return b.op(ops.LT, self._variable(compared), self._variable(compared))
        if type.lanes > 1:
            return b.load(type, self._source(type), _MEMORY)
        param = rng.choice([param for param in self.params if param.type is type])
        if type in (I64, F32, F64):
            return param
        dirt = b.const(I64, rng.getrandbits(64) << type.bits)
        return b.convert(ops.TRUNC, type, b.op(ops.OR, b.convert(ops.ZEXT, I64, param), dirt))

    def _keep(self, value):
        b, type = self.b, value.type
        if type is BOOL:
            value = b.convert(ops.ZEXT, I64, value)
        elif type.kind == "bool":
            lanes = vector_of(INTEGERS[type.bits], type.lanes)
            value = b.op(ops.SELECT, value, b.const(lanes, 1), b.const(lanes, 2))
        b.store(self._slot(value.type), value, _MEMORY)

    def _source(self, type):
        return self._address(type, type.lane.size * self.rng.randrange(100))

    def _slot(self, type):
        self.slots[type.lane] += 1
        return self._address(type, AREA_BYTES // 2 + self.slot_bytes * self.slots[type.lane])

    def _address(self, type, offset):
        return self.b.op(ops.ADD, self.memory, AREAS[type.lane] - AREAS[I8] + offset)
