"""A position drawn as cards on a table, in HTML that needs only board.css."""

from collections.abc import Collection
from html import escape

from lafayette._game.cards import (
    RANK_NAMES,
    SUIT_NAMES,
    SUIT_SYMBOLS,
    SUITS,
    UNSEEN,
    Card,
    Pile,
    is_red,
    pretty,
)
from lafayette._game.moves import COLUMN_NAMES, SIDES
from lafayette._game.position import Position, foundation, pile, pile_name
from lafayette._present.pages.assets import asset

_AS_TEXT = "\ufe0e"  # Keeps a phone from drawing a suit as an emoji.


def standalone_board(position: Position) -> str:
    """The board with its style and its rules, to stand in any page."""
    return f"<style>{asset('board.css')}</style>{board(position)}<p>{position.rules}</p>"


def board(position: Position, marked: Collection[Card] = ()) -> str:
    """Every card that is not home lies open, since a verdict is for one who knows them all."""
    sides = SIDES[:1] if position.rules.up_only else SIDES
    homes = "".join(_foundations(position, side, marked) for side in sides)
    columns = "".join(
        _pile(name, pile_name(name), pile(position, name), marked) for name in COLUMN_NAMES
    )
    rows = (
        _pile("reserve", "reserve, top last", position.reserve, marked)
        + _pile("waste", "waste, top last", position.waste, marked)
        + _pile("stock", "stock, next first", position.stock[::-1], marked)
    )
    return (
        f'<div class="lafayette-board"><div class="lf-homes">{homes}</div>'
        f'<div class="lf-columns">{columns}</div><div class="lf-rows">{rows}</div></div>'
    )


def _foundations(position: Position, side: str, marked: Collection[Card]) -> str:
    tops = []
    for suit in SUITS:
        cards = foundation(position, side, suit)
        tops.append(_card(cards[-1], marked) if cards else _space(SUIT_SYMBOLS[suit] + _AS_TEXT))
    start = RANK_NAMES[position.base] if side == "up" else "King"
    return _labelled(side, f"{side} from the {start}", "".join(tops))


def _pile(name: str, label: str, cards: Pile, marked: Collection[Card]) -> str:
    return _labelled(name, label, "".join(_card(card, marked) for card in cards) or _space(""))


def _labelled(name: str, label: str, cards: str) -> str:
    return (
        f'<div data-pile="{name}"><div class="lf-label">{label}</div>'
        f'<div class="lf-cards">{cards}</div></div>'
    )


def _space(sign: str) -> str:
    return f'<span class="lf-space">{sign}</span>'


def _card(card: Card, marked: Collection[Card]) -> str:
    if card == UNSEEN:
        return '<span class="lf-card lf-unseen" title="unseen">?</span>'
    classes = "lf-card" + " lf-red" * is_red(card) + " lf-marked" * (card in marked)
    name = f"{RANK_NAMES[card[0]]} of {SUIT_NAMES[card[1]]}"
    face = escape(pretty(card)) + _AS_TEXT
    return f'<span class="{classes}" data-card="{card}" title="{name}">{face}</span>'
