"""Types that a library registers with `typeof_impl` and `register_model`, written as libraries write them for Numba."""

import gc
import operator
import subprocess
import sys
import weakref
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import pytest

import hussar.numba as numba
from hussar.numba import extending, overload_table, types
from hussar.numba.core import cgutils
from hussar.numba.core.errors import TypingError
from hussar.numba.extending import NativeValue, models


@dataclass
class Span:
    low: float
    high: float


@dataclass(eq=False)
class Column:
    values: np.ndarray
    span: Span
    title: str


class SpanType(types.Type):
    def __init__(self):
        super().__init__(name="Span")


class ColumnType(types.Type):
    """All have one name, and differ in their keys."""

    def __init__(self, dtype):
        self.dtype = dtype
        super().__init__(name="Column")

    @property
    def key(self):
        return self.dtype


SPAN = SpanType()
extending.typeof_impl.register(Span, lambda value, c: SPAN)
extending.typeof_impl.register(Column, lambda value, c: ColumnType(extending.typeof_impl(value.values, c).dtype))
for owner, names in ((SpanType, "low high"), (ColumnType, "span title")):
    for name in names.split():
        extending.make_attribute_wrapper(owner, name, name)
extending.make_attribute_wrapper(ColumnType, "data", "values")


@extending.register_model(SpanType)
class SpanModel(models.StructModel):
    def __init__(self, dmm, fe_type):
        super().__init__(dmm, fe_type, [("low", types.float64), ("high", types.float64)])


@extending.register_model(ColumnType)
class ColumnModel(models.StructModel):
    def __init__(self, dmm, fe_type):
        members = {"data": fe_type.dtype[::1], "span": SPAN, "title": types.unicode_type, "parent": types.pyobject}
        super().__init__(dmm, fe_type, list(members.items()))


@extending.unbox(SpanType)
def unbox_span(typ, obj, c):
    failed = cgutils.alloca_once_value(c.builder, cgutils.false_bit)
    span = cgutils.create_struct_proxy(typ)(c.context, c.builder)
    with ExitStack() as stack:
        for name in ("low", "high"):
            end = c.pyapi.object_getattr_string(obj, name)
            with cgutils.early_exit_if_null(c.builder, stack, end):
                c.builder.store(cgutils.true_bit, failed)
            setattr(span, name, c.unbox(types.float64, end).value)
            c.pyapi.decref(end)
    return NativeValue(span._getvalue(), is_error=c.builder.load(failed))


@extending.box(SpanType)
def box_span(typ, val, c):
    span = cgutils.create_struct_proxy(typ)(c.context, c.builder, value=val)
    cls = c.pyapi.unserialize(c.pyapi.serialize_object(Span))
    return c.pyapi.call_function_objargs(cls, [c.pyapi.float_from_double(x) for x in (span.low, span.high)])


@extending.unbox(ColumnType)
def unbox_column(typ, obj, c):
    column = cgutils.create_struct_proxy(typ)(c.context, c.builder)
    column.data = c.unbox(typ.dtype[::1], c.pyapi.object_getattr_string(obj, "values")).value
    column.span = c.unbox(SPAN, c.pyapi.object_getattr_string(obj, "span")).value
    column.title = c.unbox(types.unicode_type, c.pyapi.object_getattr_string(obj, "title")).value
    column.parent = obj
    return NativeValue(column._getvalue(), is_error=cgutils.is_not_null(c.builder, c.pyapi.err_occurred()))


@extending.box(ColumnType)
def box_column(typ, val, c):
    column = cgutils.create_struct_proxy(typ)(c.context, c.builder, value=val)
    result = cgutils.alloca_once_value(c.builder, column.parent)
    with cgutils.if_unlikely(c.builder, cgutils.is_null(c.builder, column.parent)):
        members = [c.box(typ.dtype[::1], column.data), c.box(SPAN, column.span)]
        title = c.pyapi.dict_pack([("title", c.box(types.unicode_type, column.title))])
        cls = c.pyapi.unserialize(c.pyapi.serialize_object(Column))
        c.builder.store(c.pyapi.call(cls, c.pyapi.tuple_pack(members), title), result)
    return c.builder.load(result)


@extending.lower_builtin(Span, types.Number, types.Any)
def new_span(context, builder, sig, args):
    span = cgutils.create_struct_proxy(sig.return_type)(context, builder)
    span.low, span.high = args
    return span._getvalue()


@extending.lower_builtin(Span, types.float64)
def new_point(context, builder, sig, args):
    return context.compile_internal(builder, lambda x: Span(x, x), sig, args)


@extending.intrinsic
def with_values(typingctx, column, values):
    def codegen(context, builder, sig, args):
        old, new = (context.make_helper(builder, t, x) for t, x in ((column, args[0]), (sig.return_type, None)))
        new.data, new.span, new.title = args[1], old.span, old.title
        return new._getvalue()

    return ColumnType(values.dtype)(column, values), codegen


