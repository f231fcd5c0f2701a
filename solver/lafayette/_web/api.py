"""What the page can ask of the server. Each function takes a request's JSON and gives the reply's.

None keeps anything: a request brings its game as a link, and the controller does the rest.
"""

import base64
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lafayette._controller.controller import Controller
from lafayette._controller.events import Event
from lafayette._controller.questions import Questions
from lafayette._controller.solver import GRADES, Solver, random_seed
from lafayette._engine.threads import SearchStoppedError, Stop
from lafayette._errors import IllegalMoveError, InputError, SolverError, located, quoted
from lafayette._formats.files import parse_json
from lafayette._formats.saved_game import from_saved, saved_text
from lafayette._formats.typed import visible
from lafayette._game.cards import DECK, UNSEEN, Card, height
from lafayette._game.deals import deal, parse_seed
from lafayette._game.game import Game
from lafayette._game.moves import COLUMNS, FOUNDATION_NAMES, SIDES
from lafayette._game.piles import pile_name
from lafayette._game.position import Position
from lafayette._game.rules import Rules, rules_from
from lafayette._game.view import entered, opening
from lafayette._present import browser
from lafayette._present.browser import Data
from lafayette._present.phrases import GRADE_MEANING, sentence
from lafayette._present.rule_words import rules_in_full
from lafayette._web.links import MOST_MOVES, deal_name, game_at, link_to, require_short

T = TypeVar("T")

_KINDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_CLOSED_PILES = {"stock": "stock", "w": "waste", "r": "reserve"}


MOST_BYTES = 200_000
MOST_SECONDS = 20.0


class Reply(NamedTuple):
    """An HTTP status, with JSON text if it is 200, and otherwise with a sentence for the player."""

    status: int
    text: str


def refusal(cause: str, status: int) -> Reply:
    """Return the reply that refuses a request for this cause."""
    return Reply(status, sentence(cause.rstrip(".")).encode(errors="replace").decode())


TOO_SLOW = refusal(f"the solver found no answer in {MOST_SECONDS:.0f} seconds", 503)


