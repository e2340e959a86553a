"""The decorator that makes a routine stand for a NumPy function, and what such routines need beyond Python.

A routine is typed for its arguments as they are, constants included. So a test of a dtype, a rank, an axis or an option
is decided then, and the branches may give different types. A small one with one `return` left fuses with its caller.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any, NoReturn, TypeVar

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Scalar
from hussar.frontend.inference.binding import bind
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Callee, Signature, Value
from hussar.ir.types import I32, I64
from hussar.library import subscripts
from hussar.library.arrays.elementwise import choice, scalar_if_rankless
from hussar.library.arrays.operands import as_array, constant_axes, new_type, numpy_type, text_of, type_of
from hussar.library.numbers.representation import as_index
from hussar.library.primitives import primitive
from hussar.library.python.calls import call_python
from hussar.library.subscripts import array_type
from hussar.support.error_templates import ErrorTemplate
from hussar.support.suppress_warnings import Quiet
from hussar.tensor.graph import Strided
from hussar.tensor.views import is_aligned, is_dense
from hussar.types.arrays import Array
from hussar.types.core import BOOL, NONE, Constant, Number, Static, TupleOf
from hussar.types.encoded import Encoded

_F = TypeVar("_F", bound=Callable[..., Any])
_NO_ROOM = ErrorTemplate(MemoryError, ())
ANY_KIND = "mMfUS"  # of the dtypes whose elements are no `Number`
ROUTINES: dict[object, Callable[..., Any]] = {}  # by key, for the page of functions


def _encoded_kinds(operands: Sequence[Operand]) -> set[str]:
    types = [each.scalar if isinstance(each, Array) else each for x in operands for each in x.type.walk()]
    return {type.kind for type in types if isinstance(type, Encoded)}


def routine(*keys: object, method: str = "", also: str = "") -> Callable[[_F], _F]:
    """Register a routine for NumPy functions.

    Its parameters have NumPy's names, order and defaults. A call that passes any other is left to NumPy.

    So is one with elements that are no numbers, unless `also` has the letter of their dtype's kind.
    Other routines can call it by its own name, and it keeps their constants too.
    """

    def enter(function: _F) -> _F:
        assert isinstance(function, FunctionType)

        def handler(site: Site, /, *positional: Operand, **keywords: Operand) -> Operand:
            try:
                operands = bind(function, positional, keywords)
            except CompileError as error:
                raise NotApplicable(f"In compiled code, {error.problem}.") from None
            if (keys or method) and not _encoded_kinds(operands) <= set(also):
                raise NotApplicable("It takes numbers.")
            return site.call(site.library(function, *[x.type for x in operands]), operands)

        def on_array(site: Site, array: Operand, /, *rest: Operand, **keywords: Operand) -> Operand:
            array_type(array := site.present(array))
            return handler(site, array, *rest, **keywords)

        REGISTRY.register(function, *keys, takes_none=True)(handler)
        ROUTINES.update(dict.fromkeys(keys, function))
        if method:
            REGISTRY.register(f".{method}()", takes_none=True)(on_array)
        return function

    return enter


@primitive
def refuse(site: Site, advice: Operand) -> NoReturn:
    """Leave the whole call to NumPy, if type inference reaches this point."""
    raise NotApplicable(text_of(advice, ""))


@primitive
def axes_of(site: Site, axes: Operand, ndim: Operand) -> Operand:
    """Return the axes as a tuple of constants, counted from the front."""
    return pack([constant(axis) for axis in constant_axes(site, axes, value_of(ndim))])


@primitive
def axis_of(site: Site, axis: Operand, ndim: Operand) -> Operand:
    return constant(constant_axes(site, as_index(site, axis), value_of(ndim))[0])


@primitive
def is_constant(site: Site, x: Operand) -> Operand:
    return constant(isinstance(x.type, Constant))


@primitive
def along(site: Site, axis: Operand, index: Operand) -> Operand:
    """Return the index that applies `index` to that axis."""
    return pack([*[pack([Operand(NONE)] * 3, slice)] * value_of(axis), index])


@primitive
def resized(site: Site, shape: Operand, axis: Operand, *lengths: Operand) -> Operand:
    """Return the shape with these lengths in place of that axis."""
    items = site.items(shape)
    return pack([*items[: value_of(axis)], *lengths, *items[value_of(axis) + 1 :]])


@primitive
def scalar_or_array(site: Site, x: Operand) -> Operand:
    """Convert as `np.asarray(x)` does, but to a NumPy scalar if that has no axes."""
    if isinstance(x.type, Number | Constant):
        return site.convert(x, numpy_type(x))
    if isinstance(x.type, Encoded):
        return x
    return scalar_if_rankless(site, as_array(site, x))


@primitive
def as_tuple(site: Site, x: Operand) -> Operand:
    """Convert an integer, or a sequence of them, to a tuple of ints."""
    x = site.unwrapped(x)
    return pack([as_index(site, item) for item in (site.items(x) if isinstance(x.type, TupleOf) else [x])])


@primitive
def pick(site: Site, condition: Operand, yes: Operand, no: Operand) -> Operand:
    """Select one of two numbers, with no branch."""
    return choice(site, condition, yes, no)


@primitive
def put_at(site: Site, array: Operand, k: Operand, item: Operand) -> Operand:
    """Store in an array with one axis. `k` must be an index of it, counted from the front."""

    def emit(e: Emitter, array: Strided, k: Value, item: Scalar) -> None:
        array.element.store(e, e.binary(ops.ADD, array.data, e.binary(ops.MUL, k, array.strides[0])), item)

    assert item.type.widened() is type_of(array).scalar
    return site.store(emit, array, k, item)


@primitive
def check_writable(site: Site, array: Operand) -> Operand:
    subscripts.check_writable(site, array)
    return Operand(NONE)


@primitive
def call_numpy(site: Site, function: Operand, model: Operand, *arguments: Operand) -> Operand:
    """Call NumPy for a new array of the model's dtype and rank. With None for a model, the call stores instead."""
    assert isinstance(function.type, Static)
    result = new_type(model.type.scalar, model.type.ndim) if isinstance(model.type, Array) else NONE
    may_warn = isinstance(result, Array) and result.scalar.kind == "float"
    called = Quiet(function.type.value) if may_warn else function.type.value
    return call_python(site, called, arguments, {}, result, stores=result == NONE)


