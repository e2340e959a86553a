"""The `cmath` module, with CPython's errors."""

from __future__ import annotations

import cmath
from functools import partial

import numpy as np

from hussar.frontend.registry import REGISTRY
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.complex.handlers import call_routine
from hussar.types.core import BOOL, COMPLEX, COMPLEX128, FLOAT, FLOAT64, Static

# Each function, under the routine that calls it and raises its errors.
_FUNCTIONS = {
    "total": "sqrt asin acos asinh acosh",
    "with_poles": "atan atanh log10",
    "growing": "exp sin cos tan sinh cosh tanh",
}


def _function(guard: str, name: str, site: Site, z: Operand, /) -> Operand:
    from hussar.library.complex.routines import functions

    function = Operand(Static(getattr(functions, name)))
    return call_routine(f"errors.{guard}", site, function, site.convert(z, COMPLEX128))


def _test(ufunc: np.ufunc, site: Site, z: Operand, /) -> Operand:
    return site.convert(site.apply(ufunc, site.convert(z, COMPLEX128)), BOOL)


for _guard, _names in _FUNCTIONS.items():
    for _name in _names.split():
        REGISTRY.register(getattr(cmath, _name))(partial(_function, _guard, _name))
for _name in ("isnan", "isinf", "isfinite"):
    REGISTRY.register(getattr(cmath, _name))(partial(_test, getattr(np, _name)))


@REGISTRY.register(cmath.log)
def _log(site: Site, z: Operand, base: Operand | None = None, /) -> Operand:
    if base:
        return call_routine("errors.log_to_base", site, site.convert(z, COMPLEX128), site.convert(base, COMPLEX128))
    return _function("with_poles", "log", site, z)


@REGISTRY.register(cmath.phase)
def _phase(site: Site, z: Operand, /) -> Operand:
    return call_routine("errors.phase", site, site.convert(z, COMPLEX))


@REGISTRY.register(cmath.polar)
def _polar(site: Site, z: Operand, /) -> Operand:
    return call_routine("errors.polar", site, site.convert(z, COMPLEX))


@REGISTRY.register(cmath.rect)
def _rect(site: Site, r: Operand, phi: Operand, /) -> Operand:
    return call_routine("errors.rect", site, site.convert(r, FLOAT64), site.convert(phi, FLOAT64))


@REGISTRY.register(cmath.isclose)
def _isclose(
    site: Site, a: Operand, b: Operand, *, rel_tol: Operand | None = None, abs_tol: Operand | None = None
) -> Operand:
    tolerances = [site.convert(x, FLOAT) for x in (rel_tol or constant(1e-9), abs_tol or constant(0.0))]
    return call_routine("errors.is_close", site, site.convert(a, COMPLEX128), site.convert(b, COMPLEX128), *tolerances)
