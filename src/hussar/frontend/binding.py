"""Matches the arguments of a call in compiled code with the callee's parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import CodeType, FunctionType

from hussar.frontend.errors import CompileError
from hussar.frontend.namespace import frozen_type
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand

_VARARGS = 4  # a flag of code objects


def parameters(code: CodeType) -> tuple[str, ...]:
    """The positional ones, the keyword-only ones, and then `*args`."""
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & _VARARGS)]


def bind(
    function: FunctionType, positional: Sequence[Operand], keywords: Mapping[str, Operand], site: Site | None = None
) -> list[Operand]:
    """Without a site, no default may be an array."""
    code = function.__code__
    names, count = parameters(code), code.co_argcount
    bound = dict(zip(names[:count], positional, strict=False))
    if code.co_flags & _VARARGS:
        bound[names[-1]] = pack(positional[count:])
    elif len(positional) > count:
        taken = f"{count} positional argument{'s' * (count != 1)}"
        raise CompileError(f"{code.co_name}() takes {taken}, and is given {len(positional)}")
    for name, operand in keywords.items():
        if name in bound or name not in names[code.co_posonlyargcount :]:
            fault = "a second value for" if name in bound else "the unexpected keyword"
            raise CompileError(f"{code.co_name}() is given {fault} `{name}`")
        bound[name] = operand
    defaults = dict(zip(reversed(names[:count]), reversed(function.__defaults__ or ()), strict=False))
    defaults.update(function.__kwdefaults__ or {})
    for name in names:
        if name not in bound:
            if name not in defaults:
                raise CompileError(f"{code.co_name}() is missing its argument `{name}`")
            default = defaults[name], f"the default of `{name}`"
            bound[name] = site.outside(*default) if site else Operand(frozen_type(*default))
    return [bound[name] for name in names]
