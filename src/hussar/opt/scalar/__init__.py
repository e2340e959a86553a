"""Passes that work on values and blocks, whether or not they are in a loop."""
