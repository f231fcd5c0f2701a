"""The plain rules engine: an immutable position, its legal moves, and what each one does."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Protocol

from lafayette._errors import IllegalMoveError
from lafayette._game.cards import FOUNDATION_ORDER, SUITS, UNSEEN, Card, Pile, children, height
from lafayette._game.moves import (
    COLUMNS,
    DRAW,
    FOUNDATION_NAMES,
    REDEAL,
    SIDES,
    Move,
    card_move,
    parse_move,
)
from lafayette._game.piles import (
    Piles,
    cards_left,
    column_names,
    lies_on,
    next_turn,
    pile,
    pile_name,
    talon,
    waste_sizes,
)
from lafayette._game.rules import Rules

_TARGETS = (*SIDES, *COLUMNS)


class Forms(Protocol):
    """Reads and writes positions. The formats are a layer above, and `_wiring` supplies them."""

    def to_dict(self, position: "Position") -> dict[str, Any]: ...
    def from_dict(self, data: object, rule_overrides: Mapping[str, Any]) -> "Position": ...
    def to_text(self, position: "Position") -> str: ...
    def from_text(self, text: str, rule_overrides: Mapping[str, Any]) -> "Position": ...


class Position(Piles):
    """All the cards on the table, and the rules that they are played by.

    Piles are listed bottom first, so the stock's last card is the next one drawn. `up` and
    `down` count the cards on the foundations, in the suit order C, D, H, S. `base` is the rank
    that starts an up foundation, which is the Ace except in the Canfield family. `redeals` counts
    those still allowed: None if passes are unlimited, and all of them if it is left out.

    Get one from `lafayette.deal`, `Position.from_dict` or `Position.from_text`.
    """

    _forms: ClassVar[Forms]

    @property
    def is_won(self) -> bool:
        """Whether all 52 cards are on the foundations."""
        return cards_left(self) == 0

    def legal_moves(self) -> list[Move]:
        """Return every move that the rules allow, useful or not."""
        turn = next_turn(self)
        moves = [turn] if turn else []
        targets = _fitting_targets(self)
        spaces = () if all(self.tableau) else _spaces(self)
        for source, cards in liftable(self):
            fitting = targets.get(cards[0], ())
            if spaces and column_takes(self, (), cards[0]):
                fitting = sorted((*fitting, *spaces), key=_TARGETS.index)
            for target in fitting:
                if not source.startswith(target) and not objection(self, source, cards, target):
                    moves.append(card_move(source, target, len(cards)))
        return moves

    def play(self, move: str) -> "Position":
        """Return the position after a move. Raises `IllegalMoveError` if the rules forbid it."""
        move = parse_move(move)
        if not move.target:
            return after_draws(self, 1) if move == DRAW else _redealt(self)
        if move.last_column > len(self.tableau):
            raise IllegalMoveError(f"{move}: these rules have no column {move.last_column}")
        cards = pile(self, move.source)[-move.size :]
        if len(cards) < move.size:
            lack = "no card" if move.size == 1 else f"fewer than {move.size} cards"
            raise IllegalMoveError(f"{move}: {pile_name(move.source)} has {lack}")
        if reason := objection(self, move.source, cards, move.target):
            raise IllegalMoveError(f"{move}: {reason}")
        return _move_cards(self, move, cards)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, which states the rules where they are not standard."""
        return self._forms.to_dict(self)

    @staticmethod
    def from_dict(data: Mapping[str, Any], rules: Rules | None = None) -> "Position":
        """Read the JSON form. Raises `InvalidPositionError`, which lists every fault.

        `rules` are for data that states none; it is an error if the data states others.
        """
        return Position._forms.from_dict(data, rules.to_dict() if rules else {})

    def to_text(self) -> str:
        """Return the text layout, as `lafayette deal` prints it."""
        return self._forms.to_text(self)

    @staticmethod
    def from_text(text: str, rules: Rules | None = None) -> "Position":
        """Read the text layout. Raises `InvalidPositionError`, which lists every fault.

        `rules` are for a text that states none; it is an error if the text states others.
        """
        return Position._forms.from_text(text, rules.to_dict() if rules else {})

    __str__ = to_text


