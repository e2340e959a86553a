"""Classes of each kind, with no decorator of Hussar's on them, do in dynamic code what they do in CPython."""

import gc
import weakref

import pytest

import hussar
from support.dynamic_code import N, agree, load, needs_dynamic_code
from support.lifting import eager

pytestmark = needs_dynamic_code
KINDS = {
    "plain": "class P:\n def __init__(self, x, y=0.5):\n  self.x, self.y = x, y",
    "slots": "class P:\n __slots__ = ('x', 'y')\n def __init__(self, x, y=0.5):\n  self.x, self.y = x, y",
    "dataclass": "@dataclasses.dataclass\nclass P:\n x: int\n y: float = 0.5",
    "frozen": "@dataclasses.dataclass(frozen=True, slots=True)\nclass P:\n x: int\n y: float = 0.5",
    "named tuple": "class P(typing.NamedTuple):\n x: int\n y: float = 0.5",
}


@pytest.mark.parametrize("kind", KINDS)
def test_instances_are_made_read_and_kept(kind):
    agree(
        KINDS[kind]
        + """
 def moved(self, by):
  return P(self.x + by, y=self.y * 1.001)
def make():
 return [P(3)]
def f(n, points):
 point = points[0]
 for i in range(n):
  point = point.moved(i).moved(P(1).x)
  if i % 4 == 0:
   points.append(point)
 return point
"""
    )


def test_dataclasses_are_ordered_hashed_and_given_new_defaults():
    agree("""
        @dataclasses.dataclass(order=True, frozen=True)
        class Key:
            rank: int
            name: str
        @dataclasses.dataclass
        class Bag:
            items: list = dataclasses.field(default_factory=list)
        def f(n, _):
            heap, bags, errors = [], {}, 0
            for i in range(n):
                key = Key(i * 7 % 5, "ab"[i % 2])
                heapq.heappush(heap, key)
                bags.setdefault(heapq.heappop(heap) if i % 3 else key, Bag()).items.append(i)
                try:
                    key.rank = 0
                except dataclasses.FrozenInstanceError:
                    errors += 1
            return heap, bags, errors
    """)


def test_inheritance_properties_and_the_attributes_of_classes():
    agree("""
        class Shape:
            made, sides = 0, 0
            def __init__(self, size):
                self.size = size
                Shape.made += 1
            @property
            def size(self):
                return self._size
            @size.setter
            def size(self, value):
                self._size = abs(value)
            @classmethod
            def unit(cls):
                return cls(1)
            @staticmethod
            def half(x):
                return x / 2
            def area(self):
                return self.size * self.sides
        class Square(Shape):
            sides = 4
        class Hollow(Shape):
            def area(self):
                return super().area() - self.half(self.size)
        class Frame(Hollow, Square):
            pass
        def make():
            return [Square(2), Hollow(-3.5), Frame(4)]
        def f(n, shapes):
            areas = []
            for i in range(n):
                shape = shapes[i % 3]
                shape.size -= 1
                areas.append((shape.area(), shape.unit().area(), isinstance(shape, Square)))
            return areas, Shape.made
    """)


def test_operators_are_reflected_and_fall_back_as_in_cpython():
    agree("""
        class V:
            def __init__(self, x):
                self.x = x
            def __add__(self, other):
                return V(self.x + other.x) if isinstance(other, V) else NotImplemented
            def __radd__(self, other):
                return V(self.x + other)
            def __imul__(self, other):
                self.x *= other
                return self
            def __neg__(self):
                return V(-self.x)
            def __lt__(self, other):
                return self.x < other.x
            def __eq__(self, other):
                return self.x == other.x if isinstance(other, V) else NotImplemented
        class W(V):
            def __radd__(self, other):
                return "the subclass first"
        def f(n, _):
            out = []
            for i in range(n):
                a = b = V(i % 5)
                a *= 2
                b += V(0.5)
                try:
                    a + 1
                except TypeError as error:
                    out.append((1 + -a, b, a > b, a != V(2), a == 2, a + W(1), str(error)))
                out.append((a == None, None != a))
            return out
    """)


def test_the_special_methods_of_containers_callables_and_managers():
    agree("""
        class Ring:
            def __init__(self):
                self.items, self.log = [0] * 3, []
            def __len__(self):
                return self.items[0] % 3
            def __getitem__(self, i):
                return self.items[i]
            def __setitem__(self, i, value):
                self.items[i % 3] = value
            def __contains__(self, value):
                return value % 2
            def __call__(self, x, *, by=2):
                return x * by
            def __enter__(self):
                return self.log
            def __exit__(self, cls, error, trace):
                self.log.append(cls)
                return True
            def __getattr__(self, name):
                return name
        make = Ring
        def f(n, ring):
            for i in range(n):
                ring[i] = i // 2
                with ring as log:
                    log.append((bool(ring), i in ring, ring(i, by=3), sum(ring), ring.absent, 1 // (i % 4)))
    """)


