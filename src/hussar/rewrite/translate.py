"""Turns one rule into Python: the steps that match its pattern, and the lines that build its result.

A matched value is named by its path: `v` is the root, `a1` its second operand and `a10` that one's first.
Rules with equal beginnings so get equal steps, which `hussar.rewrite.generate` shares.
"""

from __future__ import annotations

import ast
import copy
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from hussar.ir import ops
from hussar.rewrite.check import ROOT, TYPE_CLASSES
from hussar.rewrite.syntax import Rule, Term
from hussar.tuples import NamedTuple

_QUERIES = {
    "bits": "{0}.type.bits",
    "lanes": "{0}.type.lanes",
    "size": "{0}.type.size",
    "places": "{0}.aux",
    "unsigned": "({0}.aux & (1 << {0}.type.bits) - 1)",
    "once": "m.once({0})",
    "foldable": "m.foldable({0})",
}
_DERIVED_TYPES = {"T": "{}", "C": "condition_of({})", "H": "half_of({})"}


class Translation(NamedTuple):
    steps: list[str]  # an `if ...:` line, or an assignment
    body: list[str]


def translate(rule: Rule, groups: set[str]) -> Iterator[Translation]:
    """Yield one translation for each order in which the operands of commuting ops may stand."""
    for pattern in _orders(rule.pattern, rule):
        translator = _Translator(rule, groups)
        translator.match(pattern, ROOT)
        if rule.guard:
            translator.steps.append(f"if {translator.expression(rule.guard)}:")
        # Only a group that chooses a machine op's operand matches a lone constant, so its number is an immediate.
        result = translator.build(rule.result, f"{ROOT}.type", immediate=rule.pattern.kind == "constant")
        yield Translation(translator.steps, [*translator.body, f"return {result}"])


def type_set_name(types: tuple[str, ...]) -> str:
    return f"_{'_OR_'.join(types).upper()}"


def _orders(term: Term, rule: Rule) -> list[Term]:
    if term.kind != "op":
        return [term]
    orders = list(itertools.product(*(_orders(arg, rule) for arg in term.args)))
    if ops.BY_NAME[term.op].commutes and _order_matters(term, rule):
        orders += [args[::-1] for args in orders]
    return [replace(term, args=args) for args in orders]


def _order_matters(term: Term, rule: Rule) -> bool:
    first, second = term.args
    if second.kind in ("constant", "expression"):
        return False  # constants always stand second
    if first.kind == second.kind == "variable" and first.name != second.name:
        names = [other.name for other in rule.pattern.walk()]
        # Two plain variables differ only if something else in the pattern has bound one of them before.
        return any(names.count(arg.name) > 1 and _first_named(rule.pattern, arg.name) is not arg for arg in term.args)
    return first != second


def _first_named(pattern: Term, name: str) -> Term:
    return next(term for term in pattern.walk() if term.name == name)


