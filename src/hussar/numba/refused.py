"""Stand-ins for the parts of Numba that Hussar lacks. A library may import and define them; only a use raises."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, NoReturn

from hussar.errors import CompileError

PACKAGE = __name__.rpartition(".")[0]
_ADVICE = "Hussar has no LLVM. Its docs/numba.md lists what is missing."
_NEEDS_NUMBA = "Use the real Numba for this. Hussar's docs/extending.md lists what a library's types may use."


class Refused:
    """Raises when it is called, or when code that names it is compiled. It can be a base class."""

    def __init__(self, name: str, error: CompileError | None = None) -> None:
        self.__name__ = name
        self._error = error or CompileError(f"{name} is not supported", _ADVICE)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise CompileError(self._error.problem, self._error.advice, self._error.excerpts)

    __getitem__ = __call__  # as in the launch of a CUDA kernel
    __iter__ = None

    def __getattr__(self, name: str) -> Refused:
        if name.startswith("_"):
            raise AttributeError(name)
        return Refused(f"{self.__name__}.{name}", self._error)

    def __mro_entries__(self, bases: object) -> tuple[()]:
        return ()

    def __repr__(self) -> str:
        return f"<{self.__name__}, which Hussar does not support>"


def is_installed() -> bool:
    """Whether `import numba` gives Hussar's."""
    return sys.modules.get("numba") is sys.modules[PACKAGE]


def needing_numba(error: Exception) -> CompileError:
    """Make the error for a library whose own code generation has met something that Hussar lacks."""
    from traceback import walk_tb

    if isinstance(error, CompileError) and error.advice == _NEEDS_NUMBA:
        return error
    problem = error.problem if isinstance(error, CompileError) else f"{type(error).__name__}: {error}"
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != "hussar" and package not in sys.stdlib_module_names:
            place = f"{frame.f_code.co_filename}:{line}"
            return CompileError(
                f"{package} generates LLVM in a way that Hussar lacks. At {place}, {problem}", _NEEDS_NUMBA
            )
    return CompileError(problem, _NEEDS_NUMBA)


def refusing(name: str) -> Callable[..., Any]:
    """Make a decorator, with or without options, whose result is a `Refused`."""

    def decorator(subject: object = None, *args: object, **options: object) -> Any:
        if isinstance(subject, FunctionType | type):
            return Refused(f"`{subject.__name__}`, which is made with {name},")
        return decorator

    return decorator


def postponing(decorator: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Wrap a decorator so that, under `install()`, a compile error is raised on first use and not on import."""

    def patient(function: Any) -> Any:
        try:
            return decorator(function)
        except CompileError as error:
            if not is_installed():
                raise
            stand_in: Any = Refused(function.__name__, error)
            stand_in.py_func, stand_in.__doc__ = function, function.__doc__
            return stand_in

    return patient


def ignoring(*args: object, **options: object) -> Callable[[Any], Any]:
    """Stand in for a decorator that only teaches Numba a type. Compiled code refuses values of that type by name."""
    return lambda subject: subject
