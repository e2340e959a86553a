"""Analyses that passes share. None of them changes a function."""
