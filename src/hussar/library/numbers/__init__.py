"""Operators and functions of single numbers."""
