"""Makes a function of its own of a lambda, an inner function or a comprehension.

The variables that it uses from the function around it become further parameters. Their values are taken whenever
the function is named, so a call sees the latest, as in Python. `hussar.frontend.inference.cells` has the exceptions.
"""

from __future__ import annotations

import ast
import copy
from types import CodeType, FunctionType
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.options import Options
from hussar.frontend.syntax.scopes import (
    OUTERMOST,
    Captures,
    Closure,
    Comprehension,
    Enclosing,
    Scope,
    Variable,
    defaults_of,
    own_nodes,
    uses_of,
)
from hussar.frontend.syntax.source import define, definition_of, enclosing_of

_RESULT = ".result"
_NAMES = {ast.Lambda: "<lambda>", ast.ListComp: "<listcomp>", ast.SetComp: "<setcomp>", ast.DictComp: "<dictcomp>"}


def lift(outer: FunctionType, options: Options, scope: Scope, captures: Captures) -> Closure:
    uses = uses_of(scope)
    captured = tuple(captures.closed(uses.free))
    if hidden := sorted(uses.own.intersection(captured)):
        raise CompileError(f"`{hidden[0]}` hides a variable that another inner function reads", "Rename one of them.")
    if outside := sorted(uses.assigned.difference(captured)):
        raise CompileError(f"`{outside[0]}` is not local, so it cannot be assigned", "Return the new value instead.")
    node = _function(scope)
    if uses.assigned and isinstance(scope, Comprehension):
        node.body.insert(0, ast.Nonlocal(sorted(uses.assigned)))
    node.args.kwonlyargs = [*node.args.kwonlyargs, *[ast.arg(name) for name in captured]]
    node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
    function = _compiled(outer, ast.fix_missing_locations(ast.copy_location(node, scope)))
    own = [Variable(outer, name) for name in captures.assigned_after(scope, captured) if name not in captures.shared]
    unsteady = frozenset([*own, *[each for each in enclosing_of(outer).unsteady if each.name in captured]])
    functions = {name: read for name, read in captures.functions.items() if name in captured}
    define(function, node, definition_of(outer).lines, Enclosing(captured, functions, unsteady))
    return Closure(function, tuple(defaults_of(scope)), captured, options, unsteady)


def _definition(name: str, args: ast.arguments | None, body: list[ast.stmt]) -> ast.FunctionDef:
    template = ast.parse("def f(): pass").body[0]
    assert isinstance(template, ast.FunctionDef)
    template.name, template.args, template.body = name, copy.copy(args or template.args), body
    return template


def _function(scope: Scope) -> ast.FunctionDef:
    if isinstance(scope, ast.FunctionDef):
        if scope.decorator_list:
            raise CompileError(
                "an inner function cannot have a decorator", "Remove it: the function is compiled anyway."
            )
        return _definition(scope.name, scope.args, scope.body)
    name = _NAMES.get(type(scope), "<genexpr>")
    if isinstance(scope, ast.Lambda):
        return _definition(name, scope.args, [ast.copy_location(ast.Return(scope.body), scope.body)])
    start, step, end = _parts(scope)
    for loop in reversed(scope.generators):
        for test in reversed(loop.ifs):
            step = ast.If(test, [step], [])
        outermost = ast.copy_location(ast.Name(OUTERMOST, ast.Load()), loop.iter)
        step = ast.For(loop.target, outermost if loop is scope.generators[0] else loop.iter, [step], [])
    node = _definition(name, None, [*start, step, *end])
    node.args.args = [ast.arg(OUTERMOST)]
    return node


