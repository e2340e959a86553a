"""Models: what CPython does in C around a call of Python code, written in Python so that both compile together.

Each does just what the C function does, in the same order. Where that is to fail, the model has the C function fail.
A model is decoded anew for each instruction that uses it, so it learns the classes of that one place.
"""

from __future__ import annotations

import functools
import operator
from collections import Counter
from ctypes import c_long, sizeof
from functools import cache, partial
from math import isfinite
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.bytecode.instructions import Marker
from hussar.dynamic.bytecode.operations import as_special, bound, call_starred, define, is_iterator, lookup
from hussar.dynamic.units import SHARED, call_text

ABSENT = Marker("ABSENT")
_PLACEHOLDER = getattr(functools, "Placeholder", None)
_MOST_HELD = 3  # arguments of a partial
SUM_COMPENSATES = bool(sum([1e100, 1.0, -1e100]))
_COMPENSATES_ALL = bool(sum([1e100, 1, -1e100]))  # ints too, and complex numbers
_MOST_IN_LONG = (1 << 8 * sizeof(c_long) - 1) - 1
_MOST_IN_SUM = (1 << (63 if sum([(1 << 31) - 1, 1, 1e100, 1.0, -1e100]) else 31)) - 1  # of the loop for ints

# Special methods


def operate(method: Any, a: Any, b: Any, otherwise: Any) -> Any:
    result = method(a, b)
    return otherwise(a, b) if result is NotImplemented else result


def operate_reflected(method: Any, a: Any, b: Any, otherwise: Any) -> Any:
    result = method(b, a)
    return otherwise(a, b) if result is NotImplemented else result


def differ(method: Any, a: Any, b: Any, otherwise: Any) -> Any:
    result = method(a, b)
    return otherwise(a, b) if result is NotImplemented else not result


def truth(method: Any, instance: Any) -> Any:
    result = method(instance)
    return result if type(result) is bool else as_special(bool, "__bool__", result)


def length(method: Any, instance: Any) -> Any:
    result = method(instance)
    return result if type(result) is int and 0 <= result < 1 << 62 else as_special(len, "__len__", result)


def has_length(method: Any, instance: Any) -> Any:
    return length(method, instance) > 0


def hashed(method: Any, instance: Any) -> Any:
    result = method(instance)
    is_plain = type(result) is int and 1 - (1 << 63) <= result <= (1 << 63) - 1 and result != -1
    return result if is_plain else as_special(hash, "__hash__", result)


def contains(method: Any, instance: Any, item: Any) -> Any:
    return bool(method(instance, item))


def iterate(method: Any, instance: Any) -> Any:
    result = method(instance)
    return result if is_iterator(result) else as_special(iter, "__iter__", result)


def next_or(method: Any, iterator: Any, default: Any) -> Any:
    try:
        return method(iterator)
    except StopIteration:
        return default


def perform(method: Any, instance: Any, key: Any) -> None:
    method(instance, key)


def assign(method: Any, instance: Any, key: Any, value: Any) -> None:
    method(instance, key, value)


def check_initialised(result: Any) -> None:
    if result is not None:
        raise TypeError(f"__init__() should return None, not '{type(result).__name__}'")


@cache
def constructor(count: int, names: tuple[str, ...]) -> Any:
    parameters, arguments = call_text(count, names)
    source = f"""def f(cls, initialise, {parameters}):
        instance = new(cls)
        if (result := initialise(instance, {arguments})) is not None:
            check(result)
        return instance"""
    return define(source, {"new": object.__new__, "check": check_initialised})


@cache
def own_constructor(count: int, names: tuple[str, ...]) -> Any:
    """Make the call of a class that has a `__new__` of its own. `initialise` is None if it has no `__init__`."""
    parameters, arguments = call_text(count, names)
    source = f"""def f(cls, new, initialise, {parameters}):
        instance, result = new(cls, {arguments}), None
        if type(instance) is cls:
            if initialise is not None:
                result = initialise(instance, {arguments})
        elif is_subclass(cls, type(instance)):
            result = bound(lookup(type(instance), "__init__"), instance)({arguments})
        if result is not None:
            check(result)
        return instance"""
    scope = {"is_subclass": type.__subclasscheck__, "bound": bound, "lookup": lookup, "check": check_initialised}
    return define(source, scope)


@cache
def sender(name: str, count: int, names: tuple[str, ...]) -> Any:
    """Make the call of a method. All places that call it on many classes share this one, and what it learns."""
    parameters, arguments = call_text(count, names)
    return define(f"def f(instance, {parameters}): return instance.{name}({arguments})", {SHARED: True})


def item_of(items: Any, key: Any) -> Any:
    return items[key]


