"""Which of the enclosing function's variables a lambda, an inner function or a comprehension reads and assigns.

The defaults of a function, and the outermost iterable of a comprehension, belong to the scope around it.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FunctionType

from hussar.frontend.options import Options
from hussar.tuples import NamedTuple

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Scope = ast.Lambda | ast.FunctionDef | Comprehension
SCOPES = frozenset([ast.Lambda, ast.FunctionDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp])
IF_BOUND = "if_bound"  # an attribute that makes a name give its value in a tuple, or None if it has no value
OUTERMOST = ".0"  # the parameter by which a lifted comprehension takes its outermost iterable


class Variable(NamedTuple):
    """A local of one function."""

    owner: FunctionType
    name: str


class Enclosing(NamedTuple):
    """What a lifted function knows of the functions around it."""

    captured: tuple[str, ...] = ()  # its last keyword-only parameters
    functions: Mapping[str, set[str]] = {}  # what each named function among them reads
    unsteady: frozenset[Variable] = frozenset()  # those that may be assigned after it is made


class Closure(NamedTuple):
    """The maker of a virtual that is a lifted function. The items are its defaults, then its captured variables."""

    function: FunctionType
    defaults: tuple[str, ...]
    captured: tuple[str, ...]
    options: Options
    unsteady: frozenset[Variable]

    def __str__(self) -> str:
        return self.function.__name__


class Named(NamedTuple):
    """The maker of a virtual that has only a function's defaults. It gets the variables whenever its name is read."""

    closure: Closure

    def __str__(self) -> str:
        return str(self.closure)


def yields(code: CodeType) -> bool:
    return bool(code.co_flags & 0x20)  # inspect.CO_GENERATOR


def defaults_of(scope: Scope) -> dict[str, ast.expr]:
    """Return the default of each parameter that has one, in the order of evaluation."""
    if isinstance(scope, Comprehension):
        return {}
    args = scope.args
    positional = [*args.posonlyargs, *args.args]
    params = [*positional[len(positional) - len(args.defaults) :], *args.kwonlyargs]
    pairs = zip(params, [*args.defaults, *args.kw_defaults], strict=True)
    return {param.arg: default for param, default in pairs if default}


def outer_parts(scope: Scope) -> list[ast.expr]:
    """List the expressions of an inner scope that the scope around it evaluates."""
    return [scope.generators[0].iter] if isinstance(scope, Comprehension) else list(defaults_of(scope).values())


def inner_parts(scope: Scope) -> list[ast.AST]:
    """List the parameters, statements and expressions that belong to the scope itself."""
    if isinstance(scope, Comprehension):
        first = scope.generators[0]
        return [first.target, *first.ifs, *[node for node in ast.iter_child_nodes(scope) if node is not first]]
    params = [node for node in ast.iter_child_nodes(scope.args) if isinstance(node, ast.arg)]
    return [*params, *(scope.body if isinstance(scope, ast.FunctionDef) else [scope.body])]


