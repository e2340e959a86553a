"""Numba's tree of modules, filled with ours, and `install`, which enters it under Numba's name."""

from __future__ import annotations

import os
import sys
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from hussar.frontend.declarations.type_objects import NPDatetime, NPTimedelta, Signature, as_dtype, from_dtype
from hussar.frontend.syntax import exec_sources
from hussar.numba import classes, config, decorators, errors, extending, special, structref, threads, typed, types
from hussar.numba.refused import PACKAGE, Refused, ignoring, refusing

_SIGNATURE = {"signature": lambda result, *args: Signature(result, args), "Signature": Signature}
_MODELS = {name: getattr(extending.models, name) for name in ("StructModel", "OpaqueModel")}
_DISPATCHER = {"Dispatcher": decorators.Dispatcher, "CPUDispatcher": decorators.Dispatcher}

_CGUTILS, _UNSAFE = "hussar.numba.llvm.cgutils", "hussar.numba.llvm.unsafe"
_LLVM_IR = ("hussar.numba.llvm.types", "hussar.numba.llvm.builder")

# A module of ours; or the names that a module has; or a tuple of the modules that have them, to be imported on demand.
# In the last two kinds, any other name is refused when it is used.
_TREE: dict[str, ModuleType | dict[str, Any] | tuple[str, ...]] = {
    "core": {},
    "core.types": types,
    **{f"core.types.{name}": types for name in ("abstract", "containers", "functions", "misc", "npytypes", "scalars")},
    "core.errors": errors,
    "core.config": config,
    "core.extending": extending,
    "core.decorators": decorators,
    "core.dispatcher": _DISPATCHER,
    "core.registry": _DISPATCHER,
    "core.typing": _SIGNATURE,
    "core.typing.templates": _SIGNATURE,
    "core.typing.typeof": {"typeof": types.typeof, "typeof_impl": extending.typeof_impl},
    "core.imputils": {"lower_builtin": extending.lower_builtin}
    | dict.fromkeys(("lower_cast", "lower_constant", "lower_getattr", "lower_setattr"), ignoring)
    | dict.fromkeys(("impl_ret_borrowed", "impl_ret_new_ref", "impl_ret_untracked"), lambda *args: args[-1]),
    "core.cgutils": (_CGUTILS,),
    "core.withcontexts": {"objmode_context": special.objmode},
    "core.datamodel": {"register_default": extending.register_model, **_MODELS},
    "core.datamodel.models": extending.models,
    "core.datamodel.registry": {"register_default": extending.register_model},
    "core.pythonapi": {name: getattr(extending, name) for name in ("NativeValue", "box", "unbox")},
    **{f"core.{name}": {} for name in ("ccallback", "compiler")},
    "core.caching": {"NullCache": object},
    "cpython": {},
    "cpython.unsafe": {},
    "cpython.unsafe.tuple": (_UNSAFE,),
    "cpython.unsafe.numbers": (_UNSAFE,),
    "cuda": {"is_available": lambda: False, "jit": refusing("numba.cuda.jit"), "gpus": ()},
    "experimental": {"jitclass": classes.jitclass},
    "experimental.jitclass": {"jitclass": classes.jitclass},
    "experimental.jitclass.base": {"JitClassType": classes.JitClassType},
    "experimental.structref": structref,
    "misc": {},
    "misc.special": special,
    "np": {},
    "np.arrayobj": (_CGUTILS,),
    "np.extensions": {"cross2d": special.cross2d},
    "np.linalg": {},
    "np.numpy_support": {
        "as_dtype": as_dtype,
        "from_dtype": from_dtype,
        "is_nonelike": lambda type: type is None or isinstance(type, types.NoneType | types.Omitted),
    },
    "np.types": {"NPDatetime": NPDatetime, "NPTimedelta": NPTimedelta},
    "np.ufunc": {},
    **{f"np.ufunc.{name}": {} for name in ("dufunc", "gufunc", "workqueue")},
    "np.ufunc.parallel": threads,
    "np.unsafe": {},
    "np.unsafe.ndarray": (_UNSAFE,),
    "typed.typedlist": typed,
    "typed.typeddict": typed,
}
_LLVMLITE: dict[str, dict[str, Any] | tuple[str, ...]] = {
    "llvmlite": {"__version__": "0.50.0"},
    **{f"llvmlite.ir{name}": _LLVM_IR for name in ("", ".types", ".values", ".builder", ".instructions", ".module")},
    "llvmlite.binding": ("hussar.numba.llvm.binding",),
}


def _missing(path: str, homes: tuple[str, ...], name: str) -> object:
    if name.startswith("__"):
        raise AttributeError(name)
    for home in homes:
        if name in (names := vars(import_module(home))):
            return names[name]
    return Refused(f"{path}.{name}")


def _module(name: str, path: str, contents: ModuleType | dict[str, Any] | tuple[str, ...]) -> ModuleType:
    if isinstance(contents, ModuleType):
        return contents
    module = ModuleType(name)
    names, homes = (contents, ()) if isinstance(contents, dict) else ({}, contents)
    spec = ModuleSpec(name, None, is_package=True)
    vars(module).update(names, __getattr__=partial(_missing, path, homes), __path__=[], __spec__=spec)
    return module


def _planted() -> dict[str, ModuleType]:
    """Enter the tree's modules in `sys.modules`, and return those at its top."""
    top: dict[str, ModuleType] = {}
    for path, contents in (_TREE | _LLVMLITE).items():
        known_as = path if path in _LLVMLITE else f"numba.{path}"
        module = sys.modules[f"{PACKAGE}.{path}"] = _module(f"{PACKAGE}.{path}", known_as, contents)
        parent, _, name = path.rpartition(".")
        (vars(sys.modules[f"{PACKAGE}.{parent}"]) if parent else top).setdefault(name, module)
    return top


SUBMODULES = _planted()
STAND_IN = os.path.join(os.path.dirname(__file__), "stand_in")  # has a `numba` and an `llvmlite` that call `install`


def install() -> None:
    """Make `import numba` give `hussar.numba`, here and in workers. Call this before importing what uses Numba."""
    if sys.modules.get("numba") not in (None, sys.modules[PACKAGE]):
        raise RuntimeError(
            "the real Numba is imported already, and libraries may hold parts of it. "
            "Call hussar.numba.install() before anything imports numba."
        )
    exec_sources.listen()
    for path in ("", *[f".{path}" for path in ("config", "errors", "extending", "typed", "types", *_TREE)]):
        sys.modules[f"numba{path}"] = sys.modules[PACKAGE + path]
    if sys.modules.get("llvmlite") is None:
        sys.modules.update({path: sys.modules[f"{PACKAGE}.{path}"] for path in _LLVMLITE})
    if STAND_IN not in sys.path:  # which multiprocessing and joblib hand to their workers
        sys.path.insert(0 if sys.flags.safe_path else 1, STAND_IN)
