"""Rejects rules that parse but mean nothing: unknown names, wrong counts, guards beyond the solver's subset."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Collection

from hussar.ir import ops, types
from hussar.rewrite.arithmetic import FUNCTIONS
from hussar.rewrite.syntax import Rule, Term

ROOT = "v"  # every rule's name for the value that it matches
_SCALARS = [type for type in types.BY_NAME.values() if type.lanes == 1 and type is not types.VOID]
_VECTORS = [type for type in types.BY_NAME.values() if type.lanes > 1]

# What may follow a colon in a pattern, and the types that it admits.
TYPE_CLASSES: dict[str, list[types.Type]] = {
    **{type.name: [type] for type in _SCALARS},
    **{kind: [t for t in _SCALARS if t.kind == kind] for kind in ("int", "float")},
    "narrow": [types.I8, types.I16],
    **{f"v{lane}": [t for t in _VECTORS if t.lane is lane] for lane in _SCALARS if lane is not types.BOOL},
    **{f"v{kind}": [t for t in _VECTORS if t.kind == kind] for kind in ("int", "float")},
    "mask": [t for t in _VECTORS if t.kind == "bool"],
    "vector": _VECTORS,
}
RESULT_TYPES = [name for type in _SCALARS for name in (type.name, f"v{type}") if name != "vbool"]

# Questions about a matched value, which take its name, and about the target, which takes a feature.
QUERIES = ("bits", "lanes", "size", "places", "unsigned", "once", "foldable", "has")
_BUILTINS = ("abs", "min", "max")
# A group becomes a function, beside the names that the matchers use themselves.
_TAKEN = {
    *(*keyword.kwlist, *ops.BY_NAME, *FUNCTIONS, *_BUILTINS, ROOT, "m", "machine", "matcher", "result", "str", "dict"),
    *("condition_of", "half_of", "vector_of", "named_types", "__debug__"),
}
_LARGEST_PATTERN = 24  # terms; each nests the matcher deeper, and each op that commutes doubles it
_SYNTAX = (
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.IfExp),
    *(ast.And, ast.Or, ast.Not, ast.USub, ast.Invert, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod),
    *(ast.LShift, ast.RShift, ast.BitAnd, ast.BitOr, ast.BitXor),
)


def check_rules(rules: list[Rule], machine_ops: Collection[str]) -> None:
    groups = {rule.group for rule in rules}
    closed = set()
    for rule in rules:
        if rule.group in _TAKEN:
            rule.refuse(f"{rule.group!r} cannot name this rule's group, as it already means something else")
        if rule.pattern.kind == "variable":
            closed.add(rule.group)
        elif rule.group in closed:
            rule.refuse("rules that match any value must come last in their group")
        _Checker(rule, groups, machine_ops).run()


class _Checker:
    def __init__(self, rule: Rule, groups: set[str], machine_ops: Collection[str]) -> None:
        self.rule = rule
        self.refuse = rule.refuse
        self.groups = groups
        self.machine_ops = machine_ops
        self.kinds = {ROOT: "variable"}

    def run(self) -> None:
        terms = list(self.rule.pattern.walk())
        if len(terms) > _LARGEST_PATTERN:
            self.refuse(f"a pattern has at most {_LARGEST_PATTERN} terms")
        for term in terms:
            self._pattern(term)
        if self.rule.guard:
            self._expression(self.rule.guard)
        self._result(self.rule.result)

    def _pattern(self, term: Term) -> None:
        for name in term.types:
            if name not in TYPE_CLASSES:
                self.refuse(f"unknown type {name!r}; a pattern may name {', '.join(TYPE_CLASSES)}")
        if term.kind == "op":
            self._op(term, len(term.args))
        elif term.kind == "text" or (term.expression and not is_literal(term.expression)):
            self.refuse("a pattern holds only ops, variables, $constants and numbers")
        if term.name == ROOT:
            self.refuse(f"{ROOT!r} already names the matched value")
        if term.name and term.name != "_":
            self.kinds.setdefault(term.name, term.kind)

    def _op(self, term: Term, count: int) -> None:
        op = ops.BY_NAME.get(term.op)
        if op is None:
            self.rule.refuse(f"unknown op {term.op!r}")
        if count != len(op.operands) and op is not ops.PURE_CALL:
            self.refuse(f"{op} takes {len(op.operands)} operands, not {count}")
        if term.fast and op.aux != "fast":
            self.refuse(f"{op} has no fast form")

    def _result(self, term: Term) -> None:
        if len(term.types) > 1 or not all(name in RESULT_TYPES or name in self.kinds for name in term.types):
            self.refuse(f"{'|'.join(term.types)!r} is neither one type nor a variable whose type to take")
        for arg in term.args:
            self._result(arg)
        if term.expression:
            self._expression(term.expression)
        elif term.kind == "constant":
            self.refuse(f"in a result, write {term.name} for the constant or [{term.name}] for its number")
        elif term.kind == "variable" and term.name not in self.kinds:
            self.refuse(f"{term.name!r} is not bound by the pattern")
        elif term.kind == "op":
            self._application(term)

    def _application(self, term: Term) -> None:
        if term.op in self.groups:
            if len(term.args) != 1:
                self.refuse(f"the group {term.op} takes one value")
        elif term.op not in self.machine_ops:
            self._op(term, len(term.args))
            texts = [arg.kind == "text" for arg in term.args]
            if any(texts[1:]) or texts[:1].count(True) != (term.op == ops.PURE_CALL.name):
                self.refuse("text is for machine ops, and for the name that pure_call takes first")
        if term.name in self.kinds:
            self.refuse(f"{term.name!r} is bound twice")
        if term.name:
            self.kinds[term.name] = "op"

    def _expression(self, node: ast.AST) -> None:
        if isinstance(node, ast.Call):
            self._call(node)
        elif isinstance(node, ast.Name):
            if self.kinds.get(node.id) != "constant":
                self.refuse(f"{node.id!r} is not a $constant of the pattern")
        elif isinstance(node, ast.Compare):
            self._comparison(node)
        elif isinstance(node, _SYNTAX):
            for child in ast.iter_child_nodes(node):
                self._expression(child)
        elif not (isinstance(node, ast.Constant) and isinstance(node.value, int | float)):
            self.refuse(f"{type(node).__name__} is outside of the arithmetic that rules may use")

    def _comparison(self, node: ast.Compare) -> None:
        self._expression(node.left)
        for op, right in zip(node.ops, node.comparators, strict=True):
            if isinstance(op, ast.Is | ast.IsNot):
                self.refuse("numbers are compared with == or !=")
            if not isinstance(op, ast.In | ast.NotIn):
                self._expression(right)
            elif isinstance(right, ast.Tuple) and right is node.comparators[-1]:
                for item in right.elts:
                    self._expression(item)
            else:
                self.refuse("'in' takes numbers between parentheses, and ends its comparison")

    def _call(self, node: ast.Call) -> None:
        name = ast.unparse(node.func)
        if node.keywords or name not in (*QUERIES, *FUNCTIONS, *_BUILTINS):
            self.refuse(f"unknown function {name!r}; rules may call {', '.join((*QUERIES, *FUNCTIONS, *_BUILTINS))}")
        if name in FUNCTIONS and len(node.args) != FUNCTIONS[name].__code__.co_argcount:
            self.refuse(f"{name} takes {FUNCTIONS[name].__code__.co_argcount} numbers")
        if name in _BUILTINS and (len(node.args) != 1 if name == "abs" else len(node.args) < 2):
            self.refuse(f"{name} takes {'one number' if name == 'abs' else 'two numbers or more'}")
        if name not in QUERIES:
            for arg in node.args:
                self._expression(arg)
            return
        word = ", ".join(map(ast.unparse, node.args))
        if name == "has" and not word.isidentifier():
            self.refuse("has takes the name of a CPU feature")
        if name != "has" and (word not in self.kinds or (name == "unsigned" and self.kinds[word] != "constant")):
            self.refuse(f"{name} takes one {'$constant' if name == 'unsigned' else 'name'} that the pattern binds")


def is_literal(node: ast.expr) -> bool:
    number = node.operand if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub) else node
    return isinstance(number, ast.Constant) and isinstance(number.value, int | float)
