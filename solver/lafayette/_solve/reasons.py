"""A verdict's reason, in a player's words."""

from collections.abc import Iterator, Sequence

from lafayette._engine.flags import METHOD_MEANINGS, Method, SearchFlags
from lafayette._game.cards import Card, Pile, card_at, height, pretty
from lafayette._game.piles import parents
from lafayette._game.position import Position, column_takes, talon
from lafayette._game.stock import shown_cards
from lafayette._solve.knots import Knot
from lafayette._text.narration import counted

_PROOFS = {
    Method.GHOST.label: "the ghost game",
    Method.LADDER.label: "a pool game of the ladder",
    Method.MERGED.label: "a complete search of the merged positions",
    Method.EXACT.label: "a complete search of the exact positions",
}


def plain_reason(method: str, flags: SearchFlags) -> str:
    """The method alone, and for an undecided deal what to do."""
    if method == Method.NODE_LIMIT.label:
        return f"Undecided after {counted(flags.max_nodes, 'node')}. Try a larger --max-nodes."
    if method == Method.MEMORY_LIMIT.label:
        return f"Undecided when {flags.memory} MiB were full. Try a larger --memory."
    return METHOD_MEANINGS[method]


def explain_loss(position: Position, method: str, knot: Knot) -> tuple[str, Pile]:
    """The reason, and the cards that it is about."""
    drawn = talon(position)
    sentences: list[str] = []
    cards = drawn[: knot.front or 0]
    if knot.stuck:
        card = _first_in_the_way(position, knot.stuck)
        blockers = _blockers(position, card, knot.stuck)
        cards = (card, *blockers)
        sentences += _stuck_sentences(position, card, blockers)
    else:
        sentences.append("Every line of play comes to a dead end.")
    if knot.front is not None:
        sentences.append(_front_sentence(position, drawn[: knot.front]))
    return " ".join([*sentences, f"The loss is proved by {_PROOFS[method]}."]), cards


def _first_in_the_way(position: Position, stuck: Pile) -> Card:
    """A stuck card that at least comes into view, if there is one."""
    in_view = [card for card in (*position.reserve[::-1], *shown_cards(position)) if card in stuck]
    return (in_view or stuck)[0]


def _homeward(position: Position, card: Card) -> dict[str, list[Card]]:
    """For each foundation, the cards that go there before this one, nearest first."""
    own = height(card, position.base)
    routes = {"up": range(own - 1, -1, -1), "down": range(own + 1, 13)}
    if position.rules.up_only:
        del routes["down"]
    return {side: [card_at(h, card[1], position.base) for h in hs] for side, hs in routes.items()}


def _blockers(position: Position, card: Card, stuck: Pile) -> list[Card]:
    """The other stuck cards that this one is waiting for."""
    nearest = [
        next((earlier for earlier in route if earlier in stuck), None)
        for route in _homeward(position, card).values()
    ]
    return [other for other in (*nearest, *parents(position, card)) if other and other in stuck]


def _stuck_sentences(position: Position, card: Card, blockers: list[Card]) -> Iterator[str]:
    yield f"The {pretty(card)} can never leave {_place(position, card)}."
    routes = _homeward(position, card)
    if not all(routes.values()):
        yield "It could go straight home, but never comes to the top."
        return
    needs = [f"the {pretty(route[0])} on the {side} foundation" for side, route in routes.items()]
    if takers := parents(position, card):
        needs.append(f"the {' or '.join(map(pretty, takers))} uncovered in a column")
    if card in position.reserve:
        needs.append("an emptied column")
    elif column_takes(position, (), card):
        needs.append("an empty column once the reserve is gone")
    yield f"It needs {', or '.join(needs)}, and no play offers that while it is free to move."
    places = [_place(position, blocker) for blocker in blockers]
    for place in dict.fromkeys(places):
        names = [pretty(other) for other, at in zip(blockers, places, strict=True) if at == place]
        verb = "is" if len(names) == 1 else "are"
        yield f"The {_listed(names)} {verb} stuck in {place} too."


def _front_sentence(position: Position, front: Pile) -> str:
    if not front:
        return "The game would be lost even if every stock card could be played at any time."
    start = "of waste and stock" if position.waste else "of the stock"
    named = " ".join(map(pretty, front)) if len(front) <= 9 else f"up to the {pretty(front[-1])}"
    return (
        f"The first {counted(len(front), 'card')} {start} ({named}) "
        f"would lose the game even if every later one could be played at any time."
    )


def _place(position: Position, card: Card) -> str:
    for number, column in enumerate(position.tableau, 1):
        if card in column:
            return f"column {number}"
    if card in position.reserve:
        return "the reserve"
    return "the stock and waste" if position.waste else "the stock"


def _listed(items: Sequence[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
