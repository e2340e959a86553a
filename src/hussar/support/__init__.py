"""The Python that compiled code needs while it runs. A built module carries these files whole.

So they import nothing of Hussar but each other, `types`, `systems`, `errors` and `ir.types`.
"""
