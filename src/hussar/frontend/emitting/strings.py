"""Emits the words of a constant string, which is read in place."""

from __future__ import annotations

from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir.function import Value
from hussar.types import string_layout
from hussar.types.string_layout import compact, shift_of

Text = tuple[Value, Value, Value, Value]  # the words of a `Str`


def constant_text(b: ObjectBuilder, text: str | bytes) -> Text:
    text = text.decode("latin-1") if isinstance(text, bytes) else text
    owner = b.address_of(compact(text))
    data = b.at(owner, b.measured(string_layout.__name__, "ASCII_DATA" if text.isascii() else "OTHER_DATA"))
    return data, b.word(len(text)), b.word(shift_of(text)), owner
