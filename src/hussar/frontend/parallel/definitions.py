"""Traces an operand of a parallel loop's body back to where its value comes from, through tuples and calls."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from hussar.frontend import typed
from hussar.frontend.applications import PART, SAME, Application
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, Specialisation
from hussar.tuples import NamedTuple
from hussar.types.core import Compound, Type
from hussar.types.joins import one_number

Condition = tuple[Operand, bool]  # a branch's condition, and what it was found to be


class Flow:
    """The definitions of one specialisation, and the branches that lead to each of its steps."""

    def __init__(self, body: Specialisation) -> None:
        self.steps: dict[Operand, typed.Compute | typed.Call] = {}
        self.labels: dict[Operand, typed.Label] = {}  # of each parameter of a block
        self.edges: dict[typed.Label, list[tuple[typed.Goto, list[Condition]]]] = {}
        self.entries: dict[typed.Label, int] = {}  # how many of its edges lead forward. The others close a loop.
        self.branches: dict[Operand, list[Condition]] = {}  # by a step's result
        self.places: dict[object, int] = {}  # of results, labels and their parameters, in the order of the steps
        self.returned = [step.operand for step in body.steps if isinstance(step, typed.Return)]
        branches: list[Condition] = []
        for place, step in enumerate(body.steps):
            if isinstance(step, typed.Label):
                first, *others = [passed for _, passed in self.edges.setdefault(step, [])] or [[]]
                branches = [branch for branch in first if all(branch in other for other in others)]
                self.entries[step] = len(self.edges[step])
                self.labels |= dict.fromkeys(step.params, step)
                self.places |= dict.fromkeys([step, *step.params], place)
            elif isinstance(step, typed.Compute | typed.Call):
                self.steps[step.result] = step
                self.branches[step.result] = branches
                self.places[step.result] = place
            for goto in typed.edges_of(step):
                taken = [(step.condition, goto is step.yes)] if isinstance(step, typed.Branch) else []
                self.edges.setdefault(goto.target, []).append((goto, branches + taken))


class Frame:
    """One call of a specialisation. Nothing is assumed of the numbers in one that is `opaque`."""

    def __init__(self, body: Specialisation, flow: Flow, arguments: Sequence[Use], caller: Frame | None) -> None:
        self.body = body
        self.flow = flow
        self.arguments = dict(zip(body.params, arguments, strict=True))
        self.stack: tuple[Specialisation, ...] = (*caller.stack, body) if caller else (body,)
        self.opaque: bool = caller is not None and (caller.opaque or body.library or body in caller.stack)
        self.callees: dict[Operand, Frame] = {}


class Use(NamedTuple):
    """An operand, or the item of it that `path` leads to. With no frame it belongs to the code around the loop."""

    frame: Frame | None
    operand: Operand
    path: tuple[int, ...] = ()

    def item(self, number: int) -> Use:
        return self._replace(path=(*self.path, number))

    @property
    def type(self) -> Type:
        type = self.operand.type
        for number in self.path:
            type = type.non_optional
            type = type.items[number] if isinstance(type, Compound) else type
        return one_number(type.non_optional)


class Definition(NamedTuple):
    """A key of the registry applied to operands. The value is the item of its result that `path` leads to."""

    key: object
    operands: Sequence[Use]
    path: tuple[int, ...]


class Tracer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._applications: Mapping[Operand, Application] = site.inferrer.applications
        self._flows: dict[Specialisation, Flow] = {}
        self._outer_items: dict[Operand, Sequence[Operand]] = {}

    def frame(self, body: Specialisation, arguments: Sequence[Use], caller: Frame | None = None) -> Frame:
        if body not in self._flows:
            self._flows[body] = Flow(body)
        return Frame(body, self._flows[body], arguments, caller)

    def callee(self, frame: Frame, call: typed.Call) -> Frame:
        if call.result not in frame.callees:
            frame.callees[call.result] = self.frame(call.callee, [Use(frame, x) for x in call.operands], frame)
        return frame.callees[call.result]

    def applications(self, operand: Operand) -> list[Application]:
        """List the applications that the operand's step is part of, from the outermost."""
        found, application = [], self._applications.get(operand)
        while application:
            found.append(application)
            application = application.outer
        return found[::-1]

    def definitions(self, use: Use) -> Iterator[Definition]:
        """Give each way in which a traced value is the result of an application, from the outermost."""
        frame, operand, path = use
        for application in self.applications(operand) if frame else ():
            operands = [Use(frame, x) for x in application.operands]
            if application.result is operand:
                yield Definition(application.key, operands, path)
            elif application.result and operand in (items := application.result.items or ()):
                yield Definition(application.key, operands, (items.index(operand), *path))

    def trace(self, use: Use) -> Use:
        """Follow the value back for as long as it is only passed on."""
        while earlier := self._earlier(use):
            use = earlier
        return use

    def incoming(self, use: Use) -> list[tuple[Use, list[Condition]]]:
        """List what each edge gives to a block's parameter, with the branches that lead to the edge."""
        frame, operand, path = use
        if not frame or not (label := frame.flow.labels.get(operand)):
            return []
        number = label.params.index(operand)
        return [(Use(frame, goto.args[number], path), branches) for goto, branches in frame.flow.edges[label]]

    def _earlier(self, use: Use) -> Use | None:
        frame, operand, path = use
        if path and operand.items is not None:
            return Use(frame, operand.items[path[0]], path[1:])
        if frame is None:
            if not path or not isinstance(operand.type, Compound):
                return None
            if operand not in self._outer_items:
                self._outer_items[operand] = self._site.items(operand)
            return Use(None, self._outer_items[operand][path[0]], path[1:])
        if argument := frame.arguments.get(operand):
            return argument._replace(path=argument.path + path)
        application, step = self._applications.get(operand), frame.flow.steps.get(operand)
        if application and application.result is operand:
            if application.key == SAME:
                return Use(frame, application.operands[0], path)
            if isinstance(application.key, tuple) and application.key[0] == PART:
                return Use(frame, application.operands[0], (application.key[1], *path))
        if isinstance(step, typed.Call) and not (callee := self.callee(frame, step)).opaque:
            return Use(callee, callee.flow.returned[0], path) if len(callee.flow.returned) == 1 else None
        return None
