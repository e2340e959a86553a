"""Says what the compiler did to a function, by source line. `recorder.py` is the place to start reading."""
