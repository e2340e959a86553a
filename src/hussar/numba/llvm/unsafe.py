"""The intrinsics of Numba's `unsafe` modules that libraries import. Their indices are checked here."""

from __future__ import annotations

from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations import type_objects as nb
from hussar.numba.llvm.intrinsics import intrinsic


def _counting(method: str, x: Any) -> Any:
    if not isinstance(x, nb.Integer):
        raise CompileError(f"it takes an integer, and not {x}")
    return x(x), lambda context, builder, signature, args: getattr(builder, method)(args[0])


@intrinsic
def trailing_zeros(typingctx: object, src: Any) -> Any:
    return _counting("cttz", src)


@intrinsic
def leading_zeros(typingctx: object, src: Any) -> Any:
    return _counting("ctlz", src)


@intrinsic
def viewer(typingctx: object, val: Any, viewty: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(viewty.dtype))

    return viewty.dtype(val, viewty), codegen


@intrinsic
def tuple_setitem(typingctx: object, tup: Any, idx: Any, val: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        from hussar.numba.llvm import cgutils

        old, index, item = args
        cgutils.do_boundscheck(context, builder, index, index.type(len(tup)))
        chosen = [builder.icmp_signed("==", index, index.type(n)) for n in range(len(tup))]
        items = map(builder.select, chosen, [item] * len(tup), cgutils.unpack_tuple(builder, old))
        return context.make_tuple(builder, tup, list(items))

    return (tup(tup, nb.NAMES["intp"], tup.dtype), codegen) if isinstance(tup, nb.UniTuple) else None


@intrinsic
def to_fixed_tuple(typingctx: object, array: Any, length: Any) -> Any:
    def codegen(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        from hussar.numba.llvm import cgutils

        fields, indices = context.make_helper(builder, array, args[0]), map(cgutils.intp_t, range(length.literal_value))
        places = [cgutils.get_item_pointer(context, builder, array, fields, [n], boundscheck=True) for n in indices]
        items = [cgutils.load_item(context, builder, array, place) for place in places]
        return context.make_tuple(builder, signature.return_type, items)

    if not (isinstance(array, nb.Array) and array.ndim == 1 and isinstance(length, nb.IntegerLiteral)):
        raise CompileError("it takes an array with one axis, and a constant length")
    return nb.UniTuple(array.dtype, length.literal_value)(array, length), codegen
