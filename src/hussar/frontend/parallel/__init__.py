"""Loops over `prange`: what their iterations share, and how they are handed to threads."""
