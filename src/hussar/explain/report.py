"""What is known of one compilation, as plain data for `text.py` and `page.py` to show."""

from __future__ import annotations

from typing import Literal

from hussar.tuples import NamedTuple

Topic = Literal["objects", "types", "threads", "loop", "fused", "memory", "calls", "checks"]
Tone = Literal["plain", "good", "costly"]


class Place(NamedTuple):
    file: str
    line: int


class Remark(NamedTuple):
    """One remark on a source line. In `text`, code stands between backticks."""

    place: Place
    topic: Topic
    text: str
    tone: Tone = "plain"


class Row(NamedTuple):
    """A line of IR or assembly. `places` has its source line, and those of the calls that it was inlined at."""

    text: str
    places: tuple[Place, ...] = ()
    value: str = ""  # the name of the value that it computes, which is the same in every column


class Report(NamedTuple):
    title: str
    target: str
    source: dict[Place, str]
    remarks: dict[Place, list[Remark]]
    columns: dict[str, list[Row]]  # by stage, in order
    seconds: dict[str, float]  # by stage; empty unless asked for
