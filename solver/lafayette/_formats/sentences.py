"""Moves in words: the steps that `narration` writes, and short ones such as ``7h on 8s``."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lafayette._errors import IllegalMoveError
from lafayette._formats.narration import describe
from lafayette._formats.typed import CARD, abbreviated, typed_card
from lafayette._game.cards import UNSEEN, Card, Pile
from lafayette._game.game import Game
from lafayette._game.moves import COLUMNS, DRAW, REDEAL, SIDES, Move, card_move
from lafayette._game.piles import cards_in_play, next_turn, pile, shown_cards, talon
from lafayette._game.position import Position, liftable, moved_cards, turn_until

_HOME, _SPACE = "home", "space"
_TO = "(?:to|on|onto|on to|in|into)"
_TIMES = {"once": 1, "twice": 2, "thrice": 3}
_TURN_UNTIL = re.compile(rf"(?:turn|draw|deal|flip) until (?:the )?({CARD})(?: shows)?")
_TURN_STOCK = re.compile(
    r"(?:turn|flip|deal(?! \d+$)|draw(?!$))(?: (?:the )?stock)?"  # `deal 5` names a deal.
    rf"(?: ?[x×*] ?(\d{{1,4}})| (\d{{1,4}})(?: times?| ?[x×])?| ({'|'.join(_TIMES)}))?"
)
_TURN_COUNT = re.compile(r"turn (\d{1,4}) times counting a turn of the waste as one")
_TURN_WASTE = re.compile(r"(?:turn|flip) (?:(?:the )?waste over|over (?:the )?waste)")
_CARD_MOVE = re.compile(
    rf"(?:(?:play|move|transfer|put) )?(?:it|(?:the )?(?P<card>{CARD}))"
    r"(?: and the (?:\d+ )?cards? on it)?"
    r"(?:(?: to)? (?P<side>up|down|home))?"
    r"(?: from (?:the waste|the reserve|column \d|its (?:up|down) foundation))?"
    rf"(?: {_TO} (?:the )?(?P<parent>{CARD}))?"
    rf"(?:(?: {_TO})?(?: the empty)? (?:col(?:umn)? ?|t)?(?P<column>[1-{len(COLUMNS)}])"
    rf"|(?: {_TO})?(?: an?| the)? (?P<space>space|empty(?: column)?)"
    rf"|(?: {_TO})?(?: its| the| a)?(?: (?P<other_side>up|down))? (?P<home>foundations?))?"
)


class AmbiguousMoveError(IllegalMoveError):
    """A card was named without a place, and it has several. `moves` lists them."""

    def __init__(self, position: Position, moves: Sequence[Move]) -> None:
        self.position, self.moves = position, tuple(moves)
        ways = ", or ".join(describe(position, move, "it") for move in moves)
        super().__init__(f"say where {moved_cards(position, moves[0])[0]} goes: {ways}")


@dataclass(frozen=True)
class TurnUntil:
    """The fewest turns that bring a card to the top of the waste."""

    card: Card

    def play(self, game: Game) -> None:
        if self.card not in (cards := talon(game.position)):
            lack = "has been seen" if UNSEEN in cards else "is"
            raise IllegalMoveError(f"{self.card} {lack} in neither the stock nor the waste")
        game.turn_to(self.card)


@dataclass(frozen=True)
class Turns:
    """So many draws, with the redeals that they need; or so many of the two together."""

    times: int
    counting_redeals: bool = False

    def play(self, game: Game) -> None:
        for _ in range(self.times):
            if not game.position.stock and not self.counting_redeals:
                game.play(REDEAL)
            game.play(next_turn(game.position) or DRAW)


@dataclass(frozen=True)
class CardMove:
    """A card, with those on it, and where it goes."""

    card: Card | None
    """None is "it", the card that has just been turned to."""
    target: str
    """A move's target, a card to build on, ``home``, ``space``, or nothing if only one fits."""

    def play(self, game: Game) -> None:
        position = game.position
        if not (lifted := _lifted(position, self.card)):
            if self.card is None:
                raise IllegalMoveError("the waste is empty")
            why = _why_not_free(position, self.card, self.target)
            raise IllegalMoveError(f"{self.card} is not free to move: {why}")
        source, cards = lifted
        if self.target in (_HOME, ""):
            game.play(_only_move(position, cards[0], home=self.target == _HOME))
            return
        target = self.target
        if target not in (*SIDES, *COLUMNS):
            target = game.column_showing(None if target == _SPACE else target)
        if source.startswith(target):
            raise IllegalMoveError(f"{cards[0]} is there already")
        if target in SIDES and len(cards) > 1:
            raise IllegalMoveError(f"{cards[0]} is not free to move: {cards[1]} lies on it")
        game.play(card_move(source, target, len(cards)))


