"""A result of `solve` in words, for the terminal and the replay page alike."""

from typing import TYPE_CHECKING

from lafayette._text.narration import counted

if TYPE_CHECKING:
    from lafayette._solve.solve import Result


def verdict_line(result: "Result") -> str:
    return f"{result.verdict} under {terms(result)}"


def terms(result: "Result") -> str:
    return f"{result.rules}, for a player who knows every card"


def win_length(result: "Result") -> str:
    card_moves = sum(bool(move.target) for move in result.moves)
    if not card_moves:
        return "All 52 cards are home already."
    length = f"A win in {counted(card_moves, 'card move')}"
    if result.shortest:
        return f"{length}, the shortest there is."
    if result.lower_bound:
        return f"{length}; every win needs at least {result.lower_bound}."
    return f"{length}."
