"""All that Numba compiles. Only `_engine` imports it."""
