"""Tables that are printed a row at a time, for a terminal or as Markdown. Cells are text; missing ones are blank."""

from itertools import zip_longest


class TextTable:
    def __init__(self, title, *headings):
        self.widths = [max(len(heading), 7) + 2 for heading in headings[1:]]
        print()
        self.row(title, *headings[1:])

    def row(self, label, *cells):
        columns = "".join(f"{cell:>{width}}" for cell, width in zip(cells, self.widths, strict=False))
        print(f"{label:24}{columns}", flush=True)

    kernel = summary = row


class MarkdownTable:
    def __init__(self, title, *headings):
        self.headings = headings
        print(f"\n### {title}\n")
        self.row(*headings)
        print("|---|" + "--:|" * (len(headings) - 1))

    def row(self, *cells):
        print("|", *(f"{cell} |" if cell else "|" for cell, _ in zip_longest(cells, self.headings)), flush=True)

    def kernel(self, name, *cells):
        self.row(f"`{name}`", *cells)

    def summary(self, *cells):
        self.row(*(cell and f"**{cell}**" for cell in cells))
