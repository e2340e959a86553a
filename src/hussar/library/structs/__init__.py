"""Structured arrays and their records."""
