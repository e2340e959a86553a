"""C's functions and pointers."""
