"""Whole arrays: the handlers that build the tensor graph."""
