"""Reports, for `explain`, what has become of each line of a function without static types, and of its callees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import FunctionType
from typing import TYPE_CHECKING

from hussar.errors import CompileError
from hussar.explain.report import Place, Remark, Report, Tone
from hussar.explain.source import listed
from hussar.frontend.syntax.source import Definition, definition_of
from hussar.runtime.lifting.interpreted import Interpreted

if TYPE_CHECKING:
    from hussar.dynamic.units import Unit
    from hussar.runtime.dispatch.dynamic_form import DynamicForm
    from hussar.runtime.dispatch.fallback import Fallback
    from hussar.runtime.remarks.costs import Costs

_KEPT = 150  # characters at each end of a long problem
_COLD = "the loop has not yet run for long enough to be compiled"


class _Listing:
    """Source lines, and the remarks on them."""

    def __init__(self, function: FunctionType) -> None:
        code = function.__code__
        self.file, self.first = code.co_filename, code.co_firstlineno
        self.source: dict[Place, str] = {}
        self.remarks: dict[Place, list[Remark]] = {}
        with suppress(CompileError):
            self.first = self.show(self.file, definition_of(function))
        self.source.setdefault(Place(self.file, self.first), f"def {function.__name__}(...): ...")

    def show(self, file: str, definition: Definition) -> int:
        node, lines = definition
        self.source |= {Place(file, n): lines[n - 1] for n in range(node.lineno, (node.end_lineno or node.lineno) + 1)}
        return node.lineno

    def add(self, file: str, line: int, text: str, tone: Tone) -> None:
        remark = Remark(Place(file, line), "objects", text, tone)
        self.source.setdefault(remark.place, "")
        if remark not in (remarks := self.remarks.setdefault(remark.place, [])):
            remarks.append(remark)

    def add_obstacles(self, obstacles: Iterable[Exception], lead: str, tone: Tone) -> None:
        for obstacle in obstacles:
            places = [Place(each.file, each.line) for each in getattr(obstacle, "excerpts", ())]
            own = [place.line for place in places if place in self.source]
            self.add(self.file, own[0] if own else self.first, f"{lead}: {_why(obstacle)}", tone)

    def report(self, title: str, target: str) -> Report:
        files = list(dict.fromkeys(place.file for place in self.source))
        source = dict(sorted(self.source.items(), key=lambda item: (files.index(item[0].file), item[0].line)))
        return Report(title, target, source, self.remarks, {}, {})


def untyped_reports(fallback: Fallback, target: str | None, times: bool) -> Iterator[Report]:
    """Explain the calls that were not typed, and then the typed code that they have used."""
    listing, title = _Listing(fallback.function), f"{fallback.function.__name__}({' or '.join(fallback.obstacles)})"
    if forms := list(fallback.forms.values()):
        yield _dynamic_report(listing, title, fallback.obstacles, forms)
        lifted = [each for form in forms for each in form.lifted]
    else:
        lifted = [fallback.interpreted]
        listing.add_obstacles(fallback.obstacles.values(), "keeps the function in CPython", "costly")
        for loop in fallback.interpreted.loops:
            if loop.obstacle:
                listing.add(listing.file, loop.line, f"the loop runs in CPython: {_why(loop.obstacle)}", "costly")
            elif not loop.has_run:
                listing.add(listing.file, loop.line, _COLD, "plain")
        _add_typed_loops(listing, fallback.interpreted)
        yield listing.report(title, "CPython")
    for each in lifted:
        yield from _loop_reports(each, target, times)
    for dispatcher in [each for form in forms for each in form.typed]:
        yield from dispatcher.explain(target=target, times=times).reports


def _dynamic_report(
    listing: _Listing, title: str, obstacles: Mapping[str, Exception], forms: list[DynamicForm]
) -> Report:
    listing.add_obstacles(obstacles.values(), "makes the function dynamic code", "plain")
    loops: dict[Place, bool] = {}  # whether each is native
    for form in forms:
        for unit in form.costs.units:
            if (unit.refusal or unit.entry.hits) and form.costs.sources.is_users(unit):
                _add_unit(listing, form.costs, unit, loops)
    for interpreted in [each for form in forms for each in form.lifted]:
        file = interpreted.plain.__code__.co_filename
        _add_typed_loops(listing, interpreted)
        for loop in interpreted.loops:
            if loop.has_run:
                inside = range(loop.line, (loop.region.node.end_lineno or loop.line) + 1)
                loops = {place: x for place, x in loops.items() if x or place.file != file or place.line not in inside}
            elif loop.obstacle:
                listing.add(file, loop.line, f"the loop is not typed code: {_why(loop.obstacle)}", "plain")
    for place, is_native in loops.items():
        listing.add(*place, "the loop is native" if is_native else _COLD, "good" if is_native else "plain")
    return listing.report(title, "dynamic code")


def _add_unit(listing: _Listing, costs: Costs, unit: Unit, loops: dict[Place, bool]) -> None:
    from hussar.runtime.remarks.costs import is_native
    from hussar.runtime.remarks.sources import line_of

    code, file, first = unit.code, unit.code.co_filename, unit.code.co_firstlineno
    if definition := costs.sources.definition(unit):
        listing.show(file, definition)
        while definition.lines[first - 1].lstrip().startswith("@") or first < definition.node.lineno:
            first += 1
    if unit.refusal:
        listing.add(file, first, f"`{code.co_name}()` is left to CPython: {unit.refusal}", "costly")
        return
    if unit.entry in unit.native and not code.co_name.endswith(("comp>", "<genexpr>")):
        listing.add(file, first, f"`{code.co_name}()` is native", "good")
    for loop in [at.heads for at in unit.instructions if at.heads]:
        place = Place(file, line_of(unit, loop))
        loops[place] = loops.get(place, False) or is_native(unit, loop)
    calls = {at: (name, is_passive) for at, name, is_passive in costs.generic_calls(unit)}
    calls |= {at: (name, False) for at, (_, cause, name) in costs.costly(unit).items() if cause is at}
    names: dict[tuple[int, bool], dict[str, None]] = {}
    for at, (name, is_passive) in sorted(calls.items(), key=lambda item: item[0].order):
        names.setdefault((at.line, is_passive), {})[costs.sources.name(unit, at, name)] = None
    for (line, is_passive), named in names.items():
        lead = "uses CPython's own routine for" if is_passive else "calls CPython, which may run any code, for"
        listing.add(file, line, f"{lead} {listed(list(named))}", "plain" if is_passive else "costly")
    for at in [at for at in unit.instructions if costs.calls_typed_code(unit, at)]:
        listing.add(file, at.line, f"{costs.sources.name(unit, at, 'a call')} is typed code", "good")


def _add_typed_loops(listing: _Listing, interpreted: Interpreted) -> None:
    for loop in [loop for loop in interpreted.loops if loop.has_run]:
        file = interpreted.plain.__code__.co_filename
        listing.add(file, loop.line, "the loop is compiled by itself, as typed code", "good")


def _loop_reports(interpreted: Interpreted, target: str | None, times: bool) -> Iterator[Report]:
    """Explain the typed code of each loop that has run, without the variables that lifting has added."""
    for loop in [loop for loop in interpreted.loops if loop.has_run]:
        title = f"The loop at line {loop.line} of {interpreted.plain.__name__}()"
        for dispatcher in [each for each in loop.native.dispatchers.values() if each.signatures]:
            for report in dispatcher.explain(target=target, times=times).reports:
                own = {place: list(filter(_is_users, remarks)) for place, remarks in report.remarks.items()}
                yield from [report._replace(title=title, remarks=own)] if report.columns else []


def _is_users(remark: Remark) -> bool:
    return remark.topic != "types" or not ("`." in remark.text or "returns" in remark.text)


def _why(obstacle: Exception) -> str:
    """Give the problem, without the middle of a long constant that it may quote."""
    text = str(getattr(obstacle, "problem", obstacle))
    return text if len(text) <= 2 * _KEPT else f"{text[:_KEPT]} ... {text[-_KEPT:]}"
