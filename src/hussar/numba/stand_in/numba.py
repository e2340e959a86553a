"""Hussar's stand-in for Numba: importing it calls `hussar.numba.install()`, which takes this module's place."""

import sys

import hussar.numba

del sys.modules[__name__]
hussar.numba.install()
