"""Rewrites a function for CPython to run, so that each loop first offers itself to a `LiftedLoop`.

    for x in zip(a, f(b)):          .part1 = f(b)
        body                        if the loop is to be asked, and .loop.start(inputs) gives an outcome:
    else:                               assign the outputs, and return or raise if it did
        rest                        else:
                                        for x in zip(a, .part1): body
                                    if the loop ran to its end: rest

The names that are added start with a dot, so they meet none of the user's. A call of another of the user's functions
goes to its dispatcher, if that function has a loop or recurs. Nothing else changes, and every node keeps its position.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import copy
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from types import CellType, CodeType, FunctionType
from typing import Any

from hussar.frontend.prange import prange
from hussar.frontend.syntax.source import Definition
from hussar.runtime.lifting.lifted import LiftedLoop
from hussar.runtime.lifting.liveness import Liveness, Loop, Names, read_in
from hussar.runtime.lifting.outline import assign, function_node, inner_code, load
from hussar.runtime.lifting.regions import NOT_LIFTED, PART, SCOPES, Region, bound_in, own_nodes
from hussar.runtime.lifting.templates import filled

_NEVER_NATIVE = (ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal)
_INSPECTING = {"locals", "vars", "dir", "eval", "exec", "_getframe", "currentframe", "breakpoint"}
_ITERATORS = {"range": range, "prange": prange, "enumerate": enumerate, "zip": zip, "reversed": reversed}
_VIEWS = ("items", "keys", "values")
_UNKNOWN_TRIPS = 20  # assumed of an iterable that does not tell its length
_FOR = """
LOOP.wait -= 1
outcome = None
if LOOP.wait < 0:
    GATHER
    if inputs is not None:
        outcome, inputs = LOOP.start(*inputs), None
if outcome:
    FINISH
else:
    BODY
"""
_WHILE = """
ASK_AT = LOOP.wait
for trips in counts:
    if trips == ASK_AT:
        ASK_AT = 4 * trips + 1
        GATHER
        outcome, inputs = inputs is not None and LOOP.resume(trips, *inputs), None
        if outcome:
            FINISH
            break
    if not TEST:
        COMPLETED = True
        break
    BODY
"""
_GATHER = """
try:
    inputs = INPUTS
except unbound:
    inputs = None
"""
_FINISH = """
OUTPUTS
COMPLETED = outcome[1]
if outcome[2]:
    raise outcome[2]
