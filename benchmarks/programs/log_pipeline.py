"""A pipeline of generators that makes up a web server's log, parses it, and reports on sessions and latency."""

import itertools
import operator
import random
from collections import Counter, defaultdict, deque, namedtuple
from functools import lru_cache, partial, reduce

PATHS = ["/", "/search", "/cart", "/item/{}", "/item/{}/reviews", "/user/{}", "/static/site.css"]


class Hit(namedtuple("Hit", "time user path status size latency")):
    __slots__ = ()

    @classmethod
    def parse(cls, line):
        time, user, path, status, size, latency = line.split()
        return cls(float(time), user, path, int(status), int(size), float(latency.removesuffix("ms")))

    @property
    def failed(self):
        return self.status >= 400


def log_lines(rng):
    clock = 0.0
    for serial in itertools.count():
        clock += rng.expovariate(20)
        if serial % 97 == 0:
            yield "# rotated"
            continue
        path = rng.choice(PATHS).format(rng.randint(1, 60))
        status = rng.choices((200, 304, 404, 500), cum_weights=(80, 92, 98, 100))[0]
        size = rng.getrandbits(14) if status != 304 else "-"
        yield f"{clock:.3f} u{rng.randrange(300):03d} {path} {status} {size} {rng.lognormvariate(3, 0.6):.1f}ms"


def parsed(lines, rejects):
    for line in lines:
        try:
            yield Hit.parse(line.replace(" - ", " 0 "))
        except ValueError:
            rejects.append(line)


@lru_cache(maxsize=None)
def route_of(path):
    return "/".join(":id" if part.isdigit() else part for part in path.split("/"))


def without(prefix, hits):
    return itertools.filterfalse(lambda hit: hit.path.startswith(prefix), hits)


def tap(observer, hits):
    for hit in hits:
        observer(hit)
        yield hit


class MovingAverage:
    def __init__(self, width):
        self.window = deque(maxlen=width)
        self.total = self.peak = 0.0

    def __call__(self, hit):
        if len(self.window) == self.window.maxlen:
            self.total -= self.window[0]
        self.window.append(hit.latency)
        self.total += hit.latency
        self.peak = max(self.peak, self.total / self.window.maxlen)


def sessions(hits, gap):
    current = defaultdict(list)
    for hit in hits:
        visit = current[hit.user]
        if visit and hit.time - visit[-1].time > gap:
            yield tuple(visit)
            visit.clear()
        visit.append(hit)
    yield from map(tuple, current.values())


def running_mean():
    total, mean = 0, None
    for n in itertools.count(1):
        total += yield mean
        mean = total / n


def report(count):
    rejects, average, failures = [], MovingAverage(50), Counter()
    stages = [
        partial(parsed, rejects=rejects),
        partial(without, "/static"),
        partial(tap, average),
        partial(tap, lambda hit: hit.failed and failures.update([route_of(hit.path)])),
        partial(sessions, gap=20.0),
    ]
    lines = itertools.islice(log_lines(random.Random(6)), count)
    visits, again = itertools.tee(reduce(lambda stream, stage: stage(stream), stages, lines))
    steps, mean, mean_size = Counter(), running_mean(), None
    next(mean)
    for visit in visits:
        routes = [route_of(hit.path) for hit in visit]
        for step in zip(routes, routes[1:]):
            steps[step] += 1
        mean_size = mean.send(reduce(operator.add, map(operator.attrgetter("size"), visit)))
    lengths = [(length, sum(1 for _ in group)) for length, group in itertools.groupby(sorted(map(len, again)))]
    commonest = sorted(steps.items(), key=operator.itemgetter(1), reverse=True)[:5]
    return len(rejects), average.peak, failures.most_common(3), commonest, mean_size, lengths


ENTRY = report


def arguments():
    route_of.cache_clear()
    return (30_000,)
