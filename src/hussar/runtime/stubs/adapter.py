"""Makes the kernel of a declared signature callable with arguments of other types."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.driver.backends import host_backend
from hussar.driver.compiler import load_kernel
from hussar.driver.native import Kernel
from hussar.frontend.declarations.signatures import converted
from hussar.frontend.emitting.emitter import Emitter, Reasons
from hussar.frontend.emitting.objects import Objects
from hussar.frontend.emitting.representation import take_apart
from hussar.frontend.program import Program
from hussar.ir.function import Callee, Function, Signature
from hussar.types.core import Type
from hussar.types.semantics import Semantics


def adapted(kernel: Kernel, given: Sequence[Type], declared: Sequence[Type], semantics: Semantics) -> Kernel:
    hidden = kernel.signature.params[sum(len(type.parts) for type in declared) :]
    signature = Signature((*[part for type in given for part in type.parts], *hidden), kernel.signature.results, True)
    e = Emitter(Function("adapter", signature, exported=True), Reasons(), Objects(), False, NotImplemented)
    params = list(e.block.params)
    args, rest = [], iter(params)
    for source, target in zip(given, declared, strict=True):
        args += take_apart(converted(e, e.assemble(source, rest), source, target, semantics), target)
    args += rest
    if args == params and not e.reasons.by_name:
        return kernel
    e.ret(*e.call(Callee("kernel", kernel.signature), *args))
    objects = e.objects.by_symbol
    program = Program(
        {"adapter": e.finish()}, "adapter", kernel.result, False, e.reasons.by_name, objects, False, False, []
    )
    native = load_kernel(program, host_backend(), {"kernel": kernel.native}).native
    return kernel._replace(native=native, signature=signature)
