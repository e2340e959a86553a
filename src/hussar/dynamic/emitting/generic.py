"""The generic form of a call or an operator: one call of CPython on boxed operands. It is always right.

A call is *passive* if it is of a builtin that runs none of the program's code on such operands, but for hashes,
comparisons and finalisers of what they hold. After any other, the assumptions are checked.
"""

from __future__ import annotations

import _random
import array
import bisect
import cmath
import heapq
import itertools
import math
import operator
import re
import time
import warnings
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType
from typing import Any

import numpy as np

from hussar.dynamic import layout
from hussar.dynamic.assumptions import COUNTDOWN, QUICK_WORDS
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import DONE, NULL, Instruction, Op
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import call_address, pointers
from hussar.dynamic.emitting.values import INERT, Abstract, Mixed, Number
from hussar.dynamic.kinds import class_of_kind
from hussar.dynamic.models import SYMBOLS
from hussar.dynamic.units import is_own
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I32
from hussar.types.callables import Jitted

CONTAINERS = (list, tuple, dict, set, frozenset, deque, defaultdict, OrderedDict, Counter, bytearray, array.array)
_SAMPLES: tuple[Any, ...] = (
    [],
    (),
    "",
    "é",
    b"",
    {},
    set(),
    deque(),
    range(1),
    bytearray(),
    memoryview(b""),
    array.array("b"),
    {}.values(),
    {}.items(),
)
_ITERATORS: list[Any] = [*map(type, map(iter, _SAMPLES)), type(reversed([0])), reversed, itertools.count]
_VIEWS = [*map(type, (dict.keys({}), dict.values({}), dict.items({}))), slice, memoryview, re.Pattern, re.Match]
_COMBINATORS = (itertools.product, itertools.permutations, itertools.combinations, itertools.repeat)
_PASSIVE_CLASSES = {*INERT, *CONTAINERS, *_ITERATORS, *_VIEWS, *_COMBINATORS, np.ndarray, *np.sctypeDict.values()}
_PASSIVE_MODULES = (operator.add.__self__, math, cmath, heapq.heapify.__self__, bisect.bisect.__self__)  # type: ignore[attr-defined]
_BUILTINS = (
    operator.index,
    abs,
    all,
    any,
    ascii,
    bin,
    chr,
    divmod,
    format,
    getattr,
    hash,
    hex,
    id,
    isinstance,
    iter,
    len,
    max,
    min,
)
_MORE = (next, oct, ord, pow, repr, round, sum, enumerate, zip, type, time.time, time.perf_counter, time.monotonic)
_HELPERS = (do.build_set, do.build_dict, do.unpack, do.update_dict, do.merge_keywords, do.extend_list, do.matches)
_PASSIVE = {id(each) for each in (*_BUILTINS, *_MORE, *_HELPERS, *_PASSIVE_CLASSES)}
# These only hold their operands from that place on, and do not look at them.
_HOLDING = {id(operator.setitem): 2, id(list.insert): 2, id(dict.get): 2, id(dict.pop): 2, id(dict.setdefault): 2}
_HOLDING |= {id(deque.append): 1, id(deque.appendleft): 1, id(list.append): 1, id(next): 1}
_SHARING = {id(each) for each in (operator.getitem, getattr, dict.get, dict.__getitem__, dict.setdefault, min, max)}

