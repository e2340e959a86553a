"""The README's chart: a bar for each ratio to Numba, as SVG.

It paints its own background, so it stays readable where a forge's theme is not the browser's.
"""

import math
from html import escape

WIDTH, MARGIN, LEFT, RIGHT, TOP, ROW, BAR = 720, 20, 180, 660, 66, 21, 14
STYLE = """
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.paper { fill: #ffffff; stroke: #d1d9e0 } .bar { fill: #2a6fc9 } line { stroke: #59636e } .note { fill: #59636e }
.title { font-size: 16px } .title, .heading { font-weight: 600 } .note { font-size: 12px }
.figure { paint-order: stroke; stroke: #ffffff; stroke-width: 4px }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .paper { fill: #0d1117; stroke: #3d444d } .bar { fill: #58a6ff }
  line { stroke: #9198a1 } .note { fill: #9198a1 } .figure { stroke: #0d1117 }
}
"""
TITLE = "Hussar's time as a share of Numba's: shorter is better"


def _text(x, y, words, kind="label", anchor="start"):
    return f'<text x="{x:.0f}" y="{y}" class="{kind}" text-anchor="{anchor}">{escape(words)}</text>'


def draw(sections, footnote):
    """`sections` maps each heading to its bars, and those map a label to a ratio."""
    longest = max(1, *(ratio for bars in sections.values() for ratio in bars.values()))
    unit = (RIGHT - LEFT) / (math.ceil(longest * 10) / 10)
    shapes, y = [], TOP
    for heading, bars in sections.items():
        shapes.append(_text(MARGIN, y, heading, "heading"))
        for label, ratio in bars.items():
            y += ROW
            shapes += [
                _text(LEFT - 10, y, label, anchor="end"),
                f'<rect x="{LEFT}" y="{y - BAR + 2}" width="{ratio * unit:.1f}" height="{BAR}" class="bar"/>',
                _text(LEFT + ratio * unit + 6, y, f"{ratio:.2f}", "figure"),
            ]
        y += ROW + 10
    height, numba = y + 16, f"{LEFT + unit:.1f}"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}">',
        f"<title>{TITLE}</title>",
        f"<style>{STYLE}</style>",
        f'<rect x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="6" class="paper" fill="#ffffff"/>',
        _text(MARGIN, 32, TITLE, "title"),
        _text(LEFT + unit, TOP - 14, "Numba = 1", "note", "middle"),
        f'<line x1="{numba}" x2="{numba}" y1="{TOP - 8}" y2="{y - ROW}" stroke-dasharray="4 3"/>',
        *shapes,
        _text(MARGIN, y, footnote, "note"),
        "</svg>\n",
    ]
    return "\n".join(lines)
