"""Why a loop transformation does not apply. `hussar.explain.words` puts these into words for the user."""

from __future__ import annotations

from enum import Enum, auto

from hussar.ir.function import Value


class Obstacle(Enum):
    """What keeps a loop from being vectorised, or its iterations from being reordered."""

    UNKNOWN_TRIP_COUNT = auto()
    COMPLEX_BODY = auto()  # it branches, cannot look beyond an exit, or is too long
    NO_RESULT = auto()
    USES_LOOP_TEST = auto()
    CARRIED_VALUE = auto()
    INVARIANT_STORE = auto()
    NON_AFFINE_ADDRESS = auto()
    NON_UNIT_STRIDE = auto()
    ROW_STRIDE = auto()
    MEMORY_DEPENDENCE = auto()
    TOO_MANY_OVERLAP_TESTS = auto()
    WIDE_OPERAND = auto()
    NO_VECTOR_FORM = auto()
    NO_VECTOR_INSTRUCTION = auto()  # on this target


class NestObstacle(Enum):
    """What else keeps several iterations of an outer loop from going through the inner loop together."""

    OUTER_STEP = auto()  # the outer loop does not count up by one
    OUTER_DEPENDENCE = auto()  # the inner loop needs more of the outer one than its counter
    SIDE_EFFECT = auto()
    UNSAFE_LOAD = auto()  # it cannot be done before its time
    UNKNOWN_BOUNDS = auto()  # of an index, a sum or an address
    NO_ROW_UPDATE = auto()
    UNBUFFERABLE_RESULT = auto()
    UNPROFITABLE = auto()


class VersionObstacle(Enum):
    """What keeps a loop from getting a copy without checks."""

    TOO_LONG = auto()
    CALL = auto()
    UNKNOWN_TRIP_COUNT = auto()
    LIKELY_SHORT = auto()
    EXIT_AFTER_WRITE = auto()


class Unsuitable(Exception):
    """Abandons the transformation of one loop, and names the values to blame."""

    def __init__(self, obstacle: Obstacle | NestObstacle, *culprits: Value) -> None:
        super().__init__(obstacle, *culprits)
        self.obstacle = obstacle
        self.culprits = culprits