_NUMBER_NAMES = "add Add sub Subtract mul Multiply truediv TrueDivide floordiv FloorDivide mod Remainder lshift Lshift"
_NUMBER_NAMES += " rshift Rshift and And or Or xor Xor matmul MatrixMultiply"
_NUMBER_FUNCTIONS = dict(zip(_NUMBER_NAMES.split()[::2], _NUMBER_NAMES.split()[1::2], strict=True))
# The C function for a callee and a count of operands. Each gives a new reference.
_GIVING_OBJECTS: dict[tuple[Any, int], str] = {
    **{(getattr(operator, f"__{name}__"), 2): f"PyNumber_{c}" for name, c in _NUMBER_FUNCTIONS.items()},
    **{(getattr(operator, f"__i{name}__"), 2): f"PyNumber_InPlace{c}" for name, c in _NUMBER_FUNCTIONS.items()},
    (operator.getitem, 2): "PyObject_GetItem",
    (iter, 1): "PyObject_GetIter",
    (format, 2): "PyObject_Format",
    (str, 1): "PyObject_Str",
    (repr, 1): "PyObject_Repr",
    (list, 1): "PySequence_List",
    (tuple, 1): "PySequence_Tuple",
    (getattr, 2): "PyObject_GetAttr",
}
# These give -1 for an error, and otherwise a result of that class.
_GIVING_NUMBERS: dict[tuple[Any, int], tuple[str, type | None]] = {
    (operator.truth, 1): ("PyObject_IsTrue", bool),
    (operator.contains, 2): ("PySequence_Contains", bool),
    (operator.setitem, 3): ("PyObject_SetItem", None),
    (operator.delitem, 2): ("PyObject_DelItem", None),
    (set.add, 2): ("PySet_Add", None),
    (len, 1): ("PyObject_Size", int),
    (hash, 1): ("PyObject_Hash", int),
}
_ARRAY_COST = 256  # in iterations until a poll
_NAMED = (FunctionType, BuiltinFunctionType, MethodDescriptorType, type)
_KEYWORDS, _NO_ARGUMENTS, _ONE_ARGUMENT, _FAST, _COEXISTS = 2, 4, 8, 128, 64


def likely_classes(e: Control, value: Abstract) -> list[Any]:
    if cls := e.known_class(value):
        return [cls]
    return [float] if type(value) is Mixed else [*map(class_of_kind, e.kinds(value))] or [None]


def _is_builtin(callee: Any) -> bool:
    """Whether the callee does nothing but what its operands make it do."""
    cls = type(callee)
    if cls is MethodDescriptorType:
        return callee is not list.sort and (
            callee.__objclass__ in _PASSIVE_CLASSES or callee.__objclass__ is _random.Random
        )
    if cls is BuiltinFunctionType and any(callee.__self__ is module for module in _PASSIVE_MODULES):
        return True
    if cls is FunctionType and callee.__code__.co_varnames[:1] == ("iterable",) and is_own(callee.__code__):
        return True  # it unpacks
    return id(callee) in _PASSIVE or cls is np.ufunc or (cls is type and callee.__module__ == "builtins")


def _may_look_at_caller(callee: Any) -> bool:
    """Whether the callee may name its caller's line in a warning or a log, or take its caller's module for its own."""
    if type(callee) is BuiltinFunctionType:
        return callee is warnings.warn
    if isinstance(callee, type):
        makers = [type(do.lookup(callee, name)) for name in ("__new__", "__init__")]
        is_in_python = FunctionType in makers or staticmethod in makers or type(callee) is not type
        return callee is type or (is_in_python and not issubclass(callee, BaseException))
    return type(callee) is not MethodDescriptorType and not isinstance(callee, Jitted) and not _is_builtin(callee)


def _is_passive(e: Control, callee: Any, args: Sequence[Abstract]) -> bool:
    owner = getattr(callee, "__objclass__", object) if type(callee) is MethodDescriptorType else object
    is_inherited = owner is not object and bool(args) and issubclass(e.known_class(args[0]) or object, owner)
    looked_at = args[is_inherited : _HOLDING.get(id(callee))]
    return _is_builtin(callee) and all(_PASSIVE_CLASSES.issuperset(likely_classes(e, each)) for each in looked_at)


