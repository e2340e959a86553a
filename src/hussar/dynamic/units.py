"""A function's instructions, with what has been seen of its calls."""

from __future__ import annotations

import ctypes
import dis
import re
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR, CO_ITERABLE_COROUTINE, CO_VARARGS, CO_VARKEYWORDS
from keyword import iskeyword
from pathlib import Path
from time import perf_counter
from types import CodeType, FrameType, FunctionType, TracebackType
from typing import Any

from hussar.dynamic.bytecode.decoding import decode, variable_names
from hussar.dynamic.bytecode.flow import analyse
from hussar.dynamic.bytecode.instructions import Instruction, Op, Undecodable
from hussar.dynamic.bytecode.operations import define, swap_handled
from hussar.dynamic.bytecode.resuming import on_one_line
from hussar.dynamic.kinds import class_of_kind
from hussar.dynamic.layout import IMMUTABLE, thread_state

_OWN_FILES = str(Path(__file__).parent)
_INSPECTING_BUILTINS = {"locals", "globals", "vars", "dir", "eval", "exec", "breakpoint"}
_INSPECTING = {
    "_getframe",
    "currentframe",
    "f_back",
    "f_locals",
    "extract_stack",
    "print_stack",
    "format_stack",
    "settrace",
    "setprofile",
}
SHARED = "is_shared"  # among the globals of a model that has only one unit
_LEAST_FOR_ITEM, _ITEMS_JUDGED = 36, 200  # instructions, and items
_ITEMS_TO_START = 3  # that cost as much as making a driven generator
_EFFECTS = (Op.METHOD, Op.CALL_STARRED, Op.STORE_GLOBAL, Op.STORE_CELL, Op.NEXT, Op.YIELD)
_PURE_BUILTINS = {"hash", "isinstance", "type", "tuple", "frozenset", "id", "len", "abs"}
_CONVERSIONS, _BRIEF = 30, 0.1  # that are too many within those seconds
_FEW_RECEIVERS = 3
_READING = (Op.LOAD, Op.CONST, Op.LOAD_CELL, Op.LOAD_GLOBAL)
_STAND_IN = ".callee"  # the first variable of a trampoline or a driver
_UNSTARTED = 2  # the greatest offset of a generator that has not started
_new_frame = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.py_object, ctypes.c_void_p)(
    ("PyFrame_New", ctypes.pythonapi)
)


def is_own(code: CodeType) -> bool:
    return code.co_filename.startswith(_OWN_FILES)


