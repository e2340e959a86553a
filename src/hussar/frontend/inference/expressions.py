"""Types expressions and conditions. Long chains of operators, of `and` or `or`, or of `else`, take no recursion."""

from __future__ import annotations

import ast
import math
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.frontend.declarations.signatures import declared_call
from hussar.frontend.errors import CompileError
from hussar.frontend.inference.binding import bind, parameter_types
from hussar.frontend.inference.namespace import frozen_type, look_up
from hussar.frontend.inference.operators import KEYS
from hussar.frontend.inference.paths import NO_VALUE, Path, Paths
from hussar.frontend.inference.raising import FString, is_exception_class
from hussar.frontend.model.joins import UNBOUND, MaybeUnbound
from hussar.frontend.model.types import NONE, Array, Jitted, Record, SelfTyping, Static, TupleOf, text_type
from hussar.frontend.options import Options
from hussar.frontend.program import Reason
from hussar.frontend.reads import MISSING, Place
from hussar.frontend.registry import LIST
from hussar.frontend.site import Diverges, is_iterator, pack, stored
from hussar.frontend.syntax.liveness import Meeting
from hussar.frontend.syntax.scopes import Closure, Comprehension, Scope, yields
from hussar.frontend.syntax.unsupported import unsupported
from hussar.frontend.typed import Operand

_VALUE = ""  # the name under which an expression's value travels along its paths
_Link = Callable[[], Operand]  # types one operand of `and` or `or`, or one comparison of a chain


