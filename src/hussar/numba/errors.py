"""Numba's errors and warnings. Hussar has one error for whatever it cannot compile, so each name is that."""

from hussar.errors import CompileError

NumbaError = TypingError = UnsupportedError = LoweringError = CompileError
NumbaTypeError = NumbaValueError = NumbaNotImplementedError = RequireLiteralValue = CompileError


class NumbaWarning(Warning):
    pass


class NumbaPerformanceWarning(NumbaWarning):
    pass


class NumbaDeprecationWarning(NumbaWarning, DeprecationWarning):
    pass


class NumbaPendingDeprecationWarning(NumbaWarning, PendingDeprecationWarning):
    pass


class NumbaTypeSafetyWarning(NumbaWarning):
    pass


class NumbaExperimentalFeatureWarning(NumbaWarning):
    pass


__all__ = [name for name in dir() if name.startswith("Numba")]
__all__ += ["LoweringError", "RequireLiteralValue", "TypingError", "UnsupportedError"]
