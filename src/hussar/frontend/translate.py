"""A Python function and the types of its arguments, to a program in IR.

Each callee is typed when a call to it is met. A call to a function that is still being typed assumes a result
for it, at first that it never returns. The function, and whatever was typed on that assumption, is then typed
again until the assumption holds.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence
from types import CodeType, FunctionType
from typing import Any

from hussar.errors import CompileError, Excerpt
from hussar.frontend import typed
from hussar.frontend.applications import Application
from hussar.frontend.emitting.emission import emit_program
from hussar.frontend.emitting.representation import can_box
from hussar.frontend.inference.cells import Cells, NewCells
from hussar.frontend.inference.contents import Contents
from hussar.frontend.inference.demands import wants_unsigned, wrap_undemanded
from hussar.frontend.inference.statements import Statements
from hussar.frontend.options import Options
from hussar.frontend.program import Program
from hussar.frontend.syntax.limits import check_lines
from hussar.frontend.syntax.liveness import FOLDED, Liveness
from hussar.frontend.syntax.scopes import Captures, uses_of, yields
from hussar.frontend.syntax.source import Definition, definition_of, enclosing_of, parameters
from hussar.frontend.syntax.unsupported import unsupported
from hussar.frontend.typed import Specialisation
from hussar.ir.function import Watcher
from hussar.types.containers import Container
from hussar.types.core import CAUGHT, RefCounted, Type, Virtual
from hussar.types.pointers import Pointer
from hussar.types.unions import NumberUnion

_MAX_ATTEMPTS = 16  # at a recursive function's result, and specialisations of one function within each other
_MAX_WIDENINGS = 200
_REFUSED_FLAGS: dict[int, type[ast.AST]] = {0x08: ast.keyword, 0x280: ast.AsyncFunctionDef}


def translate(
    function: FunctionType,
    argument_types: Sequence[Type],
    options: Options,
    library: bool = False,
    result: Type | None = None,
    watcher: Watcher | None = None,
) -> Program:
    """Translate a function. `argument_types` has the positional parameters, the keyword-only ones, then `*args`."""
    inferrer, entry = infer(function, argument_types, options, library, result, watcher)
    if watcher:
        watcher("typed", entry)
    program = emit_program(entry, inferrer.met_recursion)
    if watcher:
        watcher("translated", program)
    return program


def infer(
    function: FunctionType,
    argument_types: Sequence[Type],
    options: Options,
    library: bool = False,
    result: Type | None = None,
    watcher: Watcher | None = None,
) -> tuple[_TypeInferrer, Specialisation]:
    """Type a function and all that it calls."""
    inferrer = _TypeInferrer(watcher)
    try:
        return inferrer, inferrer.settled(function, tuple(argument_types), options, library, result)
    except RecursionError:
        place = Excerpt.at_start_of(function.__code__)
        advice = "Flatten its deepest expression or chain of calls, or raise sys.setrecursionlimit()."
        raise CompileError("this function is nested too deeply to compile", advice, (place,)) from None
    except CompileError as error:
        raise error.with_traceback(None) from None


class _TypeInferrer:
    def __init__(self, watcher: Watcher | None) -> None:
        self.watcher = watcher
        self.contents = Contents()
        self.cells = Cells()
        self.lifted: dict[object, Any] = {}
        self.applications: dict[typed.Operand, Application] = {}
        self.met_recursion = False
        self._with_containers: set[Specialisation] = set()
        self._typed: dict[object, Specialisation] = {}
        self.active: list[Specialisation] = []
        self._assumed: set[Specialisation] = set()
        self._guesses: dict[object, Type | None] = {}  # results of the attempt before, to start the next from

    def settled(
        self, function: FunctionType, types: tuple[Type, ...], options: Options, library: bool, result: Type | None
    ) -> Specialisation:
        """Type the program, again for as long as containers turn out to hold more, or variables to need cells."""
        for _ in range(_MAX_WIDENINGS):
            self.contents.stale = False
            try:
                given = [self.contents.as_argument(type, (n,), options.semantics) for n, type in enumerate(types)]
                entry = self.specialise(function, tuple(given), options, library, result)
                if not self.contents.stale:
                    _check_written_back(entry)
                    return entry
            except NewCells:
                self.contents, self._typed = Contents(), {}
            except CompileError:
                if not self.contents.stale:
                    raise
            if self.met_recursion:
                self._typed = {}
            else:
                self._typed = {key: each for key, each in self._typed.items() if each not in self._with_containers}
            self._guesses = {}
        place = Excerpt.at_start_of(function.__code__)
        raise CompileError("the types of these containers do not settle", "A container cannot hold itself.", (place,))

    def specialise(
        self,
        function: FunctionType,
        types: tuple[Type, ...],
        options: Options,
        library: bool,
        result: Type | None = None,
    ) -> Specialisation:
        key = (function, types, options, library, result)
        if target := self._typed.get(key):
            if target in self.active:
                self._assumed.add(target)
                self.met_recursion = True
            if target in self._with_containers:
                self.contents.uses += 1
            return target
        if sum(active.function is function for active in self.active) > _MAX_ATTEMPTS:
            raise CompileError(f"{function.__name__} calls itself with ever new types", "Keep its arguments' types.")
        target = self._typed[key] = Specialisation(function, types, options, library)
        target.result, target.declared = self._guesses.get(key), result
        self.active.append(target)
        uses = self.contents.uses
        try:
            self._settle(target)
        except CompileError:  # which a handler may take as a refusal, so that typing goes on
            del self._typed[key]
            raise
        finally:
            self.active.pop()
        if self.contents.uses > uses:
            self._with_containers.add(target)
        return target

    def _settle(self, target: Specialisation) -> None:
        check_lines(target.function.__code__)
        definition = definition_of(target.function)
        code, node = target.function.__code__, definition.node
        body, liveness = self._analysed(target.function, definition)
        older = len(self._typed)
        for attempt in range(_MAX_ATTEMPTS):
            typer = _typer_of(code)(self, target, node, liveness)
            try:
                result = self._attempt(typer, body)
                if not (target.library or target.has_unsigned) and wants_unsigned(typer.steps):
                    target.has_unsigned, typer = True, _typer_of(code)(self, target, node, liveness)
                    result = self._attempt(typer, body)
                if result == target.result or target not in self._assumed:
                    target.steps, target.result = typer.prelude + typer.steps, result
                    if not target.library and target.options.semantics.widens_ints:
                        wrap_undemanded(target)
                    return
                if attempt == _MAX_ATTEMPTS - 1:
                    raise CompileError("the type of this recursive result does not settle", "Convert it to one type.")
            except CompileError as error:
                excerpt = _excerpt(target.function, definition, typer.node)
                if not target.library and excerpt not in error.excerpts:
                    error.excerpts += (excerpt,)
                raise
            target.result = result
            while len(self._typed) > older:
                key, stale = self._typed.popitem()
                self._guesses[key] = stale.result

    def _analysed(self, function: FunctionType, definition: Definition) -> tuple[list[ast.stmt], Liveness]:
        """Return the body that is to be typed, and what is known of its variables."""
        code, node, enclosing = function.__code__, definition.node, enclosing_of(function)
        body, names = _body(node), code.co_varnames + code.co_cellvars
        if sys.version_info >= (3, 12) and not set(names).isdisjoint(code.co_names + code.co_freevars):
            own = uses_of(node).own.union(parameters(code))  # type: ignore[arg-type]
            names = tuple([name for name in names if name in own])  # without those of inlined comprehensions
        if any(line.lstrip().startswith("match") for line in definition.lines[node.lineno : node.end_lineno]):
            from hussar.frontend.syntax.matches import SUBJECT, without_matches  # late, for a quick start

            made = (function, ast.Match)
            if made not in self.lifted:  # once, as origins and lifted functions go by nodes
                self.lifted[made] = without_matches(body)
            body, names = self.lifted[made], (*names, SUBJECT)
        if yields(code):
            names += (FOLDED,)
        lines = definition.lines[node.lineno - 1 : node.end_lineno]
        shares = code.co_cellvars or any(":=" in line or "nonlocal" in line for line in lines)
        captures = Captures(body if shares else (), names, enclosing)
        return body, Liveness(body, names, captures, captures.shared | self.cells.of(function))

    def _attempt(self, typer: Statements, body: list[ast.stmt]) -> Type | None:
        target = typer.target
        code = target.function.__code__
        for flags, syntax in _REFUSED_FLAGS.items():
            if code.co_flags & flags:
                raise unsupported(syntax)
        typer.run(body, target.params)
        returns = [step for step in typer.steps if isinstance(step, typed.Return)]
        if not returns:
            return None
        types = [step.operand.type for step in returns]
        typer.node = next((step.node for step in returns if step.operand.type != types[0]), returns[0].node)
        result = typer.join(types, "the result")
        if target is not self.active[0]:
            return result
        _check_returnable(result)
        return result if isinstance(result, NumberUnion) else target.options.semantics.at_run_time(result)


def _typer_of(code: CodeType) -> type[Statements]:
    if not yields(code):
        return Statements
    from hussar.frontend.inference.generators import GeneratorStatements

    return GeneratorStatements


def _body(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> list[ast.stmt]:
    """Return a function's statements, with an explicit return at the end."""
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node.body)]
    return [*node.body, ast.copy_location(ast.Return(None), node.body[-1])]


