"""What a winning line shows: where the suits meet, and which liberties a win cannot do without."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from lafayette._analysis.judge import Judge
from lafayette._engine.flags import UNWINNABLE, WINNABLE, SearchFlags
from lafayette._game.cards import SUITS
from lafayette._game.moves import COLUMNS, FOUNDATION_NAMES, SIDES, Move
from lafayette._game.position import Position, foundation, moved_cards, pile
from lafayette._game.rules import Rules


def meetings(position: Position, win: Sequence[Move]) -> dict[str, dict[str, Any]]:
    """For each suit, the top cards of its foundations at the end, and its last card home."""
    last_home, end = {}, position
    for before, move in _steps(position, win):
        if move.target in SIDES and move.source not in FOUNDATION_NAMES:
            (card,) = moved_cards(before, move)
            last_home[card[1]] = card
        end = before.play(move)
    return {
        suit: {
            **{side: next(reversed(foundation(end, side, suit)), None) for side in SIDES},
            "last": last_home.get(suit),
        }
        for suit in SUITS
    }


def needs_worry_back(position: Position, win: Sequence[Move], flags: SearchFlags) -> bool | None:
    if not any(move.source in FOUNDATION_NAMES for move in win):
        return False
    return _lost_under(replace(position.rules, worry_back=False), position, flags)


def needs_part_of_column(
    position: Position, win: Sequence[Move], flags: SearchFlags
) -> bool | None:
    if not any(_splits_a_column(before, move) for before, move in _steps(position, win)):
        return False
    return _lost_under(replace(position.rules, whole_columns=True), position, flags)


def _steps(position: Position, moves: Sequence[Move]) -> Iterator[tuple[Position, Move]]:
    for move in moves:
        yield position, move
        position = position.play(move)


def _splits_a_column(position: Position, move: Move) -> bool:
    between_columns = move.source in COLUMNS and move.target in COLUMNS
    return between_columns and move.size < len(pile(position, move.source))


def _lost_under(rules: Rules, position: Position, flags: SearchFlags) -> bool | None:
    verdict = Judge(rules, flags).decide(replace(position, rules=rules)).verdict
    return {WINNABLE: False, UNWINNABLE: True}.get(verdict)
