"""Strings of a fixed width. They are moved and compared as words. For all else, one becomes a `str` or `bytes`."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import WORDS, Emitter, storage
from hussar.frontend.emitting.strings import Text
from hussar.frontend.registry import ANY_KEY, COUNT, REGISTRY, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I8, I32, I64
from hussar.library.encoded.common import RELATIONS, encoded_type, has_arrays, known_value, may_be_none
from hussar.library.encoded.representation import in_frame, resized
from hussar.library.keys import PLAIN_KEY, RECODE
from hussar.library.python.representation import Words
from hussar.library.text import characters
from hussar.tensor.builder import State
from hussar.types.containers import Container
from hussar.types.core import BOOL, BYTES, INT, NP_BOOL, STR, Static, Str, text_type
from hussar.types.encoded import Chars, ScalarType, encoded_as

# These keep no reference to a string, so one in the frame will do.
_ONLY_READ = {
    *(hash, ord, int, float, operator.contains, *RELATIONS.values()),
    *(f".{name}()" for name in dir(str) if name.startswith("is") or name.endswith(("with", "find", "index", "count"))),
}
_AS_THEMSELVES = (".partition()", ".rpartition()")  # which may give back the NumPy string


def _type(x: Operand) -> Chars:
    assert isinstance(x.type, Chars)
    return x.type


def _plain_type(type: Chars) -> Str:
    return STR if type.kind == "U" else BYTES


def _code_at(e: Emitter, start: Value, k: Value, type: Chars) -> Value:
    address = e.offset(start, [k], [e.word(type.unit_size)])
    return e.convert(ops.ZEXT, I64, e.load(I32 if type.kind == "U" else I8, address, characters.TEXT))


def _length(type: Chars, e: Emitter, words: Words) -> Value:
    """Count the characters up to the last that is not null, starting from the last word that is not zero."""
    start, end = in_frame(e, words, type, access=characters.TEXT), e.word(0)
    for word, offset in zip(words, type.offsets, strict=True):
        end = e.pick(e.binary(ops.NE, word, 0), (offset + word.type.size) // type.unit_size, end)

    def goes_on(state: State) -> Value:
        is_null = e.binary(ops.EQ, _code_at(e, start, e.binary(ops.SUB, state[0], 1), type), 0)
        return e.all_of([e.binary(ops.LT, 0, state[0]), is_null])

    return e.repeat([end], goes_on, lambda state: [e.binary(ops.SUB, state[0], 1)])[0]


def _borrowed_text(site: Site, x: Operand) -> Operand:
    """Give the string in the frame, where it lasts until this step runs again."""
    type = _type(x)

    def emit(e: Emitter, words: Words, length: Value) -> Text:
        return in_frame(e, words, type, access=characters.TEXT), length, e.word(type.unit_size // 2), e.word(0)

    return site.compute(_plain_type(type), emit, x, site.compute(INT, partial(_length, type), x))


def plain_text(site: Site, x: Operand) -> Operand:
    """Copy a fixed-width string into a `str` or `bytes`. Any other operand stays as it is."""
    if not isinstance(type := x.type, Chars):
        return x
    length = site.compute(INT, partial(_length, type), x)
    text = characters.blank(
        site, length, constant(type.unit_size // 2), site.apply(operator.sub, constant(type.width), length)
    )

    def fill(e: Emitter, text: Text, words: Words) -> None:
        storage(type.dtype).store(e, text[0], words, characters.TEXT)

    site.store(fill, text, x)
    return text if type.kind == "U" else characters.as_bytes(site, text)


def _packed(type: Chars, e: Emitter, text: Text) -> Words:
    """Take as many of a string's characters as fit."""
    start = in_frame(e, (e.const(type.word.ir, 0),) * len(type.items), type)

    def copy(k: Value, state: State) -> State:
        code = e.convert(ops.TRUNC, I32 if type.kind == "U" else I8, characters.read(e, text, k))
        e.store(e.offset(start, [k], [e.word(type.unit_size)]), code, WORDS)
        return state

    e.count(e.binary(ops.SMIN, text[1], type.width), (), copy)
    words: Words = storage(type.dtype).load(e, start, WORDS)
    return words


def _is_filled(e: Emitter, words: Words) -> Value:
    return e.any_of([e.binary(ops.NE, word, 0) for word in words])


@REGISTRY.register((Chars, RECODE))
def _recoded(site: Site, x: Operand, target: ScalarType, wraps: bool, forced: bool) -> Operand:
    source = x.type
    if target is NP_BOOL and forced and np.lib.NumpyVersion(np.__version__).major > 1:
        return site.compute(NP_BOOL, _is_filled, x)
    if not isinstance(target, Chars):
        raise NotApplicable("Convert each string with int() or float().")
    if isinstance(source, Chars) and source.kind == target.kind:
        return site.compute(target, lambda e, words: resized(e, words, source, target), x)
    if isinstance(source, Static) and text_type(source):
        return known_value(target, source.value)
    if source != _plain_type(target):
        raise NotApplicable("It takes a string of the same kind. Use str(), .encode() or .decode().")
    return site.compute(target, partial(_packed, target), x)


def _as_chars(x: Operand, model: Chars) -> Operand:
    """Give a constant string the type that NumPy would, or the model's if that holds it."""
    if not (isinstance(x.type, Static) and text_type(x.type) == _plain_type(model)):
        return x
    type = encoded_as(np.dtype(f"{model.kind}{max(len(x.type.value), model.width)}"))
    assert type
    return known_value(type, x.type.value)


