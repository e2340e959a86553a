"""What a call did, as plain data, and how two such outcomes differ."""

from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import islice

import numpy as np

_TOLERANCE = {2: 1e-2, 4: 1e-4, 8: 1e-7}  # by a float's size, relative to an item or to its array's median


class Share(float):
    """A share that a chaotic computation gives. It varies by about 0.01 with the seed."""

    TOLERANCE = 0.03


def outcome(function, args, kwargs):
    """The result and what is left in the arguments. A refusal to compile is the caller's to catch."""
    from numba.core.errors import NumbaError

    try:
        result = plain(function(*args, **kwargs))
    except NumbaError:
        raise
    except Exception as error:
        return {"error": type(error).__name__, "message": str(error)}
    return {"result": result, "arguments": plain(args), "keywords": plain(kwargs)}


def plain(value):
    """Arrays, numbers and strings in lists and dicts. A table or a sparse array becomes its values."""
    if hasattr(value, "todense"):
        return np.asarray(value.todense())
    if hasattr(value, "to_numpy"):
        return plain(dict(value.items())) if hasattr(value, "columns") else np.array(value.to_numpy())
    if isinstance(value, np.ndarray | np.generic):
        return value.copy()
    if isinstance(value, int | float | complex | str | bytes):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, Sequence | Iterator | Set):
        return [plain(item) for item in islice(sorted(value) if isinstance(value, Set) else value, 100_000)]
    return None


def difference(ours, theirs, place="the"):
    """The first, in words."""
    if isinstance(theirs, dict) and isinstance(ours, dict) and ours.keys() == theirs.keys():
        parts = [(ours[key], theirs[key], f"{place} {key}") for key in theirs if key != "message"]
    elif isinstance(theirs, list) and isinstance(ours, list) and len(ours) == len(theirs):
        parts = [(a, b, f"{place}[{i}]") for i, (a, b) in enumerate(zip(ours, theirs, strict=True))]
    else:
        if _same(ours, theirs):
            return None
        return " ".join(f"{place}: {ours!r:.200}, where Numba has {theirs!r:.200}".split())
    return next(filter(None, (difference(*part) for part in parts)), None)


def _same(ours, theirs):
    if np.ma.isMaskedArray(theirs) and np.shape(ours) == theirs.shape:  # where nothing was assigned
        ours, theirs = ours[~theirs.mask], theirs.compressed()
    if type(ours) is not type(theirs) or isinstance(ours, dict | list):
        return False
    if isinstance(theirs, Share):
        return abs(ours - theirs) <= Share.TOLERANCE
    a, b = np.asarray(ours), np.asarray(theirs)
    if (a.dtype, a.shape) != (b.dtype, b.shape):
        return False
    if a.dtype.kind not in "fc":
        return np.array_equal(a, b)
    tolerance = _TOLERANCE[b.real.itemsize]
    scale = np.median(np.abs(b[np.isfinite(b)])) if np.isfinite(b).any() else 0
    return np.allclose(a, b, rtol=tolerance, atol=tolerance * max(scale, 1e-6), equal_nan=True)
