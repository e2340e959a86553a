"""Builds one function. Each method checks all of its arguments before it appends anything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hussar.backend import operators
from hussar.backend.dominance import Dominance
from hussar.backend.operands import Operand, Symbol, Value
from hussar.backend.types import (
    Array,
    BuildError,
    Constant,
    Scalar,
    Signature,
    Struct,
    boolean,
    byte_count,
    c_type,
    expect,
    f32,
    f64,
    i32,
    i64,
    pointer,
    u8,
)
from hussar.ir import builder, ops
from hussar.ir import function as ir
from hussar.ir.types import BOOL, I64

_MEMORY = ir.Access("memory")
_FEW_CASES = 3  # which a switch tries in turn


class Label:
    """A place to jump to. It may be used before it is placed."""

    def __init__(self, owner: Function) -> None:
        self._owner, self._block, self._placed = owner, ir.Block(), False


class Variable:
    """A mutable local. It has no address, and lives in a register where it can."""

    def __init__(self, type: Scalar, owner: Function) -> None:
        self.type = type
        self._owner, self._ir = owner, builder.Variable(type._ir)


class Function(Symbol):
    """A function under construction. A struct among its `params` is a pointer to the function's own copy."""

    signature: Signature

    def __init__(self, name: str, signature: Signature, exported: bool, owner: object) -> None:
        super().__init__(name, signature, owner)
        self._b = builder.Builder(ir.Function(name, _ir_signature(signature), exported))
        self._entry = self._b.block
        self._dominance = Dominance(self._entry)
        self._wanted: set[Label] = set()  # that are jumped to, and not yet placed
        self._ended = self._finished = False
        given = self._entry.params[isinstance(signature.result, Struct) :]
        self.params = tuple(Value(_held(type), x, self) for type, x in zip(signature.params, given, strict=True))

    # Values

    def binary(self, operator: operators.Binary, left: Operand, right: Operand) -> Value:
        """Apply an operator to two operands of one type, or move a pointer by an `i64` number of bytes."""
        moves = _type_of(left) is pointer and operator in ("+", "-") and _type_of(right) is not pointer
        type = pointer if moves else _common_type(left, right)
        op = operators.op_for(operators.BINARY, operator, type)
        args = self._take(left, type), self._take(right, i64 if moves else type)
        result = self._b.op(op, *(args[::-1] if operator in operators.MIRRORED else args))
        return Value(boolean if result.type is BOOL else type, result, self)

    def unary(self, operator: operators.Unary, operand: Operand) -> Value:
        type = _common_type(operand)
        op = operators.op_for(operators.UNARY, operator, type)
        return Value(type, self._b.op(op, self._take(operand, type)), self)

    def convert(self, operand: Operand, type: Scalar) -> Value:
        """Convert a value as a cast in C does."""
        source, type = _common_type(operand), expect(type, Scalar, "the type")
        return Value(type, operators.converted(self._b, self._take(operand, source), source, type), self)

    def select(self, condition: Operand, yes: Operand, no: Operand) -> Value:
        type = _common_type(yes, no)
        args = self._take(condition, boolean), self._take(yes, type), self._take(no, type)
        return Value(type, self._b.op(ops.SELECT, *args), self)

    # Variables and memory

    def variable(self, type: Scalar) -> Variable:
        """Make a variable, which is zero until it is set."""
        return Variable(expect(type, Scalar, "a variable's type"), self)

    def get(self, variable: Variable) -> Value:
        self._own(expect(variable, Variable, "the variable"))
        self._require_open()
        return Value(variable.type, self._b.read(variable._ir), self)

    def set(self, variable: Variable, operand: Operand) -> None:
        self._own(expect(variable, Variable, "the variable"))
        self._b.write(variable._ir, self._take(operand, variable.type))

    def slot(self, size: int | Scalar | Array | Struct) -> Value:
        """Return a pointer to uninitialised memory in the frame, aligned to 8 and usable anywhere in the function."""
        self._require_open()
        count = byte_count(size.size if isinstance(size, Scalar | Array | Struct) else size, "a slot's size")
        self._entry.values.append(slot := ir.Value(ops.SLOT, I64, (), count, None, self._entry))
        return Value(pointer, slot, self)

    def load(self, type: Scalar, address: Operand, offset: Operand = 0) -> Value:
        stored = u8 if type is boolean else expect(type, Scalar, "the type")
        loaded = self._b.load(stored._ir, self._address(address, offset), _MEMORY)
        return Value(type, operators.converted(self._b, loaded, stored, type), self)

    def store(self, operand: Operand, address: Operand, offset: Operand = 0) -> None:
        type = _common_type(operand)
        value, at = self._take(operand, type), self._address(address, offset)
        self._b.store(at, operators.converted(self._b, value, type, u8 if type is boolean else type), _MEMORY)

    def copy(self, to: Operand, source: Operand, size: Operand) -> None:
        """Copy bytes as C's `memmove` does."""
        if isinstance(size, int) and size < 0:
            raise BuildError(f"cannot copy {size} bytes")
        self._b.op(ops.COPY_BLOCK, self._take(to, pointer), self._take(source, pointer), self._take(size, i64))

    # Calls

    def call(
        self, callee: Operand, *args: Operand | tuple[Struct, Operand], signature: Signature | None = None
    ) -> Value | None:
        """Call a function, or a pointer that comes with a `signature`.

        A struct is given by a pointer, and after `...` by a pair of its type and a pointer. A struct that is returned
        lies in a slot that belongs to this call.
        """
        named = callee if isinstance(callee, Symbol) and signature is None else None
        signature = named.signature if named else signature
        if not isinstance(signature, Signature):
            raise BuildError(f"a call of {callee!r} needs a Signature")
        address, fixed = self._take(callee, pointer), len(signature.params)
        if len(args) < fixed or (len(args) > fixed and not signature.variadic):
            raise BuildError(f"{callee!r} has the signature {signature}, and is given {len(args)} arguments")
        pairs = [*zip(signature.params, args, strict=False), *map(_typed_extra, args[fixed:])]
        given = [self._take(arg, _held(type)) for type, arg in pairs]
        types = [type if number < fixed else _promoted(type) for number, (type, _) in enumerate(pairs)]
        passed = [self._argument(value, type, to) for value, (type, _), to in zip(given, pairs, types, strict=True)]
        area = [self.slot(signature.result)._ir] if isinstance(signature.result, Struct) else []
        inner = _ir_signature(signature, types[fixed:])
        if named:
            results = self._b.call(ir.Callee(named.name, inner), *area, *passed)
        else:
            results = self._b.call(ir.indirect(inner), address, *area, *passed)
        return Value(_held(signature.result), (area or results)[0], self) if signature.result else None

    def ret(self, operand: Operand | None = None) -> None:
        result = self.signature.result
        if (operand is None) != (result is None):
            raise BuildError(f"{self.name} returns {result or 'nothing'}")
        self._require_open()
        values = [self._take(operand, _held(result))] if result else []
        if isinstance(result, Struct):
            self._b.op(ops.COPY_BLOCK, self._entry.params[0], values.pop(), result.size)
        self._b.ret(*values)
        self._ended = True

    # Control

    @property
    def ended(self) -> bool:
        """Whether the last instruction was a jump, branch, switch or return, so that only a label can follow."""
        return self._ended

    def label(self) -> Label:
        return Label(self)

    def place(self, label: Label) -> None:
        """Put the label here. The code before it falls through, unless it has `ended`."""
        self._own(expect(label, Label, "the label"))
        if label._placed or self._finished:
            raise BuildError("this label is placed already" if label._placed else f"{self.name} is finished")
        if not self._ended:
            self.jump(label)
        self._b.place(label._block)
        self._wanted.discard(label)
        label._placed, self._ended = True, False

    def jump(self, label: Label) -> None:
        self._leave_for([label])
        self._b.jump(label._block)

    def branch(self, condition: Operand, yes: Label, no: Label) -> None:
        value = self._take(condition, boolean)
        self._leave_for([yes, no])
        self._b.branch(value, yes._block, no._block)

    def switch(self, operand: Operand, cases: Mapping[int, Label], default: Label) -> None:
        type = _common_type(operand)
        if type._ir.kind != "int" or not isinstance(cases, Mapping):
            raise BuildError("a switch takes an integer, and a dict from ints to labels")
        value = self._take(operand, type)
        numbers = {number: self._take(type(number), type) for number in cases}
        self._leave_for([*cases.values(), default])
        less = operators.op_for(operators.BINARY, "<", type)
        self._search(value, less, [(numbers[n], cases[n]._block) for n in sorted(cases)], default._block)

    def _search(self, value: ir.Value, less: ops.Op, cases: list[tuple[ir.Value, ir.Block]], default: ir.Block) -> None:
        b, half = self._b, len(cases) // 2
        if len(cases) > _FEW_CASES:
            b.branch(b.op(less, value, cases[half][0]), low := ir.Block(), high := ir.Block())
            for block, part in ((low, cases[:half]), (high, cases[half:])):
                b.place(block)
                self._search(value, less, part, default)
            return
        for number, target in cases:
            b.branch(b.op(ops.EQ, value, number), target, further := ir.Block())
            b.place(further)
        b.jump(default)

    def _leave_for(self, labels: Sequence[Label]) -> None:
        self._require_open()
        for label in labels:
            self._own(expect(label, Label, "a jump's target"))
        self._dominance.connect(self._b.block, [label._block for label in labels])
        self._wanted.update(label for label in labels if not label._placed)
        self._ended = True

    def _finish(self) -> ir.Function:
        if not self._ended or self._wanted:
            fault = (
                "jumps to a label that is not placed" if self._ended else "must end with ret, jump, branch or switch"
            )
            raise BuildError(f"{self.name} {fault}")
        self._finished = True
        return self._b.finish()

    # Operands

    def _take(self, operand: object, type: Scalar) -> ir.Value:
        self._require_open()
        if isinstance(operand, int | float):
            operand = type(operand)
        if not isinstance(operand, Value | Constant | Symbol) or operand.type is not type:
            raise BuildError(f"expected {type}, found {_type_of(operand) or repr(operand)}")
        if isinstance(operand, Constant):
            return self._b.const(type._ir, operand.number)
        if isinstance(operand, Symbol):
            if operand._owner is not self._owner:
                raise BuildError(f"{operand!r} belongs to another module")
            return self._b.symbol(operand.name)
        self._own(operand)
        self._dominance.use(self._b.block, operand._ir.block)
        return operand._ir

    def _address(self, address: Operand, offset: Operand) -> ir.Value:
        base, distance = self._take(address, pointer), self._take(offset, i64)
        return base if isinstance(offset, int) and not offset else self._b.op(ops.ADD, base, distance)

    def _argument(self, value: ir.Value, source: Scalar | Struct, target: Scalar | Struct) -> ir.Value:
        if isinstance(source, Scalar) and isinstance(target, Scalar):
            return operators.converted(self._b, value, source, target)
        self._b.op(ops.COPY_BLOCK, copy := self.slot(target)._ir, value, target.size)
        return copy

    def _own(self, thing: Value | Variable | Label) -> None:
        if thing._owner is not self:
            raise BuildError(f"this {type(thing).__name__} belongs to another function than {self.name}")

    def _require_open(self) -> None:
        if self._ended:
            raise BuildError("nothing can follow ret, jump, branch or switch until a label is placed")


