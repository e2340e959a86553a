"""The Python that runs only inside a built module."""
