"""The requests that the table's page can make, whether they come over HTTP or from `site`.

Nothing is kept between requests: each one brings its whole game, as a link.
"""

import base64
import json
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from lafayette._analysis.difficulty import GRADES
from lafayette._controller.controller import Controller
from lafayette._controller.events import Event
from lafayette._controller.questions import Questions
from lafayette._controller.solver import Solver, random_seed
from lafayette._engine.threads import SearchStoppedError, Stop
from lafayette._errors import IllegalMoveError, InputError, SolverError, located, quoted
from lafayette._formats.files import parse_json
from lafayette._formats.narration import without_notation
from lafayette._formats.saved_game import from_saved, saved_text
from lafayette._formats.typed import visible
from lafayette._game.cards import SUIT_NAMES, Card
from lafayette._game.deals import deal, parse_seed
from lafayette._game.game import Game
from lafayette._game.moves import COLUMNS, FOUNDATION_NAMES
from lafayette._game.rules import Rules
from lafayette._present import browser, browser_answers, browser_forms
from lafayette._present.browser import Data
from lafayette._present.phrases import GRADE_MEANING, sentence
from lafayette._present.rule_words import rules_in_full, rules_in_words
from lafayette._web import entry
from lafayette._web.fields import card_field, cards_field, choice_field, field, rules_field
from lafayette._web.links import MOST_MOVES, deal_name, game_at, link_to, require_short

MOST_BYTES = 200_000
MOST_SECONDS = 20.0

_CLOSED_PILES = {"stock": "stock", "w": "waste", "r": "reserve"}


class Reply(NamedTuple):
    """An HTTP status, with JSON text if it is 200, and otherwise with a sentence for the player."""

    status: int
    text: str


def refusal(cause: str, status: int) -> Reply:
    """Return the reply that refuses a request for this cause, in a player's words."""
    text = sentence(without_notation(cause).rstrip("."))
    return Reply(status, text.encode(errors="replace").decode())


TOO_SLOW = refusal(f"the solver found no answer in {MOST_SECONDS:.0f} seconds", 503)


class Api:
    """Answers the page's requests. Each name in `ROUTES` is a method from JSON data to JSON data.

    `start` and `rules` are what `serve` was given. Only `SEARCH_ROUTES` use the solver.
    """

    SEARCH_ROUTES = ("ask", "pick")
    ROUTES = (
        *("setup", "play", "deal", "rules", "open", "save", "record"),
        *("form", "count", "enter"),
        *SEARCH_ROUTES,
    )

    def __init__(self, start: Game | None = None, rules: Rules | None = None) -> None:
        self._solver = Solver()
        self._setup = {
            "start": start and _shown(start),
            "rules": rules and rules.to_dict(),
            # This lets the page tell one run of `serve` from the next.
            "run": start and str(random_seed()),
            "fields": browser_forms.rule_fields(),
            "games": browser_forms.rules_by_game(),
            "grades": list(GRADES),
            "gradeMeaning": GRADE_MEANING,
        }

    def respond(self, route: str, text: str, stop: Stop | None = None) -> Reply:
        """Answer one request's JSON text on this thread. Setting `stop` ends its search."""
        if route not in self.ROUTES:
            return refusal(f"no request is called {quoted(route)}", 404)
        if len(text) > MOST_BYTES:
            return refusal("the request is too large", 413)
        try:
            body = parse_json(text)
            if not isinstance(body, dict):
                raise InputError(f"a request is a JSON object, not {quoted(body)}")
            data = (stop or Stop()).guard(partial(getattr(self, route), body))
        except InputError as error:
            return refusal(str(error), 400)
        except SolverError as error:
            return refusal(f"the solver's answer failed its check: {error}", 500)
        except SearchStoppedError:
            return TOO_SLOW
        return Reply(200, json.dumps(data, separators=(",", ":")))

    def warm_up(self) -> None:
        """Load the solver, and build it if need be, so that no player waits for that."""
        questions = Questions(Game(deal(1)), self._solver)
        questions.verdict()
        questions.hint()

    def setup(self, body: Data) -> Data:
        """Return what the page needs before it has a game."""
        return self._setup

    def play(self, body: Data) -> Data:
        """Give the controller a command, and return the table as it then lies."""
        controller = Controller(_game(body))
        commands: dict[str, Callable[[], Sequence[Event]]] = {
            "show": partial(_notices, controller),
            "play": lambda: controller.play(_moves(body)),
            "move": lambda: _move(controller, card_field(body, "card"), field(body, "target", str)),
            "lift": lambda: _lift(controller, card_field(body, "card")),
            "turn": controller.turn,
            "undo": controller.undo,
            "redo": controller.redo,
            "restart": controller.restart,
            "finish": controller.finish,
            "go_to": lambda: controller.go_to(field(body, "count", int)),
            "restore": lambda: controller.restore(_moves(body)),
            "name": lambda: controller.name(cards_field(body, "cards")),
            "correct": lambda: _correct(controller, body),
        }
        events = choice_field(body, "command", commands)()
        if controller.game.unnamed():
            # Ask only for the cards that the next request's controller will be waiting for.
            controller = Controller(controller.game)
        return _table(controller, events)

    def ask(self, body: Data) -> Data:
        """Put a question to the solver. Only a hint is made without seeing the hidden cards."""
        game = _game(body)
        asked = Questions(game, self._solver)
        questions: dict[str, Callable[[], Data]] = {
            "hint": lambda: browser_answers.hint_data(game, asked.hint()),
            "verdict": lambda: browser_answers.verdict_data(game, asked.verdict()),
            "moves": lambda: {"text": "", "verdicts": asked.move_verdicts()},
            "win": lambda: browser_answers.result_data(game, asked.solve(), with_win=True),
            "loss": lambda: browser_answers.result_data(game, asked.solve(), with_win=False),
            "score": lambda: browser_answers.score_data(game, asked.score()),
            "review": lambda: browser_answers.review_data(asked.review()),
            "heights": lambda: browser_answers.heights_data(asked.heights()),
        }
        return choice_field(body, "question", questions)()

    def deal(self, body: Data) -> Data:
        """Deal a new game, by its number or at random."""
        seed = parse_seed(visible(field(body, "seed", str))) if "seed" in body else random_seed()
        return _shown(Game(deal(seed, rules_field(body)), seed=seed))

    def pick(self, body: Data) -> Data:
        """Search for a deal that is winnable, is of a grade, or is the deal of a day."""
        rules = rules_field(body)
        if "day" in body:
            seed = self._solver.seed_of_day(rules, _day(field(body, "day", str)))
        else:
            winnable = "winnable" in body and field(body, "winnable", bool)
            grade = field(body, "grade", str) if "grade" in body else None
            seed = self._solver.pick_seed(rules, winnable=winnable, grade=grade)
        return _shown(Game(deal(seed, rules), seed=seed))

    def rules(self, body: Data) -> Data:
        """Check a choice of rules, and return its name."""
        return {"name": rules_in_words(rules_field(body))}

    def form(self, body: Data) -> Data:
        """Return the entry form: blank under some rules, or filled in from a game of real cards."""
        if "game" in body:
            game = _game(body)
            # A game of real cards holds only what its player has named, undone moves included.
            position = game.view if game.known is None else game.position
            rules, draft = position.rules, entry.draft_of(position)
        else:
            rules = rules_field(body)
            draft = entry.blank_draft(rules)
        return {
            "draft": draft,
            "start": browser_forms.entry_rows(rules, at_start=True),
            "middle": browser_forms.entry_rows(rules, at_start=False),
        }

    def count(self, body: Data) -> Data:
        """Return how many cards the entry form leaves for the stock."""
        return {"stock": entry.stock_count(body)}

    def enter(self, body: Data) -> Data:
        """Start a game from elsewhere, from the entry form."""
        return _shown(Game.with_real_cards(entry.position_of(body)))

    def open(self, body: Data) -> Data:
        """Open a saved game, whose bytes come in base 64."""
        content = field(body, "content", str)
        with located("that file does not open"):
            try:
                saved = parse_json(visible(base64.b64decode(content).decode("utf-8-sig")))
            except (ValueError, InputError):
                raise InputError("it is not a saved game, or it was damaged or cut short") from None
            require_short(saved if isinstance(saved, dict) else {})
            return _shown(from_saved(saved))

    def save(self, body: Data) -> Data:
        """Return the game as the file that `play` saves, with a name for it."""
        game = _game(body)
        name = f"{game.start.rules.game}-{game.seed or 'game'}.json"
        return {"name": name, "saved": saved_text(game)}

    def record(self, body: Data) -> Data:
        """Return the rules and the moves so far, in words."""
        game = _game(body)
        return {"rules": rules_in_full(game.start.rules), "history": browser.history(game)}


