"""Functions of strings, in the Python that Hussar compiles. The interpreter never runs them."""
