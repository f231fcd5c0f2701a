"""Asking for the real cards on the player's table, at the start of a game or in the middle."""

import re
from collections.abc import Callable

import click

from lafayette._cli.play.console import Console
from lafayette._errors import InputError, quoted
from lafayette._formats.layout import position_from_text
from lafayette._formats.typed import CARD, LABEL, abbreviated, typed_card, typed_lines
from lafayette._game.cards import DECK, UNSEEN, Card, pretty
from lafayette._game.position import Position
from lafayette._game.rules import STARTS, Rules
from lafayette._game.view import opening, require_heights

QUIT = ("quit", "q", "exit")

_WORD = re.compile(rf"\?\??|{CARD}|[^ ,;]+", re.IGNORECASE)
_BASE, _RESERVE = "The card that starts a foundation", "Top card of the reserve"
_MIDDLE = "middle"
_STOCK = "stock (next first)"


def cards_in(line: str) -> list[Card]:
    """Return the cards of a typed line, with ``??`` for one that is not known."""
    cards = []
    for word in (
        word for _, said in typed_lines(abbreviated(line)) for word in _WORD.findall(said)
    ):
        if not (card := UNSEEN if word.startswith("?") else typed_card(word)):
            raise InputError(f"{quoted(word)} is not a card; cards look like AS, 10h or 7♥")
        cards.append(card)
    return cards


def ask_for_table(console: Console, rules: Rules, *, middle: bool = False) -> Position:
    """Ask for the cards on the player's table. Raises `EOFError` if they leave."""
    require_heights(rules)
    if not middle:
        click.echo("Deal your cards, and name those that lie face up, like AS, 10h or 7♥.")
        click.echo(f"Type {_MIDDLE} to join a game in the middle.")
        if position := _ask(console, _Opening(rules)):
            return position
    click.echo("Name each pile's cards, top last. ??*5 is five unknown cards, and Enter is none.")
    position = _ask(console, _Middle(rules))
    assert position  # Only the opening gives way to another form.
    return position


class _Opening:
    """The face-up cards of a fresh deal, one or several on a line."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._places = [] if STARTS[rules.start].rank else [_BASE]
        covered = range(1, rules.reserve) if rules.open_reserve else ()
        self._covered = [f"Card {number} of the reserve, from the bottom" for number in covered]
        if rules.reserve:
            self._places += [*self._covered, _RESERVE]
        self._places += [f"Column {number}" for number in range(1, rules.columns + 1)]
        self._cards: list[Card] = []

    def question(self) -> str:
        return f"{self._places[len(self._cards)]}?"

    def typed(self) -> str:
        return " ".join(self._cards)

    def undo(self) -> None:
        del self._cards[-1:]

    def answer(self, line: str) -> Position | None:
        cards = self._cards + cards_in(line)
        if len(cards) > len(self._places):
            raise InputError(f"that is {len(cards)} cards, and {len(self._places)} lie face up")
        for count, card in enumerate(cards):
            if card == UNSEEN:
                raise InputError("that card lies face up, so it must be named")
            if card in cards[:count]:
                raise InputError(f"the {pretty(card)} has been seen already")
        self._cards = cards
        if len(cards) < len(self._places):
            return None
        named = dict(zip(self._places, cards, strict=True))
        base, top = named.pop(_BASE, None), named.pop(_RESERVE, None)
        covered = [named.pop(place) for place in self._covered]
        return opening(self._rules, list(named.values()), top, base, covered)


class _Middle:
    """The lines of the text layout, asked for one by one. A labelled line sets any of them."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        questions = {
            "base": not STARTS[rules.start].rank and "The rank that starts the foundations?",
            "up": "The top cards of the up foundations?",
            "down": rules.has_down and "The top cards of the down foundations?",
            **{f"column {n}": f"Column {n}?" for n in range(1, rules.columns + 1)},
            "reserve (top last)": rules.reserve and "The reserve, like ??*8 9d?",
            "waste (top last)": "The waste, like ??*4 6s 9s?",
            "redeals": rules.passes and "How many more times may the waste be turned over?",
            _STOCK: "The stock, next first, or Enter if you know none of it?",
        }
        self._questions = {label: str(text) for label, text in questions.items() if text}
        self._answers: dict[str, str] = {}

    def question(self) -> str:
        label = self._open_label()
        return self._questions[label] if label else "Which line is wrong? Type it, like `up: 2c`."

    def typed(self) -> str:
        return "\n".join([_MIDDLE, *self._lines(self._answers)]) if self._answers else ""

    def undo(self) -> None:
        if self._answers:
            self._answers.popitem()

    def answer(self, line: str) -> Position | None:
        label = self._open_label()
        if labelled := LABEL.match(line):
            name, line = labelled["name"].lower(), labelled["rest"].strip()
            label = next((each for each in self._questions if each.startswith(name)), None)
        if label is None:
            raise InputError("start the line with its label:\n" + "\n".join(self._questions))
        if label not in ("base", "redeals"):
            cards_in(re.sub(r"(?<=\?\?) ?[*×x] ?\d+|(?i:none|empty)", "", line))
        self._answers[label] = re.sub(r"\?\?(?! ?[*×x])", "??*1", line)  # Here it is one card.
        return None if self._open_label() else self._position()

    def _open_label(self) -> str | None:
        return next((label for label in self._questions if label not in self._answers), None)

    def _position(self) -> Position:
        """Read the answers as a layout. A stock that is left out holds all the other cards."""

        def read(stock: str) -> Position:
            text = "\n".join(self._lines(self._answers | {_STOCK: stock}))
            return position_from_text(text, self._rules.to_dict(), allow_unseen=True)

        stock = self._answers[_STOCK]
        try:
            return read(stock or UNSEEN)
        except InputError as error:
            try:
                return read(stock)
            except InputError:
                lines = (f"{n}  {line}" for n, line in enumerate(self._lines(self._answers), 1))
                click.echo("\n".join(lines))
                raise error from None

    @staticmethod
    def _lines(answers: dict[str, str]) -> list[str]:
        return [f"{label}: {text}".strip() for label, text in answers.items()]


def _ask(console: Console, form: _Opening | _Middle) -> Position | None:
    """Ask a form's questions. Return None if the player switches to a game in the middle."""
    help_text = (
        "Answer the question, or type undo or quit. `lafayette play --random` deals for you."
    )
    commands: dict[str, Callable[[], None]] = {
        **dict.fromkeys(("undo", "u"), form.undo),
        **dict.fromkeys(("help", "?"), lambda: click.echo(help_text)),
    }
    try:
        while (line := console.read(form.question(), DECK).strip()).lower() not in QUIT:
            if line.lower() == _MIDDLE:
                if isinstance(form, _Opening):
                    return None
            elif command := commands.get(line.lower()):
                command()
            elif not line.startswith("#"):
                try:
                    if position := form.answer(line):
                        return position
                except InputError as error:
                    click.echo(f"No: {error}.")
        raise EOFError
    except BaseException:
        if typed := form.typed():
            click.echo(f"To go on, give the same command and paste what you have typed:\n{typed}")
        raise
