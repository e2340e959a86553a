"""Lists the reads and writes that a parallel loop's body makes of what its iterations share, and of which elements.

Arrays, lists and generators of random numbers from outside the loop are shared. So are the streams that handlers name
with `Site.advance`. The arrays in a list are taken to share no memory with any other.
"""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from hussar.frontend import typed
from hussar.frontend.applications import ADVANCES, PART, SAME, Application
from hussar.frontend.parallel.definitions import Definition, Frame, Tracer, Use
from hussar.frontend.parallel.indices import Indices, Variance, is_integer
from hussar.frontend.registry import COUNT, ITEM, OUTER, START
from hussar.frontend.site import Site
from hussar.frontend.typed import Needs, Operand, Specialisation
from hussar.ir.inequalities import Polynomial, Rows, polynomial
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.buffers import Buffer
from hussar.types.containers import ListOf
from hussar.types.core import Compound, PyObject, Static, TupleOf, Type, Virtual
from hussar.types.declared import StructuredArray
from hussar.types.lasting import Instance

_SUBSCRIPTS = (operator.getitem, ITEM)
_SHARED_ITEMS = Buffer | Compound | Instance | PyObject  # of a list, besides those with axes
_MEASURES = (len, COUNT, START, SAME, ".shape", ".size", ".ndim", operator.truth, operator.is_, operator.is_not)
_MAY_ALIAS = (".reshape()", ".ravel()", np.reshape, np.ravel, np.asarray, np.ascontiguousarray)
_MAX_CALLS = 300  # that are followed with their numbers. The others count as touching all of their arguments.


class Axis(NamedTuple):
    """The indices `start + step * k` for k from 0, or just `start` if there is no step."""

    start: Polynomial
    step: Polynomial | None = None
    stop: Polynomial | None = None


class View(NamedTuple):
    """Some elements of a shared object. The axes of two views match if their `geometry` does."""

    origin: Hashable  # an operand from before the loop, or what stands for a global
    axes: tuple[Axis, ...] = ()
    geometry: tuple[object, ...] = ()  # the reshapings that lead to these axes
    field: str | None = None
    frozen: bool = False  # a further subscript is not understood, and narrows nothing


class Access(NamedTuple):
    view: View
    subscripts: tuple[Polynomial, ...]
    rows: Rows  # what is known where it is made
    writes: bool
    node: typed.Node
    body: Specialisation  # the user's function that the node is in


_WHOLE = Axis(polynomial(0), polynomial(1))


