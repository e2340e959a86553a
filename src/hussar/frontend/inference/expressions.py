"""Types expressions and conditions. Long chains of operators, of `and` or `or`, or of `else`, take no recursion."""

from __future__ import annotations

import ast
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.declarations.signatures import declared_call
from hussar.frontend.inference.binding import bind, call_bound, parameter_types
from hussar.frontend.inference.closures import Closures
from hussar.frontend.inference.namespace import frozen_type, look_up
from hussar.frontend.inference.operators import KEYS, updating
from hussar.frontend.inference.paths import NO_VALUE, Path
from hussar.frontend.inference.raising import is_exception_class, new_exception
from hussar.frontend.messages import no_attribute
from hussar.frontend.options import Options
from hussar.frontend.packages import is_foreign
from hussar.frontend.reads import MISSING, Place
from hussar.frontend.registry import CONSTANT_SET, LIST, MIXED_DICT, REGISTRY
from hussar.frontend.site import Diverges, Generator, holds_union, pack, stored
from hussar.frontend.syntax.liveness import Meeting
from hussar.frontend.syntax.scopes import IF_BOUND, Closure, Comprehension, Named, defaults_of
from hussar.frontend.syntax.unsupported import unsupported
from hussar.frontend.typed import Operand
from hussar.support.error_templates import FString
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.callables import Jitted, SelfTyping
from hussar.types.containers import Container
from hussar.types.core import NONE, OptionalOf, RefCounted, Static, TupleOf, Type, Virtual, text_type
from hussar.types.functions import FunctionOf, FunctionUnion
from hussar.types.joins import UNBOUND, MaybeUnbound, join
from hussar.types.lasting import Instance

_VALUE = ""  # the name under which an expression's value travels along its paths
_Link = Callable[[], Operand]  # types one operand of `and` or `or`, or one comparison of a chain


class BoundMethod(NamedTuple):
    """The maker of a virtual whose one item is the object, as in `append = items.append`."""

    key: str

    def __str__(self) -> str:
        return f"method {self.key.strip('.()')}"


