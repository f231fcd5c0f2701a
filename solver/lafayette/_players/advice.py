"""What `hint` answers, as data and in words."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from typing import Any, Literal

from lafayette._game.cards import UNSEEN, Card, pretty
from lafayette._game.moves import DRAW, REDEAL, Move
from lafayette._game.narration import counted, narrate, numbered
from lafayette._game.piles import next_turn
from lafayette._game.position import Position, talon

Status = Literal["won", "lost", "open"]

DEFAULT_SAMPLES = 100
MAX_SAMPLES = 100_000

_MOST_STEPS_AHEAD = 4


@dataclass(frozen=True, kw_only=True)
class Alternative:
    """One way on, and how many samples have each verdict at the end of its plan."""

    line: list[Move]
    """The moves up to the first that cannot be undone."""
    plan: list[Move]
    """The line, continued until an unseen card turns up."""
    winnable: int
    unwinnable: int
    unknown: int


@dataclass(frozen=True, kw_only=True)
class Hint:
    """Advice for a player who has not seen every card."""

    status: Status
    """``won``, ``lost`` if that is proved, and otherwise ``open``."""
    reason: str | None
    """For a loss, what proves it."""
    notes: dict[Card, str] = field(default_factory=dict)
    """For a loss, the cards that the reason is about, each with its part in it."""
    moves: list[Alternative]
    """The ways on, best first."""
    samples: int
    """How many orders of the unseen cards each was tried on."""
    unseen: int
    position: Position

    @property
    def line(self) -> list[Move]:
        """The advice. It is empty if the game is over, or no way on was found."""
        return self.moves[0].line if self.moves else []

    @property
    def next_turn(self) -> list[Card]:
        """The cards of the stock's next turn, after a redeal if need be. The last is on top."""
        if not next_turn(self.position):
            return []
        cards = self.position.stock[::-1] or talon(self.position)
        return list(cards[: self.position.rules.draw])

    def to_dict(self) -> dict[str, Any]:
        return {
            "status": self.status,
            "reason": self.reason,
            "line": [str(move) for move in self.line],
            "moves": [asdict(way) for way in self.moves],
            "samples": self.samples,
            "unseen": self.unseen,
            "next_turn": self.next_turn,
            "rules": self.position.rules.to_dict(),
        }

    def __str__(self) -> str:
        parts = (advice_lines(self), _ranking(self), _echo(self))
        return "\n\n".join(filter(None, map("\n".join, parts)))


def advice_lines(hint: Hint) -> Iterator[str]:
    position = hint.position
    if hint.status == "won":
        yield f"won: all 52 cards are home ({position.rules})"
    elif hint.status == "lost":
        yield f"lost under {position.rules}. {hint.reason}"
    elif not hint.moves:
        yield f"No way on was found under {position.rules}, but that is no proof that none exists."
    else:
        unseen = counted(hint.unseen, "card") if hint.unseen else "no card"
        yield f"Advice under {position.rules}, with {unseen} unseen:"
        if _only_turns(hint.line):
            redeal = "turn the waste over when the stock runs out; " * (REDEAL in hint.line)
            yield f"1. {_turns(hint.line)} ({redeal}note the cards in order)"
        else:
            yield from numbered(narrate(position, hint.line))
        if rest := hint.moves[0].plan[len(hint.line) :]:
            after = reduce(Position.play, hint.line, position)
            if (steps := sum(bool(move.target) for move in rest)) > _MOST_STEPS_AHEAD:
                yield f"A new card turns up {steps} steps later. Ask again for the next one."
            else:
                yield f"To turn up a new card after that: {_in_words(after, rest)}."


def _ranking(hint: Hint) -> Iterator[str]:
    if not hint.moves:
        return
    yield "winnable  unwinnable  unknown"
    for way in hint.moves:
        counts = f"{way.winnable:>8}  {way.unwinnable:>10}  {way.unknown:>7}"
        more = ", and so on" if way.plan != way.line else ""
        yield f"{counts}  {_in_words(hint.position, way.line)}{more}"
    if hint.unseen:
        yield f"The counts are of {counted(hint.samples, 'order')} that the unseen cards may be in."
        yield "The winnable share is optimistic: each order is played on with every card known."
    else:
        yield "Every card is known, so these are the solver's verdicts."
    if not hint.moves[0].winnable:
        yield "No win was found, but that is no proof that none exists."


def _echo(hint: Hint) -> Iterator[str]:
    if not hint.next_turn:
        return
    when = "The next turn" if hint.position.stock else "After a redeal, the next turn"
    if set(hint.next_turn) == {UNSEEN}:
        yield f"{when} brings cards that you have not seen."
    else:
        cards = [pretty(card) for card in hint.next_turn]
        yield f"{when} should bring {' '.join(cards)}, with {cards[-1]} on top."
        yield "If it does not, check the order in which you typed the stock and the waste."


def _in_words(position: Position, line: Sequence[Move]) -> str:
    if not _only_turns(line):
        return "; ".join(step.text for step in narrate(position, line))
    return f"{_turns(line)}, and note the new cards"


def _turns(line: Sequence[Move]) -> str:
    """Counted, because the card that will then show may be one that the player has not seen."""
    draws = line.count(DRAW)
    return f"turn the stock {draws} times" if draws > 1 else "turn the stock"


def _only_turns(line: Sequence[Move]) -> bool:
    return not any(move.target for move in line)
