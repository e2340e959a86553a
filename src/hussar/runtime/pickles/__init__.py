"""The pickle of a compiled function or a ufunc. It holds source and values, and no code, so any CPU can open it.

It is a stored format, which every later release must read: a call of `hussar._unpickle(VERSION, recipe)`, and then the
state of `functions.py`. Both are plain data, in which anything else of Hussar's has its public name. The values are in
the state, as they may lead back to the object. `tests/runtime/version1*.pickle` are samples, and are never made again.
"""

VERSION = 1
