"""A dive's abstract state, and how a step changes it.

A run can hop between two parents of a kind, and so the state says only how many of them are
uncovered: `tops` holds that many, and the line leaves the hops to `realise.py`. Under rules where
nothing hops, `tops` is exact, and `ctx.parent` says which card lies on which.
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import TO_DOWN, TO_SPACE, TO_TABLEAU, TO_UP, card_of, target_of
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.machine import compiled, inlined, lowest_bit
from lafayette._kernel.rules import (
    barred_from_home,
    children_of,
    is_refilled,
    may_loop,
    parents_of,
    rivals_of,
)
from lafayette._kernel.stock import place_in_stock, redeals_after, top_of_reserve


class Dive(NamedTuple):
    tableau: int
    bottoms: int
    tops: int
    held: int  # Cards just put back or aside, which stay there until some progress is made.
    stock: int
    waste: int
    redeals: int
    reserve: int


@inlined
def dive_state(ctx: Context, layout: Layout, stock: int) -> Dive:
    tableau, bottoms, tops = 0, 0, 0
    for index in range(ctx.columns):
        size = layout.column_sizes[index]
        for depth in range(size):
            tableau |= 1 << layout.columns[index][depth]
            ctx.parent[layout.columns[index][depth]] = layout.columns[index][max(depth - 1, 0)]
        if size:
            bottoms |= 1 << layout.columns[index][0]
            tops |= 1 << layout.columns[index][size - 1]
    waste, reserve = layout.waste_size, layout.reserve_size
    return Dive(tableau, bottoms, tops, 0, stock, waste, layout.redeals, reserve)


@inlined
def pinned(ctx: Context, state: Dive) -> int:
    """Return the cards that have yet to make a move that cannot be undone."""
    reserve: int = ctx.reserve_cards[state.reserve]
    return state.stock | reserve | state.bottoms


@inlined
def parents_showing(ctx: Context, state: Dive, card: int) -> int:
    """Return the top cards that the card can be put on. Its own column's is not one."""
    parents = parents_of(ctx, 1 << card) & state.tops
    candidates = parents if may_loop(ctx, state.tableau) else 0
    while candidates:
        lower = top = lowest_bit(candidates)
        candidates &= candidates - 1
        while lower != card and not state.bottoms >> lower & 1:
            lower = ctx.parent[lower]
        parents ^= 1 << top if lower == card else 0
    return parents


@inlined
def fitting_cards(ctx: Context, state: Dive) -> int:
    """Return the cards that some other column's top card takes."""
    fits = children_of(ctx, state.tops)
    doubtful = fits & state.tableau if may_loop(ctx, state.tableau) else 0
    while doubtful:
        fits ^= 0 if parents_showing(ctx, state, lowest_bit(doubtful)) else doubtful & -doubtful
        doubtful &= doubtful - 1
    return fits


@inlined
def after_step(ctx: Context, state: Dive, step: int) -> Dive:
    """Return the state after a step. A step to a column notes the parent in `ctx.parent`."""
    tableau, bottoms, tops, held, stock, waste, redeals, reserve = state
    card, target = card_of(step), target_of(step)
    bit, goes_home = 1 << card, target in (TO_UP, TO_DOWN)
    if stock & bit:
        place = place_in_stock(ctx, stock, card)
        redeals = redeals_after(ctx, stock, waste, redeals, place)
        stock, waste, held = stock ^ bit, place, 0
    elif bottoms & bit:
        refill = top_of_reserve(ctx, reserve) if is_refilled(ctx, reserve) else 0
        tableau, bottoms, tops = tableau | refill, bottoms ^ bit | refill, tops | refill
        reserve, held = reserve - (refill != 0), 0
    elif tableau & bit:
        covered = parents_of(ctx, bit) & tableau & ~tops
        tops |= covered & -covered if ctx.can_hop else 1 << ctx.parent[card]
        held |= 0 if goes_home else bit
    elif ctx.reserve_cards[reserve] & bit:
        reserve, held = reserve - 1, 0
    else:
        held |= bit

    if not goes_home:
        tableau, tops = tableau | bit, tops | bit & ~tableau
        if target == TO_SPACE:
            bottoms |= bit
        else:
            parent = lowest_bit(parents_of(ctx, bit) & state.tops)
            ctx.parent[card] = parent if target == TO_TABLEAU else target
            tops ^= 1 << ctx.parent[card]
    elif tableau & bit:
        shown = state.tops & bit or state.tops & rivals_of(ctx, bit)
        tableau, tops = tableau ^ bit, tops ^ shown & -shown
    return Dive(tableau, bottoms, tops, held, stock, waste, redeals, reserve)


@inlined
def tangles(ctx: Context, before: Dive, after: Dive, card: int) -> bool:
    """Tell whether building this card has left columns that block each other's way home.

    That needs a card that must go down, or one that wraps. Only more building could undo it, so a
    dive takes such a step back.
    """
    must_go_down = (ctx.only_down & after.tableau) >> card & 1
    wrapped = ctx.wrapping & after.tableau & ~after.bottoms
    is_awkward = must_go_down or wrapped
    return bool(is_awkward and _is_tangled(ctx, after) and not _is_tangled(ctx, before))


@compiled
def _is_tangled(ctx: Context, state: Dive) -> bool:
    """Tell whether the tableau could not go home even if all other cards were there in time."""
    tableau, tops = state.tableau, state.tops
    while tableau & ctx.goal_tableau:
        showable = rivals_of(ctx, tops) if ctx.can_hop else tops
        ready = tableau & showable & ~barred_from_home(ctx, tableau)
        if not ready:
            return True
        bit = ready & -ready
        shown = tops & bit or tops & rivals_of(ctx, bit)
        covered = 0 if state.bottoms & bit else parents_of(ctx, bit) & tableau & ~tops
        covered &= -1 if ctx.can_hop else 1 << ctx.parent[lowest_bit(bit)]
        tableau, tops = tableau ^ bit, tops ^ shown & -shown | covered & -covered
    return False
