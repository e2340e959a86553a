"""Matches the arguments of a call in compiled code with the callee's parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import FunctionType
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.inference.namespace import frozen_type
from hussar.frontend.options import Options
from hussar.frontend.reads import MISSING, Place, recorded
from hussar.frontend.site import Site, pack
from hussar.frontend.syntax.scopes import OUTERMOST
from hussar.frontend.syntax.source import VARARGS, parameters
from hussar.frontend.typed import Operand
from hussar.types.core import Type
from hussar.types.semantics import Semantics


def parameter_types(function: FunctionType, operands: Sequence[Operand], semantics: Semantics) -> tuple[Type, ...]:
    """Return the types to specialise a function for, given its arguments."""
    literal = semantics.literal_parameters(function)
    named = zip(parameters(function.__code__), operands, strict=True)
    return tuple([x.type if name in literal or name == OUTERMOST else x.type.widened() for name, x in named])


def call_bound(
    site: Site, function: FunctionType, operands: Sequence[Operand], options: Options, library: bool = False
) -> Operand:
    """Call a function with an operand for each parameter. Constants stay so where it turns out to need that."""
    types, given = parameter_types(function, operands, options.semantics), tuple([x.type for x in operands])
    while True:
        try:
            return site.call(site.inferrer.specialise(function, types, options, library), operands)
        except CompileError as error:
            error.wants_constants |= bool(options.semantics.literal_parameters(function))
            if not error.wants_constants or types == given:
                raise
        types = given


def bind(
    function: FunctionType,
    positional: Sequence[Operand],
    keywords: Mapping[str, Operand],
    site: Site | None = None,
    defaults: Mapping[str, Operand] = {},
) -> list[Operand]:
    """List an operand for each parameter. Without a site, no default may be an array, and no read is recorded."""
    code = _read(function, Place(function, "__code__"), site)
    names, count = parameters(code), code.co_argcount
    bound = dict(zip(names[:count], positional, strict=False))
    if code.co_flags & VARARGS:
        bound[names[-1]] = pack(positional[count:])
    elif len(positional) > count:
        taken = f"{count} positional argument{'s' * (count != 1)}"
        raise CompileError(f"{code.co_name}() takes {taken}, and is given {len(positional)}")
    for name, operand in keywords.items():
        if name in bound or name not in names[code.co_posonlyargcount :]:
            fault = "a second value for" if name in bound else "the unexpected keyword"
            raise CompileError(f"{code.co_name}() is given {fault} `{name}`")
        bound[name] = operand
    return [bound.get(name) or defaults.get(name) or _default(function, name, site) for name in names]


def _read(callee: FunctionType, place: Place, site: Site | None) -> Any:
    """Read a place on the callee's behalf, as the caller may be a routine of the library."""
    return recorded(callee, place, site.semantics.freezes_globals).value if site else place.value()


def _default(function: FunctionType, name: str, site: Site | None) -> Operand:
    def value_at(holder: object, name: str) -> Any:
        return _read(function, Place(holder, name), site)

    code, subject = function.__code__, f"the default of `{name}`"
    if name in (positional := code.co_varnames[: code.co_argcount]):
        defaults = dict(zip(reversed(positional), reversed(value_at(function, "__defaults__") or ()), strict=False))
        value = defaults.get(name, MISSING)
    else:
        value = value_at(by_name, name) if (by_name := value_at(function, "__kwdefaults__")) else MISSING
    if value is MISSING:
        raise CompileError(f"{code.co_name}() is missing its argument `{name}`")
    return site.outside(value, subject) if site else Operand(frozen_type(value, subject))
