"""Reads a list of moves: the notation, JSON, or steps in words. It reads no further than asked."""

import contextlib
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import chain, islice, pairwise, takewhile
from typing import Any, NamedTuple

from lafayette._errors import IllegalMoveError, InputError, located, quoted
from lafayette._formats.json_form import folded, stated_rules
from lafayette._formats.layout import unwrapped
from lafayette._formats.sentences import (
    AmbiguousMoveError,
    CardMove,
    Clause,
    Sentence,
    as_typed,
    moves_meant,
    moves_of_card,
    parse_sentence,
)
from lafayette._formats.typed import (
    CARD,
    LABEL,
    Line,
    abbreviated,
    typed_card,
    typed_lines,
    typed_rules,
)
from lafayette._game.cards import RANK_NAMES, SUIT_NAMES
from lafayette._game.deals import parse_seed
from lafayette._game.game import Game
from lafayette._game.moves import DRAW, MOVES, REDEAL, SIDES, Move, parse_move
from lafayette._game.position import Position
from lafayette._game.rules import Rules, rules_from

_MOST_WRAPPED = 8  # Lines that one step or heading may have been broken into.
_MOST_TITLES = 2000
_HEADING = re.compile(
    r"(?:(?P<lost>(?i:unwinnable|unknown)|lost)|(?P<hint>Advice|No way on was found)"
    r"|(?i:winnable)|(?:not )?won) (?i:under)\b|won: all 52"
)
# How a sentence of a hint starts, or a row of its table.
_SENTENCE = re.compile(r"[A-Z][a-z]* (?!(?:up|down|home|of|on|to)\b)[a-z]|\d+ \d")
_NUMBERED_STEP = re.compile(r"\d+ ?[.):] \S")
_NUMBER = re.compile(r"(?<![^ ,;])\d{1,7} ?[.):](?!\d)")
_NOTATION_LIKE = re.compile(r"\b(?:[wr]|t\d+|(?:up|down)[cdhs]) ?-|- ?(?:t\d+|down)\b", re.I)
_COUNTED_TURN_OR_WORD = re.compile(
    r'(?:draw|flip|deal) (?:[x×*] ?\d+|\d+(?: times?)?|twice)\b|[^ ,;"`]+', re.IGNORECASE
)
_VERBS = ("turn", "play", "move", "transfer", "put")
_DIRECTIONS = (*SIDES, "home", "on", "onto", "to")
_STEP_LIKE = re.compile(
    rf"^(?:{'|'.join(_VERBS)})\b.*(?:{CARD}|stock|waste)"
    rf"|(?<!\w){CARD} (?:{'|'.join(_DIRECTIONS)})\b"
    rf"|^(?:{'|'.join(_VERBS)}|[wr]|t\d|waste|reserve|column|{'|'.join(RANK_NAMES.values())})\b"
    r".*\b(?:up|down|t\d|column \d)$",
    re.IGNORECASE,
)
_MOVE_WORDS = [
    *(*_VERBS, *_DIRECTIONS, DRAW, REDEAL, "flip", "until", "shows", "twice", "times", "from"),
    *("stock", "waste", "reserve", "column", "foundation", "space"),
    *(name.lower() for name in (*RANK_NAMES.values(), *SUIT_NAMES.values())),
]
_SUBJECTS = ("turn", "flip", "waste", "reserve", *SUIT_NAMES.values())  # Or else a card.
_CARD_LIKE = re.compile(r"[\dajqkt]\S?|\d\S\S|\S?\S[♣♦♥♠]|\S[cdhs]|[wr]|deal|\?\?")
_NEUTRAL = re.compile(r"the|of|an?|at|it|\d{1,2}|\W+")


class Entry(NamedTuple):
    """One move or step of a file, and where it stands there."""

    place: str
    move: Move | Sentence


@dataclass(frozen=True)
class MoveList:
    """A file's moves, which can be iterated once, with the rules and the seed that it states."""

    entries: Iterable[Entry]
    rules: Rules | None = None
    seed: int | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """All that a JSON file holds."""

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)


class ListedGame(Game):
    """The game that a list of moves gives, as far as they are legal."""

    def __init__(self, start: Position, entries: Iterable[Entry]) -> None:
        super().__init__(start)
        self.places: list[str] = []
        """Where each move stands in the file."""
        self.fault: str | None = None
        """The place and the cause, if a move was illegal. No part of that step is played."""
        for place, entry in entries:
            try:
                for clause in _clauses(entry):
                    for move in [clause] if isinstance(clause, Move) else self._meant(clause):
                        self.play(move)
            except IllegalMoveError as error:
                self.go_to(len(self.places))
                self.fault, self.undone = f"{place}: {error}", []
                break
            self.places += [place] * (len(self.moves) - len(self.places))

    def _meant(self, clause: Clause) -> list[Move]:
        try:
            return moves_meant(self.position, clause)
        except AmbiguousMoveError:
            raise
        except IllegalMoveError as error:
            card = clause.card if isinstance(clause, CardMove) else None
            moves = moves_of_card(self.position, card) if card else []
            if not moves:
                raise
            ways = " or ".join(f"`{as_typed(self.position, move)}`" for move in moves)
            raise IllegalMoveError(f"{error}; what would work is {ways}") from None


