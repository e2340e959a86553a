"""What stands, among a built module's objects, for those that exist only once it is imported."""

from __future__ import annotations

from collections.abc import Callable

from hussar.tuples import NamedTuple


class AtLoad:
    """The result of a method of the module's `Reader`."""

    def __init__(self, method: str, *arguments: object) -> None:
        self.key = (method, *arguments)


class Made(NamedTuple):
    """The result of a call."""

    function: Callable[..., object]
    arguments: tuple[object, ...]


MODULE_NAME, NAMESPACE = AtLoad("module_name"), AtLoad("namespace")
