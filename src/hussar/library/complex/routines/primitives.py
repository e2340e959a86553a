"""The primitives that only the routines on complex numbers need."""

from __future__ import annotations

from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand
from hussar.library.complex.handlers import from_parts, product
from hussar.library.numbers.floats import libm
from hussar.library.numbers.multiply_add import multiply_add
from hussar.library.primitives import _like_first, primitive

hypot, atan2, tan, sinh, cosh, tanh, asinh, expm1 = map(
    _like_first, map(libm, ("hypot", "atan2", "tan", "sinh", "cosh", "tanh", "asinh", "expm1"))
)
plain_product = primitive(product)
python_multiply_add, numpy_multiply_add = multiply_add("PYTHON"), multiply_add("NUMPY_QUOTIENT")


@primitive
def like(site: Site, model: Operand, real: Operand, imag: Operand) -> Operand:
    """Return a complex number of the model's type."""
    return from_parts(site, number_of(model), real, imag)
