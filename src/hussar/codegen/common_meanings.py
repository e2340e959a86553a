"""The meanings of `common_ops`, and the parts that the targets' own meanings are put together from."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.codegen import common_ops, field_assembler
from hussar.codegen.model import Model, Pointer, RegisterValue
from hussar.ir import ops as ir
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, F32, F64, I8, I16, I32, I64, INTEGERS, Type, half_of, vector_of

Meaning = Callable[..., Any]


def bits_of(t: Type) -> Type:
    """Return the integer type of the same shape. A boolean fills its register."""
    return vector_of(INTEGERS.get(t.bits, I64), t.lanes)


def by_name(table: dict[str, Op | Meaning], unit: Callable[[Type], Type] = lambda t: t) -> Meaning:
    """Make the meaning of an op whose first operand names an instruction. `unit` gives the type that it works on."""

    def mean(m: Model, t: Type, name: str, *sources: Any) -> Any:
        row, t = table[name], unit(bits_of(t) if t.kind == "bool" else t)
        return m.apply(row, t, *sources) if isinstance(row, Op) else row(m, t, *sources)

    return mean


def lanewise(function: Meaning) -> Meaning:
    """Make a meaning that works lane by lane. `function` takes the domain and one lane of each operand."""

    def mean(m: Model, t: Type, *sources: Any) -> RegisterValue:
        return m.held(t, *[function(m.d, *column) for column in zip(*[m.lanes(s, t) for s in sources], strict=True)])

    return mean


def mirrored(op: Op) -> Meaning:
    return lambda m, t, x, y: m.apply(op, t, y, x)


def at(unit: Type, op: Op) -> Meaning:
    """Make the meaning of an instruction that works on one type, whatever the value's is."""
    return lambda m, t, *sources: m.apply(op, unit, *sources)


def converts(op: Op, bits: int = 0) -> Meaning:
    """Make the meaning of a conversion from lanes of that width, or else of the result's."""

    def mean(m: Model, t: Type, x: Any) -> RegisterValue:
        width = bits or t.bits
        lane = INTEGERS[width] if "int" in op.over else F32 if width == 32 else F64
        return m.apply(op, vector_of(lane, t.lanes), x, result=t)

    return mean


def comparison(codes: dict[str, tuple[Op, bool]]) -> Meaning:
    """Make a comparison's meaning. `codes` gives each condition's IR op, and whether its operands change places."""

    def mean(m: Model, t: Type, x: Any, y: Any, code: str) -> Any:
        op, swapped = codes[code]
        return m.term(op, BOOL, *[m.read(each, t) for each in ((y, x) if swapped else (x, y))])

    return mean


def moved_bits(m: Model, t: Type, x: Any) -> RegisterValue:
    return m.held(t, m.read(x, t))


def choose(m: Model, t: Type, no: Any, yes: Any, condition: Any) -> RegisterValue:
    t = I64 if t is BOOL else t
    return m.held(t, m.d.ite(condition, m.read(yes, t), m.read(no, t)))


def blend_bits(m: Model, t: Type, no: Any, yes: Any, chosen: Any) -> Any:
    return lanewise(lambda d, a, b, c: a & ~c | b & c)(m, bits_of(t), no, yes, chosen)


def all_ones(m: Model, t: Type, lanes: Any) -> Any:
    first, *others = m.lanes(lanes, bits_of(t))
    for other in others:
        first &= other
    return first == -1


def checked(m: Model, t: Type, name: str, x: Any, y: Any) -> RegisterValue:
    """Model checked arithmetic. `name` is that of the IR's wrapping op."""
    m.exit_unless(m.d.invert(overflows(m, t, name, x, y)))
    return m.apply(ir.BY_NAME[name], I64, x, y)


def overflows(m: Model, t: Type, name: str, x: Any, y: Any) -> Any:
    return m.term(ir.BY_NAME[f"{name}_overflows"], BOOL, m.read(x, I64), m.read(y, I64))


def rotated(m: Model, t: Type, x: Any, count: int) -> Any:
    """Rotate to the left, and return a term."""
    x, count = m.read(x, t), m.read(count, t)
    return m.term(ir.SHL, t, x, count) | m.term(ir.LSHR, t, x, -count)


