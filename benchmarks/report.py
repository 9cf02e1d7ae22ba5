"""A run's results as a Markdown table and an SVG chart."""

from __future__ import annotations

import math
import statistics
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

_LABELS, _BARS, _MARGIN, _ROW = 120, 520, 50, 18  # pixels
_FASTER, _SLOWER, _INK, _GRID = "#2b7bba", "#d1603d", "#222", "#bbb"


class Row(NamedTuple):
    name: str
    width: int
    height: int
    ours: float  # milliseconds
    peer: float

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


def table(rows: list[Row]) -> str:
    lines = ["| Scene | Size | softgl, ms | llvmpipe, ms | Ratio |", "|---|---|--:|--:|--:|"]
    lines += [
        f"| `{row.name}` | {row.width} x {row.height} | {row.ours:.2f} | {row.peer:.2f} "
        f"| {row.ratio:.1f} |"
        for row in rows
    ]
    mean = statistics.geometric_mean(row.ratio for row in rows)
    return "\n".join([*lines, f"| Geometric mean | | | | **{mean:.1f}** |", ""])


def chart(rows: list[Row]) -> ElementTree.Element:
    """A bar for each scene, from llvmpipe's speed to softgl's, on a logarithmic scale."""
    powers = [0, 1, *(math.log2(row.ratio) for row in rows)]
    lowest, highest = math.floor(min(powers)), math.ceil(max(powers))
    width, bottom = _LABELS + _BARS + _MARGIN, _MARGIN + _ROW * len(rows)
    svg = ElementTree.Element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {bottom + 8}",
        width=str(width),
        style="font: 12px sans-serif",
    )

    def add(tag: str, text: str | None = None, **attributes: object) -> None:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        ElementTree.SubElement(svg, tag, named).text = text

    def across(power: float) -> int:
        return round(_LABELS + _BARS * (power - lowest) / (highest - lowest))

    add("rect", width="100%", height="100%", fill="white")
    add("text", "Frames a second, as a multiple of llvmpipe's", x=_LABELS, y=18, fill=_INK)
    for power in range(lowest, highest + 1):
        x = across(power)
        add("line", x1=x, x2=x, y1=_MARGIN - 4, y2=bottom, stroke=_GRID if power else _INK)
        add("text", f"{2.0**power:g}x", x=x, y=_MARGIN - 10, fill=_INK, text_anchor="middle")
    for n, row in enumerate(sorted(rows, key=lambda row: -row.ratio)):
        left, right = sorted((across(0), across(math.log2(row.ratio))))
        y, color = _MARGIN + _ROW * n, _FASTER if row.ratio >= 1 else _SLOWER
        add("text", row.name, x=_LABELS - 8, y=y + 11, fill=_INK, text_anchor="end")
        add("rect", x=left, y=y, width=right - left, height=_ROW - 4, fill=color)
        add("text", f"{row.ratio:.1f}", x=right + 4, y=y + 11, fill=_INK)
    return svg


def write(rows: list[Row], stem: Path) -> None:
    Path(f"{stem}.md").write_text(table(rows), encoding="utf-8")
    ElementTree.ElementTree(chart(rows)).write(f"{stem}.svg", encoding="utf-8")
