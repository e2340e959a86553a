"""The object that `hussar.jit` makes of a function.

A call goes to the newest native entry, through the globals guard if the code has read any. `__call__` runs only when
one of those has changed or no entry accepts the call: it has an entry built, and calls that.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, MethodType
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Self, TypeVar

from hussar.driver.collector import preload
from hussar.errors import CompileError
from hussar.frontend.options import Options
from hussar.frontend.syntax.source import remember
from hussar.runtime.dispatch.vectorcall import with_vectorcall
from hussar.targets import host_cpu
from hussar.types.callables import Jitted
from hussar.types.core import Type
from hussar.types.semantics import CPYTHON, Semantics

if TYPE_CHECKING:
    from hussar.explain.explanation import Explanation
    from hussar.runtime.dispatch.kernel_table import KernelTable

P = ParamSpec("P")
R = TypeVar("R")


def _forwarded(name: str) -> property:
    """Make a property that reads and writes the plain function's attribute."""
    return property(lambda self: getattr(self.py_func, name), lambda self, value: setattr(self.py_func, name, value))


class Dispatcher(Jitted, Generic[P, R]):
    """A function that is compiled when it is called, once for each combination of argument types."""

    # What the entries need is in a slot, out of reach of code that copies or clears `__dict__`.
    __slots__ = ("__dict__", "__weakref__", "_kernel_tables", "_watch", "closed", "declared", "options", "py_func")
    py_func: Callable[P, R]
    _kernel_tables: list[KernelTable]  # the first one counts; racing threads may add more
    _watch: CellType  # see `hussar.runtime.globals.globals_guard`
    __defaults__ = _forwarded("__defaults__")
    __kwdefaults__ = _forwarded("__kwdefaults__")

    def __call__(self, /, *args: P.args, **kwargs: P.kwargs) -> R:
        try:
            entry, positional, named = self._kernel_table().prepare(self, args, kwargs)
        except (CompileError, TypeError, OverflowError) as refusal:
            refusal.__traceback__ = None  # it is about the caller's code, so Hussar's frames would only be noise
            raise
        try:
            return entry(*positional, **named)  # type: ignore[no-any-return]
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next  # as a warm call would leave it
            raise

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> str | tuple[object, ...]:
        from hussar.runtime.pickles.writing import reduced

        return reduced(self, self.options, vars(self), kind="jit", signatures=self.declared, closed=self.closed)

    def __setstate__(self, state: object) -> None:
        """Finish unpickling. A worker gets a new copy with each task, so the copies share their code in memory."""
        from hussar.runtime.pickles.writing import fill

        fill(self, state)
        self._kernel_table(in_memory=True).declare(self, self.declared, at_once=False)

    def __copy__(self, memo: object = None) -> Self:
        return self

    __deepcopy__ = __copy__

    def __repr__(self) -> str:
        return f"<hussar.jit function {self.py_func.__qualname__} at {id(self):#x}>"

    @property
    def signatures(self) -> list[tuple[Type, ...]]:
        """The argument types of each specialisation compiled so far, oldest first."""
        return self._compiled()

    def _compiled(self) -> list[tuple[Type, ...]]:
        return list(self._kernel_tables[0].signatures) if self._kernel_tables else []

    def compile(self, signature: object) -> Dispatcher[P, R]:
        """Compile a signature now. Calls whose arguments have its types will use it."""
        from hussar.frontend.declarations.signature_text import read_signature

        declared = read_signature(signature)
        if self.closed and declared.parameters not in self._compiled():
            raise RuntimeError(f"{self.py_func.__name__}() was given its signatures, and compiles no others")
        self._kernel_table().declare(self, [declared])
        return self

    def accepts(self, args: Sequence[object]) -> bool:
        """Compile for these positional arguments, and tell whether typed code takes them."""
        return self._kernel_table().accepts(self, args)

    def written_before_departing(self, args: Sequence[object]) -> frozenset[int]:
        """Compile for these arguments. If an int may overflow, list those that it may have written to by then."""
        return self._kernel_table().written_before_departing(self, args)

    def decline_with(self, decliner: Callable[[Exception], None]) -> None:
        """Make a call that native code cannot take return None, and tell the decliner why."""
        fallback = self._kernel_table().fallback
        assert fallback
        fallback.decliner = decliner

    def inspect_ir(self, signature: tuple[Type, ...] | None = None) -> str:
        """Return the optimised IR of one of `signatures`, or of all."""
        return self._listing(signature, lambda types: self._kernel_table().ir_text(types))

    def inspect_asm(self, signature: tuple[Type, ...] | None = None, *, target: str | None = None) -> str:
        """Return the assembly of one of `signatures`, or of all, for this CPU or for the named target."""
        return self._listing(signature, lambda types: self._kernel_table().assembly_text(types, target))

    def explain(self, signature: object = None, *, target: str | None = None, times: bool = False) -> Explanation:
        """Report what the compiler does for a signature, or for each of `signatures`, by source line."""
        from hussar.runtime.dispatch.explaining import explain

        return explain(self._kernel_table(), self._compiled(), self.declared, signature, target, times)

    def _listing(self, signature: tuple[Type, ...] | None, text_of: Callable[[tuple[Type, ...]], str]) -> str:
        name, known = self.py_func.__name__, self._compiled()
        if not known:
            raise ValueError(f"{name}() has not been compiled yet: call it once, so that its argument types are known")
        if signature is not None and signature not in known:
            raise ValueError(f"{signature!r} is not one of {name}.signatures, which are {known}")
        chosen = known if signature is None else [signature]
        return "\n".join(f"# {name}({', '.join(map(str, types))})\n{text_of(types)}" for types in chosen)

    def _kernel_table(self, in_memory: bool = False) -> KernelTable:
        if not self._kernel_tables:
            host_cpu()  # refuses an unknown system before anything relies on it
            preload("hussar.runtime.dispatch.kernel_table")
            from hussar.runtime.dispatch.kernel_table import KernelTable

            assert isinstance(self.py_func, FunctionType)
            self._kernel_tables.append(KernelTable(self.py_func, self.options, in_memory))
        return self._kernel_tables[0]


