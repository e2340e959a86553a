"""Strings and bytes, and values as text."""
