"""Questions about types and layouts. Most are answered when the function is compiled."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Sequence
from functools import partial

import numpy as np

from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.library.arrays.operands import (
    any_dtype_of,
    as_array,
    common_scalar,
    common_type,
    stored_type,
    type_of,
)
from hussar.library.subscripts import array_type
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.views import is_dense
from hussar.types.arrays import Array
from hussar.types.containers import DictOf, ListOf, SetOf
from hussar.types.core import (
    BOOL,
    FLOAT64,
    INEXACT,
    Constant,
    Number,
    OptionalOf,
    PyObject,
    Static,
    Str,
    TupleOf,
    Virtual,
)
from hussar.types.declared import StructuredArray
from hussar.types.encoded import Encoded, ScalarType

_FLAGS = "flags"  # the maker of the virtual value
_NO_DTYPE = ErrorTemplate(TypeError, ("cannot interpret a Python number or an array as a data type",))


def _if_there(site: Site, optional: Operand, answer: Operand) -> Operand:
    """Return the answer for the optional's item, or False if it is None."""
    if value_of(answer) is None:
        return site.apply(operator.and_, site.is_there(optional), answer)
    return site.is_there(optional) if value_of(answer) else answer


@REGISTRY.register(np.isscalar, takes_none=True)
def _isscalar(site: Site, element: Operand) -> Operand:
    if isinstance(element.type, OptionalOf):
        return _if_there(site, element, _isscalar(site, site.item_of(element)))
    cls = element.type.python_class or object
    return constant(cls in np.ScalarType or issubclass(cls, np.generic | numbers.Number))


@REGISTRY.register(np.iscomplexobj, takes_none=True)
def _iscomplexobj(site: Site, x: Operand) -> Operand:
    type = x.type
    if isinstance(type, OptionalOf):
        if isinstance(type.item, ListOf | TupleOf):
            raise NotApplicable("Test it for None first.")
        return _if_there(site, x, _iscomplexobj(site, site.item_of(x)))
    if isinstance(type, Number | Constant):
        return constant(number_of(x).kind == "complex")
    if isinstance(type, Static):
        return constant(np.iscomplexobj(type.value))
    if isinstance(type, Str | DictOf | SetOf | StructuredArray | PyObject):
        return constant(False)
    array = as_array(site, x)
    if type_of(array).scalar.kind != "complex":
        return constant(False)
    if isinstance(type, Array):
        return constant(True)
    return site.apply(operator.gt, site.apply(np.size, array), constant(0))  # an empty list gives an array of floats


@REGISTRY.register(np.isrealobj, takes_none=True)
def _isrealobj(site: Site, x: Operand) -> Operand:
    return site.apply(operator.not_, _iscomplexobj(site, x))


def _promoted(site: Site, given: Sequence[ScalarType]) -> Operand:
    """Promote types to a dtype. Python's numbers count only by their kinds, unless there is nothing else."""
    types = [x for x in given if isinstance(x, Number)]
    if len(types) < len(given):
        return Operand(Static(np.dtype(common_scalar(site, given).name)))
    common = common_type(site, [x for x in types if not x.python] or types)
    for number in sorted(types, key=lambda number: number.kind not in INEXACT):
        common = site.semantics.promote(common, number)
    return Operand(Static(np.dtype(common.name)))


def _type_named_by(site: Site, x: Operand) -> ScalarType:
    """Return the type that a dtype, a class or None stands for, or that a number or an array's elements have."""
    if isinstance(x.type, Static):
        return any_dtype_of(x, FLOAT64)
    x = site.present(x)
    return stored_type(x) if isinstance(x.type, Array | Encoded) else number_of(x)


@REGISTRY.register(np.result_type, takes_none=True)
def _result_type(site: Site, first: Operand, /, *rest: Operand) -> Operand:
    if not rest and isinstance(first.type, Constant):  # by itself, a large int counts by its value
        return Operand(Static(np.result_type(first.type.number.scalar_class(first.type.value))))
    return _promoted(site, [_type_named_by(site, x) for x in (first, *rest)])


@REGISTRY.register(np.promote_types)
def _promote_types(site: Site, type1: Operand, type2: Operand, /) -> Operand:
    given = type1, type2
    types = [_type_named_by(site, x) for x in given]
    if any(number.python for number in types) or any(isinstance(x.type, Array) for x in given):
        site.fail(_NO_DTYPE)
    return _promoted(site, types)


@REGISTRY.register(np.issubdtype, takes_none=True)
def _issubdtype(site: Site, arg1: Operand, arg2: Operand) -> Operand:
    if not (isinstance(arg1.type, Static) and isinstance(arg2.type, Static)):
        raise NotApplicable("It takes dtypes or classes.")
    try:
        return constant(np.issubdtype(arg1.type.value, arg2.type.value))
    except TypeError as error:
        raise NotApplicable(str(error)) from None


@REGISTRY.register(".flags")
def _flags(site: Site, array: Operand) -> Operand:
    array_type(array)
    return pack([array], _FLAGS)


def _contiguous(layout: str, site: Site, flags: Operand) -> Operand:
    if not (isinstance(flags.type, Virtual) and flags.type.maker == _FLAGS):
        raise NotApplicable
    (array,) = site.items(flags)
    type = type_of(array)
    if type.layout == layout or (type.ndim < 2 and type.layout != "A"):
        return constant(True)
    return site.compute(BOOL, lambda e, array: is_dense(e, array, layout), array)


REGISTRY.register(".c_contiguous", ".contiguous")(partial(_contiguous, "C"))
REGISTRY.register(".f_contiguous")(partial(_contiguous, "F"))
