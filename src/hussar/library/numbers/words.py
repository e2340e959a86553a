"""Conversions between Python's ints, signed or unsigned, and NumPy's words. One that does not fit overflows."""

from __future__ import annotations

from hussar.frontend.applications import SAME
from hussar.frontend.emitting.conversion import INT_OVERFLOW
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.demands import ALL, Truncating
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers.integers import identity
from hussar.types.core import BOOL, INT, UINT64, Type
from hussar.types.unsigned import UINT, int_constant, is_unsigned


def is_python_int(operand: Operand) -> bool:
    return operand.type is UINT or operand.type.widened(keep_large=False) in (INT, BOOL)


def word_of(e: Emitter, value: int) -> Value:
    """Emit the low 64 bits of a constant."""
    return e.word((value - INT.lowest) % 2**64 + INT.lowest)


def change_sign(e: Emitter, x: Value) -> Value:
    """Take a signed word as an unsigned one, or the reverse."""
    e.require(e.binary(ops.LE, 0, x), INT_OVERFLOW)
    return x


def _constant(site: Site, x: Operand, value: int, type: Type, fits: bool) -> Operand:
    def exact(e: Emitter, _: Value) -> Value:
        if not fits:
            e.always_raise(INT_OVERFLOW)
        return word_of(e, value)

    return site.compute_as(SAME, type, Truncating(exact, lambda e, _: word_of(e, value), (ALL,)), x)


def as_signed(site: Site, x: Operand) -> Operand:
    """Convert a Python int or bool, or an np.uint64, to `int`."""
    if x.type is UINT or x.type is UINT64:
        return site.compute_as(SAME, INT, Truncating(change_sign, identity, (0,)), x)
    if (value := int_constant(x.type)) and not INT.lowest <= value <= INT.highest:
        return _constant(site, x, value, INT, fits=False)
    return site.convert(x, INT)


def as_unsigned(site: Site, x: Operand) -> Operand:
    """Convert a Python int or bool, or an np.uint64, to `UINT`."""
    if x.type is UINT:
        return x
    if x.type is UINT64:
        return site.compute_as(SAME, UINT, identity, x)
    if (value := int_constant(x.type)) is not None:
        return _constant(site, x, value, UINT, fits=0 <= value <= UINT64.highest)
    return site.compute_as(SAME, UINT, Truncating(change_sign, identity, (0,)), site.convert(x, INT))


def as_numpy(site: Site, x: Operand) -> Operand:
    """Convert an int that needs an unsigned word to np.uint64, and any other to `int`."""
    if x.type is UINT:
        return site.compute_as(SAME, UINT64, identity, x)
    return site.convert(x, UINT64) if is_unsigned(x.type) else as_signed(site, x)


def int_of_word(site: Site, x: Operand) -> Operand:
    """Apply `int` to an np.uint64. The result is unsigned in a function that has other unsigned ints."""
    return (as_unsigned if site.target.has_unsigned else as_signed)(site, x)
