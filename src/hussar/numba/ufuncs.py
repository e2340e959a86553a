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
    decorator = postponing(lambda function: DUFunc(function, _options(**options), signatures, identity))
    return decorator(ftylist_or_function) if bare else decorator


def guvectorize(
    ftylist: Any, signature: str | None = None, *, writable_args: Iterable[int | str] = (), **options: Any
) -> Any:
    from hussar.runtime.ufuncs.generalised import Generalised

    declared, layout = (None, ftylist) if signature is None else (ftylist or None, signature)
    if isinstance(layout, str) and "->" not in layout:  # Numba allows no outputs; the caller passes what is written
        layout = f"{layout}->"
    return postponing(lambda function: Generalised(function, _options(**options), declared, layout, writable_args))


def _options(target: str = "cpu", identity: object = None, forceobj: object = False, **options: Any) -> Options:
    if target not in ("cpu", "parallel"):
        raise CompileError(f"target={target!r} is not supported", "Use 'cpu' or 'parallel'.")
    return options_of(**{"error_model": "numpy", **options, "parallel": target == "parallel"})
