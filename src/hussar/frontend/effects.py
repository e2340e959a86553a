"""Tells whether a call can be abandoned and run again, because nothing that it has done can be seen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import FunctionType

from hussar.frontend import typed
from hussar.frontend.applications import Application
from hussar.frontend.options import Options
from hussar.frontend.parallel.accesses import Accesses
from hussar.frontend.site import Site
from hussar.frontend.syntax.source import definition_of
from hussar.frontend.translate import infer
from hussar.frontend.typed import Operand
from hussar.types.arrays import Array
from hussar.types.buffers import Buffer
from hussar.types.callables import CFunction
from hussar.types.containers import Container
from hussar.types.core import PyObject, Type


def written_arguments(function: FunctionType, types: Sequence[Type], options: Options) -> frozenset[int] | None:
    """Give the places of the arguments that it may write to. Copied containers do not count.

    Return None if it may have another effect: write to a global array, use a stream, or call C.
    """
    inferrer, entry = infer(function, types, options._replace(parallel=False))
    steps = [step for each in (entry, *typed.reachable_from(entry)) for step in each.steps]
    if any(isinstance(step, typed.Compute) and step.runs for step in steps):
        return None
    if any(isinstance(application.key, CFunction) for application in _applications(inferrer.applications, steps)):
        return None
    site, arguments = Site(inferrer, entry, definition_of(function).node), [Operand(type) for type in entry.types]
    found = Accesses(site, entry, arguments).found
    written = {access.view.origin for access in found if access.writes and not _is_copy(access.view.origin)}
    return frozenset(n for n, each in enumerate(arguments) if each in written) if written <= {*arguments} else None


def _applications(innermost: Mapping[Operand, Application], steps: Sequence[typed.Step]) -> list[Application]:
    return [innermost[step.result] for step in steps if isinstance(step, typed.Compute) and step.result in innermost]


def _is_copy(origin: object) -> bool:
    if not isinstance(origin, Operand) or not isinstance(origin.type.non_optional, Container):
        return False
    return not any(type.lasts or isinstance(type, Array | Buffer | PyObject) for type in origin.type.walk())