class Expressions(Closures):
    def expression(self, node: ast.expr) -> Operand:
        method = _METHODS.get(type(node))
        if method is None:
            self.node = node
            raise unsupported(node)
        return method(self, node)

    def iterable(self, node: ast.expr) -> Operand:
        """Type what is only iterated over. A list display is then a tuple, and so is a set display of constants."""
        if isinstance(node, ast.Set) and (frozen := self._folded(node, only_read=True)):
            return Operand(frozen_type(tuple(frozen), "this constant"))
        return self._tuple(node) if isinstance(node, ast.List) else self.expression(node)

    def condition(self, node: ast.expr) -> tuple[list[Path], list[Path]]:
        """Type a condition, and return the paths on which it is true and those on which it is false."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.condition(node.operand)[::-1]
        if isinstance(node, ast.BoolOp):
            ends_on = isinstance(node.op, ast.Or)
            decided: list[Path] = []
            for value in node.values:
                sides = self.condition(value)
                decided += sides[not ends_on]
                if value is node.values[-1] or not self.enter(sides[ends_on]):
                    break
            return (decided, sides[1]) if ends_on else (sides[0], decided)
        no: list[Path] = []
        links = list(self._comparisons(node)) if isinstance(node, ast.Compare) else [lambda: self.expression(node)]
        try:
            for link in links:
                operand = link()
                self.node = node
                yes, failed = self.fork(operand)
                no += failed
                if link is links[-1] or not self.enter(yes):
                    break
        except Diverges:
            return [], no
        return yes, no

    def _constant(self, node: ast.Constant) -> Operand:
        self.node = node
        return Operand(frozen_type(node.value, "this constant"))

    def _if_bound(self, node: ast.Name) -> Operand:
        operand = self.env.get(node.id, NO_VALUE)
        if not isinstance(operand.type, MaybeUnbound):
            return Operand(NONE) if operand is NO_VALUE or operand.type == UNBOUND else pack([self.variable(node)])
        return self.compute(OptionalOf(TupleOf((operand.type.item,))), lambda e, held: (held[0], (held[1],)), operand)

    def _name(self, node: ast.Name) -> Operand:
        if hasattr(node, IF_BOUND):
            return self._if_bound(node)
        if node.id in self.env or node.id in self.liveness.bits:
            return self.variable(node)
        self.node = node
        return self.value_read(look_up(self.target.function, node.id, self.read), f"`{node.id}`")

    def _walrus(self, node: ast.NamedExpr) -> Operand:
        operand = self.expression(node.value)
        self.assign_within_statement(node.target, operand)
        return operand

    def _spread(self, nodes: Sequence[ast.expr], read: Callable[[ast.expr], Operand]) -> list[Operand]:
        operands: list[Operand] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                operand = self.expression(node.value)
                self.node = node
                operand = self.unwrapped(operand)
                if not isinstance(operand.type, TupleOf):
                    raise CompileError(f"{operand.type} cannot be spread with *", "Only a tuple can.")
                operands += self.items(operand)
            else:
                operands.append(read(node))
        return operands

    def _tuple(self, node: ast.Tuple | ast.List) -> Operand:
        items = self._spread(node.elts, self.expression)
        self.node = node
        return pack([stored(item) for item in items])

    def _list(self, node: ast.List) -> Operand:
        if not any(isinstance(each, ast.Starred) for each in node.elts):
            return self.apply(LIST, *self.items(self._tuple(node)))
        self.node = node
        return self._filled(node, self.apply(LIST), ".append()", ".extend()")

    def _folded(self, node: ast.Set, only_read: bool) -> frozenset[object] | None:
        from hussar.frontend.syntax.constant_sets import folded_set

        self.node = node
        return folded_set(node, [each.function.__code__ for each in self.inferrer.active[::-1]], only_read)

    def _set(self, node: ast.Set) -> Operand:
        if frozen := self._folded(node, only_read=False):
            return self.apply(CONSTANT_SET, Operand(Static(frozen)))
        return self._filled(node, self.apply(set), ".add()", ".update()")

    def _filled(self, node: ast.List | ast.Set, container: Operand, add_one: str, add_all: str) -> Operand:
        for each in node.elts:
            operand = self.expression(each.value if isinstance(each, ast.Starred) else each)
            self.node = node
            self.apply(add_all if isinstance(each, ast.Starred) else add_one, container, operand)
        return container

    def _dict(self, node: ast.Dict) -> Operand:
        self.node = node
        names = [key.value for key in node.keys if isinstance(key, ast.Constant) and isinstance(key.value, str)]
        known: dict[ast.expr, Operand] = {}
        if len(names) == len(node.keys) > 1 and self.semantics.handler(MIXED_DICT, ()):
            known = {value: stored(self.expression(value)) for value in node.values}
            self.node = node
            if join([x.type for x in known.values()], self.semantics) is None:
                return self.apply(MIXED_DICT, **dict(zip(names, known.values(), strict=True)))
        container = self.apply(dict)
        for pair in zip(node.keys, node.values, strict=True):
            operands = [known.get(each) or self.expression(each) for each in pair if each]
            self.node = node
            self.apply(operator.setitem if pair[0] else ".update()", container, *operands)
        return container

    def array_like(self, node: ast.expr) -> Operand:
        """Type what NumPy reads at once. A list display then needs no memory, and keeps its length in its type."""
        if isinstance(node, ast.List | ast.Tuple) and not any(isinstance(each, ast.Starred) for each in node.elts):
            items = pack([stored(self.array_like(each)) for each in node.elts])
            return pack([items], list) if isinstance(node, ast.List) else items
        return self.expression(node)

    def named(self, node: ast.Lambda | ast.FunctionDef) -> Operand:
        """Type an inner function with its defaults, and still without its variables."""
        defaults = [stored(self.expression(default)) for default in defaults_of(node).values()]
        return pack(defaults, Named(self.lift(node)))

    def _lambda(self, node: ast.Lambda) -> Operand:
        return self.with_variables(self.named(node))

    def _comprehension(self, node: Comprehension) -> Operand:
        outermost = node.generators[0].iter
        iterable = self.iterable(outermost)
        self.node = outermost
        iterable = self.started(self.present(iterable))
        closure = self.lift(node)
        function, _, _, options, _ = closure
        if isinstance(node, ast.GeneratorExp):
            variables = self.items(self.with_variables(pack([], Named(closure))))
            return pack([iterable, *variables], Generator(function, options, 1, self.target.library, closure.unsteady))
        operands = [iterable, *self.captured_by(closure)]
        return call_bound(self, function, operands, options, self.target.library)

    def _call_closure(self, operand: Operand, positional: list[Operand], keywords: dict[str, Operand]) -> Operand:
        closure, items = operand.type.maker, self.items(operand)  # type: ignore[attr-defined]
        defaults = dict(zip(closure.defaults, items, strict=False))
        if clash := keywords.keys() & set(closure.captured):
            raise CompileError(f"{closure}() is given the unexpected keyword `{min(clash)}`")
        library = self._is_routine(closure.function)
        keywords = keywords | dict(zip(closure.captured, items[len(defaults) :], strict=True))
        operands = bind(closure.function, positional, keywords, None, defaults)
        return call_bound(self, closure.function, self._passed(operands, library), closure.options, library)

    def _slice(self, node: ast.Slice) -> Operand:
        bounds = (node.lower, node.upper, node.step)
        return pack([self.expression(bound) if bound else Operand(NONE) for bound in bounds], slice)

    def _f_string(self, node: ast.JoinedStr) -> Operand:
        result = None
        for piece in node.values:
            operand = self.expression(piece)
            self.node = node
            result = self.apply(operator.add, result, operand) if result else operand
        return result or Operand(Static(""))

    def _field(self, node: ast.FormattedValue) -> Operand:
        return self._formatted(node, self.expression(node.value))

    def _formatted(self, node: ast.FormattedValue, operand: Operand) -> Operand:
        spec = [self.expression(node.format_spec)] if node.format_spec else []
        if node.conversion > 0:
            operand = self.apply({"s": str, "r": repr, "a": ascii}[chr(node.conversion)], operand)
        return self.apply(format, operand, *spec)

    def message(self, node: ast.expr) -> Operand:
        """Type an exception's argument. An f-string is formatted late, but for nested formats and mutable values."""
        if not isinstance(node, ast.JoinedStr):
            return self.expression(node)
        specs = [getattr(piece, "format_spec", None) for piece in node.values]
        if any(isinstance(part, ast.FormattedValue) for spec in specs if spec for part in ast.walk(spec)):
            return self._f_string(node)
        items, endings = [], []
        for piece in node.values:
            item, ending = self.expression(piece.value if isinstance(piece, ast.FormattedValue) else piece), ""
            if isinstance(piece, ast.FormattedValue) and _is_mutable(item.type):
                item = self._formatted(piece, item)
            elif isinstance(piece, ast.FormattedValue):
                ending = f"!{chr(piece.conversion)}" if piece.conversion > 0 else ""
                if isinstance(piece.format_spec, ast.JoinedStr):
                    fixed = [str(part.value) for part in piece.format_spec.values if isinstance(part, ast.Constant)]
                    ending += ":" + "".join(fixed)
            items.append(item)
            endings.append(ending)
        return pack(items, FString(tuple(endings)))

    def _unary(self, node: ast.UnaryOp) -> Operand:
        operand = self.expression(node.operand)
        self.node = node
        return self.apply(KEYS[type(node.op)], operand)

    def _binary(self, node: ast.BinOp) -> Operand:
        chain = [node]
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        result = self.expression(chain[-1].left)
        for link in reversed(chain):
            right = self.expression(link.right)
            self.node = link
            result = self.apply(KEYS[type(link.op)], result, right)
        return result

    def _comparisons(self, node: ast.Compare) -> Iterator[_Link]:
        operands: list[Operand] = []

        def compare(op: ast.cmpop, right: ast.expr) -> Operand:
            if not operands:
                operands.append(self.expression(node.left))
            membership = isinstance(op, ast.In | ast.NotIn)
            operands.append(self.iterable(right) if membership else self.expression(right))
            self.node = node
            if not membership:
                return self.apply(KEYS[type(op)], *operands[-2:])
            found = self.apply(operator.contains, operands[-1], operands[-2])
            return found if isinstance(op, ast.In) else self.apply(operator.not_, found)

        return (partial(compare, *pair) for pair in zip(node.ops, node.comparators, strict=True))

    def _compare(self, node: ast.Compare) -> Operand:
        return self._short_circuit(node, list(self._comparisons(node)), ends_on=False)

    def _and_or(self, node: ast.BoolOp) -> Operand:
        links: list[_Link] = [partial(self.expression, value) for value in node.values]
        return self._short_circuit(node, links, ends_on=isinstance(node.op, ast.Or))

    def _short_circuit(self, node: ast.expr, links: list[_Link], ends_on: bool) -> Operand:
        """Give the first operand whose truth is `ends_on`, or else the last."""
        if len(links) == 1:
            return links[0]()
        paths: list[Path] = []
        with suppress(Diverges):
            for link in links:
                operand = link()
                self.node = node
                self.env[_VALUE] = operand  # where a fork narrows it
                sides = ([self.leave()],) * 2 if link is links[-1] else self.fork(operand)
                paths += sides[not ends_on]
                if link is links[-1] or not self.enter(sides[ends_on]):
                    break
        return self._meet(node, paths)

    def _choice(self, node: ast.IfExp) -> Operand:
        paths: list[Path] = []
        rest: ast.expr = node
        while isinstance(rest, ast.IfExp):
            yes, no = self.condition(rest.test)
            if self.enter(yes):
                paths += self._carrying(rest.body)
            if not self.enter(no):
                return self._meet(node, paths)
            rest = rest.orelse
        return self._meet(node, paths + self._carrying(rest))

    def _carrying(self, node: ast.expr) -> list[Path]:
        try:
            operand = self.expression(node)
        except Diverges:
            return []
        self.env[_VALUE] = operand
        return [self.leave()]

    def _meet(self, node: ast.expr, paths: list[Path]) -> Operand:
        self.node = node
        if not self.enter(paths, Meeting([*self.liveness.in_expression.merged, _VALUE])):
            raise Diverges
        return self.env.pop(_VALUE)

    def _subscript(self, node: ast.Subscript) -> Operand:
        container, index = self.expression(node.value), self.array_like(node.slice)
        self.node = node
        return self.apply(operator.getitem, container, index)

    def _attribute(self, node: ast.Attribute, owner: Operand | None = None) -> Operand:
        owner = owner or self.expression(node.value)
        self.node = node
        if not isinstance(owner.type, Static) or owner.type == NONE:
            owner = self.present(owner, no_attribute(node.attr))
            if isinstance(owner.type, RefCounted) and callable(getattr(owner.type.python_class, node.attr, None)):
                return pack([owner], BoundMethod(f".{node.attr}()"))
            return self.apply(f".{node.attr}", owner)
        holder = owner.type.value
        if isinstance(holder, ModuleType) and holder.__name__ == "numpy" and node.attr == "bool":
            return Operand(Static(holder.bool_))  # NumPy 1 lacks the name
        if holder is sys and node.attr in ("stdout", "stderr"):  # which are looked up when `print` runs
            return pack([owner, Operand(Static(node.attr))], getattr)
        if isinstance(holder, SelfTyping) and (method := holder.typed_method(node.attr)):
            return Operand(Static(method))
        if (read := self.read(Place(holder, node.attr))).value is MISSING:
            raise CompileError(f"{owner.type} has no attribute `{node.attr}`")
        return self.value_read(read, f"`{owner.type}.{node.attr}`")

    def _call(self, node: ast.Call) -> Operand:
        positional: list[Operand] = []
        if isinstance(node.func, ast.Attribute):
            callee = self.expression(node.func.value)
            if isinstance(callee.type, Static) and not text_type(callee.type):
                callee = self._attribute(node.func, callee)
            else:
                callee = self.present(callee, no_attribute(node.func.attr))
                positional, callee = [callee], Operand(Static(f".{node.func.attr}()"))
        else:
            callee = self.expression(node.func)
        is_method = bool(positional)
        known = callee.type.value if isinstance(callee.type, Static) else None
        calls_numpy = isinstance(positional[0].type, Array) if is_method else _is_numpy(known)
        if calls_numpy:
            read = self.array_like
        elif not is_method and is_exception_class(known):
            read = self.message
        else:
            read = self.expression
        positional += self._spread(node.args, read)
        keywords = {keyword.arg or "": read(keyword.value) for keyword in node.keywords}
        self.node = node
        if "" in keywords:
            raise CompileError("** in a call is not supported", "Write the keywords out.")
        type = self.present(callee).type
        if isinstance(type, Virtual) and isinstance(type.maker, Closure):
            return self._call_closure(self.present(callee), positional, keywords)
        if isinstance(type, Virtual) and isinstance(type.maker, BoundMethod):
            return self._invoke(type.maker.key, [*self.items(self.present(callee)), *positional], keywords)
        if isinstance(type, FunctionUnion):
            from hussar.frontend.inference.cases import call_each_function

            return call_each_function(self, self.present(callee), lambda each: self._invoke(each, positional, keywords))
        if isinstance(type, FunctionOf):
            return self.apply((FunctionOf, operator.call), self.present(callee), *positional, **keywords)
        if isinstance(type, Instance) and type.definition.member("__call__"):
            return self.apply(".__call__()", callee, *positional, **keywords)
        if not (isinstance(type, Static) and (is_method or callable(type.value))):
            raise CompileError(f"{type} cannot be called")
        return self._invoke(type.value, positional, keywords)

    def _invoke(self, callee: Any, positional: list[Operand], keywords: dict[str, Operand]) -> Operand:
        options = self.target.options._replace(locals=())
        has_signatures = isinstance(callee, SelfTyping) or (isinstance(callee, Jitted) and len(callee.declared) > 1)
        if has_signatures and any(holds_union(x.type) for x in (*positional, *keywords.values())):
            from hussar.frontend.inference.cases import call_in_each_case

            return call_in_each_case(self, partial(self._invoke, callee), positional, keywords)
        if isinstance(callee, SelfTyping):
            own: Operand = callee.typed_call(self, positional, keywords)
            return own
        if isinstance(callee, Jitted):
            if callee.is_inlined and self.semantics.casts_wrap:
                return self._call_inlined(callee.py_func, options, bind(callee.py_func, positional, keywords, self))
            if callee.declared:
                operands = bind(callee.py_func, positional, keywords, self)
                if result := declared_call(self, callee, operands):
                    return result
            callee, options = callee.py_func, callee.options
        if isinstance(callee, FunctionType) and not self._in_library(callee):
            try:
                return self._call_function(callee, options, positional, keywords)
            except CompileError:
                if options.strict or not is_foreign(callee, self.target.function):
                    raise
                name = f"{callee.__module__}.{callee.__name__}"
                raise CompileError(f"{name}() cannot be compiled", "Call it outside the loop, or seldom.") from None
        if is_exception_class(callee):
            return new_exception(self, callee, positional, keywords)
        return self.apply_or_call(
            updating(callee, positional[0].type) if positional else callee, *positional, **keywords
        )

    def _call_function(
        self, callee: FunctionType, options: Options, positional: list[Operand], keywords: dict[str, Operand]
    ) -> Operand:
        library = self._is_routine(callee)
        positional = self._passed(positional, library)
        keywords = dict(zip(keywords, self._passed(list(keywords.values()), library), strict=True))
        return call_bound(self, callee, bind(callee, positional, keywords, self), options, library)

    def _call_inlined(self, callee: FunctionType, options: Options, operands: list[Operand]) -> Operand:
        """Call a function that counts as part of its caller. Constants stay so if it does not compile otherwise."""
        try:
            return call_bound(self, callee, list(map(stored, operands)), options)
        except CompileError:
            types = tuple([stored(x).type for x in operands])
            if types == parameter_types(callee, operands, options.semantics):
                raise
        return self.call(self.inferrer.specialise(callee, types, options, False), operands)

    def _is_routine(self, callee: FunctionType) -> bool:
        return self.target.library and callee.__globals__.get("__name__", "").startswith("hussar.")

    def _passed(self, operands: list[Operand], library: bool) -> list[Operand]:
        return operands if library else list(map(stored, operands))

    def _in_library(self, function: FunctionType) -> bool:
        """Whether a function that is written in Python is to be looked up, and not compiled."""
        if self.semantics.handler(function, ()):
            return True
        package = (function.__module__ or "").partition(".")[0]
        return package in ("numpy", "heapq") or (self.target.library and REGISTRY.find(function) is not None)


