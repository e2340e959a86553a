"""Compares expressions with NumPy by class, dtype, memory order and bytes, and by what they do to their arguments."""

import copy
import re
from contextlib import suppress

import numpy as np
from frontend.oracle import define, outcome

import hussar


def shown(x):
    if isinstance(x, tuple | list):
        return type(x), list(map(shown, x))
    if isinstance(x, np.longlong):
        x = np.int64(x)
    if isinstance(x, dict):
        return shown(list(x.items()))
    if isinstance(x, np.ndarray | np.generic):
        bits = np.where(np.isnan(x), np.nan, x).astype(x.dtype) if x.dtype.kind == "f" else x
        return type(x), x.dtype, x.shape, x.flags.f_contiguous, repr(x) if x.dtype.names else bits.tobytes(), str(x)
    return type(x), repr(x)


def function(text, names, **scope):
    """Statements are separated by semicolons or lines, and the last is the result."""
    *lines, last = text.replace("; ", "\n").split("\n")
    return define("\n    ".join([f"def f({', '.join(names)}):", *lines, f"return {last}"]), **scope)


def _fresh(case):
    return {
        name: x if isinstance(x, np.ndarray) and x.base is not None else copy.deepcopy(x) for name, x in case.items()
    }


def check(text, *cases, decorator=hussar.jit, **scope):
    """Each case is a dict of arguments, of which the text takes those that it names."""
    names = [name for name in cases[0] if re.search(rf"\b{name}\b(?!')", text)]
    plain = function(text, names, **scope)
    compiled = decorator(plain)
    for case in cases:
        theirs, ours = ([given[name] for name in names] for given in (_fresh(case), _fresh(case)))
        assert shown(outcome(compiled, *ours)) == shown(outcome(plain, *theirs)), (text, theirs)
        assert shown(ours) == shown(theirs), text
    return compiled


def check_or_refused(text, *cases, **scope):
    """Typed code may leave it to dynamic code, but must not give another result."""
    with suppress(hussar.CompileError):
        check(text, *cases, **scope)
