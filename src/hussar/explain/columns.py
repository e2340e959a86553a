"""The code after each stage, as rows that know their source lines. A value keeps its name from stage to stage."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from hussar.codegen.allocate import Step
from hussar.explain.report import Row
from hussar.explain.source import Source
from hussar.ir.function import Function, Value
from hussar.ir.printer import Printer


class Columns:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._names: dict[Value, str] = {}
        self._stages: dict[str, dict[str, list[Row]]] = {}  # by stage, then by function
        self._latest: dict[str, list[Row]] = {}
        self._changed: set[str] = set()
        self._starts: list[tuple[int, Value | None]] = []  # in the listing

    def add(self, stage: str, function: Function, always: bool = False) -> None:
        printer = Printer(function)
        printer.names = {value: self._names.setdefault(value, f"v{len(self._names)}") for value in printer.names}
        rows = [Row(f"{function.name}:")]
        for block in function.blocks:
            params = ", ".join(f"{printer.names[param]}: {param.type}" for param in block.params)
            label = printer.labels[block]
            if params:
                label += f"({params})"
            label += " cold:" if block.cold else ":"
            rows.append(Row(label, self._source.places(block.origin)))
            for value in (*block.values, block.end):
                text = printer.instruction(value, block.edges if value is block.end else [])
                rows.append(self._row(f"  {text}", value))
        if always or rows != self._latest.get(function.name):
            self._changed.add(stage)
        self._stages.setdefault(stage, {})[function.name] = self._latest[function.name] = rows

    def emitting(self, step: object, listing: Sequence[str]) -> None:
        self._starts.append((len(listing), step.value if isinstance(step, Step) else None))

    def finish(self, listing: str) -> dict[str, list[Row]]:
        """Return the columns, without those of the passes that changed nothing."""
        stages = {stage: functions for stage, functions in self._stages.items() if stage in self._changed}
        columns = {stage: [row for rows in functions.values() for row in rows] for stage, functions in stages.items()}
        rows = [Row(line.replace("    ", "  ", 1)) for line in listing.split("\n")[:-1]]
        for (start, value), (stop, _) in pairwise([*self._starts, (len(rows), None)]):
            for number in range(start, stop):
                if not value or not rows[number].text.startswith(" ") or rows[number].text.startswith("  ."):
                    break  # what follows a label or a directive is another block's
                rows[number] = self._row(rows[number].text, value)
        return columns | {"assembly": rows}

    def _row(self, text: str, value: Value) -> Row:
        return Row(text, self._source.places(value.position), self._names.get(value, ""))
