"""Writes the IR of dynamic code."""
