"""Writes small callees out in their caller's typed form, so that array expressions fuse across the call.

In a `try`, that also makes the callee's errors the caller's own, which a clause can catch by a plain branch.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hussar.frontend import typed
from hussar.frontend.emitting.representation import coerce
from hussar.frontend.typed import Operand, Role, Specialisation, Step
from hussar.tuples import NamedTuple
from hussar.types.core import NONE, Type

LARGEST_CALLEE = 200  # steps
MOST_STEPS = 4000  # in a caller that is still to grow


def spliced(source: Specialisation, is_recursive: Callable[[Specialisation], bool]) -> list[Step]:
    splicer = _Splicer(is_recursive)
    splicer.copy(source.steps, {param: param for param in source.params}, _makes_arrays(source))
    return splicer.steps


def _makes_arrays(source: Specialisation) -> bool:
    return any(isinstance(step, typed.Compute) and step.role is Role.DEFERS for step in source.steps)


class _Within(NamedTuple):
    """The attempt that covers each step of a callee in a `try`, and the label at which it returns."""

    attempt: typed.Attempt
    after: typed.Label


class _Splicer:
    def __init__(self, is_recursive: Callable[[Specialisation], bool]) -> None:
        self.is_recursive = is_recursive
        self.steps: list[Step] = []

    def copy(
        self, steps: Sequence[Step], twins: dict[Operand, Operand], offers_arrays: bool, within: _Within | None = None
    ) -> None:
        labels: dict[typed.Label, typed.Label] = {}

        def label(old: typed.Label) -> typed.Label:
            if old not in labels:
                labels[old] = typed.Label([twins.setdefault(param, Operand(param.type)) for param in old.params])
            return labels[old]

        def goto(old: typed.Goto) -> typed.Goto:
            new = typed.Goto(old.node)
            new.target, new.args = label(old.target), _renamed(old.args, twins)
            return new

        for step in steps:
            if within and isinstance(step, typed.Return):
                self._return(step.node, _twin(step.operand, twins), within)
                continue
            if within and isinstance(step, typed.Compute | typed.Call | typed.Fail):
                self._attempt(within.attempt)
            if isinstance(step, typed.Label):
                step = label(step)
            elif isinstance(step, typed.Goto):
                step = goto(step)
            elif isinstance(step, typed.Branch):
                step = typed.Branch(step.node, _twin(step.condition, twins), goto(step.yes), goto(step.no))
            elif isinstance(step, typed.Return):
                step = typed.Return(step.node, _twin(step.operand, twins))
            elif isinstance(step, typed.Fail):
                step = step._replace(payload=_renamed(step.payload, twins))
            elif isinstance(step, typed.Attempt):
                step = step._replace(goto=step.goto and goto(step.goto), handled=_renamed(step.handled, twins))
            elif isinstance(step, typed.Call) and self._is_caught(step.callee):
                twins[step.result] = self._enter_within(step, _renamed(step.operands, twins))
                continue
            elif isinstance(step, typed.Call) and self._is_worth(step.callee, offers_arrays):
                twins[step.result] = self._enter(step, _renamed(step.operands, twins))
                continue
            elif isinstance(step, typed.Compute | typed.Call):
                twins[step.result] = Operand(step.result.type)
                step = step._replace(result=twins[step.result], operands=_renamed(step.operands, twins))
            self.steps.append(step)
        for old, new in labels.items():
            new.loop = old.loop
            if old.failure and not within:
                new.failure = old.failure._replace(payload=_renamed(old.failure.payload, twins))

    def _is_caught(self, callee: Specialisation) -> bool:
        """Whether the call is in a `try` that has a plain clause for one of the callee's `raise`s."""
        attempt = self.steps[-1] if self.steps else None
        if not (isinstance(attempt, typed.Attempt) and attempt.catcher) or len(self.steps) > MOST_STEPS:
            return False
        classes = [cls for clause in attempt.catcher.clauses if not clause.needs_object for cls in clause.classes]
        return callee.result is not None and self._raises(callee, tuple(classes))

    def _raises(self, callee: Specialisation, classes: tuple[type[BaseException], ...]) -> bool:
        """Whether it may raise one of these. One with a loop does not count, as a caught check stays in its loop."""
        steps = callee.steps
        if len(steps) > LARGEST_CALLEE or self.is_recursive(callee):
            return False
        if any(isinstance(step, typed.Attempt) or (isinstance(step, typed.Label) and step.loop) for step in steps):
            return False
        if any(isinstance(step, typed.Fail) and issubclass(step.reason.kind, classes) for step in steps):
            return True
        return any(isinstance(step, typed.Call) and self._raises(step.callee, classes) for step in steps)

    def _enter_within(self, call: typed.Call, operands: Sequence[Operand]) -> Operand:
        """Write out a callee under the attempt that is the last step."""
        callee, attempt = call.callee, self.steps.pop()
        assert isinstance(attempt, typed.Attempt)
        pairs = zip(callee.params, operands, strict=True)
        twins = {param: self._coerced(call.node, x, param.type, attempt) for param, x in pairs}
        after = typed.Label([Operand(call.result.type)])
        self.steps.append(typed.Enter(call.node, callee))
        self.copy(callee.steps, twins, False, _Within(attempt, after))
        self.steps += [typed.Leave(call.node), after]
        return after.params[0]

    def _attempt(self, model: typed.Attempt) -> None:
        assert model.goto
        goto = typed.Goto(model.goto.node)
        goto.target, goto.args = model.goto.target, model.goto.args
        self.steps.append(model._replace(goto=goto))

    def _return(self, node: typed.Node, result: Operand, within: _Within) -> None:
        goto = typed.Goto(node)
        goto.target = within.after
        goto.args = [self._coerced(node, result, within.after.params[0].type, within.attempt)]
        self.steps.append(goto)

    def _is_worth(self, callee: Specialisation, offers_arrays: bool) -> bool:
        steps = callee.steps
        if self.steps and isinstance(self.steps[-1], typed.Attempt):  # which covers one step
            return False
        if len(steps) > LARGEST_CALLEE or len(self.steps) > MOST_STEPS or self.is_recursive(callee):
            return False
        if [n for n, step in enumerate(steps) if isinstance(step, typed.Return)] != [len(steps) - 1]:
            return False
        takes_arrays = any(each.holds_references for each in callee.types)
        return _makes_arrays(callee) or (takes_arrays and offers_arrays) or (callee.result or NONE).holds_references

    def _enter(self, call: typed.Call, operands: Sequence[Operand]) -> Operand:
        callee, last = call.callee, call.callee.steps[-1]
        assert isinstance(last, typed.Return)
        twins = {
            param: self._coerced(call.node, x, param.type) for param, x in zip(callee.params, operands, strict=True)
        }
        self.steps.append(typed.Enter(call.node, callee))
        self.copy(callee.steps[:-1], twins, True)
        result = self._coerced(last.node, _twin(last.operand, twins), callee.result or NONE)
        self.steps.append(typed.Leave(call.node))
        return result

    def _coerced(self, node: typed.Node, operand: Operand, type: Type, attempt: typed.Attempt | None = None) -> Operand:
        source = operand.type
        if source == type:
            return operand
        if attempt:
            self._attempt(attempt)
        result = Operand(type)
        self.steps.append(typed.Compute(node, result, lambda e, x: coerce(e, x, source, type), [operand]))
        return result


def _twin(operand: Operand, twins: dict[Operand, Operand]) -> Operand:
    """Return the copy of an operand. A constant has none, and is shared."""
    if operand.items is None:
        return twins.get(operand, operand)
    return Operand(operand.type, _renamed(operand.items, twins))


def _renamed(operands: Sequence[Operand], twins: dict[Operand, Operand]) -> list[Operand]:
    return [_twin(operand, twins) for operand in operands]
