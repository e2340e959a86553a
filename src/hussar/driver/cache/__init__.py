"""Keeps compiled code, in memory and on disk. Nothing here imports the compiler."""
