"""Reads and writes the attributes of instances, classes and modules, and makes instances."""

from __future__ import annotations

import collections
from enum import Enum
from types import FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.assumptions import is_code, is_immutable
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL, Op
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.control import DATA, UNSURE, Control
from hussar.dynamic.emitting.generic import generic_call
from hussar.dynamic.emitting.instances import (
    dict_of,
    has_dicts,
    index_of,
    may_have_dict,
    place_of,
    plain_values,
    values_if_own,
)
from hussar.dynamic.emitting.making import boxed, slot_of
from hussar.dynamic.emitting.namespaces import entry, global_value
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.storing import Key, load, store
from hussar.dynamic.emitting.values import INERT, Abstract, Boxed, Const, Mixed, Virtual
from hussar.dynamic.exits import Instance
from hussar.ir import ops
from hussar.tensor.builder import known
from hussar.types.callables import Jitted

_MOST_RECEIVERS, _MOST_OWNERS = 40, 12  # classes at one call of a method, and at one use of an attribute
_FIELD_GETTER = type(vars(collections.namedtuple("Sample", "field"))["field"])


def _key(instance: Abstract, name: str) -> Key:
    return ("attribute", name), instance


def _has_slot(cls: type, offset: int) -> bool:
    return layout.word_of(cls, offset) == layout.word_of(object, offset)


def _reads_plainly(e: Control, cls: type) -> bool:
    owner = getattr(e.lookup(cls, "__getattribute__"), "__objclass__", None)
    return isinstance(owner, type) and _has_slot(owner, layout.TYPE_GET_ATTRIBUTE)


def _is_data_descriptor(found: object) -> bool:
    return do.lookup(type(found), "__set__") is not NULL or do.lookup(type(found), "__delete__") is not NULL


@handles(getattr)
def get_attribute(e: Control, instance: Abstract, name: Abstract, default: Abstract | None = None) -> Abstract | None:
    text = e.constant_of(name)
    cls = type(text) is str and e.class_of(instance, _MOST_RECEIVERS if e.step.at.op is Op.METHOD else _MOST_OWNERS)
    if not cls:
        return None
    if cls is ModuleType or issubclass(cls, type):
        holder = e.constant_of(instance)
        return None if holder is NULL else (_of_module if cls is ModuleType else _of_class)(e, holder, text)
    if cls is super:
        return _of_super(e, e.contents(instance)[1], text)
    return _of_instance(e, instance, cls, text) if _reads_plainly(e, cls) else None


def _of_instance(e: Control, instance: Abstract, cls: type, name: str) -> Abstract | None:
    found, (maker, parts) = e.lookup(cls, name), e.contents(instance)
    if found is UNSURE or (found is DATA and not _stays_data(e, cls, name)):
        return None
    if issubclass(cls, Enum) and name in ("name", "value") and found is vars(Enum)[name]:
        return _of_instance(e, instance, cls, f"_{name}_")
    if found is vars(object)["__class__"]:
        return e.constant(cls)
    if type(found) is _FIELD_GETTER and issubclass(cls, tuple):
        return _field(e, instance, found.__reduce__()[1][0])
    offset = slot_of(found) if getattr(found, "__objclass__", None) in cls.__mro__ else None
    if not offset and _is_data_descriptor(found):
        return None
    if type(maker) is Instance and name in maker.names:
        return parts[maker.names.index(name)]
    if isinstance(instance, Const | Boxed):
        if offset:
            return load(e, _key(instance, name), lambda: e.b.at(e.pointer(instance), offset), may_be_empty=True)
        if cls.__dictoffset__ and not has_dicts(cls):
            return None
        if cls.__dictoffset__ and (own := _own_value(e, instance, cls, name, is_needed=found is NULL)):
            return own
    return None if offset else _bind(e, cls, name, found, instance)


def _own_value(e: Control, instance: Const | Boxed, cls: type, name: str, is_needed: bool) -> Abstract | None:
    if index_of(e, cls, name) is None and not may_have_dict(e, cls):
        if not is_needed:
            plain_values(e, instance, cls)
        return None
    if is_needed or _key(instance, name) in e.state.loads:
        return load(e, _key(instance, name), lambda: place_of(e, instance, cls, name), may_be_empty=True)
    if (instance, name) in e.state.excluded:
        return None
    word = e.b.field(place_of(e, instance, cls, name), 0)
    if name not in e.following.have_dicts.get(id(cls), ()) and index_of(e, cls, name) is None:
        e.guard(e.b.op(ops.EQ, word, 0))
        return None
    e.fork(e.b.op(ops.NE, word, 0), instance, name)
    return Boxed(word)


def _field(e: Control, record: Abstract, index: int) -> Abstract | None:
    if type(record) is Virtual:
        return next(iter(e.contents(record)[1][index:]), None)
    if type(record) is not Boxed or (length := e.length_of(record, most=1 << 30)) is None or index >= length:
        return None
    return tuple_item(e, record, index)