class Api:
    """The requests, by the names in `ROUTES`. `start` and `rules` are what `serve` was given."""

    SEARCH_ROUTES = ("ask", "pick")
    ROUTES = ("setup", "play", "deal", "enter", "open", "save", "record", *SEARCH_ROUTES)

    def __init__(
        self, start: Game | None = None, rules: Rules | None = None, solver: Solver | None = None
    ) -> None:
        self._solver = solver or Solver()
        self._setup = {
            "start": start and self._table(start),
            "rules": rules and rules.to_dict(),
            "fields": browser.rule_fields(),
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
        """What the page needs before it has a game."""
        return self._setup

    def play(self, body: Data) -> Data:
        """Give the controller a command."""
        controller = self._controller(body)
        commands: dict[str, Callable[[], Sequence[Event]]] = {
            "show": lambda: [*filter(None, [controller.notice()])],
            "play": lambda: controller.play(_moves(body)),
            "move": lambda: controller.move(_card(body, "card"), _target(body)),
            "lift": lambda: _lift(controller, _card(body, "card")),
            "turn": controller.turn,
            "undo": controller.undo,
            "redo": controller.redo,
            "restart": controller.restart,
            "finish": controller.finish,
            "go_to": lambda: controller.go_to(_field(body, "count", int)),
            "name": lambda: controller.name(_cards(body, "cards")),
            "correct": lambda: controller.correct(_card(body, "wrong"), _card(body, "right")),
        }
        events = _chosen(commands, body, "command")()
        if controller.game.unnamed():
            # Ask only for the cards that the next request's controller will be waiting for.
            controller = Controller(controller.game, self._solver)
        return _table(controller, events)

    def ask(self, body: Data) -> Data:
        """Put a question to the solver. Only a hint is made without seeing the hidden cards."""
        game = game_at(_field(body, "game", str))
        asked = Questions(game, self._solver)
        questions: dict[str, Callable[[], Data]] = {
            "hint": lambda: browser.hint_data(game, asked.hint()),
            "verdict": lambda: browser.verdict_data(asked.verdict()),
            "moves": lambda: {"text": "", "verdicts": asked.move_verdicts()},
            "win": lambda: browser.result_data(game, asked.solve(), with_win=True),
            "loss": lambda: browser.result_data(game, asked.solve(), with_win=False),
            "review": lambda: browser.review_data(asked.review()),
            "heights": lambda: browser.heights_data(asked.heights()),
        }
        return _chosen(questions, body, "question")()

    def deal(self, body: Data) -> Data:
        """Deal a new game, by its number or at random."""
        rules = rules_from(_field(body, "rules", dict))
        seed = parse_seed(visible(_field(body, "seed", str))) if "seed" in body else random_seed()
        return self._table(Game(deal(seed, rules), seed=seed))

    def pick(self, body: Data) -> Data:
        """Search for a deal that is winnable, or of a grade."""
        rules = rules_from(_field(body, "rules", dict))
        winnable = "winnable" in body and _field(body, "winnable", bool)
        grade = _field(body, "grade", str) if "grade" in body else None
        seed = self._solver.pick_seed(rules, winnable=winnable, grade=grade)
        return self._table(Game(deal(seed, rules), seed=seed))

    def enter(self, body: Data) -> Data:
        """A game from elsewhere, from the cards that its player has tapped."""
        rules = rules_from(_field(body, "rules", dict))
        if isinstance(rules.meet, str):
            raise InputError("a policy needs the hidden cards: choose how many of each suit go up")
        return self._table(Game.with_real_cards(_entered(body, rules)))

    def open(self, body: Data) -> Data:
        """The game of a saved file, whose bytes come in base 64."""
        with located("that file does not open"):
            try:
                text = base64.b64decode(_field(body, "content", str)).decode("utf-8-sig")
            except ValueError:
                raise InputError("it is not UTF-8 text, as a saved game is") from None
            saved = parse_json(visible(text))
            require_short(saved if isinstance(saved, dict) else {})
            return self._table(from_saved(saved))

    def save(self, body: Data) -> Data:
        """The game as the file that `play` saves, and a name for it."""
        game = self._controller(body).game
        name = f"{game.start.rules.game}-{game.seed or 'game'}.json"
        return {"name": name, "saved": saved_text(game)}

    def record(self, body: Data) -> Data:
        """The rules and the moves so far, in words."""
        game = self._controller(body).game
        return {"rules": rules_in_full(game.start.rules), "history": browser.history(game)}

    def _controller(self, body: Data) -> Controller:
        return Controller(game_at(_field(body, "game", str)), self._solver)

    def _table(self, game: Game) -> Data:
        controller = Controller(game, self._solver)
        return _table(controller, [*filter(None, [controller.notice()])])


def _table(controller: Controller, events: Sequence[Event]) -> Data:
    names = {"link": link_to(controller.game), "deal": deal_name(controller.game)}
    return names | browser.table_data(controller.state(), events)


def _lift(controller: Controller, card: Card) -> Sequence[Event]:
    """Make a card's first move, or say why it has none."""
    if moves := controller.moves_of(card):
        return controller.play(moves[:1])
    raise IllegalMoveError(browser.no_move_text(controller.game.view, card))


def _entered(body: Data, rules: Rules) -> Position:
    """The position of the page's entry form, which gives each foundation by its top card."""
    tapped, hidden = _field(body, "piles", dict), _field(body, "hidden", dict)
    columns = COLUMNS[: rules.columns]
    names = ("base", "r", "w", "stock", *SIDES, *columns)
    piles = {name: _cards(tapped, name) if name in tapped else [] for name in names}
    if any(UNSEEN in piles[name] for name in ("base", *SIDES)):
        raise InputError("the cards of the foundations lie face up, so they must be named")
    base = next(iter(piles["base"]), None)
    if (rules.has_base) != bool(base):
        raise InputError("Canfield, and no other game, needs the card that started the foundations")
    if _field(body, "atStart", bool):
        for name in ("r",) * bool(rules.reserve) + columns:
            if len(piles[name]) != 1:
                raise InputError(f"at the start, {pile_name(name)} shows one card")
        top = piles["r"][0] if rules.reserve else None
        return opening(rules, [piles[name][0] for name in columns], top, base)

    rank = base[0] if base else "A"
    up = {card[1]: height(card, rank) + 1 for card in piles["up"]}
    down = {card[1]: 13 - height(card) for card in piles["down"]}
    if base:
        up.setdefault(base[1], 1)
    reserve, waste = (_with_hidden(piles[name], hidden, name) for name in ("r", "w"))
    tableau = [piles[name] for name in columns]
    placed = sum(map(len, [reserve, waste, piles["stock"], *tableau]))
    rest = 52 - placed - sum(up.values()) - sum(down.values())
    data: Data = {"reserve": reserve, "tableau": tableau, "waste": waste, "up": up}
    data |= {"stock": [UNSEEN] * rest + piles["stock"][::-1], "redeals": body.get("redeals")}
    return entered(data | ({"base": rank} if base else {"down": down}), rules)


def _with_hidden(cards: list[Card], hidden: Data, name: str) -> list[Card]:
    """A pile with its unknown cards beneath. An empty pile has none."""
    count = _field(hidden, name, int) if name in hidden else 0
    if not 0 <= count < len(DECK):
        raise InputError(f"{pile_name(name)} cannot have {quoted(count)} unknown cards")
    if count and not cards:
        raise InputError(f"name the top card of {pile_name(name)}, or set its count to 0")
    return [UNSEEN] * count + cards


def _field(body: Data, name: str, kind: type[T]) -> T:
    if type(value := body.get(name)) is not kind:
        found = f"not {quoted(value)}" if name in body else "and is missing"
        raise InputError(f'the field "{name}" must be {_KINDS[kind]}, {found}')
    return value


def _chosen(choices: dict[str, T], body: Data, name: str) -> T:
    if (choice := _field(body, name, str)) not in choices:
        raise InputError(f"no {name} {quoted(choice)}; choose from {', '.join(choices)}")
    return choices[choice]


def _card(body: Data, name: str) -> Card:
    if (card := _field(body, name, str)) not in DECK:
        raise InputError(f"{quoted(card)} is not a card; cards look like 7H or TS")
    return card


def _cards(body: Data, name: str) -> list[Card]:
    cards = _field(body, name, list)
    if len(cards) > len(DECK) or not all(card in (*DECK, UNSEEN) for card in cards):
        raise InputError(f'the field "{name}" must list cards such as 7H, not {quoted(cards)}')
    return cards


def _moves(body: Data) -> list[Any]:
    moves = _field(body, "moves", list)
    if not 1 <= len(moves) <= MOST_MOVES:
        raise InputError(f"give from 1 to {MOST_MOVES:,} moves")
    return moves


def _target(body: Data) -> str:
    """Where a card was dropped, as the controller names it."""
    name = _field(body, "target", str)
    if name in _CLOSED_PILES:
        raise IllegalMoveError(f"no card is ever put on the {_CLOSED_PILES[name]}")
    if name not in (*FOUNDATION_NAMES, *COLUMNS):
        raise InputError(f"no pile {quoted(name)}")
    return name if name in COLUMNS else name[:-1]
