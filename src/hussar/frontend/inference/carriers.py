"""Finds the operations on unions of numbers that need no fork, as one computation serves every case.

`in_one_computation` takes operators. Every choice of members must compute the same bits in one *working* type, which
is tried for constants by folding them. Only the result's tag then depends on the operands' tags. Where Python would
raise and NumPy would not, Python's operator runs too, for its checks alone, on operands that are 1 in NumPy's cases.

`without_tags` takes the operations that only convert a number, such as an index or a store in an array.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import product
from typing import Any

import numpy as np

from hussar.frontend.applications import SAME
from hussar.frontend.emitting.conversion import cast, converted_constant
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, Scalar
from hussar.frontend.emitting.unions import Tagged, by_tag
from hussar.frontend.inference.operators import goes_by_element
from hussar.frontend.prange import prange
from hussar.frontend.registry import home_of
from hussar.frontend.site import Site, holds_union
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Value
from hussar.types.arrays import Array
from hussar.types.core import (
    BOOL,
    FLOAT,
    FLOAT64,
    INEXACT,
    INT,
    INT64,
    NP_BOOL,
    PYTHON_NUMBERS,
    Compound,
    Constant,
    Number,
    TupleOf,
    Type,
    text_type,
)
from hussar.types.encoded import Encoded
from hussar.types.semantics import CPYTHON
from hussar.types.unions import Member, NumberUnion, class_of, embeds, union_of

_INTEGERS = ("int", "uint")
_RING = {"int": True, "uint": True, "float": False}
_BITWISE, _INTEGRAL = dict.fromkeys(_INTEGERS, False), dict.fromkeys(_INTEGERS, True)
# For each kind of working type in which Python and NumPy agree on an operator's value, whether Python may raise.
_OPERATORS: dict[object, dict[str, bool]] = {
    **dict.fromkeys((operator.add, operator.sub, operator.neg, operator.pos), _RING | {"complex": False}),
    **dict.fromkeys((operator.mul, abs), _RING),
    **dict.fromkeys((operator.and_, operator.or_, operator.xor, operator.invert), _BITWISE),
    **dict.fromkeys((operator.floordiv, operator.mod, operator.lshift, operator.rshift), _INTEGRAL),
    operator.truediv: {"float": True},
}
_UNARY = (operator.neg, operator.pos, operator.invert, abs)
_COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_LONGEST_SHIFT = 4096
_EXACT_IN_FLOAT = 1 << 53

_CONVERT_TO: dict[object, Number] = {int: INT, float: FLOAT, bool: BOOL, operator.truth: BOOL, operator.not_: BOOL}
_TAKE_INDICES = {range, prange, operator.index, np.zeros, np.ones, np.empty, ".reshape()"}
_MATH_OF_INTEGERS = {math.gcd, math.lcm, math.isqrt, math.comb, math.perm, math.factorial}
_MATH_OF_BOTH = {math.floor, math.ceil, math.trunc, math.ldexp}

Choice = tuple[Member, ...]  # a member of each operand


def in_one_computation(site: Site, key: Any, operands: Sequence[Operand]) -> Operand | None:
    """Apply an operator to numbers without a fork, or return None if its cases differ too much."""
    if (key not in _OPERATORS and key not in _COMPARISONS) or len(operands) != (1 if key in _UNARY else 2):
        return None
    choices: list[Choice] = list(product(*[x.type.members for x in operands]))
    if not choices or site.semantics.name != CPYTHON.name:
        return None
    return (_compared if key in _COMPARISONS else _computed)(site, key, operands, choices)


def _promoted(choice: Sequence[Member]) -> Number:
    return reduce(CPYTHON.promote, map(class_of, choice))


def _working(choices: Sequence[Choice]) -> Number | None:
    """Return the type that all choices promote to, which is NumPy's if they differ in nothing else."""
    numbers = set(map(_promoted, choices))
    return min(numbers, key=lambda number: number.python) if len({number.name for number in numbers}) == 1 else None


def _folded(key: Callable[..., Any], choice: Choice) -> Constant | None:
    values = [member.value for member in choice if isinstance(member, Constant) and member.number.python]
    if len(values) < len(choice) or (key is operator.lshift and abs(values[1]) > _LONGEST_SHIFT):
        return None
    try:
        result = key(*values)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return Constant(PYTHON_NUMBERS[type(result)], result)


