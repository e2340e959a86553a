"""Runs ordinary Python on symbolic conditions, by running it again for each way that its branches can go.

No solver is asked here, so a path may be one that no numbers take. Its facts then contradict each other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, Generic, NamedTuple, TypeVar

_T = TypeVar("_T")
_LONGEST, _MOST = 150, 2000  # branches on a path, and paths


class Unreadable(Exception):
    """The code does something that no term expresses."""


class _TooManyBranches(Unreadable):
    pass


class Path(NamedTuple, Generic[_T]):
    facts: list[tuple[Any, bool]]  # each condition that it met, and which way it went
    outcome: _T | Exception


class _Walk:
    def __init__(self, script: list[int]) -> None:
        self.script = script  # the choices to repeat, and then those made since
        self.counts: list[int] = []
        self.facts: dict[int, tuple[Any, bool]] = {}


_WALK: ContextVar[_Walk] = ContextVar("walk")


def choose(count: int) -> int:
    """Return a number below the count. Each is returned on one path or another."""
    walk = _WALK.get()
    if len(walk.counts) == _LONGEST:
        raise _TooManyBranches
    walk.counts.append(count)
    if len(walk.script) < len(walk.counts):
        walk.script.append(0)
    return walk.script[len(walk.counts) - 1]


def decide(condition: object) -> bool:
    facts = _WALK.get().facts
    if id(condition) not in facts:
        facts[id(condition)] = (condition, not choose(2))
    return facts[id(condition)][1]


def explore(run: Callable[[], _T]) -> Iterator[Path[_T]]:
    script: list[int] = []
    for _ in range(_MOST):
        walk = _Walk(script)
        token = _WALK.set(walk)
        outcome: _T | Exception
        try:
            outcome = run()
        except _TooManyBranches:
            raise
        except Exception as error:
            outcome = error
        finally:
            _WALK.reset(token)
        yield Path(list(walk.facts.values()), outcome)
        while script and script[-1] + 1 == walk.counts[len(script) - 1]:
            script.pop()
        if not script:
            return
        script[-1] += 1
    raise _TooManyBranches
