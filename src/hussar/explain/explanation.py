"""What `explain` returns."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.explain.page import format_frame, format_page
from hussar.explain.report import Report
from hussar.explain.text import format_report


class Explanation:
    """What the compiler did. It prints as text, and shows as a page in a notebook."""

    def __init__(self, reports: Sequence[Report]) -> None:
        self.reports = reports

    def __repr__(self) -> str:
        return "\n\n".join(map(format_report, self.reports))

    def html(self) -> str:
        """Make one page that needs no other file, with the source, each pass and the assembly side by side."""
        return format_page(self.reports)

    def _repr_html_(self) -> str:
        return format_frame(self.reports)
