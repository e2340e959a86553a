"""Calls into NumPy for what has no native form. The type of the result is found by a trial at compile time."""
