"""Finds what dynamic code leaves to CPython, and warns where that is likely to take most of the time.

An operation is *costly* if CPython may run any code for it, so that native code must box its operands and check its
assumptions afterwards. What a followed function of a library does counts as done by the user's line that calls it.
"""

from __future__ import annotations

import dis
import sys
import warnings
from collections.abc import Collection, Iterator, Sequence
from types import CodeType, FunctionType, MethodType
from typing import Any

from hussar.dynamic import world
from hussar.dynamic.bytecode.instructions import Instruction, Loop, Op
from hussar.dynamic.following import Following
from hussar.dynamic.kinds import Refined, class_of_kind
from hussar.dynamic.units import Unit
from hussar.errors import PerformanceWarning
from hussar.frontend.packages import is_installed, is_standard, package_of
from hussar.runtime.lifting.interpreted import Interpreted
from hussar.runtime.remarks.sources import Sources, iterates, line_of, position
from hussar.types.callables import Jitted

_DEEPEST = 4  # calls, at which a search for what is costly gives up
_LEAST_SHARE = 16  # one part in so many
# Packages whose calls take little time, and which a program can hardly keep out of its loops
_QUICK = {"None", "builtins", "hussar", "numpy", "math", "itertools", "collections", "array", "re", "_struct", "_heapq"}
_CURE = "Move that out of the loop, or do it for all the items at once."
_OTHER_CURE = "Move its loops into a function of their own."


class Costs:
    """`lifted` has the forms whose loops are offered to the typer."""

    def __init__(self, following: Following, sources: Sources, lifted: Sequence[Interpreted]) -> None:
        self.following, self.sources, self.lifted = following, sources, lifted
        self._warned: set[object] = set()

    @property
    def units(self) -> list[Unit]:
        return [unit for unit in list(self.following.units.values()) if not unit.is_hidden]

    def generic_calls(self, unit: Unit) -> Iterator[tuple[Instruction, str, bool]]:
        """Yield each operation that calls CPython, with the compiler's name for it and whether it is passive."""
        is_rewritten = any(name.startswith(".open") for name in unit.code.co_freevars)
        for at, calls in list(unit.generic_calls.items()):
            if not self.calls_typed_code(unit, at) and not (is_rewritten and position(unit, at)[2] is None):
                yield at, min(calls, key=calls.__getitem__), all(calls.values())

    def calls_typed_code(self, unit: Unit, at: Instruction) -> bool:
        callees = [unit.callees.get(detail) for detail in _details(at) if type(detail) is int]
        known: list[Any] = [each for each in callees if isinstance(each, Jitted) or self.following.follows(each)]
        return any(isinstance(self.following.stand_in(each), Jitted) for each in known)

    def costly(self, unit: Unit, callers: Collection[Unit] = ()) -> dict[Instruction, tuple[Unit, Instruction, str]]:
        """Map each instruction that is costly, or calls what always is, to the innermost such place of the user's."""
        found = {at: (unit, at, name) for at, name, is_passive in self.generic_calls(unit) if not is_passive}
        for at in [at for at in unit.instructions if at.entered and at in unit.native and at not in found]:
            causes = [self._cause(callee, {*callers, unit}) for callee in _callees(at) if callee not in callers]
            if causes and all(causes) and causes[0]:
                found[at] = causes[0] if self.sources.is_users(causes[0][0]) else (unit, at, causes[0][2])
        return found

    def _cause(self, unit: Unit, callers: Collection[Unit]) -> tuple[Unit, Instruction, str] | None:
        if len(callers) > _DEEPEST or not (costly := self.costly(unit, callers)):
            return None
        may_avoid = any(at.op is Op.RETURN for at in _reached([unit.entry], costly))
        return None if may_avoid else next(iter(costly.values()))

    def warn(self) -> None:
        """Warn of whatever has been compiled or refused since the last time."""
        for unit in self.units:
            for loop in [at.heads for at in unit.instructions if at.heads and at.heads not in self._warned]:
                if is_native(unit, loop) and _is_busy(unit, loop) and self._is_innermost(unit, loop):
                    self._warn_of_loop(unit, loop)
            for at in list(unit.generic_calls):
                for callee in [each for each in _details(at) if type(each) is Unit]:
                    self.warn_if_refused(callee)
            if unit.native or self.sources.is_root(unit):
                self.warn_if_refused(unit)

    def warn_if_refused(self, unit: Unit) -> None:
        is_lifted = any(form.loops and form.function.__code__ is unit.code for form in self.lifted)
        if unit.refusal and unit not in self._warned and not is_lifted and not unit.drive and has_loop(unit.code):
            self._warned.add(unit)
            if self.sources.is_users(unit):
                message = f"{unit.code.co_name}() runs in CPython: {unit.refusal}. {_OTHER_CURE}"
                _issue(unit, unit.code.co_firstlineno, message)

    def _warn_of_loop(self, unit: Unit, loop: Loop) -> None:
        """Warn if every iteration calls a library. Other costs are small, or like iterating have no cure."""
        inside = {at: cause for at, cause in self.costly(unit).items() if at.loop is loop and not iterates(cause[1])}
        costly = {at: cause for at, cause in inside.items() if self._enters_library(*cause[:2])}
        starts = [] if loop.header in costly else loop.header.successors()
        if not costly or loop.header in _reached(starts, costly, loop):
            return
        self._warned.add(loop)
        if self.sources.is_users(unit):
            inner, at, name = costly[max(costly, key=lambda each: (each.hits, each.order))]
            where = f"line {at.line}" if inner is unit else f"line {at.line}, in {inner.code.co_name}()"
            what = self.sources.name(inner, at, name)
            _issue(
                unit, line_of(unit, loop), f"every iteration of this loop calls CPython, for {what} ({where}). {_CURE}"
            )

    def _enters_library(self, unit: Unit, at: Instruction) -> bool:
        """Whether the instruction has met a function, or an object of a class, that is a library's."""
        kinds = {kind for each in list(at.seen) for kind in each}
        if at.op in (Op.CALL, Op.CALL_STARRED) and not {FunctionType, MethodType}.isdisjoint(kinds):
            return True
        callees = [unit.callees.get(detail) for detail in _details(at) if type(detail) is int]
        modules = {str(getattr(each, "__module__", "builtins")) for each in (*map(class_of_kind, kinds), *callees)}
        packages = {each.partition(".")[0] for each in modules} - {package_of(self.following.root), *_QUICK}
        return any(
            is_standard(each) or is_installed(str(getattr(sys.modules.get(each), "__file__", ""))) for each in packages
        )

    def _is_innermost(self, unit: Unit, loop: Loop) -> bool:
        """Whether nothing in it repeats: no loop, no recursion and no typed code."""
        inside = [at for at in unit.instructions if at.hits and loop.holds(at)]
        if any(at.loop is not loop or self.calls_typed_code(unit, at) for at in inside):
            return False
        if any(map(_enters_loop, inside)):
            return False
        pending = [(callee, (unit,)) for at in inside for callee in _callees(at)]
        seen = set()
        for callee, callers in pending:  # grows as it goes
            if callee in callers or any(at.heads and at.hits for at in callee.instructions):
                return False
            if callee not in seen:
                seen.add(callee)
                pending += [(inner, (*callers, callee)) for at in callee.instructions for inner in _callees(at)]  # type: ignore[misc]
        lines = {at.line for at in inside}
        typed = [each for form in self.lifted if form.function.__code__ is unit.code for each in form.loops]
        return not any(each.has_run and each.line in lines for each in typed)