def _in_numpy(key: Callable[..., Any], choice: Choice, working: Number) -> Constant | None:
    """Compute with constants as the working type would."""
    constants = [converted_constant(member, working) for member in choice if isinstance(member, Constant)]
    if None in constants:
        return None
    with np.errstate(all="ignore"):
        result = key(*[np.dtype(working.name).type(each.value) for each in constants if each]).item()
    return Constant(BOOL if isinstance(result, bool) else working, result)


def _computed(site: Site, key: Any, operands: Sequence[Operand], choices: list[Choice]) -> Operand | None:
    folded = {choice: result for choice in choices if (result := _folded(key, choice))}
    others = [choice for choice in choices if choice not in folded]
    working = _working(others) if others else _promoted([member for choice in choices for member in choice])
    if not working or working.kind not in _OPERATORS[key] or not _all_convert(operands, working):
        return None
    for choice, result in folded.items():
        if not embeds(result, working) or converted_constant(result, working) != _in_numpy(key, choice, working):
            return None
    raising = {tuple(map(class_of, choice)) for choice in others if _promoted(choice).python}
    must_check = raising and _OPERATORS[key][working.kind] and not working.python
    if must_check and any(isinstance(x.type, Constant) for x in operands):
        ones = tuple([x.type if isinstance(x.type, Constant) else Constant(INT, 1) for x in operands])
        trial = _folded(key, ones)
        if not (trial and embeds(trial, trial.number)):
            return None
    plain = [site.convert(x, working) for x in operands]
    if must_check:
        python = Number(working.kind, working.bits, True)
        applies = _from_tags(site, BOOL, operands, lambda classes: classes in raising)
        site.apply(key, *[_one_unless(site, applies, x, python) for x in plain])
    results = {choice: folded.get(choice) or _promoted(choice) for choice in choices}
    return _with_tag(site, site.apply(key, *plain), operands, results)


def _all_convert(operands: Sequence[Operand], working: Number) -> bool:
    members = [member for x in operands for member in x.type.members]
    return all(converted_constant(member, working) for member in members if isinstance(member, Constant))


def _one_unless(site: Site, condition: Operand, x: Operand, python: Number) -> Operand:
    if isinstance(x.type, Constant):
        return site.convert(x, python)
    return site.compute(python, lambda e, condition, x: e.select(condition, x, 1), condition, x)


def _compared(site: Site, key: Any, operands: Sequence[Operand], choices: list[Choice]) -> Operand | None:
    decided = {choice: fixed for choice in choices if (fixed := _by_range(key, choice)) is not None}
    if not all(_is_whole_case(choice, operands) for choice in decided) or len(decided) == len(choices):
        decided = {}
    working = _comparing_in(key, [choice for choice in choices if choice not in decided])
    if not working:
        return None
    answers = {tuple(map(class_of, choice)): answer for choice, answer in decided.items()}
    plain = [_payload(site, x, working) if decided else site.convert(x, working) for x in operands]
    answer = site.apply(key, *plain)
    for outcome, op in ((True, ops.OR), (False, ops.AND)):
        if outcome in answers.values():
            known = _from_tags(site, BOOL, operands, partial(_decides, answers, outcome))
            answer = site.compute(BOOL, lambda e, x, y, op=op: e.binary(op, x, y), known, answer)
    return _with_tag(site, answer, operands, {each: BOOL if _promoted(each).python else NP_BOOL for each in choices})


def _decides(answers: dict[tuple[Number, ...], bool], outcome: bool, classes: tuple[Number, ...]) -> bool:
    return answers.get(classes) is True if outcome else answers.get(classes) is not False


def _by_range(key: Any, choice: Choice) -> bool | None:
    """Decide a comparison of an integer with a constant that is far outside of its range, such as infinity."""
    for place, (fixed, number) in enumerate((choice, choice[::-1])):
        if isinstance(fixed, Constant) and isinstance(number, Number) and number.kind in _INTEGERS:
            reach = number.highest + 1 << (fixed.number is FLOAT)  # which allows for the integer's rounding
            if fixed.number in (INT, FLOAT) and abs(fixed.value) > reach:
                return bool(key(0, fixed.value) if place else key(fixed.value, 0))
    return None


