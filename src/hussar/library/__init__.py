"""Operators, builtins, `math` and NumPy for compiled code, in a folder for each subject. These tables are its index.

Short hot operations emit IR directly. The rest are *routines*, in the Python that Hussar compiles.
"""

from hussar.frontend.registry import (
    COMBINE,
    COMPLEX_NUMBERS,
    CONSTANT_SET,
    COUNT,
    FALLBACK,
    FOREIGN_UFUNC,
    ITEM,
    LIST,
    LIVE,
    OUTER,
    REGISTRY,
    SET_EXCEPTION,
    TypeModules,
)
from hussar.library.keys import GET_SELECTION, ONLY_ITEM, SAME_ARRAY, SET_SELECTION
from hussar.types.arrays import Array
from hussar.types.buffers import Buffer
from hussar.types.callables import CFunction
from hussar.types.containers import DictOf, ListOf, SetOf
from hussar.types.core import (
    Bytes,
    Caught,
    Constant,
    Number,
    OptionalOf,
    PyObject,
    RefCounted,
    Static,
    Str,
    TupleOf,
    Virtual,
)
from hussar.types.declared import EnumOf, NamedTupleOf, StructuredArray
from hussar.types.encoded import Chars, Half, Time
from hussar.types.functions import FunctionUnion
from hussar.types.lasting import Instance, TypedContainer
from hussar.types.modelled import Modelled
from hussar.types.pointers import Pointer
from hussar.types.unions import NumberUnion
from hussar.types.unsigned import UnsignedInt