class _Translator(ast.NodeTransformer):
    def __init__(self, rule: Rule, groups: set[str]) -> None:
        self.rule = rule
        self.groups = groups
        self.paths = {ROOT: ROOT}
        self.steps: list[str] = []
        self.body: list[str] = []

    def match(self, term: Term, path: str) -> None:
        tests = []
        if path != ROOT and term.kind != "variable":
            tests.append(f"{path}.op is {(term.op or 'const').upper()}")
        if len(term.types) == 1 and len(TYPE_CLASSES[term.types[0]]) == 1:
            tests.append(f"{path}.type is {term.types[0].upper()}")
        elif term.types:
            tests.append(f"{path}.type in {type_set_name(term.types)}")
        if term.fast:
            tests.append(f"{path}.aux")
        if term.expression:
            number = ast.literal_eval(term.expression)
            zero = isinstance(number, float) and not number  # whose sign `==` would miss
            tests.append(f"str({path}.aux) == '{number}'" if zero else f"{path}.aux == {number + 0}")
        if term.name not in ("", "_") and self.paths.setdefault(term.name, path) != path:
            tests.append(f"{path} is {self.paths[term.name]}")
        self.steps += [f"if {test}:" for test in tests]
        paths = [f"{'a' if path == ROOT else path}{n}" for n in range(len(term.args))]
        if paths:
            unpack = f"{', '.join(paths)} = {path}.args{'[0]' if len(paths) == 1 else ''}"
            self.steps.insert(0 if path == ROOT else len(self.steps), unpack)
        for arg, arg_path in zip(term.args, paths, strict=True):
            self.match(arg, arg_path)

    def expression(self, node: ast.expr) -> str:
        return ast.unparse(self.visit(copy.deepcopy(node)))

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(f"{self.paths[node.id]}.aux")

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name, words = ast.unparse(node.func), [ast.unparse(arg) for arg in node.args]
        if name == "has":
            return ast.parse(f"{words[0]!r} in m.features", mode="eval").body
        if name in _QUERIES:
            return ast.Name(_QUERIES[name].format(self.paths[words[0]]))
        return ast.Call(node.func, [self.visit(arg) for arg in node.args], [])

    def build(self, term: Term, expected: str | None, immediate: bool = False) -> str:
        """Write an expression for the term. `expected` is its type unless it says otherwise."""
        type = self._stated_type(term) or expected
        if term.kind == "variable":
            return self.paths[term.name]
        if term.kind == "text":
            return repr(term.op)
        if term.expression:
            number = self.expression(term.expression)
            return number if immediate and not term.types else f"m.const({self._known(type, number)}, {number})"
        if term.op in self.groups:
            made = f"{term.op}({self.build(term.args[0], type)}, m)"
        elif term.op in ops.BY_NAME:
            made = self._generic(term, type)
        else:
            operands = [self.build(arg, type, immediate=True) for arg in term.args]
            made = f"m.machine(machine.{term.op}, {type or 'v.type'}, {_tuple(operands)})"
        name = f"n{len(self.body)}"
        self.body.append(f"{name} = {made}")
        if term.name:
            self.paths[term.name] = name
        return name

    def _generic(self, term: Term, type: str | None) -> str:
        op = ops.BY_NAME[term.op]
        if op is ops.PURE_CALL:
            args = [self.build(arg, type) for arg in term.args[1:]]
            return f"m.make(PURE_CALL, {self._known(type, term.op)}, {_tuple(args)}, {term.args[0].op!r})"
        pairs = list(zip(op.operands, term.args, strict=True))
        main = type if op.result == "T" else None
        if not (main and term.types):
            main = next(filter(None, (self._own_type(arg) for letter, arg in pairs if letter == "T")), main)
        args = [self.build(arg, _by_letter(letter, main)) for letter, arg in pairs]
        result = self._known(type if op.result == "U" else _by_letter(op.result, main), term.op)
        aux = ", True" if term.fast else ""
        if op.aux and op.aux != "fast":
            root = ops.BY_NAME.get(self.rule.pattern.op)
            if not root or root.aux != op.aux:
                self.rule.refuse(f"{op} needs a {op.aux}, which the matched op does not have")
            aux = ", v.aux"
        return f"m.make({op.name.upper()}, {result}, {_tuple(args)}{aux})"

    def _stated_type(self, term: Term) -> str | None:
        if not term.types:
            return None
        name = term.types[0]
        if name in self.paths:
            return f"{self.paths[name]}.type"
        return f"vector_of({name[1:].upper()}, v.type.lanes)" if re.match(r"v[if]\d", name) else name.upper()

    def _own_type(self, term: Term) -> str | None:
        """Return the term's type, where that does not depend on its place."""
        if term.types:
            return self._stated_type(term)
        if term.kind == "variable":
            return f"{self.paths[term.name]}.type" if term.name in self.paths else None
        op = ops.BY_NAME.get(term.op) if term.kind == "op" else None
        if op is None or op.result == "U" or op is ops.PURE_CALL:
            return None
        mains = (self._own_type(arg) for letter, arg in zip(op.operands, term.args, strict=True) if letter == "T")
        return _by_letter(op.result, next(filter(None, mains), None))

    def _known(self, type: str | None, what: str) -> str:
        return type or self.rule.refuse(f"cannot tell the type of {what}; write it after a colon")


def _by_letter(letter: str, main: str | None) -> str | None:
    if letter in _DERIVED_TYPES:
        return main and _DERIVED_TYPES[letter].format(main)
    return None if letter == "*" else letter.upper()


def _tuple(items: list[str]) -> str:
    return f"({', '.join(items)}{',' if len(items) == 1 else ''})"
