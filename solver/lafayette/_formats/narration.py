"""A line of moves as numbered steps that a person can follow at a table.

Steps name cards, not clicks. Turning the stock changes nothing but the waste, so turns are put
off until a waste card is played, and "turn until the 7♥ shows" then says all of them.
`sentences` reads these sentences back.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lafayette._errors import IllegalMoveError, counted
from lafayette._formats.layout import pile_lines
from lafayette._game.cards import DECK, UNSEEN, Card, Pile, pretty
from lafayette._game.game import after
from lafayette._game.moves import (
    COLUMNS,
    DRAW,
    FOUNDATION_NAMES,
    MOVES,
    REDEAL,
    SIDES,
    Move,
    parse_move,
)
from lafayette._game.piles import column_names, lies_on, pile, pile_name
from lafayette._game.position import Position, foundation_takes, moved_cards, turn_until

_REDEAL: tuple[str, ...] = ("turn the waste over when the stock runs out",)


@dataclass(frozen=True)
class Step:
    """One card move with the turns that lead to it, or the turns that end a line."""

    action: str
    notes: tuple[str, ...]
    moves: tuple[Move, ...]
    cards: Pile
    """The cards that moved."""
    position: Position
    """The position after the step."""
    refill: Card | None = None
    """The card of the reserve that filled the column."""

    @property
    def text(self) -> str:
        return _noted(self.action, self.notes)

    @property
    def full_text(self) -> str:
        """The text for a step that is read alone, which also says how many cards a turn is."""
        if not self.action.startswith(("turn until", "turn the stock")):
            return self.text
        turn = f"{counted(self.position.rules.draw, 'card')} a turn"
        return _noted(self.action, (turn, *self.notes))


def narrate(position: Position, moves: Iterable[str]) -> list[Step]:
    """Group moves into steps: each card move, with the turns of the stock that it needs."""
    steps, turns = [], []
    for move in map(parse_move, moves):
        if not move.target:
            turns.append(move)
            continue
        steps.append(_step(position, turns if move.source == "w" else [], move))
        position = steps[-1].position
        if move.source == "w":
            turns = []
    if turns:
        turned = after(position, turns)
        steps.append(Step(*_turning(position, turned, turns), tuple(turns), (), turned))
    return steps


def numbered(steps: Sequence[Step], *, first: int = 1, boards: bool = False) -> Iterator[str]:
    """Yield the steps as numbered lines. With `boards`, the layout follows each step."""
    width = len(str(first + len(steps) - 1))
    first_turn = next((step for step in steps if step.full_text != step.text), None)
    for number, step in enumerate(steps, first):
        yield f"{number:>{width}}. {step.full_text if step is first_turn else step.text}"
        if boards:
            yield from board_lines(step.position)


def card_moves(moves: Iterable[Move]) -> int:
    """Count the moves that move cards. Turns of the stock get no number of their own."""
    return sum(bool(move.target) for move in moves)


def board_lines(position: Position) -> list[str]:
    """Return the layout, indented to stand under a step."""
    return [*(f"      {line}" for line in pile_lines(position)), ""]


def describe(position: Position, move: Move, name: str | None = None) -> str:
    """Return one move in words. `name` replaces its card and source, if they were just said."""
    if not move.target:
        return "turn the stock" if position.stock else "turn the waste over"
    cards = moved_cards(position, move)
    source = "" if name else f" from {_source_name(move.source)}"
    name = name or f"the {pretty(cards[0])}"
    if move.target in SIDES:
        if move.source in FOUNDATION_NAMES:
            return f"transfer {name}{source} to its {move.target} foundation"
        return f"play {name} {move.target}{source}"
    if len(cards) > 1:
        name += f" and the {counted(len(cards) - 1, 'card').removeprefix('1 ')} on it"
    column = pile(position, move.target)
    place = f"onto the {pretty(column[-1])} in" if column else "to the empty"
    return f"move {name}{source} {place} {pile_name(move.target)}"


def without_notation(message: str) -> str:
    """Return a message of the rules engine as a player reads it: no ``r-t4``, ``TH`` or ``??``."""
    message = re.sub(r"(?<!\S)(\S+): ", lambda word: "" if word[1] in MOVES else word[0], message)
    message = re.sub(r"\b[2-9ATJQK][CDHS]\b", lambda card: f"the {pretty(card[0])}", message)
    return message.replace(f" ({UNSEEN})", "")


def why_refused(position: Position, error: IllegalMoveError, card: Card | None, target: str) -> str:
    """Return a refusal in a player's words, with the cards that the target would take."""
    reason = without_notation(str(error))
    takes = []
    if card and target in SIDES and "does not take" in reason:
        suit = (other for other in DECK if other[1] == card[1])
        takes = [other for other in suit if foundation_takes(position, target, other)]
    elif target in column_names(position) and "does not go on" in reason:
        takes = [other for other in DECK if lies_on(position, other, pile(position, target)[-1])]
    return f"{reason}; it takes the {' or '.join(map(pretty, takes))}" if takes else reason


def _step(position: Position, turns: list[Move], move: Move) -> Step:
    turned = after(position, turns)
    end = turned.play(move)
    action = describe(turned, move)
    notes: tuple[str, ...] = ()
    if turned != position:
        turning, notes = _turning(position, turned, turns)
        is_named = turning.startswith("turn until")
        action = f"{turning}, then {describe(turned, move, 'it') if is_named else action}"
    refill = None
    if move.source in COLUMNS and end.reserve != position.reserve:
        refill = position.reserve[-1]
        notes = (f"the {'reserve' if refill == UNSEEN else pretty(refill)} fills the space",)
    return Step(action, notes, (*turns, move), moved_cards(turned, move), end, refill)


def _turning(before: Position, end: Position, turns: list[Move]) -> tuple[str, tuple[str, ...]]:
    """Return the words for some turns, and a note if the waste is turned over on the way."""
    if end != before and end.waste and end.waste[-1] != UNSEEN:
        fewest, reached = turn_until(before, end.waste[-1])
        if reached == end:  # Or else a pass was spent on the way.
            notes = _REDEAL if REDEAL in fewest else ()
            return f"turn until the {pretty(end.waste[-1])} shows", notes
    draws = turns.count(DRAW)
    parts = []
    if draws:
        parts.append("turn the stock" if draws == 1 else f"turn the stock {draws} times")
    if turns[-1] == REDEAL:
        parts.append("turn the waste over")
    return ", then ".join(parts), _REDEAL if REDEAL in turns[:-1] else ()


def _noted(action: str, notes: Sequence[str]) -> str:
    return f"{action} ({'; '.join(notes)})" if notes else action


def _source_name(source: str) -> str:
    return f"its {source[:-1]} foundation" if source in FOUNDATION_NAMES else pile_name(source)