def clauses_in(text: str) -> list[Clause]:
    """Return the clauses of a typed line. Raises `InputError` if any part is not a move."""
    entries = (entry for _, line in typed_lines(text) for entry in moves_on(line))
    return [clause for entry in entries for clause in _clauses(entry)]


def _clauses(entry: Move | Sentence) -> Sentence:
    return (entry,) if isinstance(entry, Move) else entry


def moves_in_json(data: object) -> MoveList:
    """Return the moves of a JSON list, or of an object that holds one."""
    fields = folded(data) if isinstance(data, dict) else {"moves": data}
    moves = fields.get("line" if "samples" in fields else "moves")  # A hint's advice is its line.
    if not isinstance(moves, list):
        raise InputError('JSON moves are a list of strings, or an object with one under "moves"')
    rules = seed = None
    with contextlib.suppress(InputError):  # These fields may be the user's own.
        stated = fields.get("rules")
        if isinstance(stated, Mapping):
            rules = rules_from(stated_rules(stated))
    with contextlib.suppress(InputError):
        seed = parse_seed(fields.get("seed"))
    return MoveList(_items(moves), rules, seed, fields)


def _items(moves: list[object]) -> Iterator[Entry]:
    for number, item in enumerate(moves, 1):
        sentence = parse_sentence(item) if isinstance(item, str) else None
        place = f"item {number}"
        with located(place):
            yield Entry(place, sentence or _notation(item))


def moves_in_text(text: str) -> MoveList:
    """Return the moves of a text, after any titles, layout lines and heading."""
    lines = unwrapped(typed_lines(text), but=(*SIDES, "rules"))  # What follows these may be a move.
    rules = None
    for number, line in islice(lines, _MOST_TITLES):
        if label := LABEL.match(line):
            rules = _leading_rules(label["rest"]) if label["name"].lower() == "rules" else rules
        elif (heading := _HEADING.match(line)) or not _is_title(line):
            ahead = [(number, line), *islice(lines, _MOST_WRAPPED)]
            if heading:
                rules = _leading_rules(" ".join(line for _, line in ahead)[heading.end() :])
            return MoveList(
                [] if heading and heading["lost"] else _entries(chain(ahead, lines)), rules
            )
    raise InputError("it holds no moves; moves look like draw, w-t2, t3-t1:4 or 7H up")


def moves_on(line: str) -> Iterator[Move | Sentence]:
    """Yield the moves on one line, which may be numbered."""
    if sentence := _sentence(line):
        yield sentence
        return
    closed_up = re.sub(" ?(?:->?|→) ?", "-", re.sub(" ?: ?", ":", _NUMBER.sub(" ", line)))
    if not _is_in_words(line):
        for word in _COUNTED_TURN_OR_WORD.findall(closed_up.rstrip(".")):
            yield _in_any_case(word) or parse_sentence(word) or parse_move(word)
        return
    for part in re.split("[,;]", _NUMBER.sub(";", line)):
        if move := parse_sentence(part) or _in_any_case(part.strip(" .")):
            yield move
        elif part.strip():
            raise InputError(
                f"{quoted(line, 80)} is not a step; steps look like `7H up`, `7H on 8S`, "
                f"`turn the stock` or `turn until the 7H shows, then move it to column 2`"
            )


def _leading_rules(text: str) -> Rules | None:
    """Return the rules that a text starts with, if it does."""
    with contextlib.suppress(InputError):
        if stated := typed_rules(text, prose_follows=True):
            return rules_from(stated)
    return None


def _entries(lines: Iterator[Line]) -> Iterator[Entry]:
    steps = _whole_steps(line for line in lines if not LABEL.match(line[1]))
    for number, line in _without_prose(steps):
        place = f"line {number}"
        with located(place):
            for count, move in enumerate(moves_on(line), 1):
                yield Entry(place if count == 1 else f"{place}, item {count}", move)


