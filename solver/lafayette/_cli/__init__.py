"""The command line: parse, call, print. NumPy and pandas load inside the commands."""
