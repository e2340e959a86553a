"""`vectorize`: a function of numbers as a ufunc."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from inspect import CO_VARARGS
from typing import Any

import numpy as np

from hussar.driver.backends import host_backend
from hussar.driver.code_provider import COMPILING
from hussar.driver.compiler import optimised
from hussar.errors import CompileError
from hussar.frontend.declarations.signatures import call_as
from hussar.frontend.inference.binding import bind
from hussar.frontend.options import Options
from hussar.frontend.registry import ITEM, NotApplicable
from hussar.frontend.site import Site, number_of
from hussar.frontend.translate import translate
from hussar.frontend.typed import Operand
from hussar.library.arrays.elementwise import scalar_if_rankless, write_out
from hussar.library.arrays.kernels import COSTLY, mapped
from hussar.library.arrays.operands import as_array, in_memory, is_given, is_sequence
from hussar.runtime.ufuncs.base import Ufunc, UfuncLoop, identity_value
from hussar.runtime.ufuncs.destination import Destination
from hussar.runtime.ufuncs.inner_loops import only_computes, over_elements
from hussar.runtime.ufuncs.typing_calls import element_in, first_fitting, routine_program
from hussar.support.matching import Declared
from hussar.support.ufuncs.numpy_ufunc import UfuncShape
from hussar.support.ufuncs.plain import plain_loop
from hussar.types.arrays import Array
from hussar.types.callables import SelfTyping
from hussar.types.core import FLOAT64, INT, PYTHON_NUMBERS, Number, TupleOf, Type
from hussar.types.declared import EnumOf
from hussar.types.encoded import Half, ScalarType, Time
from hussar.types.joins import one_number

_MOST_INPUTS = 31  # NumPy 1 takes 32 operands
_WIDENINGS = 4  # of the type of a reduction, after which it has settled


def _each(element: Any, inputs: Any, out: Any) -> None:
    for k in range(len(out)):
        out[k] = element(inputs, k)


class Vectorized(Ufunc):
    nout, _kind = 1, "vectorize"

    def __init__(
        self,
        function: object,
        options: Options,
        signatures: object = None,
        identity: object = None,
        at_once: bool = True,
    ) -> None:
        super().__init__(function, options, signatures, [identity])
        code = self.py_func.__code__
        self.nin, self.identity = code.co_argcount, identity_value(identity)
        if not 0 < self.nin <= _MOST_INPUTS or code.co_kwonlyargcount or code.co_flags & CO_VARARGS:
            raise TypeError(f"{self.__name__}() must have 1 to {_MOST_INPUTS} positional parameters, and no others")
        for each in self._declared:
            if len(each.parameters) != self.nin or not all(
                isinstance(x, Number | Time | Half) for x in each.parameters
            ):
                raise TypeError(f"the signature {each} must have a number for each of {self.nin} parameters")
        self._surveying: set[Declared] = set()
        if at_once:
            self._compile_declared()

    def _result(self, signature: Declared) -> ScalarType:
        try:
            return self._typed_result(signature)
        except CompileError:
            if not self._plain:
                raise
            return FLOAT64  # the function may well call a debugger

    def _typed_result(self, signature: Declared) -> ScalarType:
        result = signature.result or translate(self.py_func, signature.parameters, self._jitted.options).result
        result = INT if isinstance(result, EnumOf) and result.is_int else result and one_number(result)
        if not isinstance(result, Number | Time | Half):
            raise CompileError(f"{self.__name__}() must return a number to be a ufunc, and it returns {result}")
        return element_in(result)

    def loop(self, signature: Declared, to: Destination) -> UfuncLoop:
        def element(site: Site, inputs: Operand, k: Operand) -> Operand:
            return call_as(site, self._jitted, signature, [site.apply(ITEM, x, k) for x in site.items(inputs)])

        elements = (*map(element_in, signature.parameters), self._result(signature))
        if self._plain:
            return UfuncLoop(signature, elements, plain_loop(self.py_func, signature.parameters, elements), False)
        programs = []
        for layout in "CA":
            *inputs, out = [Array(each.dtype, 1, layout, True, view=True) for each in elements]
            programs.append(routine_program(to.backend, _each, element, TupleOf(tuple(inputs)), out))
        return UfuncLoop(
            signature, elements, over_elements(to, programs[0], programs[1], elements), programs[0].recursive
        )

    def shape(self) -> UfuncShape:
        return UfuncShape(self._label, self.nin, identity=self._settings[0])

    def _run(self, method: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        seen, ufunc = self._provider.bindings, self._declared_ufunc()
        if ufunc is None:
            key = (method, kwargs.get("dtype"), *[getattr(x, "dtype", type(x)) for x in args])
            ufunc = self._ufuncs.get(key)
            if not ufunc or self._provider.bindings is not seen:
                ufunc = self._lazily(key, method, args, kwargs.get("dtype"))
        return ufunc(*args, **kwargs) if method == "__call__" else getattr(ufunc, method)(*args, **kwargs)

    def _lazily(self, key: object, method: str, args: Sequence[Any], dtype: Any) -> np.ufunc:
        folds = method in ("reduce", "accumulate", "reduceat")
        inputs = [args[0]] * self.nin if folds else [args[0], *args[2:]] if method == "at" else args[: self.nin]
        if len(inputs) != self.nin:
            raise TypeError(f"{self.__name__}() takes {self.nin} inputs, and is given {len(inputs)}")
        if folds:
            signature = self._folding(self._element(args[0]))
        else:
            signature = Declared(tuple([PYTHON_NUMBERS.get(type(x)) or self._element(x) for x in inputs]))
        if dtype is not None:
            element = self._element(np.empty(0, dtype))
            if folds or element.kind != "bool":  # a predicate's inputs stay as they are, as with NumPy's own
                signature = Declared((element,) * self.nin)
            signature = signature._replace(result=element)
        with COMPILING:
            ufunc, known = self._for_types(signature), self._ufuncs
        if all(isinstance(x, np.ndarray | np.generic) or type(x) in PYTHON_NUMBERS for x in inputs):
            known[key] = ufunc  # the key tells the types of these, and not that of a list
        return ufunc

    def _folding(self, element: ScalarType) -> Declared:
        """Return a reduction's signature. Results are fed back in, so one type must hold them and the elements."""
        with self._compiling((element,) * self.nin):
            for _ in range(_WIDENINGS):
                result = self._result(Declared((element,) * self.nin))
                if isinstance(element, Number) and isinstance(result, Number):
                    element = self._jitted.options.semantics.promote(element, result)
        return Declared((element,) * self.nin, element)

    def types_of_fold(self, element: Number) -> tuple[Any, Any]:
        """Return the types in which a reduction of such elements takes each of them, and keeps its totals."""
        if not self._declared:
            total = element_in(self._folding(element).parameters[0])
            return total, total
        signature = first_fitting(self.__name__, self._declared, [element] * 2, weak=False)
        return element_in(signature.parameters[1]), self._result(signature)

    @property
    def is_reorderable(self) -> bool:
        return self._settings[0] is not None

    def typed_method(self, name: str) -> SelfTyping | None:
        if name not in ("reduce", "reduceat", "at"):
            return None
        from hussar.runtime.ufuncs.methods import Method

        return Method(self, name)

    def typed_call(self, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Operand:
        named = dict(keywords)
        out = operands[-1] if len(operands) == self.nin + 1 and "out" not in named else named.pop("out", None)
        inputs = bind(self.py_func, [x for n, x in enumerate(operands) if n < self.nin or x is not out], named)
        try:
            inputs = [as_array(site, x) if is_sequence(site, x) else site.present(x) for x in inputs]
            result = self._applied(site, inputs)
            return write_out(site, out, result) if out and is_given(out) else result
        except NotApplicable as refusal:
            raise CompileError(f"{self.__name__}() takes numbers and arrays of them", str(refusal)) from None

    def _applied(self, site: Site, inputs: Sequence[Operand]) -> Operand:
        given: list[Type] = [x.type.scalar if isinstance(x.type, Array) else x.type.widened(False) for x in inputs]
        signature = Declared(tuple(given))
        if self._declared:
            signature = first_fitting(self.__name__, self._declared, given, not site.semantics.casts_wrap)

        def element(*items: Operand) -> Operand:
            result = call_as(site, self._jitted, signature, items)
            result = site.apply(int, result) if isinstance(result.type, EnumOf) else result
            if isinstance(result.type, Time | Half):
                return result
            return site.convert(result, number_of(Operand(one_number(result.type))).dtype.number)

        if not any(isinstance(x.type, Array) for x in inputs):
            list(map(element_in, given))
            return element(*inputs)
        result = mapped(site, self.__name__, element, inputs, COSTLY)
        # Only what cannot raise may be put off, and fused into the loops that read it.
        return scalar_if_rankless(site, result if self._only_computes(site, signature) else in_memory(site, result))

    def _only_computes(self, site: Site, signature: Declared) -> bool:
        known = site.inferrer.lifted  # of this compilation, as the next may find other globals
        if (self, signature) not in known and signature not in self._surveying:
            self._surveying.add(signature)
            try:
                types, options = signature.parameters, self._jitted.options
                program = optimised(self.py_func, types, options, host_backend(), result=signature.result, polls=False)
            finally:
                self._surveying.remove(signature)
            known[self, signature] = program
        found = known.get((self, signature))
        if found is None or found.recursive:
            problem = f"{self.__name__}() is recursive, so compiled code cannot apply it to arrays"
            raise CompileError(problem, "Call it on each element in a loop.")
        return only_computes(found)
