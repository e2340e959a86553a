"""The keys by which the handlers of numbers and subscripts reach those of whole arrays, which are built on them."""

from hussar.frontend.registry import REGISTRY
from hussar.frontend.typed import Operand

GET_SELECTION = "selecting from an array"  # (array, an index that is not only integers) -> a view or a copy
SET_SELECTION = "storing in a selection"  # (array, index, value), unless it stores one number at integer indices
ONLY_ITEM = "taking the only item of"  # (array, the message for any other size) -> the item
SAME_ARRAY = "identifying arrays"  # (array, array) -> whether they are one object
# Of `hussar.types.encoded`. `recoded` in `hussar.library.numbers.representation` explains the first.
RECODE = "converting"
PLAIN_KEY = "making a key of"  # (scalar) -> a number or a string that is equal for scalars that are equal


def delegate(key: object, *arguments: object) -> Operand:
    """Call the key's generic handler as part of the current one, whatever the policy and the operands' types."""
    handler = REGISTRY.find(key)
    assert handler
    return handler(*arguments)
