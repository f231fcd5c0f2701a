"""A game as the browser table draws it: JSON data, with its words.

Everything here is made from the player's view, so it holds no unseen card.
`_web/static/types.d.ts` has the types.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lafayette._controller.events import CardsWanted, Event, Moved, State, Won
from lafayette._errors import counted
from lafayette._formats.narration import card_moves, describe, narrate
from lafayette._formats.sentences import moves_of_card
from lafayette._game.cards import DECK, Card, pretty
from lafayette._game.game import Game
from lafayette._game.moves import FOUNDATION_NAMES, SIDES, Move
from lafayette._game.piles import cards_left, column_names, foundation, pile, pile_name
from lafayette._game.position import Position, moved_cards
from lafayette._game.rules import Rules
from lafayette._game.view import deduced, view_of
from lafayette._present.events import event_text
from lafayette._present.foundations import homes
from lafayette._present.phrases import sentence
from lafayette._present.rule_words import rules_in_words

Data = dict[str, Any]

AFTER_REFUSED_CORRECTION = "Pick again, or use Edit the table to enter the cards as they lie"

_MOST_FANNED = 3
_PAST_TENSE = {
    "play": "played",
    "move": "moved",
    "transfer": "transferred",
    "turn": "turned",
    "shows": "showed",
    "fills": "filled",
    "runs": "ran",
}


def table_data(state: State, events: Sequence[Event]) -> Data:
    """Return the game as the page draws it, and what has just happened to it."""
    view = state.view
    # The tops of two piles are named one at a time.
    wanted = [place for place in state.wanted if place.pile == state.wanted[0].pile]
    steps = [event.step for event in events if isinstance(event, Moved)]
    own = "Your cards" if state.real else "Your position"
    return {
        "dealName": f"Deal {state.seed}" if state.seed else own,
        "seed": state.seed and str(state.seed),
        "real": state.real,
        "rules": view.rules.to_dict(),
        "rulesName": _short_name(view.rules),
        "status": state.status,
        "piles": list(_piles(view)),
        "legal": _legal(view, state.legal),
        "played": state.moves,
        "cardMoves": card_moves(state.moves),
        "canRedo": bool(state.undone),
        "home": len(DECK) - cards_left(view),
        "thisPass": state.this_pass,
        "nextPass": state.next_pass,
        "wanted": [{"kind": place.pile, "depth": place.depth} for place in wanted],
        "unnamed": state.unnamed,
        "said": _said(state, events),
        "moved": [card for step in steps for card in step.cards[:1]],
    }


def _short_name(rules: Rules) -> str:
    """Return the rules' name without the game's flag value, which a player has no use for."""
    return rules_in_words(rules).removeprefix("standard ").replace(f" ({rules.game})", "")


def _piles(view: Position) -> Iterator[Data]:
    def drawn(name: str, kind: str, title: str, caption: str, **more: object) -> Data:
        cards = view.stock if name == "stock" else pile(view, name)
        names = {"name": name, "kind": kind, "title": title, "caption": caption}
        return {**names, "cards": cards, "sign": "", "suit": "", "closed": False, "open": 1, **more}

    rules, is_spent = view.rules, not view.stock and (view.redeals == 0 or not view.waste)
    left = "" if view.redeals is None else f", {counted(view.redeals, 'redeal')} left"
    sign = "✕" if is_spent else "↻"
    yield drawn("stock", "stock", f"Stock{left}", f"Stock {len(view.stock)}", sign=sign, open=0)
    yield drawn(
        "w",
        "waste",
        "Waste",
        f"Waste ↻{view.redeals}" if left else "Waste",
        open=min(_MOST_FANNED, rules.draw),
    )
    for home in homes(view):
        empty = {"sign": home.first, "suit": home.suit, "closed": not home.first}
        yield drawn(home.side + home.suit, home.side, home.title, home.caption, **empty)
    yield drawn(
        "r",
        "reserve",
        "Reserve",
        f"Reserve {len(view.reserve)}",
        open=len(DECK) if rules.open_reserve else 1,
    )
    for name in column_names(view):
        yield drawn(
            name,
            "column",
            f"Column {name[1]}",
            name[1],
            sign="" if rules.any_space else "7",
            open=len(DECK),
        )


def _legal(view: Position, moves: Sequence[Move]) -> list[Data]:
    """Return each move, and whether a tap offers it. Of several spaces, a tap offers the first."""
    cards = {card for move in moves for card in moved_cards(view, move)[:1]}
    offered = {move for card in cards for move in moves_of_card(view, card)}
    return [move_data(view, move) | {"offered": move in offered} for move in moves]


def move_data(position: Position, move: Move) -> Data:
    """Return a move with the card that it lifts, the piles that it joins, and its words."""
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
    """Tell of the last move and any notice. A long line, such as a finish, is not told whole."""
    if events and isinstance(events[-1], Won):
        return event_text(events[-1])
    words = []
    for step in [event.step for event in events if isinstance(event, Moved)][-1:]:
        words.append(sentence(f"you {_in_past_tense(step.text)}"))
        if state.status == "open" and not step.cards and state.view.waste:
            words.append(f"The {pretty(state.view.waste[-1])} shows.")
    words += [event_text(event) for event in events if not isinstance(event, Moved | CardsWanted)]
    if state.wanted:
        words.append("Name the new card." if len(state.wanted) == 1 else "Name the new cards.")
    return " ".join(words) or "Tap a card to move it, or drag it. Tap the stock to turn it."


def _in_past_tense(step: str) -> str:
    """Turn a step's instruction into a report, so that it cannot be taken for advice."""
    return re.sub(r"\w+", lambda word: _PAST_TENSE.get(word[0], word[0]), step)


def no_move_text(view: Position, card: Card) -> str:
    """Say why a tap on this card does nothing."""
    is_home = any(card in foundation(view, name[:-1], name[-1]) for name in FOUNDATION_NAMES)
    if is_home and not view.rules.worry_back:
        return "these rules let no card leave a foundation"
    if card in view.reserve[:-1] and view.rules.open_reserve:
        return "only the top card of the reserve can be played"
    if any(card in column[:-1] for column in view.tableau):
        return f"the {pretty(card)} is covered, and under these rules its run has no move now"
    return f"the {pretty(card)} has nowhere to go: no pile takes it now"


def history(game: Game) -> list[str]:
    """Return the moves of cards so far, in words."""
    steps = narrate(deduced(view_of(game.start, game.seen)), game.moves)
    return [sentence(_in_past_tense(step.text)) for step in steps if step.cards]
