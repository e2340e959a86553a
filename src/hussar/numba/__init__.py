"""Numba's interface, with Numba's arithmetic. Write `import hussar.numba as numba`, or call `install()`."""

from hussar.frontend.prange import prange
from hussar.library.pointers import carray, farray
from hussar.numba import config, errors, extending, threads, typed, types
from hussar.numba.decorators import cfunc, jit, jit_module, njit
from hussar.numba.errors import *  # noqa: F403
from hussar.numba.modules import SUBMODULES, install
from hussar.numba.refused import Refused
from hussar.numba.special import literal_unroll, literally, pndindex
from hussar.numba.stencils import stencil
from hussar.numba.threads import *  # noqa: F403
from hussar.numba.types import *  # noqa: F403
from hussar.numba.ufuncs import guvectorize, vectorize

__version__ = "0.68.1"  # of the Numba whose behaviour the tests compare with
version_info = (0, 68, 1)

objmode = Refused("numba.objmode")
globals().update(SUBMODULES)

__all__ = ["cfunc", "config", "extending", "install", "jit", "jit_module", "literal_unroll", "literally", "njit"]
__all__ += [
    "carray",
    "farray",
    "guvectorize",
    "objmode",
    "pndindex",
    "prange",
    "stencil",
    "typed",
    "types",
    "vectorize",
]
__all__ += errors.__all__
__all__ += threads.__all__
__all__ += types.__all__
