"""`guvectorize`: a function that reads arrays and fills others, as a generalised ufunc."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations.signatures import call_as
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.options import Options
from hussar.frontend.program import Program
from hussar.frontend.registry import ITEM
from hussar.frontend.site import Site, pack
from hussar.frontend.syntax.source import parameters
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.kernels import cast_copy
from hussar.library.python.calls import call_python
from hussar.library.subscripts import READ_ONLY
from hussar.runtime.ufuncs.base import Ufunc, UfuncLoop
from hussar.runtime.ufuncs.destination import Destination
from hussar.runtime.ufuncs.inner_loops import over_cores
from hussar.runtime.ufuncs.typing_calls import element_in, first_fitting, routine_program
from hussar.support.error_templates import ErrorTemplate
from hussar.support.matching import Declared
from hussar.support.ufuncs.layouts import read_layout
from hussar.support.ufuncs.numpy_ufunc import UfuncShape
from hussar.support.ufuncs.plain import plain_loop
from hussar.support.ufuncs.write_back import call_with_write_back
from hussar.tensor.graph import Node, Strided
from hussar.types.arrays import Array
from hussar.types.core import INT, NONE, Number, Static, TupleOf, Type
from hussar.types.encoded import Half, ScalarType, Time


def _each(call: Any, firsts: Any, steps: Any, count: Any) -> None:
    for k in range(count):
        call(firsts, steps, k)


def _kth_core(e: Emitter, first: Strided, step: Value, k: Value) -> Strided:
    return first.moved(first.shape, e.offset(first.data, [k], [step]), first.strides, first.layout)


class Generalised(Ufunc):
    _kind = "guvectorize"
    _identity: object = None  # as the decorator was given it

    def __init__(
        self,
        function: object,
        options: Options,
        signatures: object,
        layout: object,
        writable_args: Iterable[int | str] = (),
        at_once: bool = True,
    ) -> None:
        writable_args = tuple(writable_args)
        super().__init__(function, options, signatures, [layout, writable_args])
        self._layout = read_layout(layout)
        self.signature, self.nin = self._layout.text, self._layout.inputs
        self.nout, names = len(self._layout.cores) - self.nin, parameters(self.py_func.__code__)
        if not len(names) == self.py_func.__code__.co_argcount == self.nargs:
            raise TypeError(f"{self.__name__}() must have a parameter for each input and output of {self.signature}")
        numbers: dict[int | str, int] = {key: n for n in range(self.nargs) for key in (n, n - self.nargs, names[n])}
        if unknown := [each for each in writable_args if each not in numbers]:
            raise ValueError(f"writable_args has {unknown[0]!r}, which is no parameter of {self.__name__}()")
        self._written = {numbers[each] for each in writable_args if numbers[each] < self.nin}
        for signature in self._declared:
            self._check(signature)
        if at_once:
            self._compile_declared()

    def _check(self, signature: Declared) -> None:
        def fits(number: int, type: Type, core: Sequence[str]) -> bool:
            if isinstance(type, Array):
                return type.ndim == max(len(core), 1)
            return isinstance(type, Number | Time | Half) and not core and number < self.nin

        types = signature.parameters
        if len(types) != self.nargs or not all(map(fits, range(self.nargs), types, self._layout.cores)):
            advice = "An output without axes is an array of one element, such as float64[:]"
            raise TypeError(f"the signature {signature} does not match the layout {self.signature}. {advice}")
        if signature.result not in (None, NONE):
            raise TypeError(f"the signature {signature} must return void: the results are the last parameters")

    def loop(self, signature: Declared, to: Destination) -> UfuncLoop:
        elements = tuple(map(element_in, signature.parameters))
        if self._plain:
            loop = plain_loop(self.py_func, signature.parameters, elements, self._layout)
            return UfuncLoop(signature, elements, loop, recursive=False, writes_inputs=True)
        # NumPy may pass read-only memory. Where the function needs writable inputs, `_run` sees that they are.
        programs = []
        with suppress(CompileError):
            programs = [self._program(to, signature, layout, writes_inputs=False) for layout in "CA"]
        if writes_inputs := not programs or any(READ_ONLY in program.reasons.values() for program in programs):
            programs = [self._program(to, signature, layout, writes_inputs=True) for layout in "CA"]
        native = over_cores(to, programs[0], programs[1], self._layout, elements)
        return UfuncLoop(signature, elements, native, programs[0].recursive, writes_inputs)

    def _program(self, to: Destination, signature: Declared, layout: str, writes_inputs: bool) -> Program:
        arrays = []
        for number, (type, core) in enumerate(zip(signature.parameters, self._layout.cores, strict=True)):
            writable = writes_inputs or number >= self.nin or number in self._written
            arrays.append(Array(element_in(type).dtype, max(len(core), 1), layout, writable, view=True))

        def call(site: Site, firsts: Operand, steps: Operand, k: Operand) -> Operand:
            cores = []
            for first, step, type in zip(site.items(firsts), site.items(steps), signature.parameters, strict=True):
                core = site.compute(first.type, _kth_core, first, step, k)
                cores.append(core if isinstance(type, Array) else site.apply(ITEM, core, constant(0)))
            return self._call(site, signature, cores, writes_inputs)

        return routine_program(to.backend, _each, call, TupleOf(tuple(arrays)), TupleOf((INT,) * self.nargs), INT)

    def _call(self, site: Site, signature: Declared, cores: Sequence[Operand], writes_inputs: bool) -> Operand:
        """Type a call of the function on cores. A core that lacks its declared layout is copied, and copied back."""
        passed = list(cores)
        for number, (core, wanted) in enumerate(zip(cores, signature.parameters, strict=True)):
            if isinstance(core.type, Array) and isinstance(wanted, Array):
                if wanted.layout not in ("A", core.type.layout):
                    passed[number] = cast_copy(site, core, wanted.scalar, wanted.layout)
        call_as(site, self._jitted, signature._replace(result=None), passed)
        for number, (core, copy) in enumerate(zip(cores, passed, strict=True)):
            if copy is not core and (writes_inputs or number >= self.nin or number in self._written):
                site.apply(operator.setitem, core, Operand(Static(...)), copy)
        return Operand(NONE)

    def shape(self) -> UfuncShape:
        return UfuncShape(self._label, self.nin, self._identity, self._layout.text, tuple(sorted(self._written)))

    def _signature_for(self, elements: Sequence[ScalarType]) -> Declared:
        if len(elements) != self.nargs:
            raise TypeError(f"{self.__name__}() has no signatures, so it needs its outputs as arguments too")
        cores = enumerate(zip(elements, self._layout.cores, strict=True))
        return Declared(
            tuple([Array(x.dtype, len(core) or 1, "A", True) if core or n >= self.nin else x for n, (x, core) in cores])
        )

    def _run(self, method: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        seen, ufunc = self._provider.bindings, self._declared_ufunc()
        if method != "__call__":  # which NumPy allows if no operand has a core with axes
            ufunc = ufunc or self._for_types(self._signature_for([self._element(args[0])] * self.nargs))
            return getattr(ufunc, method)(*args, **kwargs)
        if ufunc is None:
            operands = [x for x in (*args, *kwargs.get("out", ())) if x is not None]
            signature = self._signature_for(list(map(self._element, operands)))
            ufunc = self._ufuncs.get(signature)
            if not ufunc or self._provider.bindings is not seen:
                ufunc = self._for_types(signature)
        if not self._writes_inputs:
            return ufunc(*args, **kwargs)
        undeclared = [number for number in range(self.nin) if number not in self._written]
        return call_with_write_back(ufunc, args, kwargs, undeclared, self._jitted.options.semantics.casts_wrap)

    def typed_call(self, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Operand:
        if (
            keywords
            or len(operands) not in (self.nin, self.nargs)
            or (len(operands) < self.nargs and not self._declared)
        ):
            problem = f"in compiled code {self.__name__}() takes its inputs and then its outputs, without keywords"
            raise CompileError(problem, "With signatures, the outputs may be left out.")
        operands = list(map(site.present, operands))
        given = [x.type.widened(keep_large=False) for x in operands]
        if self._declared:
            signature = first_fitting(self.__name__, self._declared, given[: self.nin], not site.semantics.casts_wrap)
        else:
            signature = self._signature_for(list(map(element_in, given)))
        outs = operands[self.nin :]
        complete = len(operands) == self.nargs
        if complete and all(map(self._is_one_core, given, signature.parameters, self._layout.cores)):
            site.compute(NONE, self._check_lengths, *operands)
            self._call(site, signature, operands, writes_inputs=self._writes_inputs or not self._loops)
        elif complete:
            call_python(site, partial(_without_result, self), operands, {}, NONE)
        else:
            cores = self._layout.cores
            loops = max(0, *[getattr(type, "ndim", 0) - len(core) for type, core in zip(given, cores, strict=False)])
            made = [(element_in(t), loops + len(core)) for t, core in zip(signature.parameters, cores, strict=True)]
            types: list[Type] = [Array(x.dtype, ndim, "A", True) if ndim else x for x, ndim in made[self.nin :]]
            return call_python(site, self, operands, {}, TupleOf(tuple(types)) if self.nout > 1 else types[0])
        return outs[0] if self.nout == 1 else pack(outs)

    @staticmethod
    def _is_one_core(given: Type, wanted: Type, core: Sequence[str]) -> bool:
        """Return whether the operand is a single core that can be passed on as it is, without NumPy's help."""
        if isinstance(given, Array) and isinstance(wanted, Array):
            return given.dtype == wanted.dtype and given.ndim == len(core) and bool(given.writable)
        return not isinstance(given, Array) and not isinstance(wanted, Array)

    def _check_lengths(self, e: Emitter, *held: Any) -> None:
        lengths = {axis: e.word(int(axis)) for axis in self._layout.axes if axis.isdigit()}
        for operand, core in zip(held, self._layout.cores, strict=True):
            for axis, length in zip(core, operand.shape if isinstance(operand, Node) else (), strict=True):
                message = f"{self.__name__}: core dimension {axis} of {self.signature} has the sizes {{0}} and {{1}}"
                first = lengths.setdefault(axis, length)
                e.require(
                    e.binary(ops.EQ, first, length), ErrorTemplate(ValueError, (message,), (INT, INT)), first, length
                )


def _without_result(ufunc: Ufunc, *operands: object) -> None:
    ufunc(*operands)