def _differ(e: Emitter, xs: Words, ys: Words) -> Value:
    """Test whether two strings of one width differ."""
    bits = e.const(xs[0].type, 0)
    for pair in zip(xs, ys, strict=True):
        bits = e.binary(ops.OR, bits, e.binary(ops.XOR, *pair))
    return e.binary(ops.NE, bits, 0)


def _order(type: Chars, e: Emitter, xs: Words, ys: Words) -> Value:
    """Subtract the first characters in which two strings of one width differ, or else their last."""
    starts = [in_frame(e, words, type, access=characters.TEXT) for words in (xs, ys)]

    def difference(k: Value) -> Value:
        return e.binary(ops.SUB, *[_code_at(e, start, k, type) for start in starts])

    def goes_on(state: State) -> Value:
        return e.all_of([e.binary(ops.LT, state[0], type.width - 1), e.binary(ops.EQ, difference(state[0]), 0)])

    return difference(e.repeat([e.word(0)], goes_on, lambda state: [e.binary(ops.ADD, state[0], 1)])[0])


def _compared(site: Site, relation: Any, x: Operand, y: Operand) -> Operand:
    """Compare two fixed-width strings of one kind, and give a Python bool."""
    type = site.join([x.type, y.type], "this comparison")
    assert isinstance(type, Chars)
    x, y = (site.coerced(each, type) for each in (x, y))
    if relation in (operator.eq, operator.ne):
        differ = site.compute(BOOL, _differ, x, y)
        return differ if relation is operator.ne else site.apply(operator.not_, differ)
    return site.apply(relation, site.compute(INT, partial(_order, type), x, y), constant(0))


def _by_ufunc(site: Site, relation: Any, operands: Sequence[Operand]) -> Operand:
    """Compare as arrays do, to which the nulls at a string's end mean nothing."""
    model = next(x.type for x in operands if isinstance(x.type, Chars))

    def converted(x: Operand) -> Operand:
        if x.type != _plain_type(model):
            return _as_chars(x, model)
        # One more character stands for all that lies beyond the model's width.
        nulls, kept = Operand(Static("\0" if model.kind == "U" else b"\0")), constant(model.width)
        head, tail = (
            site.apply(operator.getitem, x, site.apply(slice, *ends)) for ends in ([kept], [kept, site.apply(len, x)])
        )
        text = site.apply(operator.add, head, site.apply(".strip()", tail, nulls))
        return _recoded(site, text, Chars(f"{model.kind}{model.width + 1}"), False, False)

    x, y = map(converted, operands)
    if not (isinstance(x.type, Chars) and isinstance(y.type, Chars) and x.type.kind == y.type.kind):
        raise NotApplicable("It compares strings of one kind.")
    return site.convert(_compared(site, relation, x, y), NP_BOOL)


def _by_operator(site: Site, relation: Any, x: Operand, y: Operand) -> Operand:
    model = encoded_type(x if isinstance(x.type, Chars) else y)
    assert isinstance(model, Chars)
    pair = [v if _ends_with_null(v) else _as_chars(v, model) for v in (x, y)]
    if all(isinstance(v.type, Chars) and v.type.kind == model.kind for v in pair):
        return _compared(site, relation, *pair)
    if not all(isinstance(v.type, Chars) or text_type(v.type) for v in (x, y)):
        raise NotApplicable("It compares strings.")
    return site.apply(relation, *[_borrowed_text(site, v) if isinstance(v.type, Chars) else v for v in (x, y)])


def _ends_with_null(x: Operand) -> bool:
    return isinstance(x.type, Static) and bool(text_type(x.type)) and x.type.value[-1:] in ("\0", b"\0")


def _as_plain(site: Site, key: Any, operands: Sequence[Operand], keywords: dict[str, Operand]) -> Operand | None:
    """Apply an operation of `str` or `bytes`."""
    first = operands[key is operator.mul and bool(operands[0].type.members)].type.non_optional
    text = _plain_type(first) if isinstance(first, Chars) else text_type(first)
    is_shown = key in (str, format) and text is STR
    if not (text and (key in (ord, enumerate, reversed) or is_shown or REGISTRY.find((text.__class__, key)))):
        return None
    if key in _AS_THEMSELVES and not site.semantics.casts_wrap:
        raise NotApplicable("Convert it with str() first.")
    convert = _borrowed_text if key in _ONLY_READ else plain_text

    def plain(x: Operand) -> Operand:
        return convert(site, site.present(x)) if isinstance(x.type.non_optional, Chars) else x

    return site.apply(key, *map(plain, operands), **{name: plain(x) for name, x in keywords.items()})


@REGISTRY.register((Chars, ANY_KEY))
def _operate(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    if has_arrays(operands) or not operands:
        return None
    if key in (operator.eq, operator.ne, operator.truth) and may_be_none(operands):
        return None
    first = operands[0].type
    if isinstance(first, Container):
        return None
    if key in RELATIONS and len(operands) == 2 and not keywords:
        return _by_ufunc(site, RELATIONS[key], list(map(site.present, operands)))
    if key in RELATIONS.values():
        return _by_operator(site, key, *map(site.present, operands))
    if isinstance(first, Chars) and len(operands) == 1:
        if key is operator.truth:
            return site.compute(BOOL, _is_filled, *operands)
        if key in (len, COUNT):
            return site.compute(INT, partial(_length, first), *operands)
        if key == PLAIN_KEY:
            return _borrowed_text(site, *operands)
        if key == ".item()" or (key is bytes and first.kind == "S"):
            return plain_text(site, *operands)
    return _as_plain(site, key, operands, keywords)
