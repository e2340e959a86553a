"""Between compiled values and Python objects: boxing, unboxing, and calls of Python from compiled code."""

from hussar.library.objects import declared, strings  # noqa: F401  (add their rows to the tables)
