"""Between compiled values and Python objects: boxing, unboxing, and calls of Python from compiled code."""

from hussar.library.objects import declared  # noqa: F401  (adds its rows to the tables)
