"""The edits that shrink a Python kernel. Each keeps every expression's type, and so stays within what is exact."""

import ast
import math
import warnings
from functools import partial

import numpy as np

from support.execute_python import Scalar, View, class_named


def stage(choices):
    """`choices` gives a list of edits for a module's tree, in the same order for equal trees."""

    def steps(source, calls):
        def step(number):
            tree = ast.parse(source)
            choices(tree, calls[0])[number]()
            return _without_unused(tree, calls)

        return [partial(step, number) for number in range(len(choices(ast.parse(source), calls[0])))]

    return steps


def _bodies(node):
    if not isinstance(node, ast.stmt | ast.ExceptHandler):
        return []
    return [body for field in ("body", "orelse", "finalbody") if (body := getattr(node, field, None))]


def statement_edits(tree, call):
    """Each goes, or gives way to one of its bodies."""

    def replace(body, place, others):
        body[place : place + 1] = others

    edits = []
    for node in ast.walk(tree):
        for body in _bodies(node):
            nothing = [ast.Pass()] * (len(body) == 1 and body is not getattr(node, "orelse", None))
            for place, statement in enumerate(body):
                arms = _bodies(statement) if isinstance(statement, ast.If | ast.Try) else []
                arms += [handler.body for handler in getattr(statement, "handlers", ())]
                edits += [partial(replace, body, place, others) for others in (nothing, *arms)]
                if isinstance(statement, ast.For) and isinstance(statement.target, ast.Name):
                    once = [*ast.parse(f"{statement.target.id} = 0").body, *statement.body]
                    edits.append(partial(replace, body, place, once))
    return edits


def _expressions(tree, call):
    """Each gives way to a part of itself that has its type. A result also loses its items."""
    function = tree.body[0]
    type_of = _typer(function, call)

    edits = []
    for node in ast.walk(function):
        if isinstance(node, ast.Return) and isinstance(node.value, ast.Tuple):
            edits += [partial(_keep_result, function, place) for place in range(len(node.value.elts))]
        elif isinstance(node, ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.IfExp | ast.Call) and (own := type_of(node)):
            parts = [part for part in ast.walk(node) if part is not node and type_of(part) is own]
            edits += [partial(become, node, part) for part in parts]
    return edits


def _operands(tree, call):
    """Each expression gives way to an operand of any type. If that is a wrong one, the kernel fails in another way."""
    compound = ast.BinOp | ast.UnaryOp | ast.IfExp | ast.Call | ast.Subscript | ast.Tuple
    return [
        partial(become, node, part.value if isinstance(part, ast.Attribute) else part)
        for node in ast.walk(tree.body[0])
        if isinstance(node, compound) and not isinstance(getattr(node, "ctx", None), ast.Store)
        for part in ast.iter_child_nodes(node)
        if isinstance(part, compound | ast.Name | ast.Attribute)
    ]


def become(node, other):
    node.__class__, node.__dict__ = type(other), other.__dict__


def _keep_result(function, place):
    for node in ast.walk(function):
        if isinstance(node, ast.Return):
            node.value = node.value.elts[place]


class _Elements:
    """Stands for an array, with a one at every index."""

    def __init__(self, view):
        self.element, self.shape = class_named(view.dtype)(1), view.shape

    def __getitem__(self, index):
        return self.element

    def __len__(self):
        return 1


def _typer(function, call):
    """Finds a number's type by computing it from ones."""
    names = {
        node.id: 1
        for node in ast.walk(function)
        if isinstance(getattr(node, "ctx", None), ast.Store) and isinstance(node, ast.Name)
    }
    for parameter, arg in zip(function.args.args, call, strict=True):
        names[parameter.arg] = _Elements(arg) if isinstance(arg, View) else class_named(arg.type)(1)
    for node in ast.walk(function):
        if isinstance(node, ast.For) and isinstance(node.target, ast.Tuple):  # over enumerate(array)
            names[node.target.elts[1].id] = names[node.iter.args[0].id].element

    def type_of(node):
        if not isinstance(node, ast.expr):
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                value = eval(ast.unparse(node), {"np": np, "math": math, **names})
        except (ArithmeticError, ValueError, NameError):
            return None
        return type(value) if isinstance(value, int | float | np.generic) else None

    return type_of


def _without_unused(tree, calls):
    """Parameters, and helpers."""
    function, *helpers = tree.body
    called = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    tree.body = [function, *[helper for helper in helpers if helper.name in called]]
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    kept = [place for place, parameter in enumerate(function.args.args) if parameter.arg in used]
    function.args.args = [function.args.args[place] for place in kept]
    return ast.unparse(tree) + "\n", [[call[place] for place in kept] for call in calls]


def _arguments(source, calls):
    call, *others = calls

    def step(changes):
        return source, [[changes.get(place, arg) for place, arg in enumerate(call)], *others]

    views = {place: arg for place, arg in enumerate(call) if isinstance(arg, View)}
    longest = max((view.shape[-1] for view in views.values()), default=0)
    changes = [
        {place: _shortened(view, cut) for place, view in views.items()}
        for cut in (longest // 2, longest // 4, 1)
        if 0 < cut <= longest
    ]
    for place, arg in enumerate(call):
        if isinstance(arg, Scalar):
            changes.append({place: arg._replace(number=1)})
        else:
            count = len(arg.numbers)
            fewer = [arg.numbers[:n] for n in (1, 2, 3, count // 2) if 0 < n < count] + [arg.numbers[count // 2 :]]
            changes += [{place: arg._replace(numbers=numbers)} for numbers in fewer]
    return [partial(step, each) for each in changes]


def _shortened(view, cut):
    *rows, length = view.shape
    shape = (*rows, max(length - cut, 0))
    steps = view.steps
    if rows and steps[0] == length * steps[1]:  # the rows stay adjacent
        steps = (shape[1] * steps[1], steps[1])
    return view._replace(shape=shape, steps=steps, numbers=view.numbers[: math.prod(shape)])


STAGES = (stage(statement_edits), stage(_expressions), _arguments)
ARRAY_STAGES = (stage(statement_edits), stage(_operands), _arguments)