@primitive
def sort_by_numpy(site: Site, keys: Operand, tags: Operand, stable: Operand) -> Operand:
    """Run NumPy's sort on a contiguous, aligned vector. If there are tags, they are sorted instead, by their keys."""
    name = f"numpy.{'sort' if tags.type == NONE else 'argsort'}.{{}}.{type_of(keys).dtype.name}"

    def emit(e: Emitter, keys: Strided, tags: Strided | None, stable: Value) -> None:
        function = e.pick(stable, *[e.symbol(name.format(kind)) for kind in ("stable", "quick")])
        arguments = [function, keys.data, *([tags.data] if tags else []), keys.shape[0], e.word(0)]
        (status,) = e.call(Callee("", Signature((I64,) * len(arguments), (I32,))), *arguments)
        e.require(e.binary(ops.LE, 0, status), _NO_ROOM)

    return site.compute(NONE, emit, keys, tags, site.truth(stable), writes=[keys if tags.type == NONE else tags])


@primitive
def is_plain(site: Site, array: Operand) -> Operand:
    """Test whether a vector is contiguous and aligned, as C code needs it."""
    return site.compute(BOOL, lambda e, x: e.all_of([is_dense(e, x, "C"), is_aligned(e, x)]), array)


@primitive
def fold(site: Site, step: Operand, state: Operand, items: Operand, *rest: Operand) -> Operand:
    """Run `state = step(state, item, *rest)` for each item. The items of a tuple may differ in type."""
    items = site.unwrapped(items)
    if not isinstance(items.type, TupleOf):
        return site.apply(_fold_in_loop, step, state, items, *rest)
    assert isinstance(step.type, Static)
    for item in site.items(items):
        state = site.apply(step.type.value, state, item, *rest)
    return state


@routine()
def _fold_in_loop(step: Any, state: Any, items: Any, *rest: Any) -> Any:
    for item in items:
        state = step(state, item, *rest)
    return state
