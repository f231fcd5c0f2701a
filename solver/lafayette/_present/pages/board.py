"""A position as the piles and card faces that board.html draws."""

from typing import NamedTuple

from lafayette._game import cards
from lafayette._game.cards import RANK_NAMES, SUIT_NAMES, SUIT_SYMBOLS, SUITS, UNSEEN, Card, Pile
from lafayette._game.moves import SIDES
from lafayette._game.position import Position, foundation
from lafayette._present.html import render

_AS_TEXT = "\ufe0e"  # Keeps a phone from drawing a suit as an emoji.


class Face(NamedTuple):
    sign: str
    card: Card | None = None
    """None for an empty foundation."""
    name: str = ""
    style: str = ""


DrawnPile = tuple[str, str, list[Face]]  # Its name in moves, its label, and its cards.


def standalone_board(position: Position) -> str:
    """The board with its style and its rules, to stand in any page."""
    return render("pages/board.html", table=drawn(position), rules=position.rules)


def drawn(position: Position) -> dict[str, list[DrawnPile]]:
    sides = SIDES[:1] if position.rules.up_only else SIDES
    columns = enumerate(position.tableau, 1)
    return {
        "homes": [_foundations(position, side) for side in sides],
        "columns": [_pile(f"t{number}", f"column {number}", pile) for number, pile in columns],
        "rows": [
            _pile("reserve", "reserve, top last", position.reserve),
            _pile("waste", "waste, top last", position.waste),
            _pile("stock", f"stock, next first{_passes_left(position)}", position.stock[::-1]),
        ],
    }


def face(card: Card) -> Face:
    if card == UNSEEN:
        return Face("?", card, "unseen", "lf-unseen")
    name = f"{RANK_NAMES[card[0]]} of {SUIT_NAMES[card[1]]}"
    return Face(cards.pretty(card) + _AS_TEXT, card, name, "lf-red" if cards.is_red(card) else "")


def _passes_left(position: Position) -> str:
    return "" if position.redeals is None else f" (passes after this one: {position.redeals})"


def _pile(name: str, label: str, pile: Pile) -> DrawnPile:
    return name, label, [face(card) for card in pile]


def _foundations(position: Position, side: str) -> DrawnPile:
    tops = [
        face(home[-1])
        if (home := foundation(position, side, suit))
        else Face(SUIT_SYMBOLS[suit] + _AS_TEXT)
        for suit in SUITS
    ]
    return side, f"{side} from the {RANK_NAMES[position.base] if side == 'up' else 'King'}", tops
