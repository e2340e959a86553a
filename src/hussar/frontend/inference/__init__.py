"""Syntax to the typed form, by an abstract run of the function. `statements` is the way in."""
