"""Finds the Python function that a call or an operator comes down to, if there is one.

The interpreter and the compiler both ask, each through a `View` of its own values, so the compiler follows the same
functions that the interpreter has watched.
"""

from __future__ import annotations

import array
import functools
import heapq
import itertools
import math
import operator
from collections import Counter, deque
from collections.abc import Callable, Sequence
from types import FunctionType, GeneratorType, MethodType, WrapperDescriptorType
from typing import Any, Protocol

from hussar.dynamic import hashing, iterator_models, layout, models
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL, Instruction
from hussar.dynamic.iterator_models import SELECTIONS
from hussar.dynamic.kinds import Refined
from hussar.dynamic.operators import BINARY, Remaining, attempts
from hussar.dynamic.units import is_name
from hussar.tuples import NamedTuple

_NUMBERS = (int, float, bool)
_CALLABLES = (FunctionType, MethodType, layout.MEMO)
GETTERS = (operator.itemgetter, operator.attrgetter)
_NATIVE_FUNCTIONS = {id(each) for each in (*BINARY, operator.neg, abs, len, float, ord, min, max, math.sqrt)}
_LONGEST_COMBINATION = 4
_QUIET_ITERABLES = (list, tuple, str, range, bytes)  # `iter` of one has no effect, and notes nothing of it
_ITERATORS = (
    *(GeneratorType, zip, enumerate, map, filter, reversed, type(reversed([0])), type(iter([0]))),
    *(itertools.combinations, itertools.permutations, itertools.product, itertools.zip_longest, itertools.chain),
)


class View(Protocol):
    """What is known about values. Where nothing is, a class is None and a constant is NULL."""

    def class_of(self, value: Any) -> Any: ...
    def constant_of(self, value: Any) -> Any: ...
    def length_of(self, value: Any) -> int | None: ...
    def is_lazy(self, value: Any) -> bool: ...
    def is_size(self, value: Any) -> bool: ...
    def lookup(self, cls: type, name: str) -> Any: ...
    def follows(self, function: object) -> bool: ...
    def is_pure(self, function: Any) -> bool: ...
    def constant(self, value: object) -> Any: ...


class Plan(NamedTuple):
    """A call that does the same. If it `is_iterator`, it only stands in for the result, while a loop consumes that."""

    function: Any
    args: Sequence[Any]
    names: tuple[str, ...] = ()
    is_iterator: bool = False


Planner = Callable[[View, Any, Sequence[Any], tuple[str, ...]], Plan | None]