@cache
def attribute_reader(path: str) -> Any:
    return define(f"def f(instance): return instance.{path}")


@cache
def keyword_spreader(count: int, names: tuple[str, ...]) -> Any:
    """Make a call with `*args` and `**kwargs`, for those that are likely to be as many and to have those names."""
    arguments = [*[f"args[{n}]" for n in range(count)], *[f"{name}=kwargs[{name!r}]" for name in names]]
    source = f"""def f(callee, args, kwargs):
        place = 0
        for name in kwargs:
            if place == {len(names)} or type(name) is not str or name != {names!r}[place]:
                return call_starred(callee, args, kwargs)
            place += 1
        if place < {len(names)} or len(args) != {count}:
            return call_starred(callee, args, kwargs)
        return callee({", ".join(arguments)})"""
    return define(source, {"call_starred": call_starred})


def spread_items(callee: Any, items: Any) -> Any:
    return spread(callee, list_(items))


def spread(callee: Any, args: Any) -> Any:
    """Make a call with `*args`, where those are a list or a tuple of any length."""
    count = len(args)
    if count < 2:
        return callee(args[0]) if count else callee()
    if count < 4:
        return callee(args[0], args[1]) if count == 2 else callee(args[0], args[1], args[2])
    return callee(args[0], args[1], args[2], args[3]) if count == 4 else call_starred(callee, args)


@cache
def tuple_comparison(symbol: str, count: int) -> Any:
    """Make the comparison of two tuples of that length."""
    verdict = {"==": "False", "!=": "True"}.get(symbol, f"x {symbol} y")
    steps = [f" x, y = a[{n}], b[{n}]\n if x is not y and not x == y:\n  return {verdict}\n" for n in range(count)]
    return define(f"def f(a, b):\n{''.join(steps)} return {symbol in ('==', '<=', '>=')}")


@cache
def membership(count: int) -> Any:
    """Make `in` for a tuple of that length."""
    steps = [f" x = items[{n}]\n if x is item or x == item:\n  return True\n" for n in range(count)]
    return define(f"def f(items, item):\n{''.join(steps)} return False")


@cache
def memoiser(count: int) -> Any:
    """Make a call of `functools.cache`."""
    parameters = call_text(count, ())[0]
    alone = "a0 if type(a0) is int or type(a0) is str else " if count == 1 else ""
    source = f"""def f(memo, {parameters}):
        if word_of(memo, {layout.MEMO_BOUND}) >= 0 or word_of(memo, {layout.MEMO_TYPED}) & {layout.FIRST_HALF}:
            return call(memo, {parameters})
        key = {alone}({parameters}{"," * bool(count)})
        results = field_of(memo, {layout.MEMO_RESULTS})
        result = results.get(key, ABSENT)
        if result is not ABSENT:
            increment(memo, {layout.MEMO_HITS})
            return result
        increment(memo, {layout.MEMO_MISSES})
        results[key] = result = field_of(memo, {layout.MEMO_FUNCTION})({parameters})
        return result"""
    scope = {each.__name__: each for each in (layout.word_of, layout.field_of, layout.increment)}
    return define(source, scope | {"ABSENT": ABSENT, "call": layout.MEMO.__call__})


@cache
def partial_call(count: int) -> Any:
    """Make a call of a `functools.partial`."""
    parameters = call_text(count, ())[0]
    cases = []
    for length in range(_MOST_HELD + 1):
        held = [f"held[{n}]" for n in range(length)]
        tests = [f"len(held) == {length}", *[f"{each} is not PLACEHOLDER" for each in held if _PLACEHOLDER]]
        arguments = "".join([f"{each}, " for each in (*held, parameters) if each])
        cases.append(f"""
        if {" and ".join(tests)}:
            return function({arguments}**named) if named else function({arguments})""")
    source = f"""def f(partial, {parameters}):
        function, held, named = partial.func, partial.args, partial.keywords{"".join(cases)}
        return call(partial, {parameters})"""
    return define(source, {"call": partial.__call__, "PLACEHOLDER": _PLACEHOLDER})


# Consumers of iterators