def _game(body: Data) -> Game:
    return game_at(field(body, "game", str))


def _notices(controller: Controller) -> list[Event]:
    notice = controller.notice()
    return [notice] if notice else []


def _shown(game: Game) -> Data:
    controller = Controller(game)
    return _table(controller, _notices(controller))


def _table(controller: Controller, events: Sequence[Event]) -> Data:
    game, state = controller.game, controller.state()
    about = {
        "link": link_to(game),
        "deal": deal_name(game),
        "primer": browser_forms.primer(state.view),
    }
    return about | browser.table_data(state, events)


def _moves(body: Data) -> list[Any]:
    moves = field(body, "moves", list)
    if len(moves) > MOST_MOVES:
        raise InputError(f"give at most {MOST_MOVES:,} moves")
    return moves


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{quoted(text)} is not a day such as 2030-01-31") from None


def _move(controller: Controller, card: Card, pile: str) -> Sequence[Event]:
    """Play a card on the pile that it was dropped on, or say why that pile refuses it."""
    if pile in _CLOSED_PILES:
        raise IllegalMoveError(f"no card is ever put on the {_CLOSED_PILES[pile]}")
    if pile in COLUMNS:
        return controller.move(card, pile)
    if pile not in FOUNDATION_NAMES:
        raise InputError(f"no pile {quoted(pile)}")
    side, suit = pile[:-1], pile[-1]
    if suit != card[1]:
        raise IllegalMoveError(f"that foundation takes only {SUIT_NAMES[suit]}")
    return controller.move(card, side)


def _lift(controller: Controller, card: Card) -> Sequence[Event]:
    """Make a card's first move, or say why it has none."""
    if moves := controller.moves_of(card):
        return controller.play(moves[:1])
    raise IllegalMoveError(browser.no_move_text(controller.game.view, card))


def _correct(controller: Controller, body: Data) -> Sequence[Event]:
    wrong, right = card_field(body, "wrong"), card_field(body, "right")
    try:
        return controller.correct(wrong, right)
    except InputError as error:
        raise InputError(f"{error}. {browser.AFTER_REFUSED_CORRECTION}") from None
