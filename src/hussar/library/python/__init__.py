"""Between compiled values and Python objects: boxing, unboxing, and calls of Python from compiled code."""

from hussar.library.python import declared  # noqa: F401  (add their rows to the tables)
from hussar.library.text import boxing  # noqa: F401  (add their rows to the tables)
