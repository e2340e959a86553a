"""Makes compiled code callable from Python: dispatch, native entries, and exceptions."""
