"""Bézier and Catmull-Rom curves over immutable points: flattening, arc length, bounds and nearest points."""

import bisect
import math
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import accumulate


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    z: float = 0.0

    def __add__(self, other):
        if not isinstance(other, Point):
            return NotImplemented
        return Point(self.x + other.x, self.y + other.y, self.z + other.z)

    def __neg__(self):
        return Point(-self.x, -self.y, -self.z)

    def __sub__(self, other):
        return self + -other

    def __rmul__(self, k):
        return Point(k * self.x, k * self.y, k * self.z)

    def __matmul__(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def __iter__(self):
        yield self.x
        yield self.y
        yield self.z

    @property
    def norm(self):
        return math.sqrt(self @ self)

    def lerp(self, other, t):
        return (1 - t) * self + t * other


@dataclass(frozen=True)
class Box:
    low: Point
    high: Point

    def __or__(self, other):
        return Box(Point(*map(min, self.low, other.low)), Point(*map(max, self.high, other.high)))


@dataclass(frozen=True)
class Bezier:
    points: tuple

    @classmethod
    def through(cls, before, start, end, after, tension=1 / 6):
        return cls((start, start + tension * (end - before), end - tension * (after - start), end))

    def __call__(self, t):
        points = self.points
        while len(points) > 1:
            points = tuple(a.lerp(b, t) for a, b in zip(points, points[1:]))
        return points[0]

    def halves(self):
        left, right, points = [], [], self.points
        while points:
            left.append(points[0])
            right.append(points[-1])
            points = [a.lerp(b, 0.5) for a, b in zip(points, points[1:])]
        return Bezier(tuple(left)), Bezier(tuple(reversed(right)))

    def flatten(self, tolerance):
        hull = sum((b - a).norm for a, b in zip(self.points, self.points[1:]))
        if hull - (self.points[-1] - self.points[0]).norm < tolerance:
            yield self.points[-1]
        else:
            for half in self.halves():
                yield from half.flatten(tolerance)


@dataclass
class Spline:
    segments: list = field(default_factory=list)
    tolerance: float = 1e-3

    @classmethod
    def closed(cls, knots):
        spline, n = cls(), len(knots)
        for i in range(n):
            spline.segments.append(Bezier.through(*(knots[(i + k) % n] for k in range(-1, 3))))
        return spline

    def __call__(self, t):
        index, fraction = divmod(t, 1)
        return self.segments[int(index) % len(self.segments)](fraction)

    @cached_property
    def polyline(self):
        return [self(0)] + [point for segment in self.segments for point in segment.flatten(self.tolerance)]

    @cached_property
    def distances(self):
        return [0.0, *accumulate((b - a).norm for a, b in zip(self.polyline, self.polyline[1:]))]

    def at_distance(self, distance):
        i = bisect.bisect_right(self.distances, distance) - 1
        t = (distance - self.distances[i]) / (self.distances[i + 1] - self.distances[i])
        return self.polyline[i].lerp(self.polyline[i + 1], t)

    def nearest(self, target):
        t = min(range(len(self.segments)), key=lambda i: (self.segments[i].points[0] - target).norm)
        low, high = t - 1, t + 1
        for _ in range(14):
            a, b = low + (high - low) / 3, high - (high - low) / 3
            if (self(a) - target).norm < (self(b) - target).norm:
                high = b
            else:
                low = a
        return self(low)


def survey_knot(count, probes):
    angles = [math.tau * i / count for i in range(count)]
    knots = [
        Point(math.sin(a) + 2 * math.sin(2 * a), math.cos(a) - 2 * math.cos(2 * a), -math.sin(3 * a)) for a in angles
    ]
    spline = Spline.closed(knots)
    length = spline.distances[-1]
    beads = [spline.at_distance(length * i / 2000) for i in range(2000)]
    bounds = reduce(Box.__or__, (Box(bead, bead) for bead in beads))
    nearest = {spline.nearest(bounds.low.lerp(bounds.high, i / probes)) for i in range(probes)}
    return length, len(spline.polyline), bounds, sorted(tuple(point) for point in nearest)


ENTRY = survey_knot


def arguments():
    return 36, 500
