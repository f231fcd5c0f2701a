"""What the browser table shows, as JSON data with its words.

All that describes a game is made from the player's view. Only the solver's answers see more.
`_web/static/types.d.ts` has the types.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lafayette._analysis.heights import HeightVerdicts
from lafayette._analysis.review import Review
from lafayette._analysis.solve import Result
from lafayette._controller.events import CardsWanted, Event, Moved, State, Won
from lafayette._controller.outlook import in_turns
from lafayette._engine.flags import UNKNOWN, UNWINNABLE, WINNABLE
from lafayette._formats.narration import card_moves, counted, describe, narrate
from lafayette._formats.sentences import moves_of_card
from lafayette._game.cards import Card, pretty
from lafayette._game.game import Game
from lafayette._game.meeting import BUILT_IN
from lafayette._game.moves import FOUNDATION_NAMES, SIDES, Move
from lafayette._game.piles import column_names, foundation, pile, pile_name, talon
from lafayette._game.position import Position, moved_cards
from lafayette._game.rules import RULES, Rules
from lafayette._game.view import deduced, view_of
from lafayette._players.hint import Hint
from lafayette._present.events import event_text
from lafayette._present.foundations import homes
from lafayette._present.phrases import HEIGHTS_MEANING
from lafayette._present.rule_words import rule_phrase, rules_in_words
from lafayette._present.verdicts import win_length

Data = dict[str, Any]

_VERDICTS = {
    WINNABLE: "The game can still be won.",
    UNWINNABLE: "The game cannot be won any more.",
    UNKNOWN: "The solver could not decide this position within the table's budget.",
}
_RULE_LABELS = {
    "game": "Game",
    "draw": "Cards a turn",
    "passes": "Passes through the stock",
    "reserve": "Cards in the reserve",
    "columns": "Columns",
    "build": "Columns build down in",
    "meet": "Cards of each suit that go up",
}
_MOST_CHOICES = 30  # With more values than this, the number is typed.


def table_data(state: State, events: Sequence[Event]) -> Data:
    """The game as the page draws it, and what has just happened to it."""
    view = state.view
    # The tops of two piles are named one at a time.
    wanted = [place.pile for place in state.wanted if place.pile == state.wanted[0].pile]
    steps = [event.step for event in events if isinstance(event, Moved)]
    own = "Your cards" if state.real else "Your position"
    return {
        "dealName": f"Deal {state.seed}" if state.seed else own,
        "seed": state.seed and str(state.seed),
        "real": state.real,
        "rules": view.rules.to_dict(),
        "rulesName": rules_in_words(view.rules).removeprefix("standard "),
        "status": state.status,
        "piles": list(_piles(view)),
        "legal": _legal(view, state.legal),
        "played": state.moves,
        "cardMoves": card_moves(state.moves),
        "canRedo": bool(state.undone),
        "redeals": view.redeals,
        "base": view.base,
        "thisPass": state.this_pass,
        "nextPass": state.next_pass,
        "wanted": wanted,
        "unnamed": state.unnamed,
        "said": _said(state, events),
        "moved": [card for step in steps for card in step.cards[:1]],
    }


def _piles(view: Position) -> Iterator[Data]:
    def drawn(name: str, kind: str, title: str, caption: str, **more: object) -> Data:
        cards = view.stock if name == "stock" else pile(view, name)
        names = {"name": name, "kind": kind, "title": title, "caption": caption}
        return {**names, "cards": cards, "sign": "", "suit": "", "closed": False, **more}

    rules, is_spent = view.rules, not view.stock and (view.redeals == 0 or not view.waste)
    left = "" if view.redeals is None else f", {counted(view.redeals, 'redeal')} left"
    sign = "✕" if is_spent else "↻"
    yield drawn("stock", "stock", f"Stock{left}", f"Stock {len(view.stock)}", sign=sign)
    yield drawn("w", "waste", "Waste", f"Waste ↻{view.redeals}" if left else "Waste")
    for home in homes(view):
        empty = {"sign": home.first, "suit": home.suit, "closed": not home.first}
        yield drawn(home.side + home.suit, home.side, home.title, home.caption, **empty)
    yield drawn("r", "reserve", "Reserve", f"Reserve {len(view.reserve)}")
    for name in column_names(view):
        yield drawn(name, "column", f"Column {name[1]}", name[1], sign="7" * (not rules.any_space))


def _legal(view: Position, moves: Sequence[Move]) -> list[Data]:
    """Each move, and whether a tap offers it: of several spaces, a tap offers the first."""
    cards = {card for move in moves for card in moved_cards(view, move)[:1]}
    offered = {move for card in cards for move in moves_of_card(view, card)}
    return [_move(view, move) | {"offered": move in offered} for move in moves]


def _move(position: Position, move: Move) -> Data:
    card = next(iter(moved_cards(position, move)), None)
    is_home = card and move.target in SIDES
    return {
        "move": move,
        "source": move.source if card else "stock",
        "target": move.target + card[1] if card and is_home else move.target,
        "card": card,
        "text": describe(position, move),
        "label": (move.target if is_home or not card else pile_name(move.target)).capitalize(),
    }


def _said(state: State, events: Sequence[Event]) -> str:
    """The last move and any notice. A long line, such as a finish, is not read out whole."""
    last = [event for event in events if isinstance(event, Moved)][-1:]
    told = [*last, *(each for each in events if not isinstance(each, Moved | CardsWanted))]
    if told and isinstance(told[-1], Won):
        told = told[-1:]
    words = [event_text(event) for event in told]
    if state.status == "open" and last and not last[0].step.cards and state.view.waste:
        words.append(f"The {pretty(state.view.waste[-1])} shows.")
    if state.wanted:
        words.append("Name the new card." if len(state.wanted) == 1 else "Name the new cards.")
    return " ".join(words) or "Tap a card to move it, or drag it. Tap the stock to turn it."


def no_move_text(view: Position, card: Card) -> str:
    """Why a tap on this card does nothing."""
    is_home = any(card in foundation(view, name[:-1], name[-1]) for name in FOUNDATION_NAMES)
    if is_home and not view.rules.worry_back:
        return "these rules let no card leave a foundation"
    if view.rules.whole_columns and any(card in column[1:] for column in view.tableau):
        return f"the {pretty(card)} cannot go home, and these rules move a column only as a whole"
    return f"the {pretty(card)} has nowhere to go: no pile takes it now"


def history(game: Game) -> list[str]:
    """The moves of cards so far, in words."""
    steps = narrate(deduced(view_of(game.start, game.seen)), game.moves)
    return [step.text for step in steps if step.cards]


def rule_fields() -> list[Data]:
    """The rules that a player can choose, those with values before the switches."""
    fields = []
    canfield, plain = Rules(game="canfield-solvitaire").to_dict(), Rules().to_dict()
    for name, rule in sorted(RULES.items(), key=lambda item: item[1].is_switch):
        is_listed = not rule.is_switch and len(rule.values) <= _MOST_CHOICES
        choices = [(value, _choice(name, value)) for value in rule.values] if is_listed else None
        if choices and name == "meet":
            choices = [(None, "any number"), *choices, *((each, f"by {each}") for each in BUILT_IN)]
        label = _RULE_LABELS.get(name) or rule.help
        fields.append(
            {
                "name": name,
                "label": label,
                "standard": rule.standard,
                "choices": choices,
                "most": None if is_listed or rule.is_switch else rule.values[-1],
                "inCanfield": name == "game" or (name != "meet" and canfield[name] == plain[name]),
            }
        )
    return fields


def _choice(name: str, value: object) -> str:
    words = rule_phrase(name, value) if name == "build" else str(value)
    return words.removeprefix("columns built in ")


def hint_data(game: Game, hint: Hint) -> Data:
    """The fair player's advice. It names no card that the player has not seen."""
    if hint.line:
        return {"text": "", "line": _guide(game, hint.position, hint.line)}
    if hint.status == "lost":
        return _loss(hint.position, f"The game is lost. {hint.reason}", hint.notes)
    if hint.status == "won":
        return {"text": "The game is won."}
    return {"text": "No way on was found, but that is no proof that there is none."}


