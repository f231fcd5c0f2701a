"""The dialogue of `play`: it reads a line, calls the controller, and prints the events."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import partial

import click

from lafayette._analysis.difficulty import GRADES
from lafayette._cli.play.console import YES, Console, table_text
from lafayette._cli.play.real_cards import QUIT, cards_in
from lafayette._cli.play.saving import SaveFile, content_of, typed_path
from lafayette._controller.controller import Controller
from lafayette._controller.events import CanFinish, CardsWanted, Event, Notice, Stuck, Won
from lafayette._controller.questions import Questions
from lafayette._controller.solver import Solver
from lafayette._engine.flags import UNWINNABLE
from lafayette._errors import IllegalMoveError, InputError, counted, quoted
from lafayette._formats.narration import describe
from lafayette._formats.sentences import AmbiguousMoveError, as_typed, parse_sentence
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.deals import deal, parse_seed
from lafayette._game.game import Game
from lafayette._game.moves import DRAW, REDEAL, Move
from lafayette._game.rules import Rules
from lafayette._present.advice import advice_lines
from lafayette._present.events import event_text, last_chance_lines, question_for, verdict_lines

HELP = """\
Enter        turn the stock, or turn the waste over
7h           move that card; or say where: 7h up, 7h down, 7h on 8s, 7h to 3, w-t2
hint  (h)    advice, from the cards that you have seen
solve        whether the game can be won, from a look at every card
undo  (u)    take back your last move; undo 3 takes back three
redo         play it again; also redo 3
restart      go back to the start of this deal
finish       send the last cards home, once that is all there is to do
new          a random deal; also new winnable, new easy, new very hard, new 32000
             (a grade is the risk that the deal cannot be won)