def is_native(unit: Unit, loop: Loop) -> bool:
    return any(at.loop is loop for at in list(unit.native))


def _is_busy(unit: Unit, loop: Loop) -> bool:
    """Whether the loop has helped to make its function hot, and is not merely compiled along with it."""
    return sum(at.hits for at in unit.instructions if loop.holds(at)) * _LEAST_SHARE > world.HOT


def _enters_loop(at: Instruction) -> bool:
    """Whether the instruction has called what has a loop, itself or through models."""
    steps = [(unit, step) for unit in list(at.entered) for step in unit.instructions if step.hits]
    return any(step.heads or (unit.is_hidden and not unit.is_shared and _enters_loop(step)) for unit, step in steps)


def _callees(at: Instruction) -> list[Unit]:
    """List the units that the instruction has called, itself or through models."""
    return [
        each
        for unit in list(at.entered)
        for each in ([x for inner in unit.instructions for x in _callees(inner)] if unit.is_hidden else [unit])
    ]


def _details(at: Instruction) -> list[object]:
    """List what is known of each function that a call has met: its unit, or its id."""
    seen = list(at.seen) if at.op in (Op.CALL, Op.CALL_STARRED) else []
    return [kind.detail for kinds in seen for kind in kinds[:2] if type(kind) is Refined]


def _reached(
    starts: Sequence[Instruction], avoided: Collection[Instruction], loop: Loop | None = None
) -> set[Instruction]:
    """Follow the paths that have run, within the loop, as far as they avoid those instructions."""
    pending, reached = list(starts), set()
    for at in pending:  # grows as it goes
        if at.hits and at not in reached and at not in avoided and (not loop or loop.holds(at)):
            reached.add(at)
            pending += [*at.successors(), *([at.handler.target] if at.handler and at.has_raised else [])]
    return reached


def has_loop(code: CodeType) -> bool:
    return any("BACKWARD" in each.opname and "NO_INTERRUPT" not in each.opname for each in dis.get_instructions(code))


def _issue(unit: Unit, line: int, message: str) -> None:
    warnings.warn_explicit(message, PerformanceWarning, unit.code.co_filename, line, unit.scope.get("__name__") or "")
