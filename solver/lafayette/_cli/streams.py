"""Standard streams whose reader may leave, as `head` does."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _Stream(io.TextIOWrapper):
    """Drops text that nobody reads, so that the command goes on to its true exit status."""

    def write(self, text: str) -> int:
        if text != "":  # Click probes with this, and would swallow the error.
            with self._dropping():
                super().write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            super().flush()

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Or else what is buffered would fail once more, in Python's own exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if not isinstance(error, BrokenPipeError):
                raise


def outlive_readers() -> None:
    # Results are in UTF-8, as the files that we read are, suit symbols and all.
    for name, encoding in (("stdout", "utf-8"), ("stderr", None)):
        if isinstance(old := getattr(sys, name), io.TextIOWrapper):
            new = _Stream(old.buffer, encoding, old.errors)
            new.reconfigure(line_buffering=old.line_buffering, write_through=old.write_through)
            setattr(sys, name, new)
