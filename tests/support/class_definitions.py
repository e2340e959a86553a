"""The classes and functions that a program of `random_classes` gets if it names them, and the frames of its kernel.

They are written as the forms of `class_forms` are. Each of `DEFINITIONS` may call only the functions above it, so none
recurs by accident. A name with a dot is a member of `Base` and `Stranger`, and `Derived` may override it.
"""

FRAMES = """
[[root]]
5* class NAME:
    rate, tally = `real`, `digit`
    def __init__(self, n, x, link=None):
        self.n = n
        self.x = x
        self.link = link
        self.items = [n, 1, 2]

class NAME:
    rate, tally, link = `real`, `digit`, None
    def __init__(self, n, x, link=None):
        if link is not None:
            self.link = link
        self.items, self.x, self.n = [0, 1, 2], x, n
        `note`

2* class NAME:
    __slots__ = ('n', 'x', 'link', 'items', '__weakref__')
    rate, tally = `real`, `digit`
    def __init__(self, n, x, link=None):
        self.n, self.x, self.link, self.items = n, x, link, [3, 2, n]

2* @dataclasses.dataclass(eq=False, repr=False, slots=`?False False True`)
class NAME:
    n: int
    x: float
    link: object = None
    items: list = dataclasses.field(default_factory=lambda: [1, 2, 3])
    rate, tally = `real`, `digit`

[[subclass]]
class Derived(Base):
    rate = `real`

class Derived(Base):
    __slots__ = ()

2* class Derived(Base):
    def __init__(self, n, x, link=None):
        self.depth = `digit`
        super().__init__(n, x, link=link)

class Derived(Mixin, Base):
    tally = `digit`

class Derived(Base):
    def __new__(cls, *args, **keywords):
        `note`
        return super().__new__(cls)

[[frame]]
8* for i in range(n):
    `main`

2* i = -1
while i < n:
    i += 1
    `main`

for i, _ in enumerate([None] * n):
    `main`
else:
    log.append(i)

for outer in range(0, n, 20):
    for i in range(outer, outer + 20):
        `main`

try:
    for i in Upto(n):
        `main`
finally:
    log.append('end')

2* def turn(i):
    for _ in range(1):
        `main`
for count in range(n):
    turn(count)

def turns():
    for i in range(n):
        `main`
        yield i
log.append(sum(turns()))
"""

