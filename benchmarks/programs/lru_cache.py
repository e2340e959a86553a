"""Two levels of least-recently-used caches over doubly linked lists, in front of a store."""

import random
from dataclasses import astuple, dataclass


class Link:
    __slots__ = ("dirty", "key", "next", "previous", "value")

    def __init__(self, key=None, value=None):
        self.key = key
        self.value = value
        self.dirty = False
        self.previous = self.next = self

    def unlink(self):
        self.previous.next = self.next
        self.next.previous = self.previous
        return self


class Ring:
    def __init__(self):
        self.head = Link()

    def push_front(self, link):
        link.previous, link.next = self.head, self.head.next
        self.head.next.previous = link
        self.head.next = link

    def pop_back(self):
        return self.head.previous.unlink()

    def __iter__(self):
        link = self.head.next
        while link is not self.head:
            yield link
            link = link.next


@dataclass
class Statistics:
    hits: int = 0
    misses: int = 0
    evictions: int = 0
    write_backs: int = 0


class Store:
    def __init__(self):
        self.pages = {}

    def read(self, key):
        return self.pages.get(key, len(key))

    def write(self, key, value):
        self.pages[key] = value

    def flush(self):
        pass


class Cache:
    def __init__(self, capacity, below):
        self.capacity = capacity
        self.below = below
        self.links = {}
        self.order = Ring()
        self.statistics = Statistics()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.flush()

    def _touch(self, key):
        link = self.links.get(key)
        if link is not None:
            self.statistics.hits += 1
            link.unlink()
        else:
            self.statistics.misses += 1
            if len(self.links) >= self.capacity:
                self._evict()
            link = self.links[key] = Link(key, self.below.read(key))
        self.order.push_front(link)
        return link

    def _evict(self):
        link = self.order.pop_back()
        del self.links[link.key]
        self.statistics.evictions += 1
        self._clean(link)

    def _clean(self, link):
        if link.dirty:
            self.statistics.write_backs += 1
            self.below.write(link.key, link.value)
            link.dirty = False

    def read(self, key):
        return self._touch(key).value

    def write(self, key, value):
        link = self._touch(key)
        link.value, link.dirty = value, True

    def flush(self):
        for link in self.order:
            self._clean(link)
        self.below.flush()


@dataclass
class Request:
    key: str
    is_write: bool


STORE = SECOND_LEVEL = FIRST_LEVEL = None


def serve(requests):
    checksum = 0
    with FIRST_LEVEL as cache:
        for serial, request in enumerate(requests):
            if request.is_write:
                cache.write(request.key, serial)
            else:
                checksum = (checksum * 33 + cache.read(request.key)) & 0xFFFFFFFF
    recent = [link.key for link in FIRST_LEVEL.order][:10]
    return checksum, astuple(FIRST_LEVEL.statistics), astuple(SECOND_LEVEL.statistics), recent, len(STORE.pages)


ENTRY = serve


def arguments():
    global STORE, SECOND_LEVEL, FIRST_LEVEL
    STORE = Store()
    SECOND_LEVEL = Cache(2000, STORE)
    FIRST_LEVEL = Cache(200, SECOND_LEVEL)
    rng = random.Random(4)
    return ([Request(f"/page/{int(rng.paretovariate(0.3)) % 20_000}", rng.random() < 0.3) for _ in range(30_000)] * 12,)
