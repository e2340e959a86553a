"""The unchecked steps that the methods of strings are written in.

A character is read as the four bytes that end with it, so no read depends on the width by a branch. Each string has a
header before it, which makes that safe. A string may be wider than its characters need.

A block of text starts with the address up to which it is in use. No string reaches past that, so one that ends there
can be extended in place, whoever else refers to the block. The block's next word caches the hash of all that is in use,
or is -1.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from hussar.frontend.emitting.emitter import HOME, OUT_OF_MEMORY, WORDS, Emitter
from hussar.frontend.emitting.objects import byte_order
from hussar.frontend.emitting.strings import Text, constant_text
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Access, Block, Value
from hussar.ir.types import I8, I16, I32, I64, Type
from hussar.library.memory.heap import CAPACITY, OBJECT
from hussar.library.primitives import primitive
from hussar.tensor.builder import known
from hussar.types.arrays import MAX_DIMENSION
from hussar.types.core import BOOL, BYTES, FLOAT, INT, INT64, STR, Static, is_text
from hussar.types.encoded import Chars

TEXT = Access("text")
LATIN = "".join(map(chr, range(256)))
SPARE_BYTES = 512  # that a stored string may keep alive, beyond four times its own
USED_TO, CACHED_HASH, CHARACTERS = 0, 8, 16  # within a block of text


def literal(x: Operand) -> str | None:
    return x.type.value if isinstance(x.type, Static) and is_text(x.type) else None


@primitive
def as_text(site: Site, x: Operand) -> Operand:
    x = site.present(x)
    if isinstance(x.type, Chars):
        x = site.apply(".item()", x)
    if not is_text(x.type):
        raise NotApplicable("A string is needed here.")
    given = literal(x)
    return x if given is None else site.compute(STR, lambda e: constant_text(e, given))


def any_text(site: Site, x: Operand) -> Operand:
    """Return a string, or bytes as the string of their codes, which must not reach Python."""
    if isinstance(x.type, Static) and isinstance(x.type.value, bytes):
        x = Operand(Static(x.type.value.decode("latin-1")))
    return narrow(site, x) if x.type == BYTES else as_text(site, x)  # type: ignore[no-any-return]


def length(site: Site, text: Operand, /) -> Operand:
    if (given := literal(text)) is not None:
        return constant(len(given))
    return site.compute(INT, lambda e, s: e.fold(ops.INSIDE, s[1], MAX_DIMENSION), text)


def _address(e: Emitter, s: Text, k: Value) -> Value:
    return e.fold(ops.ADD, s[0], k if known(s[2]) == 0 else e.fold(ops.SHL, k, s[2]))


def read(e: Emitter, s: Text, k: Value) -> Value:
    if known(s[2]) == 0:
        return e.convert(ops.ZEXT, I64, e.load(I8, _address(e, s, k), TEXT))
    size = e.fold(ops.SHL, 1, s[2])
    start = e.fold(ops.ADD, _address(e, s, k), e.fold(ops.SUB, size, 4))
    word, spare = e.load(I32, start, TEXT), e.convert(ops.TRUNC, I32, e.fold(ops.SUB, 32, e.fold(ops.SHL, size, 3)))
    word = word if byte_order() == "<" else e.binary(ops.SHL, word, spare)
    return e.convert(ops.ZEXT, I64, e.binary(ops.LSHR, word, spare))


def _write(e: Emitter, s: Text, k: Value, code: Value) -> None:
    def store(type: Type) -> tuple[()]:
        e.store(_address(e, s, k), e.convert(ops.TRUNC, type, code), TEXT)
        return ()

    wide = partial(e.either, e.fold(ops.EQ, s[2], 1), partial(store, I16), partial(store, I32))
    e.either(e.fold(ops.EQ, s[2], 0), partial(store, I8), wide)


@primitive
def code_at(site: Site, text: Operand, k: Operand) -> Operand:
    return site.compute(INT, read, text, k)


@primitive
def set_code(site: Site, text: Operand, k: Operand, code: Operand) -> Operand:
    """Store the kth character of a string that is being made."""
    return site.store(_write, text, k, code)


@primitive
def address(site: Site, text: Operand, k: Operand) -> Operand:
    return site.compute(INT64, _address, text, k)


@primitive
def shift(site: Site, text: Operand) -> Operand:
    return site.compute(INT, lambda e, s: e.fold(ops.AND, s[2], 3), text)


@primitive
def narrow(site: Site, text: Operand) -> Operand:
    """Mark a string as known to have one-byte characters, so that loops over it can be vectorised."""
    return site.compute(STR, lambda e, s: (s[0], s[1], e.word(0), s[3]), text)


@primitive
def unit_at(site: Site, text: Operand, k: Operand, model: Operand) -> Operand:
    """Read a character as the unsigned type of the model, which must be just as wide as the string's characters."""
    unit = number_of(model)

    def emit(e: Emitter, s: Text, k: Value) -> Value:
        return e.load(unit.ir, e.offset(s[0], [k], [e.word(unit.ir.size)]), TEXT)

    return site.compute(unit, emit, text, k)


