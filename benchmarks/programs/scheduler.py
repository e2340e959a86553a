"""A small kernel that schedules tasks by priority, with channels, locks and timers."""

import heapq
from collections import deque
from enum import Enum


class State(Enum):
    READY = 1
    BLOCKED = 2
    SLEEPING = 3
    DONE = 4


class Message:
    def __init__(self, sender, serial, payload):
        self.sender = sender
        self.serial = serial
        self.payload = payload


class Channel:
    def __init__(self, capacity):
        self.capacity = capacity
        self.items = deque()
        self.waiting = []

    def __len__(self):
        return len(self.items)

    @property
    def full(self):
        return len(self.items) >= self.capacity

    def put(self, message, kernel):
        self.items.append(message)
        kernel.wake_all(self.waiting)

    def take(self, kernel):
        kernel.wake_all(self.waiting)
        return self.items.popleft()


class Lock:
    def __init__(self):
        self.owner = None
        self.waiting = []
        self.contended = 0

    def acquire(self, task):
        if self.owner is None or self.owner is task:
            self.owner = task
            return True
        self.contended += 1
        return False

    def release(self, kernel):
        self.owner = None
        kernel.wake_all(self.waiting)


class Task:
    priority = 1

    def __init__(self, name):
        self.name = name
        self.state = State.READY
        self.steps = 0

    def step(self, kernel):
        self.steps += 1

    def block_on(self, resource):
        self.state = State.BLOCKED
        resource.waiting.append(self)


class Producer(Task):
    def __init__(self, name, output, count, period):
        super().__init__(name)
        self.output = output
        self.count = count
        self.period = period
        self.sent = 0

    def step(self, kernel):
        super().step(kernel)
        if self.sent == self.count:
            self.state = State.DONE
        elif self.output.full:
            self.block_on(self.output)
        else:
            payload = [(self.sent * k + self.period) % 251 for k in range(1, 5)]
            self.output.put(Message(self, self.sent, payload), kernel)
            self.sent += 1
            if self.sent % self.period == 0:
                kernel.sleep(self, 40)


class Filter(Task):
    priority = 2

    def __init__(self, name, source, output):
        super().__init__(name)
        self.source = source
        self.output = output

    def step(self, kernel):
        super().step(kernel)
        if not self.source:
            self.block_on(self.source)
        elif self.output.full:
            self.block_on(self.output)
        else:
            message = self.source.take(kernel)
            self.transform(message.payload)
            self.output.put(message, kernel)

    def transform(self, payload):
        payload.reverse()


class Scrambler(Filter):
    key = 0x5A

    def transform(self, payload):
        for i, value in enumerate(payload):
            payload[i] = value ^ self.key


class Consumer(Task):
    priority = 0

    def __init__(self, name, source, lock, ledger):
        super().__init__(name)
        self.source = source
        self.lock = lock
        self.ledger = ledger
        self.held = None

    def step(self, kernel):
        super().step(kernel)
        if self.held is not None:
            name = self.held.sender.name
            self.ledger[name] = (self.ledger.get(name, 0) * 31 + sum(self.held.payload)) % 1_000_003
            self.held = None
            self.lock.release(kernel)
        elif not self.source:
            self.block_on(self.source)
        elif self.lock.acquire(self):
            self.held = self.source.take(kernel)
        else:
            self.block_on(self.lock)


class Kernel:
    LEVELS = 3

    def __init__(self):
        self.queues = [deque() for _ in range(self.LEVELS)]
        self.timers = []
        self.tasks = []
        self.clock = 0

    def spawn(self, task):
        self.tasks.append(task)
        self.make_ready(task)

    def make_ready(self, task):
        task.state = State.READY
        self.queues[task.priority].append(task)

    def wake_all(self, waiting):
        while waiting:
            self.make_ready(waiting.pop())

    def sleep(self, task, ticks):
        task.state = State.SLEEPING
        heapq.heappush(self.timers, (self.clock + ticks, task.name, task))

    def pick(self):
        for queue in reversed(self.queues):
            if queue:
                return queue.popleft()
        return None

    def run(self):
        while True:
            while self.timers and self.timers[0][0] <= self.clock:
                self.make_ready(heapq.heappop(self.timers)[2])
            task = self.pick()
            if task is None:
                if not self.timers:
                    break
                self.clock = self.timers[0][0]
                continue
            task.step(self)
            self.clock += 1
            if task.state is State.READY:
                self.queues[task.priority].append(task)
        return self.clock, {task.name: (task.steps, task.state.name) for task in self.tasks}


ENTRY = Kernel.run


def arguments():
    kernel, lock, ledger = Kernel(), Lock(), {}
    raw, mixed, cooked = Channel(8), Channel(4), Channel(6)
    for i in range(4):
        kernel.spawn(Producer(f"producer{i}", raw, 4200, 3 + 2 * i))
    kernel.spawn(Filter("reverser", raw, mixed))
    kernel.spawn(Scrambler("scrambler", mixed, cooked))
    for i in range(3):
        kernel.spawn(Consumer(f"consumer{i}", cooked, lock, ledger))
    return (kernel,)
