"""The dtypes that Numba gives to ufuncs, to operators on arrays and to reductions."""

from __future__ import annotations

import ast
import operator
from functools import cache, partial
from typing import Any

import numpy as np

from hussar.frontend.inference.operators import IN_PLACE
from hussar.frontend.registry import Handler, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.library.numbers.numpy_functions import OPERATORS
from hussar.numba import fused
from hussar.numba.casts import Case, cast, numba_type
from hussar.types.arrays import Array, element_of
from hussar.types.core import FLOAT64, INEXACT, Constant, Number, Static

UFUNCS: dict[object, np.ufunc] = {key: ufunc for ufunc, key in OPERATORS.items()} | {operator.pow: np.power}
UPDATES = {update: UFUNCS[key] for key, update in IN_PLACE.items() if key in UFUNCS}


@cache
def _loop(ufunc: np.ufunc, given: Case) -> Case:
    """Return the types of NumPy's first loop that fits. Beside a float, an integer may become any float."""
    mixed = len({number.kind in INEXACT for number in given if number.kind != "bool"}) > 1

    def takes(code: str, number: Number) -> bool:
        loosely = mixed and code in "fdFD" and number.kind not in INEXACT
        return code in "?bBhHiIlLqQfdFD" and (loosely or np.can_cast(number.name, code))

    for loop in ufunc.types:
        if all(map(takes, loop, given)) and "e" not in loop:
            return tuple([element_of(np.dtype(code)) for code in loop.replace("->", "")])
    raise NotApplicable


def by_loop(ufunc: np.ufunc, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    inputs, outputs = operands[: ufunc.nin], operands[ufunc.nin :]
    if keywords or len(inputs) < ufunc.nin:
        return site.apply(ufunc, *operands, **keywords)
    loop = _loop(ufunc, tuple(map(numba_type, inputs)))
    origins, element = fused.origins(site, inputs), loop[-1]
    is_operator = not isinstance(site.node, ast.Call)
    wraps = is_operator and ufunc in fused.WRAPPING and element.kind not in INEXACT and element.bits < 64
    if not wraps and origins != list(inputs):
        inputs = tuple([fused.unwrapped(site, origin) for origin in origins])
        if is_operator and element.kind in ("int", "uint"):
            inputs = tuple(fused.as_words(site, inputs))
        loop = _loop(ufunc, tuple(map(numba_type, inputs)))
    result = site.apply(ufunc, *map(partial(cast, site), inputs, loop))
    if wraps:
        fused.note(site, result, ufunc, origins)
    elif loop[-1] is not element and ufunc.nout == 1:
        result = cast(site, result, element)
    for out in outputs:
        if not isinstance(out.type, Array) or ufunc.nout > 1:
            raise NotApplicable("The output must be one array.")
        if numba_type(result).kind in INEXACT and out.type.element.kind not in (numba_type(result).kind, "complex"):
            raise NotApplicable(f"The result is {numba_type(result).name}, which the output cannot hold.")
        site.apply(operator.setitem, out, Operand(Static(...)), cast(site, result, out.type.element))
    return outputs[0] if outputs else result


def update(ufunc: np.ufunc, site: Site, array: Operand, change: Operand, /) -> Operand:
    return by_loop(ufunc, site, array, change, array)


def _in_double(key: object, site: Site, array: Operand, /, *rest: Operand, **keywords: Operand) -> Operand:
    wide = site.semantics.promote(numba_type(array), FLOAT64)
    return site.apply(key, cast(site, array, wide), *rest, **keywords)


def _where(site: Site, condition: Operand, /, *sides: Operand) -> Operand:
    return site.apply(np.where, condition, *[cast(site, x, numba_type(x)) for x in sides])


def _quantile(key: object, site: Site, /, a: Operand, q: Operand, *rest: Operand, **keywords: Operand) -> Operand:
    """Ask for a fraction that is a float, since NumPy keeps the array's dtype for an integer."""
    if isinstance(q.type, Number | Constant | Array) and numba_type(q).kind not in INEXACT:
        q = cast(site, q, FLOAT64)
    return site.apply_or_call(key, a, q, *rest, **keywords)


_DOUBLES: list[Any] = [np.var, np.std, np.nanmean, np.nanvar, np.nanstd, ".var()", ".std()"]
ON_ARRAYS: dict[object, Handler] = {key: partial(_in_double, key) for key in _DOUBLES} | {np.where: _where}
ON_ARRAYS |= {key: partial(_quantile, key) for key in (np.quantile, np.nanquantile)}