@primitive
def view(site: Site, text: Operand, start: Operand, count: Operand) -> Operand:
    return site.compute(STR, lambda e, s, start, count: (_address(e, s, start), count, *s[2:]), text, start, count)


def _mark_used(e: Emitter, block: Value, end: Value) -> None:
    e.store(block, end, TEXT)
    e.store(e.at(block, CACHED_HASH), e.word(-1), TEXT)


@primitive
def blank(site: Site, count: Operand, shift: Operand, spare: Operand | None = None) -> Operand:
    """Allocate a string of the given length and width, to be filled. It has room to grow by `spare` characters."""

    def emit(e: Emitter, count: Value, shift: Value, spare: Value) -> Text:
        room = e.fold(ops.ADD_SAT, e.fold(ops.ADD_SAT, count, spare), CHARACTERS)
        block, owner = e.allocate([e.fold(ops.SHL, e.fold(ops.SMIN, room, 1 << 60), shift)], 1)
        text = e.at(block, CHARACTERS), count, shift, owner
        _mark_used(e, block, _address(e, text, count))
        return text

    return site.compute(STR, emit, count, shift, spare or constant(0), role=Role.KEEPS)


@primitive
def claim(site: Site, text: Operand, count: Operand) -> Operand:
    """Take the room for that many characters after the string, if it is free. Return whether it was."""

    def emit(e: Emitter, s: Text, count: Value) -> Value:
        block, end, done = e.fold(ops.SUB, s[3], 1), _address(e, s, s[1]), Block(BOOL.ir)
        further = e.fold(ops.ADD, end, e.fold(ops.SHL, count, s[2]))
        e.proceed_if(e.fold(ops.NE, e.fold(ops.AND, s[3], 1), 0), done, 0)
        e.proceed_if(e.fold(ops.EQ, e.load(I64, e.at(block, OBJECT), WORDS), 0), done, 0)  # or else it has no text
        if e.threaded and e.arena:
            e.proceed_if(e.fold(ops.EQ, e.load(I64, e.at(block, HOME), WORDS), e.arena), done, 0)
        e.proceed_if(e.fold(ops.EQ, e.load(I64, block, TEXT), end), done, 0)
        capacity = e.load(I64, e.at(block, CAPACITY), WORDS)
        e.proceed_if(e.fold(ops.ULE, e.fold(ops.SUB, further, block), capacity), done, 0)
        _mark_used(e, block, further)
        e.jump(done, 1)
        return e.place(done)[0]

    return site.compute(BOOL, emit, text, count)


