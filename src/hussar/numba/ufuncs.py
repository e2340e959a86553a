"""`vectorize` and `guvectorize`, with Numba's arithmetic and options."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations.type_objects import Signature
from hussar.frontend.options import Options
from hussar.numba.decorators import options_of
from hussar.numba.refused import postponing


def vectorize(ftylist_or_function: Any = (), *, identity: object = None, **options: Any) -> Any:
    from hussar.numba.dufunc import DUFunc

    bare = callable(ftylist_or_function) and not isinstance(ftylist_or_function, Signature)
    signatures = None if bare else ftylist_or_function or None
    decorator = _decorator(DUFunc, options, signatures, identity)
    return decorator(ftylist_or_function) if bare else decorator


def guvectorize(
    ftylist: Any, signature: str | None = None, *, writable_args: Iterable[int | str] = (), **options: Any
) -> Any:
    from hussar.numba.dufunc import GUFunc

    declared, layout = (None, ftylist) if signature is None else (ftylist or None, signature)
    if isinstance(layout, str) and "->" not in layout:  # Numba allows no outputs; the caller passes what is written
        layout = f"{layout}->"
    return _decorator(GUFunc, options, declared, layout, writable_args, options.get("identity"))


def _decorator(cls: type, options: dict[str, Any], *settings: object) -> Any:
    """Make a decorator. Under `forceobj`, a function that does not compile is called by the loops as it is."""

    def decorate(function: Any) -> Any:
        try:
            return cls(function, _options(**options), *settings)
        except CompileError:
            if not options.get("forceobj"):
                raise
        return type(cls.__name__, (cls,), {"_plain": True})(function, _options(**options), *settings)

    return postponing(decorate)


def _options(target: str = "cpu", identity: object = None, forceobj: object = False, **options: Any) -> Options:
    if target not in ("cpu", "parallel"):
        raise CompileError(f"target={target!r} is not supported", "Use 'cpu' or 'parallel'.")
    return options_of(**{"error_model": "numpy", **options, "parallel": target == "parallel"})
