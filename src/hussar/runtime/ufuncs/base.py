"""What the objects that `vectorize` and `guvectorize` make have in common.

Each stands before real ufuncs, which do the broadcasting and casting. With signatures there is one, which has a loop
for each. Without, there is one for each combination of argument types, so that no call's result depends on the calls
before it. An operand with an `__array_ufunc__` of its own is handed this object, which unlike a real ufunc can still
compile, and can be pickled.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from numbers import Complex
from types import FunctionType
from typing import Any, Self, cast

import numpy as np

import hussar
from hussar.driver.code_provider import COMPILING, CodeProvider
from hussar.driver.native import Native
from hussar.driver.symbols import measure_thread
from hussar.errors import CompileError
from hussar.frontend.declarations.signature_text import read_signatures
from hussar.frontend.inference.namespace import BEING_DECORATED
from hussar.frontend.options import Options
from hussar.runtime.dispatch.dispatcher import decorate
from hussar.runtime.dispatch.kernel_table import KernelTable
from hussar.runtime.ufuncs.destination import Destination, this_process
from hussar.runtime.ufuncs.typing_calls import element_in
from hussar.support.matching import Declared
from hussar.support.ufuncs.numpy_ufunc import UfuncShape, numpy_ufunc
from hussar.support.ufuncs.plain import Raising
from hussar.tuples import NamedTuple
from hussar.types.arrays import ELEMENTS, scalar_of
from hussar.types.callables import SelfTyping
from hussar.types.core import PYTHON_NUMBERS
from hussar.types.encoded import ScalarType

_PLAIN = {np.ndarray, *PYTHON_NUMBERS, *[element.scalar_class for element in ELEMENTS]}


class UfuncLoop(NamedTuple):
    signature: Declared
    elements: tuple[ScalarType, ...]  # of each input and output
    native: Native
    recursive: bool
    writes_inputs: bool = False  # on inputs that are not named as writable


class Ufunc(SelfTyping):
    nin: int
    nout: int
    signature: str | None = None
    identity: object = None
    __name__: str
    _kind: str  # the name of its decorator
    _plain = False  # whether its loops call the Python function

    def __init__(self, function: object, options: Options, signatures: object, settings: Sequence[object]) -> None:
        """Wrap the function. `settings` are the further arguments of the subclass, for pickles and the cache."""
        self._jitted = decorate(function, options)
        assert isinstance(self._jitted.py_func, FunctionType)
        self.py_func = self._jitted.py_func
        functools.update_wrapper(self, self.py_func, updated=())
        self._compiling = KernelTable(self.py_func, options).compiling
        self._declared = [] if signatures is None else read_signatures(signatures)
        self._settings = settings
        self._loops: list[UfuncLoop] = []
        self._ufuncs: dict[object, np.ufunc] = {}  # by the arguments' types
        self._only: np.ufunc | None = None  # if there are signatures
        self._recursive = self._writes_inputs = False
        self._provider = CodeProvider()
        self._plain |= hussar._is_set("HUSSAR_DISABLE")
        # NumPy, pandas and Dask take a ufunc that has the name of one of NumPy's, or of an operator, to be that.
        name = self.__name__
        self._label = f"{name} (vectorized)" if name in vars(np) or f"__{name}__" in vars(operator) else name

    def made_of(self) -> tuple[object, ...]:
        function = self.py_func
        return function, function.__defaults__, self._jitted.options, tuple(self._declared), *self._settings

    def _compile_declared(self) -> None:
        with COMPILING:
            BEING_DECORATED[self.py_func] = self
            try:
                self._declared_ufunc()
            finally:
                del BEING_DECORATED[self.py_func]

    def _declared_ufunc(self) -> np.ufunc | None:
        """Return the ufunc for the declared signatures, if any. Every call starts here, and drops outdated loops."""
        seen = self._provider.bindings  # which another thread replaces if it compiles meanwhile
        if self._provider.is_unchanged() and ((only := self._only) or not self._declared):
            if self._provider.bindings is seen:
                return only
        with COMPILING:
            self._provider.refresh(self._forget)
            if self._declared and not self._only:
                self._only = self._compile(self._declared)
            return self._only

    def _forget(self) -> None:
        self._loops, self._ufuncs, self._only = [], {}, None

    def _compile(self, signatures: Sequence[Declared]) -> np.ufunc:
        loops = []
        for signature in signatures:
            with self._compiling(signature.parameters):
                build = functools.partial(self._loop_here, signature)
                what = ("loop", self, signature)
                loops.append(build() if self._plain else self._provider.obtain(what, build, self._jitted.options.cache))
        self._writes_inputs |= any(loop.writes_inputs for loop in loops)
        self._recursive |= any(loop.recursive for loop in loops)
        if self._recursive:
            measure_thread()
        ufunc = self._gathered(loops)
        self._loops += loops
        return ufunc

    def _gathered(self, loops: Sequence[UfuncLoop]) -> np.ufunc:
        ufunc = numpy_ufunc(self.shape(), [([x.name for x in loop.elements], loop.native) for loop in loops])
        return cast(np.ufunc, Raising(ufunc)) if self._plain else ufunc

    def _loop_here(self, signature: Declared) -> UfuncLoop:
        return self.loop(signature, this_process())

    def loop(self, signature: Declared, to: Destination) -> UfuncLoop:
        raise NotImplementedError

    def shape(self) -> UfuncShape:
        raise NotImplementedError

    def _run(self, method: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Call a method of the real ufunc. No operand overrides `__array_ufunc__`."""
        raise NotImplementedError

    def _for_types(self, signature: Declared) -> np.ufunc:
        with self._compiling(signature.parameters):
            self._provider.refresh(self._forget)
            if signature not in self._ufuncs:
                self._ufuncs[signature] = self._compile([signature])
            return self._ufuncs[signature]

    def _element(self, operand: Any) -> ScalarType:
        try:
            return element_in(scalar_of(np.asarray(operand).dtype.newbyteorder("=")))
        except CompileError as error:
            raise TypeError(f"{self.__name__}(): {error.problem}") from None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if kwargs or self._recursive or not _PLAIN.issuperset(map(type, args)):
            return self._dispatch("__call__", args, kwargs)
        return self._run("__call__", args, kwargs)

    def _dispatch(self, method: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Follow NEP 13: ask subclasses before their bases, and otherwise ask from left to right."""
        if method == "__call__":
            if not self.nin <= len(args) <= self.nargs:
                raise TypeError(f"{self.__name__}() takes from {self.nin} to {self.nargs} arguments, not {len(args)}")
            if len(args) > self.nin:
                if "out" in kwargs:
                    raise TypeError("cannot specify 'out' as both a positional and keyword argument")
                args, kwargs["out"] = args[: self.nin], (*args[self.nin :], *[None] * (self.nargs - len(args)))
        out = kwargs.pop("out", None)
        outs = out if isinstance(out, tuple) else (out,)
        if any(each is not None for each in outs):
            kwargs["out"] = outs
        asked: dict[Any, Any] = {type(x): x for x in (*args, *outs, kwargs.get("where")) if _overrides(type(x))}
        if not asked:
            if self._recursive:
                measure_thread()
            return self._run(method, args, kwargs)
        names = ", ".join(cls.__name__ for cls in asked)
        if any(cls.__array_ufunc__ is None for cls in asked):
            raise TypeError(f"an operand does not support ufuncs (__array_ufunc__=None): {names}")
        shown = self if self._label == self.__name__ else _Labelled(self, self._label)
        while asked:
            cls = next(cls for cls in asked if not any(other is not cls and issubclass(other, cls) for other in asked))
            if (result := cls.__array_ufunc__(asked.pop(cls), shown, method, *args, **kwargs)) is not NotImplemented:
                return result
        raise TypeError(
            f"operand types all returned NotImplemented from __array_ufunc__({self!r}, {method!r}): {names}"
        )

    def reduce(self, array: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._dispatch("reduce", [array], _named(args, "axis dtype out keepdims initial where", kwargs))

    def accumulate(self, array: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._dispatch("accumulate", [array], _named(args, "axis dtype out", kwargs))

    def reduceat(self, array: Any, /, indices: Any, *args: Any, **kwargs: Any) -> Any:
        return self._dispatch("reduceat", [array, indices], _named(args, "axis dtype out", kwargs))

    def outer(self, a: Any, b: Any, /, **kwargs: Any) -> Any:
        return self._dispatch("outer", [a, b], kwargs)

    def at(self, a: Any, indices: Any, /, *b: Any) -> Any:
        return self._dispatch("at", [a, indices, *b], {})

    @property
    def nargs(self) -> int:
        return self.nin + self.nout

    @property
    def ntypes(self) -> int:
        return len(self.types)

    @property
    def types(self) -> list[str]:
        self._declared_ufunc()
        codes = ["".join(np.dtype(element.name).char for element in loop.elements) for loop in self._loops]
        return list(dict.fromkeys([f"{each[: self.nin]}->{each[self.nin :]}" for each in codes]))

    def __repr__(self) -> str:
        return f"<hussar ufunc {self.__name__!r}>"

    def __reduce__(self) -> str | tuple[object, ...]:
        from hussar.runtime.pickles.writing import reduced

        return reduced(
            self, self._jitted.options, {}, kind=self._kind, signatures=self._declared, settings=self._settings
        )

    def __setstate__(self, state: object) -> None:
        from hussar.runtime.pickles.writing import fill

        fill(self, state)
        self._provider.in_memory = True

    def __copy__(self, memo: object = None) -> Self:
        return self

    __deepcopy__ = __copy__


def _named(args: Sequence[object], names: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    given = dict(zip(names.split(), args, strict=False))
    if len(given) < len(args) or not given.keys().isdisjoint(kwargs):
        raise TypeError(f"the further arguments are {names.replace(' ', ', ')}, each at most once")
    return given | kwargs


def identity_value(identity: object) -> object:
    """Check a decorator's `identity`, and return the ufunc's attribute of that name."""
    if not (identity is None or isinstance(identity, Complex | np.bool_) or identity == "reorderable"):
        raise ValueError(f"identity is a number, None or 'reorderable', not {identity!r}")
    return None if isinstance(identity, str) else identity


def _overrides(cls: type) -> bool:
    return getattr(cls, "__array_ufunc__", np.ndarray.__array_ufunc__) is not np.ndarray.__array_ufunc__


class _Labelled:
    """A ufunc under another name."""

    def __init__(self, ufunc: Ufunc, name: str) -> None:
        self._ufunc, self.__name__ = ufunc, name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ufunc, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._ufunc(*args, **kwargs)

    def __reduce__(self) -> tuple[object, ...]:
        return _Labelled, (self._ufunc, self.__name__)
