"""Values as text: `str`, `repr`, `format`, f-strings, `print`, and exceptions that carry more than numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, can_box, take_apart
from hussar.frontend.registry import REGISTRY, SET_EXCEPTION, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.library.numbers.representation import as_index
from hussar.library.python.calls import call_python
from hussar.types import object_layout
from hussar.types.core import INT, NONE, STR, Number, Static, Type, is_text
from hussar.types.unsigned import UINT

_SPECS: dict[object, str] = {str: "", format: "", repr: "", ascii: "", bin: "#b", oct: "#o", hex: "#x"}  # for integers


def _shown(function: Callable[..., Any], site: Site, x: Operand, /, *rest: Operand) -> Operand:
    if function in (str, format) and not rest and is_text(x.type):
        return x
    if (spec := _spec_of(function, x.type, [each.type for each in rest])) is not None:
        from hussar.library.text.formats import formatted

        if text := formatted(site, x, spec):
            return text
    return call_python(site, function, [x, *rest], {}, STR, stores=False)


def _spec_of(function: Callable[..., Any], type: Type, rest: Sequence[Type]) -> str | None:
    """Return the constant spec by which `format` does what this call does, if there is one."""
    if function is format and len(rest) == 1:
        return rest[0].value if isinstance(rest[0], Static) and is_text(rest[0]) else None
    if rest or not (type is UINT or (isinstance(type, Number) and type.kind in ("int", "uint"))):
        return None
    return None if function in (repr, ascii) and type not in (INT, UINT) else _SPECS[function]


for _function in (repr, ascii, format, bin, oct, hex):
    REGISTRY.register(_function, takes_none=True)(partial(_shown, _function))


@REGISTRY.register(str, takes_none=True)
def _str(site: Site, object: Operand | None = None) -> Operand:
    return _shown(str, site, object) if object else Operand(Static(""))


@REGISTRY.register(chr)
def _chr(site: Site, code: Operand, /) -> Operand:
    from hussar.library.text.routines.strings import character

    result = site.call_library(character, as_index(site, code))
    site.characters.add(result)
    return result


@REGISTRY.register(print, takes_none=True)
def _print(site: Site, /, *values: Operand, **options: Operand) -> Operand:
    if not options.keys() <= {"sep", "end", "file", "flush"}:
        raise NotApplicable("Its keywords are sep, end, file and flush.")
    site.advance(Operand(Static("the output of `print`")))
    return call_python(site, print, values, options, NONE)


@REGISTRY.register(SET_EXCEPTION)
def _set_exception(site: Site, exception: Operand) -> Operand:
    type = exception.type
    if not can_box(type):
        raise NotApplicable("Its arguments must be values that can be passed to Python.")

    def emit(e: Emitter, held: Held) -> None:
        def set_it() -> None:
            e.perform("PyErr_SetObject", e.field(error, object_layout.TYPE), error)
            e.perform("Py_DecRef", error)

        state = e.enter_python()
        error = Boxer(e, iter(take_apart(held, type))).box(type)
        e.when(e.binary(ops.NE, error, 0), set_it)
        e.leave_python(state)

    return site.compute(NONE, emit, exception, role=Role.KEEPS if type.holds_references else Role.PLAIN)
