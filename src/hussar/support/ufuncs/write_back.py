"""Calls a generalised ufunc that may change inputs which it has not named in `writable_args`.

NumPy would cast such an input into a temporary array, and drop the changes with it. So the cast is made here, and
what the function has changed is copied back. An input that it leaves alone may be of any dtype, and read-only.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np


def call_with_write_back(
    ufunc: np.ufunc, args: Sequence[Any], kwargs: dict[str, Any], inputs: Sequence[int], drops: bool
) -> Any:
    """Call the ufunc, and see that its changes to the numbered inputs arrive or raise.

    If it `drops`, as Numba does, then what is written to an input that was cast is lost.
    """
    if drops:
        arrays = [n for n in inputs if isinstance(args[n], np.ndarray)]  # a Python number must keep its weak type
        return ufunc(*[np.require(x, None, "W") if n in arrays else x for n, x in enumerate(args)], **kwargs)
    dtypes = _loop_dtypes(ufunc, args, kwargs)
    passed, copied = list(args), []
    for number in inputs:
        given = args[number]
        if isinstance(given, np.ndarray) and not (given.dtype == dtypes[number] and given.flags.behaved):
            passed[number] = given.astype(dtypes[number])
            copied.append((number, passed[number].copy()))
    try:
        return ufunc(*passed, **kwargs)
    finally:
        for number, before in copied:
            _write_back(args[number], before, passed[number], f"{ufunc.__name__}() changed its input {number}")


def _loop_dtypes(ufunc: np.ufunc, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[np.dtype[Any], ...]:
    """Return the dtypes of the loop that NumPy will choose."""
    given = [type(x) if type(x) in (int, float, complex) else np.asarray(x).dtype for x in args[: ufunc.nin]]
    outputs = [None if x is None else np.asarray(x).dtype for x in kwargs.get("out", [None] * ufunc.nout)]
    options = {name: kwargs[name] for name in ("signature", "casting") if kwargs.get(name) is not None}
    if kwargs.get("dtype") is not None:
        options["signature"] = (None,) * ufunc.nin + (kwargs["dtype"],) * ufunc.nout
    return ufunc.resolve_dtypes((*given, *outputs), **options)


def _write_back(target: Any, before: Any, after: Any, subject: str) -> None:
    bits = f"V{after.itemsize}"  # so that a NaN equals itself
    changed = after.view(bits) != before.view(bits)
    if not changed.any():
        return
    if not target.flags.writeable:
        raise ValueError(f"{subject}, which is read-only. Pass a copy")
    if not np.can_cast(after.dtype, target.dtype, "same_kind"):
        raise TypeError(f"{subject}, which was cast from {target.dtype} to {after.dtype}. Cast it before the call")
    np.copyto(target, after, where=changed)
