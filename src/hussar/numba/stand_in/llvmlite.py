"""Hussar's stand-in for llvmlite: importing it calls `hussar.numba.install()`, which takes this module's place."""

import sys

import hussar.numba

del sys.modules[__name__]
hussar.numba.install()
