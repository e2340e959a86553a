"""Types statements, by abstract interpretation.

A loop is typed again until the types at its header settle. Each attempt's header is the join of the entry with
the back edge of the attempt before, and not with the header before: `total = 0` must be able to go from a
constant to np.float32 without leaving a trace of `int`. Only a header that is seen a second time starts to
accumulate. Settled headers are remembered by the types that the loop was entered with, so that an inner loop
mostly takes one attempt and a nest is not exponential.
"""

from __future__ import annotations

import ast
import operator
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from hussar.errors import CompileError
from hussar.frontend import typed
from hussar.frontend.declarations.signatures import declared_result
from hussar.frontend.inference.cells import is_cell
from hussar.frontend.inference.counting import UNROLLED, Counter, counter_of, unpack
from hussar.frontend.inference.exceptions import TryStatements
from hussar.frontend.inference.operators import IN_PLACE, KEYS, updating
from hussar.frontend.inference.paths import NO_VALUE, Path
from hussar.frontend.inference.raising import raise_exception
from hussar.frontend.inference.totals import check_carried
from hussar.frontend.lookup import family_of
from hussar.frontend.prange import prange
from hussar.frontend.registry import GENERATOR_OBJECT
from hussar.frontend.site import Diverges, TypeInferrer, is_generator, is_resumable, pack
from hussar.frontend.syntax.liveness import Liveness, LoopFacts, arms_of, is_yield
from hussar.frontend.syntax.scopes import named_function, yields
from hussar.frontend.syntax.source import enclosing_of, parameters
from hussar.frontend.syntax.unsupported import unsupported
from hussar.frontend.typed import Operand, Specialisation
from hussar.types.arrays import Array
from hussar.types.callables import TypedBlock
from hussar.types.core import NONE, Static, Type, Virtual
from hussar.types.declared import StructuredArray
from hussar.types.lasting import Instance

_ATTEMPTS_PER_VARIABLE = 8


