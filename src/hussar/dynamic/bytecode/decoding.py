"""Decodes a code object into instructions. `_ROWS` has a row for each opcode, which gives the steps that it takes.

Each step but the last of an opcode lies between two of CPython's, and CPython cannot take over there.
"""

from __future__ import annotations

import builtins
import dis
import operator
from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any

from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL, Fixed, Handler, Instruction, Op, Undecodable

_ARITHMETIC = "add and_ floordiv lshift matmul mul mod or_ pow rshift sub truediv xor".split()  # noqa: SIM905
_BINARY = [getattr(operator, name) for name in (*_ARITHMETIC, *[f"i{name.strip('_')}" for name in _ARITHMETIC])]
_COMPARE = dict(
    zip(dis.cmp_op, [getattr(operator, name) for name in ("lt", "le", "eq", "ne", "gt", "ge")], strict=True)
)
_PREFIXES = {"EXTENDED_ARG", "KW_NAMES", "PRECALL"}  # are part of the opcode after them
_NONE = Fixed(None)

Steps = Sequence[Instruction]


def variable_names(code: CodeType) -> tuple[str, ...]:
    """Name a frame's variables in the order of their slots."""
    return (*code.co_varnames, *[name for name in code.co_cellvars if name not in code.co_varnames], *code.co_freevars)


def decode(code: CodeType, scope: dict[str, Any], names: dict[str, Any]) -> list[Instruction]:
    """Give the instructions in the order of the bytecode, for these globals and builtins."""
    decoder = _Decoder(code, scope, names)
    steps: list[Instruction] = []
    first: dict[int, int] = {}  # by offset, the number of its first step
    start = None
    for decoder.place, opcode in enumerate(decoder.opcodes):  # noqa: B020 - rows look at their neighbours
        first[opcode.offset] = len(steps)
        start = opcode.offset if start is None else start
        if opcode.opname not in _ROWS:
            raise Undecodable(f"it uses CPython's instruction {opcode.opname}")
        for step in _ROWS[opcode.opname](decoder, opcode):
            step.offset, step.start, step.is_first = opcode.offset, start, len(steps) == first[opcode.offset]
            step.line = (opcode.positions and opcode.positions.lineno) or code.co_firstlineno
            steps.append(step)
        start = start if opcode.opname in _PREFIXES else None
    for step, following in zip(steps, steps[1:], strict=False):  # noqa: RUF007
        step.next = following
    for step, offset, skipped in decoder.jumps:
        step.target = steps[first[offset] + skipped]
    for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        for step in steps[first[entry.start] : first.get(entry.end, len(steps))]:
            step.handler = Handler(steps[first[entry.target]], entry.depth, entry.lasti)
    return steps


def _apply(function: Callable[..., object], count: int, *operands: int | Fixed, keeps: bool = True) -> Instruction:
    step = Instruction(Op.APPLY, None, count)
    step.function, step.operands, step.keeps_result = function, operands or tuple(range(count)), keeps
    return step


def _perform(function: Callable[..., object], count: int, *operands: int | Fixed) -> Instruction:
    return _apply(function, count, *operands, keeps=False)


def _copy(depth: int) -> Instruction:
    return Instruction(Op.COPY, depth)


def _const(value: object) -> Instruction:
    return Instruction(Op.CONST, value)