class Accesses(Indices):
    def __init__(self, site: Site, piece: Specialisation, arguments: Sequence[Operand]) -> None:
        super().__init__(site, Tracer(site))
        self.found: list[Access] = []
        self.stored: dict[Hashable, set[Type]] = {}  # by origin, the types of what subscripts of it are given
        self._views: dict[Use, list[View]] = {}
        self._seen: set[object] = set()
        self._calls = 0
        frame = self.tracer.frame(piece, [Use(None, x) for x in arguments])
        self._visit(frame, [], None)

    def _visit(self, frame: Frame, outer_rows: Rows, place: tuple[typed.Node, Specialisation] | None) -> None:
        """Collect the accesses of a call. `place` is the user's line, if it has called a routine of the library."""
        for result, step in frame.flow.steps.items():
            at = place or (step.node, frame.body)
            touched = self._touched(frame, step)
            if touched is None and isinstance(step, typed.Call):
                callee = self.tracer.callee(frame, step)
                self._calls += 1
                callee.opaque |= self._calls > _MAX_CALLS
                views = tuple([view for x in step.operands for view in self.views(Use(frame, x))])
                if callee.opaque:
                    if (callee.body, views) in self._seen:
                        continue
                    self._seen.add((callee.body, views))
                rows = [*outer_rows, *self.known_after(frame, frame.flow.branches[result])]
                self._visit(callee, rows, at if callee.body.library else None)
            for view, writes in touched or ():
                self._add(view, [*outer_rows, *self.known_after(frame, frame.flow.branches[result])], writes, at)

    def _add(self, view: View, rows: Rows, writes: bool, place: tuple[typed.Node, Specialisation]) -> None:
        if (key := (view, tuple(rows), writes)) in self._seen:
            return
        self._seen.add(key)
        starts = [start + step * self.fresh(Variance.INNER, True) if step else start for start, step, _ in view.axes]
        limits = [stop - 1 - start for start, (_, _, stop) in zip(starts, view.axes, strict=True) if stop is not None]
        self.found.append(Access(view, tuple(starts), [*rows, *limits], writes, *place))

    def _touched(self, frame: Frame, step: typed.Compute | typed.Call) -> list[tuple[View, bool]] | None:
        """List the views that a step reads or writes. For a call, None says that its steps tell."""
        applications = self.tracer.applications(step.result)
        if applications and applications[-1].key == ADVANCES:
            (stream,) = applications[-1].operands
            views = [View(stream.type.value)] if isinstance(stream.type, Static) else self.views(Use(frame, stream))
            return [(view, True) for view in views]
        for application in applications:
            if (touched := self._touched_by(frame, application)) is not None:
                return touched
        if isinstance(step, typed.Call):
            return None
        written = [(view, True) for x in step.writes for view in self.views(Use(frame, x))]
        if step.role.needs is Needs.SHAPE or _is_view(step):
            return written
        return written + [(view, False) for x in step.operands for view in self.views(Use(frame, x))]

    def _touched_by(self, frame: Frame, application: Application) -> list[tuple[View, bool]] | None:
        key, operands = application.key, [Use(frame, x) for x in application.operands]
        if key in _MEASURES or (isinstance(key, tuple) and key[0] == PART):
            return []
        if operands and isinstance(operands[0].type, Virtual) and operands[0].type.maker is np.flatiter:
            array = operands[0].item(-1)
            operands[0] = array if len(_axes_of(array.type)) == 1 else operands[0]
        if not operands or not _has_axes(operands[0].type):
            return None
        if key in (operator.setitem, setattr):
            read = [(view, False) for x in operands[1:] for view in self.views(x)]
            written = self._selected(key, operands) or ()
            for view in written:
                self.stored.setdefault(view.origin, set()).add(application.operands[-1].type)
            return [(view, True) for view in written] + read
        if application.result is None or (selected := self._selected(key, operands)) is None:
            return None
        if _selects_view(operands, application.result.type):
            return []
        return [(view, False) for view in selected + [view for x in operands[1:] for view in self.views(x)]]

    def views(self, use: Use) -> list[View]:
        """List what the value, or any item of it, may be a view of."""
        if not use.type.holds_references:
            return []
        use = self.tracer.trace(use)
        if use not in self._views:
            self._views[use] = list(dict.fromkeys(self._views_of(use, set())))
        return self._views[use]

    def _views_of(self, use: Use, visited: set[Use]) -> Iterator[View]:
        frame, operand, path = use = self.tracer.trace(use)
        if use in visited or not use.type.holds_references:
            return
        visited.add(use)
        if isinstance(use.type, Compound) and not isinstance(use.type, StructuredArray) and frame and not path[8:]:
            for n in range(len(use.type.items)):
                yield from self._views_of(use.item(n), visited)
        elif frame is None and isinstance(use.type, TupleOf | Virtual):
            yield from [view for n in range(len(use.type.items)) for view in self.views(use.item(n))]
        elif frame is None:
            yield View(operand, _axes_of(use.type))
        elif incoming := self.tracer.incoming(use):
            entries = frame.flow.entries[frame.flow.labels[operand]]
            starts = [view for x, _ in incoming[:entries] for view in self._views_of(x, visited)]
            self._views[use] = [view._replace(frozen=True) for view in starts]  # while the loop's own edges are traced
            yield from [*starts, *[view for x, _ in incoming[entries:] for view in self._views_of(x, visited)]]
            del self._views[use]
        elif step := frame.flow.steps.get(operand):
            yield from self._views_made(frame, use, step)

    def _views_made(self, frame: Frame, use: Use, step: typed.Compute | typed.Call) -> list[View]:
        made_by: object = step.result
        for key, operands, path in self.tracer.definitions(use):
            if isinstance(key, tuple) and key[0] == OUTER:
                return [View(key, _axes_of(use.type))]
            if operands and _has_axes(operands[0].type) and (selected := self._selected(key, operands)) is not None:
                if not _selects_view(operands, use.type):
                    return []
                inner = _axes_of(use.type) if isinstance(operands[0].type, ListOf) else ()
                frozen = bool(path) or not _has_axes(use.type)
                return [
                    view if view.frozen else view._replace(axes=view.axes + inner, frozen=frozen) for view in selected
                ]
            if key == START or (key in _SUBSCRIPTS and isinstance(operands[0].type, TupleOf)):
                return self.views(operands[0])
            if key in _MAY_ALIAS:
                how = key, *[self.number(Use(frame, x)) for x in typed.flattened([x.operand for x in operands[1:]])]
                return [self._reshaped(view, use, how) for view in self.views(operands[0])]
            made_by = key if len(operands) == 1 and made_by is step.result else made_by
        if isinstance(step, typed.Call):
            callee = self.tracer.callee(frame, step)
            if callee.body not in frame.stack:
                return [view for x in callee.flow.returned for view in self.views(Use(callee, x, use.path))]
        elif not _is_view(step):
            return []
        return [self._reshaped(view, use, made_by) for x in step.operands for view in self.views(Use(frame, x))]

    def _reshaped(self, view: View, result: Use, how: object) -> View:
        """Give new axes to a view that is the same in all iterations, and freeze any other."""
        if view.frozen or self.variance([x for axis in view.axes for x in axis if x]) or not _has_axes(result.type):
            return view._replace(frozen=True)
        return View(view.origin, _axes_of(result.type), (*view.geometry, view.axes, how), view.field)

    def _selected(self, key: object, operands: Sequence[Use]) -> list[View] | None:
        """Find what a subscript or a field's name selects. None says that the key is neither."""
        container, views = operands[0], self.views(operands[0])
        if isinstance(container.type, StructuredArray):
            given = operands[1].type if operands[1:] else None
            name = key[1:] if isinstance(key, str) else None
            if isinstance(given, Static):
                name = given.value
            if name in container.type.dtype.names:
                return [view._replace(field=view.field or name) for view in views]
        if key not in (*_SUBSCRIPTS, operator.setitem):
            return None
        index = operands[1]
        items = [index.item(n) for n in range(len(index.type.items))] if isinstance(index.type, TupleOf) else [index]
        return [self._subscripted(view, items) for view in views]

    def _subscripted(self, view: View, items: Sequence[Use]) -> View:
        axes = list(view.axes)
        open_axes = [n for n, axis in enumerate(axes) if axis.step is not None]
        for place, item in enumerate(() if view.frozen else items):
            if item.type == Static(...):
                open_axes = open_axes[len(open_axes) - len(items) + place + 1 :]
            elif open_axes and (axis := self._narrowed(view, open_axes[0], item)):
                axes[open_axes.pop(0)] = axis
            else:
                return view._replace(axes=tuple(axes), frozen=True)
        return view._replace(axes=tuple(axes))

    def _narrowed(self, view: View, number: int, item: Use) -> Axis | None:
        """Apply one item of a subscript to an axis. None says that it is not understood."""
        start, step, stop = axis = view.axes[number]
        assert step is not None

        def position(index: Use) -> Polynomial:
            x = self.number(index)
            if self.is_natural(x):
                return start + x * step
            if axis == _WHOLE:
                return self.wrapped(x, self.length(view, number))
            return start + step * self.fresh(self.variance([x]) or Variance.INNER, counts=True)

        if is_integer(item.type):
            return Axis(position(item), None, stop)
        if isinstance(item.type, Array) and item.type.element.kind != "bool":
            shared = self.views(item)
            varies = not shared or any(self.variance([x for axis in each.axes for x in axis if x]) for each in shared)
            return Axis(self.fresh(Variance.DATA if varies else Variance.INNER))
        if not isinstance(item.type, Virtual) or item.type.maker is not slice:
            return None
        first, last, stride = [x if is_integer(x.type) else None for x in map(item.item, range(3))]
        by = self.number(stride) if stride else polynomial(1)
        if min(by.values(), default=0) <= 0:
            return None
        if last and axis != _WHOLE and not self.is_natural(self.number(last)):
            last = None
        return Axis(position(first) if first else start, step * by, position(last) if last else stop)

    def length(self, view: View, number: int) -> Polynomial:
        def make() -> Polynomial:
            origin, source = view.origin, None
            if isinstance(origin, Operand) and not view.geometry and number < len(_axes_of(origin.type)):
                if isinstance(origin.type, ListOf):
                    source = self.site.apply(len, origin)
                else:
                    source = self.site.items(self.site.apply(".shape", origin))[number]
            return self.fresh(Variance.INVARIANT, counts=True, source=source)

        return self.named((view.origin, view.geometry, number), make)

    def from_memory(self, definition: Definition) -> Polynomial | None:
        key, operands, path = definition
        if not _has_axes(operands[0].type) or len(views := self.views(operands[0])) != 1 or views[0].frozen:
            return None
        (view,) = views
        if key in (len, COUNT, ".shape") and view.axes[len(view.axes) - len(_axes_of(operands[0].type)) :]:
            open_axes = [n for n, axis in enumerate(view.axes) if axis.step is not None]
            number = open_axes[path[0] if path else 0] if len(open_axes) == len(_axes_of(operands[0].type)) else None
            is_ragged = isinstance(view.origin, Operand) and isinstance(view.origin.type, ListOf) and number
            if number is not None and view.axes[number] == _WHOLE and not is_ragged and bool(path) == (key == ".shape"):
                return self.length(view, number)
        if key not in _SUBSCRIPTS or not (selected := self._selected(key, operands)) or selected[0].frozen:
            return None
        element = selected[0]
        if any(axis.step is not None for axis in element.axes):
            return None
        starts = [axis.start for axis in element.axes]
        vector = element._replace(axes=element.axes[:-1]), starts[-1]
        return self.named((element, path), lambda: self.fresh(self.computed_from(starts), element_of=vector))


def _has_axes(type: Type) -> bool:
    return isinstance(type, Array | ListOf | StructuredArray)


def _axes_of(type: Type) -> tuple[Axis, ...]:
    if isinstance(type, StructuredArray):
        return () if type.is_record else _axes_of(type.items[0])
    if isinstance(type, Array):
        return (_WHOLE,) * type.ndim
    return (_WHOLE,) if isinstance(type, ListOf) else ()


def _is_view(step: typed.Compute) -> bool:
    """Whether the step's result may share memory with its operands."""
    return not step.role.allocates and step.result.type.holds_references


def _selects_view(operands: Sequence[Use], result: Type) -> bool:
    """Whether a subscript's result is part of its operand, as opposed to a number or a copy."""
    if not result.holds_references:
        return False
    index = [x.type for x in operands[1:]]
    if isinstance(operands[0].type, ListOf):
        return all(map(is_integer, index)) and (_has_axes(result) or isinstance(result, _SHARED_ITEMS))
    items = [item for type in index for item in (type.items if isinstance(type, TupleOf) else [type])]
    return not any(isinstance(item, Array | ListOf) for item in items)
