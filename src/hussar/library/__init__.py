"""Operators, builtins, `math` and NumPy for compiled code. Each module registers its handlers when first needed.

Short hot operations emit IR directly. The rest is in `hussar.library.routines`, in the Python that Hussar compiles.
"""

from hussar.frontend.registry import Registry

_MODULES = (
    "numbers.operators",
    "numbers.comparisons",
    "subscripts",
    "iteration",
    "numbers.builtins",
    "classes",
    "numbers.math_functions",
    "numbers.numpy_functions",
    "objects.outer",
    "arrays.elementwise",
    "arrays.creation",
    "arrays.shapes",
    "arrays.reductions",
    "arrays.indexing",
    "collections.lists",
    "arrays.products",
    "collections.dicts",
    "numbers.complex_numbers",
    "numbers.cmath_functions",
    "arrays.queries",
    "arrays.walks",
    "numpy_routines.joining",
    "numpy_routines.arithmetic",
    "numpy_routines.searching",
    "numpy_routines.sorting",
    "numpy_routines.linear",
    "numpy_routines.ufunc_methods",
    "collections.heaps",
    "parallel",
    "text.showing",
    "text.strings",
    "text.byte_strings",
    "foreign.pointers",
    "typed_calls.fallback",
)

REGISTRY = Registry(__name__, _MODULES)
