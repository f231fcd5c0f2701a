"""How an engine's answer differs from the rules, in words."""

from collections.abc import Iterator, Mapping
from typing import Any

from lafayette._errors import IllegalMoveError, quoted
from lafayette._game.moves import SIDES
from lafayette._game.narration import describe
from lafayette._game.position import Position


def disagreements(position: Position, answer: object) -> Iterator[str]:
    if not isinstance(answer, Mapping):
        yield f"the answer must map each move to the next position, but is {quoted(answer, 200)}"
        return
    legal = position.legal_moves()
    for move in legal:
        if move not in answer:
            yield f"{move} is legal, but the engine lacks it: {describe(position, move)}"
        elif not isinstance(answer[move], Mapping):
            yield f"{move} must lead to a position, not to {quoted(answer[move], 200)}"
        else:
            for difference in _differences(position.play(move).to_dict(), answer[move]):
                yield f"after {move}, {difference}"
    for move in answer:
        if move not in legal:
            try:
                position.play(move)
            except IllegalMoveError as error:
                yield f"the engine allows an illegal move: {error}"


def _differences(right: dict[str, Any], given: Mapping[Any, Any]) -> Iterator[str]:
    """The rules and the base never change, so an engine need not repeat them."""
    for field in ("reserve", "tableau", "stock", "waste", *SIDES, "redeals"):
        expected, got = right.get(field), given.get(field)
        if _plain(expected) != _plain(got):
            yield f'"{field}" should be {quoted(expected, 300)}, not {quoted(got, 300)}'


def _plain(value: object) -> object:
    """Tuples count as lists, and an empty pile or a count of 0 may be left out."""
    if isinstance(value, list | tuple):
        return [list(item) if isinstance(item, tuple) else item for item in value] or None
    if isinstance(value, Mapping):
        return {suit: count for suit, count in value.items() if count != 0} or None
    return value
