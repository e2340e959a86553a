"""Takes a function through the compiler's stages, links its code into the process, and caches it."""