def widen(m: Model, t: Type, signed: int, bits: int, x: Any) -> Any:
    return converts(ir.SEXT if signed else ir.ZEXT, bits)(m, bits_of(t), x)


def narrow(m: Model, t: Type, bits: int, x: Any) -> Any:
    return converts(ir.TRUNC, bits)(m, bits_of(t), x)


def splat(m: Model, t: Type, x: Any) -> RegisterValue:
    t = bits_of(t) if t.kind == "bool" else t
    return m.held(t, *[m.read(x, t)] * t.lanes)


def upper_half(m: Model, t: Type, x: Any) -> RegisterValue:
    return m.held(half_of(t), *m.lanes(x, t)[t.lanes // 2 :])


def join(m: Model, t: Type, x: Any, y: Any) -> RegisterValue:
    return m.held(t, *m.lanes(x, half_of(t)), *m.lanes(y, half_of(t)))


def shuffle(m: Model, t: Type, x: Any, y: Any, places: bytes) -> RegisterValue:
    return m.held(t, *m.picked(m.lanes(x, t) + m.lanes(y, t), m.places(places, bits_of(t))))


def signed_load(m: Model, t: Type, address: Pointer) -> RegisterValue:
    return m.apply(ir.SEXT, t, address, result=I64)


def atomic_load(m: Model, t: Type, address: Any) -> RegisterValue:
    return m.load(Pointer(m.read(address, I64)), t)


def atomic_store(m: Model, t: Type, address: Any, x: Any) -> None:
    m.store(Pointer(m.read(address, I64)), t, x)


def atomic_update(op: Op) -> Meaning:
    """Make the meaning of an update, as one thread sees it."""

    def mean(m: Model, t: Type, address: Any, *operands: Any) -> RegisterValue:
        old = atomic_load(m, t, address)
        atomic_store(m, t, address, m.held(t, ir.UPDATES[op](m.d, *[m.read(x, t) for x in (old, *operands)])))
        return old

    return mean


def atomics(ops: Any) -> dict[object, Meaning]:
    """Give meanings to the ops that have the same names in each target's table."""
    return {
        ops.ATOMIC_LOAD: atomic_load,
        ops.ATOMIC_STORE: atomic_store,
        ops.ATOMIC_ADD: atomic_update(ir.ATOMIC_ADD),
        ops.COMPARE_EXCHANGE: atomic_update(ir.COMPARE_EXCHANGE),
        **dict.fromkeys((ops.FENCE, ops.PREFETCH), lambda m, t, *address: None),
    }


def _load(m: Model, t: Type, address: Pointer) -> RegisterValue:
    return m.apply(ir.ZEXT, t, address, result=I64) if t in (I8, I16, I32) else m.load(address, t)


def _index(m: Model, t: Type, i: Any, n: Any) -> RegisterValue:
    index, length = m.read(i, t), m.read(n, t)
    m.exit_unless(m.d.ult(index, length) | m.d.ult(index + length, length), i, n)
    return m.held(t, m.d.ite(m.d.ult(index, length), index, index + length))


def _indexed(m: Model, t: Type, base: Any, index: Any, shift: int, offset: int) -> Pointer:
    return Pointer(m.read(base, I64) + (m.read(index, I64) << m.read(shift, I64)) + m.read(offset, I64))


COMMON: dict[object, Meaning] = {
    common_ops.OPPOSITE: lambda m, t, condition: m.d.invert(condition),
    common_ops.LOAD: _load,
    common_ops.STORE: lambda m, t, address, source: m.store(address, t, source),
    common_ops.COPY: lambda m, t, x: x,
    common_ops.IOTA: lambda m, t: m.held(t, *[m.read(n, t) for n in range(t.lanes)]),
    common_ops.BRANCHING: choose,
    field_assembler.BASED: lambda m, t, base, offset: Pointer(m.read(base, I64) + m.read(offset, I64)),
    field_assembler.INDEXED: _indexed,
    field_assembler.INDEX: _index,
}
