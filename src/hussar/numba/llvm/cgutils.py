"""`numba.core.cgutils`, and the helpers of `numba.np.arrayobj` that intrinsics use. The names are Numba's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial, reduce
from typing import Any

from hussar.frontend.emitting.conversion import truth
from hussar.ir import ops
from hussar.numba.llvm.builder import IRBuilder
from hussar.numba.llvm.context import Context, StructProxy
from hussar.numba.llvm.control import BasicBlock
from hussar.numba.llvm.functions import Function, Module, call_llvm
from hussar.numba.llvm.memory import pointee
from hussar.numba.llvm.types import ArrayType, Constant, FunctionType, LiteralStructType, Type, Undefined, Value
from hussar.numba.llvm.values import BYTES, I1, I8, I32, I64, Register, size_of
from hussar.support.error_templates import ErrorTemplate
from hussar.tuples import NamedTuple

bool_t, int8_t, int32_t, intp_t, voidptr_t = I1, I8, I32, I64, BYTES
true_bit, false_bit, true_byte, false_byte = I1(1), I1(0), I8(1), I8(0)
_OUT_OF_BOUNDS = ErrorTemplate(IndexError, ("index is out of bounds",))


class Loop(NamedTuple):
    index: Any
    do_break: Any


def get_or_insert_function(module: Module, fnty: FunctionType, name: str) -> Function:
    return Function(module, fnty, name)


insert_pure_function = get_or_insert_function


def create_struct_proxy(fe_type: Any, kind: str = "value") -> Any:
    return lambda context, builder, value=None, ref=None: context.make_helper(builder, fe_type, value, ref)


make_array = create_struct_proxy


def alloca_once(builder: IRBuilder, ty: Type, size: Any = None, name: str = "", zfill: bool = False) -> Value:
    """Make a slot, whose first element starts as zero, as in Numba."""
    builder.store(Constant(ty, None), pointer := builder.alloca(ty, size))
    return pointer


def alloca_once_value(builder: IRBuilder, value: Value, name: str = "", zfill: bool = False) -> Value:
    builder.store(value, pointer := builder.alloca(value.type))
    return pointer


def sizeof(builder: IRBuilder, ptr_type: Type) -> Value:
    return I64(size_of(pointee(ptr_type(None))))


def is_pointer(ltyp: Type) -> bool:
    return ltyp.is_pointer


def get_null_value(ltype: Type) -> Value:
    return Constant(ltype, None)


def is_not_null(builder: IRBuilder, val: Value) -> Value:
    if not isinstance(builder, IRBuilder):  # that of a `box` or `unbox` function
        return builder.is_not_null(val)
    return Register(I1, truth(builder.e, builder.held(val)))


def is_null(builder: IRBuilder, val: Value) -> Value:
    return builder.not_(is_not_null(builder, val))


as_bool_bit = is_true = is_not_scalar_zero = is_not_null
is_false = is_scalar_zero = is_null


def is_neg_int(builder: IRBuilder, val: Value) -> Value:
    return builder.icmp_signed("<", val, val.type(0))


def if_likely(builder: IRBuilder, pred: Value) -> Any:
    return builder.if_then(pred, likely=True)


def if_unlikely(builder: IRBuilder, pred: Value) -> Any:
    return builder.if_then(pred, likely=False)


def ifnot(builder: IRBuilder, pred: Value) -> Any:
    return builder.if_then(builder.not_(pred))


def if_zero(builder: IRBuilder, value: Value, likely: bool = False) -> Any:
    return builder.if_then(is_null(builder, value), likely)


@contextmanager
def early_exit_if(builder: IRBuilder, stack: ExitStack, cond: Value) -> Iterator[None]:
    """Run the body if the condition holds, and otherwise the rest of the stack's `with` block."""
    then, otherwise = stack.enter_context(builder.if_else(cond, likely=False))
    with then:
        yield
    stack.enter_context(otherwise)


def early_exit_if_null(builder: IRBuilder, stack: ExitStack, obj: Value) -> Any:
    return early_exit_if(builder, stack, is_null(builder, obj))


def guard_null(context: Context, builder: IRBuilder, value: Value, exc_tuple: Sequence[Any]) -> None:
    with if_zero(builder, value):
        context.call_conv.return_user_exc(builder, exc_tuple[0], exc_tuple[1:])


guard_zero = guard_null


def terminate(builder: IRBuilder, bbend: BasicBlock) -> None:
    if not builder.block.is_terminated:
        builder.branch(bbend)


def increment_index(builder: IRBuilder, val: Value) -> Value:
    following: Value = builder.add(val, val.type(1))
    return following


@contextmanager
def _counted(builder: IRBuilder, start: Value, relation: str, stop: Value, step: Value) -> Iterator[Any]:
    """Emit a loop. Give its index, the number of iterations before this one, and the block after it."""
    counters = alloca_once_value(builder, start), alloca_once(builder, start.type)
    header, body, after = map(builder.append_basic_block, ("for.cond", "for.body", "for.end"))
    builder.branch(header)
    builder.position_at_end(header)
    index, count = map(builder.load, counters)
    builder.cbranch(builder.icmp_signed(relation, index, stop), body, after)
    builder.position_at_end(body)
    yield index, count, after
    if not builder.block.is_terminated:
        builder.store(builder.add(index, step), counters[0])
        builder.store(increment_index(builder, count), counters[1])
        builder.branch(header)
    builder.position_at_end(after)


