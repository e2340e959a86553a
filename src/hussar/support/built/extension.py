"""Fills an extension module, whose code the system's loader has mapped already."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Mapping, Sequence
from types import ModuleType

from hussar.support.built.linking import Linker
from hussar.support.built.reading import Parcel
from hussar.support.built.staleness import runs_newer_source


class Filler:
    """Links the code for the first module that it is given. A module that is imported again shares all with that."""

    def __init__(
        self,
        table: int,
        pieces: Sequence[int],
        probe: int | None,
        inputs: Mapping[str, int],
        blobs: Sequence[bytes],
        parcel: Parcel,
    ) -> None:
        self._table, self._pieces, self._probe = table, pieces, probe
        self._inputs, self._blobs, self._parcel = inputs, blobs, parcel
        self._linker: Linker | None = None

    def __call__(self, module: ModuleType) -> None:
        namespace, folder = vars(module), os.path.dirname(module.__file__ or "")
        if runs_newer_source(namespace, folder, self._inputs):
            return
        if not self._linker:
            linker = Linker(self._parcel, self._blobs, namespace, folder)
            words = linker.link(self._pieces, None if self._probe is None else self._pieces[self._probe])
            (ctypes.c_size_t * len(words)).from_address(self._table)[:] = [*words]
            self._linker = linker
        self._linker.fill(namespace)
