"""Lists, dicts, sets and named tuples."""