def _is_mutable(type: Type) -> bool:
    if isinstance(type, TupleOf | OptionalOf):
        return any(map(_is_mutable, type.children))
    return isinstance(type, Array | Container)


def _is_numpy(callee: object) -> bool:
    return isinstance(callee, np.ufunc) or str(getattr(callee, "__module__", "")).partition(".")[0] == "numpy"


_METHODS: dict[type[ast.expr], Callable[[Expressions, Any], Operand]] = {
    ast.Constant: Expressions._constant,
    ast.Name: Expressions._name,
    ast.NamedExpr: Expressions._walrus,
    ast.Tuple: Expressions._tuple,
    ast.List: Expressions._list,
    ast.Set: Expressions._set,
    ast.Dict: Expressions._dict,
    ast.Lambda: Expressions._lambda,
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), Expressions._comprehension),
    ast.Slice: Expressions._slice,
    ast.JoinedStr: Expressions._f_string,
    ast.FormattedValue: Expressions._field,
    ast.UnaryOp: Expressions._unary,
    ast.BinOp: Expressions._binary,
    ast.Compare: Expressions._compare,
    ast.BoolOp: Expressions._and_or,
    ast.IfExp: Expressions._choice,
    ast.Subscript: Expressions._subscript,
    ast.Attribute: Expressions._attribute,
    ast.Call: Expressions._call,
}