_NativeDispatcher = with_vectorcall(Dispatcher, f"{__name__}.Dispatcher")
# Each policy and the class of its dispatchers, by the name that pickles give it. `hussar.numba` adds its own.
POLICIES: dict[str, tuple[Semantics, type]] = {CPYTHON.name: (CPYTHON, _NativeDispatcher)}


def decorate(
    function: object, options: Options, signatures: object = None, cls: Any = _NativeDispatcher
) -> Dispatcher[Any, Any]:
    """Make a dispatcher. If there are `signatures`, one or a list, compile them now and no others later."""
    if isinstance(function, Jitted):
        function = function.py_func
    if not isinstance(function, FunctionType):
        raise TypeError(f"hussar.jit takes a function written with def or lambda, not {function!r}.{_advice(function)}")
    remember(function)
    dispatcher: Dispatcher[Any, Any] = cls()
    dispatcher.py_func, dispatcher.options, dispatcher._kernel_tables = function, options, []
    dispatcher.declared, dispatcher.closed, dispatcher._watch = (), False, CellType()
    functools.update_wrapper(dispatcher, function)
    if signatures is not None and signatures != []:
        from hussar.frontend.declarations.signature_text import read_signatures

        dispatcher.closed = True
        dispatcher._kernel_table().declare(dispatcher, read_signatures(signatures))
    return dispatcher


def left_plain(function: Any) -> Any:
    """Return the function as a decorator does when compiling is turned off: unchanged, but with a `py_func`."""
    if isinstance(function, FunctionType):
        vars(function)["py_func"] = function
    return function


def _advice(given: object) -> str:
    if isinstance(given, staticmethod | classmethod):
        return f" Put @{type(given).__name__} above @hussar.jit."
    return ""
