"""Hussar's own `NamedTuple` behaves as the standard one, in all that the compiler uses."""

from __future__ import annotations

import copy
import pickle
import typing

import pytest

from hussar import tuples


class Ours(tuples.NamedTuple):
    x: int
    y: str = "a"

    def doubled(self):
        return self._replace(x=2 * self.x)


class Theirs(typing.NamedTuple):
    x: int
    y: str = "a"

    def doubled(self):
        return self._replace(x=2 * self.x)


@pytest.mark.parametrize(
    "use",
    [
        lambda cls: (cls(1), cls(y="b", x=2).y, cls._fields, cls(1) == (1, "a"), hash(cls(1))),
        lambda cls: (cls(3).doubled(), pickle.loads(pickle.dumps(cls(1))), copy.deepcopy(cls(1, "c"))),
    ],
)
def test_it_gives_what_the_standard_one_gives(use):
    assert repr(use(Ours)) == repr(use(Theirs)).replace("Theirs", "Ours")


def test_wrong_fields_are_refused():
    with pytest.raises(TypeError, match="'x'"):
        Ours()
    with pytest.raises(ValueError, match="no field z"):
        Ours(1)._replace(z=1)
    with pytest.raises(AttributeError):
        Ours(1).x = 2