def _is_whole_case(choice: Choice, operands: Sequence[Operand]) -> bool:
    """Whether the tags tell the choice from all others."""
    pairs = zip(choice, operands, strict=True)
    return all([class_of(each) for each in x.type.members].count(class_of(member)) == 1 for member, x in pairs) and all(
        len(getattr(x.type, "carriers", [None])) == 1 for x in operands
    )


def _payload(site: Site, x: Operand, working: Number) -> Operand:
    """Convert a union's only payload, whichever case it is in."""
    if not isinstance(x.type, NumberUnion):
        return site.convert(x, working)
    (carrier,) = x.type.carriers
    return site.compute(working, lambda e, held: cast(e, held[1], carrier, working), x)


def _comparing_in(key: Any, choices: list[Choice]) -> Number | None:
    """Find a type in which every choice compares as it does in its own."""
    members = list(dict.fromkeys([member for choice in choices for member in choice]))
    if any(class_of(member).kind == "complex" for member in members):
        return None
    if all(map(_compares_exactly, choices)):
        for number in (*[each for each in members if isinstance(each, Number)], INT64, FLOAT64):
            if all(embeds(member, number) for member in members):
                return number
    folded = {choice: result for choice in choices if (result := _folded(key, choice))}
    others = [choice for choice in choices if choice not in folded]
    working = _working(others)
    if not working or working.kind != "float":
        return None
    if not all(embeds(member, working) for choice in others if _promoted(choice).python for member in choice):
        return None
    if not all(converted_constant(member, working) for member in members if isinstance(member, Constant)):
        return None
    return working if all(result == _in_numpy(key, choice, working) for choice, result in folded.items()) else None


def _compares_exactly(choice: Choice) -> bool:
    number = _promoted(choice)
    if number.python or all(class_of(member).kind != "float" for member in choice):
        return True
    is_small = any(isinstance(member, Constant) and abs(member.value) < _EXACT_IN_FLOAT for member in choice)
    return (is_small and number is FLOAT64) or all(embeds(member, number) for member in choice)


def _look_up(
    e: Emitter, type: ir.Type, unions: Sequence[tuple[Type, Any]], table: Callable[..., int], *classes: Number
) -> Value:
    """Emit what a table gives for the classes of these numbers, each of which comes with what holds it."""
    if len(classes) == len(unions):
        return e.const(type, table(classes))
    own, held = unions[len(classes)]
    numbers = dict.fromkeys(map(class_of, own.members))
    options = [_look_up(e, type, unions, table, *classes, number) for number in numbers]
    return by_tag(e, held[0], options) if isinstance(own, NumberUnion) else options[0]


def _from_tags(site: Site, type: Number, operands: Sequence[Operand], table: Callable[..., int]) -> Operand:
    types = [x.type for x in operands]
    return site.compute(type, lambda e, *held: _look_up(e, type.ir, [*zip(types, held, strict=True)], table), *operands)


def _with_tag(site: Site, value: Operand, operands: Sequence[Operand], results: dict[Choice, Member]) -> Operand:
    """Give the value the class that the result has for the operands' classes."""
    type, types, working = union_of(results.values()), [x.type for x in operands], class_of(value.type.members[0])
    if isinstance(type, Constant):
        return Operand(type)
    if isinstance(type, Number):
        return (
            value
            if type is value.type
            else site.compute_as(SAME, type, partial(cast, source=working, target=type), value)
        )
    places = {tuple(map(class_of, choice)): type.place_of(class_of(result)) for choice, result in results.items()}

    def emit(e: Emitter, value: Scalar, *held: Held) -> Tagged:
        tag = _look_up(e, type.tag, [*zip(types, held, strict=True)], places.__getitem__)
        return tag, *[cast(e, value, working, carrier) for carrier in type.carriers]

    return site.compute_as(SAME, type, emit, value, *operands)


