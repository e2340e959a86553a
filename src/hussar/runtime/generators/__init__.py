"""Compiled generators that Python iterates over."""
