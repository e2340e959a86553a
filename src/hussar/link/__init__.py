"""Puts the back end's code where it can run."""
