"""The edits that shrink an IR program, and the test that a shrunken one still has only one right outcome."""

import itertools
import math
from functools import partial

from hussar.ir import flow, ops
from hussar.ir.function import Value
from hussar.ir.interpret import UndefinedBehaviour
from hussar.ir.parser import parse_module
from hussar.ir.printer import format_module
from hussar.ir.types import I64, VOID
from support.execute import Address, Trial, copied

_OPAQUE = (ops.LOAD, ops.CALL, ops.RESULT)  # whose operands must not stand in for them


def has_one_outcome(text, calls, most_blocks):
    """Whether the program ends within so many blocks, and leaves nothing to the CPU's choice."""
    try:
        _blocks_passed(text, calls, most_blocks)
    except (UndefinedBehaviour, ValueError):  # the second is the C library's domain error
        return False
    return True


def admission(text, calls):
    """The test for the programs that are shrunk from this one."""
    return partial(has_one_outcome, most_blocks=_blocks_passed(text, calls, math.inf) + 50)


def _blocks_passed(text, calls, most):
    blocks = itertools.count()

    def require(holds):
        if not holds:
            raise UndefinedBehaviour
        return 0

    watchers = {
        "block": lambda: require(next(blocks) < most),
        "bits": lambda x: require(not math.isnan(x)),
        "fits": lambda x, bits: require(abs(x) < 2.0 ** (bits - 1)),
    }
    Trial(text, "main", calls).rehearse(_add_watchers, watchers)
    return next(blocks)


def _add_watchers(module):
    for function in module.values():
        for block in function.blocks:
            values, block.values = block.values, [Value(ops.PURE_CALL, I64, (), "block")]
            for value in values:
                if value.op in (ops.TO_BITS, ops.COPYSIGN):
                    block.values.append(Value(ops.PURE_CALL, I64, value.args[-1:], "bits"))
                elif value.op is ops.FTOSI:
                    bits = function.const(I64, value.type.bits)
                    block.values.append(Value(ops.PURE_CALL, I64, (value.args[0], bits), "fits"))
                block.values.append(value)


def _stage(choices):
    """`choices` gives the edits of one function. Each takes a copy of that function, and changes it."""

    def steps(text, calls):
        module = copied(parse_module(text))

        def step(name, edit):
            changed = copied(module)
            edit(changed[name])
            return _tidied(changed, calls)

        return [partial(step, name, edit) for name in reversed(module) for edit in choices(module[name])]

    return steps


def _branches(function):
    def follow(number, side, function):
        block = function.blocks[number]
        block.jump(block.edges[side].target, block.edges[side].args)

    branching = [n for n, block in enumerate(function.blocks) if block.end.op is ops.BRANCH]
    return [partial(follow, number, side) for number in branching for side in (1, 0)]


def _effects(function):
    def drop(number, place, function):
        del function.blocks[number].values[place]

    return [
        partial(drop, n, place) for n, place, value in _instructions(function) if value.op in (ops.STORE, ops.CHECK)
    ]


def _values(function):
    """Each value gives way to a constant or to one of its operands, the last first, so that whole trees go."""

    def replace(number, place, operand, function):
        block = function.blocks[number]
        value = block.values.pop(place)
        same = {value: function.const(value.type, 1) if operand is None else value.args[operand]}
        for result in [other for other in block.values if other.op is ops.RESULT and other.args[0] is value]:
            block.values.remove(result)
            same[result] = function.const(result.type, 1)
        _substitute(function, same)

    kept, edits = _addressing(function), []
    for number, place, value in reversed(_instructions(function)):
        if value.op is ops.CALL and value.type is VOID:
            edits.append(lambda function, number=number, place=place: function.blocks[number].values.pop(place))
        elif value.type is not VOID and value not in kept:
            alike = [n for n, arg in enumerate(value.args) if arg.type is value.type and value.op not in _OPAQUE]
            edits += [partial(replace, number, place, operand) for operand in (None, *alike)]
    return edits


def _parameters(function):
    def replace(number, place, function):
        param = function.blocks[number].params[place]
        _substitute(function, {param: function.const(param.type, 1)})

    kept = _addressing(function)
    return [
        partial(replace, number, place)
        for number, block in enumerate(function.blocks)
        for place, param in enumerate(block.params)
        if param not in kept
    ]


def _instructions(function):
    return [(n, place, value) for n, block in enumerate(function.blocks) for place, value in enumerate(block.values)]


def _addressing(function):
    """The values that keep each access inside its array: all of an address but the number that is checked."""
    kept = [value.args[0] for value in function.values() if value.op in (ops.LOAD, ops.STORE)]
    kept += [value.args[1] for value in function.values() if value.op is ops.INDEX]
    for value in kept:  # grows as it goes
        if value.op is not ops.INDEX:
            kept += value.args
    return set(kept)


def _substitute(function, same):
    for block in function.blocks:
        for value in (*block.values, block.end):
            value.args = tuple(same.get(arg, arg) for arg in value.args)
        for edge in block.edges:
            edge.args = [same.get(arg, arg) for arg in edge.args]


def _tidied(module, calls):
    """Without what nothing uses. The optimiser could do this, but it may be the one at fault."""
    used = ["main"]
    for name in used:  # grows as it goes
        flow.analyse(module[name])
        _merge_blocks(module[name])
        needed = _sweep(module[name])
        used += {value.aux.name for value in module[name].values() if value.op is ops.CALL} - set(used)
        if name == "main":
            main, entry = module[name], module[name].blocks[0]
            calls = [[arg for arg, param in zip(call, entry.params, strict=True) if param in needed] for call in calls]
            entry.params = [param for param in entry.params if param in needed]
            main.signature = main.signature._replace(params=tuple(param.type for param in entry.params))
    return format_module({name: function for name, function in module.items() if name in used}), calls


def _merge_blocks(function):
    for block in function.blocks[1:]:
        edge, *others = block.incoming
        if not others:
            _substitute(function, dict(zip(block.params, edge.args, strict=True)))
            block.params, edge.args = [], []
            if edge.source.end.op is ops.JUMP:
                edge.source.values += block.values
                edge.source.take_end_of(block)
    flow.analyse(function)


def _sweep(function):
    needed = set()
    pending = [value for value in function.values() if value.op.effect]
    while pending:
        value = pending.pop()
        if value not in needed:
            needed.add(value)
            pending += value.args
            if value.op is ops.PARAM:
                pending += [edge.args[value.block.params.index(value)] for edge in value.block.incoming]
    for block in function.blocks:
        block.values = [value for value in block.values if value in needed]
    for block in function.blocks[1:]:
        for edge in block.incoming:
            edge.args = [arg for arg, param in zip(edge.args, block.params, strict=True) if param in needed]
        block.params = [param for param in block.params if param in needed]
    return needed


def _arguments(text, calls):
    """Toward zero, so that a length stays within its array."""

    def step(place, number):
        return text, [[*calls[0][:place], number, *calls[0][place + 1 :]], *calls[1:]]

    return [
        partial(step, place, type(arg)(number))
        for place, arg in enumerate(calls[0])
        if not isinstance(arg, Address)
        for number in (0, 1, 2, 4, 8, 16, 32)
        if number < abs(arg)
    ]


STAGES = (*map(_stage, (_branches, _effects, _values, _parameters)), _arguments)
