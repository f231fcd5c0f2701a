"""A playout: a game played to its end by simple habits, with no looking ahead and no undoing.

It never acts on a card before that card has turned up. So its mean score over samples of the
unseen cards is one that a real player can reach, which a search's is not.
"""

from lafayette._kernel.cardsets import ALL_CARDS, TO_SPACE, TO_TABLEAU, TO_UP, step_of
from lafayette._kernel.context import MOST_IN_TALON, Context, Layout
from lafayette._kernel.first_try.choice import can_show, next_home, spelled_out
from lafayette._kernel.first_try.state import (
    Dive,
    after_step,
    dive_state,
    fitting_cards,
    pinned,
)
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit
from lafayette._kernel.rules import movable_bottoms, movable_parts, parts_for_space, space_takers
from lafayette._kernel.stock import (
    load_piles,
    place_in_stock,
    places_this_pass,
    reachable_places,
    top_of_reserve,
)

NO_STEP = -1


@compiled
def cards_left_by_playout(ctx: Context, layout: Layout) -> int:
    """Play the layout out, and return how many cards are then not at home."""
    state = dive_state(ctx, layout, load_piles(ctx, layout))
    ctx.meant_for_up, ctx.shy = ALL_CARDS, 0  # Or `spelled_out` would recall the last dive.
    while True:
        step = playout_step(ctx, state)
        if step == NO_STEP:
            return count_bits(state.tableau | pinned(ctx, state))
        state = after_step(ctx, state, step)


@compiled
def playout_step(ctx: Context, state: Dive) -> int:
    """Return the step that a playout takes from this state, or `NO_STEP` at its end."""
    left = state.tableau | pinned(ctx, state)
    step = _next_step(ctx, state, next_home(ctx, left))
    return NO_STEP if step == NO_STEP else spelled_out(ctx, state, left, step)


@inlined
def _next_step(ctx: Context, state: Dive, home: int) -> int:
    """Choose a card home; a build that frees the reserve or a card for home; or a stock card."""
    top, shown = top_of_reserve(ctx, state.reserve), can_show(ctx, state)
    if (shown | top) & home:
        return step_of(lowest_bit(top & home or shown & home), TO_UP)
    fits = fitting_cards(ctx, state)
    spaces = space_takers(ctx, state.stock) if count_bits(state.bottoms) < ctx.columns else 0
    freeing = top & (fits | spaces) or movable_bottoms(ctx, state.bottoms, state.tops) & fits
    card = lowest_bit(freeing) if freeing else _card_to_move_aside(ctx, state, home, fits, spaces)
    if card == NO_STEP:
        card = _soonest_in_stock(ctx, state, home | fits | spaces)
    if card == NO_STEP:
        return NO_STEP
    if (home & state.stock) >> card & 1:
        return step_of(card, TO_UP)
    return step_of(card, TO_TABLEAU if fits >> card & 1 else TO_SPACE)


@inlined
def _card_to_move_aside(ctx: Context, state: Dive, home: int, fits: int, spaces: int) -> int:
    """Return a card that may move, and lies on one that can go home. Hops need no such step."""
    built = 0 if ctx.can_hop or not state.tableau & home else state.tableau & ~state.bottoms
    cards = movable_parts(ctx, built, state.tops) & fits
    cards |= parts_for_space(ctx, built, state.tops) & spaces
    while cards:
        if home >> ctx.parent[lowest_bit(cards)] & 1:
            return lowest_bit(cards)
        cards &= cards - 1
    return NO_STEP


@inlined
def _soonest_in_stock(ctx: Context, state: Dive, wanted: int) -> int:
    """Return the first of the wanted cards that turning the stock would show."""
    reachable = reachable_places(ctx, state.stock, state.waste, state.redeals)
    this_pass = places_this_pass(ctx, state.stock, state.waste)
    cards, soonest, least = state.stock & wanted, NO_STEP, 2 * MOST_IN_TALON
    while cards:
        card, cards = lowest_bit(cards), cards & cards - 1
        place = place_in_stock(ctx, state.stock, card)
        delay = place if this_pass >> place & 1 else MOST_IN_TALON + place
        if reachable >> place & 1 and delay < least:
            soonest, least = card, delay
    return soonest
