"""Chooses what a built module holds, compiles that for one platform, and packs the objects into a parcel.

The functions and ufuncs that have signatures must be built, or the build fails. The file's classes and plain functions
are carried where they can be: each is tried alone, stored and read back, and one that fails is left out with a note.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from hussar.building.carrying import carried, is_portable
from hussar.building.definitions import Definitions
from hussar.building.entries import add_function, in_plain_python
from hussar.building.image import Image
from hussar.building.pickling import C_FUNCTION, MOVE_IT, Pickler
from hussar.building.placeholders import Made
from hussar.building.ufuncs import add_ufunc
from hussar.building.ufuncs import in_plain_python as plain_ufunc
from hussar.errors import CompileError, Excerpt
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.runtime.ufuncs.base import Ufunc
from hussar.support.built.plain import unavailable
from hussar.support.built.portable import HEADER_BYTES
from hussar.support.built.reading import Parcel, Reader
from hussar.support.symbol_names import MEASURED
from hussar.types import object_layout
from hussar.types.callables import Jitted, SelfTyping

_EXAMPLE = '@hussar.jit("float64(float64[:], int64)")'
_SCALARS = (bool, int, float, complex, str, bytes, type(None))


class Contents:
    def __init__(self, module: ModuleType) -> None:
        if object.__basicsize__ != HEADER_BYTES:
            raise CompileError("a free-threaded Python cannot build modules", "Run `hussar build` with a usual one.")
        self.module, self.compiled = module, _compiled_of(module)
        self.blobs: dict[bytes, int] = {}  # the elements of arrays, which all parcels share
        self.notes: list[str] = []
        self._needs: set[str] = set()
        self._roots = [str(Path(module.__file__ or "").parent), *sorted(map(os.path.abspath, sys.path), key=len)[::-1]]
        self._definitions = Definitions(module, self.relative)
        for name, value in reversed(self.compiled.items()):
            self._definitions.built[id(value)] = name
        self._problems: dict[int, str | None] = {}  # of the classes that compiled code names
        self._python: dict[str, object] = {}
        for name, value in vars(module).items():
            if name not in self.compiled and self._is_offered(name, value):
                if not (problem := self._problem_with(value, self._python)):
                    self._python[name] = value
                    self.notes += [f"{name} is a plain class there"] * isinstance(value, SelfTyping)
                elif not name.startswith("_"):
                    self.notes.append(f"{name} is left out: {problem}")

    def relative(self, file: str) -> str:
        """Make a file's name relative, so that the module's bytes do not depend on where it was built."""
        root = next((root for root in self._roots if file.startswith(os.path.join(root, ""))), None)
        return file if root is None else file[len(os.path.join(root, "")) :].replace(os.sep, "/")

    def sources(self, start: str) -> dict[str, str]:
        """Return the files of Hussar that the parcels so far need, and the module `start`."""
        return carried([start, *self._needs])

    def compile_into(self, image: Image) -> Parcel:
        members: dict[str, object] = {}
        elsewhere = ELSEWHERE.set(image.target.byte_order)
        try:
            # So that the loader tests the whole layout of objects.
            image.name_symbol(f"{MEASURED}{object_layout.__name__}.TUPLE_ITEMS")
            for name, value in self.compiled.items():
                first = self._definitions.built[id(value)]
                members[name] = members[first] if first != name else self._add_checked(image, name, value)
        finally:
            ELSEWHERE.reset(elsewhere)
        measured = [symbol for symbol in image.plan.symbols.values() if symbol.startswith(MEASURED)]
        self._needs |= {symbol.removeprefix(MEASURED).rpartition(".")[0] for symbol in measured}
        return self._parcel(image.plan, members, image.later)

    def in_plain_python(self) -> Parcel:
        members: dict[str, object] = {}
        for name, value in self.compiled.items():
            self._definitions.adopt(value.py_func)
            member = plain_ufunc(value) if isinstance(value, Ufunc) else in_plain_python(name, value)
            if problem := self._problem_with(member):
                self.notes.append(f"{name} runs only where the module has code for it: {problem}")
                member = Made(unavailable, (name, problem))
            members[name] = members.get(self._definitions.built[id(value)], member)
        return self._parcel(None, members, [])

    def _parcel(self, plan: object, members: dict[str, object], later: list[object]) -> Parcel:
        survey, first = self._pickler(), self._pickler(self.blobs)
        survey.dump([plan, members, later])
        copies = {name: value for name, value in vars(self.module).items() if id(value) in survey.copied}
        members = {"__doc__": self.module.__doc__} | members | copies
        lazy = {name: value for name, value in self._python.items() if name not in members}
        listed = vars(self.module).get("__all__") or [name for name in vars(self.module) if not name.startswith("_")]
        public = [name for name in listed if name in members or name in lazy]
        first.dump((plan, members, list(lazy), public, list(survey.copied.values())))
        picklers = first, self._pickler(self.blobs, first), self._pickler(self.blobs, first)
        picklers[1].dump(later)
        picklers[2].dump(lazy)
        self._needs.update(*[pickler.needs for pickler in picklers])
        return picklers[0].stream.getvalue(), picklers[1].stream.getvalue(), picklers[2].stream.getvalue()

    def _pickler(self, blobs: dict[bytes, int] | None = None, after: Pickler | None = None) -> Pickler:
        return Pickler(self._definitions, {} if blobs is None else blobs, after)

    def _add_checked(self, image: Image, name: str, compiled: Any) -> object:
        """Add a function, and test that the objects which it names can be stored, so that a refusal can name it."""
        before, deferred = set(image.plan.objects), len(image.later)
        try:
            member = (add_ufunc if isinstance(compiled, Ufunc) else add_function)(image, name, compiled)
            named = [held for number, held in image.plan.objects.items() if number not in before]
            pickler = Pickler(self._definitions, {}, for_code=True)
            try:
                pickler.dump([member, named, image.later[deferred:]])
            except CompileError:
                raise
            except Exception as error:
                raise CompileError(f"this function names an object that cannot be stored: {error}") from None
            if not all(map(is_portable, pickler.needs)):
                raise CompileError("this function calls Python that needs the compiler, which a built module lacks")
            for value in pickler.passed_over:
                if id(value) not in self._problems:
                    self._problems[id(value)] = self._problem_with(value)
                if problem := self._problems[id(value)]:
                    raise CompileError(f"a built module cannot hold {value.__name__}: {problem}", MOVE_IT)
        except CompileError as error:
            raise CompileError(error.problem, error.advice, error.excerpts or _place_of(compiled.py_func)) from None
        return member

    def _is_offered(self, name: str, value: object) -> bool:
        """Return whether the module is to have this as plain Python, even if no compiled code names it."""
        if isinstance(value, type):
            return value.__module__ == self.module.__name__
        function = value.py_func if isinstance(value, Jitted) else value
        return not name.startswith("_") and (self._definitions.holds(function) or _is_constant(value))

    def _problem_with(self, value: object, named: dict[str, object] | None = None) -> str | None:
        """Store the value and read it back, and return why that fails. `named` gets its public globals."""
        blobs: dict[bytes, int] = {}
        pickler, name = self._pickler(blobs), self.module.__name__
        real, sys.modules[name] = sys.modules.get(name), self.module
        try:
            pickler.dump(value)
            if needed := sorted(home for home in pickler.needs if not is_portable(home)):
                return f"it needs {needed[0]}"
            sys.modules[name] = trial = ModuleType(name)  # so that what was stored by its name there is missed
            reader = Reader((b"", b"", b""), list(blobs), vars(trial), "")
            reader.ready = self.compiled
            reader.unpickled(pickler.stream.getvalue())
            if named is not None:
                scope = vars(self.module)
                named |= {key: scope[key] for key in vars(trial) if key[0] != "_" and key not in self.compiled}
        except CompileError as error:
            return error.problem
        except Exception as error:
            return f"{type(error).__name__}: {error}"
        finally:
            if real:
                sys.modules[name] = real
            else:
                del sys.modules[name]
        return None


def _compiled_of(module: ModuleType) -> dict[str, Any]:
    """Return the functions, methods and ufuncs that are to be built, by their dotted names."""
    found = {}
    for name, value in _attributes(module, ""):
        is_public = not name.rpartition(".")[2].startswith("_")
        if is_public and isinstance(value, C_FUNCTION) and hasattr(value, "py_func") and "." not in name:
            problem = f"{name} is a cfunc, and a built module cannot offer one"
            raise CompileError(problem, "To leave it out, start its name with an underscore.", _place_of(value.py_func))
        if (isinstance(value, Jitted) and value.declared) or (
            is_public and isinstance(value, Ufunc) and value._declared
        ):
            found[name] = value
    if not found:
        raise CompileError("no function has a signature", f"Give one to each that is to be built, as in {_EXAMPLE}.")
    return found


def _is_constant(value: Any) -> bool:
    return all(map(_is_constant, value)) if type(value) in (tuple, frozenset) else type(value) in _SCALARS


def _attributes(owner: Any, prefix: str) -> Iterator[tuple[str, Any]]:
    """Yield a module's attributes, and those of the classes that it defines."""
    home = owner.__module__ if prefix else owner.__name__
    for name, value in vars(owner).items():
        yield prefix + name, value.__func__ if isinstance(value, staticmethod | classmethod) else value
        if isinstance(value, type) and (value.__module__, value.__qualname__) == (home, prefix + name):
            yield from _attributes(value, f"{prefix}{name}.")


def _place_of(function: FunctionType) -> tuple[Excerpt]:
    return (Excerpt.at_start_of(function.__code__),)