class Unit:
    """One code object with its globals. If `refusal` is set, that is why CPython runs it.

    A hidden unit is a model. It has no frame in tracebacks, and belongs to the one instruction that calls it.
    """

    def __init__(
        self, code: CodeType, scope: dict[str, Any], builtins: dict[str, Any], given: Sequence[Instruction] = ()
    ) -> None:
        self.code, self.scope, self.builtins = code, scope, builtins
        self.is_hidden = is_own(code)
        self.is_shared = self.is_hidden and SHARED in scope
        self.is_generator = bool(code.co_flags & CO_GENERATOR)
        self.names = variable_names(code)
        self.size = len(self.names)
        starred = bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
        self.parameters: list[dict[Any, None]] = [
            {} for _ in range(code.co_argcount + code.co_kwonlyargcount + starred)
        ]
        self.results: dict[Any, None] = {}
        self.callees: dict[int, object] = {}  # that kinds name by their ids
        self.place: tuple[Unit, Instruction] | None = None  # of a hidden unit, the user's line that it works for
        self.instructions: list[Instruction] = []
        self.native: set[Instruction] = set()  # those that have been compiled
        self.generic_calls: dict[Instruction, dict[str, bool]] = {}  # in its code, and whether each is passive
        self.refusal = ""
        self._trampolines: dict[object, FunctionType] = {}
        self.is_step = bool(given)
        self.drives: Unit | None = None  # of a step, its generator
        # Of a generator: whether a real one is driven, and by what. See `hussar.dynamic.drivers`.
        self.is_driven = False
        self.drive: Any = None
        self.driver: Any = None
        self.step: Any = None
        self.points: dict[object, Any] = {}
        self._work = self._items = 0
        self._is_judged = False
        self._conversions: deque[float] = deque(maxlen=_CONVERSIONS)
        self.on_refusal: Callable[[], None] = lambda: None
        try:
            self._decode(given)
        except Undecodable as refusal:
            self.refusal = str(refusal)

    def _decode(self, given: Sequence[Instruction]) -> None:
        code = self.code
        if code.co_flags & (CO_COROUTINE | CO_ASYNC_GENERATOR | CO_ITERABLE_COROUTINE):
            raise Undecodable("it is asynchronous")
        if type(self.scope) is not dict or type(self.builtins) is not dict:
            raise Undecodable("its globals are not a plain dict")
        self.instructions = analyse((given or decode(code, self.scope, self.builtins))[0])
        loads = [each for each in self.instructions if each.op is Op.LOAD_GLOBAL]
        loaded = {
            each.arg for each in loads if each.arg not in ("vars", "dir") or each.after_callee().op not in _READING
        }
        if not self.is_hidden and (names := _INSPECTING_BUILTINS & loaded or _INSPECTING & {*code.co_names}):
            raise Undecodable(f"it looks at its frame, with `{min(names)}`")
        if any(map(self._names_caller, self.instructions)):
            raise Undecodable("it names its caller, with `stacklevel`")  # whose trampoline is then the frame above
        if any(each.op is Op.YIELD and _is_handling(each) for each in self.instructions):
            raise Undecodable("it yields while it handles an exception")
        returned = [
            each for each in self.instructions if getattr(each, "next", each).op is Op.RETURN and each.successors()
        ]
        if self.is_generator and any(each.op is not Op.CONST or each.arg is not None for each in returned):
            raise Undecodable("it is a generator that returns a value")

    def _names_caller(self, at: Instruction) -> bool:
        """Whether it passes a `stacklevel`, by name or as the third argument of `warn`."""
        if at.op is Op.CONST and type(at.arg) is int and "warn" in self.code.co_names:
            return at.next.op is Op.CALL and at.next.count == 5
        return at.op is Op.CALL and "stacklevel" in at.arg

    @property
    def entry(self) -> Instruction:
        return self.instructions[0]

    def refuse(self, reason: str) -> None:
        self.refusal, self.is_driven = reason, False

    def note_item(self, work: int, is_last: bool) -> None:
        self._work += min(work, 100 * _LEAST_FOR_ITEM)
        self._items += _ITEMS_TO_START if is_last else 1
        if self._items >= _ITEMS_JUDGED:
            self.stays_driven()

    def note_conversion(self) -> None:
        """Leave a generator to CPython from its start, if CPython often has to take it over in the middle."""
        self._conversions.append(now := perf_counter())
        if len(self._conversions) == _CONVERSIONS and now - self._conversions[0] < _BRIEF and not self.refusal:
            self.refuse("it is often closed early, or is thrown into")
            self.on_refusal()

    def stays_driven(self) -> bool:
        """Settle whether real generators are driven. CPython is quicker for those that do little for each item."""
        if not self._is_judged:
            self._is_judged = True
            self.is_driven &= self._work >= self._items * _LEAST_FOR_ITEM
        return self.is_driven

    def sends(self, at: Instruction) -> bool:
        """Whether a method is looked up only as it is called, by `models.sender`.

        That is so if it has met many classes, and its arguments are only read.
        """
        if len(at.seen) <= _FEW_RECEIVERS or self.is_hidden or not at.arg.isidentifier():
            return False
        if sum(not class_of_kind(kind).__flags__ & IMMUTABLE for (kind,) in list(at.seen)) <= _FEW_RECEIVERS:
            return False
        step, count = at.after_callee(), 2
        while step.op in _READING or step.function is getattr:
            step, count = step.next, count + (step.op in _READING)
        return step.op is Op.CALL and step.count == count

    def users_place(self, at: Instruction) -> tuple[Unit, Instruction]:
        return self.place[0].users_place(self.place[1]) if self.place else (self, at)

    @cached_property
    def is_pure(self) -> bool:
        """Whether it stores nothing, and calls only a few builtins by name."""
        if self.refusal or any(each.op in _EFFECTS or not each.keeps_result for each in self.instructions):
            return False
        names = [each.arg for each in self.instructions if each.op is Op.LOAD_GLOBAL and each.arg in _PURE_BUILTINS]
        return len(names) >= sum(each.op is Op.CALL for each in self.instructions)

    @cached_property
    def expressions(self) -> set[str]:
        """The strings among its constants, such as `"a * b"`, that may be expressions of its variables."""
        texts = [each for each in self.code.co_consts if type(each) is str and not each.isidentifier()]
        return {text for text in texts if not {*self.names}.isdisjoint(re.findall(r"\w+", text))}

    def trampoline(self, at: Instruction, count: int, names: Sequence[str] | None) -> FunctionType:
        """Return a function that calls its first argument on the others, from a frame that looks like this one.

        Without `names`, it takes a tuple and a dict. Warnings and logs thus name the user's line.
        """
        if self.place:
            return self.place[0].trampoline(self.place[1], count, names)
        key = at.line, count, names
        if key not in self._trampolines:
            code = standing_in(_caller(count, names), self.code, at.line)
            self._trampolines[key] = FunctionType(code, self.scope)
        return self._trampolines[key]

    @cached_property
    def frame(self) -> FrameType:
        """A frame for tracebacks. It never runs, so its cells would never be made."""
        code = self.code.replace(co_freevars=(), co_cellvars=())
        return _new_frame(thread_state(), code, self.scope, None)  # type: ignore[no-any-return]

    def add_frame(self, at: Instruction, error: BaseException) -> None:
        """Note in the traceback that the error has come to this instruction."""
        strip_own_frames(error)
        if not self.is_hidden:
            _set_traceback(error, TracebackType(_get_traceback(error), self.frame, at.offset, at.line))


