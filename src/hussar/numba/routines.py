"""The longer parts of Numba's arithmetic, in the Python that Hussar compiles. Their numbers are NumPy's."""

from __future__ import annotations

from typing import Any

import numpy as np


def whole_power(x: Any, y: Any) -> Any:
    if y < 0:
        if x == 0:
            raise ZeroDivisionError("0 cannot be raised to a negative power")
        if x != 1 and x != -1:
            return x.dtype.type(0)
    return _squares(x, np.uint64(abs(y)))


def real_power(x: Any, y: Any) -> Any:
    count = np.uint64(abs(np.int64(y))) if y < 0 else np.uint64(y)
    if count > 0x10000:
        return x.dtype.type(np.float64(x) ** np.float64(y))
    product = _squares(x, count)
    if y < 0 and product == 0:
        raise ZeroDivisionError("division by zero")
    return 1 / product if y < 0 else product


def _squares(x: Any, count: Any) -> Any:
    result = x.dtype.type(1)
    while count:
        if count & 1:
            result *= x
        x, count = x * x, count >> 1
    return result


def round_to_digits(x: Any, digits: Any) -> Any:
    """Round by scaling, as Numba does. Python goes through the decimal digits."""
    ten = np.float64(10)
    if not np.isfinite(x):
        return x
    if digits < 0:
        return np.rint(x / real_power(ten, -digits)) * real_power(ten, -digits)
    first, second = real_power(ten, digits - 22 if digits > 22 else digits), 1e22 if digits > 22 else 1.0
    scaled = x * first * second
    return x if np.isinf(scaled) else np.rint(scaled) / second / first


def total(items: Any, start: Any) -> Any:
    """Add up the items. Unlike the other routines here, this is compiled with Numba's arithmetic."""
    for item in items:
        start = start + item
    return start


def append_all(items: Any, others: Any) -> None:
    """Extend a typed list. This and the next are compiled with Numba's arithmetic too, which casts each item."""
    for item in others:
        items.append(item)


def set_all(table: Any, pairs: Any) -> None:
    for key, value in pairs:
        table[key] = value
