"""Terms of SMT-LIB, with the operators that meanings use on `Bits`.

Equal terms are one object, so most claims fold to `TRUE` as they are built. For that, shifts by a constant and
changes of width all become slices and concatenations, in one normal form: a register that a meaning takes apart
and puts together is the term that it was. Any deeper algebra is left to the solver.
"""

from __future__ import annotations

import operator
import zlib
from collections.abc import Callable, Iterable
from typing import Any
from weakref import WeakValueDictionary

from hussar.prover import paths

BOOLEAN, NUMERIC = 0, -1  # the `bits` of a condition, and of a float or a real


def _operator(name: str, logical: str = "") -> Callable[[Term, Any], Term]:
    def method(x: Term, y: Any) -> Any:
        if isinstance(y, int):
            y = constant(min(y, x.bits) if name in ("bvshl", "bvashr") else y, x.bits)
        if not isinstance(y, Term):
            return NotImplemented
        return binary(name if x.bits else logical, x, y)

    return method


def _comparison(relation: Callable[[Term, Term], Term]) -> Callable[[Term, Any], Any]:
    def method(x: Term, y: Any) -> Any:
        if isinstance(y, int):
            x = resize(x, max(x.bits, signed_width(y))) if x.bits else x
            y = constant(y, x.bits)
        return relation(x, y) if isinstance(y, Term) else NotImplemented

    return method


class Term:
    """A term for the solver. `number` is a constant's bits, the lowest bit of a slice, or a variable's name."""

    __slots__ = ("__weakref__", "args", "bits", "number", "op", "order")
    op: str
    bits: int
    args: tuple[Term, ...]
    number: Any
    order: tuple[int, str]  # sorts operands that commute, the same way in every process and in every lane

    __add__ = _operator("bvadd")
    __sub__ = _operator("bvsub")
    __mul__ = _operator("bvmul")
    __and__ = __rand__ = _operator("bvand", "and")
    __or__ = __ror__ = _operator("bvor", "or")
    __xor__ = __rxor__ = _operator("bvxor", "xor")
    __lshift__ = _operator("bvshl")
    __rshift__ = _operator("bvashr")
    __eq__ = _comparison(lambda x, y: binary("=", x, y))
    __ne__ = _comparison(lambda x, y: ~binary("=", x, y))
    __lt__ = _comparison(lambda x, y: binary("bvslt", x, y))
    __le__ = _comparison(lambda x, y: ~binary("bvslt", y, x))
    __gt__ = _comparison(lambda x, y: binary("bvslt", y, x))
    __ge__ = _comparison(lambda x, y: ~binary("bvslt", x, y))

    def __hash__(self) -> int:
        return id(self)

    def __neg__(self) -> Term:
        return constant(0, self.bits) - self

    def __invert__(self) -> Term:
        if self.op == "const":
            return constant(~self.number, self.bits)
        return self.args[0] if self.op in ("not", "bvnot") else apply("bvnot" if self.bits else "not", self.bits, self)

    def __bool__(self) -> bool:
        condition = self != 0 if self.bits else self
        return bool(condition.number) if condition.op == "const" else paths.decide(condition)


_TERMS: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def apply(op: str, bits: int, *args: Term, number: Any = None) -> Term:
    key = (op, bits, number, *map(id, args))
    term = _TERMS.get(key)
    if term is None:
        term = _TERMS[key] = Term()
        term.op, term.bits, term.args, term.number = op, bits, args, number
        name = number if op == "variable" else "".join([arg.order[1] for arg in args])[:60]
        shape = (zlib.crc32(op.encode()), bits, number if isinstance(number, int) else 0)
        term.order = (hash((*shape, *[arg.order[0] for arg in args])), name)
    return term


def variable(name: str, bits: int) -> Term:
    return apply("variable", bits, number=name)


def constant(number: int, bits: int) -> Term:
    return apply("const", bits, number=number & (1 << (bits or 1)) - 1)


FALSE, TRUE = constant(0, BOOLEAN), constant(1, BOOLEAN)


def signed_width(number: int) -> int:
    return max(number, ~number).bit_length() + 1


def signed(x: Term) -> int:
    """Read a constant as a signed number."""
    return int(x.number - (x.number >> x.bits - 1 << x.bits))


def every(conditions: Iterable[Term]) -> Term:
    result = TRUE
    for condition in conditions:
        result &= condition
    return result


def ite(condition: Term, yes: Term, no: Term) -> Term:
    if condition.op == "const" or yes is no:
        return yes if condition is TRUE else no
    if condition.op == "not":
        return ite(~condition, no, yes)
    return apply("ite", yes.bits, condition, yes, no)


