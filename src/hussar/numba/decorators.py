"""`jit` and `njit`, with Numba's options, and the attributes that Numba's dispatchers have."""

from __future__ import annotations

import functools
import sys
from collections.abc import Mapping
from types import FunctionType
from typing import Any, TextIO

import hussar
from hussar.frontend.declarations.type_mapping import from_frontend, to_frontend
from hussar.frontend.declarations.type_objects import Signature
from hussar.frontend.options import Options
from hussar.numba import config
from hussar.numba.policy import NumbaSemantics
from hussar.numba.refused import postponing
from hussar.numba.registered.registries import MODELS, has_typeof, taken
from hussar.runtime.dispatch import dispatcher
from hussar.runtime.dispatch.vectorcall import with_vectorcall
from hussar.support.matching import Declared
from hussar.types.core import NONE, Type

_FLAGS = {"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}
_LIBERTIES = {"reassoc", "contract", "afn"}  # what Hussar's fastmath takes, all or none
_WITHOUT_EFFECT = {
    *("nopython", "boundscheck", "inline", "forceinline", "debug", "looplift", "target_backend", "_nrt"),
    *("no_rewrites", "no_cpython_wrapper", "no_cfunc_wrapper", "_dbg_extend_lifetimes", "_dbg_optnone"),
}


class _UnknownOption(TypeError, KeyError):
    """Numba raises KeyError for it."""


def options_of(
    *,
    fastmath: Any = False,
    error_model: str = "python",
    locals: Mapping[str, Any] | None = None,
    cache: object = False,
    nogil: object = False,
    parallel: object = False,
    **others: object,
) -> Options:
    if unknown := others.keys() - _WITHOUT_EFFECT:
        raise _UnknownOption(f"Unrecognized options: {', '.join(sorted(unknown))}")
    if error_model not in ("python", "numpy"):
        raise ValueError(f"error_model must be 'python' or 'numpy', not {error_model!r}")
    if isinstance(fastmath, set | frozenset | dict):
        flags = {flag for flag in fastmath if not isinstance(fastmath, dict) or fastmath[flag]}
        if flags - _FLAGS:
            raise ValueError(f"Unrecognized fastmath flags: {', '.join(sorted(map(str, flags - _FLAGS)))}")
        fastmath = "fast" in flags or flags >= _LIBERTIES
    return Options(
        fastmath=bool(fastmath),
        semantics=NumbaSemantics(raises=error_model == "python"),
        locals=tuple([(name, _declared(type)) for name, type in (locals or {}).items()]),
        cache=bool(cache),
        nogil=bool(nogil),
        parallel=bool(parallel),
    )


def _declared(type: Any) -> Any:
    if isinstance(type, str):
        from hussar.frontend.declarations.signature_text import read_signature

        return read_signature(f"({type},)").parameters[0]
    return to_frontend(type)


class CompileResult:
    """What Numba keeps of one compiled signature."""

    objectmode = False

    def __init__(self, signature: Signature, owner: Dispatcher, types: tuple[Type, ...]) -> None:
        self.signature, self._owner, self._types = signature, owner, types

    @property
    def entry_point(self) -> Any:
        """A function that runs this signature's code, and converts its arguments to it."""
        table = self._owner._kernel_table()
        if self._types not in table.entry_points:
            made = dispatcher.decorate(self._owner, self._owner.options, None, _NativeDispatcher)
            with table.compiling(self._types):
                made._kernel_table().adopt(made, self._types, table._kernel(self._types))
            table.entry_points[self._types] = made
        return table.entry_points[self._types]


class Dispatcher(dispatcher.Dispatcher[..., Any]):
    """A dispatcher with Numba's attributes. Its signatures are made of Numba's type objects."""

    __slots__ = ()
    targetoptions: dict[str, Any]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Take a call that no entry has accepted. There may be one for the members of a registered type."""
        try:
            if MODELS and any(map(has_typeof, map(type, (*args, *kwargs.values())))):
                given = [*map(taken, args), *map(taken, kwargs.values())]
                if not any(map(has_typeof, map(type, given))):
                    return self(*given[: len(args)], **dict(zip(kwargs, given[len(args) :], strict=True)))
            return super().__call__(*args, **kwargs)
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next  # as a warm call would leave it
            raise

    @property
    def is_inlined(self) -> bool:  # type: ignore[override]
        return bool(vars(self).get("targetoptions", {}).get("inline") == "always")

    @property
    def signatures(self) -> list[Any]:
        return [signature.args for signature in self.nopython_signatures]

    @property
    def nopython_signatures(self) -> list[Signature]:
        return [each.signature for each in self._results()]

    @property
    def overloads(self) -> dict[Any, CompileResult]:
        return {each.signature.args: each for each in self._results()}

    def _results(self) -> list[CompileResult]:
        kernels = self._kernel_tables[0].kernels if self._kernel_tables else {}
        results = {each.parameters: each.result for each in self.declared} | {t: k.result for t, k in kernels.items()}
        known = {types: result for types in self._compiled() if (result := results.get(types))}
        spelled = {t: Signature(from_frontend(result), tuple(map(from_frontend, t))) for t, result in known.items()}
        return [CompileResult(each, self, types) for types, each in spelled.items()]

    def get_overload(self, sig: Any) -> Any:
        return self.overloads[sig.args if isinstance(sig, Signature) else tuple(sig)].entry_point

    def recompile(self) -> None:
        """Read the globals again."""
        self._kernel_table().renew(self)

    def disable_compile(self, val: bool = True) -> None:
        known = [each.parameters for each in self.declared]
        self.declared += tuple([Declared(types) for types in self._compiled() if types not in known])
        self.closed = val

    def enable_caching(self) -> None:
        self.options = self._kernel_table().options = self.options._replace(cache=True)

    def inspect_types(self, file: TextIO | None = None, signature: Any = None) -> None:
        """Print each signature, and its optimised IR."""
        for types, each in zip(self._compiled(), self.nopython_signatures, strict=True):
            if signature in (None, each.args):
                print(f"{self.py_func.__name__} {each}\n{self.inspect_ir(types)}", file=file)

    def _listing(self, signature: Any, text_of: Any) -> str:
        own = dict(zip(self.signatures, self._compiled(), strict=True))
        return super()._listing(own.get(signature, signature), text_of)


_NativeDispatcher = with_vectorcall(Dispatcher, f"{__name__}.Dispatcher")
for _semantics in (NumbaSemantics(raises=True), NumbaSemantics(raises=False)):
    dispatcher.POLICIES[_semantics.name] = _semantics, _NativeDispatcher


def jit(signature_or_function: Any = None, locals: Mapping[str, Any] | None = None, **options: Any) -> Any:
    """Compile as `hussar.jit` does, with Numba's arithmetic and options. `forceobj=True` leaves the function plain."""
    forceobj = options.pop("forceobj", False)
    if forceobj and options.get("nopython"):
        raise ValueError("Only one of 'nopython' or 'forceobj' can be True.")
    chosen = options_of(locals=locals, **options)
    bare = callable(signature_or_function) and not isinstance(signature_or_function, Signature)
    signatures = None if bare else signature_or_function
    compiled = postponing(lambda function: dispatcher.decorate(function, chosen, signatures, _NativeDispatcher))

    def decorator(function: Any) -> Any:
        if config.DISABLE_JIT or hussar._is_set("HUSSAR_DISABLE"):
            return dispatcher.left_plain(function)
        made = _interpreted(function) if forceobj else compiled(function)
        made.targetoptions = {"nopython": not forceobj, **options}
        return made

    return decorator(signature_or_function) if bare else decorator


def njit(signature_or_function: Any = None, locals: Mapping[str, Any] | None = None, **options: Any) -> Any:
    return jit(signature_or_function, locals, **options | {"nopython": True, "forceobj": False})


def compiled(function: Any, **options: Any) -> Any:
    """Decorate a function that only works compiled, whatever the settings say."""
    made: Any = dispatcher.decorate(function, options_of(**options), None, _NativeDispatcher)
    made.targetoptions = {"nopython": True, **options}
    return made


def cfunc(sig: Any, locals: Mapping[str, Any] | None = None, **options: Any) -> Any:
    """Make a C function as `hussar.cfunc` does, except that after an exception a float result is 0, as in Numba."""
    from hussar.frontend.declarations.signature_text import read_signature
    from hussar.library.foreign.pointers import to_ctypes
    from hussar.runtime.cfunc import decorator

    chosen = options_of(locals=locals, **options)
    declared = Declared(()) if isinstance(sig, FunctionType) else read_signature(sig)  # which `decorator` refuses
    result = declared.result or NONE

    def decorate(function: Any) -> Any:
        if all(map(to_ctypes, [*declared.parameters, *[result] * (result != NONE)])):
            made = decorator(sig, chosen, 0.0)(function)
            made._wrapper_address = made.address
        else:  # C cannot call it, but compiled code and Python can
            made = dispatcher.decorate(function, chosen, [declared], _NativeDispatcher)
        made._pyfunc = made.py_func
        made._sig = Signature(from_frontend(result), tuple(map(from_frontend, declared.parameters)))
        return made

    return postponing(decorate)


def jit_module(**options: Any) -> None:
    """Decorate each plain function that the calling module has defined so far."""
    scope = sys._getframe(1).f_globals
    for name, value in scope.items():
        if isinstance(value, FunctionType) and value.__globals__ is scope:
            scope[name] = jit(value, **options)


def _interpreted(function: Any) -> Any:
    wrapper: Any = functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))
    wrapper.py_func = function
    return wrapper
