"""Functions of real numbers, in the Python that Hussar compiles. The interpreter never runs them."""
