"""Remarks on checks. Those after inlining are compared with those at the end; loop versioning says why some stay."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from hussar.explain.report import Place, Remark, Tone
from hussar.explain.source import Source, listed, place_of
from hussar.frontend.emitting.emitter import TOO_BIG
from hussar.ir import ops
from hussar.ir.function import ROUTINE, Block, Function, Module, Position, Value
from hussar.opt.analysis.induction import STEP_ADDS, LoopInfo
from hussar.opt.obstacles import VersionObstacle
from hussar.support.error_templates import ErrorTemplate

_Check = tuple[Position, str]  # its site, and what it raises
_PLAIN = (IndexError, OverflowError, ZeroDivisionError, KeyError)  # which need no message to be understood
_UNVERSIONED = {
    VersionObstacle.TOO_LONG: "the loop is too long to be given a copy without checks",
    VersionObstacle.CALL: "the loop makes a call, beside which a check costs little",
    VersionObstacle.UNKNOWN_TRIP_COUNT: "the loop's trip count is not known when it starts",
    VersionObstacle.LIKELY_SHORT: "the loop may end early, and then a test before it would cost more",
    VersionObstacle.EXIT_AFTER_WRITE: "the loop may end early after it has written to memory",
}
_REMOVED, _BEFORE, _OUTSIDE, _ROUTINE, _OUTER, _INNER = range(6)  # where a check ends up, from the cheapest


class Checks:
    def __init__(self, source: Source, reasons: Mapping[str, ErrorTemplate]) -> None:
        self.fallbacks: set[Block] = set()  # the headers of the checked loops that run only if a test before them fails
        self._source = source
        self._reasons = reasons
        self._fates: dict[_Check, int] = {}
        self._why: dict[_Check, str] = {}

    def inlined(self, function: Function) -> None:
        self._fates |= {check: _REMOVED for block in function.blocks for check in self._checks(block)}

    def versioned(self, function: Function, checked: Block, fast: Block, covered: set[Value]) -> None:
        self.fallbacks.add(checked)

    def unversioned(self, function: Function, info: LoopInfo, obstacle: VersionObstacle) -> None:
        for value in info.values():
            self._because(value, _dependence(value) or _UNVERSIONED[obstacle])

    def steered(self, function: Function, value: Value) -> None:
        self._because(value, "it is under an `if`, in a loop that branches on its counter")

    def unbounded(self, function: Function, value: Value) -> None:
        self._because(value, _dependence(value) or "Hussar found no test before the loop that covers every iteration")

    def _because(self, value: Value, why: str) -> None:
        if check := self._check(value):
            self._why[check] = why

    def _check(self, value: Value) -> _Check | None:
        reason = self._reasons.get(value.aux) if value.op.exits else None
        site = self._source.site(value.position)
        if not site or not reason or reason.already_set or reason.kind is MemoryError or reason == TOO_BIG:
            return None
        message = next((each for each in reason.arguments if isinstance(each, str)), "")
        kind = getattr(reason.kind, "stands_for", reason.kind)
        message = "" if kind in _PLAIN else re.sub(r"\{\d[^{}]*\}", "_", message)
        return site, ": ".join(filter(None, [kind.__name__, message]))

    def _checks(self, block: Block) -> Iterator[_Check]:
        return filter(None, map(self._check, block.values))

    def _fate(self, block: Block) -> int:
        if not block.loop:
            return _OUTSIDE
        if block.loop.header in self.fallbacks:
            return _BEFORE
        if block.loop.header.origin is ROUTINE:
            return _ROUTINE
        return _INNER if block.loop.innermost else _OUTER

    def remarks(self, module: Module) -> Iterator[Remark]:
        for block in [block for function in module.values() for block in function.blocks]:
            for check in self._checks(block):
                self._fates[check] = max(self._fates.get(check, _REMOVED), self._fate(block))
            if (failure := self._check(block.end)) and self._fates.get(failure) == _REMOVED:
                self._fates[failure] = _OUTSIDE  # it has become certain to fail
        groups: dict[tuple[Place, int, str], dict[str, dict[str, None]]] = {}
        for (site, error), fate in sorted(self._fates.items(), key=lambda item: (-item[1], item[0][0].column)):
            if fate == _REMOVED and ":" in error:
                continue  # such as that a slice's step is not zero: nobody expects these
            why = self._why.get((site, error), "Hussar could not prove that it passes") if fate == _INNER else ""
            groups.setdefault((place_of(site), fate, why), {}).setdefault(error, {})[self._source.quote(site)] = None
        for (place, fate, why), errors in groups.items():
            what = "; ".join(f"{listed(list(quotes))} ({error})" for error, quotes in errors.items())
            words, tone = _FATES[fate]
            yield Remark(place, "checks", words.format(what, why), tone)


_FATES: dict[int, tuple[str, Tone]] = {
    _REMOVED: ("removed as needless: {}", "good"),
    _BEFORE: ("replaced by one test before the loop: {}", "good"),
    _OUTSIDE: ("kept, outside any loop: {}", "plain"),
    _ROUTINE: ("kept, within Hussar's own code for {}", "plain"),
    _OUTER: ("kept, outside the innermost loop: {}", "plain"),
    _INNER: ("kept in the loop: {}, because {}", "costly"),
}


def _dependence(check: Value) -> str | None:
    """Say what the check depends on that cannot be known before its loop."""
    if not check.op.exits or not check.block or not check.block.loop:
        return None
    info, carried = LoopInfo(check.block.loop), False
    pending, seen = list(check.args[:1] if check.op is ops.CHECK else check.args), set()
    while pending:
        value = pending.pop()
        if value not in seen and not info.is_outside(value):
            if value.op is ops.LOAD:
                return "it depends on data that the loop reads"
            carried |= value in info.next and not info.step(value, STEP_ADDS)
            seen.add(value)
            pending += value.args
    return "it depends on a value that is carried from one iteration to the next" if carried else None