class _Decoder:
    def __init__(self, code: CodeType, scope: dict[str, Any], names: dict[str, Any]) -> None:
        self.code, self.scope, self.builtins = code, scope, names
        self.opcodes = list(dis.get_instructions(code))
        self.place = 0
        self.jumps: list[tuple[Instruction, int, int]] = []
        self.keywords: tuple[str, ...] = ()

    def jump(self, op: Op, offset: int, arg: object = None, skipped: int = 0) -> Instruction:
        self.jumps.append((Instruction(op, arg), offset, skipped))
        return self.jumps[-1][0]

    def branch(self, i: dis.Instruction) -> Steps:
        if "NONE" in i.opname:
            return [_apply(operator.is_, 1, 0, _NONE), self.jump(Op.BRANCH, i.argval, "NOT" not in i.opname)]
        return [_apply(operator.truth, 1), self.jump(Op.BRANCH, i.argval, "TRUE" in i.opname)]

    def store_global(self, i: Any) -> Steps:
        step = Instruction(Op.STORE_GLOBAL, i.argval, 1)
        step.keeps_result = False
        return [step]

    def name_keywords(self, i: Any) -> Steps:
        self.keywords = self.code.co_consts[i.arg]
        return []

    def call(self, i: Any) -> Steps:
        keywords, self.keywords = self.keywords, ()
        callee, variables = self.opcodes[self.place - 2], variable_names(self.code)
        if (callee.opname, callee.argval, i.arg) != ("LOAD_GLOBAL", "super", 0):
            return [Instruction(Op.CALL, keywords, i.arg + 2)]
        if "__class__" not in self.code.co_freevars or not self.code.co_argcount or "super" in self.scope:
            raise Undecodable("it calls super() outside a method")
        instance = Instruction(Op.LOAD_CELL if variables[0] in self.code.co_cellvars else Op.LOAD, 0)
        return [Instruction(Op.LOAD_CELL, variables.index("__class__")), instance, Instruction(Op.CALL, (), 4)]

    def make_function(self, i: Any) -> Steps:
        given = [flag for flag in (1, 2, 4, 8) if i.arg & flag]  # defaults, keyword defaults, annotations, closure
        parts = [given.index(flag) if flag in given else _NONE for flag in (8, 1, 4, 2)]
        return [_apply(do.make_function, len(given) + 1, len(given), Fixed(self.scope), *parts)]

    def build_dict_with_keys(self, i: Any) -> Steps:
        keys = self.opcodes[self.place - 1 - (self.opcodes[self.place - 1].opname == "EXTENDED_ARG")].argval
        return [_apply(do.build_dict, i.arg + 1, *[part for n in range(i.arg) for part in (Fixed(keys[n]), n)])]

    def format_value(self, i: Any) -> Steps:
        conversion = [_apply(convert, 1) for convert in (str, repr, ascii)[(i.arg & 3) - 1 : i.arg & 3]]
        if not i.arg & 4:
            return [*conversion, _apply(format, 1, 0, Fixed(""))]
        swaps = [Instruction(Op.SWAP, 2), *conversion, Instruction(Op.SWAP, 2)] if conversion else []
        return [*swaps, _apply(format, 2)]

    def unpack(self, before: int, after: int | None) -> Steps:
        count = before if after is None else before + 1 + after
        return [_apply(do.unpack, 1, 0, Fixed(before), Fixed(after)), Instruction(Op.SPREAD, count)]

    def raise_(self, i: Any) -> Steps:
        return [_apply(do.raised if i.arg else do.handled, i.arg), Instruction(Op.RAISE, bool(i.arg))]

    def delegate(self, i: Any) -> Steps:
        """Take `yield from` as a loop. Only a `for` statement ever resumes these instructions, so it sends None."""
        at = next(n for n, each in enumerate(self.opcodes) if each.offset == i.argval)
        if self.opcodes[at].opname != "POP_TOP":
            raise Undecodable("it uses the value of `yield from`")
        return [Instruction(Op.POP), self.jump(Op.NEXT, self.opcodes[at + 1].offset)]


def _builder(function: Callable[..., object], each: int = 1) -> Callable[[_Decoder, Any], Steps]:
    return lambda d, i: [_apply(function, each * i.arg)]


def _adder(function: Callable[..., object]) -> Callable[[_Decoder, Any], Steps]:
    return lambda d, i: [_copy(i.arg + 1), _perform(function, 2, 1, 0)]


def _plain(op: Op) -> Callable[[_Decoder, Any], Steps]:
    return lambda d, i: [Instruction(op, i.arg)]


def _applied(function: Callable[..., object], count: int) -> Callable[[_Decoder, Any], Steps]:
    return lambda d, i: [_apply(function, count)]


