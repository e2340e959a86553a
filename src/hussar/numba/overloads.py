"""Chooses among the overloads of a function, and calls the one that takes the operands."""

from __future__ import annotations

from functools import cache
from inspect import signature
from types import FunctionType
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations.type_mapping import from_frontend
from hussar.frontend.declarations.type_objects import IntegerLiteral, Type
from hussar.frontend.inference.operators import describe
from hussar.frontend.reads import note_unknown_reads
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, value_of
from hussar.frontend.syntax.source import parameters
from hussar.frontend.typed import Operand
from hussar.numba.casts import call
from hussar.numba.handlers import built_in
from hussar.numba.overload_table import OVERLOADS, Overload
from hussar.types.callables import SelfTyping
from hussar.types.core import INT, STR, Constant

_WITH_LITERALS = {from_frontend(INT), from_frontend(STR)}


def overloaded(key: object, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    """Call the first overload that fits. Each sees a constant int as int64 and as a literal, in its preferred order.

    The library gets what no overload takes.
    """
    note_unknown_reads()
    views = [
        (tuple(map(spelling, operands)), tuple([(name, spelling(x)) for name, x in keywords.items()]))
        for spelling in (lambda x: from_frontend(x.type), _literal)
    ]
    trials = [(each, *view) for each in OVERLOADS[key] for view in (views[::-1] if each.prefers_literal else views)]
    objections, wants_constants = [], False
    for overload, types, named in dict.fromkeys(trials):
        try:
            function = _implementation(overload, types, named)
        except CompileError as error:
            objections.append(error.problem)
        else:
            if isinstance(function, SelfTyping):
                return function.typed_call(site, operands, keywords)  # type: ignore[no-any-return]
            if function and _forces_literal(site, function, types, named):
                wants_constants = True
            elif function:
                return call(site, function, overload.options, operands, keywords)
    if wants_constants:
        refusal = CompileError(f"{describe(key, operands, keywords)} needs a constant", "Its overload asks for one.")
        refusal.wants_constants = True
        raise refusal
    if own := built_in(key, [x.type for x in operands]):
        return own(site, *operands, **keywords)
    try:
        return site.apply(key, *operands, **keywords)
    except CompileError:
        raise NotApplicable(
            " ".join(["None of its overloads takes these types.", *dict.fromkeys(objections)])
        ) from None


def _forces_literal(
    site: Site, function: FunctionType, types: tuple[Type, ...], named: tuple[tuple[str, Type], ...]
) -> bool:
    """Whether the function applies `literally` to an int or a string that its overload did not see as a literal."""
    forced = site.semantics.literal_parameters(function)
    given = dict(zip(parameters(function.__code__), types, strict=False)) | dict(named)
    return any(name in forced and type in _WITH_LITERALS for name, type in given.items())


def _literal(x: Operand) -> Type:
    is_int = isinstance(x.type, Constant) and x.type.number.name == "int64"
    return IntegerLiteral(value_of(x)) if is_int else from_frontend(x.type)


@cache  # a loop is typed more than once, and must meet the same function each time
def _implementation(overload: Overload, types: tuple[Type, ...], named: tuple[tuple[str, Type], ...]) -> Any:
    chooser, owner = overload.chooser, overload.owner
    if owner is not None and not (isinstance(types[0], owner) if isinstance(owner, type) else types[0] == owner):
        return None
    try:
        signature(chooser).bind(*types, **dict(named))
    except TypeError:
        return None
    try:
        chosen = chooser(*types, **dict(named))
    except CompileError:
        raise
    except Exception as error:
        raise CompileError(f"{chooser.__name__}() raised {type(error).__name__}: {error}") from error
    chosen = chosen[1] if isinstance(chosen, tuple) else chosen  # after a signature
    chosen = getattr(chosen, "py_func", chosen)
    if not isinstance(chosen, FunctionType | SelfTyping | None):
        raise CompileError(f"{chooser.__name__}() must return a function or None, and returned {chosen!r}")
    return chosen