def tuple_item(e: Control, items: Abstract, index: int) -> Abstract:
    """Read an item of a tuple that is known to have it."""
    if type(items) is Const:
        return e.constant(tuple.__getitem__(items.value, index))
    if type(items) is not Boxed:
        return e.contents(items)[1][index]
    read = lambda: Boxed(e.b.field(items.word, layout.TUPLE_ITEMS + 8 * index), (), items.is_stable)  # noqa: E731
    return e.cached(("item", items, index), read)  # type: ignore[no-any-return]


def _bind(e: Control, cls: type, name: str, found: Any, instance: Abstract | None) -> Abstract | None:
    """Give what a class's attribute is when it is read through an instance, or through the class itself."""
    kind = type(found)
    if found is DATA:
        return _class_data(e, cls, name)
    if found is NULL or found is UNSURE:
        return None
    if kind is staticmethod or (kind is classmethod and type(found.__func__) is FunctionType):
        function = e.constant(found.__func__)
        return function if kind is staticmethod else e.virtual(MethodType, function, e.constant(cls))
    if kind is FunctionType or kind is layout.MEMO or isinstance(found, Jitted):
        return e.virtual(MethodType, e.constant(found), instance) if instance else e.constant(found)
    if kind is MethodDescriptorType or kind is type(object.__init__):
        is_own = found.__objclass__ in cls.__mro__
        return (e.virtual(do.bound, e.constant(found), instance) if is_own else None) if instance else e.constant(found)
    return e.constant(found) if do.lookup(kind, "__get__") is NULL else None


def _stays_data(e: Control, cls: type, name: str) -> bool:
    """Make sure that a plain value in a class has not become a descriptor."""
    scope = layout.namespace_of(e.assumptions.owner_of(cls, name))
    return e.assumptions.entry(scope, name) or bool(_class_data(e, cls, name))


def _class_data(e: Control, cls: type, name: str) -> Abstract | None:
    """Read a plain value in a class. Only a name in capitals is taken to be a constant."""
    scope = layout.namespace_of(e.assumptions.owner_of(cls, name))
    value = scope[name]
    if name.isupper() and is_immutable(value) and e.assumptions.entry(scope, name):
        return e.constant(value)
    loaded = entry(e, scope, name)
    if type(loaded) is Boxed and not e.known_class(loaded):
        e.guard(e.has_class(loaded, type(value)))  # so that it is still no descriptor
        e.with_class(loaded, type(value))
    return loaded


def _of_module(e: Control, module: ModuleType, name: str) -> Abstract | None:
    return global_value(e, vars(module), {}, name) if do.lookup(ModuleType, name) is NULL else None


def _of_class(e: Control, cls: Any, name: str) -> Abstract | None:
    meta = type(cls)
    if name == "__name__" and meta is type:
        is_fixed = cls.__flags__ & layout.IMMUTABLE
        return e.constant(cls.__name__) if is_fixed else Boxed(e.b.field(e.address(cls), layout.TYPE_NAME))
    if e.lookup(meta, "__getattribute__") is not vars(type)["__getattribute__"]:
        return None
    if (on_meta := e.lookup(meta, name)) is UNSURE or _is_data_descriptor(on_meta):
        return None
    if issubclass(cls, Enum) and name in cls._member_map_:  # which cannot be assigned
        return e.constant(cls._member_map_[name])
    return _bind(e, cls, name, e.lookup(cls, name), None)


def _receiver_of_super(e: Control, after: Abstract, receiver: Abstract) -> tuple[Any, Abstract | None]:
    """Give the class whose bases `super` searches, and the instance unless it is given that class itself."""
    held = e.constant_of(receiver)
    if issubclass(type(held), type) and e.constant_of(after) in held.__mro__:
        return held, None
    cls = e.class_of(receiver, _MOST_RECEIVERS)
    return cls if cls and not issubclass(cls, type) else None, receiver


def _of_super(e: Control, parts: tuple[Abstract, ...], name: str) -> Abstract | None:
    cls, instance = _receiver_of_super(e, *parts) if parts and name != "__class__" else (None, None)
    if not cls:
        return None
    after = e.constant_of(parts[0])
    found = e.lookup(cls, name, after) if after in cls.__mro__ else NULL
    return None if found is DATA else _bind(e, cls, name, found, instance)


@handles(super)
def _super(e: Control, cls: Abstract, receiver: Abstract) -> Abstract | None:
    own = _receiver_of_super(e, cls, receiver)[0]
    is_base = own and e.assumptions.owner_of(own, "__class__") and e.constant_of(cls) in own.__mro__
    return e.virtual(super, cls, receiver) if is_base else None


