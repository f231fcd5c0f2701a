"""Which step a dive takes next.

It takes a step only if some card that was pinned each time it took that step before is now free.
That one test, a cheap form of novelty, stands in for a table of states and a list of the steps
tried, and keeps the dive from drowning in rearrangements.

Cards go home first, but for the few that a dive makes `shy`. These compete with the other steps,
by the points of `weights.py`. A choice is `points << STEP_BITS | step`, so the greatest wins.
"""

from lafayette._kernel.cardsets import (
    ALL_CARDS,
    SEVENS,
    children_of,
    parents_of,
    rivals_of,
)
from lafayette._kernel.context import Context
from lafayette._kernel.first_try.state import Dive, pinned, reserve_top
from lafayette._kernel.first_try.weights import weights_for
from lafayette._kernel.jit import inlined
from lafayette._kernel.machine import count_bits, highest_bit, lowest_bit
from lafayette._kernel.steps import (
    STEP_BITS,
    TO_DOWN,
    TO_SPACE,
    TO_TABLEAU,
    TO_UP,
    card_of,
    step_of,
    target_of,
)
from lafayette._kernel.stock import place_in_stock, places_this_pass, reachable_places

NO_CHOICE = -(1 << 62)
HOME, BUILD = range(2)


@inlined
def next_home(ctx: Context, left: int) -> int:
    return left & ~(left << 1) | (0 if ctx.up_only else left & ~(left >> 1))


@inlined
def can_show(ctx: Context, state: Dive) -> int:
    """The tableau cards that are uncovered, or can be by a hop."""
    return state.tops if ctx.whole_columns else state.tableau & rivals_of(state.tops, ctx.build)


@inlined
def note_step(ctx: Context, state: Dive, step: int) -> None:
    kind = HOME if target_of(step) == TO_UP else BUILD
    ctx.free_before[kind, card_of(step)] |= ~pinned(ctx, state)


@inlined
def _offer(ctx: Context, free: int, card: int, target: int, points: int, allowed: int) -> int:
    kind = HOME if target == TO_UP else BUILD
    is_new = free & ~ctx.free_before[kind, card] & -(allowed & 1)
    choice: int = points + ctx.points[kind, card] << STEP_BITS | step_of(card, target)
    return choice if is_new else NO_CHOICE


@inlined
def best_choice(ctx: Context, state: Dive, left: int) -> int:
    """A step to TO_UP stands for either foundation."""
    free, home = ~pinned(ctx, state), next_home(ctx, left)
    on_view = (can_show(ctx, state) & ~state.held | reserve_top(ctx, state)) & home
    cards = on_view & ~ctx.shy
    while cards:
        if free & ~ctx.free_before[HOME, lowest_bit(cards)]:
            return step_of(lowest_bit(cards), TO_UP)
        cards &= cards - 1

    weights, reachable = (
        weights_for(ctx),
        reachable_places(ctx, state.stock, state.waste, state.redeals),
    )
    cards, best, home_places = state.stock & home, NO_CHOICE, 0
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        place = place_in_stock(ctx, state.stock, card)
        home_places |= 1 << place
        allowed = reachable >> place & ~ctx.shy >> card
        best = max(best, _offer(ctx, free, card, TO_UP, weights.place_home * place, allowed))
    if best != NO_CHOICE:
        return best
    return _best_of_the_rest(ctx, state, left, on_view & ctx.shy, home_places)


@inlined
def _best_of_the_rest(ctx: Context, state: Dive, left: int, shy: int, home_places: int) -> int:
    weights, free, home = weights_for(ctx), ~pinned(ctx, state), next_home(ctx, left)
    fits, waiting = children_of(state.tops, ctx.build), state.bottoms | reserve_top(ctx, state)
    takes_space = ALL_CARDS if ctx.any_space else SEVENS
    spaces = takes_space if count_bits(state.bottoms) < ctx.columns else 0
    backs = (left >> 1 if ctx.up_only else left >> 1 | left << 1) & ~left & -ctx.worry_back
    wanted = parents_of(waiting & ~fits & ~home, ctx.build)
    wanted_next = parents_of(wanted & (state.stock | backs) & ~fits, ctx.build)

    best = NO_CHOICE
    while shy:
        best = max(best, _offer(ctx, free, lowest_bit(shy), TO_UP, weights.shy_home, 1))
        shy &= shy - 1

    cards = (waiting & ~state.held | backs) & fits
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        use = weights.parent * (wanted >> card & 1) + weights.grandparent * (
            wanted_next >> card & 1
        )
        points = weights.worry_back + use if backs >> card & 1 else weights.waiting_build
        best = max(best, _offer(ctx, free, card, TO_TABLEAU, points, 1))

    if spaces and not ctx.whole_columns:
        shown = can_show(ctx, state)
        cards = state.tableau & ~state.bottoms & spaces & (ALL_CARDS if ctx.space_runs else shown)
        cards &= children_of(state.tableau & (home | wanted) & ~shown, ctx.build)
        while cards:
            best = max(best, _offer(ctx, free, lowest_bit(cards), TO_SPACE, weights.uncover, 1))
            cards &= cards - 1

    reachable = reachable_places(ctx, state.stock, state.waste, state.redeals)
    this_pass, shy = places_this_pass(ctx, state.stock, state.waste), home & ctx.shy
    cards = state.stock & (fits | spaces | shy)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        place = place_in_stock(ctx, state.stock, card)
        if reachable >> place & 1:
            points = weights.place * place + weights.redeal * (~this_pass >> place & 1)
            best = max(best, _offer(ctx, free, card, TO_UP, points + weights.shy_home, shy >> card))
            points += weights.parent * (wanted >> card & 1)
            points += weights.grandparent * (wanted_next >> card & 1)
            points += weights.shows_home * (home_places << 1 >> place & 1)
            points += weights.shifts_home * count_bits((home_places & ~reachable) >> place)
            target = TO_TABLEAU if fits >> card & 1 else TO_SPACE
            points += 0 if fits >> card & 1 else weights.space
            best = max(best, _offer(ctx, free, card, target, points, (fits | spaces) >> card))
    return best


@inlined
def spelled_out(ctx: Context, state: Dive, left: int, step: int) -> int:
    """The step with its foundation or, where no hop can make up for it, with its parent."""
    card, target = card_of(step), target_of(step)
    if target == TO_UP:
        may_go_up, may_go_down = ~(left << 1), ~(left >> 1)
        up = may_go_up & (ctx.meant_for_up | ~may_go_down)
        return step_of(card, TO_UP if up >> card & 1 else TO_DOWN)
    if target == TO_TABLEAU and ctx.whole_columns:
        parents = parents_of(1 << card, ctx.build) & state.tops
        return step_of(card, highest_bit(parents) if ctx.shy >> card & 1 else lowest_bit(parents))
    return step
