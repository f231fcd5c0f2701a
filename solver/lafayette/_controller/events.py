"""What the controller hands out: the state of a game, and the events of its commands."""

from dataclasses import dataclass
from typing import Literal

from lafayette._formats.narration import Step
from lafayette._game.cards import Card, Pile
from lafayette._game.game import Place
from lafayette._game.moves import Move
from lafayette._game.position import Position

Status = Literal["open", "won", "can-finish", "stuck", "cards-wanted"]


@dataclass(frozen=True, kw_only=True)
class State:
    """All that a table needs in order to draw the game. It holds no unseen card."""

    view: Position
    legal: tuple[Move, ...]
    moves: tuple[Move, ...]
    undone: tuple[Move, ...]
    seed: int | None
    real: bool
    """Whether the cards lie elsewhere, and the player names them as they turn up."""
    status: Status
    wanted: tuple[Place, ...]
    """Where the real cards lie that are to be named now."""
    unnamed: Pile
    """The real cards that have not been named yet."""
    this_pass: tuple[Pile, ...]
    """The turns that are left in the stock. Each offers its last card."""
    next_pass: tuple[Pile, ...]
    """The turns after a redeal, if no more cards leave the waste. Empty on the last pass."""


@dataclass(frozen=True)
class Moved:
    """A card move with the turns that led to it, or turns alone, as the player saw them."""

    number: int
    """How many card moves have been made."""
    step: Step


@dataclass(frozen=True)
class Refused:
    """The rest of a line was not played. A line that is refused whole raises instead."""

    reason: str


@dataclass(frozen=True)
class Jumped:
    """Moves were undone or redone."""

    count: int
    """How many moves stand, turns included."""
    number: int
    """How many of them are card moves."""
    forward: bool


@dataclass(frozen=True)
class Named:
    """Real cards were named."""

    cards: Pile


@dataclass(frozen=True)
class Corrected:
    """A real card was given another name, or lost its name if `right` is ``??``."""

    wrong: Card
    right: Card
    swapped: bool
    """Whether another card had the name `right`, and is now called `wrong`."""


@dataclass(frozen=True)
class CardsWanted:
    """Real cards have turned up, and the game waits for their names."""

    places: tuple[Place, ...]


@dataclass(frozen=True)
class Won:
    """All 52 cards are home."""

    card_moves: int


@dataclass(frozen=True)
class CanFinish:
    """Every card has been seen, and sending each one home as it fits wins."""

    moves: tuple[Move, ...]


@dataclass(frozen=True)
class Stuck:
    """No line of play gets another card home, or out of the stock or the reserve."""

    can_move: bool
    """Whether some move is still legal, though none helps."""


Notice = CardsWanted | Won | CanFinish | Stuck
Event = Moved | Refused | Jumped | Named | Corrected | Notice
