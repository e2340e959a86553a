"""DWARF's numbers: seven bits to a byte, from the lowest, and the eighth set in all but the last."""

from __future__ import annotations


def unsigned(number: int) -> bytes:
    return _groups(number, number.bit_length())


def signed(number: int) -> bytes:
    return _groups(number, max(number, ~number).bit_length() + 1)


def _groups(number: int, bits: int) -> bytes:
    return bytes([number >> low & 0x7F | (low + 7 < bits) << 7 for low in range(0, bits or 1, 7)])
