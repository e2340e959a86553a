"""Runs loops of dates and durations. A real ufunc would not see their units, so it is given their counts."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

_FOLDS = ("reduce", "accumulate", "reduceat")


def as_counts(dtypes: Sequence[str]) -> list[str]:
    return ["int64" if np.dtype(name).kind in "mM" else name for name in dtypes]


def _counts(x: Any, dtype: np.dtype[Any]) -> Any:
    array = np.asanyarray(x, dtype)
    return array.view(np.int64) if dtype.kind in "mM" else array


def _fits(x: Any, dtype: np.dtype[Any]) -> bool:
    is_weak = type(x) in (int, float, complex) and dtype.kind not in "mM"
    return np.can_cast(np.asarray(x).dtype, dtype, "same_kind" if is_weak else "safe")


class TimeLoops:
    """Stands for one ufunc. Each of its `loops` has the types of the operands, and a real ufunc of their counts."""

    def __init__(self, name: str, inputs: int, loops: Sequence[tuple[Sequence[np.dtype[Any]], Any]]) -> None:
        self.__name__, self.nin, self._loops = name, inputs, loops
        self.nout = len(loops[0][0]) - inputs
        for method in (*_FOLDS, "outer", "at"):
            setattr(self, method, partial(self._run, method))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._run("__call__", *args, **kwargs)

    def resolve_dtypes(self, given: Sequence[Any], **options: Any) -> Sequence[np.dtype[Any]]:
        return self._choice([x(0) if isinstance(x, type) else np.zeros((), x) for x in given[: self.nin]], None)[0]

    def _choice(self, inputs: Sequence[Any], wanted: Any) -> tuple[Sequence[np.dtype[Any]], Any]:
        for dtypes, ufunc in self._loops:
            if all(map(_fits, inputs, dtypes)) and (wanted is None or wanted == dtypes[-1]):
                return dtypes, ufunc
        raise TypeError(f"{self.__name__}() has no loop for {', '.join([str(np.asarray(x).dtype) for x in inputs])}")

    def _run(self, method: str, /, *args: Any, **kwargs: Any) -> Any:
        given, outs = list(args), kwargs.pop("out", ())
        if method == "__call__" and len(given) > self.nin:
            given, outs = given[: self.nin], given[self.nin :]
        places = [0] * self.nin if method in _FOLDS else [n for n in range(len(given)) if (method, n) != ("at", 1)]
        dtypes, ufunc = self._choice([given[n] for n in places], kwargs.pop("dtype", None))
        results = dtypes[self.nin :]
        if method in (*_FOLDS, "at") and dtypes[0] != results[0]:
            raise TypeError(f"{self.__name__}.{method}() needs a loop whose result has the type of its first operand")
        outs = [*outs, *[None] * (len(results) - len(outs))]
        for target, dtype in zip([given[0]] if method == "at" else outs, results, strict=False):
            if target is not None and target.dtype != dtype:
                raise TypeError(f"{self.__name__}() gives {dtype}, and cannot store that in {target.dtype}")
        for n, dtype in zip(places, dtypes, strict=False):
            given[n] = _counts(args[n], dtype)
        if kwargs.get("initial") is not None:
            kwargs["initial"] = _counts(kwargs["initial"], results[0])[()]
        if any(out is not None for out in outs):
            kwargs["out"] = tuple([x if x is None else _counts(x, t) for x, t in zip(outs, results, strict=True)])
        made = getattr(ufunc, method)(*given, **kwargs)
        if method == "at" or not results:
            return made
        found = zip(made if len(results) > 1 else [made], outs, results, strict=True)
        values = [x.view(dtype) if out is None else out for x, out, dtype in found]
        return tuple(values) if len(values) > 1 else values[0]
