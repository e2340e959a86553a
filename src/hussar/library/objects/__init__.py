"""Between compiled values and Python objects: boxing, unboxing, and calls of Python from compiled code."""
