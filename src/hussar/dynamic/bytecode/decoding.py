"""Decodes a code object into instructions. `_ROWS` has a row for each opcode, which gives the steps that it takes.

Each step but the last of an opcode lies between two of CPython's, and CPython cannot take over there. `_ROWS` is for
the opcodes of every version. Where a version has changed the meaning of one, `_CHANGED_IN` has its new row.
"""

from __future__ import annotations

import builtins
import dis
import operator
import sys
from collections.abc import Callable, Sequence
from itertools import takewhile
from types import CodeType
from typing import Any

from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL, Fixed, Handler, Instruction, Op, Undecodable
from hussar.tuples import NamedTuple

_ARITHMETIC = "add and_ floordiv lshift matmul mul mod or_ pow rshift sub truediv xor".split()  # noqa: SIM905
_BINARY = [getattr(operator, name) for name in (*_ARITHMETIC, *[f"i{name.strip('_')}" for name in _ARITHMETIC])]
_BINARY.append(operator.getitem)
_COMPARE = dict(
    zip(dis.cmp_op, [getattr(operator, name) for name in ("lt", "le", "eq", "ne", "gt", "ge")], strict=True)
)
_CONVERSIONS = (str, repr, ascii)
_COMMON_CONSTANTS = (AssertionError, NotImplementedError, tuple, all, any)
_PREFIXES = {"EXTENDED_ARG", "KW_NAMES", "PRECALL"}  # are part of the opcode after them
_DEFAULTS, _KEYWORD_DEFAULTS, _ANNOTATIONS, _CLOSURE = 1, 2, 16 if sys.version_info >= (3, 14) else 4, 8
_NONE = Fixed(None)

Steps = Sequence[Instruction]
Row = Callable[["_Decoder", Any], Steps]


def variable_names(code: CodeType) -> tuple[str, ...]:
    """Name a frame's variables in the order of their slots."""
    return (*code.co_varnames, *[name for name in code.co_cellvars if name not in code.co_varnames], *code.co_freevars)


class _Opcode(NamedTuple):
    """One of CPython's instructions. Its prefixes begin at `start`, and may have given it `keywords`."""

    opname: str
    arg: Any
    argval: Any
    offset: int
    start: int
    line: int
    keywords: tuple[str, ...]


def _opcodes(code: CodeType) -> list[_Opcode]:
    opcodes, start, keywords = [], None, ()
    listed = list(dis.get_instructions(code))
    for place, each in enumerate(listed):
        start = each.offset if start is None else start
        following = next((n.opname for n in listed[place + 1 : place + 5] if n.opname != "EXTENDED_ARG"), None)
        if each.opname == "KW_NAMES" or (each.opname, following) == ("LOAD_CONST", "CALL_KW"):
            keywords = code.co_consts[each.arg or 0]
        elif each.opname not in _PREFIXES:
            name = each.argrepr if each.opname == "CALL_INTRINSIC_1" else each.opname
            line = (each.positions and each.positions.lineno) or code.co_firstlineno
            opcodes.append(_Opcode(name, each.arg, each.argval, each.offset, start, line, keywords))
            start, keywords = None, ()
    return opcodes


