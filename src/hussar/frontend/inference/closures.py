"""Reads and assigns variables, and gives them to the closures that capture them."""

from __future__ import annotations

import ast
import operator
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from hussar.errors import CompileError
from hussar.frontend import typed
from hussar.frontend.inference.cells import CELL, is_cell, locals_among, unsteady_in
from hussar.frontend.inference.contents import MixedItems
from hussar.frontend.inference.paths import NO_VALUE, Paths
from hussar.frontend.registry import LIST
from hussar.frontend.site import TypeInferrer, is_iterator, pack, stored
from hussar.frontend.syntax.liveness import Liveness
from hussar.frontend.syntax.scopes import Closure, Named, Scope, Variable
from hussar.frontend.syntax.source import enclosing_of
from hussar.frontend.typed import Operand, Specialisation, constant
from hussar.support.error_templates import ErrorTemplate
from hussar.types.core import Compound, OptionalOf, Virtual
from hussar.types.joins import UNBOUND, MaybeUnbound

_INLINED = ("<listcomp>", "<setcomp>", "<dictcomp>") if sys.version_info >= (3, 12) else ()  # by CPython


@contextmanager
def _of_one_type(name: str) -> Iterator[None]:
    """Speak of the variable, and not of the list that is its cell, if its types do not join."""
    try:
        yield
    except MixedItems as error:
        need = error.problem.partition(" would ")[2] or "need to hold two types"
        problem = f"`{name}`, which an inner function shares, would {need}"
        raise CompileError(problem, "Give it one type, or give each use a name of its own.") from None


class Closures(Paths):
    def __init__(self, inferrer: TypeInferrer, target: Specialisation, node: typed.Node, liveness: Liveness) -> None:
        super().__init__(inferrer, target, node, liveness)
        self.held_in_statement: list[Variable] = []  # by the closures that the present statement has made

    def make_cells(self) -> None:
        """Put variables in their cells, at the start of the function. Captured ones come with theirs."""
        start = self.node
        for name in self.liveness.cells:
            value = self.env.get(name, NO_VALUE)
            if not is_cell(value.type):
                key = (self.target.function, CELL, name)  # a node of its own is the cell's origin
                self.node = self.inferrer.lifted.setdefault(key, ast.copy_location(ast.Name(name), start))
                with _of_one_type(name):
                    self.env[name] = pack([self.apply(LIST, stored(value))], CELL)
        self.node = start

    def variable(self, node: ast.Name) -> Operand:
        operand = self.env.get(node.id, NO_VALUE)
        if not isinstance(operand.type, Virtual | MaybeUnbound) and operand.type != UNBOUND:
            return operand
        self.node = node
        if is_cell(operand.type):
            operand = self.apply(operator.getitem, *self.items(operand), constant(0))
        if operand.type == UNBOUND:
            self.fail(self._unbound(node.id))
        if isinstance(operand.type, MaybeUnbound):
            operand = self.present(operand, self._unbound(node.id))
        is_named = isinstance(operand.type, Virtual) and isinstance(operand.type.maker, Named)
        return self.with_variables(operand) if is_named else operand

    def _unbound(self, name: str) -> ErrorTemplate:
        function = self.target.function
        lack = f"variable '{name}' where it is not associated with a value"
        if name in enclosing_of(function).captured and function.__name__ not in _INLINED:
            return ErrorTemplate(NameError, (f"cannot access free {lack} in enclosing scope",))
        return ErrorTemplate(UnboundLocalError, (f"cannot access local {lack}",))

    def assign_name(self, node: ast.Name, operand: Operand) -> None:
        self.node, name = node, node.id
        if name not in self.liveness.bits:
            raise CompileError(f"`{name}` is not local, so it cannot be assigned", "Return the new value instead.")
        if name in self.liveness.cells or not (is_iterator(operand.type) and self.liveness.is_read_once(node)):
            stored(operand)
        self.outlast(operand, self.liveness.bits)
        operand = self.declared(name, operand)
        self.rebind(name, operand)
        self.note("assigned", node, operand.type)

    def rebind(self, name: str, operand: Operand) -> None:
        """Give the variable, or its cell, another value."""
        if name not in self.liveness.cells:
            self.env[name] = operand
            return
        with _of_one_type(name):
            self.apply(operator.setitem, *self.items(self.env[name]), constant(0), operand)

    def assign_within_statement(self, node: ast.Name, operand: Operand) -> None:
        """Assign while the closures that the statement has made so far may still be called."""
        self.inferrer.cells.require(locals_among(self.held_in_statement, self.target.function, [node.id]))
        self.assign_name(node, operand)

    def outlast(self, operand: Operand, names: Collection[str]) -> None:
        """See that the closures in the operand stay right while this function assigns those of its variables."""
        if isinstance(operand.type, Compound | OptionalOf):
            self.inferrer.cells.require(locals_among(unsteady_in(operand.type), self.target.function, names))

    def lift(self, node: Scope) -> Closure:
        from hussar.frontend.syntax.lifting import lift

        self.node = node
        key, known = (self.target.function, self.target.options, node), self.inferrer.lifted
        if key not in known:
            known[key] = lift(self.target.function, self.target.options, node, self.liveness.captures)
        return known[key]  # type: ignore[no-any-return]

    def captured_by(self, closure: Closure) -> Sequence[Operand]:
        return [self.env.get(name, NO_VALUE) for name in closure.captured]

    def with_variables(self, named: Operand) -> Operand:
        """Make a closure of a function that has only its defaults."""
        closure = named.type.maker.closure  # type: ignore[attr-defined]
        self.held_in_statement += closure.unsteady
        return pack([*self.items(named), *self.captured_by(closure)], closure)
