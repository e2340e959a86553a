"""Dates and durations, half floats, and strings of a fixed width, as scalars and as elements of arrays."""
