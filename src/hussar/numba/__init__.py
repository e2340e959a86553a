"""Numba's interface, with Numba's arithmetic. Write `import hussar.numba as numba`, or call `install()`."""

from hussar.frontend.prange import prange
from hussar.numba import config, errors, extending, threads, typed, types
from hussar.numba.decorators import cfunc, jit, jit_module, njit
from hussar.numba.errors import *  # noqa: F403
from hussar.numba.modules import SUBMODULES, install
from hussar.numba.special import literal_unroll, literally, objmode, pndindex
from hussar.numba.stencils import stencil
from hussar.numba.threads import *  # noqa: F403
from hussar.numba.types import *  # noqa: F403
from hussar.numba.ufuncs import guvectorize, vectorize

__version__ = "0.68.1"  # of the Numba whose behaviour the tests compare with
version_info = (0, 68, 1)

globals().update(SUBMODULES)

__all__ = ["cfunc", "config", "extending", "install", "jit", "jit_module", "literal_unroll", "literally", "njit"]
__all__ += ["carray", "farray"]  # noqa: F405 - loaded when they are asked for
__all__ += ["guvectorize", "objmode", "pndindex", "prange", "stencil", "typed", "types", "vectorize"]
__all__ += errors.__all__
__all__ += threads.__all__
__all__ += types.__all__


def __getattr__(name: str) -> object:
    if name not in ("carray", "farray"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hussar.library.foreign import pointers

    return getattr(pointers, name)
