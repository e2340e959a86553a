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
import copy
from collections.abc import Callable
from types import CellType, CodeType, FunctionType

from hussar.frontend.syntax.scopes import own_nodes
from hussar.frontend.syntax.source import Definition
from hussar.runtime.lifting.iterables import split, trip_counter
from hussar.runtime.lifting.lifted import LiftedLoop
from hussar.runtime.lifting.liveness import Loop, read_in
from hussar.runtime.lifting.outline import assign, function_node, inner_code, load
from hussar.runtime.lifting.regions import NOT_LIFTED, Region, bound_in, unbound_in
from hussar.runtime.lifting.scope import REDUCERS, Scope
from hussar.runtime.lifting.templates import filled

_NEVER_NATIVE = (ast.Yield, ast.YieldFrom, ast.Await, ast.Global, ast.Nonlocal)
_INSPECTING = {"locals", "vars", "dir", "eval", "exec", "_getframe", "currentframe", "breakpoint"}
_FOR = """
outcome = None
if IS_OPEN:
    LOOP.wait -= 1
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
ASK_AT = IS_OPEN and LOOP.wait
for trips in counts:
    if IS_OPEN and trips == ASK_AT:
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
    try:
        raise outcome[2]
    except any_error:
        forget_frame(outcome[2])
        raise
"""
_RETURN = "if outcome[0]: return outcome[0][0]"


def _forget_frame(error: BaseException) -> None:
    """Drop the newest frame of a traceback, as the loop's own code has already added the function's."""
    error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)


