"""Python's own values in compiled code, and calls of Python from it."""
