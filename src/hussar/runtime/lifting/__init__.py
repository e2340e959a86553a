"""Runs a function that cannot be compiled whole in CPython, with its loops lifted out and compiled one by one."""