def decode(code: CodeType, scope: dict[str, Any], names: dict[str, Any]) -> list[Instruction]:
    """Give the instructions in the order of the bytecode, for these globals and builtins."""
    decoder = _Decoder(code, scope, names)
    steps: list[Instruction] = []
    first: dict[int, int] = {}  # by offset, the number of its first step
    for decoder.place, opcode in enumerate(decoder.opcodes):  # noqa: B020 - rows look at their neighbours
        first |= dict.fromkeys(range(opcode.start, opcode.offset + 1), len(steps))
        if opcode.opname not in _ROWS:
            raise Undecodable(f"it uses CPython's instruction {opcode.opname}")
        for step in _ROWS[opcode.opname](decoder, opcode):
            step.offset, step.start, step.line = opcode.offset, opcode.start, opcode.line
            step.is_first = len(steps) == first[opcode.offset]
            steps.append(step)
    for step, following in zip(steps, steps[1:], strict=False):  # noqa: RUF007
        step.next = following
    for step, offset, skipped in decoder.jumps:
        step.target = steps[first[offset] + skipped]
    for entry in dis.Bytecode(code).exception_entries:  # type: ignore[attr-defined]
        handler: Handler | None = Handler(steps[first[entry.target]], entry.depth, entry.lasti)
        name = decoder.at(entry.target).opname
        if name == "INTRINSIC_STOPITERATION_ERROR":  # the end of any generator's frame sees to that
            handler = None
        elif name == "CLEANUP_THROW":  # `throw` is left to CPython
            handler = steps[first[entry.start] - 1].handler
        for step in steps[first[entry.start] : first.get(entry.end, len(steps))]:
            step.handler = handler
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
        self.opcodes = _opcodes(code)
        self.place = 0
        self.jumps: list[tuple[Instruction, int, int]] = []
        self._places = {opcode.start: place for place, opcode in enumerate(self.opcodes)}

    @property
    def previous(self) -> _Opcode:
        return self.opcodes[self.place - 1]

    def at(self, offset: int, further: int = 0) -> _Opcode:
        return self.opcodes[self._places[offset] + further]

    def jump(self, op: Op, offset: int, arg: object = None, skipped: int = 0) -> Instruction:
        self.jumps.append((Instruction(op, arg), offset, skipped))
        return self.jumps[-1][0]

    def branch(self, i: Any) -> Steps:
        if "NONE" in i.opname:
            return [_apply(operator.is_, 1, 0, _NONE), self.jump(Op.BRANCH, i.argval, "NOT" not in i.opname)]
        return [_apply(operator.truth, 1), self.jump(Op.BRANCH, i.argval, "TRUE" in i.opname)]

    def store_global(self, i: Any) -> Steps:
        step = Instruction(Op.STORE_GLOBAL, i.argval, 1)
        step.keeps_result = False
        return [step]

    def call(self, i: Any) -> Steps:
        variables = variable_names(self.code)
        if (self.previous.opname, self.previous.argval, i.arg) != ("LOAD_GLOBAL", "super", 0):
            return [Instruction(Op.CALL, i.keywords, i.arg + 2)]
        if "__class__" not in self.code.co_freevars or not self.code.co_argcount or "super" in self.scope:
            raise Undecodable("it calls super() outside a method")
        instance = Instruction(Op.LOAD_CELL if variables[0] in self.code.co_cellvars else Op.LOAD, 0)
        return [Instruction(Op.LOAD_CELL, variables.index("__class__")), instance, Instruction(Op.CALL, (), 4)]

    def load_super(self, i: Any) -> Steps:
        if not i.arg & 2 and "super" in self.scope:
            raise Undecodable("it calls a `super` of its own")
        return [Instruction(Op.CALL, (), 3), *_ROWS["LOAD_ATTR"](self, i)]

    def make_function(self, given: Sequence[int]) -> Steps:
        """Make a function whose code is on the stack, above the parts that have those flags."""
        flags = (_CLOSURE, _DEFAULTS, _ANNOTATIONS, _KEYWORD_DEFAULTS)
        if not {*given} <= {*flags}:
            raise Undecodable("it makes a function with an unknown part")
        parts = [given.index(flag) if flag in given else _NONE for flag in flags]
        return [_apply(do.make_function, len(given) + 1, len(given), Fixed(self.scope), *parts)]

    def attributes_set_next(self) -> list[int]:
        following = takewhile(lambda each: each.opname == "SET_FUNCTION_ATTRIBUTE", self.opcodes[self.place + 1 :])
        return [each.arg for each in following][::-1]

    def build_dict_with_keys(self, i: Any) -> Steps:
        keys = self.previous.argval
        return [_apply(do.build_dict, i.arg + 1, *[part for n in range(i.arg) for part in (Fixed(keys[n]), n)])]

    def format_value(self, i: Any) -> Steps:
        conversion = [_apply(convert, 1) for convert in _CONVERSIONS[(i.arg & 3) - 1 : i.arg & 3]]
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
        ends = self.at(i.argval).opname == "END_SEND"
        if self.at(i.argval, ends).opname != "POP_TOP":
            raise Undecodable("it uses the value of `yield from`")
        return [Instruction(Op.POP), self.jump(Op.NEXT, self.at(i.argval, ends + 1).offset)]

    def jump_back(self, i: Any) -> Steps:
        if self.at(i.argval).opname == "SEND":
            return [Instruction(Op.POP), self.jump(Op.JUMP, i.argval, skipped=1)]
        return [self.jump(Op.JUMP, i.argval)]


def _constant(value: object) -> Steps:
    """Build a slice from its parts, which compiled code can then see."""
    if type(value) is slice:
        return [*map(_const, (value.start, value.stop, value.step)), _apply(slice, 3)]
    return [_const(value)]


def _method(name: str) -> Instruction:
    return Instruction(Op.METHOD, name, 1)


def _attribute(name: str) -> Instruction:
    return _apply(getattr, 1, 0, Fixed(name))


def _merger(callee: int) -> Row:
    """Make the row that adds `**items` to the keywords of a call, whose callee lies that far below those."""
    return lambda d, i: [_copy(i.arg + 1), _copy(i.arg + 2 + callee), _perform(do.merge_keywords, 3, 1, 0, 2)]