def verdict_data(verdict: str) -> Data:
    """Whether the game can still be won, and nothing else."""
    return {"verdict": verdict, "text": _VERDICTS[verdict]}


def result_data(game: Game, result: Result, *, with_win: bool) -> Data:
    """The win if it was asked for, or else why the game is lost, with its cards laid open."""
    position, data = deduced(game.position), verdict_data(result.verdict)
    if result.verdict == WINNABLE and with_win:
        return data | {"text": win_length(result), "line": _guide(game, position, result.moves)}
    if result.verdict == UNWINNABLE:
        text = f"There is no win. {result.reason}" if with_win else result.reason
        return data | _loss(position, text, result.notes)
    return data


def _guide(game: Game, position: Position, line: Sequence[Move]) -> list[Data]:
    """A line to follow on the cards. Each move comes with the words for the rest of its step."""
    moves = []
    for number, step in enumerate(narrate(position, line), card_moves(game.moves) + 1):
        for index, move in enumerate(step.moves):
            rest = narrate(position, step.moves[index:])[0].action or describe(position, move)
            moves.append(_move(position, move) | {"step": number, "text": rest})
            position = position.play(move)
    return moves


def _loss(position: Position, text: str, notes: Mapping[Card, str]) -> Data:
    """A reason with its marked cards, and those piles laid open that hide any of them."""
    covered = {"r": position.reserve[:-1], "w": position.waste[:-1], "stock": position.stock}
    hiding = [name for name, cards in covered.items() if any(card in notes for card in cards)]
    rows: Data = {}
    if "r" in hiding:
        rows["The reserve, top card last"] = [position.reserve]
    if "w" in hiding or "stock" in hiding:
        turns = in_turns(talon(position), position.rules.draw)
        rows["The waste and the stock, in the turns of a new pass"] = turns
    return {"text": text, "notes": notes, "rows": rows, "hiddenIn": hiding}


def review_data(review: Review) -> Data:
    """The move that threw the game away, and how many moves to keep to stand before it."""
    if review.position and review.move:
        top = () if review.move.target else review.position.waste[-1:]
        text = f"{review.text}{''.join(f' past the {pretty(card)}' for card in top)}"
        return {
            "text": f"Move {review.move_number} threw the game away: {text}.",
            "backTo": review.last_winnable,
            "fatal": _move(review.position, review.move) | {"text": text},
            "instead": [choice.text for choice in review.instead],
        }
    if review.status == "undecided" and review.last_winnable is not None:
        made = counted(card_moves(review.line[: review.last_winnable]), "move")
        text = f"It could still be won after {made}. The solver cannot say when that changed."
        return {"text": text, "backTo": review.last_winnable}
    texts = {
        "won": "Nowhere: the game is won.",
        "still-winnable": f"Nowhere so far. {_VERDICTS[WINNABLE]}",
        "never-winnable": "No move was to blame: it was lost from the start.",
    }
    return {"text": texts.get(review.status, _VERDICTS[UNKNOWN])}


def heights_data(heights: HeightVerdicts | None) -> Data:
    """For each suit, the verdict for each number of its cards going up."""
    if heights is None:
        return {"text": "Under these rules every card goes up, so there is nothing to choose."}
    return {"text": HEIGHTS_MEANING, "heights": heights}
