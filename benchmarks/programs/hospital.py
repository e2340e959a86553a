"""A discrete-event simulation of an emergency ward, in which each patient is a generator."""

import heapq
import random
import time
from collections import defaultdict
from dataclasses import dataclass, field


class Event:
    def __init__(self, world):
        self.world = world
        self.callbacks = []
        self.due = self.serial = None

    def trigger(self, delay=0.0):
        self.world.scheduled += 1
        self.due, self.serial = self.world.now + delay, self.world.scheduled
        heapq.heappush(self.world.agenda, self)
        return self

    def __lt__(self, other):
        return (self.due, self.serial) < (other.due, other.serial)


class Process(Event):
    def __init__(self, world, generator):
        super().__init__(world)
        self.generator = generator
        world.timeout(0).callbacks.append(self.resume)

    def resume(self, event):
        try:
            self.generator.send(None).callbacks.append(self.resume)
        except StopIteration:
            self.trigger()


class World:
    def __init__(self):
        self.now = 0.0
        self.agenda = []
        self.scheduled = 0

    def timeout(self, delay):
        return Event(self).trigger(delay)

    def run(self, until, patience=600.0):
        deadline = time.monotonic() + patience
        while self.agenda and self.agenda[0].due < until:
            event = heapq.heappop(self.agenda)
            self.now = event.due
            for callback in event.callbacks:
                callback(event)
            if time.monotonic() > deadline:
                raise TimeoutError("the simulation is taking too long")


class Claim(Event):
    def __init__(self, resource, urgency):
        super().__init__(resource.world)
        self.resource = resource
        resource.claims += 1
        heapq.heappush(resource.queue, (urgency, resource.claims, self))
        resource.grant()

    def __enter__(self):
        return self

    def __exit__(self, kind, error, traceback):
        if kind is None:
            self.resource.free += 1
            self.resource.grant()


@dataclass
class Resource:
    world: World
    free: int
    claims: int = 0
    queue: list = field(default_factory=list)

    def grant(self):
        while self.free and self.queue:
            self.free -= 1
            heapq.heappop(self.queue)[-1].trigger()


@dataclass
class Tally:
    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def add(self, value):
        self.count += 1
        change = value - self.mean
        self.mean += change / self.count
        self.squares += change * (value - self.mean)

    def __format__(self, spec):
        return f"{self.count:5d}: {self.mean:{spec}} ± {(self.squares / self.count) ** 0.5:{spec}}"


class Ward:
    def __init__(self, world, rng):
        self.world, self.rng = world, rng
        self.nurses, self.doctors, self.scanners = Resource(world, 2), Resource(world, 4), Resource(world, 1)
        self.stays = defaultdict(Tally)

    def use(self, resource, urgency, minutes):
        with Claim(resource, urgency) as claim:
            yield claim
            yield self.world.timeout(minutes)

    def patient(self):
        rng, arrived = self.rng, self.world.now
        urgency = int(5 * rng.betavariate(3, 2))
        yield from self.use(self.nurses, 0, rng.triangular(2, 12, 5))
        yield from self.use(self.doctors, urgency, rng.gammavariate(3, 4))
        tests = ["blood", "scan", "rest"]
        rng.shuffle(tests)
        for test in tests[: rng.randint(0, 2)]:
            if test == "scan":
                yield from self.use(self.scanners, urgency, max(1, rng.normalvariate(10, 3)))
            else:
                yield Process(self.world, self.wait(rng.weibullvariate(20, 1.5)))
        self.stays[urgency].add(self.world.now - arrived)

    def wait(self, minutes):
        yield self.world.timeout(minutes)

    def arrivals(self):
        while True:
            yield self.world.timeout(self.rng.expovariate(1 / 4.5))
            Process(self.world, self.patient())


def simulate(days, seed):
    world = World()
    ward = Ward(world, random.Random(seed))
    Process(world, ward.arrivals())
    world.run(until=days * 24 * 60)
    return world.scheduled, [f"{urgency} {tally:.3f}" for urgency, tally in sorted(ward.stays.items())]


ENTRY = simulate


def arguments():
    return 35, 9
