"""Whole-array operations as a graph over IR values, and the loop nests that evaluate it."""
