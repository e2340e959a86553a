"""Takes over a list that a typed call has returned, whatever its length."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.containers import slots
from hussar.library.primitives import primitive
from hussar.library.python.calls import call_python
from hussar.support.callees import Picker
from hussar.types.containers import ListOf
from hussar.types.core import INT, NONE, Static, Type


@primitive
def _pick(site: Site, picker: Operand, returned: Operand, k: Operand, exact: Operand) -> Operand:
    assert isinstance(picker.type, Static)
    pick = picker.type.value
    return call_python(site, pick, [returned, k], {}, pick.item, stores=False, exact=exact.type != NONE)


def _fill(items: Any, picker: Any, returned: Any, length: int, exact: Any) -> None:
    for k in range(length):
        items.append(_pick(picker, returned, k, exact))


def native_list(site: Site, returned: Operand, item: Type, function: Callable[..., Any], exact: bool = True) -> Operand:
    """Make a list of the items of the Python list `returned`. For `exact`, see `Conformer`."""
    items = slots.new_list(site, site.container(ListOf, [[item]]))
    length = call_python(site, len, [returned], {}, INT, stores=False)
    site.call_library(
        _fill,
        items,
        Operand(Static(Picker(function, item))),
        returned,
        length,
        constant(True) if exact else Operand(NONE),
    )
    return items