def sum_(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def compensated_sum(items: Any, /, start: Any = 0) -> Any:
    """Add up as from Python 3.12 on, which has a loop for ints, then one for floats, and later one for complex numbers.

    Each is entered at most once, and only while the sum `is_typed`.
    """
    error = 0.0
    terms: list[Any] | None = None
    is_typed = type(start) is not int or _fits(start, _MOST_IN_LONG)
    for item in items:
        if not is_typed:
            start = start + item
        elif type(start) is int:
            start = start + item
            if type(item) is int or type(item) is bool:
                is_typed = _fits(item, _MOST_IN_LONG) and _fits(start, _MOST_IN_SUM)
            else:
                is_typed = type(start) is not int
        elif type(start) is float:
            if type(item) is float or (_COMPENSATES_ALL and _is_int(item)):
                term = item if type(item) is float else _as_float(item)
                total = start + term
                error += (start - total) + term if abs(start) >= abs(term) else (term - total) + start
                start = total
            elif _is_int(item) and _fits(item if type(item) is int else int.__index__(item), _MOST_IN_LONG):
                start += _as_float(item)
            else:
                start, error = _corrected(start, error) + item, 0.0
                is_typed = type(start) is complex
        elif _COMPENSATES_ALL and type(start) is complex and (type(item) is complex or _is_real(item)):
            terms = terms or []
            terms.append(item)
        else:
            start = (sum(terms, start) if terms else start) + item
            is_typed, terms = False, None
    return sum(terms, start) if terms else _corrected(start, error)


def _fits(number: int, most: int) -> bool:
    return -most <= number <= most or number == -most - 1


def _is_int(item: Any) -> bool:
    return type(item) is int or issubclass(type(item), int)


def _is_real(item: Any) -> bool:
    return issubclass(type(item), (int, float))


def _as_float(item: Any) -> float:
    return float(item) if type(item) is int else int.__float__(item)


def _corrected(total: Any, error: float) -> Any:
    return total + error if error and isfinite(error) else total


def any_(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def extreme(builtin: Any, beats: Any, items: Any, /, *, key: Any = None, default: Any = ABSENT) -> Any:
    best = best_rank = None
    is_first = True
    for item in items:
        rank = item if key is None else key(item)
        if is_first or beats(rank, best_rank):
            best, best_rank, is_first = item, rank, False
    if is_first:
        return builtin(()) if default is ABSENT else default
    return best


def next_(items: Any, default: Any = ABSENT, /) -> Any:
    for item in items:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


def list_(items: Any, /) -> Any:
    result = []
    for item in items:
        result.append(item)
    return result


def from_list(consume: Any, items: Any, /) -> Any:
    return consume(list_(items))


def join(separator: Any, items: Any, /) -> Any:
    return separator.join(list_(items))


def extend(target: Any, items: Any, /) -> None:
    for item in items:
        target.append(item)


def set_(items: Any, /) -> Any:
    result = set()
    for item in items:
        result.add(item)
    return result


def counter(items: Any, /) -> Any:
    counts: Counter[Any] = Counter()
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return counts


def reduce(function: Any, items: Any, total: Any = ABSENT, /) -> Any:
    for item in items:
        total = item if total is ABSENT else function(total, item)
    if total is ABSENT:
        raise TypeError("reduce() of empty iterable with no initial value")
    return total


def _ranks(items: Any, key: Any) -> Any:
    """Make a key function that gives the items' keys in turn, as they have been computed here."""
    ranks = []
    for item in items:
        ranks.append(key(item))
    return partial(next, iter(ranks))


def sorted_(items: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    result = list(items)
    result.sort(key=None if key is None else _ranks(result, key), reverse=reverse)
    return result


def sort(target: Any, /, *, key: Any, reverse: Any = False) -> None:
    items = target.copy()
    target.clear()  # as a key function would find it
    try:
        items.sort(key=_ranks(items, key), reverse=reverse)
        if target:
            raise ValueError("list modified during sort")
    finally:
        target[:] = items


# Heaps, as in CPython's Modules/_heapqmodule.c


def _sift_down(heap: Any, place: int) -> None:
    size = len(heap)
    while place > 0:
        parent = (place - 1) >> 1
        is_less = heap[place] < heap[parent]
        if not is_less:
            break
        if len(heap) != size:
            break
        heap[parent], heap[place] = heap[place], heap[parent]
        place = parent
    if len(heap) != size:
        raise RuntimeError("list changed size during iteration")


def _sift_up(heap: Any) -> None:
    size, place = len(heap), 0
    while place < size >> 1:
        child = 2 * place + 1
        if child + 1 < size:
            child += not heap[child] < heap[child + 1]
            if len(heap) != size:
                raise RuntimeError("list changed size during iteration")
        heap[child], heap[place] = heap[place], heap[child]
        place = child
    _sift_down(heap, place)


def heappush(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _sift_down(heap, len(heap) - 1)


def heappop(heap: Any, /) -> Any:
    if not heap:
        raise IndexError("index out of range")
    last = heap.pop()
    if not heap:
        return last
    result, heap[0] = heap[0], last
    _sift_up(heap)
    return result


SYMBOLS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.eq: "==",
    operator.ne: "!=",
    operator.gt: ">",
    operator.ge: ">=",
}