def without_tags(site: Site, key: object, operands: Sequence[Operand]) -> list[Operand] | None:
    """Convert the unions that the key would only convert itself, or return None if there is none."""
    plain = [
        _converted(site, x, rule) if rule else x for x, rule in zip(operands, _rules(site, key, operands), strict=False)
    ]
    return plain if any(new.type != old.type for new, old in zip(plain, operands, strict=False)) else None


Rule = Callable[[NumberUnion], Number | None]  # gives the type to convert a union to, if any will do


def _converted(site: Site, operand: Operand, rule: Rule) -> Operand:
    type = operand.type
    if isinstance(type, NumberUnion):
        return site.convert(operand, number) if (number := rule(type)) else operand
    if not (isinstance(type, Compound) and holds_union(type)):
        return operand
    items = [_converted(site, item, rule) for item in site.items(operand)]
    return Operand(type.with_items(tuple([item.type for item in items])), items)


def _rules(site: Site, key: object, operands: Sequence[Operand]) -> Sequence[Rule | None]:
    """List the rule for each operand."""
    types = [x.type for x in operands]
    if not types or site.semantics.name != CPYTHON.name:
        return ()
    first, rest = types[0].non_optional, [None] * (len(types) - 1)
    if key in _CONVERT_TO and isinstance(first, NumberUnion):
        return [partial(_of_kinds, ("bool", *_INTEGERS, "float"), _CONVERT_TO[key]), *rest]
    if key is operator.getitem and (isinstance(first, Array | TupleOf) or text_type(first)):
        return [None, *[_as_index for _ in rest]]
    if key is operator.setitem and isinstance(first, Array) and isinstance(first.scalar, Number) and len(types) == 3:
        return None, _as_index, partial(_as_element, first.element) if isinstance(types[2], NumberUnion) else None
    if key in _TAKE_INDICES or key in _MATH_OF_INTEGERS:
        return [_as_index] * len(types)
    if not isinstance(key, tuple) and home_of(key) == "math":
        return [partial(_of_kinds, ("float",) if key in _MATH_OF_BOTH else ("bool", *_INTEGERS, "float"), FLOAT)] * len(
            types
        )
    if key in (np.array, np.asarray):
        return [partial(_as_common, _common(first, strong=True)), *rest]
    takes_arrays = len(types) == key.nin if isinstance(key, np.ufunc) else Array in map(type, types)
    if takes_arrays and goes_by_element(key) and key not in (np.ldexp, np.round, np.around) and len(types) <= 2:
        if all(isinstance(each, Array) or each.members for each in types):
            return [partial(_as_common, _common(TupleOf(tuple(types)), strong=False))] * len(types)
    return ()


def _of_kinds(kinds: Sequence[str], target: Number, union: NumberUnion) -> Number | None:
    return target if all(case.number.kind in kinds for case in union.cases) else None


_as_index = partial(_of_kinds, _INTEGERS, INT)


def _as_element(element: Number, union: NumberUnion) -> Number | None:
    if any(case.number.kind == "complex" for case in union.cases) and element.kind != "complex":
        return None
    if element.kind not in _INTEGERS or all(embeds(member, element) for member in union.members):
        return element
    others = [member for member in union.members if not embeds(member, element)]
    return union.carrier if others == [union.carrier] else None


def _common(type: Type, strong: bool) -> Number | None:
    """Return the dtype that NumPy brings the numbers to, if it is always one. If `strong`, Python's have their own."""
    reachable: set[Number] = set()
    for each in type.walk():
        if isinstance(each.scalar if isinstance(each, Array) else each, Encoded):
            return None
        numbers = [each.element] if isinstance(each, Array) else list(map(class_of, each.members))
        if not numbers and not isinstance(each, Compound):
            return None
        if strong and not all(embeds(member, class_of(member)) for member in each.members):
            return None
        numbers = [Number(number.kind, number.bits) if strong else number for number in numbers]
        if numbers:
            reachable = set(map(_promoted, product(reachable, numbers))) or set(numbers)
    dtypes = {Number(number.kind, number.bits) for number in reachable}
    return dtypes.pop() if len(dtypes) == 1 else None


def _as_common(common: Number | None, union: NumberUnion) -> Number | None:
    if not common or not all(embeds(member, class_of(member)) for member in union.members):
        return None
    return common if common.kind in INEXACT or all(embeds(member, common) for member in union.members) else None