def _parts(scope: Comprehension) -> tuple[list[ast.stmt], ast.stmt, list[ast.stmt]]:
    """Return what comes before a comprehension's loops, what is done for each item, and what comes after them."""
    if isinstance(scope, ast.GeneratorExp):
        return [], ast.Expr(ast.Yield(scope.elt)), []
    result = ast.Name(_RESULT, ast.Load())
    empty: ast.expr
    step: ast.stmt
    if isinstance(scope, ast.DictComp):
        # A plain assignment would evaluate the value before the key.
        key = ast.Name(".key", ast.Store())
        store = ast.Subscript(result, ast.Name(key.id, ast.Load()), ast.Store())
        pair = ast.Tuple([scope.key, scope.value], ast.Load())
        empty, step = ast.Dict([], []), ast.Assign([ast.Tuple([key, store], ast.Store())], pair)
    else:
        empty, method = (ast.Set([]), "add") if isinstance(scope, ast.SetComp) else (ast.List([], ast.Load()), "append")
        step = ast.Expr(ast.Call(ast.Attribute(result, method, ast.Load()), [scope.elt], []))
    return [ast.Assign([ast.Name(_RESULT, ast.Store())], empty)], step, [ast.Return(result)]


def _compiled(outer: FunctionType, node: ast.FunctionDef) -> FunctionType:
    """Make the function, with the outer function's globals and cells."""
    cells = dict(zip(outer.__code__.co_freevars, outer.__closure__ or (), strict=True))
    holder = _definition("holder", None, [_without_nonlocals(node)])
    holder.args.args = [ast.arg(name) for name in cells]
    module: Any = compile(ast.fix_missing_locations(ast.Module([holder], [])), outer.__code__.co_filename, "exec")
    code = _inner_code(_inner_code(module, "holder"), node.name)
    return FunctionType(code, outer.__globals__, closure=tuple([cells[name] for name in code.co_freevars]))


def plain_function(outer: FunctionType, place: ast.AST, parameters: list[str], body: list[ast.stmt]) -> FunctionType:
    """Make a function of some of the outer function's statements, for Python to run."""
    node = _definition(outer.__code__.co_name, None, body)
    node.args.args = [ast.arg(name) for name in parameters]
    return _compiled(outer, ast.fix_missing_locations(ast.copy_location(node, place)))


def _without_nonlocals(node: ast.FunctionDef) -> ast.FunctionDef:
    """Remove the `nonlocal` statements, in a copy, since Python refuses them for a parameter."""
    if not any(isinstance(each, ast.Nonlocal) for each in own_nodes(node.body)):
        return node
    node = copy.deepcopy(node)
    for holder in (node, *own_nodes(node.body)):
        for field in ("body", "orelse", "finalbody") if holder is node or not isinstance(holder, Scope) else ():
            if isinstance(block := getattr(holder, field, None), list):
                block[:] = [ast.Pass() if isinstance(each, ast.Nonlocal) else each for each in block]
    return node


def _inner_code(code: CodeType, name: str) -> CodeType:
    return [each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == name][-1]


def lift_loop(
    outer: FunctionType, loop: ast.For, inputs: list[str], totals: list[str], private: list[str]
) -> FunctionType:
    """Make a function of a loop. It takes a range, the inputs, the totals and a tuple of no value, and gives totals.

    Each iteration starts with no value in the private variables.
    """
    nothing = ast.Subscript(ast.Name(".nothing", ast.Load()), ast.Constant(0), ast.Load())
    resets: list[ast.stmt] = [ast.Assign([ast.Name(name, ast.Store())], nothing) for name in private]
    iterations = ast.For(loop.target, ast.Name(".iterations", ast.Load()), [*resets, *loop.body], [])
    result = ast.Return(ast.Tuple([ast.Name(name, ast.Load()) for name in totals], ast.Load()))
    node = _definition(outer.__code__.co_name, None, [ast.copy_location(iterations, loop), result])
    node.args.args = [ast.arg(name) for name in (".iterations", *inputs, *totals, ".nothing")]
    function = _compiled(outer, ast.fix_missing_locations(ast.copy_location(node, loop)))
    whole, enclosing = definition_of(outer), enclosing_of(outer)
    assert isinstance(whole.node.body, list)
    functions = Captures(whole.node.body, inputs, enclosing).functions
    define(function, node, whole.lines, Enclosing(functions={n: functions[n] for n in inputs if n in functions}))
    return function
