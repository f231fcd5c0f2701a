"""The page of `--html`: a win or a played game step by step, or a loss with its cause marked."""

import json
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lafayette._analysis.analyze import Analysis
from lafayette._analysis.heights import HeightVerdicts
from lafayette._analysis.review import Choice, Review, review_game
from lafayette._analysis.solve import Result, solve
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    MAX_MEMORY,
    MAX_NODES,
    POLICIES,
    UNKNOWN,
    WINNABLE,
    Method,
    SearchFlags,
)
from lafayette._errors import InputError, quoted
from lafayette._formats.narration import card_moves, narrate
from lafayette._game.cards import Card, pretty
from lafayette._game.deals import deal, parse_seed
from lafayette._game.game import Game, after
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.rules import as_flags
from lafayette._game.validity import require_valid
from lafayette._present.foundations import HEIGHTS_KEY
from lafayette._present.html import render
from lafayette._present.pages.board import DRAWING
from lafayette._present.phrases import ALL_SEEING, verdict_word
from lafayette._present.rule_words import rules_in_full, rules_in_words
from lafayette._present.verdicts import EFFECTS, review_summary, score_sentence, win_length

Subject = Result | Analysis | Review | Iterable[str]

MOVED, REFILL, FATAL = "lf-marked", "lf-marked lf-refill", "lf-marked lf-fatal"

_OUTCOMES = {
    "won": "a won game",
    "still-winnable": "still winnable",
    "thrown-away": "thrown away",
    "never-winnable": "lost from the start",
    "undecided": "a played game",
}


@dataclass(frozen=True)
class Frame:
    """The table after one step, with its words and its marked cards."""

    text: str
    position: Position
    moves: Sequence[Move] = ()
    """The moves that lead here from the frame before."""
    marks: Mapping[Card, str] = field(default_factory=dict)
    """The style of each marked card."""
    notes: Mapping[Card, str] = field(default_factory=dict)
    """Why a card is marked, where the text does not say."""
    lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """More to read, by heading."""
    advice: Mapping[str, str] = field(default_factory=dict)
    """Commands to try, by what each is for."""
    heights: HeightVerdicts | None = None
    alert: str = ""


def replay_page(
    position: Position, subject: Subject | None = None, seed: int | str | None = None
) -> str:
    """Return an HTML page that steps through a win or a game, or shows why a deal is lost.

    `subject` is what `solve` or `analyze` gave for this position, or a list of moves played from
    it, whose losing move is then found. Without one, the position is solved. `seed` names the deal
    on the page. The page works offline.
    """
    require_valid(position)
    game = Game(position, seed=None if seed is None else parse_seed(seed))
    subject = solve(position) if subject is None else subject
    if isinstance(subject, Result | Analysis) and subject.rules != position.rules:
        raise InputError(f"that result is of {subject.rules}, and the position of {position.rules}")
    if not isinstance(subject, Result | Analysis | Review | Iterable):
        raise InputError(f"give a result or a list of moves to show, not {quoted(subject)}")
    if not isinstance(subject, Result | Analysis | Review):
        subject = review_game(position, subject)
    was_plain = isinstance(subject, Result) and subject.method == Method.MEMORY_LIMIT.label
    return page_of(game, subject, SearchFlags(plain=was_plain))


def page_of(game: Game, found: Result | Analysis | Review, flags: SearchFlags) -> str:
    """Return the page of what a search with these flags found after the game's moves."""
    if isinstance(found, Review):
        return _played_page(game, Frame("", game.position), found)
    opening = _opening(game, found, flags)
    if isinstance(found, Analysis) and found.game:
        opening = replace(opening, text="", lists={}) if found.verdict == WINNABLE else opening
        return _played_page(game, opening, found.game)
    line = found.moves if isinstance(found, Result) else found.win
    if isinstance(found, Result) and found.most_home is not None and found.verdict != WINNABLE:
        opening = replace(opening, text=f"{opening.text} {score_sentence(found)}")
        line = found.score_moves or []
    return _page(game, verdict_word(found.verdict), [opening, *step_frames(game.position, line)])


def step_frames(position: Position, moves: Sequence[Move]) -> Iterator[Frame]:
    """Yield a frame for each card move, as `solve` numbers them, and one for turns at the end.

    Turns of the stock keep their places, so each frame is a position that the game really had.
    """
    turns: list[Move] = []
    for move in moves:
        if move.target:
            yield (frame := _card_frame(position, turns, move))
            position, turns = frame.position, []
        else:
            turns.append(move)
    for step in narrate(position, turns):
        yield Frame(step.full_text, step.position, turns)


def _card_frame(position: Position, turns: list[Move], move: Move) -> Frame:
    if move.source == "w":
        steps = narrate(position, [*turns, move])
    else:
        steps = narrate(position, turns) + narrate(after(position, turns), [move])
    last = steps[-1]
    marks = dict.fromkeys(last.cards, MOVED) | ({last.refill: REFILL} if last.refill else {})
    text = ", then ".join(step.full_text for step in steps)
    if last.position.is_won:
        text += ". The game is won!"
    return Frame(text, last.position, [*turns, move], marks)


