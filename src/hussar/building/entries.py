"""The entries of a built function, which must all be made before any argument is seen.

Each signature has a quick entry, for the usual classes of arguments, and these form a chain as the JIT's do. One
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
from hussar.building.pickling import MODULE_NAME, AtLoad, Made
from hussar.driver.compiler import optimised
from hussar.driver.native import Kernel
from hussar.errors import CompileError
from hussar.frontend.syntax.source import parameters as parameter_names
from hussar.ir.function import Signature
from hussar.ir.types import I64
from hussar.runtime.dispatch.binding import Shape, twin_source
from hussar.runtime.stubs.entry import build_entry
from hussar.support.built.calling import Fallback, Parameters, Refuser, with_keywords
from hussar.support.matching import Declared, cost_of
from hussar.types.callables import Jitted
from hussar.types.core import (
    BOOL,
    COMPLEX,
    ELEMENTS,
    FLOAT,
    FLOAT64,
    INT,
    INT64,
    Array,
    Constant,
    Container,
    DictOf,
    Number,
    OptionalOf,
    TupleOf,
    Type,
)
from hussar.types.guards import Guard, usual_guard

_PYTHON = (FLOAT, INT, COMPLEX, BOOL)


def add_function(image: Image, name: str, jitted: Jitted) -> object:
    """Returns what stands for the module's attribute."""
    function, options, code = jitted.py_func, jitted.options, jitted.py_func.__code__
    names, kernels = parameter_names(code), dict[Declared, Kernel]()
    for each in jitted.declared:
        if any(isinstance(type, Constant) for type in each.parameters):
            raise CompileError("a built module cannot have an Omitted number in a signature", "Declare its type.")
        kernel = image.kernel(partial(optimised, function, each.parameters, options, result=each.result))
        kernels[each] = kernel._replace(result=options.semantics.boxed(kernel.result))

    def builtin(native: object) -> AtLoad:
        return AtLoad("builtin", *cast(Pieces, native).numbers, name, _documentation(name, function))

    def entry(signature: Declared, forms: Sequence[Guard], otherwise: Any, exact: bool) -> AtLoad:
        shape, glue = Shape(len(names), ()), image.glue(f"{name}.python_")
        return builtin(build_entry(kernels[signature], shape, range(len(names)), forms, otherwise, glue, exact))

    plain = {
        each: entry(each, [_form(type, _only, _joined) for type in each.parameters], Refuser(name), exact=False)
        for each in kernels
    }
    # The chain ends in the fallback, which starts it again for a call that had keywords.
    first: Any = AtLoad("")
    parameters = Parameters(name, names, twin_source(code), function.__defaults__, function.__kwdefaults__)
    recursive = any(kernel.level_bytes for kernel in kernels.values())
    chain: Any = Made(Fallback, (parameters, list(plain.items()), first, options.semantics.casts_wrap, recursive))
    for each in reversed(kernels):
        rivals = [other for other in kernels if other != each and not _are_apart(each, other)]
        forms = [_quick(type, {r.parameters[n] for r in rivals} - {type}) for n, type in enumerate(each.parameters)]
        if all(forms):
            chain = entry(each, list(filter(None, forms)), chain, exact=True)
    if isinstance(chain, Made):
        b = image.glue(f"{name}.python_")("entry", Signature((I64,) * 4, (I64,)))
        b.ret(b.invoke("PyObject_Vectorcall", b.address_of(chain), *b.params[1:]))
        chain = builtin(b.load_into_process())
    first.key = chain.key
    if len(names) == code.co_argcount:
        return chain
    return Made(with_keywords, (parameters, chain, MODULE_NAME, function.__doc__))


def _are_apart(a: Declared, b: Declared) -> bool:
    """Whether no call fits both."""
    return any(
        isinstance(x, Array) and isinstance(y, Array) and (x.element, x.ndim) != (y.element, y.ndim)
        for x, y in zip(a.parameters, b.parameters, strict=True)
    )


def _quick(type: Type, rivals: set[Type]) -> Guard | None:
    """`rivals` are the other types that signatures have for the parameter. None leaves the choice to the fallback."""

    def is_best(source: Number, target: Number) -> bool:
        costs = [cost_of(source, rival, True) for rival in rivals]
        own = cost_of(source, target, False)
        return own is not None and all(cost is None or own < cost for cost in costs)

    def usual(target: Number) -> list[Number]:
        wide = [each for each in (FLOAT64, INT64) if np.can_cast(each.name, target.name)]
        exact = sorted(_PYTHON, key=lambda each: each.name != target.name)
        return [each for each in dict.fromkeys([*exact, target, *wide]) if each is target or is_best(each, target)]

    if not rivals or isinstance(type, Number):
        return _form(type, usual, _alike)
    return usual_guard(type) if isinstance(type, Array) else None


def _only(target: Number) -> list[Number]:
    return [target]


def _alike(target: Number) -> list[Number]:
    return [each for each in dict.fromkeys([*_PYTHON, target]) if each.name == target.name]


def _joined(target: Number) -> list[Number]:
    """What may be in a container whose items have joined in the type."""
    return [each for each in (*_PYTHON, *ELEMENTS) if np.can_cast(each.name, target.name)]


def _form(type: Type, numbers: Callable[[Number], list[Number]], items: Callable[[Number], list[Number]]) -> Guard:
    """The functions give the types of numbers that are taken for one: outside of containers, and in them."""
    inner = partial(_form, numbers=numbers, items=items)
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
        return Guard(type, type.python_class, items=(_form(item, items, items),))
    return usual_guard(type)


class _Unspellable:
    def __repr__(self) -> str:
        return "..."


def _documentation(name: str, function: Any) -> str:
    """With the signature where `inspect` looks for that of a builtin."""

    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        default = parameter.default
        literal = default is parameter.empty or type(default) in (int, bool, str, type(None))
        literal |= type(default) is float and bool(np.isfinite(default))
        return parameter.replace(annotation=parameter.empty, default=default if literal else _Unspellable())

    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    return f"{name}{inspect.Signature(list(map(plain, parameters)))}\n--\n\n{inspect.getdoc(function) or ''}"
