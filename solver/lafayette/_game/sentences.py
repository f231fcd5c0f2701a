"""Moves in words: the steps that `narration` writes, and short ones such as ``7h on 8s``."""

import re
from dataclasses import dataclass

from lafayette._errors import IllegalMoveError
from lafayette._game.cards import UNSEEN, Card, Pile
from lafayette._game.game import Game
from lafayette._game.moves import COLUMNS, DRAW, REDEAL, SIDES, Move, card_move
from lafayette._game.narration import describe
from lafayette._game.position import Position, liftable, moved_cards, pile, talon
from lafayette._game.stock import next_turn
from lafayette._game.typed import CARD, typed_card

_HOME, _SPACE = "home", "space"
_TO = "(?:to|on|onto|on to|in|into)"
_TURN_UNTIL = re.compile(rf"turn until (?:the )?({CARD})(?: shows)?")
_TURN_STOCK = re.compile(r"turn(?: (?:the )?stock)?(?: (\d{1,4}) times?)?")
_TURN_COUNT = re.compile(r"turn (\d{1,4}) times counting a turn of the waste as one")
_TURN_WASTE = re.compile(r"turn (?:(?:the )?waste over|over (?:the )?waste)")
_CARD_MOVE = re.compile(
    rf"(?:(?:play|move|transfer|put) )?(?:it|(?:the )?(?P<card>{CARD}))"
    r"(?: and the (?:\d+ )?cards? on it)?"
    r"(?:(?: to)? (?P<side>up|down|home))?"
    r"(?: from (?:the waste|the reserve|column \d|its (?:up|down) foundation))?"
    rf"(?: {_TO} (?:the )?(?P<parent>{CARD}))?"
    rf"(?:(?: {_TO})?(?: the empty)? (?:column ?|t)?(?P<column>[1-{len(COLUMNS)}])"
    rf"|(?: {_TO})?(?: an?| the)? (?P<space>space|empty(?: column)?)"
    r"| to (?:its |the )?(?P<other_side>up|down) foundation)?"
)


@dataclass(frozen=True)
class TurnUntil:
    card: Card

    def play(self, table: Game) -> None:
        if self.card not in (cards := talon(table.position)):
            lack = "has been seen" if UNSEEN in cards else "is"
            raise IllegalMoveError(f"{self.card} {lack} in neither the stock nor the waste")
        table.turn_to(self.card)


@dataclass(frozen=True)
class Turns:
    """So many draws, with the redeals that they need; or so many of the two together."""

    times: int
    counting_redeals: bool = False

    def play(self, table: Game) -> None:
        for _ in range(self.times):
            if not table.position.stock and not self.counting_redeals:
                table.play(REDEAL)
            table.play(next_turn(table.position) or DRAW)


@dataclass(frozen=True)
class CardMove:
    card: Card | None
    """None is "it", the card that has just been turned to."""
    target: str
    """A move's target, a card to build on, ``home``, ``space``, or nothing if only one fits."""

    def play(self, table: Game) -> None:
        position = table.position
        source, cards = _lifted(position, self.card)
        if self.target in (_HOME, ""):
            table.play(_only_move(position, source, cards, home=self.target == _HOME))
            return
        target = self.target
        if target not in (*SIDES, *COLUMNS):
            target = table.column_showing(None if target == _SPACE else target)
        if source.startswith(target):
            raise IllegalMoveError(f"{cards[0]} is there already")
        if target in SIDES and len(cards) > 1:
            raise IllegalMoveError(f"{cards[0]} is not free to move")
        table.play(card_move(source, target, len(cards)))


Clause = Move | TurnUntil | Turns | CardMove
Sentence = tuple[Clause, ...]


def parse_sentence(text: str) -> Sentence | None:
    """The clauses of a step, or None if it is not one. A remark in brackets is let go."""
    text = re.sub(r'\([^()]*\)|[,;"`]', " ", text.lower())
    text = re.sub(rf"({CARD}) ?(?:->?|→) ?", r"\1 to ", text)
    parts = re.split(r" (?:and )?then |(?<=shows) and ", " ".join(text.rstrip(". ").split()))
    clauses: list[Clause] = []
    for part in parts:
        if not (clause := _turning(part) or _card_move(part, after_turning=bool(clauses))):
            return None
        clauses.append(clause)
    return tuple(clauses)


def _turning(text: str) -> Clause | None:
    if (until := _TURN_UNTIL.fullmatch(text)) and (card := typed_card(until[1])):
        return TurnUntil(card)
    if turns := _TURN_STOCK.fullmatch(text):
        return Turns(int(turns[1] or 1))
    if turns := _TURN_COUNT.fullmatch(text):
        return Turns(int(turns[1]), counting_redeals=True)
    return REDEAL if _TURN_WASTE.fullmatch(text) else None


def _card_move(text: str, *, after_turning: bool) -> CardMove | None:
    if not (parts := _CARD_MOVE.fullmatch(text)) or not (parts["card"] or after_turning):
        return None
    card, parent = (typed_card(parts[name] or "") for name in ("card", "parent"))
    column = f"t{parts['column']}" if parts["column"] else parent
    named = (parts["side"], parts["other_side"], column, parts["space"] and _SPACE)
    targets = [target for target in named if target]
    return CardMove(card, "".join(targets)) if len(targets) < 2 else None


def _lifted(position: Position, card: Card | None) -> tuple[str, Pile]:
    for source, cards in liftable(position):
        if cards[0] == card or (card is None and source == "w"):
            return source, cards
    raise IllegalMoveError(f"{card} is not free to move" if card else "the waste is empty")


def _only_move(position: Position, source: str, cards: Pile, *, home: bool) -> Move:
    """Spaces are all alike, and count as one."""
    targets = SIDES if home else (*SIDES, *COLUMNS)
    fitting: dict[object, Move] = {}
    for move in position.legal_moves():
        if moved_cards(position, move) == cards and move.target in targets:
            place = move.target if move.target in SIDES else pile(position, move.target)
            fitting.setdefault(place, move)
    if len(fitting) > 1 and cards == pile(position, source) and source in COLUMNS:
        fitting.pop((), None)  # That would only change one space for another.
    if len(fitting) > 1:
        ways = ", or ".join(describe(position, move, "it") for move in fitting.values())
        raise IllegalMoveError(f"say where {cards[0]} goes: {ways}")
    if not fitting:
        raise IllegalMoveError(f"{cards[0]} fits {'no foundation' if home else 'nowhere'}")
    return fitting.popitem()[1]
