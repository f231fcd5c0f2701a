"""A result of `solve` in words, for the terminal and the replay page alike."""

from collections.abc import Iterator

from lafayette._analysis.reasons import note_lines
from lafayette._analysis.solve import Result
from lafayette._engine.flags import WINNABLE
from lafayette._game.narration import board_lines, card_moves, counted, narrate, numbered
from lafayette._game.position import Position
from lafayette._game.rules import Rules


def verdict_line(result: Result) -> str:
    return f"{result.verdict} under {terms(result.rules)}"


def terms(rules: Rules) -> str:
    return f"{rules}, for a player who knows every card"


def account_lines(position: Position, result: Result, *, boards: bool = False) -> Iterator[str]:
    """What follows the verdict: the win, or the reason."""
    yield win_length(result) if result.verdict == WINNABLE else result.reason
    yield from note_lines(result.notes)
    yield ""
    if boards:
        yield from board_lines(position)
    yield from numbered(narrate(position, result.moves), boards=boards)


def win_length(result: Result) -> str:
    if not result.moves:
        return "All 52 cards are home already."
    length = f"A win in {counted(card_moves(result.moves), 'card move')}"
    if result.shortest:
        return f"{length}, the shortest there is."
    if result.lower_bound:
        return f"{length}; every win needs at least {result.lower_bound}."
    return f"{length}."
