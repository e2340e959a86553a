"""Numba's type objects: `float64`, `int32[:]`, `UniTuple(intp, 2)`, and the classes that overloads test for."""

from __future__ import annotations

from typing import Any

from hussar.frontend.declarations import type_objects
from hussar.frontend.declarations.type_mapping import from_frontend, to_frontend
from hussar.frontend.declarations.type_objects import Signature, Type, as_dtype, from_dtype
from hussar.frontend.registry import REGISTRY, TypeModules
from hussar.numba.addresses import WrapperAddressProtocol
from hussar.numba.instance_types import ClassInstanceType, ClassType, DeferredType, StructRef
from hussar.numba.literal_types import LiteralStrKeyDict, literal, unliteral
from hussar.numba.registered.registries import ANY, VarArg, pyobject, typeof
from hussar.types.functions import FunctionOf

__all__ = ["Signature", "Type", "as_dtype", "from_dtype", "from_frontend", "to_frontend", "typeof"]

# Hussar gives no value these types, so an overload's test for one is false.
_UNUSED = (
    *("TypeRef",),
    *("BooleanLiteral",),
    *("SliceType", "RangeType", "EnumMember", "IntEnumMember"),
)

_CLASSES = {name: x for name, x in vars(type_objects).items() if isinstance(x, type) and issubclass(x, Type)}
PUBLIC: dict[str, Any] = {name: x for name, x in _CLASSES.items() if not name.startswith("_")} | type_objects.NAMES
PUBLIC |= {name: type(name, (Type,), {}) for name in _UNUSED}
PUBLIC |= {"Dispatcher": type_objects.Callable, "Function": type_objects.Callable}
PUBLIC["WrapperAddressProtocol"] = WrapperAddressProtocol
PUBLIC["StarArgTuple"] = type_objects.Tuple
for _name, _members in {
    "signed": "i1 i2 i4 i8",
    "unsigned": "u1 u2 u4 u8",
    "integer": "i1 i2 i4 i8 u1 u2 u4 u8",
    "real": "f4 f8",
    "complex": "c8 c16",
    "number": "i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16",
}.items():
    PUBLIC[f"{_name}_domain"] = frozenset(map(from_dtype, _members.split()))
PUBLIC |= {cls.__name__: cls for cls in (ClassInstanceType, ClassType, DeferredType, StructRef, LiteralStrKeyDict)}
PUBLIC |= {"deferred_type": DeferredType, "literal": literal, "unliteral": unliteral}
PUBLIC |= {"Any": ANY, "VarArg": VarArg, "pyobject": pyobject, "Dummy": Type}
globals().update(PUBLIC)
type_objects.NAMES["FunctionType"] = type_objects.FunctionType
REGISTRY.add_modules({}, {FunctionOf: TypeModules("hussar.numba.function_pointers", "hussar.numba.function_pointers")})
__all__ += ["deferred_type"]  # noqa: F822 - which is in `PUBLIC`
__all__ += [name for name in type_objects.NAMES if name != "bool"]


def __getattr__(name: str) -> Any:
    raise AttributeError(f"Hussar has no type like Numba's `types.{name}`")
