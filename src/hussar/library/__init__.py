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
    "python.classes",
    "numbers.math_functions",
    "numbers.numpy_functions",
    "python.global_objects",
    "arrays.elementwise",
    "arrays.creation",
    "arrays.shapes",
    "arrays.reductions",
    "arrays.indexing",
    "containers.lists",
    "arrays.products",
    "containers.dicts",
    "complex.handlers",
    "complex.cmath_functions",
    "arrays.queries",
    "arrays.walks",
    "numpy.joining",
    "numpy.arithmetic",
    "numpy.searching",
    "numpy.sorting",
    "numpy.linear",
    "numpy.ufunc_methods",
    "containers.heaps",
    "threads.handlers",
    "text.showing",
    "text.strings",
    "text.byte_strings",
    "foreign.pointers",
    "python.typed_calls.fallback",
)

REGISTRY = Registry(__name__, _MODULES)
# The modules of the routines that all compiled code shares, by the middle of their symbols.
SHARED_ROUTINES = {
    "heap": "hussar.library.memory.heap",
    "pool": "hussar.library.threads.pool",
    "array_objects": "hussar.library.arrays.array_objects",
    "texts": "hussar.library.text.routines.texts",
    "tables": "hussar.library.containers.routines.tables",
    "reflection": "hussar.library.containers.routines.reflection",
    "set_objects": "hussar.library.containers.routines.set_objects",
    "set_tables": "hussar.library.containers.routines.set_tables",
}
