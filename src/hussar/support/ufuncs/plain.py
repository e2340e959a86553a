"""Inner loops that call the plain function, for HUSSAR_DISABLE. NumPy drives them as it does compiled ones."""

from __future__ import annotations

import ctypes
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from hussar.support.ufuncs.layouts import CoreLayout
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import Type
from hussar.types.encoded import ScalarType

_WORDS = ctypes.POINTER(ctypes.c_ssize_t)
_LOOP = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_size_t), _WORDS, _WORDS, ctypes.c_void_p)
_pending = threading.local()  # its `error`, as none can leave a callback


class Callback(NamedTuple):
    """A ctypes callback that takes the place of a `Native`."""

    address: int | None
    held: object


class Raising:
    """Wraps a ufunc of plain loops, and raises what the function raised inside it."""

    def __init__(self, ufunc: np.ufunc) -> None:
        self._ufunc = ufunc

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _raising(self._ufunc, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._ufunc, name)
        return partial(_raising, found) if callable(found) else found


def _raising(method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    try:
        return method(*args, **kwargs)
    finally:
        if error := vars(_pending).pop("error", None):
            raise error


def plain_loop(
    function: Callable[..., Any],
    parameters: Sequence[Type],
    elements: Sequence[ScalarType],
    layout: CoreLayout | None = None,
) -> Any:
    """Make a loop that calls the Python function. Without a layout, its result goes to the last operand."""
    cores, axes = (layout.cores, layout.axes) if layout else ([()] * len(elements), ())

    def operands(data: Any, lengths: Any, steps: Any) -> Iterator[Any]:
        inner = iter(steps[len(cores) : len(cores) + sum(map(len, cores))])
        for number, (element, core) in enumerate(zip(elements, cores, strict=True)):
            memory: Any = (ctypes.c_char * (element.bits // 8)).from_address(data[number])
            first = np.frombuffer(memory, element.name)
            shape = [lengths[1 + axes.index(axis)] for axis in core] or [1]
            strides = [next(inner) for _ in core] or [first.itemsize]
            yield as_strided(first, [lengths[0], *shape], [steps[number], *strides])

    def loop(data: Any, lengths: Any, steps: Any, _: object) -> None:
        try:
            if vars(_pending):  # an earlier run has failed
                return
            for row in zip(*operands(data, lengths, steps), strict=True):
                result = function(*map(_argument, parameters, row))
                if not layout:
                    row[-1][:] = np.array(result)
        except BaseException as error:
            _pending.error = error

    callback = _LOOP(loop)
    return Callback(ctypes.cast(callback, ctypes.c_void_p).value, callback)


def _argument(parameter: Any, core: Any) -> object:
    if isinstance(parameter, Array):
        return core
    return core.item() if parameter.python else core[0]