def plan_for(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    """Plan a call of an object that is known."""
    if planner := _PLANNERS.get(id(callee)):
        return planner(view, callee, args, names)
    if type(callee) in GETTERS:
        return _getter(view, callee, args, names)
    return _construct(view, callee, args, names) if issubclass(type(callee), type) else None


def call_plan(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    """Plan a call of an instance."""
    if view.class_of(callee) is layout.MEMO:
        return None if names else Plan(models.memoiser(len(args)), [callee, *args])
    if view.class_of(callee) is functools.partial:
        return None if names else Plan(models.partial_call(len(args)), [callee, *args])
    method = _method(view, callee, "__call__")
    return method and Plan(method, [callee, *args], names)


def spreads_alike(at: Instruction) -> bool:
    """Whether a call with `*args` has only been given short tuples of one length."""
    kinds = {each[2] for each in list(at.seen)}
    return len(kinds) == 1 and type(kind := kinds.pop()) is Refined and kind.cls is tuple


def is_mutable(cls: type) -> bool:
    return not cls.__flags__ & layout.IMMUTABLE


def _method(view: View, value: Any, name: str) -> Any:
    cls = view.class_of(value)
    return method if cls and is_mutable(cls) and view.follows(method := view.lookup(cls, name)) else None


def _special(name: str, count: int, model: Any = None) -> Planner:
    """Make the planner of a function that calls a special method of its first argument."""

    def plan(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
        if names or len(args) != count or not (method := _method(view, args[0], name)):
            return None
        return Plan(model, [view.constant(method), *args]) if model else Plan(method, args)

    return plan


def _first_of(*planners: Planner) -> Planner:
    return lambda *call: next(filter(None, (planner(*call) for planner in planners)), None)


def _truth(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    if len(args) != 1 or not (cls := view.class_of(args[0])) or not is_mutable(cls):
        return None
    if view.lookup(cls, "__bool__") is NULL:
        return _special("__len__", 1, models.has_length)(view, callee, args, names)
    return _special("__bool__", 1, models.truth)(view, callee, args, names)


def _binary(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    if names or len(args) != 2 or not (left := view.class_of(args[0])) or not (right := view.class_of(args[1])):
        return None
    if callee in models.SYMBOLS and _compares_as_tuple(view, callee, left) and _compares_as_tuple(view, callee, right):
        length = view.length_of(args[0])
        is_fixed = length is not None and length == view.length_of(args[1])
        return Plan(models.tuple_comparison(models.SYMBOLS[callee], length), args) if is_fixed else None
    if not (is_mutable(left) or is_mutable(right)):
        return None
    if callee not in models.SYMBOLS and any(issubclass(cls, (list, str, bytes, deque)) for cls in (left, right)):
        return None  # their `+` and `*` come last, and not in their turn
    for skipped, (method, is_reflected) in enumerate(attempts(callee, left, right, view.lookup), 1):
        model, other = (models.operate_reflected, left) if is_reflected else (models.operate, right)
        if method is object.__ne__ and not is_reflected:
            model, method = models.differ, view.lookup(left, "__eq__")
        if view.follows(method):
            return Plan(model, [view.constant(method), *args, view.constant(Remaining(callee, skipped))])
        owner = method.__objclass__ if type(method) is WrapperDescriptorType else None
        is_unordered = owner is object and callee not in (operator.eq, operator.ne)
        if not is_unordered and (owner not in _NUMBERS or issubclass(other, _NUMBERS)):
            return None
    return None


def _compares_as_tuple(view: View, callee: Any, cls: type) -> bool:
    names = (f"__{each.__name__}__" for each in models.SYMBOLS)
    return cls is tuple or (is_record(view, cls) and all(view.lookup(cls, n) is getattr(tuple, n) for n in names))


def is_record(view: View, cls: type) -> bool:
    """Whether it is a subclass of tuple, such as a named tuple, whose items are reached as a tuple's are."""
    names = ("__getitem__", "__iter__", "__len__")
    return issubclass(cls, tuple) and all(view.lookup(cls, name) is getattr(tuple, name) for name in names)


def _in_tuple(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    if names or len(args) != 2 or view.class_of(args[0]) is not tuple or (length := view.length_of(args[0])) is None:
        return None
    return Plan(models.membership(length), args)


def has_own_hash(view: View, key: Any) -> bool:
    """Whether a key is hashed and compared by functions that are followed, and that have no effect."""
    if not (hashed := _method(view, key, "__hash__")):
        return False
    cls = view.class_of(key)
    equal = view.lookup(cls, "__eq__")
    methods = [hashed, *[equal] * (equal not in (object.__eq__, str.__eq__))]
    if not all(map(view.follows, methods)) or view.lookup(cls, "__getattr__") is not NULL:
        return False
    named = [view.lookup(cls, name) for method in methods for name in method.__code__.co_names]
    methods += [each.fget for each in named if type(each) is property]
    return all(view.follows(each) and view.is_pure(each) for each in methods)


def _by_hash(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    cls = None if names or len(args) < 2 or callee not in hashing.LOOKUPS else view.class_of(args[0])
    if not cls or not issubclass(cls, (dict, set, frozenset) if callee is operator.contains else dict):
        return None
    owner = (
        getattr(view.lookup(cls, f"__{callee.__name__}__"), "__objclass__", None) if callee is not dict.get else dict
    )
    is_planned = owner in (dict, set, frozenset) and has_own_hash(view, args[1])
    return Plan(hashing.lookup_model(callee, owner is dict), args) if is_planned else None


def _descriptor(view: View, instance: Any, name: Any, hook: str) -> Any:
    """Return what the class has under that name, if the instance is read or written in the usual way."""
    cls = view.class_of(instance)
    if not cls or not is_mutable(cls) or type(name := view.constant_of(name)) is not str:
        return None
    is_plain = view.lookup(cls, hook) in (getattr(object, hook), getattr(tuple, hook))
    return view.lookup(cls, name) if is_plain else None


def _accessor(view: View, descriptor: Any, name: str) -> Any:
    """Return a method of one of the program's own data descriptors, if it is followed."""
    cls = type(descriptor)
    is_data = do.lookup(cls, "__set__") is not NULL and is_mutable(cls) and view.lookup(cls, "__set__") is not NULL
    return method if is_data and view.follows(method := view.lookup(cls, name)) else None


def _get_attribute(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    found = None if names or len(args) != 2 else _descriptor(view, args[0], args[1], "__getattribute__")
    if type(found) is property:
        plan = Plan(found.fget, args[:1]) if view.follows(found.fget) else None
    elif method := _accessor(view, found, "__get__"):
        plan = Plan(method, [view.constant(found), args[0], view.constant(view.class_of(args[0]))])
    else:
        return None
    return plan if view.lookup(view.class_of(args[0]), "__getattr__") is NULL else None


def _set_attribute(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    found = None if names or len(args) != 3 else _descriptor(view, args[0], args[1], "__setattr__")
    if type(found) is property and view.follows(found.fset):
        return Plan(models.perform, [view.constant(found.fset), args[0], args[2]])
    if method := _accessor(view, found, "__set__"):
        return Plan(models.assign, [view.constant(method), view.constant(found), args[0], args[2]])
    is_named = len(args) == 3 and view.class_of(args[1]) is str
    return _special("__setattr__", 3, models.assign)(view, callee, args, names) if is_named else None


def _construct(view: View, cls: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    if not is_mutable(cls):
        return None
    if (call := view.lookup(type(cls), "__call__")) is not type.__call__:
        return Plan(call, [view.constant(cls), *args], names) if view.follows(call) else None
    new, initialise = view.lookup(cls, "__new__"), view.lookup(cls, "__init__")
    if new is object.__new__ and view.follows(initialise):
        return Plan(models.constructor(len(args), names), [view.constant(cls), view.constant(initialise), *args])
    if new is object.__new__ and initialise is object.__init__ and not args:
        return Plan(new, [view.constant(cls)])
    if type(new) is staticmethod and initialise is object.__init__:
        if getattr(new.__func__, "__globals__", {}).get("_tuple_new") is tuple.__new__:  # of a named tuple
            return Plan(new.__func__, [view.constant(cls), *args], names)
    if type(new) is staticmethod and view.follows(new.__func__):
        if initialise is object.__init__ or view.follows(initialise):
            fixed = cls, new.__func__, None if initialise is object.__init__ else initialise
            return Plan(models.own_constructor(len(args), names), [*map(view.constant, fixed), *args])
    return None


def _consumer(model: Any, *fixed: object, at: int = 0, receiver: type | None = None) -> Planner:
    """Make the planner of a function whose argument `at` a place may be a generator, and which may have a key."""

    def plan(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
        if len(args) - len(names) <= at or (receiver and view.class_of(args[0]) is not receiver):
            return None
        has_key = "key" in names and view.class_of(args[names.index("key") - len(names)]) in _CALLABLES
        if has_key or view.is_lazy(args[at]):
            return Plan(model, [*map(view.constant, fixed), *args], names)
        return None

    return plan


def _sum(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    is_refused = len(args) == 2 and issubclass(view.class_of(args[1]) or str, (str, bytes, bytearray))
    model = models.compensated_sum if models.SUM_COMPENSATES else models.sum_
    return None if is_refused else _consumer(model)(view, callee, args, names)


def _reduce(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    return Plan(models.reduce, args, names) if len(args) > 1 and _is_quiet(view, args[1]) else None


def _is_quiet(view: View, iterable: Any) -> bool:
    return view.is_lazy(iterable) or view.class_of(iterable) in (*_QUIET_ITERABLES, *_ITERATORS, array.array)


def _is_worth_following(view: View, function: Any, iterables: Sequence[Any]) -> bool:
    """Whether a loop that calls the function on each item is quicker as native code than as CPython's own."""
    held = view.constant_of(function)
    is_native = id(held) in _NATIVE_FUNCTIONS or (issubclass(type(held), type) and is_mutable(held))
    return is_native or view.class_of(function) in _CALLABLES or any(map(view.is_lazy, iterables))


def _iterator(model: Any, args: Sequence[Any], names: tuple[str, ...] = ()) -> Plan:
    return Plan(model, args, names, True)


def _mapping(model_for: Callable[[Any, int], Any], most: int = 1) -> Planner:
    """Make the planner of an iterator that calls its first argument on the items of the others."""

    def plan(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
        if names or not 1 < len(args) <= 1 + most or not all(_is_quiet(view, each) for each in args[1:]):
            return None
        if len(args) > 2 and any(map(view.is_lazy, args[1:])):
            return None
        if view.class_of(args[0]) in (None, type(None)) and callee is itertools.takewhile:
            return None
        is_worth_it = _is_worth_following(view, args[0], args[1:])
        return _iterator(model_for(callee, len(args) - 1), args) if is_worth_it else None

    return plan


def _enumerate(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    is_lazy = len(args) > len(names) and view.is_lazy(args[0]) and all(view.class_of(x) is int for x in args[1:])
    return _iterator(iterator_models.enumerate_, args, names) if is_lazy else None


def _taking(model: Any, *tests: Callable[[View, Any], bool]) -> Planner:
    """Make the planner of an iterator, for arguments that pass these tests."""

    def plan(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
        if names or len(args) > len(tests):
            return None
        return _iterator(model, args) if all(test(view, x) for test, x in zip(tests, args, strict=False)) else None

    return plan


def _is_int(view: View, value: Any) -> bool:
    return view.class_of(value) is int


def _is_size(view: View, value: Any) -> bool:
    return view.class_of(value) is int and view.is_size(value)


def _combinatoric(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    is_product = callee is itertools.product
    length = len(args) if is_product else view.constant_of(args[1]) if len(args) == 2 else None
    if names or type(length) is not int or not 1 < length <= _LONGEST_COMBINATION:
        return None
    classes = [*map(view.class_of, args if is_product else args[:1])]
    are_ready = [cls is tuple or (is_product and cls is range) for cls in classes]
    if all(are_ready):
        return _iterator((iterator_models.product if is_product else iterator_models.combinations)(length), args)
    are_pools = [cls is not range for cls in classes] if is_product else [True, False]
    return Plan(iterator_models.pooling(callee, tuple(are_pools)), args)


def _getter(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
    keys = callee.__reduce__()[1]
    if names or len(args) != 1 or len(keys) != 1 or type(keys[0]) not in (int, str):
        return None
    if type(callee) is operator.itemgetter:
        return Plan(models.item_of, [args[0], view.constant(keys[0])])
    return Plan(models.attribute_reader(keys[0]), args) if all(map(is_name, keys[0].split("."))) else None


def _heap(model: Any) -> Planner:
    def plan(view: View, callee: Any, args: Sequence[Any], names: tuple[str, ...]) -> Plan | None:
        return Plan(model, args, names) if args and view.class_of(args[0]) is list else None

    return plan


_UNARY = {abs: "abs", operator.neg: "neg", operator.pos: "pos", operator.invert: "invert"}
_PLANNED: dict[Any, Planner] = {
    **dict.fromkeys(BINARY, _binary),
    **{function: _special(f"__{name}__", 1) for function, name in _UNARY.items()},
    operator.truth: _truth,
    bool: _truth,
    len: _special("__len__", 1, models.length),
    hash: _special("__hash__", 1, models.hashed),
    iter: _special("__iter__", 1, models.iterate),
    next: _first_of(_consumer(models.next_), _special("__next__", 1), _special("__next__", 2, models.next_or)),
    operator.contains: _first_of(_special("__contains__", 2, models.contains), _in_tuple, _by_hash),
    operator.getitem: _first_of(_special("__getitem__", 2), _by_hash),
    operator.setitem: _first_of(_special("__setitem__", 3, models.assign), _by_hash),
    dict.get: _by_hash,
    operator.delitem: _special("__delitem__", 2, models.perform),
    do.enter: _special("__enter__", 1),
    getattr: _get_attribute,
    setattr: _set_attribute,
    sum: _sum,
    any: _consumer(models.any_),
    all: _consumer(models.all_),
    min: _consumer(models.extreme, min, operator.lt),
    max: _consumer(models.extreme, max, operator.gt),
    list: _consumer(models.list_),
    set: _consumer(models.set_),
    Counter: _consumer(models.counter),
    sorted: _consumer(models.sorted_),
    **{cls: _consumer(models.from_list, cls) for cls in (tuple, deque, frozenset, dict, bytes, bytearray)},
    list.sort: _consumer(models.sort, receiver=list),
    str.join: _consumer(models.join, at=1, receiver=str),
    list.extend: _consumer(models.extend, at=1, receiver=list),
    do.extend_list: _consumer(models.extend, at=1),
    functools.reduce: _reduce,
    map: _mapping(lambda callee, count: iterator_models.mapping(count), most=3),
    itertools.starmap: _mapping(lambda callee, count: iterator_models.starmap),
    **dict.fromkeys(SELECTIONS, _mapping(lambda callee, count: iterator_models.selection(SELECTIONS[callee]))),
    itertools.count: _taking(iterator_models.count, _is_int, _is_int),
    itertools.repeat: _taking(iterator_models.repeat, lambda view, item: not view.is_lazy(item), _is_size),
    itertools.islice: _taking(iterator_models.first_items, _is_quiet, _is_size),
    itertools.chain: _taking(iterator_models.chain, _is_quiet, _is_quiet),
    itertools.pairwise: _taking(iterator_models.pairwise, _is_quiet),
    itertools.accumulate: _taking(iterator_models.accumulate, _is_quiet, lambda view, f: not view.is_lazy(f)),
    itertools.product: _combinatoric,
    itertools.combinations: _combinatoric,
    enumerate: _enumerate,
    heapq.heappush: _heap(models.heappush),
    heapq.heappop: _heap(models.heappop),
}
_PLANNERS = {id(callee): planner for callee, planner in _PLANNED.items()}  # a callee need not be hashable