def _check_returnable(result: Type) -> None:
    for type in result.walk():
        if isinstance(type, Pointer) and type.holds_references:
            raise CompileError("an array's .ctypes cannot be returned to Python", "Return the array, or .ctypes.data.")
        if isinstance(type, Virtual) and type.maker is not slice:
            raise CompileError(f"a {type} object cannot be returned to Python", "Return a tuple of the numbers in it.")
        if isinstance(type, RefCounted) and not type.python_class and type != CAUGHT:
            raise CompileError(f"{type} cannot be returned to Python", "Return list() of it.")


def _check_written_back(entry: Specialisation) -> None:
    """Refuse to put in Python's containers what has no Python object, such as an inner function."""
    for container in [each for type in entry.types for each in type.walk() if isinstance(each, Container)]:
        if not can_box(container):
            place = Excerpt.at_start_of(entry.function.__code__)
            raise CompileError(f"a {container} cannot be written back to Python", "Keep it in a local one.", (place,))


def _excerpt(function: FunctionType, definition: Definition, node: typed.Node) -> Excerpt:
    text = definition.lines[node.lineno - 1]
    end = node.end_col_offset if node.end_lineno == node.lineno else None
    span = [len(text.encode()[:offset].decode(errors="ignore")) for offset in (node.col_offset, end)]
    return Excerpt(function.__code__.co_filename, function.__code__.co_name, node.lineno, text, *span)