moves        the moves so far, and those that are legal now
save FILE    keep the game in FILE, from now on after every move
fix 7h 7d    with real cards: the card that you called the 7♥ is the 7♦
help  (?)    this list
quit  (q)    leave"""

_SHORT = {"h": "hint", "u": "undo", "?": "help", "yes": YES, "no": "n"}

Action = Callable[[], None]


class Dialogue:
    """One player at one console, for as many games as they like."""

    def __init__(
        self, game: Game, rules: Rules, solver: Solver, console: Console, file: SaveFile
    ) -> None:
        """Start with this game. `rules` are those of any new deal."""
        self.table = Controller(game)
        self._rules, self._solver, self._console, self._file = rules, solver, console, file
        self._offers: dict[str, Action] = {}  # By the answer that takes each up.
        self._named: list[Card] = []  # What the line before has named, if it named cards.
        self._plain_commands: dict[str, Action] = {
            "hint": self._hint,
            "solve": self._solve,
            "restart": lambda: self._tell(self.table.restart()),
            "finish": lambda: self._tell(self.table.finish()),
            "moves": self._moves,
            "help": partial(click.echo, HELP),
        }
        self._commands_with_text: dict[str, Callable[[str], None]] = {
            "undo": lambda text: self._tell(self.table.undo(_count(text))),
            "redo": lambda text: self._tell(self.table.redo(_count(text))),
            "new": self._new,
            "save": self._save,
            "fix": self._fix,
        }
        self._commands = [*self._plain_commands, *self._commands_with_text, QUIT[0]]

    def run(self) -> None:
        """Answer the player's lines until they leave, or the input ends."""
        click.echo("Enter turns the stock. Type a move such as `AS up`, or hint, or help.")
        if self.table.game.known is not None:
            click.echo("Name each card that turns up. Of a turn, the top card alone will do.")
        self._show(self.table.notice())
        try:
            with suppress(EOFError):
                while (line := self._read()).lower() not in QUIT:
                    try:
                        self._answer(line)
                    except AmbiguousMoveError as error:
                        self._ask_where(error)
                    except IllegalMoveError as error:
                        click.echo(f"Illegal move: {error}.")
                    except InputError as error:
                        click.echo(f"No: {error}.")
        finally:
            self._file.leave(self.table.game)

    def _read(self) -> str:
        state = self.table.state()
        moves = [as_typed(state.view, move) for move in state.legal if move.target]
        words = [*self._commands, *(state.unnamed if state.wanted else [*moves, *state.legal])]
        question = question_for(state.wanted) if state.wanted else ""
        return self._console.read(question, words, offer=YES in self._offers).strip()

    def _answer(self, line: str) -> None:
        word, text = [*line.split(maxsplit=1), "", ""][:2]
        word = _SHORT.get(word.lower(), word.lower())
        if line.startswith("?") and text:
            word = ""  # `? ? 9s` names cards.
        if line.startswith("#"):
            return
        if action := self._offers.get(word if word == YES else line.lower()):
            self._offers = {}
            action()
        elif word in (YES, "n"):
            if not self._offers:
                raise InputError("nothing is on offer; ask for a hint first")
            self._offers = {}
        elif word in self._commands_with_text:
            self._commands_with_text[word](text)
        elif word in self._plain_commands:
            if text.partition("#")[0].strip():
                raise InputError(f"type {word} alone")
            self._plain_commands[word]()
        elif not self._name(line):
            self._move(line)

    def _move(self, line: str) -> None:
        if line.isalpha() and not (parse_sentence(line) or line.lower() in (DRAW, REDEAL)):
            near = get_close_matches(line.lower(), self._commands, 1)
            advice = f"did you mean {near[0]}? Or type help" if near else "help lists them"
            raise InputError(f"{quoted(line)} is neither a move nor a command; {advice}")
        self._tell(self.table.say(line) if line else self.table.turn())

    def _name(self, line: str) -> bool:
        """Take the line as names of real cards, if that is what it is."""
        state = self.table.state()
        cards: list[Card] = []
        try:
            cards = cards_in(line)
        except InputError:
            if any(place.on_top for place in state.wanted):
                raise
        if not cards:
            return False
        are_new, earlier = {*cards} <= {UNSEEN, *state.unnamed}, {*self._named} - {UNSEEN}
        if state.wanted and (state.wanted[-1].on_top or are_new):
            self._tell(self.table.name(cards))
        elif not earlier:
            return False
        elif {*cards} == {UNSEEN}:  # Covered cards, unless a top card follows.
            cards = self._named + cards
        elif are_new and len(cards) == 1:  # A turn may be typed a card on each line,
            cards = self._named + cards
            self._tell(self.table.name(cards))
        elif earlier < {*cards}:  # or typed again in full.
            self._tell(self.table.name(cards))
        elif are_new:
            raise InputError("type all the cards of that turn on one line, top last")
        else:
            return False
        self._named = cards
        return True

    def _tell(self, events: Iterable[Event]) -> None:
        """Save the game, and only then print the events."""
        self._offers, self._named = {}, []
        self._file.keep(self.table.game)
        notice = None
        for event in events:
            if isinstance(event, Notice):
                notice = event
            else:
                click.echo(event_text(event))
        if not isinstance(notice, CardsWanted):
            self._show(notice)

    def _show(self, notice: Notice | None) -> None:
        click.echo(f"\n{table_text(self.table.game.view)}\n")
        if isinstance(notice, Won):  # As `verify` says it, for scripts.
            click.echo(f"won: all 52 cards are home after {counted(notice.card_moves, 'move')}")
        elif isinstance(notice, CanFinish):
            click.echo(f"{event_text(notice)} Type finish to do that.")
        elif isinstance(notice, Stuck):
            click.echo(f"{event_text(notice)} You can undo, restart, or ask solve what went wrong.")

    def _offer(self, action: Action, what: str) -> None:
        self._offers = {YES: action}
        how = f"Press Tab, or type {YES}," if self._console.has_person else f"Type {YES}"
        click.echo(f"{how} to {what}.")

    def _play(self, moves: Iterable[Move]) -> None:
        self._tell(self.table.play(moves))

    def _ask_where(self, choice: AmbiguousMoveError) -> None:
        """Ask where a card should go, offering up, down or a column's number."""
        view, self._offers = self.table.game.view, {}
        if choice.position != view:  # Earlier moves of the line would have led there.
            click.echo(f"No: {choice}.")
            return
        click.echo("That card has several places to go. Type where:")
        for move in choice.moves:
            self._offers[place := move.target.lstrip("t")] = partial(self._play, [move])
            click.echo(f"  {place:<5} {describe(view, move)}")

    def _hint(self) -> None:
        hint = Questions(self.table.game, self._solver).hint()
        click.echo("\n".join(advice_lines(hint)))
        if hint.moves and not hint.moves[0].winnable:
            click.echo("No win was found after it, but that is no proof that none exists.")
        if hint.line:
            self._offer(partial(self._play, hint.line), "play it")

    def _solve(self) -> None:
        questions = Questions(self.table.game, self._solver)
        result = questions.solve()
        click.echo("solve looks at every card, the hidden ones too.")
        click.echo("\n".join(verdict_lines(self.table.game, result)))
        if result.moves:
            self._offer(partial(self._play, result.moves), "play all of it")
        elif result.verdict == UNWINNABLE:
            review = questions.review()
            click.echo("\n".join(last_chance_lines(self.table.game, review)))
            if (count := review.last_winnable) is not None:
                self._offer(lambda: self._tell(self.table.go_to(count)), "go back there")

    def _moves(self) -> None:
        state = self.table.state()
        click.echo(f"Played so far: {' '.join(state.moves) or 'nothing'}")
        click.echo("Legal now:" if state.legal else "No move is legal now.")
        for move in state.legal:
            click.echo(f"  {move:<10} {describe(state.view, move)}")

    def _new(self, text: str) -> None:
        words = re.findall(r"\w+", text.lower())
        grade = " ".join(
            word for word in words if word not in ("random", "winnable", "deal", "game")
        )
        if re.search(r"\d", text):
            seed = parse_seed(text)
        elif grade and grade not in GRADES:
            raise InputError(f"after new, give a seed, winnable, or one of {', '.join(GRADES)}")
        else:
            winnable = "winnable" in words
            seed = self._solver.pick_seed(self._rules, winnable=winnable, grade=grade or None)
        self._file.leave(self.table.game)
        self.table = Controller(Game(deal(seed, self._rules), seed=seed))
        self._file, self._offers, self._named = SaveFile(), {}, []
        click.echo(f"This is deal {seed}.")
        self._show(self.table.notice())

    def _save(self, text: str) -> None:
        path = typed_path(text) if text else self._file.path
        if path is None:
            raise InputError("say where: save FILE")
        try:
            save = partial(self._file.save_as, path, content_of(path), self.table.game)
            is_harmless = not self._file.would_lose_a_game(path, self.table.game)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        if is_harmless:
            save()
        elif self._console.has_person:
            click.echo(f"Not saved: {path} holds another game.")
            self._offer(save, "replace it")
        else:
            self._offers = {}
            raise InputError(f"{path} holds another game, so it is not replaced; give another name")

    def _fix(self, text: str) -> None:
        cards = cards_in(text)
        if len(cards) != 2 or cards[0] == UNSEEN:
            raise InputError("give the wrong name and then the right one, like fix 7h 7d")
        self._tell(self.table.correct(*cards))


def _count(text: str) -> int:
    if not (number := re.fullmatch(r"(?:[x×]? ?(\d{1,6})(?: moves?)?)?\s*(?:#.*)?", text)):
        raise InputError(f"{quoted(text)} is not a number of moves")
    return int(number[1] or 1)
