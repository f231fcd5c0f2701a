"""The results of `solve` and `analyze` in words, for the terminal and the replay page alike."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from lafayette._engine.flags import UNKNOWN, UNWINNABLE, WINNABLE
from lafayette._errors import counted
from lafayette._formats.narration import board_lines, card_moves, narrate, numbered
from lafayette._game.cards import SUIT_NAMES, Card, pretty
from lafayette._game.moves import SIDES
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._present.heights import heights_lines
from lafayette._present.phrases import GRADE_MEANING

if TYPE_CHECKING:
    from lafayette._analysis.analyze import Analysis
    from lafayette._analysis.review import Choice, Review
    from lafayette._analysis.solve import Result

EFFECTS = {WINNABLE: "keeps the win", UNKNOWN: "undecided", UNWINNABLE: "loses"}
_ANSWERS = {True: "yes", False: "no", None: "undecided"}
_FEATURES_A_LINE = 3


def verdict_line(result: Result | Analysis) -> str:
    """Return the first line of an answer: the verdict, and what it is a verdict on."""
    return f"{result.verdict} under {terms(result.rules)}"


def terms(rules: Rules) -> str:
    """Say which game and which player a verdict is about."""
    return f"{rules}, for a player who knows every card"


def account_lines(
    position: Position, result: Result, *, boards: bool = False, first: int = 1
) -> Iterator[str]:
    """Yield what follows the verdict: its reason, any score, and moves numbered from `first`."""
    yield win_length(result) if result.verdict == WINNABLE else result.reason
    yield from note_lines(result.notes)
    if result.most_home is not None:
        yield f"\n{score_sentence(result)}" if result.notes else score_sentence(result)
    yield ""
    if boards:
        yield from board_lines(position)
    steps = narrate(position, result.moves or result.score_moves)
    yield from numbered(steps, boards=boards, first=first)


def score_sentence(result: Result) -> str:
    """Say how many cards can go home, and whether that is proved to be the most."""
    if result.verdict == WINNABLE:
        return "Score: all 52 cards can go home."
    count = f"Score: {result.most_home} of the 52 cards"
    count += " can go home" if result.score_moves else " at home already"
    if result.most_home_proved:
        return f"{count}, and a complete search rules out more."
    return f"{count}. More may be possible: try a larger --max-nodes or --memory."


def note_lines(notes: Mapping[Card, str]) -> Iterator[str]:
    """Yield a line for each card that has a part in a loss."""
    return (f"  {pretty(card):>3}  {note}" for card, note in notes.items())


def win_length(result: Result) -> str:
    """Say how long a win is, and how short one could be."""
    if not result.moves:
        return "All 52 cards are home already."
    length = f"A win in {counted(card_moves(result.moves), 'card move')}"
    if result.shortest:
        return f"{length}, the shortest there is."
    if result.lower_bound:
        return f"{length}; every win needs at least {result.lower_bound}."
    return f"{length}."


def analysis_text(analysis: Analysis, place: str | None = None) -> str:
    """Return what `analyze` prints. `place` is where the game's fatal move stands in its file."""
    return "\n".join(_analysis_lines(analysis, place))


def analysis_repr(analysis: Analysis) -> str:
    """Sum up an analysis in one line."""
    distinct = [each.verdict for each in analysis.moves + analysis.stock_moves if each.distinct]
    if analysis.verdict != WINNABLE:
        return f"<Analysis: {analysis.verdict}>"
    return f"<Analysis: winnable, {distinct.count(WINNABLE)} of {len(distinct)} moves keep the win>"


def _analysis_lines(analysis: Analysis, place: str | None) -> Iterator[str]:
    yield verdict_line(analysis)
    if analysis.verdict != WINNABLE:
        yield analysis.reason
        yield from note_lines(analysis.notes)
    if analysis.game:
        yield ""
        yield from _review_lines(analysis.game, place)
    yield "\nMoves from the start:" if analysis.game else "\nMoves:"
    yield from _choice_lines(analysis.moves + analysis.stock_moves)
    if analysis.heights and any(WINNABLE in row for row in analysis.heights.values()):
        yield ""
        yield from heights_lines(analysis.heights)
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
    if not analysis.rules.up_only:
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
    yield GRADE_MEANING


def _meeting(meeting: dict[str, Any]) -> str:
    sides = ", ".join(f"{side} to {pretty(meeting[side])}" for side in SIDES if meeting[side])
    return f"{sides}; {pretty(meeting['last'])} goes home last" if meeting["last"] else sides


def _feature_lines(features: dict[str, int]) -> Iterator[str]:
    width = max(map(len, features))
    cells = [f"{name:<{width}} {count:>2}" for name, count in features.items()]
    for start in range(0, len(cells), _FEATURES_A_LINE):
        yield "  " + "    ".join(cells[start : start + _FEATURES_A_LINE])


def review_summary(game: Review, place: str | None = None) -> Iterator[str]:
    """Say whether and where a game was thrown away, with moves numbered as `solve` prints them."""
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
