"""Which locals need a parameter where paths join: those that are assigned on the way there and read afterwards.

Sets of locals are bit masks. One walk sums up each statement as what it may read before assigning it, and
which locals may pass through it unassigned to each of its three ways out. A second walk, backward, applies
the summaries. A loop needs no fixed point: a later iteration reads nothing that the first could not.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from typing import Any

from hussar.frontend.syntax.scopes import SCOPES, Captures, outer_parts, own_nodes, uses_of
from hussar.tuples import NamedTuple

FOLDED = ".folded"  # a local of every generator, which each `yield` assigns when the generator is folded
_ALL = -1
_LONGEST_RUN = 8
_LOOPS = (ast.For, ast.While)


class _Summary(NamedTuple):
    reads: int = 0
    assigns: int = 0
    to_next: int = _ALL
    to_break: int = 0
    to_continue: int = 0

    def live(self, after: int, at_break: int, at_continue: int) -> int:
        return self.reads | self.to_next & after | self.to_break & at_break | self.to_continue & at_continue


class Meeting(NamedTuple):
    """A place where paths join."""

    merged: Sequence[str]  # assigned on the way and live
    dead: Sequence[str] = ()  # assigned on the way and not live
    live: int = _ALL


class LoopFacts(NamedTuple):
    header: Meeting
    after: Meeting
    inputs: list[str]  # read in the loop and not assigned there


class TryFacts(NamedTuple):
    catching: Meeting  # where the `except` clauses begin
    unwinding: Meeting  # where `finally` begins after an exception
    finishing: Meeting  # where it begins otherwise
    after: Meeting


class BlockFacts(NamedTuple):
    after: Meeting
    inputs: list[str]  # read before they are assigned


class Run(NamedTuple):
    """Neighbouring `if` statements with one test, whose names they leave alone, and the one `if` that does the same."""

    whole: ast.If
    length: int


def arms_of(node: ast.If) -> tuple[list[ast.If], list[ast.stmt]]:
    """Return an `if` with its `elif`s, and the final `else`."""
    arms = [node]
    while len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
        node = node.orelse[0]
        arms.append(node)
    return arms, node.orelse


def is_yield(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield)


def _is_plain(test: ast.expr) -> bool:
    """Whether only the values of its names decide it."""
    kinds = ast.Name | ast.Constant | ast.Compare | ast.BoolOp | ast.UnaryOp | ast.BinOp
    return all(isinstance(node, kinds) for node in ast.walk(test) if isinstance(node, ast.expr))


class Liveness:
    """The liveness of one function's locals. One in `cells` always holds its cell, so to assign it is to read it."""

    def __init__(self, body: list[ast.stmt], names: Iterable[str], captures: Captures, cells: Iterable[str]) -> None:
        self._body = body
        self._names = list(dict.fromkeys(names))
        self.captures = captures
        self.cells = sorted(cells)
        self.bits = {name: 1 << n for n, name in enumerate(self._names)}
        self._cells = self._mask(self.cells)
        self._reads = self.bits | {f: self.bits[f] | self._mask(read) for f, read in self.captures.by_name.items()}
        self.after_if: dict[ast.stmt, Meeting] = {}
        self.after_yield: dict[ast.stmt, list[str]] = {}  # the locals that are live
        self.runs: dict[ast.stmt, Run] = {}  # by their first `if`
        self.loops: dict[ast.stmt, LoopFacts] = {}
        self._summaries: dict[ast.stmt, _Summary] = {}
        self._headers: dict[ast.stmt, _Summary] = {}
        self.tries: dict[ast.stmt, TryFacts] = {}
        self.blocks: dict[ast.stmt, BlockFacts] = {}  # of each `with`
        self._sections: dict[ast.stmt, tuple[_Summary, _Summary, _Summary, _Summary]] = {}
        self._if_raised = self.bits.get(FOLDED, 0)  # what is live in the handlers around, and so everywhere
        self._walrus = 0
        self._sum_block(body)
        self._apply(body, 0, 0, 0)
        self.in_expression = Meeting(self._listed(self._walrus))

    def _mask(self, names: Iterable[str]) -> int:
        return sum(self.bits[name] for name in names)

    def is_read_once(self, target: ast.Name) -> bool:
        """Whether one later place in its block is all that reads the variable, and at most once for each assignment."""
        everything = [node for statement in self._body for node in ast.walk(statement)]
        others = [x for x in everything if isinstance(x, ast.Name) and x.id == target.id and x is not target]
        blocks = [self._body, *[getattr(node, field, None) for node in everything for field in ("body", "orelse")]]
        for block in [each for each in blocks if isinstance(each, list)]:
            for n, node in enumerate(block):
                if isinstance(node, ast.Assign) and node.targets == [target]:
                    later = set(own_nodes(block[n + 1 :]))
                    repeated = [x.body if isinstance(x, ast.For) else [x] for x in later if isinstance(x, _LOOPS)]
                    return len(others) == 1 and others[0] in later.difference(*map(own_nodes, repeated))
        return False

    def live_at(self, meeting: Meeting) -> list[str]:
        return self._listed(meeting.live)

    def _listed(self, mask: int) -> list[str]:
        names = []
        while mask:
            top = mask.bit_length() - 1
            names.append(self._names[top])
            mask ^= 1 << top
        return names[::-1]

    def _scan(self, root: ast.AST) -> _Summary:
        """Sum up a simple statement, an expression or a target. A `:=` may be skipped, so it hides nothing."""
        reads = stores = perhaps = 0
        bits = self.bits
        pending: list[Any] = [root]
        for node in pending:  # grows as it goes
            kind = type(node)
            if kind is ast.Name:
                if type(node.ctx) is not ast.Store:
                    reads |= self._reads.get(node.id, 0)
                if type(node.ctx) is not ast.Load:
                    stores |= bits.get(node.id, 0)
            elif kind is ast.BinOp:
                pending += (node.left, node.right)
            elif kind is list:
                pending += node
            elif kind in SCOPES:
                reads |= self._mask(self.captures.closed(uses_of(node).free))
                pending += outer_parts(node)
                stores |= bits.get(getattr(node, "name", ""), 0)
            elif kind is ast.NamedExpr:
                perhaps |= bits.get(node.target.id, 0)
                pending.append(node.value)
            elif kind is not ast.Constant and isinstance(node, ast.AST):
                pending += [getattr(node, field, None) for field in node._fields if field != "ctx"]
        if isinstance(root, ast.AugAssign):
            reads |= stores
        elif is_yield(root):
            stores |= bits.get(FOLDED, 0)
        reads |= (stores | perhaps) & self._cells
        stores, perhaps = stores & ~self._cells, perhaps & ~self._cells
        self._walrus |= perhaps
        return _Summary(reads, stores | perhaps, ~stores)

    def _sum_block(self, block: list[ast.stmt], start: _Summary | None = None) -> _Summary:
        reads, assigns, through, to_break, to_continue = start or _Summary()
        for statement in block:
            summary = self._summaries[statement] = self._sum(statement)
            reads |= through & summary.reads
            assigns |= summary.assigns
            to_break |= through & summary.to_break
            to_continue |= through & summary.to_continue
            through &= summary.to_next
        return _Summary(reads, assigns, through, to_break, to_continue)

    def _sum(self, node: ast.stmt) -> _Summary:
        if isinstance(node, ast.If):
            arms, otherwise = arms_of(node)
            total = self._sum_block(otherwise)
            for arm in arms:
                total = _Summary(*map(int.__or__, total, self._sum_block(arm.body, self._scan(arm.test))))
            return total
        if isinstance(node, ast.For | ast.While):
            return self._sum_loop(node)
        if isinstance(node, ast.Try):
            return self._sum_try(node)
        if isinstance(node, ast.With):
            return self._sum_block(node.body, self._scan(node.items[0]))
        if isinstance(node, ast.Break | ast.Continue):
            return _Summary(0, 0, 0, _ALL, 0) if isinstance(node, ast.Break) else _Summary(0, 0, 0, 0, _ALL)
        if isinstance(node, ast.AnnAssign) and not node.value:
            return _Summary()
        summary = self._scan(node)
        return summary._replace(to_next=0) if isinstance(node, ast.Return | ast.Raise) else summary

    def _sum_loop(self, node: ast.For | ast.While) -> _Summary:
        body = self._sum_block(node.body, self._scan(node.target if isinstance(node, ast.For) else node.test))
        rest = self._sum_block(node.orelse)
        if isinstance(node, ast.While) and isinstance(node.test, ast.Constant) and node.test.value:
            rest = _Summary(to_next=0)
        header = self._headers[node] = _Summary(
            body.reads | rest.reads, body.assigns, body.to_break | rest.to_next, rest.to_break, rest.to_continue
        )
        before = self._scan(node.iter) if isinstance(node, ast.For) else _Summary()
        return _Summary(header.reads | before.reads, body.assigns | rest.assigns | before.assigns, *header[2:])

    def _sum_try(self, node: ast.Try) -> _Summary:
        """Sum up a `try`, whose body may raise before it has assigned anything."""
        body, handlers = self._sum_block(node.body), _Summary(to_next=0)
        for handler in node.handlers:
            bound = self.bits.get(handler.name or "", 0)
            start = _Summary(self._scan(handler.type).reads if handler.type else 0, bound, ~bound)
            handlers = _Summary(*map(int.__or__, handlers, self._sum_block(handler.body, start)))
        whole = _Summary(*map(int.__or__, handlers, self._sum_block(node.orelse, body)))
        final = self._sum_block(node.finalbody)
        self._sections[node] = body, handlers, whole, final
        return _Summary(
            whole.reads | final.reads,
            whole.assigns | final.assigns,
            whole.to_next & final.to_next,
            whole.to_break & final.to_next | final.to_break,
            whole.to_continue & final.to_next | final.to_continue,
        )

    def _apply_try(self, node: ast.Try, live: int, at_break: int, at_continue: int) -> None:
        body, handlers, whole, final = self._sections[node]
        around, after = self._if_raised, self._meeting(whole.assigns | final.assigns, live)
        self._apply(node.finalbody, live | at_break | at_continue, at_break, at_continue)
        ways_out = [final.live(each, at_break, at_continue) for each in (live, at_break, at_continue)]
        self._if_raised |= final.live(0, at_break, at_continue)
        unwinding, finishing = self._meeting(whole.assigns, 0), self._meeting(whole.assigns, ways_out[0])
        for block in (node.orelse, *[handler.body for handler in node.handlers]):
            self._apply(block, *ways_out)
        self._if_raised |= handlers.live(*ways_out)
        self.tries[node] = TryFacts(self._meeting(body.assigns, 0), unwinding, finishing, after)
        before_else = ways_out[0]
        for statement in reversed(node.orelse):
            before_else = self._summaries[statement].live(before_else, *ways_out[1:])
        self._apply(node.body, before_else, *ways_out[1:])
        self._if_raised = around

    def _meeting(self, assigns: int, live: int) -> Meeting:
        live |= self._if_raised
        return Meeting(self._listed(assigns & live), self._listed(assigns & ~live), live)

    def _extend_run(self, node: ast.If, following: ast.If) -> None:
        rest, length = self.runs.get(following, (following, 1))
        if length == _LONGEST_RUN or not _is_plain(node.test) or ast.dump(node.test) != ast.dump(rest.test):
            return
        assigns = self._summaries[node].assigns
        if len(arms_of(node)[0]) == len(arms_of(rest)[0]) == 1 and not assigns & self._scan(node.test).reads:
            whole = ast.copy_location(ast.If(node.test, node.body + rest.body, node.orelse + rest.orelse), node)
            self._summaries[whole] = _Summary(assigns=assigns | self._summaries[rest].assigns)
            self.after_if[whole] = self._meeting(self._summaries[whole].assigns, self.after_if[rest].live)
            self.runs[node] = Run(whole, length + 1)

    def _apply(self, block: list[ast.stmt], live: int, at_break: int, at_continue: int) -> None:
        for node, following in reversed(list(zip(block, [*block[1:], None], strict=False))):
            summary = self._summaries[node]
            if isinstance(node, ast.If):
                self.after_if[node] = self._meeting(summary.assigns, live)
                if isinstance(following, ast.If):
                    self._extend_run(node, following)
                arms, otherwise = arms_of(node)
                for body in (*[arm.body for arm in arms], otherwise):
                    self._apply(body, live, at_break, at_continue)
            elif isinstance(node, ast.For | ast.While):
                header = self._headers[node]
                at_header = header.live(live, at_break, at_continue)
                self.loops[node] = LoopFacts(
                    self._meeting(header.assigns, at_header),
                    self._meeting(summary.assigns, live),
                    self._listed(header.reads & ~header.assigns),
                )
                self._apply(node.body, at_header, live, at_header)
                self._apply(node.orelse, live, at_break, at_continue)
            elif isinstance(node, ast.Try):
                self._apply_try(node, live, at_break, at_continue)
            elif isinstance(node, ast.With):
                self.blocks[node] = BlockFacts(self._meeting(summary.assigns, live), self._listed(summary.reads))
            elif is_yield(node):
                self.after_yield[node] = self._listed(live)
            live = summary.live(live, at_break, at_continue)
