"""Runs a loop natively although some of its branches cannot be compiled, such as one that writes to a log.

In the native loop each such *cold* block is a `break`. CPython then runs the rest of that iteration, with the real
objects, and the native loop starts again at the next one. For that, a `for` loop is rewritten to count its iterations,
which takes a range, or arrays, strings and tuples under `enumerate` and `zip`. If exits turn out to be so frequent that
they cost more than native code saves, CPython runs all the remaining iterations.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from hussar.runtime.lifting.liveness import Loop, Names, read_in
from hussar.runtime.lifting.outline import assign, function_node, load
from hussar.runtime.lifting.regions import NOT_LIFTED, Outcome, Region, bound_in, own_nodes
from hussar.runtime.lifting.templates import filled

Block = tuple[tuple[int, str], ...]  # from the loop's body inwards: the place of each `if`, and its side
POLL: Block = ()  # the whole body, which a loop that waits for a flag leaves to CPython now and then
_POLL_MASK = (1 << 18) - 1
EXIT, FIRST, COUNT, POSITION = ".exit", ".first", ".count", ".position"
_HARMLESS = ("len", "abs", "min", "max", "int", "float", "range")
_INDEXABLE = (np.ndarray, str, bytes, tuple)
# `result` gets "returned", "completed" or "error", and the value of each variable under its name in a tuple.
_CONTINUATION = """
try:
    LOOP
except anything as error:
    result["error"] = error
finally:
    SAVES
"""
_SAVE = """
try:
    result[KEY] = NAME
except unbound:
    result[KEY] = missing
"""


def blocks_in(body: Sequence[ast.stmt], place: Block = ()) -> Iterator[tuple[Block, list[ast.stmt]]]:
    """Yield the blocks that only `if` statements enclose, the outer before the inner."""
    for number, node in enumerate(body):
        for side in ("body", "orelse") if isinstance(node, ast.If) else ():
            if block := getattr(node, side):
                yield (*place, (number, side)), block
                yield from blocks_in(block, (*place, (number, side)))


def innermost_block(loop: Loop, line: int, column: int) -> Block | None:
    """Find the innermost conditional block that holds a position."""
    found = None
    for place, block in blocks_in(loop.body):
        end = block[-1].end_lineno or 0, block[-1].end_col_offset or 0
        found = place if (block[0].lineno, block[0].col_offset) <= (line, column) < end else found
    return found


def _item(iterable: ast.expr) -> ast.expr | None:
    """Write the item of a split iterable at the loop's position."""
    if not isinstance(iterable, ast.Call):
        return ast.Subscript(iterable, load(POSITION), ast.Load())
    name, arguments = getattr(iterable.func, "id", ""), [*iterable.args, *[each.value for each in iterable.keywords]]
    if name == "range" and 1 <= len(arguments) <= 3:
        offset = ast.BinOp(load(POSITION), ast.Mult(), arguments[2]) if arguments[2:] else load(POSITION)
        return ast.BinOp(_as_int(arguments[0]), ast.Add(), _as_int(offset)) if arguments[1:] else offset
    if name == "enumerate" and arguments and (inner := _item(arguments[0])):
        number = ast.BinOp(_as_int(arguments[1]), ast.Add(), load(POSITION)) if arguments[1:] else load(POSITION)
        return ast.Tuple([number, inner], ast.Load())
    items = [item for each in arguments if (item := _item(each))]
    return (
        ast.Tuple(items, ast.Load())
        if name == "zip" and items and len(items) == len(iterable.args) == len(arguments)
        else None
    )


def _as_int(node: ast.expr) -> ast.expr:
    return node if isinstance(node, ast.Constant) else ast.Call(load("int"), [node], [])


def can_count(iterable: ast.expr, values: dict[str, object], lists: bool) -> bool:
    """Whether indexing gives what iterating does, with these values. `lists` says that none changes its length."""
    if not isinstance(iterable, ast.Call):
        value = values.get(iterable.id) if isinstance(iterable, ast.Name) else getattr(iterable, "value", None)
        return (type(value) in _INDEXABLE or (lists and type(value) is list)) and getattr(value, "shape", None) != ()
    name = getattr(iterable.func, "id", "")
    sequences = iterable.args[: {"range": 0, "enumerate": 1}.get(name)]
    numbers = [*iterable.args[len(sequences) :], *[each.value for each in iterable.keywords]]
    given = [values.get(each.id) if isinstance(each, ast.Name) else getattr(each, "value", None) for each in numbers]
    is_valid = all(isinstance(each, int | np.integer) for each in given) and 0 not in given[2:]
    return is_valid and _item(iterable) is not None and all(can_count(each, values, lists) for each in sequences)


