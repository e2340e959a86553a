"""Makes a C function of a Python one.

Any thread may call it, with or without the GIL, so its kernel is compiled for `nogil`. C has no exceptions: one that
gets out is given to `sys.unraisablehook`. An exception lives in its thread's state, so a thread that Python does not
know is lent one for the call.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import FunctionType
from typing import Any

from hussar.driver.backends import host_backend
from hussar.driver.compiler import load_kernel, optimised
from hussar.driver.native import Kernel, Native
from hussar.driver.stub_builder import StubBuilder
from hussar.driver.symbols import measure_thread
from hussar.errors import CompileError
from hussar.frontend.declarations.signature_text import read_signature
from hussar.frontend.emitting.emitter import ARENA_BYTES
from hussar.frontend.options import Options
from hussar.frontend.syntax.source import remember
from hussar.ir import ops
from hussar.ir.function import Block, Callee, Signature, Value
from hussar.ir.types import BOOL, I64
from hussar.library.foreign.c_calls import signature_in_c
from hussar.library.foreign.pointers import to_ctypes
from hussar.runtime.dispatch.kernel_table import KernelTable
from hussar.runtime.stubs.entry import recursion_budget
from hussar.runtime.ufuncs.inner_loops import only_computes
from hussar.support.addresses import keep_for_good
from hussar.support.symbol_names import SHARED
from hussar.types.callables import Jitted
from hussar.types.core import NONE, Type


def decorator(signature: object, options: Options, failed_float: float) -> Callable[[Any], Any]:
    if isinstance(signature, FunctionType):
        raise TypeError('cfunc needs a signature, as in @cfunc("float64(float64)")')
    params, declared = read_signature(signature)
    if declared is None:
        raise TypeError(f'the signature of a C function must name its result, as in "void(intc)": {signature!r}')
    result = declared
    for type in params if result == NONE else (*params, result):
        if not to_ctypes(type):
            raise CompileError(f"a C function cannot pass {type}", "Use real numbers, CPointer(...) and voidptr.")

    def decorate(function: Any) -> Any:
        function = function.py_func if isinstance(function, Jitted) else function
        if not isinstance(function, FunctionType):
            raise TypeError(f"cfunc takes a function written with def or lambda, not {function!r}")
        code = function.__code__
        if code.co_argcount != len(params) or code.co_kwonlyargcount or code.co_flags & (CO_VARARGS | CO_VARKEYWORDS):
            raise TypeError(f"the signature {signature!r} does not fit the parameters of {function.__qualname__}()")
        remember(function)
        with KernelTable(function, options).compiling(params):
            program = optimised(
                function, params, options._replace(nogil=True), host_backend(), result=result, polls=False
            )
            can_fail = not only_computes(program)
            kernel = load_kernel(program, host_backend())
            native = _entry(kernel, signature_in_c(params, result), function, can_fail, failed_float)
        keep_for_good(native)  # nothing says when C has let go of the address
        return _pointer_class(params, result)(native.address)._describe(function)

    return decorate


class _Described:
    py_func: Any

    def _describe(self, function: FunctionType) -> _Described:
        vars(self).update({name: getattr(function, name) for name in ("__name__", "__qualname__", "__doc__")})
        self.py_func = self.__wrapped__ = function
        return self

    def __repr__(self) -> str:
        return f"<hussar.cfunc {self.py_func.__qualname__} at {self.address:#x}>"

    @property
    def address(self) -> int:
        return ctypes.cast(self, ctypes.c_void_p).value or 0  # type: ignore[arg-type]

    @property
    def ctypes(self) -> Any:
        return self


def _pointer_class(params: Sequence[Type], result: Type) -> Any:
    prototype: Any = ctypes.CFUNCTYPE(to_ctypes(result), *map(to_ctypes, params))
    fields = {name: getattr(prototype, name) for name in ("_argtypes_", "_restype_", "_flags_")}
    return type(prototype)("cfunc", (_Described, prototype), fields)


def _entry(kernel: Kernel, signature: Signature, function: FunctionType, can_fail: bool, failed_float: float) -> Native:
    b = StubBuilder("cfunc", signature)
    b.holds_gil = False
    args = list(b.params)
    if not (can_fail or kernel.allocates):
        callee = Callee(b.define("kernel", kernel.native), kernel.signature._replace(fallible=False))
        no_arena = [0] if kernel.takes_arena else []
        b.ret(*b.call(callee, *args, *no_arena))
        return b.load_into_process()

    known = b.op(ops.NE, b.invoke("PyGILState_GetThisThreadState"), 0)
    lent = b.either(known, lambda: [b.word(0)] * 2, lambda: [b.enter_python(), b.invoke("PyEval_SaveThread")])
    if kernel.level_bytes:
        args.append(_budget(b, kernel.level_bytes))
    arena, room = b.slot(ARENA_BYTES), b.slot(8)
    b.op(ops.ZERO_BLOCK, arena, ARENA_BYTES if kernel.allocates else 0)
    for type in signature.results:
        b.set_field(room, 0, b.const(type, failed_float) if type.kind == "float" else b.word(0))
    if kernel.takes_arena:
        args.append(arena)
    succeeded = b.invoke(b.define("attempt", _attempt(kernel)), *args, room)
    b.when(b.op(ops.EQ, succeeded, 0), lambda: _with_gil(b, "PyErr_WriteUnraisable", b.address_of(function)))
    if kernel.allocates:
        _with_gil(b, f"{SHARED}heap.close", arena)

    def give_back() -> None:
        b.perform("PyEval_RestoreThread", lent[1])
        b.leave_python(lent[0])

    b.when(b.op(ops.NOT, known), give_back)
    b.ret(*[b.op(ops.NE, b.field(room, 0), 0) if t is BOOL else b.field(room, 0, t) for t in signature.results])
    return b.load_into_process()


def _attempt(kernel: Kernel) -> Native:
    """Build a wrapper of the kernel that stores its result at the last argument, and returns 1, or 0 if it fails."""
    b = StubBuilder("attempt", Signature((*kernel.signature.params, I64), (I64,), fallible=True))
    for result in b.call(Callee(b.define("kernel", kernel.native), kernel.signature), *b.params[:-1]):
        b.set_field(b.params[-1], 0, b.convert(ops.ZEXT, I64, result) if result.type is BOOL else result)
    b.ret(1)
    return b.load_into_process()


def _with_gil(b: StubBuilder, name: str, argument: Value) -> None:
    state = b.enter_python()
    b.perform(name, argument)
    b.leave_python(state)


def _budget(b: StubBuilder, level_bytes: int) -> Value:
    """Emit the recursion budget. If the thread's stack cannot be measured, no call may nest."""
    state, again, unmeasured, done = b.enter_python(), Block(), Block(cold=True), Block(I64)
    b.jump(again)
    b.place(again)
    b.jump(done, recursion_budget(b, level_bytes, unmeasured))
    b.place(unmeasured)
    measured = b.invoke("PyObject_CallNoArgs", b.address_of(measure_thread))
    b.perform("Py_DecRef", measured)
    b.perform("PyErr_Clear")
    b.branch(b.op(ops.NE, measured, 0), again, done, no_args=[0])
    (budget,) = b.place(done)
    b.leave_python(state)
    return budget
