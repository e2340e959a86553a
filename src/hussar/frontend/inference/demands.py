"""Lets int arithmetic wrap where only its low bits are ever used, as in `(h * K) & MASK`.

The low n bits of a sum, product, left shift or bitwise result depend only on the low n bits of its operands. Such a
step has a `Truncating` emitter. An operand's *demand* is the most bits that any of its uses needs, and `ALL` for a use
of another kind. Demands flow backward to a fixed point: through steps, along edges, and from a callee's parameters.

A step whose demand is at most 64 gets the emitter that wraps. Its result is then right in just the demanded bits,
whatever its type says, and by construction nothing reads the others. So no result changes, but for overflows that
CPython would not have had.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from hussar.frontend import typed
from hussar.frontend.typed import Emit, Operand, Specialisation
from hussar.tuples import NamedTuple
from hussar.types.core import INT, UINT64
from hussar.types.unsigned import UINT

WORD = 64
ALL = WORD + 1  # as a demand, the exact value; as a margin, an operand that must be exact
UNUSED = -2 * ALL  # the margin of an operand whose value the step works out in another way


class Truncating:
    """An emitter with a variant that gives only the low 64 bits of the result, and never overflows."""

    def __init__(self, exact: Emit, wrapping: Emit, margins: tuple[int, ...], width: int = ALL) -> None:
        self.exact = exact
        self.wrapping = wrapping
        self.margins = margins  # for each operand, how many more of its bits are needed than of the result's
        self.width = width  # of a mask: no more bits of the result can be set

    def __call__(self, *arguments: Any) -> Any:
        return self.exact(*arguments)

    @property
    def discards(self) -> bool:
        """Whether even its exact result does without some bits of an operand."""
        return self.width < ALL or UNUSED in self.margins


def wants_unsigned(steps: Sequence[typed.Step]) -> bool:
    """Return whether the steps have unsigned ints, and yet make a signed one of an np.uint64."""
    computed = [step for step in steps if isinstance(step, typed.Compute)]
    if not any(step.result.type is UINT for step in computed):
        return False
    computed = [step for step in computed if isinstance(step.emit, Truncating)]
    return any(step.operands[0].type is UINT64 for step in computed)


def wrap_undemanded(target: Specialisation) -> None:
    """Make the steps wrap whose high bits are not used, and note the parameters of which the same is true."""
    if not any(map(_discards, target.steps)):
        return
    demands = _demands(target.steps)
    target.low_bits = {n: demands[x] for n, x in enumerate(target.params) if demands.get(x, ALL) < ALL}
    steps: list[typed.Step] = []
    for step in target.steps:
        if isinstance(step, typed.Compute) and isinstance(step.emit, Truncating):
            if demands.get(step.result, ALL) < ALL:
                step = step._replace(emit=step.emit.wrapping)
        elif isinstance(step, typed.Goto | typed.Branch):
            for goto in typed.edges_of(step):
                steps += _unchecked_arguments(goto, demands)
        steps.append(step)
    target.steps = steps


def _discards(step: typed.Step) -> bool:
    if isinstance(step, typed.Compute):
        return isinstance(step.emit, Truncating) and step.emit.discards
    return isinstance(step, typed.Call) and bool(step.callee.low_bits)


def _is_int(operand: Operand) -> bool:
    return operand.type is INT or operand.type is UINT


class _Use(NamedTuple):
    """A use that needs `margin` more bits than are demanded of its user, which counts for at most `width`."""

    operand: Operand
    user: Operand | None = None
    margin: int = 0
    width: int = ALL


def _uses(step: typed.Step) -> Iterator[_Use]:
    if isinstance(step, typed.Compute) and isinstance(step.emit, Truncating):
        for operand, margin in zip(step.operands, step.emit.margins, strict=True):
            yield _Use(operand, step.result, margin, step.emit.width)
    elif isinstance(step, typed.Call):
        yield from (_Use(x, width=step.callee.low_bits.get(n, ALL)) for n, x in enumerate(step.operands))
    elif isinstance(step, typed.Goto | typed.Branch):
        for goto in typed.edges_of(step):
            for arg, param in zip(goto.args, goto.target.params if goto.args else (), strict=True):
                yield _Use(arg, param if _is_int(param) else None)
        if isinstance(step, typed.Branch):
            yield _Use(step.condition)
    else:
        others = getattr(step, "payload", None) or getattr(step, "handled", ())
        yield from map(_Use, [*typed.operands_of(step), *others])


def _demands(steps: Sequence[typed.Step]) -> dict[Operand, int]:
    """Find the demand of each int that is used. One that is not keeps its check, as a handler may rely on that."""
    uses: list[_Use] = []
    for step in steps:
        for use in _uses(step):
            uses += [use] if use.operand.items is None else map(_Use, typed.flattened([use.operand]))
    by_user: dict[Operand | None, list[_Use]] = {}
    demands = {use.operand: 0 for use in uses if _is_int(use.operand)}
    pending = [use for use in uses if use.operand in demands]
    for use in pending:
        by_user.setdefault(use.user, []).append(use)
    while pending:
        operand, user, margin, width = pending.pop()
        bits = min(min(demands.get(user, ALL) if user else ALL, width) + margin, ALL)
        if bits > demands[operand]:
            demands[operand] = bits
            pending += by_user.get(operand, ())
    return demands


def _unchecked_arguments(goto: typed.Goto, demands: dict[Operand, int]) -> Iterator[typed.Step]:
    """Yield steps that give ints the types of the parameters that wrap, so that the edge tests no sign."""
    args = list(goto.args)
    for n, arg in enumerate(args):
        param = goto.target.params[n]
        if _is_int(arg) and arg.type is not param.type and demands.get(param, ALL) < ALL:
            args[n] = Operand(param.type)
            yield typed.Compute(goto.node, args[n], lambda e, x: x, [arg])
    goto.args = args
