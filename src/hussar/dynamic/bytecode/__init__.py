"""Reads the bytecode of CPython, and writes the little that leads back into it."""
