"""Makes compiled code callable from Python: dispatch, native entries, generators, ufuncs and pickles."""