def _opening(game: Game, found: Result | Analysis, flags: SearchFlags) -> Frame:
    if found.verdict != WINNABLE:
        advice = _advice(game, found, flags) if found.verdict == UNKNOWN else {}
        marks = dict.fromkeys(found.knot, MOVED)
        return Frame(found.reason, game.position, marks=marks, notes=found.notes, advice=advice)
    if isinstance(found, Result):
        return Frame(win_length(found), game.position)
    choices = found.moves + found.stock_moves
    lists = {
        f"A first move that {effect}": _texts(each for each in choices if each.verdict == verdict)
        for verdict, effect in (EFFECTS | {UNKNOWN: "is undecided"}).items()
    }
    return Frame("The steps show one win.", game.position, lists=lists, heights=found.heights)


def _advice(game: Game, found: Result | Analysis, flags: SearchFlags) -> dict[str, str]:
    """Return commands for an undecided deal: a larger search, and another way to the verdict."""
    nodes = min(MAX_NODES, max(DEFAULT_FLAGS.max_nodes, 10 ** len(str(3 * found.nodes))))
    larger = ["--max-nodes", str(max(nodes, flags.max_nodes))]
    is_full = isinstance(found, Result) and found.method == Method.MEMORY_LIMIT.label
    if is_full or flags.plain:  # A longer plain search needs more memory too.
        larger += ["--memory", str(min(MAX_MEMORY, max(DEFAULT_FLAGS.memory, 4 * flags.memory)))]
    elif flags.memory > DEFAULT_FLAGS.memory:
        larger += ["--memory", str(flags.memory)]
    # The page may go to somebody else, so it does not name the user's own code.
    if flags.policy in POLICIES and flags.policy != DEFAULT_FLAGS.policy:
        larger += ["--policy", str(flags.policy)]
    if flags.plain:
        larger.append("--plain")
    seed, moves = _true_seed(game), game.moves
    longer = _command("solve", game.position, seed, moves, *larger)
    # With --moves, analyze would look at the start of the game.
    first_moves = _command("analyze", game.position, None if moves else seed, ())
    return {
        "Search with more room": longer,
        "Try each move by itself, which is sometimes easier": first_moves,
    }


def _true_seed(game: Game) -> int | None:
    """Return the game's seed, unless the caller gave one that deals other cards."""
    return game.seed if game.seed and deal(game.seed, game.start.rules) == game.start else None


def _command(
    name: str, position: Position, seed: int | None, moves: Sequence[Move], *options: str
) -> str:
    """Return a shell command about the position that the moves lead to. It needs no file."""
    if seed:
        piped, where = [*map(str, moves)], [str(seed), *as_flags(position.rules)]
        where += ["--moves", "-"] if moves else []
    else:
        piped, where = [json.dumps(position.to_dict(), separators=(",", ":"))], ["--position", "-"]
    command = shlex.join(["lafayette", name, *where, *options])
    return f"{shlex.join(['echo', *piped])} | {command}" if piped else command


def _played_page(game: Game, opening: Frame, review: Review) -> str:
    frames = [opening, *step_frames(opening.position, review.line)]
    number = review.move_number
    if review.move and number:
        frames[0] = replace(opening, text=f"The game was thrown away at step {number}.")
        frames[number] = _fatal_frame(frames[number], review.move, review)
    else:
        frames[0] = replace(opening, text=" ".join([*review_summary(review), opening.text]).strip())
    return _page(game, _OUTCOMES[review.status], frames, review.move_number)


def _fatal_frame(frame: Frame, move: Move, review: Review) -> Frame:
    lists = {"Just before it, these kept the win": _texts(review.instead)}
    if move.target:
        marks = {card: FATAL if mark == MOVED else mark for card, mark in frame.marks.items()}
        return replace(frame, marks=marks, lists=lists, alert="This move lost the game.")
    passed = review.position.waste[-1:] if review.position else ()
    alert = f"Turning{''.join(f' past the {pretty(card)}' for card in passed)} lost the game."
    marks = {**frame.marks, **dict.fromkeys(passed, FATAL)}
    return replace(frame, marks=marks, lists=lists, alert=alert)


def _texts(choices: Iterable[Choice]) -> list[str]:
    return [choice.text for choice in choices if choice.distinct]


def _page(game: Game, outcome: str, frames: Sequence[Frame], fatal: int | None = None) -> str:
    seed, line, commands = _true_seed(game), [*game.moves], []
    for frame in frames:
        line += frame.moves
        commands.append(_command("play", frame.position, seed, line))
    made, rules = card_moves(game.moves), game.start.rules
    when = ""
    if game.moves:
        when = f" after move {made}" if made else " after some turning"
    return render(
        "pages/replay.html",
        title=f"{f'Seed {game.seed}' if game.seed else 'This position'}{when}: {outcome}",
        terms=f"{rules_in_words(rules)}, for {ALL_SEEING}",
        rules=rules_in_full(rules),
        frames=frames,
        commands=commands,
        made=made,
        fatal=fatal,
        has_refills=any(REFILL in frame.marks.values() for frame in frames),
        heights_meaning=HEIGHTS_KEY,
        verdict_word=verdict_word,
        **DRAWING,
    )
