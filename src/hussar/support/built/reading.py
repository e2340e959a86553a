"""Unpickles the objects of a built module, each no sooner than it is needed, so that the import is quick.

A parcel has three pickles. The first is read at the import. The second has what native code calls only when it raises
or passes a call on, and the third has the file's classes and plain functions. Those two name objects of the first by
their places in its memo. An object that exists only at load time is stored as a call of one of the reader's methods.
"""

from __future__ import annotations

import io
import os
import pickle
import sys
from _thread import RLock
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

Parcel = tuple[bytes, bytes, bytes]
_LATER, _PYTHON = 1, 2


class _Unpickler(pickle.Unpickler):
    def __init__(self, content: bytes, find: Callable[[Any], object]) -> None:
        super().__init__(io.BytesIO(content))
        self._find = find

    def find_class(self, module: str, name: str, /) -> Any:
        if module.partition(".")[0] == "hussar":
            return getattr(__import__(module, fromlist=[name]), name)
        return super().find_class(module, name)

    def persistent_load(self, key: Any, /) -> object:
        return self._find(key)


class _Later(dict[int, object]):
    """Stands for a callable of the second pickle. The exit handler looks a reporter's entries up here."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read = read
        self._real: Any = None

    def __call__(self, /, *args: object, **kwargs: object) -> object:
        try:
            if self._real is None:
                self._real = self._read()
            result = self._real(*args, **kwargs)
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next  # as a native call leaves it
            raise
        if isinstance(self._real, dict) and len(self._real) != len(self):
            self.update(self._real)
        return result


class Reader:
    def __init__(self, parcel: Parcel, blobs: Sequence[bytes], namespace: dict[str, Any], folder: str) -> None:
        """Prepare to fill `namespace`. `folder` is where the source would lie."""
        self._parcel, self._blobs, self._namespace, self._folder = parcel, blobs, namespace, folder
        self._made: dict[Any, Any] = {}  # by key, which is a number for an object of the first pickle
        self._read: dict[int, Any] = {}
        self._lock = RLock()
        self._members: dict[str, Any] = {}  # a method's name has a dot
        self._lazy: Sequence[str] = ()
        self._public: list[str] = []
        self.ready: dict[str, Any] = {}  # the members, once they may be called

    def read_first(self) -> Any:
        """Read the members, and return the plan by which their code is linked."""
        unpickler = _Unpickler(self._parcel[0], self._find)
        plan, self._members, self._lazy, self._public, _ = unpickler.load()
        self._made |= unpickler.memo.copy()
        return plan

    def fill(self, namespace: dict[str, Any]) -> None:
        def find(name: str) -> object:
            if name == "__all__":
                return self._public
            if name not in self._lazy:
                raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
            with self._lock:
                return namespace.setdefault(name, self._python()[name])

        self.ready = self._members
        namespace.update({name: member for name, member in self._members.items() if "." not in name})
        if self._lazy:
            namespace.update(__getattr__=find, __dir__=lambda: list({*namespace, *self._lazy}))
        else:
            namespace["__all__"] = self._public

    def unpickled(self, content: bytes) -> Any:
        return _Unpickler(content, self._find).load()

    def _python(self) -> Any:
        """Read the third pickle. It binds globals one by one, so meanwhile other threads wait for the module."""
        module, lock = sys.modules.get(self.module_name()), self._lock
        if _PYTHON in self._read or type(module) is not ModuleType:
            return self._part(_PYTHON)

        class Waiting(ModuleType):
            def __getattribute__(self, name: str) -> Any:
                with lock:
                    return ModuleType.__getattribute__(self, name)  # by now it is no longer `Waiting`

        module.__class__ = Waiting
        try:
            return self._part(_PYTHON)
        finally:
            module.__class__ = ModuleType

    def _part(self, number: int) -> Any:
        with self._lock:
            if number not in self._read:
                self._read[number] = self.unpickled(self._parcel[number])
            return self._read[number]

    def _find(self, key: Any) -> object:
        if key not in self._made:
            self._made[key] = getattr(self, key[0])(*key[1:])
        return self._made[key]

    def namespace(self) -> dict[str, Any]:
        return self._namespace

    def module_name(self) -> str:
        return str(self._namespace["__name__"])

    def source_file(self, name: str) -> str:
        return os.path.join(self._folder, name)

    def blob(self, number: int) -> bytes:
        return self._blobs[number]

    def later(self, number: int) -> object:
        return _Later(lambda: self._part(_LATER)[number])

    def member(self, name: str, binds: bool) -> object:
        """Return a built function, or a Python function that calls it if it must bind or is not ready yet."""
        if name in self.ready and not binds:
            return self.ready[name]

        def call(*args: object, **kwargs: object) -> object:
            if name not in self.ready:
                raise ImportError(f"{name} is called while {self.module_name()} is being linked")
            return self.ready[name](*args, **kwargs)

        call.__name__, call.__qualname__, call.__module__ = name.rpartition(".")[2], name, self.module_name()
        return call
