"""A line of moves as numbered steps that a person can follow at a table.

Steps name cards, not clicks. Turning the stock changes nothing but the waste, so turns are put
off until a waste card is played, and "turn until the 7♥ shows" then says all of them.
`move_reader` reads these sentences back.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from lafayette._game.cards import UNSEEN, Pile, pretty
from lafayette._game.layout import pile_lines
from lafayette._game.moves import COLUMNS, FOUNDATION_NAMES, SIDES, Move, parse_move
from lafayette._game.position import Position, moved_cards, pile, pile_name


@dataclass(frozen=True)
class Step:
    """One card move with the turns that lead to it, or the turns that end a line."""

    text: str
    moves: tuple[Move, ...]
    cards: Pile
    """The cards that moved."""
    position: Position
    """The position after the step."""


def narrate(position: Position, moves: Iterable[str]) -> list[Step]:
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
        turned = reduce(Position.play, turns, position)
        steps.append(Step(_turning(position, turned, turns), tuple(turns), (), turned))
    return steps


def numbered(steps: Sequence[Step], *, boards: bool = False) -> Iterator[str]:
    """The lines to print. With `boards`, each step is followed by the layout that it leaves."""
    width = len(str(len(steps)))
    for number, step in enumerate(steps, 1):
        yield f"{number:>{width}}. {step.text}"
        if boards:
            yield from board_lines(step.position)


def board_lines(position: Position) -> list[str]:
    return [*(f"      {line}" for line in pile_lines(position)), ""]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(position: Position, move: Move, name: str | None = None) -> str:
    """One move in words. `name` stands for its card and source, if they were just said."""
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


def _step(position: Position, turns: list[Move], move: Move) -> Step:
    turned = reduce(Position.play, turns, position)
    after = turned.play(move)
    if turned == position:
        text = describe(position, move)
    else:
        text = f"{_turning(position, turned, turns)}, then {describe(turned, move, 'it')}"
    if move.source in COLUMNS and after.reserve != position.reserve:
        refill = position.reserve[-1]
        text += f" (the {'reserve' if refill == UNSEEN else pretty(refill)} fills the space)"
    return Step(text, (*turns, move), moved_cards(turned, move), after)


def _turning(before: Position, after: Position, turns: list[Move]) -> str:
    if after != before and after.waste and after.waste[-1] != UNSEEN:
        return f"turn until the {pretty(after.waste[-1])} shows"
    if len(turns) == 1:
        return describe(before, turns[0])
    return f"turn {len(turns)} times, counting a turn of the waste as one"


def _source_name(source: str) -> str:
    return f"its {source[:-1]} foundation" if source in FOUNDATION_NAMES else pile_name(source)
