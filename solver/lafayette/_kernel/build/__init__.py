"""The compiler: only here is Numba imported, and only in a process of its own."""
