"""Reports, for `explain`, which lines of an interpreted function run in CPython, and why."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hussar.errors import CompileError
from hussar.explain.report import Place, Remark, Report, Tone
from hussar.frontend.syntax.source import definition_of
from hussar.runtime.lifting.interpreted import Interpreted
from hussar.runtime.lifting.lifted import LiftedLoop


def interpreted_report(interpreted: Interpreted, obstacles: Mapping[str, Exception]) -> Report:
    """`obstacles` tells for each kind of call why the function is not compiled whole."""
    function = interpreted.plain
    file, first = function.__code__.co_filename, function.__code__.co_firstlineno
    try:
        node, lines = definition_of(function)
        source = {Place(file, n): lines[n - 1] for n in range(node.lineno, (node.end_lineno or first) + 1)}
    except CompileError:
        source = {Place(file, first): f"def {function.__name__}(...): ..."}
    found: list[tuple[int, str, Tone]] = []
    for obstacle in obstacles.values():
        own = [each.line for each in getattr(obstacle, "excerpts", ()) if Place(each.file, each.line) in source]
        found.append(
            (own[0] if own else min(source).line, f"keeps the function in CPython: {_why(obstacle)}", "costly")
        )
    found += [remark for loop in interpreted.loops for remark in _loop_remarks(loop)]
    remarks: dict[Place, list[Remark]] = {}
    for line, text, tone in dict.fromkeys(found):
        remarks.setdefault(Place(file, line), []).append(Remark(Place(file, line), "objects", text, tone))
    return Report(f"{function.__name__}({' or '.join(obstacles)})", "CPython", source, remarks, {}, {})


def loop_reports(interpreted: Interpreted, target: str | None, times: bool) -> Iterator[Report]:
    """Explain the native code of each loop that has run, without the variables that lifting has added."""
    for loop in [loop for loop in interpreted.loops if loop.has_run]:
        title = f"The loop at line {loop.region.node.lineno} of {interpreted.plain.__name__}()"
        for dispatcher in [each for each in loop.native.dispatchers.values() if each.signatures]:
            for report in dispatcher.explain(target=target, times=times).reports:
                own = {place: list(filter(_is_users, remarks)) for place, remarks in report.remarks.items()}
                yield from [report._replace(title=title, remarks=own)] if report.columns else []


def _is_users(remark: Remark) -> bool:
    return remark.topic != "types" or not ("`." in remark.text or "returns" in remark.text)


def _why(obstacle: Exception) -> str:
    return str(getattr(obstacle, "problem", obstacle))


def _loop_remarks(loop: LiftedLoop) -> Iterator[tuple[int, str, Tone]]:
    node = loop.region.node
    if loop.has_run:
        yield node.lineno, "the loop is compiled by itself, and runs natively", "good"
    if loop.obstacle:
        yield node.lineno, f"the loop runs in CPython: {_why(loop.obstacle)}", "costly"
    elif not loop.has_run:
        yield node.lineno, "the loop has not yet run for long enough to be compiled", "plain"
