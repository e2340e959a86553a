"""The real functions of `scipy.special`, as direct calls of SciPy's C code. Any other use is left to a typed call."""

from __future__ import annotations

import ctypes
import operator
import sys
from functools import cache
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.registry import FOREIGN_UFUNC, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Callee, Signature, Value
from hussar.ir.types import F64, I32
from hussar.library.foreign.special_exports import SPECIAL, special_function
from hussar.support.suppress_warnings import Quiet
from hussar.types.core import FLOAT64, INT64, Number

_PARAMETERS = {"float64": ("d", FLOAT64, ctypes.c_double), "int64": ("n", INT64, ctypes.c_int64)}
_SAMPLES = (0.3, 2.0, 0.85, 7.5, -1.5, 3.0, 0.0)


@REGISTRY.register(FOREIGN_UFUNC)
def _call(site: Site, ufunc: np.ufunc, /, *operands: Operand) -> Operand:
    special = sys.modules.get("scipy.special")
    if not special or ELSEWHERE.get() or getattr(special, ufunc.__name__, None) is not ufunc:
        raise NotApplicable
    if any(action != "ignore" for error, action in special.geterr().items() if error != "memory"):
        raise NotApplicable
    if not (found := _direct(ufunc, tuple(map(number_of, operands)))):
        raise NotApplicable
    symbol, types = found
    if ufunc.__name__ == "expit":  # which is SciPy's formula, and can be vectorised
        decay = site.apply(np.exp, site.apply(operator.neg, site.convert(operands[0], FLOAT64)))
        return site.apply(operator.truediv, constant(1), site.apply(operator.add, constant(1), decay))

    def emit(e: Emitter, *values: Value) -> Value:
        arguments = *values, e.const(I32, 0)
        if len(values) == 1:  # with an order or a degree, a call could take too long to be made ahead of its condition
            return e.append(ops.PURE_CALL, F64, arguments, symbol)
        return e.call(Callee(symbol, Signature(tuple([x.type for x in arguments]), (F64,))), *arguments)[0]

    return site.compute(FLOAT64, emit, *map(site.convert, operands, types))


@cache
def _direct(ufunc: Any, numbers: tuple[Number, ...]) -> tuple[str, list[Number]] | None:
    """Find the symbol and the parameters of the C function that gives, on samples, just what the ufunc does."""
    if (len(numbers), ufunc.nout) != (ufunc.nin, 1) or not hasattr(ufunc, "resolve_dtypes"):
        return None
    if np.lib.NumpyVersion(np.__version__).major < 2 and any(number.bits != 64 for number in numbers):
        return None  # the loop would depend on the values
    given = [x.scalar_class if x.python and x.kind != "bool" else np.dtype(x.name) for x in numbers]
    try:
        *inputs, output = [dtype.name for dtype in Quiet(ufunc.resolve_dtypes, Warning)((*given, None))]
    except TypeError:
        return None
    if output != "float64" or not set(inputs) <= _PARAMETERS.keys():
        return None
    letters, types, c_types = zip(*map(_PARAMETERS.__getitem__, inputs), strict=True)
    if not (address := special_function(symbol := f"{SPECIAL}{ufunc.__name__}.{''.join(letters)}")):
        return None
    function = ctypes.PYFUNCTYPE(ctypes.c_double, *c_types, ctypes.c_int)(address)
    for start in range(len(_SAMPLES)):
        row = [(_SAMPLES * 2)[start + place] for place in range(len(numbers))]
        samples = [
            x.scalar_class(abs(value) if x.kind == "uint" else value) for x, value in zip(numbers, row, strict=True)
        ]
        converted = [type.scalar_class(sample).item() for type, sample in zip(types, samples, strict=True)]
        try:
            expected, actual = Quiet(ufunc, Warning)(*samples), Quiet(function, Warning)(*converted, 0)
        except (ArithmeticError, TypeError, ValueError):
            return None
        if repr(expected) != repr(np.float64(actual)):
            return None
    return symbol, list(types)
