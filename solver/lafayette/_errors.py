"""The errors that lafayette raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the cause and the place."""


class InvalidPositionError(InputError):
    """A position that cannot be played. ``faults`` lists all that is wrong with it."""

    def __init__(self, faults: Iterable[str]) -> None:
        self.faults = tuple(faults)
        super().__init__(self.faults)

    def __str__(self) -> str:
        separator = " " if len(self.faults) == 1 else "\n  "
        return separator.join(["invalid position:", *self.faults])


class IllegalMoveError(InputError):
    """A move that is not in the notation, or that the rules forbid in this position."""


class SolverError(RuntimeError):
    """A verdict did not pass its check, which is a fault of the solver."""


class MissingExtraError(ImportError):
    """A feature needs a package that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the "{extra}" extra: '
            f'run pip install ".[{extra}]" in a clone of lafayette-solver'
        )


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def counted(count: int, noun: str) -> str:
    """Return a number with its noun: ``1 card``, ``1,200 cards``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(value: object, limit: int = 40) -> str:
    """Return a user's value for a message: escaped, and cut if it is long."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    text = repr(value)
    return text if len(text) <= limit else f"{text[:limit]}..."
