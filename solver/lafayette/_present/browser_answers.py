"""The solver's answers as the browser table shows them: JSON data, with its words."""

from collections.abc import Mapping, Sequence

from lafayette._analysis.heights import HeightVerdicts
from lafayette._analysis.review import Review
from lafayette._analysis.score import Score
from lafayette._analysis.solve import Result
from lafayette._controller.outlook import in_turns
from lafayette._engine.flags import UNKNOWN, UNWINNABLE, WINNABLE
from lafayette._errors import counted
from lafayette._formats.narration import card_moves, describe, narrate
from lafayette._game.cards import DECK, Card, pretty
from lafayette._game.game import Game
from lafayette._game.moves import Move
from lafayette._game.piles import talon
from lafayette._game.position import Position
from lafayette._game.view import deduced
from lafayette._players.hint import Hint
from lafayette._present.browser import Data, move_data
from lafayette._present.foundations import HEIGHTS_KEY
from lafayette._present.verdicts import win_length

_WON = "The game is won."
_VERDICTS = {
    WINNABLE: "The game can still be won.",
    UNWINNABLE: "The game cannot be won any more.",
    UNKNOWN: "The solver could not decide this position within the table's budget.",
}


def hint_data(game: Game, hint: Hint) -> Data:
    """Return the fair player's advice. It names no card that the player has not seen."""
    if hint.line:
        return {"text": "", "line": _guide(game, hint.position, hint.line)}
    if hint.status == "lost":
        return _loss(hint.position, f"The game is lost. {hint.reason}", hint.notes)
    if hint.status == "won":
        return {"text": _WON}
    return {"text": "No way on was found, but that is no proof that there is none."}


def verdict_data(game: Game, verdict: str) -> Data:
    """Say whether the game can still be won, without naming a card."""
    return {"verdict": verdict, "text": _WON if game.position.is_won else _VERDICTS[verdict]}


def result_data(game: Game, result: Result, *, with_win: bool) -> Data:
    """Return the win if it was asked for, or else why the game is lost."""
    position, data = deduced(game.position), verdict_data(game, result.verdict)
    if result.verdict == WINNABLE and with_win and result.moves:
        return data | {"text": win_length(result), "line": _guide(game, position, result.moves)}
    if result.verdict == UNWINNABLE:
        text = f"There is no win. {result.reason}" if with_win else result.reason
        return data | _loss(position, text, result.notes)
    return data


def score_data(game: Game, score: Score) -> Data:
    """Return the most cards that can go home, with the line that takes them there."""
    if game.position.is_won:
        return {"text": _WON}
    if score.most_home == len(DECK):
        text = "All 52 cards can go home."
    elif score.proved:
        text = f"The best score is {score.most_home} of 52. A complete search rules out more."
    else:
        text = f"The best score that was found is {score.most_home} of 52. More may be possible."
    return {"text": text, "line": _guide(game, deduced(game.position), score.moves)}


def _guide(game: Game, position: Position, line: Sequence[Move]) -> list[Data]:
    """Return a line for the player to follow. Each move has the words for the rest of its step."""
    moves = []
    for number, step in enumerate(narrate(position, line), card_moves(game.moves) + 1):
        for index, move in enumerate(step.moves):
            rest = narrate(position, step.moves[index:])[0].action or describe(position, move)
            moves.append(move_data(position, move) | {"step": number, "text": rest})
            position = position.play(move)
    return moves


def _loss(position: Position, text: str, notes: Mapping[Card, str]) -> Data:
    """Return a loss's reason and its cards, with the piles that hide any of them laid open."""
    covered = {
        "r": () if position.rules.open_reserve else position.reserve[:-1],
        "w": position.waste[:-1],
        "stock": position.stock,
    }
    hiding = [name for name, cards in covered.items() if any(card in notes for card in cards)]
    rows: Data = {}
    if "r" in hiding:
        rows["The reserve, top card last"] = [position.reserve]
    if "w" in hiding or "stock" in hiding:
        turns = in_turns(talon(position), position.rules.draw)
        rows["The waste and the stock, in the turns of a new pass"] = turns
    return {"text": text, "notes": notes, "rows": rows, "hiddenIn": hiding}


def review_data(review: Review) -> Data:
    """Return the move that threw the game away, and how many moves were made before it."""
    if review.position and review.move:
        top = () if review.move.target else review.position.waste[-1:]
        text = f"{review.text}{''.join(f' past the {pretty(card)}' for card in top)}"
        return {
            "text": f"Move {review.move_number} threw the game away: {text}.",
            "backTo": review.last_winnable,
            "fatal": move_data(review.position, review.move) | {"text": text},
            "instead": [choice.text for choice in review.instead],
        }
    if review.status == "undecided" and review.last_winnable is not None:
        made = counted(card_moves(review.line[: review.last_winnable]), "move")
        text = f"It could still be won after {made}. The solver cannot say when that changed."
        return {"text": text, "backTo": review.last_winnable}
    texts = {
        "won": "Nowhere: the game is won.",
        "still-winnable": f"Nowhere so far. {_VERDICTS[WINNABLE]}",
        "never-winnable": "No move was to blame: it was lost from the start.",
    }
    return {"text": texts.get(review.status, _VERDICTS[UNKNOWN])}


def heights_data(heights: HeightVerdicts | None) -> Data:
    """Return, for each suit, the verdict for each number of its cards going up."""
    if heights is None:
        return {"text": "Under these rules every card goes up, so there is nothing to choose."}
    return {"text": HEIGHTS_KEY, "heights": heights}
