"""Chooses what `Dispatcher.explain` explains, and has it compiled under the usual rules."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.explain.explanation import Explanation
from hussar.explain.recorder import record
from hussar.frontend.declarations.signature_text import read_signature
from hussar.frontend.syntax.source import parameters
from hussar.support.matching import Declared
from hussar.targets import host_target, target_named

if TYPE_CHECKING:
    from collections.abc import Sequence

    from hussar.runtime.dispatch.kernel_table import KernelTable
    from hussar.types.core import Type


def explain(
    table: KernelTable,
    compiled: Sequence[tuple[Type, ...]],
    declared: Sequence[Declared],
    signature: object,
    target_name: str | None,
    times: bool,
) -> Explanation:
    function, results = table.function, {each.parameters: each.result for each in declared}
    name, count = function.__name__, len(parameters(function.__code__))
    obstacles = table.fallback.obstacles if table.fallback and signature is None else {}
    if signature is None and not compiled and not obstacles:
        raise ValueError(f"{name}() has not been compiled yet: call it once, or give explain() a signature")
    target = host_target() if target_name is None else target_named(target_name)
    reports = []
    for each in map(read_signature, compiled if signature is None else [signature]):
        if len(each.parameters) != count:
            raise TypeError(f"the signature {each} does not fit {name}(), which has {count} parameters")
        result = each.result or results.get(each.parameters)
        run = partial(optimised, function, each.parameters, table.options, CpuBackend(target), result=result)
        with table.compiling(each.parameters):
            reports.append(record(run, target, times))
    if table.fallback and obstacles:
        from hussar.runtime.remarks.reports import untyped_reports

        reports += untyped_reports(table.fallback, target_name, times)
    return Explanation(reports)