def keeps_lengths(loop: Loop) -> bool:
    """Whether the loop plainly resizes no list, provided that it works on no objects."""
    for node in [each for statement in loop.body for each in ast.walk(statement)]:
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else "len"
        if isinstance(node, ast.Delete | ast.Slice) or not (called in _HARMLESS or called.startswith("math.")):
            return False
        if isinstance(node, ast.AugAssign) and not isinstance(node.value, ast.Constant):
            return False
    return True


def counted(loop: Loop) -> Loop:
    """Copy the loop, so that it can start at any iteration. It gets no `else` clause of its own."""
    loop = copy.deepcopy(loop)
    loop.orelse = [ast.copy_location(ast.Pass(), loop)]  # so that its end is told from a `break`
    if isinstance(loop, ast.While):
        loop.body.insert(
            0, ast.copy_location(ast.AugAssign(ast.Name(POSITION, ast.Store()), ast.Add(), ast.Constant(1)), loop)
        )
    elif item := _item(loop.iter):
        loop.body.insert(0, ast.copy_location(ast.Assign([loop.target], item), loop.iter))
        loop.target = ast.Name(POSITION, ast.Store())
        loop.iter = ast.copy_location(ast.Call(load("range"), [load(FIRST), load(COUNT)], []), loop.iter)
    return ast.fix_missing_locations(loop)


def rest_of_iteration(loop: Loop, place: Block) -> list[ast.stmt]:
    """List the statements that run from the start of a block to the end of the loop's body."""
    block, following = loop.body, list[ast.stmt]()
    for number, side in place:
        block, following = getattr(block[number], side), [*block[number + 1 :], *following]
    return [*block, *following]


def hot_part(region: Region, cold: Sequence[Block]) -> Region:
    """Describe the loop that leaves at each cold block, with its number among the outputs."""
    loop = counted(region.node)
    body = loop.body[1:]
    holders = [(block, cold.index(place)) for place, block in blocks_in(body) if place in cold]
    if POLL in cold:
        (test,) = filled(f"if position & {_POLL_MASK} == {_POLL_MASK}: pass", loop)
        loop.body.insert(1, test)
        holders.append((test.body, cold.index(POLL)))  # type: ignore[attr-defined]
    for block, number in holders:
        block[:] = [ast.copy_location(each, block[0]) for each in (assign(EXIT, ast.Constant(number)), ast.Break())]
    ast.fix_missing_locations(loop)
    needed: Names = read_in(each for place in cold for each in rest_of_iteration(region.node, place))
    assigned = bound_in([*loop.body, *([loop.target] if isinstance(loop, ast.For) else [])])
    inputs = tuple([name for name in (*region.inputs, FIRST, COUNT) if name in read_in([loop])])
    inputs += (POSITION,) if isinstance(loop, ast.While) else ()
    outputs = tuple(sorted(assigned & (needed | {*region.inputs, *region.outputs, EXIT, POSITION})))
    return region._replace(node=loop, inputs=inputs, outputs=outputs, assigned=assigned, literals={})


def continuation(region: Region, name: str, place: Block | None, given: Sequence[str]) -> ast.FunctionDef:
    """Write the function that finishes an iteration from a block, or with none runs all the remaining iterations."""
    if place is None:
        loop = counted(region.node)
    else:
        once = ast.Tuple([ast.Constant(None)], ast.Load())
        rest = copy.deepcopy(rest_of_iteration(region.node, place))
        loop = ast.copy_location(ast.For(ast.Name(".once", ast.Store()), once, rest, []), region.node)
    setattr(loop, NOT_LIFTED, True)
    loop.orelse = filled('result["completed"] = True', region.node)
    for node in own_nodes(loop.body):
        if isinstance(node, ast.Return):
            kept = [ast.Constant("returned"), node.value or ast.Constant(None)]
            node.value = ast.Call(load(".keep"), kept, [])
    changed = sorted(bound_in(loop.body))
    saves = [
        each
        for key in changed
        for each in filled(_SAVE, region.node, KEY=ast.Tuple([ast.Constant(key)], ast.Load()), NAME=key)
    ]
    body = filled(_CONTINUATION, region.node, LOOP=[loop], SAVES=saves or [ast.Pass()])
    node = function_node(name, [".result", ".keep", ".anything", ".unbound", ".missing", *given], body)
    return ast.fix_missing_locations(ast.copy_location(node, region.node))


def run_continuation(function: Callable[..., object], values: dict[str, object]) -> Outcome:
    """Call it on the values, and update them. The outcome is completed if the loop is to go on, or has ended."""
    result: dict[Any, Any] = {}
    missing = object()
    function(result, result.__setitem__, BaseException, NameError, missing, *values.values())
    for key, value in result.items():
        if isinstance(key, tuple) and value is missing:
            values.pop(key[0], None)
        elif isinstance(key, tuple):
            values[key[0]] = value
    return (result["returned"],) if "returned" in result else None, "completed" in result, result.get("error"), ()
