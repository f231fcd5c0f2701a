"""A line of moves as frames: the table after each step, with its words and its marked cards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from lafayette._game.cards import Card
from lafayette._game.moves import Move
from lafayette._game.narration import narrate
from lafayette._game.position import Position

MOVED, REFILL, FATAL = "lf-marked", "lf-marked lf-refill", "lf-marked lf-fatal"


@dataclass(frozen=True)
class Frame:
    text: str
    position: Position
    marks: Mapping[Card, str] = field(default_factory=dict)
    """The style of each marked card."""
    notes: Mapping[Card, str] = field(default_factory=dict)
    """Why a card is marked, where the text does not say."""
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """More to read, by heading."""
    alert: str = ""


def step_frames(position: Position, moves: Sequence[Move]) -> Iterator[Frame]:
    """A frame for each card move, numbered as `solve` prints them, and one for turns at the end.

    No turn is put off, so each frame is a position that the game really had.
    """
    turns: list[Move] = []
    for move in moves:
        if move.target:
            yield (frame := _card_frame(position, turns, move))
            position, turns = frame.position, []
        else:
            turns.append(move)
    for step in narrate(position, turns):
        yield Frame(step.full_text, step.position)


def _card_frame(position: Position, turns: list[Move], move: Move) -> Frame:
    if move.source == "w":
        steps = narrate(position, [*turns, move])
    else:
        steps = narrate(position, turns) + narrate(reduce(Position.play, turns, position), [move])
    last = steps[-1]
    marks = dict.fromkeys(last.cards, MOVED) | ({last.refill: REFILL} if last.refill else {})
    text = ", then ".join(step.full_text for step in steps)
    return Frame(
        f"{text}. The game is won!" if last.position.is_won else text, last.position, marks
    )
