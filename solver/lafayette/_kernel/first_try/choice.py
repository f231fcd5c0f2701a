"""Move ordering and pruning for a dive.

It takes a step only if some *fact* holds that never did when it took that step before: that a card
is no longer pinned or, in a thorough dive, that a card is out of the tableau. That one test, a
cheap form of novelty, stands in for a table of states and a list of the steps tried, and keeps the
dive from wandering among rearrangements.

Cards go home first, but for the few that a dive makes `shy`. These compete with the other steps,
by the points of the tuning. A choice is `points << STEP_BITS | step`, so the greatest wins.
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import (
    STEP_BITS,
    TO_DOWN,
    TO_SPACE,
    TO_TABLEAU,
    TO_UP,
    card_of,
    step_of,
    suits_of,
    target_of,
)
from lafayette._kernel.context import Context, tuning
from lafayette._kernel.first_try.state import (
    Dive,
    fitting_cards,
    parents_showing,
    pinned,
)
from lafayette._kernel.machine import count_bits, highest_bit, inlined, lowest_bit
from lafayette._kernel.rules import (
    children_of,
    may_go_down,
    may_go_up,
    movable_bottoms,
    movable_parts,
    parents_of,
    parts_for_space,
    rivals_of,
    space_takers,
    transferable,
)
from lafayette._kernel.stock import (
    place_in_stock,
    places_this_pass,
    reachable_places,
    top_of_reserve,
)

NO_CHOICE = -(1 << 62)
HOME, BUILD = range(2)

Facts = tuple[int, int]


class _Wants(NamedTuple):
    """The cards that would go home, on a parent or to a space, and those that would be of use."""

    home: int
    fits: int
    spaces: int
    parents: int
    grandparents: int


@inlined
def next_home(ctx: Context, left: int) -> int:
    barred: int = (left << 1 | ctx.only_down) & (left >> 1 | ctx.only_up)
    return left & ~barred


@inlined
def can_show(ctx: Context, state: Dive) -> int:
    """Return the tableau cards that are uncovered, or can be by a hop."""
    return state.tableau & rivals_of(ctx, state.tops) if ctx.can_hop else state.tops


@inlined
def facts_of(ctx: Context, state: Dive, thorough: bool) -> Facts:
    return ~pinned(ctx, state), ~state.tableau if thorough else 0


@inlined
def note_step(ctx: Context, facts: Facts, step: int) -> None:
    kind = HOME if target_of(step) == TO_UP else BUILD
    ctx.facts_before[kind][card_of(step)][0] |= facts[0]
    ctx.facts_before[kind][card_of(step)][1] |= facts[1]


@inlined
def _new_facts(ctx: Context, facts: Facts, kind: int, card: int) -> int:
    new: int = (
        facts[0] & ~ctx.facts_before[kind][card][0] | facts[1] & ~ctx.facts_before[kind][card][1]
    )
    return new


@inlined
def _offer(ctx: Context, facts: Facts, card: int, target: int, points: int, allowed: int) -> int:
    """Return the step with its points, if it is new and the lowest bit of `allowed` is set."""
    kind = HOME if target == TO_UP else BUILD
    choice: int = points + ctx.points[kind][card] << STEP_BITS | step_of(card, target)
    return choice if _new_facts(ctx, facts, kind, card) & -(allowed & 1) else NO_CHOICE


@inlined
def best_choice(ctx: Context, state: Dive, facts: Facts, left: int) -> int:
    """Return the best new step, or `NO_CHOICE`. A step to TO_UP stands for either foundation."""
    home = next_home(ctx, left)
    cards = (
        (can_show(ctx, state) & ~state.held | top_of_reserve(ctx, state.reserve)) & home & ~ctx.shy
    )
    while cards:
        if _new_facts(ctx, facts, HOME, lowest_bit(cards)):
            return step_of(lowest_bit(cards), TO_UP)
        cards &= cards - 1

    reachable = reachable_places(ctx, state.stock, state.waste, state.redeals)
    cards, best, home_places = state.stock & home, NO_CHOICE, 0
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        place = place_in_stock(ctx, state.stock, card)
        home_places |= 1 << place
        points, allowed = tuning(ctx).place_home * place, reachable >> place & ~ctx.shy >> card
        best = max(best, _offer(ctx, facts, card, TO_UP, points, allowed))
    return best if best != NO_CHOICE else _best_of_the_rest(ctx, state, facts, left, home_places)


@inlined
def _best_of_the_rest(ctx: Context, state: Dive, facts: Facts, left: int, home_places: int) -> int:
    home, fits = next_home(ctx, left), fitting_cards(ctx, state)
    has_space = count_bits(state.bottoms) < ctx.columns
    spaces = space_takers(ctx, state.stock) if has_space else 0
    backs = can_come_back(ctx, left) if ctx.worry_back else 0
    parents = parents_of(ctx, (state.bottoms | top_of_reserve(ctx, state.reserve)) & ~fits & ~home)
    grandparents = parents_of(ctx, parents & (state.stock | backs) & ~fits)
    wants = _Wants(home, fits, spaces, parents, grandparents)
    best = max(
        _best_on_view(ctx, state, facts, wants, backs),
        _best_in_stock(ctx, state, facts, wants, home_places),
    )
    return (
        max(best, _best_uncovering(ctx, state, facts, wants)) if spaces or not ctx.can_hop else best
    )


@inlined
def can_come_back(ctx: Context, left: int) -> int:
    up, down = ctx.only_up, ctx.only_down
    meeting: int = up & ~(up >> 1) | down & ~(down << 1)
    finished: int = ~suits_of(left) & (meeting | transferable(ctx))
    cards: int = ((left >> 1 | left << 1) & ~left | finished) & ctx.returning
    return cards


@inlined
def _use_of(ctx: Context, wants: _Wants, card: int) -> int:
    weights = tuning(ctx)
    as_parent: int = weights.parent * (wants.parents >> card & 1)
    as_grandparent: int = weights.grandparent * (wants.grandparents >> card & 1)
    return as_parent + as_grandparent


@inlined
def _best_on_view(ctx: Context, state: Dive, facts: Facts, wants: _Wants, backs: int) -> int:
    weights, top, best = tuning(ctx), top_of_reserve(ctx, state.reserve), NO_CHOICE
    cards = (can_show(ctx, state) & ~state.held | top) & wants.home & ctx.shy
    while cards:
        best = max(best, _offer(ctx, facts, lowest_bit(cards), TO_UP, weights.shy_home, 1))
        cards &= cards - 1
    cards = (
        movable_bottoms(ctx, state.bottoms, state.tops) & ~state.held | top | backs
    ) & wants.fits
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        back = weights.worry_back + _use_of(ctx, wants, card)
        points = back if backs >> card & 1 else weights.waiting_build
        best = max(best, _offer(ctx, facts, card, TO_TABLEAU, points, 1))
    if top & wants.spaces & ~wants.fits:
        best = max(best, _offer(ctx, facts, lowest_bit(top), TO_SPACE, weights.waiting_build, 1))
    return best


@inlined
def _best_in_stock(ctx: Context, state: Dive, facts: Facts, wants: _Wants, home_places: int) -> int:
    weights, best = tuning(ctx), NO_CHOICE
    reachable = reachable_places(ctx, state.stock, state.waste, state.redeals)
    next_pass = ~places_this_pass(ctx, state.stock, state.waste)
    to_home, to_tableau = wants.home & ctx.shy, wants.fits | wants.spaces
    cards = state.stock & (to_home | to_tableau)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        place = place_in_stock(ctx, state.stock, card)
        if not reachable >> place & 1:
            continue
        points = weights.place * place + weights.redeal * (next_pass >> place & 1)
        best = max(
            best, _offer(ctx, facts, card, TO_UP, points + weights.shy_home, to_home >> card)
        )
        target = TO_TABLEAU if wants.fits >> card & 1 else TO_SPACE
        points += _use_of(ctx, wants, card) + (weights.space if target == TO_SPACE else 0)
        points += weights.shows_home * (home_places << 1 >> place & 1)
        points += weights.shifts_home * count_bits((home_places & ~reachable) >> place)
        best = max(best, _offer(ctx, facts, card, target, points, to_tableau >> card))
    return best


@inlined
def _best_uncovering(ctx: Context, state: Dive, facts: Facts, wants: _Wants) -> int:
    shown, built, best = can_show(ctx, state), state.tableau & ~state.bottoms, NO_CHOICE
    to_space = parts_for_space(ctx, built, shown) & wants.spaces
    to_parent = 0 if ctx.can_hop else movable_parts(ctx, built, shown) & wants.fits & ~state.held
    covered = state.tableau & (wants.home | wants.parents) & ~shown
    cards = (to_space | to_parent) & children_of(ctx, covered)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        target = TO_TABLEAU if to_parent >> card & 1 else TO_SPACE
        is_of_use = 1 if ctx.can_hop else covered >> ctx.parent[card]
        best = max(best, _offer(ctx, facts, card, target, tuning(ctx).uncover, is_of_use))
    return best


@inlined
def spelled_out(ctx: Context, state: Dive, left: int, step: int) -> int:
    """Return the step with its foundation or, where runs cannot hop, with its parent."""
    card, target = card_of(step), target_of(step)
    if target == TO_UP:
        up = may_go_up(ctx, left) & (ctx.meant_for_up | ~may_go_down(ctx, left))
        return step_of(card, TO_UP if up >> card & 1 else TO_DOWN)
    if target == TO_TABLEAU and not ctx.can_hop:
        parents = parents_showing(ctx, state, card)
        return step_of(card, highest_bit(parents) if ctx.shy >> card & 1 else lowest_bit(parents))
    return step
