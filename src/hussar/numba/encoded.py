"""Where Numba differs from NumPy on dates, durations and half floats."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial

import numpy as np

from hussar.frontend.inference.operators import goes_by_element
from hussar.frontend.registry import Handler
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.numba.casts import cast, numba_type
from hussar.numba.functions import FUNCTIONS
from hussar.types.arrays import Array
from hussar.types.core import INT, Type
from hussar.types.encoded import Half, Time


def _count(site: Site, x: Operand, /) -> Operand:
    return site.convert(site.apply(np.int64, x), INT)


def _hash(site: Site, x: Operand, /) -> Operand:
    return site.compute(INT, lambda e, count: e.pick(e.fold(ops.EQ, count, -1), -2, count), _count(site, x))


def _beside_half(key: object, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    """Apply an operation in which a Python number does not give way to a half float."""
    return site.apply(key, *[cast(site, x, numba_type(x)) if x.type.members else x for x in operands], **keywords)


def _extreme(key: object, site: Site, /, *operands: Operand) -> Operand:
    from hussar.library.encoded.halves import single

    return FUNCTIONS[key](site, *[single(site, site.present(x)) for x in operands])


def handler_for(key: object, types: Sequence[Type]) -> Handler | None:
    if len(types) == 1 and isinstance(types[0], Time):
        is_counted = key is int or (key is hash and not types[0].is_generic)  # NumPy may refuse that one
        return (_count if key is int else _hash) if is_counted else None
    has_halves = any(isinstance(type.scalar if isinstance(type, Array) else type, Half) for type in types)
    if has_halves and key in (min, max) and any(type.members for type in types):
        return partial(_extreme, key)
    return partial(_beside_half, key) if has_halves and goes_by_element(key) and key is not operator.pow else None