def unpin(e: Emitter, words: Value, owner: Value) -> None:
    """Replace the string that has just been stored at that address by a copy, if it keeps a much larger one alive."""

    def test_block() -> None:
        capacity, held = [e.load(I64, e.at(owner, offset - 1), WORDS) for offset in (CAPACITY, OBJECT)]
        may_be_large = e.binary(ops.OR, e.binary(ops.LT, SPARE_BYTES, capacity), e.binary(ops.NE, held, 0))
        e.when(may_be_large, lambda: e.call_shared("texts.unpin", e.use_arena(), words, *_latin(e)), rare=True)

    if owner.block:
        e.when(e.binary(ops.NE, e.binary(ops.AND, owner, 1), 0), test_block)


def unpin_pieces(e: Emitter, items: Value, size: int) -> None:
    e.call_shared("texts.unpin_pieces", e.use_arena(), items, e.word(size), *_latin(e))


def _latin(e: Emitter) -> tuple[Value, Value]:
    data, _, _, owner = constant_text(e, LATIN)
    return data, owner


@primitive
def from_words(site: Site, data: Operand, count: Operand, shift: Operand) -> Operand:
    """Make a string of characters that something else keeps alive."""
    return site.compute(STR, lambda e, *words: (*words, e.word(0)), data, count, shift)


@primitive
def text_hash(site: Site, text: Operand) -> Operand:
    """Return what `hash` gives in this process."""

    def emit(e: Emitter, s: Text) -> Value:
        code = e.call_shared("texts.python_hash", e.arena or e.word(0), *s)
        e.require(e.binary(ops.NE, code, -1), OUT_OF_MEMORY, s[1])
        return code

    return site.compute(INT, emit, text)


@primitive
def long_search(site: Site, text: Operand, part: Operand, start: Operand, end: Operand, step: Operand) -> Operand:
    """Return where the part first occurs between the bounds, or last if the step is -1. It takes linear time."""

    def emit(e: Emitter, s: Text, part: Text, start: Value, end: Value, step: Value) -> Value:
        words = _address(e, s, start), e.binary(ops.SUB, end, start), s[2], *part[:3], step
        found = e.call_shared("searches.search", *words)
        return e.select(e.binary(ops.LT, found, 0), found, e.binary(ops.ADD, found, start))

    return site.compute(INT, emit, text, part, start, end, step)


@primitive
def next_blank(site: Site, text: Operand, start: Operand, highest: Operand) -> Operand:
    """Find the next character that is at most `highest`, or that may be a space beyond ASCII, or else the end."""
    return site.compute(INT, lambda e, s, *rest: e.call_shared("searches.blank", *s[:3], *rest), text, start, highest)


@primitive
def in_python(site: Site, function: Operand, model: Operand, *operands: Operand) -> Operand:
    """Call a builtin, or the method of strings of that name. The result is of the class `model`."""
    from hussar.library.python.calls import call_python

    assert isinstance(function.type, Static) and isinstance(model.type, Static)
    callee = getattr(str, name) if (name := literal(function)) else function.type.value
    return call_python(site, callee, operands, {}, {str: STR, float: FLOAT, int: INT}[model.type.value], stores=False)


@primitive
def in_any_table(site: Site, tables: Operand, code: Operand) -> Operand:
    """Look a character up in CPython's tables of these names, by the functions of its macros. That needs no GIL."""
    names = (literal(tables) or "").split()

    def emit(e: Emitter, code: Value) -> Value:
        answers = [e.convert(ops.TRUNC, I32, e.invoke(f"_PyUnicode_Is{name}", code)) for name in names]
        return e.any_of([e.binary(ops.NE, answer, 0) for answer in answers])

    return site.compute(BOOL, emit, code)


def as_bytes(site: Site, text: Operand) -> Operand:
    """Return the bytes that a string of one-byte characters stands for."""
    return site.compute(BYTES, lambda e, words: words, as_text(site, text))


def is_utf8(options: Sequence[Operand], keywords: Mapping[str, Operand]) -> bool:
    """Whether these arguments of `encode` or `decode` ask for just what none do."""
    return not keywords and [literal(each) for each in options] in ([], ["utf-8"], ["utf8"])
