"""The layout of a generalised ufunc, such as "(m,n),(n)->(m)"."""

from __future__ import annotations

import re

from hussar.tuples import NamedTuple

_AXIS = r"(?:[A-Za-z_]\w*|[1-9]\d*)\??"
_CORE = rf"\((?:{_AXIS}(?:,{_AXIS})*)?\)"
_CORES = rf"{_CORE}(?:,{_CORE})*"


class CoreLayout(NamedTuple):
    text: str
    inputs: int
    cores: tuple[tuple[str, ...], ...]  # the names of each operand's last axes

    @property
    def axes(self) -> list[str]:
        """The names of the axes, in the order in which NumPy hands their lengths to a loop."""
        return list(dict.fromkeys([axis for core in self.cores for axis in core]))


def read_layout(text: object) -> CoreLayout:
    tight = "".join(text.split()) if isinstance(text, str) else ""
    if not re.fullmatch(f"{_CORES}->(?:{_CORES})?", tight, re.ASCII):
        raise ValueError(f'{text!r} is not a layout, such as "(m,n),(n)->(m)"')
    cores = [tuple(re.findall(r"\w+", core)) for core in re.findall(_CORE, tight)]
    return CoreLayout(tight.removesuffix("->"), tight.partition("->")[0].count("("), tuple(cores))