def moved_cards(position: Position, move: Move) -> Pile:
    """Return the cards that a move lifts, bottom first. A turn of the stock lifts none."""
    return pile(position, move.source)[-move.size :] if move.target else ()


def next_home(position: Position, side: str, suit: str) -> Card | None:
    """Return the card that a foundation takes next, or None if it may hold no more."""
    count = (position.up if side == "up" else position.down)[SUITS.index(suit)]
    if count < position.rules.most_on(side, suit):
        return FOUNDATION_ORDER[position.base][side][suit][count]
    return None


def foundation_takes(position: Position, side: str, card: Card) -> bool:
    """Whether the card is the next for its ``up`` or ``down`` foundation."""
    return card == next_home(position, side, card[1])


def column_takes(position: Position, column: Pile, card: Card) -> bool:
    """Whether the card fits a column, which may be empty. `objection` knows if it may move."""
    if column:
        return lies_on(position, card, column[-1])
    return position.rules.any_space or card[0] == "7"


def liftable(position: Position) -> list[tuple[str, Pile]]:
    """Return each card or run that a hand could pick up, with its source."""
    found = [("w", position.waste[-1:])] if position.waste else []
    if position.reserve:
        found.append(("r", position.reserve[-1:]))
    for name, column in zip(COLUMNS, position.tableau, strict=False):
        for size in range(1, len(column) + 1):
            found.append((name, column[-size:]))
    for side, counts in (("up", position.up), ("down", position.down)):
        order = FOUNDATION_ORDER[position.base][side]
        for suit, count in zip(SUITS, counts, strict=True):
            if count:
                found.append((side + suit, order[suit][count - 1 : count]))
    return found


def _fitting_targets(position: Position) -> dict[Card | None, list[str]]:
    """Map each card to the foundations and non-empty columns that it fits, in that order."""
    rules = position.rules
    targets: dict[Card | None, list[str]] = {}
    for side in SIDES:
        for suit in SUITS:
            targets.setdefault(next_home(position, side, suit), []).append(side)
    children_of = children(position.base, rules.build, rules.wrap)
    for name, column in zip(COLUMNS, position.tableau, strict=False):
        for card in children_of[column[-1]] if column else ():
            targets.setdefault(card, []).append(name)
    return targets


def _spaces(position: Position) -> list[str]:
    return [name for name in column_names(position) if not pile(position, name)]


def objection(position: Position, source: str, cards: Pile, target: str) -> str | None:
    """Say why these cards, lifted from the source, may not go to the target; or return None."""
    rules, card = position.rules, cards[0]
    if card == UNSEEN:
        return "that card has not been seen"
    if source in FOUNDATION_NAMES:
        if not rules.worry_back:
            return "these rules let no card leave a foundation"
        if rules.has_base and card[0] == position.base:
            return "a card of the base rank never leaves its foundation"
        if target in SIDES and not rules.transfer:
            return "these rules allow no transfer between foundations"
    if target not in SIDES:
        return _column_objection(position, source, cards, pile(position, target))
    if len(cards) > 1:
        return "cards go home one at a time"
    if foundation_takes(position, target, card):
        return None
    reason = f"the {target} foundation does not take {card}"
    if rules.may_go(target, card[1], height(card, position.base)):
        return reason
    return f"{reason}: under these rules it may only go {'down' if target == 'up' else 'up'}"


def _column_objection(position: Position, source: str, cards: Pile, column: Pile) -> str | None:
    rules, card, is_run = position.rules, cards[0], len(cards) > 1
    is_part = source in COLUMNS and len(cards) < len(pile(position, source))
    if is_part and rules.whole_columns:
        return "these rules move a column only as a whole"
    if is_run and rules.run_moves == "none":
        return "these rules move one card at a time"
    if is_run and is_part and rules.run_moves == "whole":
        return "these rules move a column's top card or all of it, but no other part"
    if column:
        return (
            None if lies_on(position, card, column[-1]) else f"{card} does not go on {column[-1]}"
        )
    if rules.waste_spaces and source != "w":
        return "these rules let only the waste's card fill an empty column"
    if not column_takes(position, column, card):
        return f"an empty column takes only a Seven, not {card}"
    if is_run and not rules.space_runs:
        return "these rules let an empty column take one card, not a run"
    return None


