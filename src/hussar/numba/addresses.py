"""`WrapperAddressProtocol`: an object that stands for a C function, by its address and its signature."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations.type_mapping import to_frontend
from hussar.frontend.declarations.type_objects import Signature, none
from hussar.types.callables import CFunction, SelfTyping
from hussar.types.core import NONE


class WrapperAddressProtocol(SelfTyping):
    """The base class of such objects. Each is asked for its address once, when the first call of it is compiled."""

    def __wrapper_address__(self) -> int:
        raise NotImplementedError

    def signature(self) -> Signature:
        raise NotImplementedError

    @cached_property
    def _c_function(self) -> CFunction:
        from hussar.library.foreign.pointers import to_ctypes

        result, parameters = self.signature()
        types = [to_frontend(each) for each in (result or none, *parameters)]
        if unfit := [type for type in types[types[0] == NONE :] if not to_ctypes(type)]:
            raise CompileError(f"a C function cannot pass {unfit[0]}", "Use real numbers, CPointer(...) and voidptr.")
        if not isinstance(address := self.__wrapper_address__(), int) or address <= 0:
            raise CompileError(f"the wrapper address of {self!r} must be a positive int, and is {address!r}")
        return CFunction(ctypes.CFUNCTYPE(*map(to_ctypes, types))(address))

    def typed_call(self, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        return site.apply(self._c_function, *operands, **keywords)