_ROWS: dict[str, Callable[[_Decoder, Any], Steps]] = {
    **dict.fromkeys(("NOP", "RESUME", "EXTENDED_ARG", "PRECALL", "COPY_FREE_VARS"), lambda d, i: []),
    # Variables and the stack
    "LOAD_FAST": _plain(Op.LOAD),
    "LOAD_CLOSURE": _plain(Op.LOAD),
    "STORE_FAST": _plain(Op.STORE),
    "DELETE_FAST": lambda d, i: [
        *[Instruction(Op.LOAD, i.arg), Instruction(Op.POP)],
        *[_const(NULL), Instruction(Op.STORE, i.arg)],
    ],
    "MAKE_CELL": _plain(Op.MAKE_CELL),
    "LOAD_DEREF": _plain(Op.LOAD_CELL),
    "STORE_DEREF": _plain(Op.STORE_CELL),
    "LOAD_GLOBAL": lambda d, i: [_const(NULL), Instruction(Op.LOAD_GLOBAL, i.argval)][1 - (i.arg & 1) :],
    "STORE_GLOBAL": _Decoder.store_global,
    "LOAD_CONST": lambda d, i: [_const(i.argval)],
    "PUSH_NULL": lambda d, i: [_const(NULL)],
    "LOAD_ASSERTION_ERROR": lambda d, i: [_const(AssertionError)],
    "LOAD_BUILD_CLASS": lambda d, i: [_const(builtins.__build_class__)],
    "POP_TOP": _plain(Op.POP),
    "COPY": _plain(Op.COPY),
    "SWAP": _plain(Op.SWAP),
    "UNPACK_SEQUENCE": lambda d, i: d.unpack(i.arg, None),
    "UNPACK_EX": lambda d, i: d.unpack(i.arg & 255, i.arg >> 8),
    # Operators
    "UNARY_POSITIVE": _applied(operator.pos, 1),
    "UNARY_NEGATIVE": _applied(operator.neg, 1),
    "UNARY_INVERT": _applied(operator.invert, 1),
    "UNARY_NOT": lambda d, i: [_apply(operator.truth, 1), _apply(operator.not_, 1)],
    "BINARY_OP": lambda d, i: [_apply(_BINARY[i.arg], 2)],
    "COMPARE_OP": lambda d, i: [_apply(_COMPARE[i.argval], 2)],
    "IS_OP": lambda d, i: [_apply(operator.is_, 2), _apply(operator.not_, 1)][: 1 + i.arg],
    "CONTAINS_OP": lambda d, i: [_apply(operator.contains, 2, 1, 0), _apply(operator.not_, 1)][: 1 + i.arg],
    "BINARY_SUBSCR": _applied(operator.getitem, 2),
    "STORE_SUBSCR": lambda d, i: [_perform(operator.setitem, 3, 1, 2, 0)],
    "DELETE_SUBSCR": lambda d, i: [_perform(operator.delitem, 2)],
    "LOAD_ATTR": lambda d, i: [_apply(getattr, 1, 0, Fixed(i.argval))],
    "STORE_ATTR": lambda d, i: [_perform(setattr, 2, 1, Fixed(i.argval), 0)],
    "DELETE_ATTR": lambda d, i: [_perform(delattr, 1, 0, Fixed(i.argval))],
    # Displays and comprehensions
    "BUILD_TUPLE": _builder(do.build_tuple),
    "BUILD_LIST": _builder(do.build_list),
    "BUILD_SET": _builder(do.build_set),
    "BUILD_MAP": _builder(do.build_dict, 2),
    "BUILD_CONST_KEY_MAP": _Decoder.build_dict_with_keys,
    "BUILD_STRING": _builder(do.build_string),
    "BUILD_SLICE": _builder(slice),
    "FORMAT_VALUE": _Decoder.format_value,
    "LIST_TO_TUPLE": _applied(tuple, 1),
    "LIST_APPEND": _adder(list.append),
    "LIST_EXTEND": _adder(do.extend_list),
    "SET_ADD": _adder(set.add),
    "SET_UPDATE": _adder(set.update),
    "DICT_UPDATE": _adder(do.update_dict),
    "MAP_ADD": lambda d, i: [_copy(i.arg + 2), _perform(operator.setitem, 3, 2, 0, 1)],
    # Calls and functions
    "LOAD_METHOD": lambda d, i: [Instruction(Op.METHOD, i.argval, 1)],
    "KW_NAMES": _Decoder.name_keywords,
    "CALL": _Decoder.call,
    "DICT_MERGE": lambda d, i: [_copy(i.arg + 1), _copy(i.arg + 4), _perform(do.merge_keywords, 3, 1, 0, 2)],
    "CALL_FUNCTION_EX": lambda d, i: [Instruction(Op.CALL_STARRED, (), 3 + (i.arg & 1))],
    "MAKE_FUNCTION": _Decoder.make_function,
    "RETURN_VALUE": _plain(Op.RETURN),
    "IMPORT_NAME": lambda d, i: [_apply(do.import_name, 2, Fixed(i.argval), Fixed(d.scope), Fixed(d.builtins), 0, 1)],
    "IMPORT_FROM": lambda d, i: [_copy(1), _apply(do.import_from, 1, 0, Fixed(i.argval))],
    # Jumps, loops and generators
    **dict.fromkeys(("JUMP_FORWARD", "JUMP_BACKWARD"), lambda d, i: [d.jump(Op.JUMP, i.argval)]),
    "JUMP_BACKWARD_NO_INTERRUPT": lambda d, i: [Instruction(Op.POP), d.jump(Op.JUMP, i.argval, skipped=1)],  # to SEND
    **{
        f"POP_JUMP_{direction}_IF_{test}": _Decoder.branch
        for direction in ("FORWARD", "BACKWARD")
        for test in ("TRUE", "FALSE", "NONE", "NOT_NONE")
    },
    **dict.fromkeys(
        ("JUMP_IF_TRUE_OR_POP", "JUMP_IF_FALSE_OR_POP"), lambda d, i: [_copy(1), *d.branch(i), Instruction(Op.POP)]
    ),
    "GET_ITER": _applied(iter, 1),
    "GET_YIELD_FROM_ITER": _applied(iter, 1),
    "FOR_ITER": lambda d, i: [d.jump(Op.NEXT, i.argval)],
    "SEND": _Decoder.delegate,
    "RETURN_GENERATOR": lambda d, i: [_const(None)],
    "YIELD_VALUE": lambda d, i: [Instruction(Op.YIELD, d.opcodes[d.place - 1].opname == "SEND")],
    # Exceptions and `with`
    "RAISE_VARARGS": _Decoder.raise_,
    "RERAISE": lambda d, i: [Instruction(Op.RAISE, False)],
    "PUSH_EXC_INFO": lambda d, i: [_copy(1), _apply(do.swap_handled, 1), Instruction(Op.SWAP, 2)],
    "POP_EXCEPT": lambda d, i: [_perform(do.swap_handled, 1)],
    "CHECK_EXC_MATCH": lambda d, i: [_copy(2), _apply(do.matches, 2, 1, 0)],
    "BEFORE_WITH": lambda d, i: [_copy(1), _apply(do.exit_method, 1), Instruction(Op.SWAP, 2), _apply(do.enter, 1)],
    "WITH_EXCEPT_START": lambda d, i: [_copy(4), _copy(2), _apply(do.exit_with, 2)],
    # Patterns
    "GET_LEN": lambda d, i: [_copy(1), _apply(len, 1)],
    "MATCH_SEQUENCE": lambda d, i: [_copy(1), _apply(do.is_sequence, 1)],
    "MATCH_MAPPING": lambda d, i: [_copy(1), _apply(do.is_mapping, 1)],
    "MATCH_KEYS": lambda d, i: [_copy(2), _copy(2), _apply(do.match_keys, 2)],
    "MATCH_CLASS": lambda d, i: [_apply(do.match_class, 3, 0, 1, 2, Fixed(i.arg))],
}