def turnings(position: Position) -> Iterator[tuple[tuple[Move, ...], Position]]:
    """Yield the position and each other that turning alone reaches, with the fewest turns."""
    sizes = waste_sizes(position)
    yield (), position
    for count in range(1, len(sizes)):
        yield _turned_through(position, sizes[1 : count + 1])


def turn_until(position: Position, card: Card) -> tuple[tuple[Move, ...], Position]:
    """Return the fewest turns that bring a card to the top of the waste, and the position then."""
    cards, sizes = talon(position), waste_sizes(position)
    for count, size in enumerate(sizes):
        if size and cards[size - 1] == card:
            return _turned_through(position, sizes[1 : count + 1]) if count else ((), position)
    raise IllegalMoveError(f"turning the stock never shows {card}")


def _turned_through(position: Position, sizes: list[int]) -> tuple[tuple[Move, ...], Position]:
    cards, turns = talon(position), tuple([DRAW if size else REDEAL for size in sizes])
    stock, waste = cards[sizes[-1] :][::-1], cards[: sizes[-1]]
    return turns, _with_stock(position, stock, waste, redealt=0 in sizes)


def after_draws(position: Position, count: int) -> Position:
    """Return the position after so many draws. Raises `IllegalMoveError` if the stock runs out."""
    stock, draw = position.stock, position.rules.draw
    if len(stock) <= (count - 1) * draw:
        raise IllegalMoveError(f"{DRAW}: the stock is empty")
    kept = max(len(stock) - count * draw, 0)
    return _with_stock(position, stock[:kept], position.waste + stock[kept:][::-1])


def _redealt(position: Position) -> Position:
    if next_turn(position) == REDEAL:
        return _with_stock(position, position.waste[::-1], (), redealt=True)
    if position.stock:
        raise IllegalMoveError(f"{REDEAL}: the stock still has cards")
    cause = "no redeal is left" if position.waste else "the waste is empty"
    raise IllegalMoveError(f"{REDEAL}: {cause}")


def _with_stock(position: Position, stock: Pile, waste: Pile, *, redealt: bool = False) -> Position:
    reserve, tableau, up, down = position.reserve, position.tableau, position.up, position.down
    redeals = position.redeals and position.redeals - redealt
    return Position(
        reserve, tableau, stock, waste, up, down, position.base, position.rules, redeals
    )


def _move_cards(position: Position, move: Move, cards: Pile) -> Position:
    reserve, waste, columns = position.reserve, position.waste, list(position.tableau)
    up, down, source, target = position.up, position.down, move.source, move.target

    if source == "w":
        waste = waste[:-1]
    elif source == "r":
        reserve = reserve[:-1]
    elif source in COLUMNS:
        index = COLUMNS.index(source)
        columns[index] = columns[index][: -move.size]
        if not columns[index] and position.rules.refill:
            reserve, columns[index] = reserve[:-1], reserve[-1:]
    elif source.startswith("up"):
        up = _recounted(up, cards[0], -1)
    else:
        down = _recounted(down, cards[0], -1)

    if target == "up":
        up = _recounted(up, cards[0], +1)
    elif target == "down":
        down = _recounted(down, cards[0], +1)
    else:
        columns[COLUMNS.index(target)] += cards

    stock, base, rules = position.stock, position.base, position.rules
    return Position(reserve, tuple(columns), stock, waste, up, down, base, rules, position.redeals)


def _recounted(counts: tuple[int, ...], card: Card, change: int) -> tuple[int, ...]:
    by_suit = list(counts)
    by_suit[SUITS.index(card[1])] += change
    return tuple(by_suit)