DEFINITIONS = """
[[Problem]]
class Problem(Exception):
    pass

class Problem(ValueError):
    def __init__(self, code=0):
        super().__init__('problem')
        self.code = code
[[Whole]]
class Whole(int):
    pass

class Whole(int):
    def __add__(self, other):
        return int(self) + other + 1
    def __rsub__(self, other):
        return 5
    def __lt__(self, other):
        return True
[[Real]]
class Real(float):
    pass

class Real(float):
    def __mul__(self, other):
        return 0.5
    def __radd__(self, other):
        log.append('radd')
        return other - float(self)
[[Text]]
class Text(str):
    def __len__(self):
        return 1
    def upper(self):
        return 'up'
[[Stack]]
class Stack(list):
    pass

class Stack(list):
    def __getitem__(self, index):
        log.append('item')
        return super().__getitem__(index)
    def append(self, item):
        self.insert(0, item)
[[Lenient]]
class Lenient(dict):
    def __setitem__(self, key, value):
        super().__setitem__(key, 1)
    def get(self, key, default=None):
        return 9
[[Colour]]
class Colour(enum.IntEnum):
    RED = 1
    BLUE = 2
[[Amount]]
class Amount:
    def __init__(self, value):
        self.value = value
    def __repr__(self):
        return f'Amount({self.value})'
    def __add__(self, other):
        `note`
        return self.value + other
    def __sub__(self, other):
        return Amount(self.value - other) if isinstance(other, int) else NotImplemented
    def __rsub__(self, other):
        return other - self.value
    def __mul__(self, other):
        return self.value * other
    __radd__, __rmul__ = __add__, __mul__
    def __mod__(self, other):
        return self.value % other
    def __gt__(self, other):
        return self.value > other
    def __index__(self):
        return self.value
    def __float__(self):
        return float(self.value)
[[Mixin]]
class Mixin:
    def __init__(self, *args, **keywords):
        super().__init__(*args, **keywords)
        self.mixed = True
[[Handle]]
class Handle:
    def __init__(self, n):
        self.n = n
    def __del__(self):
        finalised.append('handle')
[[Upto]]
class Upto:
    def __init__(self, end):
        self.at, self.end = -1, end
    def __iter__(self):
        return self
    def __next__(self):
        self.at += 1
        if self.at >= self.end:
            raise StopIteration
        return self.at
[[Countdown]]
class Countdown:
    def __init__(self, start):
        self.start = start
    def __iter__(self):
        return `?Upto(self.start) reversed(range(self.start))`
[[Squares]]
class Squares:
    def __init__(self, count):
        self.count = count
    def __getitem__(self, k):
        if k >= self.count:
            raise IndexError(k)
        return k * k
[[Record]]
2* @dataclasses.dataclass(order=True, `?frozen=True unsafe_hash=True frozen=True,slots=True`)
class Record:
    n: int
    x: float = 0.5
    def shifted(self, k):
        return `?Record(k,self.x) dataclasses.replace(self,n=k)`

2* class Record(typing.NamedTuple):
    n: int
    x: float = 0.5
    def shifted(self, k):
        return `?Record(k,self[1]) self._replace(n=k)`

class Record(collections.namedtuple('Fields', 'n x', defaults=[1.5])):
    def shifted(self, k):
        n, x = self
        return type(self)((n + k) % 100, x)
[[Vector]]
2* class Vector:
    `?pass __slots__=('u','v')`
    def __init__(self, u, v):
        self.u, self.v = u, v
    def __eq__(self, other):
        return self.u == other.u and self.v == other.v if isinstance(other, Vector) else NotImplemented
    def __hash__(self):
        return hash((self.u, self.v))
    def __lt__(self, other):
        return self.u < other.u
    `operators`
    `in_place`

@dataclasses.dataclass(frozen=True, order=True)
class Vector:
    u: float
    v: float
    `operators`

class Vector(typing.NamedTuple):
    u: float
    v: float
    `operators`
[[Tilted]]
class Tilted(Vector):
    def __radd__(self, other):
        log.append('reflected')
        return `?self NotImplemented`
    def __neg__(self):
        return Tilted(self.v, self.u)
[[Offset]]
class Offset:
    def __init__(self, u):
        self.u = self.v = u
    def __radd__(self, other):
        return Vector(other.u + self.u, other.v)
[[Guard]]
class Guard:
    def __init__(self, target, swallows):
        self.target, self.swallows = target, swallows
    def __enter__(self):
        `note`
        return self.target
    def __exit__(self, kind, error, traceback):
        log.append(error and summary(error))
        return self.swallows
[[Gauge]]
class Gauge:
    def __get__(self, instance, owner):
        return self if instance is None else instance.x * 0.5
    def __set__(self, instance, value):
        `note`
        instance.x = value
[[spy]]
def spy(self, name):
    if name == 'n':
        log.append(name)
    return object.__getattribute__(self, name)
[[gather]]
def gather(thing):
    return [name for name in ('n', 'x', 'extra') if hasattr(thing, name)]
[[effect]]
def effect(k):
    log.append(k)
    return k
[[follow]]
def follow(thing):
    return thing if thing.link is None else thing.link
[[split]]
def split(thing):
    return thing.n, thing.x
[[.__match_args__]]
__match_args__ = ('n', 'x')
[[.__repr__]]
def __repr__(self):
    return f'<{self.n}>'
[[.__del__]]
def __del__(self):
    finalised.append('instance')
[[.__getattr__]]
def __getattr__(self, name):
    if name not in ('missing', 'n'):
        raise AttributeError(name)
    `note`
    return `digit`
[[.__setattr__]]
def __setattr__(self, name, value):
    `note`
    object.__setattr__(self, name, value)

def __setattr__(self, name, value):
    object.__setattr__(self, name, value + 1 if name == 'x' else value)
[[.__len__]]
def __len__(self):
    `note`
    return `?len(self.items) self.n%3`
[[.__bool__]]
def __bool__(self):
    `note`
    return bool(self.n % 3)
[[.__eq__]]
def __eq__(self, other):
    return self.n == other.n if isinstance(other, `?Base type(self)`) else NotImplemented
def __hash__(self):
    return `?7 hash(self.n)`
[[.__lt__]]
def __lt__(self, other):
    `note`
    return `?self.n<other.n (self.x,self.n)<(other.x,other.n) self.n>>1<other.n>>1`
[[.gauge]]
gauge = Gauge()
[[other_mix]]
def other_mix(a, b=4):
    return `number a:int b:int`
[[mix]]
2* def mix(a, b=3):
    return `int a:int b:int`

def mix(a, b=3):
    `body_int a:step b:int`
[[check]]
def check(k):
    if k % `?7 31 101` == 6:
        raise Problem(k)
    return k
[[.clamp]]
@staticmethod
def clamp(k):
    return `?min(k,50) max(-9,k%64) k%5`
[[.make]]
@classmethod
def make(cls, k):
    return cls(`small k:step`, cls.rate)

@classmethod
def make(cls, k):
    return super().make(k + 1)
[[other_weight]]
def other_weight(self):
    return `number self:thing`
[[.weight]]
3* def weight(self):
    return `int self:thing`

def weight(self):
    `body_int self:thing`

3* def weight(self):
    return super().weight() + `int self:thing`
[[.size]]
@property
def size(self):
    `note`
    return `small self:thing`
@size.setter
def size(self, k):
    self.n = `small k:step self:thing`
[[.scaled]]
2* def scaled(self, x, k=2):
    return `float self:thing x:float` * k

def scaled(self, x, k=2):
    `body_float self:thing x:float k:int`

2* def scaled(self, x, k=3):
    return super().scaled(x, k=k) - self.x
[[.__getitem__]]
def __getitem__(self, k):
    `note`
    return self.items[k % 3]

def __getitem__(self, k):
    return `small self:thing k:step`
[[.__setitem__]]
def __setitem__(self, k, value):
    `note`
    `?self.items[k%3] self.n` = value
[[.__contains__]]
def __contains__(self, k):
    return `?bool int`(`bool self:thing k:step`)
[[.__iter__]]
def __iter__(self):
    yield self.n
    yield `small self:thing`

def __iter__(self):
    return iter(self.items[:3])
[[.__call__]]
def __call__(self, k):
    `body_int self:thing k:step`
[[.bump]]
2* def bump(self, k):
    self.n = (self.n + k) % `modulus`

2* def bump(self, k):
    `body_int self:thing k:step`

2* def bump(self, k):
    super().bump(k)
    self.x = `tame self:thing k:step`
[[meddle]]
def meddle(thing, k):
    if k == `late`:
        `change thing:thing`
[[adder]]
def adder(a):
    return lambda b: `small a:int b:int`
[[counter]]
def counter():
    total = 0
    def count(k):
        nonlocal total
        total = (total + k) % `modulus`
        return total
    return count
[[apply_twice]]
def apply_twice(function, k):
    return function(function(k))
[[cached]]
@functools.`?cache lru_cache(4)`
def cached(k):
    log.append(k)
    return k if k < 2 else cached(k // 2) + 1
[[flexible]]
def flexible(a, /, *rest, scale=1, **others):
    return (`int a:int` + sum(rest)) * scale + len(others)
[[remember]]
def remember(k, seen=[0]):
    seen[0] = (seen[0] + k) % 101
    return seen[0]
[[wrapped]]
def logged(function):
    @functools.wraps(function)
    def wrapper(*args, **keywords):
        `note`
        return function(*args, **keywords)
    return wrapper
@logged
def wrapped(a, b):
    `body_int a:step b:int`
[[descend]]
def descend(k, thing):
    if k <= 0:
        return `int thing:thing`
    return descend(k - 1, `thing thing:thing`) + `small k:step thing:thing`
[[grow]]
def grow(k):
    return `kind`(k, 0.5, grow(k - 1) if k > 0 else None)
[[depth_of]]
def depth_of(thing):
    return 0 if thing is None else thing.n + depth_of(thing.link)
[[borrowed]]
@contextlib.contextmanager
def borrowed(thing):
    thing.n += 1
    try:
        yield thing.n
    finally:
        thing.n -= 1
[[produce]]
def produce(count, effects):
    try:
        for k in range(count):
            yield `small k:int`
    finally:
        effects.append('closed')

def produce(count, effects):
    while count > 0:
        count -= 1
        try:
            yield `small`
        except GeneratorExit:
            effects.append('left')
            raise
    return count
[[relay]]
def relay(thing, count):
    yield thing.n
    result = yield from produce(count, finalised)
    `block thing:thing`
    yield result or 0
[[endless]]
def endless(k):
    while True:
        try:
            k = (k + ((yield k) or `small`)) % `modulus`
        except Problem:
            k = 0.5
"""

PARTS = """
[[operators]]
def __add__(self, other):
    if not isinstance(other, Vector):
        return NotImplemented
    return Vector(self.u + other.u, self.v + other.v)
def __radd__(self, other):
    return self if other == 0 else NotImplemented
def __sub__(self, other):
    `note`
    return `?Vector(self.u-other.u,self.v-other.v) self+-other`
def __mul__(self, k):
    return `?Vector type(self)`(self.u * k, self.v * k)
__rmul__ = __mul__
def __neg__(self):
    return Vector(-self.u, -self.v)
def __matmul__(self, other):
    return self.u * other.u + self.v * other.v
def __abs__(self):
    return math.sqrt(self @ self)
[[in_place]]
pass

2* def __iadd__(self, other):
    self.u += other.u
    self.v += other.v
    return self

def __iadd__(self, other):
    if other.u > 1:
        return NotImplemented
    self.u += other.u
    return self
"""
