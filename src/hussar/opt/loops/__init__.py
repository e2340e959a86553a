"""Passes that transform one loop at a time."""
