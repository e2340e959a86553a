"""Hussar compiles Python and NumPy functions to machine code. Decorate one with `hussar.jit`, and call it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from hussar.errors import CompileError, ParallelWarning, PerformanceWarning, WrapWarning
from hussar.frontend.prange import prange

if TYPE_CHECKING:
    from hussar.frontend.options import Options
    from hussar.library.foreign.pointers import carray
    from hussar.runtime.dispatch.dispatcher import Dispatcher

__all__ = [
    "CompileError",
    "ParallelWarning",
    "PerformanceWarning",
    "WrapWarning",
    "__version__",
    "carray",
    "cfunc",
    "get_num_threads",
    "guvectorize",
    "jit",
    "prange",
    "set_num_threads",
    "vectorize",
]
__version__ = "0.1.0"
_IMPORTED = time.time_ns()  # the cache distrusts a Hussar whose files are newer
# The modules whose names are public, and so are the only ones that a pickle may use.
_TYPES_MODULE = "hussar.numba.types"
_PUBLIC_MODULES = (
    "hussar",
    "hussar.numba",
    _TYPES_MODULE,
    "hussar.numba.typed",
    "hussar.numba.extending",
    "hussar.backend",
)

# The names that users know.
for _public in (CompileError, ParallelWarning, PerformanceWarning, WrapWarning, prange):
    _public.__module__ = __name__

_P = ParamSpec("_P")
_R = TypeVar("_R")


@overload
def jit(function: Callable[_P, _R], /, **options: bool) -> Dispatcher[_P, _R]: ...
@overload
def jit(**options: bool) -> Callable[[Callable[_P, _R]], Dispatcher[_P, _R]]: ...
@overload
def jit(
    signatures: str | list[Any] | tuple[Any, ...], /, **options: bool
) -> Callable[[Callable[_P, _R]], Dispatcher[_P, _R]]: ...
def jit(  # type: ignore[misc]
    function: object = ...,
    /,
    *,
    fastmath: bool = False,
    parallel: bool = False,
    nogil: bool = False,
    cache: bool = False,
    strict: bool | None = None,
    bigints: bool = False,
) -> object:
    """Compile the function when it is called, once for each combination of argument types.

    Use it as `@jit`, `@jit()` or `@jit(fastmath=True)`. With `fastmath`, floating-point arithmetic may be
    reordered and fused, which lets sums run as vector loops and can change their last digits.
    Loops that call `exp`, `sin` and their like become vector loops too, within a few units in the last place.
    `@jit("float64(float64[:], int64)")`, or a list of such signatures, compiles those at once and no others.
    With `parallel`, loops over `prange` and large array expressions use several threads. `nogil` releases the GIL.
    `cache` keeps the code on disk, for later processes.

    What has no static types is dynamic code, compiled for the classes that it meets. `strict` makes that an error.
    `bigints` makes dynamic code of whatever might outgrow 64 bits after it has changed an array or had another effect.
    """
    from hussar.runtime.dispatch.dispatcher import decorate, left_plain

    bare = not (function is ... or isinstance(function, str | list | tuple))
    signatures = None if bare or function is ... else function
    strict = _is_set("HUSSAR_STRICT") if strict is None else strict
    options = _options(fastmath=fastmath, parallel=parallel, nogil=nogil, cache=cache, strict=strict, bigints=bigints)
    options = options._replace(strict=strict or signatures not in (None, []))

    def decorator(function: Any) -> object:
        return left_plain(function) if _is_set("HUSSAR_DISABLE") else decorate(function, options, signatures)

    return decorator(function) if bare else decorator


def vectorize(
    signatures: object = None, /, *, identity: object = None, fastmath: bool = False, cache: bool = False
) -> Any:
    """Make a function of numbers into a ufunc, with NumPy's broadcasting, `out=`, `reduce` and so on.

    `@vectorize` compiles a loop for each combination of dtypes that it meets. `@vectorize(["f4(f4)", "f8(f8)"])`
    compiles those at once, and a call takes the first that its arguments can be cast to safely.
    """
    from hussar.runtime.ufuncs.elementwise import Vectorized

    options = _options(fastmath=fastmath, cache=cache)
    if signatures is None or isinstance(signatures, str | list | tuple):
        return lambda function: Vectorized(function, options, signatures, identity)
    return Vectorized(signatures, options, None, identity)


def guvectorize(
    signatures: object,
    layout: str | None = None,
    /,
    *,
    writable_args: Iterable[int | str] = (),
    fastmath: bool = False,
    cache: bool = False,
) -> Callable[[Callable[..., object]], Any]:
    """Make a function that fills its last arguments into a generalised ufunc.

    Use it as `@guvectorize(["(f8[:], f8[:])"], "(n)->()")`, or with the layout alone if calls pass the outputs.
    `writable_args` names the inputs that the function changes.
    """
    from hussar.runtime.ufuncs.generalised import Generalised

    options = _options(fastmath=fastmath, cache=cache)
    declared, text = (None, signatures) if layout is None else (signatures, layout)
    return lambda function: Generalised(function, options, declared, text, writable_args)


def cfunc(signature: object, /, *, fastmath: bool = False) -> Callable[[Callable[..., object]], Any]:
    """Compile the function at once into a ctypes function pointer, as in `@cfunc("float64(float64, voidptr)")`.

    An exception cannot pass through C: it goes to `sys.unraisablehook`, and the result is NaN or 0.
    """
    from hussar.runtime.cfunc import decorator

    return decorator(signature, _options(fastmath=fastmath), float("nan"))


def get_num_threads() -> int:
    """Return how many threads a parallel loop uses. At first, that is as many as this process has CPUs."""
    from hussar.support import threads

    return threads.get_num_threads()


def set_num_threads(count: int) -> None:
    """Set how many threads a parallel loop uses, for every thread of this process."""
    from hussar.support import threads

    threads.set_num_threads(count)


if not TYPE_CHECKING:

    def __getattr__(name):
        if name != "carray":
            raise AttributeError(f"module 'hussar' has no attribute {name!r}")
        from hussar.library.foreign.pointers import carray

        return carray


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "") not in ("", "0")


def _unpickle(version: int, recipe: Any) -> object:
    """Make a pickled function again. Stored pickles name this, so it can never move."""
    from hussar.runtime.pickles import VERSION
    from hussar.runtime.pickles.reading import restored

    if version <= VERSION and recipe["arithmetic"].startswith("numba"):
        import hussar.numba  # noqa: F401 - registers its policies
    return restored(version, recipe)


def _options(**flags: Any) -> Options:
    from hussar.frontend.options import Options

    for name, flag in flags.items():
        if not isinstance(flag, bool):
            raise TypeError(f"{name} must be True or False, not {flag!r}")
    return Options(**flags)
