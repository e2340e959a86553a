"""The primitives that only the routines on complex numbers need."""

from __future__ import annotations

from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.library.complex.handlers import from_parts, product
from hussar.library.numbers.floats import libm
from hussar.library.numbers.multiply_add import multiply_add
from hussar.library.primitives import _like_first, primitive
from hussar.support import c_errors
from hussar.types.core import BOOL, Static

hypot, atan2, tan, sinh, cosh, tanh, asinh, expm1 = map(
    _like_first, map(libm, ("hypot", "atan2", "tan", "sinh", "cosh", "tanh", "asinh", "expm1"))
)
plain_product = primitive(product)
python_multiply_add, numpy_multiply_add = multiply_add("PYTHON"), multiply_add("NUMPY_QUOTIENT")


@primitive
def like(site: Site, model: Operand, real: Operand, imag: Operand) -> Operand:
    """Return a complex number of the model's type."""
    return from_parts(site, number_of(model), real, imag)


@primitive
def is_error(site: Site, probe: Operand) -> Operand:
    """Return the named finding of `c_errors`. A built module asks the Python that imports it."""
    assert isinstance(probe.type, Static)
    name = probe.type.value
    return site.compute(BOOL, lambda e: e.fold(ops.NE, e.measured(c_errors.__name__, name), e.word(0)))