def own_nodes(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yield all the nodes of one scope. An inner scope gives only its own node and its outer parts."""
    pending = list(roots)
    for node in pending:  # grows as it goes
        yield node
        if type(node) in SCOPES:
            pending += outer_parts(node)  # type: ignore[arg-type]
        elif type(node) is not ast.arg:  # whose annotation is never evaluated here
            pending += ast.iter_child_nodes(node)


def bound_by(node: ast.AST) -> str | None:
    """Return the name that the node assigns or deletes, if any."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.FunctionDef | ast.ExceptHandler | ast.MatchAs):
        return node.name
    return node.arg if isinstance(node, ast.arg) else None


class Uses(NamedTuple):
    """The names that a scope, and the scopes in it, take from those around it."""

    free: set[str]
    assigned: set[str]  # among them, by way of `nonlocal` or of a `:=` in a comprehension
    own: set[str]  # its own locals


def uses_of(scope: Scope) -> Uses:
    used: set[str] = set()
    bound: set[str] = set()
    outer: set[str] = set()  # bound here, but not as locals
    inner: set[str] = set()  # assigned by the scopes in it
    hidden: set[str] = set()  # declared global
    is_function = not isinstance(scope, Comprehension)
    for node in own_nodes(inner_parts(scope)):
        if name := bound_by(node):
            bound.add(name)
        if isinstance(node, ast.Name):
            used.add(node.id)
        elif isinstance(node, ast.Nonlocal):
            outer.update(node.names)
        elif isinstance(node, ast.Global):
            hidden.update(node.names)
        elif isinstance(node, ast.NamedExpr) and not is_function:
            outer.add(node.target.id)
        elif isinstance(node, Scope):
            uses = uses_of(node)
            used |= uses.free
            inner |= uses.assigned
            if is_function and isinstance(node, Comprehension):
                bound |= uses.assigned
    own = bound - outer - hidden
    return Uses((used | outer) - own - hidden, (outer | inner) - own - hidden, own)


def named_function(node: ast.AST) -> tuple[str, ast.Lambda | ast.FunctionDef] | None:
    """Return the name and the function, if the statement defines a function under a name."""
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda) and isinstance(node.targets[-1], ast.Name):
        return (node.targets[0].id, node.value) if len(node.targets) == 1 else None  # type: ignore[attr-defined]
    return (node.name, node) if isinstance(node, ast.FunctionDef) else None


class Captures:
    """What the inner scopes of one function do with its variables.

    A named function reads its variables whenever it is used, and so do the functions that use it.
    """

    def __init__(self, body: Iterable[ast.stmt], names: Iterable[str], enclosing: Enclosing) -> None:
        self._locals = set(names)
        self.functions = {name: set(read) for name, read in enclosing.functions.items()}
        self.shared: set[str] = set()  # the variables that more than one function assigns
        self._clock = 0  # counts statements, in the order of the source
        self._last_stores: dict[str, int] = {}
        self._made: dict[ast.AST, int] = {}  # the first statement that may run after each scope is made
        self._visit(body, None)
        self.shared &= self._locals
        self.by_name = {name: self.closed(direct) for name, direct in self.functions.items()}

    def _visit(self, nodes: Iterable[ast.AST], loop: int | None) -> None:
        """Record statements in the order of the source. `loop` is the number of the outermost loop around them."""
        pending = [(node, loop) for node in nodes][::-1]
        while pending:
            statement, loop = pending.pop()
            self._clock += 1
            if loop is None and isinstance(statement, ast.For | ast.While):
                loop = self._clock
            children = list(ast.iter_child_nodes(statement))
            inner = [each for each in children if isinstance(each, ast.stmt | ast.ExceptHandler | ast.match_case)]
            if isinstance(statement, ast.FunctionDef) or not inner:
                self._note(list(own_nodes([statement])), loop)
            else:
                self._note([statement, *own_nodes(set(children).difference(inner))], loop)
                pending += [(node, loop) for node in reversed(inner)]

    def _note(self, nodes: list[ast.AST], loop: int | None) -> None:
        """Record one statement, which is the first of the nodes, without the statements in it."""
        for node in nodes:
            if name := bound_by(node):
                self._last_stores[name] = self._clock
            if isinstance(node, ast.Nonlocal):
                self.shared.update(node.names)
            elif isinstance(node, Scope):
                self.shared |= uses_of(node).assigned
                self._made[node] = loop or self._clock
        if named := named_function(nodes[0]):
            self.functions.setdefault(named[0], set()).update(uses_of(named[1]).free)
            self._made[named[1]] = loop or self._clock + 1

    def closed(self, names: set[str]) -> list[str]:
        """List the locals among the names, and those that the functions among them read."""
        found = sorted(names & self._locals)
        for name in found:  # grows as it goes
            found += sorted(self.functions.get(name, set()) & self._locals - set(found))
        return found

    def assigned_after(self, scope: Scope, names: Iterable[str]) -> list[str]:
        """Select the names that this function may assign once the scope has been made."""
        return [name for name in names if self._last_stores.get(name, 0) >= self._made.get(scope, 1)]
