"""The ufuncs of a built module. A loop is built whole for each level of the CPU."""

from __future__ import annotations

import inspect
from typing import cast

from hussar.building.image import Image, Pieces
from hussar.building.placeholders import MODULE_NAME, AtLoad, Made
from hussar.runtime.ufuncs.base import Ufunc
from hussar.support.built.linking import measure_thread
from hussar.support.built.ufuncs import Guarded, plain_ufunc
from hussar.support.ufuncs.numpy_ufunc import UfuncShape, numpy_ufunc


def add_ufunc(image: Image, name: str, ufunc: Ufunc) -> object:
    """Add the ufunc's loops to the image, and return what stands for the module's attribute."""
    shape, loops, recursive, writes_inputs = _shape(ufunc), [], False, False
    for signature in ufunc._declared:
        versions = [ufunc.loop(signature, to) for to in image.destinations(f"{name}.")]
        code = AtLoad("code", *[cast(Pieces, loop.native).numbers[0] for loop in versions])
        loops.append(([element.name for element in versions[0].elements], code))
        recursive |= versions[0].recursive
        writes_inputs |= any(loop.writes_inputs for loop in versions)
    made = Made(numpy_ufunc, (shape, loops))
    return _guarded(ufunc, made, recursive, writes_inputs) if recursive or writes_inputs else made


def in_plain_python(ufunc: Ufunc) -> Made:
    """Return what stands for a ufunc whose loops call its Python function."""
    ufunc._declared_ufunc()
    loops = [(loop.signature.parameters, loop.elements) for loop in ufunc._loops]
    shape = _shape(ufunc)
    return _guarded(ufunc, Made(plain_ufunc, (shape, ufunc.py_func, loops)), False, writes_inputs=bool(shape.layout))


def _guarded(ufunc: Ufunc, made: Made, recursive: bool, writes_inputs: bool) -> Made:
    shape, drops = _shape(ufunc), ufunc._jitted.options.semantics.casts_wrap
    inputs = [number for number in range(shape.inputs) if writes_inputs and number not in shape.written]
    return Made(Guarded, (made, measure_thread if recursive else None, inputs, drops, MODULE_NAME))


def _shape(ufunc: Ufunc) -> UfuncShape:
    return ufunc.shape()._replace(doc=inspect.getdoc(ufunc.py_func))
