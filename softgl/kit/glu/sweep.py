"""Triangulating any set of contours in one sweep along x, in exact arithmetic.

Points are pairs of integers, or of fractions where edges cross. They are swept in tuple order, so
an upright edge counts as leaning to the right. Each stretch between two edges that the winding
rule puts inside is a polygon that is monotone in x, and is triangulated as its vertices arrive.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cmp_to_key
from heapq import heappop, heappush
from itertools import pairwise

Point = tuple[int | Fraction, int | Fraction]
Line = tuple[Point, Point]
Triangle = tuple[Point, Point, Point]

_LOWER, _UPPER = 1, -1


def turn(a: Point, b: Point, c: Point) -> int | Fraction:
    """Twice the area of the triangle, which is positive if it runs counter-clockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


class _Monotone:
    """What is left of a monotone polygon: a chain that bends outwards, on one side."""

    def __init__(self, start: Point, triangles: list[Triangle]) -> None:
        self.chain, self.side, self._triangles = [start], _UPPER, triangles

    def _emit(self, a: Point, b: Point, c: Point) -> None:
        self._triangles.append((a, b, c) if self.side == _LOWER else (b, a, c))

    def finish(self, point: Point) -> None:
        for a, b in pairwise(self.chain):
            self._emit(a, b, point)

    def add(self, point: Point, side: int) -> None:
        chain = self.chain
        if side != self.side:
            self.finish(point)
            del chain[:-1]
        while len(chain) > 1 and side * turn(chain[-2], chain[-1], point) > 0:
            self._emit(chain[-2], chain.pop(), point)
        chain.append(point)
        self.side = side


class _Edge:
    """From `start` to `end` along a contour's `line`, and the stretch above it.

    A stretch that is inside has one polygon; or two, lower first, after two stretches have met.
    """

    def __init__(self, line: Line, start: Point, end: Point, step: int) -> None:
        self.line, self.start, self.end = line, start, end
        self.step = step  # how much greater the winding number is above it
        self.winding = 0
        self.polygons: list[_Monotone] = []


class Sweep:
    """`triangles` and the `outline`'s lines have the inside on their left."""

    def __init__(self, contours: Sequence[Sequence[Point]], inside: Callable[[int], bool]) -> None:
        self.triangles: list[Triangle] = []
        self.outline: list[Line] = []
        self.crossings: dict[Point, tuple[Line, Line]] = {}  # the points that no contour has
        self._inside = inside
        self._starting: dict[Point, list[_Edge]] = defaultdict(list)
        for contour in contours:
            for a, b in pairwise([*contour, *contour[:1]]):
                if a != b:
                    line = min(a, b), max(a, b)
                    self._starting[line[0]].append(_Edge(line, *line, 1 if a < b else -1))
        self._known = {point for contour in contours for point in contour}
        self._events = sorted(self._known)
        self._active: list[_Edge] = []  # from the bottom up
        while self._events:
            self._visit(heappop(self._events))

    def _visit(self, point: Point) -> None:
        def height(edge: _Edge) -> int:
            side = turn(*edge.line, point)
            return (side < 0) - (side > 0)

        active = self._active
        low, high = bisect_left(active, 0, key=height), bisect_right(active, 0, key=height)
        ending, under = (
            active[low:high],
            active[low - 1] if low else _Edge((point,) * 2, point, point, 0),
        )
        if not ending and point not in self._starting:
            return
        for edge in ending:
            self._close(edge, point)
        leaving = self._leaving(point)
        lower, upper = self._pass(point, under, ending)
        winding = under.winding
        for edge in leaving:
            winding = edge.winding = winding + edge.step
            if self._inside(winding):
                is_top = edge is leaving[-1]
                edge.polygons = upper if is_top else [_Monotone(point, self.triangles)]
        under.polygons = lower if leaving else lower + upper
        active[low:high] = leaving
        for gap in {low, low + len(leaving)}:
            if 0 < gap < len(active):
                self._find_crossing(active[gap - 1], active[gap])

    def _close(self, edge: _Edge, point: Point) -> None:
        above, below = self._inside(edge.winding), self._inside(edge.winding - edge.step)
        if above != below:
            self.outline.append((edge.start, point) if above else (point, edge.start))
        if edge.end != point:
            self._starting[point].append(_Edge(edge.line, point, edge.end, edge.step))

    def _leaving(self, point: Point) -> list[_Edge]:
        """The edges that start here, from the bottom up. Those that overlap become one."""

        def order(a: _Edge, b: _Edge) -> int:
            bend = turn(point, a.end, b.end)
            return -1 if bend > 0 or (bend == 0 and a.end < b.end) else 1

        edges: list[_Edge] = []
        for edge in sorted(self._starting.pop(point, ()), key=cmp_to_key(order)):
            if edges and turn(point, (shorter := edges[-1]).end, edge.end) == 0:
                shorter.step += edge.step
                if edge.end != shorter.end:
                    rest = _Edge(edge.line, shorter.end, edge.end, edge.step)
                    self._starting[shorter.end].append(rest)
            else:
                edges.append(edge)
        return edges

    def _pass(
        self, point: Point, under: _Edge, ending: list[_Edge]
    ) -> tuple[list[_Monotone], list[_Monotone]]:
        """Give the point to the polygons that it touches; those below and above it go on."""
        touched = [polygon for edge in (under, *ending) for polygon in edge.polygons]
        if not ending and len(touched) == 1:  # it splits the stretch, from the last vertex seen
            new = _Monotone(touched[0].chain[-1], self.triangles)
            touched.insert(0 if touched[0].side == _LOWER else 1, new)
        lower = touched[:1] if under.polygons else []
        upper = touched[-1:] if (ending[-1] if ending else under).polygons else []
        for polygon in touched:
            if polygon in lower or polygon in upper:
                polygon.add(point, _UPPER if polygon in lower else _LOWER)
            else:
                polygon.finish(point)
        return lower, upper

    def _find_crossing(self, below: _Edge, above: _Edge) -> None:
        if turn(*above.line, below.end) <= 0 and turn(*below.line, above.end) >= 0:
            return
        (a, b), (c, d) = below.line, above.line
        before, after = turn(c, d, a), turn(c, d, b)
        if before != after:
            share = Fraction(before, before - after)
            point = a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
            is_on_both = max(below.start, above.start) < point < min(below.end, above.end)
            if is_on_both and point not in self._known:
                self._known.add(point)
                self.crossings[point] = below.line, above.line
                heappush(self._events, point)

    def loops(self) -> list[list[Point]]:
        """The outline as closed contours."""
        onward: dict[Point, list[Point]] = defaultdict(list)
        for start, end in self.outline:
            onward[start].append(end)
        loops = []
        for start in list(onward):
            while onward[start]:
                loop = [start]
                while (point := onward[loop[-1]].pop()) != start:
                    loop.append(point)
                loops.append(loop)
        return loops
