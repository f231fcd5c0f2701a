"""Generalisation: the fewest facts about a state that still refute it. Proof: Learning.

A sketch that keeps fewer facts stands for more positions, and has more moves. So facts are added
until it has no move that the state lacks: first all of them, and then those are dropped again
that turn out not to be needed.
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import ALL_CARDS, LANE, STRIDE
from lafayette._kernel.context import Context
from lafayette._kernel.machine import compiled, count_bits, inlined
from lafayette._kernel.prover.moves import (
    DOWN,
    WAYS,
    Moves,
    has_space,
    moves_of,
    neighbours,
    reachable_cards,
    settled_by,
)
from lafayette._kernel.prover.sketch import (
    Facts,
    Sketch,
    free_cards,
    joined,
    loose_cards,
    noted_cards,
    reaches_goal,
    reduced,
    required_bottoms,
    waste_cards,
)
from lafayette._kernel.prover.slots import find_slots
from lafayette._kernel.stock import first_cards


class _Claim(NamedTuple):
    """What the kept facts must imply: that cards have only these moves, or that a case holds."""

    cards: int
    moves: Moves
    cases: int


NO_LAYOUT = 1 << 60  # Marks a set of cases, which may be empty.


@compiled
def with_reasons(ctx: Context, state: Sketch, facts: Facts, moves: Moves) -> Facts:
    """Return the facts, with more unless they already bar every move that the state lacks."""
    sketch = reduced(ctx, state, facts)
    if reaches_goal(ctx, sketch):
        return _with_unmet_goal(ctx, state, facts)
    if has_space(ctx, state) and ctx.space_cards & ~facts.cards:
        return facts._replace(cards=facts.cards | ctx.space_cards)

    placed = ALL_CARDS & ~free_cards(ctx, sketch)
    claim = _Claim(reachable_cards(ctx, sketch, placed), moves, 0)
    if not _breaches(ctx, state, facts, claim):
        return facts
    out_of_reach = _breaches(ctx, state, Facts(facts.cut, ALL_CARDS, ALL_CARDS), claim)
    if out_of_reach & loose_cards(ctx, state):  # The waste's top card buries these.
        return facts._replace(cards=facts.cards | _waste_top(ctx, state))
    if out_of_reach:  # Only the order of the stock bars these. A front's last card is never barred.
        wanted = state.front if out_of_reach & sketch.front else out_of_reach
        cut = _cut_with(ctx, facts.cut, wanted & ~loose_cards(ctx, state))
        return facts._replace(cut=cut)
    return _fewest_facts(ctx, state, facts, claim)


@inlined
def _with_unmet_goal(ctx: Context, state: Sketch, facts: Facts) -> Facts:
    """Add a fact that keeps the sketch short of the goal."""
    loose = loose_cards(ctx, state)
    if loose & ctx.goal_waiting:
        card = first_cards(ctx, loose & ctx.goal_waiting, 1)
        return facts._replace(cards=facts.cards | card)
    if state.front & ctx.goal_waiting:
        return facts._replace(cut=_cut_with(ctx, facts.cut, state.front & ~loose))
    goal = state.later & ctx.goal_waiting or state.tableau & ctx.goal_tableau
    if goal:
        return facts._replace(cards=facts.cards | goal & -goal)
    return joined(facts, Facts(0, ctx.goal_bottoms, ctx.goal_bottoms))


@inlined
def _waste_top(ctx: Context, state: Sketch) -> int:
    return waste_cards(ctx, state) ^ first_cards(ctx, state.front, state.waste - 1)


@compiled
def with_reasons_for_cases(ctx: Context, state: Sketch, facts: Facts, cases: int) -> Facts:
    """Return enough facts that the tableau has no layout without one of these free cards."""
    claim = _Claim(0, (0, 0, 0, 0, 0, 0, 0), cases)
    return _fewest_facts(ctx, state, facts, claim) if _breaches(ctx, state, facts, claim) else facts


@compiled
def needs_before(
    ctx: Context, state: Sketch, child: Sketch, card: int, way: int, needs: Facts
) -> Facts:
    """Return the facts that give the child what it needs, less those that the move shows."""
    shown = settled_by(ctx, card, way) | 1 << card
    cut, cards, noted = needs.cut, needs.cards & ~shown, needs.noted & ~shown
    if way > DOWN:  # A parent keeps its own note.
        noted |= needs.noted & ~(1 << card)
        cards |= noted
    if state.home >> card & 1 and needs.cards & child.home & ~state.home:
        cards |= neighbours(1 << card)  # They are what shows that the suit is finished.
    if ctx.draw == 1 and child.redeals < state.redeals and needs.cards & child.front:
        # Only a card over it in the waste shows that a pass was spent.
        over = waste_cards(ctx, state) & ~(ctx.stock_before[card] | 1 << card)
        cards |= 0 if cards & over else _waste_top(ctx, state)
    elif cut and child.redeals < state.redeals:  # Only the order shows that a pass was spent.
        cut = max(cut, _cut_with(ctx, count_bits(ctx.stock_before[card]) + 1, state.front))
    return Facts(cut, cards & ~ctx.reserve_cards[state.reserve], noted)


@inlined
def _cut_with(ctx: Context, cut: int, cards: int) -> int:
    """Return the nearest later cut that takes in one more of these cards."""
    beyond = cards & ~ctx.stock_front[cut]
    while not beyond & ctx.stock_front[cut]:
        cut += 1
    return cut


@compiled
def _breaches(ctx: Context, state: Sketch, facts: Facts, claim: _Claim) -> int:
    """Return 0 if the claim holds on these facts alone, or else the cards with other moves."""
    sketch = reduced(ctx, state, facts)
    free = free_cards(ctx, sketch)
    slots = find_slots(ctx, sketch, free & ~claim.cases)
    if claim.cases:
        return slots.possible
    moves, others = moves_of(ctx, sketch, slots, free), 0
    for way in range(WAYS):
        others |= moves[way] & ~claim.moves[way]
    return others & claim.cards


@compiled
def _fewest_facts(ctx: Context, state: Sketch, known: Facts, claim: _Claim) -> Facts:
    """Drop whole piles if that can be done, then suits, then cards, and notes before them all."""
    in_order = state.front & ctx.stock_front[known.cut] & ~loose_cards(ctx, state)
    later = (state.front ^ in_order | state.later) & ~known.cards
    required = required_bottoms(ctx, state)
    home, tableau = state.home & ~known.cards, state.tableau & ~required & ~known.cards
    notes = (noted_cards(state) | state.bottoms ^ required) & ~known.noted
    facts = Facts(known.cut, known.cards | later | home | tableau, known.noted | notes)
    facts = _without_notes(ctx, state, facts, claim, notes)
    for lane in range(4):
        cards = notes & facts.noted & LANE << STRIDE * lane
        facts = _without_notes(ctx, state, facts, claim, cards)
        cards = cards & facts.noted if cards & cards - 1 else 0
        while cards:
            facts = _without_notes(ctx, state, facts, claim, cards & -cards)
            cards &= cards - 1
    for pile in (later, home, tableau):
        facts = _without(ctx, state, facts, claim, pile)
    for pile in (home, later, tableau):
        for lane in range(4):
            cards = pile & facts.cards & LANE << STRIDE * lane
            if cards != pile:
                facts = _without(ctx, state, facts, claim, cards)
            cards = cards & facts.cards if cards & cards - 1 else 0
            while cards:
                facts = _without(ctx, state, facts, claim, cards & -cards)
                cards &= cards - 1
    return facts._replace(noted=facts.noted & facts.cards)


@inlined
def _without(ctx: Context, state: Sketch, facts: Facts, claim: _Claim, cards: int) -> Facts:
    fewer = facts._replace(cards=facts.cards & ~cards)
    return facts if not cards or _breaches(ctx, state, fewer, claim) else fewer


@inlined
def _without_notes(ctx: Context, state: Sketch, facts: Facts, claim: _Claim, cards: int) -> Facts:
    fewer = facts._replace(noted=facts.noted & ~cards)
    return facts if not cards or _breaches(ctx, state, fewer, claim) else fewer
