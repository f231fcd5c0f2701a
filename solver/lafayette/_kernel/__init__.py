"""All that is compiled to machine code, and its build.

What Python shares with the machine code is imported here, at the moment when `native` reads the
sources. So a file that changes later cannot make the two disagree.
"""

from lafayette._kernel import cardsets, checking, context, native, rules

__all__ = ["cardsets", "checking", "context", "native", "rules"]
