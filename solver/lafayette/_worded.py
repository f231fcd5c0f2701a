"""A marker for results that print as the text of their command."""


class Worded:
    """A result whose `str` is its command's text, and whose `repr` is the figure that matters.

    The words are written in a layer above, so `_wiring` supplies both methods.
    `_present/printing.py` lists each kind of result with its two functions.
    """