def generic_call(
    e: Control, callee: Abstract, args: Sequence[Abstract], names: tuple[str, ...] | None = ()
) -> Abstract:
    """Without `names`, the two arguments are a tuple and a dict to be spread."""
    b, function = e.b, e.constant_of(callee)
    is_passive = names is not None and function is not NULL and _is_passive(e, function, args)
    key = (
        (function, len(args))
        if type(function) in (BuiltinFunctionType, MethodDescriptorType, type) and names == ()
        else None
    )
    if key and function is getattr and e.known_class(args[-1]) is not str:
        key = None
    if is_passive and key in _GIVING_NUMBERS and (function is not set.add or e.known_class(args[0]) is set):
        return _number_call(e, *_GIVING_NUMBERS[key], args)
    is_hidden = type(function) is FunctionType and is_own(function.__code__)
    if key in _GIVING_OBJECTS:
        word = b.invoke(_GIVING_OBJECTS[key], *pointers(e, *args))
    elif key and function in SYMBOLS and len(args) == 2:
        word = b.invoke("PyObject_RichCompare", *pointers(e, *args), list(SYMBOLS).index(function))
    elif key and function is next and e.step.at.op is Op.NEXT:
        word = routines.next_item(b, *pointers(e, args[0]))
    elif (direct := _direct_call(e, function, args) if key else None) is not None:
        word = direct
    else:
        is_seen = e.step.at.op is not Op.APPLY and _may_look_at_caller(function)
        if names is None or (is_seen and not is_hidden):
            trampoline = e.step.activation.unit.trampoline(e.step.at, len(args), names)
            callee, args, names, is_hidden = e.constant(trampoline), [callee, *args], (), True
        first, *words = pointers(e, callee, *args)
        keywords = e.address(names or NULL)
        word = b.invoke("PyObject_Vectorcall", first, e.array_of(words), len(words) - len(names), keywords)
    unit, at = e.step.activation.unit.users_place(e.step.at)
    if not e.step.is_generic:
        unit.generic_calls.setdefault(at, {})[describe(function, e.step.at)] = is_passive
    if any(np.ndarray in likely_classes(e, each) for each in args):  # which may have taken long
        table = b.word(e.assumptions.address)
        b.set_field(table, COUNTDOWN, b.op(ops.SUB, b.field(table, COUNTDOWN), _ARRAY_COST))
    if not is_passive:
        word = routines.checked(b, e.assumptions.address, QUICK_WORDS, word)
        e.forget_classes()
    e.check(b.op(ops.NE, word, 0), is_hidden)
    result = e.new(word)
    result.is_new = not (is_passive and (id(function) in _SHARING or function is next))
    if e.step.at.op is Op.NEXT:
        e.complete_unless(b.op(ops.NE, word, e.address(DONE)), e.constant(DONE))
    return result


def _number_call(e: Control, name: str, cls: type | None, args: Sequence[Abstract]) -> Abstract:
    b = e.b
    word = b.invoke(name, *pointers(e, *args))
    word = word if cls is int else b.convert(ops.TRUNC, I32, word)
    e.check(b.op(ops.NE, word, -1))
    return Number(int, word) if cls is int else Number(bool, b.op(ops.NE, word, 0)) if cls else e.none


def _direct_call(e: Control, function: Any, args: Sequence[Abstract]) -> Value | None:
    """Call the C function behind a builtin, which spares a look at the class of each."""
    if type(function) is MethodDescriptorType:
        cls = e.known_class(args[0]) if args else None
        if not cls or function.__objclass__ not in cls.__mro__:
            return None
        definition = layout.word_of(function, layout.DESCRIPTOR_DEFINITION)
    elif type(function) is BuiltinFunctionType and _is_builtin(function):
        definition, args = layout.word_of(function, layout.BUILTIN_DEFINITION), [e.constant(function.__self__), *args]
    else:
        return None
    address = layout.word(definition + layout.DEFINITION_FUNCTION)
    flags = layout.half_word(definition + layout.DEFINITION_FLAGS) & ~_COEXISTS
    if (flags, len(args)) in ((_NO_ARGUMENTS, 1), (_ONE_ARGUMENT, 2)):
        return call_address(e, address, *[*pointers(e, *args), e.b.word(0)][:2])
    if flags in (_FAST, _FAST | _KEYWORDS):
        first, *words = pointers(e, *args)
        return call_address(e, address, first, e.array_of(words), len(words), 0)
    return None


def describe(function: Any, at: Instruction) -> str:
    """Name a generic operation as its author would."""
    if function is getattr or function is setattr:
        return f"the attribute `{at.arg or at.operands[1].value}`" if at.op is not Op.CALL else f"{function.__name__}()"  # type: ignore[union-attr]
    if type(function) is FunctionType and is_own(function.__code__):
        return "the pattern"
    name = getattr(function, "__qualname__", None) if type(function) in _NAMED else None
    return f"{name}()" if name else "a call"
