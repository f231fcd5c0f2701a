"""What `analyze` found, as fields and as the command prints it."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from lafayette._analysis.choices import Choice
from lafayette._analysis.difficulty import Difficulty
from lafayette._analysis.reasons import Cause, note_lines
from lafayette._analysis.review import Review
from lafayette._engine.flags import UNKNOWN, UNWINNABLE, WINNABLE
from lafayette._game.cards import SUIT_NAMES, pretty
from lafayette._game.moves import SIDES, Move
from lafayette._game.narration import board_lines, card_moves, counted
from lafayette._game.rules import Rules

EFFECTS = {WINNABLE: "keeps the win", UNKNOWN: "undecided", UNWINNABLE: "loses"}
_ANSWERS = {True: "yes", False: "no", None: "undecided"}
_FEATURES_A_LINE = 3


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What `analyze` proved, for a player who knows where every card is."""

    verdict: str
    reason: str
    knot: tuple[str, ...]
    notes: dict[str, str]
    cause: Cause | None
    """These three are as in the result of `solve`."""
    rules: Rules
    nodes: int
    """Of the search of the position itself."""
    moves: list[Choice]
    """Every legal move, a turn of the stock included."""
    stock_moves: list[Choice]
    """Each way to turn until another card shows, and play it."""
    features: dict[str, int]
    win: list[Move]
    """The win found. The next four fields are None unless the position is winnable."""
    meetings: dict[str, dict[str, Any]] | None = None
    needs_worry_back: bool | None = None
    """None also if it is undecided, as is the next."""
    needs_part_of_column: bool | None = None
    difficulty: Difficulty | None = None
    game: Review | None = None
    """The review of the moves that were played, if any were given."""

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "knot": list(self.knot),
            "cause": self.cause and asdict(self.cause),
            "rules": self.rules.to_dict(),
            "moves": [choice.to_dict() for choice in self.moves],
            "stock_moves": [choice.to_dict() for choice in self.stock_moves],
            "win": [str(move) for move in self.win],
            "difficulty": self.difficulty and asdict(self.difficulty),
            "game": self.game and self.game.to_dict(),
        }

    def __str__(self) -> str:
        return "\n".join(analysis_lines(self))


def analysis_lines(analysis: Analysis, place: str | None = None) -> Iterator[str]:
    """`place` is where the game's fatal move stands in its file."""
    yield f"{analysis.verdict} under {analysis.rules}, for a player who knows every card"
    if analysis.verdict != WINNABLE:
        yield analysis.reason
        yield from note_lines(analysis.notes)
    if analysis.game:
        yield ""
        yield from _review_lines(analysis.game, place)
    yield "\nMoves from the start:" if analysis.game else "\nMoves:"
    yield from _choice_lines(analysis.moves + analysis.stock_moves)
    yield from _win_lines(analysis)
    yield "\nFeatures:"
    yield from _feature_lines(analysis.features)


def _choice_lines(choices: list[Choice]) -> Iterator[str]:
    distinct = [choice for choice in choices if choice.distinct]
    for verdict, effect in EFFECTS.items():
        for choice in distinct:
            if choice.verdict == verdict:
                notation = f" [{choice.move}]" if len(choice.line) == 1 else ""
                yield f"  {effect:<15}{choice.text}{notation}"
    if not distinct:
        yield "  none"
    if any(choice.verdict == UNKNOWN for choice in distinct):
        yield "  A larger --max-nodes may decide more."


def _win_lines(analysis: Analysis) -> Iterator[str]:
    if not (analysis.meetings and analysis.difficulty):
        return
    yield "\nWhere the foundations meet in the win found:"
    for suit, meeting in analysis.meetings.items():
        yield f"  {SUIT_NAMES[suit]:<10}{_meeting(meeting)}"
    yield f"\nA win needs worry-back: {_ANSWERS[analysis.needs_worry_back]}"
    yield f"A win needs moving part of a column: {_ANSWERS[analysis.needs_part_of_column]}"
    rank = analysis.difficulty
    yield (
        f"Difficulty: {rank.grade}, with more in its way than {rank.percentile:.1f} % "
        f"of {rank.sample:,} random deals"
    )


def _meeting(meeting: dict[str, Any]) -> str:
    sides = ", ".join(f"{side} to {pretty(meeting[side])}" for side in SIDES if meeting[side])
    return f"{sides}; {pretty(meeting['last'])} goes home last" if meeting["last"] else sides


def _feature_lines(features: dict[str, int]) -> Iterator[str]:
    width = max(map(len, features))
    cells = [f"{name:<{width}} {count:>2}" for name, count in features.items()]
    for start in range(0, len(cells), _FEATURES_A_LINE):
        yield "  " + "    ".join(cells[start : start + _FEATURES_A_LINE])


def review_summary(game: Review, place: str | None = None) -> Iterator[str]:
    """Sentences in which moves are numbered as `solve` prints them."""
    played = counted(game.number_of(game.played), "move")
    if game.position and game.move:
        where = f" ({place})" if place else ""
        top = () if game.move.target else game.position.waste[-1:]
        showing = "".join(f" with the {pretty(card)} showing" for card in top)
        fatal = f"{game.text}{showing} [{game.move}]"
        yield f"The game was thrown away at move {game.move_number}{where}: {fatal}."
    elif game.status == "undecided":
        yield f"Whether and where the game of {played} was thrown away is undecided."
        if game.last_winnable is not None:
            made = card_moves(game.line[: game.last_winnable])
            yield f"It could still be won after {counted(made, 'move')}."
        if game.first_lost is not None:
            yield f"It was lost after {counted(game.number_of(game.first_lost), 'move')}."
        yield "A larger --max-nodes may decide more."
    else:
        yield {
            "won": f"The game was won, in {played}.",
            "still-winnable": f"Nothing was thrown away: the game can still be won after {played}.",
            "never-winnable": "No move threw the game away: it was lost from the start.",
        }[game.status]


def _review_lines(game: Review, place: str | None) -> Iterator[str]:
    yield from review_summary(game, place)
    if game.position:
        yield "The position before it:"
        yield from board_lines(game.position)
        yield "Instead:"
        yield from _choice_lines(list(game.instead))
