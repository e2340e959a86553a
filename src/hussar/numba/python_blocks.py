"""`with objmode(...)`: statements that CPython runs in the middle of compiled code.

The block becomes a plain function. It takes the variables that it reads, and returns those whose types are declared.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.declarations import type_objects
from hussar.frontend.declarations.signature_text import read_signature
from hussar.frontend.inference.paths import NO_VALUE
from hussar.frontend.inference.statements import Statements
from hussar.frontend.reads import note_unknown_reads
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import pack
from hussar.frontend.syntax.lifting import plain_function
from hussar.frontend.syntax.scopes import own_nodes
from hussar.frontend.typed import Operand
from hussar.library.python.calls import call_python
from hussar.library.python.typed_calls.lists import native_list
from hussar.support.conform import CONFORMERS, Conformer
from hussar.types.arrays import Array
from hussar.types.containers import Container, ListOf
from hussar.types.core import Number, PyObject, Static, TupleOf, Type
from hussar.types.joins import UNBOUND, MaybeUnbound
from hussar.types.lasting import as_stored

_LEAVING = ast.Return | ast.Yield | ast.YieldFrom | ast.Break | ast.Continue
_CASTS: dict[str, type] = {"int": int, "uint": int, "bool": bool}


def _converting(function: Callable[..., Any], declared: Mapping[str, Type]) -> Callable[..., Any]:
    """Wrap a block so that it casts numbers as Numba does, and casts no array, whose copy would lose writes."""

    def converted(name: str, type: Type, value: Any) -> object:
        described = f"{function.__name__}, for `{name}`,"
        if isinstance(type, Array) and isinstance(value, np.ndarray) and value.dtype.name != type.dtype.name:
            raise TypeError(f"{described} returned an array of {value.dtype}, where compiled code expects {type}")
        if not isinstance(type, Number):
            return value
        cast = _CASTS.get(type.kind) if isinstance(value, int | float | np.integer | np.floating) else None
        return Conformer(described, type, False)(cast(value) if cast else value)

    @wraps(function)
    def converting(*values: object) -> object:
        return tuple(map(converted, declared, declared.values(), function(*values)))

    return converting


def _watching(function: Callable[..., Any], names: Sequence[str]) -> Callable[..., Any]:
    """Wrap a block that gets copies of plain containers, so that a change to one raises and is not lost."""

    @wraps(function)
    def watched(*values: object) -> object:
        before = [list(_contents(value)) for value in values]
        results = function(*values)
        for name, value, old in zip(names, values, before, strict=True):
            if len(new := list(_contents(value))) != len(old) or not all(map(operator.is_, old, new)):
                raise TypeError(f"an objmode block changed `{name}`, of which it has a copy. Declare a new value.")
        return results

    return watched


def _contents(value: Any) -> Iterator[object]:
    if type(value) in (list, dict, set, tuple):
        for item in (*value, *value.values()) if type(value) is dict else value:
            yield item
            yield from _contents(item)
        yield value


def type_block(site: Statements, node: ast.With) -> None:
    note_unknown_reads()
    manager = node.items[0].context_expr
    if isinstance(manager, ast.Call) and manager.args:
        raise CompileError("objmode takes only keywords", "Name each variable, as in objmode(y='float64').")
    _check_exits(site, node)
    declared = {each.arg or "": _declared(site, each) for each in getattr(manager, "keywords", ())}
    facts = site.liveness.blocks[node]
    site.node = manager
    if missing := [name for name in facts.after.merged if name not in declared]:
        problem = f"`{missing[0]}` is assigned in an objmode block and read after it, so it needs a type"
        raise CompileError(problem, f"Declare it, as in objmode({missing[0]}='float64').")
    if unused := [name for name in declared if name not in (*facts.after.merged, *facts.after.dead)]:
        raise CompileError(f"objmode declares `{unused[0]}`, which its block does not assign")
    inputs = [name for name in dict.fromkeys([*facts.inputs, *declared]) if _is_passed(site, name, facts.inputs)]
    operands = [_boxed(site, site.variable(ast.copy_location(ast.Name(x, ast.Load()), manager))) for x in inputs]
    key = (site.target.function, node, *inputs)
    if key not in site.inferrer.lifted:
        result = ast.Return(ast.Tuple([ast.Name(name, ast.Load()) for name in declared], ast.Load()))
        function = plain_function(site.target.function, node, inputs, [*node.body, result])
        function.__name__ = f"the objmode block at line {node.lineno}"
        site.inferrer.lifted[key] = _converting(function, declared)
    block = site.inferrer.lifted[key]
    if any(isinstance(each, Container) and not each.lasts for x in operands for each in x.type.walk()):
        block = _watching(block, inputs)
    returned = TupleOf(tuple([PyObject(list) if x.__class__ is ListOf else x for x in declared.values()]))
    try:
        results = site.items(call_python(site, block, operands, {}, returned))
    except NotApplicable as refusal:
        raise CompileError("this objmode block reads a variable that Python cannot take", str(refusal)) from None
    for name in facts.after.dead:
        site.env.pop(name, None)
    for (name, type), value in zip(declared.items(), results, strict=True):
        if isinstance(type, ListOf) and not type.lasts and type.items[0]:
            value = native_list(site, value, type.items[0], block, exact=False)
        site.assign_name(ast.copy_location(ast.Name(name, ast.Store()), manager), value)


def _boxed(site: Statements, value: Operand) -> Operand:
    """Give the block Python's own numbers, as a function's result would."""
    if isinstance(value.type, TupleOf) and value.type.python_class is tuple:
        return pack([_boxed(site, item) for item in site.items(value)])
    if isinstance(value.type, Number):
        return site.compute(site.semantics.boxed(value.type), lambda e, number: number, value)
    return value


def _is_passed(site: Statements, name: str, read: Sequence[str]) -> bool:
    """Return whether the block gets a variable. An output is passed too, since the block may not always assign it."""
    type = site.env.get(name, NO_VALUE).type
    return type != UNBOUND and (name in read or not isinstance(type, MaybeUnbound))


def _check_exits(site: Statements, node: ast.With) -> None:
    nodes = list(own_nodes(node.body))
    looped = {each for loop in nodes if isinstance(loop, ast.For | ast.While) for each in own_nodes(loop.body)}
    for each in nodes:
        if isinstance(each, _LEAVING) and not (isinstance(each, ast.Break | ast.Continue) and each in looped):
            site.node = each
            raise CompileError("an objmode block must run to its end", "Set a flag in it, and test that afterwards.")


def _declared(site: Statements, keyword: ast.keyword) -> Type:
    """Return the type that a keyword names. Python evaluates it, with the variables that are known now."""
    site.node, name = keyword.value, keyword.arg
    names = {each.id for each in ast.walk(keyword.value) if isinstance(each, ast.Name)} & site.liveness.bits.keys()
    known = {each: site.env.get(each, Operand(UNBOUND)).type for each in names}
    values = {each: type.value for each, type in known.items() if isinstance(type, Static) and type != UNBOUND}
    if not name or len(values) < len(known):
        raise CompileError("the types of objmode must be known at compile time", "Use a string or a global.")
    try:
        given = plain_function(site.target.function, keyword.value, list(values), [ast.Return(keyword.value)])(**values)
        if isinstance(given, type):
            given = type_objects.from_dtype(given)
        (declared,) = read_signature(f"({given},)" if isinstance(given, str) else (given,)).parameters
    except Exception as error:
        raise CompileError(
            f"objmode cannot read the type of `{name}`: {error}", "Write it as in a signature."
        ) from None
    for each in declared.walk():
        if each.__class__ not in CONFORMERS and not (each is declared and each.__class__ is ListOf):
            raise CompileError(
                f"an objmode block cannot give {declared}", "Use numbers, arrays, strings, tuples and typed containers."
            )
    # Python's own numbers are the likeliest results, and Numba does not tell them from NumPy's.
    return ListOf(tuple(map(as_stored, declared.children))) if declared.__class__ is ListOf else as_stored(declared)
