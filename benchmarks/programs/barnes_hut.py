"""Gravity among bodies in a plane, with a quadtree that is rebuilt at each step."""

import math
import random


class Vector:
    __slots__ = ("x", "y")

    def __init__(self, x=0.0, y=0.0):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __iadd__(self, other):
        self.x += other.x
        self.y += other.y
        return self

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor):
        return Vector(self.x / divisor, self.y / divisor)

    def __abs__(self):
        return math.sqrt(self.x * self.x + self.y * self.y)


class Body:
    def __init__(self, mass, position, velocity):
        self.mass = mass
        self.position = position
        self.velocity = velocity

    @property
    def kinetic_energy(self):
        return 0.5 * self.mass * abs(self.velocity) ** 2


class Cell:
    THETA = 0.7
    SOFTENING = 0.05

    def __init__(self, centre, size):
        self.centre = centre
        self.size = size
        self.body = None
        self.children = None
        self.mass = 0
        self.moment = Vector()

    def insert(self, body):
        if self.mass == 0:
            self.body = body
        else:
            if self.children is None:
                self.children = [None] * 4
                self.child_for(self.body).insert(self.body)
                self.body = None
            self.child_for(body).insert(body)
        self.mass += body.mass
        self.moment += body.mass * body.position

    def child_for(self, body):
        east, north = body.position.x > self.centre.x, body.position.y > self.centre.y
        index = east + 2 * north
        if self.children[index] is None:
            offset = Vector(1 if east else -1, 1 if north else -1) * (self.size / 4)
            self.children[index] = Cell(self.centre + offset, self.size / 2)
        return self.children[index]

    def pull_on(self, body):
        if self.body is body:
            return Vector()
        towards = self.moment / self.mass - body.position
        distance = abs(towards) + self.SOFTENING
        if self.children is None or self.size < self.THETA * distance:
            return towards * (self.mass / distance**3)
        total = Vector()
        for child in self.children:
            if child is not None:
                total += child.pull_on(body)
        return total


def simulate(bodies, steps, dt):
    for _ in range(steps):
        reach = max(max(abs(body.position.x), abs(body.position.y)) for body in bodies)
        root = Cell(Vector(), 2 * reach)
        for body in bodies:
            root.insert(body)
        for body in bodies:
            body.velocity += root.pull_on(body) * dt
        for body in bodies:
            body.position = body.position + dt * body.velocity
    return sum(body.kinetic_energy for body in bodies), [(b.position.x, b.position.y) for b in bodies[:20]]


ENTRY = simulate


def arguments():
    rng = random.Random(3)
    bodies = []
    for _ in range(400):
        radius, angle = 0.2 + abs(rng.gauss(0, 4)), rng.uniform(0, math.tau)
        position = Vector(radius * math.cos(angle), radius * math.sin(angle))
        bodies.append(Body(rng.uniform(0.5, 2), position, Vector(-position.y, position.x) / math.sqrt(radius)))
    return bodies, 8, 0.01
