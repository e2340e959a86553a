"""What to say about syntax that Hussar does not compile."""

from __future__ import annotations

import ast

from hussar.errors import CompileError

_SYNTAX: dict[type[ast.AST], tuple[str, str]] = {
    ast.ClassDef: ("a class", "Keep the fields in tuples or arrays."),
    ast.TryStar: ("`except*`", "Use a plain `except`."),
    ast.With: ("`with`", "Put it around the call of the compiled function."),
    ast.Match: ("`match` on a sequence, a mapping or a class", "Use `if` and `elif`."),
    ast.Import: ("`import` inside a compiled function", "Import at the top of the module."),
    ast.ImportFrom: ("`import` inside a compiled function", "Import at the top of the module."),
    ast.Attribute: ("assigning or deleting an attribute", "Return the new value instead."),
    ast.Yield: ("the value of a `yield`", "Write it as a statement of its own."),
    ast.YieldFrom: ("`yield from`", "Write a for loop that yields each item."),
    ast.AsyncFunctionDef: ("a coroutine", "Compile a plain function, and call it from the coroutine."),
    ast.keyword: ("a ** parameter", "Name each parameter."),
}


def unsupported(node: ast.AST | type[ast.AST]) -> CompileError:
    kind = node if isinstance(node, type) else type(node)
    subject, advice = _SYNTAX.get(kind, ("this syntax", ""))
    return CompileError(f"{subject} is not supported", advice)
