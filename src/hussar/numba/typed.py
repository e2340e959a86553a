"""Numba's typed containers."""

from hussar.numba.refused import Refused

List, Dict = Refused("numba.typed.List"), Refused("numba.typed.Dict")