def _without_prose(lines: Iterator[Line]) -> Iterator[Line]:
    """Yield the lines without the headings and explanations that our commands print."""
    in_prose = is_hint = False
    for (before, last), (number, line) in pairwise(chain([(0, "")], lines)):
        is_fresh = number > before + 1 or last.endswith(".")  # It is not the rest of a sentence.
        if heading := _HEADING.match(line):
            in_prose, is_hint = True, bool(heading["hint"])
        elif _NUMBERED_STEP.match(line):
            in_prose = False
        elif in_prose and last.endswith(" with"):
            pass  # Rules follow, and `draw 1` is one.
        elif is_hint:
            may_be_added = (last.endswith(".") or not in_prose) and not _SENTENCE.match(line)
            is_meant = _is_move(line) or (may_be_added and _looks_like_a_move(line))
            in_prose = (in_prose and not is_fresh) or not is_meant
        elif in_prose:
            in_prose = not _is_move(line) and (_is_title(line) or not is_fresh)
        if not in_prose:
            yield number, line


def _whole_steps(lines: Iterator[Line]) -> Iterator[Line]:
    """Yield the lines, rejoining each step that an email has wrapped."""
    ahead = deque(islice(lines, _MOST_WRAPPED))
    while ahead:
        number, line = ahead.popleft()
        if _is_in_words(line):
            rests = [*takewhile(lambda rest: not _NUMBER.match(rest), (rest for _, rest in ahead))]
            while rests and not _sentence(" ".join([line, *rests])):
                rests.pop()
            line = " ".join([line, *(ahead.popleft()[1] for _ in rests)])
        yield number, line
        ahead += islice(lines, _MOST_WRAPPED - len(ahead))


def _sentence(line: str) -> Sentence | None:
    number = _NUMBER.match(line)
    if number and re.search(r"(?i)(?:draw|flip|turn) \d+[.):]$", line):
        return None  # That is the next move's number.
    return parse_sentence(line[number.end() if number else 0 :])


def _is_in_words(line: str) -> bool:
    pattern = rf"\b(?:{'|'.join(_VERBS)}|stock)\b|(?<!\w){CARD}(?!\w)"
    return bool(re.search(pattern, abbreviated(line), re.IGNORECASE))


def _is_move(line: str) -> bool:
    try:
        return bool(list(moves_on(line)))
    except InputError:
        return False


def _is_title(line: str) -> bool:
    """Whether a line before the first move is surely no move, not even a mistyped one."""
    words = _words(line.lower())
    if _NUMBER.match(line) or _NOTATION_LIKE.search(line) or not words:
        return False
    if _STEP_LIKE.search(line) or _is_move(line) or _looks_like_a_move(line):
        return False
    if typed_card(words[0]) and not re.match(r"A[sdh] \w{4}", line):  # As in "As played today".
        return False
    if get_close_matches(words[0], (DRAW, REDEAL), cutoff=0.75) and words[0] != "deal":
        return False
    if len(words) == 1:
        return not line.islower() or line.endswith(":") or line in ("move", "moves")
    return 2 * sum(word in (DRAW, REDEAL) for word in words) < len(words)


def _looks_like_a_move(line: str) -> bool:
    """Whether most of the words are those of a move, give or take a slip of the finger."""
    words = [word for word in re.split(r"[\s,;→>-]+", line.lower().rstrip(".")) if word]
    if line.endswith(":") or words in (["move"], ["moves"]) or re.match(r"(?i)deal\W+\d", line):
        return False
    if len(words) > 1 and len(words[0]) <= 3 and words[1] in (*SIDES, "home"):
        return True
    words = [word for word in words if not _NEUTRAL.fullmatch(word)]
    alike = [word for word in words if _CARD_LIKE.fullmatch(word) or _is_near(word, _MOVE_WORDS)]
    has_subject = any(_CARD_LIKE.fullmatch(word) or _is_near(word, _SUBJECTS) for word in alike)
    return has_subject and 2 * len(alike) > len(words)


def _is_near(word: str, known: Sequence[str]) -> bool:
    """Whether it is one of these words, or a slip for one. `played` and `turns` are no slips."""
    if len(word) < 4 or re.fullmatch(r"\w{3,}(?:ed|ing)|turns", word):
        return word in known
    return bool(get_close_matches(word, known, cutoff=0.75))


def _words(line: str) -> list[str]:
    return re.findall(r'[^ ,;"`]+', line.rstrip("."))


def _notation(word: object) -> Move:
    move = _in_any_case(word.strip()) if isinstance(word, str) else None
    return move or parse_move(word)


def _in_any_case(word: str) -> Move | None:
    source, dash, target = word.lower().partition("-")
    if source[:-1] in SIDES:
        source = source[:-1] + source[-1].upper()
    notation = source + dash + target
    return parse_move(notation) if notation in MOVES else None
