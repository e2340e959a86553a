"""`jitclass` and `structref`."""

import copy
import os
import pickle
import subprocess
import sys
import textwrap
import weakref

import numpy as np
import pytest

import hussar.numba as numba
from hussar.numba import njit, prange, types
from hussar.numba.experimental import jitclass, structref
from hussar.numba.extending import overload_method
from hussar.numba.typed import Dict, List

NODE = numba.deferred_type()


@jitclass([("value", numba.int16), ("next", numba.optional(NODE)), ("data", numba.float64[:])])
class Node:
    def __init__(self, value, next=None):
        self.value = value
        self.next = next

    def total(self):
        node, total = self, 0
        while node is not None:
            total += node.value
            node = node.next
        return total

    def values(self):
        yield self.value
        yield self.total()

    @property
    def double(self):
        return self.twice(self.value)

    @double.setter
    def double(self, value):
        self.value = value // 2

    @staticmethod
    def twice(x):
        return 2 * x


NODE.define(Node.class_type.instance_type)


class PlainMoney:
    __cents: int

    def __init__(self, cents):
        self.__cents = cents

    def __int__(self):
        return self.__cents

    def __len__(self):
        return self.__cents

    def __hash__(self):
        return self.__cents % 3

    def __eq__(self, other):
        return self.__cents == int(other)

    def __lt__(self, other):
        return self.__cents < int(other)

    def __rsub__(self, other):
        return other - self.__cents

    def __iadd__(self, other):
        self.__cents += other
        return self

    def __getitem__(self, k):
        return self.__cents >> k


Money = jitclass(PlainMoney)


@jitclass
class Bag:
    name: str
    nodes: list[Node]
    counts: dict[str, float]
    pair: tuple[float, int | None]

    def __init__(self, name, nodes):
        self.name = name + "!"
        self.nodes = nodes
        self.counts = {}
        self.pair = (1, None)

    def count(self, word):
        self.counts[word] = self.counts.get(word, 0) + 1


def test_fields_methods_and_properties_from_python_and_compiled_code():
    def use(node):
        node.double += 2 * 65536 + 4
        node.next = Node(next=Node(7), value=3)
        return node.value, node.total(), Node.twice(4), isinstance(node, Node), node.next is node, list(node.values())

    assert use(Node(1)) == njit(use)(Node(1)) == (3, 13, 8, True, False, [3, 13])
    node = Node(1)
    assert njit(lambda node: node)(node) is node
    node.data = data = np.ones(4)[::2]
    assert node.data is data


@pytest.mark.everywhere
def test_operators_are_looked_up_as_in_python():
    def use(a, b, c):
        a += 2
        seen = {a: 1, b: 2}
        order = [int(x) for x in sorted([a, c, b])]
        return int(a), a == b, a != b, a > c, 9 - a, a[1], bool(c), not a, len(seen), a in [c, b], order

    assert njit(use)(*map(Money, (3, 5, 0))) == use(*map(Money, (3, 5, 0))) == use(*map(PlainMoney, (3, 5, 0)))


@pytest.mark.everywhere
def test_containers_in_fields_are_shared_with_python():
    bag = Bag("b", [first := Node(1)])
    bag.count("x")
    bag.nodes.append(Node(2))
    bag.counts["x"] += 1
    assert njit(lambda bag: sum([node.value for node in bag.nodes]) + bag.counts["x"])(bag) == 5
    assert (bag.name, bag.pair, type(bag.nodes), type(bag.counts)) == ("b!", (1.0, None), List, Dict)
    assert bag.nodes[0] is first


def test_misuse_is_an_error():
    with pytest.raises(AttributeError, match="'data' of this Node has not been assigned"):
        njit(lambda: Node(1).data[0])()
    with pytest.raises(AttributeError, match="NoneType"):
        njit(lambda node: node.next.next.value)(Node(1))
    with pytest.raises(numba.TypingError, match="`data` of Node is float64"):
        Node(1).data = np.ones(2, np.int8)
    with pytest.raises(numba.TypingError, match="has no attribute `size`"):
        njit(lambda node: node.size)(Node(1))
    with pytest.raises(AttributeError, match="size"):
        Node(1).size = 3
    with pytest.raises(TypeError, match="cannot subclass"):
        type("Leaf", (Node,), {})


@pytest.mark.parametrize("fails", [False, True])
def test_a_long_chain_is_freed_with_what_it_holds(fails):
    @njit
    def lengthen(head, data, fails):
        for _ in range(3000):
            node = Node(1, head.next)
            node.data = data
            head.next = node
        last = head.next
        head.data = data * 2
        if fails:
            raise ValueError
        return last

    head, watched = Node(0), weakref.ref(data := np.ones(2))
    try:
        lengthen(head, data, fails)
    except ValueError:
        assert fails
    del data
    assert head.total() == 3000 and watched() is head.next.data
    head.next = None
    assert watched() is None