@handles(setattr)
def _set_attribute(e: Control, instance: Abstract, name: Abstract, value: Abstract) -> Abstract | None:
    cls = e.class_of(instance, _MOST_OWNERS)
    owner = getattr(e.lookup(cls, "__setattr__"), "__objclass__", None) if cls else None
    return _set_plainly(e, instance, name, value) if isinstance(owner, type) else None


@handles(object.__setattr__)
def _set_plainly(e: Control, instance: Abstract, name: Abstract, value: Abstract) -> Abstract | None:
    text, cls = e.constant_of(name), e.class_of(instance, _MOST_OWNERS)
    if (
        type(text) is not str
        or not cls
        or (type(instance) is Virtual and type(e.contents(instance)[0]) is not Instance)
    ):
        return None
    if not all(_has_slot(base, layout.TYPE_SET_ATTRIBUTE) for base in cls.__mro__ if base.__flags__ & layout.IMMUTABLE):
        return None
    if issubclass(cls, ModuleType):  # whose attributes code may take for constants
        return None
    found = e.lookup(cls, text)
    offset = slot_of(found) if getattr(found, "__objclass__", None) in cls.__mro__ else None
    names = layout.shared_names(cls) if layout.shared_keys(cls) else []
    is_in_dict = type(instance) is not Virtual and has_dicts(cls) and may_have_dict(e, cls)
    if found is UNSURE or not (offset or ((text in names or is_in_dict) and not _is_data_descriptor(found))):
        return None
    if found is DATA and not _stays_data(e, cls, text):
        return None
    if type(instance) is Virtual:
        maker, parts = e.contents(instance)
        fields = dict(zip(maker.names, parts, strict=True)) | {text: value}
        e.state.heap[instance] = Instance(cls, tuple(fields)), tuple(fields.values())
        return e.none
    assert isinstance(instance, Const | Boxed)
    if offset:
        store(e, _key(instance, text), lambda: e.b.at(e.pointer(instance), offset), value, lambda: e.take(e.none))
        return e.none
    value = boxed(e, value)[0] if type(value) is Virtual else value
    if is_in_dict:
        is_own, values = values_if_own(e, instance, cls)
        if text not in names or known(is_own) == 0 or (instance, dict) in e.state.excluded:
            return _replace_in_dict(e, instance, cls, text, value)
        e.fork(is_own, instance, dict)
    else:
        values = plain_values(e, instance, cls)
    index = names.index(text)
    store(
        e,
        _key(instance, text),
        lambda: e.b.at(values, 8 * index),
        value,
        lambda: routines.first_store(e.b, values, index),
    )
    return e.none


def _replace_in_dict(e: Control, instance: Const | Boxed, cls: type, name: str, value: Abstract) -> Abstract:
    """CPython adds an attribute, and has the collector watch a dict that gains its first container."""
    b, place = e.b, place_of(e, instance, cls, name)
    e.guard(b.op(ops.NE, b.field(place, 0), 0), may_fail=e.step.activation.unit.code.co_name == "__init__")
    if e.known_class(value) not in INERT and type(value) is not Mixed:
        e.guard(b.op(ops.NE, b.field(dict_of(e, instance, cls), layout.COLLECTOR_LINK), 0))
    store(e, _key(instance, name), lambda: place, value)
    return e.none


@handles(object.__new__)
def _new_instance(e: Control, maker: Abstract) -> Abstract | None:
    cls = e.constant_of(maker)
    if not isinstance(cls, type) or cls.__flags__ & (layout.ABSTRACT | layout.IMMUTABLE):
        return None
    makers = [vars(base)["__new__"] for base in cls.__mro__[:-1] if "__new__" in vars(base)]
    is_plain = all(type(each) is staticmethod for each in makers) and e.lookup(cls, "__del__") is NULL  # none is of C
    return e.virtual(Instance(cls)) if is_plain and (layout.holds_values(cls) or not cls.__dictoffset__) else None


@handles(object.__init__)
def _initialise(e: Control, instance: Abstract) -> Abstract:
    return e.none


@handles(hasattr)
def _has_attribute(e: Control, instance: Abstract, name: Abstract) -> Abstract | None:
    return None if get_attribute(e, instance, name) is None else e.constant(True)


@handles(do.enter)
def _enter(e: Control, manager: Abstract) -> Abstract | None:
    method = e.lookup(cls, "__enter__") if (cls := e.class_of(manager)) else None
    is_called = type(method) in (FunctionType, MethodDescriptorType) and not e.follows(method)
    return generic_call(e, e.constant(method), [manager]) if is_called else None


@handles(do.exit_method)
def _exit_method(e: Control, manager: Abstract) -> Abstract | None:
    cls = e.class_of(manager)
    if not cls or not all(is_code(e.lookup(cls, name)) for name in ("__enter__", "__exit__")):
        return None
    return _bind(e, cls, "__exit__", e.lookup(cls, "__exit__"), manager)
