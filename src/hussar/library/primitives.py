"""The primitives of routines, which Python cannot express. Each names an emitter, and only routines can call it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from hussar.frontend.emitting.emitter import WORDS, Emitter, storage
from hussar.frontend.registry import COUNT, ITEM, REGISTRY, Handler
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Emit, Operand, constant
from hussar.ir import ops
from hussar.ir.function import Callee, Signature, Value
from hussar.ir.types import F64, I32, I64
from hussar.library.numbers.floats import libm
from hussar.library.numbers.integers import plain
from hussar.library.numbers.representation import as_element
from hussar.tensor.graph import Strided, dense
from hussar.types.arrays import Array
from hussar.types.core import FLOAT, FLOAT64, INT, INT64, NONE, UINT64, Number, Static, Type

_F = TypeVar("_F", bound=Callable[..., Any])
Word = Any  # in a routine, a machine word: an address, or an integer that is never checked for overflow


def primitive(handler: Handler) -> Callable[..., Any]:
    """Register a handler under itself as the key, so that routines can call it."""
    return REGISTRY.register(handler, takes_none=True)(handler)


def keeps_classes(routine: _F) -> _F:
    """Mark a routine that joins a user's numbers, which must keep their classes. Other routines convert them."""
    routine.keeps_classes = True  # type: ignore[attr-defined]
    return routine


def _like_first(emit: Emit) -> Callable[..., Any]:
    """Make a primitive for an unchecked operation on numbers of its first operand's type."""

    def handler(site: Site, x: Operand, *rest: Operand) -> Operand:
        return site.compute(number_of(x), emit, x, *[site.convert(y, number_of(x)) for y in rest])

    return primitive(handler)


def _fixed(result: Type, emit: Emit, clobbers: bool = False) -> Callable[..., Any]:
    return primitive(lambda site, *operands: site.compute(result, emit, *operands, clobbers=clobbers))


def _scratch(element: Number) -> Callable[..., Any]:
    """Make a primitive that gives an uninitialised array of a constant length in the frame."""

    def handler(site: Site, length: Operand) -> Operand:
        def emit(e: Emitter, size: Value) -> Strided:
            return dense(e, storage(element.dtype), [size], e.slot(8 * value_of(length)), "C", e.word(0))

        return site.compute(Array(element.dtype, 1, "C", True, view=True), emit, length)

    return primitive(handler)


count = primitive(lambda site, items: site.apply(COUNT, items))
item_at = primitive(lambda site, items, k: site.apply(ITEM, items, k))  # k must be below the count
floor, nearest, truncate, sqrt, copysign = map(
    _like_first, map(plain, (ops.FLOOR, ops.NEAREST, ops.FTRUNC, ops.SQRT, ops.COPYSIGN))
)
fmod, fma, exp, log, log1p, sin, cos, power = map(
    _like_first, map(libm, ("fmod", "fma", "exp", "log", "log1p", "sin", "cos", "pow"))
)
high_product = _like_first(plain(ops.UMULH))
popcount, leading_zeros = _fixed(INT, plain(ops.POPCOUNT)), _fixed(INT, plain(ops.CLZ))  # of 64 bits
ldexp = _fixed(FLOAT, libm("ldexp"))  # the exponent must fit in 32 bits
to_bits = _fixed(INT, lambda e, x: e.convert(ops.TO_BITS, I64, x))
from_bits = _fixed(FLOAT, lambda e, x: e.convert(ops.FROM_BITS, F64, x))
peek = _fixed(INT64, lambda e, address: e.load(I64, address, WORDS))
poke = _fixed(NONE, lambda e, address, x: e.store(address, x, WORDS), clobbers=True)
peek_int = _fixed(INT64, lambda e, address: e.convert(ops.SEXT, I64, e.load(I32, address, WORDS)))
poke_int = _fixed(NONE, lambda e, address, x: e.store(address, e.convert(ops.TRUNC, I32, x), WORDS), clobbers=True)
add_atomically = _fixed(INT64, lambda e, address, n: e.op(ops.ATOMIC_ADD, address, n), clobbers=True)  # gives the old
enter_python, leave_python = _fixed(INT64, Emitter.enter_python), _fixed(NONE, Emitter.leave_python)
scratch_word = _fixed(INT64, lambda e: e.slot(8))  # the address of one, in the frame
scratch_bytes = primitive(lambda site, size: site.compute(INT64, lambda e: e.slot(value_of(size))))
scratch_floats, scratch_ints = _scratch(FLOAT64), _scratch(INT64)


@primitive
def magnitude(site: Site, x: Operand) -> Operand:
    """Return the absolute value of any integer, as np.uint64."""
    if number_of(x).kind != "int":
        return site.convert(x, UINT64)
    return site.compute(UINT64, plain(ops.ABS), site.convert(x, INT))


@primitive
def cast_like(site: Site, x: Operand, model: Operand) -> Operand:
    """Cast a number to the type of the model, wrapping if it does not fit."""
    return as_element(site, x, number_of(model), wraps=True)


@primitive
def has_class(site: Site, x: Operand, cls: Operand) -> Operand:
    """Return whether `type(x) is cls`."""
    assert isinstance(cls.type, Static)
    return constant(x.type.python_class is cls.type.value)


@primitive
def gathered(site: Site, columns: Operand, k: Operand, type: Operand) -> Operand:
    """Make a number of that type from the kth element of each array, which are its parts in order."""
    assert isinstance(type.type, Static)
    whole, parts = type.type.value, [site.apply(ITEM, column, k) for column in site.items(columns)]
    return site.compute(whole, lambda e, *held: held if len(held) > 1 else held[0], *parts)


def _text(operand: Operand) -> str:
    assert isinstance(operand.type, Static)
    return str(operand.type.value)


@primitive
def symbol(site: Site, name: Operand) -> Operand:
    return site.compute(INT64, lambda e: e.symbol(_text(name)))


@primitive
def call_c(site: Site, name: Operand, *words: Operand) -> Operand:
    """Call a C function that takes integers or pointers. Only as much of the result is defined as C's type has."""
    callee = Callee(_text(name), Signature((I64,) * len(words), (I64,)))
    return site.compute(INT64, lambda e, *args: e.call(callee, *args)[0], *[site.convert(x, INT64) for x in words])


@primitive
def call_at(site: Site, address: Operand, *words: Operand) -> Operand:
    return call_c(site, Operand(Static("")), address, *words)  # type: ignore[no-any-return]


@primitive
def seldom(site: Site) -> Operand:
    """Mark the branch that this starts as cold, so that its calls are not inlined."""
    return site.compute(NONE, lambda e: setattr(e.block, "cold", True))
