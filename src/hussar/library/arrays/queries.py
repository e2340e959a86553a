"""Questions about types and layouts. Most are answered when the function is compiled."""

from __future__ import annotations

from functools import partial

import numpy as np

from hussar.frontend.model.types import BOOL, INEXACT, Array, Constant, Number, OptionalOf, Record, Static
from hussar.frontend.registry import Refusal
from hussar.frontend.site import Site, number_of, pack
from hussar.frontend.typed import Operand, constant
from hussar.library import REGISTRY
from hussar.library.arrays.operands import as_array, common_type, dtype_of, numpy_type, type_of
from hussar.library.subscripts import array_type
from hussar.tensor.views import is_dense

_FLAGS = "flags"  # the maker of the record


@REGISTRY.register(np.isscalar, takes_none=True)
def _isscalar(site: Site, element: Operand) -> Operand:
    type = element.type
    if isinstance(type, OptionalOf):
        raise Refusal("Test it for None first.")
    return constant(np.isscalar(type.value) if isinstance(type, Static) else isinstance(type, Number | Constant))


def _is_complex(wanted: bool, site: Site, x: Operand) -> Operand:
    number = number_of(x) if isinstance(x.type, Number | Constant) else type_of(as_array(site, x)).element
    return constant((number.kind == "complex") == wanted)


REGISTRY.register(np.iscomplexobj)(partial(_is_complex, True))
REGISTRY.register(np.isrealobj)(partial(_is_complex, False))


@REGISTRY.register(np.result_type, np.promote_types)
def _result_type(site: Site, first: Operand, /, *rest: Operand) -> Operand:
    numbers = [
        dtype_of(x, BOOL)
        if isinstance(x.type, Static)
        else numpy_type(x)
        if isinstance(x.type, Array)
        else number_of(x)
        for x in (first, *rest)
    ]
    common = common_type(site, [x for x in numbers if not x.python] or numbers)
    for number in sorted(numbers, key=lambda number: number.kind not in INEXACT):
        common = site.arithmetic.promote(common, number)
    return Operand(Static(np.dtype(common.name)))


@REGISTRY.register(np.issubdtype)
def _issubdtype(site: Site, arg1: Operand, arg2: Operand) -> Operand:
    if not (isinstance(arg1.type, Static) and isinstance(arg2.type, Static)):
        raise Refusal("It takes dtypes or classes.")
    try:
        return constant(np.issubdtype(arg1.type.value, arg2.type.value))
    except TypeError as error:
        raise Refusal(str(error)) from None


@REGISTRY.register(".flags")
def _flags(site: Site, array: Operand) -> Operand:
    array_type(array)
    return pack([array], _FLAGS)


def _contiguous(layout: str, site: Site, flags: Operand) -> Operand:
    if not (isinstance(flags.type, Record) and flags.type.maker == _FLAGS):
        raise Refusal
    (array,) = site.items(flags)
    type = type_of(array)
    if type.layout == layout or (type.ndim < 2 and type.layout != "A"):
        return constant(True)
    return site.compute(BOOL, lambda e, array: is_dense(e, array, layout), array)


REGISTRY.register(".c_contiguous", ".contiguous")(partial(_contiguous, "C"))
REGISTRY.register(".f_contiguous")(partial(_contiguous, "F"))
