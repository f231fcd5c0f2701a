"""All that is compiled to machine code, and its build.

What Python shares with the machine code is imported here, at the moment when `native` reads the
sources. So a file that changes later cannot make the two disagree.
"""

from lafayette._kernel import cardsets, context, native

__all__ = ["cardsets", "context", "native"]
