"""Target-neutral passes. `pipeline` lists them in order."""