"""
_RETURN = "if outcome[0]: return outcome[0][0]"


class _Scope:
    """The facts about one function's variables. `outer` has the locals of the functions around it."""

    def __init__(self, node: ast.FunctionDef, outer: Names) -> None:
        own = list(own_nodes(node.body))
        declared = {name for each in own if isinstance(each, ast.Global) for name in each.names}
        inner = [each for each in own if isinstance(each, (*SCOPES, ast.GeneratorExp))]
        self.locals = (outer | bound_in([node.args, *node.body])) - declared
        # What others can see of a variable cannot wait for the end of a loop.
        self.shared = frozenset(
            name for each in ast.walk(node) if isinstance(each, ast.Nonlocal) for name in each.names
        )
        self.shared |= declared
        self.captured = read_in(inner)
        self.liveness = Liveness(node.body)
        self.literals: dict[str, list[object]] = {}
        for each in own:
            for target in each.targets if isinstance(each, ast.Assign) else ():
                self._note_literals(target, each.value)  # type: ignore[attr-defined]

    def _note_literals(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self._note_literals(*pair)
        elif isinstance(target, ast.Name) and isinstance(value, ast.Constant | ast.UnaryOp):
            with suppress(ValueError):
                self.literals.setdefault(target.id, []).append(ast.literal_eval(value))


class Rewriter:
    """`lift` makes the object for a region. `redirect` gives what stands in for a global function, or None."""

    def __init__(
        self,
        function: FunctionType,
        definition: Definition,
        lift: Callable[[Region], LiftedLoop],
        redirect: Callable[[object], object | None],
    ) -> None:
        self._function, self._lift, self._redirect = function, lift, redirect
        self._cells: dict[str, object] = {".counts": range(1 << 62), ".unbound": NameError}
        self._with_depth = 0
        self.loops: list[LiftedLoop] = []
        self.result = function
        node = copy.deepcopy(definition.node)
        everything = list(ast.walk(node))
        names = {getattr(each, "id", getattr(each, "attr", "")) for each in everything}
        if isinstance(node, ast.FunctionDef) and not names & _INSPECTING:
            if not any(isinstance(each, ast.ClassDef) for each in everything):  # whose names are mangled otherwise
                self._rewrite_function(node, frozenset(function.__code__.co_freevars))
        if len(self._cells) > 2:
            assert isinstance(node, ast.FunctionDef)
            self.result = self._compiled(node)

    def _rewrite_function(self, node: ast.FunctionDef, outer: Names) -> None:
        scope = _Scope(node, outer)
        node.body = self._block(node.body, scope)
        if not outer - set(self._function.__code__.co_freevars):
            self._redirect_calls(node)

    def _redirect_calls(self, node: ast.FunctionDef) -> None:
        local = {name for each in ast.walk(node) for name in bound_in([each]) if not isinstance(each, ast.stmt)}
        local |= {each.name for each in ast.walk(node) if isinstance(each, ast.FunctionDef) and each is not node}
        for call in [each for body in node.body for each in ast.walk(body) if isinstance(each, ast.Call)]:
            name = call.func.id if isinstance(call.func, ast.Name) else ""
            callee = self._function.__globals__.get(name)
            if name not in (*local, *self._function.__code__.co_freevars) and (stand_in := self._redirect(callee)):
                self._cells |= {f".was.{name}": callee, f".now.{name}": stand_in}
                parts = {"NAME": name, "WAS": f".was.{name}", "NOW": f".now.{name}"}
                (chosen,) = filled("NOW.target if NAME is WAS else NAME", call.func, **parts)
                call.func = chosen.value  # type: ignore[attr-defined]

    def _block(self, body: list[ast.stmt], scope: _Scope) -> list[ast.stmt]:
        return [new for node in body for new in self._statement(node, scope)]

    def _statement(self, node: ast.stmt, scope: _Scope) -> list[ast.stmt]:
        if isinstance(node, ast.FunctionDef):
            self._rewrite_function(node, scope.locals | {".inner"})
            return [node]
        if (
            isinstance(node, ast.For | ast.While)
            and not hasattr(node, NOT_LIFTED)
            and (lifted := self._loop(node, scope))
        ):
            return lifted
        self._with_depth += isinstance(node, ast.With)
        parts = [] if isinstance(node, SCOPES) else [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
        for part in parts:
            for field in ("body", "orelse", "finalbody"):
                if hasattr(part, field):
                    setattr(part, field, self._block(getattr(part, field), scope))
        self._with_depth -= isinstance(node, ast.With)
        return [node]

    def _loop(self, node: Loop, scope: _Scope) -> list[ast.stmt] | None:
        inside: list[ast.AST] = [node.target if isinstance(node, ast.For) else node.test, *node.body]
        assigned = bound_in(inside)
        if assigned & scope.shared or any(isinstance(each, _NEVER_NATIVE) for each in own_nodes(inside)):
            return None
        if any(isinstance(each, SCOPES) for each in own_nodes(inside)) and assigned & scope.captured:
            return None  # a function that it makes would outlive its variables
        before: list[ast.stmt] = []
        if isinstance(node, ast.For):
            node.iter = self._split(node.iter, before)
        after, on_raise = scope.liveness.loops[node]
        read = scope.liveness.exposed(node) | read_in([node.iter] if isinstance(node, ast.For) else [])
        inputs = tuple(sorted(name for name in read if name in scope.locals or name.startswith(".")))
        outputs = tuple(sorted(assigned & (after | on_raise | scope.captured)))
        catches = bool(assigned & (on_raise | scope.captured))
        trips = _trip_counter(node.iter, inputs) if isinstance(node, ast.For) else len
        globals = read_in(inside) - scope.locals
        region = Region(
            copy.deepcopy(node),
            inputs,
            outputs,
            globals,
            assigned,
            scope.literals,
            catches,
            self._with_depth > 0,
            trips,
        )
        number = len(self.loops)
        self.loops.append(self._lift(region))
        self._cells[f".loop{number}"] = self.loops[-1]
        forget = [assign(part.targets[0].id, ast.Constant(None)) for part in before]  # type: ignore[attr-defined]
        return before + self._offer(node, region, number, scope, forget)

    def _offer(
        self, node: Loop, region: Region, number: int, scope: _Scope, forget: list[ast.Assign]
    ) -> list[ast.stmt]:
        """Write the statements that ask the lifted loop, and else run the loop itself."""
        completed, rest = f".completed{number}", self._block(node.orelse, scope)
        outputs: list[ast.stmt] = []
        for n, name in enumerate(region.outputs):
            outputs += filled(f"if outcome[3][{n}]: (NAME,) = outcome[3][{n}]", node, NAME=name)
        finish = filled(_FINISH, node, OUTPUTS=outputs, COMPLETED=completed)
        if any(isinstance(each, ast.Return) for each in own_nodes(node.body)):
            finish += filled(_RETURN, node)
        finish += filled("outcome = None", node)
        gather = filled(_GATHER, node, INPUTS=ast.Tuple([load(name) for name in region.inputs], ast.Load()))

        body = self._block(node.body, scope)
        parts = {"LOOP": f".loop{number}", "GATHER": gather, "FINISH": finish, "COMPLETED": completed}
        if isinstance(node, ast.For):
            node.body, node.orelse = body, [assign(completed, ast.Constant(True))] if rest else []
            offer = filled(_FOR, node, BODY=[node], **parts)
        else:
            offer = filled(_WHILE, node, BODY=body, TEST=node.test, ASK_AT=f".ask_at{number}", **parts)
        offer += [ast.copy_location(each, node) for each in forget]  # so that an abandoned generator is closed
        if not rest:
            return offer
        start = filled("COMPLETED = False", node, COMPLETED=completed)
        return [*start, *offer, *filled("if COMPLETED: REST", node, COMPLETED=completed, REST=rest)]

    def _split(self, node: ast.expr, before: list[ast.stmt]) -> ast.expr:
        """Evaluate the parts of an iterable beforehand, and keep the iterators that native code can make itself."""
        if isinstance(node, ast.Call) and not any(isinstance(each, ast.Starred) for each in node.args):
            if _iterator_named(node.func, self._function) and all(each.arg for each in node.keywords):
                node.args = [self._split(each, before) for each in node.args]
                for keyword in node.keywords:
                    keyword.value = self._split(keyword.value, before)
                return node
            if isinstance(node.func, ast.Attribute) and node.func.attr in _VIEWS and not node.args + node.keywords:
                node.func.value = self._split(node.func.value, before)
                return node
        if isinstance(node, ast.Constant):
            return node
        name = f"{PART}{node.lineno}.{node.col_offset}"
        before.append(ast.copy_location(assign(name, node), node))
        return ast.copy_location(load(name), node)

    def _compiled(self, node: ast.FunctionDef) -> FunctionType:
        """Make the function, with the original's globals, cells and names. It has no defaults yet."""
        function, old = self._function, self._function.__code__
        cells = dict(zip(old.co_freevars, function.__closure__ or (), strict=True))
        cells |= {name: CellType(value) for name, value in self._cells.items()}
        node.name, node.decorator_list, node.returns = ".function", [], None
        node.args.defaults, node.args.kw_defaults = [], [None] * len(node.args.kwonlyargs)
        for each in ast.walk(node.args):
            if isinstance(each, ast.arg):
                each.annotation = None
        holder = ast.copy_location(function_node(".holder", list(cells), [node]), node)
        flags = old.co_flags & __future__.annotations.compiler_flag
        module = compile(ast.fix_missing_locations(ast.Module([holder], [])), old.co_filename, "exec", flags, True)
        code = inner_code(inner_code(module))
        code = _renamed(code, code.co_qualname, old.co_qualname).replace(co_name=old.co_name)
        return FunctionType(code, function.__globals__, closure=tuple([cells[name] for name in code.co_freevars]))


def _renamed(code: CodeType, old: str, new: str) -> CodeType:
    constants = tuple([_renamed(each, old, new) if isinstance(each, CodeType) else each for each in code.co_consts])
    return code.replace(co_consts=constants, co_qualname=code.co_qualname.replace(old, new, 1))


def _iterator_named(node: ast.expr, function: FunctionType) -> bool:
    name = getattr(node, "id", getattr(node, "attr", ""))
    if isinstance(node, ast.Attribute):
        return name == "prange" and isinstance(node.value, ast.Name)
    is_local = name in (*function.__code__.co_varnames, *function.__code__.co_cellvars, *function.__code__.co_freevars)
    return not is_local and function.__globals__.get(name, vars(builtins).get(name, ...)) is _ITERATORS.get(name)


def _trip_counter(node: ast.expr, inputs: Sequence[str]) -> Callable[[Sequence[Any]], int]:
    """Make a function that tells the length of a split iterable from the inputs, and runs no code of the user's."""

    def value_of(part: ast.expr, values: Sequence[Any]) -> Any:
        return values[inputs.index(part.id)] if isinstance(part, ast.Name) else getattr(part, "value", None)

    def count(part: ast.expr, values: Sequence[Any]) -> int:
        if not isinstance(part, ast.Call):
            value = value_of(part, values)
            is_sized = type(value).__module__ in ("builtins", "numpy") and getattr(value, "shape", None) != ()
            with suppress(OverflowError):
                return operator.length_hint(value, _UNKNOWN_TRIPS) if is_sized else _UNKNOWN_TRIPS
            return _UNKNOWN_TRIPS
        name = getattr(part.func, "id", getattr(part.func, "attr", ""))
        if isinstance(part.func, ast.Attribute) and name in _VIEWS:
            return count(part.func.value, values)
        if name in ("range", "prange"):
            bounds = [value_of(each, values) for each in part.args]
            if all(type(each).__module__ in ("builtins", "numpy") for each in bounds):
                with suppress(TypeError, ValueError, OverflowError):
                    return len(range(*bounds))
            return _UNKNOWN_TRIPS
        return min([count(each, values) for each in part.args[: None if name == "zip" else 1]], default=0)

    return partial(count, node)