class Expressions(Paths):
    def expression(self, node: ast.expr) -> Operand:
        method = _METHODS.get(type(node))
        if method is None:
            self.node = node
            raise unsupported(node)
        return method(self, node)

    def iterable(self, node: ast.expr) -> Operand:
        """A list display that is only iterated over is as good as a tuple."""
        return self._tuple(node) if isinstance(node, ast.List) else self.expression(node)

    def condition(self, node: ast.expr) -> tuple[list[Path], list[Path]]:
        """The paths on which it is true, and false."""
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

    def assign_name(self, node: ast.Name, operand: Operand) -> None:
        self.node = node
        if node.id not in self.liveness.bits:
            raise CompileError(f"`{node.id}` is not local, so it cannot be assigned", "Return the new value instead.")
        passing = is_iterator(operand.type) and self.liveness.is_read_once(node)
        self.env[node.id] = self.declared(node.id, operand if passing else self.kept(operand))
        self.note("assigned", node, self.env[node.id].type)

    def _constant(self, node: ast.Constant) -> Operand:
        self.node = node
        return Operand(frozen_type(node.value, "this constant"))

    def _name(self, node: ast.Name) -> Operand:
        name = node.id
        operand = self.env.get(name, NO_VALUE)
        if operand.type is not UNBOUND and not isinstance(operand.type, MaybeUnbound):
            waits = isinstance(operand.type, Static) and isinstance(operand.type.value, Closure)
            return self._with_variables(operand) if waits else operand
        self.node = node
        if name not in self.liveness.bits:
            return self.value_read(look_up(self.target.function, name, self.read), f"`{name}`")
        message = f"cannot access local variable '{name}' where it is not associated with a value"
        if operand.type is UNBOUND:
            self.fail(Reason(UnboundLocalError, (message,)))
        return self.present(operand, Reason(UnboundLocalError, (message,)))

    def _walrus(self, node: ast.NamedExpr) -> Operand:
        operand = self.expression(node.value)
        self.assign_name(node.target, operand)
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
        return pack([self.kept(item) for item in items])

    def _list(self, node: ast.List) -> Operand:
        if not any(isinstance(each, ast.Starred) for each in node.elts):
            return self.apply(LIST, *self.items(self._tuple(node)))
        self.node = node
        return self._filled(node, self.apply(LIST), ".append()", ".extend()")

    def _set(self, node: ast.Set) -> Operand:
        self.node = node
        return self._filled(node, self.apply(set), ".add()", ".update()")

    def _filled(self, node: ast.List | ast.Set, container: Operand, add_one: str, add_all: str) -> Operand:
        for each in node.elts:
            operand = self.expression(each.value if isinstance(each, ast.Starred) else each)
            self.node = node
            self.apply(add_all if isinstance(each, ast.Starred) else add_one, container, operand)
        return container

    def _dict(self, node: ast.Dict) -> Operand:
        self.node = node
        container = self.apply(dict)
        for pair in zip(node.keys, node.values, strict=True):
            operands = [self.expression(each) for each in pair if each]
            self.node = node
            self.apply(operator.setitem if pair[0] else ".update()", container, *operands)
        return container

    def array_like(self, node: ast.expr) -> Operand:
        """A list display that NumPy reads at once needs no memory, and keeps its length in its type."""
        if isinstance(node, ast.List | ast.Tuple) and not any(isinstance(each, ast.Starred) for each in node.elts):
            items = pack([stored(self.array_like(each)) for each in node.elts])
            return pack([items], list) if isinstance(node, ast.List) else items
        return self.expression(node)

    def lift(self, node: Scope, reducer: object = None) -> Operand:
        """The function, still without its variables."""
        from hussar.frontend.syntax.lifting import lift

        self.node, key, known = node, (self.target.function, self.target.options, node), self.specialiser.lifted
        if key not in known:
            known[key] = lift(self.target.function, self.target.options, node, self.liveness.captures, reducer)
        return Operand(Static(known[key]))

    def _closure(self, node: Scope, reducer: object = None) -> Operand:
        return self._with_variables(self.lift(node, reducer))

    def _with_variables(self, operand: Operand) -> Operand:
        lifted = operand.type.value  # type: ignore[attr-defined]
        return pack([self.env.get(name, NO_VALUE) for name in lifted.captured], lifted)

    def _comprehension(self, node: Comprehension, reducer: object = None) -> Operand:
        return self._call_closure(self._closure(node, reducer), [], {})

    def _call_closure(self, closure: Operand, positional: list[Operand], keywords: dict[str, Operand]) -> Operand:
        lifted = closure.type.maker  # type: ignore[attr-defined]
        if lifted.unsteady_in and yields(lifted.function.__code__):
            raise CompileError(f"the generator {lifted} reads a variable that may change", "Pass it as an argument.")
        keywords = keywords | dict(zip(lifted.captured, self.items(closure), strict=True))
        return self._call_function(lifted.function, lifted.options, positional, keywords, lifted=True)

    def kept(self, operand: Operand) -> Operand:
        """Refuses to keep a function along with values that its variables may not keep."""
        lifted = operand.type.maker if isinstance(operand.type, Record) else None
        if isinstance(lifted, Closure) and self.target.function in lifted.unsteady_in:
            raise CompileError(f"{lifted} cannot be kept, as a variable that it reads changes", "Call it by its name.")
        return stored(operand)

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
        operand = self.expression(node.value)
        spec = [self.expression(node.format_spec)] if node.format_spec else []
        if node.conversion > 0:
            operand = self.apply({"s": str, "r": repr, "a": ascii}[chr(node.conversion)], operand)
        return self.apply(format, operand, *spec)

    def message(self, node: ast.expr) -> Operand:
        """An f-string in an exception is formatted only when that is made, unless a format has fields of its own."""
        if not isinstance(node, ast.JoinedStr):
            return self.expression(node)
        specs = [getattr(piece, "format_spec", None) for piece in node.values]
        if any(isinstance(part, ast.FormattedValue) for spec in specs if spec for part in ast.walk(spec)):
            return self._f_string(node)
        items, endings = [], []
        for piece in node.values:
            ending = ""
            if isinstance(piece, ast.FormattedValue):
                ending = f"!{chr(piece.conversion)}" if piece.conversion > 0 else ""
                if isinstance(piece.format_spec, ast.JoinedStr):
                    fixed = [str(part.value) for part in piece.format_spec.values if isinstance(part, ast.Constant)]
                    ending += ":" + "".join(fixed)
            items.append(self.expression(piece.value if isinstance(piece, ast.FormattedValue) else piece))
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
        """The first operand whose truth is `ends_on`, or else the last."""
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
            return self.apply(f".{node.attr}", self.present(owner, _NO_ATTRIBUTE))
        holder = owner.type.value
        if isinstance(holder, ModuleType) and holder.__name__ == "numpy" and node.attr == "bool":
            return Operand(Static(holder.bool_))  # NumPy 1 lacks the name
        if holder is sys and node.attr in ("stdout", "stderr"):  # which are looked up when `print` runs
            return pack([owner, Operand(Static(node.attr))], getattr)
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
                callee = self.present(callee, _NO_ATTRIBUTE)
                positional, callee = [callee], Operand(Static(f".{node.func.attr}()"))
        else:
            callee = self.expression(node.func)
        is_method = bool(positional)
        known = callee.type.value if isinstance(callee.type, Static) else None
        read = self.message if not is_method and is_exception_class(known) else self.expression
        if isinstance(positional[0].type, Array) if is_method else _is_numpy(known):
            read = self.array_like
        if node.args and isinstance(node.args[0], ast.GeneratorExp) and (is_method or known in _TAKE_ALL):
            positional.append(self._comprehension(node.args[0], known))
            if known in (any, all):
                return positional[0]
        positional += self._spread(node.args[len(positional) - is_method :], read)
        keywords = {keyword.arg or "": read(keyword.value) for keyword in node.keywords}
        self.node = node
        if "" in keywords:
            raise CompileError("** in a call is not supported", "Write the keywords out.")
        type = self.present(callee).type
        if isinstance(type, Record) and isinstance(type.maker, Closure):
            return self._call_closure(self.present(callee), positional, keywords)
        if not (isinstance(type, Static) and (is_method or callable(type.value))):
            raise CompileError(f"{type} cannot be called")
        return self._invoke(type.value, positional, keywords)

    def _invoke(self, callee: Any, positional: list[Operand], keywords: dict[str, Operand]) -> Operand:
        options = self.target.options._replace(locals=())
        if isinstance(callee, SelfTyping):
            return callee.typed_call(self, positional, keywords)
        if isinstance(callee, Jitted):
            if callee.declared and (
                result := declared_call(self, callee, bind(callee.py_func, positional, keywords, self))
            ):
                return result
            callee, options = callee.py_func, callee.options
        if isinstance(callee, FunctionType) and not self._in_library(callee):
            return self._call_function(callee, options, positional, keywords)
        if is_exception_class(callee) and not keywords:
            return pack(positional, callee)
        return self.apply_or_call(callee, *positional, **keywords)

    def _call_function(
        self,
        callee: FunctionType,
        options: Options,
        positional: list[Operand],
        keywords: dict[str, Operand],
        lifted: bool = False,
    ) -> Operand:
        library = self.target.library and callee.__globals__.get("__name__", "").startswith("hussar.")
        if not library:
            positional, keywords = list(map(stored, positional)), {k: stored(x) for k, x in keywords.items()}
        operands = bind(callee, positional, keywords, None if lifted else self)
        types = parameter_types(callee, operands, options.arithmetic)
        return self.call(self.specialiser.specialise(callee, types, options, library), operands)

    def _in_library(self, function: FunctionType) -> bool:
        """Whether a function that is written in Python is to be looked up, and not compiled."""
        if self.arithmetic.handler(function, ()):
            return True
        package = (function.__module__ or "").partition(".")[0]
        return package in ("numpy", "heapq") or (self.target.library and self.specialiser.registry.holds(function))


def _is_numpy(callee: object) -> bool:
    return isinstance(callee, np.ufunc) or str(getattr(callee, "__module__", "")).partition(".")[0] == "numpy"


_TAKE_ALL = (sum, min, max, any, all, sorted, list, set, dict, math.fsum, math.prod)  # of a generator, or else end it
_NO_ATTRIBUTE = Reason(AttributeError, ("'NoneType' object has no such attribute",))

_METHODS: dict[type[ast.expr], Callable[[Expressions, Any], Operand]] = {
    ast.Constant: Expressions._constant,
    ast.Name: Expressions._name,
    ast.NamedExpr: Expressions._walrus,
    ast.Tuple: Expressions._tuple,
    ast.List: Expressions._list,
    ast.Set: Expressions._set,
    ast.Dict: Expressions._dict,
    ast.Lambda: Expressions._closure,
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp), Expressions._comprehension),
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
