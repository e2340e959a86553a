"""Writes a stencil out as Python: its kernel with absolute indices, and the loops that call that."""

from __future__ import annotations

import ast
import copy
import linecache
import operator
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from types import FunctionType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.binding import bind
from hussar.frontend.inference.namespace import look_up
from hussar.frontend.reads import Read
from hussar.frontend.site import Site
from hussar.frontend.syntax.scopes import bound_by, own_nodes
from hussar.frontend.syntax.source import definition_of, parameters
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.numba.casts import call, numba_type
from hussar.numba.stencils import Stencil
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Node
from hussar.types.arrays import Array
from hussar.types.core import INT, NONE, Static

_files = count()
_SMALLER = ErrorTemplate(ValueError, ("a stencil's other arrays must be at least as long as its first on each axis",))


def apply_stencil(
    stencil: Stencil, site: Site, /, *given: Operand, out: Operand | None = None, **keywords: Operand
) -> Operand:
    names, operands = parameters(stencil.kernel.__code__), bind(stencil.kernel, given, keywords)
    arrays = {name: x.type for name, x in zip(names, operands, strict=True) if isinstance(x.type, Array)}
    if unknown := [name for name in stencil.standard_indexing if name not in names]:
        raise CompileError(f"standard_indexing names `{unknown[0]}`, which is no parameter of the stencil's kernel")
    relative = tuple([name for name in arrays if name not in stencil.standard_indexing])
    if not relative or relative[0] != names[0] or len({arrays[name].ndim for name in relative}) > 1:
        raise CompileError("a stencil's first argument must be an array, with as many axes as its other arrays")
    ndim, options = arrays[names[0]].ndim, site.target.options._replace(locals=())
    if (relative, ndim) not in stencil.loops:
        stencil.loops[relative, ndim] = _written(stencil, names, relative, ndim)
    kernel, loops = stencil.loops[relative, ndim]
    for name in relative[1:]:
        site.compute(NONE, _require_cover, operands[0], operands[names.index(name)])
    fill = constant(np.asarray(stencil.cval or 0).item())
    if out is None or out.type == NONE:
        start = len(site.steps)
        element = numba_type(call(site, kernel, options, [*[Operand(INT)] * ndim, *operands], {}))
        del site.steps[start:]  # only its type was wanted
        out = site.apply(np.full, site.apply(".shape", operands[0]), fill, Operand(Static(np.dtype(element.name))))
    elif stencil.cval is not None:
        site.apply(operator.setitem, out, Operand(Static(...)), fill)
    call(site, loops, options, [out, *operands], {})
    return out


def _require_cover(e: Emitter, first: Node, other: Node) -> None:
    e.require(e.all_of([e.fold(ops.LE, *pair) for pair in zip(first.shape, other.shape, strict=True)]), _SMALLER)


def _written(stencil: Stencil, names: Sequence[str], relative: Sequence[str], ndim: int) -> list[FunctionType]:
    function, code = stencil.kernel, stencil.kernel.__code__
    cells = {name: look_up(function, name, lambda at: Read(at, at.value())).value for name in code.co_freevars}
    scope: dict[str, Any] = function.__globals__ | cells
    node = copy.deepcopy(definition_of(function).node)
    body: list[ast.stmt] = [ast.Return(node.body)] if isinstance(node, ast.Lambda) else node.body
    places = [f"_at{axis}" for axis in range(ndim)]
    offsets, variables = [], _fixed_variables(body, code.co_varnames, scope)
    for each in [x for statement in body for x in ast.walk(statement) if isinstance(x, ast.Subscript)]:
        if isinstance(each.value, ast.Name) and each.value.id in relative:
            if isinstance(each.ctx, ast.Store):
                raise CompileError("a stencil's kernel cannot assign to its arrays", "Return the element's value.")
            offsets.append(_per_axis(each.slice, ndim))
            each.slice = ast.Tuple(list(map(_moved, offsets[-1], places)), ast.Load())
    reach = stencil.neighborhood or [
        [_constant(index[axis], scope, variables) for index in offsets] for axis in range(ndim)
    ]
    if len(reach) != ndim:
        raise CompileError(f"the neighborhood has {len(reach)} axes, and the array has {ndim}")
    lines = [f"def {code.co_name.strip('<>')}_({', '.join([*places, *names])}):"]
    lines += [f"    {line}" for statement in body for line in ast.unparse(statement).splitlines()]
    lines += [f"def stencil_loops(_out, {', '.join(names)}):"]
    for axis, (place, ends) in enumerate(zip(places, reach, strict=True)):
        bounds = f"{-min([0, *ends])}, {names[0]}.shape[{axis}] - {max([0, *ends])}"
        lines += ["    " * (axis + 1) + f"for {place} in range({bounds}):"]
    lines += ["    " * (ndim + 1) + f"_out[{', '.join(places)}] = {lines[0][4:-1]}"]
    file, text = f"<stencil {next(_files)}, from {code.co_filename}:{code.co_firstlineno}>", "\n".join([*lines, ""])
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    exec(compile(text, file, "exec", dont_inherit=True), scope)
    return [scope[f"{code.co_name.strip('<>')}_"], scope["stencil_loops"]]


def _per_axis(index: ast.expr, ndim: int) -> list[ast.expr]:
    if not isinstance(index, ast.Tuple):
        return [index] if ndim == 1 else [ast.Subscript(index, ast.Constant(n), ast.Load()) for n in range(ndim)]
    if len(index.elts) != ndim:
        raise CompileError(f"the stencil's index `{ast.unparse(index)}` does not have the array's {ndim} axes")
    return index.elts


def _moved(offset: ast.expr, place: str) -> ast.expr:
    if isinstance(offset, ast.Slice):
        lower, upper = (bound and _moved(bound, place) for bound in (offset.lower, offset.upper))
        return ast.Slice(lower, upper, offset.step)
    return ast.BinOp(ast.Name(place, ast.Load()), ast.Add(), offset)


def _fixed_variables(body: list[ast.stmt], names: Sequence[str], scope: dict[str, Any]) -> dict[str, int | None]:
    """Return the value of each variable that is assigned a constant and nothing else, and None for the others."""
    values: dict[str, int | None] = dict.fromkeys(names)
    stores = [bound_by(node) for node in own_nodes(body)]
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if stores.count(name) == 1:
                if not any(isinstance(node, ast.Call) for node in ast.walk(value)):
                    with suppress(CompileError):
                        values[name] = _constant(value, scope, values)
    return values


def _constant(offset: ast.expr, scope: dict[str, Any], variables: dict[str, int | None]) -> int:
    try:
        return operator.index(eval(ast.unparse(offset), scope, variables))
    except Exception:
        problem = f"the stencil's index `{ast.unparse(offset)}` is not a constant"
        raise CompileError(problem, "Give the stencil a `neighborhood`.") from None
