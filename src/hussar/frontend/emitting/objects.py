"""What code that deals with Python objects is built with. It holds no addresses: each object is a named symbol."""

from __future__ import annotations

import sys
from contextvars import ContextVar

import numpy as np

from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.builder import Operand
from hussar.ir.function import Access, Block, Callee, Function, Signature, Value
from hussar.ir.types import I64
from hussar.support.symbol_names import DTYPE_NUMBER, MEASURED
from hussar.tensor.builder import TensorBuilder

_FIELDS = Access("objects")
# While code is made for a file, and so for another Python than this one: the byte order of its CPU.
ELSEWHERE: ContextVar[str | None] = ContextVar("elsewhere", default=None)


def byte_order() -> str:
    """Return the byte order of the CPU on which the code will run."""
    return ELSEWHERE.get() or ("<" if sys.byteorder == "little" else ">")


class Objects:
    """The Python objects that some code names. Whoever loads the code must hold them for as long as it lives."""

    def __init__(self) -> None:
        self.by_symbol: dict[str, object] = {}
        self._symbols: dict[int, str] = {}

    def name(self, held: object) -> str:
        symbol = self._symbols.setdefault(id(held), f"object.{len(self._symbols)}")
        self.by_symbol[symbol] = held
        return symbol


class ObjectBuilder(TensorBuilder):
    def __init__(self, function: Function, objects: Objects) -> None:
        super().__init__(function)
        self.objects = objects
        self.holds_gil = True  # for certain

    def address_of(self, held: object) -> Value:
        """Emit a borrowed reference to the object, which lives as long as the code does."""
        return self.symbol(self.objects.name(held))

    def measured(self, module: str, name: str) -> Value | int:
        """Read a module's number that differs between Pythons. Code for a file gets it as it is loaded."""
        return self.symbol(f"{MEASURED}{module}.{name}") if ELSEWHERE.get() else int(vars(sys.modules[module])[name])

    def dtype_number(self, name: str) -> Value | int:
        """Return NumPy's number for a dtype. Those of wide integers go by C's types, so a file gets them at load."""
        dtype = np.dtype(name)
        return self.symbol(DTYPE_NUMBER + name) if ELSEWHERE.get() and dtype.kind in "iu" else dtype.num

    def enter_python(self) -> Value:
        """Take the GIL if need be, before each use of Python's API. Return the word that `leave_python` takes."""
        return self.word(0) if self.holds_gil else self.invoke("PyGILState_Ensure")

    def leave_python(self, state: Value) -> None:
        """Undo `enter_python`. Every path must do this after its use of Python's API."""
        if not self.holds_gil:
            self.perform("PyGILState_Release", state)

    def at(self, base: Value, offset: Value | int) -> Value:
        return self.op(ops.ADD, base, offset) if offset else base

    def field(self, base: Value, offset: Value | int, type: ir.Type = I64) -> Value:
        return self.load(type, self.at(base, offset), _FIELDS)

    def set_field(self, base: Value, offset: Value | int, value: Value) -> None:
        self.store(self.at(base, offset), value, _FIELDS)

    def invoke(self, name: str, *args: Operand) -> Value:
        """Call a C function that returns a word."""
        return self.call(Callee(name, Signature(_types(args), (I64,))), *args)[0]

    def perform(self, name: str, *args: Operand) -> None:
        """Call a C function for its effect."""
        self.call(Callee(name, Signature(_types(args), ())), *args)

    def proceed_if(self, condition: Value, otherwise: Block, *args: Operand) -> None:
        onward = Block()
        self.branch(condition, onward, otherwise, no_args=args)
        self.place(onward)


def _types(args: tuple[Operand, ...]) -> tuple[ir.Type, ...]:
    return tuple([arg.type if isinstance(arg, Value) else I64 for arg in args])
