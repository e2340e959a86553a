"""Numba's interface."""
