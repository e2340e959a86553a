"""Library functions written in the Python that Hussar compiles. They are never run by the interpreter."""
