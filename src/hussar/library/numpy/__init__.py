"""NumPy functions that are written in the Python that Hussar compiles. `support.routine` registers each."""
