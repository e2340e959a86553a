"""Python imports the built `kernels/` where there is one, and otherwise `kernels.py`, which Hussar compiles."""

from smoothing.kernels import smooth

__all__ = ["smooth"]
