"""The back end as a library: build a module of C functions and data, then run it here or write it to a file.

See docs/backend.md.
"""

from hussar.backend.functions import Function, Label, Variable
from hussar.backend.loading import Loaded
from hussar.backend.modules import Module
from hussar.backend.operands import Symbol, Value
from hussar.backend.types import (
    Array,
    BuildError,
    Constant,
    Scalar,
    Signature,
    Struct,
    boolean,
    f32,
    f64,
    i8,
    i16,
    i32,
    i64,
    pointer,
    u8,
    u16,
    u32,
    u64,
)

__all__ = ["Array", "BuildError", "Constant", "Function", "Label", "Loaded", "Module", "Scalar", "Signature", "Struct"]
__all__ += ["Symbol", "Value", "Variable"]
__all__ += ["boolean", "f32", "f64", "i8", "i16", "i32", "i64", "pointer", "u8", "u16", "u32", "u64"]