def _pair(first: Op, second: Op) -> Row:
    return lambda d, i: [Instruction(first, i.arg >> 4), Instruction(second, i.arg & 15)]


def _builder(function: Callable[..., object], each: int = 1) -> Row:
    return lambda d, i: [_apply(function, each * i.arg)]


def _adder(function: Callable[..., object]) -> Row:
    return lambda d, i: [_copy(i.arg + 1), _perform(function, 2, 1, 0)]


def _plain(op: Op) -> Row:
    return lambda d, i: [Instruction(op, i.arg)]


def _applied(function: Callable[..., object], count: int) -> Row:
    return lambda d, i: [_apply(function, count)]


_ROWS: dict[str, Row] = {
    **dict.fromkeys(("NOP", "NOT_TAKEN", "RESUME", "COPY_FREE_VARS", "SET_FUNCTION_ATTRIBUTE"), lambda d, i: []),
    # No instruction leads to these.
    **dict.fromkeys(("END_FOR", "END_SEND", "CLEANUP_THROW", "INTRINSIC_STOPITERATION_ERROR"), _plain(Op.POP)),
    # Variables and the stack
    **dict.fromkeys(("LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_CLOSURE"), _plain(Op.LOAD)),
    **dict.fromkeys(("LOAD_FAST_LOAD_FAST", "LOAD_FAST_BORROW_LOAD_FAST_BORROW"), _pair(Op.LOAD, Op.LOAD)),
    "STORE_FAST_LOAD_FAST": _pair(Op.STORE, Op.LOAD),
    "STORE_FAST_STORE_FAST": _pair(Op.STORE, Op.STORE),
    "LOAD_FAST_AND_CLEAR": _plain(Op.SAVE),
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
    "LOAD_CONST": lambda d, i: _constant(i.argval),
    "LOAD_SMALL_INT": lambda d, i: [_const(i.arg)],
    "LOAD_COMMON_CONSTANT": lambda d, i: [_const(_COMMON_CONSTANTS[i.arg])],
    "PUSH_NULL": lambda d, i: [_const(NULL)],
    "LOAD_ASSERTION_ERROR": lambda d, i: [_const(AssertionError)],
    "LOAD_BUILD_CLASS": lambda d, i: [_const(builtins.__build_class__)],
    **dict.fromkeys(("POP_TOP", "POP_ITER"), _plain(Op.POP)),
    "COPY": _plain(Op.COPY),
    "SWAP": _plain(Op.SWAP),
    "UNPACK_SEQUENCE": lambda d, i: d.unpack(i.arg, None),
    "UNPACK_EX": lambda d, i: d.unpack(i.arg & 255, i.arg >> 8),
    # Operators
    **dict.fromkeys(("UNARY_POSITIVE", "INTRINSIC_UNARY_POSITIVE"), _applied(operator.pos, 1)),
    "TO_BOOL": _applied(operator.truth, 1),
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
    "BINARY_SLICE": lambda d, i: [_apply(slice, 2), _apply(operator.getitem, 2)],
    "STORE_SLICE": lambda d, i: [_apply(slice, 2), _perform(operator.setitem, 3, 1, 2, 0)],
    "LOAD_ATTR": lambda d, i: [_attribute(i.argval)],
    "LOAD_SUPER_ATTR": _Decoder.load_super,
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
    "CONVERT_VALUE": lambda d, i: [_apply(_CONVERSIONS[i.arg - 1], 1)],
    "FORMAT_SIMPLE": lambda d, i: [_apply(format, 1, 0, Fixed(""))],
    "FORMAT_WITH_SPEC": _applied(format, 2),
    **dict.fromkeys(("LIST_TO_TUPLE", "INTRINSIC_LIST_TO_TUPLE"), _applied(tuple, 1)),
    "LIST_APPEND": _adder(list.append),
    "LIST_EXTEND": _adder(do.extend_list),
    "SET_ADD": _adder(set.add),
    "SET_UPDATE": _adder(set.update),
    "DICT_UPDATE": _adder(do.update_dict),
    "MAP_ADD": lambda d, i: [_copy(i.arg + 2), _perform(operator.setitem, 3, 2, 0, 1)],
    # Calls and functions
    "LOAD_METHOD": lambda d, i: [_method(i.argval)],
    **dict.fromkeys(("CALL", "CALL_KW"), _Decoder.call),
    "DICT_MERGE": _merger(2),
    "CALL_FUNCTION_EX": lambda d, i: [Instruction(Op.CALL_STARRED, (), 3 + (i.arg & 1))],
    "MAKE_FUNCTION": lambda d, i: d.make_function([flag for flag in (1, 2, 4, 8) if i.arg & flag]),
    "RETURN_CONST": lambda d, i: [_const(i.argval), Instruction(Op.RETURN)],
    "RETURN_VALUE": _plain(Op.RETURN),
    "IMPORT_NAME": lambda d, i: [_apply(do.import_name, 2, Fixed(i.argval), Fixed(d.scope), Fixed(d.builtins), 0, 1)],
    "IMPORT_FROM": lambda d, i: [_copy(1), _apply(do.import_from, 1, 0, Fixed(i.argval))],
    # Jumps, loops and generators
    **dict.fromkeys(("JUMP_FORWARD", "JUMP_BACKWARD"), lambda d, i: [d.jump(Op.JUMP, i.argval)]),
    "JUMP_BACKWARD_NO_INTERRUPT": _Decoder.jump_back,
    **{
        f"POP_JUMP{direction}_IF_{test}": _Decoder.branch
        for direction in ("", "_FORWARD", "_BACKWARD")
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
    "YIELD_VALUE": lambda d, i: [Instruction(Op.YIELD, d.previous.opname == "SEND")],
    # Exceptions and `with`
    "RAISE_VARARGS": _Decoder.raise_,
    "RERAISE": lambda d, i: [Instruction(Op.RAISE, False)],
    "PUSH_EXC_INFO": lambda d, i: [_copy(1), _apply(do.swap_handled, 1), Instruction(Op.SWAP, 2)],
    "POP_EXCEPT": lambda d, i: [_perform(do.swap_handled, 1)],
    "CHECK_EXC_MATCH": lambda d, i: [_copy(2), _apply(do.matches, 2, 1, 0)],
    "BEFORE_WITH": lambda d, i: [_copy(1), _apply(do.exit_method, 1), Instruction(Op.SWAP, 2), _apply(do.enter, 1)],
    "LOAD_SPECIAL": lambda d, i: (
        [_apply(do.exit_method, 1), _const(NULL)] if i.arg else [_const(do.enter), Instruction(Op.SWAP, 2)]
    ),
    "WITH_EXCEPT_START": lambda d, i: [_copy(4), _copy(2), _apply(do.exit_with, 2)],
    # Patterns
    "GET_LEN": lambda d, i: [_copy(1), _apply(len, 1)],
    "MATCH_SEQUENCE": lambda d, i: [_copy(1), _apply(do.is_sequence, 1)],
    "MATCH_MAPPING": lambda d, i: [_copy(1), _apply(do.is_mapping, 1)],
    "MATCH_KEYS": lambda d, i: [_copy(2), _copy(2), _apply(do.match_keys, 2)],
    "MATCH_CLASS": lambda d, i: [_apply(do.match_class, 3, 0, 1, 2, Fixed(i.arg))],
}

_CHANGED_IN: dict[tuple[int, int], dict[str, Row]] = {
    (3, 12): {
        "LOAD_ATTR": lambda d, i: [(_method if i.arg & 1 else _attribute)(i.argval)],
        "FOR_ITER": lambda d, i: [d.jump(Op.NEXT, d.at(i.argval, 1).offset)],  # past END_FOR
    },
    (3, 13): {
        # The unused slot comes after the callee.
        "LOAD_GLOBAL": lambda d, i: [Instruction(Op.LOAD_GLOBAL, i.argval), _const(NULL)][: 1 + (i.arg & 1)],
        "LOAD_ATTR": lambda d, i: [_method(i.argval), Instruction(Op.SWAP, 2)] if i.arg & 1 else [_attribute(i.argval)],
        "DICT_MERGE": _merger(3),
        # A condition has been made a bool before its jump.
        "COMPARE_OP": lambda d, i: [_apply(_COMPARE[i.argval], 2), _apply(operator.truth, 1)][: 1 + bool(i.arg & 16)],
        "POP_JUMP_IF_TRUE": lambda d, i: [d.jump(Op.BRANCH, i.argval, True)],
        "POP_JUMP_IF_FALSE": lambda d, i: [d.jump(Op.BRANCH, i.argval, False)],
        "MAKE_FUNCTION": lambda d, i: d.make_function(d.attributes_set_next()),
        "FOR_ITER": lambda d, i: [d.jump(Op.NEXT, d.at(i.argval, 2).offset)],  # past END_FOR and the iterator's pop
    },
    (3, 14): {
        "CALL_FUNCTION_EX": lambda d, i: [Instruction(Op.CALL_STARRED, (), 4)],
        "WITH_EXCEPT_START": lambda d, i: [_copy(5), _copy(2), _apply(do.exit_with, 2)],
    },
}
for _version, _rows in _CHANGED_IN.items():
    _ROWS |= _rows if sys.version_info >= _version else {}
