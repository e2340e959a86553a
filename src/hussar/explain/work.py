"""Remarks on what a line sets going: fused array operations, allocations, and calls to NumPy or Python."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from hussar.explain.report import Remark, Topic
from hussar.explain.source import Source, listed, place_of
from hussar.frontend import typed
from hussar.frontend.program import Program
from hussar.ir import ops
from hussar.ir.function import ROUTINE, Block, Position, Value
from hussar.library.python.calls import PythonCall
from hussar.library.python.typed_calls.functions import typed_functions
from hussar.support.symbol_names import SHARED
from hussar.tensor.graph import Map, inputs_first

_ALLOCATES, _GROWS = "allocates memory", "may allocate more room for the container"
_ALLOCATORS = {
    f"{SHARED}heap.allocate": _ALLOCATES,
    f"{SHARED}heap.new_list": "allocates a container",
    f"{SHARED}heap.grow_list": _GROWS,
    f"{SHARED}tables.rebuild": _GROWS,
}
_STORES = ("a new array", "an array on the stack", "assignment")  # purposes that are no operation of their own
_Work = tuple[Topic, str, bool]  # and whether it is rare


def fusion_remarks(source: Source, program: Program) -> Iterator[Remark]:
    for purpose, node, position in program.graphs:
        if site := source.site(position):
            names = [each.name for each in inputs_first([node]) if isinstance(each, Map)]
            if purpose not in _STORES:
                names.append(purpose)
            if len(names) > 1:
                text = f"{listed(names)} are computed together, with no arrays in between"
                yield Remark(place_of(site), "fused", text, "good")
            if purpose == "an array on the stack":
                yield Remark(place_of(site), "memory", f"{source.quote(site)} is kept on the stack", "good")


def call_remarks(source: Source, program: Program, functions: Sequence[typed.Specialisation]) -> Iterator[Remark]:
    """Remark on the calls left in the optimised code. Hussar's own routines count for the line that uses them."""
    certain = {
        (each.function.__code__.co_filename, step.node.lineno, step.node.col_offset, step.node.end_col_offset)
        for each in functions
        for step in each.steps
        if isinstance(step, typed.Compute) and isinstance(getattr(step.emit, "__self__", None), PythonCall)
    }
    purposes: dict[Position | None, set[str]] = {}
    for purpose, _, position in program.graphs:
        purposes.setdefault(source.site(position), set()).add(purpose)
    for block in [block for function in program.module.values() for block in function.blocks]:
        for value in block.values:
            if value.op is ops.CALL and (site := source.site(value.position)):
                for topic, what, rare in _work_of(value, source, program, set()):
                    if topic == "calls":
                        sure = (site.file, site.line, site.column, site.end_column) in certain
                        what = f"{'calls' if sure else 'may call'} {what}"
                    elif what == _ALLOCATES and purposes.get(site, set()) & {"assignment", "scatter"}:
                        what = "may allocate a temporary array"
                    yield _remark(source, site, topic, what, rare or block.cold, _is_repeated(block))


def _remark(source: Source, site: Position, topic: Topic, what: str, rare: bool, repeated: bool) -> Remark:
    text = f"{source.quote(site)} {what}"
    if what == _GROWS:
        return Remark(place_of(site), topic, text)
    if rare:
        text += ", but only in rare cases"
    elif repeated:
        text += ", inside a loop"
    return Remark(place_of(site), topic, text, "costly" if repeated and not rare else "plain")


def _is_repeated(block: Block) -> bool:
    """Tell whether the block is inside one of the user's loops."""
    loop = block.loop
    while loop and loop.header.origin in (None, ROUTINE):
        loop = loop.parent
    return loop is not None


def _name(function: Any) -> str:
    function = getattr(function, "function", function)  # within `Quiet`
    names = [name for name, each in typed_functions().items() if each is function]
    own = getattr(function, "__name__", type(function).__name__)
    return next((name for name in names if name.endswith(f".{own}")), None) or getattr(function, "__qualname__", own)


def _work_of(call: Value, source: Source, program: Program, seen: set[str]) -> Iterator[_Work]:
    name = call.aux.name
    if name in _ALLOCATORS:
        yield "memory", _ALLOCATORS[name], False
    elif name in ("PyObject_Vectorcall", "PyObject_CallNoArgs") and call.args[0].op is ops.SYMBOL:
        yield "calls", f"`{_name(program.objects[call.args[0].aux])}` through Python", False
    elif name in program.module and name not in seen:
        seen.add(name)
        for block in program.module[name].blocks:
            for value in block.values:
                if value.op is ops.CALL and not source.site(value.position):
                    for topic, what, rare in _work_of(value, source, program, seen):
                        yield topic, what, rare or block.cold
