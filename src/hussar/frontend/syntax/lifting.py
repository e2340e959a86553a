"""Makes a function of its own of a lambda, an inner function or a comprehension.

The variables that it reads from the function around it become further parameters. Their values are taken whenever
the function is named, so a call sees the latest, as in Python.
"""

from __future__ import annotations

import ast
import copy
from types import CodeType, FunctionType
from typing import Any

from hussar.frontend.errors import CompileError
from hussar.frontend.options import Options
from hussar.frontend.syntax.scopes import Captures, Closure, Comprehension, Scope, free_names, own_nodes
from hussar.frontend.syntax.source import define, definition_of

_RESULT = ".result"
_NAMES = {ast.Lambda: "<lambda>", ast.ListComp: "<listcomp>", ast.SetComp: "<setcomp>", ast.DictComp: "<dictcomp>"}


def lift(outer: FunctionType, options: Options, scope: Scope, captures: Captures, reducer: object = None) -> Closure:
    """`reducer` is `any` or `all` for a generator that is given to it, and is then done here. Any other is a list."""
    for node in own_nodes(ast.iter_child_nodes(scope)):
        if isinstance(node, ast.Nonlocal) or (isinstance(node, ast.NamedExpr) and isinstance(scope, Comprehension)):
            raise CompileError("an inner scope cannot assign the variables around it", "Return the new value instead.")
    free = free_names(scope)
    captured = captures.closed(free)
    node = _function(scope, reducer)
    if hidden := sorted({name for name in set(captured) - free if _binds(node, name)}):
        raise CompileError(f"`{hidden[0]}` hides a variable that another inner function reads", "Rename one of them.")
    node.args.kwonlyargs = [*node.args.kwonlyargs, *[ast.arg(name) for name in captured]]
    node.args.kw_defaults = [*node.args.kw_defaults, *[None] * len(captured)]
    function = _compiled(outer, ast.fix_missing_locations(ast.copy_location(node, scope)))
    define(function, node, definition_of(outer).lines)
    return Closure(function, tuple(captured), options, () if captures.stay_after(scope, captured) else (outer,))


def _binds(node: ast.FunctionDef, name: str) -> bool:
    return any(
        (isinstance(each, ast.arg) and each.arg == name)
        or (isinstance(each, ast.Name) and each.id == name and not isinstance(each.ctx, ast.Load))
        for each in own_nodes(ast.iter_child_nodes(node))
    )


def _definition(name: str, args: ast.arguments | None, body: list[ast.stmt]) -> ast.FunctionDef:
    template = ast.parse("def f(): pass").body[0]
    assert isinstance(template, ast.FunctionDef)
    template.name, template.args, template.body = name, copy.copy(args or template.args), body
    return template


def _function(scope: Scope, reducer: object) -> ast.FunctionDef:
    if isinstance(scope, ast.FunctionDef):
        if scope.decorator_list:
            raise CompileError(
                "an inner function cannot have a decorator", "Remove it: the function is compiled anyway."
            )
        return _definition(scope.name, scope.args, scope.body)
    name = _NAMES.get(type(scope), "<genexpr>")
    if isinstance(scope, ast.Lambda):
        return _definition(name, scope.args, [ast.copy_location(ast.Return(scope.body), scope.body)])
    start, step, end = _parts(scope, reducer)
    for loop in reversed(scope.generators):
        for test in reversed(loop.ifs):
            step = ast.If(test, [step], [])
        step = ast.For(loop.target, loop.iter, [step], [])
    return _definition(name, None, [*start, step, ast.Return(end)])


def _parts(scope: Comprehension, reducer: object) -> tuple[list[ast.stmt], ast.stmt, ast.expr]:
    """What comes before the loops, what is done for each item, and the result."""
    result = ast.Name(_RESULT, ast.Load())
    empty: ast.expr
    step: ast.stmt
    if isinstance(scope, ast.DictComp):
        empty, step = ast.Dict([], []), ast.Assign([ast.Subscript(result, scope.key, ast.Store())], scope.value)
    elif reducer in (any, all):
        test = scope.elt if reducer is any else ast.UnaryOp(ast.Not(), scope.elt)
        return [], ast.If(test, [ast.Return(ast.Constant(reducer is any))], []), ast.Constant(reducer is all)
    else:
        empty, method = (ast.Set([]), "add") if isinstance(scope, ast.SetComp) else (ast.List([], ast.Load()), "append")
        step = ast.Expr(ast.Call(ast.Attribute(result, method, ast.Load()), [scope.elt], []))
    return [ast.Assign([ast.Name(_RESULT, ast.Store())], empty)], step, result


def _compiled(outer: FunctionType, node: ast.FunctionDef) -> FunctionType:
    """With the outer function's globals and cells."""
    cells = dict(zip(outer.__code__.co_freevars, outer.__closure__ or (), strict=True))
    holder = _definition("holder", None, [node])
    holder.args.args = [ast.arg(name) for name in cells]
    module: Any = compile(ast.fix_missing_locations(ast.Module([holder], [])), outer.__code__.co_filename, "exec")
    code = _inner_code(_inner_code(module, "holder"), node.name)
    function = FunctionType(code, outer.__globals__, closure=tuple([cells[name] for name in code.co_freevars]))
    function.__defaults__ = tuple(map(_literal, node.args.defaults))
    pairs = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
    function.__kwdefaults__ = {param.arg: _literal(default) for param, default in pairs if default}
    return function


def _inner_code(code: CodeType, name: str) -> CodeType:
    return [each for each in code.co_consts if isinstance(each, CodeType) and each.co_name == name][-1]


def _literal(default: ast.expr) -> object:
    try:
        return ast.literal_eval(default)
    except ValueError:
        raise CompileError(
            "the default of an inner function must be a literal", "Pass the value in each call."
        ) from None


def lift_loop(
    outer: FunctionType, loop: ast.For, inputs: list[str], totals: list[str], private: list[str]
) -> FunctionType:
    """It takes a range, the inputs, the totals and a tuple of no value, and gives the totals.

    Each round starts with no value in the private variables.
    """
    nothing = ast.Subscript(ast.Name(".nothing", ast.Load()), ast.Constant(0), ast.Load())
    resets: list[ast.stmt] = [ast.Assign([ast.Name(name, ast.Store())], nothing) for name in private]
    rounds = ast.For(loop.target, ast.Name(".rounds", ast.Load()), [*resets, *loop.body], [])
    result = ast.Return(ast.Tuple([ast.Name(name, ast.Load()) for name in totals], ast.Load()))
    node = _definition(outer.__code__.co_name, None, [ast.copy_location(rounds, loop), result])
    node.args.args = [ast.arg(name) for name in (".rounds", *inputs, *totals, ".nothing")]
    function = _compiled(outer, ast.fix_missing_locations(ast.copy_location(node, loop)))
    define(function, node, definition_of(outer).lines)
    return function
