"""Asking for real cards: those of the opening, and each that turns up later."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import click

from lafayette._cli.play.console import Console
from lafayette._errors import InputError, quoted
from lafayette._game.cards import DECK, SUITS, UNSEEN, Card, pretty
from lafayette._game.deals import deal
from lafayette._game.game import Place
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.typed import CARD, typed_card, typed_lines

_WORD = re.compile(rf"\?\??|{CARD}|[^ ,;]+", re.IGNORECASE)
_BASE, _RESERVE = "The card that starts a foundation", "Top card of the reserve"


def cards_in(line: str) -> list[Card]:
    cards = []
    for word in (word for _, said in typed_lines(line) for word in _WORD.findall(said)):
        if not (card := UNSEEN if word.startswith("?") else typed_card(word)):
            raise InputError(f"{quoted(word)} is not a card; cards look like AS, 10h or 7♥")
        cards.append(card)
    return cards


def new_cards(line: str, unseen: Collection[Card], on_top: Sequence[bool]) -> list[Card]:
    """The cards for the first of some places. One that is not on top may be left as ``??``."""
    cards = cards_in(line)
    if len(cards) > len(on_top):
        raise InputError(f"that is {len(cards)} cards, and only {len(on_top)} turned up")
    for count, card in enumerate(cards):
        if card == UNSEEN and on_top[count]:
            raise InputError("that card lies face up, so it must be named")
        if card != UNSEEN and (card not in unseen or card in cards[:count]):
            raise InputError(f"the {pretty(card)} has been seen already")
    return cards


def question(wanted: Sequence[Place]) -> str:
    if wanted[0].on_top:
        return f"Top card of the {wanted[0].pile}?"
    return f"The {len(wanted)} new cards on the waste, top last?"


def ask_for_opening(console: Console, rules: Rules) -> Position:
    places = [_BASE] * (rules.game == "canfield") + [_RESERVE] * bool(rules.reserve)
    places += [f"Column {number}" for number in range(1, rules.columns + 1)]
    click.echo("Deal your cards, and name those that lie face up, like AS, 10h or 7♥.")
    cards: list[Card] = []
    while len(cards) < len(places):
        unseen = [card for card in DECK if card not in cards]
        line = console.read(f"{places[len(cards)]}?", unseen)
        word = line.strip().lower()
        if word in ("quit", "q", "exit"):
            raise EOFError
        if word in ("undo", "u"):
            del cards[-1:]
        elif word == "help":
            click.echo("Name the card, or type undo or quit. With a seed, `play` deals for you.")
        else:
            try:
                cards += new_cards(line, unseen, [True] * (len(places) - len(cards)))
            except InputError as error:
                click.echo(f"No: {error}.")
    return _opening(dict(zip(places, cards, strict=True)), rules)


def _opening(named: dict[str, Card], rules: Rules) -> Position:
    shape, base, top = deal(1, rules), named.pop(_BASE, None), named.pop(_RESERVE, None)
    return replace(
        shape,
        reserve=(*[UNSEEN] * (rules.reserve - 1), top) if top else (),
        tableau=tuple((card,) for card in named.values()),
        stock=(UNSEEN,) * len(shape.stock),
        up=tuple(int(base is not None and base[1] == suit) for suit in SUITS),
        base=base[0] if base else shape.base,
    )
