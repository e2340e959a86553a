"""Python imports `kernels.abi3.so` where there is one, and otherwise `kernels.py`, which Hussar compiles."""

from smoothing.kernels import smooth

__all__ = ["smooth"]
