"""One line in, one answer out: a move, a command, or the real cards that were asked for."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from lafayette._cli.play.console import YES, Console
from lafayette._cli.play.counsel import give_hint, give_verdict
from lafayette._cli.play.real_cards import cards_in, new_cards, question
from lafayette._cli.play.saving import SaveFile, holds_something_else, typed_path
from lafayette._cli.play.table_text import table_text
from lafayette._errors import IllegalMoveError, InputError, quoted
from lafayette._game.cards import UNSEEN
from lafayette._game.game import Game, Place
from lafayette._game.moves import DRAW, REDEAL, SIDES, Move
from lafayette._game.narration import card_moves, counted, describe, narrate
from lafayette._game.position import Position, moved_cards, pile
from lafayette._game.replay import said_moves
from lafayette._game.stock import next_turn
from lafayette._game.typed import typed_card
from lafayette._game.view import deduced, unseen_cards

HELP = """\
Enter        turn the stock, or turn the waste over
7h up        a move; also 7h down, 7h on 8s, 7h to 3, w-t2, or just 7h if it has one place
hint  (h)    advice, from the cards that you have seen
solve        whether the game can be won, from a look at every card
undo  (u)    take back your last move
moves        the moves so far, and those that are legal now
save FILE    keep the game in FILE, from now on after every move
fix 7h 7d    with real cards: the card that you called the 7♥ is the 7♦
help         this list
quit  (q)    leave"""

_SHORT = {"h": "hint", "u": "undo", "q": "quit", "exit": "quit"}
_NEED_EVERY_CARD_NAMED = ("hint", "solve", "moves")


class Dialogue:
    def __init__(self, game: Game, console: Console, saved_as: Path | None) -> None:
        self._game, self._console, self._file = game, console, SaveFile(saved_as)
        self._wanted: list[Place] = game.unnamed()
        self._queued: deque[Move] = deque()  # What waits for the wanted cards.
        self._undo_to = list(range(len(game.moves)))
        self._offer: Callable[[], None] | None = None
        self._commands: dict[str, Callable[[], None]] = {
            "hint": self._hint,
            "solve": self._solve,
            "undo": self._undo,
            "moves": self._moves,
            "help": partial(click.echo, HELP),
            "quit": _quit,
        }
        self._commands_with_text = {"save": self._save, "fix": self._fix}

    def run(self) -> None:
        """Raises `EOFError` when the player leaves."""
        click.echo("Enter turns the stock. Type a move such as `AS up`, or hint, or help.")
        if self._game.known is not None:
            click.echo("Name each card that turns up, or type ?? for a covered one.")
        self._show()
        try:
            while True:
                asking = question(self._wanted) if self._wanted else ""
                line = self._console.read(asking, self._words(), offer=bool(self._offer)).strip()
                try:
                    self._answer(line)
                except IllegalMoveError as error:
                    click.echo(f"Illegal move: {error}.")
                except InputError as error:
                    click.echo(f"No: {error}.")
        finally:
            self._file.say_what_is_kept(self._game)

    def _answer(self, line: str) -> None:
        if line.startswith("#"):
            return
        word, _, text = " ".join(line.split("\t")).partition(" ")
        word = _SHORT.get(word.lower(), word.lower())
        if word in (YES, "yes", "n", "no"):
            offer, self._offer = self._offer, None
            if not offer:
                raise InputError("nothing is on offer; ask for a hint first")
            if word.startswith(YES):
                offer()
        elif word in self._commands_with_text:
            self._commands_with_text[word](text.strip())
        elif self._wanted and word in _NEED_EVERY_CARD_NAMED:
            raise InputError("first name the cards that have turned up")
        elif word in self._commands:
            if text.partition("#")[0].strip():
                raise InputError(f"type {word} alone")
            self._commands[word]()
        elif self._wanted:
            self._name(line)
        else:
            self._play(self._moves_in(line))

    def _words(self) -> list[str]:
        """What Tab completes."""
        view, commands = self._game.view, [*self._commands, *self._commands_with_text]
        if self._wanted:
            return [*unseen_cards(view), *commands]
        moves = view.legal_moves()
        return [*commands, *(_said(view, move) for move in moves if move.target), *moves]

    def _moves_in(self, line: str) -> list[Move]:
        if not line:
            if turn := next_turn(self._game.position):
                return [turn]
            raise IllegalMoveError("the stock is used up")
        with suppress(InputError):  # The reason must come from the view, or it could tell a card.
            return said_moves(self._game.position, line)
        if line.isalpha() and not (typed_card(line) or line.lower() in (DRAW, REDEAL, "turn")):
            raise InputError(f"{quoted(line)} is neither a move nor a command; help lists them")
        return said_moves(self._game.view, line)

    def _play(self, moves: Sequence[Move]) -> None:
        if not moves:
            return
        position, number = deduced(self._game.position), card_moves(self._game.moves)
        lines = []
        for step in narrate(position, moves):
            number += bool(step.cards)
            text = describe(position, moves[0]) if len(moves) == 1 and not step.cards else step.text
            said = f"move {number}: {text}" if step.cards else text
            lines.append(f"{said[0].upper()}{said[1:]}.")
        self._undo_to.append(len(self._game.moves))
        self._queued.extend(moves)
        self._go_on("\n".join(lines))

    def _name(self, line: str) -> None:
        on_top = [place.on_top for place in self._wanted]
        for card in new_cards(line, unseen_cards(self._game.position), on_top):
            place = self._wanted.pop(0)
            if card != UNSEEN:
                self._game.name(place, card)
        if self._wanted or not self._queued:
            self._go_on()
        else:
            self._undo_to.append(len(self._game.moves))  # So that a slip costs only one turn.
            self._go_on(f"Now {describe(self._game.position, self._queued[0])}.")

    def _go_on(self, news: str = "") -> None:
        """Play what is queued, as far as a card that must be named. Save before saying a word."""
        while self._queued and not self._wanted:
            self._game.play(self._queued.popleft())
            self._wanted = self._game.unnamed()
        self._offer = None
        self._file.keep(self._game)
        if news:
            click.echo(news)
        if not self._wanted:
            self._show()

    def _show(self) -> None:
        click.echo(f"\n{table_text(self._game.view)}\n")
        if self._game.position.is_won:
            moves = counted(card_moves(self._game.moves), "move")
            click.echo(f"won: all 52 cards are home after {moves}")
        elif not self._wanted and not self._game.position.legal_moves():
            click.echo("No move is left. You can undo, or ask solve where the game went wrong.")

    def _propose(self, action: Callable[[], None], what: str) -> None:
        self._offer = action
        click.echo(f"{self._console.yes_key} to {what}.")

    def _hint(self) -> None:
        if line := give_hint(self._game.view):
            self._propose(partial(self._play, line), "play it")

    def _solve(self) -> None:
        win, last_winnable = give_verdict(self._game)
        if win:
            self._propose(partial(self._play, win), "play all of it")
        elif last_winnable is not None:
            self._propose(partial(self._go_back, last_winnable), "go back there")

    def _undo(self) -> None:
        if not self._undo_to:
            raise InputError("there is no move to take back")
        self._go_back(self._undo_to[-1], forget=True)

    def _go_back(self, moves: int, *, forget: bool = False) -> None:
        self._game.go_to(moves)
        self._undo_to = [count for count in self._undo_to if count < moves]
        self._wanted = [place for place in self._game.unnamed() if place.on_top]
        self._queued.clear()
        self._go_on(f"Taken back. Move {card_moves(self._game.moves) + 1} is next.")

    def _moves(self) -> None:
        view = self._game.view
        click.echo(f"Played so far: {' '.join(self._game.moves) or 'nothing'}")
        click.echo("Legal now:" if view.legal_moves() else "No move is legal now.")
        for move in view.legal_moves():
            click.echo(f"  {move:<10} {describe(view, move)}")

    def _save(self, text: str) -> None:
        path = typed_path(text) if text else self._file.path
        if path is None:
            raise InputError("say where: save FILE")
        save = partial(self._file.save_as, path, self._game)
        if holds_something_else(path):
            click.echo(f"Not saved: {path} holds something other than a saved game.")
            self._propose(save, "replace it")
        else:
            save()

    def _fix(self, text: str) -> None:
        cards = cards_in(text)
        if len(cards) != 2 or UNSEEN in cards:
            raise InputError("give the wrong name and then the right one, like fix 7h 7d")
        self._game.rename(*cards)
        self._queued.clear()
        self._go_on("Fixed.")


def _said(view: Position, move: Move) -> str:
    """The move as a person says it: ``7H up``, ``7H on 8S``."""
    card = moved_cards(view, move)[0]
    if move.target in SIDES:
        return f"{card} {move.target}"
    column = pile(view, move.target)
    return f"{card} on {column[-1]}" if column else f"{card} to {move.target[1:]}"


def _quit() -> None:
    raise EOFError