@contextmanager
def for_range(builder: IRBuilder, count: Value, start: Value | None = None, intp: object = None) -> Iterator[Loop]:
    with _counted(builder, start or count.type(0), "<", count, count.type(1)) as (index, _, after):
        yield Loop(index, partial(builder.branch, after))


@contextmanager
def for_range_slice(
    builder: IRBuilder, start: Value, stop: Value, step: Value, intp: object = None, inc: bool = True
) -> Iterator[tuple[Value, Value]]:
    with _counted(builder, start, "<" if inc else ">", stop, step) as (index, count, _):
        yield index, count


@contextmanager
def loop_nest(builder: IRBuilder, shape: Sequence[Value], intp: object, order: str = "C") -> Iterator[tuple[Any, ...]]:
    step = 1 if order == "C" else -1
    with ExitStack() as loops:
        yield tuple([loops.enter_context(for_range(builder, length)).index for length in shape[::step]][::step])


def _packed(builder: IRBuilder, type: Type, values: Sequence[Value]) -> Value:
    start: Value = Constant(type, Undefined)
    return reduce(lambda made, n: builder.insert_value(made, values[n], n), range(len(values)), start)


def pack_array(builder: IRBuilder, values: Sequence[Value], ty: Type | None = None) -> Value:
    return _packed(builder, ArrayType(values[0].type if ty is None else ty, len(values)), values)


def pack_struct(builder: IRBuilder, values: Sequence[Value], struct_type: Type | None = None) -> Value:
    return _packed(builder, LiteralStructType([x.type for x in values]) if struct_type is None else struct_type, values)


make_anonymous_struct = pack_struct


def unpack_tuple(builder: IRBuilder, tup: Value, count: int | None = None) -> list[Value]:
    return [builder.extract_value(tup, n) for n in range(len(tup.type.elements) if count is None else count)]


def gep(builder: IRBuilder, ptr: Value, *inds: Value | int, **options: Any) -> Value:
    return builder.gep(ptr, [I64(x) if isinstance(x, int) else x for x in inds], **options)


gep_inbounds = gep


def pointer_add(builder: IRBuilder, ptr: Value, offset: Value | int, return_type: Type | None = None) -> Value:
    return builder.bitcast(gep(builder, builder.bitcast(ptr, BYTES), offset), return_type or ptr.type)


def do_boundscheck(context: Context, builder: IRBuilder, ind: Value, dimlen: Value, axis: object = None) -> None:
    builder.e.require(builder.e.binary(ops.ULT, builder.word(ind), builder.word(dimlen)), _OUT_OF_BOUNDS)


def get_item_pointer(
    context: Context,
    builder: IRBuilder,
    aryty: Any,
    ary: StructProxy,
    inds: Sequence[Value],
    wraparound: bool = False,
    boundscheck: bool = False,
) -> Value:
    shape, strides = unpack_tuple(builder, ary.shape), unpack_tuple(builder, ary.strides)
    return get_item_pointer2(context, builder, ary.data, shape, strides, aryty.layout, inds, wraparound, boundscheck)


def get_item_pointer2(
    context: Context,
    builder: IRBuilder,
    data: Value,
    shape: Sequence[Value],
    strides: Sequence[Value],
    layout: str,
    inds: Sequence[Value],
    wraparound: bool = False,
    boundscheck: bool = False,
) -> Value:
    if layout != "A":  # then only the shape counts, as in Numba
        after = [shape[n + 1 :] if layout == "C" else shape[:n] for n in range(len(shape))]
        strides = [reduce(builder.mul, lengths, sizeof(builder, data.type)) for lengths in after]
    for index, length, stride in zip(inds, shape, strides, strict=False):
        if wraparound:
            index = builder.select(is_neg_int(builder, index), builder.add(index, length), index)
        if boundscheck:
            do_boundscheck(context, builder, index, length)
        data = pointer_add(builder, data, builder.mul(index, stride))
    return data


def load_item(context: Context, builder: IRBuilder, arrayty: Any, ptr: Value) -> Value:
    return context.unpack_value(builder, arrayty.dtype, ptr)


def store_item(context: Context, builder: IRBuilder, arrayty: Any, val: Value, ptr: Value) -> None:
    context.pack_value(builder, arrayty.dtype, val, ptr)


def populate_array(
    array: Any, data: Value, shape: Any, strides: Any, itemsize: Any, meminfo: Any, parent: object = None
) -> Any:
    builder = array._builder
    array.shape, array.strides = (
        pack_array(builder, x, I64) if isinstance(x, list | tuple) else x for x in (shape, strides)
    )
    array.data, array.meminfo = data, meminfo or BYTES(None)
    array.itemsize = I64(itemsize) if isinstance(itemsize, int) else itemsize
    array.nitems = reduce(builder.mul, unpack_tuple(builder, array.shape), I64(1))
    return array


def memset(builder: IRBuilder, ptr: Value, size: Value, value: Value | int) -> None:
    call_llvm(builder, "llvm.memset", [ptr, I8(value) if isinstance(value, int) else value, size], None)


def raw_memmove(builder: IRBuilder, dst: Value, src: Value, count: Value, itemsize: Any, align: int = 1) -> None:
    size = builder.mul(count, count.type(itemsize) if isinstance(itemsize, int) else itemsize)
    call_llvm(builder, "llvm.memmove", [dst, src, size], None)


raw_memcpy = raw_memmove


def memcpy(builder: IRBuilder, dst: Value, src: Value, count: Value) -> None:
    raw_memmove(builder, dst, src, count, size_of(pointee(src)))
