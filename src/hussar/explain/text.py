"""A report as plain text: the source, with the remarks under each line."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from hussar.explain.report import Place, Report

_WIDTH = 100
_SIGNS = {"plain": " ", "good": "+", "costly": "!"}


def format_report(report: Report) -> str:
    lines = [f"{report.title} for {report.target}"]
    digits = len(str(max(place.line for place in report.source)))
    for place, text, starts in source_lines(report):
        lines += ["", f"{place.file}:{place.line}"] * starts
        lines.append(f"{place.line:>{digits}} | {text}".rstrip())
        for remark in report.remarks.get(place, ()):
            lead = f"{'':{digits + 3}}{'':{min(len(text) - len(text.lstrip()), 16) + 2}}"
            lead += f"{_SIGNS[remark.tone]} {remark.topic + ':':8} "
            words = remark.text.replace("`", "") if remark.topic == "types" else remark.text
            lines += textwrap.wrap(words, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))
    if report.seconds:
        total = sum(report.seconds.values())
        lines += ["", "Time to compile"]
        for stage, seconds in [*report.seconds.items(), ("in all", total)]:
            lines.append(f"  {stage:18} {seconds * 1000:8.2f} ms {seconds / total:5.0%}")
    return "\n".join(lines)


def source_lines(report: Report) -> Iterator[tuple[Place, str, bool]]:
    """Yield each source line, with whether it starts a new stretch of source."""
    following = None
    for place, text in report.source.items():
        yield place, text.expandtabs(4), place != following
        following = Place(place.file, place.line + 1)
