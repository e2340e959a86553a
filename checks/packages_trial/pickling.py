"""Pickles that are written under Numba, and read under whichever `numba` is imported."""

import io
import marshal
import sys
from types import CodeType

import cloudpickle
import numpy as np

LIVE = {}  # by id, the compiled functions that this process has pickled: it need not build them again
RECIPES = {}  # by id, how each ufunc was made: its function, and its decorator's name, arguments and options


def dumps(value):
    file = io.BytesIO()
    _Pickler(file, protocol=5).dump(value)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value):
        from numba import typed, types
        from numba.core.dispatcher import Dispatcher

        if isinstance(value, Dispatcher) or id(value) in RECIPES:
            return _reduced(value)
        if isinstance(value, CodeType):  # cloudpickle would drop its file's name
            return marshal.loads, (marshal.dumps(value),)
        if type(value) is np.ndarray and not value.flags.forc:
            return _strided, (value.copy(), value.flags.writeable)
        if isinstance(value, typed.List):
            return _typed_list, (value._dtype, list(value))
        if isinstance(value, typed.Dict):
            return _typed_dict, (value._dict_type.key_type, value._dict_type.value_type, dict(value))
        if isinstance(value, types.Array):
            return _type, ("Array", value.dtype, value.ndim, value.layout, not value.mutable)
        if isinstance(value, types.BaseAnonymousTuple):
            return _type, ("Tuple", value.types)
        if isinstance(value, types.ListType):
            return _type, ("ListType", value.item_type)
        if isinstance(value, types.Type) and hasattr(types, str(value)):
            return getattr, (types, str(value))
        return super().reducer_override(value)


def _reduced(compiled):
    if id(compiled) in RECIPES:
        function, *recipe = RECIPES[id(compiled)]
    else:
        function = compiled.py_func
        signatures = () if compiled._can_compile else (compiled.signatures,)
        recipe = "jit", signatures, {**compiled.targetoptions, "locals": compiled.locals}
    module = sys.modules.get(function.__module__)
    for name, value in vars(module).items() if module else ():
        if value is compiled:
            return getattr, (module, name)
    LIVE[id(compiled)] = compiled
    return _rebuilt, (id(compiled), function, *recipe)


def _rebuilt(key, function, decorator, arguments, options):
    import numba

    return LIVE[key] if key in LIVE else getattr(numba, decorator)(*arguments, **options)(function)


def _strided(values, writeable):
    view = values.repeat(2, axis=-1)[..., ::2]
    view.flags.writeable = writeable
    return view


def _type(name, *arguments):
    from numba import types

    return getattr(types, name)(*arguments)


def _typed_list(item_type, items):
    from numba import typed

    made = typed.List.empty_list(item_type)
    made.extend(items)
    return made


def _typed_dict(key_type, value_type, items):
    from numba import typed

    made = typed.Dict.empty(key_type, value_type)
    made.update(items)
    return made