def test_match_takes_classes_sequences_and_mappings_apart():
    agree("""
        @dataclasses.dataclass
        class Add:
            left: object
            right: object
        class Colour(enum.Enum):
            RED = 1
        def make():
            return [Add(1, 2), Add(1.5, [4, 5, 6]), {"k": 7}, Colour.RED, "text"]
        def f(n, subjects):
            out = []
            for i in range(n):
                match subjects[i % 5]:
                    case Add(int(a), right=b) if b > 1:
                        out.append(a + b)
                    case Add(_, [first, *rest]):
                        out.append((first, rest))
                    case {"k": value}:
                        out.append(value)
                    case Colour.RED | None:
                        out.append(None)
                    case other:
                        out.append(other)
            return out
    """)


def test_a_tree_is_built_and_walked_by_recursion():
    agree("""
        class Node:
            def __init__(self, key):
                self.key, self.left, self.right = key, None, None
        def insert(node, key):
            if node is None:
                return Node(key)
            if key < node.key:
                node.left = insert(node.left, key)
            elif key > node.key:
                node.right = insert(node.right, key)
            return node
        def f(n, _):
            root = None
            for i in range(n):
                root = insert(root, i * 7919 % 257)
            return root
    """)


def test_a_lambda_that_is_passed_in_is_not_kept():
    f = hussar.jit(strict=False)(load("def f(n, g): return sum(g(i) for i in range(n)), object()"))
    given = eval("lambda k: k + 1", f.py_func.__globals__)
    alive = weakref.ref(given)
    with eager():
        assert f(N, given)[0] == N * (N + 1) // 2
    del given
    gc.collect()
    assert not alive()


def test_a_class_may_have_a_new_of_its_own():
    agree("""
        class Ratio:
            __slots__ = ("n", "d")
            def __new__(cls, n, d=1):
                self = super().__new__(cls)
                self.n, self.d = n, d
                return self
        class Shape:
            def __new__(cls, size, *, odd=False):
                return size if size % 7 == 0 else object.__new__(Square if odd else cls)
            def __init__(self, size, *, odd=False):
                self.size = size
                return 1 if size == 290 else None
            @classmethod
            def unit(cls):
                return cls(1)
        class Square(Shape):
            def __init__(self, size, *, odd):
                self.side = size
            @classmethod
            def unit(cls):
                return super().unit.__self__.__name__
        class Count(int):
            def __new__(cls, n):
                return super().__new__(cls, n) if n % 50 else object.__new__(cls)
        def f(n, _):
            out = []
            for i in range(n):
                try:
                    out.append((Ratio(i).d + Ratio(i, d=2).n, Shape(i, odd=i % 3 == 0), Square.unit(), Count(i) + 1))
                except TypeError as error:
                    out.append(str(error))
            return out
    """)


def test_a_metaclass_may_take_the_call_of_a_class():
    agree("""
        class Pooled(type):
            def __call__(cls, key):
                if key not in cls.pool:
                    cls.pool[key] = super().__call__(key)
                return cls.pool[key]
        class Symbol(metaclass=Pooled):
            pool = {}
            def __init__(self, key):
                self.key = key
            def __lt__(self, other):
                return self.key < other.key
        def f(n, _):
            return [(Symbol(i % 9), max(map(Symbol, reversed([i % 5, 2])))) for i in range(n)]
    """)


def test_enums_are_looked_up_compared_combined_and_hashed():
    agree("""
        import enum
        Op = enum.IntEnum("Op", {"A": 0, "B": 1, "HUGE": 1 << 70})
        Flag = enum.IntFlag("Flag", "Z C")
        Colour = enum.Enum("Colour", "RED BLUE")
        class Health(str, enum.Enum):
            WELL, ILL = "well", "ill"
        def f(n, _):
            out, flags, counts = [], Flag(0), {}
            for i in range(n):
                op, health = Op(i & 1 if i < n - 9 else 1 << 70), Health["WELL" if i % 3 else "ILL"]
                flags = flags | Flag.C if op == Op.A else Flag(i & 1)
                for key in Colour(i % 2 + 1), health, "ill":
                    counts[key] = counts.get(key, 0) + 1
                out.append((op < Op.B, op != 1, 0 >= op, health == Health.ILL, "jolly" < health, Flag.C in flags))
                try:
                    out.append(Colour(i % 40).name)
                except ValueError as error:
                    out.append(str(error))
            return out, [(repr(key), count) for key, count in counts.items()]
    """)


def test_a_square_is_the_same_before_and_after_its_loop_is_compiled():
    agree(
        """
        import random
        def f(n, _):
            draw, out = random.Random(1).uniform, []
            for i in range(n):
                x = -0.9261120045793674 if i % 9 else draw(-1, 1) * 10.0 ** (i % 320 - 170) if i % 2 else i % 4
                out.append((x**2, draw(-1, 1) ** 2))
            return out
        """,
        n=6000,
    )


def test_ints_may_grow_large_one_operation_after_another():
    source = """
        def mixed(a, b, c):
            return (a * b + c * c) * (a + c)
        def f(n, _):
            return [mixed(3 ** (i // 30), 7 ** (i // 50), 2 ** (i // 40)) for i in range(n)]
    """
    agree(source, n=3000)
