"""Types the call of an intrinsic: asks its definition for a signature, and records its code."""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hussar.errors import CompileError
from hussar.frontend.declarations import type_mapping
from hussar.frontend.declarations import type_objects as nb
from hussar.frontend.emitting.objects import byte_order
from hussar.frontend.reads import note_unknown_reads
from hussar.frontend.site import Site, pack, stored, value_of
from hussar.frontend.typed import Operand
from hussar.numba.llvm.recording import Recording
from hussar.numba.llvm.values import Refusing
from hussar.numba.registered.registries import involves_models
from hussar.numba.scalars import numpy_number
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import NONE, Constant, TupleOf, Type

if TYPE_CHECKING:
    from hussar.numba.llvm.intrinsics import Intrinsic


class TypingContext(Refusing):
    known_as = "typingctx"
    resolve_value_type = staticmethod(type_mapping.typeof)


class _Assembly(NamedTuple):
    """The code generator for a call that involves a library's own type, which `hussar.numba.registered` runs."""

    codegen: Any
    signature: nb.Signature


def typed_call(
    intrinsic: Intrinsic, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand:
    name, parameters = intrinsic.definition.__name__, inspect.signature(intrinsic.definition)
    try:
        bound = parameters.bind(None, *operands, **keywords)
    except TypeError as error:
        raise CompileError(f"this call of the intrinsic {name}() is not valid: {error}") from None
    given = len(bound.args) - 1
    bound.apply_defaults()
    args = [stored(x) if isinstance(x, Operand) else site.outside(x, "this default") for x in bound.args[1:]]
    key = (given, byte_order(), *[x.type for x in args])
    if key not in intrinsic.recordings:
        intrinsic.recordings[key] = _recorded(intrinsic, args, given)
    if isinstance(assembly := intrinsic.recordings[key], _Assembly):
        from hussar.numba.registered.lowering import assembled

        note_unknown_reads()
        return assembled(site, *assembly, args)
    recording, count, packs = intrinsic.recordings[key]
    if not recording.findings.lasts:
        note_unknown_reads()
    args = [*args[: count - 1], pack(args[count - 1 :])] if packs else args[:count]
    args = [x if x.type == type else site.coerced(x, type) for x, type in zip(args, recording.types, strict=True)]
    return site.compute(recording.result, recording.emit, *args, clobbers=recording.findings.writes)


def _recorded(intrinsic: Intrinsic, args: list[Operand], given: int) -> tuple[Recording, int, bool] | _Assembly:
    """Return the code, the number of its arguments, and whether the last is the tuple of a `*args`.

    The definition sees a constant int as int64 and as a literal, in its preferred order.
    """
    name, plain = intrinsic.definition.__name__, [_spelled(x.type) for x in args[:given]]
    literal = [nb.IntegerLiteral(value_of(x)) if _is_literal(x) else type for x, type in zip(args, plain, strict=False)]
    failure = CompileError(f"the intrinsic {name}() does not take ({', '.join(map(str, plain))})")
    for types in dict.fromkeys(map(tuple, (literal, plain) if intrinsic.prefers_literal else (plain, literal))):
        try:
            if chosen := intrinsic.definition(TypingContext(), *types):
                signature, codegen = chosen
                if isinstance(signature, nb.Signature) and involves_models(signature.return_type, *signature.args):
                    return _Assembly(codegen, signature)
                return _recording(intrinsic, signature, codegen, [_widened(x.type) for x in args])
        except Exception as error:
            failure = _explained(name, error)
    raise failure


def _recording(intrinsic: Intrinsic, signature: Any, codegen: Any, types: list[Type]) -> tuple[Recording, int, bool]:
    if not isinstance(signature, nb.Signature):
        raise TypeError(f"it must give a signature and a function, and gave {signature!r}")
    count, fixed = len(signature.args), intrinsic.definition.__code__.co_argcount - 1
    is_starred = bool(intrinsic.definition.__code__.co_flags & inspect.CO_VARARGS) and count == fixed + 1
    packs = is_starred and _spelled(rest := TupleOf(tuple(types[fixed:]))) == signature.args[-1]
    types = [*types[:fixed], rest] if packs else types[:count]
    if len(types) != count:
        raise TypeError(f"its signature has {count} arguments, and the call {len(types)}")
    return Recording(codegen, signature, types, _result(signature.return_type, types)), count, packs


def _is_literal(x: Operand) -> bool:
    return isinstance(x.type, Constant) and numpy_number(x.type).name == "int64"


def _widened(type: Type) -> Type:
    """Replace each constant by Numba's type of it."""
    if isinstance(type, TupleOf):
        return type.with_items(tuple(map(_widened, type.items)))
    return numpy_number(type) if isinstance(type, Constant) else type


def _spelled(type: Type) -> nb.Type:
    return type_mapping.from_frontend(_widened(type))


def _result(declared: nb.Type | None, operands: Sequence[Type]) -> Type:
    """An array may be any view of the operands. What cannot be taken apart keeps the type of the operand that it is."""
    type = NONE if declared is None else type_mapping.to_frontend(declared)
    if isinstance(type, Array):
        return Array(type.dtype, type.ndim, type.layout, type.writable, view=True)
    if isinstance(type, TupleOf) and isinstance(declared, nb.BaseTuple):
        return type.with_items(tuple([_result(item, operands) for item in declared]))
    known = [each for operand in operands for each in operand.walk() if type_mapping.from_frontend(each) == declared]
    return known[0] if known and type.holds_references else type


def _explained(name: str, error: Exception) -> CompileError:
    """Name the innermost line of the user's code generator."""
    frames = [each for each in traceback.walk_tb(error.__traceback__) if not _is_own(each[0].f_globals)]
    place = f" at {frames[-1][0].f_code.co_filename}:{frames[-1][1]}" if frames else ""
    if isinstance(error, CompileError):
        return CompileError(f"in the intrinsic {name}(){place}, {error.problem}", error.advice)
    failure = CompileError(f"the intrinsic {name}() raised {type(error).__name__}{place}: {error}")
    failure.__cause__ = error
    return failure


def _is_own(scope: Mapping[str, Any]) -> bool:
    return str(scope.get("__name__")).startswith(("hussar.", "contextlib"))
