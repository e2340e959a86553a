"""Runs a code generator into a function of its own, and writes a copy of that function in line at each call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from hussar.frontend.declarations.type_mapping import from_frontend
from hussar.frontend.declarations.type_objects import Signature as Declared
from hussar.frontend.emitting.emitter import Emitter, Reasons
from hussar.frontend.emitting.objects import Objects
from hussar.frontend.emitting.representation import Held, take_apart
from hussar.ir import ops
from hussar.ir.function import Block, Function, Signature, Value
from hussar.ir.verify import VerifyError, verify
from hussar.numba.llvm.builder import IRBuilder
from hussar.numba.llvm.context import Context, passed, returned, value_type
from hussar.numba.llvm.control import require_type
from hussar.numba.llvm.memory import Findings
from hussar.numba.llvm.values import Register, refuse
from hussar.types.core import Type

_MOST_RUNS = 4  # the second finds the stores to what has escaped, and the third nothing new


class Recording:
    """The code of an intrinsic for operands of some types, which it first casts to those of its signature."""

    def __init__(self, codegen: Callable[..., Any], declared: Declared, types: Sequence[Type], result: Type) -> None:
        self.types, self.result, self.findings = types, result, Findings()
        for _ in range(_MOST_RUNS):
            assumed = deepcopy(self.findings)
            self._e = self._run(codegen, declared)
            if self.findings == assumed:
                break
        else:
            raise ValueError("the code generator does something else each time that it runs")
        try:
            verify(self._e.function)
        except VerifyError as error:
            raise ValueError(f"its code is not valid: {str(error).rpartition(': ')[2]}") from None

    def _run(self, codegen: Callable[..., Any], declared: Declared) -> Emitter:
        signature = Signature(tuple([part for type in self.types for part in type.parts]), self.result.parts, True)
        e = Emitter(Function("intrinsic", signature), Reasons(), Objects(), False, lambda *call: refuse("this call"))
        builder, context, parts = IRBuilder(e, self.findings), Context(self.result), iter(e.block.params)
        args = []
        for type, wanted in zip(self.types, declared.args, strict=True):
            given = Register(value_type(type), passed(e, type, e.assemble(type, parts)))
            args.append(
                given if from_frontend(type) == wanted else context.cast(builder, given, from_frontend(type), wanted)
            )
        result = codegen(context, builder, declared, tuple(args))
        if not builder.block.is_terminated:
            if self.result.parts:
                require_type(result, value_type(self.result))
            held = returned(e, self.result, builder.held(result) if self.result.parts else None)
            results = take_apart(held, self.result)
            builder.terminate(lambda: e.ret(*results))
        builder.finish()
        return e

    def emit(self, e: Emitter, *operands: Held) -> Held:
        function, own = self._e.function, self._e
        parts = [part for held, type in zip(operands, self.types, strict=True) for part in take_apart(held, type)]
        blocks = {block: Block(*[x.type for x in block.params], cold=block.cold) for block in function.blocks[1:]}
        copies = dict(zip(function.blocks[0].params, parts, strict=True))

        def copy(value: Value) -> Value:
            if value.op is ops.CONST:
                return e.const(value.type, value.aux)
            return e.address_of(own.objects.by_symbol[value.aux]) if value.op is ops.SYMBOL else copies[value]

        def aux(value: Value) -> Any:
            return e.reasons.name(own.reasons.by_name[value.aux]) if value.op.exits else value.aux

        after = Block(*self.result.parts)
        for block in function.blocks:
            if block in blocks:
                copies.update(zip(block.params, e.place(blocks[block]), strict=True))
            for value in block.values:
                copies[value] = e.append(value.op, value.type, tuple(map(copy, value.args)), aux(value))
            end, args = block.end, list(map(copy, block.end.args))
            targets = [blocks[edge.target] for edge in block.edges]
            carried = [list(map(copy, edge.args)) for edge in block.edges]
            if end.op is ops.RETURN and not blocks:
                return e.assemble(self.result, iter(args))
            if end.op is ops.BRANCH:
                e.branch(args[0], targets[0], targets[1], *carried)
            elif end.op is ops.JUMP:
                e.jump(targets[0], *carried[0])
            else:  # a failed check leaves the block open, so the code after the call can always be reached
                if end.op is ops.FAIL:
                    e.check(e.any_of([]), aux(end))
                e.jump(after, *(args if end.op is ops.RETURN else [0] * len(after.params)))
        return e.assemble(self.result, iter(e.place(after)))
