"""Shapes of several classes that bounce in a box, with a spatial hash to find those that touch."""

import math
import random
from collections import Counter, defaultdict
from itertools import combinations, product
from typing import NamedTuple


class Bounds(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def overlaps(self, other):
        return (
            self.left < other.right and other.left < self.right and self.bottom < other.top and other.bottom < self.top
        )

    def cells(self, size):
        columns = range(math.floor(self.left / size), math.floor(self.right / size) + 1)
        return product(columns, range(math.floor(self.bottom / size), math.floor(self.top / size) + 1))


class Shape:
    density = 1.0

    def __init__(self, x, y, vx=0.0, vy=0.0):
        self.x, self.y, self.vx, self.vy = x, y, vx, vy
        self._heat = 0.0

    @property
    def mass(self):
        return self.density * self.area()

    @property
    def heat(self):
        return self._heat

    @heat.setter
    def heat(self, value):
        self._heat = min(max(value, 0.0), 100.0)

    def move(self, dt):
        self.x += self.vx * dt
        self.y += self.vy * dt
        self.heat -= dt

    def touches(self, other):
        return self.bounds().overlaps(other.bounds())


class Circle(Shape):
    def __init__(self, radius, **motion):
        super().__init__(**motion)
        self.radius = radius

    def area(self):
        return math.pi * self.radius**2

    def bounds(self):
        r = self.radius
        return Bounds(self.x - r, self.y - r, self.x + r, self.y + r)

    def touches(self, other):
        if isinstance(other, Circle):
            return math.hypot(self.x - other.x, self.y - other.y) < self.radius + other.radius
        return super().touches(other)


class Rectangle(Shape):
    density = 2.5

    def __init__(self, width, height, **motion):
        super().__init__(**motion)
        self.width, self.height = width, height

    def area(self):
        return self.width * self.height

    def bounds(self):
        dx, dy = self.width / 2, self.height / 2
        return Bounds(left=self.x - dx, bottom=self.y - dy, right=self.x + dx, top=self.y + dy)


class Square(Rectangle):
    def __init__(self, side, **motion):
        super().__init__(side, side, **motion)


class Spinning:
    angle = 0.0
    spin = 1.5

    def move(self, dt):
        super().move(dt)
        self.angle += self.spin * dt


class Polygon(Spinning, Shape):
    def __init__(self, sides, radius, **motion):
        super().__init__(**motion)
        self.sides, self.radius = sides, radius

    def corners(self):
        for i in range(self.sides):
            angle = self.angle + math.tau * i / self.sides
            yield self.x + self.radius * math.cos(angle), self.y + self.radius * math.sin(angle)

    def area(self):
        return self.sides * self.radius**2 * math.sin(math.tau / self.sides) / 2

    def bounds(self):
        xs, ys = zip(*self.corners())
        return Bounds(min(xs), min(ys), max(xs), max(ys))


def bounce(a, b):
    dx, dy = b.x - a.x, b.y - a.y
    closing = ((a.vx - b.vx) * dx + (a.vy - b.vy) * dy) / (dx * dx + dy * dy)
    if closing <= 0:
        return False
    impulse = 2 * closing * a.mass * b.mass / (a.mass + b.mass)
    for shape, sign in (a, -1), (b, 1):
        shape.vx += sign * impulse * dx / shape.mass
        shape.vy += sign * impulse * dy / shape.mass
        shape.heat += impulse
    return True


def simulate(shapes, side, steps):
    collisions = Counter()
    for _ in range(steps):
        grid = defaultdict(list)
        for shape in shapes:
            shape.move(0.05)
            if not 0 < shape.x < side:
                shape.vx = math.copysign(shape.vx, side / 2 - shape.x)
            if not 0 < shape.y < side:
                shape.vy = math.copysign(shape.vy, side / 2 - shape.y)
            for cell in shape.bounds().cells(4):
                grid[cell].append(shape)
        seen = set()
        for neighbours in grid.values():
            for a, b in combinations(neighbours, 2):
                if (pair := frozenset((a, b))) not in seen:
                    seen.add(pair)
                    if a.touches(b) and bounce(a, b):
                        collisions[type(a).__name__, type(b).__name__] += 1
    return sorted(collisions.items()), sum(shape.heat for shape in shapes), shapes[0].bounds()


ENTRY = simulate


def arguments():
    rng, side = random.Random(12), 80
    makers = [
        lambda **motion: Circle(rng.uniform(0.4, 1.2), **motion),
        lambda **motion: Rectangle(rng.uniform(0.5, 2), rng.uniform(0.5, 2), **motion),
        lambda **motion: Square(rng.randint(1, 2), **motion),
        lambda **motion: Polygon(rng.randint(3, 6), 1.0, **motion),
    ]
    shapes = [
        rng.choice(makers)(x=rng.uniform(0, side), y=rng.uniform(0, side), vx=rng.gauss(0, 3), vy=rng.gauss(0, 3))
        for _ in range(300)
    ]
    return shapes, side, 135
