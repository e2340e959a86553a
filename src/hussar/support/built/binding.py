"""Binds the arguments of a call of a built function, as Python would for the function's source."""

from __future__ import annotations

from collections.abc import Callable

from hussar.tuples import NamedTuple


class Parameters(NamedTuple):
    function: str
    names: tuple[str, ...]
    twin: str  # see `hussar.runtime.dispatch.binding.twin_source`
    defaults: tuple[object, ...] | None
    keyword_defaults: dict[str, object] | None

    def binder(self) -> Callable[..., list[object]]:
        twin = eval(self.twin, {})
        twin.__qualname__, twin.__defaults__, twin.__kwdefaults__ = self.function, self.defaults, self.keyword_defaults
        return twin  # type: ignore[no-any-return]


def with_keywords(parameters: Parameters, first: Callable[..., object], module: str, doc: str | None) -> object:
    """Wrap the entry of a function that has `*args` or keyword-only parameters, so that Python binds them."""
    bind = parameters.binder()

    def call(*args: object, **kwargs: object) -> object:
        return first(*bind(*args, **kwargs))

    call.__name__ = call.__qualname__ = parameters.function
    call.__module__, call.__doc__, vars(call)["__wrapped__"] = module, doc, bind
    return call
