"""The entries of a built function, which must all be made before any argument is seen.

Each signature has a quick entry, for the usual classes of arguments, and these guard a chain as the JIT's do. One
takes an argument only where no other signature that could take the call would take that argument as cheaply. So it
never takes a call that `choose_signature` would give to another. What the chain passes over goes to a `Fallback`,
which converts it for the chosen signature's plain entry.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

import numpy as np

from hussar.building.image import Image, Pieces
from hussar.building.placeholders import MODULE_NAME, AtLoad, Made
from hussar.driver.compiler import optimised
from hussar.driver.native import Kernel
from hussar.errors import CompileError
from hussar.frontend.syntax.source import parameters as parameter_names
from hussar.ir.function import Signature
from hussar.ir.types import I64
from hussar.runtime.dispatch.binding import CallShape, twin_source
from hussar.runtime.dispatch.handles import plain_signature
from hussar.runtime.stubs.entry import build_entry
from hussar.support.built.binding import Parameters, with_keywords
from hussar.support.built.calling import Fallback, Refuser
from hussar.support.built.linking import measure_thread
from hussar.support.built.plain import with_signatures
from hussar.support.matching import Declared, cost_of
from hussar.types.arrays import ELEMENTS, Array
from hussar.types.callables import Jitted
from hussar.types.containers import Container, DictOf
from hussar.types.core import BOOL, COMPLEX, FLOAT, FLOAT64, INT, INT64, Constant, Number, OptionalOf, TupleOf, Type
from hussar.types.guards import Guard, usual_guard
from hussar.types.lasting import any_lasts, rebuilt

_PYTHON = (FLOAT, INT, COMPLEX, BOOL)


def add_function(image: Image, name: str, jitted: Jitted) -> object:
    """Add the function's kernels and entries to the image, and return what stands for the module's attribute."""
    function, options, code = jitted.py_func, jitted.options, jitted.py_func.__code__
    path, name = name, name.rpartition(".")[2]
    names, kernels = parameter_names(code), dict[Declared, Kernel]()
    for each in map(plain_signature, jitted.declared):
        if any(isinstance(type, Constant) for type in each.parameters):
            raise CompileError("a built module cannot have an Omitted number in a signature", "Declare its type.")
        kernel = image.kernel(partial(optimised, function, each.parameters, options, result=each.result))
        result = rebuilt(kernel.result, copied=True)
        if any_lasts([*each.parameters, result]):
            raise CompileError("a built module cannot take or return an instance of a jitclass or a structref")
        kernels[each] = kernel._replace(result=options.semantics.boxed(result))

    def builtin(native: object) -> AtLoad:
        return AtLoad("builtin", *cast(Pieces, native).numbers, name, _documentation(name, function))

    def entry(signature: Declared, guards: Sequence[Guard], otherwise: Any, exact: bool) -> AtLoad:
        shape, new_stub = CallShape(len(names), ()), image.stub_factory(f"{path}.python_")
        return builtin(build_entry(kernels[signature], shape, range(len(names)), guards, otherwise, new_stub, exact))

    refuser = image.defer(Refuser(name))
    plain = {
        each: entry(each, [_guard(type, _only, _joined) for type in each.parameters], refuser, exact=False)
        for each in kernels
    }
    # The chain ends in the fallback, which starts it again for a call that had keywords.
    first: Any = AtLoad("")
    parameters = _parameters(function, name)
    prepare = measure_thread if any(kernel.level_bytes for kernel in kernels.values()) else None
    made = Made(Fallback, (parameters, list(plain.items()), first, options.semantics.casts_wrap, prepare))
    chain = fallback = image.defer(made)
    for each in reversed(kernels):
        rivals = [other for other in kernels if other != each and not _are_apart(each, other)]
        guards = [_quick(type, {r.parameters[n] for r in rivals} - {type}) for n, type in enumerate(each.parameters)]
        if all(guards):
            chain = entry(each, list(filter(None, guards)), chain, exact=True)
    if chain is fallback:
        b = image.stub_factory(f"{path}.python_")("entry", Signature((I64,) * 4, (I64,)))
        b.ret(b.invoke("PyObject_Vectorcall", b.address_of(chain), *b.params[1:]))
        chain = builtin(b.load_into_process())
    first.key = chain.key
    if len(names) == code.co_argcount:
        return chain
    return Made(with_keywords, (parameters, chain, MODULE_NAME, function.__doc__))


def in_plain_python(name: str, jitted: Jitted) -> Made:
    """Return what stands for the function where the module has no code for it."""
    function, semantics = jitted.py_func, jitted.options.semantics
    signatures = [each._replace(result=each.result and semantics.boxed(each.result)) for each in jitted.declared]
    return Made(
        with_signatures,
        (function, _parameters(function, name.rpartition(".")[2]), signatures, semantics.casts_wrap, MODULE_NAME),
    )


def _parameters(function: Any, name: str) -> Parameters:
    code = function.__code__
    return Parameters(name, parameter_names(code), twin_source(code), function.__defaults__, function.__kwdefaults__)


def _are_apart(a: Declared, b: Declared) -> bool:
    """Return whether no call fits both signatures."""
    return any(
        isinstance(x, Array) and isinstance(y, Array) and (x.dtype, x.ndim) != (y.dtype, y.ndim)
        for x, y in zip(a.parameters, b.parameters, strict=True)
    )


def _quick(type: Type, rivals: set[Type]) -> Guard | None:
    """Return a quick entry's guard, or None to leave it to the fallback. `rivals` are other signatures' types."""

    def is_best(source: Number, target: Number) -> bool:
        costs = [cost_of(source, rival, True) for rival in rivals]
        own = cost_of(source, target, False)
        return own is not None and all(cost is None or own < cost for cost in costs)

    def usual(target: Number) -> list[Number]:
        wide = [each for each in (FLOAT64, INT64) if np.can_cast(each.name, target.name)]
        exact = sorted(_PYTHON, key=lambda each: each.name != target.name)
        return [each for each in dict.fromkeys([*exact, target, *wide]) if each is target or is_best(each, target)]

    if not rivals or isinstance(type, Number):
        return _guard(type, usual, _alike)
    return usual_guard(type) if isinstance(type, Array) else None


def _only(target: Number) -> list[Number]:
    return [target]


def _alike(target: Number) -> list[Number]:
    return [each for each in dict.fromkeys([*_PYTHON, target]) if each.name == target.name]


def _joined(target: Number) -> list[Number]:
    """Return the types of number that a container may hold if its items have joined in `target`."""
    return [each for each in (*_PYTHON, *ELEMENTS) if np.can_cast(each.name, target.name)]


def _guard(type: Type, numbers: Callable[[Number], list[Number]], items: Callable[[Number], list[Number]]) -> Guard:
    """Make the type's guard. `numbers` lists the types accepted for a number, and `items` does so in containers."""
    inner = partial(_guard, numbers=numbers, items=items)
    if isinstance(type, Number):
        taken = numbers(type)
        return usual_guard(type) if taken == [type] else Guard(type, None, items=tuple(map(usual_guard, taken)))
    if isinstance(type, Array):
        return usual_guard(type)._replace(items=(usual_guard(type),))  # of any layout that it is true of
    if isinstance(type, TupleOf):
        return Guard(type, type.python_class, items=tuple(map(inner, type.items)))
    if isinstance(type, OptionalOf):
        return Guard(type, None, items=(inner(type.item),))
    if isinstance(type, Container):
        item: Any = TupleOf(cast(Any, type.items)) if isinstance(type, DictOf) else type.items[0]
        return Guard(type, type.python_class, items=(_guard(item, items, items),))
    return usual_guard(type)


class _Unspellable:
    def __repr__(self) -> str:
        return "..."


def _documentation(name: str, function: Any) -> str:
    """Return the docstring, led by the signature in the format that `inspect` reads for a builtin."""

    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        default = parameter.default
        literal = default is parameter.empty or type(default) in (int, bool, str, type(None))
        literal |= type(default) is float and bool(np.isfinite(default))
        return parameter.replace(annotation=parameter.empty, default=default if literal else _Unspellable())

    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    return f"{name}{inspect.Signature(list(map(plain, parameters)))}\n--\n\n{inspect.getdoc(function) or ''}"