def test_a_field_that_is_replaced_stays_valid_while_it_is_in_use():
    @njit
    def replace(node):
        old = node.data
        for _ in range(3):
            node.data = node.data + 1
        return old.sum() + node.data.sum()

    node = Node(0)
    node.data = np.ones(2)
    assert (replace(node), replace(node)) == (10, 22)


@pytest.mark.everywhere
def test_parallel_loops_change_instances():
    @njit(parallel=True)
    def update(nodes):
        for k in prange(len(nodes)):
            nodes[k].value += Node(k, Node(1)).total()
        for k in prange(len(nodes)):
            nodes[k].data = np.full(2, k * 1.0)

    update(nodes := List([Node(k) for k in range(200)]))
    assert [(node.value, node.data[1]) for node in nodes] == [(2 * k + 1, k) for k in range(200)]


@pytest.mark.everywhere
def test_pickles_keep_sharing_and_cycles():
    bag = Bag("b", [node := Node(4), node])
    node.next = node
    for twin in (pickle.loads(pickle.dumps(bag)), copy.deepcopy(bag)):
        assert twin.name == "b!" and twin.nodes[0] is twin.nodes[1] is twin.nodes[0].next is not node
        assert twin.nodes[0].value == 4


@structref.register
class PairType(types.StructRef):
    def preprocess_fields(self, fields):
        return tuple((name, types.unliteral(type)) for name, type in fields)


class Pair(structref.StructRefProxy):
    @property
    def first(self):
        return _first(self)


structref.define_proxy(Pair, PairType, ["first", "second"])
_first = njit(lambda pair: pair.first)
FLOATS = PairType([("first", numba.float32), ("second", numba.float64[:])])


@overload_method(PairType, "bump")
def _bump(self, by):
    def bump(self, by):
        self.first += by

    return bump


@pytest.mark.everywhere
def test_structrefs():
    @njit
    def make(pair):
        pair.bump(2)
        other = structref.new(FLOATS)
        other.first, other.second = 1, np.ones(2)
        return Pair(second=other, first="a"), other

    pair = Pair(1, "b")
    outer, other = make(pair)
    assert (pair.first, outer.first, other.first) == (3, "a", 1.0) and numba.typeof(other) == FLOATS
    assert njit(lambda outer: outer.second)(pickle.loads(pickle.dumps(outer))).first == 1.0


_MODULE = """
import sys
import hussar.numba as numba
from hussar.numba.experimental import jitclass

@jitclass([("x", numba.{type})], cache=True)
class Cell:
    def __init__(self, x):
        self.x = x

    def get(self):
        return self.x + {step}

@numba.njit(cache=True)
def following(cell):
    return Cell(cell.get())

print(following(Cell(1.5)).get(), "hussar.opt.pipeline" in sys.modules)
"""


@pytest.mark.everywhere
def test_cached_code_follows_the_class(tmp_path):
    def run(type, step):
        (tmp_path / "cells.py").write_text(textwrap.dedent(_MODULE.format(type=type, step=step)))
        environment = os.environ | {"HUSSAR_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", tmp_path / "cells.py"]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout.split()

    assert [run("f8", 1), run("f8", 1)] == [["3.5", "True"], ["3.5", "False"]]
    assert [run("f8", 2)[0], run("i8", 2)[0]] == ["5.5", "5"]


@pytest.mark.everywhere
def test_an_instance_can_be_called_and_can_hold_a_function():
    @jitclass([("step", types.FunctionType(numba.float64(numba.float64)))])
    class Twice:
        def __init__(self, step):
            self.step = step

        def __call__(self, x):
            return self.step(self.step(x))

    twice = Twice(njit(lambda x: x * 3))
    assert twice(1.0) == njit(lambda f: f(1.0))(twice) == 9


@pytest.mark.everywhere
def test_python_blocks_share_instances_and_typed_lists():
    @njit
    def run(node):
        items = List([1])
        held = node.data
        with numba.objmode(other=Node.class_type.instance_type):
            items.append(2)
            node.data = np.zeros(1)
            other = Node(5)
        return items, held.sum(), other.value

    node = Node(0)
    node.data = np.ones(3)
    assert run(node) == ([1, 2], 3, 5)


def test_a_class_of_the_main_script_is_pickled_with_its_properties(monkeypatch):
    class Length:
        metres: float

        def __init__(self, metres):
            self.metres = metres

        @property
        def doubled(self):
            return 2 * self.metres

        @staticmethod
        def unit():
            return "m"

    Length.__module__, Length.__qualname__ = "__main__", "Length"
    monkeypatch.setattr(sys.modules["__main__"], "Length", made := jitclass(Length), raising=False)
    assert pickle.loads(pickle.dumps(made(1.5))).doubled == 3
