"""Python's operators as keys of the registry, and how a use of any key is spelled in messages."""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping, Sequence

import numpy as np

from hussar.frontend.typed import Operand
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import Static, Type
from hussar.types.lasting import Instance

_ROWS: list[tuple[type[ast.AST] | None, object, str]] = [
    (ast.Add, operator.add, "{} + {}"),
    (ast.Sub, operator.sub, "{} - {}"),
    (ast.Mult, operator.mul, "{} * {}"),
    (ast.Div, operator.truediv, "{} / {}"),
    (ast.FloorDiv, operator.floordiv, "{} // {}"),
    (ast.Mod, operator.mod, "{} % {}"),
    (ast.Pow, operator.pow, "{} ** {}"),
    (ast.MatMult, operator.matmul, "{} @ {}"),
    (ast.LShift, operator.lshift, "{} << {}"),
    (ast.RShift, operator.rshift, "{} >> {}"),
    (ast.BitAnd, operator.and_, "{} & {}"),
    (ast.BitOr, operator.or_, "{} | {}"),
    (ast.BitXor, operator.xor, "{} ^ {}"),
    (ast.USub, operator.neg, "-{}"),
    (ast.UAdd, operator.pos, "+{}"),
    (ast.Invert, operator.invert, "~{}"),
    (ast.Not, operator.not_, "not {}"),
    (ast.Eq, operator.eq, "{} == {}"),
    (ast.NotEq, operator.ne, "{} != {}"),
    (ast.Lt, operator.lt, "{} < {}"),
    (ast.LtE, operator.le, "{} <= {}"),
    (ast.Gt, operator.gt, "{} > {}"),
    (ast.GtE, operator.ge, "{} >= {}"),
    (ast.Is, operator.is_, "{} is {}"),
    (ast.IsNot, operator.is_not, "{} is not {}"),
    (ast.In, operator.contains, "{1} in {0}"),
    (None, operator.truth, "the truth of {}"),
    (None, operator.getitem, "indexing {} with {}"),
    (None, operator.delitem, "deleting from {} at {}"),
    (None, operator.setitem, "storing {2} in {0} at {1}"),
]

KEYS = {node: key for node, key, _ in _ROWS if node}
_SPELLINGS = {key: spelling for _, key, spelling in _ROWS}
_ARITHMETIC = [key for node, key, _ in _ROWS if node and issubclass(node, ast.operator)]
IN_PLACE = {key: getattr(operator, f"i{key.__name__.rstrip('_')}") for key in _ARITHMETIC}  # type: ignore[attr-defined]
_SPELLINGS |= {IN_PLACE[key]: _SPELLINGS[key].replace(" {}", "= {}") for key in _ARITHMETIC}
NOT_IN_PLACE = {update: key for key, update in IN_PLACE.items()}
SYMMETRIC = {*_ARITHMETIC, operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge}
_BY_ELEMENT = {
    *(*_ARITHMETIC, *IN_PLACE.values(), operator.neg, operator.pos, operator.invert, abs, pow, divmod),
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
    *(np.round, np.around, np.clip, np.angle, np.real, np.imag, ".real", ".imag", ".conj()", ".conjugate()"),
    *(np.dtype(code).type for code in "?bBhHiIlLqQefdFD"),
} - {operator.matmul, operator.imatmul}


def goes_by_element(key: object) -> bool:
    """Whether it is a function of numbers that also takes arrays."""
    return key in _BY_ELEMENT or (isinstance(key, np.ufunc) and key.signature is None)


def updating(key: object, target: Type) -> object:
    """Return the key of an operator in place. What cannot change has the plain operator instead."""
    return key if isinstance(target.non_optional, Array | Container | Instance) else NOT_IN_PLACE.get(key, key)


def describe(key: object, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> str:
    types = [str(operand.type) for operand in operands]
    spelling = _SPELLINGS.get(key)
    if spelling and spelling.count("{") == len(types):
        return spelling.format(*types)
    if isinstance(key, str):
        return f"{key} of {types[0]}" if key.startswith(".") else f"{key} {types[0]}"
    types += [f"{name}={operand.type}" for name, operand in keywords.items()]
    return f"{Static(key)}({', '.join(types)})"
