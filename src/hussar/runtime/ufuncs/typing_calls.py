"""What the two kinds of ufunc share in typing: their loops' routines, and the choice of a loop in compiled code."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from hussar.driver.backends import Backend
from hussar.driver.compiler import optimised
from hussar.errors import CompileError
from hussar.frontend.options import Options
from hussar.frontend.program import Program
from hussar.frontend.typed import Operand
from hussar.support.matching import Declared
from hussar.types.arrays import Array
from hussar.types.callables import Step
from hussar.types.core import Number, Static, Type
from hussar.types.encoded import Half, ScalarType, Time

_KINDS = {"bool": 0, "int": 1, "uint": 1, "float": 2, "f": 2, "complex": 3, "m": 1, "M": -1}


def routine_program(
    backend: Backend, routine: Callable[..., None], step: Callable[..., Operand], *types: Type
) -> Program:
    """Compile a loop's routine. Its first argument is a function, whose calls are typed by `step`."""
    assert isinstance(routine, FunctionType)
    return optimised(routine, [Static(Step(step)), *types], Options(), backend, library=True)


def element_in(type: Type) -> ScalarType:
    """Return the type in which NumPy stores a number, or an array's elements."""
    number = type.scalar if isinstance(type, Array) else type
    if not isinstance(number, Number | Time | Half):
        raise CompileError(f"a ufunc deals in numbers and arrays of them, and not in {type}")
    return number.dtype.scalar


def first_fitting(name: str, signatures: Sequence[Declared], given: Sequence[Type], weak: bool) -> Declared:
    """Return the first signature that all inputs can be cast to safely, as NumPy chooses.

    If `weak`, a Python number can be any type of its kind, unless its kind is higher than those of the others.
    """
    python = [isinstance(type, Number) and type.python and weak for type in given]
    elements = list(map(element_in, given))
    highest = max([_KINDS[x.kind] for x, own in zip(elements, python, strict=True) if not own], default=-1)

    def fits(source: ScalarType, own: bool, parameter: Any) -> bool:
        target = element_in(parameter)
        if own and _KINDS[source.kind] <= min(highest, _KINDS[target.kind]):
            return True
        return np.can_cast(source.name, target.name)

    for signature in signatures:
        if all(map(fits, elements, python, signature.parameters)):
            return signature
    listed = ", ".join(map(str, signatures))
    raise CompileError(f"{name}{Declared(tuple(given))} fits none of its signatures: {listed}", "Cast the arguments.")
