"""Reports as one HTML page. All text goes through `escape` into elements, and none into the script or the style."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files

from hussar.explain.report import Place, Remark, Report, Row
from hussar.explain.text import source_lines

_OPEN_AT_FIRST = ("source", "optimised", "assembly", "times")
_VALUE = re.compile(r"(?<=[ (])v\d+\b")
_KEYS = (
    "Click a line or a value to mark it everywhere. <kbd>&uarr;</kbd><kbd>&darr;</kbd> line "
    "<kbd>&larr;</kbd><kbd>&rarr;</kbd> column <kbd>Enter</kbd> next value <kbd>Esc</kbd> clear"
)


def format_page(reports: Sequence[Report]) -> str:
    """Make the page, in ASCII so that it can be saved in any encoding."""
    style, script = (files("hussar.explain").joinpath(name).read_text("ascii") for name in ("page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    page = (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{escape(reports[0].title)}</title><style>{style}</style></head>\n"
        f"<body>{''.join(map(_report, reports))}<script>{script}</script></body></html>\n"
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def format_frame(reports: Sequence[Report]) -> str:
    """Wrap the page in a frame, which keeps a notebook's styles, keys and scripts apart from its own."""
    style = "width: 100%; height: 36rem; border: 1px solid #8884; border-radius: 6px; resize: vertical"
    title, page = escape(reports[0].title), escape(format_page(reports))
    return f'<iframe title="{title}" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def _report(report: Report) -> str:
    numbers = {place: number for number, place in enumerate(report.source)}
    columns = {"source": "".join(_source(report, numbers))}
    columns |= {stage: "".join(_row(row, numbers, stage) for row in rows) for stage, rows in report.columns.items()}
    if report.seconds:
        columns["times"] = "".join(_times(report.seconds))
    return (
        f'<article><header><h1>{escape(report.title)}</h1><span class="target">{escape(report.target)}</span>'
        f'<p>{_KEYS}</p><nav aria-label="Columns">{"".join(map(_button, columns))}'
        '<button class="all" aria-pressed="false">all</button></nav></header>'
        f'<div class="columns">{"".join(_column(*each) for each in columns.items())}</div></article>\n'
    )


def _button(name: str) -> str:
    shown = str(name in _OPEN_AT_FIRST).lower()
    return f'<button name="{name}" value="{shown}" aria-pressed="{shown}">{name}</button>'


def _column(name: str, rows: str) -> str:
    return (
        f'<section data-name="{name}"{" hidden" * (name not in _OPEN_AT_FIRST)}><h2>{name}</h2>'
        f'<div class="rows" tabindex="0" role="group" aria-label="{name}"><div>{rows}</div></div></section>\n'
    )


def _source(report: Report, numbers: dict[Place, int]) -> Iterator[str]:
    for place, text, starts in source_lines(report):
        if starts:
            yield f'<div class="file">{escape(place.file)}</div>'
        remarks = "".join(map(_remark, report.remarks.get(place, ())))
        yield (
            f'<div class="row" data-lines="{numbers[place]}"><i>{place.line}</i><pre>{escape(text)}</pre>'
            f"{remarks and f'<ul>{remarks}</ul>'}</div>"
        )


def _remark(remark: Remark) -> str:
    text = re.sub("`([^`]*)`", r"<code>\1</code>", escape(remark.text))
    return f'<li class="{remark.tone}"><b>{remark.topic}</b><span>{text}</span></li>'


def _row(row: Row, numbers: dict[Place, int], stage: str) -> str:
    if stage == "assembly":  # whose registers may look like values
        text = f"<var>{row.value}</var>" if row.value else ""
        if row.text.startswith(" "):
            text += " " * (4 - len(row.value))
        text += escape(row.text)
    else:
        code, brace, aux = row.text.partition(" {")
        text = _VALUE.sub(r"<var>\g<0></var>", escape(code)) + (brace and f"<small>{escape(brace + aux)}</small>")
    lines = " ".join(str(numbers[place]) for place in row.places)
    attributes = f' data-lines="{lines}"' if lines else ""
    if row.value:
        attributes += f' data-value="{row.value}"'
    number = row.places[0].line if row.places else ""
    kind = "row" if row.text.startswith(" ") else "row label"
    return f'<div class="{kind}"{attributes}><i>{number}</i><pre>{text}</pre></div>'


def _times(seconds: dict[str, float]) -> Iterator[str]:
    total = sum(seconds.values())
    for stage, spent in [*seconds.items(), ("in all", total)]:
        bar = f'<meter value="{spent / total:.3f}"></meter>'
        yield f'<div class="row"><pre> {stage:18}{spent * 1000:8.2f} ms {bar} </pre></div>'
