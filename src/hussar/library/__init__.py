"""Operators, builtins, `math` and NumPy for compiled code. Each module registers its handlers when first needed.

Short hot operations emit IR directly. The rest is in `hussar.library.routines`, in the Python that Hussar compiles.
"""

from hussar.frontend.registry import Registry

_MODULES = (
    "operators",
    "comparisons",
    "containers",
    "iteration",
    "builtins",
    "classes",
    "math_functions",
    "numpy_functions",
    "objects.outer",
    "arrays.elementwise",
    "arrays.creation",
    "arrays.shapes",
    "arrays.reductions",
    "arrays.indexing",
    "lists",
    "arrays.products",
    "dicts",
    "complex_numbers",
    "cmath_functions",
    "arrays.queries",
    "arrays.walks",
    "numpy_routines.joining",
    "numpy_routines.arithmetic",
    "numpy_routines.searching",
    "numpy_routines.sorting",
    "numpy_routines.ufunc_methods",
    "heaps",
    "parallel",
    "showing",
    "strings",
    "byte_strings",
    "pointers",
    "typed_calls.fallback",
)

REGISTRY = Registry([f"{__name__}.{name}" for name in _MODULES])
