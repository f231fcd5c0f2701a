"""The page of `--html`: a win or a played game step by step, or a loss with its cause marked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lafayette._analysis.analyze import Analysis
from lafayette._analysis.review import Choice, Review, review_game
from lafayette._analysis.solve import Result, solve
from lafayette._engine.flags import DEFAULT_FLAGS, UNKNOWN, WINNABLE
from lafayette._errors import InputError, quoted
from lafayette._game.cards import pretty
from lafayette._game.deals import parse_seed
from lafayette._game.moves import Move
from lafayette._game.narration import counted
from lafayette._game.position import Position
from lafayette._game.rules import Rules, as_flags
from lafayette._game.validity import require_valid
from lafayette._present.html import render
from lafayette._present.pages.board import drawn, face
from lafayette._present.pages.frames import FATAL, MOVED, REFILL, Frame, step_frames
from lafayette._present.verdicts import EFFECTS, review_summary, terms, win_length

Subject = Result | Analysis | Review | Iterable[str]

_OUTCOMES = {
    "won": "a won game",
    "still-winnable": "still winnable",
    "thrown-away": "thrown away",
    "never-winnable": "lost from the start",
    "undecided": "a played game",
}


def replay_page(
    position: Position, subject: Subject | None = None, seed: int | str | None = None
) -> str:
    """One HTML page that steps through `subject`, and works offline. `seed` is for its title.

    The subject is what `solve` or `analyze` gave for this position, or a list of moves played
    from it, whose losing move is then found. Without one, the position is solved.
    """
    require_valid(position)
    seed = None if seed is None else parse_seed(seed)
    subject = solve(position) if subject is None else subject
    if isinstance(subject, Result | Analysis) and subject.rules != position.rules:
        raise InputError(f"that result is of {subject.rules}, and the position of {position.rules}")
    if isinstance(subject, Result):
        opening = _opening(position, subject, seed)
        return _page(seed, subject.verdict, [opening, *step_frames(position, subject.moves)])
    if isinstance(subject, Analysis):
        return _analysis_page(position, subject, seed)
    if not isinstance(subject, Review | Iterable):
        raise InputError(f"give a result or a list of moves to show, not {quoted(subject)}")
    if not isinstance(subject, Review):
        subject = review_game(position, subject)
    return _game_page(Frame("", position), subject, seed)


def _opening(position: Position, found: Result | Analysis, seed: int | None) -> Frame:
    if found.verdict == WINNABLE:
        return Frame(win_length(found) if isinstance(found, Result) else "A win.", position)
    marks = dict.fromkeys(found.knot, MOVED)
    lists = {"What to try next": _next_steps(found, seed)} if found.verdict == UNKNOWN else {}
    return Frame(found.reason, position, marks, found.notes, lists)


def _next_steps(found: Result | Analysis, seed: int | None) -> list[str]:
    """Text between backticks is a command."""
    deal = " ".join([str(seed or "--position FILE"), *as_flags(found.rules)])
    nodes = max(DEFAULT_FLAGS.max_nodes, 10 ** len(str(3 * found.nodes)))
    return [
        f"Search for longer: `lafayette solve {deal} --max-nodes {nodes}`",
        f"Try each first move by itself, which is sometimes easier: `lafayette analyze {deal}`",
    ]


def _analysis_page(position: Position, analysis: Analysis, seed: int | None) -> str:
    opening = _opening(position, analysis, seed)
    if analysis.game:
        opening = replace(opening, text="") if analysis.verdict == WINNABLE else opening
        return _game_page(opening, analysis.game, seed)
    if analysis.verdict == WINNABLE:
        choices = analysis.moves + analysis.stock_moves
        lists = {
            f"A first move that {effect}": _texts(c for c in choices if c.verdict == verdict)
            for verdict, effect in (EFFECTS | {UNKNOWN: "is undecided"}).items()
        }
        opening = replace(opening, text="The steps show one win.", lists=lists)
    return _page(seed, analysis.verdict, [opening, *step_frames(position, analysis.win)])


def _game_page(opening: Frame, game: Review, seed: int | None) -> str:
    frames = [opening, *step_frames(opening.position, game.line)]
    if game.move and game.move_number:
        frames[0] = replace(opening, text=f"The game was thrown away at step {game.move_number}.")
        frames[game.move_number] = _fatal_frame(frames[game.move_number], game.move, game)
    else:
        frames[0] = replace(opening, text=" ".join([*review_summary(game), opening.text]).strip())
    return _page(seed, _OUTCOMES[game.status], frames, game.move_number)


def _fatal_frame(frame: Frame, move: Move, game: Review) -> Frame:
    lists = {"Just before it, these kept the win": _texts(game.instead)}
    if move.target:
        marks = {card: FATAL if mark == MOVED else mark for card, mark in frame.marks.items()}
        return replace(frame, marks=marks, lists=lists, alert="This move lost the game.")
    passed = game.position.waste[-1:] if game.position else ()
    alert = f"Turning{''.join(f' past the {pretty(card)}' for card in passed)} lost the game."
    marks = {**frame.marks, **dict.fromkeys(passed, FATAL)}
    return replace(frame, marks=marks, lists=lists, alert=alert)


def _texts(choices: Iterable[Choice]) -> list[str]:
    return [choice.text for choice in choices if choice.distinct]


def _page(seed: int | None, outcome: str, frames: Sequence[Frame], fatal: int | None = None) -> str:
    rules = frames[0].position.rules
    return render(
        "pages/replay.html",
        title=f"{f'Seed {seed}' if seed else 'This position'}: {outcome}",
        terms=terms(rules),
        frames=frames,
        fatal=fatal,
        turning=_turning(rules),
        has_refills=any(REFILL in frame.marks.values() for frame in frames),
        drawn=drawn,
        face=face,
    )


def _turning(rules: Rules) -> str:
    turn = f"A turn takes {counted(rules.draw, 'card')} from the stock."
    if rules.passes == 1:
        return f"{turn} The waste is never turned over."
    limit = f", at most {counted(rules.passes - 1, 'time')}" if rules.passes else ""
    return f"{turn} When the stock runs out, turn the waste over and go on{limit}."
