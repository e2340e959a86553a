"""Reads signatures: as text, or as type objects. Text is never run: only the names of types mean anything in it."""

from __future__ import annotations

import ast
from typing import Any

from hussar.frontend.declarations import type_objects
from hussar.frontend.declarations.type_mapping import to_frontend
from hussar.frontend.declarations.type_objects import NAMES, Signature
from hussar.support.matching import Declared
from hussar.types.core import Type

_MODULES = ("numba", "nb", "types")  # that may stand before a name


def read_signatures(given: Any) -> list[Declared]:
    """Read one signature, or a list of them."""
    several = isinstance(given, list) or (type(given) is tuple and any(isinstance(x, str | Signature) for x in given))
    return list(map(read_signature, given if several else [given]))


def read_signature(given: object) -> Declared:
    if isinstance(given, Declared):
        return given
    found = _parsed(given) if isinstance(given, str) else given
    if isinstance(found, type_objects.Type) and isinstance(given, str) and given.strip()[0] == "(":  # "(float64)"
        found = (found,)
    result, parameters = found if isinstance(found, Signature) else (None, found)
    if not isinstance(parameters, tuple) or not all(isinstance(x, type_objects.Type | Type) for x in parameters):
        raise TypeError(f'{given!r} is not a signature, such as "float64(float64[:], int64)" or "(float64, int64)"')
    types = tuple([x if isinstance(x, Type) else to_frontend(x) for x in parameters])
    return Declared(types, None if result is None else to_frontend(result))


def _parsed(text: str) -> object:
    try:
        return _value(ast.parse(f"({text}\n)", mode="eval").body)
    except (SyntaxError, TypeError, ValueError, LookupError, RecursionError) as error:
        raise TypeError(f"cannot read the signature {text!r}: {error.args[0]}") from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case None:
            return None
        case ast.Constant():
            return node.value
        case ast.UnaryOp():
            return ast.literal_eval(node)
        case ast.Name(name) if name in NAMES:
            return NAMES[name]
        case ast.Attribute(owner, name) if name in NAMES and set(ast.unparse(owner).split(".")) <= {*_MODULES}:
            return NAMES[name]
        case ast.Tuple(items) | ast.List(items):
            return tuple(map(_value, items))
        case ast.Slice(lower, upper, step):
            return slice(_value(lower), _value(upper), _value(step))
        case ast.Subscript(element, axes):
            return _value(element)[_value(axes)]
        case ast.Call(maker, args, keywords):
            return _value(maker)(*map(_value, args), **{str(each.arg): _value(each.value) for each in keywords})
    raise ValueError(f"`{ast.unparse(node)}` is not a type")
