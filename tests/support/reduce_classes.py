"""The edits that shrink a program with classes. Whatever still runs in CPython has one right outcome, types or no."""

import ast
from functools import partial

from support.execute_classes import rehearse
from support.execute_programs import Unsuitable
from support.reduce_python import become, statement_edits


def admission(*case):
    def admits(source, calls):
        try:
            rehearse(source, calls)
        except (Exception, Unsuitable):  # the module or the arguments no longer run
            return False
        return True

    return admits


def _stage(choices):
    """`choices` gives a list of edits for a module's tree, in the same order for equal trees."""

    def steps(source, calls):
        def step(number):
            tree = ast.parse(source)
            choices(tree)[number]()
            return ast.unparse(tree) + "\n", calls

        return [partial(step, number) for number in range(len(choices(ast.parse(source))))]

    return steps


def _kernel_statements(tree):
    return statement_edits(tree.body[-1], None)


def _definitions(tree):
    """A class, a function or a global goes, the later first."""
    return [partial(tree.body.remove, statement) for statement in reversed(tree.body[:-1])]


def _other_statements(tree):
    return [edit for statement in tree.body[:-1] for edit in statement_edits(statement, None)]


def _operands(node):
    """Those that may stand for it. A remainder or a mask stays, as it keeps a number from growing."""
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Mod | ast.BitAnd):
        return [node.left, node.right]
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    return node.values if isinstance(node, ast.BoolOp) else []


def _expressions(tree):
    """Each gives way to a constant or to an operand, and a list loses an item."""
    edits = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call | ast.BinOp | ast.IfExp | ast.BoolOp | ast.Compare):
            edits += [partial(become, node, other) for other in (ast.Constant(1), *_operands(node))]
        elif isinstance(node, ast.List):
            edits += [partial(node.elts.remove, item) for item in node.elts]
    return edits


def _parameters(source, calls):
    """One that the kernel does not name goes, with its arguments."""

    def step(place):
        tree = ast.parse(source)
        del tree.body[-1].args.args[place]
        return ast.unparse(tree) + "\n", [[*call[:place], *call[place + 1 :]] for call in calls]

    kernel = ast.parse(source).body[-1]
    named = {node.id for node in ast.walk(kernel) if isinstance(node, ast.Name)}
    return [partial(step, place) for place, each in enumerate(kernel.args.args) if each.arg not in named]


STAGES = (_stage(_kernel_statements), _parameters, *map(_stage, (_definitions, _other_statements, _expressions)))
