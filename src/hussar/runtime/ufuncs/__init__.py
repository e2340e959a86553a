"""`vectorize` and `guvectorize`: NumPy ufuncs whose inner loops are compiled."""