@pytest.fixture(autouse=True, scope="module")
def _overloads():
    """Register them for these tests only, as code that meets an overload is not cached."""
    before = {key: list(each) for key, each in overload_table.OVERLOADS.items()}
    extending.type_callable(Span)(lambda context: lambda low, high=None: SPAN)
    extending.overload_attribute(SpanType, "width")(lambda span: lambda span: span.high - span.low)
    extending.overload_method(ColumnType, "sum")(lambda column: lambda column: column.values.sum())

    @extending.overload(operator.mul)
    def scaled(column, factor):
        if isinstance(column, ColumnType):
            return lambda column, factor: with_values(column, column.values * factor)
        return None

    yield
    overload_table.OVERLOADS.clear()
    overload_table.OVERLOADS.update(before)


UNIT = Span(0, 1)


def test_members_attributes_and_constructors():
    widened = numba.njit(lambda span, by: Span(high=span.high + by * span.width, low=span.low - 1))
    assert repr(widened(Span(1, 3), 2)) == "Span(low=0.0, high=7.0)"
    pairs = numba.njit(lambda spans: [(Span(span.low), UNIT) for span in spans])
    assert pairs((Span(1, 2), Span(3, 4))) == [(Span(1, 1), UNIT), (Span(3, 3), UNIT)]
    assert numba.typeof((UNIT, 1)) == types.Tuple([SPAN, types.int64])
    assert numba.njit(types.float64(SPAN))(lambda span: span.width)(Span(1, 3)) == 2


def test_arrays_are_used_in_place_and_types_differ_by_key():
    @numba.njit
    def doubled(column):
        column.values[0] = column.span.high
        return column * 2, column.sum(), column

    for values in (np.arange(4), np.arange(8.0)[::2]):  # the second is not contiguous, as the model says that it is
        column = Column(values, Span(0, 9), "depth")
        twice, total, same = doubled(column)
        assert values[0] == 9 and total == values.sum() and same is column
        assert (twice.values.tolist(), twice.span, twice.title) == ((values * 2).tolist(), Span(0, 9), "depth")
    assert len(doubled.signatures) == 2

    counts, alive = [sys.getrefcount(each) for each in (column, values)], weakref.ref(doubled(column)[0].values)
    gc.collect()
    assert alive() is None and counts == [sys.getrefcount(each) for each in (column, values)]


def test_an_error_in_unboxing_is_raised_as_it_is():
    low = numba.njit(lambda span: span.low)
    with pytest.raises(TypeError, match="'a' cannot be taken as float64"):
        low(Span("a", 1))
    broken = Span(0, 1)
    del broken.high
    with pytest.raises(AttributeError, match="high"):
        low(broken)


@pytest.mark.parametrize(
    "function",
    [
        lambda s: len(s),
        lambda s: s[0],
        lambda s: [x + 1 for x in s],
        lambda s: max(*s),
        lambda s: s.middle,
        lambda s: s * 2,
    ],
)
def test_a_value_is_no_tuple_of_its_members(function):
    with pytest.raises(TypingError, match="Span"):
        numba.njit(function)(UNIT)


def test_an_opaque_type_is_passed_on():
    class Token:
        pass

    class TokenType(types.Opaque):
        pass

    extending.typeof_impl.register(Token, lambda value, c: TokenType("token"))
    extending.register_model(TokenType)(models.OpaqueModel)
    extending.unbox(TokenType)(lambda typ, obj, c: NativeValue(obj))
    extending.box(TokenType)(lambda typ, val, c: val)
    tokens = Token(), Token()
    assert numba.njit(lambda a, b, k: a if k else b)(*tokens, 0) is tokens[1]


def test_a_function_of_plain_types_is_lowered_as_an_intrinsic_is():
    def mean(x, y):
        raise NotImplementedError

    extending.type_callable(mean)(lambda context: lambda x, y: x if isinstance(x, types.Integer) else None)

    @extending.lower_builtin(mean, types.VarArg(types.Integer))
    def lowered(context, builder, sig, args):
        return builder.ashr(builder.add(*args), context.get_constant(sig.return_type, 1))

    assert numba.njit(lambda x: mean(x, 10))(4) == 7


def test_a_type_that_needs_llvm_gets_one_error_that_names_the_place():
    class View:
        pass

    class ViewType(types.Type):
        pass

    extending.typeof_impl.register(View, lambda value, c: ViewType("view"))
    extending.register_model(ViewType)(lambda dmm, type: models.StructModel(dmm, type, [("address", types.intp)]))
    extending.unbox(ViewType)(lambda typ, obj, c: NativeValue(c.builder.ptrtoint(obj, cgutils.intp_t)))
    with pytest.raises(TypingError, match=r"(?s)test_registered_types.py:\d+, builder.ptrtoint is not.*real Numba"):
        numba.njit(lambda view: 0)(View())


PANDAS = """
import numpy as np, pandas as pd

frame = pd.DataFrame(np.arange(12.0).reshape(4, 3) ** 2, columns=["a", "bb", "c"])
for function, axis in [(lambda row: row["bb"] - row.iloc[0] * row.mean(), 1), (lambda a: a / a.max(), 0)]:
    assert frame.apply(function, axis, engine="numba").equals(frame.apply(function, axis))
"""


@pytest.mark.everywhere
def test_pandas_applies_a_function_to_series(tmp_path):
    pytest.importorskip("pandas")
    (script := tmp_path / "script.py").write_text(PANDAS)
    subprocess.run([sys.executable, "-m", "hussar.numba", script], check=True)