# A subclass, such as a frozen dataclass, may refuse to have its attributes set.
_get_traceback, _set_traceback = vars(BaseException)["__traceback__"].__get__, BaseException.with_traceback


def _is_handling(at: Instruction) -> bool:
    """Whether the instruction is in an `except` clause, or in a `finally` clause that an exception has led to."""
    while at.handler:
        if (
            not getattr(at.handler.target, "next", at).keeps_result
            or at.handler.target.next.function is not swap_handled
        ):
            return True
        guard = at.handler.target.handler  # it restores the exception that was being handled
        assert guard
        at = guard.target
    return False


def standing_in(code: CodeType, model: CodeType, line: int) -> CodeType:
    """Make the code look like that line of the model. Tracebacks leave it out, unless it has not started."""
    return on_one_line(code, model, line).replace(co_varnames=(_STAND_IN, *code.co_varnames[1:]))


def _is_own_frame(trace: TracebackType) -> bool:
    code = trace.tb_frame.f_code
    return is_own(code) or (code.co_varnames[:1] == (_STAND_IN,) and trace.tb_lasti > _UNSTARTED)


def strip_own_frames(error: BaseException) -> None:
    trace = _get_traceback(error)
    while trace and _is_own_frame(trace):
        trace = trace.tb_next
    _set_traceback(error, trace)


def is_name(key: object) -> bool:
    """Whether it is a string that source text would spell as itself, as the name of a keyword or an attribute."""
    return type(key) is str and key.isascii() and key.isidentifier() and not iskeyword(key)


def call_text(count: int, names: Sequence[str]) -> tuple[str, str]:
    """Write the parameters for a call of this shape, and the arguments that pass them on."""
    parameters = [f"a{n}" for n in range(count)]
    keywords = [""] * (count - len(names)) + [f"{name}=" for name in names]
    return ", ".join(parameters), ", ".join(map(str.__add__, keywords, parameters))


_callers: dict[object, CodeType] = {}


def _caller(count: int, names: Sequence[str] | None) -> CodeType:
    if (count, names) not in _callers:
        parameters, arguments = ("a, k", "*a, **k") if names is None else call_text(count, names)
        _callers[count, names] = define(f"def f(callee, {parameters}): return callee({arguments})").__code__
    return _callers[count, names]


def rebound_globals(code: CodeType) -> set[str]:
    """Name the globals that the code assigns or deletes."""
    names = set[str]()
    if not {dis.opmap["STORE_GLOBAL"], dis.opmap["DELETE_GLOBAL"]}.isdisjoint(code.co_code[::2]):
        names = {each.argval for each in dis.get_instructions(code) if each.opname in ("STORE_GLOBAL", "DELETE_GLOBAL")}
    return names
