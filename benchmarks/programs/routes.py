"""Routes on a road network: A* with a heap of dataclasses, breadth-first search, and a spanning tree."""

import heapq
import math
import random
from collections import deque
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple


class Place(NamedTuple):
    x: int
    y: int

    def distance_to(self, other):
        return math.hypot(self.x - other.x, self.y - other.y)


@dataclass(eq=False)
class Town:
    place: Place
    roads: list = field(default_factory=list, repr=False)


@dataclass
class Road:
    start: Town
    end: Town
    slowness: float

    @property
    def cost(self):
        return self.start.place.distance_to(self.end.place) * self.slowness


@dataclass(order=True)
class Candidate:
    estimate: float
    cost: float
    town: Town = field(compare=False)
    previous: "Candidate" = field(compare=False, default=None)

    def path(self):
        places, step = [], self
        while step:
            places.append(step.town.place)
            step = step.previous
        return places[::-1]


class DisjointSets:
    def __init__(self):
        self.parents = {}

    def find(self, item):
        parent = self.parents.setdefault(item, item)
        if parent is not item:
            parent = self.parents[item] = self.find(parent)
        return parent

    def union(self, a, b):
        a, b = self.find(a), self.find(b)
        self.parents[a] = b
        return a is not b


class Network:
    def __init__(self):
        self.towns = {}

    def connect(self, a, b, slowness):
        a, b = (self.towns.setdefault(place, Town(place)) for place in (a, b))
        a.roads.append(Road(a, b, slowness))
        b.roads.append(Road(b, a, slowness))

    def cheapest(self, source, target):
        frontier, best = [Candidate(0.0, 0.0, self.towns[source])], {source: 0.0}
        while frontier:
            here = heapq.heappop(frontier)
            if here.town.place == target:
                return here
            if here.cost > best[here.town.place]:
                continue
            for road in here.town.roads:
                cost, place = here.cost + road.cost, road.end.place
                if cost < best.get(place, math.inf):
                    best[place] = cost
                    heapq.heappush(frontier, Candidate(cost + place.distance_to(target), cost, road.end, here))
        return None

    def most_hops(self, source):
        start = self.towns[source]
        queue, seen, hops = deque([(start, 0)]), {start}, 0
        while queue:
            town, hops = queue.popleft()
            for road in town.roads:
                if road.end not in seen:
                    seen.add(road.end)
                    queue.append((road.end, hops + 1))
        return hops

    def spanning_cost(self):
        sets = DisjointSets()
        roads = sorted((road for town in self.towns.values() for road in town.roads), key=attrgetter("cost"))
        return sum(road.cost for road in roads if sets.union(road.start, road.end))


def plan(network, journeys):
    report = []
    for source, target in journeys:
        route = network.cheapest(source, target)
        report.append(route and (route.cost, route.path()[::10], network.most_hops(source)))
    return report, network.spanning_cost()


ENTRY = plan


def arguments():
    rng, network, side = random.Random(21), Network(), 50
    for x in range(side):
        for y in range(side):
            for dx, dy in (1, 0), (0, 1), (1, 1):
                if rng.random() < 0.75:
                    network.connect(Place(x, y), Place(x + dx, y + dy), rng.uniform(1, 3))
    places = list(network.towns)
    return network, [tuple(rng.sample(places, 2)) for _ in range(40)]
