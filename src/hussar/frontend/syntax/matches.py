"""`match` on values, which becomes a chain of `if` and `elif`."""

from __future__ import annotations

import ast
import copy

SUBJECT = ".subject"  # one variable serves all, as no test is made once a case's body has begun


def without_matches(body: list[ast.stmt]) -> list[ast.stmt]:
    """Copy a body with each `match` rewritten. One with a pattern of another kind stays, to be refused."""
    return _Rewriter().generic_visit(ast.Module(copy.deepcopy(body), [])).body  # type: ignore[attr-defined, no-any-return]


def _test(pattern: ast.pattern) -> ast.expr | None:
    subject = ast.Name(SUBJECT, ast.Load())
    test: ast.expr | None = None
    if isinstance(pattern, ast.MatchValue):
        test = ast.Compare(subject, [ast.Eq()], [pattern.value])
    elif isinstance(pattern, ast.MatchSingleton):
        test = ast.Compare(subject, [ast.Is()], [ast.Constant(pattern.value)])
    elif isinstance(pattern, ast.MatchOr):
        tests = [each for each in map(_test, pattern.patterns) if each]
        test = ast.BoolOp(ast.Or(), tests) if len(tests) == len(pattern.patterns) else None
    elif isinstance(pattern, ast.MatchAs):
        test = _test(pattern.pattern) if pattern.pattern else ast.Constant(True)
        if test and pattern.name:
            bound = ast.Tuple(
                [ast.NamedExpr(ast.Name(pattern.name, ast.Store()), subject), ast.Constant(True)], ast.Load()
            )
            test = ast.BoolOp(ast.And(), [test, ast.Subscript(bound, ast.Constant(1), ast.Load())])
    return test and ast.fix_missing_locations(ast.copy_location(test, pattern))


class _Rewriter(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.stmt:
        return node  # which is rewritten when it is typed

    def visit_Match(self, node: ast.Match) -> list[ast.stmt]:
        self.generic_visit(node)
        chain: list[ast.stmt] = []
        for case in reversed(node.cases):
            if not (test := _test(case.pattern)):
                return [node]
            test = ast.copy_location(ast.BoolOp(ast.And(), [test, case.guard]), test) if case.guard else test
            chain = [ast.copy_location(ast.If(test, case.body, chain), node)]
        start = ast.copy_location(ast.Assign([ast.Name(SUBJECT, ast.Store())], node.subject), node.subject)
        return [ast.fix_missing_locations(start), *chain]