def _held(type: Scalar | Struct) -> Scalar:
    return pointer if isinstance(type, Struct) else type


def _type_of(operand: object) -> Scalar | None:
    return operand.type if isinstance(operand, Value | Constant | Symbol) else None


def _common_type(*operands: object) -> Scalar:
    for operand in operands:
        if type := _type_of(operand):
            return type
    if isinstance(operands[0], Variable):
        raise BuildError("a Variable is no operand: read it with get")
    raise BuildError(f"{operands[0]!r} has no type: give a Value, or a constant such as i32(7) or f64(0.5)")


def _typed_extra(arg: object) -> tuple[Scalar | Struct, object]:
    if isinstance(arg, tuple) and len(arg) == 2 and isinstance(arg[0], Struct):
        return arg[0], arg[1]
    return _common_type(arg), arg


def _promoted(type: Scalar | Struct) -> Scalar | Struct:
    return f64 if type is f32 else i32 if isinstance(type, Scalar) and type.size < i32.size else type


def _ir_signature(signature: Signature, extra: Sequence[Scalar | Struct] = ()) -> ir.Signature:
    params, result = [c_type(type) for type in (*signature.params, *extra)], signature.result
    return ir.c_signature(
        params, c_type(result) if result else None, len(signature.params) if signature.variadic else None
    )