_HELPERS = {
    ".counts": range(1 << 61),
    ".unbound": NameError,
    ".any_error": BaseException,
    ".forget_frame": _forget_frame,
}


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
        self._cells: dict[str, object] = dict(_HELPERS)
        self._with_depth = 0
        self.loops: list[LiftedLoop] = []
        self.result = function
        node = copy.deepcopy(definition.node)
        everything = list(ast.walk(node))
        names = {getattr(each, "id", getattr(each, "attr", "")) for each in everything}
        if isinstance(node, ast.FunctionDef) and not names & _INSPECTING:
            # A class's names would be mangled, and neither kind of scope is one that `own_nodes` knows.
            if not any(isinstance(each, ast.ClassDef | ast.AsyncFunctionDef) for each in everything):
                node.body = self._block(node.body, Scope(node, frozenset(function.__code__.co_freevars)))
                self._redirect_calls(node)
        if len(self._cells) > len(_HELPERS):
            assert isinstance(node, ast.FunctionDef)
            self.result = self._compiled(node)

    def _redirect_calls(self, node: ast.FunctionDef) -> None:
        local = {name for each in ast.walk(node) if each is not node for name in bound_in([each])}
        for call in [each for body in node.body for each in ast.walk(body) if isinstance(each, ast.Call)]:
            name = call.func.id if isinstance(call.func, ast.Name) else ""
            callee = self._function.__globals__.get(name)
            if name not in (*local, *self._function.__code__.co_freevars) and (stand_in := self._redirect(callee)):
                self._cells |= {f".was.{name}": callee, f".now.{name}": stand_in}
                parts = {"NAME": name, "WAS": f".was.{name}", "NOW": f".now.{name}"}
                (chosen,) = filled("NOW.target if NAME is WAS else NAME", call.func, **parts)
                call.func = chosen.value  # type: ignore[attr-defined]

    def _block(self, body: list[ast.stmt], scope: Scope) -> list[ast.stmt]:
        return [new for node in body for new in self._statement(node, scope)]

    def _statement(self, node: ast.stmt, scope: Scope) -> list[ast.stmt]:
        if isinstance(node, ast.FunctionDef):
            node.body = self._block(node.body, Scope(node, scope.locals))
            return [node]
        is_open = not hasattr(node, NOT_LIFTED)
        if isinstance(node, ast.For | ast.While) and is_open and (lifted := self._loop(node, scope)):
            return lifted
        if isinstance(node, ast.Assign | ast.Return) and is_open and (lifted := self._comprehension(node, scope)):
            return lifted
        self._with_depth += isinstance(node, ast.With)
        parts = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
        for part in parts:
            for field in ("body", "orelse", "finalbody"):
                if hasattr(part, field):
                    setattr(part, field, self._block(getattr(part, field), scope))
        self._with_depth -= isinstance(node, ast.With)
        return [node]

    def _comprehension(self, node: ast.Assign | ast.Return, scope: Scope) -> list[ast.stmt] | None:
        """Lift a value that is a comprehension, or a reduction of a generator, as a loop of one iteration."""
        value = inner = node.value
        if isinstance(value, ast.Call) and getattr(value.func, "id", "") in REDUCERS and len(value.args) == 1:
            inner = value.args[0]
        kinds = (ast.ListComp, ast.SetComp, ast.DictComp, *([] if inner is value else [ast.GeneratorExp]))
        if not value or not isinstance(inner, kinds) or bound_in([value]):
            return None
        before: list[ast.stmt] = []
        first = inner.generators[0]  # type: ignore[union-attr]
        first.iter = split(first.iter, self._function, before)
        (loop,) = filled("for once in (None,): value = VALUE", value, VALUE=value)
        assert isinstance(loop, ast.For)
        inputs = tuple(sorted(name for name in read_in([value]) if name in scope.locals or name.startswith(".")))
        region = Region(
            scope.name,
            _placed_at(value, copy.deepcopy(loop)),
            inputs,
            (".value",),
            read_in([value]) - scope.locals,
            frozenset([".value", ".once"]),
            {},
            scope.own_arrays,
            False,
            self._with_depth > 0,
            trip_counter(first.iter, inputs),
        )
        node.value = ast.copy_location(load(".value"), value)
        setattr(loop.body[0], NOT_LIFTED, True)
        return [*self._offer(loop, region, scope, before), node, *filled("value = None", node)]

    def _loop(self, node: Loop, scope: Scope) -> list[ast.stmt] | None:
        inside: list[ast.AST] = [node.target if isinstance(node, ast.For) else node.test, *node.body]
        assigned = bound_in(inside)
        if assigned & scope.shared or any(isinstance(each, _NEVER_NATIVE) for each in own_nodes(inside)):
            return None
        if any(isinstance(each, ast.Nonlocal) for each in ast.walk(node)):  # of an inner function
            return None
        after, on_raise = scope.liveness.loops[node]
        outputs = tuple(sorted(assigned & (after | on_raise)))
        if unbound_in(inside) & {*outputs}:  # an outcome cannot say that a variable has lost its value
            return None
        before: list[ast.stmt] = []
        if isinstance(node, ast.For):
            node.iter = split(node.iter, self._function, before)
        read = scope.liveness.exposed(node) | read_in([node.iter] if isinstance(node, ast.For) else [])
        inputs = tuple(sorted(name for name in read if name in scope.locals or name.startswith(".")))
        catches = bool(assigned & on_raise)
        trips = trip_counter(node.iter, inputs) if isinstance(node, ast.For) else len
        globals = read_in(inside) - scope.locals
        region = Region(
            scope.name,
            copy.deepcopy(node),
            inputs,
            outputs,
            globals,
            assigned,
            scope.literals,
            scope.own_arrays,
            catches,
            self._with_depth > 0,
            trips,
        )
        return self._offer(node, region, scope, before)

    def _offer(self, node: Loop, region: Region, scope: Scope, before: list[ast.stmt]) -> list[ast.stmt]:
        """Write the statements that evaluate the parts, ask the lifted loop, and else run the loop itself."""
        number = len(self.loops)
        self.loops.append(self._lift(region))
        self._cells[f".loop{number}"] = self.loops[-1]
        forget = [assign(part.targets[0].id, ast.Constant(None)) for part in before]  # type: ignore[attr-defined]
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
        parts = {
            "LOOP": f".loop{number}",
            "IS_OPEN": f".open{number}",
            "GATHER": gather,
            "FINISH": finish,
            "COMPLETED": completed,
        }
        if isinstance(node, ast.For):
            node.body, node.orelse = body, [assign(completed, ast.Constant(True))] if rest else []
            offer = filled(_FOR, node, BODY=[node], **parts)
        else:
            offer = filled(_WHILE, node, BODY=body, TEST=node.test, ASK_AT=f".ask_at{number}", **parts)
        if before:  # forgetting a part closes a generator
            forget = [ast.copy_location(each, node) for each in forget]
            offer = filled("try: OFFER\nfinally: FORGET", node, OFFER=[*before, *offer], FORGET=forget)
        if not rest:
            return offer
        start = filled("COMPLETED = False", node, COMPLETED=completed)
        return [*start, *offer, *filled("if COMPLETED: REST", node, COMPLETED=completed, REST=rest)]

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
        cells |= {f".open{number}": loop.is_open for number, loop in enumerate(self.loops)}
        holder = ast.copy_location(function_node(".holder", list(cells), [node]), node)
        flags = old.co_flags & __future__.annotations.compiler_flag
        module = compile(ast.fix_missing_locations(ast.Module([holder], [])), old.co_filename, "exec", flags, True)
        code = inner_code(inner_code(module))
        code = _renamed(code, code.co_qualname, old.co_qualname).replace(co_name=old.co_name)
        return FunctionType(code, function.__globals__, closure=tuple([cells[name] for name in code.co_freevars]))


def _placed_at(place: ast.expr, loop: ast.For) -> ast.For:
    """Give the nodes of a template a position, which the typer needs."""
    for node in [each for each in ast.walk(loop) if getattr(each, "col_offset", 0) < 0]:
        ast.copy_location(node, place)
    return loop


def _renamed(code: CodeType, old: str, new: str) -> CodeType:
    constants = tuple([_renamed(each, old, new) if isinstance(each, CodeType) else each for each in code.co_consts])
    return code.replace(co_consts=constants, co_qualname=code.co_qualname.replace(old, new, 1))
