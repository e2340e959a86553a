"""Makes ndarrays of the arrays of compiled code, and is the allocator through which NumPy frees and resizes them."""

from __future__ import annotations

from hussar.library.memory.heap import CAPACITY, GIVEN, OBJECT, discard, obtain
from hussar.library.primitives import Word, call_c, peek, peek_int, poke, poke_int, symbol
from hussar.types.object_layout import (
    ARRAY_DATA,
    ARRAY_DTYPE,
    ARRAY_FLAGS,
    ARRAY_HANDLER,
    ARRAY_NDIM,
    ARRAY_SHAPE,
    ARRAY_STRIDES,
    C_CONTIGUOUS,
    DTYPE_NUMBER,
    F_CONTIGUOUS,
    OWNS_DATA,
    WRITEABLE,
)

# What is known of an array: it does not own its data, is read-only, is no view, or is not its owner's object.
VIEW, READ_ONLY, WHOLE, DERIVED = 1, 2, 4, 8
_UINT8 = 2  # NumPy's number for it
_NUMBERS = 256  # of dtypes. From here on, one is the address of a dtype
_TRACED_DOMAIN = 389047  # np.lib.tracemalloc_domain


def _is_same(array: Word, number: Word, ndim: Word, axes: Word, data: Word) -> bool:
    if peek(array + ARRAY_DATA) != data or peek_int(array + ARRAY_NDIM) != ndim:
        return False
    empty, even = False, True
    for axis in range(ndim):
        length = peek(axes + 8 * axis)
        if peek(peek(array + ARRAY_SHAPE) + 8 * axis) != length:
            return False
        empty |= length == 0
        even &= length == 1 or peek(peek(array + ARRAY_STRIDES) + 8 * axis) == peek(axes + 8 * (ndim + axis))
    if not 0 <= number < _NUMBERS:
        return bool((empty or even) and call_c("numpy.PyArray_EquivTypes", peek(array + ARRAY_DTYPE), number) & 0xFF)
    own = peek_int(peek(array + ARRAY_DTYPE) + DTYPE_NUMBER)
    return bool((empty or even) and call_c("numpy.PyArray_EquivTypenums", own, number) & 0xFF)


def _new(number: Word, ndim: Word, shape: Word, strides: Word, data: Word, flags: Word) -> Word:
    cls = symbol("numpy.PyArray_Type")
    if not 0 <= number < _NUMBERS:
        return call_c(
            "numpy.PyArray_NewFromDescr", cls, call_c("Py_NewRef", number), ndim, shape, strides, data, flags, 0
        )
    return call_c("numpy.PyArray_New", cls, ndim, shape, number, strides, data, 0, flags, 0)


def _extent(array: Word, capacity: Word) -> Word:
    """Return the bytes that a dense array takes of its block."""
    size = 0
    for offset in range(0, 8 * peek_int(array + ARRAY_NDIM), 8):
        size = max(size, peek(peek(array + ARRAY_SHAPE) + offset) * peek(peek(array + ARRAY_STRIDES) + offset))
    return size if 0 < size < capacity else capacity


def _zero_strides_if_empty(array: Word) -> None:
    """Zero the strides of an empty array, as NumPy does."""
    size = 8 * peek_int(array + ARRAY_NDIM)
    for offset in range(0, size, 8):
        if peek(peek(array + ARRAY_SHAPE) + offset) == 0:
            call_c("memset", peek(array + ARRAY_STRIDES), 0, size)


def _give(block: Word, array: Word) -> None:
    """Give a block to an array, taking over the caller's reference. NumPy itself tells tracemalloc of later changes."""
    call_c("PyTraceMalloc_Track", _TRACED_DOMAIN, block, _extent(array, peek(block + CAPACITY)))
    poke(array + ARRAY_HANDLER, call_c("Py_NewRef", symbol("numpy.hussar_handler")))
    poke_int(array + ARRAY_FLAGS, peek_int(array + ARRAY_FLAGS) | OWNS_DATA)
    poke(block + OBJECT, array)
    poke(block + GIVEN, 1)


def make(number: Word, ndim: Word, axes: Word, data: Word, owner: Word, traits: Word) -> Word:
    """Make an ndarray, or return 0 with an exception set. `axes` is the address of the lengths and then the strides."""
    block = owner - 1
    base = peek(block + OBJECT) if owner & 1 else owner
    if base and not traits & DERIVED and _is_same(base, number, ndim, axes, data):
        return call_c("Py_NewRef", base)
    flags = 0 if traits & READ_ONLY else WRITEABLE
    array = _new(number, ndim, axes, axes + 8 * ndim, data, flags)
    if array == 0:
        return array
    if base == 0:
        dense = traits & WHOLE or peek_int(array + ARRAY_FLAGS) & (C_CONTIGUOUS | F_CONTIGUOUS)
        if not traits & VIEW and data == block and dense:
            _zero_strides_if_empty(array)
            _give(block, array)
            return call_c("Py_NewRef", array)
        base = _new(_UINT8, 1, block + CAPACITY, 0, block, WRITEABLE)
        if base == 0:
            call_c("Py_DecRef", array)
            return base
        _give(block, base)
    call_c("numpy.PyArray_SetBaseObject", array, call_c("Py_NewRef", base))  # fails only for a second base
    return array


def malloc(context: Word, size: Word) -> Word:
    return obtain(size, 0)


def calloc(context: Word, count: Word, size: Word) -> Word:
    return obtain(count * size, 1)


def realloc(context: Word, block: Word, size: Word) -> Word:
    moved = obtain(size, 0)
    if moved and block:
        call_c("memcpy", moved, block, min(size, peek(block + CAPACITY)))
        discard(block)
    return moved


def free(context: Word, block: Word, size: Word) -> Word:
    return discard(block) if block else 0