# The homes of each module's keys. The modules of one home are imported in this order, until the key is found.
HOMES = {
    "hussar.library.numbers.operators": "operator, builtins",
    "hussar.library.numbers.comparisons": "operator",
    "hussar.library.subscripts": "operator, builtins, attributes",
    "hussar.library.iteration": f"builtins, attributes, {COUNT}, {ITEM}",
    "hussar.library.numbers.builtins": "operator, builtins, attributes",
    "hussar.library.python.classes": "builtins",
    "hussar.library.numbers.math_functions": "math",
    "hussar.library.numbers.numpy_functions": "numpy",
    "hussar.library.python.global_objects": f"{LIVE}, {OUTER}",
    "hussar.library.arrays.elementwise": "numpy, attributes",
    "hussar.library.arrays.creation": "numpy, attributes",
    "hussar.library.arrays.shapes": f"numpy, attributes, {ONLY_ITEM}",
    "hussar.library.arrays.reductions": "numpy, attributes",
    "hussar.library.arrays.indexing": f"numpy, attributes, {GET_SELECTION}, {SET_SELECTION}",
    "hussar.library.arrays.identity": SAME_ARRAY,
    "hussar.library.containers.lists": f"builtins, attributes, {LIST}",
    "hussar.library.arrays.products": "operator, numpy, attributes",
    "hussar.library.containers.dicts": f"builtins, {CONSTANT_SET}",
    "hussar.library.complex.handlers": "builtins, numpy, attributes",
    "hussar.library.complex.cmath_functions": "cmath",
    "hussar.library.arrays.queries": "numpy, attributes",
    "hussar.library.arrays.walks": "numpy, attributes",
    "hussar.library.numpy.joining": "numpy, attributes",
    "hussar.library.numpy.arithmetic": "numpy, attributes",
    "hussar.library.numpy.searching": "numpy, attributes",
    "hussar.library.numpy.sorting": "numpy, attributes",
    "hussar.library.numpy.linear": "numpy",
    "hussar.library.numpy.ufunc_methods": "numpy",
    "hussar.library.containers.heaps": "heapq, bisect",
    "hussar.library.python.clocks": "time",
    "hussar.library.threads.handlers": f"hussar, {COMBINE}",
    "hussar.library.text.showing": f"builtins, {SET_EXCEPTION}",
    "hussar.library.text.strings": "builtins",
    "hussar.library.text.byte_strings": "builtins",
    "hussar.library.buffers.handlers": "builtins, array",
    "hussar.library.python.attributes": "builtins, attributes",
    "hussar.library.foreign.pointers": "attributes",
    "hussar.library.foreign.special_functions": FOREIGN_UFUNC,
    "hussar.library.python.typed_calls.fallback": FALLBACK,
}
TYPES: dict[object, TypeModules] = {
    Number: TypeModules("hussar.library.numbers.representation"),
    Constant: TypeModules("hussar.library.numbers.representation"),
    NumberUnion: TypeModules("hussar.library.numbers.unions"),
    COMPLEX_NUMBERS: TypeModules("hussar.library.numbers.representation", "hussar.library.complex.handlers"),
    UnsignedInt: TypeModules("hussar.library.numbers.unsigned", "hussar.library.numbers.unsigned"),
    Array: TypeModules("hussar.library.arrays.representation", "hussar.library.arrays.elementwise"),
    Static: TypeModules("hussar.library.python.representation"),
    TupleOf: TypeModules("hussar.library.python.representation"),
    Virtual: TypeModules("hussar.library.python.representation"),
    OptionalOf: TypeModules("hussar.library.python.representation"),
    RefCounted: TypeModules("hussar.library.python.representation"),
    PyObject: TypeModules("hussar.library.python.representation", "hussar.library.random.calls"),
    Caught: TypeModules("hussar.library.python.exceptions", "hussar.library.python.exceptions"),
    Str: TypeModules("hussar.library.text.representation", "hussar.library.text.strings"),
    Bytes: TypeModules("hussar.library.text.representation", "hussar.library.text.byte_strings"),
    Buffer: TypeModules("hussar.library.buffers.representation", "hussar.library.buffers.handlers"),
    ListOf: TypeModules("hussar.library.containers.representation", "hussar.library.containers.lists"),
    DictOf: TypeModules("hussar.library.containers.representation", "hussar.library.containers.dicts"),
    SetOf: TypeModules("hussar.library.containers.representation", "hussar.library.containers.dicts"),
    TypedContainer: TypeModules("hussar.library.lasting.representation"),
    Instance: TypeModules("hussar.library.lasting.representation", "hussar.library.lasting.instances"),
    Modelled: TypeModules("hussar.library.python.modelled"),
    NamedTupleOf: TypeModules("hussar.library.containers.named_tuples", "hussar.library.containers.named_tuples"),
    EnumOf: TypeModules("hussar.library.python.enums", "hussar.library.python.enums"),
    StructuredArray: TypeModules("hussar.library.structs.representation", "hussar.library.structs.handlers"),
    Time: TypeModules("hussar.library.encoded.representation", "hussar.library.encoded.times"),
    Half: TypeModules("hussar.library.encoded.representation", "hussar.library.encoded.halves"),
    Chars: TypeModules("hussar.library.encoded.representation", "hussar.library.encoded.strings"),
    CFunction: TypeModules("hussar.library.python.representation", "hussar.library.foreign.c_calls"),
    FunctionUnion: TypeModules("hussar.library.python.function_unions"),
    Pointer: TypeModules("hussar.library.foreign.pointers", "hussar.library.foreign.pointers"),
}
# The modules of the routines that all compiled code shares, by the middle of their symbols.
SHARED_ROUTINES = {
    "heap": "hussar.library.memory.heap",
    "lasting": "hussar.library.memory.lasting",
    "pool": "hussar.library.threads.pool",
    "array_objects": "hussar.library.arrays.array_objects",
    "texts": "hussar.library.text.routines.texts",
    "slot_words": "hussar.library.containers.routines.slot_words",
    "word_sorting": "hussar.library.containers.routines.word_sorting",
    "buffers": "hussar.library.buffers.exports",
    "digits": "hussar.library.text.routines.digits",
    "searches": "hussar.library.text.routines.searches",
    "tables": "hussar.library.containers.routines.tables",
    "reflection": "hussar.library.containers.routines.reflection",
    "set_objects": "hussar.library.containers.routines.set_objects",
    "twisters": "hussar.library.random.twisters",
    "wide": "hussar.library.numbers.routines.wide",
    "set_tables": "hussar.library.containers.routines.set_tables",
}

REGISTRY.add_modules(HOMES, TYPES)
