"""The part of llvmlite and of Numba's code generation that intrinsics use, as a builder of Hussar's IR."""
