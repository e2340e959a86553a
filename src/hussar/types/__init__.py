"""The types of Python values, and how they combine."""
