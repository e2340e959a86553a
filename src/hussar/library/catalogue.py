"""The page of supported functions, made from the registry."""

from __future__ import annotations

import inspect
import textwrap
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from hussar.frontend.registry import REGISTRY
from hussar.library.numpy.support import ROUTINES
from hussar.library.python.typed_calls.functions import NAMES, typed_functions
from hussar.library.random.calls import METHODS
from hussar.library.random.draws import DRAWS
from hussar.library.random.python_draws import NATIVE
from hussar.types.core import PyObject

_HEADINGS = {
    "builtins": "Builtins",
    "class": "NumPy's classes",
    "ufunc": "NumPy's ufuncs",
    "numpy": "NumPy's functions",
    "ufunc method": "Methods of ufuncs",
    "method": "Methods of arrays, tuples and numbers",
    "attribute": "Attributes",
    "buffer": "Methods of `bytearray`, `array.array` and `memoryview`",
}  # any other group is a module
_PAGE = """\
# Functions

<!-- Generated on Python 3.11 with NumPy 2: python -m hussar functions > docs/functions.md -->

## Native

These compile to machine code. NumPy's other names for them, such as `np.abs`, do too.

{native}

## Routines

These are native as well, with the parameters shown. An axis must be a constant.

```
{routines}
```

- Sorting, searching, `interp` and `nan_to_num` are native for real numbers. `linalg.norm` is for vectors, and for the
  Frobenius norm. Quantiles and `histogram` are for float64 and integers, `histogram` for a number of bins, `cov` and
  `corrcoef` for two vectors, and `delete` for one index.
- Sorts run NumPy's own C functions, without the GIL. A partition of a long axis is a call into NumPy.
- To add one, write it in `src/hussar/library/numpy/` under `@routine(np.name)`.

## Calls into NumPy

For these, compiled code calls NumPy itself. So it does for every other ufunc and method of one, and for a function
above that is given options which its native form lacks.

{typed}

## Random numbers

These draw the same stream as outside of compiled code. Those with a * make no call through Python to draw one number.

{random}
"""


def _entry(key: Any) -> tuple[str, str] | None:
    """Return a key's group and name, or None if it is one of the compiler's own keys."""
    if isinstance(key, str):
        return ("method" if key.endswith("()") else "attribute", key) if key.startswith(".") else None
    if isinstance(key, tuple):  # of a handler for one class of types
        owner, name = key
        is_method = owner is not PyObject and isinstance(owner, type) and str(name).startswith(".")
        return (owner.__name__.removesuffix("Of").lower(), name) if is_method else None
    if isinstance(key, np.ufunc):
        return "ufunc", key.__name__
    if isinstance(ufunc := getattr(key, "__self__", None), np.ufunc):
        return "ufunc method", f"{ufunc.__name__}.{key.__name__}"
    package, _, inner = (getattr(key, "__module__", None) or "hussar").partition(".")
    if package != "numpy":
        return None if package == "hussar" else (package.lstrip("_"), key.__name__)
    inner = inner.partition(".")[0]
    prefix = f"{inner}." if inner in ("linalg", "random", "fft") else ""
    return "class" if isinstance(key, type) else "numpy", prefix + key.__name__


def _parameters(function: Callable[..., Any]) -> str:
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(bare))


def _paragraph(group: str, names: set[str]) -> str:
    text = f"**{_HEADINGS.get(group, f'`{group}`')}:** " + " ".join(f"`{name}`" for name in sorted(names))
    return textwrap.fill(text, 120)


def _only_called(prefix: str) -> set[str]:
    """Return the names under the prefix that have no handler."""
    found = typed_functions()
    names = NAMES[prefix].split()
    keys = [f".{name}()" if prefix == "np.ndarray" else found.get(f"{prefix}.{name}") for name in names]
    return {name for name, key in zip(names, keys, strict=True) if not REGISTRY.find(key)}


def _draws(cls: Any) -> str:
    title = {np.random.RandomState: "np.random", np.random.Generator: "np.random.Generator"}.get(cls, "random")
    return _paragraph(title, {name + "*" * (name in DRAWS.get(cls, NATIVE)) for name in METHODS[cls]})


def page() -> str:
    groups: defaultdict[str, set[str]] = defaultdict(set, {group: set() for group in _HEADINGS})
    routines = []
    for key in REGISTRY.all_keys():
        if entry := _entry(key):
            if entry[0] == "numpy" and key in ROUTINES:
                routines.append(f"np.{entry[1]}{_parameters(ROUTINES[key])}")
            else:
                groups[entry[0]].add(entry[1])
    native = "\n\n".join(_paragraph(group, names) for group, names in groups.items())
    typed = "\n\n".join(_paragraph(prefix, _only_called(prefix)) for prefix in NAMES)
    random = "\n\n".join(map(_draws, METHODS))
    return _PAGE.format(random=random, native=native, routines="\n".join(sorted(routines)), typed=typed)