class Statements(TryStatements):
    def __init__(self, inferrer: TypeInferrer, target: Specialisation, node: typed.Node, liveness: Liveness) -> None:
        super().__init__(inferrer, target, node, liveness)
        self._settled: dict[object, list[Type]] = {}
        self.iterations: dict[ast.stmt, Sequence[Operand]] = {}  # the iterable and the counter of each `for`

    def run(self, body: list[ast.stmt], arguments: Sequence[Operand]) -> None:
        self.bind_parameters(arguments)
        self.block(body)

    def bind_parameters(self, arguments: Sequence[Operand]) -> None:
        names = parameters(self.target.function.__code__)
        self.env = {name: self.declared(name, x) for name, x in zip(names, arguments, strict=True)}
        self.make_cells()

    def block(self, body: list[ast.stmt]) -> list[Path]:
        """Type statements, and return the path that leaves them at their end, if there is one."""
        try:
            rest = iter(body)
            for node in rest:
                if (run := self.liveness.runs.get(node)) and self._is_steady(run.whole.test):
                    node = run.whole
                    next(islice(rest, run.length - 2, None))  # skips the others of the run
                self.node, self.held_in_statement = node, []
                method = _METHODS.get(type(node))
                if method is None:
                    raise unsupported(node)
                method(self, node)
        except Diverges:
            return []
        return [self.leave()]

    def _is_steady(self, test: ast.expr) -> bool:
        """Whether no store can change its outcome. Then array expressions fuse across the branches that it decides."""
        names = [node.id for node in ast.walk(test) if isinstance(node, ast.Name)]
        if any(is_cell(self.env.get(name, NO_VALUE).type) for name in names):
            return False
        if isinstance(test, ast.Compare) and all(isinstance(op, ast.Is | ast.IsNot) for op in test.ops):
            return all(isinstance(x, ast.Name | ast.Constant) for x in (test.left, *test.comparators))
        return all(name in self.env and not self.env[name].type.holds_references for name in names)

    def _nothing(self, node: ast.stmt) -> None:
        pass

    def _evaluate(self, node: ast.Expr) -> None:
        if is_yield(node):
            self.suspend(node)
        elif not isinstance(node.value, ast.Constant):
            self.expression(node.value)

    def suspend(self, node: ast.Expr) -> None:
        raise unsupported(node.value)

    def _assign(self, node: ast.Assign) -> None:
        named = named_function(node)
        operand = self._function(*named) if named else self.expression(node.value)
        for target in node.targets:
            self._store(target, operand)

    def _define(self, node: ast.FunctionDef) -> None:
        self.assign_name(ast.copy_location(ast.Name(node.name, ast.Store()), node), self._function(node.name, node))

    def _function(self, name: str, node: ast.Lambda | ast.FunctionDef) -> Operand:
        """Type an inner function. A `nonlocal` one takes its variables at once, as its callers may not know them."""
        function = self.named(node)
        return self.with_variables(function) if name in enclosing_of(self.target.function).captured else function

    def _annotated(self, node: ast.AnnAssign) -> None:
        if node.value:
            self._store(node.target, self.expression(node.value))

    def _store(self, target: ast.expr, operand: Operand) -> None:
        if isinstance(target, ast.Name):
            self.assign_name(target, operand)
        elif isinstance(target, ast.Subscript):
            container, index = self.expression(target.value), self.array_like(target.slice)
            self.node = target
            self.apply(operator.setitem, container, index, operand)
        elif isinstance(target, ast.Tuple | ast.List):
            self.node = target
            star = next((n for n, each in enumerate(target.elts) if isinstance(each, ast.Starred)), None)
            for each, item in zip(target.elts, unpack(self, operand, len(target.elts), star), strict=True):
                self._store(each.value if isinstance(each, ast.Starred) else each, item)
        elif isinstance(target, ast.Attribute):
            self._store_attribute(target, self.expression(target.value), operand)
        else:
            self.node = target
            raise unsupported(target)

    def _store_attribute(self, target: ast.Attribute, owner: Operand, operand: Operand) -> None:
        self.node = target
        if family_of(owner.type) not in (StructuredArray, Instance):
            raise unsupported(target)
        self.apply(setattr, owner, Operand(Static(target.attr)), operand)

    def _augmented(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Subscript):
            place = self.expression(target.value), self.array_like(target.slice)
            self.node = target
            old = self.apply(operator.getitem, *place)
        elif isinstance(target, ast.Attribute):
            owner = self.expression(target.value)
            old = self._attribute(target, owner)
        else:
            old = self.expression(target)
        change = self.expression(node.value)
        self.node = node
        key, old = KEYS[type(node.op)], self.present(old)
        new = self.apply(updating(IN_PLACE[key], old.type), old, change)
        if isinstance(target, ast.Attribute):
            self._store_attribute(target, owner, new)
        elif not isinstance(target, ast.Subscript):
            self._store(target, new)
        elif not (isinstance(new.type, Array) and new.type.view and isinstance(place[0].type, Array)):
            self.node = target
            self.apply(operator.setitem, *place, new)

    def _delete(self, node: ast.Delete) -> None:
        for target in node.targets:
            if isinstance(target, ast.Subscript):
                place = self.expression(target.value), self.expression(target.slice)
                self.node = target
                self.apply(operator.delitem, *place)
                continue
            if not isinstance(target, ast.Name):
                raise unsupported(target)
            self.expression(target)
            self.assign_name(target, NO_VALUE)

    def _return(self, node: ast.Return) -> None:
        self.give(node, self.expression(node.value) if node.value else Operand(NONE))

    def give(self, node: ast.stmt, operand: Operand) -> None:
        if self._context.final:
            self.outlast(operand, self.liveness.bits)
        self.unwind(to_loop=False)
        if is_generator(operand.type) and self.target is self.inferrer.active[0] and not is_resumable(operand.type):
            options = self.target.options
            if not options.strict and (options.bigints or not yields(self.target.function.__code__)):
                raise CompileError("it returns a generator, whose steps Python is to take")
            operand = self.apply(GENERATOR_OBJECT, operand)
        if self.target.declared:
            self.node = node
            operand = declared_result(self, operand, self.target.declared)
        self.steps.append(typed.Return(node, operand))
        raise Diverges

    def _assert(self, node: ast.Assert) -> None:
        if sys.flags.optimize:
            return
        yes, no = self.condition(node.test)
        if self.enter(no):
            with suppress(Diverges):
                exception = pack([self.message(node.msg)] if node.msg else [], AssertionError)
                self.node = node
                raise_exception(self, exception)
        if not self.enter(yes):
            raise Diverges

    def _if(self, node: ast.If) -> None:
        arms, otherwise = arms_of(node)
        ends: list[Path] = []
        for arm in arms:
            yes, no = self.condition(arm.test)
            if self.enter(yes):
                ends += self.block(arm.body)
            if arm is arms[-1] and not otherwise:
                ends += no
            elif not self.enter(no):
                break
            elif arm is arms[-1]:
                ends += self.block(otherwise)
        self.node = node
        if not self.enter(ends, self.liveness.after_if[node]):
            raise Diverges

    def _with(self, node: ast.With) -> None:
        (first, *others), manager = node.items, None
        named = first.context_expr.func if isinstance(first.context_expr, ast.Call) else first.context_expr
        if isinstance(named, ast.Name | ast.Attribute) and not (others or first.optional_vars):
            with suppress(CompileError):
                manager = getattr(self.expression(named).type, "value", None)
        self.node = node
        if not isinstance(manager, TypedBlock):
            raise unsupported(node)
        manager.type_block(self, node)

    def _jump(self, node: ast.Break | ast.Continue) -> None:
        self.unwind(to_loop=True)
        (self._breaks if isinstance(node, ast.Break) else self._continues).append(self.leave())
        raise Diverges

    def _loop(self, node: ast.For | ast.While) -> None:
        counter, unrolled, facts = None, None, self.liveness.loops[node]
        if isinstance(node, ast.For):
            iterable = self.iterable(node.iter)
            self.node = node.iter
            self.outlast(iterable, {*facts.header.merged, *facts.header.dead})
            if self.target.options.parallel and self._in_parallel(node, iterable):
                if not self.enter(self.block(node.orelse)):
                    raise Diverges
                return
            if isinstance(iterable.type, Virtual) and iterable.type.maker is UNROLLED:
                unrolled = self._unroll(node, self.items(iterable))
            else:
                counter = counter_of(self, iterable)
        enclosing = self._breaks, self._continues
        ends, breaks = unrolled or (self._settle(node, facts, counter), self._breaks)
        self._breaks, self._continues = enclosing
        self.end_loop(node, ends, breaks)

    def end_loop(self, node: ast.For | ast.While, ends: list[Path], breaks: list[Path]) -> None:
        if node.orelse and self.enter(ends):
            ends = self.block(node.orelse)
        self.node = node
        if not self.enter(ends + breaks, self.liveness.loops[node].after):
            raise Diverges

    def _in_parallel(self, node: ast.For, iterable: Operand) -> bool:
        """Whether it is a loop over a prange, and has been recorded as one for the threads."""
        from hussar.frontend.parallel.loops import Unshareable, parallel_loop

        maker = node.iter.func if isinstance(node.iter, ast.Call) else None
        if not isinstance(maker, ast.Name | ast.Attribute) or self.expression(maker).type != Static(prange):
            return False
        self.node = node
        if shared := [x for x in self.liveness.loops[node].inputs if is_cell(self.env.get(x, NO_VALUE).type)]:
            self.note("serial", node, f"`{shared[0]}` changes, and is shared with an inner function")
            return False
        try:
            return parallel_loop(self, node, iterable)
        except Unshareable as obstacle:
            if self.semantics.refuses_unshareable:
                raise
            self.note("serial", node, obstacle.problem)
            return False

    def _unroll(self, node: ast.For, items: Sequence[Operand]) -> tuple[list[Path], list[Path]]:
        """Type the body for each item. Return the paths that get past the last item, and those that break out."""
        enclosing, ends, self._breaks = (self._breaks, self._continues), [self.leave()], []
        for item in items:
            self._continues = []
            if self.enter(ends, self.liveness.loops[node].header):
                ends = []
                with suppress(Diverges):
                    self._store(node.target, item)
                    ends = self.block(node.body) + self._continues
        breaks = self._breaks
        self._breaks, self._continues = enclosing
        return ends, breaks

    def _settle(self, node: ast.For | ast.While, facts: LoopFacts, counter: Counter | None) -> list[Path]:
        """Type a loop until the types at its header settle, and return the paths on which its test fails."""
        names = facts.header.merged
        entry, env = self.leave()
        entry.args = [env.get(name, NO_VALUE) for name in names]
        entered = [operand.type for operand in entry.args]
        for name in facts.header.dead:
            env.pop(name, None)
        inputs = [env.get(name, NO_VALUE).type.widened() for name in facts.inputs]
        key = (node, counter and counter.iterable.type.widened(), *entered, *inputs)
        header = self._settled.get(key, entered)
        tried: list[list[Type]] = []
        start, accumulating = len(self.steps), False
        while len(tried) <= _ATTEMPTS_PER_VARIABLE * len(names):
            del self.steps[start:]
            params = [Operand(type) for type in header]
            self.env = env | dict(zip(names, params, strict=True))
            entry.target = typed.Label([*params, Operand(counter.type)] if counter else params)
            ends, back = self._iteration(node, facts, counter, entry.target)
            tried.append(header)
            columns = [entered, [x.type for x in back] if back else entered, header if accumulating else entered]
            self.node = node
            header = [self.join(types, f"`{name}`") for name, *types in zip(names, *columns, strict=False)]
            if header == tried[-1]:
                self._settled[key] = header
                for name, before, after in zip(names, entered, back, strict=False):
                    check_carried(self.target, node, name, before, after.type)
                if counter:
                    entry.args = [*entry.args, counter.first]
                return ends
            accumulating = accumulating or header in tried
        raise CompileError("the types of this loop's variables do not settle", "Convert each to one type before it.")

    def _iteration(
        self, node: ast.For | ast.While, facts: LoopFacts, counter: Counter | None, header: typed.Label
    ) -> tuple[list[Path], list[Operand]]:
        """Type the loop once. Return the paths on which its test fails, and the arguments of its back edge."""
        self.steps.append(header)
        header.loop = node
        self.poll()
        self._breaks, self._continues = [], []
        if isinstance(node, ast.While):
            yes, no = self.condition(node.test)
        elif counter:
            self.node, self.iterations[node] = node.iter, (counter.iterable, header.params[-1])
            yes, no = self.fork(counter.test(header.params[-1]))
        ends: list[Path] = []
        if self.enter(yes):
            with suppress(Diverges):
                if counter and isinstance(node, ast.For):
                    self._store(node.target, counter.item(header.params[-1]))
                ends = self.block(node.body)
        self.node = node
        if not self.enter(ends + self._continues, facts.header):
            return no, []
        self.node = node.iter if isinstance(node, ast.For) else node.test
        args = [self.env.get(name, NO_VALUE) for name in facts.header.merged]
        if counter:
            args.append(counter.next(header.params[-1]))
        back = self.leave().goto
        back.target, back.args = header, args
        return no, args


_METHODS: dict[type[ast.stmt], Callable[[Statements, Any], None]] = {
    ast.Pass: Statements._nothing,
    ast.Global: Statements._nothing,
    ast.Nonlocal: Statements._nothing,
    ast.Expr: Statements._evaluate,
    ast.Assign: Statements._assign,
    ast.FunctionDef: Statements._define,
    ast.AnnAssign: Statements._annotated,
    ast.AugAssign: Statements._augmented,
    ast.Delete: Statements._delete,
    ast.Return: Statements._return,
    ast.Raise: Statements._raise,
    ast.Try: Statements._try,
    ast.With: Statements._with,
    ast.Assert: Statements._assert,
    ast.If: Statements._if,
    ast.Break: Statements._jump,
    ast.Continue: Statements._jump,
    ast.For: Statements._loop,
    ast.While: Statements._loop,
}