Clause = Move | TurnUntil | Turns | CardMove
Sentence = tuple[Clause, ...]


def moves_meant(position: Position, clause: Clause) -> list[Move]:
    """Return the moves that a clause means here, or raise `IllegalMoveError`."""
    game = Game(position)
    if isinstance(clause, Move):
        game.play(clause)
    else:
        clause.play(game)
    return game.moves


def moves_of_card(position: Position, card: Card) -> list[Move]:
    """Return one legal move for each place that takes the card. All spaces count as one."""
    fitting: dict[object, Move] = {}
    for move in position.legal_moves():
        if moved_cards(position, move)[:1] == (card,):
            place = move.target if move.target in SIDES else pile(position, move.target)
            fitting.setdefault(place, move)
    is_whole_column = any(column[:1] == (card,) for column in position.tableau)
    if len(fitting) > 1 and is_whole_column:
        fitting.pop((), None)  # That would only change one space for another.
    return list(fitting.values())


def parse_sentence(text: str) -> Sentence | None:
    """Return the clauses of a step, or None if it is not one. Brackets hold comments."""
    text = abbreviated(re.sub(r'\([^()]*\)|[,;"`]', " ", text)).lower()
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
        return Turns(_TIMES.get(turns[3]) or int(turns[1] or turns[2] or 1))
    if turns := _TURN_COUNT.fullmatch(text):
        return Turns(int(turns[1]), counting_redeals=True)
    return REDEAL if _TURN_WASTE.fullmatch(text) else None


def _card_move(text: str, *, after_turning: bool) -> CardMove | None:
    if not (parts := _CARD_MOVE.fullmatch(text)) or not (parts["card"] or after_turning):
        return None
    card, parent = (typed_card(parts[name] or "") for name in ("card", "parent"))
    column = f"t{parts['column']}" if parts["column"] else parent
    sides = {parts["side"], parts["other_side"]} - {None} or {parts["home"] and _HOME}
    targets = [target for target in (*sides, column, parts["space"] and _SPACE) if target]
    return CardMove(card, "".join(targets)) if len(targets) < 2 else None


def _lifted(position: Position, card: Card | None) -> tuple[str, Pile] | None:
    """Return the pile that a card can be taken from, and the cards that go with it."""
    for source, cards in liftable(position):
        if cards[0] == card or (card is None and source == "w"):
            return source, cards
    return None


def _why_not_free(position: Position, card: Card, target: str) -> str:
    """Say where a card lies that cannot be picked up, and what would free it."""
    if card in position.reserve:
        return f"it is covered in the reserve, which plays {position.reserve[-1]} first"
    if card in cards_in_play(position):
        return "it is at home, under a later card of its suit"
    if card not in talon(position):
        return "it has not been seen yet; if it is in the stock, turn until it shows"
    place = "it is in the stock" if card in position.stock else "it is covered in the waste"
    if card not in shown_cards(position):
        return f"{place}, and no turn can bring it to the top now; {_waste_plays(position)}"
    turned = turn_until(position, card)[1]
    moves = moves_of_card(turned, card)
    if not moves:
        return f"{place}, and would fit nowhere after `turn until {card} shows`"
    meant = [move for move in moves if target in (move.target, _top_of(turned, move.target))]
    steps = (f"`turn until {card} shows, then {as_typed(turned, move)}`" for move in meant or moves)
    return f"{place}; what would work is {' or '.join(steps)}"


def _waste_plays(position: Position) -> str:
    """Say which cards turning does reach that would fit somewhere."""
    seen = (card for card in shown_cards(position) if card != UNSEEN)
    cards = [card for card in seen if moves_of_card(turn_until(position, card)[1], card)]
    ways = " or ".join(f"`turn until {card} shows`" for card in cards)
    return f"what would work is {ways}" if cards else "no known card that turning shows would fit"


def _top_of(position: Position, target: str) -> Card | None:
    column = () if target in SIDES else pile(position, target)
    return column[-1] if column else None


def as_typed(position: Position, move: Move) -> str:
    """Return a card's move as a person would type it: ``7H up``, ``7H on 8S`` or ``7H to 2``."""
    card = moved_cards(position, move)[0]
    if move.target in SIDES:
        return f"{card} {move.target}"
    parent = _top_of(position, move.target)
    return f"{card} on {parent}" if parent else f"{card} to {move.target[1:]}"


def _only_move(position: Position, card: Card, *, home: bool) -> Move:
    """Return the card's one move, or with `home` its one move to a foundation."""
    moves = [move for move in moves_of_card(position, card) if move.target in SIDES or not home]
    if len(moves) > 1:
        raise AmbiguousMoveError(position, moves)
    if not moves:
        raise IllegalMoveError(f"{card} fits {'no foundation' if home else 'nowhere'}")
    return moves[0]