_COMMUTING: dict[str, Callable[[int, int], int]] = {
    "=": operator.eq,
    "bvadd": operator.add,
    "bvmul": operator.mul,
    **dict.fromkeys(("and", "bvand"), operator.and_),
    **dict.fromkeys(("or", "bvor"), operator.or_),
    **dict.fromkeys(("xor", "bvxor"), operator.xor),
}
_FOLDS = {**_COMMUTING, "bvsub": operator.sub, "bvult": operator.lt}


def binary(op: str, x: Term, y: Term) -> Term:
    if x.bits != y.bits:
        raise TypeError(f"{op} of {x.bits} and {y.bits} bits")
    bits = BOOLEAN if op in ("=", "bvslt", "bvult") else x.bits
    if op in _COMMUTING and (x.op == "const", x.order) > (y.op == "const", y.order):
        x, y = y, x
    if x.op == y.op == "const" and op in (*_FOLDS, "bvslt"):
        return constant(_FOLDS[op](x.number, y.number) if op in _FOLDS else signed(x) < signed(y), bits)
    if y.op == "const" and (simpler := _with_constant(op.removeprefix("bv"), x, y)) is not None:
        return simpler
    if x is y and op in ("=", "and", "or"):
        return TRUE if op == "=" else x
    if op == "bvor":
        for high, low in ((x, y), (y, x)):
            if high.op == "concat" and _is_zero(gap := high.args[-1]) and _is_zero(upper(low, gap.bits)):
                return concat(*high.args[:-1], extract(low, 0, gap.bits))
    return apply(op, bits, x, y)


def _is_zero(x: Term) -> bool:
    return x.op == "const" and not x.number


def _with_constant(op: str, x: Term, y: Term) -> Term | None:
    count = y.number
    if not count and op in ("add", "sub", "or", "xor", "shl", "lshr", "ashr"):
        return x
    if not count and op in ("and", "mul"):
        return y
    if op in ("and", "or") and _is_zero(~y):
        return x if op == "and" else y
    if op == "ashr":
        return resize(upper(x, min(count, x.bits - 1)), x.bits)
    if op in ("shl", "lshr") and count >= x.bits:
        return constant(0, x.bits)
    if op == "shl":
        return concat(extract(x, 0, x.bits - count), constant(0, count))
    return concat(constant(0, count), upper(x, count)) if op == "lshr" else None


def upper(x: Term, low: int) -> Term:
    return extract(x, low, x.bits - low)


def extract(x: Term, low: int, bits: int) -> Term:
    if bits == x.bits:
        return x
    if x.op == "const":
        return constant(x.number >> low, bits)
    if x.op == "extract":
        return extract(x.args[0], x.number + low, bits)
    if x.op == "sign_extend" and low < x.args[0].bits:
        return resize(upper(x.args[0], low), bits)
    if x.op != "concat":
        return apply("extract", bits, x, number=low)
    parts, start = [], 0
    for part in reversed(x.args):
        first, end = max(low - start, 0), min(low + bits - start, part.bits)
        if first < end:
            parts.append(extract(part, first, end - first))
        start += part.bits
    return concat(*reversed(parts))


def concat(*pieces: Term) -> Term:
    """Concatenate bit-vectors, the highest bits first."""
    parts: list[Term] = []
    for piece in pieces:
        for part in piece.args if piece.op == "concat" else (piece,):
            last = parts[-1] if parts and parts[-1].op == part.op else None
            if last is not None and part.op == "const":
                parts[-1] = constant(last.number << part.bits | part.number, last.bits + part.bits)
            elif last is not None and part.op == "extract" and _adjoin(last, part):
                parts[-1] = extract(part.args[0], part.number, last.bits + part.bits)
            else:
                parts.append(part)
    return parts[0] if len(parts) == 1 else apply("concat", sum([part.bits for part in parts]), *parts)


def _adjoin(high: Term, low: Term) -> bool:
    return high.args[0] is low.args[0] and bool(high.number == low.number + low.bits)


def resize(x: Term, bits: int) -> Term:
    """Truncate a bit-vector, or extend it by its sign."""
    if bits <= x.bits:
        return extract(x, 0, bits)
    if x.op == "const":
        return constant(signed(x), bits)
    if x.op == "concat" and x.args[0].op == "const":
        return concat(resize(x.args[0], x.args[0].bits + bits - x.bits), *x.args[1:])
    return apply("sign_extend", bits, x.args[0] if x.op == "sign_extend" else x)


def zero_extend(x: Term, bits: int) -> Term:
    if x.bits == BOOLEAN:
        return ite(x, constant(1, bits), constant(0, bits))
    return concat(constant(0, bits - x.bits), x) if bits > x.bits else extract(x, 0, bits)


def nodes(*roots: Term) -> list[Term]:
    """List each subterm once, operands first."""
    seen: dict[Term, None] = {}
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        term, ready = stack.pop()
        if ready:
            seen[term] = None
        elif term not in seen:
            stack += [(term, True), *[(arg, False) for arg in reversed(term.args)]]
    return list(seen)
