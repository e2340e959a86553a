"""Tells the user where a function without static types is slow: by a warning, and in `explain`."""
