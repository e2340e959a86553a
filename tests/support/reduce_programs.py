"""The edits that shrink an ordinary program. Each keeps every expression's type, as CPython shows it in a run."""

import ast
import contextlib
from functools import partial

from support.execute_programs import Literal, Unsuitable, arguments, count_returns, isolated, kernel_of
from support.reduce_python import become, stage, statement_edits


def admission(*case):
    def admits(source, calls):
        try:
            count_returns(source, calls)
        except (SyntaxError, NameError, Unsuitable):
            return False
        return True

    return admits


def _type_of(value):
    """None where that cannot be told, as for an empty list."""
    if type(value) in (int, float, bool, str):
        return type(value)
    if type(value) not in (tuple, list, set, dict) or not value:
        return None
    items = value if isinstance(value, tuple) else [next(iter(value.items() if isinstance(value, dict) else value))]
    types = list(map(_type_of, items))
    return (type(value), *types) if all(types) else None


class _Watcher(ast.NodeTransformer):
    """Passes the value of each expression through `watch`, with the place of its text."""

    def visit(self, node):
        node = self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not is_read or not isinstance(node, ast.expr):
            return node
        if isinstance(node, ast.Constant | ast.Slice | ast.Starred | ast.FormattedValue):
            return node
        return ast.Call(ast.Name("watch", ast.Load()), [ast.Constant(_place(node)), node], [])

    def generic_visit(self, node):
        return node if isinstance(node, ast.JoinedStr) else super().generic_visit(node)


def _place(node):
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _first_values(tree, call):
    """The type and the text of the first value that each expression takes, by its place."""
    seen = {}

    def watch(place, value):
        if place not in seen and (type := _type_of(value)):
            seen[place] = type, repr(value)
        return value

    watched = ast.unparse(_Watcher().visit(ast.parse(ast.unparse(tree))))
    with isolated(), contextlib.suppress(Exception):
        kernel_of(watched, "<watched>", watch=watch)(*arguments(call))
    return seen


def _expressions(tree, call):
    """Each gives way to a part of itself that has its type, or to its value."""
    seen = _first_values(tree, call)

    def type_of(node):
        if isinstance(node, ast.Constant):
            return _type_of(node.value)
        return seen.get(_place(node), [None])[0] if isinstance(node, ast.expr) else None

    edits = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Constant) or not (own := type_of(node)):
            continue
        edits += [partial(become, node, part) for part in ast.walk(node) if part is not node and type_of(part) == own]
        value = ast.parse(seen[_place(node)][1], mode="eval").body
        if _size(value) < _size(node) or isinstance(node, ast.Call):
            edits.append(partial(become, node, value))
    return edits


def _size(tree):
    return sum(isinstance(node, ast.expr) for node in ast.walk(tree))


def _items(tree, call):
    """A display loses an item, a comprehension a condition, and the kernel's result all but one item."""

    def drop(place, *lists):
        for each in lists:
            del each[place]

    edits = []
    for node in ast.walk(tree):
        if isinstance(node, ast.List | ast.Set) and len(node.elts) > 1:
            edits += [partial(drop, place, node.elts) for place in range(len(node.elts))]
        elif isinstance(node, ast.Dict) and len(node.keys) > 1:
            edits += [partial(drop, place, node.keys, node.values) for place in range(len(node.keys))]
        elif isinstance(node, ast.comprehension) and node.ifs:
            edits.append(node.ifs.clear)
    return edits


def _results(tree, call):
    """The kernel returns nothing, or less."""
    last = tree.body[0].body[-1]
    if not isinstance(last, ast.Return) or not last.value:
        return []
    items = last.value.elts if isinstance(last.value, ast.Tuple) else []
    fewer = [ast.Tuple([other for other in items if other is not item], ast.Load()) for item in items]
    return [partial(setattr, last, "value", value) for value in (None, *items, *fewer)]


def _arguments(source, calls):
    call, *others = calls

    def step(place, number):
        tree = ast.parse(call[place].text)
        _items(tree, call)[number]()
        return source, [[*call[:place], Literal(ast.unparse(tree)), *call[place + 1 :]], *others]

    counts = [len(_items(ast.parse(arg.text), call)) for arg in call]
    return [partial(step, place, number) for place, count in enumerate(counts) for number in range(count)]


STAGES = (stage(_results), stage(statement_edits), stage(_expressions), stage(_items), _arguments)
