"""The thread pool, and what `prange` needs of the library."""
