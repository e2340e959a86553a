"""What Python holds by a handle: typed lists and dicts, and the instances of `jitclass` and `structref`."""
